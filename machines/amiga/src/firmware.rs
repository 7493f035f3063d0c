//! What the board asks of its firmware, and the plain ROM image that is the simplest kind.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use undercroft_cpu::Memory;
use undercroft_machine::{MediaError, Module, Snapshot, SnapshotError};

use crate::Context;
use crate::map::{EXTENSION, ROM, ROM_BYTES};

/// Firmware is a ROM, and perhaps host services that its code calls by writing a word to
/// [`SERVICE_PORT`](crate::SERVICE_PORT). A service returns at once: to wait, or to call guest code, it leaves the CPU
/// somewhere that comes back to a service later.
pub trait Firmware {
    fn rom(&self) -> &Rom;

    /// Whether the ROM is ours. Only then are there services. A saved state carries such a ROM, so the services must run
    /// on any earlier release's.
    fn has_built_in_rom(&self) -> bool {
        false
    }

    /// Runs before the instruction after the call.
    fn service(&mut self, number: u16, guest: &mut Context) {
        guest.unsupported(format_args!("firmware service {number}"), guest.cpu.pc());
    }

    /// All of it counts as guest state.
    fn save(&self) -> Snapshot {
        Snapshot::new(&(), &())
    }

    /// Changes nothing if it fails.
    fn restore(&mut self, state: &Snapshot) -> Result<(), SnapshotError> {
        state.open::<(), ()>().map(drop)
    }

    /// The board adds those that it finds in Exec's lists.
    fn modules(&self) -> Vec<Module> {
        Vec::new()
    }
}

/// An image of Kickstart or AROS. One of up to 256 KiB answers twice in its socket's 512.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rom {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    #[serde(with = "serde_bytes")]
    extension: Option<Vec<u8>>,
}

impl Rom {
    pub fn new(bytes: Vec<u8>) -> Result<Self, MediaError> {
        Self { bytes, extension: None }.checked()
    }

    /// With a second ROM at `$E00000`.
    pub fn with_extension(self, bytes: Vec<u8>) -> Result<Self, MediaError> {
        Self { extension: Some(bytes), ..self }.checked()
    }

    fn checked(self) -> Result<Self, MediaError> {
        match self.fits() {
            true => Ok(self),
            false => Err(MediaError("not an Amiga 500's ROM, which has its reset vectors and at most 512 KiB".into())),
        }
    }

    fn fits(&self) -> bool {
        self.extension.iter().chain([&self.bytes]).all(|image| (8..=ROM_BYTES as usize).contains(&image.len()))
    }

    /// Whether a file starts as Kickstart does: with a word for its size, and a jump.
    pub fn recognises(bytes: &[u8]) -> bool {
        matches!(bytes, [0x11, 0x11 | 0x14, 0x4E, 0xF9, ..])
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn hash(&self) -> String {
        let extension = self.extension.as_deref().unwrap_or_default();
        format!("{:x}", Sha256::new().chain_update(&self.bytes).chain_update(extension).finalize())
    }

    fn install(&self, memory: &mut Memory) {
        for (socket, image) in [(ROM, &self.bytes), (EXTENSION, self.extension.as_ref().unwrap_or(&self.bytes))] {
            let mut chip = image.clone();
            chip.resize(image.len().next_multiple_of(socket.len() / 2), 0);
            memory.poke_bytes(socket.start, &chip.repeat(socket.len() / chip.len()));
        }
    }
}

impl Firmware for Rom {
    fn rom(&self) -> &Rom {
        self
    }
}

/// The ROM, as a saved state has it. RAM is full of addresses in it, so a built-in one goes with the state. A user's is
/// not ours to copy, and only its hash does.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Fitted {
    BuiltIn(Rom),
    File { sha256: String },
}

impl Fitted {
    pub fn of(firmware: &dyn Firmware) -> Self {
        let rom = firmware.rom();
        if firmware.has_built_in_rom() { Self::BuiltIn(rom.clone()) } else { Self::File { sha256: rom.hash() } }
    }

    pub fn hash(&self) -> String {
        match self {
            Self::BuiltIn(rom) => rom.hash(),
            Self::File { sha256 } => sha256.clone(),
        }
    }

    /// Why a state's ROM cannot take the place of this one, if it cannot.
    pub fn objection(&self, saved: &Self) -> Option<String> {
        match (saved, self) {
            (Self::BuiltIn(rom), Self::BuiltIn(_)) => {
                (!rom.fits()).then(|| "the state's ROM does not fit an Amiga".into())
            }
            (Self::BuiltIn(_), _) => Some("the state is from other firmware: the built-in boot".into()),
            (Self::File { sha256 }, _) => {
                (saved != self).then(|| format!("the state is from other firmware, with SHA-256 {sha256}"))
            }
        }
    }

    pub fn install(&self, firmware: &dyn Firmware, memory: &mut Memory) {
        if let Self::BuiltIn(rom) = self { rom } else { firmware.rom() }.install(memory);
    }
}

//! The ROM, which firmware puts together from stubs: short runs of machine code with labels.
//!
//! A stub calls the host with an `OUT` to [`SERVICE_PORT`]. The board honours it only from the addresses registered
//! here, so to any other code the port is as empty as on a real PC.
//!
//! RAM and the stack are full of addresses in the ROM, so a saved state carries its [`Layout`], and the services of any
//! later release run on that. Hence, once released: a service keeps its name and what it expects of its stub, a table
//! at a fixed address stays there, and an existing service that needs a new label must do without it if it is absent.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use undercroft_x86::FarPointer;

use crate::pic;

pub(crate) const SERVICE_PORT: u16 = 0xE4;

/// The upper memory that a [`Rom`] fills. Where nothing is put, it reads as an empty bus does.
pub(crate) const AREA: Range<u32> = 0xC_0000..0x10_0000;
const BIOS_SEGMENT: u16 = 0xF000;
/// IBM's fixed entry points and tables lie from here on.
const FIXED_OFFSETS: u16 = 0xE000;

const PUSH_AX: u8 = 0x50;
const POP_AX: u8 = 0x58;
const MOV_AL: u8 = 0xB0;
const RETF: u8 = 0xCB;
const INT: u8 = 0xCD;
const IRET: u8 = 0xCF;
const OUT_AL: u8 = 0xE6;
const JMP_NEAR: u8 = 0xE9;
const JMP_SHORT: u8 = 0xEB;
const HLT: u8 = 0xF4;
const STI: u8 = 0xFB;

/// What lies just before each service's `OUT`, and is jumped over unless the service waits.
pub(crate) const WAIT: [u8; 2] = [STI, HLT];

/// A finished ROM.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Layout {
    #[serde(with = "serde_bytes")]
    image: Vec<u8>,
    /// Each with its segment in the high half.
    labels: BTreeMap<String, u32>,
    /// By the linear address of the `OUT`.
    services: BTreeMap<u32, String>,
    /// The label that each points to at power-on.
    vectors: BTreeMap<u8, String>,
}

/// Labels are the firmware's own constants, so while it builds, a clash or an unknown one is a bug, and panics.
pub struct Rom {
    layout: Layout,
    /// The layout's services, in a form that is quick to look up.
    sites: FxHashMap<u32, &'static str>,
    /// The services that this release has.
    served: BTreeSet<&'static str>,
    next_free: u16,
    /// Where each near jump's displacement lies, and its target.
    jumps: Vec<(FarPointer, &'static str)>,
}

impl Rom {
    pub(crate) fn assemble(build: impl FnOnce(&mut Self)) -> Self {
        let mut rom = Self {
            layout: Layout { image: vec![0xFF; AREA.len()], ..Layout::default() },
            sites: FxHashMap::default(),
            served: BTreeSet::new(),
            next_free: 0,
            jumps: Vec::new(),
        };
        build(&mut rom);
        assert!(rom.next_free <= FIXED_OFFSETS, "the stubs run into the fixed addresses");
        for (at, label) in std::mem::take(&mut rom.jumps) {
            let target = rom.label(label).unwrap_or_else(|| panic!("the ROM has no label {label}"));
            assert_eq!(at.segment, target.segment, "{label} is too far to jump to");
            rom.data(at, &target.offset.wrapping_sub(at.plus(2).offset).to_le_bytes());
        }
        assert_eq!(rom.objection(&rom.layout), None);
        let layout = std::mem::take(&mut rom.layout);
        rom.set_layout(layout);
        rom
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn set_layout(&mut self, layout: Layout) {
        let site = |(&address, name): (&u32, &String)| Some((address, *self.served.get(name.as_str())?));
        (self.sites, self.layout) = (layout.services.iter().filter_map(site).collect(), layout);
    }

    /// Starts a stub at the next free place.
    pub fn stub(&mut self, label: &'static str) -> Stub<'_> {
        Stub { at: FarPointer::new(BIOS_SEGMENT, self.next_free), rom: self, floating: true }.label(label)
    }

    /// Starts a stub at an address that programs know.
    pub fn stub_at(&mut self, at: FarPointer, label: &'static str) -> Stub<'_> {
        Stub { rom: self, at, floating: false }.label(label)
    }

    pub fn data(&mut self, at: FarPointer, bytes: &[u8]) {
        self.layout.image[(at.linear() - AREA.start) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Says where an interrupt vector points at power-on, in place of any earlier choice.
    pub fn vector(&mut self, number: u8, label: &'static str) {
        self.layout.vectors.insert(number, label.into());
    }

    /// A software interrupt that is one service. `name` is its label too.
    pub fn interrupt(&mut self, number: u8, name: &'static str) {
        self.stub(name).sti().service(name).iret();
        self.vector(number, name);
    }

    pub fn label(&self, name: &str) -> Option<FarPointer> {
        self.layout.labels.get(name).map(|&address| address.into())
    }

    /// The interrupt vectors that were asked for.
    pub fn vectors(&self) -> impl Iterator<Item = (u8, FarPointer)> {
        self.layout.vectors.iter().filter_map(|(&number, label)| Some((number, self.label(label)?)))
    }

    pub(crate) fn service_at(&self, pc: FarPointer) -> Option<&'static str> {
        self.sites.get(&pc.linear()).copied()
    }

    /// Why this release cannot run on a layout, if it cannot.
    pub(crate) fn objection(&self, layout: &Layout) -> Option<String> {
        if let Some(name) = layout.services.values().find(|name| !self.served.contains(name.as_str())) {
            return Some(format!("its ROM calls the service {name:?}, which this release does not have"));
        }
        let is_whole =
            layout.image.len() == AREA.len() && layout.vectors.values().all(|label| layout.labels.contains_key(label));
        (!is_whole).then(|| "its ROM is not whole".into())
    }

    /// The bytes of [`AREA`].
    pub(crate) fn image(&self) -> &[u8] {
        &self.layout.image
    }
}

/// Code being added to the [`Rom`].
pub struct Stub<'a> {
    rom: &'a mut Rom,
    at: FarPointer,
    floating: bool,
}

impl Stub<'_> {
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.rom.data(self.at, bytes);
        self.at = self.at.plus(bytes.len() as u16);
        if self.floating {
            self.rom.next_free = self.at.offset;
        }
        self
    }

    pub fn label(self, name: &'static str) -> Self {
        let earlier = self.rom.layout.labels.insert(name.into(), self.at.into());
        assert!(earlier.is_none(), "the ROM has the label {name} twice");
        self
    }

    /// Calls [`Firmware::service`](crate::Firmware::service), with every register and flag as it is.
    pub fn service(self, name: &'static str) -> Self {
        let stub = self.bytes(&[JMP_SHORT, WAIT.len() as u8]).bytes(&WAIT);
        stub.rom.layout.services.insert(stub.at.linear(), name.into());
        stub.rom.served.insert(name);
        stub.bytes(&[OUT_AL, SERVICE_PORT as u8])
    }

    /// A near jump. The label may come later.
    pub fn jump(self, label: &'static str) -> Self {
        self.rom.jumps.push((self.at.plus(1), label));
        self.bytes(&[JMP_NEAR, 0, 0])
    }

    pub fn int(self, number: u8) -> Self {
        self.bytes(&[INT, number])
    }

    pub fn sti(self) -> Self {
        self.bytes(&[STI])
    }

    pub fn iret(self) -> Self {
        self.bytes(&[IRET])
    }

    pub fn retf(self) -> Self {
        self.bytes(&[RETF])
    }

    /// Tells the interrupt controllers that `irq` has been served. Keeps every register.
    pub fn end_of_interrupt(self, irq: u8) -> Self {
        let mut stub = self.bytes(&[PUSH_AX, MOV_AL, pic::END_OF_INTERRUPT]);
        if irq >= 8 {
            stub = stub.bytes(&[OUT_AL, pic::SLAVE_PORT as u8]);
        }
        stub.bytes(&[OUT_AL, pic::MASTER_PORT as u8, POP_AX])
    }
}

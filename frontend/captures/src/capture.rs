//! Everything that is captured, read from a machine that stands still, so that all of it is of one instant.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use undercroft::{End, Frame, Machine, MachineKind, Report, Result, Session, Verdict};
use undercroft_machine::{Chip, RegionKind};

use crate::keys::Keys;
use crate::read::memory::{Block, DOS_MEMORY, FRAMEBUFFERS, Known, Map, Placed, SATURN_DUMPS, VDP1_VRAM};
use crate::receipt::Stamp;
use crate::vdp1;

/// Where the Saturn has the framebuffer that is being drawn, and the space that holds the other.
const DRAWN_FRAMEBUFFER: u32 = 0x05C8_0000;
const SHOWN_FRAMEBUFFER: &str = "shown";
/// What a symbol outside any module is taken to cover, at most.
const LONE_SYMBOL_BYTES: u32 = 4;

pub struct Capture {
    pub report: Report,
    pub stamp: Stamp,
    pub seconds: u64,
    /// The last frame that ended, as it was shown.
    pub picture: Frame,
    /// Video memory as it is now, where the machine has a palette of up to 256 colours.
    pub indexed: Option<Indexed>,
    pub memory: Vec<Block>,
    pub registers: Value,
    pub chips: Vec<Chip>,
    /// What VDP1 or the copper did to make the picture.
    pub commands: Vec<undercroft_machine::Command>,
    pub state: Value,
    /// Why some of the state is null.
    pub unknown: Vec<String>,
    pub map: Map,
}

pub struct Indexed {
    pub indices: Frame,
    pub palette: Vec<u32>,
}

impl Indexed {
    fn of(machine: &dyn Machine) -> Option<Self> {
        let (indices, palette) = (machine.indexed_frame()?, machine.palette());
        let fits =
            palette.len() <= 1 << u8::BITS && indices.pixels.iter().all(|&index| (index as usize) < palette.len());
        fits.then_some(Self { indices, palette })
    }

    pub fn coloured(&self) -> Frame {
        let Frame { width, height, pixels } = &self.indices;
        let pixels = pixels.iter().map(|&index| self.palette[index as usize]).collect();
        Frame { width: *width, height: *height, pixels }
    }
}

impl Capture {
    pub fn take(session: &Session, keys: &Keys, label: Option<String>) -> Result<Self> {
        let (machine, picture) = (session.machine(), session.picture()?);
        let report = session.report(&End::Frames, &Verdict::Done, &picture);
        let (memory, chips) = (memory(machine, session.blueprint().kind()), machine.chips());
        let (state, unknown) = keys.values(machine, &picture);
        let placed = |block: &Block| {
            Some(Placed { name: block.name.clone(), address: block.base?, size: block.bytes.len() as u32 })
        };
        Ok(Self {
            stamp: Stamp {
                label,
                moment: session.here(),
                frames: report.frames,
                cycles: report.cycles,
                instructions: report.instructions,
                state_hash: report.state_hash.clone(),
                frame_hash: report.frame_hash.clone(),
            },
            seconds: report.cycles / machine.cycles_per_second(),
            // A machine that did not draw the picture itself does not know its shape.
            indexed: Indexed::of(machine).filter(|_| picture.width == machine.frame().width),
            registers: registers(machine, &chips),
            commands: machine.display_list(),
            map: Map { dumps: memory.iter().filter_map(placed).collect(), symbols: symbols(session) },
            report,
            picture,
            memory,
            chips,
            state,
            unknown,
        })
    }

    pub fn dump(&self, known: Known) -> &[u8] {
        self.memory.iter().find(|block| block.name == known.name).map_or(&[], |block| &block.bytes)
    }

    /// One of VDP1's registers, as its numbers.
    pub fn vdp1_register(&self, name: &str) -> Vec<i64> {
        numbers(&self.chips, "vdp1", name)
    }
}

/// The Saturn pad's buttons that are held, from Right at the top bit to L at bit 3, as its report orders them.
pub fn held_buttons(chips: &[Chip]) -> u16 {
    numbers(chips, "smpc", "pad.held").first().map_or(0, |&held| held as u16)
}

/// A chip's register, or its row of them.
pub fn numbers(chips: &[Chip], chip: &str, register: &str) -> Vec<i64> {
    let text = chips.iter().find(|known| known.name == chip).and_then(|chip| chip.get(register));
    text.unwrap_or_default().split(' ').filter_map(crate::read::number).collect()
}

pub fn vdp1_list(commands: &[undercroft_machine::Command]) -> Vec<vdp1::Command> {
    let of_vdp1 = |command: &undercroft_machine::Command| {
        let address = command.address.checked_sub(VDP1_VRAM.base?)?;
        Some(vdp1::Command { address, words: command.words[..].try_into().ok()? })
    };
    commands.iter().filter_map(of_vdp1).collect()
}

pub fn peek(machine: &dyn Machine, space: usize, address: u32, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    machine.peek(space, address, &mut bytes);
    bytes
}

fn memory(machine: &dyn Machine, kind: MachineKind) -> Vec<Block> {
    let spaces = machine.spaces();
    let whole = |space: usize| peek(machine, space, 0, spaces[space].size as usize);
    let dump = |known: Known| {
        known.block(match known.base {
            Some(base) => peek(machine, 0, base, known.size),
            None => {
                let shown = spaces.iter().position(|space| space.name == SHOWN_FRAMEBUFFER).map(whole);
                [peek(machine, 0, DRAWN_FRAMEBUFFER, FRAMEBUFFERS.size / 2), shown.unwrap_or_default()].concat()
            }
        })
    };
    match kind {
        MachineKind::Saturn => SATURN_DUMPS.map(dump).into(),
        MachineKind::Pc => {
            let other = |space: usize| Block { name: spaces[space].name.into(), base: None, bytes: whole(space) };
            [dump(DOS_MEMORY)].into_iter().chain((1..spaces.len()).map(other)).collect()
        }
        _ => {
            let rams = machine.regions().into_iter().filter(|region| region.kind == RegionKind::Ram);
            rams.map(|ram| dump(Known { name: ram.name, base: Some(ram.range.start), size: ram.range.len() })).collect()
        }
    }
}

fn registers(machine: &dyn Machine, chips: &[Chip]) -> Value {
    let cpus = machine.cpus().into_iter().map(|cpu| {
        let registers = cpu.registers.iter().map(|register| (register.name, format!("{:#X}", register.value)));
        (cpu.name, registers.collect::<BTreeMap<_, _>>())
    });
    let chips = chips.iter().map(|chip| (chip.name, chip.registers.iter().cloned().collect::<BTreeMap<_, _>>()));
    let palette: Vec<_> = machine.palette().iter().map(|colour| format!("#{colour:06X}")).collect();
    json!({ "cpus": BTreeMap::from_iter(cpus), "chips": BTreeMap::from_iter(chips), "palette": palette })
}

/// Each reaches to the next, or to the end of its module.
fn symbols(session: &Session) -> Vec<Placed> {
    let layout = session.blueprint().symbols().layout(session.machine());
    let mut names: BTreeMap<_, _> = layout.modules().iter().map(|module| (module.start, &*module.name)).collect();
    names.extend(layout.symbols());
    let ends = names.keys().skip(1).copied().chain([u32::MAX]);
    let placed = names.iter().zip(ends).map(|((&address, name), next)| {
        let mut rooms = layout
            .modules()
            .iter()
            .filter_map(|module| module.size?.checked_sub(address.checked_sub(module.start)?).filter(|&room| room > 0));
        let size = rooms.next_back().unwrap_or(LONE_SYMBOL_BYTES).min(next - address);
        Placed { name: (*name).to_owned(), address, size }
    });
    placed.collect()
}

//! VDP1's command lists, from its VRAM or from Ymir's trace.
//!
//! A command is sixteen words, of which each kind reads only some. Games leave stale values in the rest.

use std::io::Write;
use std::path::Path;

use undercroft::Result;

use crate::read::memory::VDP1_VRAM;
use crate::read::table::Table;

pub const WORD_NAMES: [&str; 16] = [
    "CMDCTRL", "CMDLINK", "CMDPMOD", "CMDCOLR", "CMDSRCA", "CMDSIZE", "CMDXA", "CMDYA", "CMDXB", "CMDYB", "CMDXC",
    "CMDYC", "CMDXD", "CMDYD", "CMDGRDA", "unused",
];
const CMDCTRL: usize = 0;
const CMDLINK: usize = 1;
const CMDPMOD: usize = 2;
const CMDCOLR: usize = 3;
const CMDSRCA: usize = 4;
const CMDSIZE: usize = 5;
const CMDXA: usize = 6;
const CMDGRDA: usize = 14;

const END: u16 = 0x8000;
const SKIP: u16 = 0x4000;
const JUMP: u16 = 0x3000;
const ASSIGN: u16 = 0x1000;
const CALL: u16 = 0x2000;
const RETURN: u16 = 0x3000;
const ZOOM_POINT: [u16; 2] = [0x0300, 0x0C00];
const CODE: u16 = 0xF;
const GOURAUD: u16 = 4;
const COLOUR_MODE: u16 = 0x38;
const RGB_MODE: u16 = 0x28;

const COMMAND_BYTES: u32 = 32;
const ADDRESS_MASK: u32 = VDP1_VRAM.size as u32 - COMMAND_BYTES;
/// As many as VRAM holds.
const LONGEST_LIST: usize = VDP1_VRAM.size / COMMAND_BYTES as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub address: u32,
    pub words: [u16; 16],
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    End,
    Skip,
    Sprite,
    ScaledSprite,
    DistortedSprite,
    Polygon,
    Polyline,
    Line,
    UserClip,
    SystemClip,
    LocalOrigin,
    Undefined,
}

impl Command {
    pub fn kind(&self) -> Kind {
        let control = self.words[CMDCTRL];
        match control & CODE {
            _ if control & END != 0 => Kind::End,
            _ if control & SKIP != 0 => Kind::Skip,
            0 => Kind::Sprite,
            1 => Kind::ScaledSprite,
            2 | 3 => Kind::DistortedSprite,
            4 => Kind::Polygon,
            5 | 7 => Kind::Polyline,
            6 => Kind::Line,
            8 | 11 => Kind::UserClip,
            9 => Kind::SystemClip,
            10 => Kind::LocalOrigin,
            _ => Kind::Undefined,
        }
    }

    /// The words, with zero for what VDP1 does not look at.
    pub fn masked(&self) -> [u16; 16] {
        let (kind, control, mode) = (self.kind(), self.words[CMDCTRL], self.words[CMDPMOD]);
        let is_sprite = matches!(kind, Kind::Sprite | Kind::ScaledSprite | Kind::DistortedSprite);
        let draws = is_sprite || matches!(kind, Kind::Polygon | Kind::Polyline | Kind::Line);
        let uses_vertex = |vertex, axis: usize| match kind {
            Kind::Sprite | Kind::LocalOrigin => vertex == 0,
            Kind::ScaledSprite => vertex == 0 || vertex == if control & ZOOM_POINT[axis] == 0 { 2 } else { 1 },
            Kind::Line => vertex < 2,
            Kind::UserClip => vertex == 0 || vertex == 2,
            Kind::SystemClip => vertex == 2,
            _ => draws,
        };
        let is_used = |index| match index {
            CMDLINK => kind != Kind::End && matches!(control & JUMP, ASSIGN | CALL),
            CMDPMOD => draws,
            CMDCOLR => draws && !(is_sprite && mode & COLOUR_MODE == RGB_MODE),
            CMDSRCA | CMDSIZE => is_sprite,
            CMDXA..CMDGRDA => uses_vertex((index - CMDXA) / 2, index % 2),
            CMDGRDA => draws && mode & GOURAUD != 0,
            _ => false,
        };
        std::array::from_fn(|index| match (index, kind) {
            (CMDCTRL, Kind::End) => END,
            (CMDCTRL, Kind::Skip) => control & (SKIP | JUMP),
            (CMDCTRL, _) if is_sprite => control,
            (CMDCTRL, _) => control & (JUMP | CODE),
            _ if is_used(index) => self.words[index],
            _ => 0,
        })
    }

    pub fn is_last(&self) -> bool {
        matches!(self.kind(), Kind::End | Kind::Undefined)
    }

    /// Calls do not nest: the first return address stands.
    fn next_address(&self, return_address: &mut Option<u32>) -> u32 {
        let (next, link) = (self.address.wrapping_add(COMMAND_BYTES), u32::from(self.words[CMDLINK]) * 8);
        ADDRESS_MASK
            & match self.words[CMDCTRL] & JUMP {
                ASSIGN => link,
                CALL => {
                    return_address.get_or_insert(next);
                    link
                }
                RETURN => return_address.take().unwrap_or(next),
                _ => next,
            }
    }
}

/// The chain from address 0, to its end or until it goes round. `read` fills its buffer from an address in VRAM.
pub fn chain(read: impl Fn(u32, &mut [u8])) -> Vec<Command> {
    let (mut list, mut seen) = (Vec::<Command>::new(), std::collections::BTreeSet::new());
    let (mut address, mut return_address) = (0, None);
    while list.len() < LONGEST_LIST && !list.last().is_some_and(Command::is_last) {
        if !seen.insert((address, return_address)) {
            break;
        }
        let mut words = [[0; 2]; 16];
        read(address, words.as_flattened_mut());
        let command = Command { address, words: words.map(u16::from_be_bytes) };
        address = command.next_address(&mut return_address);
        list.push(command);
    }
    list
}

/// None for a VRAM that is cut short.
pub fn chain_in(vram: &[u8]) -> Option<Vec<Command>> {
    let read = |address, bytes: &mut [u8]| bytes.copy_from_slice(&vram[address as usize..][..bytes.len()]);
    (vram.len() == VDP1_VRAM.size).then(|| chain(read))
}

/// Whether it is VDP1's whole walk: from address 0, along the links, to an end.
pub fn is_whole(list: &[Command]) -> bool {
    let mut return_address = None;
    list.first().is_some_and(|first| first.address == 0)
        && list.last().is_some_and(Command::is_last)
        && list.windows(2).all(|pair| pair[0].next_address(&mut return_address) == pair[1].address)
}

/// As rows of Ymir's trace. `origin` is the local origin, which lasts from one list to the next.
pub fn write_rows(to: &mut impl Write, frame: u64, list: &[Command], origin: &mut [i16; 2]) -> std::io::Result<()> {
    const UNUSED_BITS: u32 = 5;
    for (index, command) in list.iter().enumerate() {
        write!(to, "{frame},{index},{:#x}", command.address)?;
        command.words.iter().try_for_each(|word| write!(to, ",{word:#x}"))?;
        writeln!(to, ",0x0,{},{}", origin[0], origin[1])?;
        if command.kind() == Kind::LocalOrigin {
            *origin = [CMDXA, CMDXA + 1].map(|word| (command.words[word] << UNUSED_BITS) as i16 >> UNUSED_BITS);
        }
    }
    Ok(())
}

/// One drawing of a frame.
#[derive(Default)]
pub struct List {
    pub frame: Option<u64>,
    pub commands: Vec<Command>,
    /// No row's index was out of turn.
    pub is_in_order: bool,
}

/// The lists of Ymir's trace. Its `local_x` and `local_y` lag, and follow from the commands, so they are not read.
pub struct Lists {
    table: Table,
    /// `frame`, `index`, `address` and the words.
    columns: Vec<usize>,
    has_row: bool,
}

impl Lists {
    pub fn open(path: &Path) -> Result<Self> {
        let mut table = Table::open(path)?;
        let words = (0..WORD_NAMES.len()).map(|index| format!("word{index}"));
        let names = ["frame", "index", "address"].map(String::from).into_iter().chain(words);
        let columns = names.filter_map(|name| table.column(&name)).collect();
        Ok(Self { has_row: table.advance()?, table, columns })
    }

    pub fn next(&mut self) -> Result<Option<List>> {
        let mut list = List { is_in_order: true, ..List::default() };
        while self.has_row {
            let (table, columns) = (&self.table, &self.columns);
            let frame = if table.cell(columns[0]) == "unknown" { None } else { Some(table.number(columns[0])?) };
            let index: usize = table.number(columns[1])?;
            if !list.commands.is_empty() && (frame != list.frame || index == 0) {
                break;
            }
            if list.commands.len() == LONGEST_LIST {
                return Err(table.fault(format_args!("a list has at most {LONGEST_LIST} commands")));
            }
            let mut command = Command { address: table.number(columns[2])?, words: [0; 16] };
            for (word, &column) in command.words.iter_mut().zip(&columns[3..]) {
                *word = table.number(column)?;
            }
            list.is_in_order &= index == list.commands.len();
            list.frame = frame;
            list.commands.push(command);
            self.has_row = self.table.advance()?;
        }
        Ok((!list.commands.is_empty()).then_some(list))
    }
}

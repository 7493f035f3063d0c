//! Memory as files hold it: bare dumps, and DOSBox's text dumps.

use std::path::Path;

use serde::{Deserialize, Serialize};
use undercroft::{Result, files, refuse};

use super::fields::Fields;

/// Sixteen times the largest memory of any of the machines.
const MOST_DUMP_BYTES: u64 = 256 << 20;
const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

/// Bytes in bus order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: String,
    /// The first byte's address on the main CPU's bus, if that is known and it is there.
    pub base: Option<u32>,
    pub bytes: Vec<u8>,
}

/// Memory at one instant.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub frame: Option<u64>,
    pub blocks: Vec<Block>,
    /// VDP1's registers, in a Mednafen capture.
    pub state: Fields,
}

/// A dump that other tools know by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known {
    pub name: &'static str,
    pub base: Option<u32>,
    pub size: usize,
}

const fn known(name: &'static str, base: u32, size: usize) -> Known {
    Known { name, base: Some(base), size }
}

pub const DOS_MEMORY: Known = known("MEMDUMP", 0, MIB);
pub const WRAM_HIGH: Known = known("wram-hi", 0x0600_0000, MIB);
pub const VDP1_VRAM: Known = known("vdp1-vram", 0x05C0_0000, 512 * KIB);
/// The one being drawn, then the one being shown. Ymir's order is not established.
pub const FRAMEBUFFERS: Known = Known { name: "vdp1-fbs", base: None, size: 512 * KIB };
pub const VDP1_REGISTERS: Known = known("vdp1-registers", 0x05D0_0000, 32);
pub const VDP2_VRAM: Known = known("vdp2-vram", 0x05E0_0000, 512 * KIB);
pub const CRAM: Known = known("vdp2-cram", 0x05F0_0000, 4 * KIB);
pub const VDP2_REGISTERS: Known = known("vdp2-registers", 0x05F8_0000, 512);

/// As Ymir names them.
pub const SATURN_DUMPS: [Known; 9] = [
    known("wram-lo", 0x0020_0000, MIB),
    WRAM_HIGH,
    known("scsp-wram", 0x05A0_0000, 512 * KIB),
    VDP1_VRAM,
    FRAMEBUFFERS,
    VDP1_REGISTERS,
    VDP2_VRAM,
    CRAM,
    VDP2_REGISTERS,
];

/// How the names of Ymir's other files start. They hold the insides of chips, in Ymir's own arrangement.
pub const YMIR_ONLY: [&str; 6] = ["scsp-dsp-", "scu-dsp-", "msh2-", "ssh2-", "sh1-ram", "cdb-dram"];

impl Known {
    pub fn named(path: &Path) -> Option<Self> {
        let name = files::name(path);
        let is_it = |known: &Self| name.eq_ignore_ascii_case(&format!("{}.bin", known.name));
        SATURN_DUMPS.into_iter().chain([DOS_MEMORY]).find(is_it)
    }

    pub fn block(self, bytes: Vec<u8>) -> Block {
        Block { name: self.name.to_owned(), base: self.base, bytes }
    }
}

/// What a capture's `map.json` holds: where its dumps lie, and the symbols that were resident.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Map {
    pub dumps: Vec<Placed>,
    /// By address, and none overlapping.
    pub symbols: Vec<Placed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placed {
    pub name: String,
    pub address: u32,
    pub size: u32,
}

impl Map {
    pub const FILE: &str = "map.json";

    /// Empty for a dump that is not ours.
    pub fn beside(dump: &Path) -> Self {
        super::json(&dump.with_file_name(Self::FILE)).unwrap_or_default()
    }

    pub fn symbol_at(&self, address: u32) -> Option<&Placed> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)];
        before.last().filter(|symbol| address.wrapping_sub(symbol.address) < symbol.size)
    }
}

/// The dump, and the size that it should have. A `base` from the user overrules what its name says.
pub fn dump(path: &Path, base: Option<u32>) -> Result<(Block, Option<usize>)> {
    let bytes = files::read(path, MOST_DUMP_BYTES)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if base.is_some() {
        return Ok((Block { name, base, bytes }, None));
    }
    if let Some(known) = Known::named(path) {
        return Ok((known.block(bytes), Some(known.size)));
    }
    let placed = Map::beside(path).dumps.into_iter().find(|dump| dump.name == name);
    let (base, size) = placed.map(|dump| (dump.address, dump.size as usize)).unzip();
    Ok((Block { name, base, bytes }, size))
}

/// `SSSS:OOOO` and sixteen bytes.
pub fn text_line(line: &str) -> Option<(u32, [u8; 16])> {
    let mut words = line.split_whitespace();
    let (segment, offset) = words.next()?.split_once(':')?;
    let [segment, offset] = [segment, offset].map(|half| u16::from_str_radix(half, 16).ok().map(u32::from));
    let bytes = words.map(|word| u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 2));
    Some((segment? * 16 + offset?, bytes.collect::<Option<Vec<_>>>()?.try_into().ok()?))
}

pub fn text_dump(path: &Path) -> Result<Block> {
    let mut block = DOS_MEMORY.block(Vec::new());
    let text = super::text(path)?;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let Some((address, bytes)) = text_line(line) else {
            refuse!("{}:{number}: the dump is cut off or damaged: expected SSSS:OOOO and 16 bytes", path.display())
        };
        if block.bytes.is_empty() {
            block.base = Some(address);
        }
        if block.base.map(|base| base as usize + block.bytes.len()) != Some(address as usize) {
            refuse!("{}:{number}: this line does not follow on from the one above", path.display());
        }
        block.bytes.extend(bytes);
    }
    Ok(block)
}

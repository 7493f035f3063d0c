//! Video memory, and the CPU's way to it.
//!
//! Four planes of 64 KiB lie side by side, so one address names four bytes: a *cell*, kept here as a `u32` with plane 0
//! in its low byte. Every read loads a cell into the latches. A write combines the CPU's byte with the latches, and
//! stores the result in the planes that the map mask allows.
//!
//! In plain mode 13h all of that comes down to storing the byte. The cells that chain-4 reaches are then *lent* to the
//! CPU's [`Memory`], whose bytes become the truth and take ordinary stores. Moving them costs about as much as a few
//! thousand writes, so they are lent only after that many: a program that keeps changing masks never pays more than
//! it gains.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undercroft_cpu::{Endian, Marks, Memory, Width};

use super::Registers;
use super::registers::OPEN_BUS;

const CELLS: usize = 0x10000;
const LENT: Range<u32> = 0xA0000..0xB0000;
const WRITES_BEFORE_LENDING: u16 = 4096;
const EVEN_PLANES: u32 = 0x00FF_00FF;

/// The same byte in every plane.
const fn repeated(byte: u8) -> u32 {
    byte as u32 * 0x0101_0101
}

/// Each of the low four bits, filling its plane's byte.
const fn expanded(bits: u8) -> u32 {
    (((bits as u32 & 0x0F) * 0x0020_4081) & 0x0101_0101) * 0xFF
}

/// The registers that govern an access, decoded once for many.
#[derive(Clone, Debug)]
pub struct DataPath {
    window_start: u32,
    window_size: u32,
    /// The bits of an offset that choose the cell; chaining spends the others on choosing the plane.
    cell_bits: u16,
    /// By an offset's low two bits: the planes written, and the plane read.
    written_planes: [u32; 4],
    read_plane: [u8; 4],
    write_mode: u8,
    rotate_count: u8,
    function: u8,
    set_reset: u32,
    enable_set_reset: u32,
    bit_mask: u32,
    /// In read mode 1, the colour sought and the planes that count.
    comparison: Option<(u32, u32)>,
    /// Whether a write does no more than store the CPU's byte in chain-4.
    plain: bool,
}

impl DataPath {
    pub fn new(registers: &Registers) -> Self {
        let Registers { sequencer, graphics, miscellaneous, .. } = registers;
        let (window_start, window_size) = graphics.memory_map();
        let (map_mask, read_map) = (expanded(sequencer.map_mask()), graphics.read_map_select());
        let (cell_bits, written_planes, read_plane) = if sequencer.chain_4() {
            (!3, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], [0, 1, 2, 3])
        } else {
            let (even, odd) = if sequencer.odd_even() { (EVEN_PLANES, !EVEN_PLANES) } else { (!0, !0) };
            let (low, high) = if graphics.odd_even() { (read_map & 2, read_map | 1) } else { (read_map, read_map) };
            (!u16::from(graphics.chain_odd_even()), [even, odd, even, odd], [low, high, low, high])
        };
        let mut path = Self {
            window_start,
            window_size: if miscellaneous.ram_enabled() { window_size } else { 0 },
            cell_bits,
            written_planes: written_planes.map(|planes| planes & map_mask),
            read_plane,
            write_mode: graphics.write_mode(),
            rotate_count: graphics.rotate_count(),
            function: graphics.function_select(),
            set_reset: expanded(graphics.set_reset()),
            enable_set_reset: expanded(graphics.enable_set_reset()),
            bit_mask: repeated(graphics.bit_mask()),
            comparison: graphics
                .reads_comparison()
                .then(|| (expanded(graphics.color_compare()), expanded(graphics.color_dont_care()))),
            plain: false,
        };
        path.plain = sequencer.chain_4()
            && (window_start..window_start + path.window_size) == LENT
            && (path.write_mode, path.rotate_count, path.function, path.enable_set_reset) == (0, 0, 0, 0)
            && path.bit_mask & map_mask == !0;
        path
    }

    /// The cell at an address, and the offset's low two bits.
    #[inline]
    fn locate(&self, address: u32) -> Option<(u16, usize)> {
        let offset = address.wrapping_sub(self.window_start);
        (offset < self.window_size).then_some((offset as u16 & self.cell_bits, offset as usize & 3))
    }

    /// Where the CPU reaches a plane of a cell.
    pub fn address_of(&self, cell: u16, plane: u16) -> u32 {
        self.window_start + u32::from(cell & self.cell_bits | plane & !self.cell_bits)
    }

    #[inline]
    fn to_cpu(&self, cell: u32, lane: usize) -> u8 {
        match self.comparison {
            None => (cell >> (self.read_plane[lane] * 8)) as u8,
            Some((colour, planes)) => !((cell ^ colour) & planes).to_le_bytes().into_iter().fold(0, |all, b| all | b),
        }
    }

    #[inline]
    fn to_planes(&self, value: u8, latches: u32) -> u32 {
        let rotated = repeated(value.rotate_right(self.rotate_count.into()));
        let (data, mask) = match self.write_mode {
            0 => (rotated & !self.enable_set_reset | self.set_reset & self.enable_set_reset, self.bit_mask),
            1 => return latches,
            2 => (expanded(value), self.bit_mask),
            _ => (self.set_reset, self.bit_mask & rotated),
        };
        let data = match self.function {
            0 => data,
            1 => data & latches,
            2 => data | latches,
            _ => data ^ latches,
        };
        data & mask | latches & !mask
    }
}

pub struct Planes {
    cells: Box<[u32; CELLS]>,
    latches: u32,
    /// Writes since the data path became plain. At [`WRITES_BEFORE_LENDING`] the cells are lent and counting stops.
    plain_writes: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanesState {
    /// Four bytes a cell, plane 0 first.
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
    latches: u32,
    plain_writes: u16,
}

impl PlanesState {
    pub fn is_possible(&self, path: &DataPath) -> bool {
        self.cells.len() == CELLS * 4 && self.plain_writes <= if path.plain { WRITES_BEFORE_LENDING } else { 0 }
    }
}

impl Planes {
    pub fn new() -> Self {
        let cells = vec![0; CELLS].try_into().expect("the length is the array's");
        Self { cells, latches: 0, plain_writes: 0 }
    }

    #[inline]
    fn are_lent(&self) -> bool {
        self.plain_writes == WRITES_BEFORE_LENDING
    }

    /// A way to read cells, wherever they are.
    #[inline]
    pub fn view<'a>(&'a self, memory: &'a Memory) -> View<'a> {
        let lent = self.are_lent().then(|| memory.bytes()[LENT.start as usize..].first_chunk()).flatten();
        View { cells: &self.cells, lent }
    }

    #[inline]
    pub fn read(&mut self, path: &DataPath, address: u32, memory: &Memory) -> u8 {
        let Some((cell, lane)) = path.locate(address) else { return OPEN_BUS };
        self.latches = self.view(memory).cell(cell);
        path.to_cpu(self.latches, lane)
    }

    pub fn peek(&self, path: &DataPath, address: u32, memory: &Memory) -> u8 {
        path.locate(address).map_or(OPEN_BUS, |(cell, lane)| path.to_cpu(self.view(memory).cell(cell), lane))
    }

    #[inline]
    pub fn write(&mut self, path: &DataPath, address: u32, value: u8, memory: &mut Memory) {
        let Some((cell, lane)) = path.locate(address) else { return };
        if self.are_lent() {
            return memory.poke(Endian::Little, Width::Byte, address, value.into());
        }
        let (cell, planes) = (&mut self.cells[usize::from(cell)], path.written_planes[lane]);
        *cell = *cell & !planes | path.to_planes(value, self.latches) & planes;
        if path.plain {
            self.plain_writes += 1;
            if self.are_lent() {
                self.lend(memory);
            }
        }
    }

    /// Sets one byte, whatever the registers say.
    pub fn poke(&mut self, cell: u16, plane: usize, value: u8, memory: &mut Memory) {
        if self.are_lent() && cell.is_multiple_of(4) {
            return memory.poke_bytes(LENT.start + u32::from(cell) + plane as u32, &[value]);
        }
        let mut bytes = self.cells[usize::from(cell)].to_le_bytes();
        bytes[plane] = value;
        self.cells[usize::from(cell)] = u32::from_le_bytes(bytes);
    }

    /// Follows a change of registers.
    #[inline]
    pub fn reconfigure(&mut self, path: &DataPath, memory: &mut Memory) {
        if !path.plain {
            self.reclaim(memory);
        }
    }

    #[cold]
    fn lend(&self, memory: &mut Memory) {
        let bytes: Vec<[u8; 4]> = self.cells.iter().step_by(4).map(|cell| cell.to_le_bytes()).collect();
        memory.poke_bytes(LENT.start, bytes.as_flattened());
        memory.set_marks(LENT, Marks::WRITE_DEVICE, false);
    }

    #[inline]
    fn reclaim(&mut self, memory: &mut Memory) {
        if self.are_lent() {
            let lent = memory.bytes()[LENT.start as usize..LENT.end as usize].as_chunks().0;
            for (cell, bytes) in self.cells.iter_mut().step_by(4).zip(lent) {
                *cell = u32::from_le_bytes(*bytes);
            }
            // Instruction fetches see these bytes, so none may stay that a saved state would not bring back.
            memory.poke_bytes(LENT.start, &[0; CELLS]);
            memory.set_marks(LENT, Marks::WRITE_DEVICE, true);
        }
        self.plain_writes = 0;
    }

    pub fn save(&self, memory: &Memory) -> PlanesState {
        let view = self.view(memory);
        let cells: Vec<[u8; 4]> = (0..=u16::MAX).map(|cell| view.cell(cell).to_le_bytes()).collect();
        PlanesState { cells: cells.into_flattened(), latches: self.latches, plain_writes: self.plain_writes }
    }

    pub fn restore(&mut self, state: &PlanesState, memory: &mut Memory) {
        self.reclaim(memory);
        for (cell, bytes) in self.cells.iter_mut().zip(state.cells.as_chunks().0) {
            *cell = u32::from_le_bytes(*bytes);
        }
        (self.latches, self.plain_writes) = (state.latches, state.plain_writes);
        if self.are_lent() {
            self.lend(memory);
        }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    cells: &'a [u32; CELLS],
    /// Every fourth cell, each at its own address.
    lent: Option<&'a [u8; CELLS]>,
}

impl<'a> View<'a> {
    /// All that the cells are read from.
    pub fn parts(self) -> (&'a [u32], &'a [u8]) {
        (self.cells, self.lent.map_or(&[], |bytes| bytes))
    }

    /// Fills in the cells at addresses that rise by at most a step of the CRTC's, except where they wrap.
    #[inline(always)]
    pub fn read(self, address: impl Fn(usize) -> u16, cells: &mut [u32]) {
        let steps = cells.len() - 1;
        let (first, last) = (usize::from(address(0)), usize::from(address(steps)));
        match self.lent {
            None if last == first + steps && usize::from(address(1)) == first + 1 => {
                cells.copy_from_slice(&self.cells[first..=last]);
            }
            Some(bytes) if last == first + 4 * steps && first % 4 == 0 => {
                let run = &bytes.as_chunks().0[first / 4..];
                cells.iter_mut().zip(run).for_each(|(cell, &bytes)| *cell = u32::from_le_bytes(bytes));
            }
            _ => cells.iter_mut().enumerate().for_each(|(index, cell)| *cell = self.cell(address(index))),
        }
    }

    #[inline(always)]
    pub fn cell(self, address: u16) -> u32 {
        let index = usize::from(address);
        match self.lent {
            Some(bytes) if index % 4 == 0 => u32::from_le_bytes(bytes.as_chunks().0[index / 4]),
            _ => self.cells[index],
        }
    }
}

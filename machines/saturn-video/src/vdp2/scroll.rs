//! The scrolling screens.
//!
//! All four scroll by whole dots. NBG0 and NBG1 also scroll by fractions, zoom, and can take their position and
//! horizontal zoom from a table for each line, and a vertical offset from another for each column of cells. Positions
//! have eight bits of fraction.

use undercroft_machine::PixelSource;

use super::access::Access;
use super::dot::{Dot, Layer, MAX_WIDTH};
use super::registers::{
    BGON, LSTA0, MZCTL, Registers, SCRCTL, SCXIN0, SCXN2, SCYIN0, SCYN2, VCSTA, ZMCTL, ZMXIN0, ZMYIN0,
};
use super::render::Row;
use super::screen::{self, COLOURS_16, COLOURS_2048, Memory, RGB24, Screen};

const ONE: u32 = 0x100;
/// A line that starts within a cell covers one more.
pub const MAX_CELLS: usize = MAX_WIDTH / 8 + 1;

/// SCRCTL's bits for a screen.
const CELL_SCROLL: u32 = 1;
const LINE_X: u32 = 2;
const LINE_Y: u32 = 4;
const LINE_ZOOM: u32 = 8;

fn position(long: u32) -> u32 {
    long >> 8 & 0x7_FFFF
}

fn increment(long: u32) -> u32 {
    long >> 8 & 0x7FF
}

/// How far down its map a screen moves with each row.
pub fn row_increment(registers: &Registers, number: u32) -> u32 {
    if number < 2 { increment(registers.long(ZMYIN0 + 16 * number)) } else { ONE }
}

/// Deep colour and reduction use the circuits of another screen.
fn is_displaced(registers: &Registers, number: u32) -> bool {
    let depth = |number: u32| screen::depth(registers, Layer::ALL[number as usize]);
    let needs_partner = |number: u32| {
        let (half, quarter) = (registers.bit(ZMCTL, 8 * number), registers.bit(ZMCTL, 8 * number + 1));
        registers.bit(BGON, number) && (depth(number) >= COLOURS_2048 || quarter || half && depth(number) > COLOURS_16)
    };
    let rbg1 = registers.bit(BGON, 5);
    match number {
        0 => rbg1,
        _ if rbg1 && registers.bit(BGON, 4) || registers.bit(BGON, 0) && depth(0) == RGB24 => true,
        1 => false,
        _ => needs_partner(number - 2),
    }
}

pub struct Scroll {
    pub layer: Layer,
    screen: Screen,
    x: u32,
    y: u32,
    x_increment: u32,
    y_increment: u32,
    control: u32,
    line_table: u32,
    /// The rows that share an entry of the line table, as a power of two.
    interval_shift: u32,
    /// The first entry, and the bytes from one to the next.
    cell_table: Option<(u32, u32)>,
    mosaic_height: u32,
}

impl Scroll {
    pub fn new(registers: &Registers, number: u32) -> Option<Self> {
        if !registers.bit(BGON, number) || is_displaced(registers, number) {
            return None;
        }
        let layer = Layer::ALL[number as usize];
        let characters = screen::characters(registers, layer);
        let screen = Screen::new(registers, layer, number, characters, Access::of_nbg(registers, number));
        if screen.hidden {
            return None;
        }
        let (x, y, x_increment, control) = if number < 2 {
            let long = |register| registers.long(register + 16 * number);
            (
                position(long(SCXIN0)),
                position(long(SCYIN0)),
                increment(long(ZMXIN0)),
                registers.field(SCRCTL, 8 * number, 6),
            )
        } else {
            let whole = |register| registers.field(register + 4 * (number - 2), 0, 11) * ONE;
            (whole(SCXN2), whole(SCYN2), ONE, 0)
        };
        // Two screens that both scroll by cells take alternate entries of one table.
        let cell_scrolls = |n: u32| registers.bit(BGON, n) && registers.bit(SCRCTL, 8 * n) && !registers.bit(MZCTL, n);
        let shared = u32::from(cell_scrolls(0) && cell_scrolls(1));
        Some(Self {
            layer,
            screen,
            x,
            y,
            x_increment,
            y_increment: row_increment(registers, number),
            control,
            line_table: registers.table(LSTA0 + 4 * number),
            interval_shift: control >> 4,
            cell_table: (control & CELL_SCROLL != 0 && cell_scrolls(number))
                .then(|| (registers.table(VCSTA) + 4 * shared * number, 4 << shared)),
            mosaic_height: if registers.bit(MZCTL, number) { registers.field(MZCTL, 12, 4) + 1 } else { 1 },
        })
    }

    /// The position of a row's first dot, and the step to the next. `descent` is how far the screen has moved down by
    /// the row's line.
    fn start(&self, memory: Memory, row: Row, descent: u32) -> (u32, u32, u32) {
        let entry_size = 4 * (self.control & (LINE_X | LINE_Y | LINE_ZOOM)).count_ones();
        let mut address = self.line_table + (row.y >> self.interval_shift) * entry_size;
        let mut entry = |bit: u32| {
            (self.control & bit != 0).then(|| {
                address += 4;
                memory.vram.long(address - 4)
            })
        };
        let x = self.x + entry(LINE_X).map_or(0, position);
        let descent = match entry(LINE_Y) {
            Some(y) => position(y) + row.y % (1 << self.interval_shift) * self.y_increment,
            None => {
                let into_mosaic = row.line % self.mosaic_height * row.per_line;
                descent
                    .wrapping_add(row.y % row.per_line * self.y_increment)
                    .wrapping_sub(into_mosaic * self.y_increment)
            }
        };
        (x, self.y.wrapping_add(descent), entry(LINE_ZOOM).map_or(self.x_increment, increment))
    }

    /// The row of the map that a column of cells shows.
    fn cell_y(&self, memory: Memory, y: u32, cell: u32) -> u32 {
        let offset = self.cell_table.map_or(0, |(table, stride)| position(memory.vram.long(table + cell * stride)));
        y.wrapping_add(offset) / ONE
    }

    pub fn sources(&self, memory: Memory, row: Row, descent: u32, dot: u32) -> Vec<PixelSource> {
        let (x, y, step) = self.start(memory, row, descent);
        let dot = self.screen.mosaic_start(dot);
        let cell = (dot + if step == ONE { x / ONE % 8 } else { 0 }) / 8;
        self.screen.map.sources(memory.vram, self.layer, (x + dot * step) / ONE, self.cell_y(memory, y, cell))
    }

    /// Returns the part of the buffer that holds the row, unless all of it is transparent.
    pub fn draw<'a>(
        &self,
        memory: Memory,
        row: Row,
        descent: u32,
        positions: &mut [[u32; 2]],
        buffer: &'a mut [Dot],
    ) -> Option<&'a mut [Dot]> {
        let (x, y, step) = self.start(memory, row, descent);
        let mut ys = [y / ONE; MAX_CELLS];
        let ys = &mut ys[..row.width / 8 + 1];
        if self.cell_table.is_some() {
            (0..).zip(ys.iter_mut()).for_each(|(cell, cell_y)| *cell_y = self.cell_y(memory, y, cell));
        }
        let line = if step == ONE {
            if !self.screen.draw_cells(memory, x / ONE, ys, buffer) {
                return None;
            }
            &mut buffer[(x / ONE % 8) as usize..][..row.width]
        } else {
            for (dot, position) in positions[..row.width].iter_mut().enumerate() {
                *position = [(x + dot as u32 * step) / ONE, ys[dot / 8]];
            }
            self.screen.draw_dots(memory, positions, &mut buffer[..row.width]);
            &mut buffer[..row.width]
        };
        self.screen.finish(line);
        Some(line)
    }
}

//! The VGA's four banks of indexed registers, with the names that IBM's technical reference gives their fields.

use serde::{Deserialize, Serialize};

/// What a port reads when nothing answers.
pub const OPEN_BUS: u8 = 0xFF;

const fn bit(value: u8, number: u8) -> bool {
    value >> number & 1 != 0
}

/// Declares a bank: an index port that selects one of several registers for a data port.
macro_rules! bank {
    ($(#[$doc:meta])* $name:ident[$count:literal], index & $mask:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct $name {
            pub index: u8,
            registers: [u8; $count],
        }

        impl $name {
            pub fn selected(&self) -> usize {
                (self.index & $mask).into()
            }

            pub fn all(&self) -> [u8; $count] {
                self.registers
            }

            pub fn read(&self) -> u8 {
                self.registers.get(self.selected()).copied().unwrap_or(0)
            }

            fn store(&mut self, value: u8) {
                let selected = self.selected();
                if let Some(register) = self.registers.get_mut(selected) {
                    *register = value;
                }
            }
        }
    };
}

/// The Miscellaneous Output register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MiscellaneousOutput(pub u8);

impl MiscellaneousOutput {
    /// Whether the CRTC and Input Status 1 answer at `3Dx` and not at `3Bx`.
    pub fn colour_addresses(self) -> bool {
        bit(self.0, 0)
    }

    pub fn ram_enabled(self) -> bool {
        bit(self.0, 1)
    }

    pub fn dots_per_second(self) -> u32 {
        if bit(self.0, 2) { 28_322_000 } else { 25_175_000 }
    }
}

bank!(
    /// Dot and character clocks, and which planes the CPU writes.
    Sequencer[5], index & 0x07
);

impl Sequencer {
    pub const CLOCKING_MODE: usize = 1;
    pub const MAP_MASK: usize = 2;
    const CHARACTER_MAP_SELECT: usize = 3;
    const MEMORY_MODE: usize = 4;

    pub fn write(&mut self, value: u8) {
        self.store(value);
    }

    pub fn character_dots(&self) -> usize {
        if bit(self.registers[Self::CLOCKING_MODE], 0) { 8 } else { 9 }
    }

    /// Shift Load or Shift 4: the serializers are chained and loaded less often.
    pub fn chains_serializers(&self) -> bool {
        bit(self.registers[Self::CLOCKING_MODE], 2) || bit(self.registers[Self::CLOCKING_MODE], 4)
    }

    pub fn halves_dot_clock(&self) -> bool {
        bit(self.registers[Self::CLOCKING_MODE], 3)
    }

    pub fn screen_off(&self) -> bool {
        bit(self.registers[Self::CLOCKING_MODE], 5)
    }

    pub fn map_mask(&self) -> u8 {
        self.registers[Self::MAP_MASK] & 0x0F
    }

    /// Where in plane 2 the fonts lie for attribute bit 3 clear (map B) and set (map A).
    pub fn character_maps(&self) -> [u16; 2] {
        let select = u16::from(self.registers[Self::CHARACTER_MAP_SELECT]);
        [(select & 3) << 14 | (select >> 4 & 1) << 13, (select >> 2 & 3) << 14 | (select >> 5 & 1) << 13]
    }

    pub fn odd_even(&self) -> bool {
        !bit(self.registers[Self::MEMORY_MODE], 2)
    }

    pub fn chain_4(&self) -> bool {
        bit(self.registers[Self::MEMORY_MODE], 3)
    }
}

bank!(
    /// The path between the CPU and the planes, and the serializers' arrangement.
    GraphicsController[9], index & 0x0F
);

/// How the four bytes of a character clock become eight dots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShiftMode {
    /// A bit from each plane.
    Planar,
    /// Two bits from an even and two from an odd plane's pair, as on the CGA.
    Interleaved,
    /// Half a byte, plane after plane.
    Packed,
}

impl GraphicsController {
    const SET_RESET: usize = 0;
    const ENABLE_SET_RESET: usize = 1;
    const COLOR_COMPARE: usize = 2;
    const DATA_ROTATE: usize = 3;
    const READ_MAP_SELECT: usize = 4;
    const MODE: usize = 5;
    const MISCELLANEOUS: usize = 6;
    const COLOR_DONT_CARE: usize = 7;
    const BIT_MASK: usize = 8;

    pub fn write(&mut self, value: u8) {
        self.store(value);
    }

    pub fn set_reset(&self) -> u8 {
        self.registers[Self::SET_RESET]
    }

    pub fn enable_set_reset(&self) -> u8 {
        self.registers[Self::ENABLE_SET_RESET]
    }

    pub fn color_compare(&self) -> u8 {
        self.registers[Self::COLOR_COMPARE]
    }

    pub fn rotate_count(&self) -> u8 {
        self.registers[Self::DATA_ROTATE] & 7
    }

    pub fn function_select(&self) -> u8 {
        self.registers[Self::DATA_ROTATE] >> 3 & 3
    }

    pub fn read_map_select(&self) -> u8 {
        self.registers[Self::READ_MAP_SELECT] & 3
    }

    pub fn write_mode(&self) -> u8 {
        self.registers[Self::MODE] & 3
    }

    /// Read mode 1.
    pub fn reads_comparison(&self) -> bool {
        bit(self.registers[Self::MODE], 3)
    }

    pub fn odd_even(&self) -> bool {
        bit(self.registers[Self::MODE], 4)
    }

    pub fn shift_mode(&self) -> ShiftMode {
        match self.registers[Self::MODE] >> 5 & 3 {
            0 => ShiftMode::Planar,
            1 => ShiftMode::Interleaved,
            _ => ShiftMode::Packed,
        }
    }

    pub fn changes_shift_mode(&self, value: u8) -> bool {
        self.selected() == Self::MODE && (self.read() ^ value) >> 5 & 3 != 0
    }

    pub fn chain_odd_even(&self) -> bool {
        bit(self.registers[Self::MISCELLANEOUS], 1)
    }

    /// The first address at which the planes appear, and for how many bytes.
    pub fn memory_map(&self) -> (u32, u32) {
        match self.registers[Self::MISCELLANEOUS] >> 2 & 3 {
            0 => (0xA0000, 0x20000),
            1 => (0xA0000, 0x10000),
            2 => (0xB0000, 0x8000),
            _ => (0xB8000, 0x8000),
        }
    }

    /// The planes that take part in a comparison.
    pub fn color_dont_care(&self) -> u8 {
        self.registers[Self::COLOR_DONT_CARE]
    }

    pub fn bit_mask(&self) -> u8 {
        self.registers[Self::BIT_MASK]
    }
}

bank!(
    /// The CRT controller: the raster's timing, and which addresses it shows. Horizontal values count characters and
    /// vertical ones lines; each method adds what the register leaves out of its count.
    Crtc[25], index & 0x3F
);

impl Crtc {
    const HORIZONTAL_TOTAL: usize = 0x00;
    const HORIZONTAL_DISPLAY_END: usize = 0x01;
    const START_HORIZONTAL_BLANKING: usize = 0x02;
    const VERTICAL_TOTAL: usize = 0x06;
    const OVERFLOW: usize = 0x07;
    const PRESET_ROW_SCAN: usize = 0x08;
    const MAXIMUM_SCAN_LINE: usize = 0x09;
    const CURSOR_START: usize = 0x0A;
    const CURSOR_END: usize = 0x0B;
    pub const START_ADDRESS_HIGH: usize = 0x0C;
    pub const START_ADDRESS_LOW: usize = 0x0D;
    const CURSOR_LOCATION_HIGH: usize = 0x0E;
    const VERTICAL_RETRACE_START: usize = 0x10;
    pub const VERTICAL_RETRACE_END: usize = 0x11;
    const VERTICAL_DISPLAY_END: usize = 0x12;
    const OFFSET: usize = 0x13;
    const UNDERLINE_LOCATION: usize = 0x14;
    const START_VERTICAL_BLANKING: usize = 0x15;
    const MODE_CONTROL: usize = 0x17;
    const LINE_COMPARE: usize = 0x18;

    /// The Protect bit locks registers 0 to 7, all but the line compare's bit in Overflow.
    pub fn write(&mut self, value: u8) {
        let writable = match (bit(self.registers[Self::VERTICAL_RETRACE_END], 7), self.selected()) {
            (true, ..Self::OVERFLOW) => 0,
            (true, Self::OVERFLOW) => 0x10,
            _ => 0xFF,
        };
        self.store(self.read() & !writable | value & writable);
    }

    /// A ten-bit count whose high bits lie elsewhere, each given as register and bit.
    fn vertical(&self, low: usize, eighth: (usize, u8), ninth: (usize, u8)) -> u32 {
        let high = |(register, number): (usize, u8)| u32::from(bit(self.registers[register], number));
        u32::from(self.registers[low]) | high(eighth) << 8 | high(ninth) << 9
    }

    /// With Horizontal Retrace Select, the vertical counter steps on every other line.
    fn lines(&self, count: u32) -> u32 {
        count << u32::from(bit(self.registers[Self::MODE_CONTROL], 2))
    }

    fn word(&self, high: usize) -> u16 {
        u16::from_be_bytes([self.registers[high], self.registers[high + 1]])
    }

    pub fn horizontal_total(&self) -> u32 {
        u32::from(self.registers[Self::HORIZONTAL_TOTAL]) + 5
    }

    pub fn horizontal_display(&self) -> u32 {
        u32::from(self.registers[Self::HORIZONTAL_DISPLAY_END]) + 1
    }

    /// The displayed characters that blanking does not hide.
    pub fn visible_characters(&self) -> usize {
        self.horizontal_display().min(u32::from(self.registers[Self::START_HORIZONTAL_BLANKING]) + 1) as usize
    }

    pub fn vertical_total(&self) -> u32 {
        self.lines(self.vertical(Self::VERTICAL_TOTAL, (Self::OVERFLOW, 0), (Self::OVERFLOW, 5)) + 2)
    }

    pub fn vertical_display(&self) -> u32 {
        self.lines(self.vertical(Self::VERTICAL_DISPLAY_END, (Self::OVERFLOW, 1), (Self::OVERFLOW, 6)) + 1)
    }

    /// The displayed lines that blanking does not hide.
    pub fn visible_lines(&self) -> u32 {
        let blanking = self.vertical(Self::START_VERTICAL_BLANKING, (Self::OVERFLOW, 3), (Self::MAXIMUM_SCAN_LINE, 5));
        self.vertical_display().min(self.lines(blanking + 1))
    }

    pub fn vertical_retrace_start(&self) -> u32 {
        self.lines(self.vertical(Self::VERTICAL_RETRACE_START, (Self::OVERFLOW, 2), (Self::OVERFLOW, 7)))
    }

    /// The retrace ends when the low four bits of the line next match the End register's.
    pub fn vertical_retrace_lines(&self) -> u32 {
        let (start, end) = (self.registers[Self::VERTICAL_RETRACE_START], self.registers[Self::VERTICAL_RETRACE_END]);
        self.lines(u32::from(end.wrapping_sub(start).wrapping_sub(1) & 0x0F) + 1)
    }

    /// Enabled, and not being held clear.
    pub fn vertical_interrupt_armed(&self) -> bool {
        self.registers[Self::VERTICAL_RETRACE_END] & 0x30 == 0x10
    }

    /// The first line of the split screen, which is the one after Line Compare's.
    pub fn split_line(&self) -> u32 {
        self.lines(self.vertical(Self::LINE_COMPARE, (Self::OVERFLOW, 4), (Self::MAXIMUM_SCAN_LINE, 6)) + 1)
    }

    pub fn preset_row_scan(&self) -> u8 {
        self.registers[Self::PRESET_ROW_SCAN] & 0x1F
    }

    pub fn byte_panning(&self) -> u16 {
        (self.registers[Self::PRESET_ROW_SCAN] >> 5 & 3).into()
    }

    pub fn maximum_scan_line(&self) -> u8 {
        self.registers[Self::MAXIMUM_SCAN_LINE] & 0x1F
    }

    pub fn double_scanning(&self) -> bool {
        bit(self.registers[Self::MAXIMUM_SCAN_LINE], 7)
    }

    pub fn start_address(&self) -> u16 {
        self.word(Self::START_ADDRESS_HIGH)
    }

    /// The character that the cursor covers on this line of a row, if it does.
    pub fn cursor(&self, row_scan: u8) -> Option<u16> {
        let (start, end) = (self.registers[Self::CURSOR_START], self.registers[Self::CURSOR_END]);
        let shown = !bit(start, 5) && (start & 0x1F..=end & 0x1F).contains(&row_scan);
        shown.then(|| self.word(Self::CURSOR_LOCATION_HIGH).wrapping_add((end >> 5 & 3).into()))
    }

    /// How far the address counter moves from one row to the next.
    pub fn row_pitch(&self) -> u16 {
        u16::from(self.registers[Self::OFFSET]) * 2
    }

    pub fn underline_location(&self) -> u8 {
        self.registers[Self::UNDERLINE_LOCATION] & 0x1F
    }

    /// Which of address bits 13 and 14 come from the row scan counter, for the CGA's and the Hercules' banks.
    pub fn bank_bits(&self) -> u16 {
        u16::from(!self.registers[Self::MODE_CONTROL] & 3) << 13
    }

    /// Count By Two and Count By Four: the address counter steps once in `2^n` characters.
    pub fn count_shift(&self) -> u32 {
        match (bit(self.registers[Self::MODE_CONTROL], 3), bit(self.registers[Self::UNDERLINE_LOCATION], 5)) {
            (true, _) => 1,
            (false, true) => 2,
            (false, false) => 0,
        }
    }

    pub fn address_mode(&self) -> AddressMode {
        let mode_control = self.registers[Self::MODE_CONTROL];
        match (bit(self.registers[Self::UNDERLINE_LOCATION], 6), bit(mode_control, 6)) {
            (true, _) => AddressMode::Doubleword,
            (false, true) => AddressMode::Byte,
            (false, false) => AddressMode::Word { wrap_bit: if bit(mode_control, 5) { 15 } else { 13 } },
        }
    }
}

/// How the CRTC's counter becomes an address in the planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressMode {
    Byte,
    /// Shifted left by one, with this bit of the counter as bit 0.
    Word {
        wrap_bit: u32,
    },
    Doubleword,
}

bank!(
    /// Turns attributes and dots into indices for the DAC. Its index also holds the Palette Address Source bit.
    AttributeController[21], index & 0x1F
);

impl AttributeController {
    const PALETTE_SIZE: usize = 16;
    const MODE_CONTROL: usize = 0x10;
    const OVERSCAN_COLOR: usize = 0x11;
    const COLOR_PLANE_ENABLE: usize = 0x12;
    const HORIZONTAL_PEL_PANNING: usize = 0x13;
    const COLOR_SELECT: usize = 0x14;

    /// The palette can be written only while the display has let go of it.
    pub fn write(&mut self, value: u8) {
        if self.selected() >= Self::PALETTE_SIZE {
            self.store(value);
        } else if !self.palette_displayed() {
            self.store(value & 0x3F);
        }
    }

    /// Palette Address Source. While it is clear, the whole screen has the overscan colour.
    pub fn palette_displayed(&self) -> bool {
        bit(self.index, 5)
    }

    pub fn graphics(&self) -> bool {
        bit(self.registers[Self::MODE_CONTROL], 0)
    }

    pub fn line_graphics(&self) -> bool {
        bit(self.registers[Self::MODE_CONTROL], 2)
    }

    pub fn blink(&self) -> bool {
        bit(self.registers[Self::MODE_CONTROL], 3)
    }

    /// PEL Panning Compatibility: the split screen is not panned.
    pub fn split_stops_panning(&self) -> bool {
        bit(self.registers[Self::MODE_CONTROL], 5)
    }

    /// PEL Width: two dots make one pixel of eight bits.
    pub fn eight_bit_colour(&self) -> bool {
        self.graphics() && bit(self.registers[Self::MODE_CONTROL], 6)
    }

    pub fn overscan_color(&self) -> u8 {
        self.registers[Self::OVERSCAN_COLOR]
    }

    pub fn color_plane_enable(&self) -> u8 {
        self.registers[Self::COLOR_PLANE_ENABLE] & 0x0F
    }

    pub fn pel_panning(&self) -> usize {
        (self.registers[Self::HORIZONTAL_PEL_PANNING] & 0x0F).into()
    }

    pub fn palette(&self, dot: u8) -> u8 {
        self.registers[usize::from(dot) % Self::PALETTE_SIZE]
    }

    /// The DAC index of a four-bit dot: Color Select supplies the top two bits, or with P54 Select the top four.
    pub fn dac_index(&self, dot: u8) -> u8 {
        let from_palette = if bit(self.registers[Self::MODE_CONTROL], 7) { 0x0F } else { 0x3F };
        self.palette(dot) & from_palette | self.registers[Self::COLOR_SELECT] << 4 & !from_palette
    }
}

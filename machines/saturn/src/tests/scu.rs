use undercroft_cpu::Width::{Long, Word};
use undercroft_cpu::{Interest, Maker, Observer, Transfer};

use super::*;

const DMA0: u32 = 0x25FE_0000;
const DSTA: u32 = 0x25FE_007C;
const PPAF: u32 = 0x25FE_0080;
const T0C: u32 = 0x25FE_0090;
const ICR: u32 = 0xFFFF_FEE0;
const DMA0_END: u32 = 1 << 11;
const GO: u32 = 0x101;

impl Rig {
    fn start_dma(&mut self, source: u32, destination: u32, count: u32, add: u32, mode: u32) {
        self.write(Long, DMA0 + 0x14, mode);
        self.write_longs(DMA0, &[source, destination, count, add, GO]);
    }
}

#[test]
fn dma_stalls_the_cpu_and_interrupts_only_after_a_flag_could_be_set() {
    let mut rig = Rig::new();
    rig.write_longs(HIGH_RAM, &[0x1122_3344, 0x5566_7788]);
    rig.write(Long, IMS, !DMA0_END);
    let start = rig.now();
    rig.start_dma(HIGH_RAM, VDP1_VRAM, 4000, 0x101, 0x1_0107);
    assert!(rig.now() - start >= 1000);
    assert_eq!((rig.level(), rig.long(DSTA)), (0, 0x10));
    assert!((20..64).contains(&rig.time_until(|rig| rig.level() == 5)));
    assert_eq!(
        [DSTA, DMA0, DMA0 + 4, VDP1_VRAM + 4].map(|at| rig.long(at)),
        [0, 0x0600_0FA0, 0x05C0_0FA0, 0x5566_7788]
    );
}

#[test]
fn dma_strides_by_words_on_the_b_bus_and_refuses_one_bus() {
    let mut rig = Rig::new();
    rig.write(Long, HIGH_RAM, 0x1122_3344);
    rig.start_dma(HIGH_RAM, VDP1_VRAM, 4, 0x102, 7);
    assert_eq!([VDP1_VRAM, VDP1_VRAM + 4].map(|at| rig.read(Word, at)), [0x1122, 0x3344]);
    rig.run(100);
    rig.start_dma(HIGH_RAM, HIGH_RAM + 16, 4, 0x102, 7);
    assert_eq!((rig.long(HIGH_RAM + 16), rig.long(IST) >> 12 & 1), (0, 1));
}

#[test]
fn indirect_dma_waits_for_its_factor_and_is_reported() {
    struct Blocks(Vec<Transfer>, Interest);
    impl Observer for Blocks {
        fn interest(&self) -> &Interest {
            &self.1
        }

        fn transfer(&mut self, transfer: &Transfer) {
            self.0.push(transfer.clone());
        }
    }
    let mut rig = Rig::new();
    rig.write_longs(HIGH_RAM, &[4, VDP1_VRAM + 8, HIGH_RAM + 24, 2, VDP1_VRAM, 0x8600_001C, 0x1122_3344, 0x5566_7788]);
    rig.start_dma(0, HIGH_RAM, 0, 0x101, 1 << 24);
    assert_eq!(rig.long(VDP1_VRAM + 8), 0);
    let mut blocks = Blocks(Vec::new(), Interest::watching(std::iter::once(0x05C0_0000..0x05C0_0010)));
    assert_eq!(rig.0.run(u64::MAX, Some(&mut blocks)), Stop::Frame);
    assert_eq!((rig.long(VDP1_VRAM + 8), rig.read(Word, VDP1_VRAM)), (0x1122_3344, 0x5566));
    let seen: Vec<_> = blocks.0.into_iter().map(|block| (block.maker, block.address, block.length)).collect();
    let from = |source| Maker::Dma { channel: "SCU level 0", source };
    assert_eq!(seen, [(from(0x0600_0018), 0x05C0_0008, 4), (from(0x0600_001C), 0x05C0_0000, 2)]);
}

#[test]
fn a_table_without_an_end_does_not_hang_the_host() {
    let mut rig = Rig::new();
    rig.start_dma(0, HIGH_RAM, 0, 0x101, 1 << 24 | 7);
    rig.run_to_vblank();
    assert_eq!(rig.long(DSTA), 0x10);
}

#[test]
fn an_offered_interrupt_outlives_its_mask() {
    let mut rig = Rig::new();
    rig.write(Word, ICR, 1);
    rig.run_to_vblank();
    assert_eq!((rig.level(), rig.long(IST) & 5), (0, 5));
    rig.write(Long, IMS, !1);
    rig.write(Long, IMS, !0);
    assert_eq!((rig.level(), rig.long(IST) & 1), (15, 0));
    assert_eq!((rig.acknowledge(), rig.level()), (0x40, 0));
}

#[test]
fn taking_an_interrupt_masks_the_rest_until_ims_is_written() {
    let mut rig = Rig::new();
    rig.write(Word, ICR, 1);
    rig.run_to_vblank();
    rig.write(Long, IMS, !5);
    assert_eq!((rig.acknowledge(), rig.level(), rig.long(IST) & 5), (0x40, 0, 4));
    rig.write(Long, IMS, !5);
    assert_eq!(rig.acknowledge(), 0x42);
}

#[test]
fn sleep_wakes_and_no_interrupt_comes_straight_after_ldc() {
    const LDC_R0_SR: u16 = 0x400E;
    const SLEEP: u16 = 0x001B;
    let return_address = |code: &[u16]| {
        let mut rig = Rig::running(code);
        rig.write(Long, IMS, !1);
        rig.run_to_vblank();
        rig.run(10 * LINE);
        assert_eq!(rig.0.cpus()[0].pc & !3, HANDLER);
        rig.long(0x0600_1FF8) - START
    };
    assert_eq!(return_address(&[LDC_R0_SR, SLEEP]), 4);
    // Waits past V-blank with interrupts masked: mov #0x60,r1; shll8 r1; shll2 r1; nop; dt r1; bf.
    let after_wait = [0xE160, 0x4118, 0x4108, NOP, 0x4110, 0x8BFD, LDC_R0_SR, NOP, NOP];
    assert_eq!(return_address(&after_wait), 16);
}

#[test]
fn the_timers_count_lines_and_dots() {
    let mut rig = Rig::new();
    rig.write_longs(T0C, &[100, 50, 0x101]);
    rig.write(Long, IMS, !0x18);
    rig.run(98 * LINE);
    rig.time_until(|rig| rig.level() == 12);
    let lines = rig.0.board.video.lines();
    assert!((rig.now() - lines.origin - u64::from(lines.hblank)).abs_diff(99 * LINE) < 4);
    let timer_0 = rig.now();
    rig.acknowledge();
    rig.write(Long, IMS, !0x18);
    rig.time_until(|rig| rig.level() == 11);
    assert!((rig.now() - timer_0).abs_diff(4 * 50) < 4);
}

#[test]
fn the_dsp_sums_products_and_sends_the_sum_by_dma() {
    let mut rig = Rig::new();
    rig.write_longs(HIGH_RAM, &[3, -4i32 as u32, 5]);
    #[rustfmt::skip]
    let program = [
        0x9980_0000, // mvi 0x06000000 / 4, ra0
        0x9D80_0010, // mvi 0x06000040 / 4, wa0
        0xC001_0003, // dma d0, mc0, 3
        0x0002_1C00, // clr a, mov 0, ct0
        0x0000_1A02, // mov 2, lop
        0x0000_1B06, // mov 6, top
        0x0209_0000, // mov m0, x; mov mc0, y
        0x0100_0000, // mov mul, p
        0xE000_0000, // btm
        0x1804_0000, // ad2, mov alu, a
        0x0000_3109, // mov all, mc1
        0x0000_1D00, // mov 0, ct1
        0xC001_1101, // dma mc1, d0, 1
        0xF800_0000, // endi
    ];
    rig.write(Long, PPAF, 1 << 15);
    program.into_iter().for_each(|word| rig.write(Long, PPAF + 4, word));
    rig.write(Long, IMS, !0x20);
    rig.write(Long, PPAF, 3 << 15);
    assert_eq!(rig.level(), 0);
    rig.time_until(|rig| rig.level() == 10);
    assert_eq!((rig.long(HIGH_RAM + 0x40), rig.long(PPAF) >> 16 & 5), (9 + 16 + 25, 4));
}

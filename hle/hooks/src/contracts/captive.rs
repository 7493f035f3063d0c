//! Captive's routines, from OpenCaptive's notes.

use undercroft_cpu::Width;
use undercroft_packed::pl5;

use super::Parameter::{Guessed, Number, OneOf, Source, Target};
use super::{Contract, Kind, Parameter, deliver};
use crate::Isa;
use crate::call::{Call, Results, apart};
use crate::isa::{linear, x86};
use crate::study::Clues;
use crate::value::Value;

const VIEW_WIDTH: usize = 144;
const VIEW_HEIGHT: usize = 112;
const BUFFER_ROW: usize = 160;
const SCREEN_ROW: usize = 320;

const DESCRIPTOR_BYTES: u32 = 8;
const MIRRORED: u8 = 0x01;
const MASKED: u8 = 0x04;

const RANDOM_MULTIPLIER: u16 = 0x05E5;
const RANDOM_INCREMENT: u16 = 0x0029;

type Run = fn(&mut Call, &[u32]) -> Option<Results>;

const fn contract(name: &'static str, parameters: &'static [Parameter], run: Run, kind: Kind, gains: bool) -> Contract {
    Contract { name, isa: Some(Isa::X86), parameters, run, kind, gains }
}

pub const CONTRACTS: &[Contract] = &[
    contract("viewport-copy", &[Source, Target], copy_viewport, Kind::Block, false),
    contract("pl5-unpack", &[Source, Target, Number], unpack, Kind::Block, true),
    contract(
        "pl5-panel",
        &[Number, Guessed(descriptor_tables), Guessed(sheet_tables), Guessed(buffers)],
        draw_panel,
        Kind::Buffered,
        true,
    ),
    contract(
        "random",
        &[Target, OneOf(&[0, 2, 3, 4]), OneOf(&[0, 0x0800]), OneOf(&[0, 1])],
        random,
        Kind::Function,
        false,
    ),
];

fn copy_viewport(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[buffer, screen] = arguments else { return None };
    let (read, passed) = (BUFFER_ROW * VIEW_HEIGHT, SCREEN_ROW * VIEW_HEIGHT);
    apart((buffer, read), (screen, passed))?;
    for (index, row) in call.read(buffer, read)?.chunks(BUFFER_ROW).enumerate() {
        call.write(screen.checked_add((index * SCREEN_ROW) as u32)?, &row[..VIEW_WIDTH])?;
    }
    Some([read as u32, passed as u32, 0, 0])
}

fn unpack(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[source, target, groups] = arguments else { return None };
    let packed = call.read(source, groups as usize * pl5::GROUP_BYTES)?;
    deliver(call, (source, packed.len()), target, &pl5::unpack(&packed))
}

struct Descriptor {
    source: u32,
    target: u32,
    groups: usize,
    height: usize,
    flags: u8,
    bank: u32,
}

impl Descriptor {
    fn address(number: u32, table: u32) -> u32 {
        table.wrapping_add(number.wrapping_mul(DESCRIPTOR_BYTES))
    }

    fn new(bytes: &[u8]) -> Option<Self> {
        let &[s0, s1, t0, t1, groups, height, flags, bank] = bytes else { return None };
        let [source, target] = [[s0, s1], [t0, t1]].map(|word| u16::from_le_bytes(word).into());
        Some(Self { source, target, groups: groups.into(), height: height.into(), flags, bank: bank.into() })
    }

    fn seen(clues: &Clues, arguments: &[u32]) -> Option<Self> {
        Self::new(&clues.bytes_read(Self::address(arguments[0], arguments[1]), DESCRIPTOR_BYTES)?)
    }
}

/// Flags whose meaning is not known leave the call to the guest.
fn draw_panel(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[number, descriptors, sheets, buffer] = arguments else { return None };
    let panel = Descriptor::new(&call.read(Descriptor::address(number, descriptors), DESCRIPTOR_BYTES as usize)?)?;
    if panel.flags & !(MIRRORED | MASKED) != 0 || panel.groups == 0 || panel.height == 0 {
        return None;
    }
    let source = linear(call.number(sheets.checked_add(2 * panel.bank)?, Width::Word)?, panel.source);
    let (target, width) = (buffer.checked_add(panel.target)?, panel.groups * pl5::GROUP_PIXELS);
    let mut area = call.read(target, (panel.height - 1) * BUFFER_ROW + width).filter(|_| width <= BUFFER_ROW)?;
    let sheet = call.read(source, (panel.height - 1) * pl5::ROW_BYTES + panel.groups * pl5::GROUP_BYTES)?;
    apart((source, sheet.len()), (target, area.len()))?;
    for (row, packed) in area.chunks_mut(BUFFER_ROW).zip(sheet.chunks(pl5::ROW_BYTES)) {
        let mut pixels = pl5::unpack(&packed[..panel.groups * pl5::GROUP_BYTES]);
        if panel.flags & MIRRORED != 0 {
            pixels.reverse();
        }
        let is_masked = panel.flags & MASKED != 0;
        row.iter_mut().zip(pixels).for_each(|(old, new)| *old = if is_masked && new == 0 { *old } else { new });
    }
    call.write(target, &area)?;
    Some(Results::default())
}

fn descriptor_tables(clues: &mut Clues, arguments: &[u32]) -> Vec<Value> {
    let records = clues.first_reads().iter().filter(|&&at| clues.bytes_read(at, DESCRIPTOR_BYTES).is_some());
    records.map(|record| clues.fixed(record.wrapping_sub(Descriptor::address(arguments[0], 0)))).collect()
}

fn sheet_tables(clues: &mut Clues, arguments: &[u32]) -> Vec<Value> {
    let Some(panel) = Descriptor::seen(clues, arguments) else { return Vec::new() };
    let leads_to_sheet = |at: &&u32| {
        let segment = clues.bytes_read(**at, 2).map(|word| u16::from_le_bytes([word[0], word[1]]));
        segment.is_some_and(|segment| clues.first_reads().contains(&linear(segment.into(), panel.source)))
    };
    clues.first_reads().iter().filter(leads_to_sheet).map(|at| clues.fixed(at.wrapping_sub(2 * panel.bank))).collect()
}

/// The panel's corner is where a stretch of writes begins, or a buffer of one row further on.
fn buffers(clues: &mut Clues, arguments: &[u32]) -> Vec<Value> {
    const STRETCHES: usize = 4;
    let Some(panel) = Descriptor::seen(clues, arguments) else { return Vec::new() };
    let size = (panel.height.saturating_sub(1) * BUFFER_ROW + panel.groups * pl5::GROUP_PIXELS) as u32;
    let starts = clues.written().iter().take(STRETCHES).map(|run| run.start);
    let ends = clues.written().iter().rev().take(STRETCHES).map(|run| run.end.wrapping_sub(size));
    let buffers: Vec<_> = starts.chain(ends).map(|corner| corner.wrapping_sub(panel.target)).collect();
    // One of the game's two routines adds its caller's DI.
    let moved = buffers.iter().map(|&buffer| clues.fixed_plus(buffer, x86::DI));
    buffers.iter().map(|&buffer| clues.fixed(buffer)).chain(moved).collect()
}

/// The generators differ in how far they rotate, what they invert, and whether they keep that or the plain value.
fn random(call: &mut Call, arguments: &[u32]) -> Option<Results> {
    let &[state, rotation, inverted, keeps_result] = arguments else { return None };
    let next = (call.number(state, Width::Word)? as u16).wrapping_mul(RANDOM_MULTIPLIER).wrapping_add(RANDOM_INCREMENT);
    let result = next.rotate_right(rotation) ^ inverted as u16;
    call.write(state, &if keeps_result == 0 { next } else { result }.to_le_bytes())?;
    Some([result.into(), 0, 0, 0])
}

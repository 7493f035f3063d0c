//! exec.library, for one task. Arguments are in registers, and the result is in d0.

use undercroft_amiga::Context;

use crate::layout::*;
use crate::list::{self, List};
use crate::rom::Library;
use crate::{ADVICE, caller, memory, missing, trackdisk};

const INTENA: u32 = CUSTOM + 0x9A;
const SET: u16 = 1 << 15;
const MASTER_ENABLE: u16 = 1 << 14;
const COPPER_INTERRUPT: u32 = 4;
/// Kickstart 1.3's.
pub const VERSION: u16 = 34;
const ADDRESS_SPACE: u32 = 1 << 24;

/// By offset. `Supervisor`, `SuperState` and `UserState` are in the ROM.
#[derive(Clone, Copy, strum::FromRepr, strum::IntoStaticStr)]
#[repr(u16)]
enum Routine {
    FindResident = 96,
    Alert = 108,
    Disable = 120,
    Enable = 126,
    Forbid = 132,
    Permit = 138,
    SetIntVector = 162,
    AddIntServer = 168,
    RemIntServer = 174,
    AllocMem = 198,
    AllocAbs = 204,
    FreeMem = 210,
    AvailMem = 216,
    AddHead = 240,
    AddTail = 246,
    Remove = 252,
    Enqueue = 270,
    FindName = 276,
    FindTask = 294,
    SetTaskPri = 300,
    AllocSignal = 330,
    FreeSignal = 336,
    AddPort = 354,
    RemPort = 360,
    OldOpenLibrary = 408,
    CloseLibrary = 414,
    SetFunction = 420,
    OpenDevice = 444,
    CloseDevice = 450,
    DoIO = 456,
    SendIO = 462,
    CheckIO = 468,
    WaitIO = 474,
    AbortIO = 480,
    TypeOfMem = 534,
    OpenLibrary = 552,
    CopyMem = 624,
    CopyMemQuick = 630,
    CacheClearU = 636,
}

pub fn call(guest: &mut Context, offset: u16) {
    let Some(function) = Routine::from_repr(offset) else { return missing(guest, Library::Exec.name(), offset) };
    guest.name(function.into());
    if let Some(result) = run(guest, function) {
        guest.cpu.set_d(0, result);
    }
}

fn run(guest: &mut Context, function: Routine) -> Option<u32> {
    let (d0, d1, a0, a1) = (guest.cpu.d(0), guest.cpu.d(1), guest.cpu.a(0), guest.cpu.a(1));
    let (exec, task, node) = (exec_base(guest), Record(system(guest, TASK)), Record(a1));
    let vector = Record(exec.at(INT_VECTS + d0 % 16 * INT_VECTOR_SIZE));
    match function {
        Routine::FindResident => return Some(find_resident(guest, a1)),
        Routine::Alert => guest.stuck(format!("the program gave up with alert {:08X}", guest.cpu.d(7))),
        Routine::Disable => {
            guest.write16(INTENA, MASTER_ENABLE);
            nest(guest, ID_NEST_CNT, 1);
        }
        Routine::Enable => {
            if nest(guest, ID_NEST_CNT, -1) < 0 {
                guest.write16(INTENA, SET | MASTER_ENABLE);
            }
        }
        Routine::Forbid => _ = nest(guest, TD_NEST_CNT, 1),
        Routine::Permit => _ = nest(guest, TD_NEST_CNT, -1),
        Routine::SetIntVector => {
            let old = vector.get(guest, IV_NODE);
            let (data, code) = (node.get(guest, IS_DATA), node.get(guest, IS_CODE));
            guest.write_bytes(vector.0, [data, code, a1].map(u32::to_be_bytes).as_flattened());
            return Some(old);
        }
        Routine::AddIntServer => {
            List(guest.read32(vector.0)).enqueue(guest, node);
            guest.write16(INTENA, SET | 1 << (d0 % 16));
        }
        Routine::RemIntServer => {
            list::remove(guest, node);
            // Kickstart always has servers of its own on the other lists, which keep those interrupts on.
            if d0 == COPPER_INTERRUPT && List(guest.read32(vector.0)).nodes(guest).is_empty() {
                guest.write16(INTENA, 1 << COPPER_INTERRUPT);
            }
        }
        Routine::Remove | Routine::RemPort => list::remove(guest, node),
        Routine::AllocMem => return Some(memory::allocate(guest, d0, d1).unwrap_or(0)),
        Routine::AllocAbs => return Some(memory::allocate_at(guest, a1, d0).unwrap_or(0)),
        Routine::FreeMem => memory::free(guest, a1, d0),
        Routine::AvailMem => return Some(memory::available(guest, d1)),
        Routine::TypeOfMem => return Some(memory::attributes_at(guest, a1)),
        Routine::AddHead => List(a0).add_head(guest, node),
        Routine::AddTail => List(a0).add_tail(guest, node),
        Routine::Enqueue => List(a0).enqueue(guest, node),
        Routine::FindName => {
            let name = name_at(guest, a1);
            return Some(List(a0).find(guest, &name).map_or(0, |found| found.0));
        }
        Routine::FindTask => return Some(if a1 == 0 { task.0 } else { 0 }),
        Routine::SetTaskPri => {
            let old = guest.read8(node.at(LN_PRI));
            guest.write8(node.at(LN_PRI), d0 as u8);
            return Some(signed(old));
        }
        Routine::AllocSignal => {
            let taken = task.get(guest, TC_SIG_ALLOC);
            let found =
                (0..32).rev().find(|&signal| taken >> signal & 1 == 0 && [signal, u8::MAX].contains(&(d0 as u8)));
            task.set(guest, TC_SIG_ALLOC, taken | found.map_or(0, |signal| 1 << signal));
            return Some(found.map_or(u32::MAX, u32::from));
        }
        Routine::FreeSignal => {
            let taken = task.get(guest, TC_SIG_ALLOC);
            task.set(guest, TC_SIG_ALLOC, taken & !1_u32.unbounded_shl(d0 & 0xFF));
        }
        Routine::AddPort => {
            List(node.at(MP_MSG_LIST)).clear(guest);
            List(exec.at(PORT_LIST)).enqueue(guest, node);
        }
        Routine::OldOpenLibrary => return Some(open_library(guest, a1, 0)),
        Routine::OpenLibrary => return Some(open_library(guest, a1, d0)),
        Routine::SetFunction => {
            let target = a1.wrapping_add_signed((a0 as i16).into()).wrapping_add(2);
            let old = guest.read32(target);
            guest.write32(target, d0);
            return Some(old);
        }
        Routine::OpenDevice => return Some(signed(trackdisk::open(guest, a0, d0, node))),
        // Every request is done by the time that it has been sent.
        Routine::DoIO | Routine::SendIO => return Some(signed(trackdisk::perform(guest, node))),
        Routine::WaitIO => return Some(signed(guest.read8(node.at(trackdisk::IO_ERROR)))),
        Routine::CheckIO => return Some(a1),
        Routine::CopyMem | Routine::CopyMemQuick => {
            let mut bytes = vec![0; d0.min(ADDRESS_SPACE) as usize];
            guest.read_bytes(a0, &mut bytes);
            guest.write_bytes(a1, &bytes);
        }
        Routine::CloseLibrary | Routine::CloseDevice | Routine::AbortIO | Routine::CacheClearU => {}
    }
    None
}

fn signed(byte: u8) -> u32 {
    i32::from(byte.cast_signed()).cast_unsigned()
}

/// Counts start at -1.
fn nest(guest: &mut Context, field: u32, change: i8) -> i8 {
    let address = exec_base(guest).at(field);
    let count = guest.read8(address).cast_signed().wrapping_add(change);
    guest.write8(address, count.cast_unsigned());
    count
}

/// An ordinary boot block looks for AmigaDOS in order to start it.
fn find_resident(guest: &mut Context, name: u32) -> u32 {
    match &*name_at(guest, name) {
        "dos.library" => guest.stuck(format!("this disk needs AmigaDOS, which the built-in boot lacks. {ADVICE}")),
        name => note_absent(guest, name),
    }
    0
}

fn open_library(guest: &mut Context, name: u32, version: u32) -> u32 {
    let name = name_at(guest, name);
    // Kickstart 1.3 has no such library either, while a boot block runs.
    if version > VERSION.into() || name == "dos.library" {
        return 0;
    }
    let found = List(exec_base(guest).at(LIB_LIST)).find(guest, &name);
    if found.is_none() {
        note_absent(guest, &name);
    }
    found.map_or(0, |library| library.0)
}

pub fn note_absent(guest: &mut Context, name: &str) {
    let pc = caller(guest);
    guest.unsupported(format_args!("{}, which only a ROM has", name.escape_debug()), pc);
}

//! From power-on to the boot block, and the ways in which a boot can end badly.

use undercroft_amiga::{Context, Standard};
use undercroft_formats::amiga_dos::{BOOT_BLOCK_BYTES, BOOT_CODE, is_bootable};

use crate::layout::*;
use crate::list::List;
use crate::memory::{self, CHIP, FAST, PUBLIC};
use crate::rom::{JUMP_SIZE, Library, TABLE_LENGTH};
use crate::{ADVICE, exec, graphics, trackdisk};

const SUPERVISOR_STACK_SIZE: u32 = 0x1800;
const JMP: u16 = 0x4EF9;
const NAME_SIZE: u32 = 24;
/// Both CIAs, the copper, the vertical blank and the NMI have lists of servers; the others have one handler.
const SERVED_INTERRUPTS: [u32; 5] = [3, 4, 5, 13, 15];
const BLITTER_INTERRUPT: u32 = 6;
const SYSTEM_SIGNALS: u32 = 0xFFFF;
/// Where Kickstart 1.3 has the boot block on an Amiga with slow RAM. Loaders count on what lies above being free.
const USUAL_BOOT_BLOCK: u32 = 0x1558;

/// The ROM gives the routine that acknowledges an interrupt in a2, and the one that calls its servers in a3.
pub fn power_on(guest: &mut Context) {
    let exec = exec_base(guest);
    guest.write_bytes(system(guest, 0), &[0; SYSTEM_SIZE as usize]);
    guest.write32(ABS_EXEC_BASE, exec.0);
    exec.set(guest, CHK_BASE, !exec.0);
    guest.write16(exec.at(SOFT_VER), exec::VERSION);
    guest.write_bytes(exec.at(ID_NEST_CNT), &[u8::MAX; 2]);
    for field in [VBLANK_FREQUENCY, POWER_SUPPLY_FREQUENCY] {
        guest.write8(exec.at(field), if guest.standard() == Standard::Pal { 50 } else { 60 });
    }
    for list in (MEM_LIST..=TASK_WAIT).step_by(LIST_SIZE as usize) {
        List(exec.at(list)).clear(guest);
    }
    add_memory(guest);
    add_library(guest, Library::Exec, EXEC_BASE, LIB_LIST);
    add_library(guest, Library::Graphics, GRAPHICS_BASE, LIB_LIST);
    add_library(guest, Library::Trackdisk, TRACKDISK_BASE, DEVICE_LIST);
    add_interrupts(guest);
    add_task(guest);
    graphics::start(guest);
}

fn add_memory(guest: &mut Context) {
    let (exec, chip, slow, fast) = (exec_base(guest), guest.chip_ram(), guest.slow_ram(), guest.configure_fast_ram());
    let (mut free_chip, mut free_slow) = (FIRST_CHIP_BYTE..chip.end, slow.clone());
    let home = if slow.is_empty() { &mut free_chip } else { &mut free_slow };
    guest.cpu.set_ssp(home.end);
    exec.set(guest, SYS_STK_UPPER, home.end);
    *home = home.start + SYSTEM_SIZE..home.end - SUPERVISOR_STACK_SIZE;
    exec.set(guest, SYS_STK_LOWER, home.end);
    exec.set(guest, MAX_LOC_MEM, chip.end);
    exec.set(guest, MAX_EXT_MEM, if slow.is_empty() { 0 } else { slow.end });
    let kinds = [(FAST, fast.clone(), fast), (FAST, slow, free_slow), (CHIP, chip, free_chip)];
    for (index, (kind, ram, free)) in (0..).zip(kinds).filter(|(_, (_, ram, _))| !ram.is_empty()) {
        let header = Record(system(guest, MEMORY_HEADERS + index * memory::HEADER_SIZE));
        memory::add(guest, header, PUBLIC | kind, ram, free);
    }
}

fn add_library(guest: &mut Context, library: Library, place: u32, list: u32) {
    let (base, name) = (Record(system(guest, place)), system(guest, NAMES + library as u32 * NAME_SIZE));
    for function in 1..TABLE_LENGTH {
        guest.write16(base.0 - function * JUMP_SIZE, JMP);
        guest.write32(base.0 - function * JUMP_SIZE + 2, library.stub(function));
    }
    guest.write_bytes(name, library.name().as_bytes());
    base.set(guest, LN_NAME, name);
    guest.write16(base.at(LIB_VERSION), exec::VERSION);
    List(exec_base(guest).at(list)).add_tail(guest, base);
}

fn add_interrupts(guest: &mut Context) {
    for number in 0..16 {
        let vector = Record(exec_base(guest).at(INT_VECTS + number * INT_VECTOR_SIZE));
        let has_servers = SERVED_INTERRUPTS.contains(&number);
        vector.set(guest, IV_CODE, guest.cpu.a(if has_servers { 3 } else { 2 }));
        if has_servers {
            let servers = List(system(guest, SERVER_LISTS + number * LIST_SIZE));
            servers.clear(guest);
            guest.write32(vector.0, servers.0);
        } else if number == BLITTER_INTERRUPT {
            // Programs take GfxBase from here, to save opening the library.
            guest.write32(vector.0, system(guest, GRAPHICS_BASE));
        }
    }
}

fn add_task(guest: &mut Context) {
    let [task, port, request] = [TASK, PORT, REQUEST].map(|place| Record(system(guest, place)));
    exec_base(guest).set(guest, THIS_TASK, task.0);
    task.set(guest, TC_SIG_ALLOC, SYSTEM_SIGNALS);
    task.set(guest, TC_SP_LOWER, system(guest, STACK_BOTTOM));
    task.set(guest, TC_SP_UPPER, system(guest, SYSTEM_SIZE));
    guest.cpu.set_usp(system(guest, SYSTEM_SIZE));
    port.set(guest, MP_SIG_TASK, task.0);
    List(port.at(MP_MSG_LIST)).clear(guest);
    request.set(guest, trackdisk::MN_REPLY_PORT, port.0);
}

pub fn load_boot_block(guest: &mut Context) {
    guest.name("boot");
    guest.cpu.set_a(0, 0);
    if !guest.has_disk(0) {
        return;
    }
    let (request, size) = (Record(system(guest, REQUEST)), BOOT_BLOCK_BYTES as u32);
    // Everything below it is the system's, so that allocations start above it.
    memory::allocate(guest, USUAL_BOOT_BLOCK - FIRST_CHIP_BYTE - graphics::CHIP_BYTES, CHIP);
    let address = memory::allocate(guest, size, CHIP).unwrap_or_default();
    let (error, mut boot_block) = (trackdisk::read_start(guest, request, address, size), [0; BOOT_BLOCK_BYTES]);
    guest.read_bytes(address, &mut boot_block);
    if error != 0 || !is_bootable(&boot_block) {
        return guest.stuck("the disk in DF0 has no boot block; name the disk that the program starts from first");
    }
    guest.cpu.set_a(0, address + BOOT_CODE as u32);
    guest.cpu.set_a(1, request.0);
    guest.cpu.set_a(6, exec_base(guest).0);
}

/// With zero in d0, it has left in a0 what is to run next.
pub fn boot_block_returned(guest: &mut Context) {
    if guest.cpu.d(0) != 0 {
        guest.stuck(format!("the disk's boot block gave up. It may need more RAM, or the operating system: {ADVICE}"));
    }
}

/// An exception that no program has claimed.
pub fn crash(guest: &mut Context, vector: u8) {
    /// A bus or address error's frame starts with the kind of access, its address and the opcode.
    const FAULT_DETAILS: u32 = 8;
    let frame = Record(guest.cpu.a(7));
    let pc = frame.get(guest, if matches!(vector, 2 | 3) { FAULT_DETAILS + 2 } else { 2 }) & 0xFF_FFFF;
    guest.stuck(format!(
        "the program crashed near ${pc:06X} (Guru Meditation {vector:08X}). If it needs the operating system: {ADVICE}"
    ));
}

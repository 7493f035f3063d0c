//! The Amiga's firmware: [`Boot`], which runs disks that take over the hardware from their boot block, and [`roms`], which
//! tells Kickstart and AROS images by their content.
//!
//! [`Boot`] stands for Kickstart 1.3 as a boot block finds it: Exec's memory, lists and interrupts, trackdisk.device, and
//! enough of graphics.library to switch the display off. There are no tasks and no AmigaDOS. All of its state is in guest
//! RAM, in Exec's own structures, since boot blocks read those.

mod exec;
mod graphics;
mod layout;
mod list;
mod memory;
mod rom;
pub mod roms;
mod start;
mod trackdisk;

use undercroft_amiga::{Context, Firmware, Rom};

use crate::rom::Service;

/// What to do about a program that needs more than [`Boot`] has.
pub const ADVICE: &str = "Install FS-UAE, which carries the free AROS ROM (on Debian and Ubuntu: apt install fs-uae), \
    or give your own Kickstart 1.3 with --firmware FILE; then run it without --firmware builtin";

pub struct Boot {
    rom: Rom,
}

impl Default for Boot {
    fn default() -> Self {
        Self { rom: Rom::new(rom::IMAGE.to_vec()).expect("the tests run the built-in ROM") }
    }
}

impl Firmware for Boot {
    fn rom(&self) -> &Rom {
        &self.rom
    }

    fn has_built_in_rom(&self) -> bool {
        true
    }

    fn service(&mut self, number: u16, guest: &mut Context) {
        match Service::from_number(number) {
            Some(Service::Exec(offset)) => exec::call(guest, offset),
            Some(Service::Graphics(offset)) => graphics::call(guest, offset),
            Some(Service::Trackdisk(offset)) => trackdisk::call(guest, offset),
            Some(Service::Exception(vector)) => start::crash(guest, vector),
            Some(Service::PowerOn) => start::power_on(guest),
            Some(Service::LoadBootBlock) => start::load_boot_block(guest),
            Some(Service::BootBlockReturned) => start::boot_block_returned(guest),
            Some(Service::ProgramReturned) => guest.exit(guest.cpu.d(0) as u8),
            None => guest.unsupported(format_args!("firmware service {number}"), guest.cpu.pc()),
        }
    }
}

/// Of the library function that is running.
fn caller(guest: &mut Context) -> u32 {
    guest.read32(guest.cpu.a(7))
}

/// Stops the run, for a library function that is not there.
fn missing(guest: &mut Context, library: &str, offset: u16) {
    let pc = caller(guest);
    guest.unsupported(format_args!("{library} function -{offset}"), pc);
    guest.stuck(format!("this disk calls {library}'s function -{offset}, which the built-in boot lacks. {ADVICE}"));
}

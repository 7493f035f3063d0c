//! What translated code reaches besides guest memory, and the way in and out of it.
#![expect(unsafe_code, reason = "generated code is entered here, and calls back")]

use std::mem::offset_of;

use undercroft_cpu::{Access, Bus, Direction, Function, Guest, Slot, Space, Width};

use super::block::{BusAccess, Reason};
use super::host::Stubs;

const SLOTS: usize = 64;
pub const SPILLS: usize = 256;
/// Each constant jump target has a link.
pub const LINKS: usize = 1 << 16;
/// Computed jumps look their target up in a direct-mapped table of this many bits.
pub const LOOKUP_BITS: u32 = 12;
pub const LOOKUP_MULTIPLIER: u32 = 0x9E37_79B1;

/// Declares all that crosses between Rust and translated code, in one calling convention. On x86-64 that is System V's
/// whatever the platform's is, and Rust adapts to it: on Windows it saves the registers that System V does not.
macro_rules! boundary {
    ($abi:literal) => {
        pub type Entrance = unsafe extern $abi fn(*mut Context, code: usize) -> u32;
        type CallBack = unsafe extern $abi fn(&mut Context) -> u32;

        /// # Safety
        /// As for [`reach_bus`].
        unsafe extern $abi fn call_bus<G: Guest, B: Bus>(context: &mut Context) -> u32 {
            // SAFETY: the caller's promise is the same.
            unsafe { reach_bus::<G, B>(context) }
        }

        extern $abi fn call_function(context: &mut Context) -> u32 {
            (context.function)(context.arguments[0], context.arguments[1])
        }
    };
}

#[cfg(target_arch = "x86_64")]
boundary!("sysv64");
#[cfg(target_arch = "aarch64")]
boundary!("C");

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Lookup {
    pub pc: u32,
    pub code: usize,
}

/// Blocks are linked through tables of code addresses here, so no code is ever patched.
#[repr(C)]
pub struct Context {
    pub deadline: u64,
    pub instructions: u64,
    pub slots: [u32; SLOTS],
    pub now: u64,
    /// The arguments of a call back.
    pub arguments: [u32; 2],
    pub request: u64,
    pub function: Function,
    pub call_bus: CallBack,
    pub call_function: CallBack,
    /// The stub that saves registers around a call back.
    pub trampoline: usize,
    /// Where a jump goes when its target has no translation.
    pub untranslated: usize,
    pub memory: *mut u8,
    layout: u64,
    bus: *mut (),
    pub scratch: [u64; 2],
    pub spills: [u32; SPILLS],
    pub lookups: [Lookup; 1 << LOOKUP_BITS],
    pub links: [usize; LINKS],
}

// SAFETY: the raw pointers are set and followed only during `enter`, on the thread that calls it.
unsafe impl Send for Context {}

pub const fn slot_offset(slot: Slot) -> i32 {
    (offset_of!(Context, slots) + 4 * slot.0 as usize) as i32
}

pub const fn spill_offset(spill: usize) -> i32 {
    (offset_of!(Context, spills) + 4 * spill) as i32
}

pub fn lookup_index(pc: u32) -> usize {
    (pc.wrapping_mul(LOOKUP_MULTIPLIER) >> (32 - LOOKUP_BITS)) as usize
}

/// What translated code returns: why, and from the block with which number.
pub fn pack_return(reason: Reason, block: u32) -> u32 {
    block << 2 | reason as u32
}

impl BusAccess {
    /// As [`Context::request`] holds it.
    pub fn pack(self) -> u64 {
        let (writes, port) = (self.direction == Direction::Write, self.space == Space::Port);
        u64::from(self.pc) << 32 | u64::from(self.width.bytes() << 2 | u32::from(port) << 1 | u32::from(writes))
    }
}

impl Context {
    pub fn new<G: Guest, B: Bus>(stubs: Stubs) -> Box<Self> {
        // Zeroed in place, so that the links cost nothing until they are used.
        let mut context = Box::<Self>::new_zeroed();
        let fields = context.as_mut_ptr();
        // SAFETY: `fields` points to the box. Zero is a valid value of every field but the three that are set here.
        let mut context = unsafe {
            (&raw mut (*fields).function).write(|_, _| 0);
            (&raw mut (*fields).call_bus).write(call_bus::<G, B>);
            (&raw mut (*fields).call_function).write(call_function);
            context.assume_init()
        };
        (context.trampoline, context.untranslated) = (stubs.trampoline, stubs.untranslated);
        context.lookups.fill(Lookup { pc: 0, code: stubs.untranslated });
        context
    }

    /// Runs translated code from `code` on. Returns why it stopped, and in which block.
    ///
    /// # Safety
    /// This context must be for `G` and `B`. `code`, and every link and lookup that it can reach, must be live code
    /// that was compiled for the layout of this bus's memory.
    #[inline]
    pub unsafe fn enter<G: Guest, B: Bus>(
        &mut self,
        stubs: Stubs,
        code: usize,
        cpu: &mut G,
        bus: &mut B,
    ) -> (Reason, u32) {
        let count = cpu.slots().len();
        for (index, (slot, value)) in self.slots[..count].iter_mut().zip(cpu.slots()).enumerate() {
            // Address arithmetic was compiled on the promise of these widths, so it is not left to trust.
            *slot = value & G::slot_width(Slot(index as u8)).mask();
        }
        let clock = *bus.clock();
        (self.now, self.deadline, self.instructions) = (clock.now, clock.deadline, clock.instructions);
        (self.memory, self.layout) = (bus.memory().as_mut_ptr(), bus.memory().layout());
        self.bus = std::ptr::from_mut(bus).cast();
        // SAFETY: `stubs.enter` is host code with this signature. It reaches this context, and guest memory at addresses
        // that are masked or checked to fit the layout, which the caller promises is this memory's.
        let returned = unsafe { std::mem::transmute::<usize, Entrance>(stubs.enter)(self, code) };
        cpu.slots_mut().copy_from_slice(&self.slots[..count]);
        let clock = bus.clock();
        (clock.now, clock.instructions) = (self.now, self.instructions);
        (Reason::from_repr(returned & 3).expect("every value of two bits is a reason"), returned >> 2)
    }
}

/// # Safety
/// Only during [`Context::enter`] with a bus of type `B`.
#[inline(always)]
unsafe fn reach_bus<G: Guest, B: Bus>(context: &mut Context) -> u32 {
    // SAFETY: `enter` stored its exclusive borrow of the bus, and does not use it until translated code returns.
    let bus = unsafe { &mut *context.bus.cast::<B>() };
    let (request, [address, value]) = (context.request, context.arguments);
    let access = Access {
        space: if request & 2 == 0 { Space::Memory } else { Space::Port },
        address,
        width: match (request as u32) >> 2 {
            1 => Width::Byte,
            2 => Width::Word,
            _ => Width::Long,
        },
        pc: (request >> 32) as u32,
    };
    bus.clock().now = context.now;
    let mut result = 0;
    if request & 1 == 0 {
        result = undercroft_cpu::read(bus, G::ENDIAN, access);
    } else {
        undercroft_cpu::write(bus, G::ENDIAN, access, value);
    }
    assert!(bus.memory().layout() == context.layout, "a device replaced the memory under translated code");
    context.now = bus.clock().now;
    let memory = bus.memory();
    context.deadline = if memory.has_overwritten_code() || memory.has_news() { 0 } else { bus.clock().deadline };
    result
}

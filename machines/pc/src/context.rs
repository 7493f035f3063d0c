//! The machine, as a firmware service sees it.

use std::fmt::Display;

use undercroft_cpu::{Direction, Guest, Maker, Space};
use undercroft_machine::Stop;
use undercroft_x86::{Cpu, FarPointer, Flags, Model, Reg8, Reg16, Segment};

use crate::board::Board;
use crate::{Rom, rom};

const SEGMENT_SIZE: usize = 0x1_0000;
/// Where FLAGS lies in an interrupt's stack frame.
const FRAME_FLAGS: u16 = 4;
const INT_LENGTH: u16 = 2;

pub struct Context<'a> {
    pub cpu: &'a mut Cpu,
    pub(crate) board: &'a mut Board,
    pub(crate) service: &'static str,
    /// The address of the service's `OUT`.
    pub(crate) site: FarPointer,
}

/// Registers.
impl Context<'_> {
    pub fn model(&self) -> Model {
        self.cpu.model()
    }

    #[inline]
    pub fn reg8(&self, register: Reg8) -> u8 {
        self.cpu.reg8(register)
    }

    #[inline]
    pub fn set_reg8(&mut self, register: Reg8, value: u8) {
        self.cpu.set_reg8(register, value);
    }

    #[inline]
    pub fn reg16(&self, register: Reg16) -> u16 {
        self.cpu.reg16(register)
    }

    #[inline]
    pub fn set_reg16(&mut self, register: Reg16, value: u16) {
        self.cpu.set_reg16(register, value);
    }

    #[inline]
    pub fn segment(&self, segment: Segment) -> u16 {
        self.cpu.segment(segment)
    }

    pub fn set_segment(&mut self, segment: Segment, value: u16) {
        self.cpu.set_segment(segment, value);
    }

    /// A pair such as DS:DX.
    pub fn pointer(&self, segment: Segment, offset: Reg16) -> FarPointer {
        FarPointer::new(self.segment(segment), self.reg16(offset))
    }

    pub fn set_pointer(&mut self, segment: Segment, offset: Reg16, value: FarPointer) {
        self.set_segment(segment, value.segment);
        self.set_reg16(offset, value.offset);
    }
}

/// Memory and ports, as the CPU would reach them, but in no time. Offsets wrap within their segment.
impl Context<'_> {
    /// Unlike a read, this leaves the VGA's latches alone.
    pub fn peek(&self, address: u32) -> u8 {
        self.board.peek_byte(address)
    }

    pub fn read_linear(&mut self, address: u32, bytes: &mut [u8]) {
        let maker = || Maker::Firmware { service: self.service, file: None };
        self.board.memory.report_read(maker, address, bytes.len() as u32);
        for (index, byte) in (0..).zip(bytes) {
            *byte = self.board.read_byte(address.wrapping_add(index));
        }
    }

    pub fn write_linear(&mut self, address: u32, bytes: &[u8]) {
        self.write(address, bytes, None);
    }

    /// Writes bytes that came from `offset` in a file, which the observer is told.
    pub fn write_from_file(&mut self, address: u32, bytes: &[u8], file: &str, offset: u64) {
        self.write(address, bytes, Some((file, offset)));
    }

    fn write(&mut self, address: u32, bytes: &[u8], file: Option<(&str, u64)>) {
        self.board.write_block(address, bytes);
        let file = || file.map(|(name, offset)| (name.to_owned(), offset));
        let maker = || Maker::Firmware { service: self.service, file: file() };
        self.board.memory.report_write(maker, address, bytes.len() as u32);
    }

    fn report_port(&mut self, direction: Direction, port: u16, value: u8) {
        let maker = || Maker::Firmware { service: self.service, file: None };
        self.board.memory.report(maker, direction, Space::Port, (port.into(), 1), Some(value.into()));
    }

    pub fn read_bytes(&mut self, at: FarPointer, bytes: &mut [u8]) {
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = self.read8(at.plus(index as u16));
        }
    }

    pub fn write_bytes(&mut self, at: FarPointer, bytes: &[u8]) {
        let (first, wrapped) = bytes.split_at(bytes.len().min(SEGMENT_SIZE - usize::from(at.offset)));
        self.write_linear(at.linear(), first);
        for part in wrapped.chunks(SEGMENT_SIZE) {
            self.write_linear(FarPointer::new(at.segment, 0).linear(), part);
        }
    }

    #[inline]
    pub fn read8(&mut self, at: FarPointer) -> u8 {
        self.board.read_byte(at.linear())
    }

    #[inline]
    pub fn read16(&mut self, at: FarPointer) -> u16 {
        u16::from_le_bytes([self.read8(at), self.read8(at.plus(1))])
    }

    pub fn read32(&mut self, at: FarPointer) -> u32 {
        self.read_pointer(at).into()
    }

    pub fn read_pointer(&mut self, at: FarPointer) -> FarPointer {
        FarPointer { offset: self.read16(at), segment: self.read16(at.plus(2)) }
    }

    pub fn write8(&mut self, at: FarPointer, value: u8) {
        self.write_bytes(at, &[value]);
    }

    pub fn write16(&mut self, at: FarPointer, value: u16) {
        self.write_bytes(at, &value.to_le_bytes());
    }

    pub fn write32(&mut self, at: FarPointer, value: u32) {
        self.write_bytes(at, &value.to_le_bytes());
    }

    pub fn write_pointer(&mut self, at: FarPointer, value: FarPointer) {
        self.write32(at, value.into());
    }

    pub fn vector(&mut self, number: u8) -> FarPointer {
        self.read_pointer(vector_address(number))
    }

    pub fn set_vector(&mut self, number: u8, handler: FarPointer) {
        self.write_pointer(vector_address(number), handler);
    }

    pub fn push(&mut self, value: u16) {
        self.set_reg16(Reg16::SP, self.reg16(Reg16::SP).wrapping_sub(2));
        self.write16(self.stack(), value);
    }

    pub fn pop(&mut self) -> u16 {
        let top = self.stack();
        self.set_reg16(Reg16::SP, top.plus(2).offset);
        self.read16(top)
    }

    pub fn input(&mut self, port: u16) -> u8 {
        let value = self.board.read_port(port, self.site);
        self.report_port(Direction::Read, port, value);
        value
    }

    pub fn output(&mut self, port: u16, value: u8) {
        self.report_port(Direction::Write, port, value);
        self.board.write_port(port, value, self.site);
    }
}

/// The caller, whose interrupt frame must be on top of the stack, and where the CPU goes next.
impl Context<'_> {
    fn stack(&self) -> FarPointer {
        self.pointer(Segment::SS, Reg16::SP)
    }

    pub fn caller_flags(&mut self) -> Flags {
        Flags::from_bits_retain(self.read16(self.stack().plus(FRAME_FLAGS)))
    }

    pub fn set_caller_flag(&mut self, flag: Flags, on: bool) {
        let mut flags = self.caller_flags();
        flags.set(flag, on);
        self.write16(self.stack().plus(FRAME_FLAGS), flags.bits());
    }

    pub fn return_address(&mut self) -> FarPointer {
        self.read_pointer(self.stack())
    }

    pub fn rom(&self) -> &Rom {
        &self.board.rom
    }

    /// If the ROM came with a saved state and lacks the label, the guest is stuck once the service returns.
    pub fn label(&self, name: &str) -> FarPointer {
        self.rom().label(name).unwrap_or_else(|| {
            self.board.missing_label.set(Some(name.into()));
            FarPointer::default()
        })
    }

    pub fn jump(&mut self, label: &str) {
        self.cpu.set_pc(self.label(label));
    }

    /// Halts with interrupts on. After the next one, this same service runs again.
    pub fn wait(&mut self) {
        // Otherwise the interrupt could come just before the `STI`, and the `HLT` would wait for another.
        self.cpu.set_flags(self.cpu.flags() - Flags::IF);
        self.cpu.set_pc(self.site.plus((rom::WAIT.len() as u16).wrapping_neg()));
    }

    /// Calls guest code whose `RETF` comes to the label `then`.
    pub fn call_far(&mut self, target: FarPointer, then: &str) {
        let back = self.label(then);
        self.push(back.segment);
        self.push(back.offset);
        self.cpu.set_pc(target);
    }

    /// Calls an interrupt handler whose `IRET` comes to the label `then`.
    pub fn call_interrupt(&mut self, number: u8, then: &str) {
        let (flags, handler) = (self.cpu.flags(), self.vector(number));
        self.push(flags.bits());
        self.cpu.set_flags(flags - Flags::IF - Flags::TF);
        self.call_far(handler, then);
    }
}

/// Time, devices and the world outside.
impl Context<'_> {
    pub fn now(&self) -> u64 {
        self.board.clock.now
    }

    pub fn cycles_per_second(&self) -> u64 {
        self.board.cycles_per_second
    }

    /// Lets the service take time.
    pub fn charge(&mut self, cycles: u64) {
        self.board.clock.now += cycles;
    }

    pub fn raise_irq(&mut self, irq: u8) {
        self.board.chips.pics.raise(irq);
    }

    pub fn frame_size(&self) -> (usize, usize) {
        self.board.vga.frame_size()
    }

    /// Notes a request that we do not handle, against the caller's `INT` instruction.
    pub fn unsupported(&mut self, what: impl Display) {
        let caller = self.return_address().plus(INT_LENGTH.wrapping_neg());
        self.unsupported_at(what, caller);
    }

    pub fn unsupported_at(&mut self, what: impl Display, pc: FarPointer) {
        self.board.unsupported.note(what, pc);
    }

    /// What the CPU said of the last opcode that it lacked.
    pub fn missing_opcode(&self) -> Option<&str> {
        self.board.chips.missing_opcode.as_deref()
    }

    /// Ends the guest's run with a status.
    pub fn exit(&mut self, status: u8) {
        self.board.finish(Stop::Exit(status));
    }

    /// Ends the guest's run, as it cannot go on.
    pub fn stuck(&mut self, reason: impl Into<String>) {
        self.board.finish(Stop::Stuck(reason.into()));
    }

    /// Prints code page 437 on the host's console.
    pub fn print(&mut self, text: &[u8]) {
        self.board.printed.extend_from_slice(text);
    }

    /// The next piped character, in code page 437. Each line ends with one carriage return.
    pub fn peek_console(&self) -> Option<u8> {
        self.board.chips.pipe.peek()
    }

    pub fn take_console(&mut self) -> Option<u8> {
        self.board.chips.pipe.take()
    }

    /// Whether all the piped text that will ever come has been taken.
    pub fn console_ended(&self) -> bool {
        self.board.chips.pipe.is_exhausted()
    }

    /// Says that the guest cannot go on without a key.
    pub fn want_console(&mut self) {
        self.board.stop.get_or_insert(Stop::WantsConsole);
    }

    /// Says that the guest keeps looking for a key, though it can go on without.
    pub fn poll_console(&mut self) {
        if self.board.polls_want_console && !self.console_ended() {
            self.want_console();
        }
    }
}

fn vector_address(number: u8) -> FarPointer {
    FarPointer::new(0, u16::from(number) * 4)
}

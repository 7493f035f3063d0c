//! Each instruction set's registers, in GDB's order.
//!
//! GDB has no segments, so on the x86 it is given linear addresses in `eip` and `esp`.

use gdbstub::arch::{Arch, Registers};
use undercroft::Result;
use undercroft_machine::Architecture;

use crate::Debugger;
use crate::Place;

/// One type serves all three sets, which differ only in what [`Set`] holds.
pub(super) enum AnyArch {}

impl Arch for AnyArch {
    type Usize = u32;
    type Registers = Packet;
    type BreakpointKind = usize;
    type RegId = ();
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Packet {
    pc: u32,
    bytes: Vec<u8>,
}

impl Registers for Packet {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.pc
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.bytes.iter().copied().map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> std::result::Result<(), ()> {
        self.bytes = bytes.to_vec();
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Set {
    /// GDB's name for it.
    pub name: &'static str,
    /// An expression for each register, of 32 bits.
    registers: &'static str,
    pub is_big_endian: bool,
}

const STACK: &str = "ss:sp";

impl Set {
    pub fn of(architecture: Architecture) -> Self {
        let (name, registers) = match architecture {
            Architecture::I8086 | Architecture::I80286 => {
                ("i8086", "ax cx dx bx ss:sp bp si di pc flags cs ss ds es 0 0")
            }
            Architecture::M68000 => ("m68k:68000", "d0 d1 d2 d3 d4 d5 d6 d7 a0 a1 a2 a3 a4 a5 a6 a7 sr pc"),
            Architecture::Sh2 => {
                ("sh2", "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 pc pr gbr vbr mach macl sr")
            }
        };
        Self { name, registers, is_big_endian: name != "i8086" }
    }

    pub fn read(self, debugger: &Debugger) -> Result<Packet> {
        let mut bytes = Vec::new();
        for register in self.registers.split(' ') {
            let value = debugger.evaluate(register)? as u32;
            bytes.extend(if self.is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() });
        }
        Ok(Packet { pc: debugger.view().code_address, bytes })
    }

    /// Changes only those that differ, since any edit ends the history.
    pub fn write(self, debugger: &mut Debugger, packet: &Packet) -> Result<()> {
        let old = self.read(debugger)?;
        let pairs = old.bytes.as_chunks::<4>().0.iter().zip(packet.bytes.as_chunks().0);
        for (register, (_, &new)) in self.registers.split(' ').zip(pairs).filter(|(_, (old, new))| old != new) {
            let value = if self.is_big_endian { u32::from_be_bytes(new) } else { u32::from_le_bytes(new) };
            match register {
                "pc" => debugger.set_pc(debugger.pc_of(Place { space: debugger.view().space, address: value }))?,
                STACK => debugger.assign("sp", i64::from(value) - debugger.evaluate("ss:0")?)?,
                _ => debugger.assign(register, value.into())?,
            }
        }
        Ok(())
    }
}

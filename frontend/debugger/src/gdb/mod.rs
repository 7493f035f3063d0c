//! A server for GDB's remote protocol. It shows the selected CPU as one thread.

mod registers;
mod target;

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::Ordering;
use std::time::Duration;

use gdbstub::stub::GdbStub;
use gdbstub::stub::state_machine::GdbStubStateMachine;
use undercroft::{About, Error, Result};

use registers::Set;
use target::Served;

use crate::Console;

/// Between looks for Ctrl-C, while GDB says nothing.
const PATIENCE: Duration = Duration::from_millis(50);

/// What to type into GDB, which cannot learn the byte order from us.
pub fn greeting(console: &Console, listener: &TcpListener) -> Result<String> {
    let order = if Set::of(console.debugger().view().architecture).is_big_endian { "big" } else { "little" };
    let address = listener.local_addr().map_err(Error::new)?;
    Ok(format!("gdb-multiarch -ex 'set endian {order}' -ex 'target remote {address}'"))
}

/// Serves one GDB until it leaves, or until the debugger is interrupted while nothing runs.
pub fn serve(console: &mut Console, listener: &TcpListener) -> Result<()> {
    let interrupt = console.debugger().interrupter();
    let is_interrupted = || interrupt.swap(false, Ordering::Relaxed);
    listener.set_nonblocking(true).map_err(Error::new)?;
    let stream = loop {
        match listener.accept() {
            Ok((stream, _)) => break stream,
            Err(_) if is_interrupted() => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(PATIENCE),
            Err(error) => return Err(Error::new(error)),
        }
    };
    stream.set_read_timeout(Some(PATIENCE)).map_err(Error::new)?;
    converse(&mut Served::new(console), stream, is_interrupted).about("GDB")
}

fn converse(served: &mut Served, stream: TcpStream, is_interrupted: impl Fn() -> bool) -> Result<()> {
    let mut stub = GdbStub::new(stream).run_state_machine(served).map_err(Error::new)?;
    loop {
        let next = match stub {
            GdbStubStateMachine::Idle(mut idle) => match hear(idle.borrow_conn(), true) {
                Heard::Byte(byte) => idle.incoming_data(served, byte),
                Heard::Nothing if !is_interrupted() => Ok(idle.into()),
                Heard::Nothing | Heard::End => return Ok(()),
            },
            GdbStubStateMachine::Running(mut running) => match hear(running.borrow_conn(), false) {
                Heard::Byte(byte) => running.incoming_data(served, byte),
                Heard::End => return Ok(()),
                Heard::Nothing => match served.advance()? {
                    Some(reason) => running.report_stop(served, reason),
                    None => Ok(running.into()),
                },
            },
            GdbStubStateMachine::CtrlCInterrupt(interrupt) => {
                interrupt.interrupt_handled(served, Some(target::INTERRUPTED))
            }
            GdbStubStateMachine::Disconnected(_) => return Ok(()),
        };
        stub = next.map_err(Error::new)?;
    }
}

enum Heard {
    Byte(u8),
    Nothing,
    End,
}

fn hear(stream: &mut TcpStream, waits: bool) -> Heard {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    let mut byte = [0];
    let read = stream.set_nonblocking(!waits).and_then(|()| io::Read::read(stream, &mut byte));
    // Replies are written with the socket blocking.
    match stream.set_nonblocking(false).and(read) {
        Ok(1) => Heard::Byte(byte[0]),
        Err(error) if [WouldBlock, TimedOut, Interrupted].contains(&error.kind()) => Heard::Nothing,
        _ => Heard::End,
    }
}

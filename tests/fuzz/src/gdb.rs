//! Packets for the GDB server, over a loopback socket of its own.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::path::Path;

use undercroft_debugger::gdb::serve;

use crate::Case;
use crate::mutate::mutate;
use crate::typed::consoles;

/// One a line, without their frames and sums. The monitor command is `print pc`.
const PACKETS: [&str; 4] = [
    "qSupported:swbreak+;hwbreak+\nqXfer:features:read:target.xml:0,100\n?\nHg0\ng\nqRcmd,7072696e74207063\nD",
    "m400,40\nM400,4:01020304\nX1000,2:ab\nX0,0:\nm6004000,800\nM6010000,2:0102\nmfffffffe,2",
    "Z0,1000,2\nZ1,6004000,2\nZ2,400,4\nZ3,1000,1\nZ4,6000000,100\nbs\nbc\nz2,400,4\nz0,1000,2\nvCont;s",
    "G00000001000000020000000300000004000010000000000600000007000000080000040000000202000000010000000200000003\
     00000004000000050000100000001000000027000000000100000002000000030000000400000005\ng\nbs\nc",
];
/// A read may ask for all 4 GiB, so the client hangs up after this much.
const MOST_REPLY_BYTES: u64 = 1 << 20;

pub fn packets(scratch: &Path) -> Case {
    const OPEN: &str = "the loopback interface works";
    let (new_console, listener) = (consoles(scratch), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect(OPEN));
    Box::new(move |random| {
        let (mut console, sample) = (new_console(random), PACKETS[random.usize(..PACKETS.len())]);
        console.execute("step 20").expect("the rehearsal runs");
        let stream: Vec<_> = mutate(random, sample.as_bytes()).split(|&byte| byte == b'\n').flat_map(framed).collect();
        let client = listener.local_addr().and_then(TcpStream::connect).expect(OPEN);
        // All is sent first, so that timing decides nothing. The machine therefore never runs forwards.
        (&client).write_all(&stream).and_then(|()| client.shutdown(Shutdown::Write)).expect(OPEN);
        std::thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut client.take(MOST_REPLY_BYTES), &mut io::sink()));
            serve(&mut console, &listener).is_ok()
        })
    })
}

fn framed(packet: &[u8]) -> Vec<u8> {
    let sum = packet.iter().copied().fold(0, u8::wrapping_add);
    [b"$", packet, format!("#{sum:02x}").as_bytes()].concat()
}

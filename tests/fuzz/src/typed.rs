//! The languages that people type: batch files, the debugger's commands and files of keys. What parses is carried out.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use strum::VariantArray;
use undercroft::{MachineKind, Options, Session, Source};
use undercroft_captures::{CaptureOptions, Layout, capture_now};
use undercroft_debugger::{Console, Debugger};

use crate::mutate::mutate;
use crate::parsers::{demo, parser};
use crate::{Case, WRITABLE};

const BATCH_FRAMES: u64 = 5;
const BATCHES: [&str; 4] = [
    "@ECHO OFF\r\nIF \"%1\"==\"\" CALL %0 one two\r\n:again\r\nSHIFT\r\nIF NOT %1x == x GOTO again\r\n\
     IF ERRORLEVEL 1 ECHO 100%% %PATH%\r\nIF EXIST *.TXT FOR %%F IN (*.TXT a,b) DO ECHO %%F>>LOG\r\nREM done\r\n",
    "MD SUB\r\nCD SUB\r\nCOPY /B ..\\A.TXT+..\\A.TXT /A B.DAT\r\nCOPY *.DAT *.BAK\r\nREN B.* C?.*\r\nDIR /W *.*\r\n\
     TYPE C.BAK>NUL\r\nDEL *.BAK\r\nCD\\\r\nRD SUB\r\nTRUENAME C:SUB\\..\\A\r\n",
    "SET A=b c\nSET\nPATH C:\\;.\nPROMPT $P$G$D$T$_$E[1m\nDATE 12-31-1999\nTIME 1:02:03.04p\nBREAK ON\nVERIFY\n\
     CHCP 437\nVOL C:\nVER\nCLS\nECHO.\n",
    "ECHO \"a|b\"|COMMAND /C DIR>OUT\r\nCOMMAND /E:512 /C TYPE A.TXT<OUT\r\nLH GO2.BAT/x\r\nC:\r\nPAUSE<A.TXT\r\nEXIT\r\n",
];

/// The rehearsals have their symbols by then.
const DEBUGGED_FRAME: u64 = 200;
/// A command that runs on is left after so many frames.
const MOST_ADVANCES: usize = 2;
const COMMANDS: [&str; 8] = [
    "print (word[pc + 2] << 3 | ~0x1F) % 7 - $10 * 1Fh / -1\nprint party\nprint &party.x\nprint 40:6C\n\
     assert not frame < 2 and (cycles != 0 || pixel(1, 2) >= 0)\nprint region(0, 0, 8, 8) == '0123456789abcdef'",
    "break pc if party.x == 3 after 2 once log pc, party.y\nwatch read party 2\nwatch port 0x3C8\ncatch interrupt 8\n\
     catch line 20\ncatch os open\ndisable 1 2\nenable all\nbreakpoints\ncontinue\ndelete 1",
    "x party 32\nx sound:0x400 4\nd pc 8\nfind A1 ?? 00 in party 0x100\nfind \"PRS3\" in pc 64\nfind word 12 in pc 99\n\
     where pc - 2\nsymbols par\nmodules\nchips\nchips vga\ndisplay-list\ncpu slave\nr\nhelp watch # why",
    "set party.x = 2\nset word[party + 2] = -1\nset pc = pc + 2\npoke party 01 FF\npoke pc \"a\\n\"\nlabel here pc\nlabel\n\
     print here\nunlabel here\nstep 3\nnext",
    "step 20\nrs 3\nwho-wrote party.x\norigin party.x\nbt\ngoto start\ngoto end\ngoto instruction 5 of cpu 0\ngoto cycle 9",
    "profile start\ncoverage on\nstep 50\nprofile\ncoverage\nuntil redraw\nwait until console contains 'a'\nrun 1 frame",
    "press space for 2 frames\ntype \"1\\n\"\nclick right at 160,100\nmove by -1,2\nhold up\nrelease up\nrun 1",
    "call redraw arg.w=1 party.x=2 interrupts\nwhat-if 1 press up vs press down then press left",
];

const KEYS: &str =
    "# where\r\nposition.x = word[0x400] & 0xFF\r\nposition.y-2 = (pc + 1) / frame\r\nlit = pixel(4, 6) != 0\n";

pub fn batch_files(scratch: &Path) -> Case {
    let path = scratch.join("GO.BAT");
    for (name, text) in [("A.TXT", "one\r\n\x1A"), ("GO2.BAT", "ECHO %1")] {
        fs::write(scratch.join(name), text).expect(WRITABLE);
    }
    parser(BATCHES.map(Vec::from), move |bytes| {
        fs::write(&path, bytes).expect(WRITABLE);
        let options = Options { source: Source::Media(vec![path.clone()]), frames: Some(BATCH_FRAMES), ..demo() };
        Session::start(options).and_then(run_out).is_ok()
    })
}

fn run_out(mut session: Session) -> undercroft::Result<()> {
    let end = session.run()?;
    session.finish(&end).map(drop)
}

/// Makes each case a debugger of its own, on any machine.
pub fn consoles(scratch: &Path) -> impl Fn(&mut Rng) -> Console + use<> {
    let start_of = |&machine: &MachineKind| {
        let (run, state) =
            (Options { source: Source::Demo(machine), ..Options::default() }, format!("{machine}.state"));
        let warm_up = Options { frames: Some(DEBUGGED_FRAME), save_state: Some(scratch.join(&state)), ..run.clone() };
        Session::start(warm_up).and_then(run_out).expect("the rehearsal runs");
        Options { load_state: Some(scratch.join(state)), ..run }
    };
    let starts: Vec<_> = MachineKind::VARIANTS.iter().map(start_of).collect();
    move |random| {
        let session = Session::start(starts[random.usize(..starts.len())].clone()).expect("its own state fits");
        Console::new(Debugger::new(session), drop)
    }
}

pub fn commands(scratch: &Path) -> Case {
    let new_console = consoles(scratch);
    Box::new(move |random| {
        let (mut console, sample) = (new_console(random), COMMANDS[random.usize(..COMMANDS.len())]);
        let (script, completions) = (mutate(random, sample.as_bytes()), console.completions());
        let mut got_far = false;
        for line in String::from_utf8_lossy(&script).lines().filter(|line| !reaches_the_host(line)).take(40) {
            completions.complete(line);
            let mut reply = console.submit(line);
            for _ in 0..MOST_ADVANCES {
                if matches!(reply, Ok(None)) {
                    reply = console.advance();
                }
            }
            got_far |= reply.is_ok() && !sample.contains(line);
        }
        got_far
    })
}

/// The only such words that are short enough to come of damage.
fn reaches_the_host(line: &str) -> bool {
    line.to_lowercase().split_whitespace().any(|word| ["to", "lua"].contains(&word))
}

pub fn keys(scratch: &Path) -> Case {
    let (path, folder) = (scratch.join("keys.txt"), scratch.join("capture"));
    let mut session =
        Session::start(Options { frames: None, render_all: true, ..demo() }).expect("the rehearsal starts");
    session.step().expect("the rehearsal runs");
    let options = CaptureOptions { layout: Layout::Undercroft, keys: Some(path.clone()), ..CaptureOptions::default() };
    parser([KEYS.into()], move |bytes| {
        fs::write(&path, bytes).expect(WRITABLE);
        let is_captured = capture_now(&session, &folder, &options).is_ok();
        if folder.exists() {
            fs::remove_dir_all(&folder).expect(WRITABLE);
        }
        is_captured
    })
}

//! Going back, and asking about the past, on the rehearsals.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use undercroft::{End, FilePlace, Input, Key, Machine, MachineKind, Moment, Options, Progress, Session, Source};
use undercroft_debugger::past::{
    Argument, Breaker, Change, Coverage, How, Invocation, Origin, Past, Profiler, Subject, Target, Touch, Writer,
};
use undercroft_formats::{DiskImage, Kind, Node, amiga_disk, amiga_dos, atari_disk};
use undercroft_machine::{Core, Direction, Interest, Maker, Observer, Transfer};

const PC_START: &str = "wait 30 frames\npress 1 enter 1 enter\nwait 1 s\npress space\nwait 3 s\n";
const ST_START: &str = "wait 26 s\n";
const AMIGA_START: &str = "wait 8 s\n";
const SATURN_START: &str = "press start for 4 s\n";

fn options(folder: &TempDir, kind: MachineKind, input: &str) -> Options {
    let path = folder.path().join("input");
    fs::write(&path, input).unwrap();
    Options { source: Source::Demo(kind), input: Some(path), ..Options::default() }
}

fn start(options: Options) -> Session {
    let mut session = Session::start(options).unwrap();
    session.keep_history();
    session
}

/// Where its input has ended.
fn played(kind: MachineKind, input: &str) -> Session {
    let mut session = start(options(&TempDir::new().unwrap(), kind, input));
    while !session.is_live() {
        session.step().unwrap();
    }
    session
}

fn run_to(session: &mut Session, goal: Moment) {
    while session.step_with(None, Some(goal)).unwrap() != Progress::Arrived {}
}

fn run_under(session: &mut Session, observer: &mut dyn Observer, frames: u64) {
    let goal = Moment::Frame(session.machine().counters().frames + frames);
    while session.step_with(Some(observer), Some(goal)).unwrap() != Progress::Arrived {}
}

fn run_out(session: &mut Session) -> (End, String) {
    (session.run().unwrap(), hash(session))
}

fn step(session: &mut Session, cpu: usize, count: u64) {
    run_to(session, Moment::Instruction { cpu, count: session.machine().cpus()[cpu].instructions + count });
}

fn hash(session: &Session) -> String {
    session.machine().save().state_hash()
}

fn symbol(session: &Session, name: &str) -> u32 {
    session.blueprint().symbols().find(name).and_then(|symbol| symbol.address(session.machine())).expect(name)
}

fn byte(session: &Session, address: u32) -> u8 {
    let mut byte = [0];
    session.machine().peek(0, address, &mut byte);
    byte[0]
}

fn routine_of(location: &undercroft_symbols::Location) -> &str {
    location.symbol.as_ref().map_or("", |symbol| &symbol.name)
}

fn story(origin: &Origin) -> String {
    let line = |(depth, link): (usize, &undercroft_debugger::past::Link)| {
        let place = link.location.as_ref().map_or_else(|| format!("{:?}", link.writer), ToString::to_string);
        format!(
            "{depth} {} {:X} = {:X?} {} x{} by {place}\n",
            link.role, link.address, link.value, link.how, link.repeats
        )
    };
    origin.walk().into_iter().take(60).map(line).collect()
}

fn files(origin: &Origin) -> Vec<String> {
    origin.files().iter().filter_map(|place| place.file.clone()).collect()
}

fn invocation(routine: u32, arguments: Vec<Argument>) -> Invocation {
    Invocation { cpu: 0, routine, arguments, is_far: false, allows_interrupts: false }
}

/// Stops at instructions on some bytes, and at writes to them.
struct Stops(Interest, bool);

impl Stops {
    fn at(address: u32) -> Self {
        Self(Interest::watching(std::iter::once(address..address + 1)), false)
    }
}

impl Observer for Stops {
    fn interest(&self) -> &Interest {
        &self.0
    }

    fn instruction(&mut self, core: &mut dyn Core) -> bool {
        !self.0.watched.touches(core.code_address(), 1)
    }

    fn transfer(&mut self, transfer: &Transfer) {
        self.1 |= transfer.direction == Direction::Write && self.0.watched.touches(transfer.canonical, transfer.length);
    }

    fn settled(&mut self, _core: &mut dyn Core) -> bool {
        !std::mem::take(&mut self.1)
    }
}

impl Breaker for Stops {
    fn is_hit(&mut self, _machine: &dyn Machine) -> bool {
        true
    }
}

#[test]
fn travel_leaves_the_result_of_a_plain_run() {
    for (kind, input) in [
        (MachineKind::Pc, PC_START),
        (MachineKind::St, "wait 2 s\n"),
        (MachineKind::Amiga, "wait 2 s\n"),
        (MachineKind::Saturn, SATURN_START),
    ] {
        let folder = TempDir::new().unwrap();
        let options = options(&folder, kind, &format!("{input}press left\nwait 1234 cycles\npress right up\nstop"));
        let mut plain = Session::start(options.clone()).unwrap();
        let result = run_out(&mut plain);
        let last = plain.machine().counters().frames;

        let (mut session, mut past) = (Session::start(options).unwrap(), Past::default());
        session.keep_history_within(6 << 20);
        run_to(&mut session, Moment::Frame(last - 20));
        let picture = session.picture().unwrap();
        for cpu in 0..session.machine().cpus().len() {
            step(&mut session, cpu, 5);
            let (here, view) = (session.here(), session.machine().cpus().swap_remove(cpu));
            step(&mut session, cpu, 3);
            assert!(past.reverse_step(&mut session, cpu, 3).unwrap());
            assert_eq!((session.here(), &session.machine().cpus()[cpu]), (here, &view), "{kind}");
        }
        run_to(&mut session, Moment::Frame(last - 9));
        session.go_to(Moment::Frame(last - 20)).unwrap();
        assert!(*session.machine().frame() == picture, "{kind}");
        assert!(session.go_to(Moment::Frame(last)).is_err());
        run_to(&mut session, Moment::Frame(last - 5));
        assert!(!session.is_in_past());
        // The input file takes over again from here.
        session.rewind(11).unwrap();
        session.forget_future().unwrap();
        assert_eq!(run_out(&mut session), result, "{kind}");
        assert!(!past.reverse_step(&mut session, 0, u64::MAX).unwrap());
        assert_eq!(run_out(&mut session), result, "{kind}");
    }
}

#[test]
fn a_recording_holds_the_edits_and_not_what_was_undone() {
    let folder = TempDir::new().unwrap();
    let record = Some(folder.path().join("recording"));
    let mut session = start(Options { record: record.clone(), ..options(&folder, MachineKind::Saturn, SATURN_START) });
    run_to(&mut session, Moment::Frame(260));
    session.send(Input::Key { key: Key::Left, down: true }).unwrap();
    run_to(&mut session, Moment::Frame(266));
    session.go_to(Moment::Frame(258)).unwrap();
    for cpu in 0..3 {
        step(&mut session, cpu, 7);
        session.edit(Input::Poke { space: 0, address: 0x2F_0000 + cpu as u32, bytes: vec![0x5A] }).unwrap();
    }
    assert!(session.edit(Input::SetRegister { cpu: 0, register: 99, value: 0 }).is_err());
    let written = Past::default().who_wrote(&session, Subject::Byte(0x2F_0001)).unwrap();
    assert_eq!(written[0].write.as_ref().unwrap().writer, Writer::Debugger);
    run_to(&mut session, Moment::Frame(270));
    let result = hash(&session);
    session.rewind(20).unwrap();
    run_to(&mut session, Moment::Frame(270));
    assert_eq!(hash(&session), result);
    session.finish(&End::Quit).unwrap();

    assert!(!fs::read_to_string(record.as_ref().unwrap()).unwrap().contains("left"));
    let replay = Options { source: Source::Demo(MachineKind::Saturn), input: record, ..Options::default() };
    assert_eq!(run_out(&mut Session::start(replay).unwrap()).1, result);
}

#[test]
fn rewinding_keeps_the_newer_saves() {
    let folder = TempDir::new().unwrap();
    let input = format!("{PC_START}press s\nwait 2 s\nstop");
    let mut session = start(Options { saves: Some(folder.path().into()), ..options(&folder, MachineKind::Pc, &input) });
    run_out(&mut session);
    session.go_to(Moment::Frame(200)).unwrap();
    session.store_saves();
    let saves = session.saves_folder().unwrap().to_owned();
    let newer = fs::read(saves.join("current.overlay")).unwrap();
    session.send(Input::Key { key: Key::Up, down: true }).unwrap();
    assert_eq!(fs::read(saves.join("kept-1.overlay")).unwrap(), newer);
    assert_ne!(fs::read(saves.join("current.overlay")).unwrap(), newer);
    assert!(session.take_notes().iter().any(|note| note.contains("--restore")));
}

/// DOSBox's `BPM` sees only changes, and so misses the second frame's write of 1 over 1.
#[test]
fn who_wrote_finds_a_write_of_the_same_value() {
    const PIXEL: u32 = 0xA_7DA0;
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/captures/dosbox/pixel.asm");
    let folder = TempDir::new().unwrap();
    let program = folder.path().join("PIXEL.COM");
    if !std::process::Command::new("nasm").arg(source).arg("-o").arg(&program).status().is_ok_and(|end| end.success()) {
        return eprintln!("skipped: it needs nasm and ../shared");
    }
    let (mut session, mut past) =
        (start(Options { source: Source::Media(vec![program]), ..Options::default() }), Past::default());
    run_to(&mut session, Moment::Frame(20));
    let base = session.machine().modules().last().unwrap().base;
    session.rewind(u64::MAX).unwrap();
    // To the second call of `sprite`. Loading the program is a write there.
    for _ in 0..3 {
        while session.step_with(Some(&mut Stops::at(base + 0x14)), None).unwrap() != Progress::Paused {}
    }
    assert_eq!(session.machine().cpus()[0].pc as u16, 0x0114);
    let write = past.who_wrote(&session, Subject::Byte(PIXEL)).unwrap().remove(0).write.unwrap();
    assert!(matches!(write.writer, Writer::Cpu { pc, .. } if pc as u16 == 0x015B), "{write:X?}");
    assert_eq!((write.value, write.stack[0].site as u16, write.stack[0].is_guess), (1, 0x0111, false), "{write:X?}");

    assert!(past.reverse_continue(&mut session, &mut Stops::at(PIXEL)).unwrap());
    assert_eq!((session.here(), byte(&session, PIXEL)), (write.moment, 1));
    assert!(past.reverse_continue(&mut session, &mut Stops::at(PIXEL)).unwrap());
    assert_eq!((session.machine().cpus()[0].pc as u16, byte(&session, PIXEL)), (0x0147, 15));
    let origin = past.origin(&session, Subject::Byte(PIXEL)).unwrap();
    let image = fs::read(folder.path().join("PIXEL.COM")).unwrap();
    let places: Vec<_> = origin.files().iter().map(|place| place.offset as usize).collect();
    assert_eq!(places, [image.iter().rposition(|&colour| colour == 15).unwrap()], "{}", story(&origin));
}

/// Each file byte that a chain of plain copies ends at is the byte that was asked about.
fn check_copies(origin: &Origin, contents: &[u8]) {
    let chain = origin.walk();
    let (_, end) = chain.iter().find(|(_, link)| link.how != How::Copied).unwrap();
    let How::Read(place) = &end.how else { panic!("{}", story(origin)) };
    let value = chain.iter().find_map(|(_, link)| link.value);
    assert_eq!(Some(contents[place.offset as usize]), value, "{}", story(origin));
}

#[test]
fn a_saturn_texel_comes_from_the_packed_file() {
    let (mut session, mut past) = (played(MachineKind::Saturn, SATURN_START), Past::default());
    let origin = past.origin(&session, Subject::Pixel { x: 20, y: 80 }).unwrap();
    assert_eq!((&*origin.links[0].role, &*files(&origin)[0]), ("texel", "WALLS.PRS"), "{}", story(&origin));
    assert!(
        origin.links.iter().any(|link| matches!(link.writer, Some(Writer::Dma { channel }) if channel.contains("SCU")))
    );
    let disc = undercroft_guests::SATURN.files.iter().find(|file| file.0.ends_with(".ISO")).unwrap().1;
    let name = disc.windows(9).position(|name| name == b"WALLS.PRS").unwrap();
    let block = u32::from_le_bytes(disc[name - 31..][..4].try_into().unwrap()) as usize;
    check_copies(&origin, &disc[block * 2048..]);

    let mut profiler = Profiler::new(session.machine());
    run_under(&mut session, &mut profiler, 3);
    let project = symbol(&session, "project");
    let routines = profiler.routines();
    let cpus: Vec<_> =
        routines.iter().filter(|routine| routine.entry == Some(project)).map(|routine| routine.cpu).collect();
    assert!(cpus.contains(&0) && cpus.contains(&1), "{routines:X?}");
    assert!(past.reverse_continue(&mut session, &mut Stops::at(project)).unwrap());
    let cpu = session.paused_cpu().unwrap();
    assert_eq!(past.call_stack(&session, cpu).unwrap()[0].routine, Some(project));

    let outcome = past.call(&session, &invocation(symbol(&session, "toss"), Vec::new())).unwrap();
    assert_eq!((outcome.registers["r1"], outcome.changes.len()), (0x41C6_4E6D, 1), "{outcome:X?}");
}

#[test]
fn an_st_pixel_comes_from_the_floppy() {
    let (session, mut past) = (played(MachineKind::St, ST_START), Past::default());
    let subject = Subject::Pixel { x: 20, y: 100 };
    let origin = past.origin(&session, subject).unwrap();
    assert!(files(&origin).iter().any(|file| file.contains(".DAT")), "{}", story(&origin));
    let planes = past.who_wrote(&session, subject).unwrap();
    assert_eq!(planes.len(), 4);
    assert_eq!(routine_of(&planes[0].write.as_ref().unwrap().location), "copy_view_rows");
    assert!(past.origin(&session, Subject::Pixel { x: 320, y: 0 }).unwrap_err().to_string().contains("320 by 200"));

    let state =
        Argument { target: Target::Memory { address: symbol(&session, "random_state"), bytes: 4 }, values: 0..=0 };
    let outcome = past.call(&session, &invocation(symbol(&session, "random_below"), vec![state])).unwrap();
    let change = Change { address: symbol(&session, "random_state") + 3, before: vec![0], after: vec![11] };
    assert_eq!(outcome.changes, [change]);
}

#[test]
fn the_sectors_of_an_st_disk_map_to_its_files() {
    let session = Session::start(Options { source: Source::Demo(MachineKind::St), ..Options::default() }).unwrap();
    let (name, bytes) = undercroft_guests::ST.files[0];
    let files =
        undercroft_drive::files_on(&DiskImage { name: name.into(), kind: Kind::Stx, bytes: bytes.into() }).unwrap();
    let disk = atari_disk::Disk::parse(bytes).unwrap();
    let mut owned = 0;
    for cylinder in 0..8 {
        let maker = Maker::Dma { channel: "floppy", source: u64::from(cylinder) << 32 | 2 << 16 };
        let place = session.blueprint().file_place(session.machine(), &maker, 5).unwrap();
        if let Some(Node::File(file)) = place.file.and_then(|path| files.find(&path)) {
            let sector = disk.sector(atari_disk::Place { cylinder, side: 0 }, 2).unwrap();
            assert_eq!(file.contents().unwrap()[place.offset as usize..][..32], sector[5..37]);
            owned += 1;
        }
    }
    assert!(owned >= 2, "{owned}");
}

#[test]
fn an_amiga_pixel_comes_through_the_blitter_from_the_floppy() {
    let (session, mut past) = (played(MachineKind::Amiga, AMIGA_START), Past::default());
    let origin = past.origin(&session, Subject::Pixel { x: 20, y: 100 }).unwrap();
    assert_eq!(origin.links[0].writer, Some(Writer::Dma { channel: "blitter" }), "{}", story(&origin));
    assert_eq!(files(&origin)[0], "PICTURES.DAT", "{}", story(&origin));

    let image = undercroft_guests::AMIGA.files[0].1;
    let files = amiga_dos::Volume::read(image).unwrap().files();
    let byte_at = |place: &FilePlace| {
        let Node::File(file) = files.find(place.file.as_ref()?)? else { return None };
        Some(file.contents().unwrap()[place.offset as usize])
    };
    for link in &origin.links {
        if let (How::Read(place), Some(value)) = (&link.how, link.value) {
            assert_eq!(byte_at(place), Some(value), "{place}");
        }
    }
    // A loader that reads raw cells gets a sector's odd bits, and then its even ones.
    let (disk, mut owned) = (amiga_disk::Disk::parse(image).unwrap(), 0);
    for sector in disk.track(82).unwrap().amigados_sectors() {
        for from_end in [2 * 512 - 100, 512 - 100] {
            let cell = sector.cell + amiga_disk::AmigaSector::CELLS - 8 * from_end;
            let maker = Maker::Dma { channel: "floppy", source: 82 << 32 | cell as u64 };
            if let Some(byte) = byte_at(&session.blueprint().file_place(session.machine(), &maker, 1).unwrap()) {
                assert_eq!(byte, sector.data[101]);
                owned += 1;
            }
        }
    }
    assert!(owned >= 2, "{owned}");
}

#[test]
fn a_pc_pixel_comes_from_its_sheet() {
    let (mut session, mut past) = (played(MachineKind::Pc, PC_START), Past::default());
    let origin = past.origin(&session, Subject::Pixel { x: 40, y: 100 }).unwrap();
    assert!(files(&origin)[0].ends_with(".PL5"), "{}", story(&origin));
    let write = past.who_wrote(&session, Subject::Pixel { x: 40, y: 100 }).unwrap().remove(0).write.unwrap();
    let callers: Vec<_> = write.stack.iter().map(|call| routine_of(&call.location)).collect();
    assert_eq!((routine_of(&write.location), callers.last()), ("copy_view", Some(&"main")), "{callers:?}");

    let redraw = symbol(&session, "redraw");
    assert!(past.reverse_continue(&mut session, &mut Stops::at(redraw)).unwrap());
    let stack = past.call_stack(&session, 0).unwrap();
    assert_eq!(stack.iter().map(|call| routine_of(&call.location)).collect::<Vec<_>>(), ["main"]);
}

#[test]
fn calls_and_what_ifs_change_nothing() {
    let (mut session, mut past) = (played(MachineKind::Pc, PC_START), Past::default());
    let before = hash(&session);
    let base = session.machine().modules().last().unwrap().base;
    let pc = |address: u32| base << 12 | (address - base);
    let (routine, state) = (pc(symbol(&session, "delve.random_below")), symbol(&session, "delve.random_state"));
    let arguments = vec![
        Argument { target: Target::Memory { address: state, bytes: 2 }, values: 1000..=1002 },
        Argument { target: Target::Register("BX".into()), values: 99..=100 },
    ];
    let vectors = past.vectors(&session, &invocation(routine, arguments)).unwrap();
    assert_eq!(serde_json::to_value(&vectors).unwrap()["cases"][5]["inputs"], serde_json::json!([1002, 100]));
    for case in &vectors.cases {
        let next = (case.inputs[0] * 25173 + 13849) & 0xFFFF;
        assert_eq!((case.registers["ax"], case.instructions), ((next * case.inputs[1]) >> 16, 7), "{case:X?}");
        let changes: Vec<_> = case.changes.iter().map(|change| (change.address, &change.after[..])).collect();
        assert_eq!(changes, [(state, &next.to_le_bytes()[..2])]);
    }

    let press = session.timed_inputs("press left").unwrap();
    let same = past.what_if(&session, [&press, &press], 3).unwrap();
    assert!(same.first_branch.is_none() && same.changed.is_empty());
    let difference = past.what_if(&session, [&[], &press], 6).unwrap();
    let (branch, facing) = (difference.first_branch.unwrap(), symbol(&session, "facing"));
    assert_eq!((branch.is_interrupt, branch.next[1]), (true, pc(symbol(&session, "delve.keyboard_handler"))));
    assert!(difference.changed.iter().any(|range| range.contains(&facing)));
    assert_eq!(hash(&session), before);

    let mut coverage = Coverage::new(session.machine());
    session.send(press[0].1.clone()).unwrap();
    run_under(&mut session, &mut coverage, 6);
    let has = |touch, address| coverage.ranges(touch).iter().any(|range| range.contains(&address));
    let [left, right] = ["turn_left", "strike"].map(|name| has(Touch::Executed, symbol(&session, name)));
    assert!(left && !right && has(Touch::Written, facing));
    assert!(coverage.entries().contains(&(0, pc(symbol(&session, "compose_view")))));
}

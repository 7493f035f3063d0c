//! What `compare` reads: our traces, other emulators' logs, and captures. A damaged one is set beside its sample.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use undercroft::{Event, MachineKind, Options, Session, Source};
use undercroft_captures::{CaptureOptions, CompareOptions, Format, Layout, capture_run, compare};
use undercroft_trace::{Kind, Record, Recording, Selection, Trace, ViewOptions, show};

use crate::mutate::mutate;
use crate::parsers::{demo, on_file};
use crate::{Case, WRITABLE};

/// Larger files of a capture are bare memory, which has nothing to parse, or a stream of it.
const MOST_SAMPLE_BYTES: u64 = 256 << 10;
const ROWS: u64 = 40;

/// `LOGL` and `LOGS`.
pub const DOSBOX_LOGS: [&str; 2] = [
    "01DD:00000100  mov  ax,0013                                            B8 13 00              EAX:00000000 \
     EBX:00000000 ECX:000000FF EDX:000001DD ESI:00000100 EDI:0000FFFE EBP:0000091C ESP:0000FFFE DS:01DD ES:01DD \
     FS:0000 GS:0000 SS:01DD CF:0 ZF:0 SF:0 OF:0 AF:0 PF:0 IF:1 TF:0 VM:0 FLG:00007202 CR0:00000000\n",
    "0200:00000100\nF000:0000FEA5\n0200:00000104\n",
];
pub const HATARI_LOG: &str = "  D0 00000000   D1 00000000   D2 00000000   D3 00000000\nUSP  00000000 ISP  00020000\n\
     T=00 S=1 M=0 X=0 N=0 Z=0 V=0 C=0 IMASK=7 STP=0\n00001100 7002      moveq #$02,d0\nNext PC: 00001102\n\
     cpu video_cyc=  4 4@  0 : 00001102 51c8 fffc      dbf.w d0,#$fffc\n";
pub const MEDNAFEN_LOG: &str = "06004000: add #1,r4   PC=06004000 RPC=06004004 R0=00000000 R1=00000000 R2=00000000 R3=00000000 R4=00000001 \
     R5=00000000 R6=00000000 R7=00000000 R8=00000000 R9=00000000 R10=00000000 R11=00000000 R12=00000000 \
     R13=00000000 R14=00000000 R15=00000000 SR=000000F0 GBR=00000000 VBR=06000000 MACH=00000000 MACL=00000000 \
     PR=00000000 NMIL=00 RSTCSRM=00\n";
/// Forms that no capture of ours has, or not this small.
const OTHER_CAPTURES: [&str; 3] = [
    "1234:0000   00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F\n1234:0010   10 11 12\n",
    "P6\n# a remark\n2 2\n255\nabcdefghijkl",
    "P5 3 1 255\nabc",
];
const FIRESTAFF_TRACES: [&str; 5] = ["vdp1-vram-write", "vdp2-write", "sh2-ram-write", "main-scsp-write", "cd-read"];

type Made<T> = Result<T, Box<dyn Error>>;

fn record(scratch: &Path, options: Options, what: &[Kind]) -> Made<PathBuf> {
    let (path, mut session) = (scratch.join("sample.trace"), Session::start(options)?);
    let selection = Selection { what: what.into(), ..Selection::default() };
    let mut recording = Recording::start(&mut session, &selection, &ViewOptions::default(), &path)?;
    while !matches!(recording.step(&mut session)?, Event::Ended(_)) {}
    recording.finish()?;
    Ok(path)
}

fn run_of(machine: MachineKind, frames: u64) -> Options {
    Options { source: Source::Demo(machine), frames: Some(frames), ..Options::default() }
}

pub fn traces(scratch: &Path) -> Case {
    let make = || -> Made<_> { Ok(fs::read(record(scratch, demo(), &[Kind::Instructions, Kind::Writes, Kind::Os])?)?) };
    on_file(scratch, [make().expect("the rehearsal can be traced")], |path| {
        let mut record = Record::default();
        Trace::open(path).map(|mut trace| while trace.read(&mut record).is_ok_and(|more| more) {}).is_ok()
    })
}

pub fn logs(scratch: &Path, logs: &[&str]) -> Case {
    beside_samples(scratch, written(scratch, logs.iter().map(|log| log.repeat(3))))
}

pub fn firestaff_traces(scratch: &Path) -> Case {
    let make = || -> Made<Vec<_>> {
        let trace = record(scratch, run_of(MachineKind::Saturn, 130), &[Kind::Writes, Kind::Disk])?;
        let text_of = |name: &str| {
            let (view, mut text) = (ViewOptions { format: Some(name.into()), ..ViewOptions::default() }, Vec::new());
            show(Trace::open(&trace)?, view.style(None)?, None, &[], Some(ROWS), &mut text)?;
            Ok(text)
        };
        FIRESTAFF_TRACES.into_iter().map(text_of).collect()
    };
    beside_samples(scratch, written(scratch, make().expect("the rehearsal can be traced")))
}

fn written(scratch: &Path, samples: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<PathBuf> {
    let write = |(number, sample)| {
        let path = scratch.join(format!("sample{number}"));
        fs::write(&path, sample).map(|()| path).expect(WRITABLE)
    };
    samples.into_iter().enumerate().map(write).collect()
}

/// The files of some formats, from every layout.
pub fn captured(scratch: &Path, is_wanted: fn(Format) -> bool) -> Case {
    let captures = captures(scratch).expect("the rehearsals can be captured").into_iter().flat_map(|(_, files)| files);
    let samples = captures.chain(written(scratch, OTHER_CAPTURES));
    beside_samples(scratch, samples.filter(|path| Format::of(path).is_ok_and(is_wanted)).collect())
}

/// These speak of the files around them, so one is damaged where it lies, and its folder is compared with another.
pub fn receipts(scratch: &Path) -> Case {
    let is_receipt = |path: &PathBuf| {
        use Format::{Json, OwnReceipt, Paired, Receipt, RouteLog};
        let is_manifest = path.extension().is_some_and(|ending| ending == "tsv");
        is_manifest || matches!(Format::of(path), Ok(Json | OwnReceipt | Paired | Receipt | RouteLog))
    };
    let [whole, damaged] =
        ["a", "b"].map(|side| captures(&scratch.join(side)).expect("the rehearsals can be captured"));
    let samples: Vec<_> = (whole.into_iter().zip(damaged))
        .flat_map(|((a, _), (b, files))| {
            files.into_iter().filter(is_receipt).map(move |file| (a.clone(), b.clone(), file))
        })
        .collect();
    Box::new(move |random| {
        let (whole, damaged, file) = &samples[random.usize(..samples.len())];
        let sample = fs::read(file).expect(WRITABLE);
        fs::write(file, mutate(random, &sample)).expect(WRITABLE);
        let is_compared = compare_either_way(random, [whole, damaged]);
        fs::write(file, sample).expect(WRITABLE);
        is_compared
    })
}

/// A folder in each layout, with its samples.
fn captures(scratch: &Path) -> Made<Vec<(PathBuf, Vec<PathBuf>)>> {
    let (keys, input) = (scratch.join("keys.txt"), scratch.join("input.txt"));
    fs::create_dir_all(scratch)?;
    fs::write(&keys, "a.b = 1")?;
    fs::write(&input, "wait 100 frames\nshot one\npress start")?;
    let saturn = || Options { input: Some(input.clone()), ..run_of(MachineKind::Saturn, 130) };
    let runs = [
        (Layout::Undercroft, saturn()),
        (Layout::Paired, saturn()),
        (Layout::Ymir, saturn()),
        (Layout::Mednafen, saturn()),
        (Layout::Csb, run_of(MachineKind::St, 2)),
        (Layout::Route, run_of(MachineKind::Pc, 2)),
    ];
    let capture = |(layout, run): (Layout, Options)| {
        let (folder, skip) = (scratch.join(layout.to_string()), (layout == Layout::Ymir).then_some(125));
        let (keys, game) = (Some(keys.clone()), (layout == Layout::Paired).then(|| "nexus".into()));
        capture_run(run, &folder, &CaptureOptions { layout, keys, game, skip, ..Default::default() }, &mut ())?;
        let mut samples = Vec::new();
        gather(&folder, &mut samples)?;
        samples.sort();
        Ok((folder, samples))
    };
    runs.into_iter().map(capture).collect()
}

fn gather(folder: &Path, samples: &mut Vec<PathBuf>) -> Made<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_stream = path.extension().is_some_and(|ending| ending == "raw");
        if path.is_dir() {
            gather(&path, samples)?;
        } else if is_stream || (1..=MOST_SAMPLE_BYTES).contains(&path.metadata()?.len()) {
            samples.push(path);
        }
    }
    Ok(())
}

/// The damaged copy keeps the sample's name, by which some formats are placed.
fn beside_samples(scratch: &Path, samples: Vec<PathBuf>) -> Case {
    let folder = scratch.join("case");
    fs::create_dir(&folder).expect(WRITABLE);
    Box::new(move |random| {
        let sample = &samples[random.usize(..samples.len())];
        let damaged = folder.join(sample.file_name().expect("a sample is a file"));
        fs::write(&damaged, mutate(random, &fs::read(sample).expect(WRITABLE))).expect(WRITABLE);
        let is_compared = compare_either_way(random, [sample, &damaged]);
        fs::remove_file(damaged).expect(WRITABLE);
        is_compared
    })
}

fn compare_either_way(random: &mut Rng, mut sides: [&Path; 2]) -> bool {
    random.shuffle(&mut sides);
    compare(sides[0], sides[1], &CompareOptions::default()).map(|comparison| comparison.to_string()).is_ok()
}

mod comparing;
mod events;
mod files;
mod firestaff;
mod logs;
mod peers;
mod recording;

use std::fs;
use std::path::{Path, PathBuf};

use undercroft::{Event, MachineKind, Options, Session, Source};
use undercroft_trace::*;

/// Sums 5 down to 1 in a routine, stores the sum, fills memory with it, writes the OPL2, and exits.
#[rustfmt::skip]
const SUM: &[u8] = &[
    0xB9, 0x05, 0x00,       // 100 mov cx,5
    0x51,                   // 103 push cx
    0xE8, 0x1F, 0x00,       // 104 call 126
    0x59,                   // 107 pop cx
    0xA3, 0x00, 0x02,       // 108 mov [200],ax
    0xBF, 0x00, 0x03,       // 10B mov di,300
    0xF3, 0xAA,             // 10E rep stosb
    0xBA, 0x88, 0x03,       // 110 mov dx,388
    0xB0, 0xB0, 0xEE,       // 113 mov al,B0; out dx,al
    0x42, 0xB0, 0x21, 0xEE, // 116 inc dx; mov al,21; out dx,al
    0xB8, 0x00, 0x4C,       // 11A mov ax,4C00
    0xCD, 0x21,             // 11D int 21
    0, 0, 0, 0, 0, 0, 0,
    0x31, 0xC0,             // 126 xor ax,ax
    0x01, 0xC8,             // 128 add ax,cx
    0xE2, 0xFC,             // 12A loop 128
    0xC3,                   // 12C ret
];

undercroft_system::scratch!(Desk);

impl Desk {
    /// A program whose PSP is at segment 1000.
    fn com(&self, folder: &str, code: &[u8]) -> Options {
        let mut options = media(&self.write(&format!("{folder}/SUM.COM"), code));
        options.settings.set("load-segment", "1010");
        options
    }

    fn record(&self, name: &str, options: Options, selection: &Selection) -> PathBuf {
        assert_eq!(self.try_record(name, options, selection).unwrap().unmet, None);
        self.path(name)
    }

    fn try_record(&self, name: &str, options: Options, selection: &Selection) -> undercroft::Result<Summary> {
        let mut session = Session::start(options)?;
        let mut recording = Recording::start(&mut session, selection, &ViewOptions::default(), &self.path(name))?;
        while !matches!(recording.step(&mut session)?, Event::Ended(_)) {}
        recording.finish()
    }
}

fn media(path: &Path) -> Options {
    Options { source: Source::Media(vec![path.into()]), ..Options::default() }
}

fn demo(kind: MachineKind, frames: u64) -> Options {
    Options { source: Source::Demo(kind), frames: Some(frames), ..Options::default() }
}

fn of(what: &[Kind]) -> Selection {
    Selection { what: what.into(), ..Selection::default() }
}

fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    path.exists().then_some(path).or_else(|| {
        eprintln!("skipped: ../shared/{name} is missing");
        None
    })
}

/// Every record, and the flaw.
fn read(path: &Path) -> (Vec<Record>, Option<String>) {
    let (mut trace, mut records, mut record) = (Trace::open(path).unwrap(), Vec::new(), Record::default());
    while trace.read(&mut record).unwrap() {
        records.push(record.clone());
    }
    (records, trace.facts().flaw.clone())
}

fn events(path: &Path) -> Vec<undercroft_trace::Event> {
    read(path)
        .0
        .into_iter()
        .filter_map(|record| if let Body::Event(event) = record.body { Some(event) } else { None })
        .collect()
}

fn shown(path: &Path, format: &str) -> String {
    let style = ViewOptions { format: Some(format.into()), ..ViewOptions::default() }.style(None).unwrap();
    let mut bytes = Vec::new();
    show(Trace::open(path).unwrap(), style, None, &[], None, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn compared(a: &Path, b: &Path) -> Comparison {
    compare(a, b, &CompareOptions::default()).unwrap()
}

#[track_caller]
fn is(comparison: Comparison, verdict: Verdict) -> Comparison {
    assert_eq!(comparison.verdict, verdict, "{comparison}");
    comparison
}

/// B's place, and each field that differs.
#[track_caller]
fn parting(comparison: Comparison) -> String {
    let divergence = is(comparison, Verdict::Different).divergence.unwrap();
    let fields =
        divergence.fields.iter().map(|field| format!(" {}={}/{}", field.name, field.values[0], field.values[1]));
    format!("{}:{}", divergence.sides[1].place, fields.collect::<String>())
}

/// With something replaced in the line of that number.
fn planted(text: &str, number: usize, old: &str, new: &str) -> String {
    let line = |(line, index): (&str, usize)| {
        assert!(index != number || line.contains(old), "{line}");
        if index == number { line.replacen(old, new, 1) } else { line.into() }
    };
    text.split_inclusive('\n').zip(1..).map(line).collect()
}

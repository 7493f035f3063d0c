mod flaws;
mod layouts;
mod pictures;
mod samples;
mod schedules;
mod search;

use std::path::{Path, PathBuf};

use undercroft::{MachineKind, Options, Source};
use undercroft_captures::{CaptureOptions, CompareOptions, Comparison, Layout, Verdict, capture_run, compare};

/// In mode 13h, paints one more pixel with colour 9 at each timer tick, 89 times a second.
#[rustfmt::skip]
const PAINT: &[u8] = &[
    0xB8, 0x13, 0x00,   // 100: mov ax, 13h
    0xCD, 0x10,         //      int 10h
    0xB8, 0x00, 0xA0,   //      mov ax, 0A000h
    0x8E, 0xC0,         //      mov es, ax
    0x31, 0xFF,         //      xor di, di
    0xB0, 0x34,         //      mov al, 34h
    0xE6, 0x43,         //      out 43h, al
    0xE6, 0x40,         //      out 40h, al
    0xE6, 0x40,         //      out 40h, al
    0xF4,               // 114: hlt
    0xB0, 0x09,         //      mov al, 9
    0xAA,               // 117: stosb
    0xEB, 0xFA,         // 118: jmp 114
];

undercroft_system::scratch!(Bench);

impl Bench {
    fn paint(&self, frames: u64) -> Options {
        let source = Source::Media(vec![self.write("game/PAINT.COM", PAINT)]);
        Options { source, frames: Some(frames), ..Options::default() }
    }

    #[track_caller]
    fn capture(&self, name: &str, run: Options, options: CaptureOptions) -> PathBuf {
        assert_eq!(capture_run(run, &self.path(name), &options, &mut ()).unwrap(), undercroft::Verdict::Done);
        self.path(name)
    }
}

fn demo(machine: MachineKind, frames: u64) -> Options {
    Options { source: Source::Demo(machine), frames: Some(frames), ..Options::default() }
}

fn layout(layout: Layout) -> CaptureOptions {
    CaptureOptions { layout, ..CaptureOptions::default() }
}

fn plain(a: &Path, b: &Path) -> Comparison {
    compare(a, b, &CompareOptions::default()).unwrap()
}

#[track_caller]
fn says(comparison: &Comparison, verdict: Verdict, words: &str) {
    assert!(comparison.verdict == verdict && comparison.to_string().contains(words), "no `{words}` in:\n{comparison}");
}

/// None, with a word on stderr, if the shared samples are not there.
fn sample(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/captures").join(name);
    if !path.exists() {
        eprintln!("skipped: {} is not there", path.display());
    }
    path.exists().then_some(path)
}

//! What a comparison found. It serialises as `--json` prints it, and displays as the plain report.

mod html;
mod text;

use serde::Serialize;
use undercroft::Frame;
use undercroft_trace::Verdict;

use crate::Region;

/// Of each kind of difference in one part. The counts are of all.
pub(crate) const MOST_LISTED: usize = 1000;

#[derive(Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    pub sides: [Side; 2],
    /// Where a run came nearest to the capture.
    pub best: Option<Best>,
    pub parts: Vec<Part>,
    /// Why a side cannot be trusted to be whole. With any, the verdict is never equal.
    pub flaws: Vec<String>,
    /// The allowances that were made.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Side {
    pub path: String,
    pub format: String,
}

#[derive(Serialize)]
pub struct Best {
    /// Since power-on.
    pub frame: u64,
    pub cycle: u64,
    pub is_within_frame: bool,
    pub frames_searched: u64,
}

#[derive(Serialize)]
pub struct Part {
    pub name: String,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    Picture(Pictures),
    Memory(Memory),
    Entries(Entries),
    Trace(Box<undercroft_trace::Comparison>),
    /// The two cannot be laid side by side.
    Unlike {
        reason: String,
    },
}

#[derive(Serialize)]
pub struct Pictures {
    pub size: [usize; 2],
    pub regions: Vec<Figures>,
    /// A, B, and where they differ.
    #[serde(skip)]
    pub(crate) views: Option<[Frame; 3]>,
}

/// Under Firestaff's names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    #[serde(flatten)]
    pub region: Region,
    pub differing_pixels: usize,
    pub total_pixels: usize,
    pub difference_percent: f64,
    pub mean_absolute_error: f64,
    pub largest_channel_difference: u8,
    /// Not wholly opaque on one side.
    pub ignored_pixels: usize,
    pub first: Option<Pixel>,
    /// X, Y, width and height of the smallest rectangle that holds the differences.
    pub bounds: Option<[usize; 4]>,
    pub mask_path: Option<String>,
}

#[derive(Serialize)]
pub struct Pixel {
    pub x: usize,
    pub y: usize,
    pub colours: [String; 2],
}

/// The ranges are those of the first record in which this memory differs.
#[derive(Default, Serialize)]
pub struct Memory {
    pub compared_bytes: usize,
    pub differing_bytes: usize,
    pub range_count: usize,
    pub ranges: Vec<Changed>,
    /// Whether addresses are on the bus, rather than offsets.
    pub is_placed: bool,
    pub frames: [Option<u64>; 2],
    pub records: u64,
    pub differing_records: u64,
}

/// Neighbouring bytes that differ, all in one symbol or in none.
#[derive(Serialize)]
pub struct Changed {
    pub address: u64,
    pub length: usize,
    pub symbol: Option<String>,
    /// The first few, in hexadecimal.
    pub bytes: [String; 2],
}

/// Commands, rows, lines or values.
#[derive(Serialize)]
pub struct Entries {
    pub unit: &'static str,
    pub compared: u64,
    pub differing: u64,
    pub mismatches: Vec<Mismatch>,
}

#[derive(Serialize)]
pub struct Mismatch {
    pub place: String,
    /// None where a side has nothing.
    pub values: [Option<String>; 2],
}

impl Entries {
    pub(crate) fn new(unit: &'static str) -> Self {
        Self { unit, compared: 0, differing: 0, mismatches: Vec::new() }
    }

    /// Counts one entry, which agrees if it has no mismatches.
    pub(crate) fn add(&mut self, mismatches: impl IntoIterator<Item = Mismatch>) {
        let mut mismatches = mismatches.into_iter().peekable();
        self.compared += 1;
        self.differing += u64::from(mismatches.peek().is_some());
        self.mismatches.extend(mismatches.take(MOST_LISTED - self.mismatches.len()));
    }
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        let (differs, is_empty) = match self {
            Self::Picture(Pictures { regions, .. }) => (
                regions.iter().any(|region| region.differing_pixels > 0),
                regions.iter().any(|region| region.ignored_pixels == region.total_pixels),
            ),
            Self::Memory(memory) => (memory.differing_records > 0, memory.compared_bytes == 0),
            Self::Entries(entries) => (entries.differing > 0, entries.compared == 0),
            Self::Trace(trace) => (trace.verdict == Verdict::Different, trace.verdict == Verdict::Incomplete),
            Self::Unlike { .. } => (true, false),
        };
        verdict(differs, is_empty)
    }
}

pub(crate) fn verdict(differs: bool, is_flawed: bool) -> Verdict {
    match (differs, is_flawed) {
        (true, _) => Verdict::Different,
        (false, true) => Verdict::Incomplete,
        (false, false) => Verdict::Equal,
    }
}

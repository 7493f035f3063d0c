//! Captures of a machine at one instant, in our layout or in those of Firestaff's and OpenCaptive's tools, and the
//! comparison of any two. `docs/captures.md` describes the formats.

mod capture;
mod compare;
mod keys;
mod paired;
mod picture;
mod read;
mod receipt;
mod report;
mod vdp1;
mod write;

pub use compare::{CompareOptions, compare, compare_against, compare_pairs};
pub use picture::{Region, crop, open as open_picture};
pub use read::Format;
pub use report::{Best, Changed, Comparison, Entries, Figures, Finding, Memory, Mismatch, Part, Pictures, Pixel, Side};
pub use undercroft_trace::Verdict;
pub use write::{CaptureOptions, Layout, capture_now, capture_run};

/// Hears what the user should be told during a run, and after each frame says whether to go on.
pub trait Attendant {
    fn tell(&mut self, _note: &str) {}

    fn wants_more(&mut self) -> bool {
        true
    }
}

/// Nobody is watching.
impl Attendant for () {}

//! The report in words.

use std::fmt::{self, Display, Formatter};

use undercroft_trace::Verdict;

use super::{Best, Changed, Comparison, Figures, Finding, Memory, Mismatch};

const MOST_SHOWN: usize = 12;

pub(super) fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Equal => "equal",
        Verdict::Different => "different",
        Verdict::Incomplete => "incomplete",
    }
}

impl Display for Comparison {
    fn fmt(&self, to: &mut Formatter) -> fmt::Result {
        for (letter, side) in ["A", "B"].iter().zip(&self.sides) {
            writeln!(to, "{letter}: {} ({})", side.path, side.format)?;
        }
        self.best.iter().try_for_each(|best| writeln!(to, "{best}"))?;
        for part in &self.parts {
            if let Finding::Trace(trace) = &part.finding {
                writeln!(to, "{}: {}", part.name, trace.to_string().trim_end())?;
                continue;
            }
            part.finding.summary().iter().try_for_each(|line| writeln!(to, "{}: {line}", part.name))?;
            let details = part.finding.details();
            for [place, a, b] in details.iter().take(MOST_SHOWN) {
                writeln!(to, "  {place}: {a} > {b}")?;
            }
            if details.len() > MOST_SHOWN {
                writeln!(to, "  and more, which --json and --html list")?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(to, "note: {note}"))?;
        self.flaws.iter().try_for_each(|flaw| writeln!(to, "flaw: {flaw}"))?;
        writeln!(to, "{}", word(self.verdict))
    }
}

impl Display for Best {
    fn fmt(&self, to: &mut Formatter) -> fmt::Result {
        let Self { frame, cycle, frames_searched, .. } = self;
        let place = if self.is_within_frame { "after" } else { "at" };
        write!(to, "best match: {place} frame {frame} (cycle {cycle}), of {frames_searched} frames searched")
    }
}

impl Finding {
    pub(super) fn summary(&self) -> Vec<String> {
        match self {
            Self::Picture(pictures) => pictures.regions.iter().map(Figures::to_string).collect(),
            Self::Memory(memory) => vec![memory.to_string()],
            Self::Entries(entries) => {
                vec![format!("{} of {} {} differ", entries.differing, entries.compared, entries.unit)]
            }
            Self::Trace(trace) => [&trace.summary].into_iter().chain(&trace.notes).cloned().collect(),
            Self::Unlike { reason } => vec![reason.clone()],
        }
    }

    /// A place, and what A and B have there.
    pub(super) fn details(&self) -> Vec<[String; 3]> {
        let row = |place, [a, b]: [String; 2]| [place, a, b];
        match self {
            Self::Picture(pictures) => {
                let firsts = pictures.regions.iter().filter_map(|region| region.first.as_ref());
                firsts.map(|pixel| row(format!("first at {},{}", pixel.x, pixel.y), pixel.colours.clone())).collect()
            }
            Self::Memory(memory) => {
                memory.ranges.iter().map(|range| row(range.place(memory.is_placed), range.bytes.clone())).collect()
            }
            Self::Entries(entries) => {
                let shown = |value: Option<String>| value.unwrap_or("(nothing)".into());
                let detail = |Mismatch { place, values }: &Mismatch| row(place.clone(), values.clone().map(shown));
                entries.mismatches.iter().map(detail).collect()
            }
            Self::Trace(trace) => {
                let fields = trace.divergence.iter().flat_map(|divergence| &divergence.fields);
                fields.map(|field| row(field.name.clone(), field.values.clone())).collect()
            }
            Self::Unlike { .. } => Vec::new(),
        }
    }
}

impl Display for Figures {
    fn fmt(&self, to: &mut Formatter) -> fmt::Result {
        write!(to, "{}: {} of {} pixels differ", self.region, self.differing_pixels, self.total_pixels)?;
        if let Some([x, y, width, height]) = self.bounds {
            write!(to, " ({:.4}%), within {x},{y},{width},{height}", self.difference_percent)?;
        }
        if self.largest_channel_difference > 0 {
            let (mean, largest) = (self.mean_absolute_error, self.largest_channel_difference);
            write!(to, "; mean error {mean:.3}, largest {largest}")?;
        }
        if self.ignored_pixels > 0 {
            write!(to, "; {} that are not opaque were ignored", self.ignored_pixels)?;
        }
        Ok(())
    }
}

impl Display for Memory {
    fn fmt(&self, to: &mut Formatter) -> fmt::Result {
        if self.records > 1 {
            write!(to, "{} of {} records differ", self.differing_records, self.records)?;
            if self.differing_records == 0 {
                return Ok(());
            }
            let [a, b] = self.frames.map(Option::unwrap_or_default);
            write!(to, "; first A's frame {a} and B's {b}, where ")?;
        }
        write!(to, "{} of {} bytes differ", self.differing_bytes, self.compared_bytes)?;
        if self.range_count > 1 {
            write!(to, ", in {} ranges", self.range_count)?;
        }
        Ok(())
    }
}

impl Changed {
    fn place(&self, is_placed: bool) -> String {
        let kind = if is_placed { "" } else { "offset " };
        let symbol = self.symbol.as_ref().map_or_else(String::new, |symbol| format!(" <{symbol}>"));
        let length = if self.length > 1 { format!(", {} bytes", self.length) } else { String::new() };
        format!("{kind}0x{:05X}{symbol}{length}", self.address)
    }
}

//! Cue sheets: text that says where in one or more files each track's indexes begin.
//!
//! `INDEX` times count from the start of the current `FILE`, and `PREGAP` and `POSTGAP` are gaps that no file holds.

use unicode_normalization::UnicodeNormalization;

use super::layout::{Layout, Run, Storage};
use super::{Mode, files_in};
use crate::store::Store;
use crate::{File, FormatError, Node, Result, Tree};

const MOST_SHEET_BYTES: u64 = 1 << 20;
const MOST_FILES: usize = 200;
/// Commands that say nothing about where sectors are.
const REMARKS: [&str; 8] = ["REM", "CATALOG", "FLAGS", "ISRC", "TITLE", "PERFORMER", "SONGWRITER", "CDTEXTFILE"];
const COMPRESSED_AUDIO: [&[u8]; 5] = [b"ID3", b"OggS", b"fLaC", b"MAC ", b"FORM"];

pub(super) fn may_start(head: &[u8]) -> bool {
    commands(&encoding_rs::UTF_8.decode(head).0).any(|(_, command, _)| command == "FILE" || command == "REM")
}

/// The text of a file, if it is a cue sheet.
pub(super) fn text_of(file: &File, folder: &Tree) -> Option<String> {
    let is_likely = file.size() <= MOST_SHEET_BYTES && may_start(&file.head().ok()?);
    let bytes = is_likely.then(|| file.contents())?.ok()?;
    // In Shift-JIS, part of a character can pass for a letter or a backslash, so a name cannot be matched without it.
    let japanese = encoding_rs::SHIFT_JIS.decode(&bytes).0;
    let is_there = |name: &str| files_in(folder).any(|(other, _)| comparable(other) == comparable(name));
    let names = commands(&japanese).filter(|(_, command, _)| command == "FILE").map(|(.., rest)| split_file(rest).0);
    let is_japanese = names.map(base_name).find(|name| !name.is_ascii()).is_some_and(is_there);
    let text = if is_japanese { japanese } else { encoding_rs::UTF_8.decode(&bytes).0 };
    let has = |wanted: &str| commands(&text).any(|(_, command, _)| command == wanted);
    // A data track could hold the words too.
    (has("FILE") && has("TRACK") && Storage::of_data_track(&Store::in_memory(bytes.clone())).is_none())
        .then(|| text.to_string())
}

pub(super) fn sheet_that_names<'a>(folder: &'a Tree, name: &str) -> Option<&'a str> {
    let names_it = |&(sheet, file): &(&str, &File)| {
        let text = text_of(file, folder).unwrap_or_default();
        let first = commands(&text).find(|(_, command, _)| command == "FILE");
        first.and_then(|(.., rest)| find_name(folder, base_name(split_file(rest).0), Some(sheet))) == Some(name)
    };
    files_in(folder).find(names_it).map(|(sheet, _)| sheet)
}

/// Each line's number, its command in capitals, and the rest. DOS ends a text with Ctrl-Z.
fn commands(text: &str) -> impl Iterator<Item = (usize, String, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    lines.filter_map(|(line, number)| {
        let line =
            line.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\x1A' | '\u{FEFF}'));
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        (!line.is_empty()).then(|| (number, command.to_uppercase(), rest.trim()))
    })
}

/// A `FILE` command's path, quoted or not, and its type.
fn split_file(rest: &str) -> (&str, &str) {
    let quoted = rest.strip_prefix('"').and_then(|rest| rest.rsplit_once('"'));
    let (path, kind) = quoted.or_else(|| rest.rsplit_once(char::is_whitespace)).unwrap_or((rest, ""));
    (path.trim(), kind.trim())
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A name's stem and its ending, as they compare on any host.
fn comparable(name: &str) -> (String, String) {
    let name = name.nfc().collect::<String>().to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    (stem.to_owned(), ending.to_owned())
}

/// Sheets keep the letter case and the code page of the machine that wrote them. People also rename a sheet and its
/// only file together, and leave the old name inside: `sheet` is given where that may be so.
fn find_name<'a>(folder: &'a Tree, name: &str, sheet: Option<&str>) -> Option<&'a str> {
    let only =
        |fits: &dyn Fn(&str) -> bool| match files_in(folder).filter(|(other, _)| fits(other)).collect::<Vec<_>>()[..] {
            [(only, _)] => Some(only),
            _ => None,
        };
    let ascii = |name: &str| name.nfc().filter(char::is_ascii).collect::<String>().to_lowercase();
    let (wanted, renamed) = (comparable(name), sheet.map(|sheet| (comparable(sheet).0, comparable(name).1)));
    (folder.entry(name).map(|(found, _)| found))
        .or_else(|| only(&|other| comparable(other) == wanted))
        .or_else(|| only(&|other| !name.is_ascii() && !other.is_ascii() && ascii(other) == ascii(name)))
        .or_else(|| only(&|other| Some(other) != sheet && Some(comparable(other)) == renamed))
}

/// The path may be another machine's.
fn find_file(folder: &Tree, path: &str, sheet: Option<&str>) -> Result<File> {
    let name = base_name(path);
    match folder.find(&path.replace('\\', "/")).or_else(|| folder.find(find_name(folder, name, sheet)?)) {
        Some(Node::File(file)) => Ok(file),
        _ => Err(FormatError(format!("{name:?} is not in the cue sheet's folder"))),
    }
}

/// The part of a file that holds sectors.
struct Source {
    label: String,
    store: Store,
    start: u64,
    big_endian: bool,
}

impl Source {
    fn open(folder: &Tree, rest: &str, sheet: Option<&str>) -> Result<Self> {
        let (path, kind) = split_file(rest);
        let refuse = |cause: &dyn std::fmt::Display| FormatError::new(cause).about(base_name(path));
        let file = find_file(folder, path, sheet)?;
        let (label, mut store) = (file.label().to_owned(), file.store()?);
        if store.has(0, b"RIFF") && store.has(8, b"WAVE") {
            let wave = hound::WavReader::new(store.reader()).map_err(|error| refuse(&error))?;
            let (spec, bytes) = (wave.spec(), u64::from(wave.len()) * 2);
            if (spec.channels, spec.sample_rate, spec.bits_per_sample) != (2, 44_100, 16) {
                return Err(refuse(&"a WAV track must be 16-bit stereo at 44,100 Hz"));
            }
            let start = wave.into_inner().position;
            store.size = store.size.min(start + bytes);
            return Ok(Self { label, store, start, big_endian: false });
        }
        if comparable(path).1 == "mp3" || COMPRESSED_AUDIO.iter().any(|mark| store.has(0, mark)) {
            return Err(refuse(&"audio tracks must be BIN or WAV: convert it to WAV"));
        }
        Ok(Self { label, store, start: 0, big_endian: kind.eq_ignore_ascii_case("MOTOROLA") })
    }
}

struct Index {
    number: u8,
    source: usize,
    sector: u64,
}

struct Entry {
    storage: Storage,
    pregap: u64,
    postgap: u64,
    indexes: Vec<Index>,
}

#[derive(Default)]
struct Sheet {
    sources: Vec<Source>,
    tracks: Vec<Entry>,
    /// Where the current file's last index is.
    last_sector: Option<u64>,
}

impl Sheet {
    fn obey(&mut self, command: &str, rest: &str, folder: &Tree, sheet: Option<&str>) -> Result<()> {
        let words: Vec<_> = rest.split_whitespace().collect();
        let track_number = self.tracks.len() + 1;
        match (command, &words[..], self.tracks.last_mut(), self.sources.len().checked_sub(1)) {
            ("FILE", [_, ..], ..) if self.sources.len() < MOST_FILES => {
                self.sources.push(Source::open(folder, rest, sheet)?);
                self.last_sector = None;
            }
            ("TRACK", [number, kind], _, Some(source)) => {
                if number.parse() != Ok(track_number) {
                    return Err(FormatError(format!("track {number} stands where track {track_number} should")));
                }
                let mut storage = Storage::named(kind)?;
                // Sheets written by hand often misstate a data file's sector size.
                if storage.mode != Mode::Audio && self.last_sector.is_none() {
                    let found = Storage::of_data_track(&self.sources[source].store);
                    storage = found.filter(|found| found.size != storage.size).unwrap_or(storage);
                }
                self.tracks.push(Entry { storage, pregap: 0, postgap: 0, indexes: Vec::new() });
            }
            ("PREGAP", [time], Some(track), _) => track.pregap = sectors(time)?,
            ("POSTGAP", [time], Some(track), _) => track.postgap = sectors(time)?,
            ("INDEX", [number, time], Some(track), Some(source)) => {
                let (number, sector) = (number.parse().map_err(FormatError::new)?, sectors(time)?);
                if Some(sector) < self.last_sector || track.indexes.last().is_some_and(|last| last.number >= number) {
                    return Err(FormatError::new("this index is out of order"));
                }
                if self.last_sector.replace(sector).is_none() && sector > 0 {
                    let number = track.indexes.last().map_or(0, |last| last.number);
                    track.indexes.push(Index { number, source, sector: 0 });
                }
                track.indexes.push(Index { number, source, sector });
            }
            _ if REMARKS.contains(&command) || command.starts_with([';', '#', '/']) => {}
            _ => return Err(FormatError(format!("{:?} makes no sense here", format!("{command} {rest}").trim()))),
        }
        Ok(())
    }

    fn lay_out(&self) -> Result<Layout> {
        let (mut layout, mut offset) = (Layout::default(), 0);
        let mut following = self.tracks.iter().flat_map(|track| &track.indexes).skip(1);
        for (track, number) in self.tracks.iter().zip(1..) {
            let Some(first) = track.indexes.iter().position(|index| index.number == 1) else {
                return Err(FormatError(format!("track {number} has no INDEX 01")));
            };
            let Storage { mode, size } = track.storage;
            layout.begin_track(mode);
            layout.add(track.pregap, None)?;
            for (position, index) in track.indexes.iter().enumerate() {
                let Source { store, start, big_endian, .. } = &self.sources[index.source];
                if index.sector == 0 {
                    offset = *start;
                }
                let left = store.size.saturating_sub(offset).div_ceil(size as u64);
                let next = following.next().filter(|next| next.source == index.source);
                let sectors = next.map_or(left, |next| next.sector - index.sector);
                if sectors > left {
                    return Err(FormatError(format!("truncated: the file ends within track {number}")));
                }
                if position == first {
                    layout.end_pregap();
                }
                let run = Run { store: store.clone(), offset, stride: size, size, big_endian: *big_endian };
                layout.add(sectors, Some(run))?;
                offset += sectors * size as u64;
            }
            layout.add(track.postgap, None)?;
        }
        layout.files = self.sources.iter().map(|source| source.label.clone()).collect();
        Ok(layout)
    }
}

pub(super) fn lay_out(name: &str, text: &str, folder: &Tree) -> Result<Layout> {
    let mut sheet = Sheet::default();
    let has_one_file = commands(text).filter(|(_, command, _)| command == "FILE").count() == 1;
    for (line, command, rest) in commands(text) {
        sheet
            .obey(&command, rest, folder, has_one_file.then_some(name))
            .map_err(|error| error.about(format_args!("line {line}")))?;
    }
    sheet.lay_out()
}

fn sectors(time: &str) -> Result<u64> {
    match time.split(':').map(|part| part.parse::<u16>().ok().map(u64::from)).collect::<Vec<_>>()[..] {
        [Some(minutes), Some(seconds @ ..60), Some(frames @ ..75)] => Ok((minutes * 60 + seconds) * 75 + frames),
        _ => Err(FormatError(format!("{time:?} is not minutes:seconds:frames"))),
    }
}

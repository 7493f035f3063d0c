//! MAME's CHD: compressed hunks of frames, each a sector and its subcode, and a line of metadata for each track.

use std::io;

use chd::Chd;
use chd::header::Header;
use chd::map::{CompressionTypeLegacy, CompressionTypeV5, MapEntry};
use chd::metadata::MetadataTag;

use super::layout::{Layout, MOST_SECTORS, Run, Storage};
use crate::guard::survive;
use crate::store::{Reader, Store};
use crate::{FormatError, Result};

pub(super) const MAGIC: &[u8] = b"MComprHD";
const FRAME_SIZE: usize = 2448;
/// Each track is padded to a multiple of this many frames.
const TRACK_ALIGNMENT: u64 = 4;
const MOST_HUNK_BYTES: u32 = 1 << 20;
const MOST_MAP_BYTES: u64 = 64 << 20;
const MOST_METADATA: usize = 256;
const TRACK_TAGS: [u32; 2] = [u32::from_be_bytes(*b"CHT2"), u32::from_be_bytes(*b"CHTR")];

pub(super) fn lay_out(file: Store) -> Result<Layout> {
    let header = guarded(|| Header::try_read_header(&mut file.reader()))?;
    if header.has_parent() {
        return Err(FormatError::new("this CHD holds only differences from another: merge them with chdman"));
    }
    let hunk_size = header.hunk_size();
    if header.hunk_count() > MOST_SECTORS || !(FRAME_SIZE as u32..=MOST_HUNK_BYTES).contains(&hunk_size) {
        return Err(FormatError::new("this CHD is not of a compact disc"));
    }
    if packed_map_bytes(&header, &file) > file.size.min(MOST_MAP_BYTES) {
        return Err(damaged("its map is too large"));
    }
    let mut chd = guarded(|| Chd::open(file.reader(), None))?;
    let entries: Vec<_> = guarded(|| chd.metadata_refs().take(MOST_METADATA).collect())?;
    let mut hunks = Hunks { chd, held: None, bytes: vec![0; hunk_size as usize], packed: Vec::new() };
    let store = Store::new(header.logical_bytes(), move |offset, bytes| hunks.read(offset, bytes));
    let (mut layout, mut frame) = (Layout::default(), 0);
    for entry in entries.iter().filter(|entry| TRACK_TAGS.contains(&entry.metatag())) {
        let line = guarded(|| entry.read(&mut file.reader()))?.value;
        frame += add_track(&mut layout, &String::from_utf8_lossy(&line), &store, frame)?;
    }
    Ok(layout)
}

/// The library sets aside as much as the file says.
fn packed_map_bytes(header: &Header, file: &Store) -> u64 {
    let mut length = [0; 4];
    match header {
        Header::V5Header(v5) if header.is_compressed() && file.read(v5.map_offset, &mut length).is_ok() => {
            u32::from_be_bytes(length).into()
        }
        _ => 0,
    }
}

/// Gives how many frames the track takes in the store.
fn add_track(layout: &mut Layout, line: &str, store: &Store, frame: u64) -> Result<u64> {
    let field = |name: &str| line.split([' ', '\0']).find_map(|field| field.strip_prefix(name)).unwrap_or("0");
    let count = |name: &str| field(name).parse::<u32>().map(u64::from).map_err(damaged);
    let Storage { mode, size } = Storage::named(field("TYPE:"))?;
    let (frames, pregap) = (count("FRAMES:")?, count("PREGAP:")?);
    let stored_pregap = if field("PGTYPE:").starts_with('V') { pregap.min(frames) } else { 0 };
    if (frame + frames) * FRAME_SIZE as u64 > store.size {
        return Err(damaged("a track lies past its end"));
    }
    let run = |frame: u64| {
        let offset = frame * FRAME_SIZE as u64;
        Some(Run { store: store.clone(), offset, stride: FRAME_SIZE, size, big_endian: true })
    };
    layout.begin_track(mode);
    layout.add(pregap - stored_pregap, None)?;
    layout.add(stored_pregap, run(frame))?;
    layout.end_pregap();
    layout.add(frames - stored_pregap, run(frame + stored_pregap))?;
    layout.add(count("POSTGAP:")?, None)?;
    Ok(frames.next_multiple_of(TRACK_ALIGNMENT))
}

struct Hunks {
    chd: Chd<Reader>,
    /// Which hunk `bytes` is.
    held: Option<u32>,
    bytes: Vec<u8>,
    packed: Vec<u8>,
}

impl Hunks {
    fn read(&mut self, mut offset: u64, mut bytes: &mut [u8]) -> io::Result<()> {
        let size = self.bytes.len() as u64;
        while !bytes.is_empty() {
            self.unpack((offset / size) as u32).map_err(io::Error::other)?;
            offset += io::Write::write(&mut bytes, &self.bytes[(offset % size) as usize..])? as u64;
        }
        Ok(())
    }

    fn unpack(&mut self, hunk: u32) -> Result<()> {
        if self.held.take() != Some(hunk) {
            // The library would follow a ring of copies until the stack ran out.
            if self.original_of(hunk).and_then(|original| self.original_of(original)).is_some() {
                return Err(damaged("a hunk is a copy of a copy"));
            }
            guarded(|| self.chd.hunk(hunk)?.read_hunk_in(&mut self.packed, &mut self.bytes))?;
        }
        self.held = Some(hunk);
        Ok(())
    }

    fn original_of(&self, hunk: u32) -> Option<u32> {
        match self.chd.map().get_entry(hunk as usize)? {
            MapEntry::V5Compressed(entry) if matches!(entry.hunk_type(), Ok(CompressionTypeV5::CompressionSelf)) => {
                Some(entry.block_offset() as u32)
            }
            MapEntry::LegacyEntry(entry) if matches!(entry.hunk_type(), Ok(CompressionTypeLegacy::SelfHunk)) => {
                Some(entry.block_offset() as u32)
            }
            _ => None,
        }
    }
}

fn guarded<T>(call: impl FnOnce() -> chd::Result<T>) -> Result<T> {
    survive(call).unwrap_or(Err(chd::Error::InvalidData)).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> FormatError {
    FormatError(format!("damaged or truncated CHD: {cause}"))
}

//! What a file is, from its content. Only COM files, batch files and ADFs that have no mark go by their names.

use serde::{Deserialize, Serialize};

use crate::amiga_disk;
use crate::atari_disk::Format;
use crate::dos_program::MOST_COM_BYTES;
use crate::hunk::Executable;
use crate::{Bpb, DIRECTORY_ENTRY_SIZE, FormatError, Geometry, Mz, Prg, SECTOR_SIZE};

/// No floppy image is larger, even with an STX's track images.
pub(crate) const MOST_DISK_BYTES: usize = 8 << 20;
const PC_BOOT_SIGNATURE: [u8; 2] = [0x55, 0xAA];
const ATARI_EXECUTABLE_SUM: u16 = 0x1234;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Platform {
    Pc,
    St,
    Amiga,
    Saturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[strum(serialize = "zip archive")]
    Zip,
    #[strum(serialize = "gzip file")]
    Gzip,
    #[strum(serialize = "7z archive")]
    SevenZip,
    #[strum(serialize = "DOS EXE program")]
    Mz,
    #[strum(serialize = "DOS COM program")]
    Com,
    #[strum(serialize = "DOS batch file")]
    Batch,
    #[strum(serialize = "Atari ST program")]
    Prg,
    #[strum(serialize = "PC floppy image")]
    PcFloppy,
    #[strum(serialize = "plain ST floppy image")]
    St,
    #[strum(serialize = "MSA floppy image")]
    Msa,
    #[strum(serialize = "STX floppy image")]
    Stx,
    #[strum(serialize = "AmigaDOS program")]
    Hunk,
    #[strum(serialize = "ADF floppy image")]
    Adf,
    #[strum(serialize = "extended ADF floppy image")]
    ExtendedAdf,
    #[strum(serialize = "IPF floppy image")]
    Ipf,
    #[strum(serialize = "SCP flux image")]
    Scp,
}

impl Kind {
    pub fn detect(name: &str, bytes: &[u8]) -> Option<Self> {
        let named = |extension: &str| name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(extension));
        let (floppy, atari) = (raw_floppy(bytes), Format::detect(bytes));
        let amiga = amiga_disk::Format::detect(bytes);
        Some(match bytes {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0x1F, 0x8B, 8, ..] => Self::Gzip,
            [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Self::SevenZip,
            _ if atari == Some(Format::Stx) => Self::Stx,
            _ if atari == Some(Format::Msa) => Self::Msa,
            _ if amiga == Some(amiga_disk::Format::Adf) => Self::Adf,
            _ if amiga == Some(amiga_disk::Format::ExtendedAdf) => Self::ExtendedAdf,
            _ if amiga == Some(amiga_disk::Format::Ipf) => Self::Ipf,
            _ if amiga == Some(amiga_disk::Format::Scp) => Self::Scp,
            _ if Executable::has_magic(bytes) => Self::Hunk,
            // An Amiga game's further disks may have no mark, and an ST disk of 11 sectors has the same size.
            _ if (named("adf") || named("adz")) && amiga_disk::has_adf_size(bytes) => Self::Adf,
            _ if Mz::has_magic(bytes) => Self::Mz,
            // 601A is also a branch that a boot sector may start with.
            _ if Prg::has_magic(bytes)
                && (floppy.is_none() || Bpb::parse(bytes).is_none() && Prg::parse(bytes).is_ok()) =>
            {
                Self::Prg
            }
            _ if named("com") && (bytes.len() <= MOST_COM_BYTES || floppy.is_none()) => Self::Com,
            _ if named("bat") && floppy.is_none() => Self::Batch,
            _ => return floppy,
        })
    }

    /// The machine that it is for; an archive has none.
    pub fn platform(self) -> Option<Platform> {
        match self {
            Self::Zip | Self::Gzip | Self::SevenZip => None,
            Self::Mz | Self::Com | Self::Batch | Self::PcFloppy => Some(Platform::Pc),
            Self::Prg | Self::St | Self::Msa | Self::Stx => Some(Platform::St),
            Self::Hunk | Self::Adf | Self::ExtendedAdf | Self::Ipf | Self::Scp => Some(Platform::Amiga),
        }
    }

    pub fn is_disk(self) -> bool {
        matches!(
            self,
            Self::PcFloppy | Self::St | Self::Msa | Self::Stx | Self::Adf | Self::ExtendedAdf | Self::Ipf | Self::Scp
        )
    }

    /// Whether it can hold bits that read differently each time.
    pub fn holds_weak_bits(self) -> bool {
        matches!(self, Self::Stx | Self::Ipf | Self::Scp)
    }
}

/// Why a file that starts like this cannot be opened, if its format is one that games are often kept in.
pub(crate) fn unsupported(head: &[u8]) -> Option<FormatError> {
    const UNPACK: &str = "unpack it first";
    const MARKS: [(usize, &[u8], &str, &str); 11] = [
        (0, b"Rar!\x1A\x07", "RAR archives", UNPACK),
        (2, b"-lh5-", "LHA archives", UNPACK),
        (257, b"ustar", "tar archives", UNPACK),
        (0, b"\xFD7zXZ\0", "xz files", UNPACK),
        (4, b"1AY&SY", "bzip2 files", UNPACK),
        (0, b"LZX\0", "LZX archives", UNPACK),
        (0, b"DMS!", "DMS archives", "unpack it to an ADF with xdms first"),
        (0, b"HXCPICFE", "HFE images", "convert it to SCP for the Amiga, or STX for the ST"),
        (0, b"ECM\0", "ECM files", "decode it with unecm first"),
        (0, b"MEDIA DESCRIPTOR", "MDS sheets", "convert the disc to CUE and BIN"),
        (0, b"[CloneCD]", "CCD sheets", "convert the disc to CUE and BIN"),
    ];
    let (.., format, advice) =
        MARKS.iter().find(|(at, mark, ..)| head.get(*at..).is_some_and(|rest| rest.starts_with(mark)))?;
    Some(FormatError(format!("{format} are not supported: {advice}")))
}

/// The sum of a sector's big-endian words, less the sum that makes TOS run it: zero for an executable boot sector.
pub fn atari_boot_sum(sector: &[u8]) -> u16 {
    let words = sector.as_chunks().0.iter().map(|word| u16::from_be_bytes(*word));
    words.fold(ATARI_EXECUTABLE_SUM.wrapping_neg(), u16::wrapping_add)
}

/// The two machines' plain images differ only in what is on them, and each can format disks for the other.
fn raw_floppy(bytes: &[u8]) -> Option<Kind> {
    let boot: &[u8; SECTOR_SIZE] = bytes.first_chunk().filter(|_| bytes.len() <= MOST_DISK_BYTES)?;
    let signed = boot.ends_with(&PC_BOOT_SIGNATURE);
    let starts_as_pc = signed || matches!(boot, [0xEB, _, 0x90, ..] | [0xE9, ..]);
    // Both ends of what an ST writes: 40 tracks of 9 sectors, and 86 cylinders of 11.
    let atari_sized = (360..=1892).contains(&(bytes.len() / SECTOR_SIZE));
    let bpb = Bpb::parse(boot);
    if atari_boot_sum(boot) == 0 && (atari_sized && Format::detect(bytes).is_some() || bpb.is_some()) && !signed {
        return Some(Kind::St);
    }
    match bpb {
        Some(bpb) => Some(owner_of_root(bytes, bpb).unwrap_or(if starts_as_pc { Kind::PcFloppy } else { Kind::St })),
        None if signed => Some(Kind::PcFloppy),
        // An ST game's further disks often have no file system at all.
        None if atari_sized && !starts_as_pc && Format::detect(bytes).is_some() && !is_from_dos_1(bytes) => {
            Some(Kind::St)
        }
        None => Geometry::of_size(bytes.len()).map(|_| Kind::PcFloppy),
    }
}

fn is_from_dos_1(bytes: &[u8]) -> bool {
    bytes.get(SECTOR_SIZE..).and_then(Bpb::from_fat).is_some()
}

/// The machine whose programs are in the root folder, if only one's are.
fn owner_of_root(bytes: &[u8], bpb: Bpb) -> Option<Kind> {
    let root = bytes.get(bpb.root_start() as usize * SECTOR_SIZE..)?.chunks_exact(DIRECTORY_ENTRY_SIZE);
    let names = root.take(bpb.root_entries.into()).take_while(|entry| entry[0] != 0).filter(|entry| entry[0] != 0xE5);
    let mut owners = names.filter_map(|entry| match (&entry[..8], &entry[8..11]) {
        (b"AUTO    ", b"   ") | (_, b"PRG" | b"TOS" | b"TTP" | b"ACC") => Some(Kind::St),
        (_, b"EXE" | b"COM" | b"SYS") => Some(Kind::PcFloppy),
        _ => None,
    });
    let first = owners.next()?;
    owners.all(|owner| owner == first).then_some(first)
}

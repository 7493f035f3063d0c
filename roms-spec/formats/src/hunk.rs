//! AmigaDOS executables. A header gives the size of each hunk, which is loaded wherever there is room. Each hunk's code
//! or data follows, with the places in it that take another hunk's address, and perhaps its symbols. Sizes are in longs.

use crate::big_endian::{Reader, put_longs, text};
use crate::{FormatError, Result};

const NAME: u32 = 0x3E8;
const CODE: u32 = 0x3E9;
const DATA: u32 = 0x3EA;
const BSS: u32 = 0x3EB;
const RELOCATIONS: u32 = 0x3EC;
const SYMBOLS: u32 = 0x3F0;
const DEBUG: u32 = 0x3F1;
const END: u32 = 0x3F2;
const HEADER: u32 = 0x3F3;
/// Relocations in words. Kickstart 2.0 took the first number by mistake, and it stayed.
const SHORT_RELOCATIONS: [u32; 2] = [0x3F7, 0x3FC];

const CHIP: u32 = 1 << 30;
const FAST: u32 = 1 << 31;
const WITHOUT_FLAGS: u32 = (1 << 29) - 1;
/// All that a 68000 can address.
const MOST_BYTES: u32 = 1 << 24;
const MOST_HUNKS: u32 = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executable {
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    pub kind: HunkKind,
    pub memory: Memory,
    /// In memory, where zeros follow the bytes.
    pub size: u32,
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// Names and offsets.
    pub symbols: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HunkKind {
    #[default]
    Code,
    Data,
    Bss,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    #[default]
    Any,
    Chip,
    Fast,
}

/// A long that has a hunk's address added to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub target: u32,
}

impl Executable {
    /// The header, with no resident libraries, which no Kickstart since 1.3 takes.
    pub fn has_magic(bytes: &[u8]) -> bool {
        Reader::new("", bytes).longs() == Ok([HEADER, 0])
    }

    /// The hunks that are loaded at the start. Overlays after them are passed over.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !Self::has_magic(bytes) {
            return Err(FormatError::new("not an AmigaDOS program: it does not start with 000003F3"));
        }
        let mut file = Reader::new("the AmigaDOS program", bytes);
        let [_, _, _, first, last] = file.longs()?;
        if last.saturating_sub(first) >= MOST_HUNKS {
            return Err(FormatError(format!("damaged AmigaDOS program: it lists more than {MOST_HUNKS} hunks")));
        }
        let mut hunks: Vec<_> = (first..=last).map(|_| Hunk::declared(&mut file)).collect::<Result<_>>()?;
        for hunk in &mut hunks {
            hunk.read(&mut file)?;
            let is_outside = |place: &Relocation| place.offset.saturating_add(4) > hunk.size || place.target > last;
            if hunk.bytes.len() > hunk.size as usize || hunk.relocations.iter().any(is_outside) {
                return Err(FormatError::new("damaged AmigaDOS program: a hunk or a relocation is out of bounds"));
            }
        }
        Ok(Self { hunks })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut file, count) = (Vec::new(), self.hunks.len() as u32);
        put_longs(&mut file, &[HEADER, 0, count, 0, count.saturating_sub(1)]);
        for hunk in &self.hunks {
            let flags = match hunk.memory {
                Memory::Any => 0,
                Memory::Chip => CHIP,
                Memory::Fast => FAST,
            };
            put_longs(&mut file, &[hunk.size.max(hunk.bytes.len() as u32).div_ceil(4) | flags]);
        }
        self.hunks.iter().for_each(|hunk| hunk.write(&mut file));
        file
    }
}

impl Hunk {
    fn declared(file: &mut Reader) -> Result<Self> {
        let size = file.long()?;
        let memory = match size & (CHIP | FAST) {
            0 => Memory::Any,
            CHIP => Memory::Chip,
            FAST => Memory::Fast,
            // Both say that Exec's own flags follow.
            _ => [Memory::Any, Memory::Chip, Memory::Fast, Memory::Any][(file.long()? >> 1 & 3) as usize],
        };
        match (size & WITHOUT_FLAGS) * 4 {
            size @ ..=MOST_BYTES => Ok(Self { memory, size, ..Self::default() }),
            _ => Err(FormatError::new("the program has a hunk of more than 16 MiB")),
        }
    }

    /// Packers leave out the end marks, so the next hunk or the end of the file will do.
    fn read(&mut self, file: &mut Reader) -> Result<()> {
        let mut has_body = false;
        while !(has_body && file.is_empty()) {
            let before = file.clone();
            match file.long()? & WITHOUT_FLAGS {
                CODE | DATA | BSS if has_body => {
                    *file = before;
                    break;
                }
                END if has_body => break,
                END => {}
                kind @ (CODE | DATA) => {
                    self.kind = if kind == CODE { HunkKind::Code } else { HunkKind::Data };
                    (self.bytes, has_body) = (counted(file)?.to_vec(), true);
                }
                BSS => (self.kind, has_body, _) = (HunkKind::Bss, true, file.long()?),
                RELOCATIONS => _ = self.read_relocations(file, 4)?,
                kind if SHORT_RELOCATIONS.contains(&kind) => {
                    let words = self.read_relocations(file, 2)?;
                    file.take(words % 2 * 2)?;
                }
                SYMBOLS => {
                    while let name @ [_, ..] = counted(file)? {
                        self.symbols.push((text(name).trim_end_matches('\0').into(), file.long()?));
                    }
                }
                NAME | DEBUG => _ = counted(file)?,
                other => return Err(FormatError(format!("the program has a hunk of unknown type {other:X}"))),
            }
        }
        Ok(())
    }

    /// Gives how many numbers it has read.
    fn read_relocations(&mut self, file: &mut Reader, width: usize) -> Result<usize> {
        let mut numbers = 1;
        while let count @ 1.. = file.number(width)? {
            let target = file.number(width)?;
            for _ in 0..count {
                self.relocations.push(Relocation { offset: file.number(width)?, target });
            }
            numbers += count as usize + 2;
        }
        Ok(numbers)
    }

    fn write(&self, file: &mut Vec<u8>) {
        match self.kind {
            HunkKind::Bss => put_longs(file, &[BSS, self.size.div_ceil(4)]),
            kind => {
                put_longs(file, &[if kind == HunkKind::Code { CODE } else { DATA }]);
                put_counted(file, &self.bytes);
            }
        }
        if !self.relocations.is_empty() {
            put_longs(file, &[RELOCATIONS]);
            // Kickstart counts a group in one word.
            let groups = self.relocations.chunk_by(|one, next| one.target == next.target);
            for group in groups.flat_map(|group| group.chunks(u16::MAX.into())) {
                put_longs(file, &[group.len() as u32, group[0].target]);
                group.iter().for_each(|place| put_longs(file, &[place.offset]));
            }
            put_longs(file, &[0]);
        }
        if !self.symbols.is_empty() {
            put_longs(file, &[SYMBOLS]);
            for (name, offset) in self.symbols.iter().filter(|(name, _)| !name.is_empty()) {
                put_counted(file, name.as_bytes());
                put_longs(file, &[*offset]);
            }
            put_longs(file, &[0]);
        }
        put_longs(file, &[END]);
    }
}

fn counted<'a>(file: &mut Reader<'a>) -> Result<&'a [u8]> {
    let longs = file.long()? & WITHOUT_FLAGS;
    file.take(4 * longs as usize)
}

fn put_counted(file: &mut Vec<u8>, bytes: &[u8]) {
    put_longs(file, &[bytes.len().div_ceil(4) as u32]);
    file.extend(bytes);
    file.resize(file.len().next_multiple_of(4), 0);
}

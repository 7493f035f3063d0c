//! Builds the drills: a small program for each machine, which calls on random arguments the games' routines that its
//! rehearsal lacks. Their source is in `tests/guests/drills`.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use undercroft::{MachineKind, Options, Source};
use undercroft_guests::building::run;

use crate::Result;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../guests/drills");
const SAMPLES: usize = 7;

/// The tools that [`build`] needs.
pub const TOOLS: &[&str] = &["nasm", "m68k-linux-gnu-as", "sh-elf-as"];

/// Gives the options that run it. It stops by itself.
pub fn build(machine: MachineKind, rounds: u32, folder: &Path) -> Result<Options> {
    let (rounds, object) = (format!("ROUNDS={rounds}"), folder.join("drill.o"));
    let assemble = |tools: &str, flags: &[&str], source: &str, binary: &Path| {
        let mut command = Command::new(format!("{tools}-as"));
        command.args(flags).args(["--defsym", &rounds, source, "-I"]).arg(folder).arg("-o").arg(&object);
        run(SOURCE, &mut command)?;
        run(SOURCE, Command::new(format!("{tools}-objcopy")).args(["-O", "binary"]).arg(&object).arg(binary))
    };
    let program = match machine {
        MachineKind::Pc => {
            let program = folder.join("DRILL.COM");
            run(SOURCE, Command::new("nasm").args(["pc.asm", "-D", &rounds, "-o"]).arg(&program))?;
            program
        }
        MachineKind::St => {
            let program = folder.join("DRILL.PRG");
            fs::write(folder.join("samples.bin"), samples())?;
            let flags = ["-m68000", "--register-prefix-optional", "--defsym", &format!("SAMPLES={SAMPLES}")];
            assemble("m68k-linux-gnu", &flags, "st.s", &program)?;
            program
        }
        MachineKind::Saturn => {
            let (code, disc) = (folder.join("drill.bin"), folder.join("drill.iso"));
            assemble("sh-elf", &["--isa=sh2", "--big"], "saturn.s", &code)?;
            fs::write(&disc, starting_with(&fs::read(code)?).ok_or("the drill does not fit on Cresset's disc")?)?;
            disc
        }
        MachineKind::Amiga => return Err("the Amiga has no drill".into()),
    };
    Ok(Options { source: Source::Media(vec![program]), ..Options::default() })
}

/// Cresset's data track, with other code in its first file.
fn starting_with(code: &[u8]) -> Option<Vec<u8>> {
    const BLOCK: usize = 2048;
    const DIRECTORIES: usize = 16 * BLOCK;
    const NAME_OFFSET: usize = 33;
    let mut track = undercroft_guests::SATURN.files[0].1.to_vec();
    let record = DIRECTORIES + track[DIRECTORIES..].windows(10).position(|name| name == b"0START.BIN")? - NAME_OFFSET;
    let field = |offset: usize| Some(u32::from_le_bytes(*track[record + offset..].first_chunk()?) as usize);
    let (start, size) = (field(2)? * BLOCK, field(10)?);
    track[start..start + size].get_mut(..code.len())?.copy_from_slice(code);
    Some(track)
}

/// Images and LZW streams by turns, each after its length.
fn samples() -> Vec<u8> {
    let mut random = Rng::with_seed(9);
    let pairs = (0..SAMPLES).flat_map(|_| [random_image(&mut random), random_lzw(&mut random, 500, ..=255)]);
    let framed =
        |sample: Vec<u8>| [&(sample.len() as u16).to_be_bytes(), &sample[..], &[0][..sample.len() % 2]].concat();
    pairs.flat_map(framed).collect()
}

/// IMG1 codes of every kind. The last mostly runs past the end.
pub fn random_image(random: &mut Rng) -> Vec<u8> {
    let (width, height) = (random.u8(9..50), random.u8(5..10));
    let (mut codes, width, mut done) = (vec![0, width, 0, height], usize::from(width).next_multiple_of(16), 0);
    let size = width * usize::from(height);
    while done < size {
        let (colour, count) = (random.u8(..16), random.usize(1..=20));
        let mut counted = |kind: u8, count: usize| match random.bool() {
            true => codes.extend([kind | colour, count as u8 - 1]),
            false => codes.extend([kind | 0x40 | colour, 0, count as u8 - 1]),
        };
        match (done + count) % 3 {
            0 if done >= width && count > 1 => counted(0xB0, count - 1),
            1 => {
                counted(0x90, count);
                codes.extend((0..count / 2).map(|_| random.u8(..)));
            }
            _ if count > 8 => counted(0x80, count),
            _ => codes.push((count as u8 - 1) << 4 | colour),
        }
        done += count;
    }
    codes
}

/// That many codes, which now and then clear the dictionary or name the string that is about to enter it.
pub fn random_lzw(random: &mut Rng, mut count: usize, literals: std::ops::RangeToInclusive<usize>) -> Vec<u8> {
    const CLEAR: usize = 256;
    let (mut stream, mut width, mut since_clear, rarity) = (Vec::new(), 9, 0, count / 2);
    while count > 0 {
        let (mut group, mut codes, bytes) = (0_u128, 0_usize, width);
        while codes < 8 && count > 0 {
            let newest = (CLEAR + since_clear).min(4095);
            let code = match random.usize(..8) {
                _ if since_clear == 0 => random.usize(literals),
                _ if random.usize(..rarity) == 0 => CLEAR,
                0 => newest,
                1..4 => random.usize(CLEAR + 1..=newest),
                _ => random.usize(literals),
            };
            group |= (code as u128) << (codes * bytes);
            (codes, count, since_clear) = (codes + 1, count - 1, since_clear + 1);
            if code == CLEAR {
                (width, since_clear) = (9, 0);
                break;
            } else if CLEAR + since_clear == 1 << width && width < 12 {
                width += 1;
                break;
            }
        }
        stream.extend(&group.to_le_bytes()[..if count > 0 { bytes } else { (codes * bytes).div_ceil(8) }]);
    }
    stream
}

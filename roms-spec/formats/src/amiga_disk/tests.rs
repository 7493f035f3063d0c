use super::flux::Revolution;
use super::*;
use crate::Node;
use crate::amiga_dos::Volume;
use crate::big_endian::put_longs;
use crate::ftl::{Module, possible_tables};
use crate::hunk::{Executable, Hunk, HunkKind, Memory, Relocation};

const WEAK: std::ops::Range<usize> = 20..509;

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut chance = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| chance.u8(..)).collect()
}

fn protected_sectors() -> Vec<IbmSector> {
    let mut sectors: Vec<_> = (1..=10).map(|number| IbmSector::new(number, noise(number.into(), 512))).collect();
    sectors[1].data[WEAK.start - 1..WEAK.end].fill(0x68);
    sectors[1].weak = (0..512).map(|byte| if WEAK.contains(&byte) { 0x80 } else { 0 }).collect();
    sectors
}

/// Only its first two tracks are formatted.
fn protected_disk() -> Disk {
    let mut disk = Disk::default();
    disk.set_track(0, Track::amigados(0, &noise(0, TRACK_BYTES)));
    disk.set_track(1, Track::ibm(0, 1, &protected_sectors()));
    disk
}

/// With its weak bits cleared, and their effect on its CRC.
fn settled(mut sectors: Vec<IbmSector>) -> Vec<IbmSector> {
    for sector in &mut sectors {
        sector.data.iter_mut().zip(&sector.weak).for_each(|(byte, weak)| *byte &= !weak);
        sector.is_good |= !sector.weak.is_empty();
    }
    sectors
}

#[test]
fn an_amigados_sector_starts_as_the_manual_shows() {
    let track = Track::amigados(0, &[]);
    let start = track.amigados_sectors()[0].cell;
    let words: Vec<_> = (0..8).map(|word| track.word(start - 32 + 16 * word)).collect();
    // FF 00 00 0B: its odd bits, then its even bits.
    assert_eq!(words, [0xAAAA, 0xAAAA, 0x4489, 0x4489, 0x552A, 0xAAA5, 0x552A, 0xAAA9]);
    assert_eq!(track.cell_count(), TRACK_CELLS);
}

#[test]
fn sectors_are_found_across_the_index_and_damage_is_seen() {
    let data = noise(1, TRACK_BYTES);
    let (straight, mut turned) = (Track::amigados(7, &data), Track::erased(TRACK_CELLS));
    (0..TRACK_CELLS).step_by(16).for_each(|cell| turned.set_word(cell + 50_003, straight.word(cell)));
    assert_eq!(turned.amigados_data(7), Some(data));
    assert_eq!(turned.amigados_data(8), None);
    let cell = turned.amigados_sectors()[3].cell + 2001;
    turned.set_cell(cell, !turned.cell(cell));
    assert_eq!(turned.amigados_sectors().iter().position(|sector| !sector.is_good), Some(3));
}

#[test]
fn ipf_and_scp_keep_weak_bits_and_adfs_do_not() {
    let disk = protected_disk();
    for image in [disk.to_ipf(), disk.to_scp()] {
        let read = Disk::parse(&image).unwrap();
        assert_eq!(read.track(0), disk.track(0));
        assert_eq!(settled(read.track(1).unwrap().ibm_sectors()), protected_sectors());
        assert_eq!(read.track(2), None);
    }
    let extended = Disk::parse(&disk.to_extended_adf()).unwrap();
    assert_eq!(extended.track(1).unwrap().bytes(), disk.track(1).unwrap().bytes());
    assert!(!extended.track(1).unwrap().has_weak_cells());
    assert_eq!(disk.to_adf(), None);
    assert_eq!(Disk::from_sectors(&disk.sectors()).track(1).unwrap().ibm_sectors(), []);
}

#[test]
fn the_old_extended_adf_puts_its_sync_word_on_the_track() {
    let mut file = b"UAE--ADF\0\0\x16\0\x44\x89\0\x02".to_vec();
    file.resize(8 + 4 * 160, 0);
    file.extend(noise(2, TRACK_BYTES));
    file.extend([0x2A, 0xA5]);
    let disk = Disk::parse(&file).unwrap();
    assert_eq!(disk.track(0).unwrap().amigados_data(0), Some(noise(2, TRACK_BYTES)));
    assert_eq!(disk.track(1).unwrap().bytes(), [0x44, 0x89, 0x2A, 0xA5]);
}

/// As a drive would give it: late to start, unsteady, and with `shift` ticks added to some reversals.
fn dump(track: &Track, seed: u64, shift: impl Fn(usize) -> i64) -> Revolution {
    let (mut chance, mut last) = (fastrand::Rng::with_seed(seed), 0);
    let start = chance.usize(..40);
    let reversals = (start..start + track.cell_count()).filter(|&cell| track.cell(cell));
    let times = reversals.map(|cell| {
        let wobble = ((cell as f64 / 9000.0 + seed as f64).sin() * 7000.0 - (seed as f64).sin() * 7000.0) as i64;
        let time = 80 * (cell - start + 1) as i64 + wobble + chance.i64(-5..=5) + shift(cell);
        (time - std::mem::replace(&mut last, time)) as u32
    });
    Revolution { duration: 80 * track.cell_count() as u32, times: times.collect() }
}

#[test]
fn a_drifting_reversal_is_weak_in_one_revolution_or_several() {
    let track = Track::ibm(0, 1, &protected_sectors());
    let drift = |cell: usize| if track.is_weak(cell) { 4 * (cell as i64 / 16 % 30 - 15).abs() } else { 0 };
    for count in [1, 3, 5] {
        let revolutions: Vec<_> = (0..count).map(|seed| dump(&track, seed, drift)).collect();
        let mut sectors = flux::track(&revolutions).unwrap().ibm_sectors();
        let read = sectors.remove(1);
        assert!(read.weak.iter().filter(|&&mask| mask == 0x80).count() > 20, "{count}");
        assert!(WEAK.clone().all(|byte| read.data[byte] & 0x7F == 0x68 && read.weak[byte] & 0x7F == 0), "{count}");
        assert_eq!(read.weak[..WEAK.start], [0; 20]);
        assert!(sectors.len() == 9 && sectors.iter().all(|sector| sector.is_good && sector.weak.is_empty()));
    }
}

#[test]
fn a_misread_in_one_revolution_leaves_the_sector_stable() {
    let track = Track::amigados(4, &noise(4, TRACK_BYTES));
    let misread = |seed| dump(&track, seed, |cell| if seed == 0 && (30_000..30_008).contains(&cell) { 70 } else { 0 });
    let read = flux::track(&[misread(0), misread(1)]).unwrap();
    assert_eq!(read.amigados_data(4), Some(noise(4, TRACK_BYTES)));
    assert!(!(2000..90_000).any(|cell| read.is_weak(cell)));
}

#[test]
fn times_and_cells_agree_and_scp_keeps_timing() {
    let mut track = Track::amigados(0, &noise(5, TRACK_BYTES));
    track.set_widths(|group| if (500..640).contains(&group) { 1050 } else { 1000 });
    const TURN: u64 = 1_418_758;
    for cell in (0..TRACK_CELLS).step_by(97) {
        let (start, end) = (track.time_of(cell, TURN), track.time_of(cell + 1, TURN));
        assert_eq!([track.cell_at(start, TURN), track.cell_at(TURN + end - 1, TURN)], [cell; 2]);
    }
    let mut disk = Disk::default();
    disk.set_track(0, track);
    let read = Disk::parse(&disk.to_scp()).unwrap();
    let span = |cell| read.track(0).unwrap().time_of(cell + 6400, TURN) - read.track(0).unwrap().time_of(cell, TURN);
    assert!((1045..=1055).contains(&(span(33_000) * 1000 / span(3000))));
}

/// An IPF whose first track is one block with no data.
fn gap_only(cells: u32, flags: u32, streams: &[u8]) -> Vec<u8> {
    let mut area = Vec::new();
    put_longs(&mut area, &[0, cells, 32, 1, 1, flags, 0x4E, 0]);
    area.extend(streams);
    let mut file = Vec::new();
    ipf::put_record(&mut file, b"CAPS", &[]);
    ipf::put_record(&mut file, b"INFO", &[1, 2]);
    ipf::put_record(&mut file, b"IMGE", &[0, 0, 2, 1, 0, 0, 0, 0, cells, cells, 1, 0, 0, 1]);
    ipf::put_record(&mut file, b"DATA", &[area.len() as u32, 0, 0, 1]);
    let disk = Disk::parse(&[file, area].concat()).unwrap();
    (0..cells as usize).step_by(16).map(|cell| cells::data_bits(disk.track(0).unwrap().word(cell))).collect()
}

#[test]
fn ipf_gaps_are_filled_from_both_ends() {
    let exact = [0x41, 1, 0x40, 0x22, 8, 0x4E, 0, 0x21, 0x60, 0x22, 8, 0, 0];
    assert_eq!(gap_only(832, 3, &exact), [&[0x4E; 40][..], &[0; 12]].concat());
    assert_eq!(gap_only(768, 3, &exact), [&[0x4E; 38][..], &[0; 10]].concat());
    let looped = [0x22, 8, 0x4E, 0, 0x22, 8, 0x11, 0x21, 0x60, 0x22, 8, 0, 0];
    assert_eq!(gap_only(512, 3, &looped), [&[0x4E; 10][..], &[0x11; 10], &[0; 12]].concat());
    assert_eq!(gap_only(64, 0, &[]), [0x4E; 4]);
}

#[test]
fn files_come_back_from_a_volume_with_their_places() {
    let large = noise(6, 100_000);
    let files = [("s/Startup-sequence", b"Game\n".to_vec()), ("Game", large.clone()), ("Café/empty", Vec::new())];
    let layout = Layout { name: "Test".into(), bootable: true, reserved_tracks: vec![81] };
    let mut image = amiga_dos::format(&Tree::from_files(files.clone()), &layout).unwrap();
    assert!(amiga_dos::is_bootable(&image) && image[81 * TRACK_BYTES..][..TRACK_BYTES].iter().all(|&byte| byte == 0));
    let contents = |volume: &Volume, path| match volume.files().find(path) {
        Some(Node::File(file)) => file.contents().map(|bytes| bytes.to_vec()),
        _ => panic!("{path} is missing"),
    };
    let volume = Volume::read(&image).unwrap();
    assert_eq!(volume.name, "Test");
    files.iter().for_each(|(path, bytes)| assert_eq!(contents(&volume, path).as_ref(), Ok(bytes)));
    let block = (0..1760).find(|&block| volume.locate(block) == Some(("Game", 48_800))).unwrap() as usize;
    assert_eq!(image[block * 512 + 24..][..488], large[48_800..][..488]);
    image[block * 512 + 100] ^= 1;
    assert_eq!(contents(&Volume::read(&image).unwrap(), "Game"), Err(FormatError::new("Game: its blocks are damaged")));
    let too_large = amiga_dos::format(&Tree::from_files([("a", vec![0; 860_000])]), &layout);
    assert!(too_large.unwrap_err().0.contains("do not fit"));
}

fn program() -> Executable {
    let relocations = vec![Relocation { offset: 2, target: 1 }];
    let symbols = vec![("start".into(), 0), ("loop".into(), 6)];
    let code = Hunk { size: 12, bytes: noise(7, 8), relocations, symbols, ..Hunk::default() };
    Executable { hunks: vec![code, Hunk { kind: HunkKind::Bss, memory: Memory::Chip, size: 400, ..Hunk::default() }] }
}

fn module() -> Module {
    let data = [noise(8, 10), vec![0; 70_000], noise(9, 6)].concat();
    let code = [noise(10, 9000), noise(10, 600)].concat();
    let (relocations, exports) = (vec![-4], vec![4, 200]);
    Module {
        data,
        relocations,
        region_size: 64,
        jump_table_offset: 32,
        stack_size: 900,
        code,
        exports,
        is_packed: true,
    }
}

#[test]
fn programs_and_modules_come_back() {
    assert_eq!(Executable::parse(&program().to_bytes()), Ok(program()));
    for module in [module(), Module { is_packed: false, ..module() }] {
        let mut file = module.to_bytes();
        assert_eq!(Module::parse(&file), Ok(module));
        file[6000] ^= 4;
        assert!(Module::parse(&file).is_err());
    }
}

#[test]
fn a_module_is_found_by_its_jump_table() {
    let (module, mut memory) = (module(), vec![0; 132]);
    put_longs(&mut memory, &[0x4EF9, 0xC0_00A4 + 4, 0x4EF9, 0xC0_00A4 + 200, 0, 0, 0, 0]);
    let find = |memory: &[u8], base| possible_tables(memory).find_map(|at| module.code_for_table(memory, base, at));
    assert_eq!(find(&[&memory[..], &[0; 300]].concat(), 0xC0_0000), None);
    memory.extend(&module.code);
    assert_eq!(find(&memory, 0xC0_0000), Some(0xC0_00A4));
    assert_eq!(find(&memory, 0), None);
}

#[test]
fn damaged_files_are_refused_or_read_without_panic() {
    let (disk, mut chance) = (protected_disk(), fastrand::Rng::with_seed(11));
    let mut scp = disk.to_scp();
    scp[12..16].fill(0);
    for file in [disk.to_ipf(), disk.to_extended_adf(), scp, program().to_bytes(), module().to_bytes()] {
        let read =
            |file: &[u8]| Disk::parse(file).is_ok() || Executable::parse(file).is_ok() || Module::parse(file).is_ok();
        assert!(read(&file) && !read(&file[..file.len() / 2 - 1]));
        for _ in 0..20 {
            let mut file = file.clone();
            let place = chance.usize(..file.len().min(760));
            file[place] = chance.u8(..);
            read(&file);
        }
    }
}

#[test]
fn an_adf_may_end_anywhere() {
    let (blank, image) = (Disk::blank(), Disk::blank().sectors());
    for bytes in [[&image[..], &[0x1A; 77]].concat(), image[..ADF_BYTES - 77].to_vec()] {
        assert!(Disk::parse(&bytes).unwrap() == blank);
    }
}

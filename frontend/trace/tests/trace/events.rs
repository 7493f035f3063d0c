//! What the records of DMA, drawing and interrupts hold, checked against the machine's own registers and memory.

use crate::*;

fn between(frames: [u64; 2], what: &[Kind]) -> Selection {
    Selection {
        start: Some(format!("frame == {}", frames[0])),
        stop: Some(format!("frame == {}", frames[1])),
        ..of(what)
    }
}

fn event(record: &Record, kind: Kind) -> Option<&undercroft_trace::Event> {
    if let Body::Event(event) = &record.body { Some(event).filter(|event| event.kind == kind) } else { None }
}

#[test]
fn each_frame_has_its_blanking_interrupt() {
    let desk = Desk::default();
    // The 68000's autovectors of levels 4 and 3, and the SCU's for the start of V-blank.
    for (kind, vector) in [(MachineKind::St, 28), (MachineKind::Amiga, 27), (MachineKind::Saturn, 0x40)] {
        let path = desk.record("t", demo(kind, 700), &between([600, 610], &[Kind::Interrupts]));
        let is_blanking = |record: &&Record| event(record, Kind::Interrupts).unwrap().number("vector") == Some(vector);
        let mut frames: Vec<_> = read(&path).0.iter().filter(is_blanking).map(|record| record.frame).collect();
        frames.dedup();
        assert_eq!(frames, Vec::from_iter(600..610), "{kind}");
    }
}

#[test]
fn the_amigas_blits_are_those_that_it_programs() {
    const BLTCON0: u32 = 0xDF_F040;
    const BLTSIZE: u32 = 0xDF_F058;
    let desk = Desk::default();
    let selection =
        Selection { addresses: vec!["0xDFF040..0xDFF060".into()], limit: Some(300), ..of(&[Kind::Writes, Kind::Draw]) };
    let records = read(&desk.record("t", demo(MachineKind::Amiga, 1500), &selection)).0;
    let written = |register: u32| -> Vec<u64> {
        let word = |record: &Record| match record.body {
            Body::Access(access) if access.address == register => {
                Some((access.value >> (8 * (access.size - 2))).into())
            }
            _ => None,
        };
        records.iter().filter_map(word).collect()
    };
    let blits: Vec<_> = records.iter().filter_map(|record| event(record, Kind::Draw)).collect();
    assert!(blits.len() > 3 && blits.len().abs_diff(written(BLTSIZE).len()) < 2, "{}", blits.len());
    for (blit, size) in blits.iter().zip(written(BLTSIZE)) {
        let [width, height, control] = ["width", "height", "bltcon0"].map(|name| blit.number(name).unwrap());
        assert_eq!(((height % 1024) << 6) | (width % 64), size);
        assert!(written(BLTCON0).contains(&control));
    }
}

#[test]
fn the_saturn_draws_the_commands_that_dma_has_brought() {
    const VDP1_VRAM: std::ops::Range<u64> = 0x05C0_0000..0x05C8_0000;
    let desk = Desk::default();
    let run = Options { input: Some(desk.write("pad", "100:start:4")), ..demo(MachineKind::Saturn, 300) };
    let selection = Selection {
        addresses: vec!["0x05C00000..0x05C80000".into()],
        ..between([200, 220], &[Kind::Dma, Kind::Draw, Kind::Writes])
    };
    let (mut vram, mut started, mut checked) = (std::collections::BTreeMap::new(), Vec::new(), 0);
    for record in read(&desk.record("t", run, &selection)).0 {
        let Body::Event(event) = &record.body else { continue };
        let address = event.number("address").unwrap();
        match (event.kind, event.field("data")) {
            (Kind::Dma, _) => started.push((event.name.clone(), address, event.number("length").unwrap())),
            (Kind::Writes, Some(Value::Bytes(data))) => {
                assert_eq!(started.last(), Some(&("SCU level 0".into(), address, data.len() as u64)));
                vram.extend((address..).zip(data.iter().copied()));
            }
            _ => {
                assert!(event.kind == Kind::Draw && VDP1_VRAM.contains(&address), "{event:?}");
                for (name, offset) in [("ctrl", 0), ("srca", 8), ("xa", 12)] {
                    if let [Some(&high), Some(&low)] = [0, 1].map(|byte| vram.get(&(address + offset + byte))) {
                        assert_eq!(event.number(name), Some(u16::from_be_bytes([high, low]).into()), "{event:?}");
                        checked += 1;
                    }
                }
            }
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn an_amigas_trace_is_found_again_in_its_run() {
    let desk = Desk::default();
    let selection = between([300, 302], &[Kind::Instructions, Kind::Writes, Kind::Disk]);
    let path = desk.record("t", demo(MachineKind::Amiga, 400), &selection);
    let against = |run| compare_against(&path, run, &CompareOptions::default()).unwrap();
    assert!(is(against(demo(MachineKind::Amiga, 400)), Verdict::Equal).matched > 1000);
    let mut other = demo(MachineKind::Amiga, 400);
    other.input = Some(desk.write("edit", "at frame 301 register 0 7 0x12345678"));
    assert!(parting(against(other)).contains("/12345678"));
}

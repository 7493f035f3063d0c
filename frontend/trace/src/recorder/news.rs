//! A machine's transfers and events, as records.

use undercroft::Machine;
use undercroft_cpu::{Direction, EventKind, Maker, Space, Transfer};

use crate::{Event, Kind, Value};

/// A longer block takes several records.
const MOST_BLOCK_BYTES: u32 = 64 << 10;

pub fn kind_of_transfer(transfer: &Transfer) -> Kind {
    match (transfer.space, transfer.direction) {
        (Space::Port, _) => Kind::Ports,
        (Space::Memory, Direction::Read) => Kind::Reads,
        (Space::Memory, Direction::Write) => Kind::Writes,
    }
}

pub fn kind_of_event(kind: EventKind) -> Kind {
    match kind {
        EventKind::Interrupt => Kind::Interrupts,
        EventKind::Exception | EventKind::Service => Kind::Os,
        EventKind::FileRead | EventKind::DiskRead => Kind::Disk,
        EventKind::Dma => Kind::Dma,
        EventKind::Draw => Kind::Draw,
        EventKind::SoundWrite => Kind::Sound,
    }
}

pub fn event(event: &undercroft_cpu::Event) -> Event {
    let fields = event.fields.iter().map(|&(name, value)| (name.into(), Value::Number(value))).collect();
    let name = if event.kind == EventKind::Exception { format!("trap {}", event.name) } else { event.name.clone() };
    Event { kind: kind_of_event(event.kind), name, fields }
}

/// Whether a transfer's bytes have to be fetched from the machine.
pub fn needs_bytes(transfer: &Transfer) -> bool {
    transfer.direction == Direction::Write && transfer.value.is_none()
}

/// What DMA or firmware has moved. A write has the bytes that are there now, unless it went to a device's register.
pub fn block(transfer: &Transfer, machine: Option<&dyn Machine>) -> impl Iterator<Item = Event> {
    let is_memory =
        |machine: &&dyn Machine| machine.regions().iter().any(|region| region.range.contains(&transfer.canonical));
    let machine = machine.filter(|_| needs_bytes(transfer)).filter(is_memory);
    (0..transfer.length).step_by(MOST_BLOCK_BYTES as usize).map(move |done| {
        let (address, size) = (transfer.canonical.wrapping_add(done), MOST_BLOCK_BYTES.min(transfer.length - done));
        let mut fields = vec![("address", Value::Number(address.into())), ("size", Value::Number(size.into()))];
        fields.extend(transfer.value.map(|value| ("value", Value::Number(value.into()))));
        let name = match &transfer.maker {
            Maker::Cpu { .. } => "cpu",
            Maker::Dma { channel, source } => {
                fields.push(("source", Value::Number(source + u64::from(done))));
                channel
            }
            Maker::Firmware { service, file } => {
                if let Some((name, offset)) = file {
                    fields.extend([
                        ("file", Value::Text(name.clone())),
                        ("offset", Value::Number(offset + u64::from(done))),
                    ]);
                }
                service
            }
        };
        if let Some(machine) = machine {
            let mut bytes = vec![0; size as usize];
            machine.peek(0, address, &mut bytes);
            fields.push(("data", Value::Bytes(bytes)));
        }
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Event { kind: kind_of_transfer(transfer), name: name.into(), fields }
    })
}

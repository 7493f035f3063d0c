//! Ymir's CSV traces of a stretch of a run. A column that an observer cannot know is left empty.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::ops::Range;

use undercroft::{About, Machine, Progress, Result, Session};
use undercroft_machine::{Core, Direction, Event, EventKind, Interest, Maker, Observer, Space, Transfer};

use super::Folder;
use super::ymir::{COMMAND_FILE, DUMPS, Drawn, write_bundle};
use crate::capture::{held_buttons, numbers, peek};
use crate::read::memory::{CRAM, Known, VDP1_VRAM, VDP2_VRAM};
use crate::read::table::Kind;
use crate::vdp1::{self, Command};

const SH2S: [&str; 2] = ["master", "slave"];
const VDP2: Range<u32> = 0x05E0_0000..0x05FC_0000;
const VDP2_MEMORIES: [(&str, Known); 2] = [("VRAM", VDP2_VRAM), ("CRAM", CRAM)];
/// Which is 16 bits wide. DMA writes the other buses in longs.
const B_BUS: Range<u32> = 0x05A0_0000..0x05FE_0000;

/// The SMPC's command register, the command that polls the pads, and the bit of IREG1 that asks for them.
const COMREG: u32 = 0x0010_001F;
const INTBACK: u32 = 0x10;
const WANTS_PADS: i64 = 0x08;
/// A held button's bit is 0.
const ALL_BUTTONS: u16 = 0xFFF8;
/// The receipt of the input trace. Its keys start with `smpc_`.
const DEBUG_BUNDLE: &str = "debug-trace";

fn is_intback(transfer: &Transfer) -> bool {
    (transfer.canonical, transfer.direction, transfer.value) == (COMREG, Direction::Write, Some(INTBACK))
}

/// Ymir lists all the master's rows and then all the slave's, so the slave's wait in a file of their own.
struct Csv {
    name: &'static str,
    /// How its receipt's format is called.
    bundle: &'static str,
    filter: Option<Range<u32>>,
    files: [BufWriter<File>; 2],
    rows: u64,
}

impl Csv {
    fn create(
        folder: &Folder,
        kind: Kind,
        [name, bundle]: [&'static str; 2],
        filter: Option<Range<u32>>,
    ) -> Result<Self> {
        let mut file = folder.file(&format!("{DUMPS}{name}-trace.csv"))?;
        writeln!(file, "{}", kind.header()).about(name)?;
        let waiting = BufWriter::new(tempfile::tempfile_in(folder.path("")).about(name)?);
        Ok(Self { name, bundle, filter, files: [file, waiting], rows: 0 })
    }

    fn takes(&self, address: u32) -> bool {
        self.filter.as_ref().is_some_and(|filter| filter.contains(&address))
    }

    fn row(&mut self, cpu: usize, row: std::fmt::Arguments) -> io::Result<()> {
        self.rows += 1;
        writeln!(self.files[cpu], "{row}")
    }

    /// A trace with no rows is left out, since an empty one can never be shown to be equal.
    fn finish(self, folder: &Folder) -> Result<()> {
        let Self { name, bundle, filter, files: [mut file, waiting], rows } = self;
        let mut waiting = waiting.into_inner().about(name)?;
        waiting.rewind().and_then(|()| io::copy(&mut waiting, &mut file)).and_then(|_| file.flush()).about(name)?;
        drop(file);
        if rows == 0 {
            return std::fs::remove_file(folder.path(&format!("{DUMPS}{name}-trace.csv"))).about(name);
        }
        let (format, mut lines) =
            (format!("format=ymir-{bundle}-bundle-v1"), vec![format!("trace_file={name}-trace.csv")]);
        if bundle == DEBUG_BUNDLE {
            lines.extend([
                "trace_file_complete=1".into(),
                format!("trace_rows={rows}"),
                "trace_dropped_total=0".into(),
            ]);
            lines.iter_mut().for_each(|line| line.insert_str(0, "smpc_"));
            return folder.write_receipt(&format!("{DUMPS}ymir-{bundle}-bundle.txt"), &format, &lines);
        }
        lines.extend(filter.iter().map(|filter| format!("address_begin={:#x}", filter.start)));
        lines.extend(filter.iter().map(|filter| format!("address_end_exclusive={:#x}", filter.end)));
        lines.extend([format!("trace_rows={rows}"), "dropped_rows=0".into(), "bundle_complete=1".into()]);
        folder.write_receipt(&format!("{DUMPS}{name}-bundle.txt"), &format, &lines)
    }
}

enum Heard {
    Access(Transfer),
    Event(Event),
}

/// Keeps what it hears, each with the CPU that was running. It pauses after DMA and polls, so that the machine can be read.
struct Listener {
    interest: Interest,
    heard: Vec<(usize, Heard)>,
    settled: usize,
    needs_machine: bool,
}

impl Observer for Listener {
    fn interest(&self) -> &Interest {
        &self.interest
    }

    fn transfer(&mut self, transfer: &Transfer) {
        if transfer.space == Space::Memory && matches!(transfer.maker, Maker::Cpu { .. }) {
            self.needs_machine |= is_intback(transfer);
            self.heard.push((0, Heard::Access(transfer.clone())));
        }
    }

    fn event(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Dma | EventKind::Draw) {
            self.needs_machine |= event.kind == EventKind::Dma;
            self.heard.push((0, Heard::Event(event.clone())));
        }
    }

    fn settled(&mut self, core: &mut dyn Core) -> bool {
        self.heard[self.settled..].iter_mut().for_each(|(cpu, _)| *cpu = core.cpu());
        self.settled = self.heard.len();
        !std::mem::take(&mut self.needs_machine)
    }
}

pub struct Traces {
    listener: Listener,
    commands: BufWriter<File>,
    list: Vec<Command>,
    lists: u64,
    drawn: Drawn,
    origin: [i16; 2],
    writes: Csv,
    reads: Csv,
    vdp2_writers: Csv,
    vdp2_writes: Csv,
    scu_dma: Csv,
    payload: Csv,
    sh2_dma: Csv,
    input: Csv,
}

impl Traces {
    pub fn create(folder: &Folder, watch: Option<Range<u32>>) -> Result<Self> {
        const EXTERNAL: u32 = 0x07FF_FFFF;
        let watch =
            watch.map(|watch| watch.start & EXTERNAL..(watch.start & EXTERNAL).saturating_add(watch.len() as u32));
        let interest =
            Interest { events: true, ..Interest::watching(watch.iter().cloned().chain([VDP2, COMREG..COMREG + 1])) };
        let mut commands = folder.file(&format!("{DUMPS}{COMMAND_FILE}"))?;
        writeln!(commands, "{}", Kind::Commands.header()).about(COMMAND_FILE)?;
        let csv = |kind, names, filter| Csv::create(folder, kind, names, filter);
        Ok(Self {
            listener: Listener { interest, heard: Vec::new(), settled: 0, needs_machine: false },
            commands,
            list: Vec::new(),
            lists: 0,
            drawn: Drawn::default(),
            origin: [0, 0],
            writes: csv(Kind::Sh2Writes, ["sh2-memory-write", "sh2-memory-write-trace"], watch.clone())?,
            reads: csv(Kind::Sh2Reads, ["sh2-memory-read", "sh2-memory-read-trace"], watch)?,
            vdp2_writers: csv(Kind::Sh2Writes, ["sh2-vdp2-write", "sh2-vdp2-write-trace"], Some(VDP2))?,
            vdp2_writes: csv(Kind::Vdp2Writes, ["vdp2-memory-write", "vdp2-memory-write"], None)?,
            scu_dma: csv(Kind::ScuDma, ["scu-dma", "scu-dma-trace"], None)?,
            payload: csv(Kind::ScuPayload, ["scu-dma-payload", "scu-dma-payload-trace"], None)?,
            sh2_dma: csv(Kind::Sh2Dma, ["sh2-dma", "sh2-dma-trace"], None)?,
            input: csv(Kind::Input, ["smpc-input", DEBUG_BUNDLE], None)?,
        })
    }

    pub fn step(&mut self, session: &mut Session) -> Result<Progress> {
        let progress = session.step_with(Some(&mut self.listener), None)?;
        self.listener.settled = 0;
        for (cpu, heard) in std::mem::take(&mut self.listener.heard) {
            let written = match heard {
                Heard::Access(transfer) if cpu < SH2S.len() => {
                    self.poll(&transfer, session.machine()).and_then(|()| self.access(cpu, &transfer))
                }
                Heard::Access(_) => Ok(()),
                Heard::Event(event) if event.kind == EventKind::Draw => self.command(&event),
                Heard::Event(event) => self.dma(&event, session.machine()),
            };
            written.about("writing the traces")?;
        }
        Ok(progress)
    }

    fn poll(&mut self, transfer: &Transfer, machine: &dyn Machine) -> io::Result<()> {
        let chips = if is_intback(transfer) { machine.chips() } else { return Ok(()) };
        if numbers(&chips, "smpc", "ireg").get(1).is_none_or(|ireg1| ireg1 & WANTS_PADS == 0) {
            return Ok(());
        }
        let (frame, poll, buttons) =
            (machine.counters().frames, self.input.rows + 1, ALL_BUTTONS & !held_buttons(&chips));
        self.input.row(0, format_args!("{frame},{},{poll},1,control_pad,1,{buttons},,,,,,,", self.lists))
    }

    fn access(&mut self, cpu: usize, transfer: &Transfer) -> io::Result<()> {
        let &Transfer { maker: Maker::Cpu { pc }, canonical: address, length, value: Some(value), .. } = transfer
        else {
            return Ok(());
        };
        let (sh2, frame) = (SH2S[cpu], self.lists);
        if transfer.direction == Direction::Read {
            if self.reads.takes(address) {
                self.reads.row(cpu, format_args!("{sh2},{pc:#x},,,{address:#x},{length}"))?;
            }
            return Ok(());
        }
        for csv in [&mut self.writes, &mut self.vdp2_writers].into_iter().filter(|csv| csv.takes(address)) {
            csv.row(cpu, format_args!("{sh2},{frame},{pc:#x},,,{address:#x},{length},{value:#x},"))?;
        }
        self.vdp2_write(address, length as usize, value)
    }

    fn vdp2_write(&mut self, address: u32, width: usize, value: u32) -> io::Result<()> {
        for (name, memory) in VDP2_MEMORIES {
            let offset = memory.base.and_then(|base| address.checked_sub(base));
            if let Some(offset) = offset.filter(|&offset| (offset as usize) < memory.size) {
                self.vdp2_writes.row(0, format_args!("{},{name},{offset:#x},{width},{value:#x}", self.lists))?;
            }
        }
        Ok(())
    }

    /// A channel's name says whose it is, and ends in its number.
    fn dma(&mut self, event: &Event, machine: &dyn Machine) -> io::Result<()> {
        let [source, address, length] =
            ["source", "address", "length"].map(|name| event.field(name).unwrap_or(0) as u32);
        let channel = event.name.chars().last().filter(char::is_ascii_digit);
        let (name, source, address) =
            (event.name.to_lowercase(), machine.canonical(0, source), machine.canonical(0, address));
        let mut scu_transfer = None;
        match (channel, SH2S.iter().position(|sh2| name.contains(sh2))) {
            (Some(channel), Some(cpu)) => {
                let (sh2, transfer) = (SH2S[cpu], self.sh2_dma.rows);
                self.sh2_dma.row(cpu, format_args!("{sh2},{channel},{transfer},{source:#x},{address:#x},,,,,,"))?;
            }
            (Some(channel), None) => {
                let transfer = self.scu_dma.rows;
                self.scu_dma.row(0, format_args!("{transfer},{channel},{source:#x},{address:#x},{length},,,,"))?;
                scu_transfer = Some((transfer, channel));
            }
            (None, _) => {}
        }
        let width = if B_BUS.contains(&address) { 2 } else { 4 };
        for (unit, address) in peek(machine, 0, address, length as usize).chunks(width).zip((address..).step_by(width))
        {
            let (width, value) = (unit.len(), unit.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)));
            if let Some((transfer, channel)) = scu_transfer {
                self.payload.row(0, format_args!("{transfer},{channel},{address:#x},{width},{value:#x}"))?;
            }
            self.vdp2_write(address, width, value)?;
        }
        Ok(())
    }

    /// A list that was begun before the trace, or is unfinished at its end, is left out.
    fn command(&mut self, event: &Event) -> io::Result<()> {
        let mut values = event.fields.iter().map(|&(_, value)| value as u32);
        let address = values.next().unwrap_or(0) % VDP1_VRAM.size as u32;
        let command = Command { address, words: std::array::from_fn(|_| values.next().unwrap_or(0) as u16) };
        if address == 0 {
            self.end_list()?;
        }
        if address == 0 || !self.list.is_empty() {
            self.list.push(command);
        }
        if command.is_last() { self.end_list() } else { Ok(()) }
    }

    fn end_list(&mut self) -> io::Result<()> {
        let list = std::mem::take(&mut self.list);
        if !list.is_empty() {
            vdp1::write_rows(&mut self.commands, self.lists, &list, &mut self.origin)?;
            self.drawn =
                Drawn { rows: self.drawn.rows + list.len() as u64, last_frame: self.lists, last_rows: list.len() };
            self.lists += 1;
        }
        Ok(())
    }

    pub fn finish(self, folder: &Folder) -> Result<()> {
        drop(self.commands.into_inner().about(COMMAND_FILE)?);
        if self.lists == 0 {
            std::fs::remove_file(folder.path(&format!("{DUMPS}{COMMAND_FILE}"))).about(COMMAND_FILE)?;
        }
        write_bundle(folder, DUMPS, &self.drawn)?;
        let tables = [
            self.writes,
            self.reads,
            self.vdp2_writers,
            self.vdp2_writes,
            self.scu_dma,
            self.payload,
            self.sh2_dma,
            self.input,
        ];
        tables.into_iter().try_for_each(|csv| csv.finish(folder))
    }
}

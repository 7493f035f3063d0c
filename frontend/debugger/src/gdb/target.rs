//! The debugger's operations, as `gdbstub` asks for them.

use gdbstub::common::Signal;
use gdbstub::stub::SingleThreadStopReason;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::reverse_exec::{
    ReplayLogPosition, ReverseCont, ReverseContOps, ReverseStep, ReverseStepOps,
};
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep, SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint,
    SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps, outputln};
use gdbstub::target::ext::target_description_xml_override::{
    TargetDescriptionXmlOverride, TargetDescriptionXmlOverrideOps,
};
use gdbstub::target::{Target, TargetError, TargetResult};
use undercroft::{Error, Result, printable};

use super::registers::{AnyArch, Packet, Set};
use crate::Place;
use crate::{Access, Console, Debugger, Motion, Reason, Rule, Stop, Trigger};

type StopReason = SingleThreadStopReason<u32>;

pub(super) const INTERRUPTED: StopReason = StopReason::Signal(Signal::SIGINT);

pub(super) struct Served<'a> {
    console: &'a mut Console,
    set: Set,
    points: Vec<(Point, u32)>,
    /// Of a move backwards, which is over before GDB asks.
    arrived: Option<Stop>,
}

/// One of GDB's breakpoints.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Point {
    Software(u32),
    Hardware(u32),
    Watch { address: u32, length: u32, kind: WatchKind },
}

impl<'a> Served<'a> {
    pub fn new(console: &'a mut Console) -> Self {
        Self { set: Set::of(console.debugger().view().architecture), console, points: Vec::new(), arrived: None }
    }

    fn debugger(&mut self) -> &mut Debugger {
        self.console.debugger_mut()
    }

    fn place(&self, address: u32) -> Place {
        Place { space: self.console.debugger().view().space, address }
    }

    /// Selects `cpu` again if the one that is selected now has other registers than GDB expects.
    fn keep_to_set(&mut self, cpu: usize) -> Result<bool> {
        let has_strayed = Set::of(self.debugger().view().architecture) != self.set;
        if has_strayed { self.debugger().select_cpu(cpu).map(|()| false) } else { Ok(true) }
    }

    pub fn advance(&mut self) -> Result<Option<StopReason>> {
        let cpu = self.debugger().cpu();
        let stop = if self.arrived.is_some() { self.arrived.take() } else { self.console.advance_to_stop()? };
        let Some(stop) = stop else { return Ok(None) };
        self.keep_to_set(cpu)?;
        let hit = |(point, id): &(Point, u32)| stop.hits.iter().any(|hit| hit.breakpoint == *id).then_some(*point);
        Ok(Some(match (&stop.reason, self.points.iter().find_map(hit)) {
            (_, Some(Point::Software(_))) => StopReason::SwBreak(()),
            (_, Some(Point::Hardware(_))) => StopReason::HwBreak(()),
            (_, Some(Point::Watch { address, kind, .. })) => StopReason::Watch { tid: (), kind, addr: address },
            (Reason::Done | Reason::Breakpoint, _) => StopReason::DoneStep,
            (Reason::Interrupted | Reason::Idle, _) => INTERRUPTED,
            (Reason::StartOfHistory, _) => StopReason::ReplayLog { tid: None, pos: ReplayLogPosition::Begin },
            // Not as an exit, after which GDB would not go back.
            (Reason::Ended { .. }, _) => StopReason::ReplayLog { tid: None, pos: ReplayLogPosition::End },
        }))
    }

    fn insert(&mut self, point: Point) -> TargetResult<bool, Self> {
        let trigger = match point {
            Point::Software(address) | Point::Hardware(address) => Trigger::Code(address.to_string()),
            Point::Watch { address, length, kind } => {
                let access = match kind {
                    WatchKind::Write => Access::Write,
                    WatchKind::Read => Access::Read,
                    WatchKind::ReadWrite => Access::Access,
                };
                Trigger::Memory { at: address.to_string(), length: Some(length), access }
            }
        };
        let id = self.debugger().add_breakpoint(Rule::new(trigger)).map_err(refused)?;
        self.points.push((point, id));
        Ok(true)
    }

    fn remove(&mut self, point: Point) -> TargetResult<bool, Self> {
        let Some(index) = self.points.iter().position(|(known, _)| *known == point) else { return Ok(false) };
        let (_, id) = self.points.remove(index);
        Ok(self.debugger().remove_breakpoint(id).is_ok())
    }
}

fn refused(_: Error) -> TargetError<Error> {
    TargetError::NonFatal
}

impl Target for Served<'_> {
    type Arch = AnyArch;
    type Error = Error;

    fn base_ops(&mut self) -> BaseOps<'_, AnyArch, Error> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_target_description_xml_override(&mut self) -> Option<TargetDescriptionXmlOverrideOps<'_, Self>> {
        Some(self)
    }
}

impl TargetDescriptionXmlOverride for Served<'_> {
    fn target_description_xml(
        &self,
        _: &[u8],
        offset: u64,
        length: usize,
        buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        let xml = format!("<target><architecture>{}</architecture><osabi>none</osabi></target>", self.set.name);
        let rest = xml.as_bytes().get(offset as usize..).unwrap_or_default();
        let length = length.min(rest.len()).min(buffer.len());
        buffer[..length].copy_from_slice(&rest[..length]);
        Ok(length)
    }
}

impl SingleThreadBase for Served<'_> {
    fn read_registers(&mut self, packet: &mut Packet) -> TargetResult<(), Self> {
        *packet = self.set.read(self.console.debugger()).map_err(refused)?;
        Ok(())
    }

    fn write_registers(&mut self, packet: &Packet) -> TargetResult<(), Self> {
        self.set.write(self.console.debugger_mut(), packet).map_err(refused)
    }

    fn read_addrs(&mut self, address: u32, bytes: &mut [u8]) -> TargetResult<usize, Self> {
        let read = self.console.debugger().read(self.place(address), bytes.len() as u32).map_err(refused)?;
        bytes.copy_from_slice(&read);
        Ok(read.len())
    }

    fn write_addrs(&mut self, address: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        let place = self.place(address);
        // GDB writes nothing to learn whether it can write.
        if bytes.is_empty() { Ok(()) } else { self.debugger().write(place, bytes).map_err(refused) }
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Served<'_> {
    fn resume(&mut self, _: Option<Signal>) -> Result<()> {
        self.debugger().begin(Motion::Continue)
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<ReverseStepOps<'_, (), Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<ReverseContOps<'_, (), Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Served<'_> {
    fn step(&mut self, _: Option<Signal>) -> Result<()> {
        self.debugger().begin(Motion::Step(1))
    }
}

impl ReverseStep<()> for Served<'_> {
    fn reverse_step(&mut self, (): ()) -> Result<()> {
        self.arrived = Some(self.debugger().reverse_step(1)?);
        Ok(())
    }
}

impl ReverseCont<()> for Served<'_> {
    fn reverse_cont(&mut self) -> Result<()> {
        let cpu = self.debugger().cpu();
        self.arrived = Some(self.debugger().reverse_continue()?);
        self.keep_to_set(cpu).map(drop)
    }
}

impl Breakpoints for Served<'_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Served<'_> {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.insert(Point::Software(address))
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove(Point::Software(address))
    }
}

impl HwBreakpoint for Served<'_> {
    fn add_hw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.insert(Point::Hardware(address))
    }

    fn remove_hw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove(Point::Hardware(address))
    }
}

impl HwWatchpoint for Served<'_> {
    fn add_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.insert(Point::Watch { address, length, kind })
    }

    fn remove_hw_watchpoint(&mut self, address: u32, length: u32, kind: WatchKind) -> TargetResult<bool, Self> {
        self.remove(Point::Watch { address, length, kind })
    }
}

impl MonitorCmd for Served<'_> {
    fn handle_monitor_cmd(&mut self, line: &[u8], mut out: ConsoleOutput<'_>) -> Result<()> {
        let cpu = self.debugger().cpu();
        let reply = self.console.execute_remote(&String::from_utf8_lossy(line));
        let text = match self.keep_to_set(cpu)? {
            true => reply.map_or_else(|error| error.to_string(), |reply| reply.text),
            false => "that CPU has other registers; select it in a --script, before GDB connects".into(),
        };
        printable(&text).lines().for_each(|line| outputln!(out, "{line}"));
        Ok(())
    }
}

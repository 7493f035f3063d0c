//! VDP1, the sprite chip.
//!
//! It follows a linked list of 32-byte commands from the start of its VRAM, and draws them into one framebuffer while
//! VDP2 shows the other. Drawing takes time, about a cycle a pixel, and no more is done than the time that has passed
//! pays for, so a list that never ends costs no more than a full one. The guest can read the framebuffer, so drawing
//! does not depend on whether a picture is wanted.
//!
//! Sega's VDP1 manual gives the commands and registers. It does not give the stepping of lines and edges or the time
//! that they take; those rules are the ones that Mednafen follows (`ss/vdp1`).

mod command;
mod framebuffer;
mod ledger;
mod line;
mod pen;
mod ramp;
mod shape;
mod texture;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use undercroft_machine::Chip;

use crate::ram::Vram;
use command::{Command, Jump, Kind, Viewport};
pub use framebuffer::{Displayed, Framebuffer};
use framebuffer::{Erase, Layout};
pub use ledger::Entry;
use ledger::Ledger;
use pen::Pen;
use texture::Texture;

const TVMR: u32 = 0x00;
const FBCR: u32 = 0x02;
const PTMR: u32 = 0x04;
const EWDR: u32 = 0x06;
const EWLR: u32 = 0x08;
const EWRR: u32 = 0x0A;
const ENDR: u32 = 0x0C;
const EDSR: u32 = 0x10;
const LOPR: u32 = 0x12;
const COPR: u32 = 0x14;
const MODR: u32 = 0x16;
const REGISTER_MASK: u32 = 0x7_FFFE;

const FETCH_CYCLES: u64 = 16;

bitflags! {
    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    struct Tvmr: u16 {
        const EIGHT_BIT = 1;
        const ROTATE = 2;
        const HDTV = 4;
        /// Erase during V-blank.
        const VBE = 8;
    }

    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    struct Fbcr: u16 {
        /// In manual mode, swap rather than erase.
        const FCT = 1;
        /// Manual mode.
        const FCM = 2;
        /// In double interlace, draw the odd rows.
        const DIL = 4;
        /// Double interlace.
        const DIE = 8;
        /// High-speed shrink takes the odd texels.
        const EOS = 0x10;
    }

    #[derive(Clone, Copy, Default, Serialize, Deserialize)]
    struct Ptmr: u16 {
        const NOW = 1;
        const AT_SWAP = 2;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Activity {
    #[default]
    Idle,
    Fetching,
    /// Part of the way through a large shape.
    Drawing {
        command: Command,
        line: u16,
    },
    /// The end command has been read, and the next step will say so.
    Ending,
}

/// What a reset clears.
#[derive(Default, Serialize, Deserialize)]
struct Control {
    tvmr: Tvmr,
    fbcr: Fbcr,
    ptmr: Ptmr,
    /// EDSR's CEF and BEF: the list was finished in this frame, and in the one before.
    finished: bool,
    finished_before: bool,
    /// Command addresses, in units of 8 bytes.
    copr: u16,
    lopr: u16,
    return_address: Option<u16>,
    activity: Activity,
    /// When the work done so far is paid for.
    busy_until: u64,
    started: u64,
    next_step: u64,
    /// FBCR has asked for a swap or an erase at the next field.
    manual_request: bool,
    /// The displayed framebuffer is being erased behind the beam, or will be in V-blank.
    erasing: bool,
    erase_in_vblank: bool,
    /// The erase registers and the layout as they were at the last swap.
    latched_erase: Erase,
    erase_layout: Layout,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Vdp1 {
    pub vram: Vram,
    drawn: Framebuffer,
    displayed: Framebuffer,
    erase: Erase,
    viewport: Viewport,
    control: Control,
    #[serde(skip)]
    pub note: Option<&'static str>,
    #[serde(skip)]
    pub ledger: Ledger,
}

impl Vdp1 {
    pub fn reset(&mut self) {
        self.control = Control::default();
    }

    pub fn is_valid(&self, now: u64) -> bool {
        const LONGER_THAN_A_STEP: u64 = 1 << 24;
        let Control { activity, busy_until, next_step, .. } = self.control;
        let near = |time: u64| time.abs_diff(now) < LONGER_THAN_A_STEP;
        busy_until <= now.saturating_add(LONGER_THAN_A_STEP)
            && (activity == Activity::Idle || near(busy_until) && near(next_step))
    }

    fn layout(&self) -> Layout {
        match (self.control.tvmr.contains(Tvmr::EIGHT_BIT), self.control.tvmr.contains(Tvmr::ROTATE)) {
            (false, _) => Layout::Words,
            (true, false) => Layout::WideBytes,
            (true, true) => Layout::SquareBytes,
        }
    }

    pub fn displayed(&self) -> Displayed<'_> {
        Displayed { pixels: &self.displayed, layout: self.layout(), rotated: self.control.tvmr.contains(Tvmr::ROTATE) }
    }

    pub fn read_framebuffer(&self, offset: u32) -> u16 {
        self.drawn.word(self.layout().bus_address(offset))
    }

    pub fn write_framebuffer(&mut self, offset: u32, value: u16) {
        self.drawn.set_word(self.layout().bus_address(offset), value);
    }

    pub fn read_register(&self, offset: u32) -> u16 {
        if offset & REGISTER_MASK < EDSR { 0 } else { self.peek_register(offset) }
    }

    pub fn steady_status(&self, offset: u32) -> Option<u16> {
        (offset & REGISTER_MASK == EDSR).then(|| self.peek_register(offset))
    }

    pub fn peek_register(&self, offset: u32) -> u16 {
        const VERSION: u16 = 0x1000;
        let Control { tvmr, fbcr, ptmr, .. } = self.control;
        match offset & REGISTER_MASK {
            TVMR => tvmr.bits(),
            FBCR => fbcr.bits(),
            PTMR => ptmr.bits(),
            EWDR => self.erase.ewdr,
            EWLR => self.erase.ewlr,
            EWRR => self.erase.ewrr,
            EDSR => u16::from(self.control.finished) << 1 | u16::from(self.control.finished_before),
            LOPR => self.control.lopr,
            COPR => self.control.copr,
            MODR => VERSION | (ptmr & Ptmr::AT_SWAP).bits() << 7 | (fbcr - Fbcr::FCT).bits() << 3 | tvmr.bits(),
            _ => 0,
        }
    }

    pub fn chip(&self) -> Chip {
        let registers = (0..).step_by(2).map(|offset| self.peek_register(offset));
        let Control { tvmr, fbcr, return_address, .. } = self.control;
        Chip::new("vdp1")
            .with_named("TVMR FBCR PTMR EWDR EWLR EWRR - - EDSR LOPR COPR MODR", registers)
            .with("modes", (tvmr, fbcr))
            .with("system_clip", self.viewport.system)
            .with("user_clip", self.viewport.user)
            .with("local_origin", self.viewport.origin)
            .with("return_address", return_address)
    }

    /// The width of a sprite's texture, and its pixels unless they are transparent.
    pub fn texels(&self, command: &Command) -> Option<(usize, Vec<Option<u16>>)> {
        let ([width, height], texture) = (command.texture_size(), Texture::of_sprite(&self.vram, command));
        let is_sprite = matches!(command.kind(), Kind::Shape(shape) if shape.is_sprite()) && width * height > 0;
        is_sprite.then(|| (width as usize, (0..(width * height) as u32).map(|texel| texture.pixel(texel)).collect()))
    }

    pub fn write_register(&mut self, now: u64, offset: u32, value: u16) {
        let control = &mut self.control;
        match offset & REGISTER_MASK {
            TVMR => control.tvmr = Tvmr::from_bits_truncate(value),
            FBCR => {
                control.fbcr = Fbcr::from_bits_truncate(value);
                control.manual_request |= control.fbcr.contains(Fbcr::FCM);
            }
            PTMR => {
                control.ptmr = Ptmr::from_bits_truncate(value);
                if control.ptmr.contains(Ptmr::NOW) {
                    self.start(now);
                }
            }
            EWDR => self.erase.ewdr = value,
            EWLR => self.erase.ewlr = value,
            EWRR => self.erase.ewrr = value,
            ENDR => control.activity = Activity::Idle,
            _ => {}
        }
    }

    /// Swaps the framebuffers if that is due, which abandons an unfinished list.
    pub fn begin_field(&mut self, now: u64) {
        let layout = self.layout();
        let control = &mut self.control;
        let automatic = !control.fbcr.contains(Fbcr::FCM);
        let requested = std::mem::take(&mut control.manual_request);
        let swap_requested = control.fbcr.contains(Fbcr::FCT);
        if automatic || requested && !swap_requested {
            // A rotated framebuffer is not read row by row, so it cannot be erased behind the beam.
            control.erase_in_vblank = control.tvmr.contains(Tvmr::ROTATE);
            control.erasing = !control.erase_in_vblank;
        }
        if automatic || requested && swap_requested {
            std::mem::swap(&mut self.drawn, &mut self.displayed);
            self.ledger.swap();
            control.activity = Activity::Idle;
            control.finished_before = std::mem::take(&mut control.finished);
            control.lopr = control.copr;
            (control.latched_erase, control.erase_layout) = (self.erase, layout);
            if control.ptmr.contains(Ptmr::AT_SWAP) {
                self.start(now);
            }
        }
    }

    /// Nothing can see the erasure behind the beam until the picture is over, so it is all done then.
    pub fn end_picture(&mut self, lines: u16) {
        if std::mem::take(&mut self.control.erasing) {
            self.control.latched_erase.behind_beam(&mut self.displayed, self.control.erase_layout, lines);
        }
    }

    pub fn erase_in_vblank(&mut self, cycles: u64) {
        if std::mem::take(&mut self.control.erase_in_vblank) || self.control.tvmr.contains(Tvmr::VBE) {
            self.control.latched_erase.in_vblank(&mut self.displayed, self.control.erase_layout, cycles as u32);
        }
    }

    fn start(&mut self, now: u64) {
        let control = &mut self.control;
        control.finished = false;
        control.copr = 0;
        control.return_address = None;
        control.activity = Activity::Fetching;
        control.busy_until = control.busy_until.max(now);
        control.started = now;
        self.plan_step(now);
    }

    pub fn next_step(&self) -> u64 {
        if self.control.activity == Activity::Idle { u64::MAX } else { self.control.next_step }
    }

    /// When a list will end is not known until it is drawn, so it is looked at in steps. They lengthen as it goes on,
    /// because every event slows the CPUs.
    fn plan_step(&mut self, now: u64) {
        let interval = (now.saturating_sub(self.control.started) / 16).clamp(256, 4096);
        self.control.next_step = self.control.busy_until.max(now + interval);
    }

    /// Returns whether the list has just been finished.
    pub fn step(&mut self, now: u64) -> bool {
        self.run(now);
        let finished = self.control.activity == Activity::Ending;
        if finished {
            self.control.activity = Activity::Idle;
            self.control.finished = true;
        }
        self.plan_step(now);
        finished
    }

    #[inline]
    pub fn run(&mut self, now: u64) {
        if !matches!(self.control.activity, Activity::Idle) && self.control.busy_until <= now {
            self.run_commands(now);
        }
    }

    fn run_commands(&mut self, now: u64) {
        while self.control.busy_until <= now {
            match self.control.activity {
                Activity::Idle | Activity::Ending => return,
                Activity::Fetching => {
                    self.control.busy_until += FETCH_CYCLES;
                    let command = Command::fetch(&self.vram, self.control.copr);
                    self.enter(command);
                    self.execute(command, 0);
                }
                Activity::Drawing { command, line } => self.execute(command, line),
            }
        }
    }

    fn execute(&mut self, command: Command, first_line: u16) {
        match command.kind() {
            Kind::End => return self.control.activity = Activity::Ending,
            Kind::Invalid => {
                self.note = Some("VDP1 stopped at a command with an undefined code");
                return self.control.activity = Activity::Idle;
            }
            Kind::Skip => {}
            Kind::UserClip => self.viewport.user = command.clip(),
            Kind::SystemClip => self.viewport.system = command.clip().to,
            Kind::LocalOrigin => self.viewport.origin = command.origin(),
            Kind::Shape(shape) => {
                if shape.is_sprite() && command.colour_mode() > 5 {
                    self.note = Some("VDP1 sprite in an undefined colour mode");
                }
                let layout = self.layout();
                let mut pen = Pen::new(&mut self.drawn, layout, self.control.fbcr, command.mode(), &self.viewport);
                let progress = shape.draw(&command, &self.vram, &self.viewport, &mut pen, first_line);
                self.control.busy_until += u64::from(progress.cycles);
                if let Some(line) = progress.next_line {
                    return self.control.activity = Activity::Drawing { command, line };
                }
            }
        }
        self.follow(&command);
    }

    fn follow(&mut self, command: &Command) {
        let control = &mut self.control;
        let next = control.copr.wrapping_add(Command::SIZE);
        control.activity = Activity::Fetching;
        control.copr = match command.jump() {
            Jump::Next => next,
            Jump::Assign => command.link(),
            Jump::Call => {
                // Calls do not nest: the first return address stands.
                control.return_address.get_or_insert(next);
                command.link()
            }
            Jump::Return => control.return_address.take().unwrap_or(next),
        };
    }
}

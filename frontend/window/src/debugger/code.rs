//! Registers, disassembly, the call stack and breakpoints.

use egui::{Frame, Panel, ScrollArea, Ui, vec2};
use undercroft::Result;
use undercroft_debugger::past::Call;
use undercroft_debugger::{Line, Place};
use undercroft_machine::CpuView;

use super::{Link, ROW, Scene, field, line, row, wheel_rows};
use crate::game::Game;
use crate::screens::theme::{self, ACCENT, BAD, FAINT, NAME, TEXT, code, faint};

/// How many instructions show before the one that is looked at.
const LEAD_IN: usize = 6;
const GUTTER: f32 = 22.0;

#[derive(Default)]
pub struct Code {
    /// The CPU now, and as it was at the stop before.
    views: [Option<CpuView>; 2],
    top: u32,
    /// What is to be brought into view, and what was last.
    wanted: Option<u32>,
    marked: Option<u32>,
    wheel: f32,
    address: String,
    problem: Option<String>,
    shows_breakpoints: bool,
    new_breakpoint: String,
    /// With the game's revision.
    calls: Option<(u64, Result<Vec<Call>>)>,
    wants_calls: bool,
}

impl Code {
    pub fn look_at(&mut self, pc: u32) {
        (self.wanted, self.marked) = (Some(pc), Some(pc));
    }

    pub fn work(&mut self, game: &mut Game) -> bool {
        let is_wanted = std::mem::take(&mut self.wants_calls);
        if is_wanted {
            self.calls = Some((game.revision, game.debugger_mut().call_stack()));
        }
        is_wanted
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let view = scene.debugger.view();
        if self.views[0].as_ref() != Some(&view) {
            self.views = [Some(view.clone()), self.views[0].take()];
            (self.wanted, self.marked) = (Some(view.pc), None);
        }
        self.registers(ui, &view, scene);
        ui.separator();
        let below = Panel::bottom("calls").frame(Frame::new().inner_margin(egui::Margin::symmetric(0, 6)));
        below.resizable(true).default_size(170.0).show_inside(ui, |ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.shows_breakpoints, false, "Call stack");
                let caption = format!("Breakpoints ({})", scene.debugger.breakpoints().count());
                ui.selectable_value(&mut self.shows_breakpoints, true, caption);
            });
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match self.shows_breakpoints {
                true => self.breakpoints(ui, scene),
                false => self.call_stack(ui, &view, scene),
            });
        });
        if let Some(text) = field(ui, &mut self.address, "Go to an address or a symbol") {
            let found = scene.debugger.place(if text.is_empty() { "pc" } else { text });
            self.problem = found.as_ref().err().map(ToString::to_string);
            found.into_iter().for_each(|(place, _)| self.look_at(scene.debugger.pc_of(place)));
        }
        self.problem.iter().for_each(|problem| drop(ui.colored_label(BAD, problem)));
        self.disassembly(ui, &view, scene);
    }

    fn registers(&self, ui: &mut Ui, view: &CpuView, scene: &mut Scene) {
        const LETTER: f32 = 7.3;
        let before = self.views[1].as_ref().filter(|before| before.name == view.name);
        let name_width = view.registers.iter().map(|register| register.name.len()).max().unwrap_or(0);
        let digits = |bits: u8| usize::from(bits.div_ceil(4));
        let widest = view.registers.iter().map(|register| digits(register.bits)).max().unwrap_or(0);
        let cell = vec2((name_width + widest + 2) as f32 * LETTER, ROW);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
            ui.set_row_height(ROW);
            for (index, register) in view.registers.iter().enumerate() {
                let has_changed = before.is_some_and(|before| before.registers[index].value != register.value);
                let name = format!("{:>name_width$} ", register.name);
                let value = format!("{:01$X}", register.value, digits(register.bits));
                let text = line(&[(&name, FAINT), (&value, if has_changed { ACCENT } else { TEXT })]);
                let (rect, response) = ui.allocate_exact_size(cell, egui::Sense::CLICK);
                ui.painter().galley(rect.min, ui.painter().layout_job(text), TEXT);
                if response.on_hover_text(format!("{}; click for the memory there", register.value)).clicked() {
                    scene.link = Some(Link::Memory(Place { space: view.space, address: register.value }));
                }
            }
        });
    }

    fn disassembly(&mut self, ui: &mut Ui, view: &CpuView, scene: &mut Scene) {
        let (debugger, count) = (scene.debugger, (ui.available_height() / ROW) as usize);
        self.top = match wheel_rows(ui, &mut self.wheel) {
            0 => self.top,
            rows @ ..0 => debugger.pc_before(self.top, rows.unsigned_abs() as usize),
            rows => debugger.disassemble(self.top, rows as usize + 1).pop().map_or(self.top, |line| line.pc),
        };
        let mut lines = debugger.disassemble(self.top, count);
        if let Some(pc) = self.wanted.take().filter(|&pc| lines.iter().take(count * 2 / 3).all(|line| line.pc != pc)) {
            self.top = debugger.pc_before(pc, LEAD_IN.min(count / 3));
            lines = debugger.disassemble(self.top, count);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, instruction) in lines.iter().enumerate() {
            let symbol = instruction.location.symbol.as_ref().filter(|symbol| symbol.offset == 0 || index == 0);
            if ui.available_height() < ROW * if symbol.is_some() { 2.0 } else { 1.0 } {
                break;
            }
            symbol.iter().for_each(|symbol| drop(row(ui, line(&[(&format!("{symbol}:"), NAME)]), false)));
            self.instruction(ui, instruction, view, scene);
        }
    }

    fn instruction(&mut self, ui: &mut Ui, it: &Line, view: &CpuView, scene: &mut Scene) {
        let note = it.refers_to.as_ref().map(|name| format!("  ; {name}")).unwrap_or_default();
        let label = format!("   {}  ", it.label);
        let label_colour = if self.marked == Some(it.pc) { NAME } else { FAINT };
        let text = line(&[(&label, label_colour), (&it.instruction.text, TEXT), (&note, NAME)]);
        let response = row(ui, text, it.pc == view.pc);
        let is_in_gutter = response.hover_pos().is_some_and(|pointer| pointer.x < response.rect.left() + GUTTER);
        if it.has_breakpoint || response.hovered() {
            let colour = if it.has_breakpoint { BAD } else { BAD.gamma_multiply(0.35) };
            ui.painter().circle_filled(response.rect.left_center() + vec2(GUTTER / 2.0, 0.0), 4.5, colour);
        }
        let (debugger, address) = (scene.debugger, it.location.address);
        if response.clicked() && is_in_gutter {
            let here = debugger.canonical(Place { space: view.space, address });
            let is_here = |id: &u32| debugger.breakpoint_places(*id).iter().any(|&it| debugger.canonical(it) == here);
            scene.order(match debugger.breakpoints().map(|it| it.id).find(is_here).filter(|_| it.has_breakpoint) {
                Some(id) => format!("delete {id}"),
                None => format!("break {address:#X}"),
            });
        } else if let Some(target) = it.instruction.shape.target.filter(|_| response.double_clicked()) {
            self.look_at(target);
            ui.ctx().request_repaint();
        }
        response.context_menu(|ui| {
            ui.label(code(it.location.to_string(), FAINT));
            if ui.button("Run to here").clicked() {
                scene.order(format!("until {address:#X}"));
            }
        });
    }

    fn call_stack(&mut self, ui: &mut Ui, view: &CpuView, scene: &mut Scene) {
        ui.spacing_mut().item_spacing.y = 0.0;
        match self.calls.as_ref().filter(|(revision, _)| *revision == scene.game.revision) {
            None => {
                // It takes a replay, which would make scrubbing slow.
                self.wants_calls = scene.game.is_paused && !ui.input(|input| input.pointer.any_down());
                ui.label(faint(if scene.game.is_paused { "Working it out…" } else { "Running" }));
            }
            Some((_, Err(error))) => drop(ui.colored_label(BAD, error.to_string())),
            Some((_, Ok(calls))) => {
                let here = scene.debugger.locate(Place { space: view.space, address: view.code_address });
                let callers = calls.iter().map(|call| (call.site, &call.location, call.is_interrupt, call.is_guess));
                let mut chosen = None;
                for (pc, location, is_interrupt, is_guess) in
                    [(view.pc, &here, false, false)].into_iter().chain(callers)
                {
                    let name = location.symbol.as_ref().map(|symbol| format!("{symbol}  ")).unwrap_or_default();
                    let whole = location.module.as_ref().or(location.region.as_ref());
                    let place = whole.map_or_else(|| format!("{:#X}", location.address), ToString::to_string);
                    let note = [(is_interrupt, "  interrupted"), (is_guess, "  probably")];
                    let note: String = note.iter().filter(|(holds, _)| *holds).map(|(_, word)| *word).collect();
                    if row(ui, line(&[(&name, NAME), (&place, FAINT), (&note, ACCENT)]), false).clicked() {
                        chosen = Some(pc);
                    }
                }
                chosen.into_iter().for_each(|pc| self.look_at(pc));
            }
        }
    }

    fn breakpoints(&mut self, ui: &mut Ui, scene: &mut Scene) {
        if let Some(text) = field(ui, &mut self.new_breakpoint, "ADDRESS [if CONDITION], or watch PLACE") {
            let is_whole = ["break ", "watch ", "catch "].iter().any(|word| text.starts_with(word));
            if !text.is_empty() {
                scene.order(if is_whole { text.to_owned() } else { format!("break {text}") });
            }
            self.new_breakpoint.clear();
        }
        for breakpoint in scene.debugger.breakpoints() {
            ui.horizontal(|ui| {
                let (id, mut is_enabled) = (breakpoint.id, breakpoint.is_enabled);
                if ui.checkbox(&mut is_enabled, "").changed() {
                    scene.order(format!("{} {id}", if is_enabled { "enable" } else { "disable" }));
                }
                if ui.small_button("🗙").clicked() {
                    scene.order(format!("delete {id}"));
                }
                ui.add(egui::Label::new(theme::code(breakpoint.to_string(), TEXT)).truncate());
            });
        }
    }
}

//! The desktop's side: its events go to the app, and the app's picture goes to its window.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ViewportId, pos2};
use undercroft::MouseButton;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{self, DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use crate::app::{App, Command, Wishes};
use crate::gamepad::Gamepads;
use crate::keyboard;
use crate::paint::Painter;
use crate::screens::{player, theme};
use crate::sound::Sound;

/// Three times 320 pixels wide, over the toolbar.
const PLAYER_SIZE: LogicalSize<f32> = LogicalSize::new(960.0, 720.0 + player::TOOLBAR_HEIGHT);
const DEBUGGER_SIZE: LogicalSize<f32> = LogicalSize::new(1360.0, 840.0);
const LEAST_SIZE: LogicalSize<f32> = LogicalSize::new(320.0, 240.0);
/// The least time between two paintings. It is less than any machine's frame, except in the debugger.
const PLAYER_GAP: Duration = Duration::from_millis(10);
const DEBUGGER_GAP: Duration = Duration::from_millis(30);

pub struct Host {
    app: App,
    screen: Option<Screen>,
    gamepads: Option<Gamepads>,
    gamepads_read: Instant,
    failure: undercroft::Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    widgets: egui_winit::State,
    painter: Painter,
    granted: Wishes,
    /// The size before the debugger made the window larger.
    player_size: Option<LogicalSize<f32>>,
    painted: Instant,
    /// The picture reaches the desktop only as the event loop goes round, so no long work may come first.
    has_just_painted: bool,
    /// When the widgets want to be painted again.
    wanted: Option<Instant>,
}

impl Host {
    pub fn new(mut app: App) -> Self {
        app.open_sound(Sound::open());
        Self { app, screen: None, gamepads: Gamepads::open(), gamepads_read: Instant::now(), failure: Ok(()) }
    }

    pub fn close(self) -> (App, undercroft::Result<()>) {
        (self.app, self.failure)
    }

    fn fail(&mut self, doing: &str, error: &dyn Error) {
        self.failure = Err(undercroft::Error::new(format!("cannot {doing}: {error}")));
        self.app.close();
    }
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop, is_debugging: bool) -> Result<Self, Box<dyn Error>> {
        let size = if is_debugging { DEBUGGER_SIZE } else { PLAYER_SIZE };
        let attributes = Window::default_attributes().with_inner_size(size).with_min_inner_size(LEAST_SIZE);
        let window = Arc::new(event_loop.create_window(attributes)?);
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            surface: softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone())?,
            widgets: egui_winit::State::new(theme::context(), ViewportId::ROOT, &*window, scale, None, None),
            window,
            painter: Painter::default(),
            granted: Wishes { is_debugging, ..Wishes::default() },
            player_size: None,
            painted: Instant::now(),
            has_just_painted: false,
            wanted: None,
        })
    }

    fn paint(&mut self, app: &mut App) -> Result<(), Box<dyn Error>> {
        (self.painted, self.has_just_painted, app.is_stale) = (Instant::now(), true, false);
        let context = self.widgets.egui_ctx().clone();
        let output = context.run_ui(self.widgets.take_egui_input(&self.window), |ui| app.ui(ui));
        self.wanted = output.viewport_output.values().find_map(|it| self.painted.checked_add(it.repaint_delay));
        self.widgets.handle_platform_output(&self.window, output.platform_output);
        self.painter.update_textures(&output.textures_delta);

        let size = self.window.inner_size();
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        self.surface.resize(width, height)?;
        let (mut buffer, scale) = (self.surface.buffer_mut()?, output.pixels_per_point);
        self.painter.paint(&context.tessellate(output.shapes, scale), scale, &mut buffer, size.width as usize);
        Ok(buffer.present()?)
    }

    fn grant(&mut self, wishes: Wishes, app: &mut App) {
        let (window, before) = (&self.window, &self.granted);
        if wishes.title != before.title {
            window.set_title(&wishes.title);
        }
        if wishes.is_full_screen != before.is_full_screen {
            window.set_fullscreen(wishes.is_full_screen.then_some(Fullscreen::Borderless(None)));
        }
        if wishes.is_captured != before.is_captured {
            // Each desktop has only one of the two ways.
            let modes: &[_] = match wishes.is_captured {
                true => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
                false => &[CursorGrabMode::None],
            };
            window.set_cursor_visible(!wishes.is_captured);
            if !modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && wishes.is_captured {
                app.let_go();
                app.warn("the desktop does not let the mouse be captured");
            }
        }
        if wishes.is_debugging != before.is_debugging && !wishes.is_full_screen && !window.is_maximized() {
            let now = window.inner_size().to_logical::<f32>(window.scale_factor());
            let roomy = LogicalSize::new(now.width.max(DEBUGGER_SIZE.width), now.height.max(DEBUGGER_SIZE.height));
            let earlier = std::mem::replace(&mut self.player_size, wishes.is_debugging.then_some(now));
            if let Some(size) = wishes.is_debugging.then_some(roomy).or(earlier) {
                app.is_stale |= window.request_inner_size(size).is_some();
            }
        }
        self.granted = wishes;
    }

    /// Returns false if the event is for the widgets too.
    fn offer(&self, event: &WindowEvent, app: &mut App) -> bool {
        match event {
            WindowEvent::CloseRequested => app.obey(Command::Quit),
            WindowEvent::Destroyed => app.close(),
            WindowEvent::Focused(false) => app.focus_lost(),
            // Keys that were down as focus came are not meant for us.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return false };
                let (text, is_down) = (event.logical_key.to_text(), event.state.is_pressed());
                return keyboard::key_at(code).is_some_and(|key| app.key(key, text, is_down, event.repeat));
            }
            WindowEvent::CursorMoved { position, .. } => {
                let scale = egui_winit::pixels_per_point(self.widgets.egui_ctx(), &self.window);
                app.pointer_moved(pos2(position.x as f32, position.y as f32) / scale);
                return self.granted.is_captured;
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    event::MouseButton::Left => MouseButton::Left,
                    event::MouseButton::Right => MouseButton::Right,
                    event::MouseButton::Middle => MouseButton::Middle,
                    _ => return true,
                };
                app.mouse_button(button, state.is_pressed());
                return self.granted.is_captured && state.is_pressed();
            }
            _ => {}
        }
        false
    }
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Screen::open(event_loop, self.app.wishes().is_debugging) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => self.fail("open a window", &*error),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        if event == WindowEvent::RedrawRequested {
            if let Err(error) = screen.paint(&mut self.app) {
                self.fail("draw", &*error);
            }
        } else if !screen.offer(&event, &mut self.app) {
            self.app.is_stale |= screen.widgets.on_window_event(&screen.window, &event).repaint;
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (dx, dy) } = event {
            self.app.mouse_moved([dx as f32, dy as f32]);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.as_mut().is_some_and(|screen| std::mem::take(&mut screen.has_just_painted)) {
            return event_loop.set_control_flow(ControlFlow::Poll);
        }
        let seconds = std::mem::replace(&mut self.gamepads_read, Instant::now()).elapsed().as_secs_f32();
        if let Some((state, screen)) = self.gamepads.as_mut().map(Gamepads::read).zip(self.screen.as_ref()) {
            self.app.gamepad(&if screen.widgets.egui_input().focused { state } else { Default::default() }, seconds);
        }
        if self.app.wishes().is_closing {
            return event_loop.exit();
        }
        let mut wake = self.app.tick();
        let wishes = self.app.wishes();
        if wishes.is_closing {
            return event_loop.exit();
        }
        let Some(screen) = &mut self.screen else { return };
        let earliest = screen.painted + if wishes.is_debugging { DEBUGGER_GAP } else { PLAYER_GAP };
        screen.grant(wishes, &mut self.app);
        match self.app.is_stale.then_some(earliest).or(screen.wanted).map(|time| time.max(earliest)) {
            Some(time) if time <= Instant::now() => screen.window.request_redraw(),
            Some(time) => wake = wake.min(time),
            None => {}
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

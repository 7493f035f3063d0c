//! Torchlight on dark stone.

use egui::{Button, Color32, Context, FontId, Frame, RichText, Shadow, Stroke, TextStyle, Theme, Ui, vec2};

pub const BACKGROUND: Color32 = Color32::from_rgb(0x15, 0x16, 0x1B);
pub const PANEL: Color32 = Color32::from_rgb(0x1E, 0x20, 0x27);
pub const RAISED: Color32 = Color32::from_rgb(0x2C, 0x2F, 0x39);
pub const EDGE: Color32 = Color32::from_rgb(0x3A, 0x3E, 0x4B);
pub const TEXT: Color32 = Color32::from_rgb(0xE6, 0xE3, 0xDC);
pub const FAINT: Color32 = Color32::from_rgb(0x98, 0x9C, 0xA8);
pub const ACCENT: Color32 = Color32::from_rgb(0xF2, 0xB0, 0x4E);
pub const CHOSEN: Color32 = Color32::from_rgb(0x52, 0x3E, 0x1E);
pub const NAME: Color32 = Color32::from_rgb(0x86, 0xC2, 0xF0);
pub const GOOD: Color32 = Color32::from_rgb(0x74, 0xD6, 0x80);
pub const BAD: Color32 = Color32::from_rgb(0xF2, 0x70, 0x66);

pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        // Nothing moves by itself, so that an idle window paints nothing.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.visuals.text_cursor.blink = false;
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.interact_size.y = 24.0;
        style.spacing.combo_height = 320.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Heading, FontId::proportional(20.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, BACKGROUND);
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        (visuals.window_stroke, visuals.hyperlink_color) = (Stroke::new(1.0, EDGE), NAME);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (CHOSEN, ACCENT);
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(FAINT), true);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = EDGE;
        widgets.noninteractive.fg_stroke.color = TEXT;
        for (state, fill) in
            [(&mut widgets.inactive, RAISED), (&mut widgets.hovered, EDGE), (&mut widgets.active, CHOSEN)]
        {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            state.corner_radius = 4.into();
        }
    });
    context
}

/// What floats over the picture.
pub fn card() -> Frame {
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, EDGE)).corner_radius(8).inner_margin(16)
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

pub fn code(text: impl Into<String>, colour: Color32) -> RichText {
    RichText::new(text).monospace().color(colour)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title.to_uppercase()).small().color(ACCENT).extra_letter_spacing(1.0));
}

/// The button that most people want.
pub fn main_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::BLACK)).fill(ACCENT)
}

//! The panels' colours and spacing. They are dark on any ground.

use egui::{Color32, Context, CornerRadius, Frame, Margin, Shadow, Stroke, TextStyle, Theme, vec2};

use crate::fonts::{regular, semibold};

pub(super) const PANEL: Color32 = Color32::from_rgb(0x11, 0x17, 0x21);
pub(super) const WELL: Color32 = Color32::from_rgb(0x0a, 0x0e, 0x15);
pub(super) const RAISED: Color32 = Color32::from_rgb(0x1f, 0x29, 0x38);
pub(super) const EDGE: Color32 = Color32::from_rgb(0x2c, 0x38, 0x4b);
pub(super) const TEXT: Color32 = Color32::from_rgb(0xe8, 0xed, 0xf5);
pub(super) const MUTED: Color32 = Color32::from_rgb(0x93, 0xa0, 0xb4);
pub(super) const ACCENT: Color32 = Color32::from_rgb(0x25, 0x6f, 0xdb);
pub(super) const GOOD: Color32 = Color32::from_rgb(0x4a, 0xde, 0x80);
pub(super) const WARNING: Color32 = Color32::from_rgb(0xfb, 0xbf, 0x24);
pub(super) const BAD: Color32 = Color32::from_rgb(0xff, 0x73, 0x6b);

pub(crate) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    // A slow frame must not turn a click into a long press.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, regular(11.5)),
            (TextStyle::Body, regular(13.0)),
            (TextStyle::Button, regular(13.0)),
            (TextStyle::Monospace, semibold(13.0)),
            (TextStyle::Heading, semibold(18.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 8.0), vec2(10.0, 5.0));
        (spacing.interact_size.y, spacing.menu_margin) = (28.0, Margin::same(12));
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, EDGE), Some(MUTED));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (ACCENT, Stroke::new(1.0, Color32::WHITE));
        visuals.popup_shadow =
            Shadow { offset: [0, 3], blur: 12, spread: 0, color: Color32::from_black_alpha(70) };
        // A cursor that blinks would keep a paused window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, EDGE),
            (&mut widgets.open, EDGE),
            (&mut widgets.active, ACCENT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, Stroke::NONE);
            (widget.fg_stroke.color, widget.corner_radius, widget.expansion) =
                (TEXT, CornerRadius::same(6), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
    });
}

/// The frame of a panel at the window's edge.
pub(super) fn docked() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(12)
}

/// The frame of a list to choose from.
pub(super) fn well() -> Frame {
    Frame::NONE.fill(WELL).corner_radius(6).inner_margin(2)
}

/// The frame of something that floats over the map.
pub(super) fn card() -> Frame {
    docked().corner_radius(10).stroke(Stroke::new(1.0, EDGE))
}

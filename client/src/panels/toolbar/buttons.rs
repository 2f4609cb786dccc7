//! The one row of buttons. In a narrow window they shrink, and then the last go into a menu.

use editor_predictor::ToolKind;
use egui::{Button, Id, Popup, Rect, Response, Sense, Ui, Vec2, WidgetInfo, WidgetType, vec2};
use sim_deterministic::Command;

use super::icons::{self, Icon};
use crate::building::{Building, TOOLS};
use crate::panels::theme::{ACCENT, EDGE, MUTED, TEXT};

/// The least and the most that a button is wide.
const WIDTH: std::ops::RangeInclusive<f32> = 26.0..=36.0;
const HEIGHT: f32 = 34.0;
/// These begin a group, and have a rule before them.
const GROUPS: [&str; 4] = ["Track", "Terminus", "Select", "Undo"];

enum Action {
    Choose(ToolKind),
    Send(Box<Command>),
}

struct Item {
    name: &'static str,
    keys: &'static str,
    icon: Icon,
    action: Action,
    is_on: bool,
    is_enabled: bool,
}

fn items(building: &Building, (undos, redos): (usize, usize)) -> Vec<Item> {
    let tool = |(kind, name, key): (ToolKind, _, egui::Key)| Item {
        name,
        keys: key.name(),
        icon: icons::of(kind),
        action: Action::Choose(kind),
        is_on: building.editor.tool() == kind,
        is_enabled: true,
    };
    // An edit that is still pending can be undone too.
    let undos = undos + building.editor.in_flight();
    let turns = [
        ("Undo", "Ctrl+Z", icons::UNDO, Command::Undo, undos),
        ("Redo", "Ctrl+Y", icons::REDO, Command::Redo, redos),
    ];
    let turns = turns.map(|(name, keys, icon, command, steps)| Item {
        name,
        keys,
        icon,
        action: Action::Send(Box::new(command)),
        is_on: false,
        is_enabled: steps > 0,
    });
    TOOLS.into_iter().map(tool).chain(turns).collect()
}

fn button(
    ui: &mut Ui,
    width: f32,
    (name, icon): (&str, Icon),
    [is_on, is_enabled]: [bool; 2],
) -> Response {
    let (_, rect) = ui.allocate_space(vec2(width, HEIGHT));
    crate::panels::landmarks::note(ui, name, rect);
    let sense = if is_enabled { Sense::CLICK } else { Sense::hover() };
    let response = ui.interact(rect, Id::new(("toolbar", name)), sense);
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, is_enabled, is_on, name));
    if is_on || is_enabled && response.hovered() {
        ui.painter().rect_filled(
            rect.shrink2(vec2(2.0, 1.0)),
            6,
            if is_on { ACCENT } else { EDGE },
        );
    }
    if GROUPS.contains(&name) {
        ui.painter().vline(rect.left(), rect.y_range().shrink(6.0), (1.0, EDGE));
    }
    let square = Rect::from_center_size(rect.center(), Vec2::splat((width - 10.0).min(20.0)));
    icons::paint(
        ui.painter(),
        square,
        icon,
        if is_enabled { TEXT } else { MUTED.gamma_multiply(0.5) },
    );
    response
}

/// It takes no more than `room`, unless that is too little for even the menu's button.
pub(super) fn show(ui: &mut Ui, room: f32, building: &mut Building, undo_steps: (usize, usize)) {
    let items = items(building, undo_steps);
    let width = (room / items.len() as f32).floor().clamp(*WIDTH.start(), *WIDTH.end());
    let fit = (room / width) as usize;
    let (row, rest) =
        items.split_at(if fit < items.len() { fit.saturating_sub(1) } else { items.len() });
    let mut clicked = None;
    ui.spacing_mut().item_spacing.x = 0.0;
    for item in row {
        let response = button(ui, width, (item.name, item.icon), [item.is_on, item.is_enabled]);
        if response.on_hover_text(format!("{} ({})", item.name, item.keys)).clicked() {
            clicked = Some(item);
        }
    }
    if !rest.is_empty() {
        let more = button(ui, width, ("More", icons::MORE), [rest.iter().any(|it| it.is_on), true]);
        Popup::menu(&more.on_hover_text("More tools")).show(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for item in rest {
                let entry = Button::selectable(item.is_on, item.name).shortcut_text(item.keys);
                if ui.add_enabled(item.is_enabled, entry).clicked() {
                    clicked = Some(item);
                }
            }
        });
    }
    match clicked.map(|item| &item.action) {
        Some(&Action::Choose(kind)) => building.editor.choose(kind),
        Some(Action::Send(command)) => building.editor.send((**command).clone()),
        None => {}
    }
}

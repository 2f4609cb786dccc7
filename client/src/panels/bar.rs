//! The bar along the top: the menu, the tabs, the clock and the speed.

use egui::{
    Align, Align2, Button, Color32, Key, Layout, Panel, Rect, Sense, Shape, Ui, Vec2, vec2,
};
use game_loop::{GameSpeed, Order, Role};
use sim_deterministic::units::DAY;

use super::keys::{SPEED_KEYS, help};
use super::phrases::{day_and_month, money};
use super::theme::{self, MUTED, TEXT, WARNING};
use super::widgets::{section, tab, write};
use super::{PanelContext, Panels, Tab};
use crate::fonts::{regular, semibold};
use crate::ground::Ground;
use crate::settings::key_name;

pub(super) const SPEEDS: [GameSpeed; 5] = [
    GameSpeed::Times(1),
    GameSpeed::Times(10),
    GameSpeed::Times(60),
    GameSpeed::Times(300),
    GameSpeed::Max,
];

pub(crate) fn speed_name(speed: GameSpeed) -> String {
    if speed == GameSpeed::Max { "Max".to_owned() } else { format!("{speed}×") }
}

fn menu_button(ui: &mut Ui) -> bool {
    let button = ui.add(Button::new("").min_size(vec2(116.0, 28.0)).frame_when_inactive(false));
    let at = button.rect.left_center() + Vec2::X * 10.0;
    for down in [-5.0, 0.0, 5.0] {
        ui.painter().rect_filled(
            Rect::from_min_size(at + Vec2::Y * (down - 1.0), vec2(15.0, 2.0)),
            1,
            TEXT,
        );
    }
    write(
        ui,
        (Align2::LEFT_CENTER, at + Vec2::X * 26.0),
        "Interlock",
        (semibold(15.0), Color32::WHITE),
        90.0,
    );
    button.on_hover_text("Open, save, import, play with others, and settings (Esc)").clicked()
}

fn pause_button(ui: &mut Ui, is_paused: bool) -> bool {
    let button = Button::new("").min_size(vec2(36.0, 28.0));
    let response = ui.add(if is_paused { button.fill(WARNING) } else { button });
    super::landmarks::note(ui, "Pause", response.rect);
    let (painter, at) = (ui.painter(), response.rect.center());
    if is_paused {
        let corners = [vec2(-4.0, -6.0), vec2(6.0, 0.0), vec2(-4.0, 6.0)].map(|corner| at + corner);
        painter.add(Shape::convex_polygon(corners.into(), theme::WELL, egui::Stroke::NONE));
    } else {
        for side in [-3.0, 3.0] {
            painter.rect_filled(
                Rect::from_center_size(at + Vec2::X * side, vec2(3.0, 12.0)),
                1,
                TEXT,
            );
        }
    }
    let verb = if is_paused { "Go on" } else { "Pause" };
    response.on_hover_text(format!("{verb} ({})", key_name(Key::Space))).clicked()
}

fn clock(ui: &mut Ui, cx: &PanelContext<'_>) {
    let has_room = ui.available_width() > 180.0;
    let width = if has_room { 172.0 } else { 128.0 };
    let (rect, response) = ui.allocate_exact_size(vec2(width, 28.0), Sense::hover());
    let time = cx.snapshot.railway.words().weekly(cx.snapshot.tick);
    let (day, time) = time.split_once(' ').unwrap_or_default();
    let date = cx.snapshot.railway.design().company().date(cx.snapshot.tick);
    let (date, year) = (day_and_month(date), date.month.numbers().0);
    let mut at = rect.right_center() - Vec2::X * 96.0;
    let lines = match has_room {
        true => vec![(format!("{day} {date}"), -7.0), (year.to_string(), 7.0)],
        false => vec![(day.to_owned(), 1.0)],
    };
    for (words, down) in lines {
        write(
            ui,
            (Align2::RIGHT_CENTER, at + vec2(-4.0, down)),
            &words,
            (regular(12.0), MUTED),
            72.0,
        );
    }
    // Each digit has a cell of its own, so that the time does not shuffle as it runs.
    for letter in time.chars() {
        let half = Vec2::X * if letter == ':' { 3.0 } else { 6.0 };
        write(
            ui,
            (Align2::CENTER_CENTER, at + half),
            &letter.to_string(),
            (semibold(18.0), TEXT),
            20.0,
        );
        at += 2.0 * half;
    }
    response
        .on_hover_text(format!("{date} {year}, day {}", cx.snapshot.tick.0 / DAY.ticks().0 + 1));
}

fn pace(ui: &mut Ui, cx: &PanelContext<'_>) {
    let Some(status) = &cx.session.status else { return clock(ui, cx) };
    ui.spacing_mut().item_spacing.x = 2.0;
    let opacity = ui.opacity();
    if cx.role() == Some(Role::Spectator) {
        ui.multiply_opacity(0.45);
    }
    if !SPEEDS.contains(&status.speed) {
        tab(ui, &speed_name(status.speed), true);
    }
    for (key, speed) in SPEED_KEYS.into_iter().zip(SPEEDS).rev() {
        let hint = format!("Set the speed ({})", key_name(key));
        if tab(ui, &speed_name(speed), speed == status.speed).on_hover_text(hint).clicked() {
            cx.set_clock(Order::Speed(speed));
        }
    }
    ui.add_space(6.0);
    if pause_button(ui, status.is_paused) {
        cx.toggle_pause();
    }
    ui.add_space(6.0);
    ui.set_opacity(opacity);
    clock(ui, cx);
}

/// Gives the words for a limited balance, if there is no room for them.
fn balance(ui: &mut Ui, cx: &mut PanelContext<'_>) -> Option<String> {
    let (company, balance) = (cx.snapshot.railway.design().company(), cx.snapshot.finance.balance);
    let words = match (company.capital, company.passengers) {
        (Some(_), _) => format!("Balance {}", money(balance)),
        (None, Some(_)) => "Unlimited money".to_owned(),
        (None, None) => return None,
    };
    let has_room = ui.available_width() > 160.0;
    if has_room {
        let button = tab(ui, &words, cx.focus.shows_figures);
        let hint = format!("Passengers and money ({})", key_name(Key::F6));
        cx.focus.shows_figures ^= button.on_hover_text(hint).clicked();
    }
    if ui.available_width() > 84.0 {
        let button = tab(ui, "Accounts", cx.focus.shows_accounts);
        let hint = format!("Each month's accounts, and the loan ({})", key_name(Key::F9));
        cx.focus.shows_accounts ^= button.on_hover_text(hint).clicked();
    }
    company.capital.filter(|_| !has_room).map(|_| words)
}

fn view_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, ground: &mut Ground) {
    let mut is_dark = ground.is_dark();
    let choice = ui
        .add_enabled(ground.look.style.is_none(), egui::Checkbox::new(&mut is_dark, "Dark ground"));
    if choice.on_disabled_hover_text("The style decides").changed() {
        ground.set_dark(is_dark);
    }
    let text = format!("Where people live ({})", key_name(Key::P));
    let people = egui::Checkbox::new(&mut ground.look.shows_population, text);
    ui.add_enabled(ground.heat.is_some(), people)
        .on_disabled_hover_text("No population layer is open");
    ui.checkbox(&mut ground.look.tracks_on_top, "All track over the map");
    if ui.add(Button::new("Show the whole railway").shortcut_text(key_name(Key::Home))).clicked() {
        cx.focus.wants_everything = true;
    }
    section(ui, "Keys");
    for (what, keys) in help() {
        super::widgets::fact(ui, what, &keys, TEXT);
    }
}

impl Panels {
    /// Gives what it has no room for, and must be shown elsewhere.
    pub(super) fn bar(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        ground: &mut Ground,
    ) -> Option<String> {
        let mut left_out = None;
        let frame = theme::docked().inner_margin(vec2(10.0, 8.0));
        Panel::top("bar").exact_size(45.0).frame(frame).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                if menu_button(ui) {
                    self.start.is_open = true;
                }
                ui.add_space(8.0);
                let tabs = Tab::ALL.into_iter().filter(|it| it.is_offered(cx.session));
                for it in tabs {
                    let button = tab(ui, it.name(), self.tab == Some(it));
                    if it == Tab::Problems {
                        self.problems.badge(ui, button.rect);
                    }
                    if button.on_hover_text(key_name(it.key())).clicked() {
                        self.toggle(it);
                    }
                }
                let view = tab(ui, "View", false);
                egui::Popup::menu(&view)
                    .width(270.0)
                    .gap(12.0)
                    .show(|ui| view_menu(ui, cx, ground));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    pace(ui, cx);
                    left_out = balance(ui, cx);
                });
            });
        });
        left_out
    }
}

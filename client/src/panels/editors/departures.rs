//! A day's departures as a grid of hours and minutes, as on a platform's poster.

use egui::{Align2, Color32, Rect, Sense, Stroke, Ui, Vec2, vec2};
use scenario::{seconds_since_midnight, show_time_of_day};
use sim_deterministic::units::{DAY, Seconds, Tick, WEEK};

use super::fields::{chip, short};
use super::hint;
use super::week::{DAYS, weekday};
use crate::fonts::{regular, semibold};
use crate::panels::theme::{ACCENT, EDGE, MUTED, RAISED, TEXT};
use crate::panels::widgets::write;

const CELL: Vec2 = vec2(27.0, 22.0);
const HOURS: f32 = 32.0;

pub(super) fn clock(time: Seconds) -> String {
    show_time_of_day(Seconds(time.0 % DAY.0).ticks().0)
}

/// What the player has asked for, of the departure that is chosen.
pub(super) enum Wish {
    Move(Seconds),
    /// Cancel it, or have one that is cancelled run again.
    Toggle,
    /// Have another like it.
    Add(Seconds),
}

pub(super) struct Grid {
    /// Counted from tick 0.
    day: u32,
    /// The time in the week of the departure that is chosen.
    pub(super) chosen: Option<Seconds>,
    typed: String,
}

impl Grid {
    pub(super) fn on_the_day_of(tick: Tick) -> Self {
        Self {
            day: (tick.0 % WEEK.ticks().0 / DAY.ticks().0) as u32,
            chosen: None,
            typed: String::new(),
        }
    }

    fn choose(&mut self, time: Seconds) {
        (self.chosen, self.typed) = (Some(time), clock(time));
    }

    pub(super) fn days(&mut self, ui: &mut Ui, first_weekday: u8) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 6.0);
            for day in (0..7).map(|it| (it + 7 - u32::from(first_weekday)) % 7) {
                let name = DAYS[weekday(Seconds(day * DAY.0), first_weekday)];
                if chip(ui, &name[..3], day == self.day).clicked() {
                    (self.day, self.chosen) = (day, None);
                }
            }
        });
    }

    /// The time that is typed, and what can be done with it. `runs` says whether the chosen one does.
    pub(super) fn controls(&mut self, ui: &mut Ui, runs: Option<bool>) -> Option<Wish> {
        let row = ui.horizontal(|ui| {
            let typed = seconds_since_midnight(self.typed.trim()).ok();
            short(ui, &mut self.typed, "06:00", typed.is_some());
            let time = typed.map(|it| Seconds((self.day * DAY.0 + it.0) % WEEK.0));
            let time = time.filter(|&it| Some(it) != self.chosen);
            let mut button = |name, is_on| ui.add_enabled(is_on, egui::Button::new(name)).clicked();
            let moves = button("Move", time.is_some() && runs == Some(true));
            let adds = button("Add", time.is_some());
            let toggles =
                button(if runs == Some(false) { "Restore" } else { "Cancel run" }, runs.is_some());
            let timed =
                time.filter(|_| moves).map(Wish::Move).or(time.filter(|_| adds).map(Wish::Add));
            timed.or(toggles.then_some(Wish::Toggle))
        });
        row.inner
    }

    /// Has the grid follow a departure that has been moved or added.
    pub(super) fn follow(&mut self, wish: &Wish) {
        if let Wish::Move(time) | Wish::Add(time) = *wish {
            self.choose(time);
        }
    }

    fn cell(&mut self, ui: &Ui, rect: Rect, (time, runs): (Seconds, bool)) {
        let response =
            ui.interact(rect, ui.id().with(time.0), Sense::CLICK).on_hover_text(clock(time));
        let is_chosen = self.chosen == Some(time);
        if is_chosen || response.hovered() {
            ui.painter().rect_filled(rect.shrink(1.0), 5, if is_chosen { ACCENT } else { RAISED });
        }
        let ink = if is_chosen {
            Color32::WHITE
        } else if runs {
            TEXT
        } else {
            MUTED
        };
        let minute = format!("{:02}", time.0 / 60 % 60);
        let text = write(
            ui,
            (Align2::CENTER_CENTER, rect.center()),
            &minute,
            (regular(13.0), ink),
            CELL.x,
        );
        if !runs {
            ui.painter().hline(text.x_range().expand(2.0), text.center().y, Stroke::new(1.0, ink));
        }
        if response.clicked() {
            self.choose(time);
        }
    }

    /// `times` rise through the week, each with whether its train runs.
    pub(super) fn show(&mut self, ui: &mut Ui, times: &[(Seconds, bool)]) {
        let today: Vec<_> = times.iter().copied().filter(|it| it.0.0 / DAY.0 == self.day).collect();
        if today.is_empty() {
            return hint(ui, "No train leaves on this day.");
        }
        let (width, spacing) =
            (ui.available_width(), std::mem::take(&mut ui.spacing_mut().item_spacing.y));
        let across = (((width - HOURS) / CELL.x) as usize).max(1);
        for hour in today.chunk_by(|one, next| one.0.0 / 3600 == next.0.0 / 3600) {
            let size = vec2(width, CELL.y * hour.len().div_ceil(across) as f32);
            let (row, _) = ui.allocate_exact_size(size, Sense::hover());
            if !ui.is_rect_visible(row) {
                continue;
            }
            ui.painter().hline(row.x_range(), row.top(), (1.0, EDGE));
            let at = (Align2::LEFT_CENTER, row.left_top() + vec2(0.0, CELL.y / 2.0));
            write(
                ui,
                at,
                &format!("{:02}h", hour[0].0.0 / 3600 % 24),
                (semibold(13.0), MUTED),
                HOURS,
            );
            for (place, &departure) in hour.iter().enumerate() {
                let at = vec2(
                    HOURS + CELL.x * (place % across) as f32,
                    CELL.y * (place / across) as f32,
                );
                self.cell(ui, Rect::from_min_size(row.min + at, CELL), departure);
            }
        }
        ui.spacing_mut().item_spacing.y = spacing;
    }
}

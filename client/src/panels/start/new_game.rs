//! The New page: a place, and for a region or a city how hard it is to be.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use egui::{Align, Label, Layout, RichText, ScrollArea, Ui};
use scenario::{GOALS, ShippedGoal};
use sim_deterministic::design::{Company, Difficulty, Goal};
use sim_deterministic::units::Money;

use super::city::CityForm;
use crate::panels::measures::{money, speed};
use crate::panels::phrases::{counted, sentence};
use crate::panels::picker::Picked;
use crate::panels::theme::{self, BAD, MUTED};
use crate::panels::widgets::{field, rows, tab, toggle, two_lines};
use crate::{BUILT_IN_SEED, Start};

/// A seed that is drawn is short enough to tell a friend.
const DRAWN_SEEDS: u64 = 100_000;
const GOAL_ROW: f32 = 42.0;

static SHIPPED: LazyLock<Vec<(ShippedGoal, Goal)>> = LazyLock::new(|| {
    let read = |it: ShippedGoal| Some((it, *it.world().ok()?.design().company().goal.clone()?));
    GOALS.into_iter().filter_map(read).collect()
});

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Region,
    City,
    Goal,
}

#[derive(Default)]
pub(super) struct NewGame {
    place: Place,
    has_railway: bool,
    /// As it was typed. With none, the region is the built-in one.
    seed: String,
    difficulty: Difficulty,
    city: CityForm,
    goal: usize,
}

pub(super) fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// What a difficulty gives.
fn terms(difficulty: Difficulty) -> String {
    let Company { economy, habits, .. } = difficulty.company(Company::default(), Money(0));
    let road = habits.choice.map(|it| format!(", cars at {}", speed(it.road_speed)));
    let funds = difficulty.cash().map_or("Unlimited money".to_owned(), |cash| {
        let (loan, percent) = (money(economy.loan_limit), f64::from(economy.interest.0) / 10.0);
        format!("{} cash, {loan} credit at {percent}%", money(cash))
    });
    format!("{funds}{}.", road.unwrap_or_default())
}

impl NewGame {
    fn seed(&self) -> Option<u64> {
        match self.seed.trim() {
            "" => Some(BUILT_IN_SEED),
            typed => typed.parse().ok(),
        }
    }

    fn difficulties(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.label("Difficulty");
            for it in Difficulty::ALL {
                let button = toggle(ui, &sentence(it.name()), it == self.difficulty);
                if button.on_hover_text(terms(it)).clicked() {
                    self.difficulty = it;
                }
            }
        });
        note(ui, &terms(self.difficulty));
    }

    fn region(&mut self, ui: &mut Ui) {
        note(ui, "An invented island, with hills, rivers, a city and nine towns.");
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.has_railway, false, "No railway");
            ui.radio_value(&mut self.has_railway, true, "With its railway running");
        });
        ui.add_space(12.0);
        ui.horizontal(|ui| {
            ui.label("Seed");
            ui.add(field(&mut self.seed, &BUILT_IN_SEED.to_string()).desired_width(170.0));
            if ui.button("Draw one").clicked() {
                self.seed = (RandomState::new().hash_one(&self.seed) % DRAWN_SEEDS).to_string();
            }
        });
        match self.seed() {
            Some(_) => note(ui, "Each seed is another island. A new one takes a moment to make."),
            None => _ = ui.colored_label(BAD, "A seed is a whole number, of up to 19 digits."),
        }
        ui.add_space(12.0);
    }

    fn goals(&mut self, ui: &mut Ui) {
        let paint = |ui: &Ui, row: usize, rect| {
            let goal = &SHIPPED[row].1;
            let term = format!("Within {}", counted(goal.by_day.into(), "day"));
            two_lines(ui, rect, &goal.title, (&term, MUTED));
        };
        note(ui, "From the easiest. Each has its own place and its own money.");
        let area = ScrollArea::vertical().id_salt("goals").max_height(5.0 * GOAL_ROW);
        let is_chosen = |row| row == self.goal;
        let list = theme::well()
            .show(ui, |ui| rows(ui, area, (SHIPPED.len(), GOAL_ROW), is_chosen, paint));
        self.goal = list.inner.unwrap_or(self.goal);
        if let Some((_, goal)) = SHIPPED.get(self.goal) {
            ui.add(Label::new(&goal.brief).wrap());
        }
    }

    /// `room` is the height that a city's listings share.
    pub(super) fn show(&mut self, ui: &mut Ui, room: f32) -> Option<Picked> {
        ui.horizontal(|ui| {
            ui.heading("New game");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (place, name) in [
                    (Place::Goal, "Goals"),
                    (Place::City, "Your own city"),
                    (Place::Region, "Region"),
                ] {
                    if tab(ui, name, place == self.place).clicked() {
                        self.place = place;
                    }
                }
            });
        });
        let mut picked = None;
        match self.place {
            Place::Region => self.region(ui),
            Place::City => picked = self.city.show(ui, room),
            Place::Goal => self.goals(ui),
        }
        if self.place != Place::Goal {
            self.difficulties(ui);
        }
        picked
    }

    /// The name of its button, and what that asks for once the page is filled in.
    pub(super) fn start(&self) -> (&'static str, Option<Start>) {
        let Self { has_railway, difficulty, .. } = *self;
        match self.place {
            Place::Region => (
                if has_railway { "Start the region" } else { "Start empty" },
                self.seed().map(|seed| Start::Region { seed, has_railway, difficulty }),
            ),
            Place::City => ("Make the city", self.city.start(difficulty)),
            Place::Goal => ("Play this goal", SHIPPED.get(self.goal).map(|it| Start::Goal(it.0))),
        }
    }
}

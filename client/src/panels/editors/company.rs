//! The options that hold for the whole railway.

use egui::{DragValue, Slider, Ui};
use sim_deterministic::design::{
    Company, Delays, Demand, Design, Difficulty, Dispatching, Economy, Habits, Signalling, System,
};
use sim_deterministic::units::{DAY, Millimetres, Money, Permille, Seconds};
use sim_deterministic::{Command, limits};

use super::fields::{caption, choice};
use super::week::DAYS;
use super::{Form, hint};
use crate::panels::PanelContext;
use crate::panels::measures::length_field;
use crate::panels::theme::WARNING;
use crate::panels::widgets::{callout, section};

const USUAL_DELAYS: Delays = Delays { seed: 1, chance: Permille(100), longest: Seconds(120) };

pub(super) struct CompanyEditor {
    /// The options as they were when it was opened.
    opened: Company,
    draft: Company,
}

impl CompanyEditor {
    pub(super) fn of(company: &Company) -> Self {
        Self { opened: company.clone(), draft: company.clone() }
    }

    /// The company as it is now, with only what the draft has changed.
    fn applied_to(&self, now: &Company) -> Company {
        let mut company = now.clone();
        macro_rules! take {
            ($($($field:ident).+),*) => {$(
                if self.draft.$($field).+ != self.opened.$($field).+ {
                    company.$($field).+ = self.draft.$($field).+;
                }
            )*};
        }
        take!(brake_factor, first_weekday, delays, signalling, dispatching);
        take!(passengers, fares, capital, habits, economy.keeps_books);
        company
    }
}

/// A slider over thousandths, which are shown divided by `unit`.
fn slider(
    ui: &mut Ui,
    value: &mut Permille,
    [least, most]: [Permille; 2],
    (unit, sign): (f64, &str),
) {
    ui.spacing_mut().slider_width = (ui.available_width() - 84.0).max(40.0);
    let slider = Slider::new(&mut value.0, least.0..=most.0)
        .custom_formatter(|value, _| (value / unit).to_string())
        .custom_parser(|text| Some(text.trim().replace(',', ".").parse::<f64>().ok()? * unit));
    ui.add(slider.suffix(sign));
}

fn amount(ui: &mut Ui, name: &str, money: &mut Money, most: Money) {
    caption(ui, name);
    let speed = (money.0 / 200).max(1) as f64;
    let value = DragValue::new(&mut money.0).range(0..=most.0).speed(speed);
    let value = value.custom_formatter(|value, _| (value / 100.0).to_string());
    ui.add(value.custom_parser(|text| Some((text.trim().parse::<f64>().ok()? * 100.0).round())));
}

fn choosing(ui: &mut Ui, habits: &mut Habits, opened: Habits) {
    let mut choose = habits.choice.is_some();
    let switch = ui.checkbox(&mut choose, "People choose between train and road");
    if switch.on_hover_text("Otherwise they take the train whatever it costs").changed() {
        let usual = if choose { Habits::USUAL } else { Habits::CAPTIVE };
        *habits = match choose == opened.choice.is_some() {
            true => opened,
            false => Habits { usual_catchment: opened.usual_catchment, ..usual },
        };
    }
}

/// `paid` is the price of all that stands.
fn finance(ui: &mut Ui, draft: &mut Company, opened: &Company, paid: Money) {
    let Company {
        passengers, fares, capital, habits, economy: Economy { keeps_books, .. }, ..
    } = draft;
    section(ui, "Passengers and money");
    let mut has_passengers = passengers.is_some();
    ui.checkbox(&mut has_passengers, "People travel, and pay fares");
    *passengers =
        has_passengers.then(|| passengers.or(opened.passengers).unwrap_or(Demand::Population));
    if has_passengers {
        ui.horizontal(|ui| {
            amount(ui, "To board", &mut fares.boarding, limits::FARE);
            amount(ui, "Each km", &mut fares.per_km, limits::FARE);
        });
        choosing(ui, habits, opened.habits);
    }
    let mut is_unlimited = capital.is_none();
    ui.checkbox(&mut is_unlimited, "Unlimited money");
    let usual = Difficulty::default().cash().map(|cash| cash + paid);
    *capital = capital.or(opened.capital).or(usual).filter(|_| !is_unlimited);
    if let Some(capital) = capital {
        ui.horizontal(|ui| amount(ui, "Capital", capital, limits::CAPITAL));
    }
    if has_passengers || !is_unlimited {
        let switch = ui.checkbox(keeps_books, "Keep books");
        switch.on_hover_text("Accounts by month, loads by section and people's reasons");
    }
}

fn seconds(ui: &mut Ui, name: &str, time: &mut Seconds, most: Seconds) {
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut time.0).range(0..=most.0).suffix(" s"));
        caption(ui, name);
    });
}

fn title(system: System) -> &'static str {
    match system {
        System::Lineside => "Lineside signals",
        System::Cab => "Cab signalling",
        System::MovingBlock => "Moving block",
        System::OnSight => "Driving on sight",
        System::Ideal => "Ideal",
    }
}

fn signals(ui: &mut Ui, signalling: &mut Signalling, dispatching: &mut Dispatching) {
    section(ui, "Signalling");
    let (mut system, name) = (signalling.system, title(signalling.system));
    let systems = || System::ALL.map(|it| (it, title(it).to_owned())).into();
    if choice(ui, ("signalling", 180.0), (&mut system, name), systems) {
        *signalling = system.usual();
    }
    ui.collapsing("Figures", |ui| {
        seconds(ui, "Sighting", &mut signalling.sighting, limits::SIGNALLING_TIME);
        seconds(ui, "Route setting", &mut signalling.route_setting, limits::SIGNALLING_TIME);
        seconds(ui, "Release", &mut signalling.release, limits::SIGNALLING_TIME);
        ui.horizontal(|ui| {
            let mut metres = signalling.overlap.0 / 1000;
            let value = DragValue::new(&mut metres).range(0..=limits::OVERLAP.0 / 1000);
            if ui.add(length_field(value)).changed() {
                signalling.overlap = Millimetres(1000 * metres);
            }
            caption(ui, "Overlap");
        });
        seconds(ui, "Wait to keep the order", &mut dispatching.order_wait, limits::WAIT);
    });
    let mut drops = dispatching.drop_cycle_after.is_some();
    ui.checkbox(&mut drops, "A very late train drops a cycle");
    let usual = Company::default().dispatching.drop_cycle_after;
    dispatching.drop_cycle_after = dispatching.drop_cycle_after.or(usual).filter(|_| drops);
}

impl Form for CompanyEditor {
    fn names(&self) -> (&'static str, &'static str) {
        ("Company options", "Apply")
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let Company { brake_factor, first_weekday, signalling, dispatching, .. } = &mut self.draft;
        signals(ui, signalling, dispatching);

        section(ui, "Brake factor");
        slider(ui, brake_factor, limits::BRAKE_FACTOR.into_inner().into(), (1000.0, "×"));
        hint(ui, "0.3 is sedate and 1.5 sharp. A train takes it up when it next stands.");

        section(ui, "The first day is a");
        let name = DAYS[usize::from(*first_weekday) % 7];
        choice(ui, ("weekday", 140.0), (first_weekday, name), || {
            (0..).zip(DAYS.map(str::to_owned)).collect()
        });
        hint(ui, "It renames the days. No train's times move.");

        let paid = cx.snapshot.railway.world().query().asset_value();
        finance(ui, &mut self.draft, &self.opened, paid);

        section(ui, "Random delays");
        let delays = &mut self.draft.delays;
        let mut has_delays = delays.is_some();
        ui.checkbox(&mut has_delays, "Some calls leave late");
        *delays = has_delays.then(|| delays.or(self.opened.delays).unwrap_or(USUAL_DELAYS));
        let Some(Delays { seed, chance, longest }) = delays else { return };
        slider(ui, chance, [Permille(0), Permille(1000)], (10.0, "%"));
        ui.horizontal(|ui| {
            caption(ui, "By up to");
            ui.add(DragValue::new(&mut longest.0).range(1..=DAY.0).suffix(" s"));
            caption(ui, "Seed");
            ui.add(DragValue::new(seed));
        });
    }

    fn summary(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let now = cx.snapshot.railway.design().company();
        if cx.snapshot.finance.has_open_goal() && !now.has_the_terms_of(&self.applied_to(now)) {
            let words = "This abandons the goal for good. Only the fares, the signalling and the brake factor can be changed while it is open.";
            callout(ui, words, WARNING);
        }
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        Ok(Command::SetCompany(self.applied_to(design.company())))
    }
}

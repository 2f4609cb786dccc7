//! The card that says what the goal is, and how it stands.

use egui::{
    Align, Align2, Area, Button, Color32, Id, Label, Layout, Rect, RichText, Sense, Ui, vec2,
};
use sim_deterministic::design::{Bound, Goal, Target};
use sim_deterministic::units::{DAY, Money, Tick};
use sim_deterministic::{Attainment, Verdict};

use super::PanelContext;
use super::phrases::{counted, day_and_month, grouped, money};
use super::theme::{self, BAD, GOOD, MUTED, TEXT, WARNING};
use super::widgets::{callout, fact, write};
use crate::fonts::regular;
use crate::text::shown;

const WIDTH: f32 = 280.0;
/// On a map narrower than this the card is folded, until it is asked for.
const ROOMY: f32 = 720.0;

#[derive(Default)]
pub(super) struct GoalCard {
    /// What the player chose, if they have.
    is_folded: Option<bool>,
}

fn delay(seconds: i64) -> String {
    match (seconds / 60, seconds % 60) {
        (0, seconds) => format!("{seconds} s"),
        (minutes, 0) => format!("{minutes} min"),
        (minutes, seconds) => format!("{minutes} min {seconds} s"),
    }
}

/// A figure in the unit of a bound.
fn figure(bound: Bound, figure: i64) -> String {
    match bound {
        Bound::Punctuality { .. } | Bound::GaveUp(_) => format!("{}%", figure as f64 / 10.0),
        Bound::GreatestDelay(_) => delay(figure),
        Bound::Calls(_) | Bound::Fleet(_) | Bound::Riders(_) => grouped(figure as u64),
        Bound::Profit(_) | Bound::Balance(_) => money(Money(figure)),
    }
}

fn in_words(Target { measure, line, at }: &Target) -> String {
    let bound = figure(*measure, measure.figure());
    let what = match *measure {
        Bound::Punctuality { within, .. } => {
            format!("{bound} of arrivals at most {} late", delay(within.0.into()))
        }
        Bound::GreatestDelay(_) => format!("No arrival more than {bound} late"),
        Bound::Calls(_) => format!("At least {bound} calls a day"),
        Bound::Fleet(most) => format!("No more than {}", counted(most as usize, "train")),
        Bound::Riders(_) if line.is_some() || at.is_some() => {
            format!("At least {bound} people a day board")
        }
        Bound::Riders(_) => format!("At least {bound} people a day arrive"),
        Bound::GaveUp(_) => format!("No more than {bound} give up"),
        Bound::Profit(_) => format!("Fares exceed costs by {bound} a day"),
        Bound::Balance(_) => format!("At least {bound} in hand, after the loan"),
    };
    let places = [("on", line), ("at", at)].into_iter();
    places.fold(what, |all, (word, name)| match name {
        Some(name) => format!("{all} {word} {name}"),
        None => all,
    })
}

fn targets(ui: &mut Ui, goal: &Goal, attainment: &Attainment) {
    let is_open = attainment.verdict == Verdict::Open;
    for ((target, &today), &judged) in
        goal.targets.iter().zip(&attainment.today).zip(&attainment.judged)
    {
        ui.add_space(3.0);
        ui.add(Label::new(shown(&in_words(target))).wrap());
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::hover());
        // A day that is under way has not failed yet.
        let days = match is_open {
            true => vec![("Today", today, WARNING), ("Yesterday", judged, BAD)],
            false => vec![("On the last day", judged, BAD)],
        };
        for (place, (day, value, unmet)) in days.into_iter().enumerate() {
            let at = rect.left_center() + vec2(0.5 * rect.width() * place as f32, 0.0);
            let day = write(ui, (Align2::LEFT_CENTER, at), day, (regular(12.0), MUTED), 100.0);
            let (words, ink) = match value {
                None => ("–".to_owned(), MUTED),
                Some(it) if target.measure.is_met_by(value) => (figure(target.measure, it), GOOD),
                Some(it) => (figure(target.measure, it), unmet),
            };
            let at = (Align2::LEFT_CENTER, day.right_center() + vec2(5.0, 0.0));
            write(ui, at, &words, (regular(12.0), ink), 100.0);
        }
    }
}

fn notice(verdict: Verdict, goal: &Goal) -> Option<(String, Color32)> {
    Some(match verdict {
        Verdict::Open => return None,
        Verdict::Won(day) => (format!("Goal won, on day {day}. You can play on."), GOOD),
        Verdict::Lost => (
            format!("Goal lost: day {} ended before it was met. You can play on.", goal.by_day),
            BAD,
        ),
        Verdict::Abandoned => {
            ("Goal abandoned: the terms that it was set on were changed.".to_owned(), WARNING)
        }
    })
}

fn details(ui: &mut Ui, cx: &PanelContext<'_>, goal: &Goal, attainment: &Attainment) {
    if attainment.verdict == Verdict::Open {
        ui.add(Label::new(RichText::new(shown(&goal.brief)).size(12.0).weak()).wrap());
        ui.separator();
        let last = Tick(DAY.ticks().0 * (i64::from(goal.by_day) - 1));
        let date = day_and_month(cx.snapshot.railway.design().company().date(last));
        fact(ui, "Deadline", &format!("the end of {date}"), TEXT);
        let streak = format!("{} of {}", attainment.streak, goal.days);
        fact(
            ui,
            "Days in a row with all met",
            &streak,
            if attainment.streak > 0 { GOOD } else { TEXT },
        );
        ui.separator();
    }
    if attainment.verdict != Verdict::Abandoned {
        targets(ui, goal, attainment);
    }
}

impl GoalCard {
    /// It is at the top right of the map, under any of the toolbar's cards that reach that far.
    pub(super) fn show(&mut self, ui: &Ui, cx: &PanelContext<'_>, clear: Rect) {
        let goal = cx.snapshot.railway.design().company().goal.as_ref();
        let Some((goal, attainment)) = goal.zip(cx.snapshot.finance.attainment.as_ref()) else {
            return;
        };
        let is_folded = self.is_folded.unwrap_or(clear.width() < ROOMY || clear.height() < 480.0);
        let cards = [("toolbar", cx.may_edit()), ("tool", cx.building.has_tool())].into_iter();
        let cards =
            cards.filter(|it| it.1).filter_map(|it| ui.memory(|all| all.area_rect(Id::new(it.0))));
        let in_the_way = cards.filter(|card| card.right() > clear.right() - WIDTH - 40.0);
        let down =
            in_the_way.fold(10.0, |down: f32, card| down.max(card.bottom() + 6.0 - clear.top()));
        let area = Area::new(Id::new("goal")).constrain_to(clear);
        area.anchor(Align2::RIGHT_TOP, vec2(-10.0, down)).show(ui, |ui| {
            theme::card().inner_margin(10).show(ui, |ui| {
                ui.set_width(WIDTH);
                ui.spacing_mut().item_spacing.y = 4.0;
                let size = vec2(WIDTH, 22.0);
                ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                    if ui
                        .add(Button::new(if is_folded { "Show" } else { "Hide" }).small())
                        .clicked()
                    {
                        self.is_folded = Some(!is_folded);
                    }
                    if attainment.verdict == Verdict::Open {
                        let day = (cx.snapshot.tick.0 / DAY.ticks().0 + 1).min(goal.by_day.into());
                        ui.label(
                            RichText::new(format!("Day {day} of {}", goal.by_day)).small().weak(),
                        );
                    }
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(
                            Label::new(RichText::new(shown(&goal.title)).monospace()).truncate(),
                        );
                    });
                });
                if let Some((words, ink)) = notice(attainment.verdict, goal) {
                    callout(ui, &words, ink);
                }
                if !is_folded {
                    details(ui, cx, goal, attainment);
                }
            });
        });
    }
}

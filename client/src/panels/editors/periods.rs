//! A line's service plan as it is being typed.

use egui::Ui;
use scenario::{seconds_since_midnight, show_time_of_day};
use sim_deterministic::design::{ServicePeriod, ServicePlan};
use sim_deterministic::limits;
use sim_deterministic::units::{DAY, Seconds, Tick};

use super::departures::Wish;
use super::fields::{Length, caption, short, sign};
use super::week::day_chips;
use crate::panels::theme::EDGE;

const HOUR: u32 = 3600;
/// The last train is early enough for the line to close at night, even if the first is at midnight.
const USUAL_HOURS: [Seconds; 2] = [Seconds(11 * HOUR / 2), Seconds(23 * HOUR)];
const PEAKS: [[Seconds; 2]; 2] =
    [[Seconds(7 * HOUR), Seconds(19 * HOUR / 2)], [Seconds(33 * HOUR / 2), Seconds(19 * HOUR)]];
const USUAL_HEADWAY: Seconds = Seconds(600);

/// Two times of day as they are being typed. The second is on the next day if it is the earlier.
struct Span([String; 2]);

impl Span {
    fn of(times: [Seconds; 2]) -> Self {
        Self(times.map(|time| show_time_of_day(time.ticks().0)))
    }

    fn value(&self) -> Result<[Seconds; 2], String> {
        let [from, to] = self.0.each_ref().map(|text| {
            seconds_since_midnight(text.trim())
                .map_err(|_| format!("{text:?} is not a time of day, as in 06:00"))
        });
        let (from, to) = (from?, to?);
        Ok([from, if to < from { to + DAY } else { to }])
    }

    fn show(&mut self, ui: &mut Ui, between: &str) {
        for (text, words) in self.0.iter_mut().zip([None, Some(between)]) {
            words.inspect(|words| caption(ui, words));
            let is_valid = seconds_since_midnight(text.trim()).is_ok();
            short(ui, text, "06:00", is_valid);
        }
    }
}

struct Period {
    /// From Monday.
    days: [bool; 7],
    span: Span,
    headway: Length,
}

pub(super) struct PlanDraft {
    /// The first train and the last.
    hours: Span,
    periods: Vec<Period>,
    cancelled: Vec<Seconds>,
    extra: Vec<Seconds>,
    first_weekday: usize,
}

fn set(times: &mut Vec<Seconds>, time: Seconds, is_in: bool) {
    match (times.binary_search(&time), is_in) {
        (Err(place), true) => times.insert(place, time),
        (Ok(place), false) => _ = times.remove(place),
        _ => {}
    }
}

impl PlanDraft {
    pub(super) fn of(plan: &ServicePlan, first_weekday: u8) -> Self {
        let first_weekday = usize::from(first_weekday);
        let period = |&ServicePeriod { mut days, from, to, headway }| {
            days.rotate_right(first_weekday);
            Period { days, span: Span::of([from, to]), headway: headway.into() }
        };
        let (cancelled, extra) = (plan.cancelled.clone(), plan.extra.clone());
        let periods = plan.periods.iter().map(period).collect();
        Self { hours: Span::of([plan.first, plan.last]), periods, cancelled, extra, first_weekday }
    }

    /// A day's service with twice as much in the weekday peaks, from now if the day has not begun.
    pub(super) fn usual(now: Tick, first_weekday: u8) -> Self {
        let hour = Seconds((now.0 % DAY.ticks().0 / 100) as u32 / HOUR * HOUR);
        let hours = [USUAL_HOURS[0].min(hour), USUAL_HOURS[1]];
        let all_day =
            Period { days: [true; 7], span: Span::of(hours), headway: USUAL_HEADWAY.into() };
        let peak = |times| Period {
            days: std::array::from_fn(|day| day < 5),
            span: Span::of(times),
            headway: Seconds(USUAL_HEADWAY.0 / 2).into(),
        };
        let (periods, (cancelled, extra)) =
            ([all_day].into_iter().chain(PEAKS.map(peak)).collect(), Default::default());
        Self {
            hours: Span::of(hours),
            periods,
            cancelled,
            extra,
            first_weekday: first_weekday.into(),
        }
    }

    pub(super) fn plan(&self) -> Result<ServicePlan, String> {
        let period = |period: &Period| {
            let ([from, to], mut days) = (period.span.value()?, period.days);
            days.rotate_left(self.first_weekday);
            let headway = period.headway.value()?.ok_or("a period needs a headway")?;
            Ok::<_, String>(ServicePeriod { days, from, to, headway })
        };
        let ([first, last], periods) = (self.hours.value()?, self.periods.iter().map(period));
        let (cancelled, extra) = (self.cancelled.clone(), self.extra.clone());
        Ok(ServicePlan {
            first,
            last,
            periods: periods.collect::<Result<_, _>>()?,
            cancelled,
            extra,
        })
    }

    /// Does what is wished of one departure. `regular` are those that the periods give.
    pub(super) fn grant(
        &mut self,
        wish: &Wish,
        chosen: Option<(Seconds, bool)>,
        regular: &[Seconds],
    ) {
        let (given_up, wanted) = match (wish, chosen) {
            (&Wish::Move(to), _) => (chosen.map(|it| it.0), Some(to)),
            (&Wish::Add(time), _) | (Wish::Toggle, Some((time, false))) => (None, Some(time)),
            (Wish::Toggle, _) => (chosen.map(|it| it.0), None),
        };
        for (time, runs) in
            given_up.map(|it| (it, false)).into_iter().chain(wanted.map(|it| (it, true)))
        {
            let is_regular = regular.binary_search(&time).is_ok();
            set(&mut self.cancelled, time, is_regular && !runs);
            set(&mut self.extra, time, !is_regular && runs);
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            caption(ui, "First train");
            self.hours.show(ui, "last");
        });
        let mut removed = None;
        for (place, period) in self.periods.iter_mut().enumerate() {
            let frame = egui::Frame::NONE.stroke((1.0, EDGE)).corner_radius(8).inner_margin(6);
            ui.push_id(place, |ui| {
                frame.show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    ui.spacing_mut().item_spacing = egui::vec2(4.0, 2.0);
                    ui.horizontal(|ui| {
                        period.span.show(ui, "to");
                        caption(ui, "every");
                        period.headway.show(ui, "10m");
                    });
                    ui.horizontal(|ui| {
                        day_chips(ui, &mut period.days);
                        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                            removed =
                                removed.or(sign(ui, "×", "Remove the period").then_some(place));
                        });
                    });
                })
            });
        }
        removed.map(|place| self.periods.remove(place));
        let tip = "Where periods overlap, the shortest headway holds";
        if self.periods.len() < limits::PERIODS
            && ui.button("Add a period").on_hover_text(tip).clicked()
        {
            let span = Span::of([Seconds(12 * HOUR), Seconds(14 * HOUR)]);
            self.periods.push(Period { days: [true; 7], span, headway: USUAL_HEADWAY.into() });
        }
    }
}

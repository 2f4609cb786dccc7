//! Charts of delay: how one change spreads, and how late trains are through the whole period.

use sim_deterministic::units::{Tick, Ticks};

use super::canvas::{Canvas, Figure};
use super::{Role, Subject, View, legend};
use crate::describe::{MINUTE, SECOND, span, typed};
use crate::outcome::Outcome;

const HEIGHT: f64 = 150.0;
/// The most runs whose delays are followed in one chart.
const FOLLOWED: usize = 60;
/// The period is cut into at most this many parts.
const PARTS: i64 = 200;

/// Draws an axis of round times that holds zero and `values`, and returns each time's level.
fn scale<I: Iterator<Item = Ticks>>(
    canvas: &mut Canvas,
    values: I,
) -> impl Fn(Ticks) -> f64 + use<I> {
    const STEPS: [i64; 15] =
        [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400];
    let (low, high) = values.fold((0, 0), |(low, high), it| (it.0.min(low), it.0.max(high)));
    let high = if high - low < 3 * SECOND.0 { low + 3 * SECOND.0 } else { high };
    let step = STEPS.into_iter().map(|it| it * SECOND.0).find(|step| (high - low) / step < 5);
    let step = step.unwrap_or((high - low) / 4);
    let (low, high) = (low.div_euclid(step) * step, -(-high).div_euclid(step) * step);
    let level = move |value: Ticks| HEIGHT * (high - value.0) as f64 / (high - low) as f64;
    for value in (low..=high).step_by(step as usize).map(Ticks) {
        let sign = if value < Ticks(0) { "−" } else { "" };
        canvas.rule(level(value));
        canvas.margins(level(value), [&format!("{sign}{}", span(value)), ""], false);
    }
    level
}

/// The time for which each arrival was due, and how late it was.
fn arrivals(outcome: &Outcome) -> impl Iterator<Item = (Tick, Ticks)> + Clone {
    let (calls, end) = (outcome.workings.iter().flat_map(|it| &it.calls), outcome.period[1]);
    calls.filter_map(move |call| Some((call.planned[0], call.lateness(end)?)))
}

impl Subject<'_> {
    pub(super) fn spread(&self, view: &View<'_>) -> Option<Figure> {
        let (group, mut runs) = (view.group?, Vec::new());
        for (place, change) in group.changes().enumerate().take(FOLLOWED) {
            let [Some(old), Some(new)] =
                [0, 1].map(|side| Some(&self.outcomes[side]?.workings[change.workings[side]?]))
            else {
                continue;
            };
            let calls =
                old.calls.iter().zip(&new.calls).filter(|_| old.calls.len() == new.calls.len());
            let times = calls.flat_map(|(old, new)| old.actual.into_iter().zip(new.actual));
            let points: Vec<_> =
                times.filter_map(|(was, is)| Some((is?, is?.since(was?)))).collect();
            runs.extend((!points.is_empty()).then_some((
                Role::of_place_in_group(place),
                change,
                points,
            )));
        }
        let points = || runs.iter().flat_map(|(.., points)| points);
        // It lines up with the diagram, unless the delays go on beyond that.
        let window = [view.window[0], points().map(|it| it.0).max()?.max(view.window[1])];
        let legend = legend(runs.iter().map(|&(role, ..)| role));
        let title = "How much later than in the ledger, call by call";
        let mut canvas = Canvas::new((title, &legend), (window, self.calendar), HEIGHT);
        let level = scale(&mut canvas, points().map(|it| it.1));
        for (role, change, points) in runs.iter().rev() {
            canvas.stroke(
                role.class(),
                points.iter().map(|&(at, slip)| (at, level(slip))),
                &change.sentence(),
            );
        }
        Some(canvas.finish())
    }

    pub(super) fn lateness(&self) -> Option<Figure> {
        let outcomes = [self.outcomes[0].filter(|_| !self.groups.is_empty()), Some(self.now)];
        let due = outcomes.into_iter().flatten().flat_map(arrivals).map(|(due, _)| due.0);
        let (first, last) = (due.clone().min()?, due.max()?);
        let mut widths = [5, 10, 15, 30, 60, 180, 360, 1440].into_iter().map(|it| it * MINUTE.0);
        let width = widths.find(|width| (last - first) / width < PARTS).unwrap_or(2880 * MINUTE.0);
        let first = first.div_euclid(width) * width;
        let start = |part: usize| Tick(first + part as i64 * width);
        let parts = ((last - first) / width + 1) as usize;
        let worst = outcomes.map(|outcome| {
            let mut worst = vec![Ticks(0); parts];
            for (due, late) in arrivals(outcome?) {
                let part = &mut worst[((due.0 - first) / width) as usize];
                *part = late.max(*part);
            }
            Some(worst)
        });
        let legend = [("plain before", "as in the ledger"), ("run", "now")];
        let legend = if outcomes[0].is_some() { &legend[..] } else { &[] };
        let title =
            format!("The latest arrival against the timetable, in each {}", typed(Ticks(width)));
        let mut canvas =
            Canvas::new((&title, legend), ([start(0), start(parts)], self.calendar), HEIGHT);
        let level = scale(&mut canvas, worst.iter().flatten().flatten().copied());
        for (worst, (class, words)) in
            worst.iter().zip([("plain before", "in the ledger"), ("run", "now")]).rev()
        {
            let steps = worst.iter().flatten().enumerate();
            let steps = steps
                .flat_map(|(part, &late)| [part, part + 1].map(|edge| (start(edge), level(late))));
            if worst.is_some() {
                canvas.stroke(class, steps, words);
            }
        }
        Some(canvas.finish())
    }
}

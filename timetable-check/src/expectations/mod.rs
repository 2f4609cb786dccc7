//! Judging a railway against what is expected of it, once or across seeds of random delay.
//!
//! `measures` takes the readings, and this module holds them to their bounds.

mod measures;

use std::time::Duration;

use scenario::expectation::{Expectation, Measure, Trial};
use sim_deterministic::units::{Permille, Ticks};

pub(crate) use self::measures::{deadlocks, measure};
use crate::describe::{counted, seconds, span};

/// A share of one, in the millionths that shares are measured in.
const WHOLE: i64 = 1_000_000;
/// The percentiles that are always reported.
const REPORTED: [u8; 4] = [50, 90, 95, 100];

/// A measure of one outcome, in its unit's steps.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) value: i64,
    /// The worst case, or the count behind a share.
    pub(crate) detail: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Share,
    Time,
    Count(&'static str),
}

/// An expectation and how it fared.
pub(crate) struct Judgement {
    pub(crate) kind: &'static str,
    pub(crate) place: String,
    /// As in `punctuality within 3 min on Red`.
    pub(crate) subject: String,
    pub(crate) unit: Unit,
    pub(crate) bound: i64,
    pub(crate) is_floor: bool,
    pub(crate) trial: Option<Trial>,
    /// The seed, if any, and the reading of each outcome, best first. No reading is the worst.
    pub(crate) readings: Vec<(Option<u64>, Option<Reading>)>,
    /// The time spent on it, on the clock.
    pub(crate) took: Duration,
}

impl Unit {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Share => "percent",
            Self::Time => "seconds",
            Self::Count(_) => "count",
        }
    }

    pub(crate) fn number(self, value: i64) -> f64 {
        match self {
            Self::Share => value as f64 / (WHOLE / 100) as f64,
            Self::Time => seconds(Ticks(value)),
            Self::Count(_) => value as f64,
        }
    }

    pub(crate) fn words(self, value: i64) -> String {
        match self {
            // Rounding down never shows a share as meeting a bound that it misses.
            Self::Share => format!("{}%", self.number(value / 100 * 100)),
            Self::Time => span(Ticks(value)),
            Self::Count(noun) => counted(value as usize, noun),
        }
    }
}

impl Judgement {
    pub(crate) fn new(
        expectation: &Expectation,
        trial: Option<Trial>,
        mut readings: Vec<(Option<u64>, Option<Reading>)>,
        took: Duration,
    ) -> Self {
        let share = |share: Permille| i64::from(share.0) * WHOLE / 1000;
        let runs = expectation.runs.as_ref().map(|runs| &runs.words);
        let of = runs.map(|words| format!(" of {words}")).unwrap_or_default();
        let at = expectation
            .platforms
            .as_ref()
            .map(|it| format!(" at {}", it.words))
            .unwrap_or_default();
        let (kind, subject, unit, bound, is_floor) = match &expectation.measure {
            Measure::Punctuality { within, at_least } => {
                let subject = format!("punctuality{of}{at} within {}", span(within.ticks()));
                ("punctuality", subject, Unit::Share, share(*at_least), true)
            }
            Measure::GreatestDelay(most) => (
                "greatest_delay",
                format!("greatest delay{of}{at}"),
                Unit::Time,
                most.ticks().0,
                false,
            ),
            Measure::LeastHeadway(least) => (
                "least_headway",
                format!("least headway{of}{at}"),
                Unit::Time,
                least.ticks().0,
                true,
            ),
            Measure::Connection { to, at_least, .. } => {
                let from = runs.map_or("", String::as_str);
                let subject = format!("connection from {from} to {}{at}", to.words);
                ("connection", subject, Unit::Share, share(*at_least), true)
            }
            Measure::Fleet(most) => {
                ("fleet", format!("fleet{of}"), Unit::Count("train"), (*most).into(), false)
            }
            Measure::NoDeadlock => {
                ("no_deadlock", "no deadlock".into(), Unit::Count("stuck train"), 0, false)
            }
        };
        readings.sort_by_key(|(seed, reading)| {
            let badness = reading.as_ref().map(|it| if is_floor { -it.value } else { it.value });
            (badness.unwrap_or(i64::MAX), std::cmp::Reverse(*seed))
        });
        let place = expectation.place.clone();
        Self { kind, place, subject, unit, bound, is_floor, trial, readings, took }
    }

    /// The outcome that this many in a hundred are at least as good as.
    fn at(&self, percentile: u8) -> &(Option<u64>, Option<Reading>) {
        &self.readings[(self.readings.len() * usize::from(percentile)).div_ceil(100) - 1]
    }

    /// The outcome that the bound applies to.
    fn judged(&self) -> &(Option<u64>, Option<Reading>) {
        self.at(self.trial.map_or(100, |trial| trial.percentile))
    }

    pub(crate) fn value(&self) -> Option<i64> {
        self.judged().1.as_ref().map(|reading| reading.value)
    }

    pub(crate) fn is_met(&self) -> bool {
        self.value()
            .is_some_and(|it| if self.is_floor { it >= self.bound } else { it <= self.bound })
    }

    pub(crate) fn percentiles(&self) -> impl Iterator<Item = (u8, Option<i64>)> {
        let wanted = self.trial.into_iter().flat_map(|_| REPORTED);
        wanted.map(|percentile| (percentile, self.at(percentile).1.as_ref().map(|it| it.value)))
    }

    pub(crate) fn value_words(&self, value: Option<i64>) -> String {
        value.map_or("nothing to measure".to_owned(), |value| self.unit.words(value))
    }

    /// As in `at least 95% in 90% of 20 seeds`.
    pub(crate) fn wanted(&self) -> String {
        let bound = match (self.bound, self.unit) {
            (0, Unit::Count(_)) => "none".to_owned(),
            _ => format!(
                "at {} {}",
                if self.is_floor { "least" } else { "most" },
                self.unit.words(self.bound)
            ),
        };
        let Some(Trial { seeds, percentile, .. }) = self.trial else { return bound };
        let of = counted(seeds as usize, "seed");
        match self.readings.len() {
            here if here < seeds as usize => {
                format!("{bound} in each of {of}, {here} in this shard")
            }
            _ if percentile == 100 => format!("{bound} in each of {of}"),
            _ => format!("{bound} in {percentile}% of {of}"),
        }
    }

    /// The judged outcome's seed and worst case.
    pub(crate) fn detail(&self) -> String {
        let (seed, reading) = self.judged();
        let detail = reading.as_ref().map(|it| it.detail.clone()).filter(|it| !it.is_empty());
        seed.map(|seed| format!("seed {seed}"))
            .into_iter()
            .chain(detail)
            .collect::<Vec<_>>()
            .join(": ")
    }

    pub(crate) fn sentence(&self) -> String {
        let value = self.value_words(self.value());
        let mut text = format!("{}: {value}, wanted {}", self.subject, self.wanted());
        let spread =
            self.percentiles().map(|(it, value)| format!("p{it} {}", self.value_words(value)));
        let spread = spread.collect::<Vec<_>>().join(", ");
        if !spread.is_empty() {
            text += &format!(" ({spread})");
        }
        if !self.is_met() && !self.detail().is_empty() {
            text += &format!("; {}", self.detail());
        }
        text
    }
}

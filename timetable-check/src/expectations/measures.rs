//! One measure of one outcome.

use std::collections::{BTreeMap, BTreeSet};

use scenario::expectation::{Expectation, Measure, Runs};
use sim_deterministic::Service;
use sim_deterministic::design::{Design, Train};
use sim_deterministic::units::{Tick, Ticks};

use super::{Reading, WHOLE};
use crate::describe::{Calendar, counted, span};
use crate::outcome::{Call, Live, Outcome, Side, Working};

struct Scope<'a> {
    outcome: &'a Outcome,
    expectation: &'a Expectation,
    calendar: Calendar,
}

/// One call, with its run.
#[derive(Clone, Copy)]
struct Visit<'a> {
    working: &'a Working,
    live: Live,
    call: &'a Call,
    /// By side: whether passengers can be on the train as it comes, and as it goes.
    is_in_service: [bool; 2],
}

fn share(good: usize, all: usize) -> Option<i64> {
    (good as i64 * WHOLE).checked_div(all as i64)
}

impl<'a> Scope<'a> {
    fn visits(&self, runs: Option<&'a Runs>) -> impl Iterator<Item = Visit<'a>> + use<'a> {
        let (outcome, platforms) = (self.outcome, self.expectation.platforms.as_ref());
        let counts = move |live: &Live| {
            runs.is_none_or(|runs| {
                live.line.is_some_and(|line| runs.lines.contains(&line))
                    || matches!(live.service, Service::Run(run) if runs.runs.contains(&run))
            })
        };
        let workings =
            outcome.workings.iter().filter_map(move |it| Some((it, it.live.filter(counts)?)));
        let visits = workings.flat_map(|(working, live)| {
            working.calls.iter().zip(1..).map(move |(call, number)| {
                let is_in_service = [
                    number > 1 || live.comes_round,
                    number < working.calls.len() || live.goes_round,
                ];
                Visit { working, live, call, is_in_service }
            })
        });
        visits.filter(move |visit| {
            platforms.is_none_or(|it| it.keys.contains(&outcome.places[visit.call.place].platform))
        })
    }

    fn own(&self) -> impl Iterator<Item = Visit<'a>> + use<'a> {
        self.visits(self.expectation.runs.as_ref())
    }

    fn describe(&self, Visit { working, call, .. }: Visit<'_>, side: Side) -> String {
        let station = &self.outcome.places[call.place].station_name;
        let (name, due) = (&working.name, self.calendar.moment(call.planned[side as usize]));
        let lost = if call.actual[0].is_none() { ", which never arrives" } else { "" };
        format!("run {name} at {station}, due {due}{lost}")
    }

    fn lateness(&self) -> impl Iterator<Item = (Ticks, Visit<'a>)> + use<'a> {
        let end = self.outcome.period[1];
        self.own().filter_map(move |visit| Some((visit.call.lateness(end)?, visit)))
    }

    fn punctuality(&self, within: Ticks) -> Option<Reading> {
        let (late, all) = self.lateness().fold((0, 0), |(late, all), (lateness, _)| {
            (late + usize::from(lateness > within), all + 1)
        });
        let detail = format!("{late} of {} late", counted(all, "arrival"));
        Some(Reading { value: share(all - late, all)?, detail })
    }

    fn greatest_delay(&self) -> Option<Reading> {
        let (lateness, visit) =
            self.lateness().min_by_key(|(it, visit)| (-it.0, visit.call.planned))?;
        let detail =
            if lateness > Ticks(0) { self.describe(visit, Side::Arrival) } else { String::new() };
        Some(Reading { value: lateness.0.max(0), detail })
    }

    fn least_headway(&self) -> Option<Reading> {
        let mut departures: BTreeMap<usize, Vec<(Tick, Visit<'_>)>> = BTreeMap::new();
        for visit in self.own() {
            departures
                .entry(visit.call.place)
                .or_default()
                .extend(visit.call.actual[1].map(|at| (at, visit)));
        }
        // A train that ends one run at a platform and begins the next there leaves it only once.
        let is_one_stay = |[first, second]: [Visit<'_>; 2]| {
            first.live.train == second.live.train
                && first.working.calls.last() == Some(first.call)
                && second.working.calls.first() == Some(second.call)
        };
        departures.values_mut().for_each(|all| {
            all.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
            all.dedup_by(|earlier, later| is_one_stay([earlier.1, later.1]));
        });
        let pairs = departures.values().flat_map(|all| all.windows(2));
        let pair = pairs.min_by_key(|pair| (pair[0].0.since(pair[1].0), pair[0].0))?;
        let (gap, ahead) = (pair[0].0.since(pair[1].0), &pair[1].1.working.name);
        let detail = format!("{}, behind run {ahead}", self.describe(pair[0].1, Side::Departure));
        Some(Reading { value: gap.0, detail })
    }

    fn connection(&self, to: &'a Runs, [change, within]: [Ticks; 2]) -> Option<Reading> {
        let onward = self.visits(Some(to)).filter(|visit| visit.is_in_service[1]);
        let mut departures: Vec<Tick> = onward.filter_map(|visit| visit.call.actual[1]).collect();
        departures.sort_unstable();
        let end = self.outcome.period[1];
        // An arrival so near the end that its connection may lie beyond is not judged.
        let is_judged = |visit: &Visit<'_>| {
            visit.is_in_service[0]
                && visit.call.actual[0].unwrap_or(visit.call.planned[0]) + within < end
        };
        let arrivals: Vec<Visit<'_>> = self.own().filter(is_judged).collect();
        let wait = |visit: &Visit<'_>| {
            let arrival = visit.call.actual[0]?;
            let next = departures.get(departures.partition_point(|&at| at < arrival + change))?;
            Some(next.since(arrival))
        };
        let missed: Vec<_> =
            arrivals.iter().filter(|it| wait(it).is_none_or(|wait| wait > within)).collect();
        let mut detail = format!("{} of {} missed", missed.len(), arrivals.len());
        if let Some(&&first) = missed.iter().min_by_key(|visit| visit.call.planned) {
            let wait = wait(&first).map(|wait| format!(", with a wait of {}", span(wait)));
            let first = self.describe(first, Side::Arrival);
            detail += &format!(", first from {first}{}", wait.unwrap_or_default());
        }
        Some(Reading { value: share(arrivals.len() - missed.len(), arrivals.len())?, detail })
    }

    fn fleet(&self) -> Option<Reading> {
        let trains: BTreeSet<_> = self.own().map(|visit| visit.live.train).collect();
        (!trains.is_empty()).then(|| Reading { value: trains.len() as i64, detail: String::new() })
    }
}

/// Each deadlock as the names of its trains.
pub(crate) fn deadlocks(outcome: &Outcome, design: &Design) -> Vec<String> {
    let ring = |ring: &Vec<_>| {
        let name = |&train| design.get::<Train>(train).map_or("", |it| &it.name);
        format!(
            "trains {} wait for each other",
            ring.iter().map(name).collect::<Vec<_>>().join(", ")
        )
    };
    outcome.deadlocks.iter().map(ring).collect()
}

/// There is none if no call counts.
pub(crate) fn measure(
    expectation: &Expectation,
    outcome: &Outcome,
    (design, calendar): (&Design, Calendar),
) -> Option<Reading> {
    let scope = Scope { outcome, expectation, calendar };
    match &expectation.measure {
        Measure::Punctuality { within, .. } => scope.punctuality(within.ticks()),
        Measure::GreatestDelay(_) => scope.greatest_delay(),
        Measure::LeastHeadway(_) => scope.least_headway(),
        Measure::Connection { to, change, within, .. } => {
            scope.connection(to, [change.ticks(), within.ticks()])
        }
        Measure::Fleet(_) => scope.fleet(),
        Measure::NoDeadlock => {
            let ring = deadlocks(outcome, design).into_iter().next();
            let detail = ring.or_else(|| Some(outcome.stuck.first()?.sentence()));
            Some(Reading { value: outcome.stuck.len() as i64, detail: detail.unwrap_or_default() })
        }
    }
}

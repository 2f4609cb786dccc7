//! What is wrong with a timetable on its railway, which a ledger keeps and every check shows.

use std::collections::BTreeSet;

use gtfs_import::{Dropped, FaultKind};
use sim_deterministic::design::Train;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Describer, Service, World};

use crate::describe::{DAY, SECOND, span, time_of_day};
use crate::outcome::{Live, Outcome, Working};

/// A run is infeasible if its train must be later than this. Published times are often whole minutes.
const LATE: Ticks = Ticks(30 * SECOND.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FindingKind {
    Infeasible,
    BrokenBlock,
    Unroutable,
    ShortPlatform,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) line: String,
    pub(crate) trip: String,
    /// The time of day at which it leaves, if it has one of its own.
    pub(crate) departure: Option<Ticks>,
    /// As in a table of calls.
    pub(crate) stop: Option<String>,
    pub(crate) text: String,
    /// Whether the ledger lacks it.
    pub(crate) is_new: bool,
}

impl FindingKind {
    pub(crate) const ALL: [Self; 4] =
        [Self::Infeasible, Self::BrokenBlock, Self::Unroutable, Self::ShortPlatform];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Infeasible => "infeasible",
            Self::BrokenBlock => "broken_block",
            Self::Unroutable => "unroutable",
            Self::ShortPlatform => "short_platform",
        }
    }
}

impl Finding {
    /// What an import found, if the timetable is at fault.
    pub(crate) fn of_import(Dropped { why, fault, .. }: &Dropped) -> Option<Self> {
        let fault = fault.as_deref()?;
        let (kind, what) = match fault.kind {
            FaultKind::Infeasible => (FindingKind::Infeasible, "is infeasible, and is left out"),
            FaultKind::BrokenBlock => (FindingKind::BrokenBlock, "breaks its block"),
            FaultKind::Unroutable => (FindingKind::Unroutable, "cannot be routed, and is left out"),
        };
        Some(Self {
            kind,
            line: authoring::track::name(&fault.route),
            trip: fault.trip.clone(),
            departure: fault.departure.map(|it| Ticks(i64::from(it) * SECOND.0 % DAY.0)),
            stop: fault.stop.clone(),
            text: format!("run {} {what}: {why}", fault.trip),
            is_new: false,
        })
    }

    /// What it is known by: its trip, and its time in case that is renamed. A platform is too short for a line.
    fn identities(&self) -> impl Iterator<Item = (FindingKind, Option<&str>, &str, Option<Ticks>)> {
        let (kind, stop) = (self.kind, self.stop.as_deref());
        let name = if kind == FindingKind::ShortPlatform { &self.line } else { &self.trip };
        let timed = self.departure.map(|time| (kind, stop, &*self.line, Some(time)));
        [(kind, stop, &**name, None)].into_iter().chain(timed)
    }

    pub(crate) fn sentence(&self) -> String {
        format!("{}: {}", if self.is_new { "NEW FINDING" } else { "finding" }, self.text)
    }
}

/// Puts findings in order, and keeps one of those that differ only in their day or their repeat.
pub(crate) fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    let mut seen = BTreeSet::new();
    let is_first: Vec<bool> =
        findings.iter().map(|it| seen.insert(it.identities().next())).collect();
    findings.into_iter().zip(is_first).filter(|it| it.1).map(|it| it.0).collect()
}

/// Marks those that a ledger lacks, and counts those that only it has.
pub(crate) fn mark_new(now: &mut [Finding], before: &[Finding]) -> usize {
    let known: BTreeSet<_> = before.iter().flat_map(Finding::identities).collect();
    for finding in &mut *now {
        let is_known = finding.identities().any(|it| known.contains(&it));
        finding.is_new = !is_known;
    }
    let present: BTreeSet<_> = now.iter().flat_map(Finding::identities).collect();
    before.iter().filter(|it| !it.identities().any(|it| present.contains(&it))).count()
}

/// The times that no driver could keep, the platforms that are too short, and the runs that their train is
/// not free for, among the workings of a world.
pub(crate) fn of_world(world: &World, outcome: &Outcome) -> Vec<Finding> {
    let (design, query) = (world.design(), world.query());
    let (mut timer, mut seen, mut findings) = (query.leg_timer(), BTreeSet::new(), Vec::new());
    let workings = outcome.workings.iter().filter_map(|it| Some((it, it.live?)));
    for (working, Live { service, train, .. }) in workings {
        let Working { name, line, is_of_line, .. } = working;
        let mut add = |kind: FindingKind, place: usize, text: String| {
            let is_timed = !is_of_line && kind != FindingKind::ShortPlatform;
            findings.push(Finding {
                kind,
                line: line.clone(),
                trip: name.clone(),
                departure: is_timed.then_some(Ticks(working.departure().0.rem_euclid(DAY.0))),
                stop: Some(outcome.places[place].stop().to_owned()),
                text,
                is_new: false,
            });
        };
        let before = working.after.and_then(|it| outcome.find(it)).map(|it| &outcome.workings[it]);
        let ends = |it: &Working| -> Tick { it.calls[it.calls.len() - 1].planned[0] };
        if let Some(before) = before.filter(|it| !is_of_line && ends(it) > working.departure()) {
            let [due, leaves] = [ends(before), working.departure()].map(time_of_day);
            let text = format!(
                "run {name} breaks its block: it leaves at {leaves}, and its train ends run {} at {due}",
                before.name
            );
            add(FindingKind::BrokenBlock, working.calls[0].place, text);
        }
        let Some(stock) =
            design.get::<Train>(train).map(|it| it.stock).filter(|&it| seen.insert((service, it)))
        else {
            continue;
        };
        let (calls, kind): (Vec<_>, _) = (
            query.timetable().calls(service).collect(),
            design.get(stock).map_or("", |it| &it.name),
        );
        let place = |key| outcome.places.partition_point(|it| it.platform < key);
        let late = timer.lateness(service, stock).into_iter().zip(calls.iter().cycle());
        let late = late.filter_map(|(late, call)| Some((late, place(*call.platforms.first()?))));
        if let Some((late, place)) = late.filter(|it| it.0 > LATE).min_by_key(|it| -it.0.0) {
            let (word, station) = (
                if matches!(service, Service::Line(_)) { "line" } else { "run" },
                &outcome.places[place].station_name,
            );
            let text = format!(
                "{word} {name} is infeasible: flat out and alone, its {kind} reaches {station} {} late",
                span(late)
            );
            add(FindingKind::Infeasible, place, text);
        }
        for &platform in calls.iter().flat_map(|it| it.platforms) {
            if let Some(excess) = design.get(stock).and_then(|it| query.overhang(it, platform)) {
                let (metres, at) =
                    (f64::from(excess.0) / 1000.0, Describer::of(world).platform(platform));
                let text = format!("{at} is {metres} m too short for the {kind} of line {line}");
                add(FindingKind::ShortPlatform, place(platform), text);
            }
        }
    }
    findings
}

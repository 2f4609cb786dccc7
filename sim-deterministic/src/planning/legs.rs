//! How late a type of train must be on a service, however clear the line is.

use std::collections::BTreeMap;

use crate::design::{DirectedTrack, Piece, Platform, Service, Stock};
use crate::duty::PlannedCall;
use crate::key::Key;
use crate::motion::{Dynamics, Progress, trial};
use crate::query::Query;
use crate::signalling::{Goal, Origin, Paths};
use crate::units::{Length, Ticks, WEEK};
use crate::world::World;

/// The ways that a standing train could leave by: going on, and reversing.
type Ends = [DirectedTrack; 2];

/// What a leg's time depends on: the stock, and where it is from, by way of and to.
type Leg<'a> = (Key<Stock>, Ends, &'a [Key<Piece>], Ends);

/// Times legs flat out from rest to rest, and remembers them.
pub struct LegTimer<'a> {
    world: &'a World,
    paths: Paths,
    dynamics: BTreeMap<Key<Stock>, Dynamics>,
    /// The time, whether the train reverses to set off, and how it then stands.
    known: rustc_hash::FxHashMap<Leg<'a>, Option<(Ticks, bool, Ends)>>,
}

impl<'a> Query<'a> {
    /// Something to ask whether times can be kept.
    pub fn leg_timer(self) -> LegTimer<'a> {
        let (paths, dynamics, known) = Default::default();
        LegTimer { world: self.world, paths, dynamics, known }
    }
}

impl<'a> LegTimer<'a> {
    fn leg(&mut self, leg: Leg<'a>, goal: Goal) -> Option<(Ticks, bool, Ends)> {
        let (Self { world, paths, dynamics, known }, (stock, from, via, to)) = (self, leg);
        let World { design, graph, .. } = world;
        *known.entry(leg).or_insert_with(|| {
            let dynamics = dynamics.entry(stock).or_insert_with(|| {
                Dynamics::of(&[&design.stock[design.slot(stock)]], design.company().brake_factor)
            });
            let goals = via.iter().copied().map(Goal::Piece).chain([goal]);
            let (path, reverses) =
                paths.find((design, graph), from.map(|it| Some(Origin::After(it))), goals).ok()?;
            let track = graph.stretches(path.iter().copied(), Length::ZERO);
            let pace = (dynamics.top_speed, &track[..]);
            let time = trial::time(Progress::default(), dynamics, pace, None, WEEK.ticks()).ok()?;
            let last = path.last().map_or(from[usize::from(reverses)], |last| last.way(design));
            Some((time, reverses, if last == to[0] { to } else { [to[1], to[0]] }))
        })
    }

    /// The least time from one platform to another, if track leads there.
    pub fn between(&mut self, platforms: [Key<Platform>; 2], stock: Key<Stock>) -> Option<Ticks> {
        let [from, to] = platforms.map(|it| self.world.design.berth(it));
        Some(self.leg((stock, from?, &[], to?), Goal::Platform(platforms[1]))?.0)
    }

    /// For each stop, the least by which a train that starts on time is late there, and for a line then at
    /// its first again. A leg that has no plain path, or that the train stalls on, counts as taking no time.
    pub fn lateness(&mut self, service: Service, stock: Key<Stock>) -> Vec<Ticks> {
        let (design, calls) = (&self.world.design, self.world.timetable().calls(service));
        let closing = match service {
            Service::Line(line) => self.world.timetable().call(service, 0).zip(design.get(line)),
            Service::Run(_) => None,
        };
        let closing = closing.map(|(first, line)| first.later(line.cycle().ticks()));
        let reversal = design.get(stock).map_or(Ticks(0), |it| it.reversal.ticks());
        let mut before: Option<(PlannedCall<'_>, Ticks, Ends, bool)> = None;
        let mut lateness = Vec::new();
        for call in calls.chain(closing) {
            let goal = call.goals()[0];
            let Some(ends) = goal.ends(design) else { break };
            let (mut arrival, mut stands) = (call.arrival.min(call.departure - call.dwell), ends);
            if let Some((last, arrived, from, is_first)) = before {
                let (time, reverses, ends) = self
                    .leg((stock, from, call.via, ends), goal)
                    .unwrap_or((Ticks(0), false, ends));
                let stood =
                    if reverses && !is_first { reversal.max(last.dwell) } else { last.dwell };
                (arrival, stands) = (arrival.max(last.departure.max(arrived + stood) + time), ends);
            }
            lateness.push((arrival - call.arrival).max(Ticks(0)));
            before = Some((call, arrival, stands, before.is_none()));
        }
        lateness
    }
}

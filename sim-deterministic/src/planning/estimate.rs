//! The least time that each leg of a line takes.

use super::Scratch;
use crate::commands::Command;
use crate::design::{
    Delivery, Depot, DirectedTrack, Line, Object, Piece, ScheduleSlot, Stock, Stop, StopAt, Train,
    Work,
};
use crate::key::Key;
use crate::query::{Query, Standstill};
use crate::units::{BEAT, Permille, Seconds, Tick, Ticks, WEEK};

/// The most places tried for putting the train on the track.
const MOST_OUTSETS: usize = 64;

/// How long a train takes over each leg of a line, flat out and alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimate {
    /// The leg to each stop. The first comes from the last stop, and is none if no track does.
    pub legs: Vec<Option<Ticks>>,
    /// How long the train must stand at each stop to reverse there, or zero.
    pub reversals: Vec<Seconds>,
}

impl Estimate {
    /// Gives each stop its leg's time and a margin, rounded up to whole seconds.
    pub fn fill(&self, line: &mut Line, margin: Permille) {
        for (stop, leg) in line.stops.iter_mut().zip(&self.legs) {
            let padded = leg.unwrap_or_default().0.unsigned_abs() * (1000 + u64::from(margin.0));
            stop.leg = Seconds(u32::try_from(padded.div_ceil(100_000)).unwrap_or(u32::MAX));
        }
    }

    /// How much longer than its dwell the train must stand at each stop.
    pub fn dwell_lacking(&self, line: &Line) -> Vec<Seconds> {
        let lacking = |(index, stop): (usize, &Stop)| {
            // A train that was at the platform already has had that call to reverse in too.
            let before = &line.stops[(index + line.stops.len() - 1) % line.stops.len()];
            let stood = stop.dwell
                + if self.legs[index] == Some(Ticks(0)) { before.dwell } else { Seconds(0) };
            Seconds(self.reversals[index].0.saturating_sub(stood.0))
        };
        line.stops.iter().enumerate().map(lacking).collect()
    }
}

/// Why a line has no estimate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EstimateError {
    /// The line or the stock is not in the world.
    #[error("the line or the stock does not exist")]
    Missing,
    /// The train does not reach a stop.
    #[error("the train does not reach stop {}: {}", .stop + 1, .why.map_or("it takes over a week", Standstill::in_brief))]
    Unreached {
        /// Which stop, from 0.
        stop: usize,
        /// Why it came to a stand, if it did.
        why: Option<Standstill>,
    },
}

impl Query<'_> {
    /// Times a line by running a train of `stock` round it twice in a copy of the world.
    pub fn estimate(self, line: Key<Line>, stock: Key<Stock>) -> Result<Estimate, EstimateError> {
        let (record, length, reversal) = match (self.design.get(line), self.design.get(stock)) {
            (Some(record), Some(stock)) => (record, stock.length, stock.reversal),
            _ => return Err(EstimateError::Missing),
        };
        let mut hurried = record.clone();
        for stop in &mut hurried.stops {
            (stop.leg, stop.dwell, stop.passing) = (Seconds(0), Seconds(0), Vec::new());
        }
        let mut scratch = Scratch::of(self.world);
        scratch.edit(Command::Replace(vec![Object::Line(line, hurried)]));

        // On the line's own stops if the train fits there, and else wherever it can set out from.
        let on_track = |piece: Key<Piece>| {
            let front = self.piece_length(piece).filter(|&front| front >= length);
            let ways = [DirectedTrack::forward(piece), DirectedTrack::forward(piece).reversed()];
            ways.into_iter().filter_map(move |way| Some(Delivery::Track { way, front: front? }))
        };
        let stops = record.stops.iter().map(|stop| match &stop.at {
            StopAt::Platforms(platforms) => {
                self.design.platforms[self.design.slot(platforms[0])].piece()
            }
            StopAt::Waypoint(piece) => *piece,
        });
        let depots = self.design.iter::<Depot>().map(|(depot, _)| Delivery::Depot(depot));
        let anywhere = self.design.iter::<Piece>().flat_map(|(piece, _)| on_track(piece));
        let outsets = stops
            .take(MOST_OUTSETS / 4)
            .flat_map(on_track)
            .chain(depots.take(MOST_OUTSETS / 4))
            .chain(anywhere);

        let count = record.stops.len();
        let mut furthest = (0, Some(Standstill::DoesNotFit));
        for delivery in outsets.take(MOST_OUTSETS) {
            let schedule = vec![ScheduleSlot { start: Seconds(0), work: Work::Line(line, None) }];
            let train = Train {
                name: String::new(),
                stock,
                delivery,
                in_service: Tick(0),
                schedule,
                held_until: Tick(0),
            };
            scratch.start(Key::from_raw(0), train);
            let (mut calls, mut why) = (Vec::new(), None);
            while calls.len() < 2 * count
                && why.is_none()
                && scratch.world.tick.0 < 2 * WEEK.ticks().0
            {
                why = scratch.run(Seconds(120).ticks(), &mut calls).err();
            }
            // The second time round, the train faces the way that it always will.
            let leg = |call: usize| {
                Some(calls.get(call)?.arrival.since(calls[call.checked_sub(1)?].departure))
            };
            let reversal = |stop: usize| {
                let call = calls.get(count + stop).unwrap_or(&calls[stop]);
                let stood = call.departure.since(call.arrival);
                if stood > BEAT { reversal } else { Seconds(0) }
            };
            if calls.len() >= count {
                return Ok(Estimate {
                    legs: (0..count).map(|stop| leg(count + stop).or_else(|| leg(stop))).collect(),
                    reversals: (0..count).map(reversal).collect(),
                });
            }
            let reached =
                calls.len() + usize::from(scratch.assignment().is_some_and(|it| it.is_calling));
            if reached >= furthest.0 {
                furthest = (reached, why);
            }
        }
        Err(EstimateError::Unreached { stop: furthest.0, why: furthest.1 })
    }
}

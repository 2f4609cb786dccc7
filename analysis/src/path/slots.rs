//! The seconds by which each leg of a plan can be put back, so that it fits between the other trains.
//!
//! A leg keeps its shape. The train can wait at a stop, for as long as nobody needs what it holds there.

use std::collections::BTreeMap;

use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Trace, World};

use super::plan::Plan;
use crate::claims::{Claim, Layout, Resource};

/// The most seconds that a train waits at one stop, besides its dwell.
const LONGEST_WAIT: usize = 600;

/// For each leg, and each delay up to a horizon.
pub(super) struct Slots {
    is_free: Vec<Vec<bool>>,
    /// The greatest delay with which a train that came with this one can leave for the leg.
    leave_by: Vec<Vec<usize>>,
}

impl Slots {
    /// Those of each plan, for delays from a departure at `earliest`.
    pub(super) fn of_all(
        plans: &[Plan<'_>],
        (traces, world): (&[Trace], &World),
        (earliest, horizon): (Tick, usize),
    ) -> Vec<Self> {
        let (mut layout, mut others) =
            (Layout::of(world), BTreeMap::<Resource, Vec<Claim<'_>>>::new());
        for claim in traces.iter().flat_map(|it| layout.claims(0, it)) {
            others.entry(claim.resource).or_default().push(claim);
        }
        let of_plan = |plan: &Plan<'_>| {
            let mut changes = vec![vec![0_i32; horizon + 2]; plan.legs()];
            let mut leave_by = vec![vec![horizon; horizon + 1]; plan.legs()];
            for own in plan.traces.iter().flat_map(|it| layout.claims(0, it)) {
                let [first, last] = own.times.map(|it| plan.leg_at(it));
                for other in others.get(&own.resource).into_iter().flatten() {
                    let Some([later, earlier]) = other.clearances(&own) else { continue };
                    // It is clear of the other with a delay of at most the first, or at least the second.
                    let [ahead, behind] = [Ticks(0) - earlier, later]
                        .map(|it| (it + plan.origin.since(earliest)).0.div_euclid(100));
                    let [from, to] =
                        [ahead + 1, behind].map(|it| it.clamp(0, horizon as i64 + 1) as usize);
                    if from < to {
                        changes[first][from] += 1;
                        changes[first][to] -= 1;
                    }
                    for limits in
                        leave_by[first + 1..=last.max(first)].iter_mut().filter(|_| to > 0)
                    {
                        limits[to - 1] = limits[to - 1].min(from.saturating_sub(1));
                    }
                }
            }
            for limits in &mut leave_by {
                (0..horizon)
                    .rev()
                    .for_each(|delay| limits[delay] = limits[delay].min(limits[delay + 1]));
            }
            let is_free = |changes: Vec<i32>| {
                let counts = changes[..=horizon].iter().scan(0, |count, change| {
                    *count += change;
                    Some(*count == 0)
                });
                counts.collect()
            };
            Self { is_free: changes.into_iter().map(is_free).collect(), leave_by }
        };
        plans.iter().map(of_plan).collect()
    }

    /// Rules out a range of delays for a leg.
    pub(super) fn bar(&mut self, (leg, [from, to]): (usize, [usize; 2])) {
        self.is_free[leg].iter_mut().take(to).skip(from).for_each(|it| *it = false);
    }

    /// The delay of each leg that gives the last the least, and then each before it the most. The first's is at
    /// most `latest`.
    pub(super) fn earliest(&self, latest: usize) -> Option<Vec<usize>> {
        let first =
            |(delay, &is_free): (usize, &bool)| (is_free && delay <= latest).then_some(delay);
        // For each leg and delay, the delay of the leg before, if a train can get there.
        let mut came_with: Vec<Vec<Option<usize>>> =
            vec![self.is_free[0].iter().enumerate().map(first).collect()];
        for leg in 1..self.is_free.len() {
            let (before, mut arrival) = (&came_with[leg - 1], None);
            let step = |(delay, &is_free): (usize, &bool)| {
                arrival = before[delay].map(|_| delay).or(arrival);
                arrival
                    .filter(|&it| is_free && delay <= self.leave_by[leg][it].min(it + LONGEST_WAIT))
            };
            let row = self.is_free[leg].iter().enumerate().map(step).collect();
            came_with.push(row);
        }
        let mut delays = vec![came_with[came_with.len() - 1].iter().position(Option::is_some)?];
        for row in came_with[1..].iter().rev() {
            delays.insert(0, row[delays[0]]?);
        }
        Some(delays)
    }
}

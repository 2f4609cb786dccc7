//! What an edit does to a train's duty.

use super::{Duty, Job, Stage, Timetable};
use crate::design::{Design, Piece, Stop};
use crate::key::Key;
use crate::units::Tick;

/// Where each of a line's stops has gone in an edit.
pub(crate) struct Renumbering {
    /// By old place: the new place, and whether it is that stop or only the next that is left.
    places: Vec<(u16, bool)>,
}

impl Renumbering {
    /// Pairs as many stops as it can without changing their order. A stop is the same if it is at the
    /// same station, and more so if it keeps a platform.
    pub(crate) fn of(old: &[Stop], new: &[Stop], design: &Design) -> Self {
        let stations =
            |stops: &[Stop]| stops.iter().map(|it| design.station_of(it)).collect::<Vec<_>>();
        let (from, to) = (stations(old), stations(new));
        let likeness = |one: usize, other: usize| -> u16 {
            let (before, after) = (&old[one].at, &new[other].at);
            match from[one].is_some() && from[one] == to[other] {
                _ if before == after => 3,
                true => {
                    2 + u16::from(
                        before.platforms().iter().any(|it| after.platforms().contains(it)),
                    )
                }
                false => 0,
            }
        };
        // The most likeness that can be had from each pair of places on.
        let mut best = vec![vec![0_u16; new.len() + 1]; old.len() + 1];
        for (one, other) in
            (0..old.len()).rev().flat_map(|one| (0..new.len()).rev().map(move |it| (one, it)))
        {
            let paired = best[one + 1][other + 1] + likeness(one, other);
            best[one][other] = paired.max(best[one + 1][other]).max(best[one][other + 1]);
        }
        let (mut places, mut other) = (Vec::new(), 0);
        while places.len() < old.len() {
            let one = places.len();
            if other < new.len()
                && best[one][other] == best[one + 1][other + 1] + likeness(one, other)
            {
                // A stop that is unlike the one in its place has been replaced by it.
                places.push((other as u16, likeness(one, other) > 0));
                other += 1;
            } else if best[one][other] == best[one + 1][other] {
                places.push((other as u16, false));
            } else {
                other += 1;
            }
        }
        Self { places }
    }
}

impl Duty {
    /// Keeps the stop that the train is at or heading for, or else takes the next that is left.
    /// Returns whether a path that it has set from a platform no longer leads to its next stop.
    pub(crate) fn renumber(&mut self, Renumbering { places }: &Renumbering) -> bool {
        let Some(Job::Work(working)) = &mut self.job else { return false };
        let old = usize::from(working.call);
        let has_not_begun =
            old == 0 && matches!(working.stage, Stage::Positioning | Stage::Closing);
        let Some(&(new, is_kept)) = places.get(old).filter(|_| !has_not_begun) else {
            return false;
        };
        working.call = new;
        if !is_kept {
            working.passed = 0;
        }
        matches!(working.stage, Stage::Leaving(_))
            && (!is_kept || places.get(old + 1) != Some(&(new + 1, true)))
    }

    /// Notes which waypoints are still to come, before the path that shows it is dropped.
    pub(crate) fn lose_path(
        &mut self,
        timetable: Timetable<'_>,
        is_ahead: impl Fn(Key<Piece>) -> bool,
    ) {
        self.denial = None;
        if let Some(Job::Work(working)) = &mut self.job
            && matches!(working.stage, Stage::Running | Stage::Positioning)
            && let Some(call) = timetable.call(working.service, working.call.into())
        {
            working.passed = call.via.iter().take_while(|&&piece| !is_ahead(piece)).count() as u16;
        }
    }

    /// Takes up a new schedule: at once, or after the run if one has begun.
    /// Returns whether a job was given up.
    pub(crate) fn reschedule(&mut self, now: Tick) -> bool {
        self.taken = None;
        let has_begun = |job: &mut Job| match job {
            Job::Work(working) => match working.stage {
                Stage::Positioning | Stage::Closing => false,
                Stage::Calling(arrival) => arrival <= now,
                Stage::Running | Stage::Leaving(_) => true,
            },
            Job::Stable(..) => false,
        };
        self.job.take_if(|job| !has_begun(job)).is_some()
    }
}

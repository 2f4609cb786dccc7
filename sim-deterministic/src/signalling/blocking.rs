//! Blocking time: from when a train needs a zone until another can have it.
//!
//! A driver asks for track on sighting its warning, and gives it up when the rear has cleared it and
//! any overlap. The time to set a route is counted after that, with the time to release it. The gap
//! between two trains is the same as if it came before, and a train that is alone never waits.

use hashes::Slot;

use super::graph::Graph;
use super::holders::Holders;
use super::route::{Route, Step};
use crate::design::{Signalling, System};
use crate::motion::{Dynamics, Progress, driver};
use crate::units::{KmPerHour, Length, Seconds, Speed};

/// A driver who has seen a warning slows to half the line speed, but not below this.
const LEAST_CAUTION: Speed = KmPerHour(30).speed();

impl Signalling {
    /// From a train clearing a zone until another can be given it.
    fn turnaround(&self) -> Option<Seconds> {
        let time = match self.system {
            System::Lineside => self.release + self.route_setting,
            System::Ideal | System::Cab => self.release + self.route_setting + self.sighting,
            System::MovingBlock | System::OnSight => return None,
        };
        Some(time).filter(|time| time.0 > 0)
    }

    /// The track that a train keeps clear behind it, where another may follow.
    pub(crate) fn tail(&self, speed: Speed) -> Length {
        self.overlap.length() + speed.over((self.release + self.route_setting).ticks())
    }
}

/// How far past a step the rear of a moving train must be to give it up, if a zone ends there.
#[inline]
fn clearance(step: &Step, speed: Speed, graph: &Graph) -> Option<Length> {
    let (edge, signalling) = (step.edge(), graph.signalling(step.edge().piece));
    if signalling.system != System::Ideal && !graph.ends_zone(edge) {
        return None;
    }
    Some(match signalling.system.is_permissive() {
        true => signalling.tail(speed),
        false if signalling.overlap.0 > 0 && graph.ends_at_signal(edge) => {
            signalling.overlap.length()
        }
        false => Length::ZERO,
    })
}

impl Route {
    /// How many of its first pieces it can give up. A train that stands holds no overlap.
    #[inline]
    pub(crate) fn cleared(&self, progress: &Progress, length: Length, graph: &Graph) -> usize {
        let (rear, mut count) = (progress.position - length, 0);
        for (place, step) in self.held().iter().enumerate() {
            if step.stretch.end > rear {
                break;
            }
            // A ring may be all one zone, and then a train needs again what is behind it.
            let is_next = || self.ahead().first().is_some_and(|it| it.way.piece == step.way.piece);
            match clearance(step, progress.speed, graph) {
                Some(more) if progress.speed > Speed::ZERO && step.stretch.end + more > rear => {
                    break;
                }
                None if !is_next() => {}
                Some(_) | None => count = place + 1,
            }
        }
        count
    }

    /// Gives up its first pieces, each of which stays blocked for as long as its signalling needs.
    #[inline]
    pub(crate) fn release(
        &mut self,
        count: usize,
        now: Seconds,
        owner: (Slot, &Holders),
        graph: &Graph,
    ) {
        if !self.detail().cleared.is_empty() {
            self.detail_mut().cleared.retain(|&(_, free_at)| now < free_at);
        }
        self.give_up(count, owner, |piece| Some(now + graph.signalling(piece).turnaround()?));
    }

    /// Where the warning of the signal at the end of its authority stands, and the sighting time.
    #[inline]
    fn warning(&self, dynamics: &Dynamics, graph: &Graph) -> Option<(Length, Seconds)> {
        let (last, earlier) = self.held().split_last().filter(|_| !self.ahead().is_empty())?;
        let (signalling, is_signal) =
            (graph.signalling(last.edge().piece), |step: &Step| graph.ends_at_signal(step.edge()));
        if signalling.system != System::Lineside || !is_signal(last) {
            return None;
        }
        let line_speed = last.stretch.limit.min(dynamics.top_speed);
        let latest = last.stretch.end - dynamics.braking_distance(line_speed);
        let signal = earlier.iter().rfind(|step| step.stretch.end <= latest && is_signal(step));
        Some((signal.map_or(self.start, |step| step.stretch.end), signalling.sighting))
    }

    /// Whether a train that is not on hold would be slowed in the coming beat without more track.
    #[inline]
    pub(crate) fn needs_track(
        &self,
        progress: &Progress,
        dynamics: &Dynamics,
        graph: &Graph,
    ) -> bool {
        let is_in_sight = |(place, sighting): (Length, Seconds)| {
            progress.position + progress.speed.over(sighting.ticks()) >= place
        };
        !self.is_complete()
            && (driver::lookahead(progress, dynamics) > self.authority()
                || self.detail().limit.is_none()
                    && self.warning(dynamics, graph).is_some_and(is_in_sight))
    }

    /// Whether a section that has been prepared, and ends at `end`, is all that the train needs now.
    #[inline]
    pub(super) fn is_enough(
        &self,
        (count, end): (usize, Length),
        (progress, dynamics): (&Progress, &Dynamics),
        graph: &Graph,
    ) -> bool {
        let (last, start) = (&self.ahead()[count - 1], self.end());
        let signalling = graph.signalling(last.edge().piece);
        let line_speed = last.stretch.limit.min(dynamics.top_speed);
        let is_warned_later = || {
            start <= end - dynamics.braking_distance(line_speed)
                && self.held().last().is_some_and(|it| graph.ends_at_signal(it.edge()))
                && progress.position + progress.speed.over(signalling.sighting.ticks()) < start
        };
        count == self.ahead().len()
            || driver::lookahead(progress, dynamics) <= end
                && (signalling.system != System::Lineside || is_warned_later())
    }

    /// The speed that a driver keeps under while the signal ahead is known to be at danger.
    #[inline]
    pub(crate) fn caution(&self, dynamics: &Dynamics, graph: &Graph) -> Option<Speed> {
        self.waiting_since.and_then(|_| self.warning(dynamics, graph))?;
        let line_speed = self.held().last()?.stretch.limit.min(dynamics.top_speed);
        Some(Speed::from_bits(line_speed.bits() / 2).max(LEAST_CAUTION))
    }

    /// The first place at which the front of a train, going no faster than `speed`, could have
    /// track to give up or to ask for, or a new time to keep.
    #[inline]
    pub(crate) fn watch(&self, speed: Speed, dynamics: &Dynamics, graph: &Graph) -> Option<Length> {
        let clears = |step: &Step| Some(step.stretch.end + clearance(step, Speed::ZERO, graph)?);
        let gives_up = self.held().iter().find_map(clears).map(|rear| rear + dynamics.length);
        let warning = self.warning(dynamics, graph).filter(|_| self.waiting_since.is_none());
        let asks = warning.map(|(place, sighting)| place - speed.over(sighting.ticks()));
        gives_up.into_iter().chain(asks).chain(self.detail().timing_point).min()
    }
}

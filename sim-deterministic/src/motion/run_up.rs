//! Full effort from rest on level track, worked out once for each kind of train.
//!
//! Most trains that are under power have set off in just that way. Such a train is on this table,
//! which says where it will be and when it is due, so it need not be stepped.

use super::dynamics::Effort;
use super::{Dynamics, Power, Progress};
use crate::units::{BEAT, Gradient, Length, Speed};

const MOST_BEATS: usize = 256;

/// The speed and the distance from rest at a beat.
pub(super) type Mark = (Speed, Length);

/// It has a mark for each beat, for as long as the train never slows for a tick, and as far as the
/// first beat that would take it past its top speed.
#[derive(Clone, Debug, Default)]
pub(super) struct RunUp(Box<[Mark]>);

/// The mark after a beat with no ceiling, if speed rises all through it.
fn after((speed, distance): Mark, effort: Effort) -> Option<Mark> {
    let (mut gain, mut sum) = (0, 0);
    for _ in 0..BEAT.0 {
        gain += Some(effort.at(gain)).filter(|&rise| rise > 0)?;
        sum += i64::from(gain);
    }
    Some((speed + Speed::from_bits(gain), distance + speed.over(BEAT) + Length::from_bits(sum)))
}

impl RunUp {
    pub(super) fn of(dynamics: &Dynamics) -> Self {
        let next = |&mark: &Mark| {
            (mark.0 < dynamics.top_speed)
                .then(|| after(mark, dynamics.effort(mark.0, Gradient(0))))?
        };
        let marks = std::iter::successors(Some((Speed::ZERO, Length::ZERO)), next);
        Self(marks.take(MOST_BEATS).collect())
    }

    /// What lies ahead of a train, if it is on the table.
    #[inline]
    pub(super) fn from(&self, train: Progress, power: &Power) -> Option<Ahead<'_>> {
        let place = match train.speed.bits() {
            _ if power.gradient.0 != 0 => return None,
            0 => 0,
            _ => self.0.binary_search_by_key(&train.speed, |mark| mark.0).ok()?,
        };
        let (here, marks) = self.0[place..].split_first()?;
        Some(Ahead { marks, origin: train.position - here.1 })
    }
}

/// The beats to come for one train, if it had no ceiling.
pub(super) struct Ahead<'a> {
    marks: &'a [Mark],
    /// Where it would have set off from.
    origin: Length,
}

impl Ahead<'_> {
    #[inline]
    fn at(&self, &(speed, distance): &Mark) -> Progress {
        Progress { position: self.origin + distance, speed, stopped: None }
    }

    /// The last of so many beats that is within a ceiling, and where the train then is.
    #[inline]
    pub(super) fn within(&self, beats: usize, ceiling: Speed) -> Option<(usize, Progress)> {
        let mut marks = &self.marks[..beats.min(self.marks.len())];
        while let [earlier @ .., last] = marks
            && last.0 > ceiling
        {
            marks = earlier;
        }
        Some((marks.len(), self.at(marks.last()?)))
    }

    /// After how many beats something first holds that then always does, if the table goes so far.
    #[inline]
    pub(super) fn beats_until(&self, holds: impl Fn(&Progress) -> bool) -> Option<usize> {
        let before = self.marks.partition_point(|mark| !holds(&self.at(mark)));
        (before < self.marks.len()).then_some(before + 1)
    }
}

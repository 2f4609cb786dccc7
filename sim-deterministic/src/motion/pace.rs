//! How fast to cruise so as to arrive on time and not long before.
//!
//! The estimate counts each stretch at its cruising speed and adds what changes of speed cost.
//! It leaves gradients out.

use super::driver::Stretch;
use super::{Dynamics, Progress, braking};
use crate::design::Stock;
use crate::units::{Gradient, KmPerHour, Length, Millimetres, Speed, Ticks};

/// However much time there is, a train runs at least this fast.
const SLOWEST: Speed = KmPerHour(3).speed();

/// The time lost in going from `from` to `to`, against running at the higher speed throughout.
fn change_cost(dynamics: &Dynamics, from: Speed, to: Speed) -> i64 {
    const SLICES: i64 = 4;
    let (from, to) = (i64::from(from.bits()), i64::from(to.bits()));
    if to <= from {
        return (from - to).pow(2) / (2 * i64::from(dynamics.braking.bits()) * from).max(1);
    }
    let slice = (to - from) / SLICES;
    let cost = |index: i64| {
        let speed = from + slice * index + slice / 2;
        let power = dynamics.power(Speed::from_bits(speed as i32), Gradient(0), Speed::ZERO);
        slice * (to - speed) / (i64::from(power.acceleration.bits()).max(500) * to)
    };
    (0..SLICES).map(cost).sum()
}

/// About how long `track`, which begins at the train's front, takes to a stop at its end.
fn time_at(pace: Speed, train: &Progress, dynamics: &Dynamics, track: &[Stretch]) -> Ticks {
    let (mut position, mut speed, mut ticks) = (train.position, train.speed.min(pace), 0);
    for stretch in track {
        let cruise = pace.min(stretch.limit);
        ticks += (stretch.end - position).bits() / i64::from(cruise.bits());
        if cruise != speed {
            ticks += change_cost(dynamics, speed, cruise);
        }
        (position, speed) = (stretch.end, cruise);
    }
    Ticks(ticks + change_cost(dynamics, speed, Speed::ZERO))
}

/// About the highest speed that there is room to reach. Above it the estimate means nothing.
fn peak(train: &Progress, dynamics: &Dynamics, track: &[Stretch]) -> Speed {
    let distance = track.last().map_or(train.position, |last| last.end) - train.position;
    let half = Length::from_bits(distance.bits() / 2);
    let reachable = braking::speed_within(half, dynamics.braking).max(train.speed);
    reachable.min(dynamics.top_speed).max(SLOWEST)
}

/// About how long `track` takes flat out.
pub(crate) fn least_time(train: &Progress, dynamics: &Dynamics, track: &[Stretch]) -> Ticks {
    time_at(peak(train, dynamics, track), train, dynamics, track)
}

/// The lowest cruising speed that covers `track` in `time`, or the top speed if none does.
pub(crate) fn pace_for(
    time: Ticks,
    train: &Progress,
    dynamics: &Dynamics,
    track: &[Stretch],
) -> Speed {
    let (mut slow, mut fast) = (SLOWEST, peak(train, dynamics, track));
    if time_at(fast, train, dynamics, track) > time {
        return dynamics.top_speed;
    }
    // Stop when the two differ by less than half a second over the whole leg.
    while i64::from((fast - slow).bits()) * time.0 > i64::from(fast.bits()) * 50
        && (fast - slow).bits() > 1
    {
        let middle = Speed::from_bits(slow.bits().midpoint(fast.bits()));
        if time_at(middle, train, dynamics, track) > time {
            slow = middle;
        } else {
            fast = middle;
        }
    }
    fast
}

impl Stock {
    /// A function from a length of clear, level track to about how long this stock takes over it,
    /// flat out from rest to rest. The stock must be within the limits.
    pub fn timer(&self) -> impl Fn(Millimetres) -> Ticks + use<> {
        let dynamics = Dynamics::of(self);
        move |length| {
            let track =
                Stretch { end: length.length(), limit: dynamics.top_speed, gradient: Gradient(0) };
            least_time(&Progress::default(), &dynamics, &[track])
        }
    }
}

//! The braking curve: how far a train runs while it loses the same speed every tick.

use crate::units::{Acceleration, BEAT, Length, Speed};

/// The distance of the first `ticks` ticks of braking from `speed`.
#[inline]
pub(super) fn distance_in(ticks: i64, speed: Speed, rate: Acceleration) -> Length {
    let (speed, rate) = (i64::from(speed.bits()), i64::from(rate.bits()));
    Length::from_bits(ticks * speed - rate * (ticks * (ticks + 1) / 2))
}

/// The exact distance from `speed` to rest.
#[inline]
pub(super) fn distance(speed: Speed, rate: Acceleration) -> Length {
    distance_in((speed.bits() / rate.bits()).into(), speed, rate)
}

/// Enough distance to hold `speed` for one more beat and then stop.
#[inline]
pub(super) fn room(speed: Speed, rate: Acceleration) -> Length {
    let square = u64::from(speed.bits().unsigned_abs()).pow(2);
    let stopping = square.div_ceil(2 * u64::from(rate.bits().unsigned_abs()));
    speed.over(BEAT) + Length::from_bits(stopping as i64)
}

/// A speed whose [`room`] fits in `distance`, within rounding of the highest.
pub(super) fn speed_within(distance: Length, rate: Acceleration) -> Speed {
    let rate = u128::from(rate.bits().unsigned_abs());
    let lost_in_a_beat = rate * BEAT.0 as u128;
    let square = lost_in_a_beat.pow(2) + 2 * rate * distance.bits().max(0) as u128;
    Speed::from_bits(i32::try_from(square.isqrt() - lost_in_a_beat).unwrap_or(i32::MAX))
}

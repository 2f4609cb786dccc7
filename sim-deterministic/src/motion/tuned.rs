//! The reference's numbers without its ticks: closed forms, and SIMD where there is none.

use super::lanes::{Batch, Lanes, WIDTH};
use super::{Anchor, Brake, Progress, Regime, braking, reference};
use crate::units::{BEAT, Length, Speed, Tick, Ticks};

/// A braking regime solved for its three stretches: holding, slowing, and holding again.
struct Descent<'a> {
    anchor: &'a Anchor,
    brake: Brake,
    /// Where the curve is met.
    curve: Length,
    holding: i64,
    /// The ticks of slowing after which the train is still above the floor.
    slowing: i64,
}

impl<'a> Descent<'a> {
    fn of(anchor: &'a Anchor, brake: Brake) -> Self {
        let curve = brake.stop - braking::distance(anchor.speed, brake.rate);
        let gap = (curve - anchor.position).bits().unsigned_abs();
        let holding = gap.div_ceil(anchor.speed.bits().unsigned_abs().into()) as i64;
        let slowing = (((anchor.speed - brake.floor).bits() - 1) / brake.rate.bits()).into();
        Self { anchor, brake, curve, holding, slowing }
    }

    /// The first tick at the floor.
    fn end(&self) -> Tick {
        self.anchor.tick + Ticks(self.holding + self.slowing + 1)
    }

    fn at(&self, tick: Tick) -> Progress {
        let Self { anchor, brake, .. } = *self;
        let elapsed = tick.since(anchor.tick);
        if elapsed.0 < self.holding {
            let position = anchor.position + anchor.speed.over(elapsed);
            return Progress { position, ..anchor.start() };
        }
        let slowed = self.slowing.min(elapsed.0 - self.holding);
        let position = self.curve + braking::distance_in(slowed, anchor.speed, brake.rate);
        if tick < self.end() {
            let speed = anchor.speed - Speed::from_bits(slowed as i32 * brake.rate.bits());
            return Progress { position, speed, stopped: None };
        }
        Progress {
            position: position + brake.floor.over(tick.since(self.end()) + Ticks(1)),
            speed: brake.floor,
            stopped: (brake.floor == Speed::ZERO).then(|| self.end()),
        }
    }
}

/// Where one train is at any tick that its anchor covers.
#[inline]
pub(crate) fn progress(anchor: &Anchor, tick: Tick) -> Progress {
    match anchor.regime {
        Regime::Standing => anchor.start(),
        Regime::Powering(_) => reference::Cursor::default().advance(anchor, tick),
        Regime::Cruising => Progress {
            position: anchor.position + anchor.speed.over(tick.since(anchor.tick)),
            ..anchor.start()
        },
        Regime::Braking(brake) => Descent::of(anchor, brake).at(tick),
    }
}

/// Brings many trains to `beat`, the powering ones side by side in SIMD lanes.
pub(crate) fn advance<'a, 'b>(
    lanes: Lanes,
    beat: Tick,
    trains: impl Iterator<Item = (&'a Anchor, &'b mut Progress)>,
) {
    let mut batch = Batch::default();
    let mut pending: Vec<&mut Progress> = Vec::with_capacity(WIDTH);
    let flush = |batch: &Batch, pending: &mut Vec<&mut Progress>| {
        let (gain, gain_sum) = lanes.run_beat(batch);
        for (lane, train) in pending.drain(..).enumerate() {
            train.position += train.speed.over(BEAT) + Length::from_bits(gain_sum[lane].into());
            train.speed += Speed::from_bits(gain[lane]);
        }
    };
    for (anchor, train) in trains {
        let Regime::Powering(power) = anchor.regime else {
            *train = progress(anchor, beat);
            continue;
        };
        batch.load(pending.len(), anchor.speed, power);
        *train = anchor.start();
        pending.push(train);
        if pending.len() == WIDTH {
            flush(&batch, &mut pending);
        }
    }
    if !pending.is_empty() {
        flush(&batch, &mut pending);
    }
}

/// The first beat from `earliest` on at which [`Anchor::is_due`] holds, if there is one.
#[inline]
pub(crate) fn due_beat(anchor: &Anchor, earliest: Tick) -> Option<Tick> {
    let by_motion = match anchor.regime {
        Regime::Standing => None,
        Regime::Powering(_) => return Some(earliest),
        Regime::Cruising => {
            let gap = (anchor.watch - anchor.position).bits().max(0).unsigned_abs();
            let ticks = gap.div_ceil(anchor.speed.bits().unsigned_abs().into());
            Some(anchor.tick + Ticks(ticks as i64))
        }
        Regime::Braking(brake) => {
            // Position never falls, so the first beat past the watch can be found by halving.
            let descent = Descent::of(anchor, brake);
            let (mut low, mut high) = (earliest.0 / BEAT.0, descent.end().next_beat().0 / BEAT.0);
            while low < high {
                let middle = low.midpoint(high);
                if descent.at(Tick(middle * BEAT.0)).position >= anchor.watch {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            Some(Tick(low * BEAT.0))
        }
    };
    let due = by_motion.into_iter().chain(anchor.alarm).min()?;
    Some(due.next_beat().max(earliest))
}

#[cfg(test)]
mod tests {
    use super::super::Power;
    use super::super::dynamics::{STEEPEST_FADE, STRONGEST};
    use super::*;
    use crate::units::{Acceleration, KmPerHour, MmPerS2};

    /// Any anchor within the limits, with the extremes made likely.
    fn anchor(random: &mut fastrand::Rng) -> Anchor {
        let mut pick =
            |low: i32, high: i32| [low, high, random.i32(low..=high)][random.usize(0..6).min(2)];
        let top = KmPerHour(600).speed().bits();
        let speed = Speed::from_bits(pick(1, top) >> pick(0, 12) | 1);
        let position = Length::from_bits(i64::from(pick(0, 1 << 30)) << 20);
        let rate = MmPerS2(pick(500, 3000) as u16).acceleration();
        let regime = match pick(0, 3) {
            0 => Regime::Powering(Power {
                acceleration: Acceleration::from_bits(pick(-STRONGEST, STRONGEST)),
                fade: pick(0, STEEPEST_FADE.into()) as u16,
                ceiling: Speed::from_bits(pick(speed.bits(), top | 1)),
            }),
            1 => Regime::Cruising,
            _ => Regime::Braking(Brake {
                rate,
                stop: position
                    + braking::distance(speed, rate)
                    + Length::from_bits(i64::from(pick(0, speed.bits())) * 150),
                floor: Speed::from_bits(pick(0, speed.bits() - 1)),
            }),
        };
        let watch = position + speed.over(Ticks(pick(0, 3000).into()));
        Anchor { tick: Tick(700), position, speed, regime, watch, alarm: None }
    }

    #[test]
    fn every_lane_width_equals_the_reference_over_a_beat() {
        let mut random = fastrand::Rng::with_seed(1);
        let anchors: Vec<_> = (0..20_000).map(|_| anchor(&mut random)).collect();
        let beat = Tick(700) + BEAT;
        for lanes in [Lanes::portable(), Lanes::best()] {
            let mut trains = vec![Progress::default(); anchors.len()];
            advance(lanes, beat, anchors.iter().zip(&mut trains));
            for (anchor, train) in anchors.iter().zip(trains) {
                assert_eq!(train, reference::Cursor::default().advance(anchor, beat), "{anchor:?}");
            }
        }
    }

    #[test]
    fn closed_forms_equal_the_reference_at_every_tick_and_wake_on_its_beat() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let anchor = anchor(&mut random);
            let mut cursor = reference::Cursor::default();
            let first_due = (701..).map(Tick).find(|&tick| {
                let stepped = cursor.advance(&anchor, tick);
                assert_eq!(progress(&anchor, tick), stepped, "{anchor:?} at {tick}");
                tick == tick.next_beat() && anchor.is_due(tick, &stepped)
            });
            assert_eq!(due_beat(&anchor, Tick(700) + BEAT), first_due, "{anchor:?}");
        }
    }
}

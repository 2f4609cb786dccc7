//! The reference's numbers without its ticks, in closed form. Full effort has none. It is read from
//! the run-up where it can be, and otherwise the tracker steps it in SIMD lanes.

use super::{Anchor, Brake, Dynamics, LONGEST_POWER, Power, Progress, Regime, braking};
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

/// Where full effort has got a train to, some time after a beat.
fn powered(
    mut train: Progress,
    (power, dynamics): (Power, &Dynamics),
    Ticks(mut left): Ticks,
) -> Progress {
    let ahead = dynamics.run_up.from(train, &power);
    if let Some((beats, then)) =
        ahead.and_then(|it| it.within((left / BEAT.0) as usize, power.ceiling))
    {
        (train, left) = (then, left - BEAT.0 * beats as i64);
    }
    while left > 0 {
        let (effort, ticks) = (dynamics.effort(train.speed, power.gradient), left.min(BEAT.0));
        let (least, most) = (-train.speed.bits(), (power.ceiling - train.speed).bits());
        let (mut gain, mut sum) = (0, 0);
        for to_come in (0..ticks).rev() {
            let next = gain + effort.at(gain);
            if next <= least || next >= most {
                let bound = next.max(least).min(most);
                // It stays where it has been held for a tick.
                if std::mem::replace(&mut gain, bound) == bound {
                    sum += i64::from(bound) * (to_come + 1);
                    break;
                }
            } else {
                gain = next;
            }
            sum += i64::from(gain);
        }
        train.position += train.speed.over(Ticks(ticks)) + Length::from_bits(sum);
        (train.speed, left) = (train.speed + Speed::from_bits(gain), left - ticks);
    }
    train
}

/// When full effort is over, if the run-up tells.
#[inline]
pub(super) fn end_of_power(anchor: &Anchor, power: &Power, dynamics: &Dynamics) -> Option<Tick> {
    let ahead = dynamics.run_up.from(anchor.start(), power)?;
    let beats = ahead.beats_until(|train| power.is_over(anchor.watch, train, dynamics))?;
    Some(anchor.tick + Ticks(BEAT.0 * beats as i64))
}

/// Where one train is at any tick that its anchor covers.
#[inline]
pub(crate) fn progress(anchor: &Anchor, dynamics: &Dynamics, tick: Tick) -> Progress {
    if tick == anchor.tick {
        return anchor.start();
    }
    match anchor.regime {
        Regime::Standing => anchor.start(),
        Regime::Powering(power) => {
            powered(anchor.start(), (power, dynamics), tick.since(anchor.tick))
        }
        Regime::Cruising => Progress {
            position: anchor.position + anchor.speed.over(tick.since(anchor.tick)),
            ..anchor.start()
        },
        Regime::Braking(brake) => Descent::of(anchor, brake).at(tick),
    }
}

/// The first beat from `earliest` on at which [`Anchor::is_due`] holds, if there is one. For a
/// train under power it is only the last that this can be.
#[inline]
pub(crate) fn due_beat(anchor: &Anchor, earliest: Tick) -> Option<Tick> {
    let by_motion = match anchor.regime {
        Regime::Standing => None,
        Regime::Powering(_) => Some(anchor.tick + LONGEST_POWER),
        Regime::Cruising => {
            let gap = (anchor.watch - anchor.position).bits().max(0).unsigned_abs();
            let ticks = gap.div_ceil(anchor.speed.bits().unsigned_abs().into());
            Some(anchor.tick + Ticks(ticks as i64))
        }
        Regime::Braking(_) if anchor.watch <= anchor.position => Some(earliest),
        Regime::Braking(brake) => {
            // Position never falls, so the first beat past the watch can be found by halving.
            let descent = Descent::of(anchor, brake);
            let (mut low, mut high) = (earliest.0 / BEAT.0, descent.end().next_beat().0 / BEAT.0);
            if brake.floor == Speed::ZERO && brake.stop < anchor.watch {
                low = low.max(high);
            }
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

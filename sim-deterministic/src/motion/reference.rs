//! The specification of motion: one train, one tick at a time.

use super::dynamics::Effort;
use super::{Anchor, Brake, Dynamics, Progress, Regime, braking};
use crate::units::{BEAT, Speed, Tick, Ticks};

const ONE_TICK: Ticks = Ticks(1);

/// Moves a train through the tick that ends at `tick`, in a beat that it began at `first_speed`.
#[inline]
fn step(anchor: &Anchor, tick: Tick, (first_speed, effort): (Speed, Effort), train: &mut Progress) {
    match anchor.regime {
        Regime::Standing | Regime::Cruising => {}
        Regime::Powering(power) => {
            let gain = (train.speed - first_speed).bits();
            let faded = ((gain >> 10) * i32::from(effort.fade)) >> 12;
            let speed = train.speed + Speed::from_bits(effort.acceleration.bits() - faded);
            train.speed = speed.clamp(Speed::ZERO, power.ceiling);
        }
        Regime::Braking(Brake { rate, stop, floor }) if train.speed > floor => {
            let curve = stop - braking::distance(train.speed, rate);
            if train.position < curve {
                // The last tick before the curve is cut short, so the train stops on the mark.
                train.position = curve.min(train.position + train.speed.over(ONE_TICK));
                return;
            }
            train.speed = floor.max(train.speed - Speed::from_bits(rate.bits()));
            if train.speed == Speed::ZERO {
                train.stopped = Some(tick);
            }
        }
        Regime::Braking(_) => {}
    }
    train.position += train.speed.over(ONE_TICK);
}

/// How far one train has been stepped. A cache: it starts again when the anchor changes.
#[derive(Clone, Default)]
pub(crate) struct Cursor {
    anchor: Option<Anchor>,
    tick: Tick,
    progress: Progress,
    /// The speed at the last beat, and full effort at that speed.
    beat: (Speed, Effort),
}

impl Cursor {
    pub(crate) fn advance(&mut self, anchor: &Anchor, dynamics: &Dynamics, to: Tick) -> Progress {
        if anchor.regime == Regime::Standing {
            return anchor.start();
        }
        if self.anchor != Some(*anchor) {
            *self = Self {
                anchor: Some(*anchor),
                tick: anchor.tick,
                progress: anchor.start(),
                ..*self
            };
        }
        while self.tick < to {
            if let Regime::Powering(power) = anchor.regime
                && self.tick.0 % BEAT.0 == 0
            {
                self.beat =
                    (self.progress.speed, dynamics.effort(self.progress.speed, power.gradient));
            }
            self.tick += ONE_TICK;
            step(anchor, self.tick, self.beat, &mut self.progress);
        }
        self.progress
    }
}

//! Motion: forces, braking curves and metres. It knows nothing of signals or timetables.
//!
//! A train's motion is stored as an [`Anchor`]: where it was at one beat, and the regime that has
//! moved it since. [`reference`] says what each regime does in one tick, and [`tuned`] gets the
//! same numbers faster. At the beats that the anchor names, the [`driver`] picks the next regime.

mod braking;
pub(crate) mod driver;
mod dynamics;
mod fleet;
mod lanes;
mod pace;
pub(crate) mod reference;
mod run_up;
#[cfg(test)]
mod tests;
mod tracker;
pub(crate) mod trial;
pub(crate) mod tuned;

use serde::{Deserialize, Serialize};

pub(crate) use dynamics::Dynamics;
pub(crate) use fleet::{Fleet, Formation};
pub(crate) use lanes::Lanes;
pub use lanes::run_bare_kernel;
pub(crate) use pace::Paces;
pub(crate) use tracker::Tracker;

use crate::units::{Acceleration, BEAT, Gradient, Length, Speed, Tick, Ticks};

/// Full effort is anchored afresh at least this often, which bounds the cost of finding a train.
const LONGEST_POWER: Ticks = Ticks(64 * BEAT.0);

/// How a train moves from one tick to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Regime {
    Standing,
    /// Full effort, with the forces linearised afresh at each beat.
    Powering(Power),
    Cruising,
    Braking(Brake),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Power {
    pub(crate) gradient: Gradient,
    pub(crate) ceiling: Speed,
    /// The nearest place where a braking curve ahead reaches a standstill.
    pub(crate) horizon: Length,
}

impl Power {
    /// Whether the driver has anything to decide. Until then it would only choose this again.
    #[inline]
    fn is_over(&self, watch: Length, train: &Progress, dynamics: &Dynamics) -> bool {
        train.position >= watch
            || train.speed >= self.ceiling
            || train.speed == Speed::ZERO
            || driver::lookahead(train, dynamics) > self.horizon
    }
}

/// Hold the speed until the braking curve is met, follow it down to `floor`, then hold that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Brake {
    pub(crate) rate: Acceleration,
    /// Where the curve reaches a standstill.
    pub(crate) stop: Length,
    pub(crate) floor: Speed,
}

/// A train's stored motion. It is rewritten only at beats that it names itself, or at which the
/// train is granted track, so neither frame ends nor skipped ticks can show in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    pub(crate) tick: Tick,
    /// Of the front, along the train's route.
    pub(crate) position: Length,
    pub(crate) speed: Speed,
    pub(crate) regime: Regime,
    /// A moving train is attended to once its front is here.
    pub(crate) watch: Length,
    /// The train is attended to at the first beat from this tick, whatever it is doing.
    pub(crate) alarm: Option<Tick>,
}

/// Where an anchor has led.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub(crate) position: Length,
    pub(crate) speed: Speed,
    /// The tick at which braking brought the train to rest.
    pub(crate) stopped: Option<Tick>,
}

impl Anchor {
    pub(crate) fn standing(tick: Tick, position: Length, alarm: Option<Tick>) -> Self {
        let (speed, regime, watch) = (Speed::ZERO, Regime::Standing, Length::ZERO);
        Self { tick, position, speed, regime, watch, alarm }
    }

    pub(crate) fn start(&self) -> Progress {
        Progress { position: self.position, speed: self.speed, stopped: None }
    }

    /// Whether the train is attended to at `beat`, having got as far as `progress`.
    pub(crate) fn is_due(&self, beat: Tick, progress: &Progress, dynamics: &Dynamics) -> bool {
        let by_motion = match self.regime {
            Regime::Standing => false,
            Regime::Powering(power) => {
                power.is_over(self.watch, progress, dynamics) || self.tick + LONGEST_POWER <= beat
            }
            Regime::Cruising => progress.position >= self.watch,
            Regime::Braking(brake) => {
                progress.position >= self.watch || progress.speed == brake.floor
            }
        };
        by_motion || self.alarm.is_some_and(|alarm| alarm <= beat)
    }

    /// Whether a stored anchor is one that the driver could have left behind at `now`, for a
    /// train that must stop by `end`.
    pub(crate) fn is_valid(&self, now: Tick, dynamics: &Dynamics, end: Length) -> bool {
        let (rate, far) = (dynamics.braking, Length::from_bits(1 << 61));
        let speeds = Speed::ZERO..=crate::limits::SPEED.end().speed();
        let in_range = (Tick(0)..=now).contains(&self.tick)
            && self.alarm.is_none_or(crate::limits::is_storable)
            && speeds.contains(&self.speed)
            && (Length::ZERO..=end).contains(&self.position)
            && (Length::ZERO - far..=far).contains(&self.watch);
        if !in_range || self.regime == Regime::Standing {
            return in_range && self.speed == Speed::ZERO;
        }
        let age = now.since(self.tick);
        let regime_is_sound = match self.regime {
            Regime::Standing => true,
            Regime::Powering(power) => {
                age <= LONGEST_POWER
                    && power.gradient.0.unsigned_abs()
                        <= 1000 * u32::from(crate::limits::GRADIENT.0)
                    && power.horizon <= end
                    && (self.speed..=*speeds.end()).contains(&power.ceiling)
            }
            Regime::Cruising => {
                self.speed > Speed::ZERO
                    && age.0 <= (end - self.position).bits() / i64::from(self.speed.bits())
                    && self.watch + braking::room(self.speed, rate) <= end + Length::from_bits(1)
            }
            Regime::Braking(brake) => {
                brake.rate == rate
                    && (Speed::ZERO..self.speed).contains(&brake.floor)
                    && (self.position + braking::distance(self.speed, rate)..=end)
                        .contains(&brake.stop)
                    && (brake.floor == Speed::ZERO || age <= BEAT)
            }
        };
        regime_is_sound && self.tick == self.tick.next_beat() && self.tick < now && {
            let next = tuned::progress(self, dynamics, now.next_beat());
            next.position + braking::distance(next.speed, rate) <= end
        }
    }
}

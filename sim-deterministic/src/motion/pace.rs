//! How fast to cruise so as to arrive on time and not before: found by trial runs.

use rustc_hash::FxHashMap;

use super::driver::{Stretch, Stretches};
use super::{Dynamics, Progress, trial};
use crate::units::{Length, Speed, Ticks, WEEK};

/// A paced train arrives between this much and this little before it is due.
const EARLIEST: i64 = 75;
const LATEST: i64 = 15;
const MOST_TRIALS: usize = 40;
/// The most answers kept. Past it the cache starts again.
const REMEMBERED: usize = 1 << 16;

/// A leg from where a train is: its front is at 0.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Leg {
    /// Which dynamics.
    train: u64,
    speed: Speed,
    track: Stretches,
    /// The point that is timed, if that is not the stop at its end.
    passing: Option<Length>,
}

impl Leg {
    fn of(train: &Progress, dynamics: &Dynamics, track: &[Stretch]) -> Self {
        let mut merged = Stretches::new();
        for stretch in track.iter().filter(|stretch| stretch.end + dynamics.length > train.position)
        {
            let end = stretch.end - train.position;
            let stretch = Stretch { end, limit: stretch.limit.min(dynamics.top_speed), ..*stretch };
            match merged.last_mut() {
                Some(last) if (last.limit, last.gradient) == (stretch.limit, stretch.gradient) => {
                    last.end = end
                }
                _ => merged.push(stretch),
            }
        }
        Self { train: dynamics.id, speed: train.speed, track: merged, passing: None }
    }

    fn distance(&self) -> i64 {
        self.passing.or(self.track.last().map(|last| last.end)).map_or(0, Length::bits)
    }

    fn time(&self, dynamics: &Dynamics, pace: Speed, longest: Ticks) -> Option<Ticks> {
        let start = Progress { speed: self.speed, ..Progress::default() };
        trial::time(start, dynamics, (pace, &self.track), self.passing, longest).ok()
    }

    /// Searches the time that the leg would take at the pace throughout, in which the real time
    /// is nearly linear: by secants, and by halving where those stray.
    fn pace(&self, dynamics: &Dynamics, Ticks(wanted): Ticks) -> Speed {
        let mut best = dynamics.top_speed;
        let flat_out = self.time(dynamics, best, Ticks(wanted));
        let Some(Ticks(flat_out)) = flat_out.filter(|time| time.0 < wanted - EARLIEST) else {
            return best;
        };
        let aim = wanted - (EARLIEST + LATEST) / 2;
        let (mut quick, mut slow) = (self.distance() / i64::from(best.bits()), 2 * wanted);
        let (mut guess, mut before) = (aim - flat_out / 5, None);
        for _ in 0..MOST_TRIALS {
            if slow - quick < 2 {
                break;
            }
            if guess <= quick || guess >= slow {
                guess = quick.midpoint(slow);
            }
            let pace = Speed::from_bits((self.distance() / guess).clamp(1, i32::MAX.into()) as i32);
            let time =
                self.time(dynamics, pace, Ticks(2 * wanted)).map_or(2 * wanted, |time| time.0);
            if time > wanted - LATEST {
                slow = guess;
            } else if time < wanted - EARLIEST {
                (quick, best) = (guess, pace);
            } else {
                return pace;
            }
            let (run, rise) = before.map_or((1, 1), |(then, took)| (guess - then, time - took));
            before = Some((guess, time));
            guess = if rise == 0 { quick } else { guess + (aim - time) * run / rise };
        }
        best
    }
}

/// Answers for trains that start from rest. A cache.
#[derive(Clone, Default)]
pub(crate) struct Paces {
    paces: FxHashMap<(Leg, Ticks), Speed>,
    least_times: FxHashMap<Leg, Ticks>,
}

fn remembered<K: std::hash::Hash + Eq, V: Copy>(
    cache: &mut FxHashMap<K, V>,
    key: K,
    find: impl FnOnce(&K) -> V,
) -> V {
    if cache.len() >= REMEMBERED {
        cache.clear();
    }
    *cache.entry(key).or_insert_with_key(find)
}

impl Paces {
    /// How long `track` takes flat out, or nothing if the train cannot get over it.
    pub(crate) fn least_time(
        &mut self,
        train: &Progress,
        dynamics: &Dynamics,
        track: &[Stretch],
    ) -> Ticks {
        remembered(&mut self.least_times, Leg::of(train, dynamics, track), |leg| {
            leg.time(dynamics, dynamics.top_speed, WEEK.ticks()).unwrap_or_default()
        })
    }

    /// The cruising speed that covers `track`, or gets to a point on it that is to be passed, in just
    /// under `time`. It is the top speed if none does.
    pub(crate) fn pace_for(
        &mut self,
        (time, passing): (Ticks, Option<Length>),
        train: &Progress,
        dynamics: &Dynamics,
        track: &[Stretch],
    ) -> Speed {
        let (mut leg, time) = (Leg::of(train, dynamics, track), time.clamp(Ticks(0), WEEK.ticks()));
        leg.passing = passing.map(|point| point - train.position);
        if train.speed > Speed::ZERO {
            return leg.pace(dynamics, time);
        }
        // A uniform leg is taken to the quarter metre, so that legs alike share an answer. At
        // 1 m/s or more that moves the arrival by less than `LATEST`.
        const GRAIN: i64 = 1 << 28;
        if let [only] = &mut leg.track[..]
            && only.end.bits() >> 30 > time.0 / 100
        {
            only.end = Length::from_bits((only.end.bits() + GRAIN / 2) / GRAIN * GRAIN);
        }
        remembered(&mut self.paces, (leg, time), |(leg, time)| leg.pace(dynamics, *time))
    }
}

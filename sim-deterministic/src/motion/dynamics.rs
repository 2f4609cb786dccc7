//! What a type of train can do, worked out once from its forces.

use super::run_up::RunUp;
use crate::design::Stock;
use crate::limits;
use crate::units::{Acceleration, Gradient, Length, MmPerS2, Permille, Seconds, Speed};

/// Net acceleration is tabulated every 2 to this power of speed units: every 1.4 km/h.
const ROW_BITS: u32 = 22;

/// The greatest acceleration either way. It keeps a beat's sum of speed gains within 32 bits.
const STRONGEST: i32 = limits::BRAKING.end().acceleration().bits();

/// The greatest fade. It keeps the product of fade and gain within 32 bits.
const STEEPEST_FADE: u16 = 40_000;

/// Full effort for one beat, linearised at the speed that it begins with.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The net acceleration at that speed. On a climb it may be negative.
    pub(super) acceleration: Acceleration,
    /// How much acceleration is lost for each unit of speed gained, times 2 to the 22nd.
    pub(super) fade: u16,
}

impl Effort {
    /// The acceleration once so much speed has been gained in the beat.
    #[inline]
    pub(super) fn at(self, gain: i32) -> i32 {
        self.acceleration.bits() - (((gain >> 10) * i32::from(self.fade)) >> 12)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dynamics {
    /// Tells dynamics apart in caches. No two in a world have the same.
    pub(super) id: u64,
    pub(crate) length: Length,
    pub(crate) top_speed: Speed,
    pub(crate) braking: Acceleration,
    pub(crate) reversal: Seconds,
    pub(super) is_point_mass: bool,
    /// Net acceleration on level track, by row of speed.
    level: Vec<i32>,
    /// The acceleration of a vertical drop, with the rotating mass allowed for.
    gravity: i64,
    pub(super) run_up: RunUp,
}

/// Tractive effort less resistance, in newtons.
fn net_force(stock: &Stock, speed: Speed) -> i128 {
    let speed = i128::from(speed.bits());
    let row = |index: usize| {
        let (speed, effort) = stock.effort[index.min(stock.effort.len() - 1)];
        (i128::from(speed.speed().bits()), i128::from(effort.0))
    };
    let above = (stock.effort).partition_point(|row| i128::from(row.0.speed().bits()) <= speed);
    let (low, high) = (row(above.saturating_sub(1)), row(above));
    let effort = low.1 + (high.1 - low.1) * (speed - low.0) / (high.0 - low.0).max(1);
    let hundred = i128::from(crate::units::KmPerHour(100).speed().bits());
    let terms = &stock.resistance;
    effort
        - i128::from(terms.constant.0)
        - i128::from(terms.linear.0) * speed / hundred
        - i128::from(terms.quadratic.0) * speed * speed / (hundred * hundred)
}

impl Dynamics {
    /// Of a formation of at least one unit. Their forces add up, and the weakest sets each limit.
    pub(crate) fn of(units: &[&Stock], brake_factor: Permille) -> Self {
        let sum = |of: &dyn Fn(&Stock) -> i128| units.iter().map(|unit| of(unit)).sum::<i128>();
        let mass = |unit: &Stock| i128::from(unit.mass.0 + unit.load.0);
        // The factor is in thousandths, and 1 m/s² is a ten-thousandth of a metre per tick².
        let inertia = 10 * sum(&|unit| mass(unit) * i128::from(unit.rotating_mass.0));
        let braking = units.iter().map(|unit| unit.braking).min().unwrap_or_default();
        let braking = u32::from(braking.0) * u32::from(brake_factor.0) / 1000;
        let top_speed = units.iter().map(|unit| unit.top_speed).min().unwrap_or_default().speed();
        let strongest = i128::from(STRONGEST);
        let level = (0..=(top_speed.bits() >> ROW_BITS) + 1)
            .map(|row| sum(&|unit| net_force(unit, Speed::from_bits(row << ROW_BITS))))
            .map(|force| ((force << 30) / inertia).clamp(-strongest, strongest) as i32)
            .collect();
        let dynamics = Self {
            id: 0,
            run_up: RunUp::default(),
            length: units.iter().fold(Length::ZERO, |sum, unit| sum + unit.length.length()),
            top_speed,
            braking: MmPerS2(braking as u16)
                .clamp(*limits::BRAKING.start(), *limits::BRAKING.end())
                .acceleration(),
            reversal: units.iter().map(|unit| unit.reversal).max().unwrap_or_default(),
            is_point_mass: units.iter().all(|unit| unit.is_point_mass),
            level,
            gravity: (((980_665 * sum(&mass)) << 30) / (100_000 * inertia)) as i64,
        };
        Self { run_up: RunUp::of(&dynamics), ..dynamics }
    }

    /// How far it runs in braking to a stand.
    #[inline]
    pub(crate) fn braking_distance(&self, speed: Speed) -> Length {
        super::braking::distance(speed, self.braking)
    }

    /// Full effort at `speed`, linearised there.
    #[inline]
    pub(super) fn effort(&self, speed: Speed, gradient: Gradient) -> Effort {
        let speed = speed.min(self.top_speed).bits();
        let row = (speed >> ROW_BITS) as usize;
        let loss = i64::from(self.level[row] - self.level[row + 1]);
        let into_row = i64::from(speed & ((1 << ROW_BITS) - 1));
        let net = i64::from(self.level[row])
            - ((loss * into_row) >> ROW_BITS)
            - self.gravity * i64::from(gradient.0) / 1_000_000;
        Effort {
            acceleration: Acceleration::from_bits((net as i32).clamp(-STRONGEST, STRONGEST)),
            // A row is as wide as the scale of `fade`, so the loss across it is the fade.
            fade: loss.clamp(0, STEEPEST_FADE.into()) as u16,
        }
    }
}

//! The types of train that importers and generators choose from.

use sim_deterministic::design::{Resistance, Stock};
use sim_deterministic::units::{Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, Permille};

/// A multiple unit, by its main figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Class {
    pub(crate) name: &'static str,
    pub(crate) metres: u16,
    pub(crate) tonnes: u32,
    pub(crate) top_speed: KmPerHour,
    /// Its acceleration from rest when no heavier than `tonnes`, and its braking.
    pub(crate) rate: MmPerS2,
    /// Above this speed its power is constant, so its effort falls.
    base_speed: KmPerHour,
}

const fn class(
    name: &'static str,
    metres: u16,
    tonnes: u32,
    [base, top]: [u16; 2],
    rate: u16,
) -> Class {
    Class {
        name,
        metres,
        tonnes,
        top_speed: KmPerHour(top),
        rate: MmPerS2(rate),
        base_speed: KmPerHour(base),
    }
}

pub(crate) const FUNICULAR: Class = class("Funicular car", 20, 25, [25, 45], 1000);
pub(crate) const TRAM: Class = class("Tram", 30, 50, [40, 70], 1100);
pub(crate) const LIGHT_RAIL: Class = class("Light rail unit", 60, 110, [50, 100], 1100);
pub(crate) const METRO: Class = class("Metro unit", 100, 200, [50, 90], 1100);
pub(crate) const SUBURBAN: Class = class("Suburban unit", 100, 200, [75, 130], 1100);
pub(crate) const REGIONAL: Class = class("Regional unit", 140, 280, [80, 160], 1000);
pub(crate) const INTERCITY: Class = class("Intercity unit", 200, 420, [100, 220], 900);
pub(crate) const HIGH_SPEED: Class = class("High-speed unit", 200, 440, [140, 350], 800);

impl Class {
    pub(crate) fn stock(self) -> Stock {
        const ROTATING_MASS: Permille = Permille(1080);
        let starting = self.tonnes * u32::from(self.rate.0) * u32::from(ROTATING_MASS.0) / 1000;
        let effort_at = |speed: u16| {
            let effort = starting * u32::from(self.base_speed.0) / u32::from(speed);
            (KmPerHour(speed), Newtons(effort))
        };
        Stock {
            name: self.name.to_owned(),
            length: Millimetres(1000 * i32::from(self.metres)),
            mass: Kilograms(1000 * self.tonnes),
            load: Kilograms(0),
            rotating_mass: ROTATING_MASS,
            top_speed: self.top_speed,
            effort: (self.base_speed.0..self.top_speed.0 + 10).step_by(10).map(effort_at).collect(),
            resistance: Resistance {
                constant: Newtons(10 * self.tonnes),
                linear: Newtons(6 * self.tonnes),
                quadratic: Newtons(2000 + 12 * u32::from(self.metres)),
            },
            braking: self.rate,
        }
    }
}

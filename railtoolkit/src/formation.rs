//! Many vehicles as one type of stock, by the model of TrainRuns.jl.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use sim_deterministic::design::{Resistance, Stock};
use sim_deterministic::limits;
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille,
};

use super::vehicle::{Role, TONNE_WEIGHT, Vehicle};
use authoring::stock::{usual_capacity, usual_reversal};

/// The wind that traction units and coaches meet, as a share of 100 km/h.
const HEAD_WIND: f64 = 0.15;
/// Braking in m/s² where no vehicle states it, with wagons and without.
const FREIGHT_BRAKING: f64 = 0.225;
const OTHER_BRAKING: f64 = 0.375;

/// Each kind of vehicle, and how many of it there are.
pub(super) struct Formation(pub(super) Vec<(Vehicle, f64)>);

/// A figure of the whole train in thousandths, if that is within `range`.
fn thousandths(
    what: &str,
    value: f64,
    range: RangeInclusive<u32>,
    unit: &str,
) -> Result<u32, String> {
    let scaled = (value * 1000.0).round();
    let [least, most] = [*range.start(), *range.end()].map(f64::from);
    if (least..=most).contains(&scaled) {
        return Ok(scaled as u32);
    }
    let [found, least, most] = [scaled, least, most].map(|figure| figure / 1000.0);
    Err(format!("the train's {what} must be from {least} to {most} {unit}, but is {found}"))
}

fn force(what: &str, newtons: f64) -> Result<Newtons, String> {
    thousandths(what, newtons / 1000.0, 0..=limits::EFFORT.0, "kN").map(Newtons)
}

/// Linear between rows, and level outside them.
fn effort_at(rows: &[[f64; 2]], speed: f64) -> f64 {
    let (below, above) = rows.split_at(rows.partition_point(|row| row[0] <= speed));
    match (below.last(), above.first()) {
        (Some([slow, from]), Some([fast, to])) => {
            from + (to - from) * (speed - slow) / (fast - slow)
        }
        (Some([_, effort]), None) | (None, Some([_, effort])) => *effort,
        (None, None) => 0.0,
    }
}

impl Formation {
    fn total(&self, figure: impl Fn(&Vehicle) -> f64) -> f64 {
        self.0.iter().map(|(vehicle, count)| count * figure(vehicle)).sum()
    }

    fn total_of(&self, role: Role, figure: impl Fn(&Vehicle) -> f64) -> f64 {
        self.total(|vehicle| if vehicle.role == role { figure(vehicle) } else { 0.0 })
    }

    fn count(&self, role: Role) -> f64 {
        self.total_of(role, |_| 1.0)
    }

    fn least(&self, figure: impl Fn(&Vehicle) -> Option<f64>) -> Option<f64> {
        self.0.iter().filter_map(|(vehicle, _)| figure(vehicle)).reduce(f64::min)
    }

    pub(super) fn stock(&self, name: String) -> Result<Stock, String> {
        let top_speed = self.least(|vehicle| Some(vehicle.top_speed));
        let top_speed = top_speed
            .filter(|_| self.count(Role::Traction) > 0.0)
            .ok_or("the formation has no traction unit or multiple unit")?;
        let usual = if self.count(Role::Wagon) > 0.0 { FREIGHT_BRAKING } else { OTHER_BRAKING };
        let braking = self.least(|vehicle| vehicle.braking).unwrap_or(usual);

        let lengths = limits::TRAIN_LENGTH.start().0 as u32..=limits::TRAIN_LENGTH.end().0 as u32;
        let masses = limits::MASS.start().0..=limits::MASS.end().0;
        let length = thousandths("length", self.total(|vehicle| vehicle.length), lengths, "m")?;
        let empty = self.total(|vehicle| vehicle.mass);
        let loaded = empty + self.total(|vehicle| vehicle.load);
        let mass = thousandths("mass", empty, masses.clone(), "t")?;
        let rotating_mass = self.total(|vehicle| vehicle.rotating_mass * vehicle.mass) / empty;
        Ok(Stock {
            name,
            length: Millimetres(length as i32),
            mass: Kilograms(mass),
            load: Kilograms(thousandths("loaded mass", loaded, masses, "t")? - mass),
            rotating_mass: Permille((rotating_mass * 1000.0).round() as u16),
            top_speed: KmPerHour(top_speed.round() as u16),
            effort: self.effort()?,
            resistance: self.resistance()?,
            braking: MmPerS2((braking * 1000.0).round() as u16),
            capacity: match self.count(Role::Wagon) > 0.0 {
                true => People(0),
                false => usual_capacity(Millimetres(length as i32)),
            },
            reversal: usual_reversal(Millimetres(length as i32)),
            units: 1,
            is_point_mass: false,
        })
    }

    /// Every unit pulls. Their sum bends only at their rows, so it is taken at the whole speeds
    /// on either side of each.
    fn effort(&self) -> Result<Vec<(KmPerHour, Newtons)>, String> {
        let rows = self.0.iter().flat_map(|(vehicle, _)| &vehicle.effort);
        let speeds: BTreeSet<u16> =
            rows.flat_map(|[speed, _]| [speed.floor() as u16, speed.ceil() as u16]).collect();
        let row = |speed: u16| {
            let effort = self.total(|vehicle| effort_at(&vehicle.effort, f64::from(speed)));
            Ok((KmPerHour(speed), force("effort", effort)?))
        };
        speeds.into_iter().map(row).collect()
    }

    /// The model's formulas, multiplied out into powers of the speed over 100 km/h.
    fn resistance(&self) -> Result<Resistance, String> {
        // Traction units count with their empty mass. The others count loaded, and with the plain
        // mean of their coefficients.
        let hauled = |role, coefficient: fn(&Vehicle) -> f64| {
            let mean = self.total_of(role, coefficient) / self.count(role).max(1.0);
            mean * self.total_of(role, |vehicle| vehicle.mass + vehicle.load)
        };
        let axles = self.total_of(Role::Traction, |unit| {
            unit.base * unit.driven_mass + unit.rolling * (unit.mass - unit.driven_mass)
        });
        let base = axles
            + hauled(Role::Coach, |coach| coach.base)
            + hauled(Role::Wagon, |wagon| wagon.base);
        let rolling = hauled(Role::Coach, |coach| coach.rolling);
        let in_wind = self.total_of(Role::Traction, |unit| unit.air * unit.mass)
            + hauled(Role::Coach, |coach| coach.air);
        let in_still_air = hauled(Role::Wagon, |wagon| wagon.air);

        let term = |per_mille: f64| force("resistance", per_mille * TONNE_WEIGHT / 1000.0);
        Ok(Resistance {
            constant: term(base + HEAD_WIND * HEAD_WIND * in_wind)?,
            linear: term(rolling + 2.0 * HEAD_WIND * in_wind)?,
            quadratic: term(in_wind + in_still_air)?,
        })
    }
}

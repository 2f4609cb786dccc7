//! Numbers with units, read to the nearest step that the design holds and written exactly.

use std::fmt::Display;
use std::ops::RangeInclusive;

use sim_deterministic::limits;
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Money, Newtons, People, Permille,
};

use super::value::Value;

/// Units, each with its size in the design's steps.
type Units = &'static [(&'static str, f64)];

/// How far from the origin a place can be given in metres.
pub(super) const OFFSET: RangeInclusive<Millimetres> =
    Millimetres(-i32::MAX)..=Millimetres(i32::MAX);

fn out_of_range(range: &RangeInclusive<impl Display>) -> String {
    format!("it must be from {} to {}", range.start(), range.end())
}

/// A number in one of `units`, as a whole number of steps. The simulation checks its limits, so
/// `range` is named only for a number that is too far out even to be stored.
fn measured<T: TryFrom<i64>>(
    value: Value<'_>,
    (units, example): (Units, &str),
    range: RangeInclusive<impl Display>,
) -> Option<T> {
    value.parsed(|text| {
        let is_numeric = |letter: char| letter.is_ascii_digit() || "+-._".contains(letter);
        let (number, unit) =
            text.split_at(text.find(|letter| !is_numeric(letter)).unwrap_or(text.len()));
        let size = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()));
        let (Ok(number), Some((_, size))) = (number.replace('_', "").parse::<f64>(), size) else {
            let names: Vec<&str> =
                units.iter().map(|unit| unit.0).filter(|name| !name.is_empty()).collect();
            let units =
                if names.len() > 1 { format!(", in {}", names.join(", ")) } else { String::new() };
            return Err(format!(
                "write it as in {example}{units}, with a point before any decimals"
            ));
        };
        T::try_from(libm::round(number * size) as i64).map_err(|_| out_of_range(&range))
    })
}

pub(super) fn length(value: Value<'_>, range: RangeInclusive<Millimetres>) -> Option<Millimetres> {
    const UNITS: Units =
        &[("mm", 1.0), ("m", 1e3), ("km", 1e6), ("ft", 304.8), ("yd", 914.4), ("mi", 1_609_344.0)];
    measured(value, (UNITS, "\"1.2 km\""), range).map(Millimetres)
}

pub(super) fn speed(value: Value<'_>) -> Option<KmPerHour> {
    const UNITS: Units = &[("km/h", 1.0), ("mph", 1.609_344), ("m/s", 3.6)];
    measured(value, (UNITS, "\"80 km/h\""), limits::SPEED).map(KmPerHour)
}

pub(super) fn mass(value: Value<'_>, range: RangeInclusive<Kilograms>) -> Option<Kilograms> {
    measured(value, (&[("kg", 1.0), ("t", 1e3)], "\"200 t\""), range).map(Kilograms)
}

pub(super) fn force(value: Value<'_>) -> Option<Newtons> {
    const UNITS: Units = &[("N", 1.0), ("kN", 1e3)];
    measured(value, (UNITS, "\"300 kN\""), Newtons(0)..=limits::EFFORT).map(Newtons)
}

pub(super) fn deceleration(value: Value<'_>) -> Option<MmPerS2> {
    const UNITS: Units = &[("m/s2", 1e3), ("m/s²", 1e3), ("m/s^2", 1e3)];
    measured(value, (UNITS, "\"0.9 m/s2\""), limits::BRAKING).map(MmPerS2)
}

pub(super) fn factor(value: Value<'_>, range: RangeInclusive<Permille>) -> Option<Permille> {
    measured(value, (&[("", 1e3), ("%", 10.0)], "1.05"), range).map(Permille)
}

/// A bare 5 could mean 5% or 500%, so the sign is needed.
pub(super) fn share(value: Value<'_>, most: &str) -> Option<Permille> {
    measured(value, (&[("%", 10.0)], "\"5%\""), "0%"..=most).map(Permille)
}

pub(super) fn money(value: Value<'_>, most: Money) -> Option<Money> {
    measured(value, (&[("", 100.0)], "2.50"), Money(0)..=most).map(Money)
}

pub(super) fn people(value: Value<'_>, most: People) -> Option<People> {
    whole(value, 0..=most.0).map(People)
}

/// Ten-millionths of a degree, of which there are up to `most` whole ones either way.
pub(super) fn degrees(value: Value<'_>, most: i32) -> Option<i32> {
    measured(value, (&[("", 1e7), ("°", 1e7)], "47.3769"), -most..=most)
}

/// Hundredths of a degree.
pub(super) fn bearing(value: Value<'_>) -> Option<i32> {
    measured(value, (&[("", 100.0), ("°", 100.0)], "90"), 0..=360)
}

pub(super) fn whole<T: TryFrom<i128> + Display>(
    value: Value<'_>,
    range: RangeInclusive<T>,
) -> Option<T> {
    value.parsed(|text| {
        let number: i128 = text.replace('_', "").parse().map_err(|_| "it is a whole number")?;
        T::try_from(number).map_err(|_| out_of_range(&range))
    })
}

/// A number of steps, each of which is one in the last of `places` decimal places.
pub(super) fn decimal(steps: impl Into<i64>, places: u32) -> String {
    let (steps, unit) = (steps.into(), 10_u64.pow(places));
    let (sign, size) = (if steps < 0 { "-" } else { "" }, steps.unsigned_abs());
    let text = format!("{sign}{}.{:0width$}", size / unit, size % unit, width = places as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

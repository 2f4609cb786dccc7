//! Distances, speeds and money in the player's units.

use egui::DragValue;
use sim_deterministic::units::{KmPerHour, Millimetres, Money};

use crate::settings::{Settings, Units};

pub(super) fn units() -> Units {
    Settings::in_force().units
}

pub(super) fn distance(metres: f64) -> String {
    units().distance(metres)
}

pub(super) fn length(length: Millimetres) -> String {
    distance(f64::from(length.0) / 1000.0)
}

pub(super) fn speed(speed: KmPerHour) -> String {
    units().speed(speed.0.into())
}

/// A sign goes before the digits, and letters after them.
fn with_currency(sum: &str) -> String {
    let (minus, digits) = sum.split_at(sum.starts_with('-').into());
    match Settings::in_force().currency.as_str() {
        sign if sign.ends_with(|it: char| it.is_alphabetic() || it == '.') => {
            format!("{sum} {sign}")
        }
        sign => format!("{minus}{sign}{digits}"),
    }
}

/// As in `-€25,000` or `25,000 kr`. Only a small sum has its hundredths.
pub(super) fn money(sum: Money) -> String {
    with_currency(&sum.to_string())
}

/// The same, always with any hundredths.
pub(super) fn exact_money(sum: Money) -> String {
    with_currency(&format!("{sum:#}"))
}

fn field_in<'a>(field: DragValue<'a>, (name, size): (&str, f64)) -> DragValue<'a> {
    (field.suffix(format!(" {name}")))
        .custom_formatter(move |value, _| format!("{:.0}", value / size))
        .custom_parser(move |text| Some((text.trim().parse::<f64>().ok()? * size).round()))
}

/// Has a field of whole metres shown and typed in the player's unit.
pub(super) fn length_field(field: DragValue<'_>) -> DragValue<'_> {
    field_in(field, units().of_length()[0])
}

/// Likewise, a field of whole kilometres an hour.
pub(super) fn speed_field(field: DragValue<'_>) -> DragValue<'_> {
    field_in(field, units().of_speed())
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn words_follow_the_units_and_the_currency() {
        let words = |units, sign: &str| {
            Rc::new(Settings { units, currency: sign.to_owned(), ..Settings::default() })
                .put_in_force();
            [distance(120.0), distance(8000.0), speed(KmPerHour(100)), money(Money(-2_500_050))]
                .join(", ")
        };
        assert_eq!(words(Units::Metric, ""), "120 m, 8.0 km, 100 km/h, -25,000");
        assert_eq!(words(Units::Imperial, "R$"), "394 ft, 5.0 mi, 62 mph, -R$25,000");
        assert_eq!(words(Units::Metric, "kr."), "120 m, 8.0 km, 100 km/h, -25,000 kr.");
        assert_eq!(exact_money(Money(2_500_050)), "25,000.50 kr.");
    }
}

//! Values with their units.

use sim_deterministic::design::{Kind, ObjectId};
use sim_deterministic::units::{
    Gradient, Kilograms, KmPerHour, Millimetres, MmPerS2, Money, Newtons, Permille, Seconds, Tick,
};

use super::{Describer, Tree};

/// How many entries of a list are spelled out.
const LISTED: usize = 6;

/// Decimals of a fixed-point quantity: enough to read, and enough to show its last bit.
const DECIMALS: [usize; 2] = [3, 10];

/// `OnTrack` as `on_track`.
pub(crate) fn in_snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn decimal(value: f64, decimals: usize) -> String {
    format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

impl Tree {
    /// Whether it reads as one value, though it has parts.
    pub(crate) fn position(&self) -> Option<[i128; 2]> {
        let Self::Record(fields) = self else { return None };
        match fields[..] {
            [("latitude", Self::Number(north)), ("longitude", Self::Number(east))] => {
                Some([north, east])
            }
            _ => None,
        }
    }

    /// The number that it is, or that is all it holds.
    fn number(&self) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Record(fields) if fields.len() == 1 => fields[0].1.number(),
            _ => None,
        }
    }
}

impl Describer<'_> {
    pub(crate) fn value(self, tree: &Tree) -> String {
        self.to_decimals(tree, DECIMALS[0])
    }

    /// Two values that differ, with as many decimals as it takes to show that.
    pub(crate) fn contrast(self, trees: [&Tree; 2]) -> [String; 2] {
        let [short, long] =
            DECIMALS.map(|decimals| trees.map(|tree| self.to_decimals(tree, decimals)));
        if short[0] == short[1] { long } else { short }
    }

    fn to_decimals(self, tree: &Tree, decimals: usize) -> String {
        let each = |trees: &[Tree]| {
            let listed = trees.iter().take(LISTED).map(|tree| self.to_decimals(tree, decimals));
            let more = (trees.len() > LISTED).then(|| format!("and {} more", trees.len() - LISTED));
            listed.chain(more).collect::<Vec<_>>().join(", ")
        };
        if let Some(position) = tree.position() {
            let [north, east] = position.map(|part| decimal(part as f64 / 1e7, 7));
            return format!("{north}°, {east}°");
        }
        match tree {
            Tree::Nothing => "none".to_owned(),
            Tree::Flag(flag) => flag.to_string(),
            Tree::Number(number) => number.to_string(),
            Tree::Text(text) => format!("{text:?}"),
            Tree::List(items) => format!("[{}]", each(items)),
            Tree::Variant(name, parts) => {
                format!("{} {}", in_snake_case(name).replace('_', " "), each(parts))
                    .trim_end()
                    .to_owned()
            }
            Tree::Record(fields) => {
                let field =
                    |(name, tree): &(_, _)| format!("{name} {}", self.to_decimals(tree, decimals));
                format!("({})", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Tree::Unit(unit, inner) => (inner.number())
                .and_then(|number| self.quantity(unit, number, decimals))
                .unwrap_or_else(|| self.to_decimals(inner, decimals)),
        }
    }

    fn quantity(self, unit: &str, number: i128, decimals: usize) -> Option<String> {
        // Motion is in metres and ticks, with 30 bits of fraction.
        let fixed = |scale: f64| decimal(number as f64 * scale / f64::from(1 << 30), decimals);
        Some(match unit {
            "Length" => format!("{} m", fixed(1.0)),
            "Speed" => format!("{} km/h", fixed(360.0)),
            "Acceleration" => format!("{} m/s²", fixed(10_000.0)),
            "Bearing" => format!("{}°", decimal(number as f64 / 100.0, 2)),
            "Tick" | "Ticks" => format!("{} s", Tick(number as i64)),
            "Seconds" => Seconds(number as u32).to_string(),
            "Millimetres" => Millimetres(number as i32).to_string(),
            "KmPerHour" => KmPerHour(number as u16).to_string(),
            "MmPerS2" => MmPerS2(number as u16).to_string(),
            "Kilograms" => Kilograms(number as u32).to_string(),
            "Newtons" => Newtons(number as u32).to_string(),
            "Permille" => Permille(number as u16).to_string(),
            "People" => number.to_string(),
            "Money" => format!("{:#}", Money(number as i64)),
            "Gradient" => Gradient(number as i32).to_string(),
            kind => {
                let &kind = Kind::ALL.iter().find(|known| known.name() == kind)?;
                self.object(ObjectId::stored(kind, number as u64))
            }
        })
    }
}

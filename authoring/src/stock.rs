//! The types of train that scenarios, importers and generators choose from.

use sim_deterministic::design::{Resistance, Stock};
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille, Seconds,
};

/// A multiple unit, by its main figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    /// Its name.
    pub name: &'static str,
    /// Its length.
    pub metres: u16,
    /// Its mass.
    pub tonnes: u32,
    /// Its top speed.
    pub top_speed: KmPerHour,
    /// Its acceleration from rest when no heavier than `tonnes`, and its braking.
    pub rate: MmPerS2,
    /// Above this speed its power is constant, so its effort falls.
    base_speed: KmPerHour,
    places: u32,
}

const fn class(
    name: &'static str,
    metres: u16,
    tonnes: u32,
    [base, top]: [u16; 2],
    rate: u16,
    places: u32,
) -> Class {
    Class {
        name,
        metres,
        tonnes,
        top_speed: KmPerHour(top),
        rate: MmPerS2(rate),
        base_speed: KmPerHour(base),
        places,
    }
}

/// A cable car on rails.
pub const FUNICULAR: Class = class("Funicular car", 20, 25, [25, 45], 1000, 100);
/// A street tram.
pub const TRAM: Class = class("Tram", 30, 50, [40, 70], 1100, 200);
/// A longer, faster tram.
pub const LIGHT_RAIL: Class = class("Light rail unit", 60, 110, [50, 100], 1100, 450);
/// An urban train.
pub const METRO: Class = class("Metro unit", 100, 200, [50, 90], 1100, 1000);
/// A commuter train.
pub const SUBURBAN: Class = class("Suburban unit", 100, 200, [75, 130], 1100, 750);
/// A train for stops some kilometres apart.
pub const REGIONAL: Class = class("Regional unit", 140, 280, [80, 160], 1000, 700);
/// A long-distance train.
pub const INTERCITY: Class = class("Intercity unit", 200, 420, [100, 220], 900, 600);
/// A train for high-speed lines.
pub const HIGH_SPEED: Class = class("High-speed unit", 200, 440, [140, 350], 800, 500);

impl Class {
    /// The type of train that has these figures.
    pub fn stock(self) -> Stock {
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
            capacity: People(self.places),
            reversal: usual_reversal(Millimetres(1000 * i32::from(self.metres))),
            is_point_mass: false,
            units: 1,
        }
    }
}

/// A train that its traction limits more than its passengers' comfort does.
struct Hauler {
    name: &'static str,
    metres: u16,
    /// Empty, and its load.
    tonnes: [u32; 2],
    rotating_mass: u16,
    top_speed: u16,
    /// Its effort from rest, which holds until `kilowatts` at the rail give less.
    kilonewtons: u32,
    kilowatts: u32,
    resistance: [u32; 3],
    braking: u16,
    places: u32,
}

const RAILCAR: Hauler = Hauler {
    name: "Diesel railcar",
    metres: 40,
    tonnes: [66, 14],
    rotating_mass: 1070,
    top_speed: 120,
    kilonewtons: 70,
    kilowatts: 520,
    resistance: [1500, 600, 2500],
    braking: 700,
    places: 200,
};

const HAULED: Hauler = Hauler {
    name: "Locomotive and eight coaches",
    metres: 230,
    tonnes: [470, 45],
    rotating_mass: 1060,
    top_speed: 200,
    kilonewtons: 290,
    kilowatts: 6000,
    resistance: [7000, 3000, 8500],
    braking: 550,
    places: 600,
};

const FREIGHT: Hauler = Hauler {
    name: "Container train",
    metres: 600,
    tonnes: [650, 850],
    rotating_mass: 1040,
    top_speed: 100,
    kilonewtons: 300,
    kilowatts: 5400,
    resistance: [19_000, 3000, 42_000],
    braking: 300,
    places: 0,
};

const HEAVY_FREIGHT: Hauler = Hauler {
    name: "Ore train with two locomotives",
    metres: 700,
    tonnes: [1500, 4500],
    rotating_mass: 1030,
    top_speed: 80,
    kilonewtons: 1000,
    kilowatts: 9000,
    resistance: [65_000, 10_000, 90_000],
    braking: 200,
    places: 0,
};

impl Hauler {
    fn stock(&self) -> Stock {
        let effort_at = |speed: u16| {
            let by_power = 3600 * self.kilowatts / u32::from(speed);
            (KmPerHour(speed), Newtons(by_power.min(1000 * self.kilonewtons)))
        };
        let [mass, load] = self.tonnes.map(|tonnes| Kilograms(1000 * tonnes));
        let [constant, linear, quadratic] = self.resistance.map(Newtons);
        Stock {
            name: self.name.to_owned(),
            length: Millimetres(1000 * i32::from(self.metres)),
            mass,
            load,
            rotating_mass: Permille(self.rotating_mass),
            top_speed: KmPerHour(self.top_speed),
            effort: (5..=self.top_speed).step_by(5).map(effort_at).collect(),
            resistance: Resistance { constant, linear, quadratic },
            braking: MmPerS2(self.braking),
            capacity: People(self.places),
            reversal: usual_reversal(Millimetres(1000 * i32::from(self.metres))),
            is_point_mass: false,
            units: 1,
        }
    }
}

/// The same train with another number of units. Its figures are in proportion, but for the time
/// to reverse, which grows with the walk between the cabs.
pub fn formed_of(units: u8, stock: &Stock) -> Stock {
    let scaled = |figure: u32| {
        let figure = u64::from(figure) * u64::from(units) / u64::from(stock.units.max(1));
        u32::try_from(figure).unwrap_or(u32::MAX)
    };
    let force = |force: Newtons| Newtons(scaled(force.0));
    let length = Millimetres(scaled(stock.length.0.unsigned_abs()).try_into().unwrap_or(i32::MAX));
    let reversal =
        (stock.reversal + usual_reversal(length)).0.saturating_sub(usual_reversal(stock.length).0);
    let unit = stock.name.strip_prefix(&format!("{} × ", stock.units)).unwrap_or(&stock.name);
    let Resistance { constant, linear, quadratic } = stock.resistance;
    Stock {
        name: if units == 1 { unit.to_owned() } else { format!("{units} × {unit}") },
        length,
        mass: Kilograms(scaled(stock.mass.0)),
        load: Kilograms(scaled(stock.load.0)),
        effort: stock.effort.iter().map(|&(speed, effort)| (speed, force(effort))).collect(),
        resistance: Resistance {
            constant: force(constant),
            linear: force(linear),
            quadratic: force(quadratic),
        },
        capacity: People(scaled(stock.capacity.0)),
        reversal: if stock.reversal.0 == 0 { stock.reversal } else { Seconds(reversal) },
        units,
        ..stock.clone()
    }
}

/// The type of train that the automatic builder buys.
pub fn builders_stock() -> Stock {
    SUBURBAN.stock()
}

/// What a passenger train holds when only its length is known: five people a metre.
pub fn usual_capacity(length: Millimetres) -> People {
    People(length.0.unsigned_abs() / 200)
}

/// How long a train takes to reverse: 20 s in the cabs, and a brisk walk from one to the other.
pub fn usual_reversal(length: Millimetres) -> Seconds {
    Seconds(20 + length.0.unsigned_abs() / 2000)
}

/// The built-in types of train, each with the id that users name it by.
pub fn catalogue() -> Vec<(&'static str, Stock)> {
    vec![
        ("funicular", FUNICULAR.stock()),
        ("tram", TRAM.stock()),
        ("light-rail", LIGHT_RAIL.stock()),
        ("metro", METRO.stock()),
        ("suburban", SUBURBAN.stock()),
        ("railcar", RAILCAR.stock()),
        ("regional", REGIONAL.stock()),
        ("loco-hauled", HAULED.stock()),
        ("intercity", INTERCITY.stock()),
        ("high-speed", HIGH_SPEED.stock()),
        ("freight", FREIGHT.stock()),
        ("heavy-freight", HEAVY_FREIGHT.stock()),
    ]
}

//! One entry of `vehicles`, with defaults for what it leaves out.
//!
//! The schema states no defaults, so these are the ones that TrainRuns.jl uses.

use std::ops::RangeInclusive;

use sim_deterministic::limits;

use super::document::Node;
use super::error::Fault;
use authoring::quoting::quoted;

/// The weight of a tonne, in newtons.
pub(super) const TONNE_WEIGHT: f64 = 9806.65;
/// The share of the weight on its driven axles that a unit without an effort table pulls with.
const ADHESION: f64 = 0.2;
/// The top speed of a vehicle that states none, in km/h.
const UNLIMITED: f64 = 504.0;

/// The keys that are read.
const KEYS: [&str; 13] = [
    "id",
    "vehicle_type",
    "length",
    "mass",
    "load_limit",
    "mass_traction",
    "speed_limit",
    "a_braking",
    "rotation_mass",
    "base_resistance",
    "rolling_resistance",
    "air_resistance",
    "tractive_effort",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Traction,
    Coach,
    Wagon,
}

/// In the schema's units: metres, tonnes, km/h, newtons, m/s² and per mille of weight.
pub(super) struct Vehicle {
    pub(super) role: Role,
    pub(super) length: f64,
    pub(super) mass: f64,
    pub(super) load: f64,
    pub(super) driven_mass: f64,
    pub(super) top_speed: f64,
    pub(super) braking: Option<f64>,
    pub(super) rotating_mass: f64,
    pub(super) base: f64,
    pub(super) rolling: f64,
    pub(super) air: f64,
    /// Speed and effort, at rising speeds. It is empty unless the vehicle pulls.
    pub(super) effort: Vec<[f64; 2]>,
}

/// The limits or top speeds that the simulation takes.
pub(super) fn speeds() -> RangeInclusive<f64> {
    f64::from(limits::SPEED.start().0)..=f64::from(limits::SPEED.end().0)
}

pub(super) fn vehicle(entry: &Node) -> Result<Vehicle, Fault> {
    entry.check_keys("a vehicle", &KEYS)?;
    let optional = |key, range, unit, default| {
        entry.get(key).map_or(Ok(default), |node| node.number(key, range, unit))
    };
    let coefficient = |key| optional(key, 0.0..=1000.0, "per mille", 0.0);
    let longest = f64::from(limits::TRAIN_LENGTH.end().0) / 1000.0;
    let heaviest = f64::from(limits::MASS.end().0) / 1000.0;
    let inertia = 1.0..=f64::from(limits::ROTATING_MASS.end().0) / 1000.0;

    let role = role(entry.require("vehicle_type")?)?;
    let pulls = role == Role::Traction;
    let mass = entry.require("mass")?.number("mass", 0.001..=heaviest, "t")?;
    let driven_mass = optional("mass_traction", 0.0..=mass, "t", mass)?;
    Ok(Vehicle {
        role,
        length: entry.require("length")?.number("length", 0.001..=longest, "m")?,
        mass,
        load: optional("load_limit", 0.0..=heaviest, "t", 0.0)?,
        driven_mass,
        top_speed: optional("speed_limit", speeds(), "km/h", UNLIMITED)?,
        braking: entry.get("a_braking").map(braking).transpose()?,
        rotating_mass: optional("rotation_mass", inertia, "", if pulls { 1.09 } else { 1.06 })?,
        base: coefficient("base_resistance")?,
        rolling: coefficient("rolling_resistance")?,
        air: coefficient("air_resistance")?,
        effort: match entry.get("tractive_effort") {
            _ if !pulls => Vec::new(),
            Some(table) => effort(table)?,
            None => vec![[0.0, ADHESION * driven_mass * TONNE_WEIGHT]],
        },
    })
}

pub(super) fn role(node: &Node) -> Result<Role, Fault> {
    let text = node.text("vehicle_type")?;
    match text.to_lowercase().replace('_', " ").trim() {
        "traction unit" | "multiple unit" => Ok(Role::Traction),
        "passenger" => Ok(Role::Coach),
        "freight" => Ok(Role::Wagon),
        _ => Err(node.fault(format!(
            "vehicle_type must be traction unit, multiple unit, passenger or freight, but is {}",
            quoted(text)
        ))),
    }
}

/// Files give it as a negative acceleration, but without the sign it can only mean the same.
fn braking(node: &Node) -> Result<f64, Fault> {
    let [least, most] =
        [limits::BRAKING.start(), limits::BRAKING.end()].map(|rate| f64::from(rate.0) / 1000.0);
    let within = |range| node.number("a_braking", range, "m/s²");
    within(least..=most).or_else(|_| within(-most..=-least)).map(f64::abs)
}

fn effort(table: &Node) -> Result<Vec<[f64; 2]>, Fault> {
    let mut rows: Vec<[f64; 2]> = Vec::new();
    for row in table.list("tractive_effort")? {
        let [speed, force] = row.row(["speed", "effort"])?;
        let speed = speed.number("the speed", 0.0..=*speeds().end(), "km/h")?;
        if let Some([last, _]) = rows.last().filter(|[last, _]| *last >= speed) {
            return Err(row.fault(format!("speeds must rise, but {speed} km/h follows {last}")));
        }
        rows.push([speed, force.number("the effort", 0.0..=f64::from(limits::EFFORT.0), "N")?]);
    }
    if rows.is_empty() {
        return Err(table.fault("tractive_effort has no rows"));
    }
    Ok(rows)
}

//! Where two worlds, two recordings or the two sides of a desync part, down to the field.
//!
//! `recordings` and `report` each find two states to compare. `states` finds the records that
//! differ, and `fields` the fields.

pub(crate) mod fields;
mod recordings;
mod report;
mod states;

use sim_deterministic::units::Tick;

use crate::Entry;

/// One field with two values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Its object's kind and name, as in `train "Red 2"`.
    pub object: String,
    /// That object's kind and key, as in `train 0.25`, if it is one of the design.
    pub id: Option<String>,
    /// As in `motion.speed` or `calls[2].arrival`.
    pub field: String,
    /// Each side's value, with its unit.
    pub values: [String; 2],
}

/// What comparing two sides came to.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// The first tick at which they differ, if they do.
    pub tick: Option<Tick>,
    /// The tick that `differences` are from. It is later if no real state was kept at the first.
    /// Sides that do not differ were compared up to it.
    pub compared_at: Tick,
    /// The fields that differ.
    pub differences: Vec<Difference>,
    /// How many more do, past the limit on that list.
    pub unlisted: u64,
    /// Each side's last commands before the difference.
    pub commands: [Vec<Entry>; 2],
    /// For each side, whether simulating its commands again gives the state that it had, if that
    /// can be known.
    pub rerun_agrees: [Option<bool>; 2],
    /// What else a reader should know, in sentences.
    pub remarks: Vec<String>,
}

impl Diff {
    /// The most commands before a difference that are listed for each side.
    pub const COMMANDS: usize = 10;
}

//! Scenarios and scripts: designs and commands as TOML that a person can write and review.
//!
//! `docs/planners/scenarios.md` and `docs/planners/scripts.md` give the format.
//!
//! A `source` is parsed into a tree of `value`s, which `read` builds into a world and `script`
//! turns into commands. `write` goes the other way. Both ways share `names`, `quantities` and
//! `clock`.

mod bearings;
mod clock;
pub mod expectation;
mod goals;
mod names;
mod plane;
mod quantities;
mod read;
mod script;
mod source;
mod value;
mod write;

pub use clock::{
    length_in_seconds, length_of_time, seconds_since_midnight, show_seconds, show_time_of_day,
};
pub use goals::{GOALS, ShippedGoal};
pub use read::{
    Contents, is_scenario, read_expectations, read_scenario, read_scenario_with_expectations,
    signalling_system,
};
pub use script::{Script, ScriptFile, TimedCommand};
pub use source::TextError;
pub use write::write_scenario;

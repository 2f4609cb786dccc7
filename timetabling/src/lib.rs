//! Timetables by line. Each function here works out one edit, and changes nothing itself.
//!
//! `service` rosters a line's service plan, `alteration` changes the stops and times of all the
//! patterns of a `route`, and `fleet` replaces or withdraws its trains. `placing` says where a station belongs
//! in a line, `pattern` moves a line's runs with it, and `trips` mends the schedules that work
//! those. All schedules are made by `rosters`.

mod alteration;
mod fleet;
mod pattern;
mod placing;
mod revision;
mod rosters;
mod route;
mod service;
mod trips;

pub use alteration::{Alteration, alter};
pub use fleet::{replace_stock, withdraw};
pub use placing::{Placing, Visit};
pub use revision::{Error, Revision, Supply};
pub use route::{depot_for, is_empty_move, patterns_of, trains_of};
pub use service::{estimate, opened, serve};

/// Seconds from tick 0, or between two times.
type Time = i64;

const WEEK: Time = sim_deterministic::units::WEEK.0 as Time;

/// What is added to the least time of a leg.
const MARGIN: sim_deterministic::units::Permille = sim_deterministic::units::Permille(50);

//! How states and frames lie in files, apart from how they lie in memory.
//!
//! A state is a table of named sections, each with its own version, and then their contents.
//! `write` and `read` hold that list. The contents are the types of `design`, `running` and
//! `commands`, which are made of plain numbers and text and never change once they are released:
//! a change is a new type with the next version in its name. `convert` ties the newest of each to
//! its live type, and `version_1` and `migrations` lead from each older one to the next. Nothing
//! outside this module sees an old version of a state.

mod commands;
mod convert;
mod design;
mod migrations;
mod read;
mod running;
mod version_1;
mod write;

pub use self::commands::frames;
pub use self::read::{ReadError, Reader};
pub use self::write::State;

/// The version of the file formats. It rises when the same state is stored as other bytes.
pub const FORMAT_VERSION: u32 = 2;

/// The sections that follow the design, in order, and the version of each that is written.
/// The trains are last, so that they can be loaded one at a time.
const RUNNING: [(&str, u32); 17] = [
    ("clock", 1),
    ("authors", 1),
    ("undo", 2),
    ("capital", 1),
    ("accounts", 1),
    ("crowd", 2),
    ("line_figures", 1),
    ("load", 2),
    ("station_figures", 1),
    ("goal", 1),
    ("homes", 1),
    ("line_book", 1),
    ("patronage", 1),
    ("tally", 1),
    ("treasury", 1),
    ("visitors", 1),
    ("trains", 2),
];

/// A state begins with one of these: its objects, or those in terms of an earlier state's.
const DESIGN: (&str, u32) = ("design", 1);
const DESIGN_PATCH: (&str, u32) = ("design_patch", 1);

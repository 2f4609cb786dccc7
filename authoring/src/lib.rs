//! What the importers, the generators and the text format share in making a world.
//!
//! [`builder`] collects objects and builds them by ordinary commands, [`earth`] has the geometry,
//! [`stock`] the built-in types of train, [`track`] a railway that an import is still working on, and [`quoting`] puts a user's text into a message. The
//! geometry uses only basic float operations and `libm`, so one input gives one world on every
//! platform.

pub mod builder;
pub mod earth;
pub mod quoting;
pub mod stock;
pub mod track;

//! `play`, `render`, and the window of `host`, `join` and `interlock` alone.

#[cfg(not(feature = "gui"))]
mod absent;
mod arguments;
#[cfg(feature = "gui")]
mod present;

#[cfg(not(feature = "gui"))]
pub(crate) use self::absent::*;
pub(crate) use self::arguments::{Play, Render, Scenery};
#[cfg(feature = "gui")]
pub(crate) use self::present::*;

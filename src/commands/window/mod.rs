//! `play`, `render`, and the window of `host`, `join` and `interlock` alone.

#[cfg(not(feature = "gui"))]
mod absent;
#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "the flags are refused whole"))]
mod arguments;
#[cfg(feature = "gui")]
mod present;

#[cfg(not(feature = "gui"))]
pub(crate) use self::absent::*;
pub(crate) use self::arguments::{Play, Render, Scenery};
#[cfg(feature = "gui")]
pub(crate) use self::present::*;

//! The player's settings, which last from one start to the next.
//!
//! `file` reads them and writes a change. `keys` has the actions and the keys that are bound to
//! them. The window puts the settings [in force](Settings::in_force) on its thread, so that words
//! for a distance or a key can be had anywhere in a frame.

mod file;
mod keys;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub(crate) use editor_predictor::Units;

pub(crate) use self::file::Change;
pub use self::file::SettingsFile;
pub(crate) use self::keys::{ACTIONS, Bindings, Chord, key_name};

pub(crate) const SCALES: RangeInclusive<f64> = 0.5..=3.0;
/// In letters.
pub(crate) const LONGEST_CURRENCY: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    /// How many times larger everything is than the display asks for.
    pub(crate) scale: f64,
    pub(crate) units: Units,
    /// The sign that sums of money carry, if any.
    pub(crate) currency: String,
    /// Its name, or nothing for the fastest.
    pub(crate) graphics_card: String,
    pub(crate) keys: Bindings,
}

impl Default for Settings {
    fn default() -> Self {
        let (currency, graphics_card, keys) = Default::default();
        Self { scale: 1.0, units: Units::Metric, currency, graphics_card, keys }
    }
}

thread_local!(static IN_FORCE: RefCell<Rc<Settings>> = RefCell::default());

impl Settings {
    /// Those of the window that this thread draws. On any other thread they are the defaults.
    pub(crate) fn in_force() -> Rc<Self> {
        IN_FORCE.with_borrow(Rc::clone)
    }

    pub(crate) fn put_in_force(self: &Rc<Self>) {
        IN_FORCE.set(Rc::clone(self));
    }

    /// The scale that is so many tenths larger.
    pub(crate) fn scale_after(&self, steps: i32) -> f64 {
        let tenths = (self.scale * 10.0).round() + f64::from(steps);
        (tenths / 10.0).clamp(*SCALES.start(), *SCALES.end())
    }
}

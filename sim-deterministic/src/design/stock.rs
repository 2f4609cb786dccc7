//! Rolling stock.

use serde::{Deserialize, Serialize};

use crate::units::{Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille};

/// A type of train.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stock {
    /// Its name.
    pub name: String,
    /// Its length.
    pub length: Millimetres,
    /// Its mass when empty.
    pub mass: Kilograms,
    /// What it carries.
    pub load: Kilograms,
    /// Its inertia, turning parts included, as a share of its loaded mass.
    pub rotating_mass: Permille,
    /// Its top speed.
    pub top_speed: KmPerHour,
    /// Tractive effort at rising speeds: linear between rows, and level outside them.
    pub effort: Vec<(KmPerHour, Newtons)>,
    /// Its running resistance.
    pub resistance: Resistance,
    /// Its service braking, on any gradient, before the company's brake factor.
    pub braking: MmPerS2,
    /// The passengers it holds, seated and standing.
    pub capacity: People,
}

/// Running resistance as three terms, each given by its value at 100 km/h.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resistance {
    /// The same at every speed.
    pub constant: Newtons,
    /// Grows with speed.
    pub linear: Newtons,
    /// Grows with the square of speed.
    pub quadratic: Newtons,
}

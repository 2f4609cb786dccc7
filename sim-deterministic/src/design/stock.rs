//! Rolling stock.

use serde::{Deserialize, Serialize};

use crate::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille, Seconds,
};

/// A type of train. The figures are those of the whole, however many units it is formed of.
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
    /// The least time from coming to rest to leaving the other way.
    pub reversal: Seconds,
    /// Whether the gradient acts at its front, and is not averaged over its length.
    pub is_point_mass: bool,
    /// How many like units it is formed of.
    pub units: u8,
}

impl Stock {
    /// Whether it differs from another in nothing but its name.
    pub(crate) fn runs_as(&self, other: &Self) -> bool {
        *self == Self { name: self.name.clone(), ..other.clone() }
    }

    /// As an ideal railway has it: a point mass that reverses at once.
    #[must_use]
    pub fn idealised(self) -> Self {
        Self { reversal: Seconds(0), is_point_mass: true, ..self }
    }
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

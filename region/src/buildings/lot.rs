//! What kind of building a street gets.

use crate::chance::Random;

/// What a stretch of street is like.
#[derive(Clone, Copy)]
pub(crate) enum Character {
    /// How built up it is, from 0 in the country to 1 in the middle of a city.
    Homes(f64),
    Works,
    School,
}

/// A plot along a street and the building on it, in metres.
#[derive(Clone, Copy)]
pub(super) struct Lot {
    pub(super) frontage: f64,
    /// The garden in front.
    pub(super) setback: f64,
    pub(super) depth: f64,
    /// The building's share of the frontage. At 1 it is part of a terrace.
    pub(super) share: f64,
    pub(super) storeys: u8,
    /// The chance that it is left empty.
    pub(super) vacancy: f64,
}

impl Lot {
    /// The lot that is typical of one side of a block.
    pub(super) fn typical(character: Character, dice: &mut Random) -> Self {
        let character = match character {
            Character::Homes(density) => Character::Homes(density * dice.between(0.92, 1.08)),
            other => other,
        };
        // The least frontage, setback, depth, share, storeys and vacancy.
        let (frontage, setback, depth, share, storeys, vacancy) = match character {
            Character::Works => (52.0, 6.0, 32.0, 0.8, 2, 0.12),
            Character::School => (58.0, 8.0, 15.0, 0.75, 2, 0.5),
            Character::Homes(0.74..) => (13.0, 0.0, 14.0, 1.0, 5, 0.02),
            Character::Homes(0.52..) => (7.5, 1.0, 10.0, 1.0, 3, 0.05),
            Character::Homes(0.3..) => (19.0, 3.0, 8.5, 0.74, 2, 0.02),
            Character::Homes(0.12..) => (19.0, 4.5, 8.5, 0.56, 2, 0.04),
            Character::Homes(0.02..) => (25.0, 6.0, 9.0, 0.5, 1, 0.22),
            Character::Homes(_) => (25.0, 6.0, 9.0, 0.5, 1, 1.0),
        };
        let mut vary = |metres: f64| metres * dice.between(1.0, 1.25);
        let (frontage, setback, depth) = (vary(frontage), vary(setback), vary(depth));
        Self { frontage, setback, depth, share, storeys, vacancy }
    }

    pub(super) fn is_terraced(self) -> bool {
        self.share == 1.0
    }

    /// One like it. Houses in a terrace keep to their building line.
    pub(super) fn varied(self, dice: &mut Random) -> Self {
        if self.is_terraced() {
            let spread = if self.storeys > 3 { 0.22 } else { 0.05 };
            return Self { depth: self.depth * dice.between(1.0 - spread, 1.0 + spread), ..self };
        }
        Self {
            setback: self.setback * dice.between(0.85, 1.2),
            depth: self.depth * dice.between(0.9, 1.15),
            share: self.share * dice.between(0.86, 1.08),
            ..self
        }
    }
}

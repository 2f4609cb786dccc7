//! The part of the frame hash that tells whether the design has changed.

use hashes::{Hash, hash_sections};

use crate::World;
use crate::design::Kind;

impl World {
    /// A hash of the design as it was when [`World::hash`] was last called. It costs the same
    /// however large the world is, so it can be asked at every frame.
    pub fn design_hash(&self) -> Hash {
        let is_design = |name: &str| Kind::ALL.iter().any(|kind| kind.name() == name);
        let sections = self.sections.named.iter().filter(|(name, _)| is_design(name));
        hash_sections(&sections.copied().collect::<Vec<_>>())
    }
}

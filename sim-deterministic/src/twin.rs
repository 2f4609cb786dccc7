//! The twin test: a world saved and loaded again must go on exactly as the original does.

use hashes::Hash;

use crate::commands::Frame;
use crate::design::{Kind, Object};
use crate::encoding::encode;
use crate::stored::{FORMAT_VERSION, Reader, State};
use crate::world::{Engine, Kernel, Named, World};

/// A twin is made afresh after one frame for each this many objects, so that reloading costs
/// about the same for each frame in a world of any size.
const OBJECTS_A_FRAME: usize = 25;

/// How a world failed the test. Each is a fault in the simulation, or in the machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Divergence {
    /// The kept hash missed a change.
    #[error("the kept hash differs from the hash computed from nothing")]
    StaleHash,
    /// The world cannot be loaded from its own save.
    #[error("the world does not load from its own save: {0}")]
    Unloadable(String),
    /// The twin went another way.
    #[error("a reloaded twin on the reference kernel came to another state")]
    Twin,
}

/// A reloaded copy of a world, stepped beside it on the reference kernel with cold caches.
pub struct Twin {
    world: World,
    /// The design's sections from nothing. Only commands change them.
    design: Named,
    frames_left: usize,
}

impl Twin {
    /// Saves `original` and loads the save.
    pub fn of(original: &World) -> Result<Self, Divergence> {
        let unloadable = |error: &dyn std::error::Error| Divergence::Unloadable(error.to_string());
        let snapshot = original.snapshot();
        let (design, bytes) =
            (Object::digests(&snapshot.design), encode(&State::Snapshot(&snapshot)));
        let loaded = Reader::new(bytes.as_slice(), FORMAT_VERSION).world();
        let mut world = loaded.map_err(|error| unloadable(&error))?;
        world.set_engine(Engine { kernel: Kernel::Reference, ..Engine::default() });
        let objects: usize = Kind::ALL.iter().map(|&kind| world.design.count(kind)).sum();
        Ok(Self { world, design, frames_left: objects / OBJECTS_A_FRAME })
    }

    /// Steps the frame that `original` has just stepped to reach `hash`, and compares.
    pub fn follow(
        &mut self,
        frame: &Frame,
        original: &World,
        hash: Hash,
    ) -> Result<(), Divergence> {
        if !frame.commands.is_empty() {
            self.design = Object::digests(&original.design.objects());
        }
        if original.running().hash(self.design.clone()) != hash {
            return Err(Divergence::StaleHash);
        }
        self.world.step(frame);
        if self.world.hash() != hash {
            return Err(Divergence::Twin);
        }
        match self.frames_left.checked_sub(1) {
            Some(left) => self.frames_left = left,
            None => *self = Self::of(original)?,
        }
        Ok(())
    }
}

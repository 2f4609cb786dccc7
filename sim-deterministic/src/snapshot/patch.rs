//! A snapshot that does not repeat the design which it shares with an earlier one.

use super::frozen::Frozen;
use super::restore::InvalidState;
use super::{RunningState, Snapshot};
use crate::design::{Object, ObjectRef};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// The earlier snapshot's objects from one place up to another.
    Kept(u64, u64),
    Fresh(Box<Object>),
}

/// All running state, and a design in terms of an earlier snapshot's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    pub(crate) design: Vec<Part>,
    pub(crate) running: RunningState,
}

impl Patch {
    /// Both lists of objects are in order of id.
    fn between<'a>(
        earlier: impl Iterator<Item = ObjectRef<'a>>,
        later: impl Iterator<Item = ObjectRef<'a>>,
        running: RunningState,
    ) -> Self {
        let (mut earlier, mut design) = ((0..).zip(earlier).peekable(), Vec::new());
        for object in later {
            while earlier.next_if(|(_, other)| other.id() < object.id()).is_some() {}
            match (earlier.next_if(|(_, other)| *other == object), design.last_mut()) {
                (Some((place, _)), Some(Part::Kept(_, end))) if *end == place => *end += 1,
                (Some((place, _)), _) => design.push(Part::Kept(place, place + 1)),
                (None, _) => design.push(Part::Fresh(Box::new(object.to_object()))),
            }
        }
        Self { design, running }
    }

    /// How many objects it holds itself.
    pub fn fresh_objects(&self) -> usize {
        self.design.iter().filter(|part| matches!(part, Part::Fresh(_))).count()
    }
}

/// The design of a [`Frozen`] world, which is enough to make patches against.
#[derive(Clone)]
pub struct PatchBase(crate::design::FrozenDesign);

impl Frozen {
    /// Its outline.
    pub fn patch_base(&self) -> PatchBase {
        PatchBase(self.design.clone())
    }

    /// This state in terms of the one that has an outline.
    pub fn patch(&self, PatchBase(earlier): &PatchBase) -> Patch {
        let running = self.running.clone();
        match self.design.count as u64 {
            count @ 1.. if self.design.hash == earlier.hash => {
                Patch { design: vec![Part::Kept(0, count)], running }
            }
            _ => Patch::between(earlier.iter(), self.design.iter(), running),
        }
    }
}

impl Snapshot {
    /// This state in terms of another.
    pub fn patch(&self, earlier: &Self) -> Patch {
        let [earlier, later] = [earlier, self].map(|state| state.design.iter().map(Object::as_ref));
        Patch::between(earlier, later, self.running.clone())
    }

    /// The design that a patch against this snapshot stands for.
    pub(crate) fn patched_design(self, parts: Vec<Part>) -> Result<Vec<Object>, InvalidState> {
        let count = self.design.len() as u64;
        let (mut design, mut earlier, mut place) = (Vec::new(), self.design.into_iter(), 0);
        for part in parts {
            match part {
                Part::Fresh(object) => design.push(*object),
                Part::Kept(from, to) if place <= from && from < to && to <= count => {
                    let kept = earlier.by_ref().skip((from - place) as usize);
                    design.extend(kept.take((to - from) as usize));
                    place = to;
                }
                Part::Kept(..) => {
                    return Err(InvalidState::Shape("it builds on objects that are not there"));
                }
            }
        }
        Ok(design)
    }
}

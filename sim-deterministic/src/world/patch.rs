//! A snapshot that does not repeat the design which it shares with an earlier one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::World;
use super::snapshot::{Running, Snapshot, Unsound};
use crate::design::{Kind, Object};

/// Where each chunk of a design lies in its snapshot. It is enough to make patches against.
pub struct Outline(BTreeMap<(Kind, [u8; 32]), u64>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Part {
    /// The earlier snapshot's objects from one place up to another.
    Kept(u64, u64),
    Fresh(Object),
}

/// All running state, and a design in terms of an earlier snapshot's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    design: Vec<Part>,
    running: Running,
}

impl Patch {
    /// The tick that it shows.
    pub fn tick(&self) -> crate::units::Tick {
        self.running.tick
    }

    /// How many objects it holds itself.
    pub fn fresh_objects(&self) -> usize {
        self.design.iter().filter(|part| matches!(part, Part::Fresh(_))).count()
    }

    fn keep(&mut self, from: u64, count: usize) {
        match self.design.last_mut() {
            Some(Part::Kept(_, end)) if *end == from => *end += count as u64,
            _ => self.design.push(Part::Kept(from, from + count as u64)),
        }
    }
}

impl World {
    /// The outline of what [`World::snapshot`] gives now.
    pub fn outline(&mut self) -> Outline {
        self.hash();
        let (mut places, mut place) = (BTreeMap::new(), 0);
        self.design.each_chunk(|kind, hash, objects| {
            places.insert((kind, *hash.bytes()), place);
            place += objects.len() as u64;
        });
        Outline(places)
    }

    /// The present state in terms of the snapshot that has this outline.
    pub fn patch(&mut self, earlier: &Outline) -> Patch {
        self.hash();
        let mut patch = Patch { design: Vec::new(), running: self.running() };
        self.design.each_chunk(|kind, hash, objects| match earlier.0.get(&(kind, *hash.bytes())) {
            Some(&place) => patch.keep(place, objects.len()),
            None => patch.design.extend(objects.map(Part::Fresh)),
        });
        patch
    }
}

impl Snapshot {
    /// This state in terms of another.
    pub fn patch(&self, earlier: &Self) -> Patch {
        let mut patch = Patch { design: Vec::new(), running: self.running.clone() };
        let mut place = 0;
        for object in &self.design {
            let is_before = |other: &&Object| other.id() < object.id();
            place += earlier.design[place..].iter().take_while(is_before).count();
            if earlier.design.get(place) == Some(object) {
                patch.keep(place as u64, 1);
                place += 1;
            } else {
                patch.design.push(Part::Fresh(object.clone()));
            }
        }
        patch
    }

    /// The state that a patch against this snapshot stands for.
    pub fn patched(self, Patch { design: parts, running }: Patch) -> Result<Self, Unsound> {
        let count = self.design.len() as u64;
        let (mut design, mut earlier, mut place) = (Vec::new(), self.design.into_iter(), 0);
        for part in parts {
            match part {
                Part::Fresh(object) => design.push(object),
                Part::Kept(from, to) if place <= from && from < to && to <= count => {
                    let kept = earlier.by_ref().skip((from - place) as usize);
                    design.extend(kept.take((to - from) as usize));
                    place = to;
                }
                Part::Kept(..) => {
                    return Err(Unsound::Shape("it builds on objects that are not there"));
                }
            }
        }
        Ok(Self { design, running })
    }
}

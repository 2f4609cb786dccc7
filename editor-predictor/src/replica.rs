//! Giving a copy of a world the design that the original has since come to have.
//!
//! The copy is never stepped, so its trains stay where they were when it was taken. Any that is in
//! the way of a change is taken off, and delivered again.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{
    Company, Coupling, Depot, Design, Kind, Line, Node, Object, ObjectId, Piece, Platform, Record,
    Run, Signal, Station, Stock, Train, Transfer, Walk,
};
use sim_deterministic::{Author, Command, Key, Refusal, World};

/// Each train in the way costs one more try at the edit, so past this many it is given up.
const MOST_TRIES: usize = 256;

/// An object that one design has and another has not, or has otherwise.
pub struct Difference {
    /// What it was, unless it is new.
    pub before: Option<Object>,
    /// What it is, unless it has gone.
    pub after: Option<Object>,
}

impl Difference {
    /// What it was and what it is, as far as it has both.
    pub fn sides(&self) -> impl Iterator<Item = &Object> {
        self.before.iter().chain(&self.after)
    }

    /// The same, if it is of this kind.
    pub fn records<T: Record>(&self) -> Option<(Key<T>, [Option<&T>; 2])> {
        Some((self.id().key()?, [&self.before, &self.after].map(|it| it.as_ref()?.record())))
    }

    pub(crate) fn id(&self) -> ObjectId {
        self.sides().next().expect("it has a side").id()
    }
}

fn compare<T: Record + PartialEq>(designs: [&Design; 2], found: &mut Vec<Difference>) {
    let [mut old, mut new] = designs.map(|design| design.iter::<T>().peekable());
    loop {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(old), Some(new)) => old.0.cmp(&new.0),
        };
        let sides = [old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())];
        // Most records lie in pages that the two share.
        if !matches!(sides, [Some((_, a)), Some((_, b))] if std::ptr::eq(a, b) || a == b) {
            let [before, after] = sides.map(|side| side.map(|(key, it)| it.clone().keyed(key)));
            found.push(Difference { before, after });
        }
    }
}

/// In order of id. It reads every record of each kind that has changed.
pub(crate) fn differences(from: &Design, to: &Design) -> Vec<Difference> {
    let mut found = Vec::new();
    for &kind in Kind::ALL.iter().filter(|&&kind| from.hash_of(kind) != to.hash_of(kind)) {
        let compare = match kind {
            Kind::Company => compare::<Company>,
            Kind::Node => compare::<Node>,
            Kind::Piece => compare::<Piece>,
            Kind::Signal => compare::<Signal>,
            Kind::Station => compare::<Station>,
            Kind::Walk => compare::<Walk>,
            Kind::Platform => compare::<Platform>,
            Kind::Depot => compare::<Depot>,
            Kind::Stock => compare::<Stock>,
            Kind::Line => compare::<Line>,
            Kind::Run => compare::<Run>,
            Kind::Train => compare::<Train>,
            Kind::Transfer => compare::<Transfer>,
            Kind::Coupling => compare::<Coupling>,
        };
        compare([from, to], &mut found);
    }
    found
}

/// Removes objects, and with a train the rest of its formation. Returns all that went.
fn lift(world: &mut World, mut ids: Vec<ObjectId>) -> Option<Vec<ObjectId>> {
    for _ in 0..MOST_TRIES {
        match world.apply(Author::SCENARIO, &Command::Remove(ids.clone())) {
            Ok(()) | Err(Refusal::Empty) => return Some(ids),
            Err(Refusal::InUse { train, .. }) => ids.push(train),
            Err(_) => break,
        }
    }
    None
}

/// Applies an edit, and returns the trains that had to be removed first.
fn force(world: &mut World, edit: &Command) -> Option<Vec<ObjectId>> {
    let mut lifted = Vec::new();
    for _ in 0..MOST_TRIES {
        match world.apply(Author::SCENARIO, edit) {
            Ok(()) | Err(Refusal::Empty) => return Some(lifted),
            Err(Refusal::InUse { train, .. }) => lifted.extend(lift(world, vec![train])?),
            Err(_) => break,
        }
    }
    None
}

/// Makes up a world's [`differences`] from a design. If it fails, the world has part of them.
///
/// No one command builds under the keys of several authors, so it goes in steps: what the
/// replacements refer to, then the replacements and removals, then all else that is new. It can
/// fail where the first step needs the second, as when one platform takes another's place in a line.
pub(crate) fn apply(world: &mut World, differences: &[Difference], to: &Design) -> Option<()> {
    let (mut new, mut outer) = (BTreeMap::new(), Vec::new());
    let (mut replace, mut remove) = (Vec::new(), Vec::new());
    for difference in differences {
        let id = difference.id();
        match (&difference.before, &difference.after) {
            (None, Some(object)) => _ = new.insert(id, object.clone()),
            // Nothing refers to these, so they can be left out until the rest is in place.
            _ if matches!(id.kind(), Kind::Train | Kind::Transfer | Kind::Coupling) => {
                outer.push(id)
            }
            (_, Some(object)) => replace.push(object.clone()),
            (_, None) => remove.push(id),
        }
    }
    let mut lifted = BTreeSet::from_iter(lift(world, outer)?);
    let (mut wanted, mut needed) =
        (Vec::from_iter(replace.iter().flat_map(Object::references)), Vec::new());
    while let Some(id) = wanted.pop() {
        if let Some(object) = new.remove(&id) {
            wanted.extend(object.references());
            needed.push(object);
        }
    }
    world.rebuild(needed).ok()?;
    lifted.extend(force(world, &Command::Edit { build: Vec::new(), replace, remove })?);
    let again = lifted.into_iter().filter_map(|id| to.object(id));
    world.rebuild(new.into_values().chain(again).collect()).ok()
}

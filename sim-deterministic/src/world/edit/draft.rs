//! The design as it would be after a command, and the checks that all commands share.

use std::collections::BTreeMap;

use super::{cost, editing_checks, running_checks, timetable_checks, track_checks};
use crate::commands::{Change, Direction, Refusal};
use crate::design::{
    Depot, Design, Kind, Line, Node, Object, ObjectId, Piece, Platform, Record, Run, Station, Walk,
};
use crate::geometry::Bounds;
use crate::key::{Author, Key};
use crate::limits;
use crate::signalling::Measure;
use crate::units::Money;
use crate::world::World;

/// The new shape of each piece, with its bounds if it can cross others.
pub(super) type Reshaped = BTreeMap<Key<Piece>, (Measure, Option<Bounds>)>;

/// Checked changes to the design, in order of id.
pub(crate) struct Changeset {
    pub(super) changes: BTreeMap<ObjectId, Change>,
    /// Every piece whose shape is new, whether it or one of its nodes changed.
    pub(super) reshaped: Reshaped,
    pub(super) cost: Money,
}

pub(super) struct Draft<'a> {
    pub(super) world: &'a World,
    pub(super) changes: BTreeMap<ObjectId, Change>,
    /// Whether its objects come from a stored world, and not from an edit.
    pub(super) is_loading: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self { world, changes: BTreeMap::new(), is_loading: false }
    }

    /// The design before the command.
    pub(super) fn design(&self) -> &'a Design {
        &self.world.design
    }

    /// A record after the command. References are checked first, so their targets exist.
    pub(super) fn get<T: Record>(&self, key: Key<T>) -> &T {
        let record = match self.changes.get(&key.into()) {
            Some(change) => change.after.as_ref().and_then(Object::record),
            None => self.design().get(key),
        };
        record.expect("references are checked before anything follows them")
    }

    /// The records of one kind that change, before and after.
    pub(super) fn changed<T: Record>(
        &self,
    ) -> impl Iterator<Item = (Key<T>, Option<&T>, Option<&T>)> {
        let ids = ObjectId::from(Key::<T>::from_raw(0))..=Key::<T>::from_raw(u64::MAX).into();
        self.changes.range(ids).map(|(id, change)| {
            let [before, after] =
                [&change.before, &change.after].map(|side| side.as_ref()?.record());
            (Key::from_raw(id.key), before, after)
        })
    }

    fn change(
        &mut self,
        id: ObjectId,
        before: Option<Object>,
        after: Option<Object>,
    ) -> Result<(), Refusal> {
        match self.changes.insert(id, Change { before, after }) {
            None => Ok(()),
            Some(_) => Err(Refusal::Repeated(id)),
        }
    }

    fn existing(&self, id: ObjectId) -> Result<Object, Refusal> {
        self.design().object(id).ok_or(Refusal::Missing(id))
    }

    pub(super) fn add(&mut self, object: Object) -> Result<(), Refusal> {
        match self.design().slot_of(object.id()) {
            None => self.change(object.id(), None, Some(object)),
            Some(_) => Err(Refusal::Exists(object.id())),
        }
    }

    pub(super) fn replace(&mut self, object: Object) -> Result<(), Refusal> {
        self.change(object.id(), Some(self.existing(object.id())?), Some(object))
    }

    pub(super) fn remove(&mut self, id: ObjectId) -> Result<(), Refusal> {
        self.change(id, Some(self.existing(id)?), None)
    }

    /// Drafts an author's next undo or redo, if all that it touches is still as they left it. The
    /// checks that every command meets do the rest.
    pub(super) fn turn(&mut self, author: Author, direction: Direction) -> Result<(), Refusal> {
        for change in self.world.history.changes(author, direction)? {
            let id = change.id().expect("a change has an object on one side");
            if self.design().object(id) != change.before {
                return Err(Refusal::ChangedSince(id));
            }
            self.change(id, change.before, change.after)?;
        }
        Ok(())
    }

    pub(super) fn edit<T: Record>(
        &mut self,
        key: Key<T>,
        edit: impl FnOnce(&mut T),
    ) -> Result<(), Refusal> {
        let mut record = self.design().get(key).ok_or(Refusal::Missing(key.into()))?.clone();
        edit(&mut record);
        self.replace(record.keyed(key))
    }

    pub(super) fn check(self) -> Result<Changeset, Refusal> {
        for &kind in Kind::ALL {
            if self.design().count(kind) + self.changes.len() > limits::OBJECTS {
                return Err(Refusal::Full(kind));
            }
        }
        self.check_references()?;
        self.changes
            .values()
            .flat_map(|change| &change.after)
            .try_for_each(|object| self.check_object(object))?;
        track_checks::check_crowding(&self)?;
        self.check_dependants()?;
        let reshaped = track_checks::measure_reshaped(&self)?;
        running_checks::check(&self, &reshaped)?;
        let cost = cost::of(&self, &reshaped);
        Ok(Changeset { changes: self.changes, reshaped, cost })
    }

    /// Checks again the objects that the command leaves alone, but whose rules rest on what it
    /// changes: depots on their doors, platforms on their pieces,
    /// walks on their stations and runs on their lines.
    fn check_dependants(&self) -> Result<(), Refusal> {
        fn differs<T: Record, Part: PartialEq>(
            draft: &Draft<'_>,
            part: impl Fn(&T) -> Part,
        ) -> bool {
            draft.changed::<T>().any(|(_, before, after)| {
                before.zip(after).is_some_and(|(before, after)| part(before) != part(after))
            })
        }
        if differs(self, |node: &Node| node.position) {
            self.recheck(|depot: &Depot| {
                depot.doors.iter().any(|&door| self.changes.contains_key(&door.into()))
            })?;
        }
        if differs(self, |piece: &Piece| piece.ends) {
            self.recheck(|platform: &Platform| {
                platform.track.len() > 1
                    && platform.pieces().any(|it| self.changes.contains_key(&it.into()))
            })?;
        }
        if differs(self, |station: &Station| station.position) {
            self.recheck(|walk: &Walk| {
                walk.stations.iter().any(|&end| self.changes.contains_key(&end.into()))
            })?;
        }
        if differs(self, |line: &Line| line.stops.len()) {
            self.recheck(|run: &Run| self.changes.contains_key(&run.line.into()))?;
        }
        Ok(())
    }

    fn recheck<T: Record>(&self, is_affected: impl Fn(&T) -> bool) -> Result<(), Refusal> {
        let mut affected = self.design().iter::<T>().filter(|&(key, record)| {
            !self.changes.contains_key(&key.into()) && is_affected(record)
        });
        affected.try_for_each(|(key, record)| self.check_object(&record.clone().keyed(key)))
    }

    fn check_object(&self, object: &Object) -> Result<(), Refusal> {
        let verdict = track_checks::check_object(object)
            .and_then(|()| timetable_checks::check_object(object, self))
            .and_then(|()| {
                if self.is_loading { Ok(()) } else { editing_checks::check_object(object, self) }
            });
        verdict.map_err(|fault| Refusal::Invalid(object.id(), fault))
    }

    fn check_references(&self) -> Result<(), Refusal> {
        let mut remaining: BTreeMap<ObjectId, u32> = (self.changes.iter())
            .filter(|(_, change)| change.after.is_none())
            .map(|(&id, _)| (id, self.design().mentions(id)))
            .collect();
        for change in self.changes.values() {
            for id in change.before.iter().flat_map(Object::references) {
                remaining.entry(id).and_modify(|mentions| *mentions -= 1);
            }
            for id in change.after.iter().flat_map(Object::references) {
                let changed = self.changes.get(&id).map(|change| change.after.is_some());
                if !changed.unwrap_or_else(|| self.design().slot_of(id).is_some()) {
                    return Err(Refusal::Missing(id));
                }
            }
        }
        match remaining.into_iter().find(|&(_, mentions)| mentions > 0) {
            Some((id, _)) => Err(Refusal::Needed(id)),
            None => Ok(()),
        }
    }
}

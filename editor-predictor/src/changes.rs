//! A layer of edits over a design.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Command;
use sim_deterministic::design::{Kind, Object, ObjectId};

/// Pairs of an object and one that refers to it.
pub(crate) type Mention = (ObjectId, ObjectId);

#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// What each object becomes, which is nothing if it is removed.
    pub(crate) objects: BTreeMap<ObjectId, Option<Object>>,
    /// It may hold mentions that a later change took back.
    mentions: BTreeSet<Mention>,
}

/// What a command builds, replaces and removes, if it says so outright.
pub(crate) fn parts(command: &Command) -> (&[Object], &[Object], &[ObjectId]) {
    match command {
        Command::Edit { build, replace, remove } => (build, replace, remove),
        Command::Build(build) => (build, &[], &[]),
        Command::Replace(replace) => (&[], replace, &[]),
        Command::Remove(remove) => (&[], &[], remove),
        Command::Rename(..)
        | Command::MoveNode(..)
        | Command::SetLimit(..)
        | Command::SetSchedule(..)
        | Command::Spread { .. }
        | Command::Hold(..)
        | Command::Instruct(..)
        | Command::SetClosed(..)
        | Command::SetCompany(_)
        | Command::Undo
        | Command::Redo => (&[], &[], &[]),
    }
}

impl Changes {
    pub(crate) fn add(&mut self, command: &Command) {
        let (build, replace, remove) = parts(command);
        build.iter().chain(replace).for_each(|object| self.put(object.clone()));
        remove.iter().for_each(|&id| self.remove(id));
    }

    pub(crate) fn put(&mut self, object: Object) {
        let id = object.id();
        self.mentions.extend(object.references().into_iter().map(|target| (target, id)));
        self.objects.insert(id, Some(object));
    }

    pub(crate) fn remove(&mut self, id: ObjectId) {
        self.objects.insert(id, None);
    }

    /// The objects of this layer that refer to one.
    pub(crate) fn referrers(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let from = self.mentions.range((id, ObjectId::stored(Kind::Company, 0))..);
        from.take_while(move |(target, _)| *target == id).map(|&(_, source)| source).filter(
            move |source| {
                self.objects[source].as_ref().is_some_and(|it| it.references().contains(&id))
            },
        )
    }
}

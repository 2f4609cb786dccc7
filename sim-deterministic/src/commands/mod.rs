//! Commands: the only way to change the design.
//!
//! Planning turns a command into a changeset, or a reason, and changes nothing. Applying a
//! changeset cannot fail.

mod apply;
mod cost;
mod draft;
mod editing_checks;
mod history;
mod refusal;
mod running_checks;
mod spread;
mod timetable_checks;
mod track_checks;

use serde::{Deserialize, Serialize};

pub(crate) use draft::Change;
pub(crate) use history::{History, Step, author_of as author_of_step};
pub use refusal::Refusal;
pub(crate) use timetable_checks::check_stock;

use self::draft::{Changeset, Draft};
use self::history::Direction;
use crate::design::{Company, Node, Object, ObjectId, Piece, ScheduleSlot, Train};
use crate::key::{Author, Key, author_and_counter};
use crate::units::{KmPerHour, Money, Seconds, Tick};
use crate::{Position, World, limits};

/// One finished edit. All of it happens, or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Adds objects, under unused keys of the author's. They may refer to each other.
    Build(Vec<Object>),
    /// Replaces objects that exist.
    Replace(Vec<Object>),
    /// Removes objects that nothing else needs.
    Remove(Vec<ObjectId>),
    /// Changes a name, and nothing else.
    Rename(ObjectId, String),
    /// Moves a node, and with it the pieces that end there.
    MoveNode(Key<Node>, Position),
    /// Changes a speed limit. A train already above it brakes at once.
    SetLimit(Key<Piece>, KmPerHour),
    /// Gives a train a schedule. It first finishes any run that it has begun.
    SetSchedule(Key<Train>, Vec<ScheduleSlot>),
    /// Spreads trains over one schedule: each works it a headway after the one before, and enters
    /// service that much later if it has not yet. Every line in it comes round once for the whole
    /// fleet, so the headway holds all day, and it is refused if the fleet is too small for that.
    Spread {
        /// The trains, in order.
        trains: Vec<Key<Train>>,
        /// The first train's schedule.
        schedule: Vec<ScheduleSlot>,
        /// The time between trains.
        headway: Seconds,
    },
    /// Holds a train until a tick. One that has passed lets it go.
    Hold(Key<Train>, Tick),
    /// Closes a piece, or opens it again.
    SetClosed(Key<Piece>, bool),
    /// Changes the settings for the whole railway.
    SetCompany(Company),
    /// Builds, replaces and removes in one step, checked as a whole.
    Edit {
        /// As for [`Command::Build`].
        build: Vec<Object>,
        /// As for [`Command::Replace`].
        replace: Vec<Object>,
        /// As for [`Command::Remove`].
        remove: Vec<ObjectId>,
    },
    /// Takes back the author's last edit, if all that it touched is still as it left it.
    Undo,
    /// Makes again the edit that the author last took back.
    Redo,
}

impl Command {
    /// The one table of commands: what each asks to change.
    fn draft(&self, author: Author, draft: &mut Draft<'_>) -> Result<(), Refusal> {
        let counted = |count: usize| match count {
            0 => Err(Refusal::Empty),
            1..=limits::COMMAND_OBJECTS => Ok(()),
            _ => Err(Refusal::TooLarge(count)),
        };
        let mut edit = |build: &[Object], replace: &[Object], remove: &[ObjectId]| {
            counted(build.len() + replace.len() + remove.len())?;
            for object in build {
                let owner = author_and_counter(object.id().key);
                if owner.map_or(Author::SCENARIO, |(owner, _)| owner) != author {
                    return Err(Refusal::ForeignKey(object.id()));
                }
                draft.add(object.clone())?;
            }
            replace.iter().try_for_each(|object| draft.replace(object.clone()))?;
            remove.iter().try_for_each(|&id| draft.remove(id))
        };
        match self {
            Self::Build(objects) => edit(objects, &[], &[]),
            Self::Replace(objects) => edit(&[], objects, &[]),
            Self::Remove(ids) => edit(&[], &[], ids),
            Self::Edit { build, replace, remove } => edit(build, replace, remove),
            Self::Undo => draft.world.history.draft(author, Direction::Undo, draft),
            Self::Redo => draft.world.history.draft(author, Direction::Redo, draft),
            Self::Rename(id, name) => {
                let mut object = draft.design().object(*id).ok_or(Refusal::Missing(*id))?;
                name.clone_into(object.name_mut().ok_or(Refusal::Nameless(*id))?);
                draft.replace(object)
            }
            Self::MoveNode(node, position) => draft.edit(*node, |node| node.position = *position),
            Self::SetLimit(piece, limit) => draft.edit(*piece, |piece| piece.limit = *limit),
            Self::SetSchedule(train, schedule) => {
                draft.edit(*train, |train| train.schedule.clone_from(schedule))
            }
            Self::Spread { trains, schedule, headway } => {
                counted(trains.len())?;
                spread::draft(trains, schedule, *headway, draft)
            }
            Self::Hold(train, until) => draft.edit(*train, |train| train.held_until = *until),
            Self::SetClosed(piece, is_closed) => {
                draft.edit(*piece, |piece| piece.is_closed = *is_closed)
            }
            Self::SetCompany(company) => {
                let object = Object::Company(Company::key(), company.clone());
                match draft.design().get(Company::key()) {
                    Some(_) => draft.replace(object),
                    None => draft.add(object),
                }
            }
        }
    }
}

impl World {
    fn plan(&self, author: Author, command: &Command) -> Result<Changeset, Refusal> {
        let mut draft = Draft::new(self);
        command.draft(author, &mut draft)?;
        let changeset = draft.check()?;
        // An importer describes a railway that has been paid for.
        let is_limited = self.design.company().capital.is_some() && author != Author::SCENARIO;
        let (cost, balance) = (changeset.cost, self.balance());
        if is_limited && cost > balance.max(Money(0)) {
            return Err(Refusal::TooDear { cost, balance });
        }
        Ok(changeset)
    }

    /// Plans a command and applies it. A refused command changes nothing.
    pub fn execute(&mut self, author: Author, command: &Command) -> Result<(), Refusal> {
        let changeset = self.plan(author, command)?;
        match command {
            Command::Undo => self.history.turn(author, Direction::Undo),
            Command::Redo => self.history.turn(author, Direction::Redo),
            // How an importer came by a world is no part of it.
            _ if author == Author::SCENARIO => {}
            _ => self.history.push(author, changeset.changes.values().cloned().collect()),
        }
        self.apply(changeset);
        Ok(())
    }

    /// How many of their edits a player could undo, and how many redo, if nothing is in the way.
    pub fn undo_steps(&self, author: Author) -> (usize, usize) {
        self.history.depths(author)
    }

    /// Adds objects, whoever made them, through the checks that any command meets. It is
    /// for making a world, never for playing one: no other peer would know of it.
    pub fn rebuild(&mut self, objects: Vec<Object>) -> Result<(), Refusal> {
        self.add_all(objects, false)
    }

    /// The same for a stored world's objects, which meet only the checks that keep the step safe.
    pub(crate) fn reload(&mut self, objects: Vec<Object>) -> Result<(), Refusal> {
        self.add_all(objects, true)
    }

    fn add_all(&mut self, objects: Vec<Object>, is_loading: bool) -> Result<(), Refusal> {
        let mut draft = Draft { is_loading, ..Draft::new(self) };
        objects.into_iter().try_for_each(|object| draft.add(object))?;
        let changeset = draft.check()?;
        self.apply(changeset);
        Ok(())
    }
}

//! Commands: the only way to change the design.
//!
//! Planning turns a command into a changeset, or a reason, and changes nothing. Applying a
//! changeset cannot fail.

mod apply;
mod draft;
mod refusal;
mod running_checks;
mod timetable_checks;
mod track_checks;

use serde::{Deserialize, Serialize};

pub use refusal::Refusal;

use self::draft::{Changeset, Draft};
use crate::design::{Node, Object, ObjectId, Piece, ScheduleSlot, Train};
use crate::key::{Author, Key, author_and_counter};
use crate::units::KmPerHour;
use crate::{Position, World, limits};

/// One finished edit. All of it happens, or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Command {
    /// The one table of commands: what each asks to change.
    fn draft(&self, author: Author, draft: &mut Draft<'_>) -> Result<(), Refusal> {
        let counted = |count: usize| match count {
            0 => Err(Refusal::Empty),
            1..=limits::COMMAND_OBJECTS => Ok(()),
            _ => Err(Refusal::TooLarge(count)),
        };
        match self {
            Self::Build(objects) => {
                counted(objects.len())?;
                objects.iter().try_for_each(|object| {
                    let owner = author_and_counter(object.id().key);
                    if owner.map_or(Author::SCENARIO, |(owner, _)| owner) != author {
                        return Err(Refusal::ForeignKey(object.id()));
                    }
                    draft.add(object.clone())
                })
            }
            Self::Replace(objects) => {
                counted(objects.len())?;
                objects.iter().try_for_each(|object| draft.replace(object.clone()))
            }
            Self::Remove(ids) => {
                counted(ids.len())?;
                ids.iter().try_for_each(|&id| draft.remove(id))
            }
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
        }
    }
}

impl World {
    fn plan(&self, author: Author, command: &Command) -> Result<Changeset, Refusal> {
        let mut draft = Draft::new(self);
        command.draft(author, &mut draft)?;
        draft.check()
    }

    /// Plans a command and applies it. A refused command changes nothing.
    pub fn execute(&mut self, author: Author, command: &Command) -> Result<(), Refusal> {
        let changeset = self.plan(author, command)?;
        self.apply(changeset);
        Ok(())
    }

    /// Adds stored objects, whoever made them, through the checks that any command meets.
    pub(crate) fn rebuild(&mut self, objects: Vec<Object>) -> Result<(), Refusal> {
        let mut draft = Draft::new(self);
        objects.into_iter().try_for_each(|object| draft.add(object))?;
        let changeset = draft.check()?;
        self.apply(changeset);
        Ok(())
    }
}

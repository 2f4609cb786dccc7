//! The one table of what each command asks to change.

use super::draft::Draft;
use super::spread;
use crate::commands::{Command, Direction, Instruction, Refusal};
use crate::design::{Company, Kind, Object, ObjectId, Train};
use crate::key::{Author, Key, author_and_counter};
use crate::limits;
use crate::units::Tick;

impl Command {
    pub(super) fn instruction(&self) -> Option<(Key<Train>, Instruction)> {
        if let Self::Instruct(train, it) = *self { Some((train, it)) } else { None }
    }

    /// Puts the changes that it asks for into a draft.
    pub(super) fn draft(&self, author: Author, draft: &mut Draft<'_>) -> Result<(), Refusal> {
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
            Self::Undo => draft.turn(author, Direction::Undo),
            Self::Redo => draft.turn(author, Direction::Redo),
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
            &Self::Instruct(key, instruction) => {
                let (design, now) = (draft.design(), draft.world.tick);
                let train = design.get(key).ok_or(Refusal::Missing(key.into()))?;
                if instruction == Instruction::SendToDepot && design.count(Kind::Depot) == 0 {
                    let why = "there is no depot to send it to".to_owned();
                    return Err(Refusal::Invalid(key.into(), why));
                }
                match train.held_until > now {
                    true => draft.edit(key, |train| train.held_until = Tick(0)),
                    false => Ok(()),
                }
            }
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

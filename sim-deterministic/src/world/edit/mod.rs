//! Applying commands to a world.
//!
//! `commands` turns one into a `draft` of the design as it would be. The draft passes the four sets
//! of checks and is given its `cost`, which makes it a changeset, or else it is refused and nothing
//! has changed. `commit` takes in a changeset and cannot fail.

mod commands;
mod commit;
mod cost;
mod draft;
mod editing_checks;
mod running_checks;
mod spread;
mod timetable_checks;
mod track_checks;
mod verdict;

pub(crate) use timetable_checks::check_stock;

use self::draft::{Changeset, Draft};
use super::World;
use crate::commands::{Command, Direction, Refusal};
use crate::design::Object;
use crate::key::Author;
use crate::units::Money;

impl World {
    fn plan(&self, author: Author, command: &Command) -> Result<Changeset, Refusal> {
        let mut draft = Draft::new(self);
        command.draft(author, &mut draft)?;
        let changeset = draft.check()?;
        // An importer describes a railway that has been paid for.
        let is_limited = self.design.company().capital.is_some() && author != Author::SCENARIO;
        let (cost, balance) = (changeset.cost, self.funds());
        if is_limited && cost > balance.max(Money(0)) {
            return Err(Refusal::TooDear { cost, balance });
        }
        Ok(changeset)
    }

    /// Plans a command and applies it. A refused command changes nothing.
    pub fn apply(&mut self, author: Author, command: &Command) -> Result<(), Refusal> {
        let changeset = self.plan(author, command)?;
        if matches!(command, Command::Undo) {
            self.history.turn(author, Direction::Undo);
        } else if matches!(command, Command::Redo) {
            self.history.turn(author, Direction::Redo);
        } else if author != Author::SCENARIO {
            // How an importer came by a world is no part of it.
            self.history.push(author, changeset.changes.values().cloned().collect());
        }
        self.commit(changeset);
        Ok(())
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
        self.commit(changeset);
        Ok(())
    }
}

//! Applying commands to a world.
//!
//! `commands` turns one into a `draft` of the design as it would be. The draft passes the five sets
//! of checks and is given its `cost`, which makes it a changeset, or else it is refused and nothing
//! has changed. `commit` takes in a changeset and cannot fail.

mod commands;
mod commit;
mod company_checks;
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
use crate::commands::{Change, Command, Direction, Instruction, Refusal, Step, WriteOff};
use crate::design::{Company, Object, Train};
use crate::key::{Author, Key};
use crate::units::{Money, Permille, Seconds};

impl World {
    /// When an edit counts as made and what it loses by selling, unless nothing can be lost.
    fn sale(
        &self,
        author: Author,
        turn: Option<Direction>,
        cost: Money,
    ) -> Option<(Seconds, WriteOff)> {
        let (economy, now) = (self.design.company().economy, self.tick.second());
        let is_lossy = economy.resale < Permille(1000) || economy.depreciation > Permille(0);
        let afresh =
            || is_lossy.then(|| (now, self.passengers.write_off(cost, self.asset_value, economy)));
        turn.and_then(|turn| self.history.reversal(author, turn, now)).or_else(afresh)
    }

    /// Checks that a player can pay for an edit, and enters it in the history and the accounts.
    /// Gives any instruction that goes with it.
    fn charge(
        &mut self,
        author: Author,
        command: &Command,
        changeset: &Changeset,
    ) -> Result<Option<(Key<Train>, Instruction)>, Refusal> {
        let turn = [(Command::Undo, Direction::Undo), (Command::Redo, Direction::Redo)];
        let turn = turn.into_iter().find(|it| it.0 == *command).map(|it| it.1);
        let (company, sale) = (self.design.company(), self.sale(author, turn, changeset.cost));
        let loan = |change: &Change| {
            change.after.as_ref().and_then(Object::record).map_or(Money(0), |it: &Company| it.loan)
        };
        let borrowed = changeset
            .changes
            .get(&Company::key().into())
            .map_or(Money(0), |it| loan(it) - company.loan);
        let lost = sale.unwrap_or_default().1;
        let (cost, balance) = (changeset.cost + lost.unrefunded - borrowed, self.funds());
        if company.capital.is_some() && cost > balance.max(Money(0)) {
            return Err(Refusal::TooDear { cost, balance });
        }
        let sums = [changeset.cost, borrowed, self.asset_value + changeset.cost];
        self.passengers.settle(sums, lost, (company, self.tick.second()));
        if let Some(turn) = turn {
            return Ok(self.history.turn(author, turn, sale));
        }
        let (changes, instruction) =
            (changeset.changes.values().cloned().collect(), command.instruction());
        self.history.push(author, Step { changes, is_undone: false, instruction, sale });
        Ok(instruction)
    }

    /// Plans a command and applies it. A refused command changes nothing.
    pub fn apply(&mut self, author: Author, command: &Command) -> Result<(), Refusal> {
        let mut draft = Draft::new(self);
        command.draft(author, &mut draft)?;
        let changeset = draft.check()?;
        // An importer describes a railway that has been paid for, and how it came by it is no part of it.
        let instruction = match author == Author::SCENARIO {
            true => command.instruction(),
            false => self.charge(author, command, &changeset)?,
        };
        self.commit(changeset);
        let slot = |(train, it): (Key<_>, _)| Some((self.design.trains.slot(train.raw())?, it));
        match instruction.and_then(slot) {
            Some((train, it)) if matches!(command, Command::Undo) => self.countermand(train, it),
            Some((train, it)) => self.instruct(train, it),
            None => {}
        }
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

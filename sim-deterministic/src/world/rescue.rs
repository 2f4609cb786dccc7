//! Giving a train an instruction, taking one back, and hauling a train away.

use hashes::{PAGE, Slot};

use super::World;
use crate::commands::Instruction;
use crate::duty::{Job, Place};
use crate::motion::Regime;
use crate::units::{Length, Speed, Tick};

impl World {
    /// It takes the place of any that the train has yet to carry out.
    pub(super) fn instruct(&mut self, train: Slot, instruction: Instruction) {
        let is_reset = instruction == Instruction::ResetLateness;
        if is_reset {
            self.end_recall(train);
        }
        self.duties[train].instruction = Some(instruction);
        // A late train that is moving first takes its passengers on to their stop.
        if !is_reset || self.anchors[train].regime == Regime::Standing {
            self.drop_path(train);
        }
        self.rouse(train);
    }

    /// A stop that has been skipped, or a reversal that has been made, is past taking back.
    pub(super) fn countermand(&mut self, train: Slot, instruction: Instruction) {
        self.duties[train].instruction.take_if(|pending| *pending == instruction);
        if instruction == Instruction::SendToDepot {
            self.end_recall(train);
        }
    }

    fn end_recall(&mut self, train: Slot) {
        if self.duties[train].recalled.take().is_some() {
            self.drop_path(train);
            self.reschedule(train);
        }
    }

    /// Takes a recalled train off the track and into its depot, unless it has just got under way.
    pub(super) fn haul(&mut self, train: Slot, beat: Tick) {
        let Some(Job::Stable(depot, _)) = self.duties[train].job else { return };
        if self.duties[train].place != Place::OnTrack
            || self.anchors[train].regime != Regime::Standing
            || self.units(train).next().is_some()
            || self.design.get(depot).is_none()
        {
            return;
        }
        self.interlocking.lift(train, &self.design);
        let (key, duty) = (self.key(train), &mut self.duties[train]);
        (duty.place, duty.pace, duty.denial) = (Place::Stored(depot), Speed::ZERO, None);
        duty.recalled = Some(beat.second());
        self.caches[train.index() / PAGE].stabled.push(key);
        self.stand(train, Length::ZERO, beat);
    }
}

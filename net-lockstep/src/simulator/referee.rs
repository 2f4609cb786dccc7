//! What must hold of every game, whatever the network does.

use std::collections::BTreeMap;

use super::actor::{Actor, Applied};
use crate::codec::{self, DATAGRAM};
use crate::epoch::EpochId;
use crate::{Frame, MemberId, Roster};

#[derive(Default)]
pub(crate) struct Referee {
    violations: Vec<String>,
    ids: BTreeMap<usize, MemberId>,
    /// An actor whose packets are tampered with, so that its commands may say anything.
    pub(super) liar: Option<usize>,
    /// The frames and the history with which each epoch was first entered.
    entries: BTreeMap<EpochId, (u64, [u8; 8])>,
    /// The history after each frame that a player decided in each epoch.
    histories: BTreeMap<(EpochId, u64), [u8; 8]>,
    /// The commands that any player has seen take effect in each epoch.
    confirmed: BTreeMap<EpochId, Applied>,
    /// Each player that went on from an epoch, and the commands that it had run by then.
    exits: Vec<(EpochId, usize, Applied)>,
}

impl Referee {
    pub(super) fn knows(&mut self, actor: &Actor) {
        self.ids.extend(actor.id().map(|id| (actor.place, id)));
    }

    /// Each command is its author's own, and the next of them.
    pub(super) fn runs(&mut self, actor: &Actor, frame: &Frame) {
        let (place, mut applied) = (actor.place, actor.state.applied.clone());
        if frame.number != actor.state.frames {
            self.violations.push(format!("peer {place} ran frame {} out of turn", frame.number));
        }
        let liar = self.liar.and_then(|liar| self.ids.get(&liar));
        for (id, command) in frame.commands.iter().filter(|(id, _)| Some(id) != liar) {
            let claim = codec::decode::<(usize, u32), DATAGRAM>(command);
            let Some((author, number)) = claim.filter(|(it, _)| self.ids.get(it) == Some(id))
            else {
                self.violations.push(format!("peer {place} ran a command forged for {id:?}"));
                continue;
            };
            let next = applied.entry(author).or_default();
            if number != *next && self.liar.is_none() {
                self.violations.push(format!(
                    "peer {place} ran command {number} of peer {author} in place of {next}"
                ));
            }
            *next += 1;
        }
    }

    /// Players decide the same frames.
    pub(super) fn decided(&mut self, actor: &Actor) {
        let (epoch, state) = (actor.roster.epoch, &actor.state);
        if *self.histories.entry((epoch, state.frames)).or_insert(state.history) != state.history {
            let (place, frames) = (actor.place, state.frames);
            self.violations.push(format!("peer {place} has different frames by frame {frames}"));
        }
        let confirmed = self.confirmed.entry(epoch).or_default();
        for (&author, &count) in &state.applied {
            let known = confirmed.entry(author).or_default();
            *known = count.max(*known);
        }
    }

    /// Whoever is in one epoch has run the same frames before it.
    pub(super) fn enters(&mut self, actor: &Actor, roster: &Roster) {
        let (place, state) = (actor.place, &actor.state);
        let entry = (state.frames, state.history);
        if *self.entries.entry(roster.epoch).or_insert(entry) != entry {
            let frames = state.frames;
            self.violations.push(format!("peer {place} has different frames by frame {frames}"));
        }
        if actor.is_seated() && state.frames < actor.until {
            self.exits.push((actor.roster.epoch, place, state.applied.clone()));
        }
    }

    pub(super) fn forgery(&self) -> Option<&String> {
        self.violations.iter().find(|violation| violation.contains("forged"))
    }

    /// The first violation. A command that took effect anywhere, even on a peer that then crashed
    /// or was cut off, must be in the game of every player who went on.
    pub(crate) fn verdict(&self) -> Result<(), String> {
        let lost = self.exits.iter().find_map(|(epoch, place, applied)| {
            let mut confirmed = self.confirmed.get(epoch)?.iter();
            let (author, _) =
                confirmed.find(|(author, count)| applied.get(author).unwrap_or(&0) < count)?;
            Some(format!("peer {place} lost a confirmed command of peer {author}"))
        });
        self.violations.first().cloned().or(lost).map_or(Ok(()), Err)
    }
}

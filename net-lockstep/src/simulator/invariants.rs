//! What must hold of every game, whatever the network does. Nodes report each frame and epoch here,
//! and a test asks for the verdict at its end.

use std::collections::{BTreeMap, BTreeSet};

use super::node::{Applied, Node};
use crate::codec::{self, DATAGRAM};
use crate::epoch::EpochId;
use crate::{Frame, MemberId, Roster};

#[derive(Default)]
pub(crate) struct InvariantChecker {
    violations: Vec<String>,
    /// One who came into one side of a split game may get another id in the other.
    ids: BTreeSet<(usize, MemberId)>,
    /// Every epoch that each node has been in.
    rosters: BTreeMap<usize, BTreeSet<EpochId>>,
    /// A node whose packets are tampered with, so that its commands may say anything.
    pub(super) tamperer: Option<usize>,
    /// The frames and the history with which each epoch was first entered.
    entries: BTreeMap<EpochId, (u64, [u8; 8])>,
    /// The history after each frame that a player decided in each epoch.
    histories: BTreeMap<(EpochId, u64), [u8; 8]>,
    /// The commands that any player has seen take effect in each epoch.
    confirmed: BTreeMap<EpochId, Applied>,
    /// Each player that went on from an epoch, and the commands that it had run by then.
    exits: Vec<(EpochId, usize, Applied)>,
}

impl InvariantChecker {
    pub(super) fn knows(&mut self, node: &Node) {
        self.ids.extend(node.id().map(|id| (node.place, id)));
        self.rosters.entry(node.place).or_default().insert(node.roster.epoch);
    }

    /// Whether two have ever been in one epoch, and so know where to look for each other.
    pub(super) fn have_met(&self, one: &Node, other: &Node) -> bool {
        let epochs = self.rosters.get(&one.place).zip(self.rosters.get(&other.place));
        epochs.is_some_and(|(ours, theirs)| !ours.is_disjoint(theirs))
    }

    /// Each command is its author's own, and the next of them.
    pub(super) fn runs(&mut self, node: &Node, frame: &Frame) {
        let (place, mut applied) = (node.place, node.state.applied.clone());
        if frame.number != node.state.frames {
            self.violations.push(format!("peer {place} ran frame {} out of turn", frame.number));
        }
        let is_honest = |id| self.tamperer.is_none_or(|it| !self.ids.contains(&(it, id)));
        for (id, command) in frame.commands.iter().filter(|(id, _)| is_honest(*id)) {
            let claim = codec::decode::<(usize, u32), DATAGRAM>(command);
            let Some((author, number)) = claim.filter(|&(it, _)| self.ids.contains(&(it, *id)))
            else {
                self.violations.push(format!("peer {place} ran a command forged for {id:?}"));
                continue;
            };
            let next = applied.entry(author).or_default();
            if number != *next && self.tamperer.is_none() {
                self.violations.push(format!(
                    "peer {place} ran command {number} of peer {author} in place of {next}"
                ));
            }
            *next += 1;
        }
    }

    /// Players decide the same frames.
    pub(super) fn decided(&mut self, node: &Node) {
        let (epoch, state) = (node.roster.epoch, &node.state);
        if *self.histories.entry((epoch, state.frames)).or_insert(state.history) != state.history {
            let (place, frames) = (node.place, state.frames);
            self.violations.push(format!("peer {place} has different frames by frame {frames}"));
        }
        let confirmed = self.confirmed.entry(epoch).or_default();
        for (&author, &count) in &state.applied {
            let known = confirmed.entry(author).or_default();
            *known = count.max(*known);
        }
    }

    /// Whoever is in one epoch has run the same frames before it.
    pub(super) fn enters(&mut self, node: &Node, roster: &Roster) {
        let (place, state) = (node.place, &node.state);
        let entry = (state.frames, state.history);
        if *self.entries.entry(roster.epoch).or_insert(entry) != entry {
            let frames = state.frames;
            self.violations.push(format!("peer {place} has different frames by frame {frames}"));
        }
        if node.is_seated() && state.frames < node.until {
            self.exits.push((node.roster.epoch, place, state.applied.clone()));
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

//! What comes back to the editor from the game.

use std::collections::BTreeMap;

use editor_predictor::Gesture;
use sim_deterministic::{Command, Refusal};

use super::Viewer;

/// A command that has been run, and why it was refused if it was.
pub(super) type Tried = (Command, Option<Refusal>);

#[derive(Default)]
pub(crate) struct CommandResults {
    /// This player's commands that have been run. The snapshot already shows what they did.
    pub(crate) tried: Vec<Tried>,
    pub(crate) unsent: Vec<(Command, String)>,
    /// The latest of each other player.
    pub(super) gestures: BTreeMap<String, Option<Gesture>>,
}

impl CommandResults {
    pub(super) fn take_from(&mut self, mailbox: &mut Self) {
        self.tried.append(&mut mailbox.tried);
        self.unsent.append(&mut mailbox.unsent);
        self.gestures.append(&mut mailbox.gestures);
    }
}

impl Viewer {
    /// What those who are still in the game are doing on the map.
    pub(crate) fn gestures(&self) -> impl Iterator<Item = (&String, &Gesture)> {
        let members = self.status.iter().flat_map(|status| &status.members);
        members.filter_map(|it| {
            Some((&it.name, self.command_results.gestures.get(&it.name)?.as_ref()?))
        })
    }
}

//! What comes back to the editor from the game.

use std::collections::BTreeMap;

use editor_predictor::Gesture;
use sim_deterministic::{Command, Refusal};

use super::Viewer;

#[derive(Default)]
pub(crate) struct Echoes {
    /// This player's commands that have come round. The sight already shows what they did.
    pub(crate) tried: Vec<(Command, Option<Refusal>)>,
    pub(crate) unsent: Vec<(Command, String)>,
    /// The latest of each other player.
    pub(super) gestures: BTreeMap<String, Option<Gesture>>,
}

impl Echoes {
    pub(super) fn take_from(&mut self, news: &mut Self) {
        self.tried.append(&mut news.tried);
        self.unsent.append(&mut news.unsent);
        self.gestures.append(&mut news.gestures);
    }
}

impl Viewer {
    /// What those who are still in the game are doing on the map.
    pub(crate) fn gestures(&self) -> impl Iterator<Item = (&String, &Gesture)> {
        let members = self.status.iter().flat_map(|status| &status.members);
        members.filter_map(|it| Some((&it.name, self.echoes.gestures.get(&it.name)?.as_ref()?)))
    }
}

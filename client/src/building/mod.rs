//! Editing the railway in the window: the editor, and what joins it to a session and a map.
//!
//! `input` turns the pointer and keys into the editor's events. Its commands go to the viewer, and
//! their results come back from there. `blueprints` are the layouts that the player has saved.

mod blueprints;
mod input;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use basemap::Mercator;
use editor_predictor::{Editor, Gesture, IndexedWorld, Obstruction, Settings, Sketch, ToolKind};
use game_loop::{Order, Role};
use sim_deterministic::design::{Kind, ObjectId};
use sim_deterministic::{Author, World};

pub(crate) use self::blueprints::{Blueprint, Blueprints, MOST_LETTERS};
pub(crate) use self::input::TOOLS;
use crate::ground::Ground;
use crate::viewer::{ViewSnapshot, Viewer};

/// All that is drawn of edits, this player's and the others'.
#[derive(Default)]
pub(crate) struct Edits {
    pub(crate) flying: Sketch,
    pub(crate) waiting: Sketch,
    pub(crate) preview: Sketch,
    pub(crate) is_faulty: bool,
    pub(crate) highlights: Sketch,
    pub(crate) others: Vec<(String, Gesture)>,
    pub(crate) hidden: Arc<BTreeSet<ObjectId>>,
}

/// The window's one way to change the design.
pub(crate) struct Building {
    pub(crate) editor: Editor,
    pub(crate) blueprints: Blueprints,
    /// Whether this player can edit, which neither a spectator nor a recording can.
    pub(crate) may_build: bool,
    /// Where the pointer is, if it is on the map.
    pub(crate) pointer: Option<egui::Pos2>,
    is_pressed: bool,
    /// The edition of the ground that the editor's land is from.
    edition: Option<u64>,
    shown: Option<Gesture>,
}

impl Default for Building {
    fn default() -> Self {
        Self::new(None)
    }
}

/// Whether a train may have left what an edit waits for. Only of those in view is the path known.
fn may_be_clear(snapshot: &ViewSnapshot, Obstruction { object, train }: Obstruction) -> bool {
    let Some(place) = snapshot.railway.train_place(train) else { return true };
    let summary = snapshot.summary(place);
    match (object.kind(), snapshot.visible_train(place)) {
        (Kind::Piece, Some(near)) => {
            let track = object.key().and_then(|piece| snapshot.railway.tracks.place(piece));
            snapshot.steps[near.path.clone()].iter().all(|step| Some(step.track) != track)
        }
        (Kind::Depot, _) => summary.depot != object.key(),
        (Kind::Stock, _) => summary.depot.is_some(),
        _ => summary.depot.is_some() || summary.standstill.is_none(),
    }
}

impl Building {
    /// `blueprints` is the folder that those are kept in.
    pub(crate) fn new(blueprints: Option<PathBuf>) -> Self {
        let mut editor =
            Editor::new(Arc::new(IndexedWorld::of(World::default())), Author::SCENARIO);
        editor.set_stock(authoring::stock::builders_stock());
        Self {
            editor,
            blueprints: Blueprints(blueprints),
            may_build: false,
            pointer: None,
            is_pressed: false,
            edition: None,
            shown: None,
        }
    }

    pub(crate) fn has_tool(&self) -> bool {
        self.editor.tool() != ToolKind::Look
    }

    /// Takes in the world, the fate of this player's edits, and the map.
    pub(crate) fn listen(&mut self, session: &mut Viewer, ground: &Ground) {
        let Some((snapshot, status)) = session.snapshot.as_ref().zip(session.status.as_ref())
        else {
            return self.may_build = false;
        };
        let is_watching = status.members.iter().any(|it| it.is_you && it.role == Role::Spectator);
        self.may_build = session.timeline.is_none() && !is_watching;
        if !self.may_build && self.has_tool() {
            self.editor.choose(ToolKind::Look);
        }
        let (survey, command_results) = (&snapshot.railway.survey, &mut session.command_results);
        self.editor.update(survey, status.author, &std::mem::take(&mut command_results.tried));
        command_results
            .unsent
            .drain(..)
            .for_each(|(command, why)| self.editor.unsent(&command, &why));
        self.editor
            .keep_up(snapshot.tick, snapshot.finance.balance, |it| may_be_clear(snapshot, it));
        let units = crate::settings::Settings::in_force().units;
        self.editor.configure(Settings { units, ..self.editor.settings() });
        if self.edition.replace(ground.edition) != Some(ground.edition) {
            self.editor.set_land(ground.land());
        }
    }

    /// Passes on what the editor has to send and to say. Says whether there was anything.
    pub(crate) fn speak(&mut self, session: &mut Viewer) -> bool {
        let (commands, complaints) = (self.editor.take_commands(), self.editor.take_complaints());
        let has_mailbox = !commands.is_empty() || !complaints.is_empty();
        for command in commands {
            match self.may_build {
                true => session.order(Order::Edit(command)),
                false => self.editor.unsent(&command, "you are only watching"),
            }
        }
        complaints.iter().for_each(|complaint| session.note(complaint));
        let gesture = self.editor.gesture().filter(|_| session.is_shared());
        if gesture != self.shown {
            session
                .order(Order::Gesture(gesture.as_ref().map(Gesture::encode).unwrap_or_default()));
            self.shown = gesture;
        }
        has_mailbox
    }

    /// The other players' names, with where they point.
    pub(crate) fn pointers(session: &Viewer) -> impl Iterator<Item = (&String, Mercator)> {
        session.gestures().map(|(name, gesture)| (name, gesture.at))
    }

    pub(crate) fn edits(&self, session: &Viewer) -> Edits {
        let (preview, flying) = (self.editor.preview(), self.editor.flying());
        Edits {
            hidden: Arc::new(&preview.sketch.hidden | &flying.hidden),
            flying: flying.clone(),
            waiting: self.editor.waiting().clone(),
            preview: preview.sketch.clone(),
            is_faulty: preview.fault.is_some(),
            highlights: self.editor.highlights(),
            others: session.gestures().map(|(name, it)| (name.clone(), it.clone())).collect(),
        }
    }
}

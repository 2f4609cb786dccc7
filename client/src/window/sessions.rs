//! Going from one session to the next, and keeping how each was shown.

use basemap::Layers;

use super::app::App;
use super::saving::Saving;
use super::{Bookmark, Launched};
use crate::Start;
use crate::building::Building;
use crate::focus::Focus;
use crate::viewer::CRASHED;

/// A session that takes over once it has something to show. Until then the other goes on.
pub(super) struct Pending {
    pub(super) launched: Launched,
    /// Whether its world is the one that is being looked at.
    is_in_view: bool,
    /// Whether it goes on with the present session's world, and so with its file.
    carries_on: bool,
    is_tutorial: bool,
}

impl App<'_> {
    pub(super) fn start(&mut self, start: Start) {
        let carries_on = matches!(start, Start::Host(..));
        let is_tutorial = matches!(start, Start::Tutorial(_));
        let is_in_view = carries_on || matches!(start, Start::Alone(_));
        match self.launcher.start(start) {
            Ok(mut launched) => {
                launched.session.layers.take_if(|_| is_in_view);
                launched.session.connect(&self.scene_builder.ground.waker);
                self.panels.start.is_open |= !is_in_view;
                self.pending = Some(Pending { launched, is_in_view, carries_on, is_tutorial });
            }
            Err(why) => self.refuse(why),
        }
    }

    fn take_over(&mut self, Pending { launched, is_in_view, carries_on, is_tutorial }: Pending) {
        let Launched { mut session, aim, has_own_map, notes, keeper } = launched;
        self.session.is_dismissed = true;
        session.began_unsaved |= carries_on && self.session.began_unsaved;
        notes.iter().for_each(|note| session.note(note));
        (self.session, self.keeper, self.marked) = (session, keeper, None);
        (self.aim, self.focus) = ((!is_in_view).then_some(aim), Focus::default());
        if has_own_map {
            self.scene_builder.ground.look.layers = Layers::default();
        }
        if !carries_on {
            self.saving = Saving::default();
        }
        self.panels.greet(&self.session);
        self.panels.tutorial = is_tutorial.then(Default::default);
        self.building = Building::new(self.launcher.blueprints());
        (self.is_first, self.panels.start.is_open) = (false, false);
        self.offer_the_past(false);
    }

    /// With `should_show`, play that was cut short opens the start screen.
    pub(super) fn offer_the_past(&mut self, should_show: bool) {
        let mut past = self.launcher.past();
        // Once the player has chosen a world, the way to go on with it is Back.
        past.last_game.take_if(|_| !self.is_first);
        self.panels.start.offer(past, should_show);
    }

    /// Takes up the archives that go with a session's world, once it has one.
    fn lay_the_ground(&mut self) {
        let Some(snapshot) = &self.session.snapshot else { return };
        let Some(mut layers) = self.session.layers.take() else { return };
        if layers == Layers::default() {
            layers = self.launcher.layers_under(snapshot.railway.survey.world());
        }
        match self.scene_builder.ground.bring(layers.clone()) {
            Ok(()) => self.brought = layers,
            Err(error) => self.warn(&error.to_string()),
        }
    }

    pub(super) fn listen_to_sessions(&mut self) {
        self.pending.iter_mut().for_each(|pending| pending.launched.session.listen());
        let is_ready = |Pending { launched, .. }: &mut Pending| {
            launched.session.snapshot.is_some() || launched.session.ending.is_some()
        };
        if let Some(pending) = self.pending.take_if(is_ready) {
            match pending.launched.session.ending.clone() {
                Some(Err(why)) => self.refuse(why),
                _ => self.take_over(pending),
            }
        }
        self.session.listen();
        self.lay_the_ground();
        match self.session.ending.take() {
            Some(ending) if self.is_first => {
                (self.should_close, self.has_crashed) =
                    (true, ending.is_err_and(|it| it == CRASHED));
            }
            Some(ending) => {
                self.offer_the_past(ending.is_err());
                self.refuse(ending.err().unwrap_or_else(|| "The game has ended.".to_owned()));
            }
            None => {}
        }
    }

    /// Tells the session's keeper how things stand, if that has changed.
    pub(super) fn mark(&mut self) {
        if self.session.snapshot.is_none() || self.aim.is_some() {
            return;
        }
        let bookmark = Bookmark {
            title: self.session.title.clone(),
            file: self.saving.path(&self.session),
            is_saved: !self.saving.is_needed(&self.session),
            layers: self.scene_builder.ground.look.layers.clone().or(self.brought.clone()),
            center: self.camera.view.center.degrees(),
            zoom: self.camera.view.zoom,
        };
        if self.marked.as_ref() != Some(&bookmark) {
            self.keeper.mark(self.marked.insert(bookmark));
        }
    }
}

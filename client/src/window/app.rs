//! One frame of the window, with no SDL and no Vulkan in it.

use std::time::Instant;

use egui::{Id, Key, Modifiers, Sense, Ui};

use super::pointer_state::PointerState;
use super::saving::{Saving, keeps_everything};
use super::{Launcher, Opening};
use crate::building::Building;
use crate::camera::Camera;
use crate::focus::Focus;
use crate::panels::{
    Answer, PanelContext, PanelRequest, Panels, apply_theme, ask, show_toolbar, speed_name,
};
use crate::picture::{Draft, SceneBuilder, SceneInput};
use crate::railway::Bounds;
use crate::viewer::{CRASHED, Interest, Viewer};
use crate::{Start, Viewpoint};
use game_loop::session::HostOptions;

pub(super) struct App<'a> {
    pub(super) scene_builder: SceneBuilder,
    pub(super) camera: Camera,
    pub(super) session: Viewer,
    pub(super) should_close: bool,
    /// Whether it closes because its simulation panicked.
    pub(super) has_crashed: bool,
    launcher: &'a mut dyn Launcher,
    /// The session that takes over once it has something to show. Until then the other goes on.
    pending: Option<(Viewer, Option<Viewpoint>)>,
    /// Whether the session is the one that the window was opened for, which closes it by ending.
    pub(super) is_first: bool,
    /// Where to look once there is a railway.
    aim: Option<Viewpoint>,
    /// How to host the copy of the world that has been asked for.
    hosting: Option<HostOptions>,
    pub(super) panels: Panels,
    focus: Focus,
    pointer_state: PointerState,
    saving: Saving,
    /// What would lose unsaved work, and whether the player is still to say what to do.
    held: Option<(PanelRequest, bool)>,
    /// Whether the pending session goes on with this one's world.
    carries_on: bool,
    pub(super) building: Building,
}

impl<'a> App<'a> {
    pub(super) fn new(
        Opening { session, ground, aim, shows_start_screen }: Opening,
        launcher: &'a mut dyn Launcher,
    ) -> Self {
        session.connect(&ground.waker);
        let (scene_builder, mut panels) = (SceneBuilder::new(ground), Panels::default());
        apply_theme(&scene_builder.context);
        panels.start.is_open = shows_start_screen;
        panels.start.offer(launcher.unfinished(), !session.is_shared());
        panels.greet(&session);
        let (camera, focus, pointer_state) = Default::default();
        Self {
            scene_builder,
            camera,
            session,
            should_close: false,
            has_crashed: false,
            launcher,
            pending: None,
            is_first: true,
            aim: Some(aim),
            hosting: None,
            panels,
            focus,
            pointer_state,
            saving: Saving::default(),
            held: None,
            carries_on: false,
            building: Building::default(),
        }
    }

    pub(super) fn selected(&self) -> Option<String> {
        self.session.snapshot.as_ref()?.railway.name(self.focus.selected?)
    }

    pub(super) fn title(&self) -> String {
        let pace = self.session.status.as_ref().zip(self.session.snapshot.as_ref()).map(
            |(status, snapshot)| match status.is_paused {
                true => format!("paused at {}", snapshot.railway.words().weekly(snapshot.tick)),
                false => speed_name(status.speed),
            },
        );
        let subject = match (&self.held, self.panels.editors.title()) {
            (Some((_, true)), _) => Some("Save your changes?".to_owned()),
            (_, editor) => {
                self.panels.start.title().or(editor).map(str::to_owned).or_else(|| self.selected())
            }
        };
        let mark = if self.saving.is_needed(&self.session) { "*" } else { "" };
        let parts = [
            subject,
            Some(format!("{mark}{}", self.session.title)),
            pace,
            Some("Interlock".to_owned()),
        ];
        sim_deterministic::escape::printable(
            &parts.into_iter().flatten().collect::<Vec<_>>().join(" - "),
        )
    }

    fn refuse(&mut self, why: String) {
        (self.panels.start.is_open, self.panels.start.fault) = (true, Some(why));
    }

    /// Does what is asked, unless that would lose work.
    pub(super) fn grant(&mut self, request: PanelRequest) {
        let leaves = matches!(request, PanelRequest::Quit | PanelRequest::Start(_))
            && !matches!(request, PanelRequest::Start(Start::Host(..)));
        match leaves && (self.saving.is_writing() || self.saving.is_needed(&self.session)) {
            true => self.held = Some((request, !self.saving.is_writing())),
            false => self.carry_out(request),
        }
        self.scene_builder.ground.waker.wake();
    }

    fn save(&mut self) {
        match self.saving.path(&self.session) {
            Some(path) => self.carry_out(PanelRequest::Save(path)),
            None => self.panels.start.ask_where_to_save(),
        }
    }

    /// Asks before work is lost, and goes on with what was held once it is safe.
    fn keep_work(&mut self, ui: &Ui) {
        match self.saving.listen(&self.session, ui) {
            Some(Ok(path)) => {
                self.panels.start.is_open = false;
                if keeps_everything(&path) {
                    self.session.note(&format!("Saved as {}", path.display()));
                    self.session.title = path.file_name().unwrap_or_default().display().to_string();
                    self.held.take().into_iter().for_each(|(request, _)| self.carry_out(request));
                } else {
                    let path = path.display();
                    self.session.note(&format!(
                        "Wrote the design as {path}. Only a .ilk file keeps everything."
                    ));
                    self.held.take().into_iter().for_each(|(request, _)| self.grant(request));
                }
            }
            Some(Err(why)) => {
                self.panels.start.ask_where_to_save();
                self.refuse(why);
            }
            None => {}
        }
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
            self.save();
        }
        let is_saving = self.saving.is_writing() || self.panels.start.is_open;
        let Some((request, is_asking)) = self.held.take() else { return };
        match is_asking.then(|| ask(ui)).flatten() {
            Some(Answer::Save) => {
                self.held = Some((request, false));
                self.save();
            }
            Some(Answer::Discard) => self.carry_out(request),
            Some(Answer::Cancel) => {}
            None => return self.held = (is_asking || is_saving).then_some((request, is_asking)),
        }
        ui.request_repaint();
    }

    fn carry_out(&mut self, request: PanelRequest) {
        self.panels.start.fault = None;
        match request {
            PanelRequest::Start(start) => {
                // A world that is already in hand is the one being looked at.
                let is_in_view = matches!(start, Start::Alone(_) | Start::Host(..));
                let aim = (!is_in_view).then(Viewpoint::default);
                self.carries_on = matches!(start, Start::Host(..));
                match self.launcher.start(start) {
                    Ok(mut session) => {
                        session.layers.take_if(|_| is_in_view);
                        session.connect(&self.scene_builder.ground.waker);
                        self.panels.start.is_open |= aim.is_some();
                        self.pending = Some((session, aim));
                    }
                    Err(why) => self.refuse(why),
                }
            }
            PanelRequest::Host(hosting) => {
                self.hosting = Some(hosting);
                self.session.ask_for_copy();
            }
            PanelRequest::Cancel => self.pending = None,
            PanelRequest::Map(path) => match self.scene_builder.ground.choose(path) {
                Ok(()) => {
                    self.panels.start.is_open = false;
                    let is_empty = self
                        .session
                        .snapshot
                        .as_ref()
                        .is_none_or(|it| it.railway.tracks.is_empty());
                    self.aim = is_empty.then(Viewpoint::default);
                }
                Err(error) => self.refuse(error.to_string()),
            },
            PanelRequest::Save(path) => {
                self.saving.start(&self.session, path, self.launcher.writer())
            }
            PanelRequest::Dismiss(unfinished) => {
                self.panels.start.fault = unfinished.dismiss().err().map(|it| it.to_string());
                self.panels.start.offer(self.launcher.unfinished(), false);
            }
            PanelRequest::Quit => (self.should_close, self.session.is_dismissed) = (true, true),
        }
        self.scene_builder.ground.waker.wake();
    }

    /// Takes up the archives that go with a session's world, once it has one.
    fn lay_the_ground(&mut self) {
        let Some(snapshot) = &self.session.snapshot else { return };
        let Some(mut layers) = self.session.layers.take() else { return };
        if layers == basemap::Layers::default() {
            layers = self.launcher.layers_under(snapshot.railway.survey.world());
        }
        if let Err(error) = self.scene_builder.ground.bring(layers) {
            self.launcher.warn(&error.to_string());
            self.session.note(&error.to_string());
        }
    }

    /// Takes in the news from other threads.
    pub(super) fn listen(&mut self) {
        self.pending.iter_mut().for_each(|(pending, _)| pending.listen());
        if let Some((mut pending, aim)) =
            self.pending.take_if(|(it, _)| it.snapshot.is_some() || it.ending.is_some())
        {
            match pending.ending.clone() {
                Some(Err(why)) => self.refuse(why),
                _ => {
                    self.session.is_dismissed = true;
                    pending.began_unsaved |= self.carries_on && self.session.began_unsaved;
                    (self.session, self.aim, self.focus) = (pending, aim, Focus::default());
                    self.panels.start.offer(self.launcher.unfinished(), false);
                    self.panels.greet(&self.session);
                    if !self.carries_on {
                        self.saving = Saving::default();
                    }
                    self.building = Building::default();
                    (self.is_first, self.panels.start.is_open) = (false, false);
                }
            }
        }
        self.panels.start.tend_search(|| self.launcher.search_for_games());
        self.session.listen();
        self.lay_the_ground();
        self.building.listen(&mut self.session, &self.scene_builder.ground);
        if let Some(world) = self.session.copy.take() {
            let start = match self.hosting.take() {
                Some(hosting) => Start::Host(world, hosting),
                None => Start::Alone(world),
            };
            self.grant(PanelRequest::Start(start));
        }
        match self.session.ending.take() {
            Some(ending) if self.is_first => {
                (self.should_close, self.has_crashed) =
                    (true, ending.is_err_and(|it| it == CRASHED));
            }
            Some(ending) => {
                self.panels.start.offer(self.launcher.unfinished(), ending.is_err());
                self.refuse(ending.err().unwrap_or_else(|| "The game has ended.".to_owned()));
            }
            None => {}
        }
        for warning in self.scene_builder.ground.update() {
            self.launcher.warn(&warning);
            if self
                .scene_builder
                .ground
                .style_fault
                .as_ref()
                .is_none_or(|fault| !warning.ends_with(fault))
            {
                self.session.note(&warning);
            }
        }
    }

    /// Asks for the trains of a region with room to spare, so that it seldom has to change.
    fn declare_interest(&self) {
        let (seen, region) = (Bounds::of(&self.camera.view), self.session.interest().region);
        let is_apt = region.holds(seen) && region.longest_side() < 2.0 * seen.longest_side();
        let region = if is_apt { region } else { seen.grown(0.2 * seen.longest_side()) };
        self.session.take_interest(Interest {
            region,
            selected: self.focus.selected,
            wants_figures: self.focus.shows_figures,
            line: self.focus.diagram,
        });
    }

    /// `seconds` have passed since the frame before.
    pub(super) fn frame(&mut self, ui: &mut Ui, seconds: f32) -> Draft {
        let snapshot = self.session.snapshot.clone();
        let (snapshot, size) = (snapshot.as_deref(), ui.content_rect().size());
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Q)) {
            self.grant(PanelRequest::Quit);
        }
        self.keep_work(ui);
        if self.held.is_none()
            && !self.panels.is_typing
            && !self.panels.start.is_open
            && !ui.any_popup_open()
        {
            self.building.keys(ui);
        }
        if let Some(snapshot) = snapshot {
            let (focus, building) = (&mut self.focus, &mut self.building);
            let mut cx = PanelContext { session: &self.session, snapshot, focus, building };
            self.panels.dock(ui, &mut cx, &mut self.scene_builder.ground);
        }
        let clear = ui.available_rect_before_wrap();
        (self.camera.view.size, self.camera.clear) = (size.into(), clear);

        let map = ui.interact(clear, Id::new("map"), Sense::CLICK | Sense::DRAG);
        self.pointer_state.point(
            ui,
            &map,
            &mut self.camera,
            &mut self.focus,
            self.building.has_tool(),
        );
        self.building.point(ui, &map, self.camera.view);
        let map = Some(map).filter(|_| !self.building.has_tool());
        if !self.panels.is_typing && !self.panels.start.is_open {
            PointerState::press(ui, seconds, &mut self.camera, &mut self.focus);
            self.scene_builder.ground.look.shows_population ^=
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::P));
        }
        let progress = snapshot.map_or(1.0, |snapshot| snapshot.progress(Instant::now()));
        if let Some(snapshot) = snapshot {
            if let Some(aim) = self.aim.take() {
                self.camera.jump(aim.settle(
                    &snapshot.railway,
                    &self.scene_builder.ground,
                    clear.size(),
                ));
                if aim.center.is_none() {
                    self.camera.pin(self.camera.view.center, clear.center());
                }
            }
            let before = self.focus.selected;
            let (focus, building) = (&mut self.focus, &mut self.building);
            let mut cx = PanelContext { session: &self.session, snapshot, focus, building };
            if let Some(map) = map
                && !self.panels.editors.point(
                    (ui, &map),
                    (&mut self.scene_builder, &self.camera),
                    &mut cx,
                )
            {
                PointerState::select(
                    map,
                    &self.scene_builder,
                    &self.camera,
                    &snapshot.railway,
                    &mut self.focus,
                );
            }
            self.focus.steer(&mut self.camera, snapshot, progress);
            if self.focus.selected != before || (progress < 1.0 && snapshot.has_motion()) {
                ui.request_repaint();
            }
        }
        if self.camera.advance(seconds.into()) {
            ui.request_repaint();
        }
        self.declare_interest();
        if self.building.editor.poll() {
            ui.request_repaint_after(crate::background_task::POLL);
        }
        if !self.panels.start.is_open {
            show_toolbar(ui, (clear, &self.camera.view), &mut self.building, &self.session);
        }
        if self.building.speak(&mut self.session) {
            ui.request_repaint();
        }

        let (view, sessions) =
            (self.camera.view, (&self.session, self.pending.as_ref().map(|it| &it.0)));
        if let Some(request) =
            self.panels.float(ui, (clear, &view), &self.scene_builder.ground, sessions)
        {
            self.grant(request);
        }
        self.scene_builder.draft(SceneInput {
            view,
            clear,
            snapshot,
            progress,
            selected: self.focus.selected,
            edits: &self.building.edits(&self.session),
            is_patient: false,
        })
    }
}

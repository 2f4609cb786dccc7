//! One frame of the window, with no SDL and no Vulkan in it.

use std::sync::Arc;
use std::time::Instant;

use basemap::Layers;
use egui::{Event, Id, Key, Modifiers, Popup, Sense, Ui};
use game_loop::session::HostOptions;

use super::pointer_state::PointerState;
use super::preferences::Preferences;
use super::saving::Saving;
use super::sessions::Pending;
use super::{Bookmark, Keeper, Launched, Launcher, Opening};
use crate::building::Building;
use crate::camera::Camera;
use crate::focus::Focus;
use crate::panels::{
    FileRequest, PanelContext, PanelRequest, Panels, START_SCREEN, apply_theme, show_toolbar,
    speed_name,
};
use crate::picture::{Annotation, Draft, SceneBuilder, SceneInput};
use crate::railway::Bounds;
use crate::viewer::{Interest, Viewer};
use crate::{SettingsFile, Start, Viewpoint};

/// What a frame wants of the system's window.
pub(super) enum WindowRequest {
    ToggleFullScreen,
    FileDialog(FileRequest),
    /// There is a question, which must not wait in a window that is hidden.
    Attention,
}

pub(super) struct App<'a> {
    pub(super) scene_builder: SceneBuilder,
    pub(super) camera: Camera,
    pub(super) session: Viewer,
    pub(super) should_close: bool,
    /// Whether it closes because its simulation panicked.
    pub(super) has_crashed: bool,
    pub(super) requests: Vec<WindowRequest>,
    pub(super) preferences: Preferences,
    pub(super) launcher: &'a mut dyn Launcher,
    pub(super) pending: Option<Pending>,
    pub(super) keeper: Arc<dyn Keeper>,
    /// What the keeper was last told.
    pub(super) marked: Option<Bookmark>,
    /// The archives that came with the session's world.
    pub(super) brought: Layers,
    /// Whether the session is the one that the window was opened for, which closes it by ending.
    pub(super) is_first: bool,
    /// Where to look once there is a railway.
    pub(super) aim: Option<Viewpoint>,
    /// How to host the copy of the world that has been asked for.
    pub(super) hosting: Option<HostOptions>,
    pub(super) panels: Panels,
    pub(super) focus: Focus,
    pointer_state: PointerState,
    pub(super) saving: Saving,
    /// What would lose unsaved work, and whether the player is still to say what to do.
    pub(super) held: Option<(PanelRequest, bool)>,
    pub(super) building: Building,
}

impl<'a> App<'a> {
    pub(super) fn new(
        Opening { launched, ground, shows_start_screen }: Opening,
        launcher: &'a mut dyn Launcher,
        settings: SettingsFile,
    ) -> Self {
        let Launched { mut session, aim, notes, keeper, .. } = launched;
        notes.iter().for_each(|note| session.note(note));
        session.connect(&ground.waker);
        let (scene_builder, mut panels) = (SceneBuilder::new(ground), Panels::default());
        apply_theme(&scene_builder.context);
        if shows_start_screen {
            panels.start.open_as_welcome();
        }
        panels.greet(&session);
        let (camera, focus, pointer_state) = Default::default();
        let mut app = Self {
            preferences: Preferences::new(settings, &scene_builder.context),
            scene_builder,
            camera,
            session,
            should_close: false,
            has_crashed: false,
            building: Building::new(launcher.blueprints()),
            launcher,
            requests: Vec::new(),
            pending: None,
            keeper,
            marked: None,
            brought: Layers::default(),
            is_first: true,
            aim: Some(aim),
            hosting: None,
            panels,
            focus,
            pointer_state,
            saving: Saving::default(),
            held: None,
        };
        app.offer_the_past(!app.session.is_shared());
        app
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

    /// Says something both in the window and outside it.
    pub(super) fn warn(&mut self, text: &str) {
        self.launcher.warn(text);
        self.session.note(text);
    }

    pub(super) fn refuse(&mut self, why: String) {
        (self.panels.start.is_open, self.panels.start.fault) = (true, Some(why));
    }

    /// Takes in the news from other threads.
    pub(super) fn listen(&mut self) {
        self.listen_to_sessions();
        self.panels.start.tend_search(|| self.launcher.search_for_games());
        self.preferences.news().iter().for_each(|fault| self.warn(fault));
        self.building.listen(&mut self.session, &self.scene_builder.ground);
        if let Some(world) = self.session.copy.take() {
            let start = match self.hosting.take() {
                Some(hosting) => Start::Host(world, hosting),
                None => Start::Alone(world),
            };
            self.grant(PanelRequest::Start(start));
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
            wants_books: self.focus.shows_accounts,
            wants_patronage: self.panels.shows_demand(),
            line: self.focus.diagram,
        });
    }

    /// Whether a dialog lies over the panels and the map.
    fn is_covered(&self) -> bool {
        self.held.is_some() || self.panels.start.is_open
    }

    /// Makes a frame's events into those that the panels and tools know.
    pub(super) fn translate(&mut self, events: &mut Vec<Event>) {
        self.panels.start.capture_key(events, &mut self.preferences.file);
        self.preferences.translate(events, self.panels.is_typing || self.is_covered());
    }

    /// The keys that work whatever is open.
    fn keys(&mut self, ui: &Ui) {
        let was_pressed = |held, key| ui.input_mut(|input| input.consume_key(held, key));
        if was_pressed(Modifiers::COMMAND, Key::Q) {
            self.grant(PanelRequest::Quit);
        }
        if was_pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::S) {
            self.panels.start.ask_where_to_save();
        }
        if was_pressed(Modifiers::COMMAND, Key::S) {
            self.save();
        }
        if was_pressed(Modifiers::COMMAND, Key::O) {
            self.panels.start.ask_what_to_open();
        }
        if was_pressed(Modifiers::NONE, Key::F11) {
            self.requests.push(WindowRequest::ToggleFullScreen);
        }
    }

    /// `seconds` have passed since the frame before.
    pub(super) fn frame(&mut self, ui: &mut Ui, seconds: f32) -> Draft {
        let snapshot = self.session.snapshot.clone();
        let (snapshot, size) = (snapshot.as_deref(), ui.content_rect().size());
        self.preferences.apply(ui, START_SCREEN);
        self.keys(ui);
        self.keep_work(ui);
        // Esc goes to the first that has a use for it: a dialog, a popup, the tool, and the panels.
        self.panels.is_covered = self.is_covered();
        if !self.panels.is_covered && !self.panels.is_typing && !Popup::is_any_open(ui) {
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
        let click = map.as_ref().filter(|it| it.clicked()).and_then(|it| it.interact_pointer_pos());
        if !self.panels.is_typing && !self.is_covered() {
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
        let mut annotation = Annotation::new(self.camera.view);
        if let Some(snapshot) = snapshot {
            let (focus, building) = (&mut self.focus, &mut self.building);
            let cx = PanelContext { session: &self.session, snapshot, focus, building };
            let ground = &self.scene_builder.ground;
            self.panels.annotate((ui, &cx), (&self.camera, click), ground, &mut annotation);
        }
        self.declare_interest();
        self.mark();
        if self.building.editor.poll() {
            ui.request_repaint_after(crate::background_task::POLL);
        }
        if !self.panels.start.is_open {
            show_toolbar(ui, (clear, &self.camera.view), &mut self.building, &self.session);
        }
        if let Some(snapshot) = snapshot {
            let (focus, building) = (&mut self.focus, &mut self.building);
            let mut cx = PanelContext { session: &self.session, snapshot, focus, building };
            if let Some(request) = self.panels.teach(ui, &mut cx, &mut self.camera) {
                self.grant(request);
            }
        }
        if self.building.speak(&mut self.session) {
            ui.request_repaint();
        }

        let (view, sessions) = (
            self.camera.view,
            (&self.session, self.pending.as_ref().map(|it| &it.launched.session)),
        );
        let (ground, settings) = (&self.scene_builder.ground, &mut self.preferences.file);
        if let Some(request) = self.panels.float(ui, (clear, &view), ground, sessions, settings) {
            self.grant(request);
        }
        let draft = self.scene_builder.draft(SceneInput {
            view,
            clear,
            snapshot,
            progress,
            selected: self.focus.selected,
            edits: &self.building.edits(&self.session),
            is_patient: false,
        });
        draft.annotated(annotation, ui)
    }
}

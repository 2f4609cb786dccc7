//! The editors of lines, stations, trains, schedules and the company.
//!
//! Each is a [`Form`] over a draft of its own, which becomes one command. It stays open until the
//! world shows that command, so a refusal loses nothing.
//!
//! `confirmation` tells when that is so. `fields` are the shared parts of forms, and the rest is
//! one module for each editor or part of one.

mod company;
mod confirmation;
mod fields;
mod line;
mod line_draft;
mod purchase;
mod schedule;
mod station;
mod stock;
mod stop_card;
mod week;

use std::sync::Arc;

use editor_predictor::ToolKind;
use egui::{
    CursorIcon, Key as Press, Label, Modifiers, Panel, Response, RichText, ScrollArea, Ui,
    UiBuilder,
};
use sim_deterministic::design::{Depot, Design, Line, Station, Train};
use sim_deterministic::{Command, Key, Refusal};

use super::PanelContext;
use super::phrases::sentence;
use super::start::primary;
use super::theme::BAD;
use super::widgets::{callout, heading};
use crate::background_task::BackgroundTask;
use crate::camera::Camera;
use crate::picture::SceneBuilder;
use crate::railway::{MapItem, Railway};

pub(super) const WIDTH: f32 = 340.0;

/// What an editor can be opened on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    NewLine,
    Line(Key<Line>),
    Station(Key<Station>),
    /// Trains to be delivered to this depot, or to the first.
    Purchase(Option<Key<Depot>>),
    Schedule(Vec<Key<Train>>),
    Company,
}

/// What comes after an editor, once its command is in the world.
enum FollowUp {
    Nothing,
    Select(MapItem),
    Open(Subject),
}

trait Form {
    /// Its heading, and the name of its button.
    fn names(&self) -> (&'static str, &'static str);

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>);

    /// The draft as one command, or what keeps it from being one. That is left unsaid while the
    /// form itself says what to do next.
    fn command(&self, design: &Design) -> Result<Command, String>;

    /// The name of a second button, and what that sends.
    fn removal(&self) -> Option<(&'static str, Command)> {
        None
    }

    /// Whether the draft is still being worked out.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether clicks on the map are for [`Form::pick`].
    fn picks(&self) -> bool {
        false
    }

    fn pick(&mut self, _: MapItem, _: &mut PanelContext<'_>) {}

    /// Draws the draft over the map, or learns from the map.
    fn on_map(&mut self, _: &egui::Painter, _: &mut SceneBuilder, _: &Camera, _: &Railway) {}

    fn follow_up(&self) -> FollowUp {
        FollowUp::Nothing
    }
}

fn open(subject: Subject, cx: &mut PanelContext<'_>) -> Option<Box<dyn Form>> {
    let design = cx.snapshot.railway.design();
    Some(match subject {
        Subject::NewLine => Box::new(line::LineEditor::fresh(cx)),
        Subject::Line(key) => Box::new(line::LineEditor::of(key, design)?),
        Subject::Station(key) => Box::new(station::StationEditor::of(key, design)?),
        Subject::Purchase(depot) => Box::new(purchase::Purchase::new(depot, cx)),
        Subject::Schedule(trains) => Box::new(schedule::ScheduleEditor::of(trains, cx.snapshot)?),
        Subject::Company => Box::new(company::CompanyEditor(design.company().clone())),
    })
}

fn in_words(refusal: &Refusal, design: &Design) -> String {
    let (id, words) = (refusal.object(), refusal.to_string());
    let name = id.and_then(|id| Some(design.object(id)?.name()?.to_owned()));
    match (refusal, id.zip(name.filter(|name| !name.is_empty()))) {
        (Refusal::Invalid(_, why), _) => why.clone(),
        (_, Some((id, name))) => {
            words.replacen(&id.to_string(), &format!("{} {name:?}", id.kind().name()), 1)
        }
        _ => words,
    }
}

struct Sheet {
    form: Box<dyn Form>,
    /// The button has been pressed, and the draft goes as soon as it is ready.
    is_confirmed: bool,
    sent: Option<Command>,
    /// The command that was last tried on a copy of the world, and why that refused it.
    tried: Option<Command>,
    trial: BackgroundTask<Option<String>>,
    refusal: Option<String>,
}

impl Sheet {
    fn of(form: Box<dyn Form>) -> Self {
        let trial = BackgroundTask::default();
        Self { form, is_confirmed: false, sent: None, tried: None, trial, refusal: None }
    }

    fn try_out(&mut self, ui: &Ui, cx: &PanelContext<'_>, command: &Command) {
        if let Some(refusal) = self.trial.answer(ui) {
            self.refusal = refusal;
        }
        let Some(status) = &cx.session.status else { return };
        if self.trial.is_out() || self.tried.as_ref() == Some(command) {
            return;
        }
        let (railway, author) = (Arc::clone(&cx.snapshot.railway), status.author);
        let command = self.tried.insert(command.clone()).clone();
        self.trial = BackgroundTask::start(move || {
            let refusal = railway.world().clone().apply(author, &command).err()?;
            Some(in_words(&refusal, railway.design()))
        });
        ui.request_repaint();
    }

    fn send(&mut self, cx: &mut PanelContext<'_>, command: Command) {
        cx.send(self.sent.insert(command).clone());
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let command = self.form.command(cx.snapshot.railway.design());
        command.iter().for_each(|command| self.try_out(ui, cx, command));
        // The buttons have a panel of their own, so that they stay put as faults come and go.
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() });
        let panel = |name| Panel::bottom(name).resizable(false).frame(frame);
        panel("editor's buttons").exact_size(40.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                let button = ui.add_enabled(command.is_ok(), primary(self.form.names().1));
                self.is_confirmed |= button.on_hover_text("Ctrl+Enter").clicked();
                if let Some((name, removal)) = self.form.removal()
                    && ui.button(name).clicked()
                {
                    self.send(cx, removal);
                }
            })
        });
        let fault = command.as_ref().err().or(self.refusal.as_ref());
        if let Some(why) = fault.filter(|why| !why.is_empty()) {
            let panel = panel("editor's fault").show_separator_line(false);
            panel.show(ui, |ui| {
                callout(ui, &format!("{}.", sentence(why)), BAD);
                ui.add_space(8.0);
            });
        }
        if !self.form.is_busy()
            && std::mem::take(&mut self.is_confirmed)
            && let Ok(command) = command
        {
            self.send(cx, command);
        }
    }
}

/// The editor that is open, if one is.
#[derive(Default)]
pub(crate) struct Editors(Option<Sheet>);

impl Editors {
    pub(crate) fn title(&self) -> Option<&'static str> {
        self.0.as_ref().map(|sheet| sheet.form.names().0)
    }

    /// Says whether one was open.
    pub(crate) fn close(&mut self) -> bool {
        self.0.take().is_some()
    }

    /// Closes an editor whose work is done, and opens the one that has been asked for.
    pub(super) fn attend(&mut self, cx: &mut PanelContext<'_>) {
        let design = cx.snapshot.railway.design();
        let is_done = |sheet: &mut Sheet| {
            sheet.sent.as_ref().is_some_and(|sent| confirmation::has_landed(sent, design))
        };
        match self.0.take_if(is_done).map(|sheet| sheet.form.follow_up()) {
            Some(FollowUp::Select(thing)) => cx.focus.select(Some(thing)),
            Some(FollowUp::Open(subject)) => cx.focus.wants_editor = Some(subject),
            Some(FollowUp::Nothing) | None => {}
        }
        if let Some(subject) = cx.focus.wants_editor.take() {
            cx.building.editor.choose(ToolKind::Look);
            self.0 = open(subject, cx).map(Sheet::of);
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let Some(sheet) = &mut self.0 else { return };
        sheet.is_confirmed |= ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Press::Enter));
        let title = sheet.form.names().0;
        let is_closed = heading(ui, title);
        sheet.footer(ui, cx);
        // egui numbers widgets by what was laid out before them. With an id of its own the form
        // keeps its focus, and a click under way, when the footer's fault comes or goes.
        ui.scope_builder(UiBuilder::new().id(egui::Id::new(("editor", title))), |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| sheet.form.show(ui, cx));
        });
        if is_closed {
            self.close();
        }
    }

    /// Lets the editor at the map. Says whether the pointer there is the editor's.
    pub(crate) fn point(
        &mut self,
        (ui, map): (&Ui, &Response),
        (scene_builder, camera): (&mut SceneBuilder, &Camera),
        cx: &mut PanelContext<'_>,
    ) -> bool {
        let Some(Sheet { form, .. }) = &mut self.0 else { return false };
        let railway = &cx.snapshot.railway;
        form.on_map(&ui.painter_at(camera.clear), scene_builder, camera, railway);
        if form.picks()
            && let Some(pointer) = map.hover_pos().filter(|_| !map.dragged())
            && let Some(thing) = scene_builder.pick_place(pointer, camera.view, railway)
        {
            ui.set_cursor_icon(CursorIcon::PointingHand);
            if map.clicked() {
                form.pick(thing, cx);
                ui.request_repaint();
            }
        }
        form.picks()
    }
}

impl PanelContext<'_> {
    /// Whether this player can change the world: not in a recording, nor as a spectator.
    pub(super) fn may_edit(&self) -> bool {
        self.building.may_build
    }
}

/// A button that opens an editor.
pub(super) fn opener(ui: &mut Ui, cx: &mut PanelContext<'_>, name: &str, subject: Subject) {
    if cx.may_edit() && ui.button(name).clicked() {
        cx.focus.wants_editor = Some(subject);
        ui.request_repaint();
    }
}

/// The buttons that open the editors of something that is selected.
pub(super) fn openers(ui: &mut Ui, cx: &mut PanelContext<'_>, thing: MapItem) {
    let railway = &cx.snapshot.railway;
    let mut subjects = Vec::new();
    match thing {
        MapItem::Train(key) => subjects.push(("Schedule", Subject::Schedule(vec![key]))),
        MapItem::Station(key) => subjects.push(("Edit station", Subject::Station(key))),
        MapItem::Depot(key) => subjects.push(("Buy trains", Subject::Purchase(Some(key)))),
        MapItem::Route(key) => {
            let places = railway.route(key).map_or(&[][..], |route| &route.trains);
            let fleet: Vec<_> = places.iter().map(|&it| railway.trains[it as usize]).collect();
            subjects.push(("Edit line", Subject::Line(key)));
            subjects.push(match fleet.is_empty() {
                true => ("Buy trains", Subject::Purchase(None)),
                false => ("Schedule", Subject::Schedule(fleet)),
            });
        }
        MapItem::Piece(_) | MapItem::Signal(_) => {}
    }
    if cx.may_edit() && !subjects.is_empty() {
        ui.horizontal(|ui| {
            subjects.into_iter().for_each(|(name, subject)| opener(ui, cx, name, subject));
        });
    }
}

/// Says what to do next.
fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

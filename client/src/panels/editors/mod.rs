//! The editors of lines, timetables, stations, trains, schedules and the company.
//!
//! Each is a [`Form`] over a draft of its own, which becomes one command. It stays open until the
//! world shows that command, so a refusal loses nothing.
//!
//! `confirmation` tells when that is so. `fields` are the shared parts of forms, `costing` works out
//! rosters for them, and the rest is one module for each editor or part of one.

mod company;
mod confirmation;
mod costing;
mod departures;
mod fields;
mod line;
mod line_draft;
mod openers;
mod patterns;
mod periods;
mod purchase;
mod replacement;
pub(super) mod rescue;
mod schedule;
mod station;
mod stock;
mod stop_card;
mod timetable;
mod week;

use std::sync::Arc;

use editor_predictor::ToolKind;
use egui::{
    CursorIcon, Key as Press, Label, Modifiers, Panel, Response, RichText, ScrollArea, Ui,
    UiBuilder,
};
use sim_deterministic::design::{Depot, Design, Line, Station, Stock, Train};
use sim_deterministic::{Command, Key, Refusal, World};

pub(super) use self::openers::{opener, openers};
use super::phrases::sentence;
use super::start::primary;
use super::theme::BAD;
use super::widgets::{callout, heading};
use super::{PanelContext, landmarks};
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
    /// With the type of train that a new line has been timed for.
    Timetable(Key<Line>, Option<Box<Stock>>),
    Replacement(Key<Line>),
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

    /// Other words for its button, while that would buy something.
    fn offer(&self) -> Option<String> {
        None
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>);

    /// Shows what the draft comes to, where that stays in sight.
    fn summary(&self, _: &mut Ui, _: &PanelContext<'_>) {}

    /// The draft as one command, or what keeps it from being one. That is left unsaid while the
    /// form itself says what to do next.
    fn command(&self, design: &Design) -> Result<Command, String>;

    /// The name of a second button, and what that sends.
    fn removal(&self, _: &Design) -> Option<(&'static str, Command)> {
        None
    }

    /// Shows a button that changes the draft, where it stays in sight.
    fn shortcut(&mut self, _: &mut Ui, _: &Design) {}

    /// Hears that its button has been pressed.
    fn confirm(&mut self) {}

    /// Whether the draft is still being worked out.
    fn is_busy(&self) -> bool {
        false
    }

    /// The stations that a line's draft calls at so far.
    fn stations(&self, _: &Design) -> Vec<Key<Station>> {
        Vec::new()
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
        Subject::Line(key) if cx.snapshot.railway.route(key)?.has_runs => {
            Box::new(patterns::PatternEditor::of(key, cx))
        }
        Subject::Line(key) => Box::new(line::LineEditor::of(key, cx)?),
        Subject::Timetable(key, stock) => {
            Box::new(timetable::TimetableEditor::of(key, stock.map(|it| *it), cx)?)
        }
        Subject::Replacement(key) => Box::new(replacement::Replacement::of(key, cx)),
        Subject::Station(key) => Box::new(station::StationEditor::of(key, design)?),
        Subject::Purchase(depot) => Box::new(purchase::Purchase::new(depot, cx)),
        Subject::Schedule(trains) => Box::new(schedule::ScheduleEditor::of(trains, cx.snapshot)?),
        Subject::Company => Box::new(company::CompanyEditor::of(design.company())),
    })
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
        let (command, world) =
            (self.tried.insert(command.clone()).clone(), cx.session.recent_world());
        self.trial = BackgroundTask::start(move || {
            let refusal = World::clone(&world).apply(author, &command).err()?;
            Some(match refusal {
                Refusal::Invalid(_, why) => why,
                other => railway.survey.explain(&other),
            })
        });
        ui.request_repaint();
    }

    fn send(&mut self, cx: &mut PanelContext<'_>, command: Command) {
        cx.send(self.sent.insert(command).clone());
    }

    fn confirm(&mut self) {
        self.is_confirmed = true;
        self.form.confirm();
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let command = self.form.command(cx.snapshot.railway.design());
        command.iter().for_each(|command| self.try_out(ui, cx, command));
        // The buttons have a panel of their own, so that they stay put as faults come and go.
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() });
        let panel = |name| Panel::bottom(name).resizable(false).frame(frame);
        panel("editor's buttons").exact_size(40.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                let name = self.form.offer().unwrap_or_else(|| self.form.names().1.to_owned());
                let button = ui.add_enabled(command.is_ok() || self.form.is_busy(), primary(&name));
                if command.is_ok() && !self.form.is_busy() && !self.is_confirmed {
                    landmarks::note(ui, landmarks::EDITORS_BUTTON, button.rect);
                }
                if button.on_hover_text("Ctrl+Enter").clicked() {
                    self.confirm();
                }
                self.form.shortcut(ui, cx.snapshot.railway.design());
                if let Some((name, removal)) = self.form.removal(cx.snapshot.railway.design())
                    && ui.button(name).clicked()
                {
                    self.send(cx, removal);
                }
            })
        });
        let fault = command.as_ref().err().or(self.refusal.as_ref()).filter(|it| !it.is_empty());
        panel("editor's outcome").show_separator_line(false).show(ui, |ui| {
            match fault {
                Some(why) => callout(ui, &format!("{}.", sentence(why)), BAD),
                None => self.form.summary(ui, cx),
            }
            ui.add_space(4.0);
        });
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

    /// The stations that the open line calls at so far.
    pub(super) fn stations(&self, design: &Design) -> Vec<Key<Station>> {
        self.0.as_ref().map(|sheet| sheet.form.stations(design)).unwrap_or_default()
    }

    /// Whether the open draft has a fault, which it shows in red.
    pub(super) fn is_refused(&self, design: &Design) -> bool {
        self.0.as_ref().is_some_and(|sheet| {
            sheet
                .form
                .command(design)
                .err()
                .or(sheet.refusal.clone())
                .is_some_and(|it| !it.is_empty())
        })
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
        if ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Press::Enter)) {
            sheet.confirm();
        }
        let title = sheet.form.names().0;
        let is_closed = heading(ui, title);
        sheet.footer(ui, cx);
        // egui numbers widgets by what was laid out before them. With an id of its own the form
        // keeps its focus, and a click under way, when the footer's fault comes or goes.
        ui.scope_builder(UiBuilder::new().id(egui::Id::new(("editor", title))), |ui| {
            ui.spacing_mut().scroll.floating_allocated_width = 8.0;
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

/// Says what to do next.
fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

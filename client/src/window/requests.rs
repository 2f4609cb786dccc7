//! Doing what the panels and the keys ask for, without losing work that is unsaved.

use egui::Ui;

use super::app::{App, WindowRequest};
use super::saving::keeps_everything;
use crate::panels::{Answer, PanelRequest, ask};
use crate::{Start, Viewpoint};

impl App<'_> {
    /// Does what is asked, unless that would lose work.
    pub(super) fn grant(&mut self, request: PanelRequest) {
        let leaves = matches!(request, PanelRequest::Quit | PanelRequest::Start(_))
            && !matches!(request, PanelRequest::Start(Start::Host(..)));
        match leaves && (self.saving.is_writing() || self.saving.is_needed(&self.session)) {
            true => {
                self.held = Some((request, !self.saving.is_writing()));
                self.requests.push(WindowRequest::Attention);
            }
            false => self.carry_out(request),
        }
        self.scene_builder.ground.waker.wake();
    }

    /// Whether something is held until a question is answered or a save is written.
    pub(super) fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    pub(super) fn save(&mut self) {
        match self.saving.path(&self.session) {
            Some(path) => self.carry_out(PanelRequest::Save(path)),
            None => self.panels.start.ask_where_to_save(),
        }
    }

    /// Asks before work is lost, and goes on with what was held once it is safe.
    pub(super) fn keep_work(&mut self, ui: &Ui) {
        match self.saving.listen(&self.session, ui) {
            Some(Ok(path)) => {
                self.panels.start.is_open = false;
                self.offer_the_past(false);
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
            PanelRequest::Start(start) => self.start(start),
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
            PanelRequest::Save(path) => self.saving.start(&self.session, path, &self.keeper),
            PanelRequest::FileDialog(request) => {
                self.requests.push(WindowRequest::FileDialog(request))
            }
            PanelRequest::Dismiss(unfinished) => {
                self.panels.start.fault = unfinished.dismiss().err().map(|it| it.to_string());
                self.offer_the_past(false);
            }
            PanelRequest::Quit => (self.should_close, self.session.is_dismissed) = (true, true),
        }
        self.scene_builder.ground.waker.wake();
    }
}

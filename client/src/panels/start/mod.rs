//! The start screen: where a world comes from, and who it is played with.
//!
//! `forms` has its pages, `unfinished` the offer to continue, and `local_games` the games that can
//! be joined nearby. It only says what was chosen: the program opens the world.

mod forms;
mod local_games;
mod unfinished;

use std::path::Path;

use egui::{Align, Atom, Button, Color32, Id, Layout, Modal, RichText, Ui, vec2};
use game_loop::Unfinished;

pub use self::local_games::GameSearch;
use super::picker::Picker;
use super::theme::{self, ACCENT, BAD};
use super::widgets::callout;
use super::{PanelRequest, notices};
use crate::Start;
use crate::fonts::semibold;
use crate::viewer::Viewer;

const HEIGHT: f32 = 440.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    Unfinished,
    #[default]
    New,
    Open,
    Save,
    Import,
    Host,
    Join,
    Map,
}

const PAGES: [(Page, &str); 8] = [
    (Page::Unfinished, "Unfinished"),
    (Page::New, "New"),
    (Page::Open, "Open"),
    (Page::Save, "Save"),
    (Page::Import, "Import"),
    (Page::Host, "Host"),
    (Page::Join, "Join"),
    (Page::Map, "Map"),
];

#[derive(Default)]
pub(crate) struct StartScreen {
    pub(crate) is_open: bool,
    /// Why the last thing that was asked for did not work.
    pub(crate) fault: Option<String>,
    page: Page,
    unfinished: Vec<Unfinished>,
    /// What would replace a file, until the player has said whether it may.
    replacing: Option<PanelRequest>,
    world: Picker,
    target: Picker,
    feed: Picker,
    track: Picker,
    map: Picker,
    date: String,
    save: Picker,
    listen: String,
    host: String,
    advertise: String,
    name: String,
    password: String,
    is_open_to_all: bool,
    is_unlisted: bool,
    /// Whether to ask the router for the port, once the player has said.
    forwards_port: Option<bool>,
    spectates: bool,
    search: Option<Result<GameSearch, String>>,
}

fn centred(text: RichText) -> Button<'static> {
    Button::new((Atom::grow(), text, Atom::grow())).min_size(vec2(140.0, 32.0))
}

pub(super) fn primary(text: &str) -> Button<'_> {
    centred(RichText::new(text).monospace().color(Color32::WHITE)).fill(ACCENT)
}

/// The file that a wish would write over.
fn replaced_by(request: &PanelRequest) -> Option<&Path> {
    match request {
        PanelRequest::Save(path) | PanelRequest::Start(Start::Import { save: Some(path), .. }) => {
            Some(path.as_path()).filter(|it| it.exists())
        }
        _ => None,
    }
}

impl StartScreen {
    /// Lists what can be continued, and if there is any and `should_show`, opens on that page.
    pub(crate) fn offer(&mut self, unfinished: Vec<Unfinished>, should_show: bool) {
        self.unfinished = unfinished;
        if should_show && !self.unfinished.is_empty() {
            (self.is_open, self.page) = (true, Page::Unfinished);
        } else if self.unfinished.is_empty() && self.page == Page::Unfinished {
            self.page = Page::New;
        }
    }

    /// Has the local network searched while the Join page is in sight, and at no other time.
    pub(crate) fn tend_search(&mut self, begin: impl FnOnce() -> Result<GameSearch, String>) {
        let is_wanted = self.is_open && self.page == Page::Join;
        self.search = is_wanted.then(|| self.search.take().unwrap_or_else(begin));
    }

    /// For the window's title, where the player is being asked something.
    pub(crate) fn title(&self) -> Option<&'static str> {
        match self.page {
            _ if !self.is_open => None,
            _ if self.replacing.is_some() => Some("Replace that file?"),
            Page::Unfinished => Some("Continue?"),
            Page::Save => Some("Save the world"),
            _ => None,
        }
    }

    /// Only the button replaces. A second Enter must not, so no key does.
    fn confirm_replacing(&mut self, ui: &mut Ui) -> Option<PanelRequest> {
        let Some(path) = self.replacing.as_ref().and_then(replaced_by) else {
            return self.replacing.take();
        };
        let loss = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            true => "Its design, its comments and its expectations would be lost.",
            false => "The world in it would be lost.",
        };
        let text = format!("{} is there already. {loss}", path.display());
        forms::intro(ui, "Replace that file?", &crate::text::shown(&text));
        ui.add_space(8.0);
        let (keeps, replaces) = ui
            .horizontal(|ui| {
                (
                    ui.add(primary("Keep it")).clicked(),
                    ui.add(centred("Replace it".into())).clicked(),
                )
            })
            .inner;
        self.replacing.take_if(|_| keeps || replaces).filter(|_| replaces)
    }

    /// Opens on the page that saves, with the keys in its field.
    pub(crate) fn ask_where_to_save(&mut self) {
        (self.is_open, self.page, self.target.wants_cursor) = (true, Page::Save, true);
        self.replacing = None;
    }

    fn page(
        &mut self,
        ui: &mut Ui,
        playing: &Viewer,
        pending: Option<&Viewer>,
    ) -> Option<PanelRequest> {
        if let Some(session) = pending {
            ui.heading(crate::text::shown(&session.title));
            notices::progress(ui, session);
            return ui.button("Cancel").clicked().then_some(PanelRequest::Cancel);
        }
        if self.replacing.is_some() {
            return self.confirm_replacing(ui);
        }
        let (button, request) = self.form(ui, playing.status.is_some());
        if let Some(fault) = &self.fault {
            let area = egui::ScrollArea::vertical().id_salt("fault").min_scrolled_height(0.0);
            area.max_height((ui.available_height() - 42.0).max(40.0))
                .show(ui, |ui| callout(ui, fault, BAD));
        }
        if button.is_empty() {
            return request;
        }
        let clicked = ui.with_layout(Layout::bottom_up(Align::RIGHT), |ui| {
            ui.add_enabled(request.is_some(), primary(button)).clicked()
        });
        let mut request = request
            .filter(|_| clicked.inner || ui.input(|input| input.key_pressed(egui::Key::Enter)));
        self.replacing = request.take_if(|request| replaced_by(request).is_some());
        request
    }

    fn menu(&mut self, ui: &mut Ui, playing: &Viewer) -> Option<PanelRequest> {
        ui.label(RichText::new("Interlock").font(semibold(26.0)).color(Color32::WHITE));
        ui.add_space(6.0);
        ui.spacing_mut().interact_size.y = 32.0;
        ui.spacing_mut().item_spacing.y = 4.0;
        if playing.snapshot.is_some() && ui.button("Back").on_hover_text("Esc").clicked() {
            (self.is_open, self.replacing) = (false, None);
        }
        ui.add_space(6.0);
        for (page, name) in PAGES.into_iter().skip(self.unfinished.is_empty().into()) {
            if ui.add(Button::selectable(self.page == page, name)).clicked() {
                (self.page, self.fault, self.replacing) = (page, None, None);
                self.target.wants_cursor = true;
            }
        }
        let quit = ui.with_layout(Layout::bottom_up(Align::LEFT).with_cross_justify(true), |ui| {
            ui.add(Button::selectable(false, "Quit"))
        });
        quit.inner.clicked().then_some(PanelRequest::Quit)
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        playing: &Viewer,
        pending: Option<&Viewer>,
    ) -> Option<PanelRequest> {
        let modal = Modal::new(Id::new("start")).frame(theme::card().inner_margin(22));
        let shown = modal.backdrop_color(Color32::from_black_alpha(90)).show(ui, |ui| {
            let columns = ui.horizontal_top(|ui| {
                let left = Layout::top_down_justified(Align::LEFT);
                let quit = ui.allocate_ui_with_layout(vec2(150.0, HEIGHT), left, |ui| {
                    self.menu(ui, playing)
                });
                ui.add_space(22.0);
                let page = ui.allocate_ui_with_layout(
                    vec2(430.0, HEIGHT),
                    Layout::top_down(Align::LEFT),
                    |ui| {
                        ui.set_width(430.0);
                        ui.add_space(6.0);
                        self.page(ui, playing, pending)
                    },
                );
                quit.inner.or(page.inner)
            });
            columns.inner
        });
        if pending.is_none() && shown.should_close() {
            (self.is_open, self.fault, self.replacing) = (false, None, None);
        }
        shown.inner
    }
}

//! The start screen: where a world comes from, and who it is played with.
//!
//! It opens as the `welcome`. `forms` has its pages, `new_game` the choice of a place, `city` the
//! form for a real one, `past` the games and files to go back to, `local_games` the games that can
//! be joined nearby, and `settings` the player's. It only says what was chosen: the program opens
//! the world.

mod city;
mod forms;
mod local_games;
mod new_game;
mod past;
mod settings;
mod welcome;

use std::path::Path;

use egui::{Align, Atom, Button, Color32, Event, Id, Layout, Modal, RichText, Ui, Vec2, vec2};

pub use self::local_games::GameSearch;
use self::settings::SettingsPage;
use super::picker::{Picked, Picker};
use super::theme::{self, ACCENT, BAD};
use super::widgets::callout;
use super::{PanelRequest, notices};
use crate::fonts::semibold;
use crate::viewer::Viewer;
use crate::{Past, SettingsFile, Start};

const HEIGHT: f32 = 440.0;
/// What it takes of the window.
pub(crate) const ROOM: Vec2 = vec2(660.0, HEIGHT + 50.0);

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    Continue,
    #[default]
    New,
    Open,
    Save,
    Import,
    Host,
    Join,
    Map,
    Settings,
}

const PAGES: [(Page, &str); 9] = [
    (Page::Continue, "Continue"),
    (Page::New, "New"),
    (Page::Open, "Open"),
    (Page::Save, "Save"),
    (Page::Import, "Import"),
    (Page::Host, "Host"),
    (Page::Join, "Join"),
    (Page::Map, "Map"),
    (Page::Settings, "Settings"),
];

#[derive(Default)]
pub(crate) struct StartScreen {
    pub(crate) is_open: bool,
    /// Why the last thing that was asked for did not work.
    pub(crate) fault: Option<String>,
    page: Page,
    pub(crate) settings: SettingsPage,
    /// Whether it is the welcome, as it is until the player goes to a page or closes it.
    is_welcome: bool,
    new_game: new_game::NewGame,
    past: Past,
    /// Whether the player has gone to a page. Until then it opens on Continue, if that has anything.
    has_turned: bool,
    /// What would replace a file, until the player has said whether it may.
    replacing: Option<PanelRequest>,
    /// What has come of the page's pickers in this frame.
    picked: Option<Picked>,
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

fn tutorial() -> Start {
    Start::Tutorial(Box::new(super::tutorial::world()))
}

/// How far a session that is starting has got.
fn starting(ui: &mut Ui, session: &Viewer) -> Option<PanelRequest> {
    ui.heading(crate::text::shown(&session.title));
    notices::progress(ui, session);
    ui.button("Cancel").clicked().then_some(PanelRequest::Cancel)
}

impl StartScreen {
    pub(crate) fn open_as_welcome(&mut self) {
        (self.is_open, self.is_welcome) = (true, true);
    }

    /// Lists what can be gone back to. With `should_show`, play that was cut short opens its page.
    pub(crate) fn offer(&mut self, past: Past, should_show: bool) {
        if should_show && !past.unfinished.is_empty() {
            (self.is_open, self.is_welcome, self.page) = (true, false, Page::Continue);
        } else if !self.has_turned || self.page == Page::Continue {
            self.page = if past::is_empty(&past) { Page::New } else { Page::Continue };
        }
        // Files are looked for where the last one was.
        let folder = past.files.first().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        for picker in [&mut self.world, &mut self.target, &mut self.map] {
            if picker.text.is_empty() {
                picker.base = folder.to_owned();
            }
        }
        self.past = past;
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
            _ if self.is_welcome => Some("Welcome"),
            _ if self.replacing.is_some() => Some("Replace that file?"),
            Page::Continue => Some("Continue?"),
            Page::Settings => Some("Settings"),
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
        self.turn_to(Page::Save);
    }

    pub(crate) fn ask_what_to_open(&mut self) {
        self.turn_to(Page::Open);
    }

    fn turn_to(&mut self, page: Page) {
        (self.is_open, self.is_welcome, self.page, self.has_turned) = (true, false, page, true);
        (self.fault, self.replacing, self.settings.binding) = (None, None, None);
        self.target.wants_cursor = page == Page::Save;
        self.world.wants_cursor = page == Page::Open;
    }

    /// Takes a key from a frame's events, if the Settings page is waiting for one.
    pub(crate) fn capture_key(&mut self, events: &mut Vec<Event>, file: &mut SettingsFile) {
        self.settings.binding.take_if(|_| !self.is_open || self.page != Page::Settings);
        self.settings.capture(events).into_iter().for_each(|change| file.change(change));
    }

    fn page(
        &mut self,
        ui: &mut Ui,
        (playing, pending): (&Viewer, Option<&Viewer>),
        settings: &mut SettingsFile,
    ) -> Option<PanelRequest> {
        if let Some(session) = pending {
            return starting(ui, session);
        }
        if self.replacing.is_some() {
            return self.confirm_replacing(ui);
        }
        let (button, request) = self.form(ui, playing.status.is_some(), settings);
        let is_picked = match self.picked.take() {
            Some(Picked::Dialog(request)) => return Some(PanelRequest::FileDialog(request)),
            Some(Picked::Fault(why)) => {
                self.fault = Some(why);
                false
            }
            // A page with more to fill in is not done by choosing a file.
            Some(Picked::File) => !matches!(self.page, Page::New | Page::Import | Page::Host),
            None => false,
        };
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
        let mut request = request.filter(|_| {
            is_picked || clicked.inner || ui.input(|input| input.key_pressed(egui::Key::Enter))
        });
        self.replacing = request.take_if(|request| replaced_by(request).is_some());
        request
    }

    fn menu(&mut self, ui: &mut Ui, playing: &Viewer) -> Option<PanelRequest> {
        ui.label(RichText::new("Interlock").font(semibold(26.0)).color(Color32::WHITE));
        ui.add_space(6.0);
        ui.spacing_mut().interact_size.y = 27.0;
        ui.spacing_mut().item_spacing.y = 3.0;
        if playing.snapshot.is_some() && ui.button("Back").on_hover_text("Esc").clicked() {
            (self.is_open, self.replacing) = (false, None);
        }
        ui.add_space(6.0);
        let mut start = None;
        for (page, name) in PAGES.into_iter().skip(past::is_empty(&self.past).into()) {
            if page == Page::New && ui.add(Button::selectable(false, "Tutorial")).clicked() {
                start = Some(PanelRequest::Start(tutorial()));
            }
            if ui.add(Button::selectable(self.page == page, name)).clicked() {
                self.turn_to(page);
            }
        }
        let quit = ui.with_layout(Layout::bottom_up(Align::LEFT).with_cross_justify(true), |ui| {
            ui.add(Button::selectable(false, "Quit"))
        });
        quit.inner.clicked().then_some(PanelRequest::Quit).or(start)
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        (playing, pending): (&Viewer, Option<&Viewer>),
        settings: &mut SettingsFile,
    ) -> Option<PanelRequest> {
        self.is_welcome &= self.is_open;
        if !self.is_open {
            return None;
        }
        let is_welcome = self.is_welcome;
        let modal = Modal::new(Id::new(if is_welcome { "welcome" } else { "start" }))
            .frame(theme::card().inner_margin(22));
        let shown = modal.backdrop_color(Color32::from_black_alpha(90)).show(ui, |ui| {
            if is_welcome {
                ui.set_width(welcome::WIDTH);
                return match pending {
                    Some(session) => starting(ui, session),
                    None => self.welcome(ui),
                };
            }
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
                        self.page(ui, (playing, pending), settings)
                    },
                );
                quit.inner.or(page.inner)
            });
            columns.inner
        });
        // Esc takes away only what is on top, and a stray click cancels nothing.
        if shown.should_close() && !(is_welcome && shown.backdrop_response.clicked()) {
            if pending.is_some() {
                return (!shown.backdrop_response.clicked()).then_some(PanelRequest::Cancel);
            }
            (self.is_open, self.fault) = (self.replacing.take().is_some(), None);
        }
        shown.inner
    }
}

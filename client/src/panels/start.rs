//! The start screen: where a world comes from, and who it is played with.

use egui::{Align, Atom, Button, Color32, Id, Layout, Modal, RichText, Ui, vec2};

use super::picker::Picker;
use super::theme::{self, ACCENT, BAD};
use super::widgets::{callout, field, section};
use super::{Wish, notices};
use crate::fonts::semibold;
use crate::session::Session;
use crate::{Hosting, Seat, Start};

const WORLDS: [&str; 3] = ["ilk", "ilr", "toml"];
const HEIGHT: f32 = 410.0;
const PASSWORD: &str = "Password";

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    New,
    Open,
    Save,
    Import,
    Host,
    Join,
    Map,
}

const PAGES: [(Page, &str); 7] = [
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
    world: Picker,
    target: Picker,
    feed: Picker,
    map: Picker,
    date: String,
    save: Picker,
    listen: String,
    host: String,
    advertise: String,
    name: String,
    password: String,
    spectates: bool,
}

fn intro(ui: &mut Ui, title: &str, text: &str) {
    ui.heading(title);
    ui.add(egui::Label::new(RichText::new(text).weak()).wrap());
}

/// Two fields side by side, each with its title and its hint.
fn pair(ui: &mut Ui, fields: [(&str, &mut String, &str); 2]) {
    ui.columns(2, |columns| {
        for (ui, (title, text, hint)) in columns.iter_mut().zip(fields) {
            section(ui, title);
            ui.add(field(text, hint).password(title == PASSWORD));
        }
    });
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn centred(text: RichText) -> Button<'static> {
    Button::new((Atom::grow(), text, Atom::grow())).min_size(vec2(140.0, 32.0))
}

pub(super) fn primary(text: &str) -> Button<'_> {
    centred(RichText::new(text).monospace().color(Color32::WHITE)).fill(ACCENT)
}

impl StartScreen {
    /// Opens on the page that saves, with the keys in its field.
    pub(crate) fn ask_where_to_save(&mut self) {
        (self.is_open, self.page, self.target.wants_cursor) = (true, Page::Save, true);
    }

    /// Shows a page's form. Returns its button's name, and what that would ask for if it is ready.
    fn form(&mut self, ui: &mut Ui, has_world: bool) -> (&'static str, Option<Wish>) {
        const ANYWHERE: &str = "0.0.0.0:4650";
        let seat = Seat { name: filled(&self.name), password: filled(&self.password) };
        // A fault needs room, which the listing gives up.
        let room = |wanted: f32| if self.fault.is_some() { wanted - 60.0 } else { wanted };
        let (long, short, shortest) = (room(236.0), room(166.0), room(104.0));
        let (button, start) = match self.page {
            Page::New => {
                intro(
                    ui,
                    "The region",
                    "Hills, rivers, towns and their railway, in the morning peak.",
                );
                let is_chosen = ui.add(primary("Start the region")).clicked();
                ui.add_space(18.0);
                intro(
                    ui,
                    "An empty world",
                    "The same region with no track and no trains, on a Monday morning.",
                );
                let start = match ui.add(centred("Start empty".into())).clicked() {
                    true => Some(Start::Empty),
                    false => is_chosen.then_some(Start::BuiltIn),
                };
                ("", start)
            }
            Page::Open => {
                intro(ui, "Open a world", "A save or a scenario to play, or a recording to watch.");
                self.world.show(ui, "A .ilk, .toml or .ilr file", &WORLDS, long);
                ("Open", self.world.path().filter(|path| !path.is_dir()).map(Start::Open))
            }
            Page::Save => {
                intro(
                    ui,
                    "Save the world",
                    "A .ilk file keeps everything, and a .toml file only what was built.",
                );
                self.target.show(ui, "A name for the file", &["ilk", "toml"], long);
                let path = self.target.path().filter(|path| !path.is_dir()).map(|mut path| {
                    let is =
                        |kind| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
                    if !is("ilk") && !is("toml") {
                        path.add_extension("ilk");
                    }
                    path
                });
                let is_taken = path.as_ref().is_some_and(|path| path.exists());
                return (if is_taken { "Replace that file" } else { "Save" }, path.map(Wish::Save));
            }
            Page::Import => {
                intro(
                    ui,
                    "Import a timetable",
                    "Track is laid for a GTFS feed's trains, trams and metros.",
                );
                self.feed.show(ui, "A .zip file or a folder", &["zip"], short);
                pair(
                    ui,
                    [
                        ("Day of service", &mut self.date, "YYYY-MM-DD"),
                        ("Save as", &mut self.save.text, "city.ilk, or leave empty"),
                    ],
                );
                let (date, save) = (self.date.trim().to_owned(), self.save.path());
                (
                    "Import",
                    self.feed.path().filter(|_| !date.is_empty()).map(|feed| Start::Import {
                        feed,
                        date,
                        save,
                    }),
                )
            }
            Page::Host => {
                intro(ui, "Host a game", "Friends can join while it runs.");
                self.world.show(
                    ui,
                    "The world that is open now, or else a file",
                    &WORLDS,
                    shortest,
                );
                pair(
                    ui,
                    [("Your name", &mut self.name, "host"), (PASSWORD, &mut self.password, "none")],
                );
                pair(
                    ui,
                    [
                        ("Listen on", &mut self.listen, ANYWHERE),
                        ("Public address", &mut self.advertise, "this machine's"),
                    ],
                );
                let listen = filled(&self.listen).unwrap_or_else(|| ANYWHERE.to_owned());
                let hosting = Hosting { listen, advertise: filled(&self.advertise), seat };
                match self.world.path().filter(|path| !path.is_dir()) {
                    Some(path) => ("Host this file", Some(Start::HostFile(path, hosting))),
                    None => {
                        return ("Host the open world", has_world.then_some(Wish::Host(hosting)));
                    }
                }
            }
            Page::Join => {
                intro(ui, "Join a game", "The world comes from the host.");
                section(ui, "Invite or address");
                ui.add(field(&mut self.host, "Paste an invite, or type ADDR:PORT"));
                pair(
                    ui,
                    [
                        ("Your name", &mut self.name, "player"),
                        (PASSWORD, &mut self.password, "none"),
                    ],
                );
                ui.checkbox(&mut self.spectates, "Only watch");
                let spectates = self.spectates;
                ("Join", filled(&self.host).map(|host| Start::Join { host, seat, spectates }))
            }
            Page::Map => {
                intro(
                    ui,
                    "Choose a map",
                    "Or a layer of heights or population. It is yours alone: other players can have another, or none.",
                );
                self.map.show(ui, "A .pmtiles file", &["pmtiles"], long);
                return (
                    "Use this map",
                    self.map.path().filter(|path| !path.is_dir()).map(Wish::Map),
                );
            }
        };
        (button, start.map(Wish::Start))
    }

    fn page(&mut self, ui: &mut Ui, playing: &Session, pending: Option<&Session>) -> Option<Wish> {
        if let Some(session) = pending {
            ui.heading(crate::text::shown(&session.title));
            notices::progress(ui, session);
            return ui.button("Cancel").clicked().then_some(Wish::Cancel);
        }
        let (button, wish) = self.form(ui, playing.status.is_some());
        if let Some(fault) = &self.fault {
            let area = egui::ScrollArea::vertical().id_salt("fault").min_scrolled_height(0.0);
            area.max_height((ui.available_height() - 42.0).max(40.0))
                .show(ui, |ui| callout(ui, fault, BAD));
        }
        if button.is_empty() {
            return wish;
        }
        let clicked = ui.with_layout(Layout::bottom_up(Align::RIGHT), |ui| {
            ui.add_enabled(wish.is_some(), primary(button)).clicked()
        });
        wish.filter(|_| clicked.inner || ui.input(|input| input.key_pressed(egui::Key::Enter)))
    }

    fn menu(&mut self, ui: &mut Ui, playing: &Session) -> Option<Wish> {
        ui.label(RichText::new("Interlock").font(semibold(26.0)).color(Color32::WHITE));
        ui.add_space(6.0);
        ui.spacing_mut().interact_size.y = 32.0;
        ui.spacing_mut().item_spacing.y = 4.0;
        if playing.sight.is_some() && ui.button("Continue").on_hover_text("Esc").clicked() {
            self.is_open = false;
        }
        ui.add_space(6.0);
        for (page, name) in PAGES {
            if ui.add(Button::selectable(self.page == page, name)).clicked() {
                (self.page, self.fault) = (page, None);
                self.target.wants_cursor = true;
            }
        }
        let quit = ui.with_layout(Layout::bottom_up(Align::LEFT).with_cross_justify(true), |ui| {
            ui.add(Button::selectable(false, "Quit"))
        });
        quit.inner.clicked().then_some(Wish::Quit)
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        playing: &Session,
        pending: Option<&Session>,
    ) -> Option<Wish> {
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
            (self.is_open, self.fault) = (false, None);
        }
        shown.inner
    }
}

//! The start screen: where a world comes from, and who it is played with.

use std::path::PathBuf;

use egui::{Align, Button, Color32, Id, Layout, Modal, RichText, Ui, vec2};
use sim_deterministic::World;

use super::picker::Picker;
use super::theme::{self, ACCENT, BAD};
use super::widgets::{callout, field, section};
use super::{Wish, notices};
use crate::fonts::semibold;
use crate::session::Session;

const WORLDS: [&str; 3] = ["ilk", "ilr", "toml"];
const HEIGHT: f32 = 410.0;

/// What the player has asked to play. Text is as it was typed, and has not been checked.
pub enum Start {
    /// The built-in world.
    BuiltIn,
    /// A world alone: an empty one, or a moment of a recording.
    Alone(Box<World>),
    /// A world's file, or a recording to play back.
    Open(PathBuf),
    /// A published timetable.
    Import {
        /// A GTFS zip file or folder.
        feed: PathBuf,
        /// Its day of service.
        date: String,
        /// Where to save the world as well, if anywhere.
        save: Option<PathBuf>,
    },
    /// A game of one's own.
    Host {
        /// The world's file.
        world: PathBuf,
        /// The address to listen on.
        listen: String,
        /// The player's name, which may be empty.
        name: String,
    },
    /// Someone else's game.
    Join {
        /// An address or an invitation.
        host: String,
        /// The player's name, which may be empty.
        name: String,
        /// Whether only to watch.
        spectates: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    New,
    Open,
    Import,
    Host,
    Join,
    Map,
}

const PAGES: [(Page, &str); 6] = [
    (Page::New, "New"),
    (Page::Open, "Open"),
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
    feed: Picker,
    map: Picker,
    date: String,
    save: Picker,
    listen: String,
    host: String,
    name: String,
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
            ui.add(field(text, hint));
        }
    });
}

fn primary(text: &str) -> Button<'_> {
    Button::new(RichText::new(text).monospace().color(Color32::WHITE))
        .fill(ACCENT)
        .min_size(vec2(120.0, 32.0))
}

impl StartScreen {
    /// Shows a page's form. Returns its button's name, and what that would ask for if it is ready.
    fn form(&mut self, ui: &mut Ui) -> (&'static str, Option<Wish>) {
        const ANYWHERE: &str = "0.0.0.0:4650";
        let name = self.name.trim().to_owned();
        // A fault needs room, which the listing gives up.
        let room = |wanted: f32| if self.fault.is_some() { wanted - 60.0 } else { wanted };
        let (long, short) = (room(236.0), room(166.0));
        let (button, start) = match self.page {
            Page::New => {
                intro(
                    ui,
                    "Saltmouth",
                    "The built-in world: a coast with a main line, a branch and a metro, in the morning peak.",
                );
                let is_chosen = ui.add(primary("Start Saltmouth")).clicked();
                ui.add_space(18.0);
                intro(ui, "An empty world", "No track and no trains, at the start of a Monday.");
                let start = match ui
                    .add(Button::new("Start empty").min_size(vec2(120.0, 32.0)))
                    .clicked()
                {
                    true => Some(Start::Alone(Box::default())),
                    false => is_chosen.then_some(Start::BuiltIn),
                };
                ("", start)
            }
            Page::Open => {
                intro(ui, "Open a world", "A save or a scenario to play, or a recording to watch.");
                self.world.show(ui, "A .ilk, .toml or .ilr file", &WORLDS, long);
                ("Open", self.world.path().filter(|path| !path.is_dir()).map(Start::Open))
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
                self.world.show(ui, "A .ilk, .toml or .ilr file", &WORLDS, short);
                pair(
                    ui,
                    [
                        ("Your name", &mut self.name, "host"),
                        ("Listen on", &mut self.listen, ANYWHERE),
                    ],
                );
                let listen = Some(self.listen.trim())
                    .filter(|it| !it.is_empty())
                    .unwrap_or(ANYWHERE)
                    .to_owned();
                (
                    "Host",
                    self.world.path().filter(|path| !path.is_dir()).map(|world| Start::Host {
                        world,
                        listen,
                        name,
                    }),
                )
            }
            Page::Join => {
                intro(ui, "Join a game", "The world comes from the host.");
                section(ui, "Invitation or address");
                ui.add(field(&mut self.host, "ADDR:PORT, or paste an invitation"));
                section(ui, "Your name");
                ui.add(field(&mut self.name, "player"));
                ui.checkbox(&mut self.spectates, "Only watch");
                let (host, spectates) = (self.host.trim().to_owned(), self.spectates);
                ("Join", (!host.is_empty()).then_some(Start::Join { host, name, spectates }))
            }
            Page::Map => {
                intro(
                    ui,
                    "Choose a map",
                    "It is yours alone: other players can have another, or none.",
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

    fn page(&mut self, ui: &mut Ui, pending: Option<&Session>) -> Option<Wish> {
        if let Some(session) = pending {
            ui.heading(crate::text::shown(&session.title));
            notices::progress(ui, session);
            return ui.button("Cancel").clicked().then_some(Wish::Cancel);
        }
        let (button, wish) = self.form(ui);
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
                        self.page(ui, pending)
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

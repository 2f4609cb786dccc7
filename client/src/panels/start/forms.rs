//! The start screen's pages.

use egui::{RichText, Ui};

use super::{Page, StartScreen, local_games, past};
use crate::panels::PanelRequest;
use crate::panels::picker::FileKind;
use crate::panels::widgets::{field, section};
use crate::{SettingsFile, Start};
use game_loop::session::{HostOptions, JoinOptions, Password, PlayerOptions};

const WORLDS: FileKind = FileKind {
    hint: "A .ilk, .toml or .ilr file",
    name: "Worlds and recordings",
    extensions: &["ilk", "ilr", "toml"],
    is_for_saving: false,
};
const HOSTED: FileKind = FileKind { hint: "The world that is open now, or else a file", ..WORLDS };
const SAVES: FileKind = FileKind {
    hint: "A name for the file",
    name: "Saves and scenarios",
    extensions: &["ilk", "toml"],
    is_for_saving: true,
};
pub(super) const FEEDS: FileKind = FileKind {
    hint: "A .zip file or a folder of GTFS",
    name: "GTFS feeds",
    extensions: &["zip"],
    ..WORLDS
};
const TRACK: FileKind = FileKind {
    hint: "A .osm.pbf or .osm extract, or a world",
    name: "Extracts and worlds",
    extensions: &["pbf", "osm", "ilk"],
    ..WORLDS
};
const MAPS: FileKind = FileKind {
    hint: "A .pmtiles file",
    name: "Maps and layers",
    extensions: &["pmtiles"],
    ..WORLDS
};
const PASSWORD: &str = "Password";
const ANYWHERE: &str = "[::]:4650";

pub(super) fn intro(ui: &mut Ui, title: &str, text: &str) {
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

impl StartScreen {
    /// Shows the choices of who can find a game and come in.
    fn hosting(&mut self, ui: &mut Ui, player: PlayerOptions) -> HostOptions {
        ui.checkbox(&mut self.is_open_to_all, "Let in anybody who has the address");
        let advertise = filled(&self.advertise);
        let is_guarded = !self.is_open_to_all || player.password.is_some();
        let mut forwards = self.forwards_port.unwrap_or(is_guarded && advertise.is_none());
        let mut is_announced = !self.is_unlisted;
        ui.columns_const(|[left, right]| {
            if left.checkbox(&mut forwards, "Ask the router for the port").changed() {
                self.forwards_port = Some(forwards);
            }
            right.checkbox(&mut is_announced, "List it on this network");
        });
        self.is_unlisted = !is_announced;
        let listen = filled(&self.listen).unwrap_or_else(|| ANYWHERE.to_owned());
        let player = PlayerOptions { advertise, forwards_port: self.forwards_port, ..player };
        HostOptions {
            is_open: self.is_open_to_all,
            is_announced,
            ..HostOptions::new(listen, player)
        }
    }

    /// Shows a page's form. Returns its button's name, and what that would ask for if it is ready.
    pub(super) fn form(
        &mut self,
        ui: &mut Ui,
        has_world: bool,
        settings: &mut SettingsFile,
    ) -> (&'static str, Option<PanelRequest>) {
        let (name, password) = (filled(&self.name), filled(&self.password).map(Password::Text));
        let player = PlayerOptions { name, password, ..PlayerOptions::default() };
        // A fault needs room, which the listing gives up.
        let room = |wanted: f32| if self.fault.is_some() { wanted - 60.0 } else { wanted };
        let (long, short, tiny) = (room(266.0), room(76.0), room(112.0) / 2.0);
        let nearby = room(120.0);
        let (button, start) = match self.page {
            Page::Continue => {
                return ("", past::page(ui, &self.past, &mut self.password, room(430.0)));
            }
            Page::Settings => {
                self.settings.show(ui, settings);
                ("", None)
            }
            Page::New => {
                self.picked = self.new_game.show(ui, room(170.0));
                self.new_game.start()
            }
            Page::Open => {
                intro(ui, "Open a world", "A save or a scenario to play, or a recording to watch.");
                self.picked = self.world.show(ui, &WORLDS, long);
                ("Open", self.world.file().map(Start::Open))
            }
            Page::Save => {
                intro(
                    ui,
                    "Save the world",
                    "A .ilk file keeps everything, and a .toml file only what was built.",
                );
                self.picked = self.target.show(ui, &SAVES, long);
                return ("Save", self.target.world_path().map(PanelRequest::Save));
            }
            Page::Import => {
                intro(ui, "Import", "A timetable, a map's track, or the one running on the other.");
                section(ui, "Timetable");
                let picked = self.feed.show(ui, &FEEDS, tiny);
                section(ui, "Track");
                self.picked = self.track.show(ui, &TRACK, tiny).or(picked);
                pair(
                    ui,
                    [
                        ("Day of service", &mut self.date, "YYYY-MM-DD"),
                        ("Save as", &mut self.save.text, "city.ilk, or leave empty"),
                    ],
                );
                let (date, save) = (self.date.trim().to_owned(), self.save.world_path());
                let (feed, track) = (self.feed.path(), self.track.file());
                let is_ready = if feed.is_some() { !date.is_empty() } else { track.is_some() };
                ("Import", is_ready.then_some(Start::Import { feed, track, date, save }))
            }
            Page::Host => {
                intro(ui, "Host a game", "Friends can join with your invite while it runs.");
                self.picked = self.world.show(ui, &HOSTED, short);
                pair(
                    ui,
                    [("Your name", &mut self.name, "host"), (PASSWORD, &mut self.password, "none")],
                );
                pair(
                    ui,
                    [
                        ("Listen on", &mut self.listen, ANYWHERE),
                        ("Public address", &mut self.advertise, "found by itself"),
                    ],
                );
                let hosting = self.hosting(ui, player);
                match self.world.file() {
                    Some(path) => ("Host this file", Some(Start::HostFile(path, hosting))),
                    None => {
                        return (
                            "Host the open world",
                            has_world.then_some(PanelRequest::Host(hosting)),
                        );
                    }
                }
            }
            Page::Join => {
                intro(ui, "Join a game", "The world comes from the host.");
                section(ui, "Invite or address");
                ui.add(field(&mut self.host, "Paste an invite, or type an open game's ADDR:PORT"));
                pair(
                    ui,
                    [
                        ("Your name", &mut self.name, "player"),
                        (PASSWORD, &mut self.password, "none"),
                    ],
                );
                ui.checkbox(&mut self.spectates, "Only watch");
                local_games::show(ui, self.search.as_ref(), &mut self.host, nearby);
                let spectates = self.spectates;
                let options =
                    |host| JoinOptions { host, listen: None, is_spectator: spectates, player };
                ("Join", filled(&self.host).map(options).map(Start::Join))
            }
            Page::Map => {
                intro(
                    ui,
                    "Choose a map",
                    "Or a layer of heights or population. It is yours alone: other players can have another, or none.",
                );
                self.picked = self.map.show(ui, &MAPS, long);
                return ("Use this map", self.map.file().map(PanelRequest::Map));
            }
        };
        (button, start.map(PanelRequest::Start))
    }
}

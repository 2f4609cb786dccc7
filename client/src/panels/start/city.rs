//! The form for a new game in a real city.

use egui::Ui;
use sim_deterministic::design::Difficulty;

use super::forms::FEEDS;
use super::new_game::note;
use crate::Start;
use crate::panels::picker::{FileKind, Picked, Picker};
use crate::panels::widgets::field;

const EXTRACTS: FileKind = FileKind {
    hint: "A .osm.pbf or .osm extract of a city",
    name: "OpenStreetMap extracts",
    extensions: &["pbf", "osm"],
    is_for_saving: false,
};

/// What a city starts with.
#[derive(Clone, Copy, Default, PartialEq)]
enum Railway {
    #[default]
    None,
    Track,
    Service,
}

#[derive(Default)]
pub(super) struct CityForm {
    extract: Picker,
    railway: Railway,
    feed: Picker,
    date: String,
}

impl CityForm {
    /// `room` is the height that its listings share.
    pub(super) fn show(&mut self, ui: &mut Ui, room: f32) -> Option<Picked> {
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.railway, Railway::None, "No railway");
            ui.radio_value(&mut self.railway, Railway::Track, "Today's track");
            ui.radio_value(&mut self.railway, Railway::Service, "Track and timetable");
        });
        let has_feed = self.railway == Railway::Service;
        if !has_feed {
            note(ui, "Its map and its people are made from an OpenStreetMap extract.");
        }
        let height = if has_feed { (room - 60.0) / 2.0 } else { room };
        let picked = self.extract.show(ui, &EXTRACTS, height);
        if !has_feed {
            return picked;
        }
        let picked = self.feed.show(ui, &FEEDS, height).or(picked);
        ui.add(field(&mut self.date, "The day of service, as YYYY-MM-DD"));
        picked
    }

    /// What it asks for, once it is filled in.
    pub(super) fn start(&self, difficulty: Difficulty) -> Option<Start> {
        let timetable = match (self.railway, self.date.trim()) {
            (Railway::Service, "") => return None,
            (Railway::Service, date) => Some((self.feed.path()?, date.to_owned())),
            _ => None,
        };
        let has_track = self.railway != Railway::None;
        Some(Start::City { extract: self.extract.file()?, has_track, timetable, difficulty })
    }
}

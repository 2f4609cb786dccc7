//! Lines of desire, from a station or from any place.

use std::path::{Path, PathBuf};

use basemap::Mercator;
use editor_predictor::ToolKind;
use egui::{Color32, RichText, Ui};
use sim_deterministic::design::Habits;

use super::parts::{action, actions, note, remedy, sign};
use super::study::Study;
use super::{NO_POPULATION, Survey, census, selected_station};
use crate::demand::{REACH, Wishes, is_served, stations_near, wishes};
use crate::panels::phrases::{distance, grouped};
use crate::panels::theme::{TEXT, WARNING};
use crate::panels::widgets::{callout, fact, section};
use crate::panels::{PanelContext, Subject};
use crate::picture::Annotation;
use crate::railway::{MapItem, Place, Railway, metres};
use crate::text::shown;

const DIRECT: Color32 = Color32::from_rgb(0x2f, 0x8f, 0xf0);
const WANTING: Color32 = Color32::from_rgb(0xe0, 0x3e, 0xa8);
const MOST_DRAWN: usize = 24;
const MOST_LISTED: usize = 10;
/// Half the width of the busiest line, in pixels.
const BOLDEST: f32 = 6.0;

struct Wish {
    to: Mercator,
    name: String,
    journeys: u64,
    /// Whether one line calls at both ends.
    is_direct: bool,
}

#[derive(Default)]
pub(super) struct Desire {
    /// The last click on the map.
    place: Option<Mercator>,
    study: Study<(Mercator, Habits, PathBuf), Wishes>,
    /// What the page last showed, from the busiest.
    shown: Option<(Mercator, Vec<Wish>)>,
}

fn bearing(from: Mercator, to: Mercator) -> &'static str {
    let eighths = (to.x - from.x).atan2(from.y - to.y) / std::f64::consts::FRAC_PI_4;
    ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"]
        [eighths.round().rem_euclid(8.0) as usize]
}

fn share_a_line(one: &Place, other: &Place, railway: &Railway) -> bool {
    let runs = |route: u32| !railway.routes[route as usize].trains.is_empty();
    one.routes.iter().any(|&route| runs(route) && other.routes.contains(&route))
}

fn busiest<T: Copy>(journeys: &[(T, u64)]) -> impl Iterator<Item = (T, u64)> {
    let mut all = journeys.to_vec();
    all.sort_by_key(|it| std::cmp::Reverse(it.1));
    all.into_iter().take(MOST_DRAWN)
}

fn from_station(from: &Place, survey: &Survey, railway: &Railway) -> Vec<Wish> {
    let wish = |(key, journeys)| {
        let (to, name) = (railway.station(key)?, railway.name(MapItem::Station(key))?);
        Some(Wish { to: to.at, name, journeys, is_direct: share_a_line(from, to, railway) })
    };
    busiest(&survey.desire).filter_map(wish).collect()
}

fn from_place(from: Mercator, wishes: &Wishes, railway: &Railway) -> Vec<Wish> {
    let starts = stations_near(railway, from, REACH);
    let wish = |(to, journeys)| {
        let ends = stations_near(railway, to, REACH);
        let is_direct = starts.iter().any(|start| {
            ends.iter().any(|end| start.key != end.key && share_a_line(start, end, railway))
        });
        let name = format!("{} {}", distance(metres(from, to)), bearing(from, to));
        Wish { to, name, journeys, is_direct }
    };
    busiest(&wishes.journeys).map(wish).collect()
}

impl Desire {
    pub(super) fn choose(&mut self, ui: &Ui, place: Mercator) {
        self.place = Some(place);
        ui.request_repaint();
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        survey: Option<&Survey>,
        population: Option<&Path>,
    ) {
        let railway = &cx.snapshot.railway;
        note(ui, "Click a station, or any place, to see where its people want to go.");
        sign(ui, DIRECT, false, "One line goes there");
        sign(ui, WANTING, false, "No direct line");
        self.shown = None;
        let station = selected_station(cx).and_then(|key| railway.station(key));
        // A station that no train serves has no demand yet, but the place where it stands has.
        let (title, people, from, wishes) = match station.filter(|it| is_served(it, railway)) {
            Some(station) => {
                let Some(survey) = survey else { return };
                let name = railway.name(MapItem::Station(station.key)).unwrap_or_default();
                (name, survey.people, station.at, from_station(station, survey, railway))
            }
            None => {
                let Some(place) = station.map(|it| it.at).or(self.place) else { return };
                let Some(path) = population else { return callout(ui, NO_POPULATION, WARNING) };
                let habits = railway.design().company().habits;
                self.study.ask(ui, (place, habits, path.to_owned()), || {
                    census(path.to_owned(), move |layer| wishes(place, habits, layer))
                });
                let Some(((from, ..), found)) = &self.study.latest else { return };
                let title = "This place, if trains went everywhere".to_owned();
                (title, found.people, *from, from_place(*from, found, railway))
            }
        };
        ui.add_space(4.0);
        ui.add(egui::Label::new(RichText::new(shown(&title)).monospace()).truncate());
        fact(ui, "Catchment", &grouped(people), TEXT);
        section(ui, "Journeys from here on a weekday");
        for wish in wishes.iter().take(MOST_LISTED) {
            let ink = if wish.is_direct { DIRECT } else { WANTING }.lerp_to_gamma(TEXT, 0.35);
            fact(ui, &wish.name, &grouped(wish.journeys), ink);
        }
        if wishes.is_empty() {
            note(ui, "Nobody here has anywhere to go.");
        } else if wishes.iter().any(|it| !it.is_direct) {
            actions(ui, |ui| {
                if station.is_none() && cx.may_edit() && action(ui, "Build a station") {
                    cx.building.editor.choose(ToolKind::Station);
                }
                remedy(ui, cx, "New line", Subject::NewLine);
            });
        }
        self.shown = Some((from, wishes));
    }

    pub(super) fn draw(&self, map: &mut Annotation) {
        let Some((from, wishes)) = &self.shown else { return };
        let most = wishes.first().map_or(1, |it| it.journeys) as f32;
        map.reach(*from, REACH, DIRECT, 0.06);
        for wish in wishes.iter().rev() {
            let half_width = (BOLDEST * wish.journeys as f32 / most).max(1.0);
            let colour = if wish.is_direct { DIRECT } else { WANTING };
            map.arc([*from, wish.to], half_width, colour.gamma_multiply(0.65));
            map.ring(wish.to, half_width + 3.0, colour, 0.5);
        }
    }
}

//! The people that no served station reaches, and the stations that no train serves.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use editor_predictor::ToolKind;
use egui::{Color32, Ui};

use super::parts::{action, actions, finding, note, remedy, scale, sign, timetable};
use super::study::Study;
use super::{NO_POPULATION, census};
use crate::demand::{REACH, Unserved, is_served, stations_near};
use crate::panels::measures::{distance, units};
use crate::panels::phrases::{counted, grouped, percent};
use crate::panels::theme::{TEXT, WARNING};
use crate::panels::widgets::{callout, fact, section};
use crate::panels::{PanelContext, Subject};
use crate::picture::Annotation;
use crate::railway::{Bounds, MapItem, Railway};

const SERVED: Color32 = Color32::from_rgb(0x12, 0xa1, 0x6b);
const IDLE: Color32 = Color32::from_rgb(0xf0, 0x50, 0x3c);
const SITE: Color32 = Color32::from_rgb(0x2f, 0x8f, 0xf0);
/// The people to a square of the player's long unit that each colour begins at.
const DENSITIES: [(u64, Color32); 4] = [
    (100, Color32::from_rgb(0xe9, 0xb3, 0xf0)),
    (1000, Color32::from_rgb(0xd1, 0x6b, 0xe0)),
    (4000, Color32::from_rgb(0xa8, 0x26, 0xc4)),
    (10_000, Color32::from_rgb(0x6d, 0x0a, 0x96)),
];
const MOST_LISTED: usize = 12;
/// With more stations in view, their rings would hide the map.
const MOST_RINGS: usize = 40;

#[derive(Default)]
pub(super) struct UnservedPage(Study<(hashes::Hash, Bounds, PathBuf), Unserved>);

fn idle_stations(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let railway = &cx.snapshot.railway;
    let mut idle: Vec<_> = railway.stations.iter().filter(|it| !is_served(it, railway)).collect();
    idle.sort_by_key(|station| station.key);
    if !idle.is_empty() {
        section(ui, &format!("{} with no trains", counted(idle.len(), "station")));
    }
    for station in idle.into_iter().take(MOST_LISTED) {
        let thing = MapItem::Station(station.key);
        finding(ui, &railway.name(thing).unwrap_or_default(), ("", TEXT), |ui| {
            actions(ui, |ui| {
                match station.routes.first().map(|&it| &railway.routes[it as usize]) {
                    Some(route) => remedy(ui, cx, "Timetable", timetable(route)),
                    None => remedy(ui, cx, "New line", Subject::NewLine),
                }
                if action(ui, "Go there") {
                    cx.focus.visit(thing);
                }
            });
        });
    }
}

impl UnservedPage {
    fn people(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, path: &Path) {
        let (railway, region) = (&cx.snapshot.railway, cx.session.interest().region);
        self.0.ask(ui, (railway.design().hash(), region, path.to_owned()), || {
            let railway = Arc::clone(railway);
            census(path.to_owned(), move |layer| {
                let is_reached = |at| {
                    stations_near(&railway, at, REACH).iter().any(|it| is_served(it, &railway))
                };
                Unserved::within(region, is_reached, layer)
            })
        });
        let Some(found) = self.0.answer() else { return };
        section(ui, "In and around the view");
        let share = percent(found.people, found.among);
        fact(ui, "Out of reach", &format!("{} ({share})", grouped(found.people)), TEXT);
        for (rank, &(at, people)) in ["Best", "2nd", "3rd", "4th", "5th"].iter().zip(&found.sites) {
            finding(
                ui,
                &format!("{rank} site"),
                (&format!("{} people", grouped(people)), TEXT),
                |ui| {
                    actions(ui, |ui| {
                        let builds = cx.may_edit() && action(ui, "Build a station");
                        if builds {
                            cx.building.editor.choose(ToolKind::Station);
                        }
                        if action(ui, "Go there") || builds {
                            cx.focus.wants_place = Some(at);
                        }
                    });
                },
            );
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        population: Option<&Path>,
    ) {
        let steps = DENSITIES.map(|(from, colour)| (colour, format!("{}+", grouped(from))));
        scale(ui, &format!("People out of reach, to a {}²", units().of_length()[1].0), &steps);
        sign(ui, SERVED, true, &format!("Within {} of a served station", distance(REACH)));
        sign(ui, SITE, true, "A good site for a station");
        sign(ui, IDLE, true, "A station with no trains");
        match population {
            Some(path) => self.people(ui, cx, path),
            None => {
                self.0 = Study::default();
                note(ui, "Only stations are shown.");
                callout(ui, NO_POPULATION, WARNING);
            }
        }
        idle_stations(ui, cx);
    }

    pub(super) fn draw(&self, map: &mut Annotation, railway: &Railway) {
        if let Some(found) = self.0.answer() {
            let square = (units().of_length()[1].1 / 1000.0).powi(2) as f32;
            for &(cell, density) in &found.cells {
                let step = DENSITIES.iter().rfind(|it| it.0 as f32 <= density * square);
                step.into_iter().for_each(|it| map.tint(cell, it.1.gamma_multiply(0.45)));
            }
            found.sites.iter().for_each(|site| map.ring(site.0, 8.0, SITE, 0.8));
        }
        let ((region, pixel), mut seen) = (map.scope(), Vec::new());
        let region = region.grown(REACH / region.middle().metres_per_unit());
        railway.stations.index.visit(region, 4.0 * pixel, &mut |entry| {
            seen.push(&railway.stations[entry.item as usize]);
        });
        let (served, idle): (Vec<_>, Vec<_>) =
            seen.into_iter().partition(|it| is_served(it, railway));
        if served.len() <= MOST_RINGS {
            served.iter().for_each(|it| map.reach(it.at, REACH, SERVED, 0.04));
        }
        idle.iter().for_each(|it| map.ring(it.at, 11.0, IDLE, 0.25));
    }
}

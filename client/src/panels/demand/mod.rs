//! The demand panel, and what it draws on the map.
//!
//! Each [`Page`] is a module with a legend, findings that lead to something to do, and an overlay.
//! `catchment` is shown with the tools that place a station instead. `parts` are what they are made
//! of, and a `study` keeps slow work off the window's thread.

mod catchment;
mod crowding;
mod desire;
mod parts;
mod reasons;
mod study;
mod travel;
mod unserved;

use std::path::{Path, PathBuf};

use basemap::{Mercator, Population};
use egui::{Pos2, ScrollArea, Ui};
use sim_deterministic::Key;
use sim_deterministic::design::Station;
use sim_deterministic::units::Seconds;

use self::study::Study;
use super::theme::WARNING;
use super::widgets::{callout, tab};
use super::{PanelContext, Panels, Tab};
use crate::camera::Camera;
use crate::ground::Ground;
use crate::picture::Annotation;
use crate::railway::MapItem;

const NO_POPULATION: &str =
    "No population layer is open. Choose one on the start screen, or drop its file on the window.";

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Reasons,
    Desire,
    Unserved,
    Crowding,
    Travel,
}

const PAGES: [(Page, &str); 5] = [
    (Page::Reasons, "Reasons"),
    (Page::Desire, "Desire"),
    (Page::Unserved, "Unserved"),
    (Page::Crowding, "Crowding"),
    (Page::Travel, "Travel times"),
];

/// What the simulation says of one station.
#[derive(Default)]
struct Survey {
    people: u64,
    desire: Vec<(Key<Station>, u64)>,
    times: Vec<(Key<Station>, Seconds)>,
}

/// A design, a station in it, and when to set out from that.
type Origin = (hashes::Hash, Key<Station>, Seconds);

#[derive(Default)]
pub(super) struct Demand {
    page: Page,
    survey: Study<Origin, Survey>,
    desire: desire::Desire,
    unserved: unserved::UnservedPage,
    travel: travel::Travel,
    catchment: catchment::Catchment,
}

fn selected_station(cx: &PanelContext<'_>) -> Option<Key<Station>> {
    if let Some(MapItem::Station(station)) = cx.focus.selected { Some(station) } else { None }
}

/// Work for another thread that reads the population layer. With that gone, it finds nobody.
fn census<A: Default>(
    path: PathBuf,
    work: impl FnOnce(&mut Population) -> A,
) -> impl FnOnce() -> A {
    move || Population::open(path).map(|mut layer| work(&mut layer)).unwrap_or_default()
}

impl Demand {
    /// Places grow at midnight, so a copy of the running world is asked again each day.
    fn survey_station(&mut self, ui: &Ui, cx: &PanelContext<'_>, station: Key<Station>) {
        let start = self.travel.start(cx.snapshot.tick);
        self.survey.ask(ui, (cx.snapshot.railway.design().hash(), station, start), || {
            let copy = cx.session.world();
            move || {
                let Some(world) = copy() else { return Survey::default() };
                let demand = world.query().demand();
                let (desire, times) = (demand.desire(station), demand.travel_times(station, start));
                Survey { people: demand.people(station), desire, times }
            }
        });
    }

    /// Says whether the list of problems has been asked for.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        population: Option<&Path>,
    ) -> bool {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
            for (page, name) in PAGES {
                if tab(ui, name, self.page == page).clicked() {
                    self.page = page;
                }
            }
        });
        ui.separator();
        let station = selected_station(cx);
        if let Some(station) =
            station.filter(|_| !matches!(self.page, Page::Unserved | Page::Crowding))
        {
            self.survey_station(ui, cx, station);
        }
        let survey = self.survey.latest.as_ref().filter(|it| Some(it.0.1) == station);
        let company = cx.snapshot.railway.design().company();
        let is_counted = company.keeps_tally();
        let mut wants_problems = false;
        let area = ScrollArea::vertical().id_salt(self.page as u8).auto_shrink(false);
        area.show(ui, |ui| match self.page {
            Page::Reasons | Page::Crowding if !is_counted => {
                callout(ui, "This company keeps no books, so nobody is counted.", WARNING);
                super::editors::opener(ui, cx, "Company options", super::Subject::Company);
            }
            Page::Reasons => wants_problems = reasons::show(ui, cx, survey.map(|it| &it.1)),
            Page::Desire => self.desire.show(ui, cx, survey.map(|it| &it.1), population),
            Page::Unserved => self.unserved.show(ui, cx, population),
            Page::Crowding => crowding::show(ui, cx),
            Page::Travel => self.travel.show(ui, cx, survey),
        });
        wants_problems
    }
}

impl Panels {
    pub(crate) fn shows_demand(&self) -> bool {
        self.tab == Some(Tab::Demand)
    }

    /// Draws the demand panel's page on the map, and the reach of a station that is being placed.
    /// `click` is one on the map that no tool took.
    pub(crate) fn annotate(
        &mut self,
        (ui, cx): (&Ui, &PanelContext<'_>),
        (camera, click): (&Camera, Option<Pos2>),
        ground: &Ground,
        map: &mut Annotation,
    ) {
        let (is_open, demand) = (self.shows_demand(), &mut self.demand);
        let click: Option<Mercator> =
            click.filter(|_| self.editors.title().is_none()).map(|it| camera.view.point(it.into()));
        match demand.page {
            _ if !is_open => {}
            Page::Reasons => reasons::draw(map, cx.snapshot),
            Page::Desire => {
                demand.desire.draw(map);
                click.into_iter().for_each(|place| demand.desire.choose(ui, place));
            }
            Page::Unserved => demand.unserved.draw(map, &cx.snapshot.railway),
            Page::Crowding => crowding::draw(map, cx.snapshot),
            Page::Travel => demand.travel.draw(map, selected_station(cx)),
        }
        if !self.is_covered {
            demand.catchment.show((ui, cx), camera, ground.population(), map);
        }
    }
}

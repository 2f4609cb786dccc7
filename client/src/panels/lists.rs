//! The searchable lists of trains, lines and stations.

use std::sync::{Arc, Weak};

use egui::{Align2, Rect, RichText, ScrollArea, Ui, Vec2, vec2};

use super::editors::{Subject, opener};
use super::phrases::{MINUTE, activity, counted, distance, punctuality, stop_name};
use super::theme::{EDGE, MUTED};
use super::widgets::{field, rows, two_lines, was_entered, write};
use super::{PanelContext, Tab};
use crate::fonts::regular;
use crate::railway::{MapItem, Railway, Route};
use crate::text::searchable;
use crate::viewer::ViewSnapshot;

const ROW: f32 = 44.0;

#[derive(Default)]
pub(super) struct List {
    query: String,
    /// Places in the railway's own list. They are found again only when the query or that changes.
    matches: Vec<u32>,
    matched: (String, Weak<Railway>),
}

fn matching(railway: &Railway, tab: Tab, query: &str) -> Vec<u32> {
    let query = searchable(query);
    let words: Vec<&str> = query.split_whitespace().collect();
    let fits = |name: &str| words.iter().all(|word| name.contains(word));
    let named = |names: &[(u32, String)]| {
        names.iter().filter(|(_, name)| fits(name)).map(|(place, _)| *place).collect()
    };
    match tab {
        Tab::Trains => named(&railway.trains_by_name),
        Tab::Stations => named(&railway.stations_by_name),
        _ => (0..)
            .zip(&railway.routes)
            .filter(|(_, route)| fits(&route.searchable))
            .map(|(place, _)| place)
            .collect(),
    }
}

fn thing(railway: &Railway, tab: Tab, place: u32) -> MapItem {
    match tab {
        Tab::Trains => MapItem::Train(railway.trains[place as usize]),
        Tab::Stations => MapItem::Station(railway.stations[place as usize].key),
        _ => MapItem::Route(railway.routes[place as usize].lines[0]),
    }
}

/// Its ends, its stops and its length.
pub(super) fn outline(railway: &Railway, route: &Route) -> (String, String) {
    let (service, stops) =
        (sim_deterministic::Service::Line(route.lines[0]), railway.pattern(route.lines[0]));
    let stops = stops.map_or(&[][..], |pattern| &pattern.stops);
    let ends = format!(
        "{} – {}",
        stop_name(railway, service, 0),
        super::phrases::destination(railway, service, 0)
    );
    (
        ends,
        format!(
            "{}, {}",
            counted(stops.len(), "stop"),
            distance(stops.last().map_or(0.0, |stop| stop.1))
        ),
    )
}

fn row(ui: &Ui, snapshot: &ViewSnapshot, tab: Tab, place: u32, mut rect: Rect) {
    let railway = &snapshot.railway;
    let route = |place: &u32| &railway.routes[*place as usize];
    let (colours, (note, tint)): (Vec<_>, _) = match tab {
        Tab::Trains => {
            let summary = snapshot.summary(place);
            let late = snapshot.lateness(summary);
            if late >= MINUTE {
                let (at, ink) = (
                    (Align2::RIGHT_CENTER, rect.right_center()),
                    (regular(11.5), punctuality(late).1),
                );
                rect.max.x =
                    write(ui, at, &format!("+{} min", late.0 / MINUTE.0), ink, 80.0).left() - 6.0;
            }
            (
                snapshot.route_of(summary).map(|route| route.colour).into_iter().collect(),
                activity(snapshot, summary),
            )
        }
        Tab::Stations => {
            let routes = railway.stations[place as usize].routes.iter().map(route);
            let mut names: Vec<&str> = routes.clone().map(|route| route.name.as_str()).collect();
            names.dedup();
            let note =
                if names.is_empty() { "No line calls here".to_owned() } else { names.join(", ") };
            (routes.take(6).map(|route| route.colour).collect(), (note, MUTED))
        }
        _ => (vec![route(&place).colour], (outline(railway, route(&place)).0, MUTED)),
    };
    let colours = if colours.is_empty() { vec![EDGE] } else { colours };
    let height = 30.0 / colours.len() as f32;
    for (part, colour) in colours.into_iter().enumerate() {
        let corner = rect.left_center() + Vec2::Y * (part as f32 * height - 15.0);
        ui.painter().rect_filled(Rect::from_min_size(corner, vec2(5.0, height)), 2, colour);
    }
    rect.min.x += 14.0;
    two_lines(
        ui,
        rect,
        &railway.name(thing(railway, tab, place)).unwrap_or_default(),
        (&note, tint),
    );
}

impl List {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        tab: Tab,
        wants_cursor: bool,
    ) {
        let (snapshot, kind) = (cx.snapshot, tab.name().to_lowercase());
        let railway = &snapshot.railway;
        if tab == Tab::Lines {
            opener(ui, cx, "New line", Subject::NewLine);
        } else if tab == Tab::Trains && cx.may_edit() {
            ui.horizontal(|ui| {
                opener(ui, cx, "Buy trains", Subject::Purchase(None));
                opener(ui, cx, "Company options", Subject::Company);
            });
        }
        let search = ui.add(field(&mut self.query, &format!("Search {kind}")).id_salt(&kind));
        if wants_cursor {
            search.request_focus();
        }
        if self.matched.0 != self.query || !self.matched.1.ptr_eq(&Arc::downgrade(railway)) {
            self.matches = matching(railway, tab, &self.query);
            self.matched = (self.query.clone(), Arc::downgrade(railway));
        }
        let entered = (was_entered(ui, &search) && !self.matches.is_empty()).then_some(0);
        ui.label(
            RichText::new(counted(self.matches.len(), kind.trim_end_matches('s'))).small().weak(),
        );

        let thing = |row: usize| thing(railway, tab, self.matches[row]);
        let area = ScrollArea::vertical().id_salt((&kind, &self.query));
        let is_selected = |row| cx.focus.selected == Some(thing(row));
        let paint =
            |ui: &Ui, number: usize, rect| row(ui, snapshot, tab, self.matches[number], rect);
        if let Some(row) = rows(ui, area, (self.matches.len(), ROW), is_selected, paint).or(entered)
        {
            cx.focus.visit(thing(row));
        }
    }
}

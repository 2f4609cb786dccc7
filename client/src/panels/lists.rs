//! The lists of trains, lines and stations, to search and to sort.

use std::sync::{Arc, Weak};

use egui::{Align2, Color32, Rect, RichText, ScrollArea, Ui, Vec2, vec2};
use sim_deterministic::design::Station;
use sim_deterministic::units::Ticks;
use sim_deterministic::{Key, Service};

use super::editors::{Subject, opener};
use super::phrases::{MINUTE, activity, counted, destination, distance, punctuality, stop_name};
use super::theme::{EDGE, MUTED, TEXT};
use super::widgets::{Cell, Column, Sorting, field, numbers, rows, was_entered, write};
use super::{PanelContext, Tab};
use crate::fonts::{regular, semibold};
use crate::railway::{MapItem, Railway, Route, open};
use crate::text::searchable;
use crate::viewer::ViewSnapshot;

const ROW: f32 = 44.0;
/// The ends of a line follow its name if they have this many pixels.
const SHORTEST_NOTE: f32 = 150.0;
/// Trains that are sorted by what changes are sorted again after this many seconds, unless there are
/// so many that it would hold up a frame.
const RESORT_SECONDS: f64 = 2.0;
const MOST_RESORTED: usize = 2000;

/// A row is a place in the railway's own list.
type ListColumn = Column<ViewSnapshot, u32>;

fn name(snapshot: &ViewSnapshot, tab: Tab, place: u32) -> Cell {
    let railway = &snapshot.railway;
    Cell::text(&railway.name(thing(railway, tab, place)).unwrap_or_default())
}

const TRAINS: [ListColumn; 4] = [
    Column { title: "Name", width: None, cell: |it, &train| name(it, Tab::Trains, train) },
    Column {
        title: "Line",
        width: None,
        // Routes are in order of name.
        cell: |it, &train| {
            it.summary(train).route.map_or(Cell::Empty, |it| Cell::Number(it.into()))
        },
    },
    Column {
        title: "Status",
        width: None,
        cell: |it, &train| Cell::text(&activity(it, it.summary(train)).0),
    },
    Column {
        title: "Late",
        width: Some(56.0),
        cell: |it, &train| Cell::Number(it.lateness(it.summary(train)).0 / MINUTE.0),
    },
];

const LINES: [ListColumn; 4] = [
    Column { title: "Name", width: None, cell: |it, &route| name(it, Tab::Lines, route) },
    Column {
        title: "Stops",
        width: Some(62.0),
        cell: |it, &route| {
            Cell::count(stops(&it.railway, &it.railway.routes[route as usize]).len())
        },
    },
    Column {
        title: "Trains",
        width: Some(72.0),
        cell: |it, &route| Cell::count(it.railway.routes[route as usize].trains.len()),
    },
    Column {
        title: "Length",
        width: Some(68.0),
        cell: |it, &route| {
            Cell::Number(metres(&it.railway, &it.railway.routes[route as usize]) as i64)
        },
    },
];

const STATIONS: [ListColumn; 3] = [
    Column { title: "Name", width: None, cell: |it, &station| name(it, Tab::Stations, station) },
    Column {
        title: "Lines",
        width: Some(40.0),
        cell: |it, &station| Cell::count(it.railway.stations[station as usize].routes.len()),
    },
    Column {
        title: "Platforms",
        width: Some(72.0),
        cell: |it, &station| Cell::count(it.railway.stations[station as usize].platforms.len()),
    },
];

fn columns(tab: Tab) -> &'static [ListColumn] {
    match tab {
        Tab::Trains => &TRAINS,
        Tab::Stations => &STATIONS,
        _ => &LINES,
    }
}

#[derive(Default)]
pub(super) struct List {
    query: String,
    sorting: Sorting,
    /// Places in the railway's own list, and what they were found for.
    matches: Vec<u32>,
    matched: (String, Sorting, Weak<Railway>),
    /// When they were sorted, by the window's clock.
    sorted_at: f64,
}

/// Those that fit a query, in order of name.
fn matching(railway: &Railway, tab: Tab, query: &str) -> Vec<u32> {
    let query = searchable(query);
    let words: Vec<&str> = query.split_whitespace().collect();
    let fits = |name: &str| words.iter().all(|word| name.contains(word));
    match tab {
        Tab::Trains => (railway.trains_by_name.iter())
            .filter_map(|(key, name)| fits(name).then(|| railway.train_place(*key))?)
            .collect(),
        Tab::Stations => (railway.stations_by_name.iter())
            .filter_map(|(key, name)| fits(name).then(|| railway.stations.place(*key))?)
            .collect(),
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

fn stops<'a>(railway: &'a Railway, route: &Route) -> &'a [(Option<Key<Station>>, f64)] {
    railway.pattern(route.lines[0]).map_or(&[], |pattern| open(&pattern.stops))
}

fn metres(railway: &Railway, route: &Route) -> f64 {
    railway.pattern(route.lines[0]).and_then(|it| it.stops.last()).map_or(0.0, |stop| stop.1)
}

/// Its ends, its stops and its length.
pub(super) fn outline(railway: &Railway, route: &Route) -> (String, String) {
    let service = Service::Line(route.lines[0]);
    let (first, last) = (stop_name(railway, service, 0), destination(railway, service, 0));
    let stops = counted(stops(railway, route).len(), "stop");
    (format!("{first} – {last}"), format!("{stops}, {}", distance(metres(railway, route))))
}

fn number(snapshot: &ViewSnapshot, column: &ListColumn, place: u32) -> (String, Color32) {
    match (column.title, (column.cell)(snapshot, &place)) {
        ("Late", Cell::Number(minutes @ 1..)) => {
            (format!("+{minutes} min"), punctuality(Ticks(minutes * MINUTE.0)).1)
        }
        ("Late", _) | (_, Cell::Text(_) | Cell::Empty) => (String::new(), MUTED),
        ("Length", Cell::Number(metres)) => (distance(metres as f64), MUTED),
        ("Stops", Cell::Number(stops)) => (counted(stops as usize, "stop"), MUTED),
        ("Trains", Cell::Number(trains)) => (counted(trains as usize, "train"), MUTED),
        (_, Cell::Number(count)) => (count.to_string(), MUTED),
    }
}

fn row(ui: &Ui, snapshot: &ViewSnapshot, tab: Tab, place: u32, mut rect: Rect) {
    let railway = &snapshot.railway;
    let route = |place: &u32| &railway.routes[*place as usize];
    let (colours, (note, tint)): (Vec<_>, _) = match tab {
        Tab::Trains => {
            let summary = snapshot.summary(place);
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
    let [upper, lower] = [-8.5, 9.0].map(|down| rect.translate(Vec2::Y * down));
    let words = |column: usize| number(snapshot, &columns(tab)[column], place);
    // A line has too many numbers to share a row with its name.
    let [upper, lower] = match tab {
        Tab::Lines => [upper, numbers(ui, columns(tab), lower, words)],
        _ => [numbers(ui, columns(tab), upper, words), lower],
    };
    let name = railway.name(thing(railway, tab, place)).unwrap_or_default();
    let at = |rect: Rect| (Align2::LEFT_CENTER, rect.left_center());
    let name = write(ui, at(upper), &name, (semibold(13.0), TEXT), upper.width());
    let room = if tab == Tab::Lines { upper.with_min_x(name.right() + 8.0) } else { lower };
    if tab != Tab::Lines || room.width() >= SHORTEST_NOTE {
        write(ui, at(room), &note, (regular(11.5), tint), room.width());
    }
}

impl List {
    /// Finds the rows again if what they were found for has changed.
    fn update(&mut self, ui: &Ui, snapshot: &ViewSnapshot, tab: Tab) {
        let (railway, now) = (Arc::downgrade(&snapshot.railway), ui.input(|input| input.time));
        // Rows keep still under the pointer.
        let is_stale = tab == Tab::Trains
            && self.sorting.column > 0
            && self.matches.len() <= MOST_RESORTED
            && now - self.sorted_at > RESORT_SECONDS
            && !ui.rect_contains_pointer(ui.available_rect_before_wrap());
        let (query, sorting, of) = &self.matched;
        if is_stale || *query != self.query || *sorting != self.sorting || !of.ptr_eq(&railway) {
            let by_name = matching(&snapshot.railway, tab, &self.query);
            self.matches = match self.sorting == Sorting::default() {
                true => by_name,
                false => self.sorting.sorted((columns(tab), snapshot), by_name),
            };
            (self.matched, self.sorted_at) = ((self.query.clone(), self.sorting, railway), now);
        }
    }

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
        self.update(ui, snapshot, tab);
        let entered = (was_entered(ui, &search) && !self.matches.is_empty()).then_some(0);
        ui.label(
            RichText::new(counted(self.matches.len(), kind.trim_end_matches('s'))).small().weak(),
        );
        self.sorting.header(ui, columns(tab));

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

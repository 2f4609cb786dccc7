//! A station's departure board.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use egui::{Align2, Rect, RichText, ScrollArea, Ui, vec2};
use sim_deterministic::design::{Platform, Station, Stop};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, Service};

use super::PanelContext;
use super::phrases::{MINUTE, destination, punctuality, time_of_day};
use super::theme::{GOOD, MUTED, TEXT};
use super::widgets::{Cell, Column, Sorting, badge, rows, write};
use crate::fonts::{regular, semibold};
use crate::railway::{MapItem, Railway, Route};
use crate::viewer::ViewSnapshot;

/// How far back late trains are looked for, and how far ahead the board goes.
const BEHIND: Ticks = Ticks(120 * MINUTE.0);
const AHEAD: Ticks = Ticks(24 * 60 * MINUTE.0);
/// The timetable is read again after this long.
const STALE: Ticks = Ticks(30 * MINUTE.0);
const MOST_ROWS: usize = 60;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Departure {
    pub(crate) planned: Tick,
    pub(crate) train: u32,
    pub(crate) service: Service,
    pub(crate) start: Tick,
    pub(crate) call: usize,
    platform: Option<Key<Platform>>,
}

/// A departure, with how late it is and whether its train is in.
type Row = (Departure, (Ticks, bool));

const COLUMNS: [Column<Railway, Row>; 5] = [
    Column { title: "Time", width: None, cell: |_, (it, _)| Cell::Number(it.planned.0) },
    Column {
        title: "To",
        width: None,
        cell: |railway, (it, _)| Cell::text(&destination(railway, it.service, it.call)),
    },
    Column {
        title: "Line",
        width: None,
        cell: |railway, (it, _)| it.route(railway).map_or(Cell::Empty, |it| Cell::text(&it.name)),
    },
    Column {
        title: "Platform",
        width: None,
        cell: |railway, (it, _)| Cell::text(it.platform(railway).unwrap_or_default()),
    },
    Column {
        title: "Late",
        width: Some(56.0),
        cell: |_, (_, (late, _))| Cell::Number(late.0 / MINUTE.0),
    },
];

#[derive(Default)]
pub(crate) struct Board {
    sorting: Sorting,
    planned: Vec<Departure>,
    read: Option<(Key<Station>, Tick, Weak<Railway>)>,
}

/// The first of a stop's platforms that trains can reach and go on from, as on their side of double track.
fn usual_platform(railway: &Railway, stops: &[Stop], call: usize) -> Option<Key<Platform>> {
    let (design, mut pathfinder) = (railway.design(), railway.world().query().pathfinder());
    let piece = |&platform: &Key<Platform>| Some(design.get(platform)?.piece());
    let pieces = |stop: &Stop| stop.at.platforms().iter().filter_map(piece).collect::<Vec<_>>();
    let mut leads = |from: &[_], to: &Stop, ends: &[_]| {
        let mut pairs = from.iter().flat_map(|&start| ends.iter().map(move |&end| (start, end)));
        from.is_empty()
            || ends.is_empty()
            || pairs.any(|(start, end)| pathfinder.leg(start, &to.via, end).is_some())
    };
    let (stop, next) = (&stops[call], &stops[(call + 1) % stops.len()]);
    let before = call.checked_sub(1).map(|it| pieces(&stops[it])).unwrap_or_default();
    let offered = stop.at.platforms();
    let is_on_the_way = |platform: &&Key<Platform>| {
        let own = piece(platform);
        leads(&before, stop, own.as_slice()) && leads(own.as_slice(), next, &pieces(next))
    };
    offered.iter().filter(|_| offered.len() > 1).find(is_on_the_way).or(offered.first()).copied()
}

fn planned(railway: &Railway, station: Key<Station>, now: Tick) -> Vec<Departure> {
    let (mut found, mut usual) = (Vec::new(), HashMap::new());
    for &number in railway.station(station).map_or(&[][..], |place| &place.routes) {
        let route = &railway.routes[number as usize];
        for &key in &route.trains {
            let Some(train) = railway.train_place(key) else { continue };
            for (service, start) in railway.workings(key, now - BEHIND - route.longest..now + AHEAD)
            {
                let pattern = railway.line_of(service).and_then(|line| railway.pattern(line));
                let Some(pattern) = pattern.filter(|pattern| pattern.route == number) else {
                    continue;
                };
                // A run ends at its last stop, but a line goes round again.
                let leaving = pattern.stops.len() - usize::from(matches!(service, Service::Run(_)));
                let stops = service.line(railway.design()).map_or(&[][..], |line| &line.stops);
                let is_boarded =
                    |&call: &usize| pattern.stops[call].0 == Some(station) && stops[call].picks_up;
                for call in (0..leaving).filter(is_boarded) {
                    let planned = start + railway.times(service)[call][1];
                    let own = match service {
                        Service::Run(run) => {
                            railway.design().get(run).and_then(|it| it.calls[call].platform)
                        }
                        Service::Line(_) => None,
                    };
                    let platform = own.or_else(|| {
                        let known = usual.entry((pattern.line, call));
                        *known.or_insert_with(|| usual_platform(railway, stops, call))
                    });
                    found.push(Departure { planned, train, service, start, call, platform });
                }
            }
        }
    }
    found.retain(|departure| departure.planned >= now - BEHIND);
    found.sort_by_key(|departure| (departure.planned, departure.train));
    found
}

impl Departure {
    /// How late it is expected to be, and whether its train is in. None once it has left.
    fn outlook(&self, snapshot: &ViewSnapshot) -> Option<(Ticks, bool)> {
        let (summary, overdue) = (snapshot.summary(self.train), snapshot.tick.since(self.planned));
        let Some(work) = summary.assignment else {
            return (overdue < Ticks(0)).then_some((Ticks(0), false));
        };
        match (work.start, usize::from(work.call)) {
            reached if reached > (self.start, self.call) => None,
            (start, call) if start == self.start => Some((
                snapshot.lateness(summary).max(overdue),
                work.is_calling && call == self.call,
            )),
            _ => Some((overdue.max(Ticks(0)), false)),
        }
    }

    fn route<'a>(&self, railway: &'a Railway) -> Option<&'a Route> {
        railway.route(railway.line_of(self.service)?)
    }

    fn platform<'a>(&self, railway: &'a Railway) -> Option<&'a str> {
        Some(&railway.design().get(self.platform?)?.name)
    }
}

fn row(ui: &Ui, snapshot: &ViewSnapshot, (departure, (late, is_in)): Row, rect: Rect) {
    let railway = &snapshot.railway;
    let left =
        |across: f32, down: f32| (Align2::LEFT_CENTER, rect.left_center() + vec2(across, down));
    write(ui, left(0.0, -10.0), &time_of_day(departure.planned), (semibold(14.0), TEXT), 50.0);
    let minutes = (departure.planned + late).since(snapshot.tick).0 / MINUTE.0;
    let wait = match minutes {
        ..=0 => "now".to_owned(),
        1..60 => format!("{minutes} min"),
        _ => format!("{} h", minutes / 60),
    };
    write(ui, left(0.0, 10.0), &wait, (regular(11.5), MUTED), 50.0);
    let bound = destination(railway, departure.service, departure.call);
    write(ui, left(52.0, -10.0), &bound, (semibold(13.0), TEXT), rect.width() - 52.0);
    let (words, colour) =
        if is_in && late < MINUTE { ("Boarding".to_owned(), GOOD) } else { punctuality(late) };
    let at = (Align2::RIGHT_CENTER, rect.right_center() + vec2(0.0, 10.0));
    let status = write(ui, at, &words, (regular(11.5), colour), 80.0);
    let Some(route) = departure.route(railway) else {
        return;
    };
    let after = badge(ui, left(52.0, 10.0).1, route, 104.0).right() + 6.0;
    if let Some(platform) = departure.platform(railway).filter(|name| !name.is_empty()) {
        let (ink, room) = ((regular(11.5), MUTED), status.left() - after - 2.0);
        write(ui, left(after - rect.left(), 10.0), &format!("Pl. {platform}"), ink, room);
    }
}

impl Board {
    /// The next departures, each with how late it is and whether its train is in.
    pub(crate) fn next(&mut self, snapshot: &ViewSnapshot, station: Key<Station>) -> Vec<Row> {
        let railway = Arc::downgrade(&snapshot.railway);
        let is_fresh = self.read.as_ref().is_some_and(|(read, at, of)| {
            *read == station && (*at..*at + STALE).contains(&snapshot.tick) && of.ptr_eq(&railway)
        });
        if !is_fresh {
            self.planned = planned(&snapshot.railway, station, snapshot.tick);
            self.read = Some((station, snapshot.tick, railway));
        }
        let to_come = self.planned.iter().filter_map(|&it| Some((it, it.outlook(snapshot)?)));
        to_come.take(MOST_ROWS).collect()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, station: Key<Station>) {
        let (snapshot, next) = (cx.snapshot, self.next(cx.snapshot, station));
        if next.is_empty() {
            ui.label(RichText::new("Nothing leaves in the next day.").weak());
            return;
        }
        self.sorting.header(ui, &COLUMNS);
        let next = self.sorting.sorted((&COLUMNS, &*snapshot.railway), next);
        let paint = |ui: &Ui, number: usize, rect| row(ui, snapshot, next[number], rect);
        let area = ScrollArea::vertical().id_salt(station);
        if let Some(clicked) = rows(ui, area, (next.len(), 50.0), |_| false, paint) {
            cx.focus.visit(MapItem::Train(snapshot.railway.trains[next[clicked].0.train as usize]));
        }
    }
}

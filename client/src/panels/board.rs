//! A station's departure board.

use std::sync::{Arc, Weak};

use egui::{Align2, Rect, RichText, ScrollArea, Ui, vec2};
use sim_deterministic::design::{Station, StopAt};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, Service};

use super::PanelContext;
use super::phrases::{MINUTE, destination, punctuality, time_of_day};
use super::theme::{GOOD, MUTED, TEXT};
use super::widgets::{badge, rows, write};
use crate::fonts::{regular, semibold};
use crate::railway::{MapItem, Railway};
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
}

#[derive(Default)]
pub(crate) struct Board {
    planned: Vec<Departure>,
    read: Option<(Key<Station>, Tick, Weak<Railway>)>,
}

fn planned(railway: &Railway, station: Key<Station>, now: Tick) -> Vec<Departure> {
    let mut found = Vec::new();
    for &number in railway.station(station).map_or(&[][..], |place| &place.routes) {
        let route = &railway.routes[number as usize];
        for &train in &route.trains {
            for (service, start) in
                railway.workings(train, now - BEHIND - route.longest..now + AHEAD)
            {
                let pattern = railway.line_of(service).and_then(|line| railway.pattern(line));
                let Some(pattern) = pattern.filter(|pattern| pattern.route == number) else {
                    continue;
                };
                // A run ends at its last stop, but a line goes round again.
                let leaving = pattern.stops.len() - usize::from(matches!(service, Service::Run(_)));
                for call in (0..leaving).filter(|&call| pattern.stops[call].0 == Some(station)) {
                    let planned = start + railway.times(service)[call][1];
                    found.push(Departure { planned, train, service, start, call });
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

    fn platform<'a>(&self, railway: &'a Railway) -> Option<&'a str> {
        let design = railway.design();
        let own = match self.service {
            Service::Run(run) => design.get(run)?.calls[self.call].platform,
            Service::Line(_) => None,
        };
        let StopAt::Platforms(offered) = &self.service.line(design)?.stops[self.call].at else {
            return None;
        };
        Some(&design.get(own.unwrap_or(offered[0]))?.name)
    }
}

fn row(
    ui: &Ui,
    snapshot: &ViewSnapshot,
    (departure, (late, is_in)): (Departure, (Ticks, bool)),
    rect: Rect,
) {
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
    let Some(route) = railway.line_of(departure.service).and_then(|line| railway.route(line))
    else {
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
    pub(crate) fn next(
        &mut self,
        snapshot: &ViewSnapshot,
        station: Key<Station>,
    ) -> Vec<(Departure, (Ticks, bool))> {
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
        }
        let paint = |ui: &Ui, number: usize, rect| row(ui, snapshot, next[number], rect);
        let area = ScrollArea::vertical().id_salt(station);
        if let Some(clicked) = rows(ui, area, (next.len(), 50.0), |_| false, paint) {
            cx.focus.visit(MapItem::Train(snapshot.railway.trains[next[clicked].0.train as usize]));
        }
    }
}

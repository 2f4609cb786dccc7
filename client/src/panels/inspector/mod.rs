//! What there is to say about the thing that is selected. `track_form` lets track be altered.

mod track_form;

use egui::{Align2, Color32, RichText, ScrollArea, Ui, Vec2};
use sim_deterministic::design::{Line, SignalKind, Train};
use sim_deterministic::{Assignment, Key, Service};

use super::board::Board;
use super::lists::outline;
use super::measures::units;
use super::phrases::{
    activity, counted, destination, distance, length, punctuality, sentence, speed, stop_name,
    time_of_day,
};
use super::theme::{BAD, EDGE, MUTED, TEXT, WARNING};
use super::widgets::{
    badge_button, callout, fact, heading, rows, section, strip_stop, toggle, write,
};
use super::{PanelContext, survey};
use crate::fonts::{regular, semibold};
use crate::railway::MapItem;
use crate::text::shown;
use crate::viewer::TrainSummary;

const STOP_ROW: f32 = 26.0;

fn diagram_button(ui: &mut Ui, cx: &mut PanelContext<'_>, line: Key<Line>) {
    let is_on = cx.focus.diagram == Some(line);
    if toggle(ui, "Time-distance diagram", is_on).clicked() {
        cx.focus.diagram = (!is_on).then_some(line);
    }
}

fn has_passengers(cx: &PanelContext<'_>) -> bool {
    cx.snapshot.railway.design().company().passengers.is_some()
}

fn figures_button(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    if has_passengers(cx) {
        let button = toggle(ui, "Figures", cx.focus.shows_figures);
        cx.focus.shows_figures ^= button.on_hover_text("F6").clicked();
    }
}

/// Says how many people are on a train or at a station.
fn present(
    ui: &mut Ui,
    cx: &PanelContext<'_>,
    thing: MapItem,
    words: impl Fn(u64) -> (&'static str, String),
) {
    let known = cx.snapshot.finance.present.filter(|it| it.0 == thing && has_passengers(cx));
    if let Some((name, value)) = known.map(|(_, people)| words(people)) {
        fact(ui, name, &value, TEXT);
    }
}

/// A line's stops as a strip map. With a working, it has times and starts near the call in hand.
fn strip(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    service: Service,
    work: Option<Assignment>,
) -> Option<()> {
    let railway = &cx.snapshot.railway;
    let pattern = railway.pattern(railway.line_of(service)?)?;
    let (colour, times) = (railway.routes[pattern.route as usize].colour, railway.times(service));
    let (next, count) = (work.map(|work| usize::from(work.call)), pattern.stops.len());
    let first = next.unwrap_or(0).saturating_sub(2).min(count);
    let paint = |ui: &Ui, row: usize, rect: egui::Rect| {
        let (stop, at) = (first + row, rect.left_center() + Vec2::X * 22.0);
        let (is_past, is_next) = (next > Some(stop), next == Some(stop));
        strip_stop(
            ui,
            rect,
            if is_past { EDGE } else { colour },
            [stop > 0, stop + 1 < count],
            is_next,
        );
        let note = match work.zip(times.get(stop)) {
            Some((work, times)) => time_of_day(work.start + times[usize::from(stop + 1 < count)]),
            None => distance(pattern.stops[stop].1),
        };
        let note = write(
            ui,
            (Align2::RIGHT_CENTER, rect.right_center()),
            &note,
            (regular(12.0), MUTED),
            70.0,
        );
        let ink = (
            if is_next { semibold(13.0) } else { regular(13.0) },
            if is_past { MUTED } else { TEXT },
        );
        write(
            ui,
            (Align2::LEFT_CENTER, at),
            &stop_name(railway, service, stop),
            ink,
            note.left() - at.x - 8.0,
        );
    };
    let area = ScrollArea::vertical().id_salt(pattern.line);
    let clicked = rows(ui, area, (count - first, STOP_ROW), |_| false, paint)?;
    cx.focus.visit(MapItem::Station(pattern.stops[first + clicked].0?));
    Some(())
}

fn state(ui: &mut Ui, cx: &mut PanelContext<'_>, key: Key<Train>, summary: &TrainSummary) {
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let why = snapshot
        .why
        .as_ref()
        .filter(|it| it.train == key && (it.is_stuck || summary.is_kept_waiting()));
    let Some(why) = why else { return callout(ui, &activity(snapshot, summary).0, TEXT) };
    let colour = if why.waits_for.is_some() && !why.is_stuck { WARNING } else { BAD };
    callout(ui, &format!("{}.", sentence(&why.words)), colour);
    if let Some(other) = why.waits_for.map(MapItem::Train) {
        let text = format!("Waits for {}  →", shown(&railway.name(other).unwrap_or_default()));
        if ui.add(egui::Button::new(text).truncate()).clicked() {
            cx.focus.visit(other);
        }
    }
}

fn train(ui: &mut Ui, cx: &mut PanelContext<'_>, key: Key<Train>) -> Option<()> {
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let (summary, design) =
        (snapshot.summary(snapshot.railway.train_place(key)?), railway.design());
    let stock = snapshot.stock(snapshot.railway.train_place(key)?)?;
    let work = summary
        .assignment
        .and_then(|work| Some((work, railway.route(railway.line_of(work.service)?)?)));
    if let Some((work, route)) = work {
        ui.horizontal(|ui| {
            if badge_button(ui, route).clicked() {
                cx.focus.select(Some(MapItem::Route(route.lines[0])));
            }
            let from = usize::from(work.call).saturating_sub(usize::from(!work.is_calling));
            let text = format!("to {}", shown(&destination(railway, work.service, from)));
            ui.add(egui::Label::new(text).truncate());
        });
    }
    state(ui, cx, key, summary);
    ui.horizontal(|ui| {
        if toggle(ui, "Follow", cx.focus.is_following).on_hover_text("F").clicked() {
            cx.focus.toggle_following();
        }
        work.inspect(|(_, route)| diagram_button(ui, cx, route.lines[0]));
    });
    ui.add_space(4.0);
    let now = f64::from(summary.km_per_hour) / units().of_speed().1;
    fact(ui, "Speed", &format!("{now:.0} of {}", speed(stock.top_speed)), TEXT);
    if work.is_some() {
        let (words, colour) = punctuality(snapshot.lateness(summary));
        fact(ui, "Running", &words, colour);
    }
    fact(ui, "Stock", &format!("{}, {}", stock.name, length(stock.length)), TEXT);
    if let Some(next) = design.get(design.get(key)?.stock).filter(|&it| it != stock) {
        fact(ui, "At its depot", &format!("becomes {}", next.name), TEXT);
    }
    present(ui, cx, MapItem::Train(key), |people| {
        ("Aboard", format!("{people} of {}", stock.capacity))
    });
    let (work, _) = work?;
    work.service.number(design).inspect(|number| fact(ui, "Train number", number, TEXT));
    section(ui, if work.is_positioning { "Next run" } else { "Calls" });
    strip(ui, cx, work.service, Some(work))
}

fn route(ui: &mut Ui, cx: &mut PanelContext<'_>, line: Key<Line>) -> Option<()> {
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let (route, place) = (railway.route(line)?, railway.pattern(line)?.route);
    let (ends, size) = outline(railway, route);
    ui.label(RichText::new(shown(&ends)).weak());
    ui.horizontal(|ui| {
        diagram_button(ui, cx, route.lines[0]);
        figures_button(ui, cx);
    });
    ui.add_space(4.0);
    let trains = route.trains.iter().filter_map(|&train| snapshot.railway.train_place(train));
    let working = trains.filter(|&train| snapshot.summary(train).route == Some(place));
    fact(ui, "Length", &size, TEXT);
    fact(
        ui,
        "In service",
        &format!("{} of {}", working.count(), counted(route.trains.len(), "train")),
        TEXT,
    );
    if route.lines.len() > 1 {
        fact(ui, "Patterns", &route.lines.len().to_string(), TEXT);
    }
    section(ui, "Stops");
    strip(ui, cx, Service::Line(route.lines[0]), None)
}

fn badges(ui: &mut Ui, cx: &mut PanelContext<'_>, routes: &[u32]) {
    ui.horizontal_wrapped(|ui| {
        for route in routes.iter().map(|&route| &cx.snapshot.railway.routes[route as usize]) {
            if badge_button(ui, route).clicked() {
                cx.focus.select(Some(MapItem::Route(route.lines[0])));
            }
        }
    });
}

fn details(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    board: &mut Board,
    thing: MapItem,
) -> Option<()> {
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let facts = |ui: &mut Ui, facts: &[(&str, String)]| {
        facts.iter().for_each(|(name, value)| fact(ui, name, value, TEXT))
    };
    match thing {
        MapItem::Train(key) => train(ui, cx, key)?,
        MapItem::Route(line) => route(ui, cx, line)?,
        MapItem::Station(key) => {
            badges(ui, cx, &railway.station(key)?.routes);
            present(ui, cx, thing, |people| ("Waiting", people.to_string()));
            survey::station(ui, key, railway.design());
            if has_passengers(cx) {
                ui.horizontal(|ui| {
                    figures_button(ui, cx);
                    cx.focus.wants_demand |= ui.button("Its demand").clicked();
                });
            }
            section(ui, "Departures");
            board.show(ui, cx, key);
        }
        MapItem::Piece(key) => {
            let (track, piece) = (railway.track(key)?, railway.design().get(key)?);
            badges(ui, cx, &track.routes);
            fact(ui, "Length", &distance(track.metres), TEXT);
            track_form::show(ui, cx, key);
            if piece.is_closed {
                callout(ui, "It is closed, and no train is let onto it.", BAD);
            }
            piece.survey.inspect(|&it| survey::piece(ui, it, track));
        }
        MapItem::Signal(key) => {
            let signal = railway.design().get(key)?;
            let words = match signal.kind {
                SignalKind::Path => {
                    "A path signal. A train passes it only with the track beyond reserved."
                        .to_owned()
                }
                SignalKind::OneWay => {
                    "A one-way path signal. No train passes it from behind.".to_owned()
                }
                SignalKind::Speed { limit, range } => {
                    format!("A speed signal: {} for the next {}.", speed(limit), length(range))
                }
            };
            callout(ui, &words, Color32::WHITE);
            if signal.is_inferred {
                survey::inferred(ui, "signal");
            }
        }
        MapItem::Depot(key) => {
            let inside = snapshot
                .roster
                .iter()
                .flat_map(|part| part.iter())
                .filter(|it| it.depot == Some(key));
            let depot = railway.design().get(key)?;
            let doors = depot.doors.len();
            facts(
                ui,
                &[("Inside", counted(inside.count(), "train")), ("Doors", doors.to_string())],
            );
            survey::depot(ui, depot.kind);
        }
    }
    Some(())
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, board: &mut Board, thing: MapItem) {
    if heading(ui, &cx.snapshot.railway.name(thing).unwrap_or_default()) {
        cx.focus.select(None);
    }
    super::editors::openers(ui, cx, thing);
    details(ui, cx, board, thing);
}

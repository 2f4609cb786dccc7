//! A route's time-distance diagram: what was planned, and over it what happened.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use egui::{
    Align, Align2, Button, Layout, Pos2, Rect, RichText, Sense, Shape, Stroke, Ui, pos2, remap,
};
use sim_deterministic::Key;
use sim_deterministic::design::{Line, Station, Train};
use sim_deterministic::units::{Tick, Ticks};

use super::PanelContext;
use super::phrases::{MINUTE, time_of_day};
use super::theme::{EDGE, MUTED, RAISED, TEXT, WARNING, WELL};
use super::widgets::{badge_button, tab, write};
use crate::fonts::regular;
use crate::railway::{MapItem, Railway, Route};
use crate::text::shown;
use crate::viewer::{PastCall, ViewSnapshot};

/// The minutes that can be shown, and the minutes between the marks on each.
const SPANS: [(&str, i64, i64); 3] = [("30 min", 30, 5), ("90 min", 90, 15), ("6 h", 360, 60)];
/// The trains of a busy route.
const BUSY: usize = 30;
const NAMES_WIDTH: f32 = 140.0;

/// One working: times, and metres along the route.
struct Trace(Key<Train>, Vec<(Tick, f32)>);

#[derive(Default)]
pub(super) struct Diagram {
    /// The span that the player chose, if they have.
    span: Option<usize>,
    /// The stations of the route's longest line, by their distance along it.
    axis: BTreeMap<Key<Station>, f32>,
    planned: Vec<Trace>,
    planned_for: Option<(Key<Line>, Range<Tick>, Weak<Railway>)>,
    made: Vec<Trace>,
    made_from: Weak<Vec<PastCall>>,
}

impl Diagram {
    /// The busier that a route is, the less of its day is shown at first.
    fn span(&self, route: &Route) -> usize {
        self.span.unwrap_or(usize::from(route.trains.len() < BUSY))
    }

    fn place(&self, railway: &Railway, line: Key<Line>, call: usize) -> Option<f32> {
        self.axis.get(&railway.pattern(line)?.stops.get(call)?.0?).copied()
    }

    /// Makes the traces again if what they were made from has changed.
    fn update(&mut self, snapshot: &ViewSnapshot, route: &Route, times: &Range<Tick>) {
        let railway = &snapshot.railway;
        let is_fresh = self.planned_for.as_ref().is_some_and(|(line, covered, of)| {
            *line == route.lines[0]
                && covered.start <= times.start
                && times.end <= covered.end
                && of.ptr_eq(&Arc::downgrade(railway))
        });
        if !is_fresh {
            let stops = railway
                .pattern(route.lines[0])
                .into_iter()
                .flat_map(|pattern| pattern.stops.iter().rev());
            self.axis =
                stops.filter_map(|&(station, metres)| Some((station?, metres as f32))).collect();
            let covered = times.start..times.end + Ticks(30 * MINUTE.0);
            let trace = |train: u32, (service, start): (_, Tick)| {
                let line = railway.line_of(service).filter(|line| route.lines.contains(line))?;
                let calls = railway.times(service).into_iter().enumerate();
                let calls = calls
                    .filter_map(|(call, times)| Some((times, self.place(railway, line, call)?)));
                let points =
                    calls.flat_map(|(times, metres)| times.map(|time| (start + time, metres)));
                Some(Trace(railway.trains[train as usize], points.collect()))
            };
            let workings = route.trains.iter().flat_map(|&train| {
                let workings = railway.workings(train, covered.start - route.longest..covered.end);
                workings.into_iter().map(move |working| (train, working))
            });
            self.planned = workings.filter_map(|(train, working)| trace(train, working)).collect();
            self.planned_for = Some((route.lines[0], covered, Arc::downgrade(railway)));
        }
        if !is_fresh || !self.made_from.ptr_eq(&Arc::downgrade(&snapshot.history)) {
            let mut workings: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for call in snapshot.history.iter().filter(|call| route.lines.contains(&call.line)) {
                if let Some(metres) = self.place(railway, call.line, call.index.into()) {
                    workings
                        .entry((call.train, call.start))
                        .or_default()
                        .extend(call.times.map(|time| (time, metres)));
                }
            }
            self.made =
                workings.into_iter().map(|((train, _), points)| Trace(train, points)).collect();
            self.made_from = Arc::downgrade(&snapshot.history);
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, route: &Route) {
        ui.horizontal(|ui| {
            if badge_button(ui, route).clicked() {
                cx.focus.visit(MapItem::Route(route.lines[0]));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui
                    .add(Button::new(RichText::new("×").size(16.0)).frame_when_inactive(false))
                    .clicked()
                {
                    cx.focus.diagram = None;
                }
                for (span, (name, ..)) in SPANS.into_iter().enumerate().rev() {
                    if tab(ui, name, span == self.span(route)).clicked() {
                        self.span = Some(span);
                    }
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let legend = RichText::new("Planned in grey, as run in colour").weak();
                    ui.add(egui::Label::new(legend).truncate());
                });
            });
        });
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, route: &Route) {
        self.header(ui, cx, route);
        let (snapshot, (_, minutes, every)) = (cx.snapshot, SPANS[self.span(route)]);
        let times = snapshot.tick - Ticks(minutes * MINUTE.0 * 2 / 3)
            ..snapshot.tick + Ticks(minutes * MINUTE.0 / 3);
        self.update(snapshot, route, &times);

        let (whole, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK);
        let plot = Rect::from_min_max(
            whole.min + egui::Vec2::X * NAMES_WIDTH,
            whole.max - egui::Vec2::Y * 16.0,
        );
        let longest = self.axis.values().copied().fold(1.0, f32::max);
        let x = |time: Tick| {
            remap(
                time.since(times.start).0 as f32,
                0.0..=(minutes * MINUTE.0) as f32,
                plot.x_range(),
            )
        };
        let y = |metres: f32| remap(metres, 0.0..=longest, plot.y_range().shrink(8.0));
        let painter = ui.painter_at(plot);
        painter.rect_filled(plot, 6, WELL);
        let mut stations: Vec<_> =
            self.axis.iter().map(|(&station, &metres)| (y(metres), station)).collect();
        stations.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut last_name, bottom) = (f32::MIN, y(longest));
        for (y, station) in stations {
            painter.hline(plot.x_range(), y, Stroke::new(1.0, RAISED));
            if y - last_name >= 12.0 && (y == bottom || bottom - y >= 12.0) {
                let name = snapshot.railway.name(MapItem::Station(station)).unwrap_or_default();
                let at = (Align2::RIGHT_CENTER, pos2(plot.left() - 8.0, y));
                write(ui, at, &name, (regular(11.0), MUTED), NAMES_WIDTH - 8.0);
                last_name = y;
            }
        }
        let step = every * MINUTE.0;
        for mark in (times.start.0.div_euclid(step) + 1..=times.end.0.div_euclid(step))
            .map(|it| Tick(it * step))
        {
            painter.vline(x(mark), plot.y_range(), Stroke::new(1.0, RAISED));
            let at = (Align2::CENTER_TOP, pos2(x(mark), plot.bottom() + 3.0));
            write(ui, at, &time_of_day(mark), (regular(11.0), MUTED), 50.0);
        }

        let mut pointed = (6.0, None);
        let bright = route.colour.lerp_to_gamma(TEXT, 0.15);
        for (traces, stroke) in [
            (&self.planned, Stroke::new(1.0, EDGE.lerp_to_gamma(MUTED, 0.4))),
            (&self.made, Stroke::new(1.5, bright)),
        ] {
            for Trace(train, points) in traces {
                let is_selected = cx.focus.selected == Some(MapItem::Train(*train));
                let stroke =
                    if is_selected { Stroke::new(stroke.width + 0.6, TEXT) } else { stroke };
                let first = points.partition_point(|point| point.0 < times.start).saturating_sub(1);
                let end =
                    (points.partition_point(|point| point.0 < times.end) + 1).min(points.len());
                let mut line: Vec<Pos2> = points[first..end.max(first)]
                    .iter()
                    .map(|&(time, metres)| pos2(x(time), y(metres)))
                    .collect();
                line.dedup_by(|a, b| a.distance_sq(*b) < 1.0);
                if let Some(pointer) = response.hover_pos() {
                    let gaps = line.array_windows().map(|&ends| crate::picture::gap(pointer, ends));
                    pointed =
                        gaps.fold(
                            pointed,
                            |best, gap| if gap < best.0 { (gap, Some(*train)) } else { best },
                        );
                }
                painter.add(Shape::line(line, stroke));
            }
        }
        painter.vline(x(snapshot.tick), plot.y_range(), Stroke::new(1.0, WARNING));
        if let Some(train) = pointed.1.map(MapItem::Train) {
            let name = snapshot.railway.name(train).unwrap_or_default();
            if response.on_hover_text_at_pointer(shown(&name)).clicked() {
                cx.focus.visit(train);
            }
        }
    }
}

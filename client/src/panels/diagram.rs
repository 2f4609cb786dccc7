//! A route's time-distance diagram: what was planned, and over it what happened. It can show blocking
//! times and conflicts too.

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
use super::stairways::{Area, Forecast, Stairways};
use super::theme::{ACCENT, BAD, EDGE, MUTED, RAISED, TEXT, WARNING, WELL};
use super::widgets::{badge_button, tab, toggle, write};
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
pub(super) type Trace = (Key<Train>, Vec<(Tick, f32)>);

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
    /// There is one while blocking times are shown.
    forecast: Option<Forecast>,
}

/// Paints blocking times and conflicts, and gives the words of a conflict under the pointer.
fn paint_stairways<'a>(
    painter: &egui::Painter,
    (stairways, selected): (&'a Stairways, Option<MapItem>),
    (rect, pointer): (&dyn Fn(Area) -> Rect, Option<Pos2>),
) -> Option<&'a str> {
    let plot = painter.clip_rect();
    for &stretch in &stairways.single_track {
        let band = Rect::from_x_y_ranges(plot.x_range(), rect(([Tick(0); 2], stretch)).y_range());
        painter.rect_filled(band, 0, WARNING.gamma_multiply(0.07));
    }
    for &(area, train, is_on_track) in &stairways.stairs {
        let colour = if selected == Some(MapItem::Train(train)) { TEXT } else { ACCENT };
        if rect(area).intersects(plot) {
            painter.rect_filled(
                rect(area),
                0,
                colour.gamma_multiply(if is_on_track { 0.35 } else { 0.14 }),
            );
        }
    }
    let mut pointed = None;
    for (areas, words) in &stairways.conflicts {
        for rect in areas.iter().map(|&area| rect(area).expand(1.0)) {
            painter.rect_filled(rect, 0, BAD);
            pointed =
                pointer.filter(|&it| rect.expand(4.0).contains(it)).map(|_| &**words).or(pointed);
        }
    }
    pointed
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
            let trace = |key: Key<Train>, (service, start): (_, Tick)| {
                let line = railway.line_of(service).filter(|line| route.lines.contains(line))?;
                let calls = railway.times(service).into_iter().enumerate();
                let calls = calls
                    .filter_map(|(call, times)| Some((times, self.place(railway, line, call)?)));
                let round = railway.world().query().timetable().goes_round(key, start).and_then(
                    |interval| {
                        let cycle = railway.design().get(line)?.cycle().ticks();
                        let due = start + *railway.times(service).first()?.first()? + cycle;
                        Some(
                            [due, due.max(start + interval)]
                                .map(|time| Some((time, self.place(railway, line, 0)?))),
                        )
                    },
                );
                let points =
                    calls.flat_map(|(times, metres)| times.map(|time| (start + time, metres)));
                let points = points.chain(round.into_iter().flatten().flatten());
                Some((key, points.collect()))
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
            let mut latest: BTreeMap<Key<Train>, (&PastCall, f32)> = BTreeMap::new();
            for call in snapshot.history.iter().filter(|call| route.lines.contains(&call.line)) {
                let Some(metres) = self.place(railway, call.line, call.index.into()) else {
                    continue;
                };
                let points = workings.entry((call.train, call.start)).or_default();
                let timetable = railway.world().query().timetable();
                let comes_round = |it: &(&PastCall, f32)| {
                    timetable.goes_round(call.train, it.0.start)
                        == Some(call.start.since(it.0.start))
                };
                let before = latest.insert(call.train, (call, metres)).filter(comes_round);
                points.extend(before.map(|(before, metres)| (before.times[1], metres)));
                points.extend(call.times.map(|time| (time, metres)));
            }
            self.made = workings
                .into_iter()
                .map(|((train, _), points): (_, Vec<(Tick, f32)>)| (train, points))
                .collect();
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
                if toggle(ui, "Blocking times", self.forecast.is_some()).clicked() {
                    self.forecast = self.forecast.take().is_none().then(Forecast::default);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let more = if self.forecast.is_some() {
                        ", conflicts in red, single track tinted"
                    } else {
                        ""
                    };
                    let legend =
                        RichText::new(format!("Planned in grey, as run in colour{more}")).weak();
                    ui.add(egui::Label::new(legend).truncate());
                });
            });
        });
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, route: &Route) {
        self.header(ui, cx, route);
        let (snapshot, (_, minutes, every)) = (cx.snapshot, SPANS[self.span(route)]);
        // Blocking times are of most use for what is still to come.
        let start = snapshot.tick
            - Ticks(minutes * MINUTE.0 * if self.forecast.is_some() { 1 } else { 4 } / 6);
        let times = start..start + Ticks(minutes * MINUTE.0);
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

        let (subject, window) = ((&*cx, route.lines[0]), [times.start, times.end]);
        let stairways =
            self.forecast.as_mut().and_then(|it| it.of(subject, (window, &self.axis), ui.ctx()));
        let rect = |([from, to], [top, bottom]): Area| {
            Rect::from_two_pos(pos2(x(from), y(top)), pos2(x(to), y(bottom)))
        };
        let conflict = stairways.and_then(|it| {
            paint_stairways(&painter, (it, cx.focus.selected), (&rect, response.hover_pos()))
        });
        if let Some(found) = stairways {
            let count = found
                .conflicts
                .iter()
                .filter(|it| it.0.iter().any(|&area| rect(area).intersects(plot)))
                .count();
            let words = found.fault.clone().unwrap_or(format!("Conflicts in view: {count}"));
            let at = (Align2::RIGHT_TOP, plot.right_top() + egui::vec2(-8.0, 4.0));
            let ground = painter.add(egui::Shape::Noop);
            let ink = (regular(11.0), if count > 0 { BAD } else { MUTED });
            let label = write(ui, at, &words, ink, plot.width()).expand(3.0);
            painter.set(ground, egui::Shape::rect_filled(label, 3, WELL));
        }

        let mut pointed = (6.0, None);
        let bright = route.colour.lerp_to_gamma(TEXT, 0.15);
        for (traces, stroke) in [
            (
                stairways.map_or(&self.planned, |it| &it.trajectories),
                Stroke::new(
                    1.0,
                    EDGE.lerp_to_gamma(MUTED, if stairways.is_some() { 1.0 } else { 0.4 }),
                ),
            ),
            (&self.made, Stroke::new(1.5, bright)),
        ] {
            for (train, points) in traces {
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
        if let Some(words) = conflict {
            response.on_hover_text_at_pointer(shown(words));
        } else if let Some(train) = pointed.1.map(MapItem::Train) {
            let name = snapshot.railway.name(train).unwrap_or_default();
            if response.on_hover_text_at_pointer(shown(&name)).clicked() {
                cx.focus.visit(train);
            }
        }
    }
}

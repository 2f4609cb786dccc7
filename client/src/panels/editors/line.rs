//! A line: its stops, picked on the map, its times and its colour.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use egui::{Align2, Color32, DragValue, Painter, Sense, Stroke, Ui, Vec2, vec2};
use scenario::show_seconds;
use sim_deterministic::design::{Design, Line, Object, ServicePlan, Station, StopAt};
use sim_deterministic::units::Permille;
use sim_deterministic::{Command, Key};

use super::costing::Costing;
use super::fields::{caption, numbered};
use super::line_draft::{Question, Row, Stops, Timing};
use super::stop_card::{Change, card};
use super::timetable::Serving;
use super::{FollowUp, Form, Subject, hint, stock};
use crate::background_task::BackgroundTask;
use crate::camera::Camera;
use crate::fonts::semibold;
use crate::panels::PanelContext;
use crate::panels::phrases::sentence;
use crate::panels::theme::{ACCENT, EDGE, TEXT, WARNING, WELL};
use crate::panels::widgets::{callout, fact, field, section, toggle};
use crate::picture::SceneBuilder;
use crate::railway::{MapItem, Railway, invented_colour};

const USUAL_MARGIN_PERCENT: u16 = 5;
const SWATCHES: usize = 10;
/// A stop's card is only measured while it is out of sight.
const CARD: f32 = 118.0;

pub(super) struct LineEditor {
    key: Key<Line>,
    is_new: bool,
    name: String,
    colour: Option<[u8; 3]>,
    priority: i8,
    stops: Stops,
    plan: Option<ServicePlan>,
    /// It has the type of train that the line is timed for, and rosters it if it has a plan.
    costing: Costing<Serving>,
    margin_percent: u16,
    /// What the estimator was last asked, and on which railway.
    asked: Option<(Question, Weak<Railway>)>,
    estimate: BackgroundTask<Result<Vec<Timing>, String>>,
    trouble: Option<String>,
}

fn swatch(number: usize) -> [u8; 3] {
    let [red, green, blue, _] = invented_colour(number).to_array();
    [red, green, blue]
}

impl LineEditor {
    fn new(key: Key<Line>, line: &Line, cx: &mut PanelContext<'_>) -> Self {
        let design = cx.snapshot.railway.design();
        Self {
            key,
            is_new: design.get(key).is_none(),
            name: line.name.clone(),
            colour: line.colour,
            priority: line.priority,
            stops: Stops::of(&line.stops),
            plan: line.plan.clone(),
            costing: Costing::new(stock::of_line(key, design), cx),
            margin_percent: USUAL_MARGIN_PERCENT,
            asked: None,
            estimate: BackgroundTask::default(),
            trouble: None,
        }
    }

    pub(super) fn fresh(cx: &mut PanelContext<'_>) -> Self {
        let railway = &cx.snapshot.railway;
        let name = numbered("Line", railway.routes.iter().map(|route| &route.name)).next();
        let colour = Some(swatch(railway.routes.len()));
        let line = Line { colour, ..Line::new(name.unwrap_or_default(), Vec::new()) };
        Self::new(cx.fresh_key(), &line, cx)
    }

    pub(super) fn of(key: Key<Line>, cx: &mut PanelContext<'_>) -> Option<Self> {
        let design = cx.snapshot.railway.design();
        Some(Self::new(key, &timetabling::opened(design.get(key)?, design), cx))
    }

    fn question(&self) -> Option<Question> {
        let (rows, margin) = (&self.stops.rows, Permille(10 * self.margin_percent));
        (rows.len() > 1 && rows.iter().any(|row| row.is_estimated)).then(|| Question {
            course: self.stops.course(),
            stock: self.costing.stock.clone(),
            margin,
        })
    }

    fn has_asked(&self, question: &Question) -> bool {
        self.asked.as_ref().is_some_and(|(asked, _)| asked == question)
    }

    /// Keeps the legs that are the estimator's up with the draft, one estimate at a time.
    fn keep_time(&mut self, ui: &Ui, railway: &Arc<Railway>) {
        let answer = self.estimate.answer(ui);
        let Some(question) = self.question() else { return self.trouble = None };
        if let Some(answer) = answer.filter(|_| self.has_asked(&question)) {
            let legs = answer.clone().unwrap_or_default();
            let is_open = legs
                .iter()
                .any(|it| it.leg.is_none())
                .then(|| "no track leads back to stop 1".to_owned());
            self.trouble = answer.err().or(is_open);
            for (place, row) in
                self.stops.rows.iter_mut().enumerate().filter(|it| it.1.is_estimated)
            {
                row.take(legs.get(place).copied().unwrap_or_default());
            }
        }
        let is_same_railway =
            self.asked.as_ref().is_some_and(|(_, on)| on.ptr_eq(&Arc::downgrade(railway)));
        if !(self.estimate.is_out() || self.has_asked(&question) && is_same_railway) {
            self.asked = Some((question.clone(), Arc::downgrade(railway)));
            let railway = Arc::clone(railway);
            self.estimate = BackgroundTask::start(move || question.answer(railway.world()));
            ui.request_repaint();
        }
    }

    fn colours(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for colour @ [red, green, blue] in (0..SWATCHES).map(swatch) {
                let (rect, response) = ui.allocate_exact_size(Vec2::splat(22.0), Sense::CLICK);
                let ring = Stroke::new(if self.colour == Some(colour) { 2.0 } else { 0.0 }, TEXT);
                ui.painter().circle(rect.center(), 9.0, Color32::from_rgb(red, green, blue), ring);
                self.colour = response.clicked().then_some(colour).or(self.colour);
            }
            let mut own = self.colour.unwrap_or([128; 3]);
            if ui.color_edit_button_srgb(&mut own).on_hover_text("Any colour").changed() {
                self.colour = Some(own);
            }
        });
    }

    fn cards(&mut self, ui: &mut Ui, railway: &Railway) {
        let mut change = None;
        for (place, row) in self.stops.rows.iter_mut().enumerate() {
            let room = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), CARD));
            if !ui.is_rect_visible(room.expand(4.0 * CARD)) {
                ui.allocate_space(room.size());
                continue;
            }
            let is_pointed = self.stops.is_pointed && place == self.stops.cursor;
            let edge = Stroke::new(1.0, if is_pointed { ACCENT } else { EDGE });
            let frame = egui::Frame::NONE.stroke(edge).corner_radius(8).inner_margin(7);
            let scope = egui::UiBuilder::new().id_salt(place).sense(Sense::CLICK);
            let shown = ui.scope_builder(scope, |ui| {
                frame.show(ui, |ui| card(ui, (place, row), railway)).inner
            });
            let own = shown.inner.or(shown.response.clicked().then_some(Change::Point));
            change = change.or(own.map(|own| (place, own)));
        }
        match change {
            Some((place, Change::Point)) => {
                (self.stops.cursor, self.stops.is_pointed) = (place, true)
            }
            Some((place, Change::Raise)) => self.stops.raise(place),
            Some((place, Change::Remove)) => self.stops.remove(place),
            Some((place, Change::Wait)) => {
                self.stops.cursor = place;
                let piece = self.stops.rows[place].via.pop();
                piece.into_iter().for_each(|it| self.stops.insert(Row::at(StopAt::Waypoint(it))));
            }
            None => {}
        }
    }

    fn way_back(&mut self, ui: &mut Ui, design: &Design) {
        let tip = "Call at the stops between the ends in the other direction too";
        if let [_, second, .., last] = &self.stops.rows[..]
            && second.station(design) != last.station(design)
            && toggle(ui, "Add the way back", false).on_hover_text(tip).clicked()
        {
            self.stops.add_way_back();
        }
    }

    fn times(&mut self, ui: &mut Ui, design: &Design) {
        section(ui, "Times");
        stock::choose(ui, &mut self.costing.stock, design);
        ui.horizontal(|ui| {
            let tip = "Time every leg by running this type of train over it";
            if ui.button("Estimate").on_hover_text(tip).clicked() {
                self.stops.rows.iter_mut().for_each(|row| row.is_estimated = true);
                self.asked = None;
            }
            caption(ui, "with a margin of");
            ui.add(DragValue::new(&mut self.margin_percent).range(0..=1000).suffix("%"));
        });
        let cycle = match (self.is_estimating(), self.line()) {
            (true, _) => "estimating…".to_owned(),
            (false, line) => line.map(|line| show_seconds(line.cycle())).unwrap_or_default(),
        };
        fact(ui, "Once round", &cycle, TEXT);
        ui.horizontal(|ui| {
            caption(ui, "Priority");
            let tip = "Where trains want the same track, the higher number goes first";
            ui.add(DragValue::new(&mut self.priority).speed(0.05)).on_hover_text(tip);
        });
        if let Some(trouble) = &self.trouble {
            callout(ui, &format!("{}.", sentence(trouble)), WARNING);
        }
    }

    fn line(&self) -> Result<Line, String> {
        let (name, colour) = (self.name.trim().to_owned(), self.colour);
        let (priority, plan) = (self.priority, self.plan.clone());
        Ok(Line { name, colour, priority, plan, stops: self.stops.timed()? })
    }

    fn is_estimating(&self) -> bool {
        self.question().is_some_and(|question| self.estimate.is_out() || !self.has_asked(&question))
    }
}

impl Form for LineEditor {
    fn names(&self) -> (&'static str, &'static str) {
        if self.is_new { ("New line", "Create") } else { ("Edit line", "Apply") }
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        ui.add(field(&mut self.name, "Name"));
        self.colours(ui);
        section(ui, "Stops");
        match self.stops.rows.len() {
            0 => hint(ui, "Click the first station on the map."),
            _ if !self.stops.is_pointed => hint(
                ui,
                "Click a station, and it goes in where it fits. To say where, click a stop's card first.",
            ),
            _ => hint(
                ui,
                "Click the next station, or track for a waypoint. After the last stop, trains go to the first.",
            ),
        }
        self.cards(ui, railway);
        let design = railway.design();
        if !self.is_new {
            self.way_back(ui, design);
        }
        if self.stops.rows.len() > 1 {
            self.times(ui, design);
        }
        self.keep_time(ui, railway);
        if let Some(line) = self.line().ok().filter(|it| it.plan.is_some() && !self.is_estimating())
        {
            self.costing.keep_up(ui, cx, Serving(self.key, line));
        }
    }

    fn offer(&self) -> Option<String> {
        self.costing.offer()
    }

    fn summary(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        self.costing.show(ui, cx);
    }

    fn shortcut(&mut self, ui: &mut Ui, design: &Design) {
        if self.is_new {
            self.way_back(ui, design);
        }
    }

    fn confirm(&mut self) {
        self.costing.refresh();
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        if self.is_new && self.stops.rows.len() < 2 {
            return Err(String::new());
        }
        let objects = vec![Object::Line(self.key, self.line()?)];
        if self.plan.is_some() {
            return self.costing.command(design);
        }
        Ok(if self.is_new { Command::Build(objects) } else { Command::Replace(objects) })
    }

    fn removal(&self, design: &Design) -> Option<(&'static str, Command)> {
        (!self.is_new).then(|| ("Delete line", timetabling::withdraw(self.key, design)))
    }

    fn is_busy(&self) -> bool {
        self.is_estimating() || self.plan.is_some() && self.line().is_ok() && self.costing.is_busy()
    }

    fn stations(&self, design: &Design) -> Vec<Key<Station>> {
        self.stops.rows.iter().filter_map(|row| row.station(design)).collect()
    }

    fn picks(&self) -> bool {
        true
    }

    fn pick(&mut self, thing: MapItem, cx: &mut PanelContext<'_>) {
        self.stops.pick(thing, cx.snapshot.railway.design());
    }

    fn on_map(
        &mut self,
        painter: &Painter,
        _: &mut SceneBuilder,
        camera: &Camera,
        railway: &Railway,
    ) {
        let [red, green, blue] = self.colour.unwrap_or([128; 3]);
        let colour = Color32::from_rgb(red, green, blue);
        let pixel = |piece| {
            let middle = railway.track(piece)?.curve.part(0.5..1.0).0[0];
            Some(egui::Pos2::from(camera.view.pixel(middle)))
        };
        let mut numbers = BTreeMap::<_, Vec<String>>::new();
        for (number, row) in (1_usize..).zip(&self.stops.rows) {
            for at in row.via.iter().filter_map(|&piece| pixel(piece)) {
                painter.circle(at, 5.0, WELL, Stroke::new(2.5, colour));
            }
            numbers.entry(row.piece(railway.design())).or_default().push(number.to_string());
        }
        for (piece, numbers) in numbers {
            let Some(at) = piece.and_then(pixel).map(|at| at + Vec2::Y * 22.0) else { continue };
            let text = numbers.join(", ");
            let size = vec2(13.0 + 6.5 * text.len() as f32, 20.0);
            painter.rect_filled(egui::Rect::from_center_size(at, size), 10, colour);
            let ink = if colour.intensity() > 0.6 { WELL } else { Color32::WHITE };
            painter.text(at, Align2::CENTER_CENTER, text, semibold(12.0), ink);
        }
    }

    fn follow_up(&self) -> FollowUp {
        match self.is_new {
            true => FollowUp::Open(Subject::Timetable(
                self.key,
                Some(Box::new(self.costing.stock.clone())),
            )),
            false => FollowUp::Select(MapItem::Route(self.key)),
        }
    }
}

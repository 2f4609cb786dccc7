//! All that stands still, on a sheet that is larger than the view and serves until the view leaves
//! it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Weak};

use basemap::{Mercator, View};
use egui::{Color32, Pos2};
use sim_deterministic::design::ObjectId;

use super::cover::{CELL, TrackMask};
use super::layers::Layers;
use super::palette::Palette;
use super::station_plan::StationPlan;
use super::stroke::{Projection, Stroke};
use super::{buildings, platforms, track};
use crate::railway::{Bounds, Railway, beside};

/// Sheets are drawn at whole and half zooms, and this much larger than the view.
const MARGIN: f32 = 1.6;
/// From here, stations and depots are drawn to scale.
pub(super) const CLOSE_FROM: f64 = 16.5;

pub(super) struct Subject<'a> {
    pub(super) railway: Option<&'a Arc<Railway>>,
    /// The route that stands out from the rest.
    pub(super) route: Option<u32>,
    pub(super) palette: Palette,
    pub(super) has_grid: bool,
    /// What edits are drawn in place of.
    pub(super) hidden: &'a Arc<BTreeSet<ObjectId>>,
}

impl Subject<'_> {
    fn railway(&self) -> Weak<Railway> {
        self.railway.map(Arc::downgrade).unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub(crate) id: u64,
    /// In pixels of its own view.
    pub(crate) strokes: Vec<Stroke>,
    /// The strokes of each depth, from the lowest.
    pub(crate) depths: [Range<u32>; 7],
    pub(super) cover: TrackMask,
    /// The stations that are on it to scale.
    pub(super) stations: Vec<StationPlan>,
    view: Option<View>,
    railway: Weak<Railway>,
    manner: (Option<u32>, Palette, bool),
    hidden: Arc<BTreeSet<ObjectId>>,
}

/// A sheet in the making.
pub(super) struct Drawing<'a> {
    pub(super) projection: Projection,
    pub(super) railway: &'a Railway,
    pub(super) subject: &'a Subject<'a>,
    pub(super) depths: [Layers; 7],
    pub(super) cover: &'a mut TrackMask,
}

impl Drawing<'_> {
    fn draw(&mut self) -> Vec<StationPlan> {
        let stations = track::draw(self);
        if self.projection.view.zoom < CLOSE_FROM {
            return Vec::new();
        }
        let plan = |station| StationPlan::of(station, self);
        let plans: Vec<StationPlan> = stations.into_iter().map(plan).collect();
        for plan in &plans {
            plan.platforms.iter().for_each(|platform| platforms::draw(self, platform));
            plan.building.iter().for_each(|building| buildings::station(self, building));
        }
        buildings::sheds(self);
        plans
    }
}

fn level(zoom: f64) -> f64 {
    (zoom * 2.0).floor() / 2.0
}

fn grid(projection: &Projection, colour: Color32) -> Vec<Stroke> {
    let (cell, Bounds { min, max }) =
        ((-projection.view.zoom.floor() - 2.0).exp2(), projection.region);
    let lines = |from: f64, to: f64| (from / cell).ceil() as i64..=(to / cell).floor() as i64;
    let (top, bottom) = (min.y.max(0.0), max.y.min(1.0));
    let line = |number: i64, ends: [(f64, f64); 2]| {
        let ends = ends.map(|(x, y)| Pos2::from(projection.view.pixel(Mercator { x, y })));
        Stroke::new(ends, if number % 4 == 0 { 0.9 } else { 0.4 }, colour)
    };
    let meridians =
        lines(min.x, max.x).map(|n| line(n, [top, bottom].map(|y| (n as f64 * cell, y))));
    let parallels =
        lines(top, bottom).map(|n| line(n, [min.x, max.x].map(|x| (x, n as f64 * cell))));
    meridians.chain(parallels).collect()
}

impl Sheet {
    pub(super) fn draw(id: u64, view: &View, subject: &Subject<'_>) -> Self {
        // Every sheet of a level has its cells in the same places, so panning moves no name.
        let size = view.size.map(|side| (side * MARGIN / CELL / 2.0).ceil() * CELL * 2.0);
        let mut view = View { zoom: level(view.zoom), size, ..*view };
        let cell = f64::from(CELL) / view.world_pixels();
        let [x, y] = [view.center.x, view.center.y].map(|unit| (unit / cell).round() * cell);
        view.center = Mercator { x, y };
        let (projection, mut cover) = (Projection::new(view), TrackMask::new(size));
        let mut strokes =
            if subject.has_grid { grid(&projection, subject.palette.grid) } else { Vec::new() };
        let drawn = subject.railway.map(|railway| {
            let (depths, cover) = (Default::default(), &mut cover);
            let mut drawing = Drawing { projection, railway, subject, depths, cover };
            (drawing.draw(), drawing.depths)
        });
        let ((stations, layers), mut start) = (drawn.unwrap_or_default(), 0);
        let depths = layers.map(|layers| {
            layers.in_order().for_each(|layer| strokes.extend(layer));
            std::mem::replace(&mut start, strokes.len() as u32)..start
        });
        let manner = (subject.route, subject.palette, subject.has_grid);
        Self {
            id,
            strokes,
            depths,
            cover,
            stations,
            view: Some(view),
            railway: subject.railway(),
            manner,
            hidden: Arc::clone(subject.hidden),
        }
    }

    pub(super) fn serves(&self, view: &View, subject: &Subject<'_>) -> bool {
        self.view.is_some_and(|own| {
            own.zoom == level(view.zoom) && Bounds::of(&own).holds(Bounds::of(view))
        }) && self.railway.ptr_eq(&subject.railway())
            && self.hidden == *subject.hidden
            && self.manner == (subject.route, subject.palette, subject.has_grid)
    }

    /// Where its top left corner falls in a view, and the view's pixels for one of its own.
    pub(super) fn placing(&self, view: &View) -> ([f32; 2], f32) {
        let own = self.view.unwrap_or(*view);
        let own = View { center: beside(own.center, view.center), ..own };
        (view.pixel(own.point([0.0, 0.0])), (view.zoom - own.zoom).exp2() as f32)
    }
}

//! Picking things with a click or a box.

use std::collections::BTreeSet;

use basemap::Mercator;
use sim_deterministic::design::{Depot, ObjectId, Signal};

use super::{Event, Reply, Tool, ToolContext, ToolKind};
use crate::geometry::{Bounds, Curve, beside, mix};
use crate::{Sketch, Stretch};

/// What is under the pointer: a depot or a signal before a station, and that before track.
pub(super) fn pointed_at(cx: &ToolContext<'_>) -> Option<ObjectId> {
    let (site, at, reach) = (cx.site, cx.pointer.at, cx.pointer.reach);
    // Signals are drawn beside the track.
    let lineside = site.spot(at, 1.5 * reach).and_then(|spot| {
        let node = spot.node?;
        let rightward = |signal: &Signal| {
            site.leaving(signal.guards).map_or(0.0, |it| it.offset(spot.at, at).1)
        };
        let signals = site.users::<Signal>(node).into_iter();
        let signal = signals.max_by(|a, b| rightward(a.1).total_cmp(&rightward(b.1)));
        let depot = site.users::<Depot>(node).first().map(|it| it.0.into());
        signal.map(|it| it.0.into()).or(depot)
    });
    let station = || site.station_near(at, reach).map(ObjectId::from);
    lineside.or_else(station).or_else(|| Some(cx.spot()?.piece.into()))
}

/// A click, or the box that a drag spans.
#[derive(Default)]
pub(super) struct SelectionBox(pub(super) Option<Mercator>);

impl SelectionBox {
    fn region(&self, cx: &ToolContext<'_>) -> Option<Bounds> {
        let from = self.0.filter(|&from| cx.has_left(from))?;
        Some(Bounds::at(from).with(Bounds::at(beside(cx.pointer.at, from))))
    }

    /// A box takes the pieces whose ends are both in it.
    pub(super) fn caught(&self, cx: &ToolContext<'_>) -> BTreeSet<ObjectId> {
        let Some(region) = self.region(cx) else { return pointed_at(cx).into_iter().collect() };
        let is_inside =
            |curve: &Curve| [0, 3].iter().all(|&end| region.meets(Bounds::at(curve.0[end])));
        let pieces = cx.site.pieces(region).into_iter();
        pieces.filter(|(_, curve)| is_inside(curve)).map(|(key, _)| key.into()).collect()
    }

    pub(super) fn outline(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        let Some(Bounds { min, max }) = self.region(cx) else { return };
        let corners = [min, Mercator { x: max.x, ..min }, max, Mercator { x: min.x, ..max }, min];
        sketch.stretches.extend(corners.array_windows().map(|&[from, to]| Stretch {
            curve: Curve([0.0, 0.3, 0.7, 1.0].map(|share| mix(from, to, share))),
            depth: 0,
            is_platform: false,
            is_removed: false,
        }));
    }
}

/// It serves two tools, which differ only in what they say.
pub(super) struct Select(SelectionBox, ToolKind);

impl Select {
    pub(super) fn new(kind: ToolKind) -> Self {
        Self(SelectionBox(None), kind)
    }
}

impl Tool for Select {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        match event {
            Event::Press => self.0 = SelectionBox(Some(cx.pointer.at)),
            Event::Release if self.is_busy() => {
                let caught = self.0.caught(cx);
                return Reply::Select(match cx.pointer.is_shifted {
                    true if caught.is_subset(cx.selection) => cx.selection - &caught,
                    true => cx.selection | &caught,
                    false => caught,
                });
            }
            _ => {}
        }
        Reply::Nothing
    }

    fn let_go(&mut self) {
        self.0 = SelectionBox(None);
    }

    fn is_busy(&self) -> bool {
        self.0.0.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        self.0.outline(cx, sketch);
    }

    fn hint(&self) -> &'static str {
        match self.1 {
            ToolKind::Blueprint => {
                "Drag a box round track and name it, or choose one that is saved."
            }
            _ => {
                "Click, or drag a box; Shift adds. Then M moves, Delete deletes, Ctrl+C and Ctrl+V copy."
            }
        }
    }
}

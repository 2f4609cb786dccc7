//! Where the window looks, and how it gets from one view to the next.

use basemap::{Mercator, View};
use egui::{Pos2, Rect};

use crate::railway::{Bounds, apart, beside, mix};

/// From the whole globe to about four centimetres a pixel.
const ZOOMS: std::ops::RangeInclusive<f64> = 0.0..=21.0;
/// The share of the way that is still to go falls by `e` in this many seconds.
const EASING: f64 = 0.07;
const FLIGHT_SECONDS: f64 = 0.6;

fn allowed(zoom: f64) -> f64 {
    zoom.clamp(*ZOOMS.start(), *ZOOMS.end())
}

/// The middle and the zoom at which a box just fits in so many pixels.
pub(crate) fn framing(bounds: Bounds, size: egui::Vec2) -> (Mercator, f64) {
    let [width, height] = bounds.size();
    let world = 0.78 * (f64::from(size.x) / width).min(f64::from(size.y) / height);
    (bounds.middle(), allowed((world / 512.0).log2()).min(17.0))
}

#[derive(Clone, Copy)]
enum Move {
    /// Towards a zoom, about a pixel.
    Zoom(f64, Pos2),
    /// From one place and zoom to another, for the middle of the clear part of the window.
    Flight { from: (Mercator, f64), to: (Mercator, f64), done: f64 },
}

pub(crate) struct Camera {
    pub(crate) view: View,
    /// The part of the window that no panel hides.
    pub(crate) clear: Rect,
    movement: Option<Move>,
}

impl Default for Camera {
    fn default() -> Self {
        let view = View { center: Mercator { x: 0.5, y: 0.45 }, zoom: 1.5, size: [1.0; 2] };
        Self { view, clear: Rect::ZERO, movement: None }
    }
}

impl Camera {
    /// Pans until a place is under a pixel.
    pub(crate) fn pin(&mut self, place: Mercator, pixel: Pos2) {
        let (there, center) = (self.view.point(pixel.into()), self.view.center);
        self.view.center = Mercator {
            x: (center.x + place.x - there.x).rem_euclid(1.0),
            y: (center.y + place.y - there.y).clamp(0.0, 1.0),
        };
    }

    /// Pans by hand, which ends a flight.
    pub(crate) fn drag(&mut self, place: Mercator, pixel: Pos2) {
        self.movement.take_if(|movement| matches!(movement, Move::Flight { .. }));
        self.pin(place, pixel);
    }

    /// Goes at once, to the middle of the whole window.
    pub(crate) fn jump(&mut self, (center, zoom): (Mercator, f64)) {
        (self.view.center, self.view.zoom, self.movement) = (center, allowed(zoom), None);
    }

    pub(crate) fn zoom_by(&mut self, steps: f64, about: Pos2) {
        let from = if let Some(Move::Zoom(to, _)) = self.movement { to } else { self.view.zoom };
        self.movement = Some(Move::Zoom(allowed(from + steps), about));
    }

    pub(crate) fn fly(&mut self, (place, zoom): (Mercator, f64)) {
        let from = (self.view.point(self.clear.center().into()), self.view.zoom);
        self.movement = Some(Move::Flight { from, to: (place, allowed(zoom)), done: 0.0 });
    }

    pub(crate) fn is_flying(&self) -> bool {
        matches!(self.movement, Some(Move::Flight { .. }))
    }

    /// Keeps a moving place in the middle, or flies on towards it.
    pub(crate) fn follow(&mut self, place: Mercator) {
        match &mut self.movement {
            Some(Move::Flight { to, .. }) => return to.0 = place,
            Some(Move::Zoom(_, about)) => *about = self.clear.center(),
            None => {}
        }
        self.pin(place, self.clear.center());
    }

    /// Moves on by some seconds. Says whether it has further to go.
    pub(crate) fn advance(&mut self, seconds: f64) -> bool {
        match self.movement.take() {
            Some(Move::Zoom(to, about)) => {
                let (place, left) = (
                    self.view.point(about.into()),
                    (to - self.view.zoom) * (-seconds / EASING).exp(),
                );
                self.movement = (left.abs() > 0.002).then_some(Move::Zoom(to, about));
                self.view.zoom = if self.movement.is_some() { to - left } else { to };
                self.pin(place, about);
            }
            Some(Move::Flight { from, to, done }) => {
                let done = (done + seconds / FLIGHT_SECONDS).min(1.0);
                let (eased, end) = (done * done * (3.0 - 2.0 * done), beside(to.0, from.0));
                // A long flight rises until both of its ends would fit in the window.
                let summit = (f64::from(self.clear.width()) / apart(from.0, end) / 512.0).log2();
                let rise = (from.1.midpoint(to.1) - summit).max(0.0) * 4.0 * done * (1.0 - done);
                self.view.zoom = allowed(from.1 + (to.1 - from.1) * eased - rise);
                self.pin(mix(from.0, end, eased), self.clear.center());
                self.movement = (done < 1.0).then_some(Move::Flight { from, to, done });
            }
            None => {}
        }
        self.movement.is_some()
    }
}

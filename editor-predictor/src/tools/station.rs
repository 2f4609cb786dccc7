//! Stations: platforms on track that is there, or on new straight track.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Kind, Piece, Station};

use super::track::{EXACT, End, join};
use super::{Event, Reply, TRACK_SPACING_METRES, Tool, ToolContext};
use crate::Sketch;
use crate::design_view::{DesignView, Spot};
use crate::geometry::{Heading, on_earth};
use crate::plan::Plan;

/// Platforms whose middle is this close to a station become part of it.
const JOINING_METRES: f64 = 120.0;

#[derive(Default)]
pub(super) struct Stations {
    /// Where new track starts.
    from: Option<Mercator>,
}

/// Whether track ends at a spot.
fn is_dead_end(site: DesignView<'_>, spot: Spot) -> bool {
    spot.node.is_some_and(|node| site.users::<Piece>(node).len() == 1)
}

fn on_track(cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<Vec<Key<Piece>>> {
    let spot = cx.spot().filter(|&spot| !is_dead_end(cx.site, spot))?;
    let spots = [spot].into_iter().chain(cx.site.alongside(spot));
    let length = f64::from(cx.settings.platform_length.0) / 1000.0;
    let platform = |spot: Spot| match cx.site.is_platform(spot.piece) {
        true => Some(spot.piece),
        false => plan.cut_out(spot, length),
    };
    spots.take(cx.settings.platforms.into()).map(platform).collect()
}

fn on_ground(from: Mercator, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<Vec<Key<Piece>>> {
    let (start, chord) = (cx.site.spot(from, EXACT), Heading::between(from, cx.pointer.at));
    let heading = start.map_or(chord, |spot| spot.heading.along(chord));
    let length = heading.offset(from, cx.pointer.at).0;
    let twin = start.and_then(|spot| cx.site.alongside(spot).first().copied());
    let spacing = twin.map_or(TRACK_SPACING_METRES, |twin| heading.offset(from, twin.at).1);
    for place in 0..cx.settings.platforms {
        let [from, to] =
            [0.0, length].map(|ahead| heading.step(from, ahead, f64::from(place) * spacing));
        let spot = cx.site.spot(from, EXACT);
        join(plan, [End { at: from, heading, spot }, End { at: to, heading, spot: None }], cx)?;
    }
    Some(plan.laid.clone())
}

impl Tool for Stations {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press && self.from.is_none() {
            self.from = match cx.spot() {
                Some(spot) => is_dead_end(cx.site, spot).then_some(spot.at),
                None => Some(cx.pointer.at),
            };
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let pieces = match self.from {
            Some(from) => cx.has_left(from).then(|| on_ground(from, cx, plan))??,
            None => on_track(cx, plan)?,
        };
        let middle = plan.site().curve(*pieces.first()?)?.point(0.5);
        let station = cx.site.station_near(middle, JOINING_METRES).unwrap_or_else(|| {
            let name = format!("Station {}", cx.site.count(Kind::Station) + 1);
            plan.add(Station::new(name, on_earth(middle)))
        });
        for piece in pieces {
            plan.platform(station, piece);
        }
        Some(())
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        self.from = None;
    }

    fn is_busy(&self) -> bool {
        self.from.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        let dead_end = || cx.spot().filter(|&it| is_dead_end(cx.site, it)).map(|it| it.at);
        sketch.marks.extend(self.from.or_else(dead_end).map(|at| (at, crate::Mark::Node)));
    }

    fn hint(&self) -> &'static str {
        match self.from {
            None => "Click track to give it a platform, or open ground to start a new one.",
            Some(_) => "Click where the platform ends. It must be as long as your trains.",
        }
    }
}

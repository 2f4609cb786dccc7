//! Stations: platforms on track that is there, or on new straight track.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Kind, Piece, Platform, Station};

use super::track::{EXACT, End, join};
use super::{Event, Hand, Reply, TRACK_SPACING_METRES, Tool};
use crate::Sketch;
use crate::geometry::{Heading, on_earth};
use crate::plan::Plan;
use crate::site::{Site, Spot};

/// Platforms whose middle is this close to a station become part of it.
const JOINING_METRES: f64 = 120.0;

#[derive(Default)]
pub(super) struct Stations {
    /// Where new track starts.
    from: Option<Mercator>,
}

/// Whether track ends at a spot.
fn is_dead_end(site: Site<'_>, spot: Spot) -> bool {
    spot.node.is_some_and(|node| site.users::<Piece>(node).len() == 1)
}

fn on_track(hand: &Hand<'_>, plan: &mut Plan<'_>) -> Option<Vec<Key<Piece>>> {
    let spot = hand.spot().filter(|&spot| !is_dead_end(hand.site, spot))?;
    let spots = [spot].into_iter().chain(hand.site.alongside(spot));
    let length = f64::from(hand.settings.platform_length.0) / 1000.0;
    let platform = |spot: Spot| match hand.site.is_platform(spot.piece) {
        true => Some(spot.piece),
        false => plan.cut_out(spot, length),
    };
    spots.take(hand.settings.platforms.into()).map(platform).collect()
}

fn on_ground(from: Mercator, hand: &Hand<'_>, plan: &mut Plan<'_>) -> Option<Vec<Key<Piece>>> {
    let (start, chord) = (hand.site.spot(from, EXACT), Heading::between(from, hand.pointer.at));
    let heading = start.map_or(chord, |spot| spot.heading.along(chord));
    let length = heading.offset(from, hand.pointer.at).0;
    let twin = start.and_then(|spot| hand.site.alongside(spot).first().copied());
    let spacing = twin.map_or(TRACK_SPACING_METRES, |twin| heading.offset(from, twin.at).1);
    for place in 0..hand.settings.platforms {
        let [from, to] =
            [0.0, length].map(|ahead| heading.step(from, ahead, f64::from(place) * spacing));
        let spot = hand.site.spot(from, EXACT);
        join(plan, [End { at: from, heading, spot }, End { at: to, heading, spot: None }], hand)?;
    }
    Some(plan.laid.clone())
}

impl Tool for Stations {
    fn handle(&mut self, event: Event, hand: &Hand<'_>) -> Reply {
        if event == Event::Press && self.from.is_none() {
            self.from = match hand.spot() {
                Some(spot) => is_dead_end(hand.site, spot).then_some(spot.at),
                None => Some(hand.pointer.at),
            };
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, hand: &Hand<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let pieces = match self.from {
            Some(from) => hand.has_left(from).then(|| on_ground(from, hand, plan))??,
            None => on_track(hand, plan)?,
        };
        let middle = plan.site().curve(*pieces.first()?)?.point(0.5);
        let station = hand.site.station_near(middle, JOINING_METRES).unwrap_or_else(|| {
            let name = format!("Station {}", hand.site.count(Kind::Station) + 1);
            plan.add(Station::new(name, on_earth(middle)))
        });
        for piece in pieces {
            let taken = plan.site().users::<Platform>(station);
            let is_free = |name: &String| taken.iter().all(|(_, it)| it.name != *name);
            let name = (1..=taken.len() + 1).map(|number| number.to_string()).find(is_free)?;
            plan.add(Platform { name, stop_id: None, station, piece });
        }
        Some(())
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        self.from = None;
    }

    fn is_busy(&self) -> bool {
        self.from.is_some()
    }

    fn highlight(&self, hand: &Hand<'_>, sketch: &mut Sketch) {
        let dead_end = || hand.spot().filter(|&it| is_dead_end(hand.site, it)).map(|it| it.at);
        sketch.marks.extend(self.from.or_else(dead_end).map(|at| (at, crate::Mark::Node)));
    }

    fn hint(&self) -> &'static str {
        match self.from {
            None => "Click track to give it a platform, or open ground to start a new one.",
            Some(_) => "Click where the platform ends. It must be as long as your trains.",
        }
    }
}

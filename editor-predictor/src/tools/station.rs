//! Stations: platforms on track that is there, or on new straight track. `lengthening` has what
//! the same tool does to a platform that is there.

use basemap::Mercator;
use sim_deterministic::design::{DirectedTrack, SignalKind, Station};

use super::lengthening::{self, Grip};
use super::track::{EXACT, End, join};
use super::{Event, Reply, TRACK_SPACING_METRES, Tool, ToolContext};
use crate::design_view::{DesignView, Spot};
use crate::geometry::{Heading, on_earth};
use crate::plan::Plan;
use crate::signalling::{protect_platform, runs_towards};
use crate::trail::{Trail, across};
use crate::{Settings, Sketch, naming, ramps};

/// Platforms whose middle is this close to a station become part of it.
const JOINING_METRES: f64 = 120.0;
/// The end of a platform takes a node that is this close.
pub(super) const SNAP_METRES: f64 = 1.5;

/// What the first of two clicks chose.
#[derive(Clone, Copy)]
enum Start {
    /// Where new track begins.
    Ground(Mercator),
    /// A place on a platform, which is to be lengthened.
    Platform(Mercator),
}

#[derive(Default)]
pub(super) struct Stations(Option<Start>);

/// Makes platforms of some trails, in the station that is there or else in a new one.
pub(super) fn open(plan: &mut Plan<'_>, cx: &ToolContext<'_>, platforms: &[Trail]) -> Option<()> {
    let first = platforms.first()?;
    let middle = first.place(first.metres() / 2.0).0;
    let station = cx.site.station_near(middle, JOINING_METRES).unwrap_or_else(|| {
        plan.add(Station::new(naming::station(cx.site, cx.land, middle, &[]), on_earth(middle)))
    });
    for platform in platforms {
        plan.platform(station, &platform.ways());
    }
    Some(())
}

/// The plain line on either side of a spot. A piece that is long enough is taken alone, so that
/// the edit has to wait for trains to clear only that.
fn room(site: DesignView<'_>, spot: Spot, length: f64, prefers_one: bool) -> Option<Trail> {
    let trail = Trail::of(site, DirectedTrack::forward(spot.piece))?;
    let more = if prefers_one && trail.metres() >= length { 0.0 } else { length };
    Some(trail.widened(site, more, |it| site.is_plain_like(it, spot.piece)))
}

fn on_track(spot: Spot, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
    let (site, length) = (cx.site, cx.settings.platform_metres());
    let trail = room(site, spot, length, true)?;
    let part = trail.centred(trail.along(spot.at), length);
    let ends = [part.start, part.end].map(|along| trail.place(along).0);
    let middle = trail.place(part.start.midpoint(part.end)).0;
    let mut platforms = vec![trail.cut_out(plan, part, SNAP_METRES)?];
    let count = if cx.pointer.is_shifted { 1 } else { cx.settings.platforms.max(2) };
    let beside = site.alongside(plan.find(spot.piece, middle).map(|it| Spot {
        piece: spot.piece,
        node: None,
        ..it
    })?);
    for other in beside.into_iter().take(usize::from(count) - 1) {
        if !site.is_platform(other.piece) && !trail.has(other.piece) {
            let trail = room(site, other, length, false)?;
            let [from, to] = ends.map(|end| trail.along(end));
            platforms.push(trail.cut_out(plan, from.min(to)..from.max(to), SNAP_METRES)?);
        }
    }
    for platform in platforms.iter().filter(|_| cx.settings.lays_signals) {
        protect_platform(plan, platform);
    }
    open(plan, cx, &platforms)
}

fn on_ground(from: Mercator, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
    let (site, count) = (cx.site, cx.settings.platforms);
    let (start, chord) = (site.spot(from, EXACT), Heading::between(from, cx.pointer.at));
    let heading = start.map_or(chord, |spot| spot.heading.along(chord));
    let length = heading.offset(from, cx.pointer.at).0;
    let twin = start.and_then(|spot| site.twin(spot));
    let spacing = twin.map_or(TRACK_SPACING_METRES, |twin| heading.offset(from, twin.at).1);
    // Platforms are level, so they stay on the level of the track that they continue.
    let level = start.and_then(|spot| ramps::level_at(site, spot.node?));
    let settings = Settings { depth: level.unwrap_or(cx.settings.depth), ..*cx.settings };
    let is_ahead = start.and_then(|spot| runs_towards(site, spot, heading));
    let is_ahead = is_ahead.unwrap_or(settings.runs_ahead(spacing));
    let mut platforms = Vec::new();
    for place in 0..count {
        let [from, to] =
            [0.0, length].map(|ahead| heading.step(from, ahead, f64::from(place) * spacing));
        let spot = site.spot(from, EXACT);
        let ends = [End { at: from, heading, spot }, End { at: to, heading, spot: None }];
        let piece = join(plan, ends, &settings)?;
        if spot.is_some_and(|it| {
            site.get(it.piece).is_some_and(|it| !it.is_sketch && it.depth != settings.depth)
        }) {
            return plan
                .refuse("a platform cannot be a ramp: the tracks here are on different levels");
        }
        let platform = Trail::of(plan.site(), DirectedTrack::forward(piece))?;
        // It may become a terminus, so trains can pass its starting signals from behind.
        if settings.lays_signals && settings.is_double && count > 1 {
            let exit = usize::from(is_ahead == (place < count / 2));
            plan.signal(across(platform.first().ends[exit]), SignalKind::Path);
        }
        platforms.push(platform);
    }
    open(plan, cx, &platforms)
}

/// What a click here would begin, unless it would finish an edit by itself.
fn start(cx: &ToolContext<'_>) -> Option<Start> {
    match cx.spot() {
        Some(spot) if Grip::at(cx.site, spot).is_some() => Some(Start::Platform(spot.at)),
        Some(spot) => cx.site.is_dead_end(spot).then_some(Start::Ground(spot.at)),
        None => Some(Start::Ground(cx.pointer.at)),
    }
}

impl Tool for Stations {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press && self.0.is_none() {
            self.0 = start(cx);
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        match self.0 {
            Some(Start::Ground(from)) => cx.has_left(from).then(|| on_ground(from, cx, plan))?,
            Some(Start::Platform(from)) => {
                let grip = Grip::at(cx.site, cx.site.spot(from, EXACT)?)?;
                cx.has_left(from).then(|| lengthening::plan(plan, cx, grip))?
            }
            None => {
                let spot = cx.spot().filter(|_| start(cx).is_none())?;
                match Grip::near(cx.site, spot, cx.settings.platform_metres()) {
                    Some(grip) => lengthening::plan(plan, cx, grip),
                    None => on_track(spot, cx, plan),
                }
            }
        }
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        self.0 = None;
    }

    fn is_busy(&self) -> bool {
        self.0.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        let hovered = || cx.spot().and_then(|_| start(cx));
        if let Some(Start::Ground(at) | Start::Platform(at)) = self.0.or_else(hovered) {
            sketch.marks.push((at, crate::Mark::Node));
        }
    }

    fn hint(&self) -> &'static str {
        match self.0 {
            None => {
                "Click track for a station there, a platform to lengthen it, or open ground to start a new one. With Shift, one track only."
            }
            Some(Start::Ground(_)) => {
                "Click where the platform ends. It must be as long as your trains."
            }
            Some(Start::Platform(_)) => {
                "Click where the platform is to end. With Shift, only this one."
            }
        }
    }
}

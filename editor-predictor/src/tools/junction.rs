//! The junction template: the start of a branch. From double track it is a flat double junction,
//! with a signal on each of the three approaches.

use std::f64::consts::PI;

use sim_deterministic::design::{DirectedTrack, SignalKind};

use super::{Event, Reply, Tool, ToolContext};
use crate::design_view::Spot;
use crate::geometry::{Heading, millimetres};
use crate::plan::Plan;
use crate::signalling::{self, FOULING_METRES, runs_along};
use crate::trail::{Trail, across};

/// The branch turns so far on this radius, which allows 90 km/h.
const RADIUS_METRES: f64 = 500.0;
const ANGLE: f64 = PI / 6.0;
/// The signal of trains that face the points stands this far before them.
const APPROACH_METRES: f64 = 30.0;
const SNAP_METRES: f64 = 2.0;

#[derive(Default)]
pub(super) struct Junction {
    /// Which of the four ways it lies.
    turns: i8,
}

/// One track of the line, from before the points to where the branch is clear of it.
struct Main {
    trail: Trail,
    points: f64,
    /// How far it lies towards the side of the branch, from the track that was clicked.
    offset: f64,
}

impl Main {
    fn of(cx: &ToolContext<'_>, spot: Spot, heading: Heading, offset: f64) -> Option<Self> {
        let site = cx.site;
        let trail = Trail::of(site, DirectedTrack::forward(spot.piece))?.towards(heading, spot.at);
        let trail = trail.widened(site, FOULING_METRES, |it| site.is_plain_like(it, spot.piece));
        let points = trail.along(spot.at);
        let has_room = points >= APPROACH_METRES && trail.metres() - points >= FOULING_METRES;
        (has_room && !site.is_platform(spot.piece)).then_some(Self { trail, points, offset })
    }

    /// Lays its branch. `side` is 1 for the right and -1 for the left.
    fn branch(&self, plan: &mut Plan<'_>, cx: &ToolContext<'_>, side: f64) -> Option<Trail> {
        let (points, radius) =
            (self.trail.cut(plan, self.points, 0.5)?, RADIUS_METRES - self.offset);
        let (site, (ahead, across)) = (plan.site(), libm::sincos(ANGLE));
        let (from, heading) = (site.place(points.node)?, site.leaving(points)?);
        let to = heading.step(from, radius * ahead, side * radius * (1.0 - across));
        let (arriving, height) = (heading.turned(side * ANGLE), site.height(points.node)?);
        let settings = cx.settings.like(cx.site.get(self.trail.first().way.piece)?);
        let end = plan.node(to, arriving, millimetres(height));
        let piece = plan.lay([(points.node, heading), (end, arriving)], &settings)?;
        Trail::of(plan.site(), DirectedTrack::forward(piece))
    }

    /// Protects the points from trains that come towards them, or that come from the two ways beyond.
    fn signal(&self, plan: &mut Plan<'_>, branch: &Trail, is_facing: bool) -> Option<()> {
        let before = if is_facing { APPROACH_METRES } else { APPROACH_METRES / 2.0 };
        let fouled = self.points - before..self.points + FOULING_METRES;
        let fouled = self.trail.cut_out(plan, fouled, SNAP_METRES)?;
        signalling::clear(plan, &fouled);
        let guards = match is_facing {
            true => vec![fouled.first().ends[0]],
            false => {
                vec![fouled.last().ends[1], across(branch.cut(plan, FOULING_METRES, SNAP_METRES)?)]
            }
        };
        guards.into_iter().for_each(|guards| plan.signal(guards, SignalKind::OneWay));
        Some(())
    }
}

impl Tool for Junction {
    fn handle(&mut self, event: Event, _: &ToolContext<'_>) -> Reply {
        if let Event::Turn(steps) = event {
            self.turns = (self.turns + steps % 4).rem_euclid(4);
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.spot()?;
        let heading = spot.heading.unsigned();
        let heading = if self.turns < 2 { heading } else { heading.reversed() };
        let side = if self.turns % 2 == 0 { -1.0 } else { 1.0 };
        let spots = [spot].into_iter().chain(cx.site.twin(spot));
        let mains =
            spots.map(|it| Main::of(cx, it, heading, side * heading.offset(spot.at, it.at).1));
        let Some(mains) = mains.collect::<Option<Vec<_>>>() else {
            let length = plan.units.length(APPROACH_METRES + FOULING_METRES);
            return plan.refuse(format!(
                "a junction needs {length} of line on one level, with no points or platform"
            ));
        };
        let branches: Vec<_> =
            mains.iter().map(|it| it.branch(plan, cx, side)).collect::<Option<_>>()?;
        cx.land.settle(plan);
        let ([own, other], true) = (&mains[..], cx.settings.lays_signals) else { return Some(()) };
        // Double track with no one-way signals may be worked both ways, and is left so.
        let known =
            runs_along(cx.site, &own.trail).or_else(|| Some(!runs_along(cx.site, &other.trail)?));
        known.map_or(Some(()), |is_facing| {
            own.signal(plan, &branches[0], is_facing)?;
            other.signal(plan, &branches[1], !is_facing)
        })
    }

    fn hint(&self) -> &'static str {
        "Click track where a branch is to leave it. R turns it. Go on from its end with the track tool."
    }
}

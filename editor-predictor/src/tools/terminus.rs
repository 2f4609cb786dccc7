//! The terminus template: two platforms, either of which trains can enter and leave.
//!
//! ```text
//! ──────┬─╲─╱─┬───══════════╡
//!       │  ╳  │
//! ──────┴─╱─╲─┴───══════════╡
//! ```

use basemap::Mercator;
use sim_deterministic::design::{DirectedTrack, SignalKind};

use super::{Event, Reply, TRACK_SPACING_METRES, Tool, ToolContext, station};
use crate::design_view::Spot;
use crate::geometry::{Heading, millimetres};
use crate::plan::Plan;
use crate::signalling::{guard_entry, runs_towards};
use crate::trail::{Limit, Trail, across};
use crate::{Mark, Settings, Sketch, ramps};

/// Metres from the line to where the crossovers begin and end, and to the platforms.
const THROAT: [f64; 3] = [20.0, 100.0, 120.0];
/// A click on track means its end if that is this near.
const REACH_METRES: f64 = 300.0;

#[derive(Default)]
pub(super) struct Terminus {
    /// Where the buffers are to be, on open ground.
    buffers: Option<Mercator>,
}

/// Where a terminus meets the line.
struct Entrance {
    at: Mercator,
    /// Towards the buffers.
    heading: Heading,
    /// The end of each track that is there.
    ends: [Option<Spot>; 2],
    is_double: bool,
}

/// The end of the track that is pointed at.
fn end_of_line(cx: &ToolContext<'_>, spot: Spot) -> Option<Entrance> {
    let forward = Trail::of(cx.site, DirectedTrack::forward(spot.piece))?;
    let ends = [forward.reversed(), forward].into_iter().filter_map(|mut trail| {
        let here = trail.along(spot.at);
        (trail.extend(cx.site, REACH_METRES, |_| true) == Limit::Buffers).then_some(())?;
        Some((trail.metres() - here, trail))
    });
    let (_, trail) = ends.filter(|it| it.0 <= REACH_METRES).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let end = across(trail.last().ends[1]);
    let (at, heading) = (cx.site.place(end.node)?, cx.site.leaving(end)?);
    let spot = cx.site.spot_on(trail.last().way.piece, at, 1.0)?;
    let twin = cx.site.twin(spot).filter(|&twin| cx.site.is_dead_end(twin));
    Some(Entrance { at, heading, ends: [Some(spot), twin], is_double: twin.is_some() })
}

fn lay(plan: &mut Plan<'_>, cx: &ToolContext<'_>, entrance: &Entrance) -> Option<()> {
    let (site, &Entrance { at, heading, ends, is_double }) = (cx.site, entrance);
    let spacing = ends[1].map_or(TRACK_SPACING_METRES, |twin| heading.offset(at, twin.at).1);
    let joined = ends.map(|end| end.and_then(|spot| spot.node));
    let depth = joined[0].and_then(|node| ramps::level_at(site, node));
    let settings = Settings { depth: depth.unwrap_or(cx.settings.depth), ..*cx.settings };
    let height = joined[0].and_then(|node| site.height(node));
    let height = millimetres(height.unwrap_or(ramps::lift(settings.depth)));
    let places = [0.0, THROAT[0], THROAT[1], THROAT[2], THROAT[2] + settings.platform_metres()];
    // From single track, the second platform's track begins where its points end.
    let first = |track: usize| if track == 0 || is_double { 0 } else { 2 };
    let nodes = [0, 1].map(|track| {
        let node = |(place, &ahead): (usize, &f64)| {
            let at = heading.step(at, ahead, spacing * track as f64);
            let new = || (place >= first(track)).then(|| plan.node(at, heading, height));
            joined[track].filter(|_| place == 0).or_else(new)
        };
        places.iter().enumerate().map(node).collect::<Vec<_>>()
    });
    let mut piece = |tracks: [usize; 2], place: usize| {
        let ends = [nodes[tracks[0]][place]?, nodes[tracks[1]][place + 1]?];
        let key = plan.lay(ends.map(|node| (node, heading)), &settings)?;
        Trail::of(plan.site(), DirectedTrack::forward(key))
    };
    let [own, other] = [0, 1].map(|track| [0, 1, 2, 3].map(|place| piece([track; 2], place)));
    piece([0, 1], 1)?;
    piece([1, 0], 1);
    let platforms = [own[3].clone()?, other[3].clone()?];
    if settings.lays_signals {
        for platform in &platforms {
            plan.signal(across(platform.first().ends[0]), SignalKind::Path);
        }
        let known = |track: usize| Some(runs_towards(site, ends[track]?, heading)? == (track == 0));
        let is_own_inbound = known(0).or_else(|| known(1)).unwrap_or(settings.runs_ahead(spacing));
        if is_double {
            guard_entry(plan, if is_own_inbound { &own[0] } else { &other[0] }.as_ref()?);
        }
    }
    plan.remark = Some(Ok(format!(
        "Terminus with two platforms of {}",
        plan.units.length(settings.platform_metres())
    )));
    station::open(plan, cx, &platforms)
}

impl Tool for Terminus {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press && self.buffers.is_none() && cx.spot().is_none() {
            self.buffers = Some(cx.pointer.at);
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let entrance = match self.buffers {
            Some(buffers) => {
                let heading =
                    cx.has_left(buffers).then(|| Heading::between(cx.pointer.at, buffers))?;
                let at = heading.step(buffers, -THROAT[2] - cx.settings.platform_metres(), 0.0);
                Entrance { at, heading, ends: [None; 2], is_double: cx.settings.is_double }
            }
            None => end_of_line(cx, cx.spot()?)
                .or_else(|| plan.refuse("a terminus goes at the end of a track"))?,
        };
        lay(plan, cx, &entrance)
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        self.buffers = None;
    }

    fn is_busy(&self) -> bool {
        self.buffers.is_some()
    }

    fn highlight(&self, _: &ToolContext<'_>, sketch: &mut Sketch) {
        sketch.marks.extend(self.buffers.map(|at| (at, Mark::Node)));
    }

    fn hint(&self) -> &'static str {
        match self.buffers {
            None => {
                "Click the end of a track to turn trains back beyond it, or open ground for the buffers."
            }
            Some(_) => "Click in the direction in which the line leaves.",
        }
    }
}

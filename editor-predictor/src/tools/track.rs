//! Laying track: from a point to a point, in the smoothest curve that fits what is there.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{DirectedTrack, Node, Piece};

use super::{Event, Reply, TRACK_SPACING_METRES, Tool, ToolContext};
use crate::design_view::{DesignView, Spot};
use crate::geometry::{Heading, metres, millimetres};
use crate::land::divide;
use crate::plan::Plan;
use crate::signalling::{divide_into_blocks, runs_towards};
use crate::trail::Trail;
use crate::{Settings, Sketch, ramps};

/// A start that was snapped to track is found again within this many metres.
pub(super) const EXACT: f64 = 0.3;
/// The turn-back siding of a sketch lies within this many metres of its platforms.
const SIDING_METRES: f64 = 500.0;

/// One end of new track.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) at: Mercator,
    /// The way that the new track runs here, from its start to its end.
    pub(super) heading: Heading,
    /// The track that it joins.
    pub(super) spot: Option<Spot>,
}

impl End {
    fn beside(self, right: f64) -> Self {
        Self { at: self.heading.step(self.at, 0.0, right), spot: None, ..self }
    }

    /// The same end on the track that runs beside the one it joins, and how far right that is.
    fn twins(self, site: DesignView<'_>) -> Vec<(Self, f64)> {
        let twin = |spot: Spot| {
            let end = Self { at: spot.at, spot: Some(spot), ..self };
            (end, self.heading.offset(self.at, spot.at).1)
        };
        self.spot.into_iter().flat_map(|spot| site.alongside(spot)).map(twin).collect()
    }
}

/// Lays one piece. A free end is as high as the other.
pub(super) fn join(plan: &mut Plan<'_>, ends: [End; 2], settings: &Settings) -> Option<Key<Piece>> {
    let mut nodes: [Option<Key<Node>>; 2] = [None; 2];
    for (node, end) in nodes.iter_mut().zip(ends) {
        if let Some(spot) = end.spot {
            *node = Some(plan.cut(plan.before.off_platform(spot))?);
        }
    }
    let joined = nodes.iter().flatten().find_map(|&node| plan.site().get(node));
    let height = joined.map_or(millimetres(ramps::lift(settings.depth)), |node| node.height);
    let ends = [0, 1].map(|place| {
        let End { at, heading, .. } = ends[place];
        (nodes[place].unwrap_or_else(|| plan.node(at, heading, height)), heading)
    });
    (ends[0].0 != ends[1].0).then(|| plan.lay(ends, settings))?
}

/// The two tracks of a pair. Each end takes the track beside the one that it joins, if it has one.
fn pair(site: DesignView<'_>, [from, to]: [End; 2]) -> [[End; 2]; 2] {
    let (starts, ends) = (from.twins(site), to.twins(site));
    let Some(&(start, right)) = starts.first() else {
        let (end, right) = ends
            .first()
            .copied()
            .unwrap_or((to.beside(TRACK_SPACING_METRES), TRACK_SPACING_METRES));
        return [[from, to], [from.beside(right), end]];
    };
    match (ends.iter().find(|(_, other)| other * right > 0.0), ends.first()) {
        (Some(&(end, _)), _) => [[from, to], [start, end]],
        // The player picked the left track at one end and the right at the other.
        (None, Some(&(end, _))) => [[from, end], [start, to]],
        (None, None) => [[from, to], [start, to.beside(right)]],
    }
}

/// Where double track leaves a sketch that was clicked at a station, or in the siding beyond one:
/// from the end of its platforms that faces the way the track is going.
fn platform_of_sketch(site: DesignView<'_>, spot: Spot, towards: Mercator) -> Option<Spot> {
    let mut nodes: Vec<_> = spot.node.into_iter().collect();
    let mut pieces = vec![spot.piece];
    site.get(spot.piece).filter(|piece| piece.is_sketch)?;
    for hop in 0..if site.twin(spot).is_some() { 1 } else { 3 } {
        if hop > 0 {
            nodes.extend(
                pieces
                    .iter()
                    .filter_map(|&it| site.get(it))
                    .flat_map(|it| it.ends)
                    .map(|it| it.node),
            );
        }
        pieces.extend(nodes.drain(..).flat_map(|node| site.users::<Piece>(node)).map(|it| it.0));
    }
    let (_, platform) = pieces.into_iter().find_map(|piece| site.platform_on(piece))?;
    site.platform_end(platform, towards).filter(|end| metres(spot.at, end.at) < SIDING_METRES)
}

/// Whether trains are to run from start to end on the first track of a pair. There is no answer
/// if the tracks that it joins disagree.
fn first_runs_ahead(cx: &ToolContext<'_>, pair: [[End; 2]; 2]) -> Option<bool> {
    let known = |end: End| runs_towards(cx.site, end.spot?, end.heading);
    let [first, second] = pair.map(|ends| ends.into_iter().filter_map(known));
    let mut answers = first.chain(second.map(|it| !it));
    let [ours, theirs] = [pair[0][0], pair[1][0]];
    let usual = cx.settings.runs_ahead(ours.heading.offset(ours.at, theirs.at).1);
    answers.next().map_or(Some(usual), |answer| answers.all(|it| it == answer).then_some(answer))
}

fn signal(
    plan: &mut Plan<'_>,
    cx: &ToolContext<'_>,
    pair: [[End; 2]; 2],
    pieces: &[Key<Piece>],
) -> Option<()> {
    let Some(is_ahead) = first_runs_ahead(cx, pair) else {
        return plan.refuse("it joins tracks on which trains keep to opposite sides");
    };
    for (&piece, backward) in pieces.iter().zip([!is_ahead, is_ahead]) {
        let trail = Trail::of(plan.site(), DirectedTrack { piece, backward })?;
        let trail = trail.widened(plan.site(), f64::INFINITY, |it| plan.whole(it) == piece);
        divide_into_blocks(plan, &trail, cx.settings.spacing_metres())?;
    }
    Some(())
}

#[derive(Default)]
pub(super) struct Track {
    from: Option<Mercator>,
}

impl Track {
    fn ends(&self, cx: &ToolContext<'_>) -> Option<[End; 2]> {
        let from = self.from.filter(|&from| cx.has_left(from))?;
        let settled = |spot: Spot, towards| {
            let platform =
                cx.settings.is_double.then(|| platform_of_sketch(cx.site, spot, towards));
            platform.flatten().unwrap_or(spot)
        };
        let start = cx.site.spot(from, EXACT).map(|spot| settled(spot, cx.pointer.at));
        let from = start.map_or(from, |spot| spot.at);
        let end = cx.cutting_spot().map(|spot| settled(spot, from));
        let mut to = end.map_or(cx.pointer.at, |spot| spot.at);
        if let Some(start) = start.filter(|_| end.is_none() && !cx.pointer.is_shifted) {
            let (ahead, right) = start.heading.offset(from, to);
            if right.abs() < cx.pointer.reach {
                to = start.heading.step(from, ahead, 0.0);
            }
        }
        let chord = Heading::between(from, to);
        let (leaving, arriving) = match [start, end].map(|it| Some(it?.heading.along(chord))) {
            [Some(leaving), Some(arriving)] => (leaving, arriving),
            [Some(leaving), None] => (leaving, leaving.mirrored(chord)),
            [None, Some(arriving)] => (arriving.mirrored(chord), arriving),
            [None, None] => (chord, chord),
        };
        let is_on_itself = start.zip(end).is_some_and(|(start, end)| start.piece == end.piece);
        (!is_on_itself && metres(from, to) > EXACT).then_some([
            End { at: from, heading: leaving, spot: start },
            End { at: to, heading: arriving, spot: end },
        ])
    }
}

impl Tool for Track {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press && self.from.is_none() {
            self.from = Some(cx.cutting_spot().map_or(cx.pointer.at, |spot| spot.at));
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let ends = self.ends(cx)?;
        plan.sequel = ends[1].spot.is_none().then_some(ends[1].at);
        let pair = cx.settings.is_double.then(|| pair(cx.site, ends));
        let tracks = pair.as_ref().map_or(std::slice::from_ref(&ends), |pair| &pair[..]);
        let pieces = tracks.iter().map(|&ends| join(plan, ends, cx.settings));
        let pieces: Vec<_> = pieces.collect::<Option<_>>()?;
        for &piece in &pieces {
            let trail = Trail::of(plan.site(), DirectedTrack::forward(piece))?;
            ramps::connect(plan, &trail, cx.settings.depth)?;
        }
        for piece in plan.laid.clone() {
            divide(plan, piece, cx.land);
        }
        // Signals come last, so that a bridge or a tunnel does not follow the ground at each.
        cx.land.settle(plan);
        let signalled = pair.filter(|_| cx.settings.lays_signals);
        signalled.map_or(Some(()), |pair| signal(plan, cx, pair, &pieces))
    }

    fn confirmed(&mut self, sequel: Option<Mercator>) {
        self.from = sequel;
    }

    fn is_busy(&self) -> bool {
        self.from.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        cx.mark_start(self.from, sketch);
    }

    fn hint(&self) -> &'static str {
        match self.from {
            None => {
                "Click where the track starts: on open ground, or on track to extend or branch."
            }
            Some(_) => "Click where it ends, and go on from there. Esc or a right click stops.",
        }
    }
}

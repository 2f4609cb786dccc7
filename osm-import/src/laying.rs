//! Nodes and pieces for the lines between a map's junctions.

use std::collections::{BTreeMap, BTreeSet};

use authoring::earth::Course;
use authoring::track::{Mark, Track};
use sim_deterministic::Key;
use sim_deterministic::design::{Joint, Piece, Side, Survey, TrackMode, Usage};
use sim_deterministic::units::{KmPerHour, Millimetres};

use crate::extract::Extract;
use crate::fitting::{Knot, Polyline};
use crate::graph::{Arm, Graph};
use crate::junctions::{self, Junction};
use crate::tags::{NodeTags, TrackTags};

/// A bend is measured over a piece and this many metres beyond each end, since nodes are rough.
const BASELINE: f64 = 20.0;
/// The sideways acceleration that the simulation allows in a curve, in m/s².
const SIDEWAYS: f64 = 1.3;

/// For each piece that stands for several tracks, how many, and its way.
pub(crate) type Several = BTreeMap<Key<Piece>, (u8, i64)>;

/// The limit of straight track for which the map gives none.
fn usual_limit(tags: TrackTags) -> u16 {
    let line = match tags.survey.0 {
        TrackMode::Rail if tags.is_high_speed => 300,
        TrackMode::Rail => 160,
        TrackMode::Subway | TrackMode::LightRail | TrackMode::NarrowGauge | TrackMode::Monorail => {
            90
        }
        TrackMode::Tram => 60,
        TrackMode::Funicular => 40,
    };
    line.min(match tags.survey.1 {
        Usage::Running => line,
        Usage::Crossover | Usage::Siding => 60,
        Usage::Spur | Usage::Yard => 40,
    })
}

struct Laying<'a> {
    graph: &'a Graph,
    /// By vertex.
    junctions: Vec<Vec<Junction>>,
    track: Track,
    several: Several,
    /// The ways whose speed is listed as inferred.
    listed: BTreeSet<i64>,
}

impl Laying<'_> {
    /// The vertex that an arm leaves, its junction there, and its side of that.
    fn place(&self, arm: Arm) -> (usize, usize, usize) {
        let vertex = self.graph.far(arm.reversed());
        let mut sides =
            (0..self.junctions[vertex].len()).flat_map(|it| [(vertex, it, 0), (vertex, it, 1)]);
        let has_arm = |&(_, it, side): &(_, usize, usize)| {
            self.junctions[vertex][it].sides[side].contains(&arm)
        };
        sides.find(has_arm).expect("every arm is in a junction")
    }

    /// The arm that follows one on plain line.
    fn after(&self, arm: Arm) -> Option<Arm> {
        let (vertex, junction, side) = self.place(arm.reversed());
        let junction = Some(&self.junctions[vertex][junction]).filter(|it| it.is_plain())?;
        Some(junction.sides[1 - side][0])
    }

    /// Builds the node that an arm leaves, and gives its side and direction there.
    fn leaving(&mut self, arm: Arm) -> (Joint, Mark) {
        let (vertex, junction, side) = self.place(arm);
        let at = &self.graph.vertices[vertex];
        let mark = Mark { at: at.at, direction: self.junctions[vertex][junction].direction };
        let node =
            self.track.add_node(&format!("osm node {} {junction}", at.id), mark, Millimetres(0));
        (Joint { node, side: [Side::Front, Side::Back][side] }, mark.reversed_if(side == 1))
    }

    fn piece(&mut self, line: &Polyline, arm: Arm, [(start, from), (end, to)]: [(Joint, Knot); 2]) {
        let (tags, segment) = (self.graph.tags(arm), self.graph.segments[arm.segment]);
        let limit = tags.limit.unwrap_or_else(|| {
            let radius = line.radius(from.metres - BASELINE, to.metres + BASELINE);
            let curve = (3.6 * libm::sqrt(SIDEWAYS * radius)) as u16;
            KmPerHour((curve / 5 * 5).clamp(15, usual_limit(tags)))
        });
        if tags.limit.is_none() && self.listed.insert(segment.way) {
            let why = format!(
                "way {} has no maxspeed: {} km/h, or less in curves",
                segment.way,
                usual_limit(tags)
            );
            self.track.infer("speed", why, from.mark.at, 0.0);
        }
        let survey = Survey {
            mode: tags.survey.0,
            usage: tags.survey.1,
            direction: tags.direction,
            gauge: tags.gauge,
            is_inferred: segment.is_gap,
            is_limit_inferred: tags.limit.is_none(),
        };
        let key = Key::derived(&format!(
            "osm way {} {} {} {}",
            segment.way,
            start.node,
            end.node,
            self.graph.vertices[self.graph.far(arm)].id
        ));
        let piece =
            Piece { depth: tags.depth, survey: Some(survey), ..Piece::new([start, end], limit) };
        self.track.pieces.insert(key, piece);
        self.several.extend((tags.tracks > 1).then_some((key, (tags.tracks, segment.way))));
    }

    /// Lays plain line, with a node wherever its tags change or its curve needs one.
    fn line(&mut self, arms: &[Arm]) {
        let graph = self.graph;
        let vertices =
            [graph.far(arms[0].reversed())].into_iter().chain(arms.iter().map(|&it| graph.far(it)));
        let line =
            Polyline::of(Course::through(vertices.map(|it| graph.vertices[it].at).collect()));
        let build = |arm: &Arm| (graph.tags(*arm), graph.segments[arm.segment].is_gap);
        let mut first = 0;
        for part in arms.chunk_by(|one, next| build(one) == build(next)) {
            let last = first + part.len();
            let [(start, from), (end, to)] =
                [part[0], part[part.len() - 1].reversed()].map(|it| self.leaving(it));
            let ends = [
                Knot { mark: from, ..line.knot(first) },
                Knot { mark: to.reversed_if(true), ..line.knot(last) },
            ];
            let mut before = (start, ends[0]);
            for knot in line.fit(ends) {
                let arm = arms[knot.point];
                let [behind, ahead] =
                    [arm.reversed(), arm].map(|it| graph.vertices[graph.far(it)].id);
                let along = knot.metres - line.course.chainage()[knot.point];
                let id = format!("osm node {behind} towards {ahead} {along:.1}");
                let node = self.track.add_node(&id, knot.mark, Millimetres(0));
                self.piece(
                    &line,
                    arms[before.1.point],
                    [before, (Joint { node, side: Side::Back }, knot)],
                );
                before = (Joint { node, side: Side::Front }, knot);
            }
            if before.1.mark.at.metres_to(to.at) >= 0.6 {
                self.piece(&line, arms[before.1.point], [before, (end, ends[1])]);
            }
            first = last;
        }
    }
}

pub(crate) fn lay(graph: &Graph, extract: &Extract) -> (Track, Several) {
    let tags = |vertex: usize| extract.features.get(&graph.vertices[vertex].id).map(|it| &it.0);
    let junctions =
        (0..graph.vertices.len()).map(|it| junctions::at(graph, it, tags(it))).collect();
    let (track, several, listed) = Default::default();
    let mut laying = Laying { graph, junctions, track, several, listed };
    let mut is_laid = vec![false; graph.segments.len()];
    for segment in 0..graph.segments.len() {
        if is_laid[segment] {
            continue;
        }
        let mut first = Arm { segment, end: 0 };
        while let Some(before) = laying.after(first.reversed()).filter(|it| it.segment != segment) {
            first = before.reversed();
        }
        let arms = std::iter::successors(Some(first), |&arm| laying.after(arm));
        let arms: Vec<Arm> =
            arms.take_while(|arm| !std::mem::replace(&mut is_laid[arm.segment], true)).collect();
        laying.line(&arms);
    }
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let why = match tags(index) {
            _ if !laying.junctions[index].iter().any(Junction::is_slip) => continue,
            Some(NodeTags::Switch { is_single_slip: false }) => continue,
            Some(NodeTags::Switch { .. }) => {
                "is a single slip, and the map does not say for which side"
            }
            _ => {
                "is tagged neither as a switch nor as a crossing, and its lines meet at a slip's angle"
            }
        };
        laying.track.infer("double slip", format!("node {} {why}", vertex.id), vertex.at, 0.0);
    }
    for [one, other] in graph.gaps.iter().map(|ends| ends.map(|end| &graph.vertices[end])) {
        if one.arms.is_empty() && other.arms.is_empty() {
            continue;
        }
        let why = format!("the track ends at node {} and goes on at node {}", one.id, other.id);
        // Nodes within a metre were made one, which adds no track.
        let metres = Some(one.at.metres_to(other.at)).filter(|&metres| metres >= 1.0);
        laying.track.infer("closed gap", why, one.at, metres.unwrap_or(0.0));
    }
    (laying.track, laying.several)
}

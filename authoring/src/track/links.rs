//! Track as plain line between junctions.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{DirectedTrack, Joint, Piece, Platform};

use super::nearby::Index;
use super::{Mark, Track};
use crate::earth::LatLon;

/// A link and a direction along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Way {
    /// The link.
    pub link: usize,
    /// From its end to its start.
    pub backward: bool,
}

/// Part of a link, as a train runs over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The link and the direction.
    pub way: Way,
    /// The metres from the link's start to the nearer end of the part and to the farther, whichever
    /// the direction.
    pub range: [f64; 2],
}

/// One piece of a link.
#[derive(Clone, Copy)]
pub struct Step {
    /// The piece, facing the link's end.
    pub way: DirectedTrack,
    /// The metres from the link's start to each of its ends.
    pub range: [f64; 2],
}

/// The pieces from one junction or dead end to the next.
pub struct Link {
    /// In order. There is at least one.
    pub steps: Vec<Step>,
    /// The ways that lead on from it, running forward and backward.
    onward: [Vec<Way>; 2],
}

/// The links of a [`Track`]. Cutting a piece keeps them true, and adding one does not.
pub struct Links {
    pub(super) links: Vec<Link>,
    pub(super) index: Index,
}

impl Way {
    /// Both directions of a link.
    pub fn both(link: usize) -> [Self; 2] {
        [false, true].map(|backward| Self { link, backward })
    }

    /// The other direction.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { backward: !self.backward, ..self }
    }

    /// Its place in a table of all ways.
    pub fn index(self) -> usize {
        2 * self.link + usize::from(self.backward)
    }

    /// What a metre of travel adds to the distance from the link's start.
    pub fn sign(self) -> f64 {
        if self.backward { -1.0 } else { 1.0 }
    }
}

impl Span {
    /// The part between two places, in either order.
    pub fn between(way: Way, one: f64, other: f64) -> Self {
        Self { way, range: [one.min(other), one.max(other)] }
    }

    /// Where a train comes onto it.
    pub fn start(self) -> f64 {
        self.range[usize::from(self.way.backward)]
    }

    /// Where a train leaves it.
    pub fn end(self) -> f64 {
        self.range[usize::from(!self.way.backward)]
    }

    /// Halfway along it.
    pub fn middle(self) -> f64 {
        self.range[0].midpoint(self.range[1])
    }

    /// Its length.
    pub fn metres(self) -> f64 {
        self.range[1] - self.range[0]
    }

    /// The other direction.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { way: self.way.reversed(), ..self }
    }

    /// The metres that it shares with a range of its link, or less than none if there is a gap.
    pub fn overlap(self, [from, to]: [f64; 2]) -> f64 {
        self.range[1].min(to) - self.range[0].max(from)
    }
}

impl Link {
    /// Its length.
    pub fn metres(&self) -> f64 {
        self.steps[self.steps.len() - 1].range[1]
    }

    /// The place of the step that is so far along.
    pub(super) fn step_at(&self, metres: f64) -> usize {
        self.steps.partition_point(|step| step.range[1] <= metres).min(self.steps.len() - 1)
    }

    /// How many steps lie before the node that is nearest to a place.
    pub(super) fn node_near(&self, metres: f64) -> usize {
        let step = self.step_at(metres);
        let [from, to] = self.steps[step].range;
        step + usize::from(metres - from > to - metres)
    }
}

impl std::ops::Index<usize> for Links {
    type Output = Link;

    fn index(&self, link: usize) -> &Link {
        &self.links[link]
    }
}

impl Track {
    /// The side by which a train leaves the first node of a piece.
    pub(super) fn entry(&self, way: DirectedTrack) -> Joint {
        self.pieces[&way.piece].ends[usize::from(way.backward)]
    }

    /// The side by which it goes on from the last.
    pub(super) fn exit(&self, way: DirectedTrack) -> Joint {
        let end = self.entry(way.reversed());
        Joint { side: end.side.opposite(), ..end }
    }
}

impl Links {
    /// The links of some track, in an order that depends only on its keys.
    pub fn of(track: &Track) -> Self {
        let mut leaving: BTreeMap<Joint, Vec<DirectedTrack>> = BTreeMap::new();
        for (&piece, record) in &track.pieces {
            for (end, backward) in record.ends.into_iter().zip([false, true]) {
                leaving.entry(end).or_default().push(DirectedTrack { piece, backward });
            }
        }
        let after = |way| leaving.get(&track.exit(way)).map_or(&[][..], Vec::as_slice);
        let plain = |way: DirectedTrack| match after(way) {
            &[next] if after(next.reversed()).len() == 1 => Some(next),
            _ => None,
        };
        let (mut links, mut lines, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for &piece in track.pieces.keys() {
            if seen.contains(&piece) {
                continue;
            }
            let mut first = DirectedTrack::forward(piece);
            while let Some(before) = plain(first.reversed()).filter(|it| it.piece != piece) {
                first = before.reversed();
            }
            let (mut steps, mut metres) = (Vec::new(), 0.0);
            let ways = std::iter::successors(Some(first), |&way| plain(way));
            for way in ways.take_while(|way| seen.insert(way.piece)) {
                let course = track.curve(&track.pieces[&way.piece]).course();
                let range = [metres, metres + course.metres()];
                let along = |it: f64| if way.backward { range[1] - it } else { range[0] + it };
                let ends = course.points().array_windows().zip(course.chainage().array_windows());
                lines.extend(ends.map(|(&ends, &metres)| (links.len(), ends, metres.map(along))));
                steps.push(Step { way, range });
                metres = range[1];
            }
            links.push(Link { steps, onward: Default::default() });
        }
        let ends =
            |link: &Link| [link.steps[link.steps.len() - 1].way, link.steps[0].way.reversed()];
        let mut begun_by = BTreeMap::new();
        for (index, link) in links.iter().enumerate() {
            for (way, last) in Way::both(index).into_iter().zip(ends(link)) {
                begun_by.insert(last.reversed(), way.reversed());
            }
        }
        for link in &mut links {
            link.onward =
                ends(link).map(|last| after(last).iter().map(|it| begun_by[it]).collect());
        }
        Self { links, index: Index::of(lines) }
    }

    /// The number of each link.
    pub fn numbers(&self) -> std::ops::Range<usize> {
        0..self.links.len()
    }

    /// The length of them all.
    pub fn metres(&self) -> f64 {
        self.links.iter().map(Link::metres).sum()
    }

    /// The ways that lead on from one.
    pub fn after(&self, way: Way) -> &[Way] {
        &self.links[way.link].onward[usize::from(way.backward)]
    }

    /// All of a way.
    pub fn whole(&self, way: Way) -> Span {
        Span { way, range: [0.0, self[way.link].metres()] }
    }

    /// The record of the piece at a place.
    pub fn piece_at<'a>(&self, track: &'a Track, link: usize, metres: f64) -> &'a Piece {
        &track.pieces[&self[link].steps[self[link].step_at(metres)].way.piece]
    }

    /// The point at a place, and the direction of a way there.
    pub fn mark(&self, track: &Track, way: Way, metres: f64) -> Mark {
        let Step { way: piece, range: [from, to] } =
            self[way.link].steps[self[way.link].step_at(metres)];
        let share = ((metres - from) / (to - from)).clamp(0.0, 1.0);
        let share = if piece.backward { 1.0 - share } else { share };
        let mark = track.curve(&track.pieces[&piece.piece]).along(share);
        mark.reversed_if(piece.backward != way.backward)
    }

    /// The point at a place.
    pub fn point(&self, track: &Track, link: usize, metres: f64) -> LatLon {
        self.mark(track, Way { link, backward: false }, metres).at
    }

    /// The pieces between the nodes that are nearest to the ends of a span, in its order.
    pub fn pieces(&self, span: Span) -> Vec<DirectedTrack> {
        let link = &self[span.way.link];
        let [from, to] = span.range.map(|metres| link.node_near(metres));
        let ways = link.steps[from..to].iter().map(|step| step.way);
        match span.way.backward {
            true => ways.rev().map(DirectedTrack::reversed).collect(),
            false => ways.collect(),
        }
    }

    /// The steps that a span runs over, wholly or in part.
    pub fn steps(&self, span: Span) -> &[Step] {
        let link = &self[span.way.link];
        &link.steps[link.step_at(span.range[0])..=link.step_at(span.range[1])]
    }

    /// The first piece of a way.
    pub fn first_piece(&self, way: Way) -> Key<Piece> {
        let steps = &self[way.link].steps;
        steps[if way.backward { steps.len() - 1 } else { 0 }].way.piece
    }

    /// The side by which a way leaves the node that is nearest to a place.
    pub fn joint(&self, track: &Track, way: Way, metres: f64) -> Joint {
        let (steps, before) = (&self[way.link].steps, self[way.link].node_near(metres));
        let forward = match steps.get(before) {
            Some(step) => track.entry(step.way),
            None => track.exit(steps[before - 1].way),
        };
        Joint { side: if way.backward { forward.side.opposite() } else { forward.side }, ..forward }
    }

    /// The place of each node of a link, in order.
    pub fn nodes(&self, link: usize) -> impl Iterator<Item = f64> {
        [0.0].into_iter().chain(self[link].steps.iter().map(|step| step.range[1]))
    }

    /// The platforms on a link in order, each with the range that it has there.
    pub fn platforms(&self, track: &Track, link: usize) -> Vec<(Key<Platform>, [f64; 2])> {
        let of = |step: &Step| track.platform_on(step.way.piece);
        let stretch = |steps: &[Step]| {
            Some((of(&steps[0])?, [steps[0].range[0], steps[steps.len() - 1].range[1]]))
        };
        self[link].steps.chunk_by(|one, next| of(one) == of(next)).filter_map(stretch).collect()
    }
}

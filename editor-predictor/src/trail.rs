//! Following plain line from piece to piece, and measuring and cutting along it.

use std::ops::Range;

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{DirectedTrack, Joint, Node, Piece, Platform};

use crate::design_view::{DesignView, Spot};
use crate::geometry::{Curve, Heading, metres};
use crate::plan::Plan;

/// No trail is followed over more pieces than this.
const MOST_LEGS: usize = 500;

/// The other side of the same node.
pub(crate) fn across(joint: Joint) -> Joint {
    Joint { side: joint.side.opposite(), ..joint }
}

/// A piece in the direction in which it is followed.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub(crate) way: DirectedTrack,
    pub(crate) ends: [Joint; 2],
    pub(crate) metres: f64,
    curve: Curve,
}

impl Leg {
    fn of(site: DesignView<'_>, way: DirectedTrack) -> Option<Self> {
        let (ends, curve) = (site.get(way.piece)?.ends, site.curve(way.piece)?);
        let leg =
            Self { way: DirectedTrack::forward(way.piece), ends, metres: curve.metres(), curve };
        Some(if way.backward { leg.reversed() } else { leg })
    }

    fn reversed(mut self) -> Self {
        self.ends.reverse();
        self.curve.0.reverse();
        Self { way: self.way.reversed(), ..self }
    }
}

/// Why a trail goes no further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    /// It is as long as was asked.
    Far,
    /// The track ends.
    Buffers,
    /// Other track joins or leaves.
    Points,
    /// The next piece is not of the kind that was asked for.
    Other,
}

/// One piece or more in a row. Places on it are metres from its start.
#[derive(Clone)]
pub(crate) struct Trail(Vec<Leg>);

/// The ways that lead on from one side of a node.
pub(crate) fn ways_from(site: DesignView<'_>, joint: Joint) -> Vec<DirectedTrack> {
    let way = |(piece, record): (_, &Piece)| {
        Some(DirectedTrack {
            piece,
            backward: record.ends.iter().position(|&it| it == joint)? == 1,
        })
    };
    site.users::<Piece>(joint.node).into_iter().filter_map(way).collect()
}

impl Trail {
    pub(crate) fn of(site: DesignView<'_>, way: DirectedTrack) -> Option<Self> {
        Some(Self(vec![Leg::of(site, way)?]))
    }

    pub(crate) fn of_platform(site: DesignView<'_>, platform: &Platform) -> Option<Self> {
        platform.track.iter().map(|&way| Leg::of(site, way)).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn legs(&self) -> &[Leg] {
        &self.0
    }

    pub(crate) fn first(&self) -> Leg {
        self.0[0]
    }

    pub(crate) fn last(&self) -> Leg {
        self.0[self.0.len() - 1]
    }

    pub(crate) fn ways(&self) -> Vec<DirectedTrack> {
        self.0.iter().map(|leg| leg.way).collect()
    }

    pub(crate) fn has(&self, piece: Key<Piece>) -> bool {
        self.0.iter().any(|leg| leg.way.piece == piece)
    }

    pub(crate) fn metres(&self) -> f64 {
        self.0.iter().map(|leg| leg.metres).sum()
    }

    /// Each node with its place, as the side by which a train that follows the trail leaves it.
    pub(crate) fn joints(&self) -> Vec<(f64, Joint)> {
        let mut joints = vec![(0.0, self.first().ends[0])];
        for leg in &self.0 {
            joints.push((joints[joints.len() - 1].0 + leg.metres, across(leg.ends[1])));
        }
        joints
    }

    pub(crate) fn reversed(&self) -> Self {
        Self(self.0.iter().rev().map(|leg| leg.reversed()).collect())
    }

    /// This or its reverse, whichever runs about the given way near a place.
    pub(crate) fn towards(self, heading: Heading, near: Mercator) -> Self {
        let own = self.place(self.along(near)).1;
        if own.along(heading) == own { self } else { self.reversed() }
    }

    /// Goes on over pieces that `accepts` allows, until it is so much longer.
    pub(crate) fn extend(
        &mut self,
        site: DesignView<'_>,
        mut more: f64,
        accepts: impl Fn(Key<Piece>) -> bool,
    ) -> Limit {
        while more > 0.0 && self.0.len() < MOST_LEGS {
            let end = self.last().ends[1];
            let next = match (&ways_from(site, across(end))[..], ways_from(site, end).len()) {
                ([], _) => return Limit::Buffers,
                (&[next], 1) => next,
                _ => return Limit::Points,
            };
            let leg = Leg::of(site, next).filter(|_| accepts(next.piece) && !self.has(next.piece));
            let Some(leg) = leg else { return Limit::Other };
            more -= leg.metres;
            self.0.push(leg);
        }
        Limit::Far
    }

    /// The same at both ends.
    pub(crate) fn widened(
        &self,
        site: DesignView<'_>,
        more: f64,
        accepts: impl Fn(Key<Piece>) -> bool,
    ) -> Self {
        (0..2).fold(self.clone(), |trail, _| {
            let mut trail = trail.reversed();
            trail.extend(site, more, &accepts);
            trail
        })
    }

    /// The place on it that is nearest to a point.
    pub(crate) fn along(&self, point: Mercator) -> f64 {
        let nearest = |(leg, (start, _)): (&Leg, (f64, Joint))| {
            let share = leg.curve.nearest(point);
            (metres(point, leg.curve.point(share)), start + leg.curve.part(0.0..share).metres())
        };
        let all = self.0.iter().zip(self.joints()).map(nearest);
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |it| it.1)
    }

    /// So many metres of it around a place, moved along to fit, or as much as there is.
    pub(crate) fn centred(&self, middle: f64, length: f64) -> Range<f64> {
        let start = (middle - length / 2.0).min(self.metres() - length).max(0.0);
        start..self.metres().min(start + length)
    }

    /// The leg at a place, and how far along that it is.
    fn leg_at(&self, mut along: f64) -> (Leg, f64) {
        for &leg in &self.0[..self.0.len() - 1] {
            if along <= leg.metres {
                return (leg, along.max(0.0));
            }
            along -= leg.metres;
        }
        (self.last(), along.clamp(0.0, self.last().metres))
    }

    /// Where a place is, and which way the trail runs there.
    pub(crate) fn place(&self, along: f64) -> (Mercator, Heading) {
        let (Leg { curve, metres, .. }, along) = self.leg_at(along);
        let share = curve.ruler()(along / metres);
        (curve.point(share), curve.heading(share))
    }

    /// Cuts the track at a place, or takes a node within `snap` metres. It gives the side by which
    /// a train that follows the trail leaves that node.
    pub(crate) fn cut(&self, plan: &mut Plan<'_>, along: f64, snap: f64) -> Option<Joint> {
        let gap = |joint: &(f64, Joint)| (joint.0 - along.clamp(0.0, self.metres())).abs();
        let nearest = self.joints().into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        if gap(&nearest) <= snap {
            return Some(nearest.1);
        }
        let ((at, heading), piece) = (self.place(along), self.leg_at(along).0.way.piece);
        let node = plan.cut(Spot { piece, node: None, at, heading })?;
        plan.site().joint(node, heading)
    }

    /// Cuts at both ends of a stretch, and gives what lies between.
    pub(crate) fn cut_out(&self, plan: &mut Plan<'_>, part: Range<f64>, snap: f64) -> Option<Self> {
        let (from, to) = (self.cut(plan, part.start, snap)?, self.cut(plan, part.end, snap)?);
        (from.node != to.node).then_some(())?;
        let wholes: Vec<_> = self.0.iter().map(|leg| plan.whole(leg.way.piece)).collect();
        let (site, mut legs, mut next) = (plan.site(), Vec::new(), from);
        while next.node != to.node && legs.len() < MOST_LEGS {
            let mut ways = ways_from(site, next).into_iter();
            let leg = Leg::of(site, ways.find(|way| wholes.contains(&plan.whole(way.piece)))?)?;
            next = across(leg.ends[1]);
            legs.push(leg);
        }
        (next.node == to.node).then_some(Self(legs))
    }

    pub(crate) fn end_nodes(&self) -> [Key<Node>; 2] {
        [self.first().ends[0].node, self.last().ends[1].node]
    }
}

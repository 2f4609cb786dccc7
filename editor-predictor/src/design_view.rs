//! The design as this player sees it: the real one, under the edits in flight and in progress.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{
    Joint, Kind, Node, Object, ObjectId, Piece, Platform, Record, Side, Signal, SignalKind, Station,
};

use crate::IndexedWorld;
use crate::changes::Changes;
use crate::geometry::{Bounds, Curve, Heading, around, metres, on_map};

/// The closest and the furthest that two tracks can be and count as a pair, in metres.
const PAIR: std::ops::Range<f64> = 2.5..13.0;

/// From far above, the pointer covers a whole city, and trying all of its track would be slow.
const WIDEST_REACH_METRES: f64 = 300.0;

#[derive(Clone, Copy)]
pub(crate) struct DesignView<'a> {
    pub(crate) survey: &'a IndexedWorld,
    /// From the top down.
    layers: [Option<&'a Changes>; 2],
}

/// A place on the track.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) piece: Key<Piece>,
    /// The piece's end, if it is there.
    pub(crate) node: Option<Key<Node>>,
    pub(crate) at: Mercator,
    /// From the piece's start towards its end.
    pub(crate) heading: Heading,
}

impl<'a> DesignView<'a> {
    pub(crate) fn new(survey: &'a IndexedWorld, flying: &'a Changes) -> Self {
        Self { survey, layers: [None, Some(flying)] }
    }

    pub(crate) fn prices(self) -> sim_deterministic::design::Prices {
        *self.survey.world().design().prices()
    }

    pub(crate) fn under(self, changes: &'a Changes) -> Self {
        Self { layers: [Some(changes), self.layers[1]], ..self }
    }

    fn changed(self, id: ObjectId) -> Option<&'a Option<Object>> {
        self.layers.iter().flatten().find_map(|layer| layer.objects.get(&id))
    }

    pub(crate) fn get<T: Record>(self, key: Key<T>) -> Option<&'a T> {
        match self.changed(key.into()) {
            Some(object) => object.as_ref()?.record(),
            None => self.survey.world().design().get(key),
        }
    }

    pub(crate) fn object(self, id: ObjectId) -> Option<Object> {
        self.changed(id).cloned().unwrap_or_else(|| self.survey.world().design().object(id))
    }

    /// About how many there are of a kind, for numbering a new one.
    pub(crate) fn count(self, kind: Kind) -> usize {
        let design = self.survey.world().design();
        let ids = self.layers.iter().flatten().flat_map(|layer| layer.objects.keys());
        design.count(kind)
            + ids.filter(|it| it.kind() == kind && design.object(**it).is_none()).count()
    }

    /// What refers to track or to something on it, in order of id.
    pub(crate) fn referrers(self, id: ObjectId) -> Vec<ObjectId> {
        let mut found: Vec<_> = self.survey.referrers(id).collect();
        for layer in self.layers.iter().rev().flatten() {
            found.retain(|source| !layer.objects.contains_key(source));
            found.extend(layer.referrers(id));
        }
        found.sort_unstable();
        found
    }

    /// Those of one kind that refer to an object.
    pub(crate) fn users<T: Record>(self, id: impl Into<ObjectId>) -> Vec<(Key<T>, &'a T)> {
        let keys = self.referrers(id.into()).into_iter().filter_map(ObjectId::key);
        keys.filter_map(|key| Some((key, self.get(key)?))).collect()
    }

    pub(crate) fn is_platform(self, piece: Key<Piece>) -> bool {
        !self.users::<Platform>(piece).is_empty()
    }

    pub(crate) fn platform_on(self, piece: Key<Piece>) -> Option<(Key<Platform>, &'a Platform)> {
        self.users::<Platform>(piece).first().copied()
    }

    /// Whether a piece is no platform, and is on the level of another.
    pub(crate) fn is_plain_like(self, piece: Key<Piece>, other: Key<Piece>) -> bool {
        let depth = |key| self.get::<Piece>(key).map(|it| it.depth);
        depth(piece) == depth(other) && !self.is_platform(piece)
    }

    /// The signal that can stop a train from leaving a node by one side.
    pub(crate) fn stop_signal(self, joint: Joint) -> Option<(Key<Signal>, &'a Signal)> {
        let mut signals = self.users::<Signal>(joint.node).into_iter();
        signals.find(|(_, it)| it.guards == joint && !matches!(it.kind, SignalKind::Speed { .. }))
    }

    /// Whether a station, a depot or a waypoint has a name, or had before the pending edits.
    pub(crate) fn has_name(self, kind: Kind, name: &str) -> bool {
        let mut new = self.layers.iter().flatten().flat_map(|it| it.objects.values().flatten());
        self.survey.has_name(kind, name)
            || new.any(|it| it.id().kind() == kind && it.name() == Some(name))
    }

    /// In metres.
    pub(crate) fn height(self, node: Key<Node>) -> Option<f64> {
        Some(f64::from(self.get(node)?.height.0) / 1000.0)
    }

    pub(crate) fn place(self, node: Key<Node>) -> Option<Mercator> {
        Some(on_map(self.get(node)?.position))
    }

    /// The direction in which track leaves a joint.
    pub(crate) fn leaving(self, joint: Joint) -> Option<Heading> {
        let front = Heading::of(self.get(joint.node)?.bearing);
        Some(if joint.side == Side::Front { front } else { front.reversed() })
    }

    /// The side of a node by which track leaves in about this direction.
    pub(crate) fn joint(self, node: Key<Node>, towards: Heading) -> Option<Joint> {
        let front = Heading::of(self.get(node)?.bearing);
        Some(Joint {
            node,
            side: if front.along(towards) == front { Side::Front } else { Side::Back },
        })
    }

    pub(crate) fn curve(self, piece: Key<Piece>) -> Option<Curve> {
        Curve::of(self.get(piece)?, |node| self.get(node))
    }

    /// The pieces and stations that may be in a region, and some that are not.
    fn candidates(self, region: Bounds) -> Vec<ObjectId> {
        let mut found = self.survey.within(region);
        for &id in self.layers.iter().flatten().flat_map(|layer| layer.objects.keys()) {
            match id.kind() {
                Kind::Node => found.extend(self.referrers(id)),
                Kind::Company
                | Kind::Piece
                | Kind::Signal
                | Kind::Station
                | Kind::Walk
                | Kind::Platform
                | Kind::Depot
                | Kind::Stock
                | Kind::Line
                | Kind::Run
                | Kind::Train
                | Kind::Transfer
                | Kind::Coupling => found.push(id),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The pieces whose boxes meet a region, in key order.
    pub(crate) fn pieces(self, region: Bounds) -> Vec<(Key<Piece>, Curve)> {
        let keys = self.candidates(region).into_iter().filter_map(ObjectId::key);
        let curves = keys.filter_map(|key| Some((key, self.curve(key)?)));
        curves.filter(|(_, curve)| curve.bounds().meets(region)).collect()
    }

    /// The stations that may be in a region, in key order.
    pub(crate) fn stations(
        self,
        region: Bounds,
    ) -> impl Iterator<Item = (Key<Station>, &'a Station)> {
        let keys = self.candidates(region).into_iter().filter_map(ObjectId::key);
        keys.filter_map(move |key| Some((key, self.get(key)?)))
    }

    /// The nearest station within so many metres.
    pub(crate) fn station_near(self, place: Mercator, reach: f64) -> Option<Key<Station>> {
        let stations = self.stations(around(place, reach));
        let gaps = stations.map(|(key, it)| (metres(place, on_map(it.position)), key));
        Some(gaps.filter(|(gap, _)| *gap <= reach).min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// The point of a piece that is nearest to a place, or an end within `snap` metres of that.
    pub(crate) fn spot_on(self, piece: Key<Piece>, place: Mercator, snap: f64) -> Option<Spot> {
        let (curve, ends) = (self.curve(piece)?, self.get(piece)?.ends);
        let share = curve.nearest(place);
        let end = usize::from(share > 0.5);
        let is_at_end = metres(curve.point(share), curve.0[3 * end]) <= snap;
        let share = if is_at_end { end as f64 } else { share };
        let node = is_at_end.then_some(ends[end].node);
        Some(Spot { piece, node, at: curve.point(share), heading: curve.heading(share) })
    }

    /// The nearest point of each piece within so many metres, the nearest first.
    fn spots(self, place: Mercator, reach: f64) -> Vec<Spot> {
        let pieces = self.pieces(around(place, reach)).into_iter();
        let mut spots: Vec<_> =
            pieces.filter_map(|(key, _)| self.spot_on(key, place, 0.01)).collect();
        spots.retain(|spot| metres(place, spot.at) <= reach);
        spots.sort_by(|a, b| metres(place, a.at).total_cmp(&metres(place, b.at)));
        spots
    }

    /// The nearest track within so many metres, at a node if there is one as near as that.
    pub(crate) fn spot(self, place: Mercator, reach: f64) -> Option<Spot> {
        let reach = reach.min(WIDEST_REACH_METRES);
        self.spot_on(self.spots(place, reach).first()?.piece, place, reach.max(1.0))
    }

    /// Moves a spot off a platform, to its nearer end, so that no cut shortens it.
    pub(crate) fn off_platform(self, spot: Spot) -> Spot {
        let platform = self.platform_on(spot.piece).filter(|_| spot.node.is_none());
        platform.and_then(|(_, it)| self.platform_end(it, spot.at)).unwrap_or(spot)
    }

    /// The end of a platform that is nearer to a place.
    pub(crate) fn platform_end(self, platform: &Platform, place: Mercator) -> Option<Spot> {
        let ways = [platform.track.first()?.reversed(), *platform.track.last()?];
        let ends = ways.into_iter().filter_map(|way| {
            let node = self.get(way.piece)?.ends[usize::from(!way.backward)].node;
            self.spot_on(way.piece, self.place(node)?, f64::INFINITY)
        });
        ends.min_by(|a, b| metres(place, a.at).total_cmp(&metres(place, b.at)))
    }

    /// Whether track ends at a spot.
    pub(crate) fn is_dead_end(self, spot: Spot) -> bool {
        spot.node.is_some_and(|node| self.users::<Piece>(node).len() == 1)
    }

    /// The same place on the nearest track that runs beside a spot's.
    pub(crate) fn twin(self, spot: Spot) -> Option<Spot> {
        self.alongside(spot).first().copied()
    }

    /// The same place on each track that runs beside a spot's, the nearest first.
    pub(crate) fn alongside(self, spot: Spot) -> Vec<Spot> {
        let depth = |spot: &Spot| self.get(spot.piece).map(|piece| piece.depth);
        let mut found = self.spots(spot.at, PAIR.end);
        let mut taken: Vec<f64> = Vec::new();
        found.retain(|other| {
            let (ahead, right) = spot.heading.offset(spot.at, other.at);
            let is_beside = ahead.abs() < 1.5
                && PAIR.contains(&right.abs())
                && spot.heading.angle_to(other.heading.along(spot.heading)).abs() < 0.04
                && (depth(other) == depth(&spot) || spot.node.is_some())
                && taken.iter().all(|it| (it - right).abs() > 1.0);
            taken.extend(is_beside.then_some(right));
            is_beside
        });
        found.into_iter().filter_map(|it| self.spot_on(it.piece, it.at, 1.5)).collect()
    }
}

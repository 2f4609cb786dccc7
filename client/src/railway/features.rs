//! What is drawn of track, signals, stations and depots, each made from the design alone.

use basemap::Mercator;
use editor_predictor::IndexedWorld;
use sim_deterministic::Key;
use sim_deterministic::design::{
    Depot, DepotKind, Joint, Piece, Platform, Side, Signal, SignalKind, Station,
};

use super::spatial_list::Located;
use super::{Bounds, Curve, on_map};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    pub(crate) key: Key<Piece>,
    pub(crate) curve: Curve,
    pub(crate) metres: f64,
    pub(crate) depth: i8,
    /// The station of its platform, if it is one.
    pub(crate) station: Option<Key<Station>>,
    /// Whether it came from a map or a feed, and no player laid it.
    pub(crate) is_imported: bool,
    pub(crate) is_closed: bool,
    pub(crate) is_inferred: bool,
    pub(crate) has_inferred_platform: bool,
    /// The routes that use it, in order.
    pub(crate) routes: Vec<u32>,
    /// The stop signal that a train passes to enter it, forward and backward.
    pub(crate) guards: [Option<Key<Signal>>; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SignalMarker {
    pub(crate) key: Key<Signal>,
    pub(crate) at: Mercator,
    /// The way that its trains are going, on the screen.
    pub(crate) heading: egui::Vec2,
    pub(crate) can_stop: bool,
    pub(crate) is_inferred: bool,
    /// Whether it guards imported track.
    pub(crate) is_imported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepotMark {
    pub(crate) key: Key<Depot>,
    /// Which of the depot's doors it is at.
    pub(crate) number: usize,
    pub(crate) kind: DepotKind,
    pub(crate) door: Mercator,
    /// Whether it is an import's, or stands on imported track.
    pub(crate) is_imported: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) key: Key<Station>,
    pub(crate) at: Mercator,
    pub(crate) platforms: Vec<Key<Platform>>,
    /// The routes that call, in order.
    pub(crate) routes: Vec<u32>,
    /// Whether a line starts or ends here.
    pub(crate) is_terminus: bool,
}

fn is_imported(piece: &Piece) -> bool {
    piece.is_sketch || piece.survey.is_some()
}

fn can_stop(signal: &Signal) -> bool {
    !matches!(signal.kind, SignalKind::Speed { .. })
}

pub(super) fn curve(piece: Key<Piece>, survey: &IndexedWorld) -> Option<Curve> {
    let design = survey.world().design();
    Curve::of(design.get(piece)?, |node| design.get(node))
}

pub(super) fn length(piece: Key<Piece>, survey: &IndexedWorld) -> Option<f64> {
    Some(f64::from(survey.world().query().piece_length(piece)?.0) / 1000.0)
}

impl Track {
    pub(super) fn of(key: Key<Piece>, routes: Vec<u32>, survey: &IndexedWorld) -> Option<Self> {
        let design = survey.world().design();
        let piece = design.get(key)?;
        let platform = survey.users::<Platform>(key).next().and_then(|it| design.get(it));
        let guard = |end: Joint| {
            let guards = |signal: &Signal| signal.guards == end && can_stop(signal);
            survey.users(end.node).find(|&signal| design.get(signal).is_some_and(guards))
        };
        Some(Self {
            key,
            curve: curve(key, survey)?,
            metres: length(key, survey)?,
            depth: piece.depth,
            station: platform.map(|it| it.station),
            is_imported: is_imported(piece),
            is_closed: piece.is_closed,
            is_inferred: piece.is_inferred(),
            has_inferred_platform: platform.is_some_and(|it| it.is_inferred),
            routes,
            guards: piece.ends.map(guard),
        })
    }

    pub(crate) fn is_platform(&self) -> bool {
        self.station.is_some()
    }
}

impl SignalMarker {
    pub(super) fn of(key: Key<Signal>, survey: &IndexedWorld) -> Option<Self> {
        let design = survey.world().design();
        let signal @ &Signal { guards, is_inferred, .. } = design.get(key)?;
        let node = design.get(guards.node)?;
        let forward = egui::Vec2::angled((f32::from(node.bearing.0) / 100.0 - 90.0).to_radians());
        let pieces = survey.world().query().pieces_at(guards.node).into_iter();
        let mut guarded =
            pieces.filter_map(|it| design.get(it)).filter(|it| it.ends.contains(&guards));
        Some(Self {
            key,
            at: on_map(node.position),
            heading: if guards.side == Side::Front { forward } else { -forward },
            can_stop: can_stop(signal),
            is_inferred,
            is_imported: can_stop(signal) && guarded.any(is_imported),
        })
    }
}

impl Located for Track {
    type Key = Key<Piece>;

    fn key(&self) -> Key<Piece> {
        self.key
    }

    fn bounds(&self) -> Bounds {
        self.curve.bounds()
    }

    fn weight(&self) -> u32 {
        u32::from(!self.routes.is_empty())
    }
}

impl Located for SignalMarker {
    type Key = Key<Signal>;

    fn key(&self) -> Key<Signal> {
        self.key
    }

    fn bounds(&self) -> Bounds {
        Bounds::at(self.at)
    }
}

impl Located for DepotMark {
    type Key = (Key<Depot>, usize);

    fn key(&self) -> Self::Key {
        (self.key, self.number)
    }

    fn bounds(&self) -> Bounds {
        Bounds::at(self.door)
    }
}

impl Located for Place {
    type Key = Key<Station>;

    fn key(&self) -> Key<Station> {
        self.key
    }

    fn bounds(&self) -> Bounds {
        Bounds::at(self.at)
    }

    fn weight(&self) -> u32 {
        2 * self.routes.len() as u32 + u32::from(self.is_terminus)
    }
}

//! A world with what an editor needs to find its way about in it.

use std::collections::BTreeSet;

use sim_deterministic::World;
use sim_deterministic::design::{
    Depot, Kind, Line, ObjectId, Piece, Platform, Record, Run, Signal, Station, Train, Walk,
};

use crate::changes::Mention;
use crate::geometry::{Bounds, Curve, Index, on_map};

/// The length that the waypoint tool cuts out.
pub(crate) const WAYPOINT_METRES: f64 = 20.0;
/// What it calls that, before a number.
pub(crate) const WAYPOINT: &str = "Waypoint";

/// Whether a piece that is no platform is shown as a waypoint: it is short, and has a name.
pub fn is_waypoint(piece: &Piece, metres: f64) -> bool {
    !piece.name.is_empty() && metres < 1.25 * WAYPOINT_METRES
}

/// A copy of the real world, indexed once so that no step of an edit depends on its size.
pub struct IndexedWorld {
    world: World,
    /// The pieces and stations that the index numbers.
    placed: Vec<ObjectId>,
    index: Index,
    /// Sorted. It has mentions of track and what stands on it, but not those by pieces.
    mentions: Vec<Mention>,
    /// Those of stations and depots, and of pieces that are called as a new waypoint is.
    names: BTreeSet<(Kind, String)>,
}

fn note<T: Record>(world: &World, mentions: &mut Vec<Mention>) {
    for (key, record) in world.design().iter::<T>() {
        let targets = record.clone().keyed(key).references().into_iter();
        mentions.extend(targets.filter(|it| it.kind() <= Kind::Depot).map(|it| (it, key.into())));
    }
}

impl IndexedWorld {
    /// A refusal in a player's words, with names in place of keys.
    pub fn explain(&self, refusal: &sim_deterministic::Refusal) -> String {
        crate::dry_run::explain(
            refusal,
            crate::design_view::DesignView::new(self, &crate::changes::Changes::default()),
        )
    }

    /// This takes time in proportion to the design.
    pub fn of(world: World) -> Self {
        let design = world.design();
        let pieces = design.iter::<Piece>().filter_map(|(key, piece)| {
            Some((ObjectId::from(key), Curve::of(piece, |node| design.get(node))?.bounds()))
        });
        let stations = (design.iter::<Station>())
            .map(|(key, station)| (key.into(), Bounds::at(on_map(station.position))));
        let (placed, bounds): (Vec<_>, Vec<_>) = pieces.chain(stations).unzip();
        let mut mentions = Vec::new();
        [
            note::<Signal>,
            note::<Walk>,
            note::<Platform>,
            note::<Depot>,
            note::<Line>,
            note::<Run>,
            note::<Train>,
        ]
        .iter()
        .for_each(|note| note(&world, &mut mentions));
        mentions.sort_unstable();
        mentions.dedup();
        let index = Index::new(bounds.into_iter().map(|bounds| (bounds, 0)));
        let stations = design.iter::<Station>().map(|(_, it)| (Kind::Station, &it.name));
        let depots = design.iter::<Depot>().map(|(_, it)| (Kind::Depot, &it.name));
        let pieces = design.iter::<Piece>().map(|(_, it)| (Kind::Piece, &it.name));
        let names = stations.chain(depots).chain(pieces.filter(|it| it.1.starts_with(WAYPOINT)));
        let names = names.map(|(kind, name)| (kind, name.clone())).collect();
        Self { world, placed, index, mentions, names }
    }

    /// The world as it was surveyed.
    pub fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn has_name(&self, kind: Kind, name: &str) -> bool {
        self.names.contains(&(kind, name.to_owned()))
    }

    pub(crate) fn within(&self, region: Bounds) -> Vec<ObjectId> {
        let mut found = Vec::new();
        self.index.visit(region, 0.0, &mut |entry| found.push(self.placed[entry.item as usize]));
        found
    }

    pub(crate) fn referrers(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let from = &self.mentions[self.mentions.partition_point(|(target, _)| *target < id)..];
        let others = from.iter().take_while(move |(target, _)| *target == id).map(|it| it.1);
        let pieces = id.key().map(|node| self.world.query().pieces_at(node)).unwrap_or_default();
        pieces.into_iter().map(ObjectId::from).chain(others)
    }
}

//! Copying track with what stands on it, and placing it again under new keys.
//!
//! A copy is the player's own, and keeps nothing of what a map or a feed said of the original.

use std::collections::{BTreeMap, BTreeSet};

use basemap::Mercator;
use sim_deterministic::design::{
    Depot, DepotKind, Kind, Object, ObjectId, Piece, Platform, Record, Signal,
};
use sim_deterministic::{Key, World};

use super::moving::Transform;
use super::{Event, Reply, Tool, ToolContext};
use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::geometry::{Bounds, beside, millimetres, on_map};
use crate::plan::Plan;
use crate::ramps::{level_at, lift};
use crate::{IndexedWorld, naming};

/// Copies, in order of id, so each comes after all that it refers to.
#[derive(Default)]
pub(crate) struct Clipboard {
    objects: Vec<Object>,
    middle: Mercator,
    /// The height of the ground under its first node, in metres.
    ground: f64,
}

impl Clipboard {
    pub(crate) fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// There is none if the selection holds no track.
    pub(crate) fn of(site: DesignView<'_>, selection: &BTreeSet<ObjectId>) -> Option<Self> {
        let platforms = selection.iter().flat_map(|&id| site.users::<Platform>(id));
        let mut ids: BTreeSet<ObjectId> =
            platforms.flat_map(|it| it.1.pieces()).map(ObjectId::from).collect();
        ids.extend(selection.iter().filter(|it| it.kind() == Kind::Piece));
        let nodes = super::moving::nodes_of(site, &ids);
        let places: Vec<_> = nodes.iter().filter_map(|&node| site.place(node)).collect();
        let boxes = places.iter().map(|&place| Bounds::at(beside(place, places[0])));
        let (bounds, &first) = (boxes.reduce(Bounds::with)?, nodes.first()?);
        let ground = site.height(first)? - level_at(site, first).map_or(0.0, lift);
        ids.extend(nodes.into_iter().map(ObjectId::from));
        for user in ids.iter().flat_map(|&id| site.referrers(id)).collect::<Vec<_>>() {
            match site.object(user) {
                Some(Object::Platform(_, it)) if it.pieces().all(|it| ids.contains(&it.into())) => {
                    ids.extend([user, it.station.into()])
                }
                Some(Object::Signal(..)) => _ = ids.insert(user),
                Some(Object::Depot(_, it))
                    if it.kind != DepotKind::OffMap
                        && it.doors.iter().all(|&it| ids.contains(&it.into())) =>
                {
                    ids.insert(user);
                }
                _ => {}
            }
        }
        let objects = ids.into_iter().filter_map(|id| site.object(id)).collect();
        Some(Self { objects, middle: bounds.middle(), ground })
    }

    /// All the track of a world.
    pub(crate) fn of_blueprint(blueprint: World) -> Option<Self> {
        let pieces = blueprint.design().iter::<Piece>().map(|(key, _)| key.into()).collect();
        Self::of(DesignView::new(&IndexedWorld::of(blueprint), &Changes::default()), &pieces)
    }

    /// It may be used in any world, so it stands at sea level and knows of no people.
    pub(crate) fn into_blueprint(mut self) -> Option<World> {
        for object in &mut self.objects {
            if let Object::Node(_, node) = object {
                node.height.0 -= millimetres(self.ground).0;
            } else if let Object::Station(_, station) = object {
                station.catchment = None;
            }
        }
        let mut world = World::default();
        world.rebuild(self.objects).ok().map(|()| world)
    }
}

#[derive(Default)]
pub(super) struct Paste {
    turns: i8,
}

fn renew<T: Record>(key: &mut Key<T>, copies: &BTreeMap<ObjectId, ObjectId>) -> Option<()> {
    *key = copies.get(&(*key).into())?.key()?;
    Some(())
}

impl Tool for Paste {
    fn handle(&mut self, event: Event, _: &ToolContext<'_>) -> Reply {
        Transform::turn(&mut self.turns, event);
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let transform =
            Transform { from: cx.clipboard.middle, to: cx.pointer.at, turns: self.turns };
        let mut copies = BTreeMap::new();
        for object in &cx.clipboard.objects {
            let copy: ObjectId = match object.clone() {
                Object::Node(_, mut node) => {
                    transform.node(&mut node);
                    plan.add(node).into()
                }
                Object::Piece(_, mut piece) => {
                    piece.ends.iter_mut().try_for_each(|end| renew(&mut end.node, &copies))?;
                    let key = plan.add(Piece { survey: None, ..piece });
                    plan.laid.push(key);
                    key.into()
                }
                Object::Signal(_, mut signal) => {
                    renew(&mut signal.guards.node, &copies)?;
                    plan.add(Signal { is_inferred: false, ..signal }).into()
                }
                Object::Station(_, mut station) => {
                    station.position = transform.position(station.position);
                    station.name =
                        naming::station(plan.site(), cx.land, on_map(station.position), &[]);
                    plan.add(station).into()
                }
                Object::Platform(_, mut platform) => {
                    renew(&mut platform.station, &copies)?;
                    platform.track.iter_mut().try_for_each(|way| renew(&mut way.piece, &copies))?;
                    plan.add(Platform { stop_id: None, is_inferred: false, ..platform }).into()
                }
                Object::Depot(_, mut depot) => {
                    depot.doors.iter_mut().try_for_each(|door| renew(door, &copies))?;
                    let name = naming::numbered(plan.site(), Kind::Depot, "Depot");
                    plan.add(Depot { name, kind: DepotKind::Built, ..depot }).into()
                }
                Object::Company(..)
                | Object::Walk(..)
                | Object::Stock(..)
                | Object::Line(..)
                | Object::Run(..)
                | Object::Train(..)
                | Object::Transfer(..)
                | Object::Coupling(..) => continue,
            };
            copies.insert(object.id(), copy);
        }
        Some(())
    }

    fn hint(&self) -> &'static str {
        "Click to place the copy. R and Shift+R turn it."
    }
}

//! Copying track with what stands on it, and placing it again under new keys.
//!
//! A copy is the player's own, and keeps nothing of what a map or a feed said of the original.

use std::collections::{BTreeMap, BTreeSet};

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{
    Depot, DepotKind, Object, ObjectId, Piece, Platform, Record, Signal,
};

use super::moving::Transform;
use super::{Event, Reply, Tool, ToolContext};
use crate::design_view::DesignView;
use crate::geometry::{Bounds, beside};
use crate::plan::Plan;

/// Copies, in order of id, so each comes after all that it refers to.
#[derive(Default)]
pub(crate) struct Clipboard {
    objects: Vec<Object>,
    middle: Mercator,
}

impl Clipboard {
    pub(crate) fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Keeps what it has if the selection holds no track.
    pub(crate) fn copy(&mut self, site: DesignView<'_>, selection: &BTreeSet<ObjectId>) -> bool {
        let platforms = selection.iter().flat_map(|&id| site.users::<Platform>(id));
        let mut ids: BTreeSet<ObjectId> =
            platforms.flat_map(|it| it.1.pieces()).map(ObjectId::from).collect();
        ids.extend(
            selection.iter().filter(|it| it.kind() == sim_deterministic::design::Kind::Piece),
        );
        let nodes = super::moving::nodes_of(site, &ids);
        let places: Vec<_> = nodes.iter().filter_map(|&node| site.place(node)).collect();
        let boxes = places.iter().map(|&place| Bounds::at(beside(place, places[0])));
        let Some(bounds) = boxes.reduce(Bounds::with) else { return false };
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
        *self = Self { objects, middle: bounds.middle() };
        true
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
                    plan.add(station).into()
                }
                Object::Platform(_, mut platform) => {
                    renew(&mut platform.station, &copies)?;
                    platform.track.iter_mut().try_for_each(|way| renew(&mut way.piece, &copies))?;
                    plan.add(Platform { stop_id: None, is_inferred: false, ..platform }).into()
                }
                Object::Depot(_, mut depot) => {
                    depot.doors.iter_mut().try_for_each(|door| renew(door, &copies))?;
                    plan.add(Depot { kind: DepotKind::Built, ..depot }).into()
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

//! Dragging and turning a node, a thing or the selection.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use basemap::Mercator;
use sim_deterministic::design::{Node, Object, ObjectId, Piece, Platform, Station};
use sim_deterministic::{Key, Position};

use super::{Event, Reply, Tool, ToolContext};
use crate::Sketch;
use crate::design_view::DesignView;
use crate::geometry::{Heading, on_earth, on_map};
use crate::plan::Plan;

/// A shift and a turn that keep lengths on the ground.
#[derive(Clone, Copy)]
pub(super) struct Transform {
    pub(super) from: Mercator,
    pub(super) to: Mercator,
    /// In steps of 15° clockwise.
    pub(super) turns: i8,
}

impl Transform {
    pub(super) fn turn(turns: &mut i8, event: Event) {
        if let Event::Turn(steps) = event {
            *turns = (*turns + steps % 24) % 24;
        }
    }

    fn angle(self) -> f64 {
        f64::from(self.turns) * PI / 12.0
    }

    pub(super) fn position(self, position: Position) -> Position {
        let (ahead, right) = Heading(0.0).offset(self.from, on_map(position));
        on_earth(Heading(self.angle()).step(self.to, ahead, right))
    }

    pub(super) fn node(self, node: &mut Node) {
        node.position = self.position(node.position);
        node.bearing = Heading::of(node.bearing).turned(self.angle()).bearing();
    }
}

/// The nodes that some things stand on.
pub(super) fn nodes_of(site: DesignView<'_>, ids: &BTreeSet<ObjectId>) -> BTreeSet<Key<Node>> {
    let (mut nodes, mut open) = (BTreeSet::new(), Vec::from_iter(ids.iter().copied()));
    while let Some(id) = open.pop() {
        match site.object(id) {
            Some(Object::Node(key, _)) => _ = nodes.insert(key),
            Some(Object::Station(key, _)) => {
                open.extend(
                    site.users::<Platform>(key)
                        .iter()
                        .flat_map(|it| it.1.pieces())
                        .map(ObjectId::from),
                );
            }
            other => open.extend(other.iter().flat_map(Object::references)),
        }
    }
    nodes
}

#[derive(Default)]
pub(super) struct Move {
    /// Where the button went down, and what it took hold of.
    grip: Option<(Mercator, BTreeSet<ObjectId>)>,
    turns: i8,
}

fn graspable(cx: &ToolContext<'_>) -> BTreeSet<ObjectId> {
    if !cx.selection.is_empty() {
        return cx.selection.clone();
    }
    let station = cx.site.station_near(cx.pointer.at, cx.pointer.reach).map(ObjectId::from);
    let track = || cx.spot().map(|spot| spot.node.map_or(spot.piece.into(), ObjectId::from));
    station.or_else(track).into_iter().collect()
}

impl Tool for Move {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press {
            *self = Self { grip: Some((cx.pointer.at, graspable(cx))), turns: 0 };
        }
        Transform::turn(&mut self.turns, event);
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let (site, (from, held)) = (cx.site, self.grip.as_ref()?);
        let transform = Transform { from: *from, to: cx.pointer.at, turns: self.turns };
        if transform.from == transform.to && transform.turns == 0 {
            return None;
        }
        let nodes = nodes_of(site, held);
        let mut stations: BTreeSet<Key<Station>> = held.iter().filter_map(|id| id.key()).collect();
        for &node in &nodes {
            plan.edit(node, |node| transform.node(node))?;
            for (key, piece) in site.users::<Piece>(node) {
                // It no longer lies where its map has it, so its curve limits its speed.
                if piece.survey.is_some() {
                    plan.edit(key, |piece| piece.survey = None)?;
                }
                stations.extend(site.users::<Platform>(key).iter().map(|it| it.1.station));
            }
        }
        // A station goes along once all of its platforms do.
        stations.retain(|&it| nodes_of(site, &[it.into()].into()).is_subset(&nodes));
        (stations.into_iter())
            .try_for_each(|key| plan.edit(key, |it| it.position = transform.position(it.position)))
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        self.let_go();
    }

    fn let_go(&mut self) {
        self.grip = None;
    }

    fn is_busy(&self) -> bool {
        self.grip.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        if self.grip.is_none() && cx.selection.is_empty() {
            graspable(cx).into_iter().for_each(|id| _ = sketch.add(cx.site, id, false));
        }
    }

    fn hint(&self) -> &'static str {
        "Drag the selection, or else a joint, track or a station. R and Shift+R turn it."
    }
}

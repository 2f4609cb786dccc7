//! Keeping the graph true to a design that changes.

use hashes::Slot;

use super::link::{Fact, NodeSide};
use super::{Edge, Graph, Measure, Port, Region};
use crate::columns::cell;
use crate::design::{Company, Depot, Design, Joint, Object, Platform, Signal, SignalKind};
use crate::geometry::Bounds;
use crate::signalling::speed_ranges;

fn port(joint: Joint, design: &Design) -> Port {
    (design.slot(joint.node), joint.side)
}

impl Graph {
    fn side_mut(&mut self, (node, side): Port) -> &mut NodeSide {
        self.touched.push(node);
        &mut self.nodes[node.index()][side as usize]
    }

    fn touch(&mut self, piece: Slot) {
        self.touched.extend([0, 1].map(|end| self.pieces[piece.index()].end(end).0));
    }

    /// Touches a piece and those that cross it.
    fn touch_across(&mut self, piece: Slot) {
        self.crossings.of(piece).to_vec().into_iter().for_each(|other| self.touch(other));
        self.touch(piece);
    }

    fn count_doors(&mut self, depot: &Depot, change: i32, design: &Design) {
        for door in depot.doors.iter().map(|&door| design.slot(door)) {
            let count = self.doors.entry(door).or_default();
            *count = count.wrapping_add_signed(change);
            self.touched.push(door);
        }
    }

    fn relink(&mut self, port: Port, edit: impl FnOnce(&mut Vec<Edge>)) {
        let mut edges = self.branches.remove(&port).unwrap_or_else(|| self.leaving(port).to_vec());
        edit(&mut edges);
        let side = self.side_mut(port);
        (side.count, side.only) = (edges.len() as u8, edges.first().copied().unwrap_or_default());
        if edges.len() > 1 {
            self.branches.insert(port, edges);
        }
    }

    fn set_platform(&mut self, platform: &Platform, is_there: bool, design: &Design) {
        for piece in platform.pieces() {
            self.pieces[design.slot(piece).index()].is_platform = is_there;
        }
        for end in platform.ends().into_iter().filter_map(|way| Edge::of(way, design)) {
            let facts = &mut self.pieces[end.piece.index()].facts[usize::from(end.backward)];
            facts.set(Fact::EndsPlatform, is_there);
            facts.set(Fact::Marked, is_there && !platform.marks.is_empty());
            self.touch(end.piece);
            match is_there && !platform.marks.is_empty() {
                true => self.marks.insert(end, platform.marks.clone()),
                false => self.marks.remove(&end),
            };
        }
    }

    /// Takes in an object that the design now holds.
    pub(crate) fn attach(&mut self, object: &Object, design: &Design) {
        match object {
            Object::Node(key, _) => _ = cell(&mut self.nodes, design.slot(*key)),
            Object::Piece(key, record) => {
                let piece = design.slot(*key);
                let ends = record.ends.map(|end| port(end, design));
                let link = cell(&mut self.pieces, piece);
                link.join(ends);
                (link.limit, link.is_closed) = (record.limit, record.is_closed);
                self.overrides.extend(record.signalling.map(|own| (piece, own)));
                for (end, backward) in ends.into_iter().zip([false, true]) {
                    self.relink(end, |edges| edges.push(Edge { piece, backward }));
                }
            }
            Object::Signal(
                key,
                Signal { guards, kind: SignalKind::Speed { limit, range }, .. },
            ) => {
                self.speed_signals.insert(*key, (port(*guards, design), limit.speed(), *range));
            }
            Object::Signal(_, signal) => {
                self.side_mut(port(signal.guards, design)).signal =
                    Some(signal.kind == SignalKind::OneWay);
            }
            Object::Depot(_, depot) => self.count_doors(depot, 1, design),
            Object::Platform(_, platform) => self.set_platform(platform, true, design),
            Object::Company(_, company) => self.signalling = company.signalling,
            Object::Transfer(..)
            | Object::Coupling(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..) => {}
        }
    }

    /// Forgets an object that the design still holds.
    pub(crate) fn detach(&mut self, object: &Object, design: &Design) {
        match object {
            Object::Piece(key, _) => {
                let piece = design.slot(*key);
                self.overrides.remove(&piece);
                for end in [0, 1].map(|end| self.pieces[piece.index()].end(end)) {
                    self.relink(end, |edges| edges.retain(|edge| edge.piece != piece));
                }
            }
            Object::Signal(key, Signal { kind: SignalKind::Speed { .. }, .. }) => {
                _ = self.speed_signals.remove(key)
            }
            Object::Signal(_, signal) => self.side_mut(port(signal.guards, design)).signal = None,
            Object::Depot(_, depot) => self.count_doors(depot, -1, design),
            Object::Platform(_, platform) => self.set_platform(platform, false, design),
            Object::Company(..) => self.signalling = Company::IDEAL.signalling,
            Object::Transfer(..)
            | Object::Coupling(..)
            | Object::Node(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..) => {}
        }
    }

    /// Forgets what a piece crosses, before it is removed or reshaped.
    pub(crate) fn lift(&mut self, piece: Slot) {
        self.touch_across(piece);
        self.crossings.remove(piece);
    }

    /// Gives a piece its shape. One with no bounds crosses nothing.
    pub(crate) fn lay(
        &mut self,
        piece: Slot,
        (measure, bounds): (Measure, Option<Bounds>),
        design: &Design,
    ) {
        self.pieces[piece.index()].measure = measure;
        if let Some(bounds) = bounds.filter(|_| !self.ignores_crossings) {
            self.crossings.insert(piece, bounds, design);
        }
        self.touch_across(piece);
    }

    fn work_out_facts(&mut self, edge: Edge) {
        let (entry, exit @ (node, side)) = (self.entry(edge), self.exit(edge));
        let is_barred = self.side((node, side.opposite())).signal == Some(true);
        let is_crossed = !self.crossed_by(edge.piece).is_empty();
        let is_bound = |side: &NodeSide| side.count != 1 || side.signal.is_some();
        let ends_zone = self.nodes[node.index()].iter().any(is_bound)
            || self.ends_platform(edge)
            || self.ends_platform(self.side(exit).only.reversed())
            || self.is_door(exit)
            || is_crossed;
        let all = [
            (Fact::Open, !is_barred && !self.pieces[edge.piece.index()].is_closed),
            (Fact::Barred, is_barred),
            (Fact::EndsAtSignal, self.has_signal(exit)),
            (Fact::EndsZone, ends_zone),
            (Fact::Merge, self.side(self.exit(edge.reversed())).count > 1),
            (Fact::Contested, is_crossed || self.branches_both_ways(entry.0)),
        ];
        let facts = &mut self.pieces[edge.piece.index()].facts[usize::from(edge.backward)];
        all.into_iter().for_each(|(fact, holds)| facts.set(fact, holds));
    }

    /// Ends an edit, which begins a new edition if it `bears_on_paths`. Works out again what holds
    /// for the pieces around it, and notes that their regions have changed.
    pub(crate) fn settle(&mut self, bears_on_paths: bool) {
        self.edition += u32::from(bears_on_paths);
        let mut nodes = std::mem::take(&mut self.touched);
        nodes.sort_unstable();
        nodes.dedup();
        let edges: Vec<Edge> = nodes.iter().flat_map(|&node| self.edges_at(node)).collect();
        for edge in edges {
            self.work_out_facts(edge);
            self.work_out_facts(edge.reversed());
            nodes.push(self.exit(edge).0);
        }
        for node in nodes {
            *cell(&mut self.changed_in, Slot::at(Region::of(node).0.into())) = self.edition;
        }
    }

    /// Works out the ranges of speed signals again. Returns the pieces whose limits have changed.
    pub(crate) fn range_speed_signals(&mut self) -> Vec<Slot> {
        let new = speed_ranges::ranges(self.speed_signals.values().copied(), self);
        let old = std::mem::replace(&mut self.ranges, new);
        let changed = old
            .keys()
            .chain(self.ranges.keys())
            .filter(|edge| old.get(edge) != self.ranges.get(edge));
        changed.map(|edge| edge.piece).collect()
    }
}

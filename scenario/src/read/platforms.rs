//! The track and the stopping marks of a platform.

use sim_deterministic::design::{DirectedTrack, Joint, Node, Piece, StoppingMark};
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Key, limits};

use super::Reader;
use crate::quantities::length;
use crate::value::{Fields, Value, all};

pub(super) const KEYS: [&str; 7] =
    ["piece", "pieces", "marks", "stop_id", "inferred", "name", "key"];

pub(super) fn marks(fields: &Fields<'_>) -> Option<Vec<StoppingMark>> {
    let mark = |value: Value<'_>| {
        let fields = value.fields(&["up_to", "before_end"])?;
        let up_to = fields.need("up_to", |it| length(it, limits::TRAIN_LENGTH));
        let before_end =
            fields.need("before_end", |it| length(it, Millimetres(0)..=*limits::PIECE_SPAN.end()));
        Some(StoppingMark { up_to: up_to?, before_end: before_end? })
    };
    let mut marks = fields.or("marks", Vec::new(), |marks| marks.list(mark))?;
    marks.sort_by_key(|mark| mark.up_to);
    Some(marks)
}

impl Reader {
    /// The sides by which a way leaves its first node and reaches its last.
    fn joints(&self, way: DirectedTrack) -> Option<[Joint; 2]> {
        let [start, end] = self.design().get(way.piece)?.ends;
        Some(if way.backward { [end, start] } else { [start, end] })
    }

    /// The ways that leave a node.
    fn ways_from(&self, node: Key<Node>) -> Vec<DirectedTrack> {
        let pieces = self.world.query().pieces_at(node).into_iter().map(DirectedTrack::forward);
        let ways = pieces.flat_map(|way| [way, way.reversed()]);
        ways.filter(|&way| self.joints(way).is_some_and(|[start, _]| start.node == node)).collect()
    }

    /// The one piece between two nodes, or else the only track between them that has no points.
    fn stretch(&self, ends: [Value<'_>; 2]) -> Option<Vec<DirectedTrack>> {
        let [from, to] = ends.map(|end| self.find::<Node>(end));
        let (from, to) = (from?, to?);
        let follow = |first: DirectedTrack| {
            let mut ways = vec![first];
            loop {
                let last = ways[ways.len() - 1];
                let node = Some(self.joints(last)?[1].node).filter(|&node| node != from)?;
                match self.ways_from(node)[..] {
                    _ if node == to => return Some(ways),
                    [one, other] => ways.push(if one == last.reversed() { other } else { one }),
                    _ => return None,
                }
            }
        };
        let is_one_piece = !self.names.ways([from, to], self.design()).is_empty();
        let mut found: Vec<_> =
            self.ways_from(from).into_iter().filter(|_| !is_one_piece).filter_map(follow).collect();
        found.pop().filter(|_| found.is_empty()).or_else(|| Some(vec![self.way_between(ends)?]))
    }

    /// Pieces in a row, each facing the next.
    fn in_a_row(&self, pieces: &[Key<Piece>]) -> Vec<DirectedTrack> {
        let follows = |one: DirectedTrack, other: DirectedTrack| {
            let (end, start) =
                (self.joints(one).map(|it| it[1]), self.joints(other).map(|it| it[0]));
            end.zip(start)
                .is_some_and(|(end, start)| end.node == start.node && end.side != start.side)
        };
        let mut track: Vec<_> = pieces.iter().copied().map(DirectedTrack::forward).collect();
        if let [first, second, ..] = track[..]
            && !follows(first, second)
            && !follows(first, second.reversed())
        {
            track[0] = first.reversed();
        }
        for place in 1..track.len() {
            track[place].backward = !follows(track[place - 1], track[place]);
        }
        track
    }

    pub(super) fn platform_track(&self, fields: &Fields<'_>) -> Option<Vec<DirectedTrack>> {
        let pieces: Vec<Key<Piece>> = match fields.one_of(&["piece", "pieces"])? {
            ("pieces", pieces) => pieces.list(|piece| self.piece(piece))?,
            (_, nodes) if nodes.items().len() >= 2 => {
                let stretches =
                    all(nodes.items().windows(2).map(|ends| self.stretch([ends[0], ends[1]])))?;
                stretches.concat().iter().map(|way| way.piece).collect()
            }
            (_, piece) => vec![self.piece(piece)?],
        };
        Some(self.in_a_row(&pieces))
    }
}

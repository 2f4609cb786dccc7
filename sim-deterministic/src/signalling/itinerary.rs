//! Everywhere that one train could stand on its way through its next stops, and how it gets there.

use hashes::Slot;
use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
use super::paths::{Goal, Origin, Paths};
use crate::design::{Design, DirectedTrack};
use crate::units::Length;

/// How much longer than the shortest a way to a destination may be, in millimetres.
const DETOUR: i64 = 3_000_000;
/// The most sections tried from one stand, and the most pieces looked at for one itinerary.
const MOST_SECTIONS: usize = 16;
const MOST_PIECES: usize = 1000;
/// A train this many sections into one-way track is out of everybody's way.
const CLEAR_AWAY: u8 = 3;

/// Somewhere that a train must get to: the end of any one of `goals`.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    pub(crate) goals: Vec<Goal>,
    /// Whether it stops there, and so may reverse.
    pub(crate) is_stop: bool,
}

/// Something that only one train can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    Piece(Slot),
    Node(Slot),
}

/// One section, from one stand to another.
pub(super) struct Move {
    pub(super) edges: Vec<Edge>,
    pub(super) needs: Vec<Resource>,
    pub(super) to: usize,
}

/// A train at rest at the end of a section. With no moves, it is as good as gone.
pub(super) struct Stand {
    /// The edges under it, from rear to front.
    pub(super) body: Vec<Edge>,
    pub(super) occupies: Vec<Resource>,
    pub(super) moves: Vec<Move>,
    /// Whether it had a choice of track in coming here, or reverses here.
    pub(super) is_aside: bool,
    /// How many of the destinations are behind it.
    pub(super) passed: usize,
    may_reverse: bool,
    one_way_sections: u8,
}

/// The stands of one train. The first is at the end of its authority.
pub(super) struct Itinerary {
    pub(super) stands: Vec<Stand>,
}

/// Where an itinerary starts.
pub(crate) struct ItineraryStart {
    pub(crate) marks: Vec<Destination>,
    pub(crate) length: Length,
    /// The depot that a train with no track is leaving.
    pub(crate) depot: Option<Origin>,
}

pub(super) struct ItineraryBuilder<'a> {
    pub(super) design: &'a Design,
    pub(super) graph: &'a Graph,
    pub(super) paths: &'a mut Paths,
    pub(super) outset: &'a ItineraryStart,
    /// The most stands to find the moves of.
    pub(super) depth: usize,
    pub(super) pieces_seen: usize,
}

impl ItineraryBuilder<'_> {
    /// The itinerary of a train that holds `held`. Its first move is `planned`, if it has one.
    pub(super) fn survey(
        &mut self,
        held: &[Edge],
        planned: Option<&[Edge]>,
        has_path: bool,
    ) -> Itinerary {
        let at_stop = held.last().filter(|_| !has_path).map(|&last| self.pass(0, last));
        let (passed, is_stop) = at_stop.map_or((0, false), |(passed, _)| (passed, true));
        let mut stands = vec![self.stand(held, passed, is_stop, 0)];
        let mut known: FxHashMap<(usize, Vec<Edge>), usize> = FxHashMap::default();
        let mut next = 0;
        while next < stands.len().min(self.depth) {
            let (body, mut sections) = self.sections(&stands[next]);
            if let Some(planned) = planned.filter(|_| next == 0) {
                sections.retain(|section| section != planned);
                sections.insert(0, planned.to_vec());
            }
            let has_choice = sections.len() > 1;
            stands[next].is_aside |= body != stands[next].body;
            for edges in sections {
                let from = &stands[next];
                let run_over = if edges.is_empty() { &body[body.len() - 1..] } else { &edges };
                let (passed, stops) = run_over
                    .iter()
                    .fold((from.passed, false), |(passed, _), &edge| self.pass(passed, edge));
                let is_two_way = self.paths.has_two_way(&edges, self.graph);
                let clear = if is_two_way { 0 } else { from.one_way_sections + 1 };
                let stand = self.stand(&[body.as_slice(), &edges].concat(), passed, stops, clear);
                let to = *known.entry((passed, stand.body.clone())).or_insert_with(|| {
                    stands.push(stand);
                    stands.len() - 1
                });
                stands[to].is_aside |= has_choice;
                let crossed = edges
                    .iter()
                    .flat_map(|edge| self.graph.crossed_by(edge.piece))
                    .map(|&piece| Resource::Piece(piece));
                let needs =
                    edges.iter().flat_map(|&edge| self.resources(edge)).chain(crossed).collect();
                stands[next].moves.push(Move { edges, needs, to });
            }
            next += 1;
        }
        Itinerary { stands }
    }

    fn resources(&self, edge: Edge) -> [Resource; 2] {
        [Resource::Node(self.graph.entry(edge).0), Resource::Piece(edge.piece)]
    }

    fn stand(&self, track: &[Edge], passed: usize, is_stop: bool, one_way_sections: u8) -> Stand {
        let mut covered = Length::ZERO;
        let under = track.iter().rev().take_while(|edge| {
            let is_under = covered < self.outset.length;
            if is_under {
                covered += self.graph.length(edge.piece).length();
            }
            is_under
        });
        let body = track[track.len() - under.count()..].to_vec();
        let may_reverse =
            is_stop && self.graph.may_reverse(body.iter().copied(), covered - self.outset.length);
        let occupies = body.iter().flat_map(|&edge| self.resources(edge)).skip(1).collect();
        Stand {
            body,
            occupies,
            moves: Vec::new(),
            is_aside: false,
            passed,
            may_reverse,
            one_way_sections,
        }
    }

    /// How many destinations are behind a train at the end of `edge`, and whether it stops there.
    fn pass(&self, passed: usize, edge: Edge) -> (usize, bool) {
        let way = edge.way(self.design);
        let is_here =
            |mark: &&Destination| mark.goals.iter().any(|goal| goal.is_end_of(way, self.design));
        let here = self.outset.marks[passed..].iter().take_while(is_here);
        here.fold((passed, false), |(passed, stops), mark| (passed + 1, stops || mark.is_stop))
    }

    /// The millimetres from `origin` to the nearest goal of a destination.
    fn distance(&mut self, origin: Origin, mark: usize) -> Option<i64> {
        let goals = self.outset.marks.get(mark)?.goals.iter();
        goals.filter_map(|&goal| self.paths.distance((self.design, self.graph), origin, goal)).min()
    }

    /// The sections that lead on from a stand, shortest first, and its body as it sets off.
    fn sections(&mut self, stand: &Stand) -> (Vec<Edge>, Vec<Vec<Edge>>) {
        let after = |body: &[Edge]| body.last().map(|last| Origin::After(last.way(self.design)));
        let reversed: Vec<Edge> = stand.body.iter().rev().map(|edge| edge.reversed()).collect();
        let ways_out = [
            (after(&stand.body).or(self.outset.depot), &stand.body),
            (after(&reversed).filter(|_| stand.may_reverse), &reversed),
        ];
        let measured = ways_out.into_iter().filter_map(|(origin, body)| {
            Some((self.distance(origin?, stand.passed)?, origin?, body))
        });
        let best = measured
            .min_by_key(|&(distance, ..)| distance)
            .filter(|_| stand.one_way_sections < CLEAR_AWAY);
        let Some((distance, origin, body)) = best else { return (stand.body.clone(), Vec::new()) };
        if distance == 0 {
            return (body.clone(), vec![Vec::new()]);
        }
        let mut found = Vec::new();
        // Each entry is a partial section, the destinations behind it, and the detour it has left.
        let mut open = vec![(Vec::<Edge>::new(), stand.passed, DETOUR)];
        while self.pieces_seen < MOST_PIECES {
            self.pieces_seen += 1;
            let Some((edges, passed, spare)) = open.pop().filter(|_| found.len() < MOST_SECTIONS)
            else {
                break;
            };
            let from = after(&edges).unwrap_or(origin);
            let Some(to_go) = self.distance(from, passed) else { continue };
            let mut onward: Vec<(i64, DirectedTrack, Edge)> = Vec::new();
            for edge in from.edges(self.design, self.graph) {
                let (way, length) =
                    (edge.way(self.design), i64::from(self.graph.length(edge.piece).0));
                let detour =
                    self.distance(Origin::After(way), passed).map(|rest| length + rest - to_go);
                let is_new = !edges.iter().any(|earlier| earlier.piece == edge.piece);
                onward.extend(
                    detour
                        .filter(|&detour| detour <= spare && is_new)
                        .map(|detour| (detour, way, edge)),
                );
            }
            onward.sort_unstable_by_key(|&(detour, way, _)| std::cmp::Reverse((detour, way)));
            for (detour, way, edge) in onward {
                let (edges, (now_passed, stops)) =
                    ([edges.as_slice(), &[edge]].concat(), self.pass(passed, edge));
                if !stops && !self.graph.has_signal(self.graph.exit(edge)) {
                    open.push((edges, now_passed, spare - detour));
                // A section must bring the train nearer, or it could be diverted round for ever.
                } else if now_passed > stand.passed
                    || self.distance(Origin::After(way), passed) < Some(distance)
                {
                    found.push((detour - spare, way, edges));
                }
            }
        }
        found.sort_by_key(|&(detour, way, _)| (detour, way));
        (body.clone(), found.into_iter().map(|(.., edges)| edges).collect())
    }
}

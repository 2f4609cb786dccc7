//! Where one train could stand on its way through its next stops, and how it gets there.
//!
//! It is worked out a stand at a time, only as far as it is asked for.

use hashes::Slot;
use rustc_hash::{FxHashMap, FxHashSet};

use super::admission::Admission;
use super::goals::{Goal, Origin, Origins};
use super::graph::{Edge, Graph};
use super::loops::Bypasses;
use super::paths::Path;
use super::route::Section;
use super::traffic::{Destination, Goals};
use crate::design::{DirectedTrack, System};
use crate::units::Length;

/// How much longer than the shortest a way to a destination may be, in millimetres.
pub(super) const DETOUR: i64 = 3_000_000;
/// The most sections offered from one stand, and the most pieces looked at for all but the first.
const MOST_SECTIONS: usize = 16;
const MOST_PIECES: usize = 1000;

/// For a train that is bound for a stop, which origin it takes and the sections from there. A cache.
pub(super) type Choices = FxHashMap<(Origins, Goals), (usize, Vec<Section>)>;

/// One section, from one stand to another.
#[derive(Clone)]
pub(super) struct Move {
    pub(super) edges: Section,
    pub(super) to: usize,
}

/// How far a train has got.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Aim {
    /// How many of the destinations are behind it.
    passed: usize,
    /// Where it is to stop before it makes for the next.
    turn: Option<DirectedTrack>,
}

/// A train at rest at the end of a section.
pub(super) struct Stand {
    /// The edges that it holds there, from rear to front.
    pub(super) body: Section,
    aim: Aim,
    may_reverse: bool,
    /// Once they are known. With none, it is as good as gone.
    moves: Option<Vec<Move>>,
    /// Whether it leaves the other way, once its moves are known.
    pub(super) reverses: bool,
    /// Once they have been asked for.
    bypasses: Option<Option<Bypasses>>,
}

pub(super) struct Itinerary<'a> {
    later: Box<dyn Iterator<Item = Destination> + 'a>,
    marks: Vec<Destination>,
    length: Length,
    depot: Option<Origin>,
    /// The first is at the end of what the train holds.
    pub(super) stands: Vec<Stand>,
    known: FxHashMap<(Aim, Section), usize>,
    /// What its first move is to be.
    planned: Option<Section>,
}

impl<'a> Itinerary<'a> {
    fn empty(train: Slot, planned: Option<&[Edge]>, context: &Admission<'a>) -> Self {
        let applicant = context.traffic.applicant(train);
        Self {
            later: context.traffic.destinations(train, &context.interlocking.routes[train]),
            marks: Vec::new(),
            length: applicant.length,
            depot: applicant.depot.map(Origin::Depot),
            stands: Vec::new(),
            known: FxHashMap::default(),
            planned: planned.map(Section::from),
        }
    }

    /// The itinerary of a train, whose first move is `planned` if that is given.
    pub(super) fn of(train: Slot, planned: Option<&[Edge]>, context: &mut Admission<'a>) -> Self {
        let (mut this, route) =
            (Self::empty(train, planned, context), &context.interlocking.routes[train]);
        let held: Section = route.held().iter().map(|step| step.edge()).collect();
        let mut aim = Aim { passed: 0, turn: None };
        match route.ahead().last() {
            None => aim = held.last().map_or(aim, |&last| this.pass(aim, last, context).0),
            Some(last) => {
                let stop = this.next_stop(0, context).map(|stop| &this.marks[stop].goals[..]);
                let is_end = |goal: &Goal| goal.is_end_of(last.way, context.design);
                aim.turn = Some(last.way).filter(|_| !stop.unwrap_or_default().iter().any(is_end));
            }
        }
        this.stand(&held, (aim, route.ahead().is_empty()), context.graph);
        this
    }

    /// The itinerary of a train that has reversed where it stands, to run to the end of a path.
    pub(super) fn setting_back(train: Slot, to: DirectedTrack, context: &Admission<'a>) -> Self {
        let (mut this, held) =
            (Self::empty(train, None, context), context.interlocking.routes[train].held());
        let body: Section = held.iter().rev().map(|step| step.edge().reversed()).collect();
        this.stand(&body, (Aim { passed: 0, turn: Some(to) }, false), context.graph);
        this
    }

    /// A destination, with only the goals from which the train can go on.
    fn mark(&mut self, index: usize, context: &mut Admission<'a>) -> Option<&Destination> {
        while self.marks.len() <= index + 1
            && let Some(next) = self.later.next()
        {
            if let Some(last) = self.marks.last_mut().filter(|last| last.goals.len() > 1) {
                let track = (context.design, context.graph);
                context.paths.keep_those_leading_on(track, &mut last.goals, &next.goals);
            }
            self.marks.push(next);
        }
        self.marks.get(index)
    }

    fn next_stop(&mut self, from: usize, context: &mut Admission<'a>) -> Option<usize> {
        let mut kinds = (from..).map_while(|index| Some(self.mark(index, context)?.is_stop));
        Some(from + kinds.position(|is_stop| is_stop)?)
    }

    fn goals(&mut self, aim: Aim, context: &mut Admission<'a>) -> Goals {
        match aim.turn {
            Some(turn) => Goals::from_elem(Goal::Way(turn), 1),
            None => self.mark(aim.passed, context).map(|it| it.goals.clone()).unwrap_or_default(),
        }
    }

    /// How far a train has got at the end of `edge`, and whether it stops there.
    fn pass(&mut self, mut aim: Aim, edge: Edge, context: &mut Admission<'a>) -> (Aim, bool) {
        let (design, way, mut stops) = (context.design, edge.way(context.design), false);
        if let Some(turn) = aim.turn {
            return (Aim { turn: Some(turn).filter(|&turn| turn != way), ..aim }, turn == way);
        }
        while let Some(mark) = self.mark(aim.passed, context)
            && mark.goals.iter().any(|goal| goal.is_end_of(way, design))
        {
            (aim.passed, stops) = (aim.passed + 1, stops || mark.is_stop);
        }
        (aim, stops)
    }

    /// The stand of a train that has come over some track.
    fn stand(&mut self, track: &[Edge], (aim, stops): (Aim, bool), graph: &Graph) -> usize {
        let (mut covered, mut first) = (Length::ZERO, track.len());
        while let Some(&edge) = track[..first].last() {
            let is_in_zone =
                || graph.signalling(edge.piece).system != System::Ideal && !graph.ends_zone(edge);
            if covered >= self.length && !is_in_zone() {
                break;
            }
            (covered, first) = (covered + graph.length(edge.piece).length(), first - 1);
        }
        let body = Section::from(&track[first..]);
        *self.known.entry((aim, body.clone())).or_insert_with(|| {
            let may_reverse =
                stops && graph.may_reverse(body.iter().copied(), covered - self.length);
            self.stands.push(Stand {
                body,
                aim,
                may_reverse,
                moves: None,
                reverses: false,
                bypasses: None,
            });
            self.stands.len() - 1
        })
    }

    /// The moves from a stand, the best first.
    pub(super) fn moves(&mut self, stand: usize, context: &mut Admission<'a>) -> &[Move] {
        if self.stands[stand].moves.is_none() {
            let mut aim = self.stands[stand].aim;
            let (body, mut sections) = self
                .ways_on(stand, &mut aim, context)
                .unwrap_or_else(|| (self.stands[stand].body.clone(), Vec::new()));
            if let Some(planned) = self.planned.take_if(|_| stand == 0) {
                sections.retain(|section| *section != planned);
                sections.insert(0, planned);
            }
            let step = |edges: Section| {
                let run_over = if edges.is_empty() { &body[body.len() - 1..] } else { &edges };
                let end =
                    run_over.iter().fold((aim, false), |(aim, _), &it| self.pass(aim, it, context));
                Move { to: self.stand(&[&body[..], &edges].concat(), end, context.graph), edges }
            };
            let moves = sections.into_iter().map(step).collect();
            self.stands[stand].moves = Some(moves);
        }
        self.stands[stand].moves.as_deref().unwrap_or_default()
    }

    /// The ways round a train at a stand, as it will face on leaving, unless it is in nobody's way.
    pub(super) fn bypasses(
        &mut self,
        stand: usize,
        context: &mut Admission<'a>,
    ) -> Option<Bypasses> {
        let is_gone = self.moves(stand, context).is_empty();
        let Stand { body, reverses, bypasses, .. } = &mut self.stands[stand];
        let find = || {
            let turned = reverses.then(|| body.iter().rev().map(|edge| edge.reversed()).collect());
            context.paths.bypasses((context.design, context.graph), turned.as_ref().unwrap_or(body))
        };
        (!is_gone).then(|| bypasses.get_or_insert_with(find).clone())?
    }

    /// A stand's body as it sets off, and the sections that lead on.
    fn ways_on(
        &mut self,
        stand: usize,
        aim: &mut Aim,
        context: &mut Admission<'a>,
    ) -> Option<(Section, Vec<Section>)> {
        let (track @ (design, _), goals) =
            ((context.design, context.graph), self.goals(*aim, context));
        let Stand { ref body, may_reverse, .. } = self.stands[stand];
        let back = body.first().filter(|_| may_reverse).map(|first| first.reversed());
        let [onward, back] =
            [body.last().copied(), back].map(|it| Some(Origin::After(it?.way(design))));
        let origins = [onward.or(self.depot), back];
        let is_bound_for_stop =
            aim.turn.is_none() && self.mark(aim.passed, context).is_some_and(|it| it.is_stop);
        let question = (origins, goals);
        let known = context.paths.choices(context.graph).get(&question);
        let (which, sections) = match known.filter(|_| is_bound_for_stop) {
            Some(known) => known.clone(),
            None => {
                let goals = &question.1;
                let (distance, which) =
                    context.paths.distance(track, origins, goals).or_else(|| {
                        aim.turn =
                            Some(context.paths.shunt(track, (origins, self.length), goals)?.turn?);
                        context.paths.distance(track, origins, &[Goal::Way(aim.turn?)])
                    })?;
                let sections = match distance {
                    0 => vec![Section::new()],
                    _ => self.sections((origins[which]?, distance), *aim, context),
                };
                if is_bound_for_stop && aim.turn.is_none() {
                    context
                        .paths
                        .choices(context.graph)
                        .insert(question, (which, sections.clone()));
                }
                (which, sections)
            }
        };
        let stand = &mut self.stands[stand];
        stand.reverses = which == 1;
        let body = match which {
            0 => stand.body.clone(),
            _ => stand.body.iter().rev().map(|edge| edge.reversed()).collect(),
        };
        Some((body, sections))
    }

    /// The edges that lead on from an origin, the best last, each with the detour that it leaves.
    fn branches(
        &mut self,
        from: Origin,
        (aim, spare): (Aim, i64),
        context: &mut Admission<'a>,
    ) -> Vec<(i64, Edge)> {
        let track @ (design, graph) = (context.design, context.graph);
        let edges = from.edges(design, graph);
        if let [only] = edges[..] {
            return vec![(spare, only)];
        }
        let goals = self.goals(aim, context);
        let Some((to_go, _)) = context.paths.distance(track, [Some(from), None], &goals) else {
            return Vec::new();
        };
        let left = |edge: Edge| {
            let reach = to_go + spare - i64::from(graph.length(edge.piece).0);
            let rest = (Origin::After(edge.way(design)), reach);
            Some((reach - context.paths.distance_within(track, rest, &goals)?, edge))
        };
        let mut branches: Vec<(i64, Edge)> = edges.into_iter().filter_map(left).collect();
        branches
            .sort_unstable_by_key(|&(spare, edge)| (spare, std::cmp::Reverse(edge.way(design))));
        branches
    }

    /// The sections that lead on from an origin some distance from its goal, the shortest way first.
    fn sections(
        &mut self,
        (origin, distance): (Origin, i64),
        start: Aim,
        context: &mut Admission<'a>,
    ) -> Vec<Section> {
        let track @ (design, graph) = (context.design, context.graph);
        let (mut found, mut edges, mut effort) = (Vec::new(), Section::new(), 0);
        // Each entry is an edge with the detour that it leaves, its place in a section, and the aim.
        let first = self.branches(origin, (start, DETOUR), context);
        let mut open: Vec<_> = first.into_iter().map(|branch| (branch, 0, start)).collect();
        while found.len() < MOST_SECTIONS
            && effort < MOST_PIECES
            && let Some(((spare, edge), place, before)) = open.pop()
        {
            effort += usize::from(!found.is_empty() || spare < DETOUR);
            edges.truncate(place);
            let may_repeat = edges.last().is_some_and(|&last| {
                graph.is_merge(edge) || graph.after(last).len() > 1 || edge == edges[0]
            });
            // A section ends where it would come back over itself.
            let repeats = may_repeat && edges.iter().any(|earlier| earlier.piece == edge.piece);
            let (aim, stops) =
                if repeats { (before, true) } else { self.pass(before, edge, context) };
            edges.extend((!repeats).then_some(edge));
            let end = edges[edges.len() - 1].way(design);
            if !stops && !graph.ends_at_signal(edge) {
                let onward = self.branches(Origin::After(end), (aim, spare), context);
                open.extend(onward.into_iter().map(|branch| (branch, place + 1, aim)));
                continue;
            }
            // A section must bring the train nearer, or it could be diverted round for ever.
            let (goals, rest) = (self.goals(start, context), (Origin::After(end), distance - 1));
            if spare == DETOUR
                || aim != start
                || context.paths.distance_within(track, rest, &goals).is_some()
            {
                found.push((-spare, end, edges.clone()));
            }
        }
        found.sort_by_key(|&(detour, end, _)| (detour, end));
        found.into_iter().map(|(.., edges)| edges).collect()
    }

    /// One of the first moves, and the rest of the way from there to where the train next stops.
    pub(super) fn path_by(&mut self, step: &Move, context: &mut Admission<'a>) -> Option<Path> {
        let (mut path, aim) = (Path::from_slice(&step.edges), self.stands[step.to].aim);
        let origins = [Some(Origin::After(path.last()?.way(context.design))), None];
        let (via, goals): (Vec<Goal>, Goals) = match self.next_stop(0, context) {
            _ if aim.turn.is_some() => (Vec::new(), self.goals(aim, context)),
            Some(stop) if aim.passed <= stop && self.stands[0].aim.turn.is_none() => (
                self.marks[aim.passed..stop].iter().map(|it| it.goals[0]).collect(),
                self.marks[stop].goals.clone(),
            ),
            _ => return Some(path),
        };
        let track = (context.design, context.graph);
        let mut find =
            |goal| context.paths.find(track, origins, via.iter().copied().chain([goal])).ok();
        let rest = goals.into_iter().find_map(&mut find)?.0;
        // The train is given a whole section of this path, which must be no more than was found free.
        let ends_section = context.graph.ends_at_signal(*step.edges.last()?)
            || rest.first().is_none_or(|next| path.iter().any(|it| it.piece == next.piece));
        path.extend(rest);
        ends_section.then_some(path)
    }

    /// The pieces of every move that has been worked out.
    pub(super) fn pieces(&self) -> FxHashSet<Slot> {
        let moves = self.stands.iter().flat_map(|stand| stand.moves.iter().flatten());
        moves.flat_map(|step| step.edges.iter().map(|edge| edge.piece)).collect()
    }
}

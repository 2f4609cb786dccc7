//! Shortest paths, and all else that is kept of searching the track. No answer depends on what was
//! asked before.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::goals::{Goal, Origin, Origins};
use super::graph::{Edge, Graph, Region};
use super::itinerary::Choices;
use super::loops::Bypasses;
use super::route::Section;
use super::search::{Beyond, NOWHERE, Search};
use super::shunts::Shunts;
use super::traffic::Goals;
use super::two_way::TwoWay;
use crate::design::{Design, DirectedTrack, Piece};
use crate::key::Key;
use crate::limits;

/// The most answers kept. Past it the cache starts again.
const REMEMBERED: usize = 1 << 17;

/// The same for the regions of all their footprints.
const REGIONS_REMEMBERED: usize = 1 << 24;

/// Where one of several searches will do, each first goes this many millimetres and then four times
/// as far, so that one which leads nowhere does not cover the whole railway.
const FIRST_REACH: i64 = 16_000_000;

/// It is of use only until the track is next edited.
pub(crate) type Path = SmallVec<[Edge; 12]>;

/// Why there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NoPath {
    Unconnected,
    /// The shortest has more than [`limits::PATH_PIECES`].
    TooLong,
}

/// The least that `attempt` finds for any of some candidates, and of equals the first. It is given
/// the millimetres that it may go.
fn nearest<C: Copy, T>(
    candidates: impl Iterator<Item = C> + Clone,
    mut attempt: impl FnMut(C, i64) -> Result<(i64, T), Beyond>,
) -> Option<(i64, T)> {
    let mut reach = if candidates.clone().nth(1).is_some() { FIRST_REACH } else { i64::MAX };
    loop {
        let (mut best, mut is_open) = (None::<(i64, T)>, false);
        for candidate in candidates.clone() {
            match attempt(candidate, best.as_ref().map_or(reach, |best| best.0 - 1)) {
                Ok(found) => best = Some(found),
                Err(beyond) => is_open |= beyond < NOWHERE,
            }
        }
        if best.is_some() || !is_open {
            return best;
        }
        reach = reach.saturating_mul(4);
    }
}

/// The answer of a search, which holds for as long as the track that it met is not edited.
#[derive(Clone)]
struct Found {
    millimetres: Result<i64, Beyond>,
    path: Box<[Edge]>,
    footprint: Box<[Region]>,
    /// The graph's, when it was last known to hold.
    edition: u32,
}

/// Answers that have been given. A cache.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    found: FxHashMap<(Origin, Goal), Found>,
    regions: usize,
    /// The graph's, when the rest were found. They are quick to find again from those above, or nearby.
    edition: u32,
    lengths: FxHashMap<(Origin, Goal), Result<i64, Beyond>>,
    /// Goals from which a train that has stopped can get to another.
    onward: FxHashSet<[Goal; 2]>,
    choices: Choices,
    two_way: TwoWay,
    /// By the track under a standing train.
    pub(super) bypasses: FxHashMap<Section, Bypasses>,
    pub(super) shunts: Shunts,
    search: Search,
}

impl Paths {
    #[inline]
    pub(super) fn renew(&mut self, graph: &Graph) {
        if self.edition != graph.edition {
            self.keep_only_paths(graph.edition);
        }
    }

    #[cold]
    fn keep_only_paths(&mut self, edition: u32) {
        let (found, regions) = (std::mem::take(&mut self.found), self.regions);
        *self = Self { found, regions, edition, ..Self::default() };
    }

    pub(super) fn choices(&mut self, graph: &Graph) -> &mut Choices {
        self.renew(graph);
        if self.choices.len() >= REMEMBERED {
            self.choices.clear();
        }
        &mut self.choices
    }

    /// Whether trains can run over an edge's piece in both directions.
    #[inline]
    pub(crate) fn is_two_way(&mut self, edge: Edge, graph: &Graph) -> bool {
        self.renew(graph);
        self.two_way.includes(edge, graph)
    }

    /// Whether any piece of a section is two-way.
    pub(crate) fn has_two_way(&mut self, section: &[Edge], graph: &Graph) -> bool {
        section.iter().any(|&edge| self.is_two_way(edge, graph))
    }

    /// Shows the shortest path to `visit`, and returns its millimetres, unless they are over `reach`.
    fn shortest(
        &mut self,
        track: (&Design, &Graph),
        (origin, goal, reach): (Origin, Goal, i64),
        visit: impl FnOnce(&[Edge]),
    ) -> Result<i64, Beyond> {
        let graph = track.1;
        if let Entry::Occupied(mut entry) = self.found.entry((origin, goal)) {
            let found = entry.get_mut();
            if found.edition == graph.edition || graph.is_unchanged(&found.footprint, found.edition)
            {
                found.edition = graph.edition;
                match found.millimetres {
                    Ok(millimetres) if millimetres > reach => return Err(Beyond(reach)),
                    Ok(_) => return found.millimetres.inspect(|_| visit(&found.path)),
                    Err(beyond) if beyond.0 >= reach => return Err(beyond),
                    Err(_) => {}
                }
            }
            self.regions -= entry.remove().footprint.len();
        }
        let millimetres = self.search.run(track, (origin, goal, reach));
        if !self.search.was_short() {
            if self.found.len() >= REMEMBERED || self.regions >= REGIONS_REMEMBERED {
                (self.found, self.regions) = Default::default();
            }
            let (path, footprint) =
                (self.search.path[..].into(), self.search.footprint(track, origin));
            self.regions += footprint.len();
            let found = Found { millimetres, path, footprint, edition: graph.edition };
            self.found.insert((origin, goal), found);
        }
        millimetres.inspect(|_| visit(&self.search.path))
    }

    /// The same without the path. Rehearsals ask this again and again, so every answer is kept.
    fn length(
        &mut self,
        track: (&Design, &Graph),
        query @ (origin, goal, reach): (Origin, Goal, i64),
    ) -> Result<i64, Beyond> {
        self.renew(track.1);
        match self.lengths.get(&(origin, goal)) {
            Some(&Ok(millimetres)) if millimetres > reach => return Err(Beyond(reach)),
            Some(&Ok(millimetres)) => return Ok(millimetres),
            Some(&Err(beyond)) if beyond.0 >= reach => return Err(beyond),
            Some(Err(_)) | None => {}
        }
        if self.lengths.len() >= REMEMBERED {
            self.lengths.clear();
        }
        let length = self.shortest(track, query, |_| {});
        self.lengths.insert((origin, goal), length);
        length
    }

    /// The millimetres from any of `origins` to the nearest of `goals`, and that origin's place.
    pub(super) fn distance(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        goals: &[Goal],
    ) -> Option<(i64, usize)> {
        let pairs = (0..2)
            .flat_map(|it| goals.iter().filter_map(move |&goal| Some((it, origins[it]?, goal))));
        nearest(pairs, |(place, origin, goal), reach| {
            Ok((self.length(track, (origin, goal, reach))?, place))
        })
    }

    /// The same from one origin, unless it is over `reach`.
    pub(super) fn distance_within(
        &mut self,
        track: (&Design, &Graph),
        (origin, reach): (Origin, i64),
        goals: &[Goal],
    ) -> Option<i64> {
        goals.iter().filter_map(|&goal| self.length(track, (origin, goal, reach)).ok()).min()
    }

    fn find_within(
        &mut self,
        track: (&Design, &Graph),
        (mut origin, reach): (Origin, i64),
        goals: impl Iterator<Item = Goal>,
    ) -> Result<(i64, Path), Beyond> {
        let (mut path, mut millimetres) = (Path::new(), 0);
        for goal in goals {
            origin = path.last().map_or(origin, |last| Origin::After(last.way(track.0)));
            let rest = (origin, goal, if reach == i64::MAX { reach } else { reach - millimetres });
            millimetres += self.shortest(track, rest, |edges| path.extend_from_slice(edges))?;
            if path.len() > limits::PATH_PIECES {
                break;
            }
        }
        Ok((millimetres, path))
    }

    /// The shortest path to each of `goals` in turn, and whether it is from the second of
    /// `origins`. The first wins a tie.
    #[inline]
    pub(crate) fn find(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        goals: impl Iterator<Item = Goal> + Clone,
    ) -> Result<(Path, bool), NoPath> {
        let origins = origins.into_iter().zip([false, true]).filter_map(|(it, is)| Some((it?, is)));
        let mut fault = NoPath::Unconnected;
        let found = nearest(origins, |(origin, is_second), reach| {
            let (millimetres, path) = self.find_within(track, (origin, reach), goals.clone())?;
            if path.len() > limits::PATH_PIECES {
                fault = NoPath::TooLong;
                return Err(NOWHERE);
            }
            Ok((millimetres, (path, is_second)))
        });
        found.map(|(_, found)| found).ok_or(fault)
    }

    /// Whether a train that has stopped at a goal could get from there to any of `next`.
    pub(crate) fn leads_on(&mut self, track: (&Design, &Graph), goal: Goal, next: &[Goal]) -> bool {
        self.renew(track.1);
        if next.iter().any(|&next| self.onward.contains(&[goal, next])) {
            return true;
        }
        let Some(ends) = goal.ends(track.0) else { return true };
        let is_usable =
            |way: &DirectedTrack| Edge::of(*way, track.0).is_some_and(|it| !track.1.is_barred(it));
        let origins = ends.map(|way| Some(way).filter(is_usable).map(Origin::After));
        let Some((millimetres, which)) = self.distance(track, origins, next) else { return false };
        let is_nearest = |next: &&Goal| {
            origins[which].is_some_and(|it| self.length(track, (it, **next, millimetres)).is_ok())
        };
        let nearest = next.iter().find(is_nearest);
        if self.onward.len() >= REMEMBERED {
            self.onward.clear();
        }
        self.onward.extend(nearest.map(|&next| [goal, next]));
        true
    }

    /// Takes from a choice of goals those that do not lead on to any of `next`, unless none does.
    pub(crate) fn keep_those_leading_on(
        &mut self,
        track: (&Design, &Graph),
        goals: &mut Goals,
        next: &[Goal],
    ) {
        let kept: Goals =
            goals.iter().copied().filter(|&it| self.leads_on(track, it, next)).collect();
        if !kept.is_empty() {
            *goals = kept;
        }
    }

    /// Why no path leads from any of `origins`, over each of `via`, to any of `goals`, if none does.
    pub(crate) fn fault(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        via: &[Key<Piece>],
        goals: impl IntoIterator<Item = Goal>,
    ) -> Option<NoPath> {
        let mut fault = NoPath::Unconnected;
        for goal in goals {
            let marks = via.iter().copied().map(Goal::Piece).chain([goal]);
            fault = fault.max(self.find(track, origins, marks).err()?);
        }
        Some(fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::{Joint, Node, Record, Side};
    use crate::geometry::{Bearing, Position};
    use crate::units::{KmPerHour, Millimetres};
    use crate::{Author, Command, World};

    #[test]
    fn a_path_is_searched_for_again_only_after_an_edit_on_its_way() {
        let (mut world, mut paths) = (World::default(), Paths::default());
        let node = |place: u64| Key::<Node>::counted(Author::SCENARIO, 1 + place);
        let piece = |place: u64| Key::<Piece>::counted(Author::SCENARIO, 100 + place);
        let record = |place: u64| {
            let ends = [(place, Side::Front), (place + 1, Side::Back)];
            Piece::new(ends.map(|(place, side)| Joint { node: node(place), side }), KmPerHour(80))
        };
        let nodes = (0..=30).map(|place| {
            let position = Position { latitude: 10_000 * place as i32, longitude: 0 };
            Node { position, bearing: Bearing(0), height: Millimetres(0), name: String::new() }
                .keyed(node(place))
        });
        world
            .rebuild(nodes.chain((0..30).map(|it| record(it).keyed(piece(it)))).collect())
            .unwrap();
        // How many pieces the path has, and whether a search found them.
        let mut find = |world: &World| {
            let origin = Origin::After(DirectedTrack { piece: piece(0), backward: false });
            let (track, goal) = ((&world.design, &world.graph), Goal::Piece(piece(10)));
            paths.search = Search::default();
            let found = paths.find(track, [Some(origin), None], [goal].into_iter());
            (found.map(|(path, _)| path.len()), !paths.search.path.is_empty())
        };
        let close = |world: &mut World, place, is_closed| {
            let closed = Piece { is_closed, ..record(place) }.keyed(piece(place));
            world.apply(Author::SCENARIO, &Command::Replace(vec![closed])).unwrap();
        };
        assert_eq!(find(&world), (Ok(10), true));
        close(&mut world, 25, true);
        assert_eq!(find(&world), (Ok(10), false));
        close(&mut world, 9, true);
        assert_eq!(find(&world).0, Err(NoPath::Unconnected));
        close(&mut world, 9, false);
        assert_eq!(find(&world), (Ok(10), true));
    }
}

//! Where two trains, each running as if alone, would need the same track at once.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Piece, Train};
use sim_deterministic::units::{BEAT, Seconds, Tick, Ticks};
use sim_deterministic::{Event, Key, Service, Trace, Wait, World};

use crate::claims::{Claim, Layout, Resource};
use crate::places::{Gazetteer, trip_name};
use crate::{AnalysisError, check_window, run_to};

/// Overlaps of two runs are one conflict while no more than this lies between them.
const APART: Ticks = Seconds(120).ticks();
/// An overlap explains a wait of one of its runs for the other's train that is this near in time.
const EXPLAINS: Ticks = Seconds(1800).ticks();
const MOST_OVERLAPS: usize = 5_000_000;
const FRAME: Ticks = Seconds(600).ticks();

/// A train, and the working that it is on or bound for.
type Party = (Key<Train>, Option<(Service, Tick)>);

/// How two trains are in each other's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// One follows the other too closely.
    Headway,
    /// They would meet on one track.
    Opposing,
    /// Their ways cross.
    Junction,
    /// They need one platform.
    Platform,
    /// No blocking times overlap, but the simulation holds one: for the planned order, or lest they lock a line.
    Dispatching,
}

impl ConflictKind {
    /// The word for it in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Headway => "headway",
            Self::Opposing => "opposing",
            Self::Junction => "junction",
            Self::Platform => "platform",
            Self::Dispatching => "dispatching",
        }
    }
}

/// Two runs that are in each other's way, over one piece or several in a row.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The train that has the track first, and the one that then needs it.
    pub trains: [Key<Train>; 2],
    /// What each is working.
    pub trips: [String; 2],
    /// How it begins.
    pub kind: ConflictKind,
    /// Where it begins, in words.
    pub place: String,
    /// The trace of the second train, and the piece of that where it begins.
    pub at: (usize, Key<Piece>),
    /// From the start of its first overlap to the end of its last.
    pub times: [Tick; 2],
    /// Its longest overlap.
    pub overlap: Ticks,
    /// Each trace and block of the second train's on which they overlap, and when.
    pub(crate) overlaps: Vec<([usize; 2], [Tick; 2])>,
}

/// The conflicts of a time, and the traces that they are between.
pub struct Conflicts {
    /// Each train's, as if it were alone.
    pub traces: Vec<Trace>,
    /// In order of time.
    pub conflicts: Vec<Conflict>,
}

/// One overlap, with the claim that came first.
struct Overlap<'a> {
    claims: [Claim<'a>; 2],
    from: Tick,
    length: Ticks,
}

fn party(trace: &Trace) -> Party {
    (trace.train, trace.work)
}

fn overlaps<'a>(traces: &'a [Trace], world: &World) -> Result<Vec<Overlap<'a>>, AnalysisError> {
    let mut layout = Layout::of(world);
    let mut claims: Vec<Claim<'a>> =
        traces.iter().enumerate().flat_map(|(number, it)| layout.claims(number, it)).collect();
    claims.sort_unstable_by_key(|it| (it.resource, it.times, it.number, it.block));
    let formations = world.query().formations().into_iter().enumerate();
    let formation: BTreeMap<Key<Train>, usize> =
        formations.flat_map(|(number, all)| all.into_iter().map(move |it| (it, number))).collect();
    let mut overlaps = Vec::new();
    for claims in claims.chunk_by(|a, b| a.resource == b.resource) {
        let mut current: Vec<Claim<'a>> = Vec::new();
        for &claim in claims {
            current.retain(|it| it.times[1] > claim.times[0]);
            // Those of one formation were run together, and so have been kept apart.
            let is_other =
                |it: &&Claim<'_>| formation[&it.trace.train] != formation[&claim.trace.train];
            overlaps.extend(current.iter().filter(is_other).filter_map(|first| {
                let (from, length) = first.overlap(&claim)?;
                Some(Overlap { claims: [*first, claim], from, length })
            }));
            current.push(claim);
            if overlaps.len() > MOST_OVERLAPS {
                return Err(AnalysisError::TooManyOverlaps(MOST_OVERLAPS));
            }
        }
    }
    Ok(overlaps)
}

impl Overlap<'_> {
    fn kind(&self, gazetteer: &Gazetteer<'_>) -> ConflictKind {
        let [first, second] = self.claims.map(|it| it.block().way);
        match self.claims[0].resource {
            Resource::Crossing(_) | Resource::Junction(_) => ConflictKind::Junction,
            Resource::Piece(piece) if gazetteer.platform(piece).is_some() => ConflictKind::Platform,
            Resource::Piece(_) if first == second => ConflictKind::Headway,
            Resource::Piece(_) => ConflictKind::Opposing,
        }
    }
}

/// The overlaps of each pair of runs as conflicts, each with its parties.
fn gather(
    mut overlaps: Vec<Overlap<'_>>,
    gazetteer: &Gazetteer<'_>,
) -> Vec<([Party; 2], Conflict)> {
    let pair = |it: &Overlap<'_>| {
        let [one, other] = it.claims.map(|it| party(it.trace));
        [one.min(other), one.max(other)]
    };
    // Of those that begin together the longest tells most, since trains are given whole sections.
    overlaps.sort_by_key(|it| (pair(it), it.from, -it.length.0));
    let mut conflicts: Vec<([Party; 2], Conflict)> = Vec::new();
    for overlap in overlaps {
        let (second, times) = (overlap.claims[1], [overlap.from, overlap.from + overlap.length]);
        let piece = second.block().way.piece;
        match conflicts
            .last_mut()
            .filter(|it| it.0 == pair(&overlap) && times[0] <= it.1.times[1] + APART)
        {
            Some((_, conflict)) => {
                conflict.times[1] = conflict.times[1].max(times[1]);
                conflict.overlap = conflict.overlap.max(overlap.length);
                conflict.overlaps.push(([second.number, second.block], times));
            }
            None => conflicts.push((
                pair(&overlap),
                Conflict {
                    trains: overlap.claims.map(|it| it.trace.train),
                    trips: overlap.claims.map(|it| trip_name(party(it.trace), gazetteer.world)),
                    kind: overlap.kind(gazetteer),
                    place: gazetteer.place(second.trace, second.block),
                    at: (second.number, piece),
                    times,
                    overlap: overlap.length,
                    overlaps: vec![([second.number, second.block], times)],
                },
            )),
        }
    }
    conflicts
}

/// Runs all the trains together, and gives each wait in which both had kept their own times until then,
/// with its length.
fn first_waits(mut world: World, [from, to]: [Tick; 2]) -> Vec<(Wait, Ticks)> {
    world.report_waits();
    let (mut waits, mut disturbed): (Vec<(Wait, Ticks)>, _) = (Vec::new(), BTreeSet::new());
    let mut latest: BTreeMap<Key<Train>, usize> = BTreeMap::new();
    while world.tick() < to {
        let end = to.min(world.tick() + FRAME);
        for event in run_to(&mut world, end).0 {
            match event {
                Event::Call(call) if call.departure <= call.planned_departure => {
                    disturbed.remove(&call.train);
                }
                Event::Wait(wait) if !wait.is_coupling => {
                    let going_on = latest.get(&wait.train).map(|&it| &mut waits[it]);
                    if let Some((_, length)) = going_on.filter(|it| it.0.tick + it.1 == wait.tick) {
                        *length += BEAT;
                    }
                    // What happened before the time that is asked about explains nothing in it.
                    if wait.tick >= from && disturbed.insert(wait.train) {
                        let is_first = !disturbed.contains(&wait.blocker);
                        latest.extend(is_first.then_some((wait.train, waits.len())));
                        waits.extend(is_first.then_some((*wait, BEAT)));
                    }
                }
                _ => {}
            }
        }
    }
    waits
}

/// The waits that no overlap explains, as conflicts.
fn unexplained(
    waits: Vec<(Wait, Ticks)>,
    (traces, overlapping): (&[Trace], &[([Party; 2], Conflict)]),
    gazetteer: &Gazetteer<'_>,
) -> Vec<Conflict> {
    let mut listed: BTreeMap<(Party, Key<Train>), Vec<[Tick; 2]>> = BTreeMap::new();
    for &([one, other], Conflict { times, .. }) in overlapping {
        [(one, other.0), (other, one.0)]
            .into_iter()
            .for_each(|it| listed.entry(it).or_default().push(times));
    }
    let mut of_train: BTreeMap<Key<Train>, Vec<usize>> = BTreeMap::new();
    traces
        .iter()
        .enumerate()
        .for_each(|(number, it)| of_train.entry(it.train).or_default().push(number));
    let conflict = |(wait, length): (Wait, Ticks)| {
        let [first, second] =
            [(wait.blocker, wait.blockers_assignment), (wait.train, wait.assignment)]
                .map(|(train, work)| (train, work.map(|it| (it.service, it.start))));
        let is_near =
            |[from, to]: &[Tick; 2]| (*from - EXPLAINS..*to + EXPLAINS).contains(&wait.tick);
        if listed.get(&(second, first.0)).is_some_and(|all| all.iter().any(is_near)) {
            return None;
        }
        // Alone, it would have been given at this beat the piece that it waits for.
        let own = of_train.get(&wait.train).or(of_train.get(&wait.blocker))?;
        let blocks = own
            .iter()
            .flat_map(|&number| (0..traces[number].blocks.len()).map(move |it| (number, it)));
        let (number, block) = blocks.min_by_key(|&(number, it)| {
            traces[number].blocks[it].times[0].since(wait.tick).0.abs()
        })?;
        let (piece, times) =
            (traces[number].blocks[block].way.piece, [wait.tick, wait.tick + length]);
        Some(Conflict {
            trains: [first.0, second.0],
            trips: [first, second].map(|it| trip_name(it, gazetteer.world)),
            kind: ConflictKind::Dispatching,
            place: gazetteer.place(&traces[number], block),
            at: (number, piece),
            times,
            overlap: length,
            overlaps: vec![([number, block], times)],
        })
    };
    waits.into_iter().filter_map(conflict).collect()
}

/// The conflicts between two ticks. `progress` is told the trains done and to do.
pub fn conflicts(
    world: &World,
    window: [Tick; 2],
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Conflicts, AnalysisError> {
    check_window(world, window)?;
    let (query, gazetteer) = (world.query(), Gazetteer::of(world));
    let traces = query.traces_alone(&query.formations(), window, progress);
    let overlapping = gather(overlaps(&traces, world)?, &gazetteer);
    let waits = first_waits(query.undisturbed(), window);
    let mut conflicts = unexplained(waits, (&traces, &overlapping), &gazetteer);
    conflicts.extend(overlapping.into_iter().map(|it| it.1));
    conflicts.sort_by_key(|it| (it.times, it.trains));
    Ok(Conflicts { traces, conflicts })
}

//! How full a section is: its trains' blocking times pushed together in their order, as in UIC 406.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Piece, Station};
use sim_deterministic::units::{Seconds, Tick, Ticks};
use sim_deterministic::{Key, Trace, World};

use crate::claims::{Claim, Layout, Resource};
use crate::places::Gazetteer;
use crate::{AnalysisError, check_window, metres};

/// Trains that enter the section in the time are followed for this long after it.
const RUN_OUT: Ticks = Seconds(4 * 3600).ticks();
/// How many earlier trains are looked at for the one that a train follows.
const LOOK_BACK: usize = 24;

/// How closely trains of one line can follow those of another.
pub struct Headway {
    /// The lines of the leader and the follower.
    pub lines: [String; 2],
    /// The least time between them where they come onto the same track, of all such pairs.
    pub least: Ticks,
    /// How many such pairs there are.
    pub pairs: usize,
}

/// What a section's timetable asks of it.
#[derive(Default)]
pub struct Capacity {
    /// How many trains use some of it.
    pub trains: usize,
    /// When the first of them enters, and the last.
    pub entries: [Tick; 2],
    /// The time that they need when pushed together.
    pub compressed: Ticks,
    /// For each pair of lines whose trains follow each other, the closest first.
    pub headways: Vec<Headway>,
    /// The place that accounts for most of the compressed time.
    pub bottleneck: Option<String>,
    /// Every train's trace as if it were alone.
    pub traces: Vec<Trace>,
    /// Those of the section's trains, cut to the section and pushed together from the start of the time.
    pub compressed_traces: Vec<Trace>,
    /// A trace that runs through the section, and a piece of it there.
    pub through: Option<(usize, Key<Piece>)>,
}

/// One train's claims on the section.
struct Passage<'a> {
    claims: Vec<Claim<'a>>,
    entry: Tick,
    /// How much later it is when they are pushed together.
    shift: Ticks,
}

/// The blocks of a trace from one station to another. It has the platform at an end if it goes on beyond that.
fn between(
    trace: &Trace,
    [from, to]: [&BTreeSet<Key<Station>>; 2],
    gazetteer: &Gazetteer<'_>,
) -> Option<std::ops::Range<usize>> {
    let stations = gazetteer.stations(trace);
    let visits: Vec<&[(usize, Key<Station>)]> = stations.chunk_by(|a, b| a.1 == b.1).collect();
    let first = visits.iter().position(|it| from.contains(&it[0].1))?;
    let last = first + 1 + visits[first + 1..].iter().position(|it| to.contains(&it[0].1))?;
    let blocks = |visit: usize| [visits[visit][0].0, visits[visit][visits[visit].len() - 1].0 + 1];
    Some(blocks(first)[usize::from(first == 0)]..blocks(last)[usize::from(last + 1 < visits.len())])
}

/// The least time by which one passage can follow another in its direction, if they share track that way.
fn headway(leader: &Passage<'_>, follower: &Passage<'_>) -> Option<Ticks> {
    let ahead: BTreeMap<Resource, &Claim<'_>> =
        leader.claims.iter().map(|it| (it.resource, it)).collect();
    let shared = follower.claims.iter().filter_map(|it| Some((*ahead.get(&it.resource)?, it)));
    let (first, second) = shared.clone().find(|(a, b)| a.block().way == b.block().way)?;
    let reaches = |claim: &Claim<'_>| {
        let samples = &claim.trace.samples;
        let after = samples.partition_point(|it| it.front <= claim.block().span[0]);
        let [a, b] = [after.saturating_sub(1), after.min(samples.len() - 1)].map(|it| samples[it]);
        let share = metres(claim.block().span[0] - a.front) / metres(b.front - a.front).max(0.001);
        a.tick + Ticks((b.tick.since(a.tick).0 as f64 * share.clamp(0.0, 1.0)) as i64)
    };
    let needed = shared.filter_map(|(a, b)| Some(a.clearances(b)?[0])).max()?;
    Some(needed + reaches(second).since(reaches(first))).filter(|it| *it > Ticks(0))
}

fn headways(passages: &[Passage<'_>], world: &World) -> Vec<Headway> {
    let line = |passage: &Passage<'_>| {
        let trace = passage.claims[0].trace;
        let calls =
            |it: &_| world.query().timetable().calls(*it).any(|it| !it.platforms.is_empty());
        let line = trace.work.map(|it| it.0).filter(calls).and_then(|it| it.line(world.design()));
        line.map_or("empty trains".to_owned(), |it| it.name.clone())
    };
    let is_one = |a: &Passage<'_>, b: &Passage<'_>| {
        let [a, b] = [a, b].map(|it| it.claims[0].trace);
        a.train == b.train && a.blocks.iter().any(|it| it.times[1] >= b.blocks[0].times[0])
    };
    let follows = |(place, follower): (usize, &Passage<'_>)| {
        let mut earlier =
            passages[..place].iter().rev().take(LOOK_BACK).filter(|it| !is_one(it, follower));
        earlier.find_map(|leader| Some(([leader, follower].map(line), headway(leader, follower)?)))
    };
    let mut pairs: Vec<([String; 2], Ticks)> =
        passages.iter().enumerate().filter_map(follows).collect();
    // With nothing to follow, a train is timed behind another like it.
    if pairs.is_empty() {
        pairs.extend(passages.iter().filter_map(|it| Some(([it, it].map(line), headway(it, it)?))));
    }
    pairs.sort();
    let least = |alike: &[([String; 2], Ticks)]| Headway {
        lines: alike[0].0.clone(),
        least: alike[0].1,
        pairs: alike.len(),
    };
    let mut headways: Vec<Headway> = pairs.chunk_by(|a, b| a.0 == b.0).map(least).collect();
    headways.sort_by_key(|it| it.least);
    headways
}

/// Moves each passage as early as those before it allow. Gives the claim that holds each back, if one does.
fn compress<'a>(passages: &mut [Passage<'a>], start: Tick) -> Vec<Claim<'a>> {
    let mut earlier: BTreeMap<Resource, Vec<(Claim<'a>, Ticks)>> = BTreeMap::new();
    let mut binding = Vec::new();
    for passage in passages {
        let middle = |it: &Claim<'_>| it.times[0].0 + it.times[1].0;
        let behind = |claim: &Claim<'a>| {
            // Where it overtakes or meets an earlier train, it is not behind that one.
            let others = earlier.get(&claim.resource)?.iter().rev().take(LOOK_BACK);
            let others = others.filter(|it| middle(&it.0) <= middle(claim));
            let shifts =
                others.filter_map(|(other, shift)| Some(*shift + other.clearances(claim)?[0]));
            Some((shifts.take(2).max()?, *claim))
        };
        let held_back = passage.claims.iter().rev().filter_map(behind).max_by_key(|it| it.0);
        let held_back = held_back.filter(|it| it.0 >= start.since(passage.entry));
        passage.shift = held_back.map_or(start.since(passage.entry), |it| it.0);
        binding.extend(held_back.map(|it| it.1));
        for &claim in &passage.claims {
            earlier.entry(claim.resource).or_default().push((claim, passage.shift));
        }
    }
    binding
}

/// How soon the compressed timetable could begin again, and a claim on the resource that decides that.
fn period<'a>(passages: &[Passage<'a>]) -> Option<(Ticks, Claim<'a>)> {
    let mut uses: BTreeMap<Resource, [(Claim<'a>, Ticks); 2]> = BTreeMap::new();
    for Passage { claims, shift, .. } in passages {
        for &claim in claims {
            let [first, last] = uses.entry(claim.resource).or_insert([(claim, *shift); 2]);
            if claim.times[0] + *shift < first.0.times[0] + first.1 {
                *first = (claim, *shift);
            }
            if claim.times[1] + *shift > last.0.times[1] + last.1 {
                *last = (claim, *shift);
            }
        }
    }
    let again = |[first, last]: [(Claim<'a>, Ticks); 2]| {
        Some((last.0.clearances(&first.0)?[0] + last.1 - first.1, first.0))
    };
    uses.into_values().filter_map(again).max_by_key(|it| it.0)
}

impl Passage<'_> {
    fn compressed(&self) -> Trace {
        let (trace, blocks) =
            (self.claims[0].trace, [self.claims[0], self.claims[self.claims.len() - 1]]);
        let mut blocks = trace.blocks[blocks[0].block..=blocks[1].block].to_vec();
        let (span, mut samples) =
            (blocks[0].span[0]..=blocks[blocks.len() - 1].span[1], trace.samples.clone());
        let within = samples.partition_point(|it| it.front < *span.start()).saturating_sub(1)
            ..(samples.partition_point(|it| it.front <= *span.end()) + 1).min(samples.len());
        samples = samples[within].to_vec();
        blocks.iter_mut().for_each(|it| it.times = it.times.map(|time| time + self.shift));
        samples.iter_mut().for_each(|it| it.tick += self.shift);
        Trace { blocks, samples, ..*trace }
    }
}

/// The use of the track that trains take from one station to another, by all that enter it between two ticks.
pub fn capacity(
    world: &World,
    ends: [&BTreeSet<Key<Station>>; 2],
    window: [Tick; 2],
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Capacity, AnalysisError> {
    check_window(world, window)?;
    let (query, gazetteer, mut layout) = (world.query(), Gazetteer::of(world), Layout::of(world));
    // A train that is in the section already belongs to the time before, but shows where the section lies.
    let traced = [(window[0] - RUN_OUT).max(world.tick()), window[1] + RUN_OUT];
    let traces = query.traces_alone(&query.formations(), traced, progress);
    let (mut section, mut through) = (BTreeSet::new(), None);
    for (number, trace) in traces.iter().enumerate() {
        let Some(blocks) = between(trace, ends, &gazetteer).filter(|it| !it.is_empty()) else {
            continue;
        };
        through = through.or(Some((number, trace.blocks[blocks.start].way.piece)));
        let claims =
            layout.claims(number, trace).into_iter().filter(|it| blocks.contains(&it.block));
        section.extend(claims.map(|it| it.resource));
    }
    let mut passages = Vec::new();
    for (number, trace) in traces.iter().enumerate() {
        let mut claims = layout.claims(number, trace);
        claims.retain(|it| section.contains(&it.resource));
        let entry = claims
            .iter()
            .map(|it| it.times[0])
            .min()
            .filter(|it| (window[0]..window[1]).contains(it));
        passages.extend(entry.map(|entry| Passage { claims, entry, shift: Ticks(0) }));
    }
    passages.sort_by_key(|it| it.entry);
    let binding = compress(&mut passages, window[0]);
    let period = period(&passages);
    let mut weights: BTreeMap<Resource, (Ticks, Claim<'_>)> = BTreeMap::new();
    for claim in binding.into_iter().chain(period.map(|it| it.1).filter(|_| passages.len() == 1)) {
        weights.entry(claim.resource).or_insert((Ticks(0), claim)).0 +=
            claim.times[1].since(claim.times[0]);
    }
    let worst = weights.into_values().max_by_key(|it| it.0).or(period);
    let bottleneck = worst.map(|(_, Claim { trace, block, .. })| {
        let (place, stations) = (gazetteer.place(trace, block), gazetteer.stations(trace));
        let past = |&(last, station): &(usize, Key<Station>)| {
            let [from, to] =
                trace.blocks[block].span.map(|it| metres(it - trace.blocks[last].span[1]) / 1000.0);
            format!("{place}, {from:.1} to {to:.1} km after {}", gazetteer.name(station))
        };
        let before = stations.iter().rfind(|it| it.0 <= block).filter(|it| it.0 < block);
        before.map_or(place.clone(), past)
    });
    let runs: BTreeSet<_> =
        passages.iter().map(|it| it.claims[0].trace).map(|it| (it.train, it.work)).collect();
    let found = Capacity {
        trains: runs.len(),
        entries: [passages.first(), passages.last()].map(|it| it.map_or(window[0], |it| it.entry)),
        compressed: period.map_or(Ticks(0), |it| it.0),
        headways: headways(&passages, world),
        bottleneck,
        compressed_traces: passages.iter().map(Passage::compressed).collect(),
        through,
        traces: Vec::new(),
    };
    Ok(Capacity { traces, ..found })
}

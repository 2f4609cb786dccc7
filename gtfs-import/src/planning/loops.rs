//! Passing loops that a timetable proves: its trains meet there, and the map has one track.

use std::collections::BTreeMap;

use authoring::quoting::quoted;
use authoring::track::{Span, Way};

use super::Planner;
use super::occupancy::Passage;
use crate::Time;

/// The metres of a loop at each end of the trains in it, for the points and the signals.
const THROAT: f64 = 35.0;
/// Two trains meet if they are due at a place within this time of each other.
const MEET: Time = 30;
/// A loop serves a meet if one of the trains would wait there for no longer than this.
const LONGEST_WAIT: f64 = 150.0;
/// A loop at a station is worth this many times one between stations.
const AT_A_STATION: f64 = 1.5;
/// Between stations, loops are looked for at places this many metres apart.
const GRID: f64 = 100.0;

pub(crate) struct Loop {
    pub(crate) span: Span,
    /// How many meets it serves.
    pub(crate) meets: usize,
    pub(crate) why: String,
}

#[derive(Clone, Copy)]
struct Meet {
    metres: f64,
    /// The seconds that one train would wait, for each metre that the loop is from there.
    wait: f64,
    workings: [usize; 2],
}

/// Where on the track that they share two opposing trains are nearest in time, and how near.
fn nearest(one: &Passage, other: &Passage) -> (Time, f64) {
    let (from, to) =
        (one.span.range[0].max(other.span.range[0]), one.span.range[1].min(other.span.range[1]));
    let gap = |step: u8| {
        let metres = from + (to - from) * f64::from(step) / 32.0;
        let (a, b) = (one.at(metres), other.at(metres));
        ((a[0] - b[1]).max(b[0] - a[1]).max(0), step.abs_diff(16), metres)
    };
    let (gap, _, metres) = (0..=32).map(gap).min_by_key(|it| (it.0, it.1)).unwrap_or_default();
    (gap, metres)
}

impl Planner<'_> {
    fn meets(&self, link: usize) -> Vec<Meet> {
        let mut best: BTreeMap<[usize; 2], (Time, Meet)> = BTreeMap::new();
        for (owner, &one) in self.occupancy.on(link).filter(|it| !it.1.span.way.backward) {
            for (theirs, other, _) in
                self.occupancy.around(one, MEET).filter(|it| one.opposes(it.1))
            {
                let (workings, (gap, metres)) =
                    ([owner.working(), theirs.working()], nearest(&one, other));
                let pace = |it: &Passage| {
                    let pace = (it.times[1] - it.times[0]) as f64 / it.span.metres().max(1.0);
                    if it.is_standing { 0.1 } else { pace.min(0.3) }
                };
                // Where one run ends and another starts, the one train may work both.
                let [first, second] = workings.map(|it| self.workings[it].times());
                let overlaps = first[0].max(second[0]) < first[1].min(second[1]);
                if overlaps
                    && workings[0] != workings[1]
                    && best.get(&workings).map_or(MEET + 1, |it| it.0) > gap
                {
                    best.insert(
                        workings,
                        (gap, Meet { metres, wait: pace(&one) + pace(other), workings }),
                    );
                }
            }
        }
        best.into_values().map(|it| it.1).collect()
    }

    fn loops_on(&self, link: usize) -> Vec<Loop> {
        let (mut meets, ways, links) = (self.meets(link), Way::both(link), self.router.links);
        let Some(train) = meets
            .iter()
            .flat_map(|it| it.workings)
            .map(|it| self.workings[it].vehicle)
            .max_by_key(|it| it.class.metres)
        else {
            return Vec::new();
        };
        let wait = |meet: &Meet, site: f64| (meet.metres - site).abs() * meet.wait;
        // Trains can pass at an end of the link where they have different tracks beyond it.
        for way in ways {
            let is_one_way =
                |&next: &Way| self.router.is_used(next) && !self.router.is_used(next.reversed());
            if links.after(way).iter().any(is_one_way) {
                meets.retain(|meet| wait(meet, links.whole(way).end()) > LONGEST_WAIT);
            }
        }
        let stands = self
            .occupancy
            .on(link)
            .filter(|it| it.1.is_standing)
            .map(|it| (it.1.span.range[0].to_bits(), it.1.span));
        let stands: BTreeMap<u64, Span> = stands.collect();
        let around = |middle: f64, length: f64| {
            Span::between(ways[0], middle - length / 2.0 - THROAT, middle + length / 2.0 + THROAT)
        };
        let mut grid: Vec<u32> = meets.iter().map(|meet| (meet.metres / GRID) as u32).collect();
        grid.sort_unstable();
        grid.dedup();
        let between =
            grid.into_iter().map(|it| around((f64::from(it) + 0.5) * GRID, train.metres() + 10.0));
        let between =
            between.filter(|site| stands.values().all(|stand| site.overlap(stand.range) < 0.0));
        let at_stations = stands
            .values()
            .map(|it| (around(it.middle(), it.metres().max(train.metres() + 10.0)), AT_A_STATION));
        let mut sites: Vec<(Span, f64)> = at_stations.chain(between.map(|it| (it, 1.0))).collect();
        // One at the end of the link shares the junction there, or stops short of the buffers.
        for (site, _) in &mut sites {
            let shift = (10.0 - site.range[0]).max(0.0)
                - (site.range[1] + 10.0 - links[link].metres()).max(0.0);
            site.range = site.range.map(|it| it + shift);
        }
        sites.retain(|it| it.0.range[0] >= 9.0 && it.0.range[1] <= links[link].metres() - 9.0);
        let mut loops = Vec::new();
        loop {
            let worth = |&(site, weight): &(Span, f64)| {
                let served = meets
                    .iter()
                    .map(|meet| wait(meet, site.middle()))
                    .filter(|&it| it <= LONGEST_WAIT);
                (weight * served.map(|wait| 2.0 - wait / LONGEST_WAIT).sum::<f64>(), site)
            };
            let best =
                sites.iter().map(worth).filter(|it| it.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, span)) = best else { return loops };
            let served: Vec<Meet> =
                meets.extract_if(.., |meet| wait(meet, span.middle()) <= LONGEST_WAIT).collect();
            sites.retain(|site| span.overlap(site.0.range) < -THROAT);
            let [one, other] = served[0]
                .workings
                .map(|it| quoted(&self.timetable.trips[self.workings[it].trip].id));
            let why = format!(
                "trips {one} and {other} meet here, and the map has one track (meets here in all: {})",
                served.len()
            );
            loops.push(Loop { span, meets: served.len(), why });
        }
    }

    fn single_lines(&self) -> impl Iterator<Item = usize> {
        self.router
            .links
            .numbers()
            .filter(|&link| Way::both(link).into_iter().all(|way| self.router.is_used(way)))
    }

    /// The loops that the timetable needs, those with most meets first.
    pub(crate) fn loops(&mut self) -> Vec<Loop> {
        self.enter_as_planned();
        let mut loops: Vec<Loop> = self.single_lines().flat_map(|it| self.loops_on(it)).collect();
        loops.sort_by_key(|it| std::cmp::Reverse(it.meets));
        loops
    }
}

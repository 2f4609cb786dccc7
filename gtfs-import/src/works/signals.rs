//! Signals for the track of a map, by the way that the timetable uses it.
//!
//! Track that is used in one direction gets one-way signals, so no train can meet another there. Track
//! that is used in both gets signals at its platforms, and lineside blocks, without which a driver would
//! ask for the line beyond a loop from as far back as the loop before.

use std::collections::BTreeMap;

use authoring::track::{Spacing, Span, Way};
use sim_deterministic::design::{SignalKind, System};

use super::{Origin, Works};
use crate::planning::Plan;

/// One-way signals keep this many metres from track that is used in both directions.
const MARGIN: f64 = 3.0;

/// Ranges in order, none of which touch.
#[derive(Default)]
struct Ranges(Vec<[f64; 2]>);

impl Ranges {
    fn add(&mut self, [from, to]: [f64; 2]) {
        let touching =
            self.0.partition_point(|it| it[1] < from)..self.0.partition_point(|it| it[0] <= to);
        let whole = self.0[touching.clone()]
            .iter()
            .fold([from, to], |all, it| [all[0].min(it[0]), all[1].max(it[1])]);
        self.0.splice(touching, [whole]);
    }

    /// The parts of a range, each with whether it is within a margin of these.
    fn divide(&self, [mut from, to]: [f64; 2]) -> Vec<([f64; 2], bool)> {
        let mut parts = Vec::new();
        for range in &self.0 {
            for (end, is_within) in [(range[0] - MARGIN, false), (range[1] + MARGIN, true)] {
                let end = end.clamp(from, to);
                parts.push(([std::mem::replace(&mut from, end), end], is_within));
            }
        }
        parts.push(([from, to], false));
        parts.retain(|([from, to], _)| to > from);
        parts
    }
}

impl Works<'_> {
    /// Makes the mapped signals of a span one-way, if it has none for the other direction.
    fn bar(&mut self, span: Span) {
        let inner = |it: &f64| span.range[0] < *it && *it < span.range[1];
        let joints = |way: Way| {
            self.links
                .nodes(way.link)
                .filter(inner)
                .map(|it| self.links.joint(&self.track, way, it))
                .collect::<Vec<_>>()
        };
        let (own, opposing) = (joints(span.way), joints(span.way.reversed()));
        if !opposing.iter().any(|joint| self.track.signals.contains_key(joint)) {
            own.into_iter().for_each(|joint| {
                _ = self.track.signals.entry(joint).and_modify(|it| it.1.kind = SignalKind::OneWay)
            });
        }
    }

    /// The metres before a way that only its own trains use, as far as the junction before.
    fn room_behind<T>(&self, way: Way, used: &BTreeMap<Way, T>) -> f64 {
        let is_used = |it: &&Way| used.contains_key(it) || used.contains_key(&it.reversed());
        let behind: Vec<&Way> = self.links.after(way.reversed()).iter().filter(is_used).collect();
        match behind[..] {
            [only]
                if !used.contains_key(only)
                    && self.links.after(only.reversed()).iter().filter(is_used).count() == 1 =>
            {
                self.links[only.link].metres()
            }
            _ => 0.0,
        }
    }

    pub(super) fn signals(&mut self, plan: &Plan) {
        let Origin::Real { is_fitted: false } = self.origin else { return };
        let (mut used, none): (BTreeMap<Way, (Ranges, f64)>, _) =
            (BTreeMap::new(), Ranges::default());
        for (span, vehicle) in plan.uses() {
            let (ranges, longest) = used.entry(span.way).or_default();
            ranges.add(span.range);
            *longest = longest.max(vehicle.metres());
        }
        let crossings = self.links.cut_at_crossings(&mut self.track);
        for (&way, (ranges, train)) in &used {
            let opposing = used.get(&way.reversed()).map_or(&none, |it| &it.0);
            for (range, is_two_way) in ranges.0.iter().flat_map(|&range| opposing.divide(range)) {
                let span = Span { way, range };
                let piece = self.links.piece_at(&self.track, way.link, span.middle());
                if piece.survey.is_none() {
                    continue;
                }
                let system = piece.signalling.unwrap_or(self.company.signalling).system;
                let block = Spacing::usual_block(system);
                let is_contested = |&next: &Way| {
                    let others = self
                        .links
                        .after(next.reversed())
                        .iter()
                        .map(|it| it.reversed())
                        .filter(|&it| it != way);
                    used.contains_key(&next)
                        && others.chain([next.reversed()]).any(|it| used.contains_key(&it))
                };
                let goes_on = match span.end() == self.links.whole(way).end() {
                    true => self
                        .links
                        .after(way)
                        .iter()
                        .any(|it| block.is_some() && used.contains_key(it) || is_contested(it)),
                    false => ranges.0.iter().any(|it| it[0] < span.end() && span.end() < it[1]),
                };
                let (train, room_behind) = (
                    *train,
                    if span.start() == self.links.whole(way).start() {
                        self.room_behind(way, &used)
                    } else {
                        0.0
                    },
                );
                let mut crossed = crossings.get(&way.link).cloned().unwrap_or_default();
                // Those just behind it are in the section that leads onto it.
                let is_crossed = |it: &Way| {
                    block.is_none()
                        && used.contains_key(&it.reversed())
                        && crossings.contains_key(&it.link)
                };
                crossed.extend(
                    self.links
                        .after(way.reversed())
                        .iter()
                        .any(is_crossed)
                        .then(|| self.links.whole(way).start()),
                );
                let crossings = &crossed;
                let spacing = match is_two_way {
                    true => Spacing {
                        kind: SignalKind::Path,
                        train,
                        block: block.filter(|_| system == System::Lineside),
                        guards_end: false,
                        room_behind,
                        crossings: &[],
                    },
                    false => Spacing {
                        kind: SignalKind::OneWay,
                        train,
                        block,
                        guards_end: goes_on,
                        room_behind,
                        crossings,
                    },
                };
                if !is_two_way {
                    self.bar(span);
                }
                self.links.signal(&mut self.track, span, spacing);
            }
        }
    }
}

//! The cheapest ways from some standing trains to some places where they could stand.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};

use authoring::earth::{Course, LatLon};
use authoring::track::{Span, Way};

use super::{Router, Vehicle};
use crate::Time;
use crate::feed::Mode;

/// A train reverses this many metres clear of the points behind it.
const CLEARANCE: f64 = 15.0;
/// A metre costs one more for each so many metres that it lies off the trip's shape, beyond the first
/// such distance and up to three more.
const OFF_SHAPE: f64 = 40.0;

/// What it costs to leave the links that a train is to keep to.
const ASTRAY: f64 = 100_000.0;

/// The track from one stand to another.
pub(crate) struct Leg {
    /// The first takes in the train as it sets off. Two in a row on one link are a reversal.
    pub(crate) spans: Vec<Span>,
    pub(crate) metres: f64,
    pub(crate) cost: f64,
    least_time: OnceCell<Time>,
}

/// What a search may do.
#[derive(Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub(crate) vehicle: Vehicle,
    pub(crate) metres: f64,
    /// The most metres against the usual direction.
    pub(crate) wrong_way: f64,
    /// What it costs to set off by reversing, if the train may.
    pub(crate) reversal: Option<f64>,
    /// Whether it may also reverse on the way.
    pub(crate) shunts: bool,
    pub(crate) shape: Option<&'a Course>,
    /// The links to take at points, where it can.
    pub(crate) keeps_to: Option<&'a BTreeSet<usize>>,
}

/// The end of a span that has been reached.
#[derive(Clone, Copy)]
struct Reached {
    span: Span,
    before: Option<usize>,
    source: usize,
    cost: f64,
    metres: f64,
    wrong_way: f64,
}

pub(crate) struct Search<'a> {
    router: &'a Router<'a>,
    limits: Limits<'a>,
    reached: Vec<Reached>,
    /// By target.
    best: Vec<Option<usize>>,
}

impl Vehicle {
    /// What a reversal costs, in metres. Most trams have a cab at one end.
    pub(crate) fn reversal_cost(self) -> f64 {
        if self.mode == Mode::Tram { 1500.0 } else { 800.0 }
    }
}

impl Leg {
    pub(crate) fn new(spans: Vec<Span>, metres: f64, cost: f64) -> Self {
        Self { spans, metres, cost, least_time: OnceCell::new() }
    }

    /// The least time that it takes, for the one kind of train that it is for.
    pub(crate) fn seconds(&self, router: &Router<'_>, vehicle: Vehicle) -> Time {
        *self.least_time.get_or_init(|| router.seconds(&self.spans, vehicle.metres(), vehicle))
    }

    /// Its spans from each start to the next stop, between which it reverses.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &[Span]> {
        self.spans.chunk_by(|one, next| one.way != next.way.reversed())
    }
}

impl<'a> Router<'a> {
    /// Searches from stands that each have a cost so far.
    pub(crate) fn search(
        &'a self,
        sources: &[(Span, f64)],
        targets: &[Span],
        limits: Limits<'a>,
    ) -> Search<'a> {
        let mut search =
            Search { router: self, limits, reached: Vec::new(), best: vec![None; targets.len()] };
        search.run(sources, targets);
        search
    }

    /// The track under a train that has reversed at a stand, if its link has room for that.
    fn reversed(&self, stand: Span, vehicle: Vehicle) -> Option<Span> {
        let rear = stand.end() - stand.way.sign() * stand.metres().max(vehicle.metres() + 2.0);
        let fits = (-0.01..=self.links[stand.way.link].metres() + 0.01).contains(&rear);
        let rear = if stand.metres() >= vehicle.metres() + 2.0 { stand.start() } else { rear };
        fits.then(|| Span::between(stand.way.reversed(), stand.end(), rear))
    }
}

impl Search<'_> {
    /// Goes on over a span, of which the train has `behind` metres under it already.
    fn extend(
        &mut self,
        from: Reached,
        before: Option<usize>,
        span: Span,
        behind: f64,
    ) -> Option<usize> {
        let (router, metres) = (self.router, (span.metres() - behind).max(0.0));
        let off_shape = self.limits.shape.map_or(0.0, |shape| {
            (shape.metres_from(router.point(span)) / OFF_SHAPE - 1.0).clamp(0.0, 3.0)
        });
        let next = Reached {
            span,
            before,
            source: from.source,
            cost: from.cost + metres * (router.rate(span, self.limits.vehicle)? + off_shape),
            metres: from.metres + metres,
            wrong_way: from.wrong_way + metres * router.wrong(span.way),
        };
        let is_allowed =
            next.metres <= self.limits.metres && next.wrong_way <= self.limits.wrong_way;
        is_allowed.then(|| {
            self.reached.push(next);
            self.reached.len() - 1
        })
    }

    /// Runs on from the end of `body`, which is under the train or has no length: to each target
    /// ahead on its link, and to the end of that.
    fn advance(
        &mut self,
        (from, before): (Reached, Option<usize>),
        body: Span,
        targets: &HashMap<Way, Vec<(usize, Span)>>,
    ) -> Option<usize> {
        let up_to = |end: f64| Span::between(body.way, body.start(), end);
        for &(index, target) in targets.get(&body.way).into_iter().flatten() {
            if (target.end() - body.end()) * body.way.sign() >= 0.0
                && let Some(found) = self.extend(from, before, up_to(target.end()), body.metres())
                && self.best[index]
                    .is_none_or(|best| self.reached[found].cost < self.reached[best].cost)
            {
                self.best[index] = Some(found);
            }
        }
        self.extend(from, before, up_to(self.router.links.whole(body.way).end()), body.metres())
    }

    fn run(&mut self, sources: &[(Span, f64)], targets: &[Span]) {
        let (router, Limits { vehicle, reversal, shunts, keeps_to, .. }) =
            (self.router, self.limits);
        let mut by_way: HashMap<Way, Vec<(usize, Span)>> = HashMap::new();
        targets
            .iter()
            .enumerate()
            .for_each(|(index, &it)| by_way.entry(it.way).or_default().push((index, it)));
        let (mut open, mut entered, mut found) = (BinaryHeap::new(), HashSet::new(), Vec::new());
        for (source, &(span, cost)) in sources.iter().enumerate() {
            let start = Reached { span, before: None, source, cost, metres: 0.0, wrong_way: 0.0 };
            found.extend(self.advance((start, None), span, &by_way));
            if let Some((body, more)) = router.reversed(span, vehicle).zip(reversal) {
                found.extend(self.advance(
                    (Reached { cost: cost + more, ..start }, None),
                    body,
                    &by_way,
                ));
            }
        }
        loop {
            // Costs may start below zero, so they are compared in whole millimetres.
            open.extend(
                found.drain(..).map(|it| Reverse(((self.reached[it].cost * 1000.0) as i64, it))),
            );
            let Some(Reverse((_, place))) = open.pop() else { return };
            let from = self.reached[place];
            let is_settled =
                |best: &Option<usize>| best.is_some_and(|it| self.reached[it].cost <= from.cost);
            if self.best.iter().all(is_settled) {
                return;
            }
            for &way in router.links.after(from.span.way).iter().filter(|&&way| entered.insert(way))
            {
                let (whole, room) = (router.links.whole(way), vehicle.metres() + CLEARANCE);
                let start = whole.start();
                let is_astray = router.links.after(from.span.way).len() > 1
                    && keeps_to.is_some_and(|it| !it.contains(&way.link));
                let from =
                    Reached { cost: from.cost + if is_astray { ASTRAY } else { 0.0 }, ..from };
                found.extend(self.advance(
                    (from, Some(place)),
                    Span::between(way, start, start),
                    &by_way,
                ));
                let siding = Span::between(way, start, start + way.sign() * room);
                if shunts
                    && whole.metres() >= room
                    && let Some(inside) = self.extend(from, Some(place), siding, 0.0)
                {
                    let turned = Reached {
                        cost: self.reached[inside].cost + vehicle.reversal_cost(),
                        ..self.reached[inside]
                    };
                    found.extend(self.extend(turned, Some(inside), siding.reversed(), 0.0));
                }
            }
        }
    }

    /// The way to a target, and the source that it is from. Its cost includes that source's.
    pub(crate) fn leg(&self, target: usize) -> Option<(usize, Leg)> {
        let Reached { source, cost, metres, .. } = self.reached[self.best[target]?];
        let places = std::iter::successors(self.best[target], |&place| self.reached[place].before);
        let mut spans: Vec<Span> = places.map(|place| self.reached[place].span).collect();
        spans.reverse();
        Some((source, Leg::new(spans, metres, cost)))
    }

    /// The cheapest way to any target, with its source and its target.
    pub(crate) fn cheapest(&self) -> Option<([usize; 2], Leg)> {
        let cost = |target: usize| Some((self.reached[self.best[target]?].cost, target));
        let (_, target) =
            (0..self.best.len()).filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.leg(target).map(|(source, leg)| ([source, target], leg))
    }

    /// Where the track that was reached comes nearest to a point, and whether it ends there.
    pub(super) fn nearest(&self, point: LatLon) -> Option<(LatLon, bool)> {
        let Router { links, track, .. } = self.router;
        let end = |it: &Reached| {
            (
                links.point(track, it.span.way.link, it.span.end()),
                links.after(it.span.way).is_empty(),
            )
        };
        self.reached.iter().map(end).min_by_key(|it| it.0.metres_to(point).to_bits())
    }
}

//! What it costs a train to take each way: in metres, and more for each that is the wrong kind of
//! track, the wrong side, or against other trains.

use std::cell::RefCell;
use std::collections::BTreeMap;

use authoring::earth::LatLon;
use authoring::stock::{Class, usual_reversal};
use authoring::track::{Links, Place, Span, Step, Track, Way};
use sim_deterministic::design::{Platform, SignalKind, TrackMode, Usage};
use sim_deterministic::units::{Gradient, KmPerHour, Millimetres};
use sim_deterministic::{Key, PathSection, running_time};

use crate::Time;
use crate::feed::Mode;

/// What a metre costs besides its length: against the map's direction, against other trains, and on
/// the side that trains do not keep to.
const AGAINST_MAP: f64 = 4.0;
const AGAINST_TRAINS: f64 = 3.0;
const WRONG_SIDE: f64 = 0.6;
/// And for each time more that it takes than at top speed.
const SLOW: f64 = 0.2;

/// A kind of train.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Vehicle {
    pub(crate) mode: Mode,
    pub(crate) class: Class,
}

/// What is known of one link.
struct Facts {
    mode: Option<TrackMode>,
    usage: Usage,
    /// The mean of its limits, by time.
    km_per_hour: f64,
    /// What a metre costs besides its length, and the share that is against the map, by direction.
    extra: [f64; 2],
    against: [f64; 2],
    /// The places that a train cannot reach, by direction: the backs of one-way signals, and closed track.
    barred: [Vec<f64>; 2],
}

pub(crate) struct Router<'a> {
    pub(crate) track: &'a Track,
    pub(crate) links: &'a Links,
    facts: Vec<Facts>,
    /// By way, how many paths take it.
    flows: Vec<i32>,
    times: RefCell<BTreeMap<(Vehicle, Vec<Section>), Time>>,
}

type Section = (Millimetres, KmPerHour, Gradient);

impl Vehicle {
    pub(crate) fn metres(self) -> f64 {
        self.class.metres.into()
    }

    pub(crate) fn reversal(self) -> Time {
        usual_reversal(Millimetres(1000 * i32::from(self.class.metres))).0.into()
    }
}

/// What a metre of a kind of track costs a kind of train besides its length, if it can run there at all.
fn unsuitability(train: Mode, track: TrackMode) -> Option<f64> {
    use TrackMode as T;
    match (train, track) {
        (Mode::Rail, T::Rail | T::NarrowGauge)
        | (Mode::Metro, T::Subway)
        | (Mode::Tram, T::Tram | T::LightRail)
        | (Mode::Monorail, T::Monorail)
        | (Mode::Funicular, T::Funicular) => Some(0.0),
        (Mode::Rail | Mode::Metro | Mode::Monorail, T::LightRail) | (Mode::Metro, T::Monorail) => {
            Some(0.3)
        }
        (Mode::Rail | Mode::Tram | Mode::Monorail, T::Subway)
        | (Mode::Metro | Mode::Tram | Mode::Funicular, T::Rail | T::NarrowGauge)
        | (Mode::Funicular, T::Tram) => Some(2.0),
        _ => None,
    }
}

impl Facts {
    fn of(track: &Track, links: &Links, link: usize) -> Self {
        let (ways, metres) = (Way::both(link), links[link].metres());
        let survey = links.piece_at(track, link, metres / 2.0).survey;
        let extra = |step: &Step| match track.pieces[&step.way.piece].survey.map(|it| it.usage) {
            None | Some(Usage::Running) => 0.0,
            Some(Usage::Siding) => 0.3,
            Some(Usage::Crossover) => 0.6,
            Some(Usage::Spur | Usage::Yard) => 1.5,
        };
        let extra =
            links[link].steps.iter().map(|it| extra(it) * (it.range[1] - it.range[0])).sum::<f64>();
        let barred = |way: Way| {
            let is_one_way = |&node: &f64| {
                let signal = track.signals.get(&links.joint(track, way.reversed(), node));
                signal.is_some_and(|it| it.1.kind == SignalKind::OneWay)
            };
            let closed =
                links[link].steps.iter().filter(|step| track.pieces[&step.way.piece].is_closed);
            links
                .nodes(link)
                .filter(is_one_way)
                .chain(closed.map(|it| it.range[0].midpoint(it.range[1])))
                .collect()
        };
        let against = ways.map(|way| links.against(track, way) / metres);
        let hours = |it: &Step| {
            (it.range[1] - it.range[0]) / f64::from(track.pieces[&it.way.piece].limit.0)
        };
        Self {
            km_per_hour: metres / links[link].steps.iter().map(hours).sum::<f64>(),
            mode: survey.map(|it| it.mode),
            usage: survey.map_or(Usage::Running, |it| it.usage),
            extra: against.map(|against| extra / metres + AGAINST_MAP * against),
            against,
            barred: ways.map(barred),
        }
    }
}

impl<'a> Router<'a> {
    /// Where the map gives no direction, trains keep to the side that they do where it gives one: on
    /// that kind of railway, or else on any, or else to the right.
    pub(crate) fn new(track: &'a Track, links: &'a Links) -> Self {
        let mut facts: Vec<Facts> =
            links.numbers().map(|link| Facts::of(track, links, link)).collect();
        let is_line =
            |link: &usize| facts[*link].mode.is_some() && facts[*link].usage == Usage::Running;
        let sides: Vec<(usize, f64)> =
            links.numbers().filter(is_line).map(|it| (it, links.side(track, it))).collect();
        let mut votes = [0.0; TrackMode::WORDS.len()];
        for &(link, side) in &sides {
            let Facts { mode, against: [forward, backward], .. } = facts[link];
            votes[mode.map_or(0, |mode| mode as usize)] +=
                side * (backward - forward) * links[link].metres();
        }
        for (link, side) in sides {
            let Facts { mode, extra, against, .. } = &mut facts[link];
            let own = Some(votes[mode.map_or(0, |mode| mode as usize)])
                .filter(|votes| votes.abs() > 500.0);
            let side = side * if own.unwrap_or(votes.iter().sum()) < 0.0 { -1.0 } else { 1.0 };
            let untagged = 1.0 - against[0] - against[1];
            extra[usize::from(side > 0.0)] += WRONG_SIDE * side.abs() * untagged;
        }
        Self { track, links, flows: vec![0; 2 * facts.len()], facts, times: RefCell::default() }
    }

    /// Counts a path among those that others avoid meeting, or with -1 takes it out again.
    pub(crate) fn note(&mut self, spans: &[Span], count: i32) {
        spans.iter().for_each(|span| self.flows[span.way.index()] += count);
    }

    pub(crate) fn is_used(&self, way: Way) -> bool {
        self.flows[way.index()] > 0
    }

    /// The share of a way on which a train would be the first to run against the usual direction.
    pub(super) fn wrong(&self, way: Way) -> f64 {
        match (self.is_used(way), self.is_used(way.reversed())) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            (false, false) => self.facts[way.link].against[usize::from(way.backward)],
        }
    }

    pub(super) fn unsuitability(&self, link: usize, mode: Mode) -> Option<f64> {
        self.facts[link].mode.map_or(Some(0.0), |track| unsuitability(mode, track))
    }

    pub(crate) fn usage(&self, link: usize) -> Usage {
        self.facts[link].usage
    }

    /// What a metre of a span costs, unless the train cannot run over it.
    pub(super) fn rate(&self, span: Span, Vehicle { mode, class }: Vehicle) -> Option<f64> {
        let (facts, side) = (&self.facts[span.way.link], usize::from(span.way.backward));
        let is_reached = |&place: &f64| {
            (span.range[0]..=span.range[1]).contains(&place) && place != span.start()
        };
        let against = if self.is_used(span.way.reversed()) { AGAINST_TRAINS } else { 0.0 };
        let slowness = (f64::from(class.top_speed.0) / facts.km_per_hour - 1.0).clamp(0.0, 3.0);
        let rate = 1.0
            + SLOW * slowness
            + facts.extra[side]
            + against
            + self.unsuitability(span.way.link, mode)?;
        (!facts.barred[side].iter().any(is_reached)).then_some(rate)
    }

    /// The places near a point that a kind of train can run on, the nearest first.
    pub(crate) fn near(&self, point: LatLon, radius: f64, mode: Mode) -> Vec<Place> {
        let mut places = self.links.near(point, radius);
        places.retain(|place| self.unsuitability(place.link, mode).is_some());
        places
    }

    /// The platform that the middle of a span is on.
    pub(super) fn platform_at(&self, span: Span) -> Option<Key<Platform>> {
        let steps =
            self.links.steps(Span::between(span.way, span.middle() - 0.5, span.middle() + 0.5));
        self.track.platform_on(steps.first()?.way.piece)
    }

    /// The middle of a span.
    pub(crate) fn point(&self, span: Span) -> LatLon {
        self.links.point(self.track, span.way.link, span.middle())
    }

    /// How long a span takes at its speed limits.
    pub(crate) fn at_line_speed(&self, span: Span, vehicle: Vehicle) -> f64 {
        let seconds = |step: &Step| {
            let limit = self.track.pieces[&step.way.piece].limit.min(vehicle.class.top_speed);
            span.overlap(step.range).max(0.0) * 3.6 / f64::from(limit.0)
        };
        self.links.steps(span).iter().map(seconds).sum()
    }

    /// How long some spans take from rest to rest in the simulation, for a train that has the first
    /// `behind` metres under it.
    pub(crate) fn seconds(&self, spans: &[Span], mut behind: f64, vehicle: Vehicle) -> Time {
        let mut sections = Vec::new();
        for &span in spans {
            let mut steps = self.links.steps(span).to_vec();
            if span.way.backward {
                steps.reverse();
            }
            for Step { way, range } in steps {
                let (piece, metres) =
                    (&self.track.pieces[&way.piece], span.overlap(range) - behind);
                behind = (-metres).max(0.0);
                let [from, to] =
                    piece.ends.map(|end| f64::from(self.track.nodes[&end.node].height.0));
                let rise = if way.backward == span.way.backward { to - from } else { from - to };
                let (length, gradient) = (
                    Millimetres((metres * 1000.0) as i32),
                    Gradient((rise * 1000.0 / (range[1] - range[0])) as i32),
                );
                sections.extend((metres >= 1.0).then_some((length, piece.limit, gradient)));
            }
        }
        let run = |(vehicle, sections): &(Vehicle, Vec<Section>)| {
            let section = |&(length, limit, gradient): &Section| PathSection {
                length,
                limit: limit.speed(),
                gradient,
            };
            let path: Vec<PathSection> = sections.iter().map(section).collect();
            running_time(&vehicle.class.stock(), &path).map_or(0, |time| time.0 / 100 + 1)
        };
        *self.times.borrow_mut().entry((vehicle, sections)).or_insert_with_key(run)
    }
}

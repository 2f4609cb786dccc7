//! Who is planned to be on which track, and when.

use std::collections::{BTreeMap, HashMap};

use authoring::track::Span;

use crate::Time;
use crate::feed::Mode;
use crate::matching::{Router, Vehicle, Working};

/// What some passages are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Owner {
    /// A working's leg to one of its visits, and its stand there.
    Visit(usize, usize),
    /// What its train does before it, and after it.
    Before(usize),
    After(usize),
    /// Its train's empty move between depots, before it or after it.
    Transfer(usize, bool),
}

/// A train on a span.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub(super) span: Span,
    pub(super) times: [Time; 2],
    pub(super) is_standing: bool,
}

#[derive(Clone, Default)]
struct Diary {
    /// By their start.
    passages: BTreeMap<(Time, Owner, usize), Passage>,
    longest: Time,
}

pub(super) struct Occupancy {
    /// By link.
    diaries: Vec<Diary>,
    owned: HashMap<Owner, Vec<Passage>>,
}

impl Owner {
    pub(super) fn working(self) -> usize {
        let (Self::Visit(it, _) | Self::Before(it) | Self::After(it) | Self::Transfer(it, _)) =
            self;
        it
    }
}

impl Vehicle {
    /// The time that two trains need between them on one track.
    pub(super) fn margin(self) -> Time {
        match self.mode {
            Mode::Tram | Mode::Funicular => 10,
            Mode::Metro | Mode::Monorail => 25,
            Mode::Rail => 45,
        }
    }
}

impl Passage {
    pub(super) fn standing(span: Span, times: [Time; 2]) -> Self {
        Self { span, times, is_standing: true }
    }

    /// Spans that are run in a row within a time, as their speed limits share it out.
    pub(super) fn running(
        spans: &[Span],
        [from, to]: [Time; 2],
        vehicle: Vehicle,
        router: &Router<'_>,
    ) -> Vec<Self> {
        let least: Vec<f64> =
            spans.iter().map(|&span| router.at_line_speed(span, vehicle)).collect();
        let (scale, mut done) =
            ((to - from).max(0) as f64 / least.iter().sum::<f64>().max(1e-9), 0.0);
        let passage = |(&span, least): (&Span, f64)| {
            done += least;
            let times = [done - least, done].map(|it| from + (it * scale) as Time);
            Self { span, times, is_standing: false }
        };
        spans.iter().zip(least).map(passage).collect()
    }

    /// Those of one of a working's visits.
    pub(super) fn of_visit(working: &Working, visit: usize, router: &Router<'_>) -> Vec<Self> {
        let (own, left) =
            (&working.visits[visit], working.visits[visit.saturating_sub(1)].times[1]);
        let spans = own.leg.as_ref().map_or(&[][..], |leg| &leg.spans);
        let mut passages = Self::running(spans, [left, own.times[0]], working.vehicle, router);
        passages.push(Self::standing(own.stand, own.times));
        passages
    }

    /// When the train is first and last at a place on its span.
    pub(super) fn at(&self, metres: f64) -> [Time; 2] {
        let share = ((metres - self.span.start()).abs() / self.span.metres().max(1e-9)).min(1.0);
        let time = self.times[0] + ((self.times[1] - self.times[0]) as f64 * share) as Time;
        if self.is_standing { self.times } else { [time; 2] }
    }

    /// When it is on the part of its span that another shares. Moving trains hold the whole.
    fn beside(&self, other: &Self) -> [Time; 2] {
        let [one, two] =
            other.span.range.map(|it| self.at(it.clamp(self.span.range[0], self.span.range[1])));
        if other.is_standing { [one[0].min(two[0]), one[1].max(two[1])] } else { self.times }
    }

    /// Whether one of the two follows the other, by a margin, over all the track that they share.
    pub(super) fn keeps_order(&self, other: &Self, margin: Time) -> bool {
        let shared = other.span.range.map(|it| it.clamp(self.span.range[0], self.span.range[1]));
        let leads = |one: &Self, next: &Self| {
            shared.iter().all(|&it| one.at(it)[1] + margin <= next.at(it)[0])
        };
        !self.opposes(other) && (leads(self, other) || leads(other, self))
    }

    pub(super) fn opposes(&self, other: &Self) -> bool {
        self.span.way != other.span.way
    }
}

impl Occupancy {
    pub(super) fn new(links: usize) -> Self {
        Self { diaries: vec![Diary::default(); links], owned: HashMap::new() }
    }

    /// Gives an owner its passages, and returns those that it had.
    pub(super) fn set(&mut self, owner: Owner, passages: Vec<Passage>) -> Vec<Passage> {
        let old = self.owned.remove(&owner).unwrap_or_default();
        for (place, passage) in old.iter().enumerate() {
            self.diaries[passage.span.way.link].passages.remove(&(passage.times[0], owner, place));
        }
        for (place, &passage) in passages.iter().enumerate() {
            let diary = &mut self.diaries[passage.span.way.link];
            diary.longest = diary.longest.max(passage.times[1] - passage.times[0]);
            diary.passages.insert((passage.times[0], owner, place), passage);
        }
        self.owned.insert(owner, passages);
        old
    }

    pub(super) fn of(&self, owner: Owner) -> &[Passage] {
        self.owned.get(&owner).map_or(&[], Vec::as_slice)
    }

    /// The passages on a link, in the order of their starts.
    pub(super) fn on(&self, link: usize) -> impl Iterator<Item = (Owner, &Passage)> {
        self.diaries[link].passages.iter().map(|(key, passage)| (key.1, passage))
    }

    /// Those that share track with a passage within a margin of time, each with how much later that
    /// would have to be to come after it.
    pub(super) fn around(
        &self,
        own: Passage,
        margin: Time,
    ) -> impl Iterator<Item = (Owner, &Passage, Time)> {
        let Diary { passages, longest } = &self.diaries[own.span.way.link];
        let key = |time: Time| (time, Owner::Visit(0, 0), 0);
        let near = passages.range(
            key(own.times[0] - margin - longest)..key(own.times[1].max(own.times[0]) + margin),
        );
        near.filter(move |it| own.span.overlap(it.1.span.range) > 0.5).filter_map(
            move |(key, other)| {
                let (ours, theirs) = (own.beside(other), other.beside(&own));
                let delay = theirs[1] + margin - ours[0];
                (delay > 0 && theirs[0] < ours[1] + margin).then_some((key.1, other, delay))
            },
        )
    }

    /// The owners that some passages would meet head on, or be kept by or keep where one stands.
    pub(super) fn clashes(
        &self,
        passages: &[Passage],
        margin: Time,
        ignored: [usize; 2],
    ) -> Vec<Owner> {
        let mut owners = Vec::new();
        for &own in passages {
            let clashes = |it: &(Owner, &Passage, Time)| {
                own.opposes(it.1) || own.is_standing || it.1.is_standing
            };
            owners.extend(self.around(own, margin).filter(clashes).map(|it| it.0));
        }
        owners.retain(|owner| !ignored.contains(&owner.working()));
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}

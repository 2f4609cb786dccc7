//! One page of trains in a beat: the part of the work that threads share out.
//!
//! A train here writes only its own state, and gives up track, which commutes.

use hashes::{PAGE, Page, Slot};

use super::engine::ThreadCache;
use crate::activity::Activity;
use crate::design::{Design, Train};
use crate::duty::{
    Cancellation, Dispatch, Duty, Job, MadeCall, Place, PlatformStop, Referral, Summary, Timetable,
};
use crate::encoding::FixedWidth;
use crate::key::Key;
use crate::motion::driver::Stretch;
use crate::motion::{Anchor, Fleet, Lanes, Progress, Regime, Tracker, driver};
use crate::signalling::{Graph, Holders, Request, Route};
use crate::units::{BEAT, Speed, Tick};

/// A train that is attended to at this beat.
#[derive(Clone, Copy)]
pub(super) struct DueTrain {
    pub(super) train: Slot,
    pub(super) progress: Progress,
    /// When its duty wants it attended to again.
    pub(super) alarm: Option<Tick>,
    /// Whether its duty is to hear what the interlocking answered.
    pub(super) listens: bool,
    /// Whether it stood when the beat began, and so may let people off and on.
    pub(super) may_call: bool,
}

impl DueTrain {
    pub(super) fn at(train: Slot, progress: Progress) -> Self {
        let stands = progress.speed == Speed::ZERO;
        Self { train, progress, alarm: None, listens: stands, may_call: stands }
    }
}

/// The caches of one page of trains, and what they have come to in the beat under way.
#[derive(Clone, Default)]
pub(crate) struct ShardCache {
    pub(super) tracker: Tracker,
    /// Of each train's duty as it last was, which are quicker to search than the duties.
    pub(super) summaries: Vec<Summary>,
    /// Those that were due, in order of slot, and then any that the interlocking woke.
    pub(super) attended: Vec<DueTrain>,
    pub(super) due: usize,
    /// Standing trains that have taken up a new brake factor.
    pub(super) refitted: Vec<Slot>,
    pub(super) requests: Vec<Request>,
    pub(super) calls: Vec<MadeCall>,
    pub(super) cancellations: Vec<Cancellation>,
    pub(super) stabled: Vec<Key<Train>>,
    pub(super) referrals: Vec<(Slot, Referral)>,
}

impl ShardCache {
    pub(super) fn summarise(&mut self, train: Slot, duty: &Duty) {
        *crate::columns::cell(&mut self.summaries, Slot::at(train.index() % PAGE)) = duty.summary();
    }
}

/// What every page reads in a beat.
#[derive(Clone, Copy)]
pub(super) struct BeatContext<'a> {
    pub(super) beat: Tick,
    pub(super) lanes: Option<Lanes>,
    /// Whether the frame ends so soon that records are best hashed as they are written.
    pub(super) is_hash_near: bool,
    /// Whether there are more trains than the processor's cache holds.
    pub(super) is_large: bool,
    pub(super) design: &'a Design,
    pub(super) timetable: Timetable<'a>,
    pub(super) graph: &'a Graph,
    pub(super) fleet: &'a Fleet,
    pub(super) holders: &'a Holders,
    pub(super) held_until: &'a [Tick],
}

pub(super) struct Shard<'a> {
    pub(super) context: &'a BeatContext<'a>,
    /// Its first slot.
    pub(super) first: usize,
    pub(super) anchors: &'a mut Page<Anchor>,
    pub(super) duties: &'a mut Page<Duty>,
    pub(super) routes: &'a mut Page<Route>,
    pub(super) cache: &'a mut ShardCache,
}

impl Shard<'_> {
    /// Moves the trains up to the beat, and lists those that are due.
    pub(super) fn advance(&mut self) {
        Activity::Motion.begin();
        let BeatContext { beat, lanes, fleet, design, .. } = *self.context;
        let ShardCache { tracker, attended, .. } = self.cache;
        match lanes {
            None => {
                let list = |train, progress| attended.push(DueTrain::at(train, progress));
                tracker.list_due_by_reference((self.anchors, fleet), beat, self.first, list);
            }
            Some(lanes) => {
                let list = |train| attended.push(DueTrain::at(train, Progress::default()));
                tracker.list_due((lanes, fleet), beat, self.first, list);
                self.fetch();
                for entry in &mut self.cache.attended {
                    let (train, anchor) = (entry.train, &self.anchors[entry.train]);
                    *entry = DueTrain::at(
                        train,
                        self.cache.tracker.progress(train, anchor, fleet.of(train), beat),
                    );
                }
            }
        }
        let ShardCache { attended, refitted, due, .. } = self.cache;
        *due = attended.len();
        let factor = design.company().brake_factor;
        let standing = attended.iter().filter(|entry| entry.listens).map(|entry| entry.train);
        refitted.extend(standing.filter(|&train| self.duties[train].brake_factor != factor));
    }

    /// Decides for the trains that no passenger can get off or on.
    pub(super) fn decide_under_way(&mut self, thread_cache: &mut ThreadCache) {
        for place in 0..self.cache.due {
            if !self.cache.attended[place].may_call {
                self.decide(place, thread_cache, None);
            }
        }
    }

    /// One train gives up the track behind it, decides if it stands, and asks for track ahead.
    pub(super) fn decide(
        &mut self,
        place: usize,
        thread_cache: &mut ThreadCache,
        exchange: Option<&mut dyn FnMut(&PlatformStop<'_>) -> Tick>,
    ) {
        Activity::Signalling.begin();
        let BeatContext { beat, design, graph, fleet, holders, held_until, .. } = *self.context;
        let DueTrain { train, progress, .. } = self.cache.attended[place];
        let dynamics = fleet.of(train);
        let route = &self.routes[train];
        let cleared = route.cleared(&progress, dynamics.length, graph);
        if route.detail().timing_point.is_some_and(|it| it <= progress.position) {
            self.cache.attended[place].listens = true;
        }
        if cleared > 0 {
            self.routes[train].release(cleared, beat.second(), (train, holders), graph);
        }
        if self.duties[train].is_instructed() {
            self.cache.attended[place].alarm =
                self.dispatch(place, thread_cache, None, |duty| duty.take_instruction());
        }
        if progress.speed == Speed::ZERO && self.routes[train].is_complete() {
            let alarm = self.dispatch(place, thread_cache, exchange, |duty| duty.at_rest());
            let entry = &mut self.cache.attended[place];
            entry.alarm = alarm.into_iter().chain(entry.alarm).min();
            Activity::Signalling.begin();
        }
        let (route, progress) = (&self.routes[train], self.cache.attended[place].progress);
        if route.waiting_since.is_some()
            || !route.needs_track(&progress, dynamics, graph)
            || held_until[train.index()] > beat
        {
            return;
        }
        // A depot releases its trains in the order of their schedules.
        let duty = &self.duties[train];
        let since =
            duty.job.filter(|_| matches!(duty.place, Place::Stored(_))).map_or(beat, Job::start);
        let mut request = Request::new(train, self.routes.key(train), since);
        let route = &mut self.routes[train];
        route.waiting_since = Some(since);
        request.plain = route.plain_section(
            duty.applicant(dynamics.length),
            (&progress, dynamics),
            (design, graph),
            (&mut thread_cache.paths, design.company().dispatching.order_wait.0 > 0),
        );
        self.cache.requests.push(request);
    }

    fn dispatch(
        &mut self,
        place: usize,
        ThreadCache { paths, paces }: &mut ThreadCache,
        exchange: Option<&mut dyn FnMut(&PlatformStop<'_>) -> Tick>,
        decide: impl FnOnce(&mut Dispatch<'_>) -> Option<Tick>,
    ) -> Option<Tick> {
        Activity::Duty.begin();
        let BeatContext { beat, design, timetable, graph, fleet, holders, held_until, .. } =
            *self.context;
        let ShardCache { attended, calls, cancellations, referrals, .. } = self.cache;
        let DueTrain { train, ref mut progress, .. } = attended[place];
        let mut dispatch = Dispatch {
            now: beat,
            train,
            duty: self.duties[train],
            progress,
            held_until: held_until[train.index()],
            dynamics: fleet.of(train),
            routes: self.routes,
            exchange: exchange.map(|exchange| exchange as _),
            timetable,
            paces,
            design,
            graph,
            paths,
            holders,
            calls,
            cancellations,
            referral: None,
            has_just_stopped: false,
        };
        let (alarm, duty) = (decide(&mut dispatch), dispatch.duty);
        referrals.extend(dispatch.referral.map(|referral| (train, referral)));
        if duty != self.duties[train] {
            if duty.summary() != self.duties[train].summary() {
                self.cache.summarise(train, &duty);
            }
            if matches!((self.duties[train].place, duty.place), (Place::OnTrack, Place::Stored(_)))
            {
                self.cache.stabled.push(Key::from_raw(self.duties.key(train)));
            }
            self.duties[train] = duty;
        }
        alarm
    }

    /// Drives the trains that the interlocking's answers cannot concern, while their records are
    /// still in the processor's cache. The others stay attended to.
    pub(super) fn drive_unconcerned(&mut self) {
        let mut kept = 0;
        for place in 0..self.cache.attended.len() {
            let entry = self.cache.attended[place];
            let may_leave = |duty: &Duty| duty.pace > Speed::ZERO || duty.place != Place::OnTrack;
            if self.routes[entry.train].waiting_since.is_some()
                || entry.listens && may_leave(&self.duties[entry.train])
            {
                self.cache.attended[kept] = entry;
                kept += 1;
            } else {
                self.drive(&entry);
            }
        }
        self.cache.attended.truncate(kept);
        self.cache.due = kept;
        self.settle();
    }

    /// Each remaining train acts on the interlocking's answer, and is driven.
    pub(super) fn drive_answered(&mut self, thread_cache: &mut ThreadCache) {
        self.fetch();
        for place in 0..self.cache.attended.len() {
            let mut entry = self.cache.attended[place];
            if entry.listens {
                entry.alarm = self
                    .dispatch(place, thread_cache, None, |duty| duty.after_signalling())
                    .or(entry.alarm);
                entry.progress = self.cache.attended[place].progress;
            }
            self.drive(&entry);
        }
        // In a world's first beat every train is due, and that much room is not needed again.
        self.cache.attended.clear();
        self.cache.attended.shrink_to(PAGE / 8);
        self.settle();
    }

    /// Has a train's driver pick its next regime.
    fn drive(&mut self, &DueTrain { train, ref progress, alarm, .. }: &DueTrain) {
        Activity::Motion.begin();
        let BeatContext { beat, lanes, graph, fleet, held_until, .. } = *self.context;
        let (dynamics, route) = (fleet.of(train), &self.routes[train]);
        let hold = Some(held_until[train.index()]).filter(|&until| until > beat);
        let pace = if hold.is_some() { Speed::ZERO } else { self.duties[train].pace };
        let pace = route.caution(dynamics, graph).map_or(pace, |caution| caution.min(pace));
        let authority = route.authority();
        let within = move |stretch: Stretch| Stretch { end: stretch.end.min(authority), ..stretch };
        let mut anchor = if graph.has_speed_ranges() {
            let track = graph.stretches(route.held().iter().map(|step| step.edge()), route.start);
            driver::drive(beat, (progress, dynamics), pace, (&track, |it| within(*it)))
        } else {
            driver::drive(beat, (progress, dynamics), pace, (route.held(), |it| within(it.stretch)))
        };
        let fastest = match anchor.regime {
            Regime::Standing => None,
            Regime::Powering(power) => Some(power.ceiling),
            Regime::Cruising | Regime::Braking(_) => Some(anchor.speed),
        };
        if let Some(watch) = fastest.and_then(|speed| route.watch(speed, dynamics, graph)) {
            anchor.watch = anchor.watch.min(watch);
        }
        anchor.alarm = alarm.into_iter().chain(hold).min();
        if lanes.is_some() {
            self.cache.tracker.expect(train, &anchor, fleet, beat + BEAT);
        }
        self.anchors[train] = anchor;
    }

    /// Reads from each attended train's records, so that their cache misses overlap.
    fn fetch(&self) {
        if !self.context.is_large {
            return;
        }
        let words = self.cache.attended.iter().map(|&DueTrain { train, .. }| {
            let (anchor, route, duty) =
                (&self.anchors[train], &self.routes[train], &self.duties[train]);
            let keys = self.anchors.key(train) ^ self.routes.key(train) ^ self.duties.key(train);
            let step = route.held().last().map_or(0, |step| step.stretch.end.bits());
            keys as i64 ^ step ^ anchor.tick.0 ^ route.start.bits() ^ i64::from(duty.pace.bits())
        });
        std::hint::black_box(words.fold(0, |all, word| all ^ word));
    }

    fn settle(&mut self) {
        if self.context.is_hash_near {
            Activity::Hashing.begin();
            self.anchors.settle(FixedWidth::write);
            self.duties.settle(FixedWidth::write);
            self.routes.settle(Route::encode);
        }
    }
}

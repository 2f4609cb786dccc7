//! A follower: drawing frames from a donor, and carrying on if every player goes.

use std::cmp::Reverse;
use std::time::Duration;

use super::fellow::Fellow;
use super::{Game, State};
use crate::epoch::LARGEST_COUNT;
use crate::identity::Tag;
use crate::limits::{MAX_SNAPSHOT_BYTES, SILENCE_LIMIT};
use crate::log::{Entry, Log};
use crate::mesh::Mesh;
use crate::play::Checks;
use crate::transfer::{Breach, Receiver};
use crate::wire::{Condition, Fed, Request, Welcome};
use crate::{Departure, Event, NetError, Roster, codec};

/// Above a frame with every player's whole backlog, and so above any snapshot.
const FED_BYTES: usize = 2 * MAX_SNAPSHOT_BYTES;
/// A follower is near if it gets within this, and a round trip, to where its donor was.
const NEAR: Duration = Duration::from_millis(150);
/// With no player left, followers wait this long to learn which of them has the most frames, and
/// this long for that one to take over.
const MOURNING: Duration = Duration::from_millis(700);
const HEIR_LIMIT: Duration = Duration::from_secs(5);

pub(super) struct Drawing {
    pub(super) request: Request,
    pub(super) receiver: Receiver,
    pub(super) since: Duration,
    /// The heading of the snapshot that is coming.
    welcome: Option<Welcome>,
    /// Whether the entries that come go on from the end of the log.
    is_joined_up: bool,
}

impl Drawing {
    pub(super) fn download(&self) -> Option<(u64, u64)> {
        self.welcome.as_ref().map(|welcome| (self.receiver.partial_bytes() as u64, welcome.bytes))
    }
}

/// Whether a follower keeps up with its donor.
pub(super) struct Pace {
    /// The donor's frames a moment ago, and when.
    goal: (u64, Duration),
    pub(super) is_near: bool,
}

impl Game {
    pub(super) fn donor(&self) -> Option<(Tag, &Fellow)> {
        let mut fellows = self.fellows.iter().map(|(&tag, fellow)| (tag, fellow));
        fellows.find(|(_, fellow)| fellow.talk.drawing.is_some())
    }

    pub(super) fn follow(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        if self.seat.is_some() {
            return Ok(());
        }
        if let Some((donor, _)) = self.donor()
            && self.read_feed(now, donor, mesh).is_err()
        {
            self.blame(donor);
        }
        if self.seat.is_some() {
            return Ok(());
        }
        self.choose_donor(now, mesh);
        self.keep_pace(now, mesh);
        self.outlive_players(now, mesh)
    }

    fn choose_donor(&mut self, now: Duration, mesh: &Mesh) {
        let needs_snapshot = matches!(self.state, State::Missing | State::Wrong);
        for fellow in self.fellows.values_mut() {
            let is_fit = fellow.is_alive(now) && fellow.is(Condition::Seated);
            fellow
                .talk
                .drawing
                .take_if(|drawing| !is_fit || needs_snapshot && drawing.is_joined_up);
        }
        // The caller hears of the desync, and takes its evidence, before its state is replaced.
        let is_ready = self.epoch.number > 0 && (!needs_snapshot || self.log.is_drained());
        if self.donor().is_some() || !is_ready {
            return;
        }
        let players = self.living(now).filter(|(_, fellow)| fellow.is(Condition::Seated));
        let nearest = players.min_by_key(|&(tag, fellow)| {
            let link = mesh.link(tag).filter(|link| link.is_direct(now));
            (fellow.is_leaving(), link.and_then(|link| link.round_trip).unwrap_or(Duration::MAX))
        });
        let Some(fellow) = nearest.map(|(tag, _)| tag).and_then(|tag| self.fellows.get_mut(&tag))
        else {
            return;
        };
        self.requests = self.requests.wrapping_add(1);
        fellow.talk.beat_due = now;
        fellow.talk.drawing = Some(Drawing {
            request: Request {
                number: self.requests,
                from: (!needs_snapshot).then(|| self.log.end()),
            },
            receiver: Receiver::new(FED_BYTES),
            since: now,
            welcome: None,
            is_joined_up: !needs_snapshot,
        });
    }

    fn read_feed(&mut self, now: Duration, donor: Tag, mesh: &mut Mesh) -> Result<(), Breach> {
        while self.log.has_room()
            && let Some(fellow) = self.fellows.get_mut(&donor)
            && let Some(drawing) = &mut fellow.talk.drawing
            && let Some(body) = drawing.receiver.poll_body()
        {
            // A seat in an epoch that the donor has left behind is no longer on offer.
            let newest = fellow.beat.as_ref().map_or(0, |beat| beat.stance.number);
            if let Some(welcome) = drawing.welcome.take() {
                drawing.is_joined_up = true;
                self.restore(now, welcome, body, newest, mesh)?;
                continue;
            }
            match codec::decode::<_, FED_BYTES>(&body).ok_or(Breach)? {
                Fed::Welcome(welcome) => drawing.welcome = Some(welcome),
                Fed::Entry(_) if !drawing.is_joined_up => return Err(Breach),
                Fed::Entry(Entry::Frame(_, None)) => return Err(Breach),
                Fed::Entry(frame @ Entry::Frame(..)) => self.log.push(frame),
                Fed::Entry(Entry::Epoch(epoch)) => {
                    if !epoch.may_follow(&self.epoch)
                        || epoch.start != self.log.end().frames
                        || epoch.member(self.me).is_none()
                    {
                        return Err(Breach);
                    }
                    let may_sit = epoch.number >= newest && self.state != State::Wrong;
                    self.append(now, *epoch, may_sit, mesh);
                }
            }
        }
        Ok(())
    }

    fn restore(
        &mut self,
        now: Duration,
        Welcome { mark, chain, epoch, .. }: Welcome,
        bytes: Vec<u8>,
        newest: u64,
        mesh: &mut Mesh,
    ) -> Result<(), Breach> {
        if !epoch.is_sound()
            || epoch.member(self.me).is_none()
            || !(epoch.start..=LARGEST_COUNT).contains(&mark.frames)
            || mark.position > LARGEST_COUNT
        {
            return Err(Breach);
        }
        self.log = Log::starting_at(mark);
        self.disputed.clear();
        self.checks = Checks::starting_at(mark.frames, chain, self.checks.compared);
        (self.state, self.running, self.pace) = (State::Loading, None, None);
        self.events.retain(|event| !matches!(event, Event::Snapshot { .. } | Event::Roster(_)));
        self.events.push_back(Event::Snapshot { bytes, frames: mark.frames });
        self.events.push_back(Event::Roster(Roster { departed: Vec::new(), ..epoch.roster() }));
        let may_sit = mark.frames == epoch.start && epoch.number >= newest;
        self.enter(now, epoch, may_sit, mesh);
        Ok(())
    }

    fn keep_pace(&mut self, now: Duration, mesh: &Mesh) {
        let donor = self.donor().filter(|_| self.state == State::Sound);
        let Some((tag, beat)) = donor.and_then(|(tag, donor)| Some((tag, donor.beat.as_ref()?)))
        else {
            self.pace = None;
            return;
        };
        let goal = (beat.agreed.max(self.log.end().frames), now);
        let slack = NEAR + mesh.link(tag).and_then(|link| link.round_trip).unwrap_or_default();
        let pace = self.pace.get_or_insert(Pace { goal, is_near: false });
        let is_in_time = now - pace.goal.1 <= slack;
        if self.checks.confirmed() >= pace.goal.0 {
            *pace = Pace { goal, is_near: is_in_time };
        }
        pace.is_near &= is_in_time;
    }

    /// When no player is left, the follower with the most frames takes the only seat.
    fn outlive_players(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        let may_play = |fellow: &Fellow| fellow.beat.is_none() || fellow.is(Condition::Seated);
        if self.living(now).any(|(_, fellow)| may_play(fellow)) {
            self.orphaned = None;
            return Ok(());
        }
        let waited = now - *self.orphaned.get_or_insert(now);
        if waited < MOURNING || self.is_leaving() {
            return Ok(());
        }
        let claims = self.epoch.members.iter().enumerate().filter_map(|(place, member)| {
            let (condition, position) = match self.fellows.get(&member.tag) {
                None => (self.stance.0.condition, self.log.end().position),
                Some(fellow) => {
                    let beat = fellow.beat.as_ref().filter(|_| fellow.is_alive(now))?;
                    (beat.stance.condition, beat.position)
                }
            };
            // An outvoted peer may be the last to have some confirmed commands.
            let claim = (position, condition != Condition::Outvoted, Reverse(place));
            (condition != Condition::Empty).then_some((claim, member.tag))
        });
        match claims.max() {
            Some((_, heir)) if heir != self.me && waited < HEIR_LIMIT => return Ok(()),
            _ if self.state == State::Missing => return Err(NetError::NoWorld),
            _ => {}
        }
        let gone: Vec<(Tag, Departure)> = (self.fellows.iter())
            .filter_map(|(&tag, fellow)| Some((tag, fellow.departure(now, SILENCE_LIMIT)?)))
            .collect();
        (self.state, self.orphaned, self.last_seated) = (State::Sound, None, 0);
        self.append(now, self.epoch.taken_over(self.me, self.log.end().frames, &gone), true, mesh);
        Ok(())
    }
}

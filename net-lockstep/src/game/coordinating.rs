//! The coordinator's part in a change of epoch: what to change, and when it can commit.

use std::time::Duration;

use super::Game;
use super::fellow::Fellow;
use crate::epoch::{Agenda, Commit, Promise, Wish};
use crate::identity::Tag;
use crate::limits::{FOLLOWER_SILENCE_LIMIT, MAX_DELAY, MAX_PLAYERS, SILENCE_LIMIT, STALL_LIMIT};
use crate::mesh::Mesh;
use crate::wire::Condition;
use crate::{Departure, Role};

/// How long a living player is given to promise, or a newcomer to sit down. It is above the limit
/// on silence, so that all have noticed the death of an earlier coordinator by then.
const PATIENCE: Duration = Duration::from_secs(4);
/// The input delay is left alone for this long, and then until it is this many frames out.
const SETTLING: Duration = Duration::from_secs(1);
const TOO_SHORT: u8 = 2;
const TOO_LONG: u8 = 3;

impl Game {
    /// Each living member's first wish that no epoch has answered.
    fn open_wishes(&self, now: Duration) -> impl Iterator<Item = (Tag, &Wish)> {
        self.epoch.members.iter().filter_map(move |member| {
            let Some(fellow) = self.fellows.get(&member.tag) else {
                return Some((self.me, self.wishes.0.front()?));
            };
            let (number, wish) = fellow.stance()?.wish.as_ref()?;
            (*number == member.wishes && fellow.is_alive(now)).then_some((member.tag, wish))
        })
    }

    /// Those whom an owner is putting out. They neither coordinate nor are waited for.
    pub(super) fn put_out(&self, now: Duration) -> Vec<Tag> {
        self.open_wishes(now).filter_map(|(from, wish)| self.epoch.put_out_by(from, wish)).collect()
    }

    /// Whether a member that was given a seat has had time enough to take it, and has not.
    fn is_absent(&self, now: Duration, player: &Fellow) -> bool {
        !player.is(Condition::Seated) && now - self.entered > PATIENCE
    }

    fn agenda(&self, now: Duration, mesh: &Mesh) -> Agenda {
        let epoch = &self.epoch;
        let wishes: Vec<(Tag, Wish)> =
            self.open_wishes(now).map(|(from, wish)| (from, wish.clone())).collect();
        let is_returning = |tag: Tag| {
            wishes.iter().any(
                |(_, wish)| matches!(wish, Wish::Admit(it) if epoch.holder_of(it.key) == Some(tag)),
            )
        };
        let departures = self.fellows.iter().filter_map(|(&tag, fellow)| {
            let is_urgent = epoch.seats.contains(&tag) || is_returning(tag);
            let limit = if is_urgent { SILENCE_LIMIT } else { FOLLOWER_SILENCE_LIMIT };
            let leaving = fellow.is_leaving().then_some(Departure::Left);
            Some((tag, leaving.or(fellow.departure(now, limit))?))
        });
        let absent = self.other_players().filter(|(_, player)| self.is_absent(now, player));
        let stalled = self.laggard.filter(|&(_, since)| now - since > STALL_LIMIT);
        let is_relieved = self.other_players().any(|(_, player)| player.is(Condition::Seated));
        let standing_in = is_relieved && epoch.has_role(self.me, Role::Spectator);
        let newcomer = epoch.members.iter().find(|member| {
            let fellow = self.fellows.get(&member.tag).filter(|fellow| fellow.is_alive(now));
            let theirs = fellow.and_then(Fellow::stance).filter(|theirs| theirs.epoch == epoch.id);
            theirs.is_some_and(|theirs| theirs.condition == Condition::Ready)
                && member.role != Role::Spectator
                && !epoch.seats.contains(&member.tag)
                && epoch.seats.len() < MAX_PLAYERS
        });
        let newcomer = newcomer.map(|member| member.tag);
        let delays = (self.living(now))
            .filter(|(tag, _)| epoch.seats.contains(tag) || newcomer == Some(*tag))
            .filter_map(|(_, player)| Some(player.beat.as_ref()?.delay.min(MAX_DELAY)));
        Agenda {
            departures: departures.collect(),
            unseated: (absent.map(|(tag, _)| tag))
                .chain(stalled.map(|((tag, _), _)| tag))
                .chain(standing_in.then_some(self.me))
                .collect(),
            newcomer,
            delay: delays.fold(self.needed_delay(now, mesh), u8::max),
            wishes,
        }
    }

    pub(super) fn wants_change(&self, now: Duration, mesh: &Mesh) -> bool {
        let (agenda, delay) = (self.agenda(now, mesh), self.epoch.delay);
        let is_mistimed = agenda.delay >= delay + TOO_SHORT || agenda.delay + TOO_LONG <= delay;
        !agenda.is_empty()
            || is_mistimed && self.epoch.seats.len() > 1 && now - self.entered > SETTLING
            || self.seat.as_ref().is_some_and(|seat| seat.is_worn_out())
    }

    /// The commit, once every player has promised or has been given up.
    pub(super) fn coordinate(&self, now: Duration, mesh: &Mesh) -> Option<Commit> {
        let change = self.change.as_ref()?;
        let (mut agenda, put_out) = (self.agenda(now, mesh), self.put_out(now));
        let is_overdue = now - change.since > PATIENCE;
        let mut voters: Vec<(Tag, &Promise)> = vec![(self.me, &change.promise)];
        for (tag, player) in self.other_players() {
            if !player.is_alive(now) || put_out.contains(&tag) || self.is_absent(now, player) {
                continue;
            }
            let follows = player.stance().is_some_and(|theirs| theirs.follows == Some(self.me));
            let promise = player.talk.promise.as_ref();
            let promise = promise.filter(|promise| follows && promise.epoch == self.epoch.id);
            let can_play = !voters.iter().any(|&(voter, _)| self.are_apart(tag, voter));
            match promise {
                Some(promise) if !promise.fits(&self.epoch, &change.promise) => {
                    agenda.departures.push((tag, Departure::Breach));
                }
                Some(promise) if can_play => voters.push((tag, promise)),
                _ if is_overdue => agenda.departures.push((tag, Departure::Silent)),
                _ => return None,
            }
        }
        Some(agenda.commit(&self.epoch, &voters))
    }

    /// Whether either of two players has lost the other.
    fn are_apart(&self, one: Tag, other: Tag) -> bool {
        let suspects = |who: Tag, whom: Tag| {
            let theirs = self.fellows.get(&who).and_then(Fellow::stance);
            theirs.is_some_and(|theirs| theirs.suspects.contains(&whom))
        };
        suspects(one, other) || suspects(other, one)
    }
}

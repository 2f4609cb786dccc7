//! Sending what is due to the other members.

use std::time::Duration;

use super::{Game, State};
use crate::identity::Tag;
use crate::limits::MAX_DELAY;
use crate::mesh::{Link, Mesh};
use crate::wire::{Beat, Condition, Control, Part, Stance};
use crate::{Role, codec};

const BEAT_INTERVAL: Duration = Duration::from_millis(200);
/// Beats come this often while somebody is waiting on them, and for a while after any news.
const EAGER_INTERVAL: Duration = Duration::from_millis(20);
const EAGER_SPAN: Duration = Duration::from_millis(150);

const FRAME_INTERVAL: Duration = Duration::from_millis(20);
/// The frames of input delay that cover lost pulses and uneven stepping, and those that a relay's
/// sparser pulses add.
const SPARE_FRAMES: u128 = 5;
const RELAY_FRAMES: u128 = 5;

/// The input delay with which a link holds the full frame rate. An input has only one way to go.
fn delay_for(link: &Link, now: Duration) -> u8 {
    let one_way = link.round_trip.unwrap_or_default() * 3 / 5;
    let relay = if link.is_direct(now) { 0 } else { RELAY_FRAMES };
    let frames = SPARE_FRAMES + relay + one_way.as_millis() / FRAME_INTERVAL.as_millis();
    frames.min(MAX_DELAY.into()) as u8
}

impl Game {
    /// The input delay that this peer's links with the players call for.
    pub(super) fn needed_delay(&self, now: Duration, mesh: &Mesh) -> u8 {
        let living = self.other_players().filter(|(_, player)| player.is_alive(now));
        let delays = living.filter_map(|(tag, _)| Some(delay_for(mesh.link(tag)?, now)));
        delays.max().unwrap_or(SPARE_FRAMES as u8)
    }

    fn condition(&self, now: Duration) -> Condition {
        let wants_seat = self.phase.is_playing() && !self.epoch.has_role(self.me, Role::Spectator);
        let reaches_all = || {
            self.other_players().all(|(_, player)| player.is_alive(now) && player.beat.is_some())
        };
        match (self.state, &self.pace) {
            _ if self.seat.is_some() => Condition::Seated,
            (State::Missing, _) => Condition::Empty,
            (State::Wrong, _) => Condition::Outvoted,
            (State::Sound, Some(pace)) if wants_seat && !pace.is_near => Condition::CatchingUp,
            (State::Sound, Some(_)) if wants_seat && reaches_all() => Condition::Ready,
            _ => Condition::Watching,
        }
    }

    /// The players that are gone, as far as this one can tell.
    pub(super) fn suspects(&self, now: Duration) -> Vec<Tag> {
        let gone = self.other_players().filter(|(_, player)| !player.is_alive(now));
        gone.map(|(tag, _)| tag).collect()
    }

    pub(super) fn speak(&mut self, now: Duration, mesh: &mut Mesh) {
        let stance = Stance {
            epoch: self.epoch.id,
            parent: self.epoch.parent,
            number: self.epoch.number,
            condition: self.condition(now),
            follows: self.change.as_ref().map(|change| change.coordinator),
            suspects: if self.seat.is_some() { self.suspects(now) } else { Vec::new() },
            wish: self.wishes.0.front().map(|wish| (self.wishes.1, wish.clone())),
            is_leaving: self.is_leaving(),
            is_finished: self.is_finished(),
        };
        if stance != self.stance.0 {
            self.stance = (stance, now + EAGER_SPAN);
            self.fellows.values_mut().for_each(|fellow| fellow.talk.beat_due = now);
        }
        self.send_beats(now, mesh);
        self.pass_epoch_on();
        self.send_commands();
        self.send_glimpse(now, mesh);
        if let Some(seat) = &mut self.seat {
            seat.send_pulses(now, (&self.queues, &self.checks), mesh);
        }
        for (&tag, fellow) in self.fellows.iter_mut().filter(|(_, one)| one.farewell.is_none()) {
            fellow.talk.send_streams(now, tag, mesh);
        }
        if now >= self.farewell_due {
            self.farewell_due = now + EAGER_INTERVAL;
            self.tell_the_former(now, mesh);
            if self.is_closing() {
                self.say_farewell(mesh);
            }
        }
    }

    fn send_beats(&mut self, now: Duration, mesh: &mut Mesh) {
        let (stance, delay) = (&self.stance.0, self.needed_delay(now, mesh));
        let is_eager = now < self.stance.1
            || stance.follows.is_some()
            || stance.condition == Condition::CatchingUp;
        for (&tag, fellow) in self.fellows.iter_mut().filter(|(_, one)| now >= one.talk.beat_due) {
            let drawing = fellow.talk.drawing.as_ref();
            let is_eager = is_eager
                || drawing.is_some_and(|drawing| now < drawing.since + EAGER_SPAN)
                || fellow.talk.feeding.is_some() && fellow.is(Condition::CatchingUp);
            let beat = Beat {
                stance: stance.clone(),
                position: self.log.end().position,
                agreed: self.checks.agreed(),
                delay,
                request: drawing.map(|drawing| drawing.request),
            };
            if mesh.link(tag).is_some() {
                fellow.talk.beat_due = now + if is_eager { EAGER_INTERVAL } else { BEAT_INTERVAL };
                mesh.send(tag, &Part::Beat(beat));
            }
        }
    }

    /// Tells of this epoch those who know of none, and the players still in the one before.
    fn pass_epoch_on(&mut self) {
        let untold = self.fellows.values_mut().filter(|one| one.talk.told != Some(self.epoch.id));
        for fellow in untold {
            let body = match fellow.stance() {
                Some(theirs) if theirs.number == 0 && self.epoch.number > 0 => {
                    Some(codec::encode(&Control::Introduction(self.epoch.clone())).into())
                }
                Some(theirs) if theirs.epoch == self.epoch.parent => {
                    self.commit.clone().filter(|_| theirs.condition == Condition::Seated)
                }
                _ => None,
            };
            if let Some(body) = body.filter(|_| fellow.talk.control.sender.is_hungry()) {
                fellow.talk.control.sender.push(body);
                fellow.talk.told = Some(self.epoch.id);
            }
        }
    }

    fn send_commands(&mut self) {
        let (Some(seat), own) = (&self.seat, &self.queues[&self.me]) else { return };
        for (&tag, fellow) in &mut self.fellows {
            let (Some(held), talk) = (seat.held_by(tag), &mut fellow.talk) else { continue };
            talk.commands_sent = talk.commands_sent.max(held);
            while talk.commands.sender.is_hungry()
                && let Some(command) = own.get(talk.commands_sent)
            {
                talk.commands.sender.push([&talk.commands_sent.to_le_bytes(), command].concat());
                talk.commands_sent += 1;
            }
        }
    }
}

//! Taking in what other peers send.

use std::time::Duration;

use super::Game;
use super::fellow::CONTROL_BYTES;
use crate::door::Visitor;
use crate::epoch::{LARGEST_COUNT, Wish};
use crate::identity::Tag;
use crate::limits::{MAX_NAME_BYTES, MAX_PLAYERS};
use crate::mesh::{Heard, Mesh};
use crate::transfer::Breach;
use crate::versions::Edition;
use crate::wire::{Beat, Condition, Control, Knock, Part};
use crate::{Event, codec, names};

/// A player's commands are taken at 200 a second and 4 MB a second. A command falls due only once
/// every player has taken it, so each enforces this for all, and only the sender is held up.
const COMMAND_COST: Duration = Duration::from_millis(5);
const BYTE_COST: Duration = Duration::from_nanos(250);
const ASIDE_COST: Duration = Duration::from_millis(100);
/// Strangers cannot fill a terminal: past a burst, five refusals a second are reported.
const REFUSAL_COST: Duration = Duration::from_millis(200);
const MAX_EVENTS: usize = 256;

impl Game {
    pub(crate) fn handle(&mut self, now: Duration, heard: Heard, mesh: &mut Mesh) {
        match heard {
            Heard::Parts { from, mut parts, is_newest } => {
                if let Some(Part::Knock(knock)) =
                    parts.pop_if(|part| matches!(part, Part::Knock(_)))
                {
                    self.handle_knock(now, from, &knock, mesh);
                }
                if let Some(fellow) = self.fellows.get_mut(&from) {
                    fellow.keep_in_step(from, mesh);
                }
                if self.handle_parts(now, from, parts, is_newest).is_err() {
                    self.blame(from);
                }
            }
            Heard::Refused(address, edition) => {
                let difference = Edition::difference(mesh.edition(), edition);
                self.report_refusal(now, address.to_string(), difference);
            }
            Heard::Answered(_) | Heard::RefusedBy(_) => {}
        }
    }

    fn report_refusal(&mut self, now: Duration, who: String, why: String) {
        if self.events.len() < MAX_EVENTS && self.refusals.admits(now, REFUSAL_COST) {
            self.events.push_back(Event::Refused { who, why });
        }
    }

    fn handle_knock(&mut self, now: Duration, from: Tag, knock: &Knock, mesh: &mut Mesh) {
        let Some(link) = mesh.link(from).filter(|_| self.epoch.number > 0) else { return };
        let holder = self.epoch.holder_of(link.session.other.key);
        let is_in = holder.is_some_and(|holder| {
            self.fellows.get(&holder).is_none_or(|fellow| fellow.is_alive(now))
        });
        match self.door.handle_knock(now, (from, knock), (&self.epoch, is_in), mesh) {
            Some(Visitor::Welcome(candidate)) => {
                let is_same =
                    |wish: &Wish| matches!(wish, Wish::Admit(it) if it.key == candidate.key);
                if !self.wishes.0.iter().any(is_same) {
                    // If too many are waiting, its next knock asks again.
                    let _ = self.wish(Wish::Admit(candidate));
                }
            }
            Some(Visitor::Refused(why)) => {
                let who = names::one_line(&knock.name, MAX_NAME_BYTES);
                self.report_refusal(now, who, why.to_string());
            }
            None => {}
        }
    }

    fn handle_parts(
        &mut self,
        now: Duration,
        from: Tag,
        parts: Vec<Part>,
        is_newest: bool,
    ) -> Result<(), Breach> {
        let fellow = self.fellows.get_mut(&from).filter(|fellow| !fellow.has_breached);
        let Some(fellow) = fellow else { return Ok(()) };
        for part in parts {
            match part {
                Part::Beat(beat) if !is_sound(&beat) => return Err(Breach),
                Part::Beat(beat) if is_newest => fellow.beat = Some(beat),
                Part::Pulse(pulse) => {
                    if let Some(seat) = &mut self.seat {
                        seat.handle_pulse(from, &pulse, &self.queues)?;
                    }
                }
                Part::Chunk(channel, chunk) => fellow.talk.handle_chunk(channel, chunk)?,
                Part::Ack(channel, ack) => fellow.talk.handle_ack(now, channel, ack),
                Part::Glimpse(bytes) if is_newest => fellow.glimpse = Some(bytes),
                Part::Farewell(how) => fellow.farewell = fellow.farewell.or(Some(how)),
                _ => {}
            }
        }
        // Players are never more than an epoch apart, unless they are in different games.
        let is_foreign = fellow.stance().is_some_and(|theirs| {
            let is_near = [theirs.epoch, theirs.parent].contains(&self.epoch.id)
                || theirs.epoch == self.epoch.parent;
            self.seat.is_some() && theirs.condition == Condition::Seated && !is_near
        });
        if !is_foreign {
            fellow.heard = now;
        }
        Ok(())
    }

    /// Takes the bodies that have come whole, as far as there is room for them.
    pub(super) fn read_streams(&mut self, now: Duration, mesh: &mut Mesh) {
        let mut introduction = None;
        for (&tag, fellow) in &mut self.fellows {
            while let Some(body) = fellow.talk.control.receiver.poll_body() {
                match codec::decode::<_, CONTROL_BYTES>(&body) {
                    Some(Control::Introduction(epoch)) => introduction = Some(epoch),
                    Some(Control::Promise(promise)) => fellow.talk.promise = Some(promise),
                    Some(Control::Commit(commit)) => fellow.talk.offer = Some(commit),
                    None => fellow.has_breached = true,
                }
            }
            let mut queue = self.queues.get_mut(&tag);
            while fellow.command_allowance.has_room(now)
                && queue.as_ref().is_none_or(|queue| !queue.is_full())
                && let Some(body) = fellow.talk.commands.receiver.poll_body()
            {
                fellow.command_allowance.spend(now, COMMAND_COST + BYTE_COST * body.len() as u32);
                if let (Some(queue), Some((number, command))) =
                    (&mut queue, body.split_first_chunk())
                    && u64::from_le_bytes(*number) == queue.held()
                {
                    queue.push(command.to_vec());
                }
            }
            if self.events.is_empty()
                && fellow.aside_allowance.has_room(now)
                && let Some(from) = self.epoch.id_of(tag)
                && let Some(bytes) = fellow.talk.asides.receiver.poll_body()
            {
                fellow.aside_allowance.spend(now, ASIDE_COST);
                self.events.push_back(Event::Aside { from, bytes });
            }
        }
        if let Some(epoch) = introduction
            && self.epoch.number == 0
            && epoch.is_sound()
            && epoch.member(self.me).is_some()
        {
            self.enter(now, epoch, false, mesh);
        }
    }
}

fn is_sound(beat: &Beat) -> bool {
    beat.agreed <= LARGEST_COUNT && beat.stance.suspects.len() <= MAX_PLAYERS
}

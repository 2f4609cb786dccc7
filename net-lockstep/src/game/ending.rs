//! Going: at the end of the game, before it, or by an owner's ruling.

use std::time::Duration;

use super::fellow::Fellow;
use super::{Game, State};
use crate::identity::Tag;
use crate::limits::FINISH_LIMIT;
use crate::mesh::Mesh;
use crate::wire::{Condition, Part};
use crate::{Departure, NetError, Role};

/// How long a leaver waits for the others to agree on its last frame.
const LEAVING_LIMIT: Duration = Duration::from_secs(2);
/// How long the last farewell is repeated.
const CLOSING_SPAN: Duration = Duration::from_millis(200);

/// How near this member is to going.
#[derive(Default)]
pub(super) struct Phase {
    aim: Aim,
    /// When it took up that aim, and when it had nothing more to wait for.
    since: Option<Duration>,
    closing: Option<Duration>,
    is_over: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Aim {
    #[default]
    Play,
    Finish,
    Leave,
}

impl Phase {
    pub(super) fn is_playing(&self) -> bool {
        self.aim == Aim::Play
    }
}

impl Game {
    /// The caller has come to the end of the game, as every other will at the same frame.
    pub(crate) fn finish(&mut self) {
        if self.phase.is_playing() {
            self.phase.aim = Aim::Finish;
        }
    }

    pub(crate) fn leave(&mut self) {
        if !self.is_leaving() {
            (self.phase.aim, self.phase.since) = (Aim::Leave, None);
        }
    }

    pub(crate) fn end(&mut self) {
        self.phase.is_over = true;
    }

    pub(crate) fn is_leaving(&self) -> bool {
        self.phase.aim == Aim::Leave
    }

    pub(super) fn is_closing(&self) -> bool {
        self.phase.closing.is_some()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.phase.is_over
    }

    /// Whether the caller has run every frame, and is known to have the game's state.
    pub(super) fn is_finished(&self) -> bool {
        self.phase.aim == Aim::Finish
            && self.state == State::Sound
            && self.log.is_drained()
            && self.checks.agreed() == self.log.end().frames
    }

    /// Whether a living member needs nothing more from this one.
    fn is_served(&self, tag: Tag, fellow: &Fellow) -> bool {
        let is_level = fellow.beat.as_ref().is_some_and(|beat| {
            let has_state = !fellow.is(Condition::Empty) && !fellow.is(Condition::Outvoted);
            has_state && beat.position == self.log.end().position
        });
        let is_done = match self.phase.aim {
            _ if self.seat.is_none() || fellow.is_leaving() => true,
            // The other players part from a leaver once they have agreed on its last frame.
            Aim::Leave if self.epoch.seats.contains(&tag) => false,
            Aim::Leave => is_level || self.other_players().next().is_some(),
            _ if self.epoch.has_role(tag, Role::Spectator) => is_level,
            _ => is_level && fellow.stance().is_some_and(|theirs| theirs.is_finished),
        };
        is_done && fellow.talk.asides.sender.is_idle()
    }

    pub(super) fn approach_end(&mut self, now: Duration) {
        let (is_ready, limit) = match self.phase.aim {
            Aim::Play => return,
            Aim::Finish => (self.is_finished() && self.change.is_none(), FINISH_LIMIT),
            Aim::Leave => (true, LEAVING_LIMIT),
        };
        let is_overdue = now - *self.phase.since.get_or_insert(now) > limit;
        if is_overdue || is_ready && self.living(now).all(|(tag, one)| self.is_served(tag, one)) {
            self.phase.closing.get_or_insert(now);
        }
        if let Some(since) = self.phase.closing {
            let is_alone = self.fellows.is_empty();
            self.phase.is_over |= is_alone || now - since >= CLOSING_SPAN;
        }
    }

    pub(crate) fn say_farewell(&self, mesh: &mut Mesh) {
        self.fellows.keys().for_each(|&tag| mesh.send(tag, &Part::Farewell(Departure::Left)));
    }

    /// A ruling is believed once every player has acted on it, and only if somebody could make it.
    pub(super) fn check_not_put_out(&self, now: Duration) -> Result<(), NetError> {
        let ruling = self.fellows.values().find_map(|fellow| {
            fellow.farewell.filter(|how| matches!(how, Departure::Kicked | Departure::Banned))
        });
        let Some(how) = ruling else { return Ok(()) };
        let has_owner = self.fellows.keys().any(|&tag| self.epoch.has_role(tag, Role::Owner));
        match has_owner && !self.other_players().any(|(_, player)| player.is_alive(now)) {
            true => Err(NetError::PutOut(how)),
            false => Ok(()),
        }
    }
}

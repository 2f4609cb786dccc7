//! Running a frame that the peers have agreed on.

use std::time::Instant;

use net_lockstep::{MAX_COMMAND_BYTES, MemberId, Role};
use sim_deterministic::encoding::decode;
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Command, Frame};

use super::journal::Stamp;
use super::{Live, author_of};
use crate::orders::{FRAME_INTERVAL, MOST_CATCH_UP};
use crate::{GameSpeed, LoopError, Order};

struct Edit {
    author: Author,
    command: Command,
    stamp: Stamp,
}

impl Live<'_> {
    /// A frame that was not due is one that others have run already, and sets no pace.
    pub(super) fn run(
        &mut self,
        agreed: net_lockstep::Frame,
        was_due: bool,
    ) -> Result<(), LoopError> {
        // Members may still change after the end, which can bring one more frame.
        if !self.has_ended() {
            let orders = agreed.commands.iter();
            let edits: Vec<Edit> = orders.filter_map(|(by, bytes)| self.obey(*by, bytes)).collect();
            let ticks =
                if self.settings.is_paused { Ticks(0) } else { self.settings.speed.frame_ticks() };
            let rest = self.settings.end().since(self.stepper.world().tick());
            self.step(edits, ticks.min(rest))?;
        }
        let agreed_frames = self.peer.confirm(self.stepper.check());
        self.stepper.forget_states_before(agreed_frames);
        self.desync_tracker.push(agreed.number, self.stepper.world().tick());
        self.slowdown.saw_frame();
        let pause = self.last_frame.map(|last| last.elapsed()).unwrap_or_default();
        self.longest_pause = self.longest_pause.max(pause);
        self.last_frame = self.is_seated().then(Instant::now);
        let is_on_time = self.is_paced() && self.frame_due.elapsed() < MOST_CATCH_UP;
        if !is_on_time || !self.is_seated() {
            self.frame_due = Instant::now();
        } else if was_due {
            self.frame_due += FRAME_INTERVAL;
        }
        Ok(())
    }

    fn step(&mut self, edits: Vec<Edit>, ticks: Ticks) -> Result<(), LoopError> {
        let stamps: Vec<(Author, Stamp)> = edits.iter().map(|it| (it.author, it.stamp)).collect();
        let repeats: Vec<bool> = stamps.iter().map(|&(_, stamp)| self.is_repeat(stamp)).collect();
        let commands = edits.into_iter().map(|edit| (edit.author, edit.command)).collect();
        let events =
            self.stepper.advance_repeating(Frame { commands, ticks }, &repeats, self.watcher)?;
        for ((author, stamp), result) in stamps.into_iter().zip(events.results()) {
            self.tally.note(author, stamp, result.is_err());
            if author == author_of(self.you) {
                let describe = |refusal| replay::describe_refusal(self.stepper.world(), refusal);
                self.note_result(stamp, result.err().map(describe));
            }
        }
        Ok(())
    }

    pub(super) fn is_paced(&self) -> bool {
        self.settings.is_paused || self.settings.speed != GameSpeed::Max
    }

    /// Obeys an order as far as its sender's role allows, and returns it if it is for the world.
    fn obey(&mut self, by: MemberId, bytes: &[u8]) -> Option<Edit> {
        let role = self.member(by).map_or(Role::Spectator, |member| member.role);
        let decoded = decode::<(Order, Option<Stamp>), { 8 * MAX_COMMAND_BYTES }>(bytes);
        let (author, stamp) = (author_of(by), decoded.as_ref().ok().and_then(|it| it.1));
        let action = match (role, decoded.map(|(order, _)| order)) {
            (Role::Owner | Role::Builder, Ok(Order::Edit(command))) if stamp.is_some() => {
                return stamp.map(|stamp| Edit { author, command, stamp });
            }
            (Role::Owner | Role::Builder, Ok(Order::Speed(speed))) => {
                self.settings.speed = speed;
                format!("set the speed to {speed}")
            }
            (Role::Owner | Role::Builder, Ok(order @ (Order::Pause | Order::Resume))) => {
                self.settings.is_paused = order == Order::Pause;
                if self.settings.is_paused { "paused" } else { "resumed" }.to_owned()
            }
            (Role::Owner, Ok(Order::Stop)) => {
                self.settings.until = Some(self.stepper.world().tick());
                "ended the game".to_owned()
            }
            _ => {
                self.stepper.totals.rejected += 1;
                self.tally.note(author, stamp?, true);
                if by == self.you {
                    self.settle(stamp?, Some("a spectator cannot change the game"));
                }
                return None;
            }
        };
        self.status_due = Instant::now();
        self.tell_action(self.name_of(by), action);
        None
    }
}

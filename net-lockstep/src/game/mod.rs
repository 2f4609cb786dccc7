//! A game among a fixed roster, from its first frame to the last comparison.
//! It knows players by id, and nothing of addresses or of who relays for whom.

mod commands;
mod hashes;

use std::time::Duration;

pub(crate) use commands::Commands;
use hashes::Hashes;

use crate::limits::{FINISH_LIMIT, MAX_FRAMES};
use crate::pacing::{Input, Pacer};
use crate::wire::{Chain, Ending, Part};
use crate::{Desync, Fault, Frame, NetError, PlayerId};

pub(crate) struct Game {
    you: PlayerId,
    names: Vec<String>,
    pacer: Pacer,
    commands: Commands,
    hashes: Hashes,
    /// How many frames the caller has taken.
    taken: u64,
    endings: Vec<Option<Ending>>,
    ended_at: Option<Duration>,
    /// Whether every ending is here and has been compared.
    settled: bool,
}

impl Game {
    pub(crate) fn new(you: PlayerId, names: Vec<String>, mut commands: Commands) -> Self {
        for other in you.others(names.len()) {
            commands.add_player(other);
        }
        Self {
            you,
            pacer: Pacer::new(you, names.len()),
            commands,
            hashes: Hashes::default(),
            taken: 0,
            endings: vec![None; names.len()],
            ended_at: None,
            settled: false,
            names,
        }
    }

    pub(crate) fn commands(&mut self) -> &mut Commands {
        &mut self.commands
    }

    pub(crate) fn handle_part(
        &mut self,
        now: Duration,
        from: PlayerId,
        part: Part,
    ) -> Result<(), NetError> {
        match part {
            Part::Inputs { ack, run } => self.pacer.handle_inputs(from, ack, run),
            Part::CommandAck(ack) => self.commands.handle_ack(now, from, ack),
            Part::Command(chunk) => {
                self.commands
                    .handle_chunk(from, chunk)
                    .map_err(|fault| self.blame(from.index(), fault))?;
            }
        }
        Ok(())
    }

    pub(crate) fn poll_parts(&mut self, now: Duration) -> Vec<(PlayerId, Part)> {
        let mut parts = Vec::new();
        self.pacer.poll_parts(now, &mut parts);
        self.commands.poll_parts(now, &mut parts);
        parts
    }

    /// Whether a resend may fall due within milliseconds.
    pub(crate) fn awaits_ack(&self) -> bool {
        self.pacer.awaits_ack() || self.commands.awaits_ack()
    }

    /// Every peer reads the same inputs, so all find a desync while taking the
    /// same frame. That frame is the game's last.
    pub(crate) fn next_frame(&mut self) -> Result<Option<Frame>, NetError> {
        let number = self.taken;
        if self.desync().is_some() || self.ended_at.is_some() {
            return Ok(None);
        }
        if self.hashes.confirmed() < number {
            return Err(NetError::Unconfirmed(number - 1));
        }
        if number == MAX_FRAMES {
            return Err(NetError::OutOfFrames);
        }
        self.check_nobody_ended_before(number + 1)?;
        let input =
            Input { due: self.commands.due(), frames: number as u32, chain: self.hashes.latest() };
        let Some(inputs) = self.pacer.advance(input) else {
            return Ok(None);
        };

        let hashed = number.saturating_sub(self.pacer.delay());
        let mut commands = Vec::new();
        for (player, input) in (0..).map(PlayerId).zip(&inputs) {
            if u64::from(input.frames) != hashed {
                return Err(self.blame(player.index(), Fault::Misbehaved));
            }
            let bodies = self
                .commands
                .take(player, input.due)
                .map_err(|fault| self.blame(player.index(), fault))?;
            commands.extend(bodies.into_iter().map(|body| (player, body)));
        }
        if hashed > 0 {
            let chains: Vec<Chain> = inputs.iter().map(|input| input.chain).collect();
            self.hashes.compare(&chains, &self.names);
        }
        self.taken += 1;
        Ok(Some(Frame { number, commands }))
    }

    pub(crate) fn confirm(&mut self, chain: Chain) {
        if self.hashes.confirmed() < self.taken {
            self.hashes.push(chain);
        }
    }

    /// Takes no more frames.
    pub(crate) fn end(&mut self, now: Duration) {
        self.ended_at.get_or_insert(now);
        let ending = Ending { frames: self.taken, tail: self.hashes.tail() };
        self.endings[self.you.index()].get_or_insert(ending);
    }

    pub(crate) fn handle_ending(&mut self, player: PlayerId, ending: Ending) {
        // A longer tail could make the host's list of endings outgrow a datagram.
        if player != self.you
            && ending.tail.len() as u64 <= self.pacer.delay() + 1
            && let Some(place) = self.endings.get_mut(player.index())
        {
            place.get_or_insert(ending);
        }
    }

    /// Checks that everybody stops at one frame, and compares the last hashes once all have.
    pub(crate) fn settle(&mut self, now: Duration) -> Result<(), NetError> {
        let furthest =
            self.endings.iter().flatten().map(|ending| ending.frames).fold(self.taken, u64::max);
        self.check_nobody_ended_before(furthest)?;
        if let Some(missing) = self.endings.iter().position(Option::is_none) {
            if self.ended_at.is_some_and(|since| now > since + FINISH_LIMIT) {
                return Err(self.blame(missing, Fault::Unfinished));
            }
        } else if !self.settled {
            self.settled = true;
            let tails: Vec<&[Chain]> =
                self.endings.iter().flatten().map(|ending| &ending.tail[..]).collect();
            for at in 0..tails.iter().map(|tail| tail.len()).min().unwrap_or(0) {
                let chains: Vec<Chain> = tails.iter().map(|tail| tail[at]).collect();
                self.hashes.compare(&chains, &self.names);
            }
        }
        Ok(())
    }

    fn check_nobody_ended_before(&self, frames: u64) -> Result<(), NetError> {
        let ended = self.endings.iter().enumerate();
        match ended.filter_map(|(player, ending)| Some((ending.as_ref()?.frames, player))).min() {
            Some((earliest, player)) if earliest < frames => Err(self.blame(player, Fault::Left)),
            _ => Ok(()),
        }
    }

    fn blame(&self, player: usize, fault: Fault) -> NetError {
        fault.of(&self.names[player])
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.settled
    }

    pub(crate) fn endings(&self) -> &[Option<Ending>] {
        &self.endings
    }

    pub(crate) fn own_ending(&self) -> Option<&Ending> {
        self.endings[self.you.index()].as_ref()
    }

    pub(crate) fn desync(&self) -> Option<&Desync> {
        self.hashes.desync()
    }

    pub(crate) fn frames_compared(&self) -> u64 {
        if self.names.len() == 1 { 0 } else { self.hashes.compared() }
    }
}

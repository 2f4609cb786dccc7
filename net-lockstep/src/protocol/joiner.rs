//! A joiner's side: it greets the host, downloads the snapshot and plays through the host.

use std::net::SocketAddr;
use std::time::Duration;

use super::link::Link;
use super::{Local, Role};
use crate::limits::{MAX_PLAYERS, MAX_SNAPSHOT_BYTES, SILENCE_LIMIT};
use crate::transfer::Receiver;
use crate::versions::Edition;
use crate::wire::{Message, Ticket};
use crate::{Event, Fault, JoinOptions, NetError, PlayerId, names};

enum Stage {
    Greeting,
    Downloading {
        total: u64,
        snapshot: Receiver,
    },
    /// The snapshot is among the events, or the caller has just taken it.
    Loading,
    Ready,
}

pub(super) struct Joiner {
    name: String,
    edition: Edition,
    host_name: String,
    link: Link,
    stage: Stage,
}

impl Joiner {
    pub(super) fn new(options: JoinOptions, ticket: Ticket) -> Self {
        Self {
            name: options.name,
            edition: options.versions.into(),
            host_name: format!("the host at {}", options.host),
            link: Link::new(Duration::ZERO, options.host, ticket),
            stage: Stage::Greeting,
        }
    }

    fn handle_lobby(&mut self, local: &mut Local, message: Message) -> Result<(), NetError> {
        let host = self.link.address;
        match (message, &mut self.stage) {
            (Message::OtherVersion(edition), Stage::Greeting) => {
                return Err(NetError::Version {
                    host,
                    difference: Edition::difference(edition, self.edition),
                });
            }
            (Message::Refused(why), Stage::Greeting) => {
                return Err(NetError::Refused { host, why });
            }
            (Message::Welcome { host, snapshot_bytes: total, .. }, Stage::Greeting) => {
                if !names::is_valid(&host) || total > MAX_SNAPSHOT_BYTES as u64 {
                    return Err(Fault::Misbehaved.of(&self.host_name));
                }
                self.host_name = host;
                self.stage = Stage::Downloading { total, snapshot: Receiver::new(total as usize) };
            }
            (Message::Snapshot(chunk), Stage::Downloading { total, snapshot }) => {
                let before = snapshot.held_bytes();
                snapshot.handle_chunk(chunk).map_err(|fault| fault.of(&self.host_name))?;
                let received = snapshot.held_bytes();
                if received > before {
                    local
                        .outbox
                        .notify(Event::Downloading { received: received as u64, total: *total });
                }
            }
            // The caller may stop polling once it has the snapshot, so it gets it
            // only when the host is known to expect that.
            (Message::Welcome { delivered: true, .. }, Stage::Downloading { total, snapshot }) => {
                let body = snapshot.poll_body().filter(|body| body.len() as u64 == *total);
                let body = body.ok_or_else(|| Fault::Misbehaved.of(&self.host_name))?;
                local.outbox.events.push_back(Event::Snapshot(body));
                self.stage = Stage::Loading;
            }
            (Message::Start { you, names }, Stage::Ready) => {
                let is_sound = names.len() <= MAX_PLAYERS.into()
                    && (1..names.len()).contains(&you.index())
                    && names
                        .iter()
                        .enumerate()
                        .all(|(at, name)| names::is_valid(name) && !names[..at].contains(name));
                if !is_sound {
                    return Err(Fault::Misbehaved.of(&self.host_name));
                }
                self.name.clone_from(&names[you.index()]);
                local.start(you, names);
            }
            _ => {}
        }
        Ok(())
    }

    fn lobby_beat(&mut self, local: &mut Local) -> Message {
        match &mut self.stage {
            Stage::Greeting => {
                return Message::Hello { edition: self.edition, name: self.name.clone() };
            }
            Stage::Downloading { snapshot, .. } => {
                if let Some(ack) = snapshot.poll_ack() {
                    self.link.send(&mut local.outbox, &Message::SnapshotAck(ack));
                }
            }
            // Nothing is queued after the snapshot, so no events means that it was taken.
            Stage::Loading if local.outbox.events.is_empty() => self.stage = Stage::Ready,
            Stage::Loading | Stage::Ready => {}
        }
        Message::Waiting { ready: matches!(self.stage, Stage::Ready) }
    }
}

impl Role for Joiner {
    fn name(&self) -> &str {
        &self.name
    }

    fn handle_message(
        &mut self,
        local: &mut Local,
        _from: SocketAddr,
        ticket: Ticket,
        message: Message,
    ) -> Result<(), NetError> {
        if ticket != self.link.ticket {
            return Ok(());
        }
        self.link.heard_at = local.now;
        match (message, &mut local.game) {
            (Message::Abort { player, fault }, _) => {
                return Err(fault.of(&names::printable(&player)));
            }
            (message, None) => self.handle_lobby(local, message)?,
            (Message::Play { peer, part }, Some(game)) => {
                game.handle_part(local.now, peer, part)?
            }
            (Message::Endings(endings), Some(game)) => {
                let endings = (0..MAX_PLAYERS).map(PlayerId).zip(endings);
                let mut host_has_all = true;
                for (player, ending) in endings {
                    match ending {
                        Some(ending) => game.handle_ending(player, ending),
                        None => host_has_all = false,
                    }
                }
                game.settle(local.now)?;
                // The list includes our own ending, so nobody needs anything more from us.
                if host_has_all && game.is_settled() {
                    self.link.send_last_word(&mut local.outbox, &Message::Done);
                    local.finished = true;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_time(&mut self, local: &mut Local) -> Result<(), NetError> {
        // Only the host is watched: it watches the other joiners, and says whom it loses.
        if local.now > self.link.heard_at + SILENCE_LIMIT {
            return Err(match self.stage {
                Stage::Greeting => NetError::NoAnswer(self.link.address),
                _ => Fault::Silent.of(&self.host_name),
            });
        }
        let beat = match &mut local.game {
            None => self.lobby_beat(local),
            Some(game) => {
                for (peer, part) in game.poll_parts(local.now) {
                    self.link.send(&mut local.outbox, &Message::Play { peer, part });
                }
                Message::Playing(game.own_ending().cloned())
            }
        };
        self.link.beat(local.now, &mut local.outbox, beat);
        Ok(())
    }

    fn awaits_ack(&self) -> bool {
        false
    }

    fn links(&self) -> Vec<&Link> {
        vec![&self.link]
    }
}

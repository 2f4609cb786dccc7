//! The host's side: it seats joiners, sends the snapshot, starts the game and relays.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::door::{Door, Greeting};
use super::link::Link;
use super::{Local, Role};
use crate::limits::{FINISH_LIMIT, LOADING_LIMIT, SILENCE_LIMIT};
use crate::transfer::Sender;
use crate::wire::{Message, Ticket};
use crate::{Event, Fault, HostOptions, NetError, PlayerId, Refusal, names};

/// How far a joiner has come. It never goes back, whatever order beats arrive in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Greeted,
    Downloading,
    Loading,
    Ready,
    Playing,
    Gone,
}

struct Seat {
    name: String,
    link: Link,
    stage: Stage,
    snapshot: Sender,
}

impl Seat {
    fn reach(&mut self, stage: Stage) {
        self.stage = self.stage.max(stage);
    }

    fn is_silent(&self, now: Duration) -> bool {
        let limit = if self.stage == Stage::Loading { LOADING_LIMIT } else { SILENCE_LIMIT };
        self.stage != Stage::Gone && now > self.link.heard_at + limit
    }
}

pub(super) struct Host {
    name: String,
    joiners_wanted: usize,
    snapshot: Arc<Vec<u8>>,
    door: Door,
    /// Once the game has begun, seat `n` is player `n + 1`.
    seats: Vec<Seat>,
    settled_at: Option<Duration>,
}

fn player_in(seat: usize) -> PlayerId {
    PlayerId(seat as u8 + 1)
}

impl Host {
    pub(super) fn new(options: HostOptions) -> Self {
        Self {
            name: options.name,
            joiners_wanted: usize::from(options.players) - 1,
            snapshot: Arc::new(options.snapshot),
            door: Door::new(options.versions.into()),
            seats: Vec::new(),
            settled_at: None,
        }
    }

    fn names(&self) -> Vec<String> {
        let joiners = self.seats.iter().map(|seat| &seat.name);
        [&self.name].into_iter().chain(joiners).cloned().collect()
    }

    fn handle_greeting(&mut self, local: &mut Local, greeting: &Greeting) {
        let closed = match local.game {
            Some(_) => Some(Refusal::Begun),
            None => (self.seats.len() == self.joiners_wanted).then_some(Refusal::Full),
        };
        if !self.door.admits(&mut local.outbox, greeting, closed) {
            return;
        }
        let name = names::distinct(&greeting.name, &self.names());
        local.outbox.notify(Event::Joined { name: name.clone() });
        let mut snapshot = Sender::default();
        snapshot.push(Arc::clone(&self.snapshot));
        let link = Link::new(local.now, greeting.from, greeting.ticket);
        self.seats.push(Seat { name, link, stage: Stage::Greeted, snapshot });
    }

    fn handle_joiner(
        &mut self,
        local: &mut Local,
        at: usize,
        message: Message,
    ) -> Result<(), NetError> {
        let seat = &mut self.seats[at];
        seat.link.heard_at = local.now;
        match (message, &mut local.game) {
            (Message::Waiting { ready: true }, None) if seat.stage == Stage::Loading => {
                seat.reach(Stage::Ready)
            }
            (Message::Waiting { .. }, None) => seat.reach(Stage::Downloading),
            (Message::SnapshotAck(ack), None) => {
                seat.snapshot.handle_ack(local.now, ack);
                if seat.snapshot.delivered() > 0 {
                    seat.reach(Stage::Loading);
                }
            }
            (Message::Playing(ending), Some(game)) => {
                seat.reach(Stage::Playing);
                if let Some(ending) = ending {
                    game.handle_ending(player_in(at), ending);
                }
            }
            (Message::Play { peer: PlayerId::HOST, part }, Some(game)) => {
                game.handle_part(local.now, player_in(at), part)?;
            }
            (Message::Play { peer, part }, Some(_)) => {
                if let Some(receiver) = self.seats.get(peer.index() - 1) {
                    receiver
                        .link
                        .send(&mut local.outbox, &Message::Play { peer: player_in(at), part });
                }
            }
            (Message::Abort { player, fault }, Some(game))
                if !game.is_settled() && self.is_playing(at) =>
            {
                let blamed =
                    if self.names().contains(&player) { &player } else { &self.seats[at].name };
                return Err(fault.of(blamed));
            }
            (Message::Done | Message::Abort { .. }, _) => self.lose(local, at, Fault::Left)?,
            _ => {}
        }
        Ok(())
    }

    /// Until a joiner has the roster, it does not know the name it was given.
    fn is_playing(&self, at: usize) -> bool {
        self.seats[at].stage == Stage::Playing
    }

    /// Losing a joiner matters only between the start and the last comparison.
    fn lose(&mut self, local: &mut Local, at: usize, fault: Fault) -> Result<(), NetError> {
        match &local.game {
            None => {
                let Seat { name, link, .. } = self.seats.remove(at);
                if fault == Fault::Silent {
                    link.send_last_word(
                        &mut local.outbox,
                        &Message::Abort { player: name.clone(), fault },
                    );
                }
                self.door.remember(link.ticket, None);
                local.outbox.notify(Event::Left { name });
            }
            Some(game) if game.is_settled() => self.seats[at].reach(Stage::Gone),
            Some(_) => return Err(fault.of(&self.seats[at].name)),
        }
        Ok(())
    }

    fn beat(&self, local: &Local, at: usize) -> Option<Message> {
        let stage = self.seats[at].stage;
        match (&local.game, stage) {
            (None, _) => Some(Message::Welcome {
                host: self.name.clone(),
                snapshot_bytes: self.snapshot.len() as u64,
                delivered: stage >= Stage::Loading,
            }),
            (Some(_), Stage::Gone) => None,
            (Some(game), Stage::Playing) => Some(Message::Endings(game.endings().to_vec())),
            (Some(_), _) => Some(Message::Start { you: player_in(at), names: self.names() }),
        }
    }
}

impl Role for Host {
    fn name(&self) -> &str {
        &self.name
    }

    fn handle_message(
        &mut self,
        local: &mut Local,
        from: SocketAddr,
        ticket: Ticket,
        message: Message,
    ) -> Result<(), NetError> {
        match (self.seats.iter().position(|seat| seat.link.ticket == ticket), message) {
            (Some(at), message) if self.seats[at].link.address == from => {
                self.handle_joiner(local, at, message)?
            }
            (None, Message::Hello { edition, name }) => {
                self.handle_greeting(local, &Greeting { from, ticket, edition, name });
            }
            _ => {}
        }
        Ok(())
    }

    fn handle_time(&mut self, local: &mut Local) -> Result<(), NetError> {
        while let Some(at) = self.seats.iter().position(|seat| seat.is_silent(local.now)) {
            self.lose(local, at, Fault::Silent)?;
        }
        let ready = self.seats.iter().filter(|seat| seat.stage == Stage::Ready).count();
        if local.game.is_none() && ready == self.joiners_wanted {
            self.snapshot = Arc::default();
            local.start(PlayerId::HOST, self.names());
        }
        if let Some(game) = &mut local.game {
            for (to, part) in game.poll_parts(local.now) {
                self.seats[to.index() - 1]
                    .link
                    .send(&mut local.outbox, &Message::Play { peer: PlayerId::HOST, part });
            }
            if game.is_settled() {
                // The host stays until every joiner has the endings, since nobody else can send them.
                let since = *self.settled_at.get_or_insert(local.now);
                local.finished = self.seats.iter().all(|seat| seat.stage == Stage::Gone)
                    || local.now > since + FINISH_LIMIT;
            }
        }
        for at in 0..self.seats.len() {
            let beat = self.beat(local, at);
            let seat = &mut self.seats[at];
            if let Some(beat) = beat {
                seat.link.beat(local.now, &mut local.outbox, beat);
            }
            if seat.stage == Stage::Downloading {
                for chunk in seat.snapshot.poll_chunks(local.now) {
                    seat.link.send(&mut local.outbox, &Message::Snapshot(chunk));
                }
            }
        }
        Ok(())
    }

    fn awaits_ack(&self) -> bool {
        self.seats.iter().any(|seat| seat.snapshot.awaits_ack())
    }

    fn links(&self) -> Vec<&Link> {
        self.seats.iter().map(|seat| &seat.link).collect()
    }
}

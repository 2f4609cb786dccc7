//! Players around one network, each driving its endpoint as a real caller would.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::network::{Datagram, Dice, Network, Weather};
use crate::protocol::Endpoint;
use crate::wire::{Message, Ticket};
use crate::{Event, Frame, HostOptions, JoinOptions, NetError, Versions};

pub(super) const VERSIONS: Versions = Versions { format: 3, rules: 7 };
const NAMES: [&str; 8] = ["ada", "bo", "cy", "di", "ed", "flo", "gus", "hal"];

/// About what a socket's buffer holds for a caller that is not polling.
const INBOX_DATAGRAMS: usize = 200;
const LONGEST_SCENARIO_MS: u64 = 200_000;

pub(super) fn address(player: usize) -> SocketAddr {
    ([192, 0, 2, player as u8], 4000).into()
}

pub(super) fn ticket(player: usize) -> Ticket {
    Ticket([player as u8; 8])
}

pub(super) struct Player {
    pub(super) endpoint: Endpoint,
    pub(super) events: Vec<Event>,
    pub(super) frames: Vec<Frame>,
    /// It finishes after this many frames.
    pub(super) game_length: usize,
    /// Its hashes are wrong from this frame on.
    pub(super) errs_from: u64,
    pub(super) frame_ms: u64,
    pub(super) loading_ms: u64,
    /// It does not poll before this time.
    pub(super) busy_until: u64,
    pub(super) bytes_sent: usize,
    next_frame_at: u64,
    inbox: Vec<Datagram>,
}

impl Player {
    pub(super) fn has_started(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Started { .. }))
    }

    fn play(&mut self, now_ms: u64) {
        if self.endpoint.desync().is_some() || self.frames.len() == self.game_length {
            if self.has_started() {
                self.endpoint.begin_finish();
            }
        } else if now_ms >= self.next_frame_at
            && let Ok(Some(frame)) = self.endpoint.poll_frame()
        {
            let is_wrong = frame.number >= self.errs_from;
            let chain =
                (frame.number * 2 + u64::from(is_wrong)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            self.endpoint.confirm(chain.to_le_bytes());
            let since = if self.frames.is_empty() { now_ms } else { self.next_frame_at };
            self.next_frame_at = since + self.frame_ms;
            self.frames.push(frame);
        }
    }
}

pub(super) struct Table {
    pub(super) players: Vec<Player>,
    pub(super) snapshot: Vec<u8>,
    pub(super) now_ms: u64,
    game_length: usize,
    network: Network,
    origin: Instant,
}

impl Table {
    /// A host that waits for `seats` players.
    pub(super) fn hosting(
        seed: u64,
        weather: Weather,
        seats: u8,
        game_length: usize,
        snapshot_bytes: usize,
    ) -> Self {
        let snapshot = Dice(seed).bytes(snapshot_bytes);
        let options = HostOptions {
            listen: address(0),
            name: NAMES[0].to_owned(),
            players: seats,
            versions: VERSIONS,
            snapshot: snapshot.clone(),
        };
        let network = Network::new(seed, weather);
        let mut table = Self {
            players: Vec::new(),
            snapshot,
            now_ms: 0,
            game_length,
            network,
            origin: Instant::now(),
        };
        table.seat(Endpoint::host(options).unwrap());
        table
    }

    /// A host and its joiners, seated so that each one's id is its index.
    pub(super) fn full(seed: u64, weather: Weather, seats: u8, game_length: usize) -> Self {
        let mut table = Self::hosting(seed, weather, seats, game_length, 5000);
        for name in &NAMES[1..seats.into()] {
            table.join(name, VERSIONS);
            table.run_until(|table| {
                table.players[0].events.contains(&Event::Joined { name: (*name).to_owned() })
            });
        }
        table
    }

    pub(super) fn join(&mut self, name: &str, versions: Versions) -> &mut Player {
        let options =
            JoinOptions { host: address(0), listen: None, name: name.to_owned(), versions };
        self.seat(Endpoint::join(options, ticket(self.players.len())).unwrap())
    }

    fn seat(&mut self, endpoint: Endpoint) -> &mut Player {
        self.players.push(Player {
            endpoint,
            events: Vec::new(),
            frames: Vec::new(),
            game_length: self.game_length,
            errs_from: u64::MAX,
            frame_ms: 0,
            loading_ms: 0,
            busy_until: 0,
            bytes_sent: 0,
            next_frame_at: 0,
            inbox: Vec::new(),
        });
        self.players.last_mut().unwrap()
    }

    /// Hands the host a datagram from the address of `player`, who need not exist.
    pub(super) fn inject_bytes(&mut self, player: usize, bytes: &[u8]) {
        let now = self.now();
        self.players[0].endpoint.handle_datagram(now, address(player), bytes);
    }

    pub(super) fn inject(&mut self, player: usize, message: &Message) {
        self.inject_bytes(player, &message.encode(ticket(player)));
    }

    fn now(&self) -> Instant {
        self.origin + Duration::from_millis(self.now_ms)
    }

    /// Lets one millisecond pass.
    pub(super) fn step(&mut self) {
        self.now_ms += 1;
        assert!(self.now_ms < LONGEST_SCENARIO_MS, "the scenario never ends");
        let (now, now_ms) = (self.now(), self.now_ms);
        let arrivals = self.network.arrivals(now_ms);
        for (index, player) in self.players.iter_mut().enumerate() {
            let from = address(index);
            player.inbox.extend(arrivals.iter().filter(|datagram| datagram.to == from).cloned());
            player.inbox.truncate(INBOX_DATAGRAMS);
            if now_ms < player.busy_until {
                continue;
            }
            for datagram in player.inbox.drain(..) {
                player.endpoint.handle_datagram(now, datagram.from, &datagram.bytes);
            }
            player.play(now_ms);
            player.endpoint.handle_time(now);
            while let Some((to, bytes)) = player.endpoint.poll_datagram() {
                player.bytes_sent += bytes.len();
                self.network.send(now_ms, &Datagram { from, to, bytes });
            }
            while let Some(event) = player.endpoint.poll_event() {
                if matches!(event, Event::Snapshot(_)) {
                    player.busy_until = now_ms + player.loading_ms;
                }
                player.events.push(event);
            }
        }
    }

    pub(super) fn run_until(&mut self, is_reached: impl Fn(&Self) -> bool) {
        while !is_reached(self) {
            self.step();
        }
    }

    pub(super) fn run_for(&mut self, ms: u64) {
        let end = self.now_ms + ms;
        self.run_until(|table| table.now_ms == end);
    }

    pub(super) fn run_to_frame(&mut self, frame: usize) {
        self.run_until(|table| table.players[0].frames.len() >= frame);
    }

    /// Runs until the game is over for `player`, and says how it ended.
    pub(super) fn outcome(&mut self, player: usize) -> Result<(), NetError> {
        self.run_until(|table| table.players[player].endpoint.is_over());
        self.players[player].endpoint.health()
    }

    /// Plays to the end, which all must reach with the same frames, every one compared.
    pub(super) fn finish_together(&mut self) {
        for player in 0..self.players.len() {
            assert_eq!(self.outcome(player), Ok(()), "player {player}");
        }
        for player in &self.players {
            assert!(player.frames == self.players[0].frames);
            assert_eq!(player.endpoint.frames_compared(), player.frames.len() as u64);
            assert_eq!(player.endpoint.desync(), self.players[0].endpoint.desync());
        }
    }

    pub(super) fn finish_cleanly(&mut self) {
        self.finish_together();
        assert_eq!(self.players[0].endpoint.desync(), None);
        let numbers = self.players[0].frames.iter().map(|frame| frame.number);
        assert!(numbers.eq(0..self.game_length as u64));
    }
}

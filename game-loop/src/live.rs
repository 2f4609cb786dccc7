//! Frames agreed with other peers.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use net_lockstep::{MAX_COMMAND_BYTES, Peer, PlayerId};
use sim_deterministic::encoding::{decode, encode};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Frame, limits};

use crate::lobby::announce;
use crate::{Bot, Game, GameSpeed, Lobby, LoopError, Order, Stepper, Watcher};

const FRAME_INTERVAL: Duration = Duration::from_millis(20);
/// After a longer stall than this, the game goes on from now and does not race to catch up.
const MOST_CATCH_UP: Duration = Duration::from_millis(500);
const BOT_INTERVAL: Duration = Duration::from_millis(200);
/// A desync is learnt well within this many frames.
const FRAMES_REMEMBERED: usize = 256;
const HOST: PlayerId = PlayerId(0);

/// Peers that disagreed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    /// The end of the first frame whose hashes differed.
    pub tick: Tick,
    /// The names of those outvoted.
    pub peers: Vec<String>,
}

/// How a game ended.
pub struct GameResult {
    /// The disagreement that ended it, if one did.
    pub desync: Option<Desync>,
    /// What else ended it early, if anything did.
    pub error: Option<LoopError>,
}

fn author_of(player: PlayerId) -> Author {
    Author(u16::from(player.0) + 1)
}

impl Lobby {
    /// The author of this player's commands.
    pub fn author(&self) -> Author {
        author_of(self.you)
    }
}

/// A bot that edits by the clock.
struct LiveBot {
    bot: Bot,
    edits: u64,
    /// The last counter given to an edit, which may still be in flight.
    counter: u64,
    due: Instant,
}

struct Live<'a> {
    peer: &'a mut Peer,
    stepper: &'a mut Stepper,
    watcher: &'a mut dyn Watcher,
    lobby: &'a Lobby,
    speed: GameSpeed,
    is_paused: bool,
    until: Tick,
    /// The number and last tick of recent frames.
    recent: VecDeque<(u64, Tick)>,
}

/// Plays a game to its end, sending the script's commands, the bot's edits and
/// whatever arrives in `orders`.
pub fn play(
    peer: &mut Peer,
    (lobby, game): (&Lobby, Game),
    stepper: &mut Stepper,
    (bot, orders): (Option<Bot>, &Receiver<Order>),
    watcher: &mut dyn Watcher,
) -> GameResult {
    let counter = stepper.last_counter(author_of(lobby.you));
    let bot = bot.map(|bot| LiveBot { bot, edits: 0, counter, due: Instant::now() });
    let until = game.until.map_or(limits::LAST_TICK, |until| until.min(limits::LAST_TICK));
    let (speed, recent) = (game.speed, VecDeque::new());
    let mut live = Live { peer, stepper, watcher, lobby, speed, is_paused: false, until, recent };
    let error = live.play(bot, orders).err();
    let desync = live.peer.desync().map(|desync| {
        let frame = live.recent.iter().find(|&&(number, _)| number == desync.frame);
        let tick = frame.map_or(live.stepper.world().tick(), |&(_, tick)| tick);
        Desync { tick, peers: desync.outvoted.clone() }
    });
    GameResult { desync, error }
}

impl Live<'_> {
    fn play(
        &mut self,
        mut bot: Option<LiveBot>,
        orders: &Receiver<Order>,
    ) -> Result<(), LoopError> {
        let mut due = Instant::now();
        while self.stepper.world().tick() < self.until && self.peer.desync().is_none() {
            orders.try_iter().for_each(|order| self.submit(&order));
            while let Some(command) = self.stepper.scripted() {
                self.submit(&Order::Edit(command));
            }
            if let Some(live) = bot.as_mut().filter(|live| live.due <= Instant::now()) {
                let author = author_of(self.lobby.you);
                // Peers that were given one seed still make edits of their own.
                let number = live.edits << 8 | u64::from(self.lobby.you.0);
                let edit = live.bot.edit(number, self.stepper.world(), author, &mut live.counter);
                (live.edits, live.due) = (live.edits + 1, Instant::now() + BOT_INTERVAL);
                self.submit(&Order::Edit(edit));
            }
            while let Some(event) = self.peer.next_event() {
                announce(&event, &mut |text| self.watcher.notice(text));
            }
            if let Some(rest) = due.checked_duration_since(Instant::now()) {
                self.peer.poll(rest)?;
            } else if let Some(agreed) = self.peer.next_frame()? {
                self.take(agreed)?;
                let is_paced = self.is_paused || self.speed != GameSpeed::Max;
                let is_on_time = is_paced && due.elapsed() < MOST_CATCH_UP;
                due = if is_on_time { due + FRAME_INTERVAL } else { Instant::now() };
            } else {
                self.peer.poll(FRAME_INTERVAL)?;
            }
        }
        Ok(self.peer.finish()?)
    }

    /// An order that cannot be sent is reported. If the game is lost, the next poll says so.
    fn submit(&mut self, order: &Order) {
        if let Err(error) = self.peer.submit(encode(order)) {
            self.watcher.notice(&format!("not sent: {error}"));
        }
    }

    fn take(&mut self, agreed: net_lockstep::Frame) -> Result<(), LoopError> {
        let now = self.stepper.world().tick();
        let mut commands = Vec::new();
        for (player, bytes) in agreed.commands {
            let deed = match decode::<Order, { 8 * MAX_COMMAND_BYTES }>(&bytes) {
                Ok(Order::Edit(command)) => {
                    commands.push((author_of(player), command));
                    continue;
                }
                Ok(Order::Speed(speed)) => {
                    self.speed = speed;
                    format!("set the speed to {speed}")
                }
                Ok(order @ (Order::Pause | Order::Resume)) => {
                    self.is_paused = order == Order::Pause;
                    if self.is_paused { "paused" } else { "resumed" }.to_owned()
                }
                Ok(Order::Stop) if player == HOST => {
                    self.until = now;
                    "ended the game".to_owned()
                }
                Ok(Order::Stop) => "asked to end the game, which only the host can".to_owned(),
                Ok(Order::Chat(text)) => {
                    self.watcher.chat(&self.lobby.names[usize::from(player.0)], &text);
                    continue;
                }
                Err(error) => {
                    self.stepper.totals.rejected += 1;
                    format!("sent an unreadable command ({error})")
                }
            };
            let name = &self.lobby.names[usize::from(player.0)];
            self.watcher.notice(&format!("{name} {deed} at {now} s"));
        }
        let ticks = if self.is_paused { Ticks(0) } else { self.speed.frame_ticks() };
        let frame = Frame { commands, ticks: ticks.min(self.until.since(now)) };
        self.peer.confirm(self.stepper.advance(frame, self.watcher)?);
        if self.recent.len() == FRAMES_REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((agreed.number, self.stepper.world().tick()));
        Ok(())
    }
}

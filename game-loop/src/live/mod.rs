//! Frames agreed with other peers.
//!
//! One loop takes a peer's events. `joining` waits for the `snapshot` of the world, `ordering`
//! sends this player's orders, and `frames` runs what was agreed. `members` and `slowdown` report
//! on the others, and `side_messages` carry chat and the `desync_tracker`'s dumps. `healing`
//! takes a split game back to one, and `edits` then sends what the `journal` says is missing.

mod desync_tracker;
mod edits;
mod frames;
mod healing;
mod joining;
mod journal;
mod members;
mod ordering;
mod own_invite;
mod side_messages;
mod slowdown;
mod snapshot;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use net_lockstep::{Event, MemberId, Peer, Roster, Versions};
use replay::FileError;
use sim_deterministic::Author;

pub use self::desync_tracker::Desync;
use self::desync_tracker::DesyncTracker;
use self::edits::Edits;
use self::healing::Healing;
pub(crate) use self::joining::{JoinPayload, arrive};
use self::journal::Tally;
use self::ordering::LiveBot;
use self::side_messages::ChatBacklog;
use self::slowdown::Slowdown;
pub(crate) use self::snapshot::GameSettings;
use crate::home::Rejoin;
use crate::session::Reachability;
use crate::{Bot, DroppedEdit, LoopError, Order, Status, Stepper, Watcher};
use sim_deterministic::Events;

/// What peers must share in order to play together.
pub(crate) const VERSIONS: Versions =
    Versions { format: replay::FORMAT_VERSION, rules: sim_deterministic::RULES_VERSION };

/// How often orders and chores are looked at while no frames come.
const LONGEST_WAIT: Duration = Duration::from_millis(10);
const STATUS_INTERVAL: Duration = Duration::from_millis(100);

/// Where a game stands when a peer begins to play it.
pub(crate) struct Beginning {
    /// The game's settings as they stand.
    pub(crate) settings: GameSettings,
    tally: Tally,
    /// How many frames the game has had.
    frames: u64,
    /// The orders that were given while the world was on its way.
    orders: Vec<Order>,
    /// What the others sent meanwhile.
    messages: Vec<(MemberId, Vec<u8>)>,
}

impl Beginning {
    /// That of a new game.
    pub(crate) fn new(settings: GameSettings) -> Self {
        let (orders, messages) = (Vec::new(), Vec::new());
        Self { settings, tally: Tally::default(), frames: 0, orders, messages }
    }
}

/// How one peer takes part in a game.
pub(crate) struct PeerOptions {
    /// Where the game stands.
    pub(crate) beginning: Beginning,
    /// What to keep for coming back after a crash, if this play can be continued.
    pub(crate) rejoin: Option<Rejoin>,
    /// The bot that edits for this player, if any.
    pub(crate) bot: Option<Bot>,
    /// The folder for desync reports.
    pub(crate) reports: PathBuf,
    /// Where others reach this peer, for its invite, and each change of that.
    pub(crate) reachability: Reachability,
    pub(crate) reachability_changes: Receiver<Reachability>,
    /// Whether the player is to be told of those changes.
    pub(crate) expects_guests: bool,
}

/// How a game went for one peer.
pub(crate) struct GameResult {
    /// Every disagreement, each of which was mended.
    pub(crate) desyncs: Vec<Desync>,
    /// The names of those who went silent, and so may have gone on in a game of their own.
    pub(crate) lost: BTreeSet<String>,
    /// How often a lost connection healed.
    pub(crate) reconnections: u64,
    /// This player's edits that a split has cost.
    pub(crate) dropped_edits: Vec<DroppedEdit>,
    /// The longest that this player, while it had a seat, waited from one frame to the next.
    pub(crate) longest_pause: Duration,
    /// What went wrong, if anything did.
    pub(crate) error: Option<LoopError>,
}

fn author_of(member: MemberId) -> Author {
    Author(member.0 + 1)
}

struct Live<'a> {
    peer: &'a mut Peer,
    stepper: &'a mut Stepper,
    watcher: &'a mut dyn Watcher,
    you: MemberId,
    reachability: Reachability,
    reachability_changes: Receiver<Reachability>,
    expects_guests: bool,
    settings: GameSettings,
    tally: Tally,
    edits: Edits,
    healing: Healing,
    chat_backlog: ChatBacklog,
    rejoin: Option<Rejoin>,
    roster: Roster,
    lost: BTreeSet<String>,
    frame_due: Instant,
    /// When the last frame was run, if that was in a seat.
    last_frame: Option<Instant>,
    longest_pause: Duration,
    early_orders: Vec<Order>,
    early_messages: Vec<(MemberId, Vec<u8>)>,
    bot: Option<LiveBot>,
    /// Since when this player has wanted to go.
    leaving: Option<Instant>,
    /// A snapshot that is being compressed for another peer.
    encoding: Option<JoinHandle<Result<Vec<u8>, FileError>>>,
    desync_tracker: DesyncTracker,
    slowdown: Slowdown,
    /// What the watcher was last shown, and when to look again.
    status: Option<Status>,
    status_due: Instant,
}

/// Plays a game until it ends or this player goes, sending the script's commands, the bot's edits
/// and whatever arrives in `orders`. The peer is a host's, or has [arrived](arrive).
pub(crate) fn play(
    peer: &mut Peer,
    stepper: &mut Stepper,
    part: PeerOptions,
    orders: &Receiver<Order>,
    watcher: &mut dyn Watcher,
) -> GameResult {
    let you = peer.status().you.expect("a peer with the world is a member");
    let Beginning { settings, tally, frames, orders: early_orders, messages } = part.beginning;
    stepper.tend_files(watcher);
    stepper.bear_history(frames);
    stepper.player = author_of(you);
    let mut live = Live {
        bot: part.bot.map(|bot| LiveBot::new(bot, stepper.last_counter(author_of(you)))),
        peer,
        stepper,
        watcher,
        you,
        reachability: part.reachability,
        reachability_changes: part.reachability_changes,
        expects_guests: part.expects_guests,
        settings,
        tally,
        edits: Edits::new(),
        healing: Healing::default(),
        chat_backlog: ChatBacklog::default(),
        rejoin: part.rejoin,
        roster: Roster::default(),
        lost: BTreeSet::new(),
        frame_due: Instant::now(),
        last_frame: None,
        longest_pause: Duration::ZERO,
        early_orders,
        early_messages: messages,
        leaving: None,
        encoding: None,
        desync_tracker: DesyncTracker::new(part.reports),
        slowdown: Slowdown::default(),
        status: None,
        status_due: Instant::now(),
    };
    let error = live.play(orders).err();
    live.drop_open_edits("the game ended for you before it could be issued");
    live.write_reports(true);
    live.stepper.end_play(error.is_some(), live.watcher);
    let (desyncs, longest_pause) = (live.desync_tracker.desyncs(), live.longest_pause);
    let (reconnections, dropped_edits) = (live.healing.reconnections, live.edits.dropped);
    GameResult { desyncs, lost: live.lost, reconnections, dropped_edits, longest_pause, error }
}

impl Live<'_> {
    fn play(&mut self, orders: &Receiver<Order>) -> Result<(), LoopError> {
        self.show_world()?;
        loop {
            let rest = self.frame_due.saturating_duration_since(Instant::now());
            let wait = if rest.is_zero() { LONGEST_WAIT } else { rest.min(LONGEST_WAIT) };
            if self.has_ended() && self.roster.awaited == 0 && !self.roster.members.is_empty() {
                self.peer.finish();
            }
            match self.peer.next_event(rest.is_zero(), wait)? {
                Some(Event::Frame(frame)) => self.run(frame, rest.is_zero())?,
                Some(Event::Roster(roster)) => self.seat(roster)?,
                Some(Event::Desync(desync)) => self.dump(&desync),
                Some(Event::Snapshot { bytes, frames }) => self.restore(&bytes, frames)?,
                Some(Event::SnapshotWanted) => self.begin_snapshot(),
                Some(Event::DirectMessage { from, bytes }) => self.hear(from, &bytes),
                Some(Event::Presence { from, bytes }) => {
                    self.watcher.gesture(&self.name_of(from), &bytes);
                }
                Some(Event::Refused { who, why }) => {
                    self.watcher.notice(&format!("refused {who}: {why}"));
                }
                Some(Event::Suspended(gap)) => {
                    self.watcher
                        .notice(&format!("this program was suspended for {} s", gap.as_secs()));
                }
                Some(Event::Reconnected) => self.reconnect(),
                Some(Event::Rejoined) => self.begin_yielding(),
                Some(Event::NotRejoined(why)) => {
                    self.watcher.notice(&format!("cannot rejoin the others: {why}"));
                }
                Some(Event::Ended) => return Ok(()),
                None => {}
            }
            self.give_orders(orders);
            self.give_snapshot()?;
            if Instant::now() >= self.status_due {
                self.status_due = Instant::now() + STATUS_INTERVAL;
                self.do_chores();
            }
        }
    }

    fn has_ended(&self) -> bool {
        self.stepper.world().tick() >= self.settings.end()
    }

    fn show_world(&mut self) -> Result<(), LoopError> {
        self.stepper.show(&Events::default(), self.watcher)
    }

    fn do_chores(&mut self) {
        self.follow_reachability();
        if !self.roster.members.is_empty() {
            self.show_status();
            self.send_queued_edits();
            self.keep_ticket();
        }
        self.write_reports(false);
        self.stepper.tend_files(self.watcher);
    }
}

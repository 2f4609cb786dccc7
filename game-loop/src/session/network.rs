//! Hosting and joining: from a player's options to a peer in a game, and on to its outcome.

use std::collections::{BTreeSet, VecDeque};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use net_lockstep::{Invite, Peer};
use sim_deterministic::units::Ticks;

use super::discovery::{Announcement, Needs};
use super::reach::{Asking, Listening};
use super::{AUTOSAVE_INTERVAL, Frontend, Options, Outcome, Password, Session, SessionError};
use super::{addresses, end_after};
use crate::home::{FolderOptions, IdentityLock, NoticeLog, Rejoin};
use crate::live::{self, Beginning, GameResult, GameSettings, JoinPayload, PeerOptions, VERSIONS};
use crate::{Desync, DroppedEdit, GameSpeed, Home, Order, Unfinished, Watcher};

/// What a host's notice says before the address that it has bound.
pub const LISTENING: &str = "listening on ";
/// How long the first invite waits for the router. A joiner's wait holds up a running game.
const HOSTS_PATIENCE: Duration = Duration::from_secs(5);
pub(super) const JOINERS_PATIENCE: Duration = Duration::from_secs(1);

/// Who a player is to be in a game.
#[derive(Clone)]
pub struct PlayerOptions {
    /// Their name. By default it is `host` or `player`.
    pub name: Option<String>,
    /// The game's password, if it has one.
    pub password: Option<Password>,
    /// The name or address at which others reach this machine, for the invite.
    pub advertise: Option<String>,
    /// Whether to ask the router to forward the port. By default it is asked, unless an address is
    /// advertised, a joiner has not chosen a port, or the game lets anybody in.
    pub forwards_port: Option<bool>,
    /// The real time between autosaves.
    pub autosave: Duration,
}

impl Default for PlayerOptions {
    fn default() -> Self {
        let autosave = AUTOSAVE_INTERVAL;
        Self { name: None, password: None, advertise: None, forwards_port: None, autosave }
    }
}

/// How a game is to be hosted.
#[derive(Clone)]
pub struct HostOptions {
    /// The address to listen on, as it was typed.
    pub listen: String,
    /// Whether to let in those who have the address and no invite.
    pub is_open: bool,
    /// Whether to announce it on the local network, if it listens there.
    pub is_announced: bool,
    /// How many players must be in before it starts, the host included.
    pub wait_for: u8,
    /// The speed that it starts at.
    pub speed: GameSpeed,
    /// After this long it ends for everybody.
    pub length: Option<Ticks>,
    /// Who hosts.
    pub player: PlayerOptions,
}

impl HostOptions {
    /// A game for those who are invited, which starts at once in real time and has no set end.
    pub fn new(listen: String, player: PlayerOptions) -> Self {
        let speed = GameSpeed::Times(1);
        Self {
            listen,
            is_open: false,
            is_announced: true,
            wait_for: 1,
            speed,
            length: None,
            player,
        }
    }
}

/// How a game is to be joined.
#[derive(Clone)]
pub struct JoinOptions {
    /// An invite or an address, as it was typed.
    pub host: String,
    /// The address to use, if not any free port.
    pub listen: Option<String>,
    /// Whether only to watch.
    pub is_spectator: bool,
    /// Who joins.
    pub player: PlayerOptions,
}

/// How a shared game went for one peer.
pub struct GameReport {
    /// The frames whose hashes were compared with other peers'.
    pub frames_compared: u64,
    /// All that this peer sent.
    pub bytes_sent: u64,
    /// The longest that this player, while it had a seat, waited from one frame to the next.
    pub longest_pause: Duration,
    /// The names of those who went silent, and so may have gone on in a game of their own.
    pub lost: BTreeSet<String>,
    /// How often this peer got back in touch with the others, or one that it had lost came back.
    pub reconnections: u64,
    /// This player's edits that a split has cost.
    pub dropped_edits: Vec<DroppedEdit>,
    /// Every disagreement, each of which was mended.
    pub desyncs: Vec<Desync>,
}

/// A player on this machine, with the identity that games know them by.
pub(super) struct LocalPlayer<'a> {
    options: &'a PlayerOptions,
    pub(super) player: net_lockstep::Player,
    /// The play that this goes on from, and what was last said in it.
    pub(super) continues: Option<Unfinished>,
    pub(super) chat: VecDeque<(String, String)>,
    /// How long to wait for the router, if others are expected to join through this peer.
    patience: Option<Duration>,
    home: Home,
    _identity: IdentityLock,
}

impl Session {
    /// Hosts the world until the game ends or this player leaves.
    pub fn host(
        self,
        options: &HostOptions,
        orders: &Receiver<Order>,
        frontend: Frontend<'_>,
    ) -> Result<Outcome, SessionError> {
        let watcher = &mut (frontend.watcher, NoticeLog);
        let listen = addresses::to_bind(&options.listen)?;
        let until = options.length.map(|length| end_after(&self.world, length)).transpose()?;
        let local = LocalPlayer::new(&options.player, "host", Some(HOSTS_PATIENCE))?;
        let (player, players, is_open) = (local.player.clone(), options.wait_for, options.is_open);
        let peer = Peer::host(net_lockstep::HostOptions { player, listen, players, is_open })?;
        watcher.notice(&format!("{LISTENING}{}", peer.local_addr()));
        let announcement = options.is_announced.then(|| local.announce(&peer, watcher)).flatten();
        let watcher = &mut (watcher, announcement);
        let settings = GameSettings { speed: options.speed, is_paused: false, until };
        let start = (self, Beginning::new(settings));
        local.play(peer, start, orders, Frontend { watcher, ..frontend })
    }
}

/// Joins a game, and plays until it ends or this player leaves.
pub fn join(
    (options, joining): (Options, &JoinOptions),
    orders: &Receiver<Order>,
    frontend: Frontend<'_>,
) -> Result<Outcome, SessionError> {
    let watcher = &mut (frontend.watcher, NoticeLog);
    let invite = joining.host.parse::<Invite>();
    let invite = invite.map_err(|error| SessionError::Input(error.to_string()))?;
    let addresses = addresses::to_dial(&invite)?;
    let listen = joining.listen.as_deref().map(addresses::to_bind).transpose()?;
    let local = LocalPlayer::new(&joining.player, "player", listen.map(|_| JOINERS_PATIENCE))?;
    let notice = format!("joining {}", invite.address());
    let (player, is_spectator) = (local.player.clone(), joining.is_spectator);
    let peer =
        Peer::join(net_lockstep::JoinOptions { player, invite, addresses, listen, is_spectator })?;
    watcher.notice(&notice);
    local.arrive(peer, options, orders, Frontend { watcher, ..frontend })
}

impl<'a> LocalPlayer<'a> {
    pub(super) fn new(
        options: &'a PlayerOptions,
        default_name: &str,
        patience: Option<Duration>,
    ) -> Result<Self, SessionError> {
        let name = options.name.as_deref().unwrap_or(default_name).to_owned();
        let password = options.password.as_ref().map(Password::resolve).transpose()?;
        options.advertise.as_deref().map(addresses::check_advertised).transpose()?;
        let home = Home::find()?;
        let (identity, _identity) = home.identity(&name)?;
        let player = net_lockstep::Player { name, identity, password, versions: VERSIONS };
        Ok(Self {
            options,
            player,
            patience,
            continues: None,
            chat: VecDeque::new(),
            home,
            _identity,
        })
    }

    /// Waits for a joiner's world, and plays it.
    pub(super) fn arrive(
        self,
        mut peer: Peer,
        options: Options,
        orders: &Receiver<Order>,
        frontend: Frontend<'_>,
    ) -> Result<Outcome, SessionError> {
        let JoinPayload { world, beginning, author } =
            live::arrive(&mut peer, orders, frontend.watcher)?;
        self.play(peer, (Session::for_author(world, options, author)?, beginning), orders, frontend)
    }

    fn announce(&self, peer: &Peer, watcher: &mut dyn Watcher) -> Option<Announcement> {
        let needs = match self.player.password {
            Some(_) => Needs::Password,
            None if peer.is_open() => Needs::Nothing,
            None => Needs::Invite,
        };
        Announcement::start(peer.local_addr(), &self.player.name, needs).unwrap_or_else(|error| {
            watcher.notice(&format!("this game is not listed on the local network: {error}"));
            None
        })
    }

    fn listening(&self, peer: &Peer) -> Listening {
        let advertised = self.options.advertise.clone();
        let asking = match self.options.forwards_port {
            Some(true) => Asking::Allowed,
            Some(false) => Asking::Declined,
            None if advertised.is_some() || self.patience.is_none() => Asking::Declined,
            None if peer.is_open() && self.player.password.is_none() => Asking::Unguarded,
            None => Asking::Allowed,
        };
        Listening { bound: peer.local_addr(), advertised, asking }
    }

    fn play(
        self,
        mut peer: Peer,
        (session, beginning): (Session, Beginning),
        orders: &Receiver<Order>,
        Frontend { watcher, interruption, label }: Frontend<'_>,
    ) -> Result<Outcome, SessionError> {
        let listening = self.listening(&peer);
        let forwards_port = matches!(listening.asking, Asking::Allowed);
        let (_keeper, reachability, reachability_changes) =
            listening.start(self.patience.unwrap_or_default());
        let invite = peer.invite(&reachability.addresses);
        invite.iter().for_each(|invite| watcher.invite(&invite.to_string()));
        let expects_guests = self.patience.is_some() && !peer.local_addr().ip().is_loopback();
        if expects_guests {
            watcher.notice(&reachability.verdict);
        }
        let rejoin = label.is_some().then(|| Rejoin {
            name: self.player.name.clone(),
            advertise: self.options.advertise.clone(),
            forwards_port,
            has_password: self.player.password.is_some(),
            chat: self.chat,
            ..Rejoin::default()
        });
        let game_folder = self.home.keep(FolderOptions {
            name: self.player.name,
            autosave: self.options.autosave,
            records: session.options.record.is_none() || label.is_some(),
            label,
            continues: self.continues,
        })?;
        watcher.notice(&format!("keeping this game in {:?}", game_folder.folder()));
        let reports =
            session.options.reports.clone().unwrap_or_else(|| game_folder.folder().to_owned());
        let part = PeerOptions {
            beginning,
            rejoin,
            bot: session.options.bot,
            reports,
            reachability,
            reachability_changes,
            expects_guests,
        };
        let mut running = session.start(part.beginning.settings.until, interruption, watcher)?;
        running.keep_with(game_folder);
        let GameResult { desyncs, lost, reconnections, dropped_edits, longest_pause, error } =
            live::play(&mut peer, &mut running.stepper, part, orders, watcher);
        // A change of members after the end adds a frame that is compared and never stepped.
        let frames_compared = peer.status().frames_compared.min(running.stepper.totals().frames);
        let bytes_sent = peer.bytes_sent();
        drop(peer);
        let game = GameReport {
            frames_compared,
            bytes_sent,
            longest_pause,
            lost,
            reconnections,
            dropped_edits,
            desyncs,
        };
        Ok(Outcome { game: Some(game), ..running.finish(error, watcher) })
    }
}

//! `host` and `join`.

mod addresses;
mod builder;
mod console;
mod password;
mod watchers;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use game_loop::{
    Arrival, Bot, Desync, FIRST_PLAYER, GameResult, Home, IdentityLock, Keeping, Label, Order,
    Part, Terms, VERSIONS, Watcher,
};
use net_lockstep::{HostOptions, Invite, JoinOptions, Peer};
use serde_json::{Value, json};
use sim_deterministic::World;

use self::builder::Builder;
pub(crate) use self::builder::Commission;
use self::watchers::Watchers;
use super::session::end_after;
use crate::arguments::{Host, Join, Player};
use crate::files;
use crate::report::{Exit, Failure, Report};
use crate::script::{self, Prepared};
use crate::time::clock;

/// What a host says before the address that it has bound.
pub(super) const LISTENING: &str = "listening on ";

/// A window's side of a game. Without one, the terminal gives the orders.
pub(crate) struct Front {
    pub(crate) watcher: Box<dyn Watcher + Send>,
    pub(crate) orders: Receiver<Order>,
    /// Set if the window goes without its player's say.
    pub(crate) interruption: Arc<AtomicBool>,
    pub(crate) label: Label,
}

/// A player on this machine, ready to host or to join.
struct Seat<'a> {
    arguments: &'a Player,
    player: net_lockstep::Player,
    home: Home,
    _identity: IdentityLock,
    watchers: Watchers,
    orders: Receiver<Order>,
    /// A window's interruption and label.
    window: Option<(Arc<AtomicBool>, Label)>,
}

pub(crate) fn host(arguments: &Host, front: Option<Front>) -> Result<Report, Failure> {
    arguments.player.stepping.check_outputs(Some(&arguments.world))?;
    host_world(files::open(&arguments.world)?, arguments, front)
}

pub(crate) fn host_world(
    world: World,
    arguments: &Host,
    front: Option<Front>,
) -> Result<Report, Failure> {
    let Host { wait_for, speed, open, player, .. } = arguments;
    let listen = addresses::to_bind(&arguments.listen)?;
    let until = arguments.length.map(|length| end_after(&world, length)).transpose()?;
    let script = script::prepare(player.stepping.open_script()?.as_ref(), &world, FIRST_PLAYER)?;
    let mut seat = Seat::take(player, "host", front)?;
    let (player, players) = (seat.player.clone(), *wait_for);
    let peer = Peer::host(HostOptions { player, listen, players, is_open: *open })?;
    seat.watchers.notice(&format!("{LISTENING}{}", peer.local_addr()));
    let terms = Terms { speed: *speed, is_paused: false, until };
    let start = Arrival { world, terms, frames: 0, author: FIRST_PLAYER, orders: Vec::new() };
    seat.play(peer, start, script, true)
}

pub(crate) fn join(arguments: &Join, front: Option<Front>) -> Result<Report, Failure> {
    let Join { host, listen, spectate, player } = arguments;
    player.stepping.check_outputs(None)?;
    let script = player.stepping.open_script()?;
    let invite: Invite = host.parse().map_err(Failure::input)?;
    let addresses = addresses::resolve(invite.address())?;
    let listen = listen.as_deref().map(addresses::to_bind).transpose()?;
    let mut seat = Seat::take(player, "player", front)?;
    let joining = format!("joining {}", invite.address());
    let (player, is_spectator) = (seat.player.clone(), *spectate);
    let mut peer = Peer::join(JoinOptions { player, invite, addresses, listen, is_spectator })?;
    seat.watchers.notice(&joining);
    let arrival = game_loop::arrive(&mut peer, &seat.orders, &mut seat.watchers)?;
    let script = script::prepare(script.as_ref(), &arrival.world, arrival.author)?;
    seat.play(peer, arrival, script, listen.is_some())
}

impl<'a> Seat<'a> {
    fn take(arguments: &'a Player, name: &str, front: Option<Front>) -> Result<Self, Failure> {
        let name = if arguments.builder { "builder" } else { name };
        let name = arguments.name.as_deref().unwrap_or(name).to_owned();
        let typed = || arguments.password.as_deref().map(password::typed);
        let password =
            arguments.password_file.as_deref().map(password::read).or_else(typed).transpose()?;
        arguments.advertise.as_deref().map(addresses::check_advertised).transpose()?;
        let home = Home::find().map_err(Failure::input)?;
        let (identity, _identity) = home.identity(&name).map_err(Failure::input)?;
        let player = net_lockstep::Player { name, identity, password, versions: VERSIONS };
        let (watchers, orders, window) = match front {
            Some(Front { watcher, orders, interruption, label }) => {
                (Watchers::new(Some(watcher)), orders, Some((interruption, label)))
            }
            None => {
                let (mut watchers, (sender, orders)) = (Watchers::new(None), mpsc::channel());
                let commission = arguments.commission.clone();
                watchers.builder = commission.map(|it| Builder::start(it, sender.clone()));
                console::listen(arguments.console, watchers.status(), sender)?;
                (watchers, orders, None)
            }
        };
        Ok(Self { arguments, player, home, _identity, watchers, orders, window })
    }

    /// `is_listening` says whether the user chose the port, and so may have opened it to others.
    fn play(
        mut self,
        mut peer: Peer,
        start: Arrival,
        script: Option<Prepared>,
        is_listening: bool,
    ) -> Result<Report, Failure> {
        let Player { advertise, autosave, stepping, .. } = self.arguments;
        let address = addresses::to_give(peer.local_addr(), advertise.as_deref());
        self.watchers.prints_invites = is_listening;
        if let Some(invite) = peer.invite(&address) {
            self.watchers.invite(&invite.to_string());
        }
        let (interruption, label) = self.window.unzip();
        let is_headless = label.is_none();
        let keeping = Keeping {
            name: self.player.name,
            autosave: Duration::from_secs(*autosave),
            records: stepping.record.is_none() || !is_headless,
            label,
            continues: None,
        };
        let keeper = self.home.keep(keeping).map_err(Failure::input)?;
        let folder = keeper.folder().to_owned();
        self.watchers.notice(&format!("keeping this game in {folder:?}"));
        let (mut stepper, onlooker) = stepping.start(start.world, start.terms.until, script)?;
        stepper.keep_with(keeper);
        stepper.set_interruption(interruption.unwrap_or_default());
        self.watchers.onlooker = Some(onlooker);
        let part = Part {
            terms: start.terms,
            frames: start.frames,
            orders: start.orders,
            bot: stepping.bot.map(|seed| Bot { seed }),
            reports: stepping.reports.clone().unwrap_or_else(|| folder.clone()),
            address,
        };
        let GameResult { desyncs, lost, longest_pause, error, .. } =
            game_loop::play(&mut peer, &mut stepper, part, &self.orders, &mut self.watchers);
        // A change of members after the end adds a frame that is compared and never stepped.
        let frames_compared = peer.status().frames_compared.min(stepper.totals().frames);
        let bytes_sent = peer.bytes_sent();
        drop(peer);

        let difference = desyncs.first().filter(|_| is_headless).map(failure);
        let failures = difference.into_iter().chain(error.map(Failure::from)).collect();
        let onlooker = self.watchers.onlooker.take().expect("it was put there above");
        Ok((stepping.finish(stepper, onlooker, failures))
            .with("frames_compared", frames_compared)
            .with("bytes_sent", bytes_sent)
            .with("longest_pause_ms", longest_pause.as_millis() as u64)
            .with("lost", Vec::from_iter(lost))
            .with("desyncs", desyncs.iter().map(described).collect::<Vec<Value>>())
            .with("folder", folder.to_string_lossy()))
    }
}

fn failure(Desync { tick, peers, .. }: &Desync) -> Failure {
    let message =
        format!("desync at tick {} ({}): outvoted: {}", tick.0, clock(*tick), peers.join(", "));
    Failure { exit: Exit::Difference, message }
}

fn described(Desync { tick, peers, report, .. }: &Desync) -> Value {
    let report = report.as_ref().map(|path| path.to_string_lossy());
    json!({ "tick": tick.0, "peers": peers, "report": report })
}

//! `host` and `join`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, Sender};

use game_loop::{Bot, Desync, FIRST_PLAYER, Game, GameResult, Lobby, Order, VERSIONS};
use net_lockstep::{HostOptions, JoinOptions, Peer};
use serde_json::{Value, json};
use sim_deterministic::World;

use super::session::end_after;
use crate::arguments::{Host, Join, Player};
use crate::files;
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report, say};
use crate::script::{self, Prepared};
use crate::time::clock;

/// What a host says before the address that it has bound.
pub(super) const LISTENING: &str = "listening on ";

/// The address that `text` names, and of several the first of IPv4.
fn address(text: &str) -> Result<SocketAddr, Failure> {
    let refuse = |why: &dyn std::fmt::Display| {
        Failure::input(format!("{text:?} is not a usable ADDR:PORT: {why}"))
    };
    let addresses = text.to_socket_addrs().map_err(|error| refuse(&error))?;
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| refuse(&"the name has no address"))
}

pub(crate) fn host(arguments: &Host) -> Result<Report, Failure> {
    let Host { wait_for, speed, player, .. } = arguments;
    player.stepping.check_outputs(Some(&arguments.world))?;
    let listen = address(&arguments.listen)?;
    let mut world = files::open(&arguments.world)?;
    let until = arguments.length.map(|length| end_after(&world, length)).transpose()?;
    let script = script::prepare(player.stepping.open_script()?.as_ref(), &world, FIRST_PLAYER)?;
    let game = Game { speed: *speed, until };
    let name = player.name.clone().unwrap_or_else(|| "host".to_owned());
    let snapshot = game.welcome(&mut world)?;
    let mut peer =
        Peer::host(HostOptions { listen, name, players: *wait_for, versions: VERSIONS, snapshot })?;
    say(&format!("{LISTENING}{}", peer.local_addr()));
    if *wait_for > 1 {
        say(&format!("waiting for {} more", wait_for - 1));
    }
    let lobby = Lobby::wait(&mut peer, &mut say, &mut |_, _| {})?;
    play(peer, &lobby, (game, world), player, script)
}

pub(crate) fn join(Join { host, listen, player }: &Join) -> Result<Report, Failure> {
    player.stepping.check_outputs(None)?;
    let script = player.stepping.open_script()?;
    let (host, listen) = (address(host)?, listen.as_deref().map(address).transpose()?);
    let name = player.name.clone().unwrap_or_else(|| "player".to_owned());
    let mut peer = Peer::join(JoinOptions { host, listen, name, versions: VERSIONS })?;
    say(&format!("joining {host}"));
    let mut progress = Progress::new("downloading");
    let mut lobby = Lobby::wait(&mut peer, &mut say, &mut |done, total| progress.set(done, total))?;
    drop(progress);
    let received =
        lobby.received.take().expect("a joiner is sent the world before the game starts");
    let script = script::prepare(script.as_ref(), &received.1, lobby.author())?;
    play(peer, &lobby, received, player, script)
}

fn order(line: &str) -> Result<Order, String> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["pause"] => Ok(Order::Pause),
        ["resume"] => Ok(Order::Resume),
        ["speed", speed] => speed.parse().map(Order::Speed),
        ["stop"] => Ok(Order::Stop),
        _ => Err("the orders are pause, resume, speed N|max and stop".to_owned()),
    }
}

/// Only asked for, because a shell suspends a background job that reads its terminal.
fn read_console(orders: &Sender<Order>) {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match order(&line) {
            Ok(order) => drop(orders.send(order)),
            Err(why) => say(&why),
        }
    }
}

fn play(
    mut peer: Peer,
    lobby: &Lobby,
    (game, world): (Game, World),
    player: &Player,
    script: Option<Prepared>,
) -> Result<Report, Failure> {
    let Player { headless, console, stepping, .. } = player;
    if !headless {
        say("this version has no window, so the game is played headless");
    }
    let (mut stepper, mut onlooker) = stepping.start(world, game.until, script)?;
    let (sender, orders) = mpsc::channel();
    if *console {
        std::thread::spawn(move || read_console(&sender));
    }
    let bot = stepping.bot.map(|seed| Bot { seed });
    let GameResult { desync, error } =
        game_loop::play(&mut peer, (lobby, game), &mut stepper, (bot, &orders), &mut onlooker);
    let (frames_compared, bytes_sent) = (peer.frames_compared(), peer.bytes_sent());
    drop(peer);

    let difference = desync.iter().map(|Desync { tick, peers }| Failure {
        exit: Exit::Difference,
        message: format!(
            "desync at tick {} ({}): outvoted: {}",
            tick.0,
            clock(*tick),
            peers.join(", ")
        ),
    });
    let failures = difference.chain(error.map(Failure::from)).collect();
    let desyncs: Vec<Value> = desync
        .iter()
        .map(|desync| json!({ "tick": desync.tick.0, "peers": desync.peers, "report": null }))
        .collect();
    let report = stepping.finish(stepper, onlooker, failures);
    Ok(report
        .with("frames_compared", frames_compared)
        .with("bytes_sent", bytes_sent)
        .with("desyncs", desyncs))
}

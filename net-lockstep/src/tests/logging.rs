//! What the log says, and what it must never say.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Metadata, Subscriber};

use super::*;
use crate::simulator::{address, player};
use crate::{HostOptions, Player};

const PASSWORD: &str = "open sesame";

/// Keeps the fields of every event and span.
struct Recorder {
    level: LevelFilter,
    text: Mutex<String>,
}

impl Recorder {
    fn new(level: LevelFilter) -> Self {
        Self { level, text: Mutex::default() }
    }

    fn write(&self, field: &Field, value: &dyn Debug) {
        writeln!(self.text.lock().unwrap(), "{field}={value:?}").unwrap();
    }
}

impl Subscriber for Recorder {
    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level)
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        span.record(&mut |field: &Field, value: &dyn Debug| self.write(field, value));
        Id::from_u64(1)
    }

    fn event(&self, event: &tracing::Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| self.write(field, value));
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// Plays a game with a refusal, a relay, a desync and a crash. Returns the invite's code.
fn play_eventful_game() -> String {
    let friend = |name| Player { password: Some(PASSWORD.to_owned()), ..player(name) };
    let mut sim = Simulation::new(1, IDEAL);
    sim.network.partition(&[1], &[2]);
    let listen = address(0);
    sim.host_with(HostOptions { player: friend("ann"), listen, players: 3, is_open: false });
    let invite = sim.nodes[0].endpoint.invite(&listen.to_string()).unwrap();
    for joiner in [friend("bob"), friend("cy"), player("eve")] {
        sim.join_by(invite.clone(), joiner, false);
    }
    (1..3).for_each(|node| seat(&mut sim, node));
    sim.nodes[1].state.fault = 1;
    sim.run(seconds(3.0));
    sim.nodes[2].ending = Some(Ok(()));
    finish(&mut sim, &[0, 1]);
    invite.to_string().split_once('/').unwrap().1.to_owned()
}

#[test]
fn the_log_explains_a_game_and_holds_no_secret() {
    // While there is only one subscriber, `tracing` turns off for good any event that another
    // test's thread meets first. With two, it asks both.
    let _second = Dispatch::new(Recorder::new(LevelFilter::OFF));
    let recorder = Arc::new(Recorder::new(LevelFilter::TRACE));
    let code = tracing::subscriber::with_default(Arc::clone(&recorder), play_eventful_game);
    let log = recorder.text.lock().unwrap();
    for expected in [
        "handshake complete",
        "admitted",
        "refused a joiner",
        "route changed",
        "sending a snapshot",
        "received a snapshot",
        "hashes differ",
        "desync vote",
        "a player is disconnected",
        "went silent",
    ] {
        assert!(log.contains(expected), "no {expected:?} in:\n{log}");
    }
    let key = format!("{:?}", player("ann").identity.secret());
    for secret in [PASSWORD, &code[code.len() / 2..], &key] {
        assert!(!log.contains(secret), "{secret:?} is in:\n{log}");
    }
}

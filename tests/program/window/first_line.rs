//! The steps of `docs/players/first-line.md`, with the pointer and keys alone, in a game of two.

use sim_deterministic::design::{Kind, Signal, SignalKind};

use super::desktop::{Desktop, assert_silent};
use super::new_line::{VIEW, open_a_line};
use crate::railway::Day;

#[test]
fn a_line_with_peaks_takes_under_twenty_clicks_and_runs_alike_on_two_peers_and_in_its_recording() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write("empty.toml", "[nodes]\n");
    sandbox.ok("run empty.toml --for 6h --frame-ticks 100000 --save empty.ilk");
    let mut host = sandbox.start(&format!(
        "host empty.ilk --listen 127.0.0.1:0 --wait-for 2 --for 2h {VIEW} --record game.ilr --calls calls.csv --save line.ilk",
    ));
    let joiner = sandbox.start(&format!("join {} --headless", host.hear("listening on ")));
    host.hear("playing: ");
    desktop.await_title("empty.ilk - 1×");
    desktop.act("mousemove --window %1 500 500 key Escape key space");
    desktop.await_title("paused at");

    open_a_line(&desktop);
    assert_eq!(desktop.clicks.get(), 11);
    desktop.act("key 5 key space");

    let [host, joiner] = [host, joiner].map(|peer| peer.ok());
    assert_silent(sandbox);
    assert_eq!((&host["tick"], &host["trains"]), (&2_880_000.into(), &2.into()));
    assert_eq!((&host["commands"], &host["rejected"]), (&7.into(), &0.into()));
    assert_eq!((&host["hash"], &host["desyncs"]), (&joiner["hash"], &serde_json::json!([])));
    assert_eq!(sandbox.ok("replay verify game.ilr")["hash"], host["hash"]);

    let world = sandbox.world("line.ilk");
    let counts = [Kind::Station, Kind::Platform, Kind::Depot].map(|it| world.design().count(it));
    assert_eq!(counts, [3, 6, 1]);
    assert!(
        world.design().iter::<Signal>().filter(|it| it.1.kind == SignalKind::OneWay).count() > 5
    );

    // Trains call at the middle station both ways, every 10 minutes and then every 5.
    let day = Day::recorded(sandbox, host);
    assert_eq!([6.5, 7.5].map(|from| day.calls_at("Station 3", from, from + 0.5)), [6, 12]);
    day.assert_on_time(6.2, 8.0);
}

//! The steps of `docs/players/first-line.md`, with the pointer and keys alone, in a game of two.

use super::desktop::{Desktop, assert_silent};

/// How far down the window the main line runs.
const MAIN: usize = 400;

/// Takes a tool by its key, clicks with it and puts it down.
fn build(desktop: &Desktop, key: &str, clicks: &[[usize; 2]]) {
    desktop.act(&format!("key {key}"));
    clicks.iter().for_each(|&[x, y]| desktop.click(x, y));
    desktop.act("key q");
}

fn lay_the_railway(desktop: &Desktop) {
    build(desktop, "s", &[[100, MAIN], [160, MAIN], [560, MAIN], [620, MAIN]]);
    build(desktop, "t", &[[160, MAIN], [560, MAIN]]);
    build(desktop, "t", &[[220, MAIN], [340, MAIN - 24], [500, MAIN]]);
    build(desktop, "t", &[[100, MAIN], [40, MAIN]]);
    build(desktop, "g", &[[300, MAIN - 4], [430, MAIN + 4], [320, MAIN - 21], [420, MAIN - 16]]);
    build(desktop, "d", &[[40, MAIN]]);
    // Edits arrive in order, so once the depot can be selected all of them have.
    desktop.until("a depot", || {
        desktop.click(40, MAIN);
        desktop.title().starts_with("Depot 1 - ")
    });
}

fn make_a_line(desktop: &Desktop) {
    desktop.act("key F2");
    desktop.click(50, 70);
    desktop.await_title("New line - ");
    desktop.click(130, MAIN);
    desktop.click(590, MAIN);
    desktop.act("key ctrl+Return");
    desktop.await_title("Line 1 - ");
}

fn put_two_trains_to_work(desktop: &Desktop) {
    desktop.act("key F1");
    desktop.click(50, 70);
    desktop.await_title("Buy trains - ");
    desktop.click(768, 135);
    desktop.click(740, 612);
    desktop.await_title("Weekly schedule - ");
    desktop.click(740, 612);
    desktop.await_title("Train 1 - ");
}

#[test]
fn a_railway_that_is_built_in_the_window_runs_alike_on_two_peers_and_in_its_recording() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write("empty.toml", "[nodes]\n");
    let mut host = sandbox.start(
        "host empty.toml --listen 127.0.0.1:0 --wait-for 2 --for 1h --record game.ilr --calls calls.csv",
    );
    let joiner = sandbox.start(&format!("join {} --headless", host.hear("listening on ")));
    host.hear("playing: ");
    desktop.await_title("empty.toml - 1×");
    desktop.act("mousemove --window %1 500 500 key Escape key space");
    desktop.await_title("paused at");

    lay_the_railway(&desktop);
    make_a_line(&desktop);
    put_two_trains_to_work(&desktop);
    desktop.act("key 5 key space");

    let [host, joiner] = [host, joiner].map(|peer| peer.ok());
    assert_silent(sandbox);
    assert_eq!((&host["tick"], &host["trains"]), (&360_000.into(), &2.into()));
    assert_eq!((&host["commands"], &host["rejected"]), (&14.into(), &0.into()));
    assert_eq!((&host["hash"], &host["desyncs"]), (&joiner["hash"], &serde_json::json!([])));
    assert_eq!(sandbox.ok("replay verify game.ilr")["hash"], host["hash"]);

    let calls = sandbox.rows("calls.csv");
    for train in ["Train 1", "Train 2"] {
        let own: Vec<_> = calls.iter().filter(|call| call[4].starts_with(train)).collect();
        assert!(own.len() >= 15, "{train} made {own:?}");
        assert!(own.array_windows().all(|[a, b]| a[2] != b[2]), "{train} made {own:?}");
        // It may join its first lap late, but has caught up by its last call.
        let [planned, left] =
            [7, 8].map(|column| own[own.len() - 1][column].parse::<f64>().unwrap());
        assert!(left - planned < 30.0, "{train} made {own:?}");
    }
}

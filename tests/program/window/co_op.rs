//! Games between a peer with a window and one without.

use super::desktop::{Desktop, assert_silent};
use crate::namespace::Namespace;

#[test]
fn a_peer_with_a_window_and_a_headless_one_end_on_the_same_hash() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    let mut host = sandbox
        .start("host rings.ilk --listen 127.0.0.1:0 --wait-for 2 --for 2h --bot 1 --name Ada");
    let address = host.hear("listening on ");
    desktop.await_title("rings.ilk - 1×");
    let mut joiner = sandbox.start(&format!("join {address} --headless --bot 2"));
    host.hear("playing: ");

    desktop.act("mousemove --window %1 640 300 click 4 key Return");
    desktop.act("type hello");
    desktop.act("key Return");
    assert_eq!(joiner.hear("<Ada> "), "hello");
    desktop.act("key Escape key 5");

    let [host, joiner] = [host, joiner].map(|peer| peer.ok());
    assert_silent(sandbox);
    assert!(host["window"]["frames"].as_u64() > Some(5) && host["commands"].as_u64() > Some(0));
    assert_eq!((&host["tick"], &host["desyncs"]), (&720_000.into(), &serde_json::json!([])));
    assert_eq!((&host["hash"], &host["frames_compared"]), (&joiner["hash"], &host["frames"]));
}

#[test]
fn a_game_is_joined_from_the_start_screen_and_goes_on_when_the_window_closes() {
    let mut desktop = Desktop::new();
    // The Join page searches the local network.
    let _namespace = Namespace::around(&mut desktop.sandbox);
    let sandbox = &desktop.sandbox;
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    sandbox.write("secret.txt", "swordfish\n");
    let mut host = sandbox.start(
        "host rings.ilk --listen 127.0.0.1:0 --headless --console --password-file secret.txt",
    );
    let invite = host.hear("invite: ");
    let window = sandbox.start("play --at 0s --paused");
    desktop.await_title("paused at");
    // Join, and then its first field.
    desktop.press(660, 400);
    desktop.until("the Join page", || desktop.screen().at(300, 375) == [0x25, 0x6f, 0xdb]);
    desktop.click(600, 202);
    desktop.act(&format!("type {invite}"));
    for text in ["Brunel", "swordfish"] {
        desktop.act("key Tab");
        desktop.act(&format!("type {text}"));
    }
    desktop.act("key Return");
    host.hear("Brunel caught up");
    desktop.await_title("127.0.0.1:");
    desktop.act("key ctrl+q");
    window.ok();
    assert_silent(sandbox);

    host.hear("Brunel left");
    host.tell("stop");
    assert_eq!(host.ok()["desyncs"], serde_json::json!([]));
}

#[test]
fn after_a_kill_continue_rejoins_the_game_under_the_same_name_with_its_chat() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    let (mut host, address) = crate::co_op::host(sandbox, "--console");
    let mut window = sandbox.start(&format!("join {address} --name Brunel"));
    let folder = window.hear("keeping this game in ").replace('"', "");
    host.hear("Brunel caught up");
    host.tell("say mind the gap");
    let ticket = sandbox.path(&format!("{folder}/rejoin.json"));
    desktop.until("kept the chat", || {
        std::fs::read_to_string(&ticket).is_ok_and(|text| text.contains("mind the gap"))
    });
    drop(window);
    host.hear("Brunel went silent");

    let mut window = sandbox.start("play rings.ilk --paused");
    desktop.await_title("Continue?");
    desktop.act("key Return");
    assert_eq!(window.hear("<host> "), "mind the gap");
    host.hear("Brunel is back");
    desktop.await_title("127.0.0.1:");
    desktop.until("deleted the old ticket", || !ticket.exists());
    host.tell("stop");
    assert_eq!(host.ok()["reconnections"], 1);
}

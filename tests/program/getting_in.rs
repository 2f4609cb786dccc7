//! Invites, passwords, roles and chat, between separate processes.

use std::net::UdpSocket;

use crate::co_op::host;
#[cfg(target_os = "linux")]
use crate::namespace::{Namespace, PUBLIC};
use crate::sandbox::Sandbox;

#[test]
fn a_password_is_needed_however_its_file_was_saved_and_both_sides_hear_of_a_wrong_one() {
    let sandbox = Sandbox::new();
    sandbox.write("right", "zwölf Züge");
    let (mut host, _) = host(&sandbox, "--wait-for 3 --speed max --for 1m --password-file right");
    let join = format!("join {} --headless --name Eve", host.hear("invite: "));
    sandbox.write("wrong", "zwolf Zuge\n");
    sandbox.fails(&format!("{join} --password-file wrong"), 4, "wrong password");
    assert_eq!(host.hear("refused Eve: "), "wrong password");
    sandbox.fails(&join, 4, "--password-file");
    for (bytes, why) in [(&b"\n"[..], "empty"), (b"a\nb", "one line"), (b"zw\xf6lf", "UTF-8")] {
        sandbox.write("bad", bytes);
        sandbox.fails(&format!("{join} --password-file bad"), 2, why);
    }
    sandbox.write("notepad", "\u{feff}zwo\u{308}lf Züge \r\n\r\n");
    let wide = "\u{feff}zwölf Züge\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("powershell", wide.collect::<Vec<u8>>());
    let friends =
        ["notepad", "powershell"].map(|it| sandbox.start(&format!("{join} --password-file {it}")));
    let hash = host.ok()["hash"].clone();
    assert_eq!(friends.map(|friend| friend.ok()["hash"].clone()), [hash.clone(), hash]);
}

#[test]
fn an_invite_is_good_only_whole_and_only_for_its_host() {
    let sandbox = Sandbox::new();
    let (_host, address) = host(&sandbox, "--wait-for 2");
    sandbox.fails(&format!("join {address}/abc --headless"), 2, "copy all of it");
    sandbox.fails(&format!("join {address}/{} --headless", "a".repeat(24)), 4, "get a new invite");
}

#[test]
#[cfg(target_os = "linux")]
fn beyond_loopback_only_the_invite_gets_in_until_it_is_revoked() {
    let mut sandbox = Sandbox::new();
    let _namespace = Namespace::around(&mut sandbox);
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    let mut host = sandbox.start(&format!(
        "host rings.ilk --listen 0.0.0.0:4650 --advertise {PUBLIC} --headless --console"
    ));
    let invite = host.hear("invite: ");
    for address in [PUBLIC, "127.0.0.1"] {
        sandbox.fails(&format!("join {address}:4650 --headless --name Eve"), 4, "by invite only");
        assert!(host.hear("refused Eve: ").contains("by invite only"));
    }
    let mut bob = sandbox
        .start(&format!("join {invite} --listen 0.0.0.0:4651 --headless --console --name Bob"));
    let bobs = bob.hear("invite: ");
    host.hear("Bob joined");
    sandbox.fails(&format!("join {PUBLIC}:4651 --headless"), 4, "by invite only");
    bob.tell("revoke");
    bob.hear("not sent: only an owner");

    host.tell("revoke");
    let (_, new) = (host.hear("invite: "), bob.hear("invite: "));
    for old in [invite, bobs] {
        sandbox.fails(&format!("join {old} --headless"), 4, "has been revoked");
    }
    let mut cy = sandbox.start(&format!("join {new} --headless --name Cy"));
    cy.hear("playing: ");
    host.tell("stop");
    let [host, bob, cy] = [host, bob, cy].map(|peer| peer.ok()["hash"].clone());
    assert_eq!([bob, cy], [host.clone(), host]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_open_game_or_the_password_needs_no_invite() {
    let mut sandbox = Sandbox::new();
    let _namespace = Namespace::around(&mut sandbox);
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    sandbox.write("password", "sesame");
    for (hosts, joins) in [("--open", ""), ("--password-file password", "--password-file password")]
    {
        let flags = "--listen 0.0.0.0:4650 --headless --wait-for 2 --speed max --for 1m";
        let host = sandbox.start(&format!("host rings.ilk {flags} {hosts}"));
        let joined = sandbox.ok(&format!("join {PUBLIC}:4650 --headless {joins}"));
        assert_eq!(joined["hash"], host.ok()["hash"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_on_ipv6_is_reached_by_address_and_by_name() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let mut sandbox = Sandbox::new();
    let _namespace = Namespace::around(&mut sandbox);
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    let flags = "--listen [::]:0 --advertise localhost --wait-for 3 --speed max --for 1m";
    let mut host = sandbox.start(&format!("host rings.ilk --headless {flags}"));
    let invite = host.hear("invite: ");
    let peers = [&invite, &invite.replace("localhost", "[::1]")]
        .map(|invite| sandbox.start(&format!("join {invite} --headless")));
    let hash = host.ok()["hash"].clone();
    assert_eq!(peers.map(|peer| peer.ok()["hash"].clone()), [hash.clone(), hash]);
}

#[test]
fn only_an_owner_rules_and_chat_stays_text() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--console");
    let join = format!("join {address} --headless --console --name Bob");
    let mut bob = sandbox.start(&join);
    bob.tell("say hello \x1b[2J there");
    assert_eq!(host.hear("<Bob> "), "hello ?[2J there");
    for order in ["kick host", "stop"] {
        bob.tell(order);
        bob.hear("not sent: only an owner");
    }
    host.tell("role spectator Bob");
    assert_eq!(bob.hear("Bob became spectator"), host.hear("Bob became spectator"));
    bob.tell("pause");
    bob.hear("not sent: a spectator cannot");
    host.tell("kick Bob");
    bob.fails(4, "was kicked");
    let mut bob = sandbox.start(&join);
    host.hear("Bob joined to watch");
    bob.hear("playing");
    host.tell("ban Bob");
    bob.fails(4, "was banned");
    sandbox.fails(&join, 4, "is banned");
    sandbox.fails(&format!("join {address} --headless --name \x1b[31m"), 2, "control characters");
    host.tell("stop");
    host.ok();
}

#[test]
fn those_who_wait_are_told_if_the_host_goes_before_the_game_begins() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--wait-for 3 --console");
    let mut joiner = sandbox.start(&format!("join {address} --headless"));
    joiner.hear("waiting for 1 more");
    host.tell("leave");
    assert_eq!(host.ok()["frames"], 0);
    joiner.fails(4, "the host left before the game began");
}

#[test]
fn a_port_in_use_and_a_silent_host_harm_no_earlier_recording() {
    let (sandbox, socket) = (Sandbox::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let address = socket.local_addr().unwrap().to_string();
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    sandbox.write("earlier.ilr", "earlier");
    sandbox.fails(
        &format!("host rings.ilk --listen {address} --headless --record earlier.ilr"),
        2,
        "in use",
    );
    sandbox.fails(&format!("join {address} --headless --record earlier.ilr"), 4, &address);
    assert_eq!(sandbox.read("earlier.ilr"), b"earlier");
}

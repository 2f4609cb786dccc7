//! Finding and reaching a game, on a network of the test's own. `scripts/router-game` has the routers.

use std::process::Command;

use serde_json::{Value, json};

use crate::namespace::{Namespace, PUBLIC};
use crate::patience::{PATIENCE, output};
use crate::sandbox::Sandbox;

/// A machine with an address at home and one from a carrier's NAT, and no route further.
fn at_home() -> (Sandbox, Namespace) {
    let mut sandbox = Sandbox::new();
    let namespace = Namespace::around(&mut sandbox);
    namespace.configure(&format!(
        "ip address del {PUBLIC}/32 dev lo; ip link add home type veth peer name hub; \
         ip address add 192.168.1.5/24 dev home; ip address add 100.64.0.9/32 dev lo; \
         ip link set hub up; ip link set home up; \
         until ip link show home | grep -q 'state UP'; do sleep 0.05; done"
    ));
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    (sandbox, namespace)
}

#[test]
fn an_invite_has_every_useful_address_says_where_it_works_and_follows_a_move() {
    let (sandbox, namespace) = at_home();
    let mut host = sandbox.start("host rings.ilk --listen 0.0.0.0:4650 --headless --console");
    let invite = host.hear("invite: ");
    let (addresses, code) = invite.split_once('/').unwrap();
    assert_eq!(addresses, "192.168.1.5:4650+100.64.0.9:4650");
    host.hear("the invite works only on this network: this machine has no route");

    namespace.configure("ip address del 192.168.1.5/24 dev home");
    assert_eq!(host.hear("invite: "), format!("100.64.0.9:4650/{code}"));
    let mut guest = sandbox.start(&format!("join {invite} --headless"));
    guest.hear("playing: ");
    host.tell("stop");
    let host = host.end();
    assert!(host.said.contains("new addresses") && !host.said.contains("revoked"), "{}", host.said);
    assert_eq!(guest.ok()["hash"], host.json["hash"]);
}

#[test]
fn a_public_address_is_said_to_work_from_the_internet_only_once_there_is_a_route_out() {
    let mut sandbox = Sandbox::new();
    let namespace = Namespace::around(&mut sandbox);
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    let verdict =
        || sandbox.start("host rings.ilk --listen 0.0.0.0:0 --headless").hear("the invite works ");
    assert_eq!(verdict(), "only on this network: this machine has no route to the internet");
    namespace.configure(&format!("ip route add default dev lo src {PUBLIC}"));
    assert!(verdict().starts_with("from the internet, unless a firewall"));
}

#[test]
fn games_are_listed_on_the_local_network_unless_they_are_on_loopback_or_ask_not_to_be() {
    let (sandbox, _namespace) = at_home();
    let mut hosts = [
        "--name Ann --listen 0.0.0.0:4650",
        "--name Bob --listen 192.168.1.5:4651 --open",
        "--name Cy --listen 0.0.0.0:4652 --no-announce",
        "--name Di --listen 127.0.0.1:4653",
    ]
    .map(|flags| sandbox.start(&format!("host rings.ilk --headless {flags}")));
    hosts.iter_mut().for_each(|host| drop(host.hear("playing: ")));
    let mut guest = sandbox.start("join 192.168.1.5:4651 --headless");
    guest.hear("playing: ");

    let expected = json!([["Ann", 4650, 1, "invite"], ["Bob", 4651, 2, "nothing"]]);
    let summary = |game: &Value| {
        let address = game["address"].as_str().unwrap();
        let port = address.split('+').find_map(|it| it.strip_prefix("192.168.1.5:"));
        json!([
            game["host"],
            port.map(|it| it.parse::<u16>().unwrap()),
            game["members"],
            game["needs"]
        ])
    };
    let began = std::time::Instant::now();
    loop {
        let listed: Value =
            sandbox.ok("games")["games"].as_array().unwrap().iter().map(summary).collect();
        if listed == expected {
            break;
        }
        assert!(began.elapsed() < PATIENCE, "{listed}");
    }
}

#[test]
fn with_ipv6_turned_off_the_addresses_of_ipv4_still_serve() {
    let (mut sandbox, _namespace) = at_home();
    sandbox.write("no_ipv6.c", include_str!("no_ipv6.c"));
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o", "no_ipv6.so", "no_ipv6.c"]);
    assert!(output(compiler.current_dir(sandbox.path(""))).status.success());
    sandbox.variables.push(("LD_PRELOAD", sandbox.path("no_ipv6.so").display().to_string()));

    let flags = "--listen [::]:4650 --open --headless --wait-for 2 --speed max --for 1m";
    let mut host = sandbox.start(&format!("host rings.ilk {flags}"));
    assert_eq!(host.hear("listening on "), "0.0.0.0:4650");
    sandbox.fails("join [::1]:4650 --headless", 2, "IPv6 is turned off");
    let joined = sandbox.ok("join [::1]:4650+127.0.0.1:4650 --headless");
    assert_eq!(joined["hash"], host.ok()["hash"]);
}

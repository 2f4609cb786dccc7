//! Games with one peer whose packets a fuzzer writes. Each function panics if a check fails.

use std::time::Duration;

use super::{IDEAL, Simulation, address, player};

const STRANGER: usize = 200;

/// Sends a host the datagrams in `input`, each after a byte that gives its length.
pub fn hostile_stranger(mut input: &[u8]) {
    let mut sim = Simulation::new(0, IDEAL);
    sim.host(player("host"), 1);
    let endpoint = &mut sim.nodes[0].endpoint;
    while let Some((&length, rest)) = input.split_first() {
        let datagram;
        (datagram, input) = rest.split_at(rest.len().min(length.into()));
        endpoint.handle_datagram(address(STRANGER), datagram);
        endpoint.advance();
        let mut answered = 0;
        while let Some((to, reply)) = endpoint.poll_datagram() {
            assert_eq!(to, address(STRANGER));
            answered += reply.len();
        }
        assert!(answered <= datagram.len(), "a stranger got more than it sent");
    }
}

/// Plays a short game of joins, commands and a departure, in which one member changes its packets
/// before sealing them. The first byte of `input` picks the member. Each four after that say how
/// many packets to leave alone, and how, where and with what to change the next.
pub fn hostile_member(input: &[u8]) {
    let Some((&choice, edits)) = input.split_first() else { return };
    let mut edits: Vec<[u8; 4]> = edits.as_chunks().0.iter().rev().copied().collect();
    let mut sim = Simulation::new(0, IDEAL);
    sim.step = Duration::from_millis(10);
    sim.host(player("host"), 1);
    sim.join(player("builder"), 0, false);
    sim.join(player("other"), 0, choice & 4 != 0);
    let tamperer = usize::from(choice % 3);
    sim.checker.tamperer = Some(tamperer);
    sim.nodes[tamperer].endpoint.mesh.tamper = Some(Box::new(move |packet| {
        while let Some([_, how, at, with]) = edits.pop_if(|edit| edit[0] == 0) {
            change(packet, how, at.into(), with);
        }
        edits.last_mut().into_iter().for_each(|edit| edit[0] -= 1);
    }));
    for round in 0..8 {
        sim.run(Duration::from_millis(200));
        for node in &mut sim.nodes {
            // A spectator's is refused.
            let _ = node.submit(round * 200);
        }
        if round == 5 {
            sim.nodes[usize::from(choice >> 3) % 3].endpoint.game.leave();
        }
    }
    // A follower can only believe its donor, so a lying host can show it anything.
    if tamperer != 0 {
        assert_eq!(sim.checker.forgery(), None);
    }
}

fn change(packet: &mut Vec<u8>, how: u8, at: usize, with: u8) {
    let at = at % packet.len().max(1);
    match (how % 6, packet.get_mut(at)) {
        (0, Some(byte)) => *byte = with,
        (1, Some(byte)) => *byte = byte.wrapping_add(with),
        // The largest integer that there is, in place of one byte.
        (2, Some(_)) => drop(packet.splice(at..=at, [253, with].into_iter().chain([255; 7]))),
        (3, _) => packet.truncate(at),
        (4, _) => packet.push(with),
        _ => packet.insert(at, with),
    }
}

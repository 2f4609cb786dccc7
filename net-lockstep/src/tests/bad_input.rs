//! Damaged, replayed and dishonest packets, from strangers and from members.

use super::*;
use crate::simulator::{address, hostile_member, hostile_stranger, player};
use crate::{Player, one_line};

const STRANGER: usize = 99;

#[test]
fn replayed_and_damaged_datagrams_change_nothing_and_earn_a_stranger_no_more_than_it_sent() {
    let mut sim = Simulation::new(1, IDEAL);
    sim.network.capture = Some(Vec::new());
    sim.host(player("ann"), 2);
    sim.join(player("bob"), 0, false);
    seat(&mut sim, 1);
    sim.nodes[1].submit(3000).unwrap();
    sim.run(seconds(1.0));
    let mut rng = fastrand::Rng::with_seed(1);
    for datagram in sim.network.capture.take().unwrap() {
        let mut damaged = datagram.bytes.clone();
        damaged[rng.usize(..datagram.bytes.len())] = rng.u8(..);
        let cut = datagram.bytes[..rng.usize(..datagram.bytes.len())].to_vec();
        for bytes in [datagram.bytes, damaged, cut] {
            sim.network.traffic.clear();
            sim.network.send(sim.now, datagram.from, address(datagram.to), bytes.clone());
            sim.network.send(sim.now, STRANGER, address(datagram.to), bytes);
            sim.run(sim.step * 2);
            let traffic = |way| sim.network.traffic.get(&way).copied().unwrap_or(0);
            assert!(traffic((datagram.to, STRANGER)) <= traffic((STRANGER, datagram.to)));
        }
    }
    finish(&mut sim, &[0, 1]);
    assert_eq!(sim.nodes[0].state.applied, [(1, 1)].into());
    assert_eq!(departures(&sim.nodes[0]), []);
}

#[test]
fn a_joiner_that_is_turned_away_is_sent_no_more_than_it_sent() {
    let mut sim = Simulation::new(2, IDEAL);
    sim.host(Player { password: Some("right".to_owned()), ..player("host") }, 1);
    sim.join(Player { password: Some("wrong".to_owned()), ..player("x") }, 0, false);
    for _ in 0..500 {
        sim.run(sim.step);
        let traffic = |way| sim.network.traffic.get(&way).copied().unwrap_or(0);
        assert!(traffic((0, 1)) <= traffic((1, 0)));
    }
    assert!(matches!(sim.nodes[1].ending, Some(Err(_))));
}

#[test]
fn garbage_from_a_stranger_is_harmless() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..scaled(100) {
        // Small bytes are the likeliest to decode.
        let input: Vec<u8> = (0..4000).map(|_| rng.u8(..) >> rng.u8(0..8)).collect();
        hostile_stranger(&input);
    }
}

#[test]
fn a_member_who_garbles_its_packets_crashes_nobody_and_forges_nothing() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..scaled(150) {
        let mut input = vec![rng.u8(..)];
        for _ in 0..rng.u8(1..40) {
            input.extend([rng.u8(..30), rng.u8(..), rng.u8(..), rng.u8(..)]);
        }
        hostile_member(&input);
    }
}

#[test]
fn a_member_who_breaks_the_protocol_is_disconnected_and_the_rest_play_on() {
    let mut sim = Simulation::playing(5, IDEAL, 3);
    sim.nodes[2].endpoint.mesh.tamper = Some(Box::new(|packet| {
        let Some(crate::wire::Message::InputPacket(mut inputs)) =
            crate::codec::decode::<_, 999>(packet)
        else {
            return;
        };
        inputs.given += 1000;
        *packet = crate::codec::encode(&crate::wire::Message::InputPacket(inputs));
    }));
    finish(&mut sim, &[0, 1]);
    assert_eq!(departures(&sim.nodes[0]), [("p2", Departure::ProtocolViolation)]);
}

#[test]
fn text_from_others_cannot_steer_a_terminal() {
    assert_eq!(one_line("a\x1b[2J\r\nb\u{9b}\u{202e}駅", 100), "a?[2J??b??駅");
    assert_eq!(one_line("駅駅", 5), "駅");
}

use super::*;
use crate::simulator::{address, hostile_member, hostile_stranger, player};
use crate::{Player, one_line};

const STRANGER: usize = 99;

#[test]
fn replayed_and_damaged_datagrams_change_nothing_and_earn_a_stranger_no_more_than_it_sent() {
    let mut table = Table::new(1, CALM);
    table.network.capture = Some(Vec::new());
    table.host(player("ann"), 2);
    table.join(player("bob"), 0, false);
    seat(&mut table, 1);
    table.actors[1].submit(3000).unwrap();
    table.run(seconds(1.0));
    let mut dice = fastrand::Rng::with_seed(1);
    for datagram in table.network.capture.take().unwrap() {
        let mut damaged = datagram.bytes.clone();
        damaged[dice.usize(..datagram.bytes.len())] = dice.u8(..);
        let cut = datagram.bytes[..dice.usize(..datagram.bytes.len())].to_vec();
        for bytes in [datagram.bytes, damaged, cut] {
            table.network.traffic.clear();
            table.network.send(table.now, datagram.from, address(datagram.to), bytes.clone());
            table.network.send(table.now, STRANGER, address(datagram.to), bytes);
            table.run(table.step * 2);
            let traffic = |way| table.network.traffic.get(&way).copied().unwrap_or(0);
            assert!(traffic((datagram.to, STRANGER)) <= traffic((STRANGER, datagram.to)));
        }
    }
    finish(&mut table, &[0, 1]);
    assert_eq!(table.actors[0].state.applied, [(1, 1)].into());
    assert_eq!(departures(&table.actors[0]), []);
}

#[test]
fn a_joiner_that_is_turned_away_is_sent_no_more_than_it_sent() {
    let mut table = Table::new(2, CALM);
    table.host(Player { password: Some("right".to_owned()), ..player("host") }, 1);
    table.join(Player { password: Some("wrong".to_owned()), ..player("x") }, 0, false);
    for _ in 0..500 {
        table.run(table.step);
        let traffic = |way| table.network.traffic.get(&way).copied().unwrap_or(0);
        assert!(traffic((0, 1)) <= traffic((1, 0)));
    }
    assert!(matches!(table.actors[1].ending, Some(Err(_))));
}

#[test]
fn garbage_from_a_stranger_is_harmless() {
    let mut dice = fastrand::Rng::with_seed(3);
    for _ in 0..scaled(100) {
        // Small bytes are the likeliest to decode.
        let input: Vec<u8> = (0..4000).map(|_| dice.u8(..) >> dice.u8(0..8)).collect();
        hostile_stranger(&input);
    }
}

#[test]
fn a_member_who_garbles_its_packets_crashes_nobody_and_forges_nothing() {
    let mut dice = fastrand::Rng::with_seed(4);
    for _ in 0..scaled(150) {
        let mut input = vec![dice.u8(..)];
        for _ in 0..dice.u8(1..40) {
            input.extend([dice.u8(..30), dice.u8(..), dice.u8(..), dice.u8(..)]);
        }
        hostile_member(&input);
    }
}

#[test]
fn a_member_who_breaks_the_protocol_is_put_out_and_the_rest_play_on() {
    let mut table = Table::playing(5, CALM, 3);
    table.actors[2].endpoint.mesh.tamper = Some(Box::new(|packet| {
        let Some(crate::wire::Part::Pulse(mut pulse)) = crate::codec::decode::<_, 999>(packet)
        else {
            return;
        };
        pulse.given += 1000;
        *packet = crate::codec::encode(&crate::wire::Part::Pulse(pulse));
    }));
    finish(&mut table, &[0, 1]);
    assert_eq!(departures(&table.actors[0]), [("p2", Departure::Breach)]);
}

#[test]
fn text_from_others_cannot_steer_a_terminal() {
    assert_eq!(one_line("a\x1b[2J\r\nb\u{9b}\u{202e}駅", 100), "a?[2J??b??駅");
    assert_eq!(one_line("駅駅", 5), "駅");
}

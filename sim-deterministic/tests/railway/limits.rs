//! A refusal names the limit that was passed.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

#[test]
fn a_leg_of_too_many_pieces_is_said_to_be_past_the_limit() {
    let mut layout = Layout::default();
    let metres: Vec<f64> = (0..=20_002).map(|place| 200.0 * f64::from(place)).collect();
    let (_, track) = layout.straight(&metres);
    let [from, to] = [0, 20_001].map(|piece| layout.platform(track[piece]));
    let run = layout.run(&[(from, 0, 0), (to, 2000, 2000)]);
    let train = layout.train_on(track[0], &[slot(10, Work::Run(run))]);
    layout.until(20);
    let why = Some(Standstill::PathTooLong);
    assert_eq!(layout.view(train).standstill, why);
    assert_eq!(layout.world.query().stuck().first().map(|it| it.why), why);
    let fault = |to: usize| layout.world.query().pathfinder().fault(track[0], &[], track[to]);
    assert_eq!([fault(20_000), fault(20_001)], [None, why]);
    assert!(Standstill::PathTooLong.in_brief().contains("limit of 20,000 pieces"));
}

#[test]
fn a_refusal_gives_the_limit_and_the_exact_value() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0]);
    (1..limits::BRANCHES).for_each(|_| _ = layout.piece(nodes[0], nodes[1]));
    let home = Work::Depot(layout.depot(nodes[0]));
    let trains: Vec<_> = (0..101).map(|_| layout.train_on(pieces[0], &[slot(0, home)])).collect();
    let spread = |slots, headway| Command::Spread {
        trains: trains.clone(),
        schedule: (0..slots).map(|start| slot(start, home)).collect(),
        headway: Seconds(headway),
    };
    let another = layout.world.design().get(pieces[0]).unwrap().clone().keyed(layout.key());
    let fares = Fares { boarding: Money(100_001), per_km: Money(0) };
    for (command, words) in [
        (Command::Build(vec![another]), "at most 250 pieces meet on one side of a node"),
        (
            Command::SetCompany(Company { fares, ..Company::default() }),
            "is 1,000.01, and must be from 0 to 1,000",
        ),
        (spread(20_000, 1), "2020000 slots, and the limit is 2000000"),
        (spread(1, 6000), "in 606000 s, and that must be from 1 s to 604800 s"),
        (Command::MoveNode(nodes[0], at(0.0, 1.1e7)), "latitude is within 90°"),
    ] {
        let refusal = layout.edit(command).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }

    (0..limits::UNDO_STEPS).for_each(|_| layout.edit(Command::Undo).unwrap());
    let refusal = layout.edit(Command::Undo).unwrap_err().to_string();
    assert!(refusal.contains("only the last 100 edits"), "{refusal}");
}

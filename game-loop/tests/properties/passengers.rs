//! Nobody is lost or counted twice, and no money either, whatever is edited.

use std::collections::BTreeSet;

use game_loop::Bot;
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

/// Removes an object of a kind, with all that cannot exist without it.
fn demolish(world: &World, kind: Kind, random: &mut fastrand::Rng) -> Command {
    let objects = world.design().objects();
    let of_kind: Vec<_> = objects.iter().map(Object::id).filter(|id| id.kind() == kind).collect();
    let mut doomed: BTreeSet<_> = random.choice(of_kind).into_iter().collect();
    for object in &objects {
        if object.references().iter().any(|id| doomed.contains(id)) {
            doomed.insert(object.id());
        }
    }
    Command::Remove(doomed.into_iter().collect())
}

#[test]
fn everyone_who_set_out_is_delivered_gone_or_travelling_at_every_frame() {
    let (mut delivered, mut gave_up, mut disturbed) = (0, 0, [0; 3]);
    for seed in seeds(24) {
        let (mut world, mut random) = (random_world(seed), fastrand::Rng::with_seed(seed));
        let company =
            Company { passengers: Some(Demand::Journeys(3_000_000)), ..Company::default() };
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
        let (mut twin, mut counter) = (Twin::of(&world).unwrap(), 0);
        for number in 0..200 {
            let before = world.query().headcount();
            let kind = random.usize(..120);
            let command = match [Kind::Station, Kind::Line, Kind::Train].get(kind) {
                Some(&kind) => Some((Author(3), demolish(&world, kind, &mut random))),
                None if kind < 12 => Some((Author(3), Command::Undo)),
                None if kind < 30 => {
                    Some((Author(1), Bot { seed }.edit(number, &world, Author(1), &mut counter)))
                }
                None => None,
            };
            let frame =
                Frame { commands: command.into_iter().collect(), ticks: Ticks(random.i64(0..700)) };
            let is_refused = world.step(&frame).refusals().next().is_some();
            let (hash, count) = (world.hash(), world.query().headcount());
            assert_eq!(
                count.spawned,
                count.delivered + count.gave_up + count.travelling,
                "seed {seed}"
            );
            assert!(count.delivered >= before.delivered && count.gave_up >= before.gave_up);
            assert_eq!(twin.follow(&frame, &world, hash), Ok(()), "seed {seed}");
            if let Some(times) = disturbed.get_mut(kind) {
                *times += usize::from(!is_refused && before.travelling > 0);
            }
        }
        assert_eq!(
            World::restore(world.snapshot()).unwrap().query().balance(),
            world.query().balance(),
            "seed {seed}"
        );
        (delivered, gave_up) = (
            delivered + world.query().headcount().delivered,
            gave_up + world.query().headcount().gave_up,
        );
    }
    assert!(delivered > 500 && gave_up > 500, "{delivered} delivered, {gave_up} gave up");
    assert!(disturbed.iter().all(|&times| times > 10), "{disturbed:?}");
}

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

/// The tallies and the monthly accounts are kept apart from the headcount and the balance.
fn assert_conserved(world: &World, opening: [Money; 2], seed: u64) {
    let (query, sum) = (world.query(), |counts: &[u64]| counts.iter().sum::<u64>());
    let (tally, count) = (query.tally(), query.headcount());
    assert_eq!(tally.wanted, sum(&tally.declined) + query.at_home() + count.spawned, "seed {seed}");
    assert_eq!(sum(&tally.gave_up), count.gave_up, "seed {seed}");
    assert_eq!(unaccounted(world), opening, "seed {seed}");
}

/// The balance and the book value, less all that the monthly accounts explain.
fn unaccounted(world: &World) -> [Money; 2] {
    let (months, now) =
        (world.query().statements(None), [world.query().balance(), world.query().book_value()]);
    months.iter().fold(now, |[balance, worth], month| {
        [balance - month.cash_flow(), worth - month.invested + month.depreciation]
    })
}

#[test]
fn people_and_money_are_conserved_at_every_frame() {
    let (mut delivered, mut gave_up, mut disturbed) = (0, 0, [0; 3]);
    let (mut declined, mut written_off) = (0, Money(0));
    for seed in seeds(24) {
        let (mut world, mut random) = (random_world(seed), fastrand::Rng::with_seed(seed));
        let habits = if seed % 3 == 0 { Habits::CAPTIVE } else { Habits::USUAL };
        let capital = (seed % 2 == 0).then(|| world.query().asset_value() + Money::whole(200_000));
        let passengers = Some(Demand::Journeys(3_000_000));
        let company = Company { passengers, habits, capital, ..Company::default() };
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
        let (mut twin, mut counter) = (Twin::of(&world).unwrap(), 0);
        let opening = unaccounted(&world);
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
            // Some worlds run past an hour's payments.
            let longest = if seed % 4 == 0 && number % 20 == 19 { 100_000 } else { 700 };
            let frame = Frame {
                commands: command.into_iter().collect(),
                ticks: Ticks(random.i64(0..longest)),
            };
            let is_refused = world.step(&frame).refusals().next().is_some();
            let (hash, count) = (world.hash(), world.query().headcount());
            assert_eq!(
                count.spawned,
                count.delivered + count.gave_up + count.travelling,
                "seed {seed}"
            );
            assert_conserved(&world, opening, seed);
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
        declined += world.query().tally().declined.iter().sum::<u64>();
        world.query().statements(None).iter().for_each(|it| written_off += it.depreciation);
        (delivered, gave_up) = (
            delivered + world.query().headcount().delivered,
            gave_up + world.query().headcount().gave_up,
        );
    }
    assert!(delivered > 500 && gave_up > 500, "{delivered} delivered, {gave_up} gave up");
    assert!(declined > 500 && written_off > Money::whole(100_000), "{declined}, {written_off}");
    assert!(disturbed.iter().all(|&times| times > 10), "{disturbed:?}");
}

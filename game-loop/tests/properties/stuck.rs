//! Trains that are called stuck, against what they go on to do when nobody edits.

use std::collections::BTreeMap;

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

#[test]
fn a_stuck_train_never_moves_again() {
    let (mut behind_others, mut moved) = (0, 0);
    // In the last, a train that was rescheduled on its way gets another route as time passes.
    for seed in seeds(24).chain([387]) {
        let mut world = run(random_world(seed), seed, 30_000, 1000, &mut Calls::default());
        let place =
            |world: &World, train| world.query().train(train).map(|it| (it.covers, it.depot));
        let mut places: BTreeMap<Key<Train>, _> = BTreeMap::new();
        for _ in 0..300 {
            let stuck = world.query().stuck();
            behind_others += stuck.iter().filter(|it| it.why.waits_for().is_some()).count();
            for Stuck { train, .. } in stuck {
                places.entry(train).or_insert_with(|| place(&world, train));
            }
            moved +=
                world.step(&Frame { commands: Vec::new(), ticks: Ticks(700) }).into_stops().count();
            for (&train, before) in &places {
                assert_eq!(&place(&world, train), before, "seed {seed}, train {train}");
            }
        }
    }
    assert!(behind_others > 0 && moved > 0, "{behind_others} stuck behind others, {moved} calls");
}

//! Frame length, kernel, threads and reloading never show.

use game_loop::{Bot, LoopError, Stepper};
use sim_deterministic::design::{Company, Demand};
use sim_deterministic::encoding::encode;
use sim_deterministic::stored::State;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

const END: i64 = 120_037;

fn engine(kernel: Kernel, threads: usize) -> Engine {
    Engine { kernel, threads: threads.try_into().unwrap() }
}

#[test]
fn every_way_of_running_a_random_world_ends_on_one_hash() {
    let mut calls_made = 0;
    for seed in seeds(28) {
        let ending = |kernel, frame_ticks, reload_at: Option<i64>| {
            let (mut world, mut calls) = (random_world(seed), Calls::default());
            if let Some(tick) = reload_at {
                let save =
                    replay::to_bytes(&mut run(world, seed, tick, frame_ticks, &mut calls)).unwrap();
                world = replay::from_bytes(&save)
                    .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            }
            world.set_engine(engine(kernel, 1));
            let mut world = run(world, seed, END, frame_ticks, &mut calls);
            (world.hash(), world.query().outcome_hash(), calls.0)
        };
        let expected = ending(Kernel::Reference, 100, None);
        let middle = fastrand::Rng::with_seed(seed).i64(1..END);
        for (kernel, frame_ticks, reload_at) in [
            (Kernel::Auto, 1, None),
            (Kernel::Auto, 7, Some(middle)),
            (Kernel::Auto, 100, Some(middle / 100 * 100)),
            (Kernel::Auto, 10_000, None),
            (Kernel::Portable, 33, None),
            (Kernel::Reference, 7, Some(middle)),
        ] {
            assert!(
                ending(kernel, frame_ticks, reload_at) == expected,
                "seed {seed}: {kernel:?} {frame_ticks} {reload_at:?}"
            );
        }
        calls_made += expected.2.len();
    }
    assert!(calls_made > 300, "the worlds made only {calls_made} calls");
}

#[test]
fn a_frozen_world_stays_as_it_was_while_the_world_runs_on() {
    for seed in seeds(8) {
        let ran = |world, until| run(world, seed, until, 100, &mut Calls::default());
        let mut world = ran(random_world(seed), END / 2);
        let (snapshot, never_frozen, frozen) = (world.snapshot(), world.clone(), world.freeze());
        let ending = ran(world, END).hash();
        assert_eq!(ending, ran(never_frozen, END).hash(), "seed {seed}");
        assert_eq!(frozen.hash(), snapshot.hash(), "seed {seed}");
        assert!(
            encode(&State::Frozen(&frozen)) == encode(&State::Snapshot(&snapshot)),
            "seed {seed}"
        );
        assert_eq!(ending, ran(frozen.thaw(), END).hash(), "seed {seed}");
    }
}

#[test]
fn a_reloaded_twin_keeps_step_at_every_frame() {
    for seed in seeds(24) {
        let mut stepper = Stepper::new(random_world(seed));
        stepper.be_paranoid().unwrap();
        let ran = game_loop::run(
            &mut stepper,
            Tick(END),
            Ticks(137),
            Some(Bot { seed }),
            &mut Calls::default(),
        );
        ran.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn the_twin_test_catches_a_change_that_no_command_made() {
    let mut stepper = Stepper::new(generators::rings(10, &mut |_, _| {}).unwrap());
    stepper.be_paranoid().unwrap();
    stepper.drill_desync(Tick(20_000));
    let ran = game_loop::run(&mut stepper, Tick(END), Ticks(100), None, &mut Calls::default());
    assert!(matches!(ran, Err(LoopError::Paranoid(Tick(20_000), Divergence::Twin))), "{ran:?}");
}

/// Threads start at four pages of trains. With passengers they also share out searches, so both
/// kinds of world are run.
#[test]
fn threads_do_not_show_in_a_world_large_enough_to_use_them() {
    let mut world = generators::rings(6000, &mut |_, _| {}).unwrap();
    for passengers in [None, Some(Demand::Population)] {
        let company = Company { passengers, ..Company::default() };
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let (mut world, mut calls) = (world.clone(), Calls::default());
            world.set_engine(engine(Kernel::Auto, threads));
            let mut world = run(world, 3, 20_000, 200, &mut calls);
            assert_eq!(world.query().headcount().spawned > 100, passengers.is_some());
            (world.hash(), calls.0)
        });
        assert!(one == two && one == five, "{passengers:?}");
        assert!(one.1.len() > 1000, "only {} calls were made", one.1.len());
    }
}

#[test]
fn the_bot_makes_every_kind_of_command_and_some_of_each_are_refused() {
    let (mut world, mut counter) = (random_world(1), 0);
    let mut seen = std::collections::BTreeSet::new();
    for number in 0..1200 {
        let edit = Bot { seed: 9 }.edit(number, &world, Author(1), &mut counter);
        let kind = format!("{edit:?}").split(['(', ' ']).next().unwrap().to_owned();
        let stepped = world.step(&Frame { commands: vec![(Author(1), edit)], ticks: Ticks(10) });
        seen.insert((kind, stepped.refusals().next().is_none()));
    }
    for kind in ["Build", "Replace", "Remove", "Rename", "MoveNode", "SetLimit"] {
        assert!(
            seen.contains(&(kind.into(), true)) && seen.contains(&(kind.into(), false)),
            "{kind}"
        );
    }
    for kind in ["SetSchedule", "Spread", "Hold", "SetClosed", "SetCompany", "Edit", "Undo", "Redo"]
    {
        assert!(seen.contains(&(kind.into(), true)), "{kind}");
    }
}

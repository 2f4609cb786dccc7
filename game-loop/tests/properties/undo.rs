//! Undo and redo of the bot's edits, alone and among others.

use std::collections::VecDeque;

use game_loop::Bot;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

#[test]
fn edits_then_undos_restore_the_design_exactly_and_redos_bring_them_back() {
    let mut undone = 0;
    for seed in seeds(20) {
        let (mut world, mut counter) = (random_world(seed), 0);
        let mut designs = vec![world.snapshot().objects().to_vec()];
        for number in 0..60 {
            let edit = Bot { seed }.edit(number, &world, Author(1), &mut counter);
            if !matches!(edit, Command::Undo | Command::Redo)
                && world.apply(Author(1), &edit).is_ok()
            {
                designs.push(world.snapshot().objects().to_vec());
            }
        }
        for design in designs.iter().rev().skip(1) {
            assert_eq!(world.apply(Author(1), &Command::Undo), Ok(()), "seed {seed}");
            assert!(world.snapshot().objects() == design, "seed {seed}");
            undone += 1;
        }
        for design in &designs[1..] {
            assert_eq!(world.apply(Author(1), &Command::Redo), Ok(()), "seed {seed}");
            assert!(world.snapshot().objects() == design, "seed {seed}");
        }
    }
    assert!(undone > 400, "only {undone} edits were undone");
}

/// Each player acts on a world that is ten frames old, while trains run. One peer steps straight
/// through, and another is reloaded again and again, which also checks that the world is valid.
#[test]
fn three_players_editing_and_undoing_under_latency_converge_on_a_valid_world() {
    let (mut undone, mut contested) = (0, 0);
    for seed in seeds(8) {
        let (mut world, mut random) = (random_world(seed), fastrand::Rng::with_seed(seed));
        let mut counters = [1, 2, 3].map(|author| world.query().last_counter(Author(author)));
        let (mut twin, mut in_flight) = (Twin::of(&world).unwrap(), VecDeque::new());
        for number in 0..200 {
            let commands = (1..).map(Author).zip(&mut counters).map(|(author, counter)| {
                let bot = Bot { seed: 4 * seed + u64::from(author.0) };
                let command = match random.u8(0..10) {
                    0..3 => Command::Undo,
                    3 => Command::Redo,
                    _ => bot.edit(number, &world, author, counter),
                };
                (author, command)
            });
            in_flight.push_back(Frame { commands: commands.collect(), ticks: Ticks(150) });
            if in_flight.len() <= 10 {
                continue;
            }
            let frame = in_flight.pop_front().unwrap();
            let events = world.step(&frame);
            let refused: Vec<_> = events.refusals().collect();
            let hash = world.hash();
            assert_eq!(twin.follow(&frame, &world, hash), Ok(()), "seed {seed}");
            for place in (0..3).filter(|&place| frame.commands[place].1 == Command::Undo) {
                match refused.iter().find(|(refused, _)| *refused == place) {
                    None => undone += 1,
                    Some((_, Refusal::ChangedSince(_) | Refusal::Needed(_))) => contested += 1,
                    Some(_) => {}
                }
            }
        }
        assert!(World::restore(world.snapshot()).is_ok(), "seed {seed}");
    }
    assert!(undone > 300 && contested > 30, "{undone} undone, {contested} contested");
}

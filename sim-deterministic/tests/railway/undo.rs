//! Undo and redo.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

const ANN: Author = Author(7);
const BOB: Author = Author(8);

fn halt(name: &str, author: Author, counter: u64) -> Object {
    Station::new(name, at(0.0, 0.0)).keyed(Key::counted(author, counter))
}

fn names(world: &World) -> Vec<&str> {
    world.design().iter::<Station>().map(|(_, station)| station.name.as_str()).collect()
}

#[test]
fn each_player_undoes_only_their_own_edits_and_a_new_edit_ends_redoing() {
    let mut world = World::default();
    assert_eq!(world.apply(ANN, &Command::Undo), Err(Refusal::NothingToUndo));
    for (name, author, counter) in [("A1", ANN, 1), ("A2", ANN, 2), ("B1", BOB, 1)] {
        world.apply(author, &Command::Build(vec![halt(name, author, counter)])).unwrap();
    }
    world.apply(ANN, &Command::Undo).unwrap();
    world.apply(ANN, &Command::Undo).unwrap();
    assert_eq!((names(&world), world.query().undo_steps(ANN)), (vec!["B1"], (0, 2)));
    let mut world = World::restore(world.snapshot()).unwrap();
    world.apply(ANN, &Command::Redo).unwrap();
    world.apply(ANN, &Command::Build(vec![halt("A3", ANN, 3)])).unwrap();
    assert_eq!(world.apply(ANN, &Command::Redo), Err(Refusal::NothingToRedo));
    assert_eq!((names(&world), world.query().undo_steps(ANN)), (vec!["A1", "A3", "B1"], (2, 0)));
}

#[test]
fn undo_is_refused_while_another_player_has_changed_it_or_built_on_it() {
    let mut layout = Layout::default();
    let (_, pieces) = layout.straight(&[0.0, 200.0]);
    let (world, station) = (&mut layout.world, Key::counted(ANN, 1));
    world.apply(ANN, &Command::Build(vec![halt("Mine", ANN, 1)])).unwrap();
    let platform = Platform::new("1", station, pieces[0]);
    for (edit, refusal) in [
        (Command::Rename(station.into(), "Ours".into()), Refusal::ChangedSince(station.into())),
        (
            Command::Build(vec![platform.keyed(Key::counted(BOB, 1))]),
            Refusal::Needed(station.into()),
        ),
    ] {
        world.apply(BOB, &edit).unwrap();
        let hash = world.hash();
        assert_eq!((world.apply(ANN, &Command::Undo), world.hash()), (Err(refusal), hash));
        world.apply(BOB, &Command::Undo).unwrap();
    }
    world.apply(ANN, &Command::Undo).unwrap();
    assert!(names(world).is_empty());
    assert_eq!(world.apply(BOB, &Command::Redo), Err(Refusal::Missing(station.into())));
}

#[test]
fn an_edit_is_undone_under_a_running_train_unless_the_train_is_in_the_way() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 3000.0, 3200.0]);
    let [from, to] = [0, 2].map(|piece| layout.platform(pieces[piece]));
    let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
    let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    layout.world.apply(ANN, &Command::MoveNode(nodes[2], at(2900.0, 0.0))).unwrap();
    layout.world.apply(ANN, &Command::SetLimit(pieces[1], KmPerHour(20))).unwrap();
    layout.until(100);
    assert_eq!(km_h(layout.view(train).speed).round(), 20.0);
    layout.world.apply(ANN, &Command::Undo).unwrap();
    layout.until(130);
    assert!(km_h(layout.view(train).speed) > 40.0);
    assert!(matches!(layout.world.apply(ANN, &Command::Undo), Err(Refusal::InUse { .. })));
}

#[test]
fn a_mixed_edit_is_one_step_and_all_of_it_happens_or_none() {
    let mut world = World::default();
    world.apply(ANN, &Command::Build(vec![halt("A", ANN, 1), halt("B", ANN, 2)])).unwrap();
    let edit = |removed: u64| Command::Edit {
        build: vec![halt("C", ANN, 3)],
        replace: vec![halt("a", ANN, 1)],
        remove: vec![halt("", ANN, removed).id()],
    };
    assert!(matches!(world.apply(ANN, &edit(9)), Err(Refusal::Missing(_))));
    assert!(matches!(world.apply(BOB, &edit(2)), Err(Refusal::ForeignKey(_))));
    world.apply(ANN, &edit(2)).unwrap();
    assert_eq!(names(&world), ["a", "C"]);
    world.apply(ANN, &Command::Undo).unwrap();
    assert_eq!(names(&world), ["A", "B"]);
}

#[test]
fn the_oldest_edits_are_forgotten_past_either_limit_but_never_the_newest() {
    let mut world = World::default();
    for counter in 1..=120 {
        world.apply(ANN, &Command::Build(vec![halt("Small", ANN, counter)])).unwrap();
    }
    assert_eq!(world.query().undo_steps(ANN), (limits::UNDO_STEPS, 0));
    let paste = (1000..21_000).map(|counter| halt(&"x".repeat(250), ANN, counter));
    world.apply(ANN, &Command::Build(paste.collect())).unwrap();
    assert_eq!(world.query().undo_steps(ANN), (1, 0));
    world.apply(ANN, &Command::Undo).unwrap();
    assert_eq!(names(&world).len(), 120);
}

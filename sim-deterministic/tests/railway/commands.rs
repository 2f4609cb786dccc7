//! Commands that are applied and refused.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

#[test]
fn each_bad_command_is_refused_with_its_reason_and_changes_nothing() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0]);
    let signal = layout.signal(nodes[1]);
    let platform = layout.platform(pieces[0]);
    layout.add(Depot::new("Shed", vec![nodes[2], nodes[3]]));
    let run = layout.run(&[(platform, 0, 10)]);
    let train = layout.train_on(pieces[0], &[slot(1000, Work::Run(run))]);
    layout.until(5);

    let design = layout.world.design().clone();
    let (stock, line) = (design.get(train).unwrap().stock, design.get(run).unwrap().line);
    let station = |key| Station::new("New", at(0.0, 0.0)).keyed(key);
    let mut backwards = design.get(run).unwrap().clone();
    backwards.calls[0].arrival = Seconds(11);
    let cliff = Node { height: Millimetres(100_000), ..design.get(nodes[3]).unwrap().clone() };
    for (command, reason) in [
        (Command::Build(vec![]), "names no object"),
        (Command::Build(vec![station(layout.key()); 2]), "twice"),
        (
            Command::Build(vec![station(layout.key()); limits::COMMAND_OBJECTS + 1]),
            "the limit is 100000",
        ),
        (Command::Build(vec![station(Key::counted(Author(2), 1))]), "another author's key"),
        (Command::Build(vec![station(Key::derived("stop"))]), "another author's key"),
        (Command::Build(vec![design.object(signal.into()).unwrap()]), "exists already"),
        (
            Command::Build(vec![design.get(signal).unwrap().clone().keyed(layout.key())]),
            "a signal stands there",
        ),
        (
            Command::Build(vec![design.get(platform).unwrap().clone().keyed(layout.key())]),
            "a platform already",
        ),
        (
            Command::Build(vec![Stock { mass: Kilograms(0), ..plain_stock() }.keyed(layout.key())]),
            "its mass",
        ),
        // The station is fine, and must not be built without the depot.
        (
            Command::Build(vec![
                station(layout.key()),
                Depot::new("", vec![layout.key()]).keyed(layout.key()),
            ]),
            "does not exist",
        ),
        (Command::Remove(vec![nodes[3].into()]), "still needed"),
        (Command::Replace(vec![backwards.keyed(run)]), "go backwards"),
        (Command::Replace(vec![cliff.keyed(nodes[3])]), "gradient"),
        (
            Command::Replace(vec![Stock { braking: MmPerS2(100), ..plain_stock() }.keyed(stock)]),
            "in use by train",
        ),
        (Command::Rename(train.into(), "\u{1b}[2J".into()), "control character"),
        (Command::SetSchedule(train, vec![]), "number of slots"),
        (
            Command::SetCompany(Company { brake_factor: Permille(0), ..Company::default() }),
            "brake factor",
        ),
        (
            Command::Replace(vec![
                Line {
                    stops: vec![stop(&[platform], 0, 0); 2],
                    ..design.get(line).unwrap().clone()
                }
                .keyed(line),
            ]),
            "one call for each stop",
        ),
        (Command::MoveNode(nodes[0], at(-10.0, 0.0)), "in use by train"),
        (Command::MoveNode(nodes[3], at(1000.0, 0.0)), "its span"),
        (Command::MoveNode(nodes[3], at(9000.0, 0.0)), "its reach"),
        (Command::SetLimit(pieces[1], KmPerHour(0)), "speed limit"),
        (Command::SetSchedule(train, vec![slot(5, Work::Run(run)); 2]), "do not rise"),
        (
            Command::SetSchedule(train, vec![slot(5, Work::Line(line, Some(Seconds(0))))]),
            "its interval",
        ),
    ] {
        let before = layout.world.hash();
        let refusal = layout.edit(command).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal:?} lacks {reason:?}");
        assert_eq!(layout.world.hash(), before, "{reason}");
    }
}

#[test]
fn objects_that_need_each_other_go_together_train_and_all() {
    let mut layout = Layout::default();
    let (_, pieces) = layout.straight(&[0.0, 200.0, 1000.0]);
    let platform = layout.platform(pieces[1]);
    let run = layout.run(&[(platform, 0, 10)]);
    layout.train_on(pieces[0], &[slot(5, Work::Run(run))]);
    layout.until(20);
    let everything = layout.world.design().objects().iter().map(Object::id).collect();
    layout.edit(Command::Remove(everything)).unwrap();
    layout.until(200);
    assert_eq!((layout.world.design().objects(), layout.calls), (vec![], vec![]));
}

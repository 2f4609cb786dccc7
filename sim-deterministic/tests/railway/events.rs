//! What a step says has happened, and what the timetable says is to happen.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// A leader that stands in the second platform until 200 s, and a follower that is due there.
fn queue() -> (Layout, [Key<Train>; 2], Key<Run>) {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0, 2000.0]);
    nodes[1..4].iter().for_each(|&node| _ = layout.signal(node));
    let [first, second] = [0, 2].map(|piece| layout.platform(pieces[piece]));
    let depot = layout.depot(nodes[4]);
    let leader = layout.train_on(pieces[2], &[slot(200, Work::Depot(depot))]);
    let run = layout.run(&[(first, 0, 0), (second, 90, 100)]);
    let follower = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    (layout, [leader, follower], run)
}

fn seconds_of(seconds: i64) -> Frame {
    Frame { commands: Vec::new(), ticks: Ticks(100 * seconds) }
}

#[test]
fn each_command_has_its_event_before_those_of_the_ticks() {
    let (mut layout, [leader, follower], ..) = queue();
    let commands =
        [layout.key(), leader].map(|train| (ME, Command::Rename(train.into(), "A".into())));
    let events = layout.world.step(&Frame { commands: commands.into(), ..seconds_of(20) });
    let [Event::Refused(0, _), Event::Applied(1), Event::Call(call)] = &events.0[..] else {
        panic!("{events:?}");
    };
    assert_eq!((call.train, call.departure), (follower, Tick(1000)));
}

#[test]
fn a_wait_names_the_blocker_at_each_beat_and_asking_for_waits_changes_nothing_else() {
    let (Layout { world: mut silent, .. }, [leader, follower], _) = queue();
    let mut world = silent.clone();
    world.report_waits();
    let (mut waits, mut others) = (Vec::new(), Vec::new());
    for event in world.step(&seconds_of(400)).0 {
        match event {
            Event::Wait(wait) => waits.push(*wait),
            other => others.push(other),
        }
    }
    assert_eq!(others, silent.step(&seconds_of(400)).0);
    assert_eq!(world.hash(), silent.hash());

    let signal = Some(DirectedTrack::forward(world.design().nth(1).unwrap().0));
    assert!(
        waits.iter().all(|it| (it.train, it.blocker, it.authority) == (follower, leader, signal))
    );
    assert!(waits.windows(2).all(|pair| pair[1].tick == pair[0].tick + Ticks(100)));
    // The leader's 100 m clear the platform 14.1 s after it leaves.
    assert_eq!(waits.last().unwrap().tick, Tick(21_400));
}

#[test]
fn the_timetable_gives_the_calls_that_a_train_then_makes_week_after_week() {
    let (mut layout, [leader, follower], run) = queue();
    let week = 7 * 86_400 * 100;
    let timetable = layout.world.query().timetable();
    let workings = |train, starts| timetable.workings(train, starts).collect::<Vec<_>>();
    let service = Service::Run(run);
    assert_eq!(
        workings(follower, Tick(1000)..Tick(2 * week + 1000)),
        [(service, Tick(1000)), (service, Tick(week + 1000))]
    );
    assert_eq!(workings(follower, Tick(1001)..Tick(week)), []);
    assert_eq!(workings(leader, Tick(0)..Tick(week)), []);

    let planned: Vec<_> =
        timetable.calls(service).map(|call| Tick(1000) + call.departure).collect();
    layout.until(400);
    let made: Vec<_> = layout.calls.iter().map(|call| call.planned_departure).collect();
    assert_eq!((&planned, &made), (&vec![Tick(1000), Tick(11_000)], &planned));
}

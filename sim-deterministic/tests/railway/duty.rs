//! Trains through their schedules.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// A depot at the west end of a two-way line, and two platforms.
fn branch() -> (Layout, Key<Depot>, [Key<Platform>; 2]) {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 400.0, 1200.0, 1400.0]);
    let (depot, platforms) =
        (layout.depot(nodes[0]), [1, 3].map(|piece| layout.platform(pieces[piece])));
    (layout, depot, platforms)
}

#[test]
fn a_train_leaves_its_depot_just_in_time_keeps_its_times_and_goes_back_every_week() {
    let (mut layout, depot, [near, far]) = branch();
    let run = layout.run(&[(near, 0, 30), (far, 130, 160)]);
    let schedule = [slot(1000, Work::Run(run)), slot(1200, Work::Depot(depot))];
    let train = layout.train_of(plain_stock(), Delivery::Depot(depot), &schedule);
    layout.until(940);
    assert_eq!(layout.view(train).depot, Some(depot));
    layout.until(i64::from(WEEK.0) + 2000);
    assert_eq!((layout.view(train).depot, layout.view(train).holds), (Some(depot), vec![]));
    let times = layout.times(train);
    assert_eq!((times.len(), times[0], times[1].1), (4, (1000.0, 1030.0), 1160.0));
    assert!((1127.0..=1130.0).contains(&times[1].0), "{times:?}");
    assert_eq!(times[2], (605_800.0, 605_830.0));
}

#[test]
fn a_late_train_keeps_its_least_dwell_and_skips_no_run() {
    let (mut layout, depot, [near, far]) = branch();
    let key = layout.line(vec![stop(&[near], 0, 20), stop(&[far], 0, 20)]);
    let schedule = [slot(100, Work::Line(key, Some(Seconds(10)))), slot(130, Work::Depot(depot))];
    let train = layout.train_of(plain_stock(), Delivery::Depot(depot), &schedule);
    layout.until(2000);
    let starts: Vec<_> = layout.calls.iter().map(|call| seconds(call.start)).collect();
    assert_eq!(starts, [100.0, 100.0, 110.0, 110.0, 120.0, 120.0]);
    assert!(
        layout
            .times(train)
            .iter()
            .all(|(arrival, departure)| (20.0..21.0).contains(&(departure - arrival)))
    );
}

#[test]
fn a_new_schedule_waits_for_the_run_under_way() {
    let (mut layout, depot, [near, far]) = branch();
    let line = layout.line(vec![stop(&[near], 300, 0), stop(&[far], 100, 0)]);
    let train = layout.train_of(
        plain_stock(),
        Delivery::Depot(depot),
        &[slot(100, Work::Line(line, None))],
    );
    layout.until(120);
    layout.edit(Command::SetSchedule(train, vec![slot(0, Work::Depot(depot))])).unwrap();
    layout.until(2000);
    assert_eq!((layout.calls.len(), layout.view(train).depot), (2, Some(depot)));
}

#[test]
fn the_outcome_hash_survives_a_rename_and_not_a_change_of_time() {
    let hashes = |name: &str, departure: u32| {
        let (mut layout, depot, [near, far]) = branch();
        let run = layout.run(&[(near, 0, departure), (far, 200, 200)]);
        let train =
            layout.train_of(plain_stock(), Delivery::Depot(depot), &[slot(100, Work::Run(run))]);
        layout.edit(Command::Rename(train.into(), name.into())).unwrap();
        layout.until(500);
        (layout.world.hash(), layout.world.query().outcome_hash())
    };
    let (original, renamed, retimed) = (hashes("A", 30), hashes("B", 30), hashes("A", 31));
    assert_ne!(original.0, renamed.0);
    assert_eq!(original.1, renamed.1);
    assert_ne!(original.1, retimed.1);
}

#[test]
fn a_train_too_long_for_its_piece_stays_off_the_track_and_says_so() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 60.0]);
    let depot = layout.depot(nodes[0]);
    let train = layout.train_on(pieces[0], &[slot(0, Work::Depot(depot))]);
    layout.until(5);
    assert_eq!(
        (layout.view(train).standstill, layout.view(train).holds),
        (Some(Standstill::DoesNotFit), vec![])
    );
}

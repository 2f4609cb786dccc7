//! Real states, produced late.

use sim_deterministic::Image;

use super::*;

/// A ring whose trains are under way, and a history that has seen 1,000 frames go before.
fn watched() -> (World, StateHistory) {
    let mut world = ring();
    world.step(&frame([], 20_000));
    let history = StateHistory::new(&mut world, 1000);
    (world, history)
}

#[test]
fn a_history_produces_the_real_state_around_any_frame_that_is_not_agreed() {
    let (mut world, mut history) = watched();
    let mut real = vec![world.snapshot()];
    for number in 0..120 {
        let command = match number % 3 {
            0 => build(number + 1, "Alder"),
            1 => rename(number, "Birch"),
            _ => Command::Remove(vec![station(number / 2 + 1).into()]),
        };
        let frame = frame([command], 70);
        history.step(&frame, &mut world);
        if number == 50 {
            drill(&mut world);
        }
        history.push(&frame, &mut world);
        history.agreed(1000 + number / 3);
        real.push(world.snapshot());
    }
    for number in 39..120 {
        let dump = history.dump(1000 + number as u64, "Ada", &world).unwrap();
        assert!(dump.start == real[number] && dump.after == real[number + 1], "{number}");
        assert_eq!(dump.tick(), real[number + 1].tick());
        let DesyncDump { header, .. } = &dump;
        assert_eq!((header.frames.len(), header.earlier.len()), (1, 10));
        assert_eq!(header.earlier[9].tick, real[number - 1].tick());
        assert!(DesyncDump::from_bytes(&dump.to_bytes().unwrap()).unwrap() == dump);
    }
    assert!(history.dump(1120, "Ada", &world).is_none());
    let forgotten = history.dump(1010, "Ada", &world).unwrap();
    assert!(forgotten.after == real[39] && forgotten.header.frames.is_empty());
}

#[test]
fn a_history_that_hears_no_agreement_keeps_the_agreed_state_and_the_latest_ones() {
    let (mut world, mut history) = watched();
    let mut real = vec![world.snapshot()];
    for _ in 0..1100 {
        world.step(&frame([], 50));
        history.push(&frame([], 50), &mut world);
        real.push(world.snapshot());
    }
    let early = history.dump(1005, "Ada", &world).unwrap();
    assert!(early.start == real[0] && early.after == real[77]);
    assert_eq!((early.tick(), early.header.frames.len()), (real[6].tick(), 77));
    assert!(history.dump(1077, "Ada", &world).unwrap().after == real[78]);
}

#[test]
fn a_frame_costs_a_history_only_what_it_changed() {
    let mut world = generators::rings(500, &mut |_, _| {}).unwrap();
    world.step(&frame([], 20_010));
    let whole = Image::of(&mut world).bytes();
    world.step(&frame([], 2));
    assert_eq!(Image::of_changes(&mut world).bytes(), 0);
    world.step(&frame([build(1, "Alder")], 2));
    assert!((1..whole / 20).contains(&Image::of_changes(&mut world).bytes()));
}

#[test]
fn a_report_has_a_safe_name_of_its_own_and_holds_both_sides() {
    let [diverged, reference] = ["../Ada\u{1b}", "Bob"].map(|name| {
        let (mut world, mut history) = watched();
        world.step(&frame([], 100));
        if name != "Bob" {
            drill(&mut world);
        }
        history.push(&frame([], 100), &mut world);
        history.dump(1000, name, &world).unwrap()
    });
    let folder = tempfile::tempdir().unwrap();
    let reports = folder.path().join("reports/new");
    let [both, alone] = [Some(&reference), None]
        .map(|reference| write_report(&reports, &diverged, reference).unwrap());
    assert_eq!(both, reports.join("desync-20100-___Ada_.ild"));
    assert_eq!(alone, reports.join("desync-20100-___Ada_-2.ild"));
    assert_eq!(fs::read_dir(&reports).unwrap().count(), 2);
    let report = Report::open(&both).unwrap();
    assert!(report.diverged == diverged && report.reference == Some(reference));
    assert!(Report::open(&alone).unwrap().reference.is_none());
}

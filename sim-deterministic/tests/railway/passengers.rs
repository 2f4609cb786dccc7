//! People on shuttles, who have no other way to go.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

pub(crate) const HOUR: i64 = 3600;

pub(crate) fn town(layout: &mut Layout, kilometre: f64, people: u32) -> Key<Station> {
    let catchment = Some(vec![Neighbourhood::unshared(People(people))]);
    layout.add(Station { catchment, ..Station::new("Town", at(1000.0 * kilometre, 0.0)) })
}

/// A train that leaves each end of a track of its own every 10 minutes, and takes 3.
pub(crate) fn shuttle(
    layout: &mut Layout,
    ends: [Key<Station>; 2],
    capacity: u32,
) -> (Key<Line>, Key<Train>) {
    let west = 3000.0 * layout.world.design().count(Kind::Line) as f64;
    let (_, pieces) = layout.straight(&[0.0, 200.0, 2000.0, 2200.0].map(|east| west + east));
    let platforms = [(ends[0], pieces[0]), (ends[1], pieces[2])]
        .map(|(station, piece)| layout.add(Platform::new("1", station, piece)));
    let line = layout.line(vec![stop(&platforms[..1], 180, 5), stop(&platforms[1..], 180, 120)]);
    let stock = Stock { capacity: People(capacity), ..plain_stock() };
    let schedule = [slot(0, Work::Line(line, Some(Seconds(600))))];
    (line, layout.train_of(stock, layout.at_end_of(pieces[0]), &schedule))
}

fn open(layout: &mut Layout, demand: Demand) {
    let (habits, economy) = (Habits::CAPTIVE, Economy::STILL);
    let company = Company { passengers: Some(demand), habits, economy, ..Company::default() };
    layout.edit(Command::SetCompany(company)).unwrap();
}

fn two_towns(people: u32, capacity: u32) -> (Layout, [Key<Station>; 2], Key<Line>, Key<Train>) {
    let mut layout = Layout::default();
    let towns = [0.0, 2.0].map(|kilometre| town(&mut layout, kilometre, people));
    let (line, train) = shuttle(&mut layout, towns, capacity);
    open(&mut layout, Demand::Population);
    (layout, towns, line, train)
}

pub(crate) fn sum(layout: &Layout, account: Account) -> Figures {
    let mut sum = Figures::default();
    layout.world.query().hours(account).into_iter().for_each(|(_, figures)| sum += figures);
    sum
}

pub(crate) fn adds_up(layout: &Layout) -> Headcount {
    let count = layout.world.query().headcount();
    assert_eq!(count.spawned, count.delivered + count.gave_up + count.travelling);
    count
}

#[test]
fn a_weekday_has_two_peaks_and_a_sunday_is_quiet() {
    let (mut layout, ..) = two_towns(10_000, 500);
    layout.until(24 * HOUR);
    let monday = adds_up(&layout);
    assert!((5950..6050).contains(&monday.spawned) && monday.gave_up == 0, "{monday:?}");
    let hours: Vec<u64> =
        layout.world.query().hours(Account::Company).iter().map(|it| it.1.boarded).collect();
    assert!(hours[8].min(hours[17]) > 2 * hours[11] && hours[11] > 10 * hours[2], "{hours:?}");
    let figures = layout.world.query().figures();
    // They come at random, and a train stands for 2 minutes in each 10.
    assert!((150..250).contains(&(figures.seconds_waited / figures.boarded)), "{figures:?}");
    assert_eq!(figures.fares, Money(figures.boarded as i64 * (150 + 2 * 12)));

    layout.until(6 * 24 * HOUR);
    let before = adds_up(&layout).spawned;
    layout.until(7 * 24 * HOUR);
    assert!((3250..3350).contains(&(adds_up(&layout).spawned - before)));
}

#[test]
fn overlapping_stations_share_a_neighbourhood_and_the_nearer_has_more() {
    let mut layout = Layout::default();
    let near = |distance| {
        Some(vec![Neighbourhood {
            tile: [7, 7],
            people: People(40_000),
            distance: Millimetres(distance),
        }])
    };
    let [close, far, unserved] =
        [(0.0, 100_000), (1.0, 700_000), (0.5, 0)].map(|(kilometre, distance)| {
            layout.add(Station {
                catchment: near(distance),
                ..Station::new("S", at(1000.0 * kilometre, 0.0))
            })
        });
    let unknown = layout.add(Station::new("S", at(5000.0, 0.0)));
    [close, far].into_iter().for_each(|station| _ = shuttle(&mut layout, [station, unknown], 5000));
    open(&mut layout, Demand::Population);
    layout.until(24 * HOUR);
    for (station, people) in [(close, 30_000), (far, 10_000), (unserved, 0), (unknown, 5000)] {
        let spawned = sum(&layout, Account::Station(station)).spawned;
        assert!(spawned.abs_diff(people * 3 / 10) <= 40, "{spawned} from {people}");
    }
}

#[test]
fn people_change_trains_and_walk_between_stations() {
    let mut layout = Layout::default();
    let [west, one, other, east] = [(0.0, 5000), (2.0, 0), (2.3, 0), (5.0, 5000)]
        .map(|(kilometre, people)| town(&mut layout, kilometre, people));
    let lines = [[west, one], [other, east]].map(|ends| shuttle(&mut layout, ends, 500).0);
    open(&mut layout, Demand::Journeys(2000));
    layout.until(24 * HOUR);
    let count = adds_up(&layout);
    assert!(count.delivered > 1950 && count.spawned < 2050 && count.gave_up == 0, "{count:?}");
    for line in lines {
        assert!(
            (count.delivered..=count.spawned).contains(&sum(&layout, Account::Line(line)).boarded)
        );
    }
    // The walk takes 5 minutes, so the train that leaves at 10 minutes past is the first they catch.
    let journey = layout.world.query().journey([west, east], Seconds(0)).unwrap();
    assert_eq!((journey.rides.len(), journey.arrival), (2, Seconds(600 + 180)));
}

#[test]
fn a_full_train_leaves_people_behind_and_they_give_up_in_the_end() {
    let (mut layout, towns, line, train) = two_towns(20_000, 20);
    for minute in 0..12 * 60 {
        layout.until(60 * minute);
        assert!(layout.world.query().aboard(train) <= 20);
    }
    assert!(adds_up(&layout).gave_up > 1000 && layout.world.query().waiting(towns[0]) > 100);
    let peak = layout.world.query().hours(Account::Line(line))[8].1;
    assert_eq!((peak.boarded, peak.carried, peak.places), (240, 240, 240));
}

#[test]
fn a_crowd_lengthens_the_dwell_by_the_time_it_takes_to_pass_the_doors() {
    let longest_dwell = |people| {
        let mut layout = Layout::default();
        let towns = [0.0, 2.0].map(|kilometre| town(&mut layout, kilometre, people));
        let (line, _) = shuttle(&mut layout, towns, 600);
        let mut record = layout.world.design().get(line).unwrap().clone();
        record.stops[1].dwell = Seconds(5);
        layout.edit(Command::Replace(vec![record.keyed(line)])).unwrap();
        open(&mut layout, Demand::Population);
        layout.until(9 * HOUR);
        let calls = layout.calls.iter().filter(|call| call.index == 1);
        calls.map(|call| seconds(call.departure) - seconds(call.arrival)).fold(0.0, f64::max)
    };
    // 600 off and 600 on, at 20 a second.
    assert!(longest_dwell(1000) < 10.0 && (60.0..62.0).contains(&longest_dwell(500_000)));
}

#[test]
fn when_their_line_stops_running_people_plan_again_and_go_another_way() {
    let (mut layout, [west, east], _, train) = two_towns(20_000, 500);
    let between = town(&mut layout, 1.0, 0);
    let (round_about, _) = shuttle(&mut layout, [west, between], 500);
    shuttle(&mut layout, [between, east], 500);
    layout.until(8 * HOUR + 60);
    assert_eq!(sum(&layout, Account::Line(round_about)).boarded, 0);
    let (aboard, waiting) =
        (layout.world.query().aboard(train), layout.world.query().waiting(west));
    assert!(aboard > 50);

    layout.edit(Command::Remove(vec![train.into()])).unwrap();
    assert_eq!(layout.world.query().waiting(west), waiting + aboard);
    let before = adds_up(&layout);
    layout = layout.reloaded();
    layout.until(9 * HOUR);
    let after = adds_up(&layout);
    assert!(after.gave_up == 0 && after.delivered > before.spawned, "{before:?} {after:?}");
}

#[test]
fn those_on_a_train_that_is_held_for_good_give_up_and_so_do_those_who_wait_for_it() {
    let (mut layout, _, _, train) = two_towns(20_000, 500);
    layout.until(8 * HOUR + 60);
    layout.edit(Command::Hold(train, Tick(100 * 48 * HOUR))).unwrap();
    let before = adds_up(&layout);
    layout.until(9 * HOUR);
    assert!(adds_up(&layout).gave_up == 0 && layout.world.query().aboard(train) > 50);
    layout.until(11 * HOUR);
    assert!(
        adds_up(&layout).gave_up > before.travelling && layout.world.query().aboard(train) == 0
    );
}

#[test]
fn turning_passengers_off_sends_everyone_home() {
    let (mut layout, ..) = two_towns(20_000, 500);
    layout.until(8 * HOUR + 60);
    let before = adds_up(&layout);
    layout.edit(Command::Undo).unwrap();
    layout = layout.reloaded();
    layout.until(9 * HOUR);
    assert_eq!(adds_up(&layout), Headcount { gave_up: before.travelling, travelling: 0, ..before });
}

#[test]
fn a_line_pays_for_the_hours_that_it_runs_and_the_company_for_upkeep_too() {
    let (mut layout, _, line, _) = two_towns(0, 500);
    layout.until(24 * HOUR);
    // 144 rounds of 485 s at 140 an hour, but the train appears too late for its first call.
    let running = sum(&layout, Account::Line(line)).costs;
    assert!((running.0 - (144 * 485 - 185) * 14_000 / 3600).abs() < 200, "{running}");
    let upkeep = layout.world.query().figures().costs - running;
    assert!((upkeep.0 - layout.world.query().asset_value().0 / 1000).abs() < 24, "{upkeep}");
    assert_eq!(
        layout.world.query().balance(),
        Money(0) - layout.world.query().asset_value() - running - upkeep
    );
}

//! People who choose how to travel, and come back.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;
use crate::passengers::{HOUR, adds_up, shuttle, sum, town};

pub(crate) fn set(layout: &mut Layout, change: impl FnOnce(&mut Company)) {
    let mut company = layout.world.design().company().clone();
    change(&mut company);
    layout.edit(Command::SetCompany(company)).unwrap();
}

/// A suburb and a centre that is four times its size, with a shuttle between them.
pub(crate) fn city(capacity: u32) -> (Layout, [Key<Station>; 2], Key<Line>, Key<Train>) {
    let mut layout = Layout::default();
    let towns = [(0.0, 10_000), (4.0, 40_000)].map(|(at, people)| town(&mut layout, at, people));
    let (line, train) = shuttle(&mut layout, towns, capacity);
    set(&mut layout, |it| {
        *it = Company { passengers: Some(Demand::Population), ..Company::default() }
    });
    (layout, towns, line, train)
}

fn day(mut layout: Layout) -> Tally {
    layout.until(24 * HOUR);
    adds_up(&layout);
    layout.world.query().tally()
}

fn chief(tally: Tally) -> Deterrent {
    Deterrent::ALL.into_iter().max_by_key(|it| tally.declined[it.0 as usize]).unwrap().0
}

#[test]
fn a_fare_a_wait_and_a_crowd_each_put_people_off_and_are_named() {
    let usual = day(city(500).0);
    assert!(usual.set_out > usual.wanted / 2 && usual.gave_up == [0; 5], "{usual:?}");

    let (mut dear, ..) = city(500);
    set(&mut dear, |it| it.fares.boarding = Money::whole(8));
    let (mut seldom, _, line, train) = city(500);
    let hourly = vec![slot(0, Work::Line(line, Some(Seconds(3600))))];
    seldom.edit(Command::SetSchedule(train, hourly)).unwrap();
    for (layout, why) in
        [(dear, Deterrent::Fare), (seldom, Deterrent::Infrequent), (city(8).0, Deterrent::Crowding)]
    {
        let tally = day(layout);
        assert!(tally.set_out < usual.set_out * 2 / 3, "{why:?}: {tally:?} against {usual:?}");
        assert_eq!(chief(tally), why, "{tally:?}");
    }
}

#[test]
fn people_time_their_start_to_a_train_that_runs_every_three_hours() {
    let gave_up = |habits| {
        let (mut layout, _, line, train) = city(5000);
        set(&mut layout, |it| it.habits = habits);
        let seldom = vec![slot(0, Work::Line(line, Some(Seconds(3 * 3600))))];
        layout.edit(Command::SetSchedule(train, seldom)).unwrap();
        layout.until(24 * HOUR);
        let (count, figures) = (adds_up(&layout), layout.world.query().figures());
        assert!(count.delivered > 200, "{count:?}");
        (100 * count.gave_up / count.spawned, figures.seconds_waited / figures.boarded)
    };
    assert!(matches!(gave_up(Habits::USUAL), (0, ..=120)));
    assert!(matches!(gave_up(Habits::CAPTIVE), (40..=60, 2000..)));
}

#[test]
fn dense_places_draw_the_most_and_the_mornings_tide_turns_in_the_evening() {
    let mut layout = Layout::default();
    let [suburb, centre, village] = [(0.0, 10_000), (4.0, 90_000), (-4.0, 10_000)]
        .map(|(at, people)| town(&mut layout, at, people));
    [centre, village].into_iter().for_each(|end| _ = shuttle(&mut layout, [suburb, end], 5000));
    let habits = Habits { choice: None, ..Habits::USUAL };
    set(&mut layout, |it| (it.passengers, it.habits) = (Some(Demand::Population), habits));
    let desire = layout.world.query().demand().desire(suburb);
    let to = |end| desire.iter().find(|it| it.0 == end).unwrap().1;
    // Nine times the people draw 27 times the journeys.
    assert_eq!((to(centre) + to(village) / 2) / to(village), 27, "{desire:?}");

    layout.until(27 * HOUR);
    // Whoever left a place has come back, so as many have arrived at each as have set out from it.
    for station in [suburb, centre, village] {
        let Figures { spawned, delivered, .. } = sum(&layout, Account::Station(station));
        assert!(
            spawned > 1000 && spawned.abs_diff(delivered) < spawned / 50,
            "{spawned} {delivered}"
        );
    }
    let hours = layout.world.query().hours(Account::Station(village));
    // The centre has so many people that more of them visit the village than leave it.
    let [morning, evening] = [7, 17].map(|hour| hours[hour].1);
    assert!(3 * morning.delivered > 4 * morning.spawned, "{morning:?}");
    assert!(3 * evening.spawned > 4 * evening.delivered, "{evening:?}");
}

#[test]
fn people_take_a_slower_line_when_their_own_has_let_them_down() {
    let delivered = |avoid_trouble| {
        let (mut layout, towns, _, train) = city(500);
        let (slow, other) = shuttle(&mut layout, towns, 500);
        let mut line = layout.world.design().get(slow).unwrap().clone();
        line.stops.iter_mut().for_each(|stop| stop.leg = Seconds(900));
        layout.edit(Command::Replace(vec![line.keyed(slow)])).unwrap();
        layout.edit(Command::SetSchedule(other, vec![slot(0, Work::Line(slow, None))])).unwrap();
        set(&mut layout, |it| it.habits.avoid_trouble = avoid_trouble);
        layout.until(7 * HOUR);
        layout.edit(Command::Hold(train, Tick(100 * 20 * HOUR))).unwrap();
        layout.until(12 * HOUR);
        let gave_up = layout.world.query().tally().gave_up[Grievance::NoTrain as usize];
        (sum(&layout, Account::Line(slow)).boarded, gave_up)
    };
    let (waiting, changing) = (delivered(false), delivered(true));
    assert!(waiting.0 == 0 && waiting.1 > 500, "{waiting:?}");
    assert!(changing.0 > 500 && changing.1 < waiting.1 / 2, "{changing:?}");
}

#[test]
fn a_place_that_is_well_served_grows_and_one_that_is_not_stays_as_it_was() {
    let growth = |fare| {
        let (mut layout, [suburb, _], ..) = city(500);
        set(&mut layout, |it| it.fares.boarding = Money::whole(fare));
        layout.until(3 * 24 * HOUR + 1);
        (layout.world.query().growth(suburb).0, layout.world.query().demand().people(suburb))
    };
    // Three days at 10% in 30 are 1% if all are carried.
    assert!(matches!(growth(1), (5..=9, 10_050..10_100)), "{:?}", growth(1));
    assert_eq!(growth(10), (0, 10_000));
}

#[test]
fn travel_times_and_loads_are_those_of_the_timetable_and_the_trains() {
    let (mut layout, [suburb, centre], line, _) = city(40);
    let mut times = layout.world.query().demand().travel_times(suburb, Seconds(600));
    times.sort_by_key(|it| it.1);
    let journey = layout.world.query().journey([suburb, centre], Seconds(600)).unwrap();
    assert_eq!(times, [(suburb, Seconds(0)), (centre, Seconds(journey.arrival.0 - 600))]);
    layout.until(3 * HOUR);
    assert!(layout.world.query().loads(line).iter().all(|load| load.0 < 100));
    layout.until(8 * HOUR);
    assert!(layout.world.query().loads(line).iter().any(|load| load.0 > 500));
}

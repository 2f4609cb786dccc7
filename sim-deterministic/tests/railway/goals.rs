//! Goals, as the simulation judges them.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::choosing::{city, set};
use crate::layout::*;
use crate::passengers::HOUR;

const DAY: i64 = 24 * HOUR;

fn aim(layout: &mut Layout, days: u16, measures: &[Bound]) {
    let targets =
        measures.iter().map(|&measure| Target { measure, line: None, at: None }).collect();
    let goal = Goal { title: "Aim".into(), brief: String::new(), by_day: 4, days, targets };
    set(layout, |it| it.goal = Some(Box::new(goal)));
}

fn verdict(layout: &mut Layout, days: i64) -> Verdict {
    layout.until(days * DAY + 1);
    layout.world.query().attainment().unwrap().verdict
}

#[test]
fn a_bad_day_breaks_the_run_and_a_verdict_stands() {
    let punctual = Bound::Punctuality { within: Seconds(60), at_least: Permille(1000) };
    for (days, expected) in [(2, Verdict::Won(4)), (3, Verdict::Lost)] {
        let (mut layout, .., train) = city(500);
        aim(&mut layout, days, &[punctual, Bound::Riders(1000)]);
        assert_eq!(verdict(&mut layout, 1), Verdict::Open);
        layout.until(DAY + 8 * HOUR);
        layout.edit(Command::Hold(train, Tick(100 * (DAY + 8 * HOUR + 900)))).unwrap();
        assert_eq!(verdict(&mut layout, 3), Verdict::Open);
        assert_eq!(verdict(&mut layout.reloaded(), 4), expected);
        assert_eq!(verdict(&mut layout, 5), expected);
    }
}

#[test]
fn each_figure_is_that_of_the_day_and_one_with_nothing_to_measure_is_not_met() {
    let (mut layout, ..) = city(500);
    let measures = [
        Bound::Calls(0),
        Bound::Fleet(1),
        Bound::Riders(0),
        Bound::Profit(Money(0)),
        Bound::GreatestDelay(Seconds(600)),
    ];
    aim(&mut layout, 1, &measures);
    set(&mut layout, |it| it.loan = Money(5));
    let mut nowhere = layout.reloaded();
    layout.until(DAY);
    let (figures, calls) = (layout.world.query().figures(), layout.calls.len());
    assert_eq!(verdict(&mut layout, 1), Verdict::Won(1));
    let expected = [calls as i64, 1, figures.delivered as i64, (figures.fares - figures.costs).0];
    assert_eq!(layout.world.query().attainment().unwrap().judged[..4], expected.map(Some));

    let trains = nowhere.world.design().iter::<Train>().map(|it| it.0.into()).collect();
    nowhere.edit(Command::Remove(trains)).unwrap();
    assert_eq!(verdict(&mut nowhere, 1), Verdict::Open);
    assert_eq!(nowhere.world.query().attainment().unwrap().judged[4], None);
}

#[test]
fn a_goal_is_abandoned_for_good_when_its_terms_are_changed() {
    let changes: [fn(&mut Company); 4] = [
        |it| it.capital = Some(Money::whole(1_000_000_000)),
        |it| it.habits = Habits::CAPTIVE,
        |it| it.economy.interest = Permille(0),
        |it| it.goal = None,
    ];
    for change in changes {
        let (mut layout, ..) = city(500);
        aim(&mut layout, 1, &[Bound::Fleet(1)]);
        set(&mut layout, change);
        layout.edit(Command::Undo).unwrap();
        assert_eq!(verdict(&mut layout, 1), Verdict::Abandoned);
    }
}

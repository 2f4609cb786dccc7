//! What results say of passengers, money and the goal.

use serde_json::{Value, json};
use sim_deterministic::design::{Bound, Target};
use sim_deterministic::units::Money;
use sim_deterministic::{Deterrent, Grievance, Headcount, Statement, Verdict, World};

use crate::report::Report;

fn sum(money: Money) -> f64 {
    money.0 as f64 / 100.0
}

fn passengers(world: &World) -> Value {
    let Headcount { spawned, delivered, gave_up, travelling } = world.query().headcount();
    json!({ "spawned": spawned, "delivered": delivered, "gave_up": gave_up, "travelling": travelling })
}

fn demand(world: &World) -> Value {
    let tally = world.query().tally();
    let declined = Deterrent::ALL.map(|(why, key)| (key, tally.declined[why as usize]));
    let gave_up = Grievance::ALL.map(|(why, key)| (key, tally.gave_up[why as usize]));
    json!({
        "wanted": tally.wanted, "set_out": tally.set_out, "at_home": world.query().at_home(),
        "declined": Value::from_iter(declined), "gave_up": Value::from_iter(gave_up)
    })
}

fn money(world: &World) -> Value {
    let (query, loan) = (world.query(), world.design().company().loan);
    json!({
        "balance": sum(query.balance()), "fares": sum(query.figures().fares),
        "costs": sum(query.figures().costs), "loan": sum(loan), "book_value": sum(query.book_value())
    })
}

fn month(it: &Statement) -> Value {
    json!({
        "month": it.month.to_string(), "boarded": it.boarded, "fares": sum(it.fares),
        "running": sum(it.running), "upkeep": sum(it.upkeep), "interest": sum(it.interest),
        "depreciation": sum(it.depreciation), "invested": sum(it.invested), "borrowed": sum(it.borrowed)
    })
}

fn target((Target { measure, line, at }, judged): (&Target, Option<i64>)) -> Value {
    let shown = |figure: i64| match measure {
        Bound::Punctuality { .. } | Bound::GaveUp(_) => json!(figure as f64 / 1000.0),
        Bound::Profit(_) | Bound::Balance(_) => json!(sum(Money(figure))),
        Bound::GreatestDelay(_) | Bound::Calls(_) | Bound::Fleet(_) | Bound::Riders(_) => {
            json!(figure)
        }
    };
    json!({
        "measure": measure.name(), "line": line, "at": at, "bound": shown(measure.figure()),
        "value": judged.map(shown), "met": measure.is_met_by(judged)
    })
}

fn with_goal(report: Report, world: &World) -> Report {
    let goal = world.design().company().goal.as_ref();
    let Some((goal, attainment)) = goal.zip(world.query().attainment()) else { return report };
    let (verdict, day) = match attainment.verdict {
        Verdict::Open => ("open", None),
        Verdict::Won(day) => ("won", Some(day)),
        Verdict::Lost => ("lost", Some(goal.by_day)),
        Verdict::Abandoned => ("abandoned", None),
    };
    let targets = Value::from_iter(goal.targets.iter().zip(attainment.judged).map(target));
    report
        .with("goal", json!({ "title": goal.title, "verdict": verdict, "day": day }))
        .with("targets", targets)
}

/// Adds each of those that a world has or has had.
pub(super) fn with_business(mut report: Report, world: &World) -> Report {
    if world.design().company().passengers.is_some() || world.query().figures().spawned > 0 {
        report = report.with("passengers", passengers(world)).with("money", money(world));
    }
    if world.query().tally().wanted > 0 {
        report = report.with("demand", demand(world));
    }
    if let months @ [_, ..] = world.query().statements(None) {
        report = report.with("months", Value::from_iter(months.iter().map(month)));
    }
    with_goal(report, world)
}

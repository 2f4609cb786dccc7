//! The rules for stock, runs and trains.

use super::refusal::{Verdict, require, text, within};
use crate::design::{Object, Run, Stock, Train, Work};
use crate::limits;
use crate::units::{KmPerHour, Newtons, Seconds, Tick, WEEK};

pub(super) fn check_object(object: &Object) -> Verdict {
    match object {
        Object::Stock(_, stock) => check_stock(stock),
        Object::Line(_, line) => text(&line.name),
        Object::Run(_, run) => check_run(run),
        Object::Train(_, train) => check_train(train),
        _ => Ok(()),
    }
}

fn check_stock(stock: &Stock) -> Verdict {
    text(&stock.name)?;
    within("length", stock.length, limits::TRAIN_LENGTH)?;
    within("mass", stock.mass, limits::MASS)?;
    within("rotating-mass factor", stock.rotating_mass, limits::ROTATING_MASS)?;
    within("top speed", stock.top_speed, limits::SPEED)?;
    within("braking", stock.braking, limits::BRAKING)?;
    within("number of effort rows", stock.effort.len(), limits::EFFORT_ROWS)?;
    let rises = stock.effort.is_sorted_by(|lower, higher| lower.0 < higher.0);
    require(rises, "the speeds in its effort table do not rise")?;
    for &(speed, effort) in &stock.effort {
        within("effort table's speed", speed, KmPerHour(0)..=*limits::SPEED.end())?;
        within("effort", effort, Newtons(0)..=limits::EFFORT)?;
    }
    Ok(())
}

fn check_run(run: &Run) -> Verdict {
    text(&run.name)?;
    within("number of calls", run.calls.len(), limits::CALLS)?;
    let times = run.calls.iter().flat_map(|call| [call.arrival, call.departure]);
    require(times.is_sorted(), "its times go backwards")?;
    for call in &run.calls {
        within("departure", call.departure, Seconds(0)..=limits::RUN_TIME)?;
        within("dwell", call.dwell, Seconds(0)..=limits::RUN_TIME)?;
        within("number of pieces to run through", call.via.len(), 0..=limits::VIA)?;
    }
    Ok(())
}

fn check_train(train: &Train) -> Verdict {
    text(&train.name)?;
    within("entry into service", train.in_service, Tick(0)..=limits::LAST_TICK)?;
    within("number of slots", train.schedule.len(), 0..=limits::SCHEDULE_SLOTS)?;
    let rises = train.schedule.is_sorted_by(|earlier, later| earlier.start < later.start);
    require(rises, "the starts of its slots do not rise")?;
    for slot in &train.schedule {
        within("slot's start", slot.start, Seconds(0)..=Seconds(WEEK.0 - 1))?;
        if let Work::Repeat(_, interval) = slot.work {
            within("interval", interval, Seconds(1)..=WEEK)?;
        }
    }
    Ok(())
}

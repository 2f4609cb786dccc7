//! The rules for stock, lines, runs, trains and what ties them together.

use super::company_checks::check_company;
use super::draft::Draft;
use super::verdict::{Verdict, require, text, within};
use crate::design::{
    Company, Coupling, Line, Object, PassingTime, Run, ServicePlan, Stock, StopAt, Train, Transfer,
    TransferRule, Work,
};
use crate::limits;
use crate::units::{DAY, Kilograms, KmPerHour, Newtons, People, Seconds, Tick, WEEK};

pub(super) fn check_object(object: &Object, draft: &Draft<'_>) -> Verdict {
    match object {
        Object::Stock(_, stock) => check_stock(stock),
        Object::Company(key, company) => {
            require(*key == Company::key(), "there is only one company")?;
            check_company(company)
        }
        Object::Line(_, line) => check_line(line),
        Object::Run(_, run) => check_run(run, draft.get(run.line)),
        Object::Train(_, train) => check_train(train),
        Object::Transfer(_, transfer) => check_transfer(transfer),
        Object::Coupling(_, coupling) => check_coupling(coupling),
        Object::Node(..)
        | Object::Piece(..)
        | Object::Signal(..)
        | Object::Station(..)
        | Object::Walk(..)
        | Object::Platform(..)
        | Object::Depot(..) => Ok(()),
    }
}

fn check_line(line: &Line) -> Verdict {
    text(&line.name)?;
    within("number of stops", line.stops.len(), limits::CALLS)?;
    within("cycle", line.cycle(), Seconds(1)..=limits::RUN_TIME)?;
    line.plan.as_ref().map_or(Ok(()), check_plan)?;
    line.stops.iter().try_for_each(|stop| {
        if let StopAt::Platforms(platforms) = &stop.at {
            within("choice of platforms", platforms.len(), limits::PLATFORM_CHOICE)?;
        }
        stop.stop_id.as_deref().map_or(Ok(()), text)?;
        check_passing(&stop.passing)?;
        within("number of waypoints on a leg", stop.via.len(), 0..=limits::VIA)
    })
}

fn check_plan(plan: &ServicePlan) -> Verdict {
    let within_a_day_of = |time: Seconds| time..=Seconds(time.0 + DAY.0 - 1);
    within("first train", plan.first, within_a_day_of(Seconds(0)))?;
    within("last train", plan.last, within_a_day_of(plan.first))?;
    within("number of service periods", plan.periods.len(), 0..=limits::PERIODS)?;
    for period in &plan.periods {
        within("period's start", period.from, Seconds(0)..=*within_a_day_of(DAY).end())?;
        within("period's end", period.to, period.from..=*within_a_day_of(DAY).end())?;
        within("headway", period.headway, limits::HEADWAY)?;
    }
    for times in [&plan.cancelled, &plan.extra] {
        within("number of cancelled or extra departures", times.len(), 0..=limits::EXCEPTIONS)?;
        let is_in_order = times.iter().chain([&WEEK]).is_sorted_by(|one, next| one < next);
        require(is_in_order, "its cancelled or extra departures are not rising times in a week")?;
    }
    Ok(())
}

pub(crate) fn check_stock(stock: &Stock) -> Verdict {
    text(&stock.name)?;
    within("number of units", stock.units, limits::FORMATION)?;
    within("length", stock.length, limits::TRAIN_LENGTH)?;
    within("mass", stock.mass, limits::MASS)?;
    within("load", stock.load, Kilograms(0)..=*limits::MASS.end())?;
    within("rotating-mass factor", stock.rotating_mass, limits::ROTATING_MASS)?;
    within("top speed", stock.top_speed, limits::SPEED)?;
    within("braking", stock.braking, limits::BRAKING)?;
    within("capacity", stock.capacity, People(0)..=limits::CAPACITY)?;
    within("reversal time", stock.reversal, Seconds(0)..=limits::WAIT)?;
    within("number of effort rows", stock.effort.len(), limits::EFFORT_ROWS)?;
    let rises = stock.effort.is_sorted_by(|lower, higher| lower.0 < higher.0);
    require(rises, "the speeds in its effort table do not rise")?;
    for &(speed, effort) in &stock.effort {
        within("effort table's speed", speed, KmPerHour(0)..=*limits::SPEED.end())?;
        within("effort", effort, Newtons(0)..=limits::EFFORT)?;
    }
    Ok(())
}

fn check_run(run: &Run, line: &Line) -> Verdict {
    text(&run.name)?;
    run.number.as_deref().map_or(Ok(()), text)?;
    require(
        run.calls.len() == line.stops.len(),
        "it does not have one call for each stop of its line",
    )?;
    let times = run.calls.iter().flat_map(|call| [call.arrival, call.departure]);
    require(times.is_sorted(), "its times go backwards")?;
    for call in &run.calls {
        within("departure", call.departure, Seconds(0)..=limits::RUN_TIME)?;
        check_passing(&call.passing)?;
        within("number of waypoints on a leg", call.via.len(), 0..=limits::VIA)?;
    }
    Ok(())
}

fn check_train(train: &Train) -> Verdict {
    text(&train.name)?;
    within("entry into service, in seconds,", train.in_service, Tick(0)..=limits::LAST_TICK)?;
    within("number of slots", train.schedule.len(), limits::SCHEDULE_SLOTS)?;
    within("hold's end, in seconds,", train.held_until, Tick(0)..=limits::LAST_TICK)?;
    let rises = train.schedule.is_sorted_by(|earlier, later| earlier.start < later.start);
    require(rises, "the starts of its slots do not rise")?;
    for slot in &train.schedule {
        within("slot's start", slot.start, Seconds(0)..=Seconds(WEEK.0 - 1))?;
        if let Work::Line(_, Some(interval)) = slot.work {
            within("interval", interval, Seconds(1)..=WEEK)?;
        }
    }
    Ok(())
}

fn check_passing(times: &[PassingTime]) -> Verdict {
    within("number of passing times on a leg", times.len(), 0..=limits::VIA)?;
    require(times.is_sorted_by_key(|it| it.time), "its passing times go backwards")?;
    times
        .last()
        .map_or(Ok(()), |last| within("passing time", last.time, Seconds(0)..=limits::RUN_TIME))
}

fn check_transfer(Transfer { from, to, rule }: &Transfer) -> Verdict {
    for end in [from, to] {
        within("number of platforms", end.platforms.len(), 0..=limits::TRANSFER_CHOICE)?;
        within("number of lines and runs", end.services.len(), 0..=limits::TRANSFER_CHOICE)?;
    }
    let [change, wait] = match *rule {
        TransferRule::Takes(change) => [change, Seconds(0)],
        TransferRule::Connection { change, wait } => [change, wait],
        TransferRule::Forbidden => return Ok(()),
        TransferRule::StayAboard => {
            return require(
                from.station == to.station,
                "people can stay aboard only within one station",
            );
        }
    };
    within("time to change", change, Seconds(0)..=limits::WAIT)?;
    within("wait", wait, Seconds(0)..=limits::WAIT)
}

fn check_coupling(&Coupling { services: [one, other], joins, splits, wait }: &Coupling) -> Verdict {
    require(one != other, "it couples a service to itself")?;
    require(joins != splits, "it joins and splits at the same station")?;
    within("wait", wait, Seconds(0)..=limits::WAIT)
}

//! The rules for the company's settings.

use std::ops::RangeInclusive;

use super::track_checks::check_signalling;
use super::verdict::{Verdict, require, text, within};
use crate::design::{Bound, Company, Demand, Economy, Goal, Habits, Target};
use crate::limits;
use crate::units::{Money, People, Permille, Seconds};

const SHARE: RangeInclusive<Permille> = Permille(0)..=Permille(1000);

pub(super) fn check_company(company: &Company) -> Verdict {
    within("brake factor", company.brake_factor, limits::BRAKE_FACTOR)?;
    within("first weekday", company.first_weekday, 0..=6)?;
    if let Some(Demand::Journeys(journeys)) = company.passengers {
        within("number of journeys a day", journeys, 0..=limits::JOURNEYS)?;
    }
    within("fare for boarding", company.fares.boarding, Money(0)..=limits::FARE)?;
    within("fare for a kilometre", company.fares.per_km, Money(0)..=limits::FARE)?;
    within("capital", company.capital.unwrap_or_default(), Money(0)..=limits::CAPITAL)?;
    check_habits(&company.habits)?;
    check_economy(&company.economy)?;
    within("loan", company.loan, Money(0)..=company.economy.loan_limit)?;
    company.goal.as_deref().map_or(Ok(()), check_goal)?;
    check_signalling(&company.signalling)?;
    company.attribution.as_deref().map_or(Ok(()), text)?;
    within(
        "wait for the planned order",
        company.dispatching.order_wait,
        Seconds(0)..=limits::WAIT,
    )?;
    company.delays.map_or(Ok(()), |delays| {
        within("chance of a delay", delays.chance, Permille(0)..=Permille(1000))?;
        within("longest delay", delays.longest, Seconds(1)..=Seconds(86_400))
    })
}

fn check_habits(habits: &Habits) -> Verdict {
    within("usual catchment", habits.usual_catchment, People(0)..=limits::USUAL_CATCHMENT)?;
    let Some(choice) = habits.choice else { return Ok(()) };
    within("value of time", choice.value_of_time, Money(1)..=limits::FARE)?;
    within("time that a change is as bad as", choice.change, Seconds(0)..=Seconds(3600))?;
    within("weight of crowding", choice.crowding, Permille(0)..=Permille(10_000))?;
    within("speed by road", choice.road_speed, limits::SPEED)?;
    within("cost of a kilometre by road", choice.road_per_km, Money(0)..=limits::FARE)?;
    within("cost of parking", choice.parking, Money(0)..=limits::FARE)
}

fn check_economy(economy: &Economy) -> Verdict {
    within("limit on loans", economy.loan_limit, Money(0)..=limits::CAPITAL)?;
    within("interest", economy.interest, SHARE)?;
    within("depreciation", economy.depreciation, SHARE)?;
    within("resale value", economy.resale, SHARE)?;
    within("growth", economy.growth, SHARE)
}

fn check_target(Target { measure, line, at }: &Target) -> Verdict {
    for name in line.iter().chain(at) {
        within("length of a name in its goal", name.len(), 1..=limits::NAME_BYTES)?;
        text(name)?;
    }
    if let Bound::Punctuality { at_least: share, .. } | Bound::GaveUp(share) = *measure {
        within("share in its goal", share, SHARE)?;
    }
    let is_fit = match measure {
        Bound::Punctuality { .. } | Bound::GreatestDelay(_) | Bound::Calls(_) => true,
        Bound::Riders(_) => line.is_none() || at.is_none(),
        Bound::GaveUp(_) => line.is_none(),
        Bound::Profit(_) => at.is_none(),
        Bound::Fleet(_) | Bound::Balance(_) => line.is_none() && at.is_none(),
    };
    require(is_fit, &format!("its goal's {} cannot be of that line and place", measure.name()))
}

fn check_goal(goal: &Goal) -> Verdict {
    within("goal's length of title", goal.title.len(), 1..=limits::NAME_BYTES)?;
    within("goal's length of brief", goal.brief.len(), 0..=limits::BRIEF_BYTES)?;
    let is_plain =
        [goal.title.as_str()].into_iter().chain(goal.brief.split('\n')).all(|it| text(it).is_ok());
    require(is_plain, "its goal's words hold a control character")?;
    within("goal's last day", goal.by_day, 1..=36_500)?;
    within("goal's number of days in a row", goal.days, 1..=goal.by_day)?;
    within("goal's number of targets", goal.targets.len(), limits::TARGETS)?;
    goal.targets.iter().try_for_each(check_target)
}

//! `[company]` and `[goal]`.

use sim_deterministic::design::{
    Bound, Choice, Company, Demand, Dispatching, Economy, Goal, Habits, Target,
};
use sim_deterministic::units::{Money, Permille, Tick};

use super::{Table, Writer, long_list, string, time, track};
use crate::clock;
use crate::quantities::decimal;

fn share(share: Permille) -> String {
    string(decimal(share.0, 1) + "%")
}

fn money(sum: Money) -> String {
    decimal(sum.0, 2)
}

fn people(
    Habits { choice, come_back, avoid_trouble, elsewhere, usual_catchment }: Habits,
) -> String {
    let table = Table::default()
        .with("choose", choice.is_some())
        .with("come_back", come_back)
        .with("avoid_trouble", avoid_trouble)
        .with("elsewhere", elsewhere.0)
        .with("usual_catchment", usual_catchment.0);
    let Some(Choice { value_of_time, change, crowding, road_speed, road_per_km, parking }) = choice
    else {
        return table.inline();
    };
    table
        .with("value_of_time", money(value_of_time))
        .with("change", time(change))
        .with("crowding", share(crowding))
        .with("road_speed", string(format!("{} km/h", road_speed.0)))
        .with("road_per_km", money(road_per_km))
        .with("parking", money(parking))
        .inline()
}

fn terms(
    Economy { loan_limit, interest, depreciation, resale, growth, keeps_books }: Economy,
) -> String {
    Table::default()
        .with("loan_limit", money(loan_limit))
        .with("interest", share(interest))
        .with("depreciation", share(depreciation))
        .with("resale", share(resale))
        .with("growth", share(growth))
        .with("books", keeps_books)
        .inline()
}

fn target(Target { measure, line, at }: &Target) -> String {
    let (table, key) =
        (Table::default(), if measure.is_ceiling() { "at_most" } else { "at_least" });
    let table = match *measure {
        Bound::Punctuality { within, at_least } => {
            table.with(key, share(at_least)).with("within", time(within))
        }
        Bound::GreatestDelay(delay) => table.with(key, time(delay)),
        Bound::Calls(count) | Bound::Fleet(count) | Bound::Riders(count) => table.with(key, count),
        Bound::GaveUp(most) => table.with(key, share(most)),
        Bound::Profit(sum) | Bound::Balance(sum) => table.with(key, money(sum)),
    };
    table
        .with_some("line", line.as_ref().map(string))
        .with_some("at", at.as_ref().map(string))
        .inline()
}

fn aims(Goal { title, brief, by_day, days, targets }: &Goal) -> String {
    let mut table = Table::default()
        .with("title", string(title))
        .with("brief", string(brief))
        .with("by_day", by_day)
        .with("days", days);
    let mut kinds: Vec<_> = targets.iter().map(|it| it.measure.name()).collect();
    while let Some(&kind) = kinds.first() {
        kinds.retain(|&other| other != kind);
        table = table.with(
            kind,
            long_list(targets.iter().filter(|it| it.measure.name() == kind).map(target)),
        );
    }
    table.section("goal")
}

impl Writer<'_> {
    pub(super) fn company(&mut self, company: &Company) {
        let &Company {
            brake_factor,
            first_weekday,
            delays,
            passengers,
            fares,
            capital,
            signalling,
            dispatching,
            ref attribution,
            first_week,
            habits,
            economy,
            loan,
            ref goal,
        } = company;
        let usual = Company::with(signalling.system);
        let dispatching = (dispatching != usual.dispatching).then(|| {
            let Dispatching { order_wait, drop_cycle_after, delays_by_run } = dispatching;
            Table::default()
                .with("order_wait", time(order_wait))
                .with("drop_cycle_after", drop_cycle_after.map_or("false".to_owned(), time))
                .with("delays_by", string(if delays_by_run { "run" } else { "train" }))
                .inline()
        });
        let delays = delays.map(|delays| {
            // TOML's integers are signed, so the largest seeds go in quotes.
            let seed = i64::try_from(delays.seed)
                .map_or(string(delays.seed.to_string()), |seed| seed.to_string());
            Table::default()
                .with("chance", share(delays.chance))
                .with("longest", time(delays.longest))
                .with("seed", seed)
                .inline()
        });
        let passengers = passengers.map(|demand| match demand {
            Demand::Population => "true".to_owned(),
            Demand::Journeys(journeys) => journeys.to_string(),
        });
        let fares = (fares != Company::default().fares).then(|| {
            Table::default()
                .with("boarding", money(fares.boarding))
                .with("per_km", money(fares.per_km))
                .inline()
        });
        let first = match first_week == usual.first_week {
            true => ("first_weekday", clock::weekday_name(first_weekday).to_owned()),
            false => ("start", company.date(Tick(0)).to_string()),
        };
        self.text += &Table::default()
            .with(first.0, string(first.1))
            .with("brake_factor", decimal(brake_factor.0, 3))
            .with("signalling", track::signalling(signalling))
            .with_some("dispatching", dispatching)
            .with_some("delays", delays)
            .with_some("passengers", passengers)
            .with_some("fares", fares)
            .with_some("attribution", attribution.as_ref().map(string))
            .with_some("capital", capital.map(money))
            .with_some("loan", (loan != usual.loan).then(|| money(loan)))
            .with_some("people", (habits != usual.habits).then(|| people(habits)))
            .with_some("economy", (economy != usual.economy).then(|| terms(economy)))
            .section("company");
        self.text.extend(goal.as_deref().map(aims));
    }
}

//! The company's `people`, `economy` and `start`.

use sim_deterministic::design::{Choice, Date, Economy, Habits, Month};
use sim_deterministic::limits;
use sim_deterministic::units::People;

use crate::value::{Fields, Value};
use crate::{clock, quantities};

const CHOICE: [&str; 6] =
    ["value_of_time", "change", "crowding", "road_speed", "road_per_km", "parking"];
const HABITS: [&str; 5] = ["choose", "come_back", "avoid_trouble", "elsewhere", "usual_catchment"];

fn choice(fields: &Fields<'_>) -> Option<Choice> {
    let (usual, money) = (Choice::USUAL, |it| quantities::money(it, limits::FARE));
    let value_of_time = fields.or("value_of_time", usual.value_of_time, money);
    let change = fields.or("change", usual.change, clock::seconds);
    let crowding = fields.or("crowding", usual.crowding, |it| quantities::share(it, "1000%"));
    let road_speed = fields.or("road_speed", usual.road_speed, quantities::speed);
    let road_per_km = fields.or("road_per_km", usual.road_per_km, money);
    let parking = fields.or("parking", usual.parking, money)?;
    let (value_of_time, change, crowding) = (value_of_time?, change?, crowding?);
    Some(Choice {
        value_of_time,
        change,
        crowding,
        road_speed: road_speed?,
        road_per_km: road_per_km?,
        parking,
    })
}

pub(super) fn habits(value: Value<'_>, usual: Habits) -> Option<Habits> {
    if !value.is_table() {
        return value.word(&[("choose", Habits::USUAL), ("captive", Habits::CAPTIVE)]);
    }
    let fields = value.fields(&[&HABITS[..], &CHOICE].concat())?;
    let choice = fields.or("choose", usual.choice.is_some(), Value::flag).and_then(|chooses| {
        if !chooses {
            fields.forbid(&CHOICE, "needs \"choose = true\"");
        }
        Some(chooses.then_some(choice(&fields)?))
    });
    let come_back = fields.or("come_back", usual.come_back, Value::flag);
    let avoid_trouble = fields.or("avoid_trouble", usual.avoid_trouble, Value::flag);
    let elsewhere =
        fields.or("elsewhere", usual.elsewhere, |it| quantities::people(it, People(u32::MAX)));
    let usual_catchment = fields.or("usual_catchment", usual.usual_catchment, |it| {
        quantities::people(it, limits::USUAL_CATCHMENT)
    })?;
    let (choice, come_back, avoid_trouble) = (choice?, come_back?, avoid_trouble?);
    Some(Habits { choice, come_back, avoid_trouble, elsewhere: elsewhere?, usual_catchment })
}

pub(super) fn economy(value: Value<'_>, usual: Economy) -> Option<Economy> {
    if !value.is_table() {
        return value.word(&[("usual", Economy::USUAL), ("still", Economy::STILL)]);
    }
    let fields =
        value.fields(&["loan_limit", "interest", "depreciation", "resale", "growth", "books"])?;
    let share = |key, usual| fields.or(key, usual, |it| quantities::share(it, "100%"));
    let loan_limit =
        fields.or("loan_limit", usual.loan_limit, |it| quantities::money(it, limits::CAPITAL));
    let (interest, depreciation) =
        (share("interest", usual.interest), share("depreciation", usual.depreciation));
    let (resale, growth) = (share("resale", usual.resale), share("growth", usual.growth));
    let keeps_books = fields.or("books", usual.keeps_books, Value::flag)?;
    let (loan_limit, interest, depreciation) = (loan_limit?, interest?, depreciation?);
    Some(Economy {
        loan_limit,
        interest,
        depreciation,
        resale: resale?,
        growth: growth?,
        keeps_books,
    })
}

/// The week and the weekday of a date.
pub(super) fn start(value: Value<'_>) -> Option<(u16, u8)> {
    let date = |text: &str| {
        let numbers: Vec<u16> = text.split('-').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [year, month @ 1..=12, day] = numbers[..] else { return None };
        let month = Month(12 * u32::from(year) + u32::from(month) - 1);
        Date { month, day: day.try_into().ok()? }.week_and_weekday()
    };
    value.parsed(|text| {
        date(text).ok_or("it is a date from 1970-01-05 to the year 3225, as in \"2029-01-01\"")
    })
}

//! `[goal]`.

use sim_deterministic::design::{Bound, Goal, Target};
use sim_deterministic::limits;

use super::expectations::{ON_TIME, share};
use crate::clock::seconds;
use crate::quantities;
use crate::value::{Value, all};

const MEASURES: [&str; 8] =
    ["punctuality", "greatest_delay", "calls", "fleet", "riders", "gave_up", "profit", "balance"];

fn target(kind: &str, value: Value<'_>) -> Option<Target> {
    let keys: &[&str] = match kind {
        "punctuality" => &["at_least", "within", "line", "at"],
        "greatest_delay" => &["at_most", "line", "at"],
        "calls" | "riders" => &["at_least", "line", "at"],
        "gave_up" => &["at_most", "at"],
        "profit" => &["at_least", "line"],
        "fleet" => &["at_most"],
        _ => &["at_least"],
    };
    let (fields, bound) = (value.fields_or_first(keys)?, keys[0]);
    let (line, at) = (fields.maybe("line", Value::string), fields.maybe("at", Value::string));
    let count = || fields.need(bound, |it| quantities::whole(it, 0..=u32::MAX));
    let sum = || fields.need(bound, |it| quantities::money(it, limits::CAPITAL));
    let measure = match kind {
        "punctuality" => {
            let within = fields.or("within", ON_TIME, seconds);
            Bound::Punctuality { at_least: fields.need(bound, share)?, within: within? }
        }
        "greatest_delay" => Bound::GreatestDelay(fields.need(bound, seconds)?),
        "calls" => Bound::Calls(count()?),
        "riders" => Bound::Riders(count()?),
        "fleet" => Bound::Fleet(count()?),
        "gave_up" => Bound::GaveUp(fields.need(bound, share)?),
        "profit" => Bound::Profit(sum()?),
        _ => Bound::Balance(sum()?),
    };
    Some(Target { measure, line: line?, at: at? })
}

pub(super) fn goal(value: Value<'_>) -> Option<Goal> {
    let fields = value.fields(&[&["title", "brief", "by_day", "days"], &MEASURES[..]].concat())?;
    let (title, brief) =
        (fields.need("title", Value::string), fields.or("brief", String::new(), Value::string));
    let days = |it| quantities::whole(it, 1..=36_500);
    let (by_day, days) = (fields.need("by_day", days), fields.or("days", 1, days));
    let given =
        |kind| fields.get(kind).into_iter().flat_map(Value::items).map(move |it| target(kind, it));
    let targets = all(MEASURES.into_iter().flat_map(given))?;
    if targets.is_empty() {
        return value.refuse(format!("\"goal\" needs one of {}", MEASURES.join(", ")));
    }
    // A file's own ends of lines are no part of the world.
    let brief = brief?.replace("\r\n", "\n").trim_end().to_owned();
    Some(Goal { title: title?, brief, by_day: by_day?, days: days?, targets })
}

//! Times, counts and what a train is doing, in a few words.

use egui::Color32;
use sim_deterministic::design::Date;
use sim_deterministic::units::{Money, Tick, Ticks};
use sim_deterministic::{Assignment, Service, Standstill};

use super::measures::exact_money;
pub(super) use super::measures::{distance, length, money, speed};
use super::theme::{BAD, GOOD, MUTED, TEXT, WARNING};
use crate::railway::{MapItem, Railway, open};
use crate::viewer::{TrainSummary, ViewSnapshot};

pub(super) const MINUTE: Ticks = Ticks(6000);

/// As in `08:30`.
pub(super) fn time_of_day(tick: Tick) -> String {
    let minutes = tick.0.div_euclid(MINUTE.0).rem_euclid(24 * 60);
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

/// As in `3 Jan`.
pub(super) fn day_and_month(date: Date) -> String {
    format!("{} {}", date.day, date.month.name())
}

/// As in `12,000`.
pub(super) fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// As in `1 stop` and `12,000 stops`.
pub(super) fn counted(count: usize, what: &str) -> String {
    format!("{} {what}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// As in `12%`, or `<1%`.
pub(super) fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        share if part > 0 && share < 1.0 => "<1%".to_owned(),
        share => format!("{share:.0}%"),
    }
}

pub(super) fn punctuality(late: Ticks) -> (String, Color32) {
    match late.0 / MINUTE.0 {
        ..=0 => ("On time".to_owned(), GOOD),
        minutes => (format!("{minutes} min late"), if minutes < 5 { WARNING } else { BAD }),
    }
}

pub(super) fn stop_name(railway: &Railway, service: Service, call: usize) -> String {
    let stop = service.line(railway.design()).and_then(|line| line.stops.get(call));
    stop.map(|stop| railway.words().stop(stop)).unwrap_or_default()
}

/// Where a train that leaves a call is bound: the last stop, or where its line turns back first.
pub(super) fn destination(railway: &Railway, service: Service, call: usize) -> String {
    let pattern = railway.line_of(service).and_then(|line| railway.pattern(line));
    let stops = pattern.map_or(&[][..], |pattern| &pattern.stops);
    let (count, call) = (stops.len(), call % open(stops).len().max(1));
    let is_endless = matches!(service, Service::Line(_)) && open(stops).len() == count;
    let station = |index: usize| stops[index % count].0;
    let last = if is_endless && count > 0 { call + count - 1 } else { count.saturating_sub(1) };
    let turn = (call + 1..last).find(|&index| station(index - 1) == station(index + 1));
    stop_name(railway, service, turn.unwrap_or(last) % count.max(1))
}

pub(super) fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What a train is doing, and the colour to say it in.
pub(super) fn activity(snapshot: &ViewSnapshot, summary: &TrainSummary) -> (String, Color32) {
    let railway = &snapshot.railway;
    let place =
        summary.assignment.map(|work| (work, stop_name(railway, work.service, work.call.into())));
    let is_empty_run = |work: Assignment| {
        railway.line_of(work.service).is_some_and(|line| railway.pattern(line).is_none())
    };
    let words = match (summary.standstill, summary.depot, place) {
        (Some(Standstill::HeldBy(_)), _, Some((work, place))) if work.is_calling => {
            format!("At {place}, waiting for the signal")
        }
        (Some(why), ..) if summary.is_kept_waiting() => {
            return (format!("Waiting: {}", why.in_brief()), WARNING);
        }
        (_, Some(depot), _) => {
            format!("In {}", railway.name(MapItem::Depot(depot)).unwrap_or_default())
        }
        _ if summary.at.is_none() => "Not yet delivered".to_owned(),
        (.., Some(_)) if summary.assignment.is_some_and(is_empty_run) => "Running empty".to_owned(),
        (.., Some((work, place))) if work.is_calling => format!("At {place}"),
        (.., Some((work, place))) if work.is_positioning => format!("Empty to {place}"),
        (.., Some((_, place))) => format!("Next stop {place}"),
        (Some(_), ..) => "Standing".to_owned(),
        (None, ..) => "Empty to its depot".to_owned(),
    };
    (words, MUTED)
}

/// What an edit costs or brings in, in red if the company cannot pay.
pub(super) fn price(cost: Money, snapshot: &ViewSnapshot) -> Option<(String, Color32)> {
    let (balance, company) = (snapshot.finance.balance, snapshot.railway.design().company());
    match cost.0 {
        0 => None,
        ..0 => {
            Some((format!("sells for {}", money(snapshot.finance.proceeds(Money(-cost.0)))), TEXT))
        }
        _ if company.capital.is_some() && cost > balance => Some((
            format!("costs {}, and you have {}", exact_money(cost), exact_money(balance)),
            BAD,
        )),
        _ => Some((format!("costs {}", money(cost)), TEXT)),
    }
}

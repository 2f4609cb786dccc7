//! `trips.txt`: the rail trips that run on the days asked for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::agency::ServiceDays;
use super::calendar::Calendar;
use super::routes::{Kind, Routes};
use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "trips.txt",
    columns: &["trip_id", "route_id", "service_id"],
    most_rows: limits::KEPT_ROWS,
};

#[derive(PartialEq, PartialOrd)]
pub(in crate::feed) struct RailTrip {
    pub(in crate::feed) id: String,
    pub(in crate::feed) number: Option<String>,
    pub(in crate::feed) route: String,
    pub(in crate::feed) shape: Option<String>,
    pub(in crate::feed) block: Option<String>,
    /// The service days on which it runs, counted from 0. The day before is -1.
    pub(in crate::feed) days: Vec<i8>,
}

pub(in crate::feed) struct Trips {
    /// The wanted trips, sorted by id. There is at least one.
    pub(in crate::feed) rail: Vec<RailTrip>,
    /// Every trip of the feed, with its place in `rail` if it has one.
    places: HashMap<Box<str>, Option<usize>>,
}

impl Trips {
    /// The place in `rail` of the trip that a row of another table belongs to.
    ///
    /// A row that belongs to no trip at all is listed, as it may be a rail trip's with a typo.
    pub(super) fn owner(&self, table: &Table, row: &Row, dropped: &mut DropList) -> Option<usize> {
        let id = row.text("trip_id");
        let place = self.places.get(id);
        if place.is_none() {
            let what = format!("rows of {} for trip {}", table.name, quoted(id));
            dropped.note_bad_row(what, "trips.txt has no such trip");
        }
        *place?
    }
}

pub(in crate::feed) fn read(
    feed: &mut Feed,
    routes: &Routes,
    calendar: &Calendar,
    asked: &ServiceDays,
    dropped: &mut DropList,
) -> Result<Trips, FeedError> {
    let (mut places, dates) = (HashMap::new(), asked.all().collect::<Vec<_>>());
    let mut rail = BTreeMap::new();
    let mut rail_services = BTreeSet::new();
    feed.each_row(&TABLE, dropped, |row, dropped| {
        places.insert(row.text("trip_id").into(), None);
        let [id, route, service_id] = match ids(row) {
            Ok(trip) => trip,
            Err(why) => {
                dropped.note_bad_row(row.describe(), why);
                return Ok(());
            }
        };
        let service = calendar.service(&service_id);
        let runs_on =
            |&(day, date): &(i8, _)| service.is_some_and(|it| it.runs_on(date)).then_some(day);
        let all_days: Vec<i8> = dates.iter().filter_map(runs_on).collect();
        let days = all_days.strip_prefix(&[-1]).unwrap_or(&all_days);
        match routes.kind(&route) {
            Some(Kind::Rail(_)) if service.is_none() => dropped.note_bad_row(
                format!("trip {}", quoted(&id)),
                format!("its service {} is in no calendar", quoted(&service_id)),
            ),
            Some(Kind::Rail(_)) => {
                rail_services.extend(days.is_empty().then_some(service_id));
                let (shape, block) = (row.optional("shape_id"), row.optional("block_id"));
                if !all_days.is_empty() {
                    let number = row.optional("trip_short_name");
                    let trip =
                        RailTrip { id: id.clone(), number, route, shape, block, days: all_days };
                    super::insert(&mut rail, "trip", &id, trip, dropped);
                }
            }
            _ if service.is_some() && days.is_empty() => {}
            Some(Kind::Other(_)) if days.is_empty() => {}
            Some(Kind::Other(kind)) => dropped
                .note(format!("route {}", quoted(&route)), format!("it is not rail but {kind}")),
            None => dropped.note_bad_row(
                format!("trip {}", quoted(&id)),
                format!("routes.txt has no usable route {}", quoted(&route)),
            ),
        }
        limits::check(rail.len(), limits::RUNS, "rail runs on those days")
    })?;
    if rail.values().all(|trip| trip.days == [-1]) {
        let first = asked.first;
        let asked = match asked.date(asked.count - 1).filter(|&last| last > first) {
            Some(last) => format!("from {first} to {last}"),
            None => format!("on {first}"),
        };
        let available = calendar.describe(&rail_services, first) + &dropped.example_of_bad_row();
        return Err(FeedError::NoService { asked, available });
    }
    places.extend(rail.keys().enumerate().map(|(place, id)| (id.as_str().into(), Some(place))));
    Ok(Trips { rail: rail.into_values().collect(), places })
}

/// The ids of the services that have a rail trip.
pub(in crate::feed) fn rail_services(
    feed: &mut Feed,
    routes: &Routes,
    dropped: &mut DropList,
) -> Result<BTreeSet<String>, FeedError> {
    let mut services = BTreeSet::new();
    feed.each_row(&TABLE, dropped, |row, _| {
        let rail =
            ids(row).ok().filter(|[_, route, _]| matches!(routes.kind(route), Some(Kind::Rail(_))));
        services.extend(rail.map(|[_, _, service]| service));
        Ok(())
    })?;
    Ok(services)
}

fn ids(row: &Row) -> Result<[String; 3], String> {
    row.check()?;
    Ok([row.id("trip_id")?, row.id("route_id")?, row.id("service_id")?].map(str::to_owned))
}

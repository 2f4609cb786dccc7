//! `routes.txt`: which routes are railways.

use std::collections::BTreeMap;

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{FeedError, Mode, Route, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "routes.txt",
    columns: &["route_id", "route_type"],
    most_rows: limits::KEPT_ROWS,
};

/// What runs on a route.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::feed) enum Kind {
    Rail(Mode),
    Other(&'static str),
}

impl Kind {
    /// Extended types go by their hundreds, so that codes added later are understood too.
    fn of(route_type: u32) -> Self {
        match route_type {
            0 | 5 | 900..=999 => Self::Rail(Mode::Tram),
            12 | 405 => Self::Rail(Mode::Monorail),
            1 | 400..=699 => Self::Rail(Mode::Metro),
            2 | 100..=199 | 300..=399 => Self::Rail(Mode::Rail),
            7 | 1400..=1499 => Self::Rail(Mode::Funicular),
            3 | 700..=799 => Self::Other("bus"),
            200..=299 => Self::Other("coach"),
            11 | 800..=899 => Self::Other("trolleybus"),
            4 | 1000..=1099 | 1200..=1299 => Self::Other("ferry"),
            6 | 1300..=1399 => Self::Other("aerial lift"),
            1100..=1199 => Self::Other("air"),
            1500..=1599 => Self::Other("taxi"),
            _ => Self::Other("miscellaneous"),
        }
    }
}

#[derive(PartialEq, PartialOrd)]
struct Entry {
    kind: Kind,
    name: String,
    colour: Option<String>,
}

/// Every route of a feed, of which at least one is a railway.
pub(in crate::feed) struct Routes(BTreeMap<String, Entry>);

impl Routes {
    pub(in crate::feed) fn read(
        feed: &mut Feed,
        dropped: &mut DropList,
    ) -> Result<Self, FeedError> {
        let mut routes = BTreeMap::new();
        feed.each_row(&TABLE, dropped, |row, dropped| {
            match parse(row) {
                Ok((id, entry)) => super::insert(&mut routes, "route", &id, entry, dropped),
                Err(why) => dropped.note_bad_row(row.describe(), why),
            }
            Ok(())
        })?;
        let mut others: BTreeMap<&str, usize> = BTreeMap::new();
        for entry in routes.values() {
            match entry.kind {
                Kind::Rail(_) => return Ok(Self(routes)),
                Kind::Other(kind) => *others.entry(kind).or_default() += 1,
            }
        }
        let counts: Vec<String> = others
            .iter()
            .map(|(kind, &n)| format!("{n} {kind} route{}", if n == 1 { "" } else { "s" }))
            .collect();
        let has =
            if counts.is_empty() { "no readable route".to_owned() } else { counts.join(", ") };
        Err(FeedError::NoRail { has: has + &dropped.example_of_bad_row() })
    }

    pub(super) fn kind(&self, id: &str) -> Option<Kind> {
        self.0.get(id).map(|entry| entry.kind)
    }

    /// A rail route as the timetable has it.
    pub(in crate::feed) fn served(&self, id: &str, dropped: &mut DropList) -> Option<Route> {
        let Some(Entry { kind: Kind::Rail(mode), name, colour }) = self.0.get(id) else {
            return None;
        };
        let name = super::shown_name("route", id, name, dropped);
        let colour = colour.as_deref().and_then(|text| {
            let colour = parse_colour(text);
            if colour.is_none() {
                let why = format!("{} is not six hexadecimal digits", quoted(text));
                dropped.note(format!("colour of route {}", quoted(id)), why);
            }
            colour
        });
        Some(Route { id: id.to_owned(), name, mode: *mode, colour })
    }
}

fn parse(row: &Row) -> Result<(String, Entry), String> {
    row.check()?;
    let (route_id, route_type) = (row.id("route_id")?.to_owned(), row.number("route_type")?);
    let name = row.optional("route_short_name").or_else(|| row.optional("route_long_name"));
    let entry = Entry {
        kind: Kind::of(route_type),
        name: name.unwrap_or_default(),
        colour: row.optional("route_color"),
    };
    Ok((route_id, entry))
}

fn parse_colour(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    (digits.len() == 6).then_some([red, green, blue])
}

//! Accounts, tallies and loads. They are of every line and station, so they are copied only while
//! their panel is open, and only now and then.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sim_deterministic::design::{Month, Station};
use sim_deterministic::units::{Money, Permille, Tick};
use sim_deterministic::{Key, Query, Statement, Tally, World};

use super::snapshot::Interest;
use crate::railway::{Railway, Route};

const REFRESH: Duration = Duration::from_millis(400);

pub(crate) struct Readings {
    pub(super) tick: Tick,
    taken: Instant,
    pub(crate) books: Option<Books>,
    pub(crate) patronage: Option<Patronage>,
}

/// Statements are in order of month.
pub(crate) struct Books {
    /// The balance that the company's statements lead up to.
    pub(crate) balance: Money,
    pub(crate) book_value: Money,
    pub(crate) company: Vec<Statement>,
    /// By route.
    pub(crate) routes: Vec<Vec<Statement>>,
}

pub(crate) struct Patronage {
    pub(crate) tally: Tally,
    /// By station: its tally since yesterday began, and its growth.
    pub(crate) stations: Vec<(Tally, Permille)>,
    /// By track: the load of the fullest line over it, if any is known.
    pub(crate) loads: Vec<Option<Permille>>,
    /// The fullest section of each route that has one, from the fullest.
    pub(crate) sections: Vec<Section>,
}

/// The way from one station to the next.
pub(crate) struct Section {
    pub(crate) route: u32,
    pub(crate) ends: [Key<Station>; 2],
    pub(crate) load: Permille,
}

fn statements(query: Query<'_>, route: &Route) -> Vec<Statement> {
    let mut months = BTreeMap::<Month, Statement>::new();
    for own in route.lines.iter().flat_map(|&line| query.statements(Some(line))) {
        let sum = months.entry(own.month).or_default();
        (sum.month, sum.boarded) = (own.month, sum.boarded + own.boarded);
        (sum.fares, sum.running) = (sum.fares + own.fares, sum.running + own.running);
    }
    months.into_values().collect()
}

impl Books {
    fn of(query: Query<'_>, railway: &Railway) -> Self {
        Self {
            balance: query.balance(),
            book_value: query.book_value(),
            company: query.statements(None).to_vec(),
            routes: railway.routes.iter().map(|route| statements(query, route)).collect(),
        }
    }
}

impl Patronage {
    fn of(query: Query<'_>, railway: &Railway) -> Self {
        let (mut loads, mut sections) = (vec![None; railway.tracks.len()], Vec::new());
        for pattern in &railway.patterns {
            let (own, count) = (query.loads(pattern.line), pattern.stops.len());
            // A line that has been edited has the loads of its old stops until a train next calls.
            for (from, &load) in own.iter().enumerate().filter(|_| own.len() == count) {
                let Some(start) = pattern.stops[from].0 else { continue };
                // Nobody gets on or off at a waypoint.
                for to in (from + 1..from + count).map(|to| to % count) {
                    for track in pattern.legs[to].iter().filter_map(|&it| railway.tracks.place(it))
                    {
                        loads[track as usize] = loads[track as usize].max(Some(load));
                    }
                    if let Some(end) = pattern.stops[to].0 {
                        let section = Section { route: pattern.route, ends: [start, end], load };
                        sections.extend((load.0 > 0 && start != end).then_some(section));
                        break;
                    }
                }
            }
        }
        sections.sort_by_key(|it| std::cmp::Reverse(it.load));
        let mut is_listed = vec![false; railway.routes.len()];
        sections.retain(|it| !std::mem::replace(&mut is_listed[it.route as usize], true));
        let stations = railway.stations.iter();
        let stations = stations.map(|it| (query.recent_tally(it.key), query.growth(it.key)));
        Self { tally: query.tally(), stations: stations.collect(), loads, sections }
    }
}

impl Readings {
    /// `last` is of the same railway and interest, and serves again if it is recent.
    pub(super) fn of(
        (world, railway): (&World, &Railway),
        interest: Interest,
        last: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let is_wanted = interest.wants_books || interest.wants_patronage;
        last.filter(|it| is_wanted && it.taken.elapsed() < REFRESH).cloned().unwrap_or_else(|| {
            Arc::new(Self {
                tick: world.tick(),
                taken: Instant::now(),
                books: interest.wants_books.then(|| Books::of(world.query(), railway)),
                patronage: interest.wants_patronage.then(|| Patronage::of(world.query(), railway)),
            })
        })
    }
}

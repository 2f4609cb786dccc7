//! What is counted, hour by hour, for the company and for each line and station.

use hashes::Table;
use serde::{Deserialize, Serialize};

use super::{LineBook, Passengers, Patronage, Ride, Standing, Tally, Treasury};
use crate::design::{Design, Line, Station, Stock};
use crate::duty::MadeCall;
use crate::key::Key;
use crate::limits;
use crate::units::{Money, Permille, Seconds};

pub(super) const HOUR: Seconds = Seconds(3600);

/// Everyone who has set out. The first is always the sum of the other three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Headcount {
    /// All who have set out.
    pub spawned: u64,
    /// Those who got there.
    pub delivered: u64,
    /// Those who found no way, or lost patience.
    pub gave_up: u64,
    /// Those who are waiting, walking or riding.
    pub travelling: u64,
}

/// Whose figures they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    /// The whole railway's.
    Company,
    /// A line's, with those of its runs.
    Line(Key<Line>),
    /// A station's.
    Station(Key<Station>),
}

/// What happened in one hour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    /// People who set out. A line has none.
    pub spawned: u64,
    /// People who reached their destination. A line has none.
    pub delivered: u64,
    /// People who gave up. A line has none.
    pub gave_up: u64,
    /// People who got on a train.
    pub boarded: u64,
    /// The seconds that they had waited, added up.
    pub seconds_waited: u64,
    /// The people aboard at each departure, added up.
    pub carried: u64,
    /// The capacity of each departure, added up.
    pub places: u64,
    /// Fares taken.
    pub fares: Money,
    /// The cost of running trains, and for the company that of upkeep too. A station has none.
    pub costs: Money,
}

impl std::ops::AddAssign for Figures {
    fn add_assign(&mut self, more: Self) {
        self.spawned = self.spawned.saturating_add(more.spawned);
        self.delivered = self.delivered.saturating_add(more.delivered);
        self.gave_up = self.gave_up.saturating_add(more.gave_up);
        self.boarded = self.boarded.saturating_add(more.boarded);
        self.seconds_waited = self.seconds_waited.saturating_add(more.seconds_waited);
        self.carried = self.carried.saturating_add(more.carried);
        self.places = self.places.saturating_add(more.places);
        self.fares += more.fares;
        self.costs += more.costs;
    }
}

/// The figures of the last hours that had any, each with its number from tick 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Hours {
    pub(crate) recent: Vec<(u32, Figures)>,
}

impl Hours {
    fn add(&mut self, now: Seconds, figures: Figures) {
        let hour = now.0 / HOUR.0;
        match self.recent.last_mut() {
            Some((last, sum)) if *last == hour => *sum += figures,
            _ => {
                self.recent.retain(|&(old, _)| old < hour && hour - old < limits::HOURS_KEPT);
                self.recent.push((hour, figures));
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) ever: Figures,
    pub(crate) hours: Hours,
    /// When the network last changed with anyone under way. Older plans are made again.
    pub(crate) changed: Seconds,
}

#[derive(Clone, Default)]
pub(super) struct Accounts {
    /// At most one, under key 0.
    pub(super) totals: Table<Totals>,
    pub(super) lines: Table<Hours>,
    pub(super) stations: Table<Hours>,
    /// These three too have at most one.
    pub(super) tally: Table<Tally>,
    pub(super) treasury: Table<Treasury>,
    pub(super) standing: Table<Standing>,
    pub(super) line_books: Table<LineBook>,
    pub(super) patronage: Table<Patronage>,
}

impl Accounts {
    pub(super) fn ever(&self) -> Figures {
        self.totals.get(0).map(|totals| totals.ever).unwrap_or_default()
    }

    pub(super) fn changed(&self) -> Seconds {
        self.totals.get(0).map(|totals| totals.changed).unwrap_or_default()
    }

    /// Enters figures for the company, and for a line and a station if they are given.
    pub(super) fn enter(
        &mut self,
        now: Seconds,
        line: Option<Key<Line>>,
        station: Option<Key<Station>>,
        figures: Figures,
    ) {
        if figures == Figures::default() {
            return;
        }
        let totals = self.totals.entry(0, Totals::default);
        totals.ever += figures;
        totals.hours.add(now, figures);
        if let Some(line) = line {
            let own = Figures { spawned: 0, delivered: 0, gave_up: 0, ..figures };
            self.lines.entry(line.raw(), Hours::default).add(now, own);
        }
        if let Some(station) = station {
            let own = Figures { costs: Money(0), ..figures };
            self.stations.entry(station.raw(), Hours::default).add(now, own);
        }
    }

    /// How full a ride's trains have lately been on the fullest part of it.
    pub(super) fn load_on(&self, ride: &Ride) -> Permille {
        let loads = self.line_books.get(ride.line.raw()).map_or(&[][..], |book| &book.loads);
        let [on, off] = ride.stops.map(usize::from);
        loads.iter().cycle().take(off).skip(on).copied().max().unwrap_or(Permille(0))
    }

    /// Has the last departure from one of a line's stops count for half of its load.
    fn note_load(&mut self, line: Key<Line>, [stop, stops]: [usize; 2], figures: &Figures) {
        let loads = &mut self.line_books.entry(line.raw(), LineBook::default).loads;
        if loads.len() != stops {
            *loads = vec![Permille(0); stops];
        }
        let load = (1000 * figures.carried / figures.places.max(1)).min(1000) as u16;
        loads[stop] = Permille(loads[stop].0.min(1000).midpoint(load));
    }
}

impl Passengers {
    pub(crate) fn headcount(&self) -> Headcount {
        let Figures { spawned, delivered, gave_up, .. } = self.books.ever();
        Headcount { spawned, delivered, gave_up, travelling: self.travelling() }
    }

    pub(crate) fn ever(&self) -> Figures {
        self.books.ever()
    }

    pub(crate) fn hours(&self, account: Account) -> &[(u32, Figures)] {
        let hours = match account {
            Account::Company => self.books.totals.get(0).map(|totals| &totals.hours),
            Account::Line(line) => self.books.lines.get(line.raw()),
            Account::Station(station) => self.books.stations.get(station.raw()),
        };
        hours.map_or(&[], |hours| &hours.recent)
    }

    pub(crate) fn loads(&self, line: Key<Line>) -> &[Permille] {
        self.books.line_books.get(line.raw()).map_or(&[], |book| &book.loads)
    }

    /// Enters a finished call: how full the train left, and the cost of the leg and the dwell.
    pub(crate) fn account_for(&mut self, call: &MadeCall, stock: &Stock, design: &Design) {
        let Some(line) = call.service.line_key(design) else { return };
        let stops = &design.lines[design.slot(line)].stops;
        let stop = &stops[usize::from(call.index)];
        let (station, carried) = (design.station_of(stop), self.aboard(call.train.raw()));
        let goes_on = carried > 0 || usize::from(call.index) + 1 < stops.len();
        let time = i64::from(stop.leg.0) + i64::from(stop.dwell.0);
        let costs =
            Money(design.prices().of_an_hour(stock).0.saturating_mul(time) / i64::from(HOUR.0));
        let mut figures = Figures { costs, ..Figures::default() };
        if station.is_some() && goes_on {
            (figures.carried, figures.places) = (carried, stock.capacity.0.into());
        }
        let now = call.departure.second();
        self.books.enter(now, Some(line), station, figures);
        self.books.post((design.company(), now), Some(line), |month| month.running += costs);
        if self.books.tally.get(0).is_some() {
            self.books.note_load(line, [call.index.into(), stops.len()], &figures);
        }
    }
}

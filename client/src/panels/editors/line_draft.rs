//! A line as it is being edited, and its estimate.

use sim_deterministic::design::{
    Design, Line, PassingTime, Piece, Platform, Station, Stock, Stop, StopAt,
};
use sim_deterministic::units::{Permille, Seconds};
use sim_deterministic::{Key, World, limits};
use timetabling::{Error, Placing, Visit};

use super::fields::Length;
use crate::railway::MapItem;

const USUAL_DWELL: Seconds = Seconds(30);

/// A stop and the leg that leaves it, which is the order in which a player picks them.
#[derive(Clone, PartialEq)]
pub(super) struct Row {
    pub(super) at: StopAt,
    pub(super) dwell: Length,
    pub(super) picks_up: bool,
    pub(super) sets_down: bool,
    stop_id: Option<String>,
    pub(super) via: Vec<Key<Piece>>,
    passing: Vec<PassingTime>,
    /// It is empty until it is typed or estimated.
    pub(super) leg: Length,
    /// Whether the leg is the estimator's, which then keeps it up to date.
    pub(super) is_estimated: bool,
}

impl Row {
    pub(super) fn at(at: StopAt) -> Self {
        let (dwell, leg) = (USUAL_DWELL.into(), Length::default());
        let (via, passing) = (Vec::new(), Vec::new());
        Self {
            at,
            dwell,
            picks_up: true,
            sets_down: true,
            stop_id: None,
            via,
            passing,
            leg,
            is_estimated: true,
        }
    }

    /// Takes an estimate's leg, and a longer dwell if the train needs that to reverse.
    pub(super) fn take(&mut self, Timing { leg, reversal }: Timing) {
        self.leg = leg.map(Length::from).unwrap_or_default();
        if self.dwell.value().is_ok_and(|dwell| dwell.unwrap_or_default() < reversal) {
            self.dwell = reversal.into();
        }
    }

    pub(super) fn station(&self, design: &Design) -> Option<Key<Station>> {
        let StopAt::Platforms(platforms) = &self.at else { return None };
        platforms.iter().find_map(|&key| Some(design.get(key)?.station))
    }

    pub(super) fn piece(&self, design: &Design) -> Option<Key<Piece>> {
        match &self.at {
            StopAt::Platforms(platforms) => Some(design.get(*platforms.first()?)?.piece()),
            StopAt::Waypoint(piece) => Some(*piece),
        }
    }
}

pub(super) fn platforms_of(
    station: Key<Station>,
    design: &Design,
) -> impl Iterator<Item = (Key<Platform>, &Platform)> {
    design.iter::<Platform>().filter(move |(_, platform)| platform.station == station)
}

/// The station that a click means, which may be on the track of one of its platforms.
pub(super) fn station_at(thing: MapItem, design: &Design) -> Option<Key<Station>> {
    match thing {
        MapItem::Station(station) => Some(station),
        MapItem::Piece(piece) => Some(platform_on(piece, design)?.1.station),
        _ => None,
    }
}

fn platform_on(piece: Key<Piece>, design: &Design) -> Option<(Key<Platform>, &Platform)> {
    design.iter::<Platform>().find(|(_, platform)| platform.pieces().any(|it| it == piece))
}

pub(super) struct Stops {
    pub(super) rows: Vec<Row>,
    /// The row that the next pick follows.
    pub(super) cursor: usize,
    /// Whether the player has chosen that row. Until then a new station goes where it fits.
    pub(super) is_pointed: bool,
}

impl Stops {
    pub(super) fn of(stops: &[Stop]) -> Self {
        let row = |(stop, next): (&Stop, &Stop)| Row {
            at: stop.at.clone(),
            dwell: stop.dwell.into(),
            picks_up: stop.picks_up,
            sets_down: stop.sets_down,
            stop_id: stop.stop_id.clone(),
            via: next.via.clone(),
            passing: next.passing.clone(),
            leg: next.leg.into(),
            is_estimated: false,
        };
        let rows = stops.iter().zip(stops.iter().cycle().skip(1)).map(row).collect();
        Self { rows, cursor: stops.len().saturating_sub(1), is_pointed: stops.len() < 2 }
    }

    /// The leg that leaves a row now leads somewhere else, so its time no longer holds.
    fn disturb(&mut self, place: usize) {
        let count = self.rows.len().max(1);
        if let Some(row) = self.rows.get_mut(place % count) {
            (row.leg, row.is_estimated) = (Length::default(), true);
            row.passing.clear();
        }
    }

    pub(super) fn insert(&mut self, row: Row) {
        self.disturb(self.cursor);
        self.cursor = (self.cursor + 1).min(self.rows.len());
        self.rows.insert(self.cursor, row);
    }

    pub(super) fn remove(&mut self, place: usize) {
        self.disturb(place + self.rows.len() - 1);
        self.rows.remove(place);
        self.cursor = self.cursor.saturating_sub(usize::from(self.cursor >= place));
    }

    /// Swaps a row with the one before it.
    pub(super) fn raise(&mut self, place: usize) {
        self.rows.swap(place - 1, place);
        (0..3).for_each(|back| self.disturb(place + self.rows.len() - back));
    }

    /// Calls again at every stop between the ends, in the other direction.
    pub(super) fn add_way_back(&mut self) {
        let between = self.rows.get(1..self.rows.len().saturating_sub(1)).unwrap_or_default();
        let back = |row: &Row| Row { dwell: row.dwell.clone(), ..Row::at(row.at.clone()) };
        let rows: Vec<_> = between.iter().rev().map(back).collect();
        self.cursor = self.rows.len().saturating_sub(1);
        rows.into_iter().for_each(|row| self.insert(row));
    }

    /// A station or one of its platforms becomes a stop, and other track a waypoint.
    pub(super) fn pick(&mut self, thing: MapItem, design: &Design) {
        let (station, first) = match thing {
            MapItem::Station(station) => (station, None),
            MapItem::Piece(piece) => {
                match (platform_on(piece, design), self.rows.get_mut(self.cursor)) {
                    (Some((key, platform)), _) => (platform.station, Some(key)),
                    (None, Some(row)) if row.via.last() != Some(&piece) => {
                        row.via.push(piece);
                        return self.disturb(self.cursor);
                    }
                    _ => return,
                }
            }
            _ => return,
        };
        let others = platforms_of(station, design).map(|it| it.0).filter(|&it| Some(it) != first);
        let choice = first.into_iter().chain(others).take(*limits::PLATFORM_CHOICE.end());
        let row = Row::at(StopAt::Platforms(choice.collect()));
        let is_repeated = self.rows.get(self.cursor).is_some_and(|last| last.at == row.at);
        if !is_repeated && row.piece(design).is_some() && self.fit(&row, design).is_none() {
            self.insert(row);
        }
    }

    /// Calls at a new station where it fits, in both directions, unless the player has said where.
    fn fit(&mut self, new: &Row, design: &Design) -> Option<()> {
        let mut course: Vec<_> = self.rows.iter().map(|row| row.station(design)).collect();
        let goes_round = course.first() != course.last();
        course.extend(course.first().copied().filter(|_| goes_round));
        let station =
            new.station(design).filter(|it| !self.is_pointed && !course.contains(&Some(*it)))?;
        let mut visits = Placing::of(station, &[&course], design)?.visits(&course);
        visits.extend((!goes_round).then_some(visits[0]));
        let row = |&[visit, next]: &[Visit; 2]| match (visit, next) {
            (Visit::Old(place), Visit::Old(_)) => self.rows[place].clone(),
            (Visit::Old(place), Visit::New) => {
                let own = &self.rows[place % self.rows.len()];
                Row { dwell: own.dwell.clone(), ..Row::at(own.at.clone()) }
            }
            (Visit::New, _) => new.clone(),
        };
        self.rows = visits.array_windows().map(row).collect();
        self.cursor = self.rows.len() - 1;
        Some(())
    }

    /// The line's stops, with whatever `time` makes of each row's dwell and leg.
    fn with<E>(&self, time: impl Fn(usize, &Length) -> Result<Seconds, E>) -> Result<Vec<Stop>, E> {
        let stop = |(place, row): (usize, &Row)| {
            let before = (place + self.rows.len() - 1) % self.rows.len();
            let Row { via, passing, leg, .. } = &self.rows[before];
            let (leg, dwell) = (time(before, leg)?, time(place, &row.dwell)?);
            let (via, passing) = (via.clone(), passing.clone());
            let Row { picks_up, sets_down, .. } = *row;
            Ok(Stop {
                via,
                passing,
                leg,
                at: row.at.clone(),
                dwell,
                picks_up,
                sets_down,
                stop_id: row.stop_id.clone(),
            })
        };
        self.rows.iter().enumerate().map(stop).collect()
    }

    /// Where the line goes, with no times.
    pub(super) fn course(&self) -> Vec<Stop> {
        let Ok(stops) = self.with(|_, _| Ok::<_, std::convert::Infallible>(Seconds(0)));
        stops.into_iter().map(|stop| Stop { passing: Vec::new(), ..stop }).collect()
    }

    pub(super) fn timed(&self) -> Result<Vec<Stop>, String> {
        self.with(|place, length| {
            let seconds = length.value().map_err(|why| format!("at stop {}, {why}", place + 1));
            Ok(seconds?.unwrap_or_default())
        })
    }
}

/// What an estimate gives for one stop.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// The time of the leg that leaves it, if track leads on.
    pub(super) leg: Option<Seconds>,
    reversal: Seconds,
}

/// All that an estimate depends on, but for the world.
#[derive(Clone, PartialEq)]
pub(super) struct Question {
    pub(super) course: Vec<Stop>,
    pub(super) stock: Stock,
    pub(super) margin: Permille,
}

impl Question {
    pub(super) fn answer(self, world: &World) -> Result<Vec<Timing>, String> {
        let mut line = Line::new(String::new(), self.course);
        let estimate =
            timetabling::estimate(&line, &self.stock, world).map_err(|why| match why {
                Error::Refused(_) => {
                    "a platform or a waypoint of the line has been deleted".to_owned()
                }
                other => other.to_string(),
            })?;
        estimate.fill(&mut line, self.margin);
        let legs = line.stops.iter().zip(&estimate.legs).map(|(stop, leg)| leg.and(Some(stop.leg)));
        let mut legs: Vec<_> = legs.collect();
        legs.rotate_left(1);
        let timing = |(leg, reversal)| Timing { leg, reversal };
        Ok(legs.into_iter().zip(estimate.reversals).map(timing).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_comes_out_of_the_editor_as_it_went_in() {
        let world = generators::demo().unwrap().world;
        assert!(world.design().iter::<Line>().count() > 2);
        for (_, line) in world.design().iter::<Line>() {
            assert_eq!(Stops::of(&line.stops).timed().unwrap(), line.stops);
        }
    }

    #[test]
    fn the_way_back_calls_at_the_stops_between_the_ends() {
        let world = generators::demo().unwrap().world;
        let (design, mut stops) = (world.design(), Stops::of(&[]));
        let stations: Vec<_> = design.iter::<Station>().map(|(key, _)| key).collect();
        for place in [0, 1, 1, 2, 3] {
            stops.pick(MapItem::Station(stations[place]), design);
        }
        stops.add_way_back();
        let called: Vec<_> = stops.rows.iter().map(|row| row.station(design).unwrap()).collect();
        assert_eq!(called, [0, 1, 2, 3, 2, 1].map(|place| stations[place]));
    }
}

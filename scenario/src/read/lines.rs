//! Lines, the leg times that they leave out, and runs.

use std::collections::BTreeSet;

use sim_deterministic::design::{
    Call, Line, PassingTime, Piece, Platform, Record, Run, Station, Stock, Stop, StopAt, Work,
};
use sim_deterministic::units::{Permille, Seconds};
use sim_deterministic::{Command, Key};

use super::trains::Fleet;
use super::{Heading, PLAN_KEYS, Reader, name, unknown};
use crate::clock::seconds;
use crate::quantities::{share, whole};
use crate::value::{Fields, Value};
use authoring::quoting::quoted;

const KEYS: [&str; 9] =
    ["stops", "service", "priority", "dwell", "margin", "stock", "colour", "name", "key"];
const DWELL: Seconds = Seconds(30);
const MARGIN: Permille = Permille(70);

/// A line that may leave leg times to the estimator, and its fleet to be worked out.
pub(super) struct Unfinished<'a> {
    place: Value<'a>,
    line: Key<Line>,
    /// Whether each stop's leg is left out.
    is_open: Vec<bool>,
    stock: Option<Key<Stock>>,
    margin: Permille,
    service: Option<Fields<'a>>,
}

fn colour(value: Value<'_>) -> Option<[u8; 3]> {
    value.parsed(|text| {
        let is_hex =
            |hex: &&str| hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
        let number =
            text.strip_prefix('#').filter(is_hex).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let [_, red, green, blue] = number.ok_or("write it as in \"#d03020\"")?.to_be_bytes();
        Ok::<_, &str>([red, green, blue])
    })
}

impl Reader {
    /// One platform, or all those of a station in the order of their names.
    pub(super) fn platforms(&self, value: Value<'_>) -> Option<Vec<Key<Platform>>> {
        let id = value.text()?;
        let Some(station) = self.mentioned::<Station>(id) else {
            let known = self.known::<Station>().chain(self.known::<Platform>());
            let platform =
                self.mentioned(id).unwrap_or_else(|| unknown(value, "station or platform", known));
            return platform.map(|platform| vec![platform]);
        };
        let (station, all) = (station?, self.design().iter::<Platform>());
        let mut platforms: Vec<_> =
            all.filter(|(_, platform)| platform.station == station).collect();
        // Shorter names come first, so that 2 is before 10.
        platforms.sort_by_key(|&(_, platform)| (platform.name.len(), &platform.name));
        if platforms.is_empty() {
            return value.refuse(format!("station {} has no platforms", quoted(id)));
        }
        Some(platforms.into_iter().map(|(key, _)| key).collect())
    }

    fn via(&self, fields: &Fields<'_>) -> Option<Vec<Key<Piece>>> {
        fields.or("via", Vec::new(), |via| via.list(|piece| self.piece(piece)))
    }

    fn passing(&self, fields: &Fields<'_>) -> Option<Vec<PassingTime>> {
        let passing = |value: Value<'_>| {
            let fields = value.fields(&["piece", "time"])?;
            let (piece, time) =
                (fields.need("piece", |it| self.piece(it)), fields.need("time", seconds));
            Some(PassingTime { piece: piece?, time: time? })
        };
        fields.or("pass", Vec::new(), |times| times.list(passing))
    }

    /// A stop, and whether its leg time is left out.
    fn stop(&self, value: Value<'_>, dwell: Seconds) -> Option<(Stop, bool)> {
        let fields = value.fields_or_first(&[
            "at", "hold", "via", "leg", "dwell", "pass", "pick_up", "set_down", "stop_id",
        ])?;
        let stop_id = fields.maybe("stop_id", Value::string);
        let passing = self.passing(&fields);
        let [picks_up, sets_down] =
            ["pick_up", "set_down"].map(|key| fields.or(key, true, Value::flag));
        let (via, leg) = (self.via(&fields), fields.maybe("leg", seconds));
        let dwell = fields.or("dwell", dwell, seconds);
        let at = match fields.one_of(&["at", "hold"])? {
            ("at", choice) => StopAt::Platforms(choice.list(|each| self.platforms(each))?.concat()),
            (_, piece) => StopAt::Waypoint(self.piece(piece)?),
        };
        Some((
            Stop {
                via: via?,
                leg: leg?.unwrap_or_default(),
                at,
                dwell: dwell?,
                passing: passing?,
                picks_up: picks_up?,
                sets_down: sets_down?,
                stop_id: stop_id?,
            },
            leg?.is_none(),
        ))
    }

    pub(super) fn lines<'a>(&mut self, tables: &Fields<'a>) -> Vec<Unfinished<'a>> {
        let entries = tables.entries("lines").into_iter();
        entries.filter_map(|entry| self.line(&entry.fields_or_first(&KEYS)?)).collect()
    }

    fn line<'a>(&mut self, fields: &Fields<'a>) -> Option<Unfinished<'a>> {
        let (name, colour) = (name(fields), fields.maybe("colour", colour));
        let (stock, margin) = (
            fields.maybe("stock", |id| self.stock(id)),
            fields.or("margin", MARGIN, |it| share(it, "6553.5%")),
        );
        let dwell = fields.or("dwell", DWELL, seconds).unwrap_or(DWELL);
        let stops = fields.need("stops", |stops| stops.list(|stop| self.stop(stop, dwell)));
        let (stops, is_open) = stops.map(|stops| stops.into_iter().unzip()).unzip();
        let priority = fields.or("priority", 0, |it| whole(it, i8::MIN..=i8::MAX));
        let service =
            fields.maybe("service", |it| it.fields(&[&PLAN_KEYS[..], &["rostered"]].concat()));
        let plan = service
            .as_ref()
            .and_then(|it| it.as_ref().map_or(Some(None), |it| self.plan(it).map(Some)));
        let line = (name.zip(colour).zip(stops.zip(priority)).zip(plan)).map(
            |(((name, colour), (stops, priority)), plan)| Line {
                name,
                colour,
                stops,
                priority,
                plan,
            },
        );
        let line = self.add(Heading::of(fields.whole, Some(fields)), line)?;
        Some(Unfinished {
            place: fields.whole,
            line,
            is_open: is_open?,
            stock: stock?,
            margin: margin?,
            service: service?,
        })
    }

    /// Rosters a line's service plan, unless the trains' schedules are given as they are to be.
    pub(super) fn serve(&mut self, line: &Unfinished<'_>) -> Option<()> {
        let fields = line.service.as_ref()?;
        (!fields.or("rostered", false, Value::flag)?).then_some(())?;
        self.roster(line.line, line.stock, fields)
    }

    /// Fills in each open leg with the time that the slowest stock on the line needs for it.
    pub(super) fn time(&mut self, line: &Unfinished<'_>, fleets: &[Fleet<'_>]) -> Option<()> {
        let &Unfinished { place, line: key, ref is_open, stock, margin, .. } = line;
        is_open.contains(&true).then_some(())?;
        let is_on_line = |work: Work| work.line(self.design()) == Some(key);
        let trains = fleets.iter().filter_map(|fleet| fleet.train.as_ref());
        let working =
            trains.filter(|train| train.schedule.iter().any(|slot| is_on_line(slot.work)));
        let stocks: BTreeSet<_> = stock
            .map_or_else(|| working.map(|train| train.stock).collect(), |stock| [stock].into());
        let id = quoted(place.key);
        let are_trains_read = fleets.iter().all(|fleet| fleet.train.is_some())
            && !self.unread.contains("trains")
            && !self.unread.contains("fleets");
        if stocks.is_empty() && are_trains_read {
            return place.refuse(format!(
                "no train here works line {id}, so it needs a stock or every leg time"
            ));
        }
        let untimed = self.design().get(key)?;
        let (mut line, mut lacking) = (untimed.clone(), vec![Seconds(0); is_open.len()]);
        for stock in stocks {
            let estimate = self.world.query().estimate(key, stock).map_err(|error| {
                let why = self.names.in_words(&error.to_string());
                place.report(format!("the legs of line {id} cannot be timed: {why}"));
            });
            let (estimate, mut timed) = (estimate.ok()?, untimed.clone());
            estimate.fill(&mut timed, margin);
            lacking
                .iter_mut()
                .zip(estimate.dwell_lacking(untimed))
                .for_each(|(most, it)| *most = it.max(*most));
            for ((stop, timed), _) in
                line.stops.iter_mut().zip(timed.stops).zip(is_open).filter(|(_, open)| **open)
            {
                stop.leg = stop.leg.max(timed.leg);
            }
        }
        // A stop before an estimated leg gets time to reverse in, as far as the fleet has it to spare.
        let round = fleets.iter().filter_map(|fleet| fleet.round(key)).min();
        let mut spare = round.map_or(u32::MAX, |round| round.0.saturating_sub(line.cycle().0));
        let before_open = line.stops.iter_mut().zip(lacking).zip(is_open.iter().cycle().skip(1));
        for ((stop, lacking), _) in before_open.filter(|(_, is_open)| **is_open) {
            let more = lacking.0.min(spare);
            (stop.dwell, spare) = (stop.dwell + Seconds(more), spare - more);
        }
        self.apply(&Command::Replace(vec![line.keyed(key)]), place)
    }

    fn call(&self, value: Value<'_>) -> Option<Call> {
        let fields = value.fields_or_first(&["depart", "arrive", "platform", "via", "pass"])?;
        let passing = self.passing(&fields);
        let (via, platform) =
            (self.via(&fields), fields.maybe("platform", |platform| self.find(platform)));
        let [arrival, departure] = ["arrive", "depart"].map(|key| fields.maybe(key, seconds));
        let (arrival, departure) = (arrival?, departure?);
        let either =
            arrival.or(departure).or_else(|| value.refuse("a call needs arrive or depart"))?;
        Some(Call {
            via: via?,
            platform: platform?,
            arrival: either,
            departure: departure.unwrap_or(either),
            passing: passing?,
        })
    }

    pub(super) fn run(&self, fields: &Fields<'_>) -> Option<Run> {
        let (name, line) = (name(fields), fields.need("line", |line| self.find(line)));
        let calls = fields.need("calls", |calls| calls.list(|call| self.call(call)));
        let number = fields.maybe("number", Value::string);
        Some(Run { name: name?, number: number?, line: line?, calls: calls? })
    }
}

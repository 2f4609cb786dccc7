//! From tables to objects, each added to a world as it is read so that every refusal has a line.
//!
//! There is one module for each group of tables. A table is read after those that it may name.

mod associations;
mod business;
mod company;
mod expectations;
mod goal;
mod lines;
mod places;
mod platforms;
mod service;
mod signalling;
mod signals;
mod stock;
mod survey;
mod track;
mod trains;

use std::collections::BTreeSet;
use std::path::Path;

use sim_deterministic::design::{Design, DirectedTrack, Node, ObjectId, Piece};
use sim_deterministic::{Author, Command, Key, Position, Refusal, World};

pub(super) use self::company::Settings;
pub(super) use self::service::PLAN_KEYS;
pub use self::signalling::signalling_system;
use super::clock::Calendar;
use super::names::{Named, Names, implied_name};
use super::source::{Source, TextError};
use super::value::{Fields, Value};
use crate::expectation::Expectations;
use authoring::quoting::quoted;

/// The tables that hold objects.
pub(super) const TABLES: [&str; 14] = [
    "nodes",
    "track",
    "pieces",
    "signals",
    "stations",
    "walks",
    "depots",
    "stock",
    "lines",
    "runs",
    "trains",
    "fleets",
    "transfers",
    "couplings",
];

/// Reads a scenario as a world at tick 0.
pub fn read_scenario(path: &Path) -> Result<World, TextError> {
    read_scenario_with_expectations(path).map(|(world, _)| world)
}

/// Reads a scenario as a world at tick 0, and what is expected of it.
pub fn read_scenario_with_expectations(
    path: &Path,
) -> Result<(World, Vec<Expectations>), TextError> {
    world_of(&Source::load(path)?)
}

pub(super) fn world_of(source: &Source) -> Result<(World, Vec<Expectations>), TextError> {
    source.read(|root| {
        let tables =
            root.fields(&[&["company", "layout", "expect", "goal"], &TABLES[..]].concat())?;
        let mut reader = Reader::new(World::default(), None);
        reader.company(&tables);
        reader.layout(&tables);
        reader.build(&tables);
        reader.goal(&tables);
        let expectations = reader.expectations(&tables)?;
        Some((reader.world, expectations))
    })
}

/// Reads a file that holds only expectations, for a world that cannot hold its own.
pub fn read_expectations(path: &Path, world: &World) -> Result<Vec<Expectations>, TextError> {
    Source::load(path)?.read(|root| {
        // As in a script, an object answers to its name, its key or the identifier that gave it.
        let reader = Reader::new(world.clone(), Some((Author::SCENARIO, 0)));
        reader.expectations(&root.fields(&["expect"])?)
    })
}

/// Whether a TOML file is meant as a scenario, and is not a script or another program's.
/// One that cannot be read counts, so that its fault is heard of.
pub fn is_scenario(path: &Path) -> bool {
    Contents::of(path).is_none_or(|contents| contents == Contents::Scenario)
}

/// What a text file of any name is meant as, by the tables that can be made out in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// A railway, with or without expectations.
    Scenario,
    /// Expectations alone.
    Expectations,
    /// Commands.
    Script,
    /// None of those.
    Other,
}

impl Contents {
    /// There is none for a file that cannot be read as text.
    pub fn of(path: &Path) -> Option<Self> {
        let tables = Source::load(path).ok()?.tables();
        let has = |wanted: &str| tables.iter().any(|table| table == wanted);
        Some(if ["nodes", "track", "trains", "fleets"].into_iter().any(has) {
            Self::Scenario
        } else if has("expect") {
            Self::Expectations
        } else if has("command") {
            Self::Script
        } else {
            Self::Other
        })
    }
}

pub(super) struct Reader {
    pub(super) world: World,
    pub(super) names: Names,
    /// The author and last counter of a script's keys. A scenario derives its keys.
    pub(super) counted: Option<(Author, u64)>,
    /// What has been added, in order.
    pub(super) added: Vec<ObjectId>,
    /// Where `x` and `y` count from.
    origin: Position,
    /// Nodes at which a piece had a problem, and may therefore be missing.
    doubtful: BTreeSet<String>,
    /// Tables that could not be read, so that any name might have been in them.
    unread: BTreeSet<&'static str>,
}

/// An object's identifier, and where it is written.
#[derive(Clone, Copy)]
struct Heading<'a> {
    id: &'a str,
    place: Value<'a>,
    /// The key that it asks for.
    key: Option<Value<'a>>,
}

impl<'a> Heading<'a> {
    fn of(entry: Value<'a>, fields: Option<&Fields<'a>>) -> Self {
        Self { id: entry.key, place: entry, key: fields.and_then(|fields| fields.get("key")) }
    }
}

fn name(fields: &Fields<'_>) -> Option<String> {
    fields.or("name", implied_name(fields.whole.key).to_owned(), Value::string)
}

impl Reader {
    pub(super) fn new(world: World, counted: Option<(Author, u64)>) -> Self {
        let (names, origin) = (Names::of(world.design()), Position { latitude: 0, longitude: 0 });
        Self {
            world,
            names,
            counted,
            added: Vec::new(),
            origin,
            doubtful: BTreeSet::new(),
            unread: BTreeSet::new(),
        }
    }

    pub(super) fn design(&self) -> &Design {
        self.world.design()
    }

    pub(super) fn calendar(&self) -> Calendar {
        Calendar { first_weekday: self.design().company().first_weekday }
    }

    /// Adds the objects of every table, each kind before those that refer to it.
    pub(super) fn build(&mut self, tables: &Fields<'_>) {
        let problems = tables.whole.source.problems();
        let is_unread = |table: &&str| tables.get(table).is_some_and(|table| !table.is_table());
        self.unread.extend(TABLES.into_iter().filter(is_unread));
        let tracks = self.track(tables);
        self.signals(tables, &tracks);
        self.places(tables);
        let is_track_whole = tables.whole.source.problems() == problems;
        self.each(tables, &stock::KEYS, |reader, fields| {
            stock::read(fields, reader.design().company())
        });
        let lines = self.lines(tables);
        self.each(tables, &["line", "calls", "number", "name", "key"], Self::run);
        let fleets = self.fleets(tables);
        // An estimate over track with a part missing would only repeat that problem.
        if is_track_whole {
            lines.iter().for_each(|line| _ = self.time(line, &fleets));
        }
        fleets.into_iter().for_each(|fleet| _ = self.deliver(fleet));
        if tables.whole.source.problems() == problems {
            lines.iter().for_each(|line| _ = self.serve(line));
        }
        self.associations(tables);
    }

    /// Adds an object for each entry of one table.
    fn each<'a, T: Named>(
        &mut self,
        tables: &Fields<'a>,
        keys: &[&'a str],
        read: impl Fn(&Self, &Fields<'a>) -> Option<T>,
    ) {
        for entry in tables.entries(T::TABLE) {
            let fields = entry.fields_or_first(keys);
            let record = fields.as_ref().and_then(|fields| read(self, fields));
            self.add(Heading::of(entry, fields.as_ref()), record);
        }
    }

    /// Adds an object, or if it could not be read only makes its identifier known.
    fn add<T: Named>(&mut self, heading: Heading<'_>, record: Option<T>) -> Option<Key<T>> {
        let (Heading { id, place, .. }, kind) = (heading, T::KIND.name());
        if self.look_up::<T>(id).is_some() {
            return place.refuse(format!("there is already a {kind} {}", quoted(id)));
        }
        T::directory_mut(&mut self.names).keys.insert(id.to_owned(), None);
        let key = match (heading.key, &mut self.counted) {
            (None, None) => Key::derived(id),
            (Some(key), None) => key.parsed(str::parse)?,
            (None, Some((author, counter))) => {
                *counter += 1;
                Key::counted(*author, *counter)
            }
            (Some(key), Some(_)) => return key.refuse("a script cannot choose keys"),
        };
        if self.design().get(key).is_some() {
            let other = quoted(self.names.id(key));
            return place.refuse(format!("{kind} {} has the key of {kind} {other}", quoted(id)));
        }
        T::directory_mut(&mut self.names).ids.insert(key, id.to_owned());
        let added = self.world.rebuild(vec![record?.keyed(key)]);
        self.accepted(added, place)?;
        T::directory_mut(&mut self.names).enter(id, key);
        self.added.push(key.into());
        Some(key)
    }

    pub(super) fn accepted(&self, result: Result<(), Refusal>, place: Value<'_>) -> Option<()> {
        result.map_err(|refusal| place.report(self.names.explain(&refusal))).ok()
    }

    fn apply(&mut self, command: &Command, place: Value<'_>) -> Option<()> {
        let result = self.world.apply(Author::SCENARIO, command);
        self.accepted(result, place)
    }

    /// Whether an identifier is known, and then its key unless its object had a problem.
    fn look_up<T: Named>(&self, id: &str) -> Option<Option<Key<T>>> {
        let exists = |key: &Key<T>| self.design().get(*key).is_some();
        let listed = T::directory(&self.names).keys.get(id).copied();
        listed.filter(|key| key.as_ref().is_none_or(exists)).or_else(|| {
            // A world keeps no identifiers, but the keys that came from them still answer to them.
            self.counted?;
            [Some(Key::derived(id)), id.parse().ok()].into_iter().flatten().find(exists).map(Some)
        })
    }

    /// As [`Self::look_up`], but a name that may be in an unread table counts as known.
    fn mentioned<T: Named>(&self, id: &str) -> Option<Option<Key<T>>> {
        self.look_up(id).or(self.unread.contains(T::TABLE).then_some(None))
    }

    fn known<T: Named>(&self) -> impl Iterator<Item = &str> {
        let ids = T::directory(&self.names).keys.keys().map(String::as_str);
        ids.filter(|id| self.look_up::<T>(id).is_some())
    }

    /// The object that a value names.
    pub(super) fn find<T: Named>(&self, value: Value<'_>) -> Option<Key<T>> {
        let id = value.text()?;
        self.mentioned(id).unwrap_or_else(|| unknown(value, T::KIND.name(), self.known::<T>()))
    }

    /// The way from the first of two nodes to the second.
    fn way_between(&self, ends: [Value<'_>; 2]) -> Option<DirectedTrack> {
        let [from, to] = ends.map(|end| self.find::<Node>(end));
        let nodes = [from?, to?];
        let [from, to] = nodes.map(|node| self.names.id(node));
        let between = || format!("between {} and {}", quoted(from), quoted(to));
        match self.names.ways(nodes, self.design())[..] {
            [way] => Some(way),
            [] if self.unread.contains(Piece::TABLE) => None,
            [] if self.doubtful.contains(from) || self.doubtful.contains(to) => None,
            [] => {
                let ids = self.names.nodes.ids.iter();
                let neighbours = ids.filter(|&(&node, _)| {
                    !self.names.ways([nodes[0], node], self.design()).is_empty()
                });
                let advice = ends[1].source.advice(to, neighbours.map(|(_, id)| id.as_str()));
                ends[1].refuse(format!("there is no piece {}{advice}", between()))
            }
            _ => ends[1].refuse(format!("several pieces lie {}; use the name of one", between())),
        }
    }

    /// A piece by its identifier, or by its two nodes and then in their direction.
    fn way(&self, value: Value<'_>) -> Option<DirectedTrack> {
        match value.is_list() {
            true => self.way_between(value.pair("two nodes, or the name of a piece")?),
            false => self.find(value).map(DirectedTrack::forward),
        }
    }

    pub(super) fn piece(&self, value: Value<'_>) -> Option<Key<Piece>> {
        self.way(value).map(|way| way.piece)
    }
}

fn unknown<'a, T>(value: Value<'_>, kind: &str, known: impl Iterator<Item = &'a str>) -> Option<T> {
    let id = value.text()?;
    value.refuse(format!("there is no {kind} {}{}", quoted(id), value.source.advice(id, known)))
}

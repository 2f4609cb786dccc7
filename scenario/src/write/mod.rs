//! From a design to a scenario that reads back as the same design.
//!
//! `company`, `track`, `timetable` and `associations` write the tables, under the identifiers that
//! `crate::names` gives. Each takes its record apart whole, so a new field does not compile until it is written.

mod associations;
mod company;
mod timetable;
mod track;

use std::fmt::Display;
use std::io::{self, Write};

use sim_deterministic::Key;
use sim_deterministic::design::{Company, Design, Kind};
use sim_deterministic::escape::{printable, with_unicode_escapes};
use sim_deterministic::units::Seconds;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::clock::{self, Calendar};
use super::names::{Named, Names, implied_name};
use super::quantities::decimal;
use super::source::MOST_BYTES;

/// A list that would be longer than this takes a line for each item.
const WIDTH: usize = 80;

/// Writes a design as a scenario. One too large to be read back is refused.
pub fn write_scenario(design: &Design, out: &mut dyn Write) -> io::Result<()> {
    let calendar = Calendar { first_weekday: design.company().first_weekday };
    let mut writer = Writer { design, names: Names::of(design), calendar, text: String::new() };
    Kind::ALL.iter().for_each(|&kind| writer.kind(kind));
    if writer.text.len() as u64 > MOST_BYTES {
        let limit = MOST_BYTES >> 20;
        return Err(io::Error::other(format!(
            "a text file holds at most {limit} MiB; use a .ilk save"
        )));
    }
    out.write_all(writer.text.trim_start().as_bytes())
}

struct Writer<'a> {
    design: &'a Design,
    names: Names,
    calendar: Calendar,
    text: String,
}

/// Keys, and their values as TOML.
#[derive(Default)]
struct Table(Vec<String>);

fn string(text: impl AsRef<str>) -> String {
    with_unicode_escapes(&TomlStringBuilder::new(text.as_ref()).as_basic().to_toml_value())
}

fn time(time: Seconds) -> String {
    string(clock::show_seconds(time))
}

/// A key, which is in quotes only if it needs them.
fn toml_key(id: &str) -> String {
    if printable(id) == id { id.to_toml_key() } else { string(id) }
}

/// A quantity that the design holds in thousandths of `unit`.
fn thousandths(steps: impl Into<i64>, unit: &str) -> String {
    format!("\"{} {unit}\"", decimal(steps, 3))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

fn long_list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if items.iter().map(|item| item.len() + 2).sum::<usize>() <= WIDTH {
        return list(items);
    }
    format!("[\n  {},\n]", items.join(",\n  "))
}

impl Table {
    fn with(mut self, key: &str, value: impl Display) -> Self {
        self.0.push(format!("{key} = {value}"));
        self
    }

    fn with_some(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |table, value| table.with(key, value))
    }

    fn inline(&self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    fn section(&self, heading: &str) -> String {
        format!("\n[{heading}]\n{}\n", self.0.join("\n"))
    }
}

impl Writer<'_> {
    fn kind(&mut self, kind: Kind) {
        match kind {
            Kind::Company if self.design.count(kind) == 0 => {
                let ideal = track::signalling(Company::IDEAL.signalling);
                self.text += &Table::default().with("signalling", ideal).section("company");
            }
            Kind::Company => self.company(self.design.company()),
            Kind::Node => self.rows(|_, _, node| track::node(node)),
            Kind::Piece => self.rows(|writer, _, piece| writer.piece(piece)),
            Kind::Signal => self.signals(),
            Kind::Station => self.stations(),
            // They are written with their stations.
            Kind::Platform => {}
            Kind::Walk => self.rows(|writer, _, walk| writer.walk(walk)),
            Kind::Depot => self.sections(|writer, _, depot| writer.depot(depot)),
            Kind::Stock => self.sections(|_, _, stock| timetable::stock(stock)),
            Kind::Line => self.sections(|writer, _, line| writer.line(line)),
            Kind::Run => self.sections(|writer, _, run| writer.run(run)),
            Kind::Train => self.sections(|writer, _, train| writer.train(train)),
            Kind::Transfer => self.rows(|writer, _, transfer| writer.transfer(transfer)),
            Kind::Coupling => self.rows(|writer, _, coupling| writer.coupling(coupling)),
        }
    }

    fn id<T: Named>(&self, key: Key<T>) -> String {
        string(self.names.id(key))
    }

    /// Adds the name and the key, where the identifier does not imply them. A platform stands
    /// under only the last part of its identifier, which is `own_id`.
    fn identified<T: Named>(
        &self,
        table: Table,
        (key, record): (Key<T>, &T),
        own_id: &str,
    ) -> Table {
        let (name, is_derived) = (record.name(), key == Key::derived(self.names.id(key)));
        table
            .with_some("name", (name != implied_name(own_id)).then(|| string(name)))
            .with_some("key", (!is_derived).then(|| string(key.to_string())))
    }

    /// Every object of one kind as a key and a table, with numbered identifiers in their order.
    fn tables<T: Named>(
        &self,
        fields: impl Fn(&Self, Key<T>, &T) -> Table,
    ) -> Vec<(String, Table)> {
        let mut all: Vec<_> =
            self.design.iter::<T>().map(|object| (self.names.id(object.0), object)).collect();
        all.sort_by_key(|&(id, _)| {
            (id.trim_end_matches(|letter: char| letter.is_ascii_digit()), id.len(), id)
        });
        let table = |(id, (key, record)): (&str, _)| {
            (toml_key(id), self.identified(fields(self, key, record), (key, record), id))
        };
        all.into_iter().map(table).collect()
    }

    /// Writes the objects of one kind with a line for each.
    fn rows<T: Named>(&mut self, fields: impl Fn(&Self, Key<T>, &T) -> Table) {
        let rows = self
            .tables(fields)
            .into_iter()
            .fold(Table::default(), |rows, (id, table)| rows.with(&id, table.inline()));
        if !rows.0.is_empty() {
            self.text += &rows.section(T::TABLE);
        }
    }

    /// Writes the objects of one kind with a section for each.
    fn sections<T: Named>(&mut self, fields: impl Fn(&Self, Key<T>, &T) -> Table) {
        for (id, table) in self.tables(fields) {
            self.text += &table.section(&format!("{}.{id}", T::TABLE));
        }
    }
}

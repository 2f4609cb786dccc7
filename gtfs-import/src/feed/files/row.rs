//! One row of a table, read by column name.

use csv::StringRecord;
use serde::de::DeserializeOwned;

use super::Table;
use super::records::Record;
use crate::feed::FeedError;
use authoring::quoting::{all_quoted, quoted};

/// The names of a table's columns.
pub(super) struct Header<'a> {
    table: &'a Table,
    names: Vec<String>,
    required: StringRecord,
}

impl<'a> Header<'a> {
    pub(super) fn new(table: &'a Table, first_line: Option<&Record>) -> Self {
        let names = first_line.into_iter().flat_map(|record| record.values_from(0));
        Self {
            table,
            names: names.map(str::to_lowercase).collect(),
            required: table.columns.iter().collect(),
        }
    }

    pub(super) fn width(&self) -> usize {
        self.names.len()
    }

    /// Makes sure that each required column is there exactly once.
    pub(super) fn check(&self) -> Result<(), FeedError> {
        let table = self.table.name;
        for &column in self.table.columns {
            match self.names.iter().filter(|name| *name == column).count() {
                0 => {
                    let found = all_quoted(&self.names);
                    return Err(FeedError::MissingColumn { table, column, found });
                }
                1 => {}
                _ => return Err(FeedError::RepeatedColumn { table, column }),
            }
        }
        Ok(())
    }

    /// Tables joined end to end have their header again in the middle.
    pub(super) fn is_repeated_by(&self, record: &Record) -> bool {
        let mut names = self.names.iter().enumerate();
        names.all(|(index, name)| record.get(index).eq_ignore_ascii_case(name))
    }
}

pub(in crate::feed) struct Row<'a> {
    header: &'a Header<'a>,
    record: &'a Record,
}

impl<'a> Row<'a> {
    pub(super) fn new(header: &'a Header<'a>, record: &'a Record) -> Self {
        Self { header, record }
    }

    /// The value in a column, which is blank when the table lacks the column.
    pub(in crate::feed) fn text(&self, column: &str) -> &'a str {
        let index = self.header.names.iter().position(|name| name == column);
        index.map_or("", |index| self.record.get(index))
    }

    /// The value in a column, unless it is blank.
    pub(in crate::feed) fn optional(&self, column: &str) -> Option<String> {
        Some(self.text(column)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// Names the row by its values.
    pub(in crate::feed) fn describe(&self) -> String {
        let values: Vec<&str> = self.record.values_from(0).collect();
        format!("row {} of {}", quoted(&values.join(",")), self.header.table.name)
    }

    /// Reads the required columns into a record type of `gtfs-structures`, or says what is wrong.
    ///
    /// The record type never sees the other columns, so a bad value there cannot fail the row.
    pub(in crate::feed) fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        if self.record.has_open_quote {
            return Err("a quote is never closed".to_owned());
        }
        if self.record.values_from(self.header.width()).any(|value| !value.is_empty()) {
            return Err("there are more values than columns (is a comma not quoted?)".to_owned());
        }
        let columns = self.header.table.columns;
        let mut values = StringRecord::with_capacity(128, columns.len());
        for column in columns {
            values.push_field(in_form(column, self.text(column))?);
        }
        values.deserialize(Some(&self.header.required)).map_err(|error| {
            let cause = match error.kind() {
                csv::ErrorKind::Deserialize { err, .. } => err.kind().to_string(),
                _ => error.to_string(),
            };
            format!("a value is not valid: {}", quoted(&cause))
        })
    }
}

/// Holds a value to the form that GTFS gives its column.
///
/// `gtfs-structures` overflows on a huge hour, takes 08:75:00 for 09:15:00, reads a blank
/// coordinate of a shape as 0, and does not say which column it failed on.
fn in_form<'a>(column: &str, value: &'a str) -> Result<&'a str, String> {
    // Data-frame libraries write whole numbers as 3.0, which can mean nothing else.
    let whole = value.strip_suffix(".0").unwrap_or(value);
    let (kept, is_right, form) = match column.rsplit('_').next().unwrap_or(column) {
        _ if value.is_empty() && matches!(column, "arrival_time" | "departure_time") => {
            return Ok(value);
        }
        _ if value.is_empty() => return Err(format!("{column} is blank")),
        "id" => return Ok(value),
        "time" => (value, is_time(value), "a time written HH:MM:SS"),
        "date" => (whole, whole.len() == 8 && is_digits(whole), "a date written YYYYMMDD"),
        "lat" | "lon" => (value, value.parse::<f64>().is_ok(), "a number of degrees such as -3.25"),
        _ => (whole, whole.parse::<u32>().is_ok(), "a whole number"),
    };
    if is_right { Ok(kept) } else { Err(format!("{column} {} is not {form}", quoted(value))) }
}

fn is_time(text: &str) -> bool {
    let below_sixty = |part: &str| part.len() == 2 && is_digits(part) && part < "60";
    let mut parts = text.split(':');
    parts.next().is_some_and(|hours| (1..=5).contains(&hours.len()) && is_digits(hours))
        && parts.next().is_some_and(below_sixty)
        && parts.next().is_some_and(below_sixty)
        && parts.next().is_none()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

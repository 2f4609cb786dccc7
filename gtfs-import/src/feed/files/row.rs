//! One row of a table, read by column name.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::Table;
use super::records::{Opening, Record};
use crate::feed::FeedError;
use crate::feed::dropped::DropList;
use authoring::quoting::{all_quoted, quoted};

/// The names of a table's columns.
pub(super) struct Header<'a> {
    table: &'a Table,
    names: Vec<String>,
    may_have_decimal_commas: bool,
}

impl<'a> Header<'a> {
    pub(super) fn new(table: &'a Table, opening: Opening, dropped: &mut DropList) -> Self {
        let Opening { names, title_lines, delimiters } = opening;
        if title_lines > 0 {
            dropped.note(format!("the title of {}", table.name), "a table begins with its header");
        }
        if let Some(delimiters) = delimiters {
            let why = "GTFS has commas, and they are read as those";
            dropped.note(format!("the {delimiters} of {}", table.name), why);
        }
        Self { table, names, may_have_decimal_commas: delimiters.is_some() }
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

    /// Makes sure that the row's values lie in their columns.
    pub(in crate::feed) fn check(&self) -> Result<(), String> {
        if self.record.has_open_quote {
            return Err("a quote is never closed".to_owned());
        }
        if self.record.values_from(self.header.width()).any(|value| !value.is_empty()) {
            return Err("there are more values than columns (is a comma not quoted?)".to_owned());
        }
        Ok(())
    }

    /// A value that must be there.
    pub(in crate::feed) fn id(&self, column: &str) -> Result<&'a str, String> {
        let text = Some(self.text(column)).filter(|text| !text.is_empty());
        text.ok_or_else(|| format!("{column} is blank"))
    }

    fn value<T>(
        &self,
        column: &str,
        form: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, String> {
        let text = self.id(column)?;
        parse(text).ok_or_else(|| format!("{column} {} is not {form}", quoted(text)))
    }

    pub(in crate::feed) fn number(&self, column: &str) -> Result<u32, String> {
        self.value(column, "a whole number", |text| whole(text).parse().ok())
    }

    /// Whether the value is the second of the two numbers that it may be.
    pub(in crate::feed) fn either(
        &self,
        column: &str,
        [no, yes]: [u32; 2],
    ) -> Result<bool, String> {
        match self.number(column)? {
            number if number == no || number == yes => Ok(number == yes),
            number => Err(format!("a value is not valid: {column} is {number}, not {no} or {yes}")),
        }
    }

    pub(in crate::feed) fn degrees(&self, column: &str) -> Result<f64, String> {
        self.value(column, "a number of degrees such as -3.25", |text| {
            match self.header.may_have_decimal_commas {
                true => text.replace(',', ".").parse().ok(),
                false => text.parse().ok(),
            }
        })
    }

    /// Seconds from the start of the service day.
    pub(in crate::feed) fn time(
        &self,
        column: &str,
        dropped: &mut DropList,
    ) -> Result<u32, String> {
        self.value(column, "a time written HH:MM:SS", |text| {
            seconds(text).or_else(|| {
                let time = seconds(&format!("{text}:00"))?;
                let what = format!("the seconds of some times in {}", self.header.table.name);
                dropped.note(what, "they are missing, so a time such as 08:05 is read as 08:05:00");
                Some(time)
            })
        })
    }

    pub(in crate::feed) fn date(&self, column: &str) -> Result<Date, String> {
        let number =
            self.value(column, "a date written YYYYMMDD", |text| digits(whole(text), 8..=8))?;
        Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8)
            .map_err(|_| {
                format!("a value is not valid: {column} {number:08} is no day of the year")
            })
    }
}

/// Data-frame libraries write whole numbers as 3.0, which can mean nothing else.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

fn seconds(time: &str) -> Option<u32> {
    let below_sixty = |part| digits(part, 2..=2).filter(|&part| part < 60);
    let (hours, rest) = time.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    Some(3600 * digits(hours, 1..=5)? + 60 * below_sixty(minutes)? + below_sixty(seconds)?)
}

fn digits(text: &str, count: RangeInclusive<usize>) -> Option<u32> {
    let is_digits = count.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits)
}

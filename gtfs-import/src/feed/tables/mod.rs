//! One module for each table that is read, and the rules for ids and names that they share.

pub(super) mod agency;
pub(super) mod calendar;
pub(super) mod frequencies;
pub(super) mod routes;
pub(super) mod shapes;
pub(super) mod stop_times;
pub(super) mod stops;
pub(super) mod transfers;
pub(super) mod trips;

use std::collections::BTreeMap;

use super::dropped::DropList;
use authoring::quoting::quoted;

/// Files `value` under its id. Of two that differ the lesser stays, whichever row came first.
fn insert<T: PartialOrd>(
    by_id: &mut BTreeMap<String, T>,
    kind: &str,
    id: &str,
    value: T,
    dropped: &mut DropList,
) {
    let Some(kept) = by_id.get_mut(id) else {
        by_id.insert(id.to_owned(), value);
        return;
    };
    if value != *kept {
        dropped.note(
            format!("further definition of {kind} {}", quoted(id)),
            "rows with this id differ, and only one of them is used",
        );
    }
    if value < *kept {
        *kept = value;
    }
}

/// A name fit to show: on one line, and the id where there is no name.
fn shown_name(kind: &str, id: &str, name: &str, dropped: &mut DropList) -> String {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        dropped.note(
            format!("part of the name of {kind} {}", quoted(id)),
            format!("{} has bytes that are not UTF-8: save the table as UTF-8", quoted(name)),
        );
    }
    let name = if name.is_empty() { id } else { name };
    let words = name.split(|c: char| c.is_control() || c.is_whitespace());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

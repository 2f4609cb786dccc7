//! Runs as columns under a list of stations: a table for each line, direction and kind of day.

use std::collections::BTreeMap;

use sim_deterministic::Key;
use sim_deterministic::design::Station;

use super::Run;

pub(super) struct Table<'a> {
    /// A bit for each day of the week, from Monday.
    pub(super) days: u8,
    pub(super) stations: Vec<Key<Station>>,
    /// Each run in order, with the row of each of its calls.
    pub(super) columns: Vec<(&'a Run<'a>, Vec<usize>)>,
}

/// The rows with a run's other stations put in among them, if it shares two and passes none in another order.
fn merged(rows: &[Key<Station>], run: &Run<'_>) -> Option<Vec<Key<Station>>> {
    let (mut merged, mut rest, mut shared) = (Vec::new(), rows, 0);
    for station in run.calls.iter().map(|it| it.station) {
        match rest.iter().position(|&it| it == station) {
            Some(place) => {
                merged.extend(&rest[..=place]);
                (rest, shared) = (&rest[place + 1..], shared + 1);
            }
            None if rows.contains(&station) => return None,
            None => merged.push(station),
        }
    }
    (shared > 1).then(|| [&merged, rest].concat())
}

/// The days of the week in groups that have the same members of a list, each with those.
pub(super) fn by_days<T>(all: &[T], days: impl Fn(&T) -> u8) -> Vec<(u8, Vec<&T>)> {
    let mut groups: BTreeMap<Vec<usize>, u8> = BTreeMap::new();
    for day in 0..7 {
        let members: Vec<usize> =
            (0..all.len()).filter(|&it| days(&all[it]) >> day & 1 == 1).collect();
        if !members.is_empty() {
            *groups.entry(members).or_default() |= 1 << day;
        }
    }
    let mut groups: Vec<_> = groups
        .into_iter()
        .map(|(members, days)| (days, members.iter().map(|&it| &all[it]).collect()))
        .collect();
    groups.sort_by_key(|it| it.0.trailing_zeros());
    groups
}

fn table<'a>(days: u8, stations: &[Key<Station>], runs: Vec<&&'a Run<'a>>) -> Table<'a> {
    let column = |&run: &&'a Run<'a>| {
        let mut rows = stations.iter().enumerate();
        (
            run,
            run.calls
                .iter()
                .filter_map(|call| Some(rows.find(|it| *it.1 == call.station)?.0))
                .collect::<Vec<usize>>(),
        )
    };
    let mut columns: Vec<_> = runs.into_iter().map(column).collect();
    // A run that starts part of the way along goes where it would if it had come from the top at the usual pace.
    let mut reached: Vec<Option<i64>> = vec![None; stations.len()];
    columns.sort_by_key(|(_, rows)| (rows[0], std::cmp::Reverse(rows.len())));
    for (run, rows) in &columns {
        let start = run.calls[0].times[1] - *reached[rows[0]].get_or_insert(0);
        rows.iter()
            .zip(&run.calls)
            .for_each(|(&row, call)| _ = reached[row].get_or_insert(call.times[1] - start));
    }
    columns.sort_by_key(|(run, rows)| run.calls[0].times[1] - reached[rows[0]].unwrap_or(0));
    Table { days, stations: stations.to_vec(), columns }
}

/// `runs` are in the order of their lines.
pub(super) fn of<'a>(runs: &'a [Run<'a>]) -> Vec<Table<'a>> {
    let mut tables = Vec::new();
    for line in runs.chunk_by(|a, b| a.line == b.line) {
        let mut longest_first: Vec<&Run<'_>> = line.iter().collect();
        longest_first.sort_by_key(|run| std::cmp::Reverse(run.calls.len()));
        let mut directions: Vec<(Vec<Key<Station>>, Vec<&Run<'_>>)> = Vec::new();
        for run in longest_first {
            match directions.iter_mut().find_map(|it| Some((merged(&it.0, run)?, it))) {
                Some((rows, direction)) => {
                    direction.0 = rows;
                    direction.1.push(run);
                }
                None => {
                    directions.push((run.calls.iter().map(|it| it.station).collect(), vec![run]))
                }
            }
        }
        for (stations, runs) in directions {
            tables.extend(
                by_days(&runs, |it| it.days)
                    .into_iter()
                    .map(|(days, runs)| table(days, &stations, runs)),
            );
        }
    }
    tables
}

//! Timetables as a page that prints well, and asks for nothing else.

use sim_deterministic::design::Design;
use sim_deterministic::escape::without_markup;

use super::tables::{Table, by_days};
use super::{Call, DAY, Run, days_in_words, station_name};

/// The runs that fit across a sheet of paper.
const ACROSS: usize = 14;
/// A station has a row for arrivals too if a train stands there for this many seconds.
const LONG_STAND: i64 = 120;
/// The most letters of a run's name at the head of its column.
const HEAD: usize = 7;

/// An arrival is rounded up and a departure down, so that nobody misses either.
fn clock(time: i64, is_arrival: bool) -> String {
    let minute = (time + if is_arrival { 59 } else { 0 }).rem_euclid(DAY) / 60;
    format!("{:02}:{:02}", minute / 60, minute % 60)
}

fn page(title: &str, body: &str, design: &Design) -> String {
    let (title, credit) =
        (without_markup(title), design.company().attribution.as_deref().map(without_markup));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{title}</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{body}<footer>{}</footer>\n</body>\n</html>\n",
        include_str!("page.css"),
        credit.unwrap_or_default(),
    )
}

fn cell(
    (run, rows): &(&Run<'_>, Vec<usize>),
    row: usize,
    (is_arrival, is_split): (bool, bool),
) -> String {
    let Ok(index) = rows.binary_search(&row) else {
        return if (rows[0]..rows[rows.len() - 1]).contains(&row) { "│" } else { "" }.to_owned();
    };
    let (call, is_last) = (run.calls[index], index + 1 == rows.len());
    match (call.sets_down, call.picks_up) {
        (false, _) if is_arrival => String::new(),
        (true, _) if is_arrival || is_last && !is_split => clock(call.times[0], true),
        (true, false) if is_split => String::new(),
        (true, false) => clock(call.times[0], true) + "s",
        (false, true) if index > 0 => clock(call.times[1], false) + "u",
        (_, true) => clock(call.times[1], false),
        (false, false) => "│".to_owned(),
    }
}

fn block(table: &Table<'_>, columns: &[(&Run<'_>, Vec<usize>)], design: &Design) -> String {
    let head = |(run, _): &(&Run<'_>, _)| {
        let name = if run.name == run.line { "" } else { run.name };
        let short: String =
            name.chars().take(HEAD).chain(name.chars().nth(HEAD).map(|_| '…')).collect();
        format!("<th title=\"{}\">{}</th>", without_markup(name), without_markup(&short))
    };
    let mut html = format!(
        "<table class=\"line\">\n<tr><th></th><th></th>{}</tr>\n",
        columns.iter().map(head).collect::<String>()
    );
    for (row, &station) in table.stations.iter().enumerate() {
        let calls = columns
            .iter()
            .filter_map(|(run, rows)| Some(run.calls[rows.binary_search(&row).ok()?]));
        let is_split = calls.into_iter().any(|it| it.times[1] - it.times[0] >= LONG_STAND);
        for is_arrival in [true, false].into_iter().filter(|it| is_split || !it) {
            let word = if is_arrival || row + 1 == table.stations.len() {
                "arr"
            } else if is_split || row == 0 {
                "dep"
            } else {
                ""
            };
            let name = if is_split && !is_arrival { "" } else { station_name(station, design) };
            let cells: String = columns
                .iter()
                .map(|it| format!("<td>{}</td>", cell(it, row, (is_arrival, is_split))))
                .collect();
            html += &format!("<tr><th>{}</th><th>{word}</th>{cells}</tr>\n", without_markup(name));
        }
    }
    html + "</table>\n"
}

pub(super) fn lines(tables: &[Table<'_>], design: &Design) -> String {
    let section = |table: &Table<'_>| {
        let [from, to] =
            [0, table.stations.len() - 1].map(|it| station_name(table.stations[it], design));
        let ends =
            if from == to { format!("from {from} and back") } else { format!("{from} to {to}") };
        let heading = without_markup(&format!("{}: {ends}", table.columns[0].0.line));
        let blocks: String =
            table.columns.chunks(ACROSS).map(|it| block(table, it, design)).collect();
        format!(
            "<section><h2>{heading} <span>{}</span></h2>\n{blocks}</section>\n",
            days_in_words(table.days)
        )
    };
    let key = "<p>│ does not stop. s: stops only to set down. u: stops only to pick up.</p>\n";
    page("Timetable", &(key.to_owned() + &tables.iter().map(section).collect::<String>()), design)
}

/// The departures at a station, and the arrivals that end there.
pub(super) fn station(calls: &[(&Run<'_>, &Call<'_>)], design: &Design) -> String {
    // A cycle that ends here is also the next one's start.
    let ends =
        |it: &&(&Run<'_>, &Call<'_>)| !it.1.picks_up && it.0.calls[0].station != it.1.station;
    let calls: Vec<_> = calls.iter().filter(|it| it.1.picks_up || ends(it)).copied().collect();
    let row = |&(run, call): &(&Run<'_>, &Call<'_>)| {
        let onward = run
            .calls
            .iter()
            .filter(|it| it.sets_down && it.times[0] >= call.times[1] && *it != call);
        let onward = onward.take_while(|it| it.station != call.station);
        let onward: Vec<String> = onward
            .map(|it| format!("{} {}", station_name(it.station, design), clock(it.times[0], true)))
            .collect();
        let (time, words) = match call.picks_up {
            true => (clock(call.times[1], false), onward.join(", ")),
            false => (
                clock(call.times[0], true),
                format!("arrives from {}", station_name(run.calls[0].station, design)),
            ),
        };
        let name = if run.name == run.line { "" } else { run.name };
        let cells = [run.line, name, call.platform, &words]
            .map(|it| format!("<td>{}</td>", without_markup(it)));
        format!("<tr><th>{time}</th>{}</tr>\n", cells.concat())
    };
    let section = |(days, calls): (u8, Vec<&(&Run<'_>, &Call<'_>)>)| {
        format!(
            "<section><h2>{}</h2>\n<table class=\"station\">\n<thead><tr><th>Time</th><th>Line</th><th>Run</th><th>Platform</th>\
             <th>Calling at</th></tr></thead>\n{}</table></section>\n",
            days_in_words(days),
            calls.into_iter().map(row).collect::<String>()
        )
    };
    let name = calls.first().map_or("", |it| station_name(it.1.station, design));
    page(
        name,
        &by_days(&calls, |it| it.0.days).into_iter().map(section).collect::<String>(),
        design,
    )
}

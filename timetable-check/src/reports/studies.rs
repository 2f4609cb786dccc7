//! The pages of `conflicts`, `capacity` and `compare`.

use analysis::{Capacity, Conflict, Conflicts};
use sim_deterministic::World;
use sim_deterministic::escape::without_markup;
use sim_deterministic::units::Tick;

use super::page::{figure, page, table};
use crate::charts;
use crate::describe::{Calendar, counted, span};
use crate::robustness::{Comparison, Measure, Spreader};

/// The most conflicts in a table.
const LISTED: usize = 1000;

fn card(body: &str) -> String {
    format!("<div class=\"world\">\n{body}</div>\n")
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", without_markup(text))
}

fn period(name: &str, [from, to]: [Tick; 2], world: &World) -> String {
    let calendar = Calendar::of(world.design());
    format!("{name}, {} to {}", calendar.moment(from), calendar.moment(to))
}

/// Every conflict, and diagrams around the gravest.
pub fn conflicts_page(
    name: &str,
    (world, window): (&World, [Tick; 2]),
    found: &Conflicts,
) -> String {
    let (calendar, count) = (Calendar::of(world.design()), found.conflicts.len());
    let mut body = paragraph(
        &format!("With each train running as if alone, there are {}.", counted(count, "conflict"))
            .replace("are 1 ", "is 1 "),
    );
    body.extend(charts::conflicts((world, window), found).iter().map(figure));
    let row = |it: &Conflict| {
        let [first, second] = it.trips.clone();
        vec![
            calendar.moment(it.times[0]),
            it.kind.name().to_owned(),
            it.place.clone(),
            first,
            second,
            span(it.overlap),
        ]
    };
    if count > 0 {
        body += &table(
            &["From", "Kind", "Where", "First", "Second", "Overlap"],
            5,
            found.conflicts.iter().take(LISTED).map(row),
        );
    }
    if count > LISTED {
        body += &paragraph(&format!("There are {} more, which --json lists.", count - LISTED));
    }
    page(["Conflicts", &period(name, window, world)], &card(&body))
}

/// A section's figures, and its trains as they are planned and pushed together.
pub fn capacity_page(name: &str, (world, window): (&World, [Tick; 2]), found: &Capacity) -> String {
    let length = window[1].since(window[0]);
    let mut body = paragraph(&format!(
        "Pushed together, its {} need {} of the {}, which is {:.1}%.",
        counted(found.trains, "train"),
        span(found.compressed),
        span(length),
        100.0 * found.compressed.0 as f64 / length.0 as f64
    ));
    body.extend(found.bottleneck.iter().map(|it| paragraph(&format!("The bottleneck is {it}."))));
    body.extend(charts::capacity(world, window, found).iter().map(figure));
    let rows = found
        .headways
        .iter()
        .map(|it| [&it.lines[..], &[it.pairs.to_string(), span(it.least)]].concat());
    body += &table(&["Leader", "Follower", "Pairs", "Least headway"], 2, rows);
    page(["Capacity", &period(name, window, world)], &card(&body))
}

/// Each measure with its interval, and the runs that spread most delay.
pub fn comparison_page([a, b]: [&str; 2], found: &Comparison) -> String {
    let row = |it: &Measure| {
        let interval = format!("{:+.2} to {:+.2}", it.interval[0], it.interval[1]);
        let [a, b] = it.means.map(|it| format!("{it:.2}"));
        vec![
            it.words.to_owned(),
            it.verdict().to_owned(),
            a,
            b,
            format!("{:+.2}", it.difference()),
            interval,
        ]
    };
    let mut body = paragraph(&format!(
        "A is {a} and B is {b}. Each figure is the mean of {}.",
        counted(found.seeds, "seed")
    ));
    body += &table(
        &["Measure", "B is", "A", "B", "B less A", "95% interval"],
        2,
        found.measures.iter().map(row),
    );
    for (letter, spreaders) in
        ["A", "B"].into_iter().zip(&found.spreaders).filter(|it| !it.1.is_empty())
    {
        let row = |it: &Spreader| {
            vec![
                it.trip.clone(),
                it.leaves.clone(),
                format!("{:.1} s", it.seconds),
                format!("{:.1}", it.runs),
            ]
        };
        body += &format!("<h3>The runs of {letter} that spread most delay</h3>\n");
        body += &table(
            &["Run", "Leaves", "Holds others for", "Runs held"],
            2,
            spreaders.iter().map(row),
        );
    }
    page(["Comparison", &format!("{a} and {b}")], &card(&body))
}

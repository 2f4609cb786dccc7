//! The diagrams of conflicts, and of a section's capacity.

use analysis::{Capacity, Conflict, Conflicts, Corridor, trip_name};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Trace, World};

use super::canvas::Figure;
use super::diagram::Diagram;
use crate::describe::{Calendar, HOUR, MINUTE, span};

/// The most diagrams of conflicts, and the time that each shows on either side of one.
const MOST: usize = 6;
const AROUND: Ticks = Ticks(20 * MINUTE.0);
/// The longest that a diagram of a section shows.
const LONGEST: Ticks = Ticks(4 * HOUR.0);

pub(super) fn times(trace: &Trace) -> [Tick; 2] {
    [trace.blocks[0].times[0], trace.blocks.iter().map(|it| it.times[1]).max().unwrap_or_default()]
}

/// The traces of a time, and the place among them of one that is always kept.
fn during(traces: &[Trace], own: usize, [from, to]: [Tick; 2]) -> (Vec<Trace>, usize) {
    let is_shown = |&(number, it): &(usize, &Trace)| {
        number == own || times(it)[0] <= to && times(it)[1] >= from
    };
    let shown = traces.iter().enumerate().filter(is_shown);
    (shown.clone().map(|it| it.1.clone()).collect(), shown.take_while(|it| it.0 < own).count())
}

/// The class of a trace that is not singled out, and its tip.
pub(super) fn plain(trace: &Trace, world: &World) -> (String, String) {
    let (name, train) = (
        trip_name((trace.train, trace.work), world),
        sim_deterministic::Describer::of(world).train(trace.train),
    );
    match name.starts_with(&format!("{train} (")) {
        true => ("same empty".to_owned(), name),
        false => ("run".to_owned(), format!("{name}, worked by {train}")),
    }
}

fn whole<'a>(corridor: &'a Corridor<'a>, window: [Tick; 2], world: &'a World) -> Diagram<'a> {
    Diagram {
        world,
        corridor,
        range: [0.0, corridor.metres],
        window,
        calendar: Calendar::of(world.design()),
        station: None,
    }
}

/// A diagram around each of the gravest conflicts that no other shows, or else one of the longest run.
pub(crate) fn conflicts(
    (world, [from, to]): (&World, [Tick; 2]),
    Conflicts { traces, conflicts }: &Conflicts,
) -> Vec<Figure> {
    let mut unseen: Vec<&Conflict> = conflicts.iter().collect();
    unseen.sort_by_key(|it| (it.overlap, std::cmp::Reverse(it.times)));
    let longest = (0..traces.len())
        .rev()
        .max_by_key(|&it| traces[it].blocks.len())
        .filter(|_| unseen.is_empty());
    let mut figures = Vec::new();
    while figures.len() < MOST {
        let (own, piece, middle) = match (unseen.pop(), longest.filter(|_| figures.is_empty())) {
            (Some(it), _) => (it.at.0, Some(it.at.1), it.times[0]),
            (None, Some(own)) => {
                (own, None, traces[own].blocks[traces[own].blocks.len() / 2].times[0])
            }
            (None, None) => break,
        };
        let start = (middle - AROUND).min(to - AROUND - AROUND).max(from);
        let window = [start, (start + AROUND + AROUND).min(to)];
        let (shown, own) = during(traces, own, window);
        let Some(corridor) = Corridor::around((&shown, own), piece, world) else { break };
        let (diagram, legend) = (
            whole(&corridor, window, world),
            [("run", "as if alone"), ("clash swatch", "conflict")],
        );
        let title = format!("Around {}", diagram.calendar.moment(middle));
        let (mut canvas, y) = (
            diagram.draw((&title, &legend), &shown, &|it| plain(&shown[it], world)),
            diagram.levels(),
        );
        let boxes = |it: &Conflict| {
            let is_shown = it.times[0] <= window[1] && it.times[1] >= window[0];
            let overlaps = if is_shown { corridor.overlaps(it, traces) } else { Vec::new() };
            overlaps.into_iter().map(|it| (it.times, it.metres.map(&y))).collect::<Vec<_>>()
        };
        for conflict @ Conflict { trips: [first, second], kind, place, overlap, .. } in conflicts {
            let (boxes, tip) = (
                boxes(conflict),
                format!("{first} and {second}: {}, {} ({place})", kind.name(), span(*overlap)),
            );
            let start = boxes.first().map(|&(times, [from, to])| (times[0], from.midpoint(to)));
            canvas.boxes("clash", boxes, &tip);
            start.into_iter().for_each(|it| canvas.dot("clash", it, &tip));
        }
        unseen.retain(|it| boxes(it).is_empty());
        figures.push(canvas.finish());
    }
    figures
}

/// A section's trains from the first that enters, as they are planned and pushed together.
pub(crate) fn capacity(world: &World, window: [Tick; 2], found: &Capacity) -> Vec<Figure> {
    let Some((own, piece)) = found.through.filter(|_| found.trains > 0) else { return Vec::new() };
    let Some(corridor) = Corridor::around((&found.traces[own..=own], 0), Some(piece), world) else {
        return Vec::new();
    };
    let blocks = found.compressed_traces.iter().flat_map(|it| &it.blocks);
    let ends = blocks.filter_map(|it| corridor.piece(it.way.piece));
    let [from, to] = ends.fold([f64::MAX, 0.0], |all, it| [all[0].min(it[0]), all[1].max(it[1])]);
    let posts = || corridor.mileposts.iter().map(|it| it.metres);
    let range = [
        posts().rfind(|&it| it <= from).unwrap_or(from),
        posts().find(|&it| it >= to).unwrap_or(to),
    ];
    let end = found.compressed_traces.iter().map(|it| times(it)[1]).max().unwrap_or(window[1]);
    let length = (end.since(window[0]).max(found.entries[1].since(found.entries[0]) + AROUND)
        + Ticks(2 * MINUTE.0))
    .min(LONGEST);
    let figure = |(title, traces, start): (&str, &[Trace], Tick)| {
        let window = [start - MINUTE, start + length];
        let (shown, _) = during(traces, usize::MAX, window);
        let diagram = Diagram { range, ..whole(&corridor, window, world) };
        diagram.draw((title, &[]), &shown, &|it| plain(&shown[it], world)).finish()
    };
    [
        ("As planned", &found.traces[..], found.entries[0]),
        ("Pushed together", &found.compressed_traces, window[0]),
    ]
    .map(figure)
    .into()
}

//! The time-distance diagram, with the ledger's runs laid over today's.

use sim_deterministic::design::Station;

use super::canvas::{Canvas, Figure};
use super::{Drawn, Role, Subject, View, events, legend};

/// The least room for a station's name.
const ROW: f64 = 13.0;
/// The most changes that are named in one diagram.
const LABELLED: usize = 6;

impl Subject<'_> {
    pub(super) fn time_distance(&self, view: &View<'_>, drawn: &[Drawn<'_>]) -> Figure {
        let posts = view.corridor.mileposts();
        let name = |station| self.design.get::<Station>(station).map_or("", |it| &it.name);
        let [from, to] =
            [posts.first(), posts.last()].map(|post| post.map_or("", |post| name(post.station)));
        let title = format!("Time and distance: {}, {from} to {to}", view.line.name);
        let mut legend = legend(drawn.iter().map(|run| run.role));
        if drawn.iter().any(|run| run.is_before) {
            legend.push(("plain before", "as in the ledger"));
        }
        let height = (posts.len() as f64 * 22.0).clamp(220.0, 640.0);
        let mut canvas = Canvas::new((&title, &legend), (view.window, self.calendar), height);
        let [first, last] =
            [posts.first(), posts.last()].map(|post| post.map_or(0.0, |it| it.metres));
        let y = |metres: f64| height * (metres - first) / (last - first).max(1.0);

        // Where names would collide, those of the ends and of the change come first.
        let mut order: Vec<usize> = (0..posts.len()).collect();
        order.sort_by_key(|&it| {
            (Some(posts[it].station) != view.station, it != 0 && it + 1 != posts.len())
        });
        let mut named: Vec<f64> = Vec::new();
        for post in order.into_iter().map(|index| posts[index]) {
            let level = y(post.metres);
            canvas.rule(level);
            if named.iter().all(|other| (other - level).abs() >= ROW) {
                named.push(level);
                let kilometres =
                    format!("{:.*} km", usize::from(last < 100_000.0), post.metres / 1000.0);
                canvas.margins(
                    level,
                    [name(post.station), &kilometres],
                    Some(post.station) == view.station,
                );
            }
        }
        for run in drawn {
            for stroke in view.corridor.strokes(events(run.outcome, run.working)) {
                if canvas.overlaps([stroke[0].0, stroke[stroke.len() - 1].0]) {
                    canvas.stroke(
                        &run.class(),
                        stroke.into_iter().map(|(at, metres)| (at, y(metres))),
                        &run.tip,
                    );
                }
            }
        }
        let mut taken: Vec<[f64; 2]> = Vec::new();
        for (place, change) in
            view.group.iter().flat_map(|group| group.changes()).take(LABELLED).enumerate()
        {
            let point = self.latest(change).and_then(|(outcome, working)| {
                let call = working.calls.get(change.call)?;
                let metres = view.corridor.metres(outcome.places[call.place].station?)?;
                Some((call.actual[1].or(call.actual[0]).unwrap_or(call.planned[0]), y(metres)))
            });
            let Some((at, level)) = point.filter(|&(at, _)| canvas.overlaps([at, at])) else {
                continue;
            };
            let class = Role::of_place_in_group(place).class();
            canvas.ring(class, (at, level), &change.sentence());
            let spot = [canvas.x(at), level];
            if taken
                .iter()
                .all(|it| (it[1] - spot[1]).abs() > 2.0 * ROW || (it[0] - spot[0]).abs() > 330.0)
            {
                taken.push(spot);
                canvas.label(class, (at, level - 6.0), &change.run);
            }
        }
        canvas.finish()
    }
}

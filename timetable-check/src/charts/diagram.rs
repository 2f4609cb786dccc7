//! A time-distance diagram of traces, with their blocking times.

use analysis::Corridor;
use sim_deterministic::design::Station;
use sim_deterministic::units::Tick;
use sim_deterministic::{Key, Trace, World};

use super::canvas::Canvas;
use crate::describe::Calendar;

/// The least room for a station's name.
pub(super) const ROW: f64 = 13.0;

pub(super) struct Diagram<'a> {
    pub(super) world: &'a World,
    pub(super) corridor: &'a Corridor<'a>,
    /// The metres of it that are shown.
    pub(super) range: [f64; 2],
    pub(super) window: [Tick; 2],
    pub(super) calendar: Calendar,
    /// The station that matters most.
    pub(super) station: Option<Key<Station>>,
}

impl Diagram<'_> {
    fn posts(&self) -> Vec<analysis::Milepost> {
        let posts = self.corridor.mileposts.iter().copied();
        posts.filter(|it| (self.range[0]..=self.range[1]).contains(&it.metres)).collect()
    }

    fn height(&self) -> f64 {
        (self.posts().len() as f64 * 26.0).clamp(360.0, 640.0)
    }

    /// The level of each place on the corridor.
    pub(super) fn levels(&self) -> impl Fn(f64) -> f64 + use<> {
        let (height, [from, to]) = (self.height(), self.range);
        move |metres| height * (metres - from) / (to - from).max(1.0)
    }

    fn name(&self, station: Key<Station>) -> &str {
        self.world.design().get(station).map_or("", |it| &it.name)
    }

    /// Draws the stations and some traces. `dress` gives each one's class and tip, and later ones lie on top.
    pub(super) fn draw(
        &self,
        (title, legend): (&str, &[(&str, &str)]),
        traces: &[Trace],
        dress: &dyn Fn(usize) -> (String, String),
    ) -> Canvas {
        let (posts, plot, y) = (self.posts(), self.corridor.plot(traces), self.levels());
        let title = match posts[..] {
            [from, .., to] => {
                format!("{title}: {} to {}", self.name(from.station), self.name(to.station))
            }
            _ => title.to_owned(),
        };
        let mut legend = legend.to_vec();
        legend.push(("stair swatch run", "blocking time"));
        legend.extend(plot.single_track.first().map(|_| ("single swatch", "single track")));
        let mut canvas =
            Canvas::new((&title, &legend), (self.window, self.calendar), self.height());
        canvas.boxes(
            "single",
            plot.single_track.iter().map(|it| (self.window, it.map(&y))),
            "single track",
        );

        // Where names would collide, those of the ends and of the station that matters come first.
        let mut order: Vec<usize> = (0..posts.len()).collect();
        order.sort_by_key(|&it| {
            (Some(posts[it].station) != self.station, it != 0 && it + 1 != posts.len())
        });
        let mut named: Vec<f64> = Vec::new();
        for post in order.into_iter().map(|index| posts[index]) {
            let level = y(post.metres);
            canvas.rule(level);
            if named.iter().all(|other| (other - level).abs() >= ROW) {
                named.push(level);
                let (decimals, km) = (
                    usize::from(self.range[1] < 100_000.0),
                    (post.metres - posts[0].metres) / 1000.0,
                );
                let words = [self.name(post.station), &format!("{km:.decimals$} km")];
                canvas.margins(level, words, Some(post.station) == self.station);
            }
        }
        for trajectory in &plot.trajectories {
            let (class, tip) = dress(trajectory.trace);
            for (is_on_track, track) in [(true, "stair"), (false, "stair beside")] {
                let stairs = trajectory.stairs.iter().filter(|it| it.is_on_track == is_on_track);
                let tip = format!(
                    "blocked by {tip}{}",
                    if is_on_track { "" } else { ", on another track" }
                );
                canvas.boxes(
                    &format!("{track} {class}"),
                    stairs.map(|it| (it.times, it.metres.map(&y))),
                    &tip,
                );
            }
        }
        for trajectory in plot.trajectories.iter().filter(|it| it.points.len() > 1) {
            let (points, (class, tip)) = (&trajectory.points, dress(trajectory.trace));
            if canvas.overlaps([points[0].0, points[points.len() - 1].0]) {
                canvas.stroke(&class, points.iter().map(|&(at, metres)| (at, y(metres))), &tip);
            }
        }
        canvas.has_stairs();
        canvas
    }
}

//! Who stands at which platform and when, at the stations around a change.

use std::collections::BTreeMap;

use super::canvas::{Canvas, Figure, shortened};
use super::{Drawn, Subject, View};
use crate::words::time_of_day;

const ROW: f64 = 22.0;
/// Stations are added until there are this many rows, and no chart has more than three times that.
const ROWS: usize = 8;

impl Subject<'_> {
    pub(super) fn occupation(&self, view: &View<'_>, drawn: &[Drawn<'_>]) -> Figure {
        let posts = view.corridor.mileposts();
        let centre = posts.iter().position(|post| Some(post.station) == view.station).unwrap_or(0);
        let mut nearest: Vec<usize> = (0..posts.len()).collect();
        nearest.sort_by_key(|index| index.abs_diff(centre));
        let mut rows = Vec::new();
        for index in nearest {
            if rows.len() < ROWS {
                let here =
                    self.now.places.iter().filter(|it| it.station == Some(posts[index].station));
                rows.extend(here.map(|place| (index, place)));
            }
        }
        rows.truncate(3 * ROWS);
        rows.sort_by_key(|&(index, place)| (index, place.name.len(), &place.name));
        let legend: Vec<_> =
            self.legend().into_iter().filter(|it| !it.0.contains("before")).collect();
        let title = match legend.is_empty() {
            true => "Platform occupation",
            false => "Platform occupation, with the ledger's stays hollow",
        };
        let mut canvas =
            Canvas::new((title, &legend), (view.window, self.calendar), ROW * rows.len() as f64);
        let mut tops = BTreeMap::new();
        canvas.rule(0.0);
        for (row, (_, place)) in rows.iter().enumerate() {
            let top = ROW * row as f64;
            let name = format!("{} / {}", shortened(&place.station_name, 20), place.name);
            canvas.rule(top + ROW);
            canvas.margins(top + ROW / 2.0, [&name, ""], place.station == view.station);
            tops.insert(place.platform, top);
        }
        for run in drawn {
            for call in &run.working.calls {
                let top = tops.get(&run.outcome.places[call.place].platform);
                let (Some(&top), Some(arrival)) = (top, call.actual[0]) else { continue };
                let stay = [arrival, call.actual[1].unwrap_or(self.now.period()[1])];
                if canvas.overlaps(stay) {
                    let band = if run.is_before { [top + 2.5, 6.0] } else { [top + 10.0, 9.0] };
                    let band = if legend.is_empty() { [top + 5.0, 12.0] } else { band };
                    let tip = format!(
                        "{}: {} to {}",
                        run.tip,
                        time_of_day(stay[0]),
                        time_of_day(stay[1])
                    );
                    canvas.bar(&run.class, stay, band, &tip);
                }
            }
        }
        canvas.finish()
    }
}

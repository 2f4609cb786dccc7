//! Who stands at which platform and when, at the stations around a change.

use std::collections::BTreeMap;

use super::canvas::{Canvas, Figure, shortened};
use super::{Drawn, Subject, View, legend};
use crate::describe::time_of_day;

const ROW: f64 = 24.0;
/// Stations are added until there are this many rows, and no chart has more than three times that.
const ROWS: usize = 8;

impl Subject<'_> {
    pub(super) fn occupation(&self, view: &View<'_>, drawn: &[Drawn<'_>]) -> Figure {
        let mut stays = BTreeMap::new();
        for run in drawn {
            for call in &run.working.calls {
                let Some(arrival) = call.actual[0] else { continue };
                let (place, stay) = (
                    &run.outcome.places[call.place],
                    [arrival, call.actual[1].unwrap_or(self.now.period[1])],
                );
                if stay[0] <= view.close_up[1] && stay[1] >= view.close_up[0] {
                    let station: &mut BTreeMap<_, (_, Vec<_>)> =
                        stays.entry(place.station).or_default();
                    let order = (place.name.len(), &place.name, place.platform);
                    station.entry(order).or_insert((place, Vec::new())).1.push((run, stay));
                }
            }
        }
        let posts = &view.corridor.mileposts;
        let centre = posts.iter().position(|post| Some(post.station) == view.station).unwrap_or(0);
        let mut nearest: Vec<usize> = (0..posts.len()).collect();
        nearest.sort_by_key(|index| index.abs_diff(centre));
        let mut rows = Vec::new();
        for index in nearest {
            if let Some(platforms) =
                stays.get(&Some(posts[index].station)).filter(|_| rows.len() < ROWS)
            {
                rows.extend(platforms.values().map(|row| (index, row)));
            }
        }
        rows.truncate(3 * ROWS);
        rows.sort_by_key(|&(index, _)| index);

        let legend = legend(rows.iter().flat_map(|(_, (_, stays))| stays).map(|(run, _)| run.role));
        let title = match legend.is_empty() {
            true => "Platform occupation",
            false => "Platform occupation, with the ledger's stays hollow",
        };
        let mut canvas =
            Canvas::new((title, &legend), (view.close_up, self.calendar), ROW * rows.len() as f64);
        canvas.rule(0.0);
        for (row, (_, (place, stays))) in rows.into_iter().enumerate() {
            let top = ROW * row as f64;
            let name = format!("{} / {}", shortened(&place.station_name, 21), place.name);
            canvas.rule(top + ROW);
            canvas.margins(top + ROW / 2.0, [&name, ""], place.station == view.station);
            for &(run, stay) in stays {
                let band = match run.is_before {
                    _ if legend.is_empty() => [top + 6.0, 12.0],
                    true => [top + 3.0, 7.0],
                    false => [top + 12.0, 9.0],
                };
                let [from, to] = stay.map(time_of_day);
                canvas.bar(&run.class(), stay, band, &format!("{}: {from} to {to}", run.tip));
            }
        }
        canvas.finish()
    }
}

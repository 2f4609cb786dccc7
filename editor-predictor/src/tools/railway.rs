//! The automatic builder as a tool: two clicks to survey, and a third to build.

use std::sync::Arc;
use std::thread::JoinHandle;

use basemap::Mercator;

use super::{Event, Reply, Tool, ToolContext};
use crate::builder::{self, Place, Route, RouteRequest};
use crate::geometry::{around, metres, on_map};
use crate::plan::Plan;
use crate::{Mark, Sketch, naming};

/// A click means a town or a station that is within twice the pointer's reach, or this near.
const SNAP_METRES: std::ops::RangeInclusive<f64> = 1000.0..=5000.0;

#[derive(Default)]
enum Progress {
    #[default]
    Choosing,
    Surveying(JoinHandle<Result<Route, String>>),
    Surveyed(Result<Route, String>),
}

#[derive(Default)]
pub(super) struct Railway {
    ends: Vec<Place>,
    progress: Progress,
}

impl Railway {
    /// What a click would choose.
    fn place(&self, ToolContext { site, pointer, land, .. }: &ToolContext<'_>) -> Place {
        let reach = (2.0 * pointer.reach).clamp(*SNAP_METRES.start(), *SNAP_METRES.end());
        let region = around(pointer.at, reach);
        let stations =
            site.stations(region).map(|(_, it)| Place::new(&it.name, on_map(it.position)));
        let towns = land.towns(region).into_iter().map(|it| Place::new(&it.name, it.centre));
        let gap = |place: &Place| metres(pointer.at, place.centre);
        let near = stations.chain(towns).filter(|it| gap(it) <= reach && !pointer.is_shifted);
        near.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_else(|| {
            let chosen: Vec<_> = self.ends.iter().map(|it| it.name.as_str()).collect();
            Place::new(&naming::station(*site, land, pointer.at, &chosen), pointer.at)
        })
    }

    fn choose(&mut self, cx: &ToolContext<'_>) -> Option<()> {
        self.ends.push(self.place(cx));
        let [from, to] = &self.ends[..] else { return None };
        let land = Arc::clone(cx.land);
        self.progress = match RouteRequest::new(cx.site, [from, to], cx.stock?) {
            Ok(request) => Progress::Surveying(std::thread::spawn(move || request.survey(&land))),
            Err(why) => Progress::Surveyed(Err(why)),
        };
        Some(())
    }
}

impl Tool for Railway {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        match self.progress {
            _ if event != Event::Release => {}
            Progress::Surveying(_) => {}
            Progress::Surveyed(Ok(_)) => return Reply::Confirm,
            Progress::Choosing | Progress::Surveyed(Err(_)) => {
                self.ends.truncate(1);
                self.choose(cx);
            }
        }
        Reply::Nothing
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        plan.remark = Some(match &self.progress {
            Progress::Choosing => Ok(match (self.ends.first(), self.place(cx)) {
                (Some(from), to) if from.centre != to.centre => {
                    let distance = plan.units.distance(metres(from.centre, to.centre));
                    format!("{} to {}: {distance}", from.name, to.name)
                }
                (_, place) => place.name,
            }),
            Progress::Surveying(_) => Ok("Surveying…".to_owned()),
            Progress::Surveyed(Err(why)) => Err(why.clone()),
            Progress::Surveyed(Ok(route)) => builder::plan(plan, route, (cx.land, cx.stock?)),
        });
        matches!(plan.remark, Some(Ok(_))).then_some(())
    }

    fn confirmed(&mut self, _: Option<Mercator>) {
        *self = Self::default();
    }

    fn is_busy(&self) -> bool {
        !self.ends.is_empty()
    }

    fn is_working(&self) -> bool {
        matches!(self.progress, Progress::Surveying(_))
    }

    fn collect(&mut self) -> bool {
        let is_done = matches!(&self.progress, Progress::Surveying(it) if it.is_finished());
        if is_done && let Progress::Surveying(thread) = std::mem::take(&mut self.progress) {
            let route = thread.join().unwrap_or_else(|_| Err("the survey failed".to_owned()));
            self.progress = Progress::Surveyed(route);
        }
        is_done
    }

    fn is_automatic(&self) -> bool {
        !matches!(self.progress, Progress::Choosing)
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        let is_choosing = matches!(self.progress, Progress::Choosing | Progress::Surveyed(Err(_)));
        let next = is_choosing.then(|| self.place(cx));
        sketch.marks.extend(self.ends.iter().chain(&next).map(|it| (it.centre, Mark::Station)));
    }

    fn hint(&self) -> &'static str {
        match self.progress {
            Progress::Choosing if self.ends.is_empty() => {
                "Click a town or a station to build a whole railway from. With Shift, any place."
            }
            Progress::Choosing => "Click the town or station at its other end.",
            Progress::Surveying(_) => "Surveying the land between them.",
            Progress::Surveyed(Ok(_)) => {
                "Click anywhere to build it. Esc or a right click drops it."
            }
            Progress::Surveyed(Err(_)) => "Click another place for its end. Esc starts again.",
        }
    }
}

//! How long it takes to get anywhere from a station.

use egui::{Slider, Ui};
use sim_deterministic::Key;
use sim_deterministic::design::Station;
use sim_deterministic::units::{DAY, Seconds, Tick};

use super::parts::{RAMP, actions, note, remedy, scale, timetable};
use super::study::Study;
use super::{Origin, Survey, selected_station};
use crate::demand::{BANDS, Contours};
use crate::panels::phrases::counted;
use crate::panels::theme::TEXT;
use crate::panels::widgets::{fact, section};
use crate::panels::{PanelContext, Subject};
use crate::picture::Annotation;
use crate::railway::{Bounds, MapItem};

const MOST_LISTED: usize = 10;
const MOST_LINES: usize = 3;

pub(super) struct Travel {
    /// When in the day the journey begins.
    hour: u32,
    contours: Study<(Origin, Bounds), Contours>,
}

impl Default for Travel {
    fn default() -> Self {
        Self { hour: 8, contours: Study::default() }
    }
}

impl Travel {
    /// When the journey begins, on the day of a tick.
    pub(super) fn start(&self, now: Tick) -> Seconds {
        Seconds(3600 * (24 * (now.0 / DAY.ticks().0) as u32 + self.hour))
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        survey: Option<&(Origin, Survey)>,
    ) {
        let (railway, region) = (&cx.snapshot.railway, cx.session.interest().region);
        let Some(from) = selected_station(cx).and_then(|key| railway.station(key)) else {
            return note(ui, "Click a station to see how long it takes to get anywhere from it.");
        };
        ui.horizontal(|ui| {
            ui.label("Leaving at");
            ui.add(Slider::new(&mut self.hour, 0..=23).suffix(":00"));
        });
        let Some((origin, survey)) = survey else { return };
        self.contours.ask(ui, (*origin, region), || {
            let times = survey.times.iter();
            let times = times.filter_map(|&(key, time)| Some((railway.station(key)?.at, time.0)));
            let arrivals: Vec<_> = times.chain([(from.at, 0)]).collect();
            move || Contours::of(&arrivals, region)
        });
        if let Some(Contours { minutes, .. }) = self.contours.answer() {
            let steps: [_; BANDS] =
                std::array::from_fn(|it| (RAMP[it], (minutes * (it as u32 + 1)).to_string()));
            scale(ui, "Within so many minutes, with waits and walks", &steps);
        }
        let mut times: Vec<_> = survey.times.iter().filter(|it| it.0 != from.key).collect();
        times.sort_by_key(|it| std::cmp::Reverse(it.1));
        let others = counted(railway.stations.len() - 1, "station");
        fact(ui, "Trains reach", &format!("{} of {others}", times.len()), TEXT);
        if !times.is_empty() {
            section(ui, "The longest journeys");
        }
        for &&(key, time) in times.iter().take(MOST_LISTED) {
            let name = railway.name(MapItem::Station(key)).unwrap_or_default();
            fact(ui, &name, &format!("{} min", time.0.div_ceil(60)), TEXT);
        }
        note(ui, "More trains shorten the waits, and a direct line saves a change.");
        actions(ui, |ui| {
            for route in from.routes.iter().take(MOST_LINES).map(|&it| &railway.routes[it as usize])
            {
                remedy(ui, cx, &format!("Timetable: {}", route.name), timetable(route));
            }
            remedy(ui, cx, "New line", Subject::NewLine);
        });
    }

    pub(super) fn draw(&self, map: &mut Annotation, from: Option<Key<Station>>) {
        let latest = self.contours.latest.as_ref();
        let Some((_, contours)) = latest.filter(|((origin, _), _)| Some(origin.1) == from) else {
            return;
        };
        contours
            .strips
            .iter()
            .for_each(|&(strip, band)| map.tint(strip, RAMP[band].gamma_multiply(0.24)));
        contours.edges.iter().for_each(|&(ends, band)| map.line(ends, 1.1, RAMP[band]));
    }
}

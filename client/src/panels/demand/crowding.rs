//! How full the trains are on each section.

use egui::{Color32, Ui};
use sim_deterministic::units::Permille;

use super::parts::{RAMP, actions, finding, note, remedy, scale, timetable};
use crate::panels::phrases::percent;
use crate::panels::theme::{BAD, TEXT, WARNING, WELL};
use crate::panels::widgets::section;
use crate::panels::{PanelContext, Subject};
use crate::picture::Annotation;
use crate::railway::MapItem;
use crate::viewer::ViewSnapshot;

/// The load that each colour begins at, in hundredths.
const FROM: [u16; 5] = [0, 25, 50, 75, 95];
const MOST_LISTED: usize = 12;

fn band(load: Permille) -> usize {
    FROM.partition_point(|&from| 10 * from <= load.0) - 1
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let steps: Vec<(Color32, _)> = RAMP.into_iter().zip(FROM.map(|it| format!("{it}%+"))).collect();
    scale(ui, "How full the last few trains were", &steps);
    note(ui, "Above half, people begin to stay away.");
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let Some(patronage) = &snapshot.readings.patronage else { return };
    section(ui, "Each line at its fullest");
    for fullest in patronage.sections.iter().take(MOST_LISTED) {
        let route = &railway.routes[fullest.route as usize];
        let ink = [TEXT, TEXT, WARNING, WARNING, BAD][band(fullest.load)];
        finding(ui, &route.name, (&percent(fullest.load.0.into(), 1000), ink), |ui| {
            let [from, to] =
                fullest.ends.map(|it| railway.name(MapItem::Station(it)).unwrap_or_default());
            note(ui, &format!("From {from} to {to}"));
            actions(ui, |ui| {
                remedy(ui, cx, "Replace trains", Subject::Replacement(route.lines[0]));
                remedy(ui, cx, "Timetable", timetable(route));
            });
        });
    }
    if patronage.sections.is_empty() {
        note(ui, "No train has carried anybody lately.");
    }
}

pub(super) fn draw(map: &mut Annotation, snapshot: &ViewSnapshot) {
    let Some(patronage) = &snapshot.readings.patronage else { return };
    let ((region, pixel), railway, mut seen) = (map.scope(), &snapshot.railway, Vec::new());
    railway.tracks.index.visit(region, pixel, &mut |entry| {
        let track = entry.item as usize;
        seen.extend(patronage.loads[track].map(|load| (band(load), &railway.tracks[track].curve)));
    });
    // From afar the two directions are one line, and the fuller shows.
    seen.sort_by_key(|it| it.0);
    let half_width = |band: usize| 2.5 + 0.6 * band as f32;
    seen.iter().for_each(|&(band, curve)| map.curve(curve, half_width(band) + 1.0, WELL));
    seen.iter().for_each(|&(band, curve)| map.curve(curve, half_width(band), RAMP[band]));
}

//! The reach of a station that is being placed, and of those around it.

use std::path::{Path, PathBuf};

use basemap::Mercator;
use editor_predictor::{Mark, ToolKind};
use egui::{Align2, Area, Color32, Id, Ui, vec2};

use super::census;
use super::parts::sign;
use super::study::Study;
use crate::camera::Camera;
use crate::demand::{Gain, REACH, stations_near};
use crate::panels::PanelContext;
use crate::panels::phrases::{distance, grouped};
use crate::panels::theme::{self, GOOD, TEXT};
use crate::panels::widgets::fact;
use crate::picture::Annotation;

const OWN: Color32 = Color32::from_rgb(0x2f, 0x8f, 0xf0);
const OTHERS: Color32 = Color32::from_rgb(0x7d, 0x88, 0x99);

#[derive(Default)]
pub(super) struct Catchment(Study<(Mercator, Vec<Mercator>, PathBuf), Gain>);

/// Where the preview has its one station, or else where the tool for stations points.
fn site(cx: &PanelContext<'_>, camera: &Camera) -> Option<Mercator> {
    let editor = &cx.building.editor;
    let mut stations = editor.preview().sketch.marks.iter().filter(|it| it.1 == Mark::Station);
    let only = stations.next().filter(|_| stations.next().is_none()).map(|it| it.0);
    let pointer = cx.building.pointer.filter(|_| editor.tool() == ToolKind::Station);
    only.or(pointer.map(|pixel| camera.view.point(pixel.into())))
}

impl Catchment {
    pub(super) fn show(
        &mut self,
        (ui, cx): (&Ui, &PanelContext<'_>),
        camera: &Camera,
        population: Option<&Path>,
        map: &mut Annotation,
    ) {
        let railway = &cx.snapshot.railway;
        let Some(at) = site(cx, camera).filter(|_| railway.design().company().passengers.is_some())
        else {
            return self.0 = Study::default();
        };
        let replaced = &cx.building.editor.preview().sketch.hidden;
        let others = stations_near(railway, at, 3.0 * REACH).into_iter();
        let others: Vec<_> =
            others.filter(|it| !replaced.contains(&it.key.into())).map(|it| it.at).collect();
        let share = 0.1 / (others.len() as f32).sqrt().max(1.0);
        others.iter().for_each(|&other| map.reach(other, REACH, OTHERS, share));
        map.reach(at, REACH, OWN, 0.08);
        if let Some(path) = population {
            self.0.ask(ui, (at, others.clone(), path.to_owned()), || {
                census(path.to_owned(), move |layer| Gain::at(at, &others, layer))
            });
        }
        let area = Area::new(Id::new("catchment")).constrain_to(camera.clear).interactable(false);
        area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -28.0)).show(ui, |ui| {
            theme::card().inner_margin(10).show(ui, |ui| {
                ui.set_width(220.0);
                ui.spacing_mut().item_spacing.y = 5.0;
                if population.is_some() {
                    let gain = self.0.answer();
                    let words = |people: Option<u64>| people.map_or("…".to_owned(), grouped);
                    fact(ui, "People within reach", &words(gain.map(|it| it.people)), TEXT);
                    let ink = if gain.is_some_and(|it| it.new > 0) { GOOD } else { TEXT };
                    fact(ui, "New to the railway", &words(gain.map(|it| it.new)), ink);
                }
                sign(ui, OWN, true, &format!("This station's reach, {}", distance(REACH)));
                sign(ui, OTHERS, true, "Others, which share their people");
            });
        });
    }
}

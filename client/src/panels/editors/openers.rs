//! The buttons that open editors.

use egui::Ui;

use super::{Subject, rescue};
use crate::panels::PanelContext;
use crate::panels::widgets::toggle;
use crate::railway::MapItem;

pub(in crate::panels) fn opener(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    name: &str,
    subject: Subject,
) {
    if cx.may_edit() && toggle(ui, name, false).clicked() {
        cx.focus.wants_editor = Some(subject);
        ui.request_repaint();
    }
}

/// Those for something that is selected.
pub(in crate::panels) fn openers(ui: &mut Ui, cx: &mut PanelContext<'_>, thing: MapItem) {
    let railway = &cx.snapshot.railway;
    let mut subjects = Vec::new();
    match thing {
        MapItem::Train(key) => subjects.push(("Schedule", Subject::Schedule(vec![key]))),
        MapItem::Station(key) => subjects.push(("Edit station", Subject::Station(key))),
        MapItem::Depot(key) => subjects.push(("Buy trains", Subject::Purchase(Some(key)))),
        MapItem::Route(key) => {
            let Some(route) = railway.route(key) else { return };
            let fleet = route.trains.clone();
            let is_by_train =
                !route.has_runs && railway.design().get(key).is_some_and(|it| it.plan.is_none());
            subjects.push(("Edit line", Subject::Line(key)));
            subjects
                .extend((!route.has_runs).then_some(("Timetable", Subject::Timetable(key, None))));
            subjects.extend(
                (!fleet.is_empty()).then_some(("Replace trains", Subject::Replacement(key))),
            );
            subjects.extend(is_by_train.then_some(match fleet.is_empty() {
                true => ("Buy trains", Subject::Purchase(None)),
                false => ("Schedule", Subject::Schedule(fleet)),
            }));
        }
        MapItem::Piece(_) | MapItem::Signal(_) => {}
    }
    if cx.may_edit() && !subjects.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            subjects.into_iter().for_each(|(name, subject)| opener(ui, cx, name, subject));
            thing.train().into_iter().for_each(|train| rescue::hold(ui, cx, train));
        });
    }
    thing.train().into_iter().for_each(|train| rescue::buttons(ui, cx, train));
}

//! What the inspector says of imported things: what their map has, and what was inferred.

use egui::Ui;
use sim_deterministic::Key;
use sim_deterministic::design::{DepotKind, Design, Platform, Station, Survey, UsualDirection};

use super::theme::{TEXT, WARNING};
use super::widgets::{callout, fact, section};
use crate::railway::Track;

pub(super) fn inferred(ui: &mut Ui, what: &str) {
    callout(
        ui,
        &format!("Inferred: the map has no {what} here, and the import added it."),
        WARNING,
    );
}

/// The nearest of eight points of the compass to the way from a piece's start to its end, or back.
fn compass(track: &Track, is_forward: bool) -> &'static str {
    const POINTS: [&str; 8] =
        ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
    let [start, .., end] = track.curve.0;
    let eighths = ((end.x - start.x).atan2(start.y - end.y).to_degrees() / 45.0).round() as i32;
    POINTS[(eighths + if is_forward { 0 } else { 4 }).rem_euclid(8) as usize]
}

pub(super) fn piece(ui: &mut Ui, survey: Survey, track: &Track) {
    section(ui, "Survey");
    let direction = match survey.direction {
        UsualDirection::Either => "either way".to_owned(),
        one_way => format!("to the {}", compass(track, one_way == UsualDirection::Forward)),
    };
    fact(ui, "Railway", &survey.mode.word().replace('_', " "), TEXT);
    fact(ui, "Usage", survey.usage.word(), TEXT);
    fact(ui, "Trains run", &direction, TEXT);
    let gauge = survey.gauge.map_or("not known".to_owned(), |gauge| format!("{} mm", gauge.0));
    fact(ui, "Gauge", &gauge, TEXT);
    fact(ui, "Speed limit", if survey.is_limit_inferred { "inferred" } else { "mapped" }, TEXT);
    if survey.is_inferred {
        inferred(ui, "track");
    }
}

pub(super) fn station(ui: &mut Ui, station: Key<Station>, design: &Design) {
    let platforms = design.iter::<Platform>().map(|(_, platform)| platform);
    let inferred = platforms.filter(|it| it.is_inferred && it.station == station);
    let mut names: Vec<&str> = inferred.map(|platform| &*platform.name).collect();
    names.sort_by(|a, b| crate::text::natural_order(a, b));
    if !names.is_empty() {
        fact(ui, "Inferred platforms", &names.join(", "), WARNING);
    }
}

pub(super) fn depot(ui: &mut Ui, kind: DepotKind) {
    match kind {
        DepotKind::Built => {}
        DepotKind::Inferred => inferred(ui, "depot"),
        DepotKind::OffMap => {
            callout(ui, "It stands for all the railway beyond the edges of the map.", TEXT);
        }
    }
}

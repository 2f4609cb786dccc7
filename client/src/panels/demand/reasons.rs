//! Why people stayed away or gave up, on the whole railway or at one station.

use egui::{Color32, RichText, Ui};
use sim_deterministic::{Deterrent, Grievance, Tally};

use super::parts::{action, actions, finding, note, remedy, sign, timetable};
use super::{Survey, selected_station};
use crate::panels::phrases::{grouped, percent};
use crate::panels::theme::{BAD, GOOD, TEXT, WARNING};
use crate::panels::widgets::{fact, section};
use crate::panels::{PanelContext, Subject};
use crate::picture::Annotation;
use crate::railway::{MapItem, Place};
use crate::text::shown;
use crate::viewer::{Patronage, ViewSnapshot};

const LOST: Color32 = Color32::from_rgb(0xf0, 0x50, 0x3c);
/// The radius of the ring at the station that loses most, in pixels.
const LARGEST: f32 = 30.0;
const MOST_LINES: usize = 3;

#[derive(Clone, Copy)]
enum Cure {
    NewLine,
    Fares,
    Line,
    Timetable,
    Trains,
    Problems,
    Nothing,
}

/// A reason's name, what to do about it, and where that is done.
type Words = (&'static str, &'static str, Cure);

fn deterrent(why: Deterrent) -> Words {
    match why {
        Deterrent::NoService => {
            ("No service", "No train leads where they are going in time.", Cure::NewLine)
        }
        Deterrent::Fare => ("The fare", "Driving is cheaper. Lower the fares.", Cure::Fares),
        Deterrent::Slow => {
            ("Too slow", "Driving is quicker. Shorten the stops and the running times.", Cure::Line)
        }
        Deterrent::Infrequent => {
            ("Too few trains", "The wait is too long. Run trains more often.", Cure::Timetable)
        }
        Deterrent::Changes => ("Changing trains", "Give them a direct line.", Cure::NewLine),
        Deterrent::Crowding => ("Crowded trains", "Run longer trains, or more.", Cure::Trains),
    }
}

fn grievance(why: Grievance) -> Words {
    match why {
        Grievance::NoJourney => {
            ("No way on", "The timetable left them stranded. Run later trains.", Cure::Timetable)
        }
        Grievance::NoTrain => {
            ("No train came", "Trains are late, or are not running.", Cure::Problems)
        }
        Grievance::Full => {
            ("Full trains", "They could not get on. Run longer trains, or more.", Cure::Trains)
        }
        Grievance::Stuck => ("A stuck train", "Their train stood for too long.", Cure::Problems),
        Grievance::Withdrawn => {
            ("Service withdrawn", "Their station was removed, or travel stopped.", Cure::Nothing)
        }
    }
}

fn lost(tally: &Tally) -> u64 {
    tally.declined.iter().chain(&tally.gave_up).sum()
}

/// The buttons for a cure at a station, with its fullest lines first. Says whether the list of
/// problems was asked for.
fn cure(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    cure: Cure,
    (station, patronage): (Option<&Place>, &Patronage),
) -> bool {
    let mut routes = station.map(|it| it.routes.clone()).unwrap_or_default();
    let rank = |&route: &u32| patronage.sections.iter().position(|it| it.route == route);
    routes.sort_by_cached_key(|route| rank(route).unwrap_or(usize::MAX));
    let railway = &cx.snapshot.railway;
    for route in routes.iter().take(MOST_LINES).map(|&it| &railway.routes[it as usize]) {
        let (words, subject) = match cure {
            Cure::Line => ("Edit line", Subject::Line(route.lines[0])),
            Cure::Timetable => ("Timetable", timetable(route)),
            Cure::Trains if !route.trains.is_empty() => {
                ("Replace trains", Subject::Replacement(route.lines[0]))
            }
            _ => continue,
        };
        remedy(ui, cx, &format!("{words}: {}", route.name), subject);
    }
    match cure {
        Cure::NewLine => remedy(ui, cx, "New line", Subject::NewLine),
        Cure::Fares => remedy(ui, cx, "Set the fares", Subject::Company),
        Cure::Problems => return action(ui, "See the problems"),
        Cure::Line | Cure::Timetable | Cure::Trains | Cure::Nothing => {}
    }
    false
}

/// Says whether the list of problems was asked for.
pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, survey: Option<&Survey>) -> bool {
    let (snapshot, railway) = (cx.snapshot, &cx.snapshot.railway);
    let Some(patronage) = &snapshot.readings.patronage else { return false };
    let selected = selected_station(cx).and_then(|key| Some(railway.stations.place(key)? as usize));
    let name = |place: usize| {
        railway.name(MapItem::Station(railway.stations[place].key)).unwrap_or_default()
    };
    let title = selected.map_or("All stations".to_owned(), name);
    ui.add(egui::Label::new(RichText::new(shown(&title)).monospace()).truncate());
    let tally = selected.map_or(patronage.tally, |place| patronage.stations[place].0);
    if let Some(place) = selected {
        fact(ui, "Catchment", &survey.map_or("…".to_owned(), |it| grouped(it.people)), TEXT);
        let growth = f64::from(patronage.stations[place].1.0) / 10.0;
        fact(ui, "Grown by", &format!("{growth:.1}%"), if growth > 0.0 { GOOD } else { TEXT });
        section(ui, "Since yesterday began");
    } else {
        sign(ui, LOST, true, "People lost lately. Click a station.");
        section(ui, "Since the books began");
    }
    let of_all = |people| format!("{} ({})", grouped(people), percent(people, tally.wanted));
    fact(ui, "Wanted to travel", &grouped(tally.wanted), TEXT);
    fact(ui, "Set out", &of_all(tally.set_out), TEXT);

    let declined = Deterrent::ALL.map(|(why, _)| deterrent(why));
    let gave_up = Grievance::ALL.map(|(why, _)| grievance(why));
    type Counts = fn(&Tally) -> &[u64];
    let groups: [(_, &[Words], Counts, _); 2] = [
        ("Stayed away", &declined, |it| &it.declined, WARNING),
        ("Gave up on the way", &gave_up, |it| &it.gave_up, BAD),
    ];
    let mut wants_problems = false;
    for (title, reasons, counts, ink) in groups {
        let mut order: Vec<_> = (0..reasons.len()).filter(|&it| counts(&tally)[it] > 0).collect();
        order.sort_by_key(|&it| std::cmp::Reverse(counts(&tally)[it]));
        if !order.is_empty() {
            section(ui, title);
        }
        for reason in order {
            let here = |&place: &usize| counts(&patronage.stations[place].0)[reason];
            let worst = (0..patronage.stations.len()).max_by_key(here).filter(|it| here(it) > 0);
            let (words, advice, how) = reasons[reason];
            finding(ui, words, (&of_all(counts(&tally)[reason]), ink), |ui| {
                note(ui, advice);
                actions(ui, |ui| {
                    let station = selected.or(worst).map(|place| &railway.stations[place]);
                    wants_problems |= cure(ui, cx, how, (station, patronage));
                    if let Some(place) = worst.filter(|_| selected.is_none())
                        && action(ui, &format!("Most at {}", name(place)))
                    {
                        cx.focus.select(Some(MapItem::Station(railway.stations[place].key)));
                    }
                });
            });
        }
    }
    if tally.wanted == 0 {
        note(ui, "Nobody has wanted to travel yet. People come once trains join two stations.");
    }
    wants_problems
}

pub(super) fn draw(map: &mut Annotation, snapshot: &ViewSnapshot) {
    let Some(patronage) = &snapshot.readings.patronage else { return };
    let ((region, pixel), railway, mut seen) = (map.scope(), &snapshot.railway, Vec::new());
    railway.stations.index.visit(region, 4.0 * pixel, &mut |entry| {
        let place = entry.item as usize;
        seen.push((railway.stations[place].at, lost(&patronage.stations[place].0)));
    });
    let most = seen.iter().map(|it| it.1).max().unwrap_or(0);
    for (at, people) in seen.into_iter().filter(|it| it.1 > 0) {
        map.ring(at, LARGEST * (people as f32 / most as f32).sqrt(), LOST, 0.2);
    }
}

//! The weekly schedule of one train, or of a fleet with an offset between its trains.

use egui::{Align2, Color32, Rect, ScrollArea, Sense, Ui, pos2, vec2};
use scenario::{seconds_since_midnight, show_seconds};
use sim_deterministic::design::{Delivery, Depot, Design, Line, ScheduleSlot, Train, Work};
use sim_deterministic::units::{DAY, Seconds, WEEK};
use sim_deterministic::{Command, Key};

use super::fields::{Length, caption, choice, short, sign};
use super::week::{self, DAYS, Entry};
use super::{FollowUp, Form, hint};
use crate::fonts::regular;
use crate::panels::PanelContext;
use crate::panels::phrases::counted;
use crate::panels::theme::{EDGE, MUTED, RAISED};
use crate::panels::widgets::{section, write};
use crate::railway::{MapItem, Railway};
use crate::text::shown;
use crate::viewer::ViewSnapshot;

const HOUR: u32 = 3600;
/// The hours between which a train that has no work yet is offered some.
const USUAL_HOURS: [u32; 2] = [6, 23];
const ENTRY: f32 = 66.0;

pub(super) struct ScheduleEditor {
    /// In the order in which they follow each other.
    trains: Vec<Key<Train>>,
    entries: Vec<Entry>,
    offset: Length,
}

fn work_name(work: Work, railway: &Railway) -> String {
    let name = match work {
        Work::Line(line, _) => railway.name(MapItem::Route(line)),
        Work::Run(run) => railway.run_name(run),
        Work::Depot(depot) => railway.name(MapItem::Depot(depot)).map(|it| format!("In {it}")),
    };
    name.unwrap_or_else(|| "Deleted".to_owned())
}

fn work_colour(work: Work, railway: &Railway) -> Color32 {
    let line = work.line(railway.design());
    line.and_then(|line| railway.route(line)).map_or(RAISED, |route| route.colour)
}

/// A day's work for a train that only stays in its depot: the newest line with no trains, or else
/// the newest, from now if the day has not begun.
fn first_work(train: &Train, snapshot: &ViewSnapshot) -> Option<Vec<Entry>> {
    let [ScheduleSlot { work: depot @ Work::Depot(_), .. }] = train.schedule[..] else {
        return None;
    };
    let routes = snapshot.railway.routes.iter();
    let line = routes.max_by_key(|route| (route.trains.is_empty(), route.lines[0]))?.lines[0];
    let hour = (snapshot.tick.0 / 100 % i64::from(DAY.0)) as u32 / HOUR;
    let [from, until] = [hour.min(USUAL_HOURS[0]), USUAL_HOURS[1]].map(|it| Seconds(it * HOUR));
    Some(vec![Entry::daily(from, Work::Line(line, None)), Entry::daily(until, depot)])
}

/// The week as seven bars, in the colours of its lines.
fn chart(ui: &mut Ui, slots: &[ScheduleSlot], railway: &Railway) {
    const BAR: f32 = 12.0;
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 8.0 * BAR), Sense::hover());
    let (left, first) = (rect.left() + 30.0, railway.design().company().first_weekday);
    let x = |second: u32| left + (rect.right() - left) * second as f32 / DAY.0 as f32;
    let label = |at, text: &str| write(ui, at, text, (regular(10.0), MUTED), 40.0);
    for midnight in (0..WEEK.0).step_by(DAY.0 as usize) {
        let day = week::weekday(Seconds(midnight), first);
        let top = rect.top() + BAR * day as f32;
        label((Align2::LEFT_TOP, pos2(rect.left(), top - 1.0)), &DAYS[day][..3]);
        let begun = slots.partition_point(|slot| slot.start.0 <= midnight);
        let in_force = slots[..begun].last().or(slots.last()).map(|slot| (0, slot.work));
        let today = slots[begun..].iter().map(|slot| (slot.start.0 - midnight, slot.work));
        for (from, work) in in_force.into_iter().chain(today.take_while(|it| it.0 < DAY.0)) {
            let bar = Rect::from_x_y_ranges(x(from)..=rect.right(), top..=top + BAR - 2.0);
            ui.painter().rect_filled(bar, 0, work_colour(work, railway));
        }
    }
    for hour in [0, 6, 12, 18] {
        label(
            (Align2::LEFT_TOP, pos2(x(hour * HOUR), rect.bottom() - BAR)),
            &format!("{hour:02}:00"),
        );
    }
}

/// Says whether the entry is to be removed.
fn entry(ui: &mut Ui, entry: &mut Entry, is_fleet: bool, railway: &Railway) -> bool {
    let design = railway.design();
    let row = ui.horizontal(|ui| {
        let is_valid = seconds_since_midnight(entry.time.trim()).is_ok();
        short(ui, &mut entry.time, "06:00", is_valid);
        let (name, width) = (work_name(entry.work, railway), ui.available_width() - 36.0);
        choice(ui, ("work", width), (&mut entry.work, &name), || {
            let lines = railway.patterns.iter().map(|it| Work::Line(it.line, None));
            let depots = design.iter::<Depot>().map(|(key, _)| Work::Depot(key));
            lines.chain(depots).map(|work| (work, work_name(work, railway))).collect()
        });
        sign(ui, "×", "Remove the slot")
    });
    ui.horizontal(|ui| {
        week::day_chips(ui, &mut entry.days);
        if !is_fleet && matches!(entry.work, Work::Line(..)) {
            ui.add_space(4.0);
            caption(ui, "every");
            entry.every.show(ui, "lap");
        }
    });
    row.inner
}

impl ScheduleEditor {
    pub(super) fn of(trains: Vec<Key<Train>>, snapshot: &ViewSnapshot) -> Option<Self> {
        let design = snapshot.railway.design();
        let leader = design.get(*trains.first()?)?;
        let entries = first_work(leader, snapshot)
            .unwrap_or_else(|| week::entries(&leader.schedule, design.company().first_weekday));
        let offset = leader.schedule.iter().find_map(|slot| match slot.work {
            Work::Line(_, every) if trains.len() > 1 => {
                Some(every?.0.div_ceil(trains.len() as u32))
            }
            _ => None,
        });
        Some(Self {
            trains,
            entries,
            offset: offset.map(|it| Seconds(it).into()).unwrap_or_default(),
        })
    }

    fn is_fleet(&self) -> bool {
        self.trains.len() > 1
    }

    fn slots(&self, design: &Design) -> Result<Vec<ScheduleSlot>, String> {
        week::slots(&self.entries, design.company().first_weekday, !self.is_fleet())
    }

    fn even_offset(&self, design: &Design) -> Seconds {
        let cycle = |entry: &Entry| match entry.work {
            Work::Line(line, _) => design.get(line).map(Line::cycle),
            _ => None,
        };
        let longest = self.entries.iter().filter_map(cycle).max();
        week::even_offset(longest.unwrap_or(Seconds(1)), self.trains.len())
    }

    fn fleet(&mut self, ui: &mut Ui, railway: &Railway) {
        section(ui, &counted(self.trains.len(), "train"));
        let area =
            ScrollArea::vertical().id_salt("fleet").max_height(110.0).auto_shrink([false, true]);
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 20.0);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            area.show_rows(ui, 20.0, railway.trains.len(), |ui, rows| {
                for &(key, _) in &railway.trains_by_name[rows] {
                    let name = railway.name(MapItem::Train(key)).unwrap_or_default();
                    let mut is_in = self.trains.contains(&key);
                    if ui.checkbox(&mut is_in, shown(&name)).changed() {
                        self.trains.retain(|&other| other != key);
                        self.trains.extend(is_in.then_some(key));
                    }
                }
            });
        });
        if self.is_fleet() {
            ui.horizontal(|ui| {
                caption(ui, "Offset between trains");
                let even = show_seconds(self.even_offset(railway.design()));
                self.offset.show(ui, &even).on_hover_text("Leave it empty to space them evenly");
            });
        }
    }

    fn add_entry(&mut self, railway: &Railway) {
        let design = railway.design();
        let home = self.trains.first().and_then(|&train| match design.get(train)?.delivery {
            Delivery::Depot(depot) => Some(Work::Depot(depot)),
            Delivery::Track { .. } => None,
        });
        let line = railway.patterns.first().map(|it| Work::Line(it.line, None));
        let noon = |work| Entry::daily(Seconds(12 * HOUR), work);
        self.entries.extend(line.or(home).map(noon));
    }
}

impl Form for ScheduleEditor {
    fn names(&self) -> (&'static str, &'static str) {
        ("Weekly schedule", "Apply")
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (railway, design) = (&*cx.snapshot.railway, cx.snapshot.railway.design());
        self.trains.retain(|&train| design.get(train).is_some());
        chart(ui, &self.slots(design).unwrap_or_default(), railway);
        let (is_fleet, mut removed) = (self.is_fleet(), None);
        for (place, it) in self.entries.iter_mut().enumerate() {
            let (room, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), ENTRY), Sense::hover());
            if ui.is_rect_visible(room) {
                ui.painter().hline(room.x_range(), room.top(), (1.0, EDGE));
                let inside = room.with_min_y(room.top() + 7.0);
                let mut ui = ui.new_child(egui::UiBuilder::new().id_salt(place).max_rect(inside));
                ui.spacing_mut().item_spacing.y = 4.0;
                removed = removed.or(entry(&mut ui, it, is_fleet, railway).then_some(place));
            }
        }
        removed.map(|place| self.entries.remove(place));
        ui.horizontal(|ui| {
            if ui.button("Add a slot").clicked() {
                self.add_entry(railway);
            }
            hint(ui, "Each lasts until the next.");
        });
        self.fleet(ui, railway);
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        let schedule = self.slots(design)?;
        match self.trains[..] {
            [] => Err("no train is ticked".to_owned()),
            [train] => Ok(Command::SetSchedule(train, schedule)),
            _ => {
                let headway = self.offset.value()?.unwrap_or_else(|| self.even_offset(design));
                Ok(Command::Spread { trains: self.trains.clone(), schedule, headway })
            }
        }
    }

    fn removal(&self, _: &Design) -> Option<(&'static str, Command)> {
        let name = if self.is_fleet() { "Sell these trains" } else { "Sell this train" };
        let trains = self.trains.iter().map(|&train| train.into());
        (!self.trains.is_empty()).then(|| (name, Command::Remove(trains.collect())))
    }

    fn follow_up(&self) -> FollowUp {
        self.trains
            .first()
            .map_or(FollowUp::Nothing, |&train| FollowUp::Select(MapItem::Train(train)))
    }
}

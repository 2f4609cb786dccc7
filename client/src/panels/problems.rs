//! The problem list: stuck trains, deadlocks, gaps in lines, and schedules that cannot be met.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Label, RichText, ScrollArea, Sense, Ui, UiBuilder};
use sim_deterministic::design::{Line, Object, Stop, StopAt, Train, Work};
use sim_deterministic::units::{Seconds, Tick};
use sim_deterministic::{
    Author, Command, Describer, Key, Problem, Service, Standstill, Stuck, World,
};

use super::PanelContext;
use super::phrases::{counted, sentence};
use super::theme::{BAD, GOOD, RAISED, WARNING};
use super::widgets::callout;
use crate::background_task::BackgroundTask;
use crate::railway::{MapItem, Railway};
use crate::text::shown;

const REFRESH: Duration = Duration::from_secs(1);
/// With more trains than this, schedules are tried only on request.
const FEW_TRAINS: usize = 50;
const MOST_SHOWN: usize = 200;

#[derive(Debug)]
struct Entry {
    title: String,
    words: String,
    /// Whether trains stand, and are not only late.
    is_grave: bool,
    place: MapItem,
}

fn place_of(stop: &Stop, world: &World) -> Option<MapItem> {
    Some(match &stop.at {
        StopAt::Platforms(platforms) => MapItem::Station(world.design().get(platforms[0])?.station),
        StopAt::Waypoint(piece) => MapItem::Piece(*piece),
    })
}

/// The trains that cannot move again without an edit.
fn standing(world: &World) -> Vec<Entry> {
    let words = Describer(world);
    let deadlock = |ring: Vec<Key<Train>>| {
        let names: Vec<_> = ring.iter().map(|&train| words.train(train)).collect();
        let words = format!("Each holds track that another needs: {}.", names.join(", "));
        Entry {
            title: "Deadlock".to_owned(),
            words,
            is_grave: true,
            place: MapItem::Train(ring[0]),
        }
    };
    let entry = |stuck: &Stuck| Entry {
        title: format!("Stuck: {}", words.train(stuck.train)),
        words: format!("{}.", sentence(&words.stuck(stuck))),
        is_grave: true,
        place: MapItem::Train(stuck.train),
    };
    // The list is cut short, so the trains that hold up the rest come first.
    let mut stuck = world.query().stuck();
    stuck.sort_by_key(|it| (it.why.waits_for().is_some() && !it.is_behind_parked, it.since));
    let rings = stuck.iter().any(|it| it.is_deadlocked).then(|| world.query().deadlocks());
    rings.into_iter().flatten().map(deadlock).chain(stuck.iter().map(entry)).collect()
}

/// The legs of lines that no track serves, whether or not a train works them yet.
fn gaps(world: &World) -> Vec<Entry> {
    let (design, words, mut pathfinder) =
        (world.design(), Describer(world), world.query().pathfinder());
    let pieces = |stop: &Stop| match &stop.at {
        StopAt::Platforms(all) => {
            all.iter().filter_map(|&it| Some(design.get(it)?.piece())).collect()
        }
        StopAt::Waypoint(piece) => vec![*piece],
    };
    let mut entries = Vec::new();
    for (_, line) in design.iter::<Line>() {
        for [from, to] in line.stops.array_windows() {
            let (starts, ends) = (pieces(from), pieces(to));
            let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
            let faults = pairs.map(|(a, b)| pathfinder.fault(*a, &to.via, *b).filter(|_| a != b));
            let Some(faults) = faults.collect::<Option<Vec<_>>>() else { continue };
            let leg = format!("from {} to {}", words.stop(from), words.stop(to));
            let text = match faults.into_iter().find(|&why| why != Standstill::NoPath) {
                Some(why) => format!("No train can run {leg}: {}.", why.in_brief()),
                None => format!("No track leads {leg}."),
            };
            entries.extend(place_of(to, world).map(|place| Entry {
                title: format!("No path: {}", line.name),
                words: text,
                is_grave: true,
                place,
            }));
        }
    }
    entries
}

/// What each train cannot do even with the railway to itself.
fn unmet(mut world: World) -> Vec<Entry> {
    // A train that joins a line in mid-lap is late once, which is no fault of its schedule.
    let from_depot = |(key, train): (_, &Train)| {
        let slot = train.schedule.iter().find(|slot| matches!(slot.work, Work::Depot(_)))?;
        Some(Object::Train(
            key,
            Train { in_service: Tick(0) + slot.start.ticks(), ..train.clone() },
        ))
    };
    let trains: Vec<_> = world.design().iter().filter_map(from_depot).collect();
    let _ = world.apply(Author::SCENARIO, &Command::Replace(trains));
    let (words, mut problems) =
        (Describer(&world), world.query().schedule_problems(&mut |_, _| {}));
    problems.sort_by_key(|(_, problem)| match problem {
        Problem::Short(short) => -short.by.0,
        _ => i64::MIN,
    });
    let stop = |(service, index): (Service, u16)| {
        place_of(service.line(world.design())?.stops.get(usize::from(index))?, &world)
    };
    let entry = |(train, problem): (Key<Train>, Problem)| {
        let (text, call) = match problem {
            Problem::Short(short) => {
                let (call, by) = ((short.service, short.stop), (short.by.0 as u32).div_ceil(100));
                let (by, due) = (scenario::show_seconds(Seconds(by)), words.weekly(short.due));
                (format!("It needs {by} more to reach {} by {due}.", words.call(call)), Some(call))
            }
            Problem::TooLong(platform, by) => {
                (format!("It is {by} too long for {}.", words.platform(platform)), None)
            }
            Problem::Stuck(why, call) => {
                let place = call.map(|call| format!(" at or before {}", words.call(call)));
                (
                    format!("It would be stuck{}: {}.", place.unwrap_or_default(), why.in_brief()),
                    call,
                )
            }
        };
        Some(Entry {
            title: format!("Schedule not met: {}", words.train(train)),
            words: text,
            is_grave: matches!(problem, Problem::Stuck(..)),
            place: call.and_then(stop).unwrap_or(MapItem::Train(train)),
        })
    };
    problems.into_iter().filter_map(entry).collect()
}

/// One kind of problem: what was last found, and the search for more.
#[derive(Default)]
struct Search {
    found: Vec<Entry>,
    background_task: BackgroundTask<Vec<Entry>>,
    on: Weak<Railway>,
}

impl Search {
    fn is_of(&self, railway: &Arc<Railway>) -> bool {
        self.on.ptr_eq(&Arc::downgrade(railway))
    }

    fn start(
        &mut self,
        railway: &Arc<Railway>,
        find: impl FnOnce(&Railway) -> Vec<Entry> + Send + 'static,
    ) {
        let own = Arc::clone(railway);
        (self.on, self.background_task) =
            (Arc::downgrade(railway), BackgroundTask::start(move || find(&own)));
    }
}

#[derive(Default)]
pub(super) struct Problems {
    standing: Search,
    gaps: Search,
    unmet: Search,
    /// When the standing trains were last looked at, by both clocks.
    looked: Option<(Instant, Tick)>,
}

/// Says whether it was clicked.
fn card(ui: &mut Ui, entry: &Entry) -> bool {
    let shown = ui.scope_builder(UiBuilder::new().sense(Sense::CLICK), |ui| {
        let fill = RAISED.gamma_multiply(if ui.response().hovered() { 1.0 } else { 0.5 });
        egui::Frame::NONE.fill(fill).corner_radius(8).inner_margin(9).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 3.0;
            let colour = if entry.is_grave { BAD } else { WARNING };
            ui.add(Label::new(RichText::new(shown(&entry.title)).monospace().color(colour)).wrap());
            ui.add(Label::new(shown(&entry.words)).wrap());
        });
    });
    shown.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

impl Problems {
    fn search(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let (railway, tick) = (&cx.snapshot.railway, cx.snapshot.tick);
        let is_stale = !self.standing.is_of(railway) || self.looked.is_some_and(|it| it.1 != tick);
        if is_stale && !self.standing.background_task.is_out() {
            match self.looked.and_then(|(at, _)| REFRESH.checked_sub(at.elapsed())) {
                Some(rest) => ui.request_repaint_after(rest),
                None => {
                    let copy = cx.session.world();
                    self.looked = Some((Instant::now(), tick));
                    self.standing
                        .start(railway, move |_| copy().iter().flat_map(standing).collect());
                }
            }
        }
        if !self.gaps.is_of(railway) && !self.gaps.background_task.is_out() {
            self.gaps.start(railway, |railway| gaps(railway.world()));
        }
        if !self.unmet.is_of(railway)
            && !self.unmet.background_task.is_out()
            && (railway.trains.len() <= FEW_TRAINS || ui.button("Try every schedule").clicked())
        {
            self.unmet.start(railway, |railway| unmet(railway.world().clone()));
        }
        for search in [&mut self.standing, &mut self.gaps, &mut self.unmet] {
            if let Some(found) = search.background_task.answer(ui) {
                search.found = found;
            }
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        self.search(ui, cx);
        let searches = [&self.standing, &self.gaps, &self.unmet];
        let count: usize = searches.iter().map(|search| search.found.len()).sum();
        if self.unmet.background_task.is_out() {
            ui.label(RichText::new("Trying each train's week…").small().weak());
        } else if count == 0 {
            return callout(ui, "No problems found.", GOOD);
        } else {
            ui.label(RichText::new(counted(count, "problem")).small().weak());
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for entry in searches.iter().flat_map(|search| &search.found).take(MOST_SHOWN) {
                if card(ui, entry) {
                    cx.focus.visit(entry.place);
                }
            }
        });
    }
}

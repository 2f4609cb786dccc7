//! The problem list, and the badge and the notice that a new problem raises.

mod finding;

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use egui::{Align2, Area, Id, Label, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};
use sim_deterministic::units::Tick;

use self::finding::Entry;
use super::PanelContext;
use super::editors::rescue;
use super::phrases::counted;
use super::theme::{self, BAD, GOOD, RAISED, WARNING, WELL};
use super::widgets::{callout, write};
use crate::background_task::BackgroundTask;
use crate::fonts::semibold;
use crate::railway::Railway;
use crate::text::shown;

const REFRESH: Duration = Duration::from_secs(1);
/// A large world is looked at so seldom that this takes at most one part in so many of the time.
const THRIFT: u32 = 20;
/// With more trains than this, schedules are tried only on request.
const FEW_TRAINS: usize = 50;
const MOST_SHOWN: usize = 200;
const NOTICE_WIDTH: f32 = 300.0;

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

    /// Whether the railway has changed since the last search, which is over.
    fn is_due(&self, railway: &Arc<Railway>) -> bool {
        !self.is_of(railway) && !self.background_task.is_out()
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
    lines: Search,
    unmet: Search,
    /// When the standing trains were last looked at, by both clocks, and how long that took.
    looked: Option<(Instant, Tick)>,
    took: Duration,
    /// The titles of those that the player has been shown, and that have not gone away since.
    seen: HashSet<String>,
}

fn words(ui: &mut Ui, entry: &Entry) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let colour = if entry.is_grave { BAD } else { WARNING };
    ui.add(Label::new(RichText::new(shown(&entry.title)).monospace().color(colour)).wrap());
    ui.add(Label::new(shown(&entry.words)).wrap());
}

/// A click on it goes to its place.
fn card(ui: &mut Ui, cx: &mut PanelContext<'_>, entry: &Entry) {
    let shown = ui.scope_builder(UiBuilder::new().sense(Sense::CLICK), |ui| {
        let fill = RAISED.gamma_multiply(if ui.response().hovered() { 1.0 } else { 0.5 });
        egui::Frame::NONE.fill(fill).corner_radius(8).inner_margin(9).show(ui, |ui| {
            ui.set_width(ui.available_width());
            words(ui, entry);
            if let Some(train) = entry.place.train().filter(|_| entry.is_grave) {
                rescue::buttons(ui, cx, train);
            }
        });
    });
    if shown.response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
        cx.focus.visit(entry.place);
    }
}

impl Problems {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        [&self.standing, &self.lines, &self.unmet].into_iter().flat_map(|search| &search.found)
    }

    fn look_at_trains(&mut self, ui: &Ui, cx: &PanelContext<'_>) {
        let (railway, tick) = (&cx.snapshot.railway, cx.snapshot.tick);
        let is_stale = !self.standing.is_of(railway) || self.looked.is_some_and(|it| it.1 != tick);
        if !is_stale || self.standing.background_task.is_out() {
            return;
        }
        let interval = REFRESH.max(THRIFT * self.took);
        if let Some(rest) = self.looked.and_then(|(at, _)| interval.checked_sub(at.elapsed())) {
            return ui.request_repaint_after(rest);
        }
        let copy = cx.session.world();
        self.looked = Some((Instant::now(), tick));
        self.standing.start(railway, move |_| copy().iter().flat_map(finding::standing).collect());
    }

    fn try_schedules(&mut self, railway: &Arc<Railway>) {
        let units = super::measures::units();
        self.unmet.start(railway, move |railway| finding::unmet(railway.world().clone(), units));
    }

    /// Keeps looking, whether or not the list is open.
    pub(super) fn search(&mut self, ui: &Ui, cx: &PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        self.look_at_trains(ui, cx);
        if self.lines.is_due(railway) {
            self.lines.start(railway, |railway| {
                finding::gaps(railway.world())
                    .into_iter()
                    .chain(finding::unserved(railway))
                    .collect()
            });
        }
        if self.unmet.is_due(railway) && railway.trains.len() <= FEW_TRAINS {
            self.try_schedules(railway);
        }
        let answers = [&mut self.standing, &mut self.lines, &mut self.unmet].map(|search| {
            search.background_task.answer(ui).map(|found| search.found = found).is_some()
        });
        if let Some((began, _)) = self.looked.filter(|_| answers[0]) {
            self.took = began.elapsed().saturating_sub(crate::background_task::POLL);
        }
        if answers.contains(&true) {
            let titles: HashSet<&String> = self.entries().map(|entry| &entry.title).collect();
            self.seen = self.seen.iter().filter(|title| titles.contains(title)).cloned().collect();
        }
    }

    fn see_all(&mut self) {
        self.seen = self.entries().map(|entry| entry.title.clone()).collect();
    }

    /// Paints how many there are at the corner of their tab.
    pub(super) fn badge(&self, ui: &Ui, tab: Rect) {
        let count = self.entries().count();
        if count > 0 {
            let text = if count > 99 { "99+".to_owned() } else { count.to_string() };
            let colour = if self.entries().any(|entry| entry.is_grave) { BAD } else { WARNING };
            let size = vec2(9.0 + 6.5 * text.len() as f32, 15.0);
            let rect = Rect::from_center_size(tab.right_top() + vec2(-4.0, 3.0), size);
            ui.painter().rect_filled(rect, 8, colour);
            write(ui, (Align2::CENTER_CENTER, rect.center()), &text, (semibold(10.5), WELL), 30.0);
        }
    }

    /// Tells of the first that is new, over a corner of the map, until it is clicked or has gone.
    pub(super) fn notice(&mut self, ui: &Ui, cx: &mut PanelContext<'_>, clear: Rect) {
        let mut new = self.entries().filter(|entry| !self.seen.contains(&entry.title));
        let Some(entry) = new.next().cloned() else { return };
        let others = new.count();
        let area = Area::new(Id::new("problem"))
            .constrain_to(clear)
            .anchor(Align2::RIGHT_BOTTOM, vec2(-12.0, -40.0));
        let card = area.show(ui, |ui| {
            theme::card().inner_margin(10).show(ui, |ui| {
                ui.set_width(NOTICE_WIDTH.min(clear.width() - 44.0).max(100.0));
                words(ui, &entry);
                let row = ui.horizontal(|ui| {
                    let answers = ["Go there", "Dismiss"].map(|name| ui.button(name).clicked());
                    if others > 0 {
                        ui.label(RichText::new(format!("and {others} more")).small().weak());
                    }
                    answers
                });
                row.inner
            })
        });
        let goes = card.inner.inner[0] || card.response.clicked();
        if goes {
            cx.focus.visit(entry.place);
        }
        if goes || card.inner.inner[1] {
            self.see_all();
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        self.see_all();
        let (railway, count) = (&cx.snapshot.railway, self.entries().count());
        if self.unmet.is_due(railway) && ui.button("Try every schedule").clicked() {
            self.try_schedules(railway);
        }
        if count > 0 {
            ui.label(RichText::new(counted(count, "problem")).small().weak());
        } else if self.unmet.background_task.is_out() {
            ui.label(RichText::new("Trying each train's week…").small().weak());
        } else {
            callout(ui, "No problems found.", GOOD);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.entries().take(MOST_SHOWN).for_each(|entry| card(ui, cx, entry));
        });
    }
}

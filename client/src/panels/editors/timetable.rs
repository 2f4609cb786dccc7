//! A line's timetable: its service periods, its single departures, and the trains that those take.

use egui::Ui;
use scenario::show_seconds;
use sim_deterministic::design::{Design, Line, Object, Stock};
use sim_deterministic::units::Seconds;
use sim_deterministic::{Command, Key, World, limits};
use timetabling::{Error, Revision, Supply};

use super::costing::{Costing, Request};
use super::departures::{Grid, clock};
use super::fields::{depot_choice, pages};
use super::periods::PlanDraft;
use super::{FollowUp, Form, hint, stock};
use crate::panels::PanelContext;
use crate::panels::theme::TEXT;
use crate::panels::widgets::{fact, section};
use crate::railway::MapItem;

/// A line as it is to be, with no last stop for its service plan.
#[derive(Clone, PartialEq)]
pub(super) struct Serving(pub(super) Key<Line>, pub(super) Line);

impl Request for Serving {
    type Preview = ();

    fn revise(&self, supply: &Supply, world: &World) -> Result<(Revision, ()), Error> {
        Ok((timetabling::serve(self.0, self.1.clone(), supply, world)?, ()))
    }
}

pub(super) struct TimetableEditor {
    key: Key<Line>,
    /// As the world has it, and open.
    line: Line,
    draft: PlanDraft,
    costing: Costing<Serving>,
    grid: Grid,
    page: usize,
}

impl TimetableEditor {
    pub(super) fn of(
        key: Key<Line>,
        stock: Option<Stock>,
        cx: &mut PanelContext<'_>,
    ) -> Option<Self> {
        let (design, now) = (cx.snapshot.railway.design(), cx.snapshot.tick);
        let (line, weekday) =
            (timetabling::opened(design.get(key)?, design), design.company().first_weekday);
        let draft = line
            .plan
            .as_ref()
            .map_or_else(|| PlanDraft::usual(now, weekday), |it| PlanDraft::of(it, weekday));
        let costing = Costing::new(stock.unwrap_or_else(|| stock::of_line(key, design)), cx);
        Some(Self { key, line, draft, costing, grid: Grid::on_the_day_of(now), page: 0 })
    }

    fn trains(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        section(ui, "New trains");
        stock::choose(ui, &mut self.costing.stock, railway.design());
        stock::warn_of_platforms(ui, &self.costing.stock, &[self.key], railway);
        if railway.depots.len() > 1 {
            depot_choice(ui, &mut self.costing.depot, "The line's depot, or the nearest", railway);
        }
    }

    fn departures(&mut self, ui: &mut Ui, design: &Design) {
        let is_sound = |it: &sim_deterministic::design::ServicePlan| {
            it.periods.iter().all(|period| limits::HEADWAY.contains(&period.headway))
        };
        let Some(plan) = self.draft.plan().ok().filter(is_sound) else { return };
        let regular = plan.regular_departures();
        let runs = |&time: &Seconds| (time, plan.cancelled.binary_search(&time).is_err());
        let mut times: Vec<_> = regular.iter().chain(&plan.extra).map(runs).collect();
        times.sort_unstable();
        times.dedup();
        let chosen = times.iter().copied().find(|it| Some(it.0) == self.grid.chosen);
        self.grid.days(ui, design.company().first_weekday);
        if let Some(wish) = self.grid.controls(ui, chosen.map(|it| it.1)) {
            self.draft.grant(&wish, chosen, &regular);
            self.grid.follow(&wish);
        }
        match chosen.zip(self.line.stops.first()) {
            Some(((time, _), first)) => {
                let back = Seconds(time.0 + self.line.cycle().0.saturating_sub(first.dwell.0));
                hint(ui, &format!("It leaves at {}, and is back at {}.", clock(time), clock(back)));
            }
            None => hint(ui, "Click a departure, or type a time to add one."),
        }
        self.grid.show(ui, &times);
    }
}

impl Form for TimetableEditor {
    fn names(&self) -> (&'static str, &'static str) {
        ("Timetable", "Apply")
    }

    fn offer(&self) -> Option<String> {
        self.costing.offer()
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let design = cx.snapshot.railway.design();
        if let Some(line) = design.get(self.key) {
            self.line = timetabling::opened(line, design);
        }
        pages(ui, &mut self.page, &["Periods", "Departures"]);
        if self.page == 0 {
            self.draft.show(ui);
            self.trains(ui, cx);
        } else {
            self.departures(ui, design);
        }
        if let Ok(plan) = self.draft.plan() {
            let line = Line { plan: Some(plan), ..self.line.clone() };
            self.costing.keep_up(ui, cx, Serving(self.key, line));
        }
    }

    fn summary(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let line =
            self.costing.revision().and_then(|it| it.get(self.key, cx.snapshot.railway.design()));
        fact(ui, "Once round", &show_seconds(line.unwrap_or(&self.line).cycle()), TEXT);
        self.costing.show(ui, cx);
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        design.get(self.key).ok_or_else(|| Error::Missing.to_string())?;
        self.draft.plan().and_then(|_| self.costing.command(design))
    }

    fn removal(&self, _: &Design) -> Option<(&'static str, Command)> {
        let line = self.line.plan.as_ref().map(|_| Line { plan: None, ..self.line.clone() })?;
        Some(("Drop it", Command::Replace(vec![Object::Line(self.key, line)])))
    }

    fn confirm(&mut self) {
        self.costing.refresh();
    }

    fn is_busy(&self) -> bool {
        self.draft.plan().is_ok() && self.costing.is_busy()
    }

    fn follow_up(&self) -> FollowUp {
        FollowUp::Select(MapItem::Route(self.key))
    }
}

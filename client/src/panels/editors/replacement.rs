//! Replacing all the trains of a line.

use egui::Ui;
use sim_deterministic::design::{Design, Line};
use sim_deterministic::{Command, Key, World};
use timetabling::{Error, Revision, Supply};

use super::costing::{Costing, Request};
use super::{FollowUp, Form, hint, stock};
use crate::panels::PanelContext;
use crate::panels::phrases::counted;
use crate::panels::widgets::section;
use crate::railway::MapItem;

#[derive(Clone, PartialEq)]
struct Replacing(Key<Line>);

impl Request for Replacing {
    type Preview = ();

    fn revise(&self, supply: &Supply, world: &World) -> Result<(Revision, ()), Error> {
        Ok((timetabling::replace_stock(self.0, supply, world)?, ()))
    }
}

pub(super) struct Replacement {
    line: Key<Line>,
    costing: Costing<Replacing>,
}

impl Replacement {
    pub(super) fn of(line: Key<Line>, cx: &mut PanelContext<'_>) -> Self {
        Self { line, costing: Costing::new(stock::of_line(line, cx.snapshot.railway.design()), cx) }
    }
}

impl Form for Replacement {
    fn names(&self) -> (&'static str, &'static str) {
        ("Replace trains", "Replace")
    }

    fn offer(&self) -> Option<String> {
        self.costing.offer()
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        let Some(route) = railway.route(self.line) else { return };
        section(ui, &format!("The line's {} become", counted(route.trains.len(), "train")));
        stock::choose(ui, &mut self.costing.stock, railway.design());
        stock::describe(ui, &self.costing.stock, railway.design());
        stock::warn_of_platforms(ui, &self.costing.stock, &route.lines, railway);
        hint(ui, "Each is replaced when it is next in a depot, and the old one is sold.");
        self.costing.keep_up(ui, cx, Replacing(self.line));
    }

    fn summary(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        self.costing.show(ui, cx);
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        self.costing.command(design)
    }

    fn confirm(&mut self) {
        self.costing.refresh();
    }

    fn is_busy(&self) -> bool {
        self.costing.is_busy()
    }

    fn follow_up(&self) -> FollowUp {
        FollowUp::Select(MapItem::Route(self.line))
    }
}

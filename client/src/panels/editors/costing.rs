//! Keeping a draft's rosters and price worked out, without holding up the window.

use std::sync::{Arc, Weak};

use egui::Ui;
use sim_deterministic::design::{Depot, Design, Stock, Train};
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Key, World};
use timetabling::{Error, Revision, Supply};

use super::stock;
use crate::background_task::BackgroundTask;
use crate::panels::PanelContext;
use crate::panels::phrases::{counted, price};
use crate::panels::theme::TEXT;
use crate::panels::widgets::fact;
use crate::railway::Railway;

/// What a draft asks for, which `timetabling` makes an edit of.
pub(super) trait Request: Clone + PartialEq + Send + 'static {
    /// Whatever else the form shows of the answer.
    type Preview: Send + 'static;

    fn revise(&self, supply: &Supply, world: &World) -> Result<(Revision, Self::Preview), Error>;
}

pub(super) struct Costing<R: Request> {
    /// The type of any trains that are bought, and their depot.
    pub(super) stock: Stock,
    pub(super) depot: Option<Key<Depot>>,
    /// The stock's key, unless the world turns out to have it.
    spare_key: Key<Stock>,
    keys: Vec<Key<Train>>,
    asked: Option<(R, Supply, Weak<Railway>)>,
    task: BackgroundTask<Result<(Revision, R::Preview), Error>>,
    answer: Option<Result<(Revision, R::Preview), Error>>,
    /// The time that the rosters are made for, until they are next made afresh.
    now: Option<Tick>,
    is_behind: bool,
}

impl<R: Request> Costing<R> {
    pub(super) fn new(stock: Stock, cx: &mut PanelContext<'_>) -> Self {
        let (depot, keys, asked, task, answer, now) = Default::default();
        let spare_key = cx.fresh_key();
        Self { stock, depot, spare_key, keys, asked, task, answer, now, is_behind: true }
    }

    /// Which trains take which rosters turns on where they are, so that is looked at again.
    pub(super) fn refresh(&mut self) {
        (self.now, self.is_behind) = (None, true);
    }

    /// Keeps up with the draft and the railway, one answer at a time.
    pub(super) fn keep_up(&mut self, ui: &Ui, cx: &mut PanelContext<'_>, request: R) {
        self.answer = self.task.answer(ui).or(self.answer.take());
        let count = self.revision().map_or(0, |it| it.bought.len()).max(self.keys.len());
        self.keys.resize_with(count, || cx.fresh_key());
        let railway = &cx.snapshot.railway;
        let key = stock::key_of(&self.stock, railway.design()).unwrap_or(self.spare_key);
        let now = *self.now.get_or_insert(cx.snapshot.tick);
        let supply = Supply { stock: (key, self.stock.clone()), depot: self.depot, now };
        self.is_behind = self.asked.as_ref().is_none_or(|(asked, with, on)| {
            (asked, with) != (&request, &supply) || !on.ptr_eq(&Arc::downgrade(railway))
        });
        if self.is_behind && !self.task.is_out() {
            self.asked = Some((request.clone(), supply.clone(), Arc::downgrade(railway)));
            let railway = Arc::clone(railway);
            self.task = BackgroundTask::start(move || request.revise(&supply, railway.world()));
            ui.request_repaint();
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_behind || self.task.is_out()
    }

    pub(super) fn revision(&self) -> Option<&Revision> {
        Some(&self.answer.as_ref()?.as_ref().ok()?.0)
    }

    pub(super) fn preview(&self) -> Option<&R::Preview> {
        Some(&self.answer.as_ref()?.as_ref().ok()?.1)
    }

    pub(super) fn command(&self, design: &Design) -> Result<Command, String> {
        let (revision, _) = self.answer.as_ref().ok_or("")?.as_ref().map_err(Error::to_string)?;
        Ok(revision.command(design, self.keys.iter().copied()))
    }

    /// The words on a button that buys trains as well.
    pub(super) fn offer(&self) -> Option<String> {
        let bought = self.revision().map(|it| it.bought.len()).filter(|&count| count > 0)?;
        Some(format!("Buy {} and apply", counted(bought, "train")))
    }

    /// Says how many trains it takes, and what it costs.
    pub(super) fn show(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        let Some(revision) = self.revision() else { return };
        if let Some(fleet) = revision.fleet {
            let words = match revision.bought.len() {
                0 => counted(fleet, "train"),
                missing => format!("{}, {missing} of them new", counted(fleet, "train")),
            };
            fact(ui, "It takes", &words, TEXT);
        }
        let cost = revision.cost(cx.snapshot.railway.design());
        price(cost, cx.snapshot).inspect(|(words, ink)| fact(ui, "The change", words, *ink));
    }
}

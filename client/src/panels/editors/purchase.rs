//! Buying trains. They wait in their depot until they are given a schedule.

use egui::{DragValue, Ui};
use sim_deterministic::design::{
    Delivery, Depot, Design, Object, ScheduleSlot, Stock, Train, Work,
};
use sim_deterministic::units::{Money, Seconds, Tick};
use sim_deterministic::{Command, Key};

use super::fields::{depot_choice, numbered};
use super::{FollowUp, Form, Subject, hint, stock};
use crate::panels::PanelContext;
use crate::panels::phrases::price;
use crate::panels::widgets::{fact, field, section};
use crate::railway::MapItem;

const MOST: usize = 500;

pub(super) struct Purchase {
    stock: Stock,
    /// The stock's key, unless the world turns out to have it.
    spare_key: Key<Stock>,
    /// One for each train.
    keys: Vec<Key<Train>>,
    name: String,
    depot: Option<Key<Depot>>,
    now: Tick,
}

impl Purchase {
    pub(super) fn new(depot: Option<Key<Depot>>, cx: &mut PanelContext<'_>) -> Self {
        Self {
            stock: stock::usual(cx.snapshot.railway.design()),
            spare_key: cx.fresh_key(),
            keys: vec![cx.fresh_key()],
            name: "Train".to_owned(),
            depot,
            now: cx.snapshot.tick,
        }
    }
}

impl Form for Purchase {
    fn names(&self) -> (&'static str, &'static str) {
        ("Buy trains", "Buy")
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        let design = railway.design();
        section(ui, "How many");
        let mut count = self.keys.len();
        ui.horizontal(|ui| {
            count -= usize::from(ui.button("−").clicked());
            ui.add(DragValue::new(&mut count).range(1..=MOST).speed(0.1));
            count += usize::from(ui.button("+").clicked());
        });
        self.keys.resize_with(count.clamp(1, MOST), || cx.fresh_key());

        section(ui, "Type");
        stock::choose(ui, &mut self.stock, design);
        stock::describe(ui, &self.stock, design);
        let cost = Money(design.prices().of_train(&self.stock).0 * self.keys.len() as i64);
        price(cost, cx.snapshot).inspect(|(words, ink)| fact(ui, "Buying", words, *ink));

        section(ui, "Name, before the number");
        ui.add(field(&mut self.name, "none"));

        section(ui, "Delivered to");
        let first = railway.depots.first().map(|&(key, _)| key);
        self.depot = self.depot.filter(|&key| design.get(key).is_some()).or(first);
        depot_choice(ui, &mut self.depot, "", railway);
        hint(ui, "Or click a depot on the map. Their schedule comes next.");
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        let depot = self.depot.ok_or("trains are delivered to a depot, so build one first")?;
        let known = stock::key_of(&self.stock, design);
        let names = numbered(self.name.trim(), design.iter::<Train>().map(|(_, it)| &it.name));
        let trains = self.keys.iter().zip(names).map(|(&key, name)| {
            let train = Train {
                name,
                stock: known.unwrap_or(self.spare_key),
                delivery: Delivery::Depot(depot),
                in_service: self.now,
                schedule: vec![ScheduleSlot { start: Seconds(0), work: Work::Depot(depot) }],
                held_until: Tick(0),
            };
            Object::Train(key, train)
        });
        let stock = known.is_none().then(|| Object::Stock(self.spare_key, self.stock.clone()));
        Ok(Command::Build(stock.into_iter().chain(trains).collect()))
    }

    fn picks(&self) -> bool {
        true
    }

    fn pick(&mut self, thing: MapItem, _: &mut PanelContext<'_>) {
        if let MapItem::Depot(depot) = thing {
            self.depot = Some(depot);
        }
    }

    fn follow_up(&self) -> FollowUp {
        FollowUp::Open(Subject::Schedule(self.keys.clone()))
    }
}

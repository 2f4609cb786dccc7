//! The types of train that can be chosen: the world's own, and the catalogue's.

use egui::Ui;
use sim_deterministic::Key;
use sim_deterministic::design::{Design, Stock};

use super::fields::choice;

/// It is short enough for any platform that a newcomer is likely to build.
const USUAL: &str = "light-rail";

/// The first type that the world has, or else an everyday one.
pub(super) fn usual(design: &Design) -> Stock {
    let own = design.iter::<Stock>().map(|(_, stock)| stock.clone());
    let listed = authoring::stock::catalogue().into_iter().filter(|(id, _)| *id == USUAL);
    own.chain(listed.map(|(_, stock)| stock)).next().expect("the catalogue has it")
}

/// Its key, if the world has it already.
pub(super) fn key_of(stock: &Stock, design: &Design) -> Option<Key<Stock>> {
    design.iter::<Stock>().find(|(_, own)| *own == stock).map(|(key, _)| key)
}

fn described(stock: &Stock) -> String {
    format!("{}, {} m, {}", stock.name, stock.length.0 / 1000, stock.top_speed)
}

pub(super) fn choose(ui: &mut Ui, stock: &mut Stock, design: &Design) -> bool {
    let entries = || {
        let own = design.iter::<Stock>().map(|(_, stock)| stock.clone());
        let listed = authoring::stock::catalogue().into_iter().map(|(_, stock)| stock);
        let all = own.chain(listed.filter(|stock| key_of(stock, design).is_none()));
        all.map(|stock| (stock.clone(), described(&stock))).collect()
    };
    let name = described(stock);
    choice(ui, ("stock", ui.available_width()), (stock, &name), entries)
}

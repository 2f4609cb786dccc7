//! The types of train that can be chosen: the world's own, and the catalogue's.

use authoring::stock::formed_of;
use egui::Ui;
use sim_deterministic::design::{Design, Line, Stock};
use sim_deterministic::{Key, limits};

use super::fields::{caption, chip, choice};
use crate::panels::phrases::{length, money, speed};
use crate::panels::theme::{TEXT, WARNING};
use crate::panels::widgets::{callout, fact};
use crate::railway::Railway;

/// It is short enough for any platform that a newcomer is likely to build.
const USUAL: &str = "light-rail";

/// The first type that the world has, or else an everyday one.
pub(super) fn usual(design: &Design) -> Stock {
    let own = design.iter::<Stock>().map(|(_, stock)| stock.clone());
    let listed = authoring::stock::catalogue().into_iter().filter(|(id, _)| *id == USUAL);
    own.chain(listed.map(|(_, stock)| stock)).next().expect("the catalogue has it")
}

/// That of a line's first train, or else the usual.
pub(super) fn of_line(line: Key<Line>, design: &Design) -> Stock {
    let lines = timetabling::patterns_of(line, design);
    let own = timetabling::trains_of(&lines, design).find_map(|(_, train)| design.get(train.stock));
    own.cloned().unwrap_or_else(|| usual(design))
}

/// Its key, if the world has it already.
pub(super) fn key_of(stock: &Stock, design: &Design) -> Option<Key<Stock>> {
    design.iter::<Stock>().find(|(_, own)| *own == stock).map(|(key, _)| key)
}

fn described(stock: &Stock) -> String {
    format!("{}, {}, {}", stock.name, length(stock.length), speed(stock.top_speed))
}

pub(super) fn choose(ui: &mut Ui, stock: &mut Stock, design: &Design) {
    let entries = || {
        let own = design.iter::<Stock>().map(|(_, stock)| stock.clone());
        let listed = authoring::stock::catalogue().into_iter().map(|(_, stock)| stock);
        let all = own.chain(listed.filter(|stock| key_of(stock, design).is_none()));
        all.map(|stock| (stock.clone(), described(&stock))).collect()
    };
    let name = described(stock);
    choice(ui, ("stock", ui.available_width()), (stock, &name), entries);
    ui.horizontal(|ui| {
        caption(ui, "Units");
        ui.spacing_mut().item_spacing.x = 2.0;
        for units in limits::FORMATION {
            if chip(ui, &units.to_string(), units == stock.units).clicked() {
                *stock = formed_of(units, stock);
            }
        }
    });
}

pub(super) fn describe(ui: &mut Ui, stock: &Stock, design: &Design) {
    fact(ui, "Mass", &format!("{} t", stock.mass.0 / 1000), TEXT);
    fact(ui, "Braking", &format!("{} m/s²", f32::from(stock.braking.0) / 1000.0), TEXT);
    fact(ui, "Passengers", &stock.capacity.to_string(), TEXT);
    fact(
        ui,
        "An hour's work",
        &format!("costs {}", money(design.prices().of_an_hour(stock))),
        TEXT,
    );
}

/// Names the shortest platform of some lines, if the stock does not fit it.
pub(super) fn warn_of_platforms(
    ui: &mut Ui,
    stock: &Stock,
    lines: &[Key<Line>],
    railway: &Railway,
) {
    let (design, query) = (railway.design(), railway.world().query());
    let stops = lines.iter().filter_map(|&line| design.get(line)).flat_map(|line| &line.stops);
    let platforms = stops.flat_map(|stop| stop.at.platforms());
    let lengths = platforms.filter_map(|&key| Some((query.platform_length(design.get(key)?), key)));
    if let Some((shortest, key)) = lengths.min().filter(|it| it.0 < stock.length) {
        let (platform, length) = (railway.words().platform(key), length(shortest));
        callout(ui, &format!("It is too long for {platform}, which has {length}."), WARNING);
    }
}

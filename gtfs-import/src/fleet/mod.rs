//! The trains: which stock works each route, where the depots are, and each train's week.
//!
//! `stock` is chosen first and `yards` are placed. Then `blocks` joins the trips that the feed
//! gives to one train, by their block or by `links`, `portions` finds those that run coupled, and
//! `duties` chains the rest.

mod blocks;
mod duties;
mod links;
mod portions;
mod stock;
mod yards;

pub(super) use duties::{Duty, Task};
pub(super) use links::{Links, link};
pub(super) use portions::Portions;
pub(super) use stock::{Timer, drop_impossible};
pub(super) use yards::Yards;

use super::feed::{Dropped, Timetable};
use super::journey::Journey;
use super::network::Network;

pub(super) struct Fleet {
    pub(super) journeys: Vec<Journey>,
    pub(super) links: Links,
    pub(super) portions: Vec<Portions>,
    pub(super) yards: Yards,
    pub(super) duties: Vec<Duty>,
    /// Whether any train runs empty between depots while others are in service.
    pub(super) mixes_empty_moves: bool,
    pub(super) dropped: Vec<Dropped>,
}

impl Fleet {
    pub(super) fn plan(timetable: &Timetable, network: &Network, links: Links) -> Self {
        let mut yards = Yards::find(network, timetable);
        let mut dropped = Vec::new();
        let timers = stock::choose(timetable, network, &yards, &mut dropped);
        let (mut journeys, blocks) = blocks::journeys(timetable, network, &timers, &links);
        let portions = portions::couple(&mut journeys, timetable, network);
        yards.connect(&journeys);
        let turns = blocks::turns(blocks, &journeys, timetable, &mut yards, &mut dropped);
        let (duties, mixes_empty_moves) = duties::chain(turns, &journeys, timetable, &mut yards);
        Self { journeys, links, portions, yards, duties, mixes_empty_moves, dropped }
    }
}

//! From each released version of what is stored to the next.
//!
//! Format 1 is format 2 with no table of sections and no `capital`. Its records are in their
//! first versions.

use std::collections::VecDeque;

use super::convert::Stored;
use super::running::PricesV1;
use crate::design::{Capital, Kind, Node, Object, Prices, Stock};
use crate::geometry::{Bearing, Curve, Position};
use crate::key::Key;
use crate::limits;
use crate::units::Money;

/// What follows the design in format 1.
const FORMAT_1: [&str; 9] = [
    "clock",
    "authors",
    "undo",
    "accounts",
    "crowd",
    "line_figures",
    "load",
    "station_figures",
    "trains",
];

/// What everything cost in a world of format 1, in hundredths.
const FORMAT_1_PRICES: PricesV1 = PricesV1 {
    track: 5000,
    track_raised: 15_000,
    track_sunk: 25_000,
    signal: 200_000,
    station: 10_000_000,
    walk: 2_000_000,
    platform: 5_000_000,
    depot: 25_000_000,
    train: 300_000,
    train_speed: 1500,
    running: 4000,
    running_length: 100,
    upkeep_hours: 24_000,
};

/// The table of sections of a format that has none.
pub(super) fn implied_sections(format: u32, design: &str) -> Option<VecDeque<(String, u32)>> {
    let names = [design].into_iter().chain(FORMAT_1);
    (format == 1).then(|| names.map(|name| (name.to_owned(), 1)).collect())
}

/// Adds up what the objects of a format 1 world cost. They come in order of id, and are not yet
/// checked: one that is invalid counts for nothing here, and is refused with the world.
pub(super) struct Valuation {
    prices: Prices,
    nodes: Vec<(Key<Node>, (Position, Bearing))>,
    stock: Vec<(Key<Stock>, Money)>,
    spent: Money,
}

impl Default for Valuation {
    fn default() -> Self {
        Self {
            prices: FORMAT_1_PRICES.live(),
            nodes: Vec::new(),
            stock: Vec::new(),
            spent: Money(0),
        }
    }
}

fn find<T, V: Copy>(sorted: &[(Key<T>, V)], key: Key<T>) -> Option<V> {
    Some(sorted[sorted.binary_search_by_key(&key, |it| it.0).ok()?].1)
}

impl Valuation {
    #[expect(clippy::wildcard_enum_match_arm, reason = "format 1 will hold no new kind")]
    pub(super) fn add(&mut self, object: &Object) {
        // The nodes are needed only for the pieces, and in a large world they are a tenth of its memory.
        if object.id().kind() > Kind::Piece {
            self.nodes = Vec::new();
        }
        let price = match object {
            Object::Node(key, node)
                if node.position.is_on_earth() && node.bearing.0 < Bearing::TURN =>
            {
                self.nodes.push((*key, (node.position, node.bearing)));
                None
            }
            Object::Stock(key, stock) => {
                self.stock.push((*key, self.prices.of_train(stock)));
                None
            }
            Object::Piece(_, piece) => {
                let [from, to] =
                    piece.ends.map(|end| Some(end.side.leaving(find(&self.nodes, end.node)?)));
                let curve = from.zip(to).map(|(from, to)| Curve::between([from, to]));
                let curve = curve.filter(|curve| limits::PIECE_SPAN.contains(&curve.span));
                curve.map(|curve| self.prices.of_piece(piece, curve.length()))
            }
            Object::Train(_, train) => find(&self.stock, train.stock),
            other => Some(self.prices.flat(other)),
        };
        self.spent += price.unwrap_or_default();
    }

    pub(super) fn capital(self) -> Capital {
        Capital { prices: self.prices, spent: self.spent }
    }
}

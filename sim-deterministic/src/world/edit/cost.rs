//! What a command costs. Whatever it takes away counts for what was paid, since a world's prices
//! never change. What is lost in selling it is the treasury's to say.

use super::draft::{Draft, Reshaped};
use crate::design::{Object, Piece, Stock, Train};
use crate::key::Key;
use crate::units::Money;

pub(super) fn of(draft: &Draft<'_>, reshaped: &Reshaped) -> Money {
    let (world, design) = (draft.world, draft.design());
    let prices = design.prices();
    let flat = |object: &Option<Object>| object.as_ref().map_or(Money(0), |it| prices.flat(it));
    let changes = draft.changes.values();
    let mut cost = changes.fold(Money(0), |sum, it| sum + flat(&it.after) - flat(&it.before));

    let lifted = draft.changed::<Piece>().filter(|(_, _, after)| after.is_none());
    for key in lifted.map(|(key, ..)| key).chain(reshaped.keys().copied()) {
        if let Some((piece, length)) = design.get(key).zip(world.graph.length_of(key, design)) {
            cost = cost - prices.of_piece(piece, length);
        }
    }
    for (&key, (measure, _)) in reshaped {
        cost += prices.of_piece(draft.get(key), measure.length);
    }

    let price_before = |train: &Train| prices.of_train(&design.stock[design.slot(train.stock)]);
    let price_after = |train: &Train| prices.of_train(draft.get(train.stock));
    for (_, before, after) in draft.changed::<Train>() {
        cost += after.map_or(Money(0), price_after) - before.map_or(Money(0), price_before);
    }
    for (stock, before, after) in draft.changed::<Stock>() {
        let Some((before, after)) = before.zip(after) else { continue };
        let dearer = prices.of_train(after) - prices.of_train(before);
        if dearer != Money(0) {
            let is_left = |&train: &_| {
                !draft
                    .changes
                    .contains_key(&Key::<Train>::from_raw(design.trains.key(train)).into())
            };
            let trains = design.trains_of(stock).filter(is_left).count();
            cost += Money(dearer.0.saturating_mul(trains as i64));
        }
    }
    cost
}

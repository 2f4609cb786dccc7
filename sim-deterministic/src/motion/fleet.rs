//! The dynamics that each train runs with. A cache of stock and brake factors.

use hashes::Slot;

use super::Dynamics;
use crate::cell;
use crate::design::Stock;
use crate::units::Permille;

#[derive(Clone, Default)]
pub(crate) struct Fleet {
    /// One for each brake factor that a train of the stock has had.
    by_stock: Vec<Vec<(Permille, Dynamics)>>,
    by_train: Vec<(Slot, usize)>,
    made: u64,
}

impl Fleet {
    fn make(made: &mut u64, stock: &Stock, factor: Permille) -> Dynamics {
        *made += 1;
        let mut dynamics = Dynamics::of(stock, factor);
        dynamics.id = *made;
        dynamics
    }

    /// Takes in stock that is new or has changed.
    pub(crate) fn restock(&mut self, slot: Slot, stock: &Stock) {
        for (factor, dynamics) in cell(&mut self.by_stock, slot) {
            *dynamics = Self::make(&mut self.made, stock, *factor);
        }
    }

    pub(crate) fn assign(&mut self, train: Slot, (slot, stock): (Slot, &Stock), factor: Permille) {
        let variants = &mut self.by_stock[slot.index()];
        let variant =
            variants.iter().position(|variant| variant.0 == factor).unwrap_or_else(|| {
                variants.push((factor, Self::make(&mut self.made, stock, factor)));
                variants.len() - 1
            });
        *cell(&mut self.by_train, train) = (slot, variant);
    }

    #[inline]
    pub(crate) fn of(&self, train: Slot) -> &Dynamics {
        let (stock, variant) = self.by_train[train.index()];
        &self.by_stock[stock.index()][variant].1
    }
}

//! The dynamics that each train runs with. A cache of stock and brake factors.

use hashes::Slot;

use super::Dynamics;
use crate::columns::cell;
use crate::design::Stock;
use crate::units::Permille;

#[derive(Clone, Default)]
pub(crate) struct Fleet {
    all: Vec<Dynamics>,
    /// One for each brake factor that a train of the stock has had, by its number among all.
    by_stock: Vec<Vec<(Permille, u32)>>,
    by_train: Vec<u32>,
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
        for &(factor, number) in cell(&mut self.by_stock, slot).iter() {
            self.all[number as usize] = Self::make(&mut self.made, stock, factor);
        }
    }

    pub(crate) fn assign(&mut self, train: Slot, (slot, stock): (Slot, &Stock), factor: Permille) {
        let variants = &mut self.by_stock[slot.index()];
        let known = variants.iter().find(|variant| variant.0 == factor).map(|variant| variant.1);
        *cell(&mut self.by_train, train) = known.unwrap_or_else(|| {
            let number = self.all.len() as u32;
            variants.push((factor, number));
            self.all.push(Self::make(&mut self.made, stock, factor));
            number
        });
    }

    /// Forgets a train that is gone.
    pub(crate) fn release(&mut self, train: Slot) {
        self.by_train[train.index()] = u32::MAX;
    }

    /// The trains of some stock, in no order that may matter.
    pub(crate) fn trains_of(&self, stock: Slot) -> impl Iterator<Item = Slot> {
        self.by_stock[stock.index()].iter().flat_map(|&(_, number)| {
            let trains = self.by_train.iter().enumerate();
            trains.filter(move |(_, own)| **own == number).map(|(train, _)| Slot::at(train))
        })
    }

    #[inline]
    pub(super) fn number_of(&self, train: Slot) -> u32 {
        self.by_train[train.index()]
    }

    #[inline]
    pub(crate) fn of(&self, train: Slot) -> &Dynamics {
        &self[self.number_of(train)]
    }
}

impl std::ops::Index<u32> for Fleet {
    type Output = Dynamics;

    #[inline]
    fn index(&self, number: u32) -> &Dynamics {
        &self.all[number as usize]
    }
}

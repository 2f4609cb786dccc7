//! The dynamics that each train runs with. A cache of stock, formations and brake factors.

use std::collections::BTreeMap;

use hashes::Slot;
use smallvec::SmallVec;

use super::Dynamics;
use crate::columns::cell;
use crate::design::{Design, Stock};
use crate::units::Permille;

/// The stock of each unit, with the train's own first.
pub(crate) type Formation = SmallVec<[Slot; 2]>;

#[derive(Clone, Default)]
pub(crate) struct Fleet {
    all: Vec<Dynamics>,
    /// The number among all of each formation and brake factor that a train has had.
    numbers: BTreeMap<(Formation, Permille), u32>,
    /// The same for formations that run as they were.
    former: Vec<(Vec<Stock>, Permille, u32)>,
    by_train: Vec<u32>,
    made: u64,
    has_formations: bool,
}

impl Fleet {
    fn make(&mut self, (units, factor): &(Formation, Permille), design: &Design) -> Dynamics {
        let units: Vec<&Stock> = units.iter().map(|&unit| &design.stock[unit]).collect();
        self.make_of(&units, *factor)
    }

    fn make_of(&mut self, units: &[&Stock], factor: Permille) -> Dynamics {
        self.made += 1;
        let mut dynamics = Dynamics::of(units, factor);
        dynamics.id = self.made;
        dynamics
    }

    /// What has been made for trains whose own stock this is.
    fn led_by(&self, stock: Slot) -> impl Iterator<Item = (&(Formation, Permille), &u32)> {
        let from = self.numbers.range((Formation::from_elem(stock, 1), Permille(0))..);
        from.take_while(move |((units, _), _)| units[0] == stock)
    }

    /// Takes in stock that is new or has changed. No formation on the track has any of it.
    pub(crate) fn restock(&mut self, stock: Slot, design: &Design) {
        let known: Vec<_> = self.led_by(stock).map(|(key, &it)| (key.clone(), it)).collect();
        for (key, number) in known.into_iter().filter(|((units, _), _)| units.len() == 1) {
            self.all[number as usize] = self.make(&key, design);
        }
        if self.has_formations {
            self.numbers.retain(|(units, _), _| units.len() == 1 || !units.contains(&stock));
        }
    }

    pub(crate) fn assign(&mut self, train: Slot, key: (Formation, Permille), design: &Design) {
        self.has_formations |= key.0.len() > 1;
        *cell(&mut self.by_train, train) = self.numbers.get(&key).copied().unwrap_or_else(|| {
            let (number, dynamics) = (self.all.len() as u32, self.make(&key, design));
            self.numbers.insert(key, number);
            self.all.push(dynamics);
            number
        });
    }

    /// The same for a formation that has some stock which the design may no longer have.
    pub(crate) fn assign_former(&mut self, train: Slot, units: &[&Stock], factor: Permille) {
        let is_alike = |(own, its, _): &&(Vec<Stock>, Permille, u32)| {
            *its == factor && own.iter().eq(units.iter().copied())
        };
        let known = self.former.iter().find(is_alike).map(|&(.., number)| number);
        *cell(&mut self.by_train, train) = known.unwrap_or_else(|| {
            let (number, dynamics) = (self.all.len() as u32, self.make_of(units, factor));
            self.former.push((units.iter().copied().cloned().collect(), factor, number));
            self.all.push(dynamics);
            number
        });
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

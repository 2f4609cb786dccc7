//! Things that are found by key, by place in a list, or by where they are on the map.

use std::collections::HashMap;
use std::hash::Hash;

use editor_predictor::geometry::{Bounds, Entry, Index};

/// What a [`SpatialList`] needs to know of its items.
pub(crate) trait Located {
    type Key: Copy + Eq + Hash;

    fn key(&self) -> Self::Key;

    fn bounds(&self) -> Bounds;

    /// The heaviest is the last to be left off the map.
    fn weight(&self) -> u32 {
        0
    }
}

/// It begins in key order. Then a new item goes last, and the last fills the gap that one leaves.
#[derive(Clone)]
pub(crate) struct SpatialList<T: Located> {
    items: Vec<T>,
    places: HashMap<T::Key, u32>,
    /// It names items by their places.
    pub(crate) index: Index<u32>,
}

impl<T: Located> Default for SpatialList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), places: HashMap::new(), index: Index::default() }
    }
}

impl<T: Located> std::ops::Deref for SpatialList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Located> SpatialList<T> {
    pub(crate) fn place(&self, key: T::Key) -> Option<u32> {
        self.places.get(&key).copied()
    }

    pub(crate) fn find(&self, key: T::Key) -> Option<&T> {
        Some(&self.items[self.place(key)? as usize])
    }

    /// For changes that leave each item's key, box and weight alone.
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }

    /// Puts each item in place of the one of its key, or removes that.
    pub(super) fn update(&mut self, changes: Vec<(T::Key, Option<T>)>) {
        if self.items.is_empty() {
            self.items = changes.into_iter().filter_map(|(_, item)| item).collect();
            self.places = self.items.iter().map(T::key).zip(0..).collect();
            self.index = (0..self.items.len() as u32).map(|place| self.entry(place)).collect();
            return;
        }
        for (key, item) in changes {
            match (self.place(key), item) {
                (Some(place), Some(item)) => self.replace(place, item),
                (Some(place), None) => self.remove(place),
                (None, Some(item)) => {
                    self.items.push(item);
                    self.enter(self.items.len() as u32 - 1);
                }
                (None, None) => {}
            }
        }
    }

    fn entry(&self, place: u32) -> Entry<u32> {
        let item = &self.items[place as usize];
        Entry { bounds: item.bounds(), item: place, weight: item.weight() }
    }

    fn enter(&mut self, place: u32) {
        self.places.insert(self.items[place as usize].key(), place);
        self.index.insert(self.entry(place));
    }

    fn replace(&mut self, place: u32, item: T) {
        let (old, extent) = (self.entry(place), (item.bounds(), item.weight()));
        self.items[place as usize] = item;
        if (old.bounds, old.weight) != extent {
            self.index.remove(place, old.bounds);
            self.index.insert(self.entry(place));
        }
    }

    fn remove(&mut self, place: u32) {
        let (gone, last) = (self.items.swap_remove(place as usize), self.items.len() as u32);
        self.places.remove(&gone.key());
        self.index.remove(place, gone.bounds());
        if let Some(moved) = self.items.get(place as usize) {
            self.index.remove(last, moved.bounds());
            self.enter(place);
        }
    }
}

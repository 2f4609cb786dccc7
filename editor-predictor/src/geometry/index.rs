//! Finding what lies in a part of the map, at no finer a grain than can be seen.

use basemap::{Mercator, View};

/// An upright box on the map. It may reach past the antimeridian.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// Its north-west corner.
    pub min: Mercator,
    /// Its south-east corner.
    pub max: Mercator,
}

impl Bounds {
    /// The box of one point.
    pub fn at(point: Mercator) -> Self {
        Self { min: point, max: point }
    }

    /// What a view shows.
    pub fn of(view: &View) -> Self {
        Self { min: view.point([0.0, 0.0]), max: view.point(view.size) }
    }

    /// The box that holds both.
    pub fn with(self, other: Self) -> Self {
        Self {
            min: Mercator { x: self.min.x.min(other.min.x), y: self.min.y.min(other.min.y) },
            max: Mercator { x: self.max.x.max(other.max.x), y: self.max.y.max(other.max.y) },
        }
    }

    /// The box with a margin on every side.
    pub fn grown(self, by: f64) -> Self {
        Self {
            min: Mercator { x: self.min.x - by, y: self.min.y - by },
            max: Mercator { x: self.max.x + by, y: self.max.y + by },
        }
    }

    /// Its middle.
    pub fn middle(self) -> Mercator {
        Mercator { x: self.min.x.midpoint(self.max.x), y: self.min.y.midpoint(self.max.y) }
    }

    /// Its width and height.
    pub fn size(self) -> [f64; 2] {
        [self.max.x - self.min.x, self.max.y - self.min.y]
    }

    /// The greater of its width and height.
    pub fn longest_side(self) -> f64 {
        self.size()[0].max(self.size()[1])
    }

    /// Whether another lies wholly within it.
    pub fn holds(self, other: Self) -> bool {
        self.with(other) == self
    }

    /// Whether they overlap anywhere, given that the world repeats to the east and west.
    pub fn meets(self, other: Self) -> bool {
        let apart = (self.middle().x - other.middle().x).abs();
        self.min.y <= other.max.y
            && other.min.y <= self.max.y
            && apart.min((1.0 - apart).abs()) <= self.size()[0].midpoint(other.size()[0])
    }
}

/// An item of an [`Index`], or a group of them.
#[derive(Clone, Copy)]
pub struct Entry<T> {
    /// Its box.
    pub bounds: Bounds,
    /// The item, or the one that stands for the group.
    pub item: T,
    /// The heaviest item stands for its neighbours when they are too close to tell apart.
    pub weight: u32,
}

impl<T> Entry<T> {
    /// An item that weighs nothing.
    pub fn new(item: T, bounds: Bounds) -> Self {
        Self { bounds, item, weight: 0 }
    }

    fn with(self, other: Self) -> Self {
        let bounds = self.bounds.with(other.bounds);
        Self { bounds, ..if other.weight > self.weight { other } else { self } }
    }
}

/// One item, or two halves with the box and the heaviest item of both.
#[derive(Clone)]
struct Node<T> {
    entry: Entry<T>,
    count: u32,
    halves: Option<Box<[Self; 2]>>,
}

impl<T: Copy + PartialEq> Node<T> {
    fn leaf(entry: Entry<T>) -> Self {
        Self { entry, count: 1, halves: None }
    }

    fn balanced(entries: &mut [Entry<T>]) -> Option<Self> {
        let (entry, count) = (entries.iter().copied().reduce(Entry::with)?, entries.len());
        if count == 1 {
            return Some(Self::leaf(entry));
        }
        let [width, height] = entry.bounds.size();
        let place = |entry: &Entry<T>| match width > height {
            true => entry.bounds.middle().x,
            false => entry.bounds.middle().y,
        };
        entries.select_nth_unstable_by(count / 2, |a, b| place(a).total_cmp(&place(b)));
        let (first, second) = entries.split_at_mut(count / 2);
        let halves = Box::new([Self::balanced(first)?, Self::balanced(second)?]);
        Some(Self { entry, count: count as u32, halves: Some(halves) })
    }

    fn gather(&self, entries: &mut Vec<Entry<T>>) {
        match &self.halves {
            Some(halves) => halves.iter().for_each(|half| half.gather(entries)),
            None => entries.push(self.entry),
        }
    }

    /// Takes in a change to a half. If one has over three quarters, both are made again.
    fn refit(&mut self) {
        let Some([first, second]) = self.halves.as_deref() else { return };
        (self.entry, self.count) = (first.entry.with(second.entry), first.count + second.count);
        if first.count.min(second.count) < self.count / 4 {
            let mut entries = Vec::with_capacity(self.count as usize);
            self.gather(&mut entries);
            *self = Self::balanced(&mut entries).expect("a node has items");
        }
    }

    fn insert(&mut self, entry: Entry<T>) {
        match self.halves.as_deref_mut() {
            None => self.halves = Some(Box::new([Self::leaf(self.entry), Self::leaf(entry)])),
            Some([first, second]) => {
                let girth = |bounds: Bounds| bounds.size()[0] + bounds.size()[1];
                let cost = |half: &Self| {
                    let bounds = half.entry.bounds;
                    (girth(bounds.with(entry.bounds)) - girth(bounds), half.count)
                };
                if cost(second) < cost(first) { second } else { first }.insert(entry);
            }
        }
        self.refit();
    }

    fn is_only(&self, item: T) -> bool {
        self.halves.is_none() && self.entry.item == item
    }

    /// Says whether the item was in one of its halves.
    fn remove(&mut self, item: T, bounds: Bounds) -> bool {
        let Some(halves) = self.halves.as_deref_mut().filter(|_| self.entry.bounds.holds(bounds))
        else {
            return false;
        };
        if let Some(place) = halves.iter().position(|half| half.is_only(item)) {
            let other = &mut halves[1 - place];
            *self = Self { halves: other.halves.take(), ..*other };
            return true;
        }
        let was_there = halves.iter_mut().any(|half| half.remove(item, bounds));
        if was_there {
            self.refit();
        }
        was_there
    }

    fn visit(&self, region: Bounds, grain: f64, visitor: &mut impl FnMut(&Entry<T>)) {
        match &self.halves {
            _ if !self.entry.bounds.meets(region) => {}
            Some(halves) if self.entry.bounds.longest_side() >= grain => {
                halves.iter().for_each(|half| half.visit(region, grain, visitor));
            }
            _ => visitor(&self.entry),
        }
    }
}

/// A tree of boxes, which stays balanced as items come and go.
#[derive(Clone)]
pub struct Index<T>(Option<Node<T>>);

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy + PartialEq> FromIterator<Entry<T>> for Index<T> {
    fn from_iter<I: IntoIterator<Item = Entry<T>>>(entries: I) -> Self {
        Self(Node::balanced(&mut Vec::from_iter(entries)))
    }
}

impl<T: Copy + PartialEq> Index<T> {
    /// Adds an item that it does not have.
    pub fn insert(&mut self, entry: Entry<T>) {
        match &mut self.0 {
            Some(root) => root.insert(entry),
            None => self.0 = Some(Node::leaf(entry)),
        }
    }

    /// Takes out an item, given the box that it was added with.
    pub fn remove(&mut self, item: T, bounds: Bounds) {
        let was_there = self.0.take_if(|root| root.is_only(item)).is_some()
            || self.0.as_mut().is_some_and(|root| root.remove(item, bounds));
        debug_assert!(was_there, "no such item has that box");
    }

    /// A box that holds all of it.
    pub fn bounds(&self) -> Option<Bounds> {
        Some(self.0.as_ref()?.entry.bounds)
    }

    /// Visits what meets a region. A group smaller than `grain` is visited once, as a whole.
    pub fn visit(&self, region: Bounds, grain: f64, visitor: &mut impl FnMut(&Entry<T>)) {
        self.0.iter().for_each(|root| root.visit(region, grain, visitor));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64) -> Bounds {
        Bounds::at(Mercator { x, y: 0.5 })
    }

    fn found(index: &Index<u32>, region: Bounds, grain: f64) -> Vec<u32> {
        let mut items = Vec::new();
        index.visit(region, grain, &mut |entry| items.push(entry.item));
        items.sort_unstable();
        items
    }

    #[test]
    fn a_region_finds_its_own_items_even_across_the_antimeridian() {
        let index = (0..101).map(|item| Entry::new(item, at(f64::from(item) / 101.0))).collect();
        assert_eq!(found(&index, at(0.5).grown(0.02), 0.0), [49, 50, 51, 52]);
        assert_eq!(found(&index, at(0.999).grown(0.012), 0.0), [0, 1, 100]);
    }

    #[test]
    fn the_heaviest_stands_for_a_crowd() {
        let entry =
            |item| Entry { item, bounds: at(0.3 + f64::from(item) * 1e-6), weight: item % 7 };
        let mut index = (0..9).map(entry).collect();
        assert_eq!(found(&index, at(0.3).grown(0.1), 1e-3), [6]);
        index.remove(6, entry(6).bounds);
        assert_eq!(found(&index, at(0.3).grown(0.1), 1e-3), [5]);
    }

    #[test]
    fn items_that_come_and_go_along_a_line_leave_the_tree_shallow() {
        fn depth(node: &Node<u32>) -> u32 {
            node.halves.iter().flat_map(|it| it.iter()).map(|it| 1 + depth(it)).max().unwrap_or(0)
        }
        let (mut index, bounds) = (Index::default(), |item| at(f64::from(item) / 4000.0));
        (0..2000).for_each(|item| index.insert(Entry::new(item, bounds(item))));
        (0..2000).filter(|item| item % 4 > 0).for_each(|item| index.remove(item, bounds(item)));
        assert_eq!(
            found(&index, bounds(1000).grown(9.0 / 4000.0), 0.0),
            [992, 996, 1000, 1004, 1008]
        );
        assert_eq!(index.bounds(), Some(bounds(0).with(bounds(1996))));
        // Each level down leaves at most three quarters.
        assert!(index.0.as_ref().map(depth) <= Some(22));
    }
}

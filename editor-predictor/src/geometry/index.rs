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
pub struct Entry {
    /// Its box.
    pub bounds: Bounds,
    /// Its number.
    pub item: u32,
    /// The heaviest item stands for its neighbours when they are too close to tell apart.
    pub(crate) weight: u32,
}

/// A balanced tree of boxes, each node followed by its two halves. A node has its heaviest item.
pub struct Index(Vec<Entry>);

impl Index {
    /// Items are numbered in the order given.
    pub fn new(items: impl Iterator<Item = (Bounds, u32)>) -> Self {
        let entry = |(item, (bounds, weight))| Entry { bounds, item, weight };
        let mut entries: Vec<Entry> = (0..).zip(items).map(entry).collect();
        let mut index = Self(Vec::with_capacity(2 * entries.len()));
        index.add(&mut entries);
        index
    }

    fn add(&mut self, entries: &mut [Entry]) {
        let merge = |a: Entry, b: Entry| Entry {
            bounds: a.bounds.with(b.bounds),
            ..if b.weight > a.weight { b } else { a }
        };
        let Some(node) = entries.iter().copied().reduce(merge) else { return };
        self.0.push(node);
        if entries.len() > 1 {
            let ([width, height], half) = (node.bounds.size(), entries.len() / 2);
            let place = |entry: &Entry| match width > height {
                true => entry.bounds.middle().x,
                false => entry.bounds.middle().y,
            };
            entries.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
            self.add(&mut entries[..half]);
            self.add(&mut entries[half..]);
        }
    }

    /// A box that holds all of it.
    pub fn bounds(&self) -> Option<Bounds> {
        Some(self.0.first()?.bounds)
    }

    /// Visits what meets a region. A group smaller than `grain` is visited once, as a whole.
    pub fn visit(&self, region: Bounds, grain: f64, visitor: &mut impl FnMut(&Entry)) {
        visit(&self.0, region, grain, visitor);
    }
}

fn visit(nodes: &[Entry], region: Bounds, grain: f64, visitor: &mut impl FnMut(&Entry)) {
    let Some((node, below)) = nodes.split_first().filter(|(node, _)| node.bounds.meets(region))
    else {
        return;
    };
    if below.is_empty() || node.bounds.longest_side() < grain {
        return visitor(node);
    }
    let (first, second) = below.split_at(nodes.len().div_ceil(2) / 2 * 2 - 1);
    visit(first, region, grain, visitor);
    visit(second, region, grain, visitor);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64) -> Bounds {
        Bounds::at(Mercator { x, y: 0.5 })
    }

    fn found(index: &Index, region: Bounds, grain: f64) -> Vec<u32> {
        let mut items = Vec::new();
        index.visit(region, grain, &mut |entry| items.push(entry.item));
        items.sort_unstable();
        items
    }

    #[test]
    fn a_region_finds_its_own_items_even_across_the_antimeridian() {
        let index = Index::new((0..101).map(|item| (at(f64::from(item) / 101.0), 0)));
        assert_eq!(found(&index, at(0.5).grown(0.02), 0.0), [49, 50, 51, 52]);
        assert_eq!(found(&index, at(0.999).grown(0.012), 0.0), [0, 1, 100]);
    }

    #[test]
    fn the_heaviest_stands_for_a_crowd() {
        let index = Index::new((0..9).map(|item| (at(0.3 + f64::from(item) * 1e-6), item % 7)));
        assert_eq!(found(&index, at(0.3).grown(0.1), 1e-3), [6]);
    }
}

//! Many short lists in one allocation.

/// A list in an [`Arena`]. Writing to the list takes this mutably, and the only way to get it
/// mutably is through its table, which marks the chunk for hashing.
#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    start: u32,
    len: u32,
    /// A power of two, or 0 before the first use.
    capacity: u32,
}

impl List {
    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len as u32);
    }
}

#[derive(Clone)]
pub(crate) struct Arena<T> {
    items: Vec<T>,
    /// The starts of unused blocks, by the logarithm of their capacity.
    vacant: [Vec<u32>; 32],
}

impl<T: Copy> Arena<T> {
    pub(crate) fn new() -> Self {
        Self { items: Vec::new(), vacant: Default::default() }
    }

    #[inline]
    pub(crate) fn get(&self, list: &List) -> &[T] {
        &self.items[list.range()]
    }

    pub(crate) fn get_mut(&mut self, list: &mut List) -> &mut [T] {
        &mut self.items[list.range()]
    }

    pub(crate) fn push(&mut self, list: &mut List, item: T) {
        if list.len == list.capacity {
            let capacity = (2 * list.capacity).max(4);
            let start = (self.vacant[capacity.ilog2() as usize].pop()).unwrap_or_else(|| {
                let start = self.items.len();
                self.items.resize(start + capacity as usize, item);
                u32::try_from(start).expect("memory runs out before offsets do")
            });
            self.items.copy_within(list.range(), start as usize);
            let len = list.len;
            self.free(std::mem::replace(list, List { start, len, capacity }));
        }
        self.items[list.range().end] = item;
        list.len += 1;
    }

    pub(crate) fn drop_first(&mut self, list: &mut List, count: usize) {
        self.get_mut(list).copy_within(count.., 0);
        list.len -= count as u32;
    }

    pub(crate) fn free(&mut self, list: List) {
        if list.capacity > 0 {
            self.vacant[list.capacity.ilog2() as usize].push(list.start);
        }
    }
}

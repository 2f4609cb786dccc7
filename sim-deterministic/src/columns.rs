//! Caches that are kept in plain vectors beside a table, and indexed by its slots.

use hashes::Slot;

/// The entry for a slot in a column kept beside a table, which grows to hold it.
#[inline]
pub(crate) fn cell<T: Default>(column: &mut Vec<T>, slot: Slot) -> &mut T {
    cell_or(column, slot, T::default)
}

/// The same, where `blank` makes any new entries.
#[inline]
pub(crate) fn cell_or<T>(column: &mut Vec<T>, slot: Slot, blank: impl FnMut() -> T) -> &mut T {
    if column.len() <= slot.index() {
        grow(column, slot.index() + 1, blank);
    }
    &mut column[slot.index()]
}

/// It takes an eighth more room at a time. Doubling would waste a tenth of a large world's memory.
#[cold]
fn grow<T>(column: &mut Vec<T>, length: usize, blank: impl FnMut() -> T) {
    if column.capacity() < length {
        column.reserve_exact(length + length / 8 - column.len());
    }
    column.resize_with(length, blank);
}

//! Caches that are kept in plain vectors beside a table, and indexed by its slots.

/// The entry for a slot in a column kept beside a table, which grows to hold it.
#[inline]
pub(crate) fn cell<T: Clone + Default>(column: &mut Vec<T>, slot: hashes::Slot) -> &mut T {
    if column.len() <= slot.index() {
        column.resize(slot.index() + 1, T::default());
    }
    &mut column[slot.index()]
}

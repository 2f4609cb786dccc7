//! The storage of a column's page, which can be shared with a copy until it is next written.

use std::sync::Arc;

use crate::Digest;

#[derive(Clone)]
pub(crate) struct Cell<T> {
    pub(crate) key: u64,
    /// As it was last hashed.
    pub(crate) digest: Digest,
    pub(crate) record: Option<T>,
}

/// While the cells are shared, `own` is empty. So the bounds check that every access needs anyway
/// is all that sharing costs the others.
#[derive(Clone)]
pub(crate) struct Cells<T> {
    own: Vec<Cell<T>>,
    shared: Option<Arc<Vec<Cell<T>>>>,
}

impl<T> Default for Cells<T> {
    fn default() -> Self {
        Self { own: Vec::new(), shared: None }
    }
}

impl<T> Cells<T> {
    #[cold]
    pub(crate) fn all(&self) -> &[Cell<T>] {
        self.shared.as_deref().unwrap_or(&self.own)
    }

    #[inline]
    pub(crate) fn get(&self, place: usize) -> &Cell<T> {
        self.own.get(place).unwrap_or_else(|| &self.all()[place])
    }

    pub(crate) fn share(&mut self) -> Arc<Vec<Cell<T>>> {
        Arc::clone(self.shared.get_or_insert_with(|| Arc::new(std::mem::take(&mut self.own))))
    }
}

impl<T: Clone> Cells<T> {
    /// Takes shared cells back, which copies them only if somebody still has them.
    #[cold]
    pub(crate) fn all_mut(&mut self) -> &mut Vec<Cell<T>> {
        if let Some(shared) = self.shared.take() {
            self.own = Arc::unwrap_or_clone(shared);
        }
        &mut self.own
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, place: usize) -> &mut Cell<T> {
        match place < self.own.len() {
            true => &mut self.own[place],
            false => &mut self.all_mut()[place],
        }
    }
}

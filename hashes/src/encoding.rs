//! Room for the bytes that a record is hashed as.

/// Bytes that are being appended. Those that do not fit are only counted, and all are then written
/// again with more room. So appending never calls the allocator, which makes it twice as fast.
#[derive(Clone, Default)]
pub struct Encoding {
    room: Box<[u8]>,
    length: usize,
}

impl Encoding {
    /// Appends some bytes.
    #[inline(always)]
    pub fn append(&mut self, bytes: &[u8]) {
        let end = self.length.wrapping_add(bytes.len());
        if let Some(room) = self.room.get_mut(self.length..end) {
            room.copy_from_slice(bytes);
        }
        self.length = end;
    }

    /// Appends `N` bytes for each of some items.
    #[inline(always)]
    pub fn append_each<T, const N: usize>(&mut self, items: &[T], bytes: impl Fn(&T) -> [u8; N]) {
        let end = self.length.wrapping_add(N * items.len());
        if let Some(room) = self.room.get_mut(self.length..end) {
            room.as_chunks_mut().0.iter_mut().zip(items).for_each(|(room, it)| *room = bytes(it));
        }
        self.length = end;
    }

    /// What `encode` appends to nothing.
    #[inline(always)]
    pub fn of(&mut self, encode: impl Fn(&mut Self)) -> &[u8] {
        loop {
            self.length = 0;
            encode(self);
            if self.length <= self.room.len() {
                return &self.room[..self.length];
            }
            self.room = vec![0; self.length + self.length / 2].into();
        }
    }
}

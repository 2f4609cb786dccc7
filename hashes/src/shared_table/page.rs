//! One page of a shared table, kept small.

use std::sync::OnceLock;

use super::Codec;

pub(super) const PAGE: usize = 128;

/// The keys of a page. Those that are close together, as counted ones are, take 2 bytes each.
#[derive(Clone)]
enum Keys {
    After(u64, Box<[u16; PAGE]>),
    Whole(Box<[u64; PAGE]>),
}

impl Keys {
    #[inline]
    fn get(&self, place: usize) -> u64 {
        match self {
            Self::After(first, offsets) => first + u64::from(offsets[place]),
            Self::Whole(keys) => keys[place],
        }
    }

    fn set(&mut self, place: usize, key: u64) {
        if let Self::After(first, offsets) = self {
            match key.checked_sub(*first).and_then(|offset| offset.try_into().ok()) {
                Some(offset) => offsets[place] = offset,
                None => *self = Self::Whole(Box::new(std::array::from_fn(|place| self.get(place)))),
            }
        }
        if let Self::Whole(keys) = self {
            keys[place] = key;
        }
    }
}

type Records<T> = Box<[Option<T>]>;

/// It has its records, or their compressed encoding, or both.
#[derive(Clone)]
pub(super) struct Page<T> {
    keys: Keys,
    records: OnceLock<Records<T>>,
    packed: Option<Box<[u8]>>,
}

impl<T> Page<T> {
    pub(super) fn starting_at(key: u64) -> Self {
        let records: Records<T> = (0..PAGE).map(|_| None).collect();
        Self { keys: Keys::After(key, Box::new([0; PAGE])), records: records.into(), packed: None }
    }

    #[inline]
    pub(super) fn key(&self, place: usize) -> u64 {
        self.keys.get(place)
    }

    #[inline]
    pub(super) fn records(&self, codec: Codec<T>) -> &[Option<T>] {
        self.records.get_or_init(|| {
            let packed = self.packed.as_deref().unwrap_or_default();
            let bytes = zstd::decode_all(packed).expect("it was packed here");
            let mut bytes = bytes.as_slice();
            let record =
                |_| (bytes.split_off_first() == Some(&1)).then(|| (codec.unpack)(&mut bytes));
            (0..PAGE).map(record).collect()
        })
    }

    /// Puts a record in a place, and returns the one that was there.
    pub(super) fn replace(
        &mut self,
        place: usize,
        key: u64,
        record: Option<T>,
        codec: Codec<T>,
    ) -> Option<T> {
        self.records(codec);
        self.packed = None;
        self.keys.set(place, key);
        std::mem::replace(&mut self.records.get_mut()?[place], record)
    }

    /// Keeps only the encoding, until a record is next asked for.
    pub(super) fn pack(&mut self, codec: Codec<T>) {
        let Some(records) = self.records.take().filter(|_| self.packed.is_none()) else { return };
        let mut bytes = Vec::new();
        for record in &records {
            bytes.push(record.is_some().into());
            record.iter().for_each(|record| (codec.pack)(record, &mut bytes));
        }
        let packed = zstd::bulk::compress(&bytes, 1).expect("any bytes can be compressed");
        self.packed = Some(packed.as_slice().into());
    }
}

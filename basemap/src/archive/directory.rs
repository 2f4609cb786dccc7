//! The sorted lists that say where each tile is.

use buffa::encoding::decode_varint;

use super::header::{MAX_ZOOM, Span};
use crate::TileId;

/// A tile's place on the Hilbert curves of all zooms, laid end to end.
pub(super) fn number(TileId { z, x, y }: TileId) -> Option<u64> {
    if z > MAX_ZOOM || (x | y) >> z != 0 {
        return None;
    }
    let coarser_tiles = ((1 << (2 * z)) - 1) / 3;
    Some(if z == 0 { 0 } else { coarser_tiles + fast_hilbert::xy2h(x, y, z) })
}

/// The tile that has a number.
pub(super) fn numbered(number: u64) -> Option<TileId> {
    let first = |z: u8| ((1 << (2 * z)) - 1) / 3;
    let z = (0..=MAX_ZOOM).rfind(|z| first(*z) <= number)?;
    let along = Some(number - first(z)).filter(|along| along >> (2 * z) == 0)?;
    let (x, y) = if z == 0 { (0, 0) } else { fast_hilbert::h2xy(along, z) };
    Some(TileId { z, x, y })
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    number: u64,
    /// How many tiles in a row have these bytes. Zero marks a leaf directory.
    run: u64,
    pub(super) span: Span,
}

impl Entry {
    pub(super) fn is_leaf(self) -> bool {
        self.run == 0
    }

    pub(super) fn numbers(self) -> std::ops::Range<u64> {
        self.number..self.number.saturating_add(self.run)
    }
}

#[derive(Debug)]
pub(super) struct Directory(Vec<Entry>);

impl Directory {
    pub(super) fn parse(mut bytes: &[u8]) -> Result<Self, String> {
        let most = bytes.len() as u64 / 4;
        let mut next = || decode_varint(&mut bytes).map_err(|_| "it ends too soon".to_owned());
        let count = next()?;
        if count > most {
            return Err(format!("it is too short for its {count} entries"));
        }
        let mut entries = vec![Entry::default(); count as usize];
        let mut number = 0_u64;
        for entry in &mut entries {
            number = number.saturating_add(next()?);
            entry.number = number;
        }
        for entry in &mut entries {
            entry.run = next()?;
        }
        for entry in &mut entries {
            entry.span.length = next()?;
        }
        let mut end = 0;
        for entry in &mut entries {
            // Zero stands for "straight after the one before".
            entry.span.offset = next()?.checked_sub(1).unwrap_or(end);
            end = entry.span.end();
        }
        Ok(Self(entries))
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn first_number(&self) -> Option<u64> {
        self.0.first().map(|entry| entry.number)
    }

    /// The entry of a tile, or of the leaf that would list it.
    pub(super) fn find(&self, number: u64) -> Option<Entry> {
        let entry =
            self.0[self.0.partition_point(|entry| entry.number <= number).checked_sub(1)?];
        (entry.is_leaf() || number - entry.number < entry.run).then_some(entry)
    }
}

//! Every tile that an archive has.

use super::directory::{self, Directory};
use super::{Archive, ArchiveError, MAX_LEAF_DEPTH};
use crate::TileId;

impl Archive {
    /// Its tiles, in its own order. An archive with more than `most` is refused.
    pub fn tiles(&self, most: usize) -> Result<Vec<TileId>, ArchiveError> {
        let mut listing = Listing { archive: self, most, leaves: 0, tiles: Vec::new() };
        listing.add(&self.0.root, 0).map_err(|cause| self.refusal(cause))?;
        Ok(listing.tiles)
    }
}

struct Listing<'a> {
    archive: &'a Archive,
    most: usize,
    leaves: usize,
    tiles: Vec<TileId>,
}

impl Listing<'_> {
    fn add(&mut self, directory: &Directory, depth: usize) -> Result<(), String> {
        let opened = &self.archive.0;
        for entry in directory.entries() {
            if entry.is_leaf() {
                if depth == MAX_LEAF_DEPTH {
                    return Err(format!("its directories nest more than {MAX_LEAF_DEPTH} deep"));
                }
                // Empty leaves that are listed again and again must not go on for ever.
                self.leaves += 1;
                if self.leaves > self.tiles.len() + MAX_LEAF_DEPTH {
                    return Err("its directories are damaged".into());
                }
                let leaf =
                    (opened.header.leaves.part(entry.span).and_then(|span| opened.leaf(span)))
                        .map_err(|cause| {
                            format!("one of its directories cannot be read: {cause}")
                        })?;
                self.add(&leaf, depth + 1)?;
            }
            for number in entry.numbers() {
                if self.tiles.len() == self.most {
                    return Err(format!(
                        "it has more than {} tiles, which is the limit",
                        self.most
                    ));
                }
                self.tiles.push(directory::numbered(number).ok_or("its directories are damaged")?);
            }
        }
        Ok(())
    }
}

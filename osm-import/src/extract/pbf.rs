//! The elements of an `.osm.pbf` file, a block at a time.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};

use osmpbf::{BlobDecode, BlobReader, PrimitiveBlock};

use super::{Pass, on_earth};
use crate::MapError;
use crate::tags::Tags;

/// What a file may require of its reader.
const FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];

struct Counted<'a, R>(R, &'a AtomicU64);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }
}

fn elements(block: &PrimitiveBlock, pass: &mut Pass<'_>) -> Result<(), MapError> {
    let mut tags = Vec::new();
    for group in block.groups() {
        match pass {
            Pass::Ways(visit) => group.ways().try_for_each(|way| {
                tags.splice(.., way.tags());
                visit(way.id(), Tags(&tags), way.refs().collect())
            })?,
            Pass::Nodes(visit) => {
                group.nodes().try_for_each(|node| {
                    tags.splice(.., node.tags());
                    visit(node.id(), Tags(&tags), on_earth([node.lat(), node.lon()]))
                })?;
                group.dense_nodes().try_for_each(|node| {
                    tags.splice(.., node.tags());
                    visit(node.id(), Tags(&tags), on_earth([node.lat(), node.lon()]))
                })?;
            }
        }
    }
    Ok(())
}

pub(super) fn read(
    (source, size): (impl Read + Send, u64),
    mut pass: Pass<'_>,
    progress: &mut dyn FnMut(u64),
) -> Result<(), MapError> {
    let (count, mut at) = (AtomicU64::new(0), 0);
    for blob in BlobReader::new(Counted(source, &count)) {
        let damaged = |cause: String| MapError::Damaged { at, cause };
        let blob = blob.map_err(|error| damaged(error.to_string()))?;
        match blob.decode().map_err(|error| damaged(error.to_string()))? {
            BlobDecode::OsmHeader(header) => {
                let mut required = header.required_features().iter();
                if let Some(feature) = required.find(|it| !FEATURES.contains(&it.as_str())) {
                    let feature = authoring::quoting::quoted(feature);
                    return Err(damaged(format!(
                        "it needs {feature}, which a plain extract does not"
                    )));
                }
            }
            BlobDecode::OsmData(block) => elements(&block, &mut pass)?,
            BlobDecode::Unknown(_) => {
                return Err(damaged("a block is of no known type".to_owned()));
            }
        }
        at = count.load(Ordering::Relaxed);
        progress(at);
    }
    // The reader takes a file that ends within the length of a block for a whole one.
    match at == size && size > 0 {
        true => Ok(()),
        false => Err(MapError::Damaged { at, cause: "it ends too soon".to_owned() }),
    }
}

//! The elements of an `.osm.pbf` file, a block at a time.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use authoring::earth::LatLon;
use osmpbf::{BlobDecode, BlobReader, PrimitiveBlock, RelMemberType, Relation};

use super::{Boxes, Pass, on_earth};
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

/// The ways among its members. `osmpbf` panics at a member of no known type.
fn member_ways(relation: &Relation<'_>) -> Option<Vec<i64>> {
    let ways = relation.members().filter(|member| member.member_type == RelMemberType::Way);
    catch_unwind(AssertUnwindSafe(|| ways.map(|member| member.member_id).collect())).ok()
}

fn elements(block: &PrimitiveBlock, at: u64, pass: &mut Pass<'_>) -> Result<(), MapError> {
    let mut tags = Vec::new();
    for group in block.groups() {
        match pass {
            Pass::Relations(visit) => group.relations().try_for_each(|relation| {
                let cause = || "a relation has a member of no known type".to_owned();
                let ways = member_ways(&relation)
                    .ok_or_else(|| MapError::Damaged { at, cause: cause() })?;
                tags.splice(.., relation.tags());
                visit(relation.id(), Tags(&tags), ways)
            })?,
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
) -> Result<Boxes, MapError> {
    let (count, mut at, mut boxes) = (AtomicU64::new(0), 0, Boxes::new());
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
                boxes.extend(header.bbox().map(|it| {
                    [LatLon { lat: it.bottom, lon: it.left }, LatLon { lat: it.top, lon: it.right }]
                }));
            }
            BlobDecode::OsmData(block) => elements(&block, at, &mut pass)?,
            BlobDecode::Unknown(_) => {
                return Err(damaged("a block is of no known type".to_owned()));
            }
        }
        at = count.load(Ordering::Relaxed);
        progress(at);
    }
    // The reader takes a file that ends within the length of a block for a whole one.
    match at == size && size > 0 {
        true => Ok(boxes),
        false => Err(MapError::Damaged { at, cause: "it ends too soon".to_owned() }),
    }
}

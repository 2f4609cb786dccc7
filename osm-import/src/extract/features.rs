//! Whichever of an extract's nodes, ways and multipolygons a caller has a use for, with their places.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use authoring::earth::LatLon;

use super::{Format, Pass, Passes, Places};
use crate::error::{self, MapError, within};
use crate::tags::Tags;

/// What an element can stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A point.
    Node,
    /// A line.
    OpenWay,
    /// A line or an area, as its tags say.
    ClosedWay,
    /// An area, whose outline and holes are ways.
    Multipolygon,
}

/// An element that was wanted.
pub struct Feature<T> {
    /// What the caller made of its tags.
    pub kind: T,
    /// A node's one place, or else each stretch of its ways whose nodes are in the file.
    pub lines: Vec<Vec<LatLon>>,
}

/// What was wanted of an extract.
pub struct Features<T> {
    /// Nodes, ways and then multipolygons, each in the order of their ids.
    pub all: Vec<Feature<T>>,
    /// The south-western and north-eastern corners of each box that the file says it was cut to.
    pub boxes: Vec<[LatLon; 2]>,
}

fn stretches(nodes: &[i64], places: &Places) -> Vec<Vec<LatLon>> {
    let places: Vec<_> = nodes.iter().map(|&node| places.of(node)).collect();
    let stretches = places.split(Option::is_none).filter(|stretch| stretch.len() > 1);
    stretches.map(|stretch| stretch.iter().flatten().copied().collect()).collect()
}

impl<T> Features<T> {
    /// Reads the file three times, and keeps the elements that `classify` makes something of.
    /// `progress` is told the bytes read and to read.
    pub fn read(
        path: &Path,
        classify: fn(Tags<'_>, Form) -> Option<T>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, MapError> {
        let format = Format::of(path).ok_or(MapError::Name)?;
        let mut passes = Passes::new((BufReader::new(File::open(path)?), format), 3, progress)?;
        let mut kept = 0;
        let mut keep = |nodes: usize| {
            kept += nodes;
            within(kept, error::FEATURE_NODES, "nodes in the features of a map")
        };
        let (mut nodes, mut ways, mut areas) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let mut members = BTreeMap::new();
        let boxes = passes.run(Pass::Relations(&mut |id, tags, mut ways| {
            let is_area = tags.get("type") == Some("multipolygon");
            let Some(kind) = classify(tags, Form::Multipolygon).filter(|_| is_area) else {
                return Ok(());
            };
            ways.sort_unstable();
            ways.dedup();
            keep(ways.len() + 1)?;
            members.extend(ways.iter().map(|&way| (way, Vec::new())));
            areas.insert(id, (kind, ways));
            Ok(())
        }))?;
        passes.run(Pass::Ways(&mut |id, tags, nodes| {
            if let Some(member) = members.get_mut(&id) {
                keep(nodes.len())?;
                member.clone_from(&nodes);
            }
            let is_closed = nodes.len() > 3 && nodes.first() == nodes.last();
            let form = if is_closed { Form::ClosedWay } else { Form::OpenWay };
            if let Some(kind) = classify(tags, form) {
                keep(nodes.len() + 1)?;
                ways.insert(id, (kind, nodes));
            }
            Ok(())
        }))?;
        // Many areas can share one long way.
        areas.values().flat_map(|area| &area.1).try_for_each(|way| keep(members[way].len()))?;
        let named = ways.values().map(|way| &way.1).chain(members.values());
        let mut places = Places::wanting(named.flatten().copied().collect());
        passes.run(Pass::Nodes(&mut |id, tags, position| {
            let Some(position) = position else { return Ok(()) };
            places.offer(id, position);
            if let Some(kind) = classify(tags, Form::Node) {
                keep(1)?;
                nodes.insert(id, Feature { kind, lines: vec![vec![position.into()]] });
            }
            Ok(())
        }))?;
        let ways = ways
            .into_values()
            .map(|(kind, nodes)| Feature { kind, lines: stretches(&nodes, &places) });
        let areas = areas.into_values().map(|(kind, ways)| Feature {
            kind,
            lines: ways.iter().flat_map(|way| stretches(&members[way], &places)).collect(),
        });
        let all = nodes.into_values().chain(ways).chain(areas);
        Ok(Self { all: all.filter(|feature| !feature.lines.is_empty()).collect(), boxes })
    }
}

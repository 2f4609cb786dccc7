//! The railway of an extract, in the order of its ids.
//!
//! The file is read twice, for ways and then for nodes, so neither the order of its elements nor the
//! size of the rest of the map matters. `pbf` and `xml` give the elements.

mod pbf;
mod xml;

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use authoring::earth::LatLon;
use authoring::quoting::quoted;
use authoring::track::Dropped;
use sim_deterministic::Position;
use sim_deterministic::design::TrackMode;

use crate::Selection;
use crate::error::{self, MapError, within};
use crate::tags::{NodeTags, Tags, WayTags};

/// How an extract is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.osm.pbf`
    Pbf,
    /// `.osm`
    Xml,
}

impl Format {
    /// The format that a file's name tells, unless it is not that of an extract.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "pbf" => Some(Self::Pbf),
            "osm" | "xml" => Some(Self::Xml),
            _ => None,
        }
    }
}

/// What is done with an element's id, its tags and its nodes or its place.
type Visit<'a, Rest> = &'a mut dyn FnMut(i64, Tags<'_>, Rest) -> Result<(), MapError>;

/// What one reading of the file is for.
enum Pass<'a> {
    Ways(Visit<'a, Vec<i64>>),
    Nodes(Visit<'a, Option<Position>>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way {
    pub(crate) id: i64,
    pub(crate) tags: WayTags,
    pub(crate) nodes: Vec<i64>,
}

#[derive(Default)]
pub(crate) struct Extract {
    /// Track, platforms and the outlines of stations.
    pub(crate) ways: Vec<Way>,
    /// The nodes that those name, and the latitude and longitude of each that the file has.
    ids: Vec<i64>,
    places: Vec<Option<[i32; 2]>>,
    /// The nodes whose tags matter, on a way or not.
    pub(crate) features: BTreeMap<i64, (NodeTags, LatLon)>,
    pub(crate) dropped: Vec<Dropped>,
}

impl Extract {
    pub(crate) fn place(&self, node: i64) -> Option<LatLon> {
        let [latitude, longitude] = self.places[self.ids.binary_search(&node).ok()?]?;
        Some(Position { latitude, longitude }.into())
    }
}

fn on_earth([lat, lon]: [f64; 2]) -> Option<Position> {
    (lat.abs() <= 90.0 && lon.abs() <= 180.0).then(|| LatLon { lat, lon }.position())
}

fn no_track(ways: u64, modes: &[TrackMode], others: &BTreeMap<String, u64>) -> MapError {
    let clause = |start: &str, words: Vec<String>| match words.is_empty() {
        true => String::new(),
        false => format!("{start} {}", words.join(", ")),
    };
    let others =
        others.iter().take(12).map(|(value, count)| format!("{count} of {}", quoted(value)));
    MapError::NoTrack {
        ways,
        of_modes: clause(" of the modes", modes.iter().map(|it| it.word().to_owned()).collect()),
        others: clause("; its `railway` tags are", others.collect()),
    }
}

pub(crate) fn read(
    (mut source, format): (impl Read + Seek + Send, Format),
    selection: &Selection,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Extract, MapError> {
    let size = source.seek(SeekFrom::End(0))?;
    if size > error::FILE_GIB << 30 {
        return Err(MapError::TooLarge { most: error::FILE_GIB, of: "GiB in an extract" });
    }
    let mut run = |pass: Pass<'_>| {
        let before = if matches!(pass, Pass::Ways(_)) { 0 } else { size };
        let progress = &mut |done: u64| progress(before + done.min(size), 2 * size);
        source.rewind()?;
        match format {
            Format::Pbf => pbf::read((&mut source, size), pass, progress),
            Format::Xml => xml::read(&mut source, pass, progress),
        }
    };
    let (mut extract, mut others) = (Extract::default(), BTreeMap::<String, u64>::new());
    let (mut ways, mut kept) = (0, 0);
    run(Pass::Ways(&mut |id, tags, nodes| {
        ways += 1;
        let is_wanted = |tags: &WayTags| match tags {
            WayTags::Track(it) => {
                selection.modes.is_empty() || selection.modes.contains(&it.survey.0)
            }
            WayTags::Platform(_) | WayTags::Station(_) => true,
        };
        if let Some(tags) = WayTags::of(tags).filter(is_wanted) {
            within(nodes.len(), error::PARTS, "nodes in a way")?;
            kept += nodes.len() + 1;
            extract.ways.push(Way { id, tags, nodes });
        } else if let Some(value) = tags.get("railway") {
            // The last in order is let go, so that what is kept does not depend on the file's.
            *others.entry(value.chars().take(40).collect()).or_default() += 1;
            others.len().gt(&100).then(|| others.pop_last());
        }
        within(kept, error::NODES, "nodes of railway in an extract")
    }))?;
    if !extract.ways.iter().any(|way| matches!(way.tags, WayTags::Track(_))) {
        return Err(no_track(ways, &selection.modes, &others));
    }
    extract.dropped.extend(others.into_iter().map(|(value, count)| Dropped {
        fault: None,
        what: format!("{count} of the ways, whose `railway` tag is {}", quoted(&value)),
        why: "they are not track in use, or not of the modes asked for".to_owned(),
    }));
    extract.ways.sort();
    extract.ways.dedup_by_key(|way| way.id);
    extract.ids = extract.ways.iter().flat_map(|way| way.nodes.iter().copied()).collect();
    extract.ids.sort_unstable();
    extract.ids.dedup();
    extract.places = vec![None; extract.ids.len()];
    // Overpass gives some nodes twice, once with no tags.
    run(Pass::Nodes(&mut |id, tags, position| {
        let Some(position) = position else { return Ok(()) };
        if let Ok(index) = extract.ids.binary_search(&id) {
            let place = Some([position.latitude, position.longitude]);
            extract.places[index] = extract.places[index].max(place);
        }
        if let Some(tags) = NodeTags::of(tags).filter(|_| selection.includes(position.into())) {
            extract.features.insert(id, (tags, position.into()));
        }
        within(extract.features.len(), error::NODES, "signals, switches and stops in an extract")
    }))?;
    Ok(extract)
}

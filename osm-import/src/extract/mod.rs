//! The railway of an extract, in the order of its ids.
//!
//! The file is read twice, for ways and then for nodes, so neither the order of its elements nor the
//! size of the rest of the map matters. `pbf` and `xml` give the elements, and `features` reads whatever
//! else a caller wants of them.

pub(crate) mod features;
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
    /// With the ways among their members.
    Relations(Visit<'a, Vec<i64>>),
    Ways(Visit<'a, Vec<i64>>),
    Nodes(Visit<'a, Option<Position>>),
}

/// The south-western and north-eastern corners of each box that a file says it was cut to.
type Boxes = Vec<[LatLon; 2]>;

/// A file that is read several times over.
struct Passes<'a, R> {
    source: (R, Format),
    size: u64,
    done: u64,
    count: u64,
    progress: &'a mut dyn FnMut(u64, u64),
}

impl<'a, R: Read + Seek + Send> Passes<'a, R> {
    fn new(
        mut source: (R, Format),
        count: u64,
        progress: &'a mut dyn FnMut(u64, u64),
    ) -> Result<Self, MapError> {
        let size = source.0.seek(SeekFrom::End(0))?;
        if size > error::FILE_GIB << 30 {
            return Err(MapError::TooLarge { most: error::FILE_GIB, of: "GiB in an extract" });
        }
        Ok(Self { source, size, done: 0, count, progress })
    }

    fn run(&mut self, pass: Pass<'_>) -> Result<Boxes, MapError> {
        let (before, size, all) = (self.done * self.size, self.size, self.count * self.size);
        self.done += 1;
        let progress = &mut |done: u64| (self.progress)(before + done.min(size), all);
        let (source, format) = &mut self.source;
        source.rewind()?;
        match format {
            Format::Pbf => pbf::read((source, size), pass, progress),
            Format::Xml => xml::read(source, pass, progress),
        }
    }
}

/// The nodes that some ways name, and the latitude and longitude of each that the file has.
#[derive(Default)]
struct Places {
    ids: Vec<i64>,
    found: Vec<Option<[i32; 2]>>,
}

impl Places {
    fn wanting(mut ids: Vec<i64>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        ids.shrink_to_fit();
        Self { found: vec![None; ids.len()], ids }
    }

    fn offer(&mut self, node: i64, position: Position) {
        if let Ok(index) = self.ids.binary_search(&node) {
            let place = Some([position.latitude, position.longitude]);
            self.found[index] = self.found[index].max(place);
        }
    }

    fn of(&self, node: i64) -> Option<LatLon> {
        let [latitude, longitude] = self.found[self.ids.binary_search(&node).ok()?]?;
        Some(Position { latitude, longitude }.into())
    }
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
    places: Places,
    /// The nodes whose tags matter, on a way or not.
    pub(crate) features: BTreeMap<i64, (NodeTags, LatLon)>,
    pub(crate) dropped: Vec<Dropped>,
}

impl Extract {
    pub(crate) fn place(&self, node: i64) -> Option<LatLon> {
        self.places.of(node)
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
    source: (impl Read + Seek + Send, Format),
    selection: &Selection,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Extract, MapError> {
    let mut passes = Passes::new(source, 2, progress)?;
    let (mut extract, mut others) = (Extract::default(), BTreeMap::<String, u64>::new());
    let (mut ways, mut kept) = (0, 0);
    passes.run(Pass::Ways(&mut |id, tags, nodes| {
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
    extract.places =
        Places::wanting(extract.ways.iter().flat_map(|way| way.nodes.iter().copied()).collect());
    // Overpass gives some nodes twice, once with no tags.
    passes.run(Pass::Nodes(&mut |id, tags, position| {
        let Some(position) = position else { return Ok(()) };
        extract.places.offer(id, position);
        if let Some(tags) = NodeTags::of(tags).filter(|_| selection.includes(position.into())) {
            extract.features.insert(id, (tags, position.into()));
        }
        within(extract.features.len(), error::NODES, "signals, switches and stops in an extract")
    }))?;
    Ok(extract)
}

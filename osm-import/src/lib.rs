//! From an OpenStreetMap extract to the track that it shows. `docs/planners/real-track.md` gives the
//! method.
//!
//! `extract` reads the file twice and keeps only its railway, by what `tags` makes of each element.
//! `graph` joins the ways and closes `gaps`, `junctions` decides which way a train can go at each
//! node, and `laying` turns the lines between into pieces, with `fitting` for their curves. On that
//! track, `levels` parts what crosses with no node, `lineside` adds tagged second tracks and signals,
//! `stations` platforms, and `heights` the ground.
//!
//! [`Features`] is the same reader for the rest of a map.

mod error;
mod extract;
mod fitting;
mod gaps;
mod graph;
mod heights;
mod junctions;
mod laying;
mod levels;
mod lineside;
mod stations;
mod tags;
#[cfg(test)]
mod tests;

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use authoring::builder::Builder;
use authoring::earth::LatLon;
use authoring::track::{Dropped, Inference, Links, Track, usual_system};
pub use error::MapError;
pub use extract::Format;
pub use extract::features::{Feature, Features, Form};
use sim_deterministic::design::{Company, System, TrackMode};
use sim_deterministic::{Author, Command, World};
pub use tags::Tags;

/// The credit that OpenStreetMap's licence asks for.
pub const ATTRIBUTION: &str = "© OpenStreetMap contributors";

/// Which of an extract's railways to take.
#[derive(Clone, Default)]
pub struct Selection {
    /// These kinds, or all if there are none.
    pub modes: Vec<TrackMode>,
    /// What lies between this south-western and this north-eastern corner.
    pub bounds: Option<[LatLon; 2]>,
}

/// The height of the ground in metres, where that is known.
pub type Ground<'a> = &'a mut dyn FnMut(LatLon) -> Option<f64>;

/// The railway of an extract, with no signals but those that are mapped.
pub struct Map {
    /// Its track, and what was assumed.
    pub track: Track,
    /// The settings that suit most of it, and its credit.
    pub company: Company,
    /// What could not be used, and why.
    pub dropped: Vec<Dropped>,
}

/// A world of a map's track.
pub struct Import {
    /// The world.
    pub world: World,
    /// What was assumed.
    pub inferred: Vec<Inference>,
    /// What could not be used, and why.
    pub dropped: Vec<Dropped>,
}

impl Selection {
    fn includes(&self, at: LatLon) -> bool {
        self.bounds.is_none_or(|[low, high]| {
            let is_within = match low.lon <= high.lon {
                true => (low.lon..=high.lon).contains(&at.lon),
                false => at.lon >= low.lon || at.lon <= high.lon,
            };
            is_within && (low.lat..=high.lat).contains(&at.lat)
        })
    }
}

/// Gives the company the system of most track, and other track its own.
fn company(track: &mut Track, links: &Links) -> Company {
    let system =
        |track: &Track, link| Some(usual_system(links.piece_at(track, link, 0.0).survey?.mode));
    let metres = |wanted: &System| {
        let links_with = links.numbers().filter(|&link| system(track, link) == Some(*wanted));
        links_with.map(|link| links[link].metres()).sum::<f64>() as u64
    };
    let usual = System::ALL.into_iter().max_by_key(metres).unwrap_or(System::Lineside);
    for piece in track.pieces.values_mut() {
        let own = piece.survey.map(|survey| usual_system(survey.mode));
        piece.signalling = own.filter(|&own| own != usual).map(System::usual);
    }
    Company { attribution: Some(ATTRIBUTION.to_owned()), ..Company::with(usual) }
}

impl Map {
    /// Reads the file at `path`. `progress` is told the bytes read and to read.
    pub fn open(
        path: &Path,
        selection: &Selection,
        ground: Option<Ground<'_>>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, MapError> {
        let format = Format::of(path).ok_or(MapError::Name)?;
        Self::read(
            (BufReader::new(std::fs::File::open(path)?), format),
            selection,
            ground,
            progress,
        )
    }

    /// The same from any bytes.
    pub fn read(
        source: (impl Read + Seek + Send, Format),
        selection: &Selection,
        ground: Option<Ground<'_>>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, MapError> {
        let mut extract = extract::read(source, selection, progress)?;
        let mut dropped = std::mem::take(&mut extract.dropped);
        let mut graph = graph::Graph::of(&extract, selection, &mut dropped)?;
        gaps::close(&mut graph);
        graph.drop_scraps(&mut dropped);
        let (mut track, several) = laying::lay(&graph, &extract);
        let mut links = Links::of(&track);
        if lineside::second_tracks(&mut track, &mut links, &several) {
            links = Links::of(&track);
        }
        levels::part(&mut track, &mut links, &graph);
        lineside::mapped_signals(&mut track, &mut links, &extract, &mut dropped);
        stations::build(&mut track, &mut links, &extract);
        if let Some(ground) = ground {
            dropped.extend(heights::set(&mut track, &links, ground));
        }
        let company = company(&mut track, &links);
        Ok(Self { track, company, dropped })
    }

    /// Adds the signals that its running lines lack, and builds it.
    pub fn build(mut self) -> Result<Import, MapError> {
        lineside::missing_signals(&mut self.track);
        let (mut world, mut builder) = (World::default(), Builder::default());
        world.apply(Author::SCENARIO, &Command::SetCompany(self.company))?;
        let inferred = self.track.into_builder(&mut builder);
        builder.build_into(&mut world)?;
        Ok(Import { world, inferred, dropped: self.dropped })
    }
}

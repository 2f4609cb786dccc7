//! Why an extract gives no track, and the limits that it may be past.

use sim_deterministic::Refusal;

/// Gibibytes in a file.
pub(crate) const FILE_GIB: u64 = 16;
/// Nodes of railway ways, counted once for each way, and signals, stops and stations.
pub(crate) const NODES: usize = 5_000_000;
/// Nodes of the features of a map, counted once for each feature.
pub(crate) const FEATURE_NODES: usize = 30_000_000;
/// Bytes in one tag, comment or stretch of text of XML.
pub(crate) const XML_BYTES: u64 = 1 << 20;
/// Nodes and tags of one element.
pub(crate) const PARTS: usize = 100_000;

/// Why an extract gives no track.
#[derive(Debug, thiserror::Error)]
pub enum MapError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Its name does not tell its format.
    #[error("the name of an extract ends in .osm.pbf or .osm; unpack one that is compressed")]
    Name,
    /// It is not what its name says, or not all of that.
    #[error("it is cut off, damaged or not OpenStreetMap data, at byte {at}: {cause}")]
    Damaged {
        /// How far it was read.
        at: u64,
        /// What was found there.
        cause: String,
    },
    /// It is past a limit.
    #[error("it is past the limit of {most} {of}")]
    TooLarge {
        /// The limit.
        most: u64,
        /// What that counts.
        of: &'static str,
    },
    /// None of its ways is track of the kinds that were asked for.
    #[error("none of its {ways} ways is track{of_modes}{others}")]
    NoTrack {
        /// All of its ways.
        ways: u64,
        /// A clause for the kinds that were asked for.
        of_modes: String,
        /// A clause for the `railway` tags that it does have.
        others: String,
    },
    /// It has track, but not the nodes that give that a place.
    #[error(
        "it has {0} ways of track, but not their nodes; cut the extract with complete ways, or ask \
         Overpass for the nodes too"
    )]
    NoNodes(usize),
    /// Its track is elsewhere.
    #[error(
        "none of its track is in the box, which is west,south,east,north; there is some at latitude,longitude {0}"
    )]
    OutsideBounds(authoring::earth::LatLon),
    /// The simulation refused its track.
    #[error("its track is past a limit: {0}")]
    Refused(#[from] Refusal),
}

pub(crate) fn within(count: usize, most: usize, of: &'static str) -> Result<(), MapError> {
    if count > most { Err(MapError::TooLarge { most: most as u64, of }) } else { Ok(()) }
}

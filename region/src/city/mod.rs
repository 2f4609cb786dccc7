//! The map and the population of a real city, from an OpenStreetMap extract.
//!
//! `tags` says what each element is. The `survey` puts those on a plane, with `outlines` for areas and
//! the sea. From that, `people` estimates who lives where, and `drawing` makes the map's features.

mod drawing;
mod outlines;
mod people;
mod survey;
mod tags;

use std::fmt::Display;
use std::path::Path;

use basemap::{Mercator, Population};
use osm_import::{Features, Format, MapError};
use serde_json::json;

use self::survey::Survey;
use crate::census::Census;
use crate::output::{Cover, Draft, vector};
use crate::plane::Bounds;
use crate::{Counted, Error, MAP_FILE, POPULATION_FILE, PopulationGrid, Progress};

/// The `name` in the metadata of a city's map, by which it is told from other maps.
pub const CITY_MAP_NAME: &str = "A city from an extract";
const MOST_PBF_MIB: u64 = 150;
const MOST_XML_MIB: u64 = 2048;
/// The population layer says that nobody lives this far around the map. Where it says nothing, a
/// station would be given the usual catchment.
const HINTERLAND_METRES: f64 = 100_000.0;

/// An extract's file that is small enough to be a city's.
#[derive(Clone, Copy)]
pub struct Extract<'a>(&'a Path);

/// A city's two archives, which vanish unless they are published.
pub struct CityArchives {
    drafts: [Draft; 2],
    /// How many buildings the map has.
    pub buildings: u64,
    /// Its people, and warnings of both archives.
    pub counted: Counted,
}

fn too_large(size: impl Display, limit: impl Display) -> String {
    format!(
        "it is {size}, and the limit is {limit}; cut a city out of it with `osmium extract`, or make \
         its map with Planetiler, as docs/players/maps.md says"
    )
}

/// A view of all of a small city, or of the chief place of a large one.
fn first_view(survey: &Survey) -> (Mercator, u8) {
    const WIDEST_ZOOM: u8 = 12;
    let Bounds { min, max } = survey.bounds;
    let [from, to] = [min, max].map(|at| survey.frame.on_earth(at));
    // This many tiles fill a small window.
    let tiles = 1.5 / (to.x - from.x).max(to.y - from.y);
    let zoom = (tiles as u32).max(1).ilog2().min(16) as u8;
    let chief = survey.places.iter().min_by_key(|it| (it.what.0, std::cmp::Reverse(it.what.1)));
    let chief = chief.filter(|_| zoom < WIDEST_ZOOM).map(|place| (place.geometry, WIDEST_ZOOM));
    let (centre, zoom) = chief.unwrap_or((min.towards(max, 0.5), zoom));
    (survey.frame.on_earth(centre), zoom)
}

impl<'a> Extract<'a> {
    /// Looks only at the file's name and size.
    pub fn new(path: &'a Path) -> Result<Self, Error> {
        let extract = Self(path);
        let most = match Format::of(path).ok_or_else(|| extract.fault(MapError::Name))? {
            Format::Pbf => MOST_PBF_MIB,
            Format::Xml => MOST_XML_MIB,
        };
        match path.metadata().map_err(|error| extract.fault(error))?.len().div_ceil(1 << 20) {
            size if size > most => {
                Err(extract.fault(too_large(format!("{size} MiB"), format!("{most} MiB"))))
            }
            _ => Ok(extract),
        }
    }

    /// The error that it gives no city, for a reason.
    pub fn fault(self, cause: impl Display) -> Error {
        Error::Extract { path: self.0.into(), cause: cause.to_string() }
    }

    /// Makes its archives for a folder. With a grid, its people take the place of the estimate.
    pub fn draw(
        self,
        grid: Option<&PopulationGrid>,
        folder: &Path,
        progress: Progress<'_>,
    ) -> Result<CityArchives, Error> {
        let draft = |name| Draft::new(&folder.join(name));
        let (mut map, mut population) = (draft(MAP_FILE)?, draft(POPULATION_FILE)?);
        let census = grid.map(Census::open).transpose()?;
        let reading = &mut |done, all| progress("reading the map", done, all);
        let features =
            Features::read(self.0, tags::classify, reading).map_err(|error| self.fault(error))?;
        progress("drawing the city", 0, 3);
        let mut survey = Survey::of(features).map_err(|cause| self.fault(cause))?;
        let (frame, bounds, start) = (survey.frame, survey.bounds, first_view(&survey));
        let corners = |Bounds { min, max }| {
            let on_earth = [min, max].map(|at| frame.on_earth(at));
            on_earth.map(|at| Mercator { x: at.x.clamp(0.0, 1.0), y: at.y.clamp(0.0, 1.0) })
        };

        progress("drawing the city", 1, 3);
        let storeys = people::storeys(&survey.buildings);
        let layer = match census {
            Some(census) => census.layer(Some(corners(bounds)), progress)?.0,
            None => people::estimate(&survey, &storeys),
        };
        let (mut counted, mut covered) =
            (layer.counted(), corners(bounds.grown(HINTERLAND_METRES)));
        counted.warnings.append(&mut survey.warnings);
        if counted.population == 0 {
            covered = [Mercator::default(); 2];
            counted.warnings.push(
                "the extract shows no homes, so each station has the usual catchment; use one that \
                 is not filtered, or a population grid"
                    .to_owned(),
            );
        }
        population
            .write_all(Cover::of_raster(Population::ENCODING, covered, start), layer.tiles)?;

        progress("drawing the city", 2, 3);
        let features = drawing::features(survey, &storeys);
        let metadata = json!({
            "attribution": osm_import::ATTRIBUTION,
            "name": CITY_MAP_NAME,
            "vector_layers": vector::vector_layers(&features),
        });
        let tiles = vector::tiles(&features, frame, bounds);
        map.write_all(Cover::of_map(&metadata, corners(bounds), start), tiles)?;
        Ok(CityArchives { drafts: [map, population], buildings: storeys.len() as u64, counted })
    }
}

impl CityArchives {
    /// Puts them in their folder, in place of any that are there.
    pub fn publish(self) -> Result<Counted, Error> {
        self.drafts.into_iter().try_for_each(Draft::publish).map(|()| self.counted)
    }
}

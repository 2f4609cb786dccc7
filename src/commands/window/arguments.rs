//! The arguments of `play` and `render`, and those that `host` and `join` gain from the window.

use std::path::PathBuf;

use basemap::Layers;
use clap::{Args, ValueEnum};
use game_loop::GameSpeed;
use sim_deterministic::units::Ticks;

use crate::arguments::Stepping;
use crate::time;

const LONGEST_SIDE: u32 = 8192;
/// Web Mercator ends here.
const FARTHEST_LATITUDE: f64 = 85.06;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Theme {
    Light,
    Dark,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum HeightEncoding {
    Terrarium,
    #[value(alias = "mapbox")]
    TerrainRgb,
}

/// What the railway is drawn on, and where to look.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Picture")]
pub(crate) struct MapArguments {
    /// A map to draw the railway on [default: the one that a save names, or map.pmtiles beside the world]
    #[arg(long, value_name = "F.pmtiles")]
    pub(super) map: Option<PathBuf>,
    /// Where people live, for new stations, and shown over the map [default: population.pmtiles
    /// beside the world, not shown]
    #[arg(long, value_name = "F.pmtiles")]
    pub(super) population: Option<PathBuf>,
    /// The height of the ground, for new track [default: heights.pmtiles beside the world]
    #[arg(long, value_name = "F.pmtiles")]
    pub(super) heights: Option<PathBuf>,
    /// How the pixels of --heights stand for metres [default: as the archive's metadata says]
    #[arg(long, value_enum, value_name = "NAME", requires = "heights", ignore_case = true)]
    heights_encoding: Option<HeightEncoding>,
    /// A stylesheet for the map, or the name of a built-in one [default: chosen for the map]
    #[arg(long, value_name = "FILE|NAME")]
    pub(super) style: Option<PathBuf>,
    /// Light or dark ground [default: light with a map, and dark without]
    #[arg(long, value_enum, conflicts_with = "style")]
    pub(super) theme: Option<Theme>,
    /// Draw all track over the map, whatever its depth
    #[arg(long)]
    pub(super) tracks_on_top: bool,
    /// The place in the middle, in degrees [default: where a save was left, in a window, or else the
    /// middle of the railway]
    #[arg(long, value_name = "LAT,LON", value_parser = center, allow_hyphen_values = true)]
    pub(super) center: Option<(f64, f64)>,
    /// From 0, the globe, to 21 [default: 14 with --center, and else the whole railway]
    #[arg(long, value_name = "Z", value_parser = zoom, allow_hyphen_values = true)]
    pub(super) zoom: Option<f64>,
}

impl MapArguments {
    /// The archives that were named.
    pub(super) fn layers(&self) -> Layers {
        Layers {
            map: self.map.clone(),
            population: self.population.clone(),
            heights: self.heights.clone(),
            heights_encoding: self.heights_encoding.map(|encoding| match encoding {
                HeightEncoding::Terrarium => basemap::HeightEncoding::Terrarium,
                HeightEncoding::TerrainRgb => basemap::HeightEncoding::TerrainRgb,
            }),
        }
    }
}

#[derive(Args)]
pub(crate) struct Render {
    /// The world to draw [default: the map alone]
    pub(super) world: Option<PathBuf>,
    /// Run the world, or wind a recording, to this time from tick 0
    #[arg(long, value_name = "TIME", value_parser = time::length, requires = "world")]
    pub(super) at: Option<Ticks>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub(super) size: [u32; 2],
    /// Draw as a dense display would, with this many pixels for each of an ordinary one
    #[arg(long, value_name = "N", default_value = "1", value_parser = density)]
    pub(super) density: f32,
    /// The picture to write
    #[arg(short, long, value_name = "F.png")]
    pub(super) output: PathBuf,
    #[command(flatten)]
    pub(super) scenery: MapArguments,
}

#[derive(Args)]
pub(crate) struct Play {
    /// The world to play, or a recording to play back [default: the welcome]
    pub(super) world: Option<PathBuf>,
    /// Run the world, or wind a recording, to this time from tick 0 first
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    pub(super) at: Option<Ticks>,
    /// Close the window after this much more
    #[arg(long = "for", value_name = "TIME", value_parser = time::length)]
    pub(super) length: Option<Ticks>,
    /// How many times faster than real time to start
    #[arg(long, value_name = "N|max", default_value = "1")]
    pub(super) speed: GameSpeed,
    /// Start with the clock stopped
    #[arg(long)]
    pub(super) paused: bool,
    #[command(flatten)]
    pub(super) stepping: Stepping,
    #[command(flatten)]
    pub(super) scenery: MapArguments,
}

/// A game's own arguments, and the window's.
#[derive(Args)]
pub(crate) struct Windowed<Game: Args> {
    #[command(flatten)]
    pub(super) game: Game,
    #[command(flatten)]
    pub(super) scenery: MapArguments,
}

fn center(text: &str) -> Result<(f64, f64), String> {
    let degrees =
        |text: &str, most: f64| text.trim().parse().ok().filter(|it: &f64| it.abs() <= most);
    let place = text.split_once(',');
    (place.and_then(|(north, east)| degrees(north, FARTHEST_LATITUDE).zip(degrees(east, 180.0)))).ok_or_else(|| {
        "a place is a latitude from -85 to 85 and a longitude from -180 to 180, as in 48.88,2.34".to_owned()
    })
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|zoom| (0.0..=21.0).contains(zoom))
        .ok_or("a zoom is a number from 0 to 21")
}

fn density(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (1.0..=4.0).contains(it))
        .ok_or("a density is a number from 1 to 4")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        format!("a size is a width and a height from 1 to {LONGEST_SIDE}, as in 1280x720")
    })
}

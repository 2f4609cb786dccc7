//! Where a GeoTIFF's tags put its cells.

use tiff::tags::Tag;

use super::geotiff::Reader;
use super::projection::Projection;
use crate::plane::{Point, point};

// GeoTIFF's keys, and their values.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const ANGULAR_UNITS: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const METRE: u16 = 9001;
const DEGREES: [u16; 2] = [9102, 9122];
const USER_DEFINED: u16 = 32767;

pub(super) struct Georeference {
    pub(super) projection: Projection,
    /// The outer corner of the first cell, and the steps to the next column and the next row.
    corner: Point,
    steps: [Point; 2],
}

/// Mollweide has no code in GeoTIFF, so it is described in ESRI's words.
fn is_plain_mollweide(citation: &str) -> bool {
    let citation = citation.to_ascii_lowercase();
    let is_zero = |parameter: &str| {
        let value = parameter.split([',', ']']).nth(1);
        value.is_some_and(|value| value.trim().parse() == Ok(0.0))
    };
    citation.contains("mollweide") && citation.split("parameter[").skip(1).all(is_zero)
}

fn projection(key: impl Fn(u16) -> Option<u16>, citation: &str) -> Result<Projection, String> {
    let code = key(PROJECTED_SYSTEM).filter(|&code| code != USER_DEFINED);
    let known = match code {
        _ if key(MODEL_TYPE) == Some(GEOGRAPHIC) => {
            key(ANGULAR_UNITS).is_none_or(|it| DEGREES.contains(&it)).then_some(Projection::Degrees)
        }
        _ if key(LINEAR_UNITS).is_some_and(|unit| unit != METRE) => None,
        Some(code) => Projection::of_code(code),
        None => is_plain_mollweide(citation).then_some(Projection::Mollweide),
    };
    known.ok_or_else(|| {
        let cited: String = citation.chars().take_while(|&it| it != '|').take(60).collect();
        format!(
            "its projection is {}, and only {} are read; `gdalwarp -t_srs EPSG:4326 -r sum` \
             converts a grid of counts",
            code.map_or(format!("{cited:?}"), |code| format!("EPSG:{code}")),
            Projection::ALL
        )
    })
}

impl Georeference {
    pub(super) fn read(reader: &mut Reader) -> Result<Self, String> {
        let unplaced = || "it is a TIFF that does not say where on Earth it lies".to_owned();
        let keys = reader.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).map_err(|_| unplaced())?;
        // After a header, each has its id, the tag that holds its value or else 0, a count and that value.
        let key = |id: u16| {
            let mut entries = keys.as_chunks::<4>().0.iter().skip(1);
            entries.find(|entry| entry[0] == id && entry[1] == 0).map(|entry| entry[3])
        };
        let citation = reader.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
        let projection = projection(key, &citation)?;
        let [matrix, tie, scale] =
            [Tag::ModelTransformationTag, Tag::ModelTiepointTag, Tag::ModelPixelScaleTag]
                .map(|tag| reader.get_tag_f64_vec(tag).unwrap_or_default());
        let (mut corner, steps) = match (&matrix[..], &tie[..], &scale[..]) {
            (&[a, b, _, x, c, d, _, y, ..], ..) => (point(x, y), [point(a, c), point(b, d)]),
            (_, &[column, row, _, x, y, _], &[wide, tall, ..]) => {
                (point(x - column * wide, y + row * tall), [point(wide, 0.0), point(0.0, -tall)])
            }
            _ => return Err(unplaced()),
        };
        if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) {
            corner = corner - (steps[0] + steps[1]) * 0.5;
        }
        let is_sound = steps[0].cross(steps[1]).is_normal() && corner.length().is_finite();
        is_sound.then_some(Self { projection, corner, steps }).ok_or_else(unplaced)
    }

    /// The column and row, with their fractions, of a longitude and latitude.
    pub(super) fn cell(&self, degrees: Point) -> Point {
        let (at, [across, down]) = (self.projection.project(degrees) - self.corner, self.steps);
        point(at.cross(down), across.cross(at)) * (1.0 / across.cross(down))
    }
}

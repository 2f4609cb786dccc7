//! From latitude and longitude to the coordinates that population grids are published in.
//!
//! Every datum is taken for WGS 84, which is out by far less than a cell.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

use libm::{asin, asinh, atan2, atanh, cos, cosh, sin, sinh, sqrt, tan};

use crate::plane::{Bounds, Point, point};

/// The equator's, in metres.
const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Projection {
    Degrees,
    /// About the meridian of Greenwich.
    Mollweide,
    WebMercator,
    Utm {
        zone: u16,
        is_southern: bool,
    },
    /// Lambert's azimuthal equal-area projection about 52° N and 10° E.
    EuropeanLambert,
}

fn mollweide(lon: f64, lat: f64) -> Point {
    // Newton's method, for twice the auxiliary angle.
    let mut angle = lat;
    for _ in 0..30 {
        let step = (angle + sin(angle) - PI * sin(lat)) / (1.0 + cos(angle));
        angle -= step;
        if step.abs() < 1e-13 {
            break;
        }
    }
    point(lon / FRAC_PI_2 * cos(angle / 2.0), sin(angle / 2.0)) * (SQRT_2 * RADIUS)
}

/// Metres from where the central meridian meets the equator, by Krüger's series.
fn transverse_mercator(lon: f64, lat: f64) -> Point {
    let (n, e) = (FLATTENING / (2.0 - FLATTENING), sqrt(ECCENTRICITY_SQUARED));
    let conformal = sinh(atanh(sin(lat)) - e * atanh(e * sin(lat)));
    let north = atan2(conformal, cos(lon));
    let east = atanh(sin(lon) / sqrt(1.0 + conformal * conformal));
    let terms = [(2.0, n / 2.0 - n * n * 2.0 / 3.0), (4.0, n * n * 13.0 / 48.0)];
    let at = terms.into_iter().fold(point(east, north), |sum, (order, factor)| {
        let (east, north) = (order * east, order * north);
        sum + point(cos(north) * sinh(east), sin(north) * cosh(east)) * factor
    });
    at * (RADIUS / (1.0 + n) * (1.0 + n * n / 4.0))
}

/// Metres from a centre at longitude 0 and the latitude `middle`.
fn azimuthal_equal_area(lon: f64, lat: f64, middle: f64) -> Point {
    let (squared, e) = (ECCENTRICITY_SQUARED, sqrt(ECCENTRICITY_SQUARED));
    let flattened = |lat: f64| 1.0 - squared * sin(lat) * sin(lat);
    let q = |lat: f64| (1.0 - squared) * (sin(lat) / flattened(lat) + atanh(e * sin(lat)) / e);
    let [own, centre] = [lat, middle].map(|lat| asin(q(lat) / q(FRAC_PI_2)));
    let radius = RADIUS * sqrt(q(FRAC_PI_2) / 2.0);
    let stretch = RADIUS * cos(middle) / sqrt(flattened(middle)) / (radius * cos(centre));
    let nearness = 1.0 + sin(centre) * sin(own) + cos(centre) * cos(own) * cos(lon);
    let north = cos(centre) * sin(own) - sin(centre) * cos(own) * cos(lon);
    point(cos(own) * sin(lon) * stretch, north / stretch) * (radius * sqrt(2.0 / nearness))
}

fn central_meridian(zone: u16) -> f64 {
    f64::from(zone) * 6.0 - 183.0
}

impl Projection {
    /// For a message.
    pub(super) const ALL: &str =
        "degrees, Mollweide (ESRI:54009), UTM, Web Mercator (EPSG:3857) and EPSG:3035";

    /// The projected system with an EPSG or ESRI code.
    pub(super) fn of_code(code: u16) -> Option<Self> {
        let utm = |is_southern| Self::Utm { zone: code % 100, is_southern };
        Some(match code {
            54009 => Self::Mollweide,
            3857 => Self::WebMercator,
            3035 => Self::EuropeanLambert,
            // On WGS 84, ETRS89 and NAD83.
            32601..=32660 | 25828..=25838 | 26901..=26923 => utm(false),
            32701..=32760 => utm(true),
            _ => return None,
        })
    }

    /// The longitudes and latitudes within which it is well behaved. They may pass 180°.
    pub(super) fn domain(self) -> Bounds {
        let (west, east, south) = match self {
            Self::Degrees => (-360.0, 360.0, -86.0),
            Self::Mollweide | Self::WebMercator => (-180.0, 180.0, -86.0),
            Self::Utm { zone, .. } => {
                (central_meridian(zone) - 45.0, central_meridian(zone) + 45.0, -86.0)
            }
            Self::EuropeanLambert => (-90.0, 90.0, -30.0),
        };
        Bounds { min: point(west, south), max: point(east, 86.0) }
    }

    /// The easting and northing of a longitude and latitude in degrees.
    pub(super) fn project(self, degrees: Point) -> Point {
        let (east_of, lat) = (|lon: f64| (degrees.x - lon).to_radians(), degrees.y.to_radians());
        match self {
            Self::Degrees => degrees,
            Self::Mollweide => mollweide(east_of(0.0), lat),
            Self::WebMercator => point(east_of(0.0), asinh(tan(lat))) * RADIUS,
            Self::Utm { zone, is_southern } => {
                let origin = point(500_000.0, if is_southern { 10_000_000.0 } else { 0.0 });
                origin + transverse_mercator(east_of(central_meridian(zone)), lat) * 0.9996
            }
            Self::EuropeanLambert => {
                let origin = point(4_321_000.0, 3_210_000.0);
                origin + azimuthal_equal_area(east_of(10.0), lat, 52_f64.to_radians())
            }
        }
    }
}

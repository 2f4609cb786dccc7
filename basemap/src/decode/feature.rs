//! One thing on the map, whichever format it came in.

use mlt_core::geo_types::{Coord, Geometry, LineString, Polygon};

use crate::geometry::Point;

/// The value of an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Text(&'a str),
    Number(f64),
    Flag(bool),
}

impl Value<'_> {
    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Text(text) => text.parse().ok(),
            Self::Number(number) => Some(number),
            Self::Flag(flag) => Some(u8::from(flag).into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Point,
    Line,
    Polygon,
}

/// A geometry, in units of its tile's side.
pub(crate) enum Shape {
    Points(Vec<Point>),
    Lines(Vec<Vec<Point>>),
    /// Each polygon is its outer ring and then its holes. A ring ends on its first point.
    Polygons(Vec<Vec<Vec<Point>>>),
}

pub(crate) struct Feature<'a> {
    /// The values of the attributes that were asked for, in that order.
    pub(crate) values: &'a [Option<Value<'a>>],
    pub(super) geometry: &'a Geometry<i32>,
    pub(super) extent: u32,
}

impl Feature<'_> {
    pub(crate) fn kind(&self) -> Kind {
        match self.geometry {
            Geometry::LineString(_) | Geometry::MultiLineString(_) => Kind::Line,
            Geometry::Polygon(_) | Geometry::MultiPolygon(_) => Kind::Polygon,
            _ => Kind::Point,
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        let extent = f64::from(self.extent.max(1));
        let point = |at: &Coord<i32>| [f64::from(at.x) / extent, f64::from(at.y) / extent];
        let line = |line: &LineString<i32>| line.coords().map(point).collect::<Vec<_>>();
        let polygon = |polygon: &Polygon<i32>| {
            [polygon.exterior()].into_iter().chain(polygon.interiors()).map(line).collect()
        };
        match self.geometry {
            Geometry::Point(one) => Shape::Points(vec![point(&one.0)]),
            Geometry::MultiPoint(all) => Shape::Points(all.iter().map(|p| point(&p.0)).collect()),
            Geometry::LineString(one) => Shape::Lines(vec![line(one)]),
            Geometry::MultiLineString(all) => Shape::Lines(all.iter().map(line).collect()),
            Geometry::Polygon(one) => Shape::Polygons(vec![polygon(one)]),
            Geometry::MultiPolygon(all) => Shape::Polygons(all.iter().map(polygon).collect()),
            // Neither format can hold the other kinds.
            _ => Shape::Points(Vec::new()),
        }
    }
}

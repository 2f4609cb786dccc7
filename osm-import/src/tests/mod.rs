//! Small maps, written as both kinds of file and imported.

mod files;
mod lineside;
mod track;

use std::io::Cursor;

use authoring::earth::{LatLon, Offset};
use sim_deterministic::design::{Kind, Piece, Record};

use crate::{Format, Import, Map, MapError, Selection};

const ORIGIN: LatLon = LatLon { lat: 52.0, lon: 179.995 };

#[derive(Clone)]
enum Element {
    Node(i64, LatLon, String),
    Way(i64, Vec<i64>, String),
}

/// Tags are written as `key=value` with spaces between.
#[derive(Clone, Default)]
struct Drawing(Vec<Element>);

fn at(east: f64, north: f64) -> LatLon {
    (ORIGIN + Offset { east, north }).position().into()
}

fn tags(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_whitespace().map(|tag| tag.split_once('=').unwrap())
}

impl Drawing {
    fn node(&mut self, east: f64, north: f64, tags: &str) -> i64 {
        let is_here =
            |it: &Element| matches!(it, Element::Node(_, place, _) if *place == at(east, north));
        let id = self.0.iter().position(is_here).unwrap_or_else(|| {
            self.0.push(Element::Node(self.0.len() as i64 + 1, at(east, north), tags.to_owned()));
            self.0.len() - 1
        });
        id as i64 + 1
    }

    /// Ways share the nodes that they have in one place.
    fn way(&mut self, points: &[(f64, f64)], tags: &str) -> &mut Self {
        let nodes = points.iter().map(|&(east, north)| self.node(east, north, "")).collect();
        self.0.push(Element::Way(self.0.len() as i64 + 1, nodes, tags.to_owned()));
        self
    }

    fn xml(&self) -> String {
        let inner = |text: &str| {
            tags(text).map(|(k, v)| format!("<tag k='{k}' v='{v}'/>")).collect::<String>()
        };
        let element = |element: &Element| match element {
            Element::Node(id, LatLon { lat, lon }, text) => {
                format!("<node id='{id}' lat='{lat}' lon='{lon}'>{}</node>\n", inner(text))
            }
            Element::Way(id, nodes, text) => {
                let nodes: String =
                    nodes.iter().map(|node| format!("<nd ref='{node}'/>")).collect();
                format!("<way id='{id}'>{nodes}{}</way>\n", inner(text))
            }
        };
        format!(
            "<?xml version='1.0'?>\n<osm>\n{}</osm>\n",
            self.0.iter().map(element).collect::<String>()
        )
    }

    fn import(&self) -> Import {
        read(self.xml().as_bytes(), Format::Xml).unwrap()
    }
}

fn read(bytes: &[u8], format: Format) -> Result<Import, MapError> {
    Map::read((Cursor::new(bytes), format), &Selection::default(), None, &mut |_, _| {})?.build()
}

impl Import {
    fn all<T: Record>(&self) -> Vec<&T> {
        self.world.design().iter::<T>().map(|it| it.1).collect()
    }

    fn count(&self, kind: Kind) -> usize {
        self.world.design().count(kind)
    }

    fn metres(&self) -> f64 {
        let lengths = self
            .world
            .design()
            .iter::<Piece>()
            .map(|it| self.world.query().piece_length(it.0).unwrap());
        lengths.map(|length| f64::from(length.0) / 1000.0).sum()
    }

    /// The metres of each inference of a kind.
    fn inferred(&self, what: &str) -> Vec<f64> {
        self.inferred.iter().filter(|it| it.what == what).map(|it| it.metres).collect()
    }
}

/// A bit of everything.
fn town() -> Drawing {
    let mut map = Drawing::default();
    map.node(
        700.0,
        0.0,
        "railway=signal railway:signal:main=yes railway:signal:direction=backward ref=A1",
    );
    map.node(420.0, 30.0, "railway=station name=Ålesund&#32;Øst");
    map.way(
        &[(0.0, 0.0), (200.0, 0.0), (700.0, 0.0), (1500.0, 0.0)],
        "railway=rail maxspeed=120 gauge=1435",
    )
    .way(&[(200.0, 0.0), (260.0, 5.0), (600.0, 5.0)], "railway=rail service=siding")
    .way(&[(300.0, -2.5), (520.0, -2.5)], "railway=platform ref=3")
    .way(&[(1505.0, 0.0), (2000.0, 0.0), (2400.0, 60.0)], "railway=rail tracks=2")
    .way(&[(900.0, -300.0), (900.0, 300.0)], "railway=tram oneway=yes")
    .way(&[(0.0, 90.0), (900.0, 90.0)], "highway=primary");
    map
}

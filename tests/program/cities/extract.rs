//! Small extracts, drawn in metres east and north of 10° N, 20° E.

use basemap::Mercator;

use crate::real_track::degrees;

pub(super) type Point = (i32, i32);

/// Tags are written as `key=value` with spaces between.
#[derive(Default)]
pub(crate) struct Extract {
    points: Vec<Point>,
    /// In the order that they were drawn, which no reader should mind.
    pub(super) elements: Vec<String>,
}

pub(super) fn place(at: Point) -> Mercator {
    let (lat, lon) = degrees(at);
    Mercator::from_degrees(lat, lon)
}

pub(super) fn rectangle((west, south): Point, (east, north): Point) -> [Point; 5] {
    [(west, south), (east, south), (east, north), (west, north), (west, south)]
}

fn tags(text: &str) -> String {
    let pairs = text.split_whitespace().map(|tag| tag.split_once('=').unwrap());
    pairs.map(|(key, value)| format!("<tag k='{key}' v='{value}'/>")).collect()
}

impl Extract {
    /// One that says it was cut to a square of 4 km, from the origin to the north-east.
    pub(super) fn square() -> Self {
        let [(south, west), (north, east)] = [(0, 0), (4000, 4000)].map(degrees);
        let bounds =
            format!("<bounds minlat='{south}' minlon='{west}' maxlat='{north}' maxlon='{east}'/>");
        Self { points: Vec::new(), elements: vec![bounds] }
    }

    /// A street, a block of 200 people, and 3 km of railway with two stations.
    pub(crate) fn town() -> Self {
        let mut town = Self::square();
        town.way(&[(0, 2100), (4000, 2100)], "highway=primary name=Broadway");
        town.way(&rectangle((500, 2200), (550, 2240)), "building=apartments building:levels=5");
        town.node((1000, 2300), "place=town name=Easton");
        town.node((500, 2000), "railway=stop name=West");
        town.node((3500, 2000), "railway=stop name=East");
        town.way(&[(200, 2000), (500, 2000), (3500, 2000), (3800, 2000)], "railway=rail");
        town
    }

    pub(super) fn node(&mut self, at: Point, text: &str) -> usize {
        1 + self.points.iter().position(|it| *it == at).unwrap_or_else(|| {
            self.points.push(at);
            let (id, (lat, lon)) = (self.points.len(), degrees(at));
            let node = format!("<node id='{id}' lat='{lat}' lon='{lon}'>{}</node>", tags(text));
            self.elements.push(node);
            id - 1
        })
    }

    pub(super) fn way(&mut self, points: &[Point], text: &str) -> usize {
        let nodes: String =
            points.iter().map(|&at| format!("<nd ref='{}'/>", self.node(at, ""))).collect();
        let id = self.elements.len();
        self.elements.push(format!("<way id='{id}'>{nodes}{}</way>", tags(text)));
        id
    }

    pub(super) fn multipolygon(&mut self, ways: &[&[Point]], text: &str) {
        let member = |way: &&[Point]| format!("<member type='way' ref='{}'/>", self.way(way, ""));
        let members: String = ways.iter().map(member).collect();
        let (id, tags) = (self.elements.len(), tags(&format!("type=multipolygon {text}")));
        self.elements.push(format!("<relation id='{id}'>{members}{tags}</relation>"));
    }

    pub(crate) fn xml(&self) -> String {
        format!("<osm>\n{}\n</osm>\n", self.elements.join("\n"))
    }
}

//! What OpenStreetMap's tags mean for the map and for who lives there.

use osm_import::{Form, Tags};

pub(super) const STOREY_METRES: f64 = 3.0;
const MOST_STOREYS: f64 = 170.0;
/// From the greatest, with the zoom from which each shows.
pub(super) const PLACES: [(&str, u8); 8] = [
    ("city", 4),
    ("town", 7),
    ("borough", 11),
    ("village", 10),
    ("suburb", 11),
    ("quarter", 13),
    ("neighbourhood", 13),
    ("hamlet", 13),
];

/// What land is used for, as far as that tells who lives on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ground {
    Unmapped,
    /// Fields, woods, lawns and water.
    Open,
    Homes,
    /// Shops and offices.
    Business,
    /// Works, schools, hospitals and parks.
    Uninhabited,
}

/// What a building is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    House,
    Flats,
    /// Anything but living in.
    Other,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Building {
    pub(super) purpose: Purpose,
    pub(super) storeys: Option<f64>,
    pub(super) metres_high: Option<f64>,
}

/// A road, a path or a railway, in the words of the OpenMapTiles schema.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) class: &'static str,
    pub(super) subclass: &'static str,
    pub(super) from_zoom: u8,
    pub(super) service: Option<&'static str>,
    pub(super) brunnel: Option<&'static str>,
}

impl Route {
    pub(super) fn is_railway(self) -> bool {
        matches!(self.class, "rail" | "transit")
    }
}

/// A stretch of land or water, in the same words.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) layer: &'static str,
    pub(super) class: &'static str,
    pub(super) subclass: &'static str,
    pub(super) ground: Ground,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Its index in [`PLACES`], and its people if they are tagged.
    Place(usize, Option<u32>),
    Bay,
    Coastline,
    /// A line of a layer and a class.
    Line(&'static str, &'static str),
    Route(Route),
    Building(Building),
    Area(Area),
}

/// An element that the map shows.
pub(super) struct Mapped {
    pub(super) kind: Kind,
    pub(super) name: Option<String>,
}

/// A key, its values, and the layer, class and ground that they give. With no class, that is the
/// value. The first row that fits counts.
#[rustfmt::skip]
const AREAS: &[(&str, &str, &str, &str, Ground)] = &[
    ("natural", "water", "water", "lake", Ground::Open),
    ("waterway", "riverbank dock", "water", "river", Ground::Open),
    ("landuse", "reservoir basin", "water", "lake", Ground::Open),
    ("leisure", "park garden golf_course recreation_ground", "landcover", "grass", Ground::Uninhabited),
    ("leisure", "pitch stadium playground track", "landuse", "", Ground::Uninhabited),
    ("amenity", "school college university kindergarten hospital", "landuse", "", Ground::Uninhabited),
    ("amenity", "grave_yard", "landuse", "cemetery", Ground::Uninhabited),
    ("aeroway", "aerodrome apron", "aeroway", "", Ground::Uninhabited),
    ("landuse", "residential", "landuse", "", Ground::Homes),
    ("landuse", "commercial retail", "landuse", "", Ground::Business),
    ("landuse", "industrial railway garages quarry military cemetery", "landuse", "", Ground::Uninhabited),
    ("landuse", "port landfill", "landuse", "industrial", Ground::Uninhabited),
    ("landuse", "allotments recreation_ground village_green", "landcover", "grass", Ground::Uninhabited),
    ("landuse", "farmland orchard vineyard plant_nursery", "landcover", "farmland", Ground::Open),
    ("landuse", "grass meadow", "landcover", "grass", Ground::Open),
    ("landuse", "forest", "landcover", "wood", Ground::Open),
    ("natural", "wood wetland", "landcover", "", Ground::Open),
    ("natural", "grassland heath scrub", "landcover", "grass", Ground::Open),
    ("natural", "beach sand", "landcover", "sand", Ground::Open),
    ("natural", "glacier", "landcover", "ice", Ground::Open),
    ("man_made", "pier breakwater", "transportation", "pier", Ground::Open),
    ("railway", "platform", "transportation", "path", Ground::Uninhabited),
    ("highway", "pedestrian footway", "transportation", "path", Ground::Unmapped),
    ("place", "square", "transportation", "path", Ground::Unmapped),
];

/// A key, its values, their class, and the zoom from which they show.
const ROUTES: &[(&str, &str, &str, u8)] = &[
    ("highway", "motorway motorway_link", "motorway", 5),
    ("highway", "trunk trunk_link", "trunk", 6),
    ("highway", "primary primary_link", "primary", 7),
    ("highway", "secondary secondary_link", "secondary", 9),
    ("highway", "tertiary tertiary_link", "tertiary", 10),
    ("highway", "residential unclassified living_street road", "minor", 12),
    ("highway", "service", "service", 14),
    ("highway", "busway", "busway", 14),
    ("highway", "track", "track", 14),
    ("highway", "pedestrian footway path cycleway bridleway", "path", 14),
    ("railway", "rail narrow_gauge preserved funicular", "rail", 10),
    ("railway", "subway light_rail monorail tram", "transit", 12),
];

const HOUSES: &str =
    "house detached semidetached_house terrace bungalow farm houseboat static_caravan";
const FLATS: &str = "apartments residential dormitory";
/// Keys that tell of a business or an institution in a building of no stated kind.
const OTHER_USES: [&str; 6] = ["amenity", "shop", "office", "tourism", "leisure", "man_made"];

/// The value of a key, if it is one of some words.
fn one_of(tags: Tags<'_>, key: &str, words: &'static str) -> Option<&'static str> {
    let value = tags.get(key)?;
    words.split(' ').find(|word| *word == value)
}

fn is_underground(tags: Tags<'_>) -> bool {
    let is_passage = tags.get("tunnel") == Some("building_passage");
    tags.is_set("tunnel") && !is_passage
        || tags.get("location") == Some("underground")
        || tags.number("level").is_some_and(|level| level < 0.0)
}

/// `height`, which may end in a unit.
fn metres_high(tags: Tags<'_>) -> Option<f64> {
    let text = tags.get("height")?;
    let unit = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let number: f64 = text[..text.len() - unit.len()].parse().ok()?;
    let metres = if unit.trim().starts_with(['f', '\'']) { number * 0.3048 } else { number };
    (1.0..1000.0).contains(&metres).then_some(metres)
}

fn building(tags: Tags<'_>) -> Building {
    let purpose = match tags.get("building") {
        _ if one_of(tags, "building", HOUSES).is_some() => Purpose::House,
        _ if one_of(tags, "building", FLATS).is_some() => Purpose::Flats,
        Some("yes") if !OTHER_USES.iter().any(|key| tags.is_set(key)) => Purpose::Unknown,
        _ => Purpose::Other,
    };
    let metres_high = metres_high(tags);
    let storeys = tags.number("building:levels").filter(|it| (0.5..=MOST_STOREYS).contains(it));
    let by_height = metres_high.map(|it| (it / STOREY_METRES).floor().clamp(1.0, MOST_STOREYS));
    Building { purpose, storeys: storeys.or(by_height), metres_high }
}

fn area(tags: Tags<'_>, form: Form) -> Option<Kind> {
    if is_underground(tags) {
        return None;
    }
    if tags.is_set("building") {
        return Some(Kind::Building(building(tags)));
    }
    // A closed way of these is a loop, unless it says otherwise.
    let is_loop = form == Form::ClosedWay && !tags.is_set("area");
    let mut rows = AREAS.iter().filter(|row| !(is_loop && row.0 == "highway"));
    rows.find_map(|&(key, values, layer, class, ground)| {
        let subclass = one_of(tags, key, values)?;
        let class = if class.is_empty() { subclass } else { class };
        Some(Kind::Area(Area { layer, class, subclass, ground }))
    })
}

fn route(tags: Tags<'_>) -> Option<Route> {
    let (subclass, class, from_zoom) = ROUTES
        .iter()
        .find_map(|&(key, values, class, zoom)| Some((one_of(tags, key, values)?, class, zoom)))?;
    // A pavement or a crossing only repeats its street.
    let is_clutter =
        one_of(tags, "footway", "sidewalk crossing").is_some() || tags.is_set("indoor");
    let services = "driveway parking_aisle emergency_access alley siding spur yard crossover";
    let service = one_of(tags, "service", services);
    let bridge = tags.is_set("bridge").then_some("bridge");
    let brunnel = is_underground(tags).then_some("tunnel").or(bridge);
    let from_zoom = if service.is_some() { 14 } else { from_zoom };
    (!is_clutter).then_some(Route { class, subclass, from_zoom, service, brunnel })
}

fn line(tags: Tags<'_>) -> Option<Kind> {
    let waterway = one_of(tags, "waterway", "river canal stream ditch drain");
    let waterway = waterway.filter(|_| !is_underground(tags)).map(|it| Kind::Line("waterway", it));
    let runway = one_of(tags, "aeroway", "runway taxiway").map(|it| Kind::Line("aeroway", it));
    route(tags).map(Kind::Route).or(waterway).or(runway)
}

fn point(tags: Tags<'_>) -> Option<Kind> {
    tags.get("name")?;
    let place = PLACES.iter().position(|place| tags.get("place") == Some(place.0));
    let place = place.map(|nth| Kind::Place(nth, tags.number("population").map(|it| it as u32)));
    place.or(one_of(tags, "natural", "bay").map(|_| Kind::Bay))
}

pub(super) fn classify(tags: Tags<'_>, form: Form) -> Option<Mapped> {
    let kind = match form {
        Form::Node => point(tags),
        Form::Multipolygon => area(tags, form),
        _ if tags.get("natural") == Some("coastline") => Some(Kind::Coastline),
        Form::ClosedWay => area(tags, form).or_else(|| line(tags)),
        Form::OpenWay => line(tags),
    }?;
    let name = tags.text("name").filter(|_| !matches!(kind, Kind::Building(_)));
    Some(Mapped { kind, name })
}

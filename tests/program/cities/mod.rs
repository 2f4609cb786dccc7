//! `generate city` on small extracts, and `generate population` on small `grids`.

pub(crate) mod extract;
mod grids;
mod published;

use basemap::{Archive, Colliders, Population, Style, Theme, TileId, Toponyms};
use serde_json::Value;
use sim_deterministic::World;
use sim_deterministic::design::Station;

use self::extract::{Extract, Point, place, rectangle};
use crate::real_track::degrees;
use crate::sandbox::Sandbox;

const FILES: [&str; 3] = ["city/map.pmtiles", "city/population.pmtiles", "city/world.ilk"];

fn generated(extract: &Extract, flags: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("city.osm", extract.xml());
    let report = sandbox.ok(&format!("generate city city.osm {flags} -o city"));
    (sandbox, report)
}

fn map(sandbox: &Sandbox) -> Archive {
    Archive::open(sandbox.path(FILES[0])).unwrap()
}

fn world(sandbox: &Sandbox) -> World {
    replay::open(&sandbox.path(FILES[2]), &mut |_, _| {}).unwrap().world
}

/// The first letter of what is in the way of track at each of some points, or a dot.
fn obstacles(sandbox: &Sandbox, points: &[Point]) -> String {
    let style = Style::for_archive(&map(sandbox), Theme::Light);
    let mut colliders = Colliders::new(map(sandbox), style);
    let letter = |&(east, north): &Point| {
        let path = [place((east, north)), place((east + 1, north))];
        let met = editor_predictor::Obstacles::met(&mut colliders, &path, 0).unwrap();
        met.first().and_then(|kind| kind.chars().next()).unwrap_or('.')
    };
    points.iter().map(letter).collect()
}

/// The people in each station's catchment, from the fewest.
fn catchments(world: &World) -> Vec<Option<u32>> {
    let people = |(_, station): (_, &Station)| {
        Some(station.catchment.as_ref()?.iter().map(|it| it.people.0).sum())
    };
    let mut all: Vec<_> = world.design().iter().map(people).collect();
    all.sort();
    all
}

#[test]
fn a_town_has_its_map_and_its_people_and_no_railway() {
    let (sandbox, report) = generated(&Extract::town(), "");
    let keys: Vec<_> = report.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["buildings", "population", "track_km", "hash"]);
    assert!(report["buildings"] == 1 && report["population"] == 200, "{report}");
    assert_eq!(report["track_km"], 0.0);
    assert_eq!(report["hash"], generators::greenfield().hash().to_string());
    assert_eq!(report["hash"], world(&sandbox).hash().to_string());
    assert_eq!(std::fs::read_dir(sandbox.path("city")).unwrap().count(), FILES.len());

    assert_eq!(map(&sandbox).attribution(), "© OpenStreetMap contributors");
    assert_eq!(obstacles(&sandbox, &[(525, 2220), (525, 2100), (525, 2160)]), "br.");
    let near = Toponyms::new(map(&sandbox)).near(place((900, 2150)));
    assert!(["Broadway", "Easton"].iter().all(|name| near.iter().any(|it| it.name == *name)));
    let mut population = Population::open(sandbox.path(FILES[1])).unwrap();
    for zoom in [9, 16] {
        let people = population.people(TileId::at(place((525, 2220)), zoom));
        assert!((people - 200.0).abs() < 1.0, "{zoom}: {people}");
    }
}

#[test]
fn the_order_of_an_extracts_elements_changes_no_byte() {
    let mut town = Extract::town();
    let (first, _) = generated(&town, "--track");
    town.elements.reverse();
    let (second, _) = generated(&town, "--track");
    assert!(FILES.iter().all(|name| first.read(name) == second.read(name)));
}

#[test]
fn the_sea_lies_to_the_right_of_a_coast_that_has_a_gap_and_stops_short_of_the_edge() {
    let coast: [&[Point]; 3] = [
        &[(2000, 1200), (2500, 1000)],
        &[(-500, 1000), (1000, 1000), (2000, 1200)],
        &[(2600, 1000), (3900, 1000)],
    ];
    let mut town = Extract::town();
    coast.iter().for_each(|way| _ = town.way(way, "natural=coastline"));
    town.way(&rectangle((1000, 300), (1400, 600)), "natural=coastline");
    let points = [(100, 100), (2550, 950), (3950, 950), (1200, 450), (2550, 1050), (100, 3900)];
    assert_eq!(obstacles(&generated(&town, "").0, &points), "www...");

    let mut island = Extract::town();
    island.way(&rectangle((-100, 1800), (3900, 2500)), "natural=coastline");
    assert_eq!(obstacles(&generated(&island, "").0, &points), "wwwwww");
}

#[test]
fn a_coast_that_would_drown_the_town_is_left_out_with_a_warning() {
    let (mut town, sandbox) = (Extract::town(), Sandbox::new());
    town.way(&[(4100, 1000), (2000, 1000), (-100, 1000)], "natural=coastline");
    sandbox.write("city.osm", town.xml());
    assert!(sandbox.start("generate city city.osm -o city").end().said.contains("sea is left out"));
    assert_eq!(obstacles(&sandbox, &[(100, 100), (100, 3900)]), "..");
}

#[test]
fn a_lake_has_its_island_and_one_that_is_cut_off_lies_away_from_the_town() {
    let mut town = Extract::town();
    let shores: [&[Point]; 3] = [
        &[(1000, 3000), (2000, 3000), (2000, 3800)],
        &[(1000, 3000), (1000, 3800), (2000, 3800)],
        &rectangle((1400, 3300), (1600, 3500)),
    ];
    town.multipolygon(&shores, "natural=water");
    let points = [(1100, 3100), (1500, 3400), (2100, 3400)];
    assert_eq!(obstacles(&generated(&town, "").0, &points), "w..");

    // The lake is the larger part of this map.
    let mut port = Extract::square();
    port.way(&[(100, 500), (3000, 500)], "highway=primary");
    port.multipolygon(&[&[(-200, 900), (2000, 1000), (4200, 900)]], "natural=water");
    assert_eq!(obstacles(&generated(&port, "").0, &[(2000, 3500), (2000, 800)]), "w.");
}

#[test]
fn people_are_estimated_by_the_kind_of_building_and_by_the_land_under_it() {
    let block = rectangle((1000, 1000), (1050, 1020));
    let district = rectangle((500, 500), (1500, 1500));
    let population = |ways: &[(&[Point], &str)]| {
        let mut extract = Extract::square();
        ways.iter().for_each(|(points, tags)| _ = extract.way(points, tags));
        generated(&extract, "").1["population"].as_f64().unwrap()
    };
    let near = |found: f64, expected: f64| {
        assert!((found - expected).abs() <= expected / 20.0, "{found}, not {expected}");
    };
    near(population(&[(&block, "building=apartments height=18")]), 120.0);
    near(population(&[(&block, "building=yes building:levels=6")]), 60.0);
    near(population(&[(&block, "building=office building:levels=6")]), 0.0);
    near(population(&[(&block, "building=yes"), (&district, "landuse=industrial")]), 0.0);
    near(population(&[(&district, "landuse=residential")]), 4000.0);
    let pond = rectangle((500, 500), (1000, 1500));
    near(population(&[(&pond, "natural=water"), (&district, "landuse=residential")]), 2000.0);
    near(population(&[(&[(1000, 1000), (3000, 1000)], "highway=residential")]), 660.0);
    // The buildings that are mapped stand for the land around them.
    let plot = rectangle((950, 950), (1100, 1070));
    near(population(&[(&block, "building=apartments"), (&plot, "landuse=residential")]), 80.0);
}

#[test]
fn todays_stations_draw_on_the_people_around_them() {
    let (sandbox, report) = generated(&Extract::town(), "--track");
    assert_eq!(report["track_km"], sandbox.ok("import osm city.osm -o track.ilk")["track_km"]);
    let world = world(&sandbox);
    assert_eq!(catchments(&world), [Some(0), Some(200)]);
    let company = world.design().company();
    assert!(company.passengers.is_some() && company.attribution.is_some());
}

#[test]
fn an_extract_with_track_and_no_roads_leaves_its_stations_the_usual_catchment() {
    let mut railway = Extract::town();
    railway.elements.retain(|element| !element.contains("highway"));
    let (sandbox, report) = generated(&railway, "--track");
    assert_eq!(report["population"], 0);
    assert_eq!(catchments(&world(&sandbox)), [None, None]);
}

#[test]
fn a_feeds_service_carries_the_towns_people() {
    let (mut town, sandbox) = (Extract::town(), Sandbox::new());
    town.way(&rectangle((0, 1000), (4000, 1900)), "landuse=residential");
    sandbox.write("city.osm", town.xml());
    let stop = |id: &str, at: Point| format!("{id},{id},{},{}", degrees(at).0, degrees(at).1);
    let stops = [stop("W", (500, 2000)), stop("E", (3500, 2000))].join("\n");
    let tables = [
        ("agency", "agency_name,agency_timezone\nRail,UTC"),
        ("routes", "route_id,route_short_name,route_type\nR,Town,2"),
        ("calendar_dates", "service_id,date,exception_type\nS,20270209,1"),
        ("stops", &format!("stop_id,stop_name,stop_lat,stop_lon\n{stops}")),
        ("trips", "route_id,service_id,trip_id\nR,S,out\nR,S,back"),
        (
            "stop_times",
            "trip_id,stop_sequence,stop_id,arrival_time,departure_time\n\
             out,1,W,8:00:00,8:00:00\nout,2,E,8:05:00,8:05:00\n\
             back,1,E,8:20:00,8:20:00\nback,2,W,8:25:00,8:25:00",
        ),
    ];
    tables.iter().for_each(|(name, text)| sandbox.write(&format!("feed/{name}.txt"), text));
    sandbox.fails("generate city city.osm --gtfs feed -o city", 2, "--date");
    sandbox.fails("generate city city.osm --gtfs feed --date 2027-02-10 -o city", 2, "\"feed\"");
    sandbox.ok("generate city city.osm --gtfs feed --date 2027-02-09 -o city");
    let day = sandbox.ok("run city/world.ilk --for 9h --frame-ticks 6000");
    assert!(day["passengers"]["delivered"].as_u64() > Some(20), "{day}");
}

#[test]
fn bad_input_is_explained_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let (town, mut country, mut village) =
        (Extract::town().xml(), Extract::default(), Extract::square());
    country.way(&[(0, 0), (300_000, 0)], "highway=motorway");
    village.way(&[(0, 0), (300, 0)], "highway=residential");
    sandbox.write("cut.osm", &town[..town.len() / 2]);
    sandbox.write("empty.osm", "<osm></osm>");
    sandbox.write("noise.osm.pbf", &town);
    sandbox.write("country.osm", country.xml());
    sandbox.write("village.osm", village.xml());
    std::fs::File::create(sandbox.path("huge.osm.pbf")).unwrap().set_len(151 << 20).unwrap();
    for (input, words) in [
        ("absent.osm", "absent.osm"),
        ("city.zip", "ends in .osm.pbf or .osm"),
        ("cut.osm", "cut off"),
        ("noise.osm.pbf", "not OpenStreetMap data"),
        ("empty.osm", "no roads"),
        ("country.osm", "300 km across"),
        ("huge.osm.pbf --track", "Planetiler"),
        ("village.osm --track", "is track"),
        ("village.osm --population village.osm", "not a GeoTIFF"),
    ] {
        sandbox.fails(&format!("generate city {input} -o new/city"), 2, words);
        assert!(!sandbox.path("new").exists(), "{input}");
    }
    sandbox.fails("generate city village.osm -o empty.osm", 2, "cannot write \"empty.osm\"");
}

#[test]
fn only_a_city_that_nobody_has_played_is_replaced() {
    let (sandbox, _) = generated(&Extract::town(), "");
    let before = FILES.map(|name| sandbox.read(name));
    sandbox.write("cut.osm", "<osm>");
    sandbox.fails("generate city cut.osm -o city", 2, "cut off");
    assert!(FILES.map(|name| sandbox.read(name)) == before);

    sandbox.ok("generate city city.osm --track -o city");
    sandbox.ok("run city/world.ilk --for 1m --save city/world.ilk");
    sandbox.fails("generate city city.osm -o city", 2, "has been played");
    sandbox.write("mine/map.pmtiles", "a map of my town");
    sandbox.fails("generate city city.osm -o mine", 2, "not part of a generated city");
}

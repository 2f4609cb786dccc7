//! Building on from the sketch of an imported timetable.

use std::path::Path;

use basemap::{Archive, Mercator, Style, Theme};
use editor_predictor::geometry::on_map;
use editor_predictor::{Event, Land, Pointer, ToolKind};
use gtfs_import::{Date, Signalling};
use sim_deterministic::design::{Kind, Piece, Platform, Station};
use sim_deterministic::{Key, World};

use crate::player::{Player, counts};

fn imported(feed: &Path, date: Date) -> World {
    gtfs_import::import(feed, (date, 1), (Signalling::ByMode, None), &mut |_, _| {}).unwrap().world
}

fn station(world: &World, name: &str) -> (Key<Station>, Mercator) {
    let (key, station) =
        world.design().iter::<Station>().find(|it| it.1.name.starts_with(name)).unwrap();
    (key, on_map(station.position))
}

/// Clicks so many metres beyond a terminus, again 900 m out, and there for a new terminus. Trains
/// must then have a way to each of its platforms from one of the old, and back to the other.
fn extend(mut world: World, [before, terminus]: [&str; 2], first_click: f64, land: Land) {
    let ((_, from), (old, at)) = (station(&world, before), station(&world, terminus));
    let beyond = |metres: f64| {
        let share = metres / at.metres_per_unit() / libm::hypot(at.x - from.x, at.y - from.y);
        Mercator { x: at.x + (at.x - from.x) * share, y: at.y + (at.y - from.y) * share }
    };
    let ([stations], mut player) = (counts(&world, [Kind::Station]), Player::new(&world, 1));
    player.editor.set_land(land);
    player.set(|it| (it.is_double, it.depth) = (true, -1));
    for (tool, clicks) in
        [(ToolKind::Track, &[first_click, 900.0][..]), (ToolKind::Terminus, &[900.0])]
    {
        player.editor.choose(tool);
        for &metres in clicks {
            player.act(Event::Point(Some(Pointer {
                at: beyond(metres),
                reach: 28.0,
                is_shifted: false,
            })));
            [Event::Press, Event::Release].into_iter().for_each(|event| player.act(event));
        }
    }
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station]), [stations + 1]);
    let new =
        world.design().iter::<Station>().map(|it| it.0).find(|it| it.to_string().starts_with("1."));
    let pieces = |station| -> Vec<Key<Piece>> {
        world
            .design()
            .iter::<Platform>()
            .filter(|it| Some(it.1.station) == station)
            .map(|it| it.1.piece())
            .collect()
    };
    let mut paths = world.query().pathfinder();
    // The longest way goes round by the siding or the whole line.
    let own = world.design().iter::<Platform>().filter(|it| it.1.station == old);
    let own: Vec<_> = own.flat_map(|it| it.1.pieces()).collect();
    let is_near = |piece| own.contains(&piece) || !world.design().get(piece).unwrap().is_sketch;
    let mut is_direct = |from, to| {
        paths.leg(from, &[], to).is_some_and(|ways| ways.iter().all(|way| is_near(way.piece)))
    };
    for platform in pieces(new) {
        let mut ways: Vec<_> = pieces(Some(old))
            .into_iter()
            .map(|old| [is_direct(old, platform), is_direct(platform, old)])
            .collect();
        ways.sort_unstable();
        assert_eq!(ways, [[false, true], [true, false]], "from {first_click} m");
    }
}

#[test]
fn double_track_goes_on_from_the_platforms_of_a_terminus_whether_they_or_its_siding_are_clicked() {
    let feed = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("agency", "agency_name,agency_url,agency_timezone\nM,http://example.org,UTC"),
        ("stops", "stop_id,stop_name,stop_lat,stop_lon\na,Ash,48,11\nb,Elm,48.004,11.01"),
        ("routes", "route_id,route_short_name,route_type\nr,2,1"),
        ("calendar_dates", "service_id,date,exception_type\ns,20240101,1"),
        ("trips", "route_id,service_id,trip_id\nr,s,out\nr,s,home"),
        (
            "stop_times",
            "trip_id,stop_id,stop_sequence,arrival_time,departure_time\n\
             out,a,1,08:00:00,08:00:00\nout,b,2,08:02:00,08:02:00\n\
             home,b,1,08:08:00,08:08:00\nhome,a,2,08:10:00,08:10:00",
        ),
    ] {
        std::fs::write(feed.path().join(format!("{file}.txt")), text).unwrap();
    }
    let world = imported(feed.path(), Date::constant(2024, 1, 1));
    for first_click in [-30.0, 0.0, 50.0, 80.0, 130.0, 170.0] {
        extend(world.clone(), ["Ash", "Elm"], first_click, Land::default());
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn published_line_2_of_paris_goes_on_in_a_tunnel_from_porte_dauphine() {
    let data = std::env::var("INTERLOCK_TEST_DATA").unwrap();
    let world =
        imported(format!("{data}/gtfs/paris-metro.zip").as_ref(), Date::constant(2019, 3, 12));
    let archive = Archive::open(format!("{data}/maps/paris-omt-mvt.pmtiles")).unwrap();
    for first_click in [0.0, 50.0, 130.0] {
        let map = (archive.clone(), Style::for_archive(&archive, Theme::Light));
        extend(
            world.clone(),
            ["Victor Hugo", "Porte Dauphine"],
            first_click,
            Land::of(Some(map), None, None),
        );
    }
}

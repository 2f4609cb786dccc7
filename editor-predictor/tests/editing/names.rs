//! What new stations are called.

use basemap::{Archive, Mercator, Style, Theme, Toponym, Town};
use editor_predictor::geometry::Bounds;
use editor_predictor::{Event, Gazetteer, Land, Pointer, ToolKind};
use sim_deterministic::World;
use sim_deterministic::design::Station;

use crate::country::{apart, offset};
use crate::player::{Player, straight};

/// In the order built.
pub(crate) fn of_stations(world: &World) -> Vec<String> {
    world.design().iter::<Station>().map(|it| it.1.name.clone()).collect()
}

/// A village at the origin, with one street that runs east from it.
struct Village;

impl Gazetteer for Village {
    fn towns(&mut self, _: Bounds) -> Vec<Town> {
        Vec::new()
    }

    fn names(&mut self, at: Mercator) -> Vec<Toponym> {
        let metres = apart(offset(at), [0.0; 2]);
        let all = [("Mill Lane", 10.0, true), ("Little\nAsh", metres, false)];
        let named = |(name, metres, is_street): (&str, _, _)| Toponym {
            name: name.into(),
            metres,
            is_street,
        };
        all.into_iter().filter(|_| metres < 1500.0).map(named).collect()
    }
}

#[test]
fn a_station_takes_the_nearest_place_or_else_a_street_or_else_a_number_that_no_other_has() {
    let (mut world, mut player) = straight(false);
    player.editor.set_land(Land::default().with_gazetteer(Village));
    player.editor.choose(ToolKind::Station);
    player.point([200.0, 0.0]);
    assert_eq!(player.editor.preview().figures.as_deref(), Some("Little Ash"));
    player.click(ToolKind::Station, &[200.0, 700.0, 1200.0, 1700.0].map(|east| [east, 0.0]));
    player.settle(&mut world);
    assert_eq!(of_stations(&world), ["Little Ash", "Mill Lane", "Little Ash 2", "Station 4"]);

    player.click(ToolKind::Delete, &[[200.0, 0.0]]);
    player.settle(&mut world);
    player.click(ToolKind::Station, &[[0.0, 3000.0], [200.0, 3000.0]]);
    player.settle(&mut world);
    assert_eq!(of_stations(&world), ["Mill Lane", "Little Ash 2", "Station 4", "Station 5"]);
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn published_maps_of_each_schema_name_stations() {
    let data = std::env::var("INTERLOCK_TEST_DATA").unwrap();
    for map in ["paris-omt-mvt", "dortmund-omt-mlt", "firenze-protomaps", "berlin-shortbread"] {
        let archive = Archive::open(format!("{data}/maps/{map}.pmtiles")).unwrap();
        let (style, [min, max]) = (Style::for_archive(&archive, Theme::Light), archive.bounds());
        let (mut world, middle) = (World::default(), Bounds { min, max }.middle());
        let mut player = Player::new(&world, 1);
        player.editor.set_land(Land::of(Some((archive, style)), None, None));
        player.set(|it| it.depth = -3);
        player.editor.choose(ToolKind::Station);
        for step in 0..8 {
            let at = Mercator {
                x: middle.x + f64::from(step - 4) * 100.0 / middle.metres_per_unit(),
                ..middle
            };
            player.act(Event::Point(Some(Pointer { at, reach: 2.0, is_shifted: false })));
            [Event::Press, Event::Release].into_iter().for_each(|event| player.act(event));
        }
        player.settle(&mut world);
        let names = of_stations(&world);
        println!("{map}: {names:?}");
        assert!(names.len() == 4 && names.iter().all(|it| !it.starts_with("Station ")));
    }
}

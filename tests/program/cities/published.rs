//! The centre of Helsinki.

use authoring::stock::builders_stock;
use basemap::{Mercator, Population, Style, Theme};
use editor_predictor::{IndexedWorld, Land, Place, join_places};
use sim_deterministic::Author;

use super::{FILES, catchments, map, world};
use crate::sandbox::{Sandbox, given};

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_line_that_is_built_in_helsinki_carries_its_people() {
    let (sandbox, data) = (Sandbox::new(), given("INTERLOCK_TEST_DATA"));
    let extract = data.join("osm/helsinki-whole.osm.pbf");
    let city = sandbox.ok(&format!("generate city {} -o city", extract.display()));
    let people = city["population"].as_u64().unwrap() as u32;
    assert!(city["buildings"].as_u64() > Some(450) && (4000..30_000).contains(&people), "{city}");

    let style = Style::for_archive(&map(&sandbox), Theme::Light);
    let population = Population::open(sandbox.path(FILES[1])).unwrap();
    let land = Land::of(Some((map(&sandbox), style)), None, Some(population));
    let ends = [("Punavuori", 60.1645, 24.9370), ("Hakaniemi", 60.1788, 24.9515)].map(
        |(name, lat, lon)| Place { name: name.into(), centre: Mercator::from_degrees(lat, lon) },
    );
    let mut world = world(&sandbox);
    let survey = IndexedWorld::of(world.clone());
    let line =
        join_places((&survey, Author::SCENARIO), (&land, &builders_stock()), ends.each_ref());
    world.apply(Author::SCENARIO, &line.unwrap().command).unwrap();
    let drawn = catchments(&world);
    assert!(drawn.len() >= 2, "{drawn:?}");
    assert!(drawn.iter().all(|it| it.is_some_and(|it| (people / 4..=people + 50).contains(&it))));

    replay::save(&mut world, &sandbox.path("built.ilk")).unwrap();
    let day = sandbox.ok("run built.ilk --for 1d --frame-ticks 6000");
    println!("{people} people, catchments of {drawn:?}: {}", day["passengers"]);
    assert!(day["passengers"]["delivered"].as_u64() > Some(100), "{day}");
}

//! A generated city in the window and in a picture.

use super::desktop::Desktop;
use super::pictures::render;
use crate::cities::extract::Extract;
use crate::real_track::degrees;

#[test]
fn a_city_with_no_railway_opens_on_its_map() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write("city.osm", Extract::town().xml());
    sandbox.ok("generate city city.osm -o city");
    sandbox.write("roads.txt", "[StyleLine]\nsource_layer = transportation\npass1_color = red\npass1_half_stroke_px_dec = 30");
    assert!(render(sandbox, "city/world.ilk --style roads.txt").count([255, 0, 0]) > 2000);

    let window = sandbox.start("play city/world.ilk --paused --style roads.txt");
    desktop.until("the roads", || desktop.screen().count([255, 0, 0]) > 2000);
    desktop.act("key ctrl+q");
    let result = window.ok();
    let (lat, lon) = result["window"]["center"].as_str().unwrap().split_once(',').unwrap();
    let (north, east) = degrees((2000, 2000));
    // The middle of the window is a little off that of the part that no panel covers.
    for (found, expected) in [(lat, north), (lon, east)] {
        assert!((found.parse::<f64>().unwrap() - expected).abs() < 0.005, "{result}");
    }
}

//! The demand panel, and the reach of a station that is being placed.

use basemap::{Layers, Mercator, Population};
use editor_predictor::ToolKind;
use sim_deterministic::design::Line;
use sim_deterministic::units::Seconds;

use super::goals::{example, station};
use super::*;

/// A line on the equator that is too small for its city, after the morning peak.
fn crowded() -> World {
    let mut world = example("standing-room");
    step(&mut world, 9 * 360_000);
    world
}

/// Kilometres east and north of where scenarios begin.
fn place(east: f64, north: f64) -> Mercator {
    Mercator { x: 0.5 + east / 40_075.0, y: 0.5 - north / 40_075.0 }
}

/// 1,000 people live in each of two tiles, of which one is by the line and one at [`village`].
fn peopled(folder: &Path) -> Look {
    use pmtiles::{PmTilesWriter, TileCoord, TileType};
    let density = |place| if [15 * 16 + 2, 5 * 16 + 10].contains(&place) { 2674.3 } else { 0.0 };
    let pixels: Vec<u8> = (0..256).flat_map(|it| Population::pixel(density(it), 0.0)).collect();
    let mut tile = Vec::new();
    let mut encoder = png::Encoder::new(&mut tile, 16, 16);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    let path = folder.join("population.pmtiles");
    let writer = PmTilesWriter::new(TileType::Png).min_zoom(12).max_zoom(12);
    let writer = writer.bounds(0.0, 0.0, 0.08, 0.08).metadata(r#"{"encoding":"population"}"#);
    let mut writer = writer.create(std::fs::File::create(&path).unwrap()).unwrap();
    writer.add_tile(TileCoord::new(12, 2048, 2047).unwrap(), &tile).unwrap();
    writer.finalize().unwrap();
    Look { layers: Layers { population: Some(path), ..Layers::default() }, ..Look::default() }
}

fn village() -> Mercator {
    place(6.42, 6.42)
}

impl Player {
    fn open_demand(&mut self, page: &str) {
        self.press(Key::F8);
        self.choose(page);
    }

    /// Looks at the line and the village, and returns where a place is.
    fn overlook(&mut self, at: Mercator) -> Pos2 {
        self.app.camera.jump((place(4.0, 4.0), 11.5));
        self.frame(Vec::new());
        self.app.camera.view.pixel(at).into()
    }

    fn click_place(&mut self, at: Mercator) {
        let pos = self.overlook(at);
        [true, false].into_iter().for_each(|pressed| self.button(pos, pressed));
    }

    /// Waits for a figure on the same line as a name, and to its right.
    pub(super) fn find_beside(&mut self, name: &str, figure: &str) {
        self.until(&format!("{name}: {figure}"), |player| {
            let named = |words: &str| {
                let all = player
                    .texts
                    .iter()
                    .filter(|it| it.0.replace(',', "").starts_with(&words.replace(',', "")));
                all.map(|it| it.1.center()).collect::<Vec<_>>()
            };
            let is_beside =
                |at: &Pos2| named(figure).iter().any(|it| (it.y - at.y).abs() < 6.0 && it.x > at.x);
            named(name).iter().any(is_beside).then_some(())
        });
    }
}

#[test]
fn the_reasons_are_the_railways_or_a_stations_and_lead_to_the_editor_that_cures_them() {
    let world = crowded();
    let (query, museum) = (world.query(), station(&world, "Museum"));
    let (all, own, people) =
        (query.tally(), query.recent_tally(museum), query.demand().people(museum));
    let mut player = Player::new(alone(world), Look::default());
    player.choose("Demand");
    player.find_beside("Wanted to travel", &all.wanted.to_string());
    player.find_beside("Crowded trains", &format!("{} (", all.declined[5]));
    player.choose("Most at Museum");
    player.find_beside("Wanted to travel", &own.wanted.to_string());
    player.find_beside("Catchment", &people.to_string());
    player.click("Replace trains: Red");
    player.until("the editor", |it| {
        (it.app.panels.editors.title() == Some("Replace trains")).then_some(())
    });
}

#[test]
fn crowding_follows_the_running_world_and_colours_the_track_of_the_fullest_section() {
    let mut world = example("standing-room");
    step(&mut world, 5 * 360_000);
    let mut player = Player::new(alone(world), Look::default());
    player.open_demand("Crowding");
    player.find("No train has carried anybody");
    [Key::Num5, Key::Space].into_iter().for_each(|key| player.press(key));
    player.find("From ");
    player.press(Key::Space);
    player.until("a pause", |it| it.app.session.status.as_ref()?.is_paused.then_some(()));
    let world = player.app.session.world()().unwrap();
    let line = world.design().iter::<Line>().next().unwrap().0;
    let fullest = world.query().loads(line).iter().copied().max().unwrap();
    player.find_beside("Red", &format!("{:.0}%", f64::from(fullest.0) / 10.0));
    player.until("that load on the track", |it| {
        let loads = &it.app.session.snapshot.as_ref()?.readings.patronage.as_ref()?.loads;
        (loads.iter().max() == Some(&Some(fullest)) && loads.contains(&None)).then_some(())
    });
    player.choose("Timetable");
    player.until("the editor", |it| {
        (it.app.panels.editors.title() == Some("Timetable")).then_some(())
    });
}

#[test]
fn a_station_shows_its_lines_of_desire_and_its_travel_times() {
    let world = crowded();
    let ([docks, stadium], demand) =
        (["Docks", "Stadium"].map(|it| station(&world, it)), world.query().demand());
    let journeys = demand.desire(docks).into_iter().find(|it| it.0 == stadium).unwrap().1;
    let times = demand.travel_times(docks, Seconds(8 * 3600));
    let minutes = times.iter().find(|it| it.0 == stadium).unwrap().1.0.div_ceil(60);
    let mut player = Player::new(alone(world), Look::default());
    player.search(Key::F3, "Docks");
    ["Its demand", "Desire"].into_iter().for_each(|words| player.choose(words));
    player.find_beside("Stadium", &journeys.to_string());
    player.choose("Travel times");
    player.find_beside("Stadium", &format!("{minutes} min"));
    player.find("Within so many minutes");
}

#[test]
fn any_place_has_lines_of_desire_and_those_out_of_reach_lead_to_the_tool_for_stations() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::new(alone(example("standing-room")), peopled(folder.path()));
    player.open_demand("Desire");
    player.click_place(village());
    player.find_beside("Catchment", "1000");
    // 300 journeys, of which half are back, and 1 in 21 is not to somewhere else.
    player.find_beside("7.8 km south-west", "7");

    player.choose("Unserved");
    player.find_beside("Out of reach", "1000 (50%)");
    player.find_beside("Best site", "1000 people");
    player.choose("Build a station");
    assert_eq!(player.app.building.editor.tool(), ToolKind::Station);
    player.until("the camera at the village", |it| {
        let middle = it.app.camera.view.point(it.app.camera.clear.center().into());
        (crate::railway::metres(middle, village()) < 50.0).then_some(())
    });
}

#[test]
fn a_station_that_is_being_placed_says_whom_it_reaches_and_who_of_them_are_new() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::new(alone(example("standing-room")), peopled(folder.path()));
    player.press(Key::S);
    for (at, new) in [(village(), "1000"), (place(1.5, 1.0), "0")] {
        let pos = player.overlook(at);
        player.frame(vec![Event::PointerMoved(pos)]);
        player.find_beside("New to the railway", new);
        player.find_beside("People within reach", "1000");
    }
    player.press(Key::Escape);
    player.until("the card to go", |it| it.place_of("within reach").is_none().then_some(()));
}

#[test]
fn stations_with_no_trains_are_listed_and_lead_to_a_new_line() {
    let world = example("first-tram");
    let mut player = Player::new(alone(world), Look::default());
    player.open_demand("Unserved");
    player.find("3 STATIONS WITH NO TRAINS");
    player.click("New line");
    player.find("Click the first station");
}

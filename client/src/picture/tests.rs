//! What is in the picture of a small railway, stroke by stroke.

use basemap::Mercator;
use egui::{RawInput, Shape, vec2};
use sim_deterministic::design::{Line, Station, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Key, World};

use super::cars::{DOOR, HEADLAMP, WINDSCREEN};
use super::people::COATS;
use super::*;
use crate::Look;
use crate::railway::on_map;
use crate::viewer::{Interest, glance};

fn scenery(minutes: i64, seconds: i64) -> World {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/program/window/scenery.toml");
    let mut world = scenario::read_scenario(path.as_ref()).unwrap();
    world.step(&Frame { commands: Vec::new(), ticks: Ticks(6000 * minutes + 100 * seconds) });
    world
}

fn station(world: &World, name: &str) -> (Key<Station>, Mercator) {
    let (key, station) = world.design().iter::<Station>().find(|it| it.1.name == name).unwrap();
    (key, on_map(station.position))
}

struct Seen {
    scene_builder: SceneBuilder,
    view: View,
    snapshot: Arc<ViewSnapshot>,
    moving: Vec<Stroke>,
    texts: Vec<String>,
}

impl Seen {
    fn of(world: &World, (center, zoom): (Mercator, f64), selected: Option<MapItem>) -> Self {
        let view = View { center, zoom, size: [1200.0, 800.0] };
        let interest = Interest { region: Bounds::of(&view), ..Interest::default() };
        let (snapshot, edits) = (glance(world, |_| interest), &Edits::default());
        let mut scene_builder = SceneBuilder::new(Ground::open(Look::default()).unwrap());
        let clear = Rect::from_min_size(Pos2::ZERO, vec2(1200.0, 800.0));
        scene_builder.context.begin_pass(RawInput::default());
        let Draft { picture, names, .. } = scene_builder.draft(SceneInput {
            view,
            clear,
            snapshot: Some(&snapshot),
            progress: 1.0,
            selected,
            edits,
            is_patient: true,
        });
        scene_builder.context.end_pass().textures_delta.clear();
        let texts = names.letters.iter().filter_map(|it| match &it.shape {
            Shape::Text(text) => Some(text.galley.text().to_owned()),
            _ => None,
        });
        Self { scene_builder, view, snapshot, moving: picture.moving, texts: texts.collect() }
    }

    fn count(&self, colours: &[Color32]) -> u64 {
        self.moving.iter().filter(|stroke| colours.contains(&stroke.colour)).count() as u64
    }
}

#[test]
fn a_station_that_is_not_on_the_selected_line_is_named_and_can_be_picked() {
    let world = scenery(0, 0);
    let line = world.design().iter::<Line>().next().unwrap().0;
    let (crypt, at) = station(&world, "Crypt");
    let seen = Seen::of(&world, (at, 14.0), Some(MapItem::Route(line)));
    assert!(seen.texts.iter().any(|text| text == "Crypt"), "{:?}", seen.texts);
    let pixel = seen.view.pixel(at).into();
    let picked = seen.scene_builder.pick_place(pixel, seen.view, &seen.snapshot.railway);
    assert_eq!(picked, Some(MapItem::Station(crypt)));
}

#[test]
fn close_up_a_station_has_numbers_a_building_and_a_figure_for_each_who_waits() {
    // The train is held at the other end of the line, so that nobody in view is aboard it.
    let mut world = scenery(8 * 60 + 1, 50);
    let train = world.design().iter::<Train>().next().unwrap().0;
    world.apply(Author::SCENARIO, &Command::Hold(train, Tick(9 * 360_000))).unwrap();
    world.step(&Frame { commands: Vec::new(), ticks: Ticks(30_000) });
    let (abbey, at) = station(&world, "Abbey");
    let (seen, waiting) = (Seen::of(&world, (at, 18.0), None), world.query().waiting(abbey));
    assert!(waiting > 10, "{waiting}");
    assert_eq!(seen.count(&COATS), waiting);
    assert!(["1", "2"].iter().all(|number| seen.texts.iter().any(|text| text == number)));

    // The tracks run east, and each platform is on the side away from the other.
    let [plan] = &seen.scene_builder.sheet.stations[..] else { panic!("not one station") };
    let sides: Vec<bool> = plan.platforms.iter().map(|it| it.at(0.5).across.y > 0.0).collect();
    assert_eq!(sides, [true, false]);
    assert_eq!(plan.building.as_ref().unwrap().landings.len(), 2);
}

#[test]
fn close_up_a_train_has_two_cabs_doors_and_more_people_the_fuller_it_is() {
    let seen = |hour: i64| {
        let world = scenery(hour * 60, 45);
        let (key, train) = world.design().iter::<Train>().next().unwrap();
        let capacity = world.design().get(train.stock).unwrap().capacity.0;
        let at = glance(&world, |_| Interest::default()).summary(0).at.unwrap();
        (Seen::of(&world, (at, 18.0), None), world.query().aboard(key) as f32 / capacity as f32)
    };
    let [(peak, peak_load), (noon, noon_load)] = [8, 12].map(seen);
    assert_eq!([WINDSCREEN, HEADLAMP].map(|colour| peak.count(&[colour])), [2, 2]);
    assert!(peak.count(&[DOOR]) >= 12);
    let people = peak.count(&COATS) as f32 / noon.count(&COATS) as f32;
    assert!(peak_load > 1.5 * noon_load, "{peak_load} and {noon_load}");
    assert!((people * noon_load / peak_load - 1.0).abs() < 0.15, "{people}");
}

#[test]
fn joined_from_afar_nobody_is_counted_and_nothing_is_drawn_to_scale() {
    let world = scenery(8 * 60 + 4, 0);
    let seen = Seen::of(&world, (station(&world, "Abbey").1, 13.0), None);
    assert!(
        seen.snapshot.finance.crowds.is_empty() && seen.scene_builder.sheet.stations.is_empty()
    );
    assert!(seen.moving.len() < 50, "{}", seen.moving.len());
}

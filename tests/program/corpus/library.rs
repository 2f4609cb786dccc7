//! The steps that no command of the program takes. Each gives its result as JSON.

use std::path::Path;

use basemap::{Archive, Colliders, Mercator, Population, Style, TileId};
use replay::{MapFile, Scenery};
use serde_json::{Value, json};
use sim_deterministic::design::{Line, Station};
use sim_deterministic::{Author, Command, Statement, World};

/// Takes a step in a folder, if it is one of these.
pub(super) fn take(folder: &Path, step: &Value) -> Option<Value> {
    let path = |key: &str| folder.join(step[key].as_str().unwrap());
    let world = || replay::open(&path("world"), &mut |_, _| {}).unwrap().world;
    Some(match step["command"].as_str().unwrap() {
        "undo" => undo_or_redo(world(), folder, step, &Command::Undo),
        "redo" => undo_or_redo(world(), folder, step, &Command::Redo),
        "books" => books(&world()),
        "scenery" => scenery(&path("world")),
        "ground" => ground(path, step),
        _ => return None,
    })
}

/// Has authors take turns to undo or redo their edits. Saves the world as `turned.ilk`, and gives
/// the balance after each, or null if it was refused.
fn undo_or_redo(mut world: World, folder: &Path, step: &Value, command: &Command) -> Value {
    let authors: Vec<u16> = serde_json::from_value(step["authors"].clone()).unwrap();
    let turn =
        |author| world.apply(Author(author), command).ok().map(|()| world.query().balance().0);
    let balances: Vec<_> = authors.into_iter().map(turn).collect();
    replay::save(&mut world, &folder.join("turned.ilk")).unwrap();
    json!({ "balances": balances })
}

/// What only the window shows of each line, each station and the goal.
fn books(world: &World) -> Value {
    let (design, query) = (world.design(), world.query());
    let month =
        |it: &Statement| json!([it.month.to_string(), it.boarded, it.fares.0, it.running.0]);
    let lines = design.iter::<Line>().map(|(key, line)| {
        let months = Value::from_iter(query.statements(Some(key)).iter().map(month));
        let loads = Value::from_iter(query.loads(key).iter().map(|load| load.0));
        json!({ "name": line.name, "months": months, "loads": loads })
    });
    let stations = design.iter::<Station>().map(|(key, station)| {
        let tally = query.recent_tally(key);
        json!({
            "name": station.name, "waiting": query.waiting(key), "growth": query.growth(key).0,
            "tally": [tally.wanted, tally.set_out, tally.declined, tally.gave_up],
        })
    });
    let goal = query.attainment().map(|it| json!({ "streak": it.streak, "today": it.today }));
    json!({ "lines": Value::from_iter(lines), "stations": Value::from_iter(stations), "goal": goal })
}

/// A save's camera, and for each archive its name and whether it is known in the file beside the save.
fn scenery(save: &Path) -> Value {
    let Scenery { camera, map, population, heights, heights_encoding } =
        Scenery::of_save(save).unwrap().unwrap();
    let archives = [map, population, heights].map(|archive| {
        archive.map(|it| (it.name.clone(), MapFile::of(&save.with_file_name(&it.name)) == Some(it)))
    });
    let camera = camera.map(|it| (it.latitude, it.longitude, it.zoom));
    json!({ "camera": camera, "archives": archives, "heights_encoding": heights_encoding })
}

/// What an edit would learn along a `path`: at each point the people of its tile,
/// and at each of two depths what the style puts in the way.
fn ground(file: impl Fn(&str) -> std::path::PathBuf, step: &Value) -> Value {
    let degrees: Vec<(f64, f64)> = serde_json::from_value(step["path"].clone()).unwrap();
    let path: Vec<_> = degrees.iter().map(|&(lat, lon)| Mercator::from_degrees(lat, lon)).collect();

    let mut population = Population::open(file("population")).unwrap();
    let people = path.iter().map(|&at| population.people(TileId::at(at, 16)).round() as u64);

    let (map, style) = (Archive::open(file("map")).unwrap(), Style::load(file("style")).unwrap());
    let mut colliders = Colliders::new(map, style);
    let obstacles = [0, 1].map(|depth| {
        let crossings = colliders.crossings(&path, depth).unwrap();
        Value::from_iter(crossings.iter().map(|it| json!([it.segment, *it.kind])))
    });
    json!({  "people": Value::from_iter(people), "obstacles": obstacles })
}

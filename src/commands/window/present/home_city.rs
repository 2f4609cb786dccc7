//! A city that is asked for on the start screen, which is made in the home folder and kept.

use std::path::PathBuf;

use game_loop::{Home, Watcher};
use generators::{City, CityPlan, FirstRailway, WORLD_FILE};
use sim_deterministic::design::Difficulty;

use super::origin::Origin;
use super::sessions::{self, BREAKFAST};
use super::{Started, new_game};
use crate::commands::window::title;
use crate::report::Failure;
use crate::{files, time};

pub(super) fn start(
    extract: PathBuf,
    (has_track, timetable): (bool, Option<(PathBuf, String)>),
    difficulty: Difficulty,
) -> Result<Started, String> {
    let railway = match timetable {
        Some((feed, date)) => FirstRailway::Service(feed, time::date(&date)?),
        None if has_track => FirstRailway::Track,
        None => FirstRailway::Empty,
    };
    let file = title(&extract);
    let name = file.split('.').find(|part| !part.is_empty()).unwrap_or("city");
    let folder = Home::find().map_err(|error| error.to_string())?.new_city(name);
    let origin = Origin {
        layers: generators::city_layers(&folder),
        file: Some(folder.join(WORLD_FILE)),
        ..Origin::titled(name)
    };
    let plan = CityPlan { extract, railway, population: None };
    Ok(sessions::alone(origin, BREAKFAST, move |feed| {
        let progress = &mut |task, done, all| feed.progress(task, done, all);
        let City { mut world, warnings, inferred, dropped, .. } =
            generators::found_city(&plan, &folder, progress).map_err(Failure::input)?;
        if difficulty != Difficulty::default() {
            new_game::set_terms(&mut world, difficulty)?;
            files::write(&mut world, &folder.join(WORLD_FILE))?;
        }
        warnings.iter().for_each(|warning| feed.notice(warning));
        if !inferred.is_empty() || !dropped.is_empty() {
            feed.imported(inferred, dropped);
        }
        Ok(world)
    }))
}

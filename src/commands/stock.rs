//! `stock` and `running-time`.

use std::path::Path;

use railtoolkit::RunningPath;
use serde_json::{Value, json};
use sim_deterministic::design::Stock;
use sim_deterministic::units::Seconds;

use crate::report::{Failure, Report};

/// The main figures of a type of train, as numbers for programs or as a line for people.
fn describe(stock: &Stock, json: bool) -> Value {
    let (name, speed) = (&stock.name, stock.top_speed.0);
    let length = f64::from(stock.length.0) / 1000.0;
    let [mass, load, braking] = [stock.mass.0, stock.load.0, stock.braking.0.into()]
        .map(|thousandths| f64::from(thousandths) / 1000.0);
    if json {
        return json!({
            "name": name,
            "length_m": length,
            "mass_t": mass,
            "load_t": load,
            "top_speed_kmh": speed,
            "braking_ms2": braking,
            "capacity": stock.capacity.0,
        });
    }
    format!("{length:3} m  {:4} t  {speed:3} km/h  {name}", mass + load).into()
}

pub(crate) fn list(json: bool) -> Report {
    let add = |report: Report, (id, stock): (&str, Stock)| report.with(id, describe(&stock, json));
    authoring::stock::catalogue().into_iter().fold(Report::default(), add)
}

/// An id comes before a file of the same name, so that it means one train in every folder.
fn find(train: &Path) -> Result<Stock, Failure> {
    let (ids, mut stock): (Vec<_>, Vec<_>) = authoring::stock::catalogue().into_iter().unzip();
    match ids.iter().position(|id| train.as_os_str() == *id) {
        Some(index) => Ok(stock.swap_remove(index)),
        None if train.extension().is_none() && !train.exists() => Err(Failure::input(format!(
            "{train:?} is neither a file nor a built-in train: {}",
            ids.join(", ")
        ))),
        None => railtoolkit::read_train(train).map_err(Failure::input),
    }
}

pub(crate) fn running_time(train: &Path, path: &Path) -> Result<Report, Failure> {
    let stock = find(train)?;
    let RunningPath { ends: [from, to], sections, .. } =
        railtoolkit::read_path(path).map_err(Failure::input)?;
    let time = sim_deterministic::running_time(&stock, &sections)
        .map_err(|error| Failure::input(format!("cannot run {train:?} along {path:?}: {error}")))?;
    Ok(Report::default()
        .with("train", stock.name)
        .with("from_m", from)
        .with("to_m", to)
        .with("seconds", time.0 as f64 / Seconds(1).ticks().0 as f64))
}

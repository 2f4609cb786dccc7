//! `find-path`, with its arguments.

use std::collections::BTreeSet;
use std::path::PathBuf;

use analysis::{AnalysisError, PathCall, PathRequest};
use clap::{Args, value_parser};
use serde_json::{Value, json};
use sim_deterministic::design::{Line, Run, Station, Stock, Train};
use sim_deterministic::units::{Permille, Seconds, Tick, Ticks};
use sim_deterministic::{Author, Describer, Key, World};

use super::{failure, since_start};
use crate::outputs::{self, Content};
use crate::report::{Exit, Failure, Report};
use crate::{files, time};

#[derive(Args)]
pub(crate) struct FindPath {
    /// The world to read
    world: PathBuf,
    /// A type of train that the world has, or an id that `stock` lists
    #[arg(long, value_name = "S")]
    stock: String,
    /// The stations to call at, in order
    #[arg(long, value_name = "A,B,...")]
    stops: String,
    /// Leave the first no earlier than this
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    after: Ticks,
    /// And no later than this
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    before: Ticks,
    /// The least time at each call
    #[arg(long, value_name = "TIME", value_parser = time::short, default_value = "30s")]
    dwell: Seconds,
    /// Time to add to each leg
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = value_parser!(u16).range(0..=1000))]
    margin: u16,
    /// The name of the run, its line and its train [default: Path 1, or the next that is free]
    #[arg(long)]
    name: Option<String>,
    /// Write the world with the train added
    #[arg(short, long, value_name = "WORLD")]
    output: Option<PathBuf>,
}

/// The stations of a list. A name may have commas of its own, so the longest that fits is taken.
fn stops(list: &str, world: &World) -> Result<Vec<BTreeSet<Key<Station>>>, AnalysisError> {
    let (words, mut stops): (Vec<&str>, _) = (list.split(',').collect(), Vec::new());
    let mut rest = &words[..];
    while let [first, ..] = rest {
        let joined = |count: usize| {
            Some((analysis::stations_named(&rest.get(..count)?.join(","), world).ok()?, count))
        };
        let (stations, count) = match joined(3).or_else(|| joined(2)) {
            Some(found) => found,
            None => (analysis::stations_named(first, world)?, 1),
        };
        stops.push(stations);
        rest = &rest[count..];
    }
    Ok(stops)
}

impl FindPath {
    fn stock(&self, world: &World) -> Result<(Key<Stock>, Stock), Failure> {
        let (design, catalogue) = (world.design(), authoring::stock::catalogue());
        let is_it = |name: &str| name.to_lowercase() == self.stock.trim().to_lowercase();
        let own = |name: &dyn Fn(&str) -> bool| {
            design.iter::<Stock>().find(|it| name(&it.1.name)).map(|it| (it.0, it.1.clone()))
        };
        let built_in = || {
            let (id, stock) = catalogue.iter().find(|it| is_it(it.0) || is_it(&it.1.name))?;
            let stock = design.company().fit(stock.clone());
            let same = design.iter::<Stock>().find(|it| *it.1 == stock).map(|it| it.0);
            Some((same.unwrap_or(Key::derived(&format!("path stock {id}"))), stock))
        };
        own(&|it| it == self.stock).or_else(|| own(&is_it)).or_else(built_in).ok_or_else(|| {
            let names = design.iter::<Stock>().take(10).map(|it| format!("{:?}", it.1.name));
            let names: Vec<String> =
                names.chain(catalogue.iter().map(|it| it.0.to_owned())).collect();
            Failure::input(format!(
                "there is no stock {:?}; give one of {}",
                self.stock,
                names.join(", ")
            ))
        })
    }

    fn name(&self, world: &World) -> Result<String, Failure> {
        let design = world.design();
        let is_free = |name: &String| {
            design.get::<Train>(Key::derived(&format!("path {name}"))).is_none()
                && design.iter::<Train>().all(|it| it.1.name != *name)
                && design.iter::<Line>().all(|it| it.1.name != *name)
                && design.iter::<Run>().all(|it| it.1.name != *name)
        };
        match &self.name {
            Some(name) if !is_free(name) => {
                Err(Failure::input(format!("a train, a line or a run is called {name:?} already")))
            }
            Some(name) => Ok(name.clone()),
            None => Ok((1..=u32::MAX)
                .map(|number| format!("Path {number}"))
                .find(is_free)
                .unwrap_or_default()),
        }
    }
}

pub(crate) fn find_path(arguments: &FindPath, is_json: bool) -> Result<Report, Failure> {
    let FindPath { world: input, after, before, dwell, margin, output, .. } = arguments;
    if before < after {
        return Err(Failure::input("--before is earlier than --after"));
    }
    outputs::check(output.as_deref().map(|it| (Content::World, it)).as_slice(), &[])?;
    let mut world = files::open(input)?;
    let stops = stops(&arguments.stops, &world).map_err(failure(input))?;
    if !(2..=200).contains(&stops.len()) {
        return Err(Failure::input("--stops names from 2 to 200 stations, with commas between"));
    }
    let request = PathRequest {
        name: arguments.name(&world)?,
        stock: arguments.stock(&world)?,
        stops,
        departure: [*after, *before].map(|it| Tick(0) + it),
        dwell: *dwell,
        margin: Permille(10 * margin),
    };
    let Some(path) = analysis::find_path(&world, &request).map_err(failure(input))? else {
        let [from, to] = request.departure.map(time::clock);
        let message = format!("no path that is free of conflicts leaves between {from} and {to}");
        return Ok(Report::default()
            .with("calls", Vec::<Value>::new())
            .failing([Failure { exit: Exit::Difference, message }]));
    };
    let (design, describer) = (world.design(), Describer::of(&world));
    let call = |&PathCall { platform, times }: &PathCall| {
        let record = design.get(platform)?;
        let ([arrival, departure], station) =
            (times.map(|it| describer.weekly(it)), &design.get(record.station)?.name);
        Some(match is_json {
            true => json!({
                "stop": station,
                "platform": record.name,
                "arrival_s": since_start(times[0]),
                "departure_s": since_start(times[1]),
            }),
            false => format!("{arrival} to {departure}  {}", describer.platform(platform)).into(),
        })
    };
    let is_short = |it: &&PathCall| world.query().overhang(&request.stock.1, it.platform).is_some();
    let short: Vec<String> =
        path.calls.iter().filter(is_short).map(|it| describer.platform(it.platform)).collect();
    let report = Report::default()
        .with("name", request.name.clone())
        .with("calls", path.calls.iter().filter_map(call).collect::<Vec<Value>>())
        .with("short_platforms", short);
    if let Some(output) = output {
        world.apply(Author::SCENARIO, &path.command).map_err(|it| failure(input)(it.into()))?;
        files::write(&mut world, output)?;
    }
    Ok(report)
}

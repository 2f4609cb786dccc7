//! `generate` and `convert`.

use std::path::Path;

use sim_deterministic::design::{Company, Demand, Kind, Run, System};
use sim_deterministic::{Author, Command, World};

use crate::arguments::Passengers;
use crate::files;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report};

impl Passengers {
    pub(super) fn add_to(&self, mut world: World) -> Result<World, Failure> {
        if let Some(journeys) = self.journeys {
            let passengers = Some(Demand::Journeys(journeys));
            let company = Company { passengers, ..world.design().company().clone() };
            world.apply(Author::SCENARIO, &Command::SetCompany(company)).map_err(Failure::input)?;
        }
        Ok(world)
    }
}

/// To the metre.
pub(super) fn track_km(world: &World) -> f64 {
    let lengths = world.design().iter().filter_map(|(key, _)| world.query().piece_length(key));
    (lengths.map(|it| i64::from(it.0)).sum::<i64>() / 1000) as f64 / 1000.0
}

/// Writes a new world and says what it holds.
pub(super) fn write(mut world: World, output: &Path) -> Result<Report, Failure> {
    files::write(&mut world, output)?;
    let design = world.design();
    let calls_of = |(_, run): (_, &Run)| {
        let stops = design.get(run.line).into_iter().flat_map(|line| &line.stops);
        stops.filter(|stop| !stop.at.platforms().is_empty()).count()
    };
    // An empty move is a run with no calls.
    let calls: Vec<usize> = design.iter().map(calls_of).filter(|&calls| calls > 0).collect();
    let report = Report::default()
        .with("runs", calls.len())
        .with("calls", calls.iter().sum::<usize>())
        .with("track_km", track_km(&world))
        .with("stations", design.count(Kind::Station))
        .with("platforms", design.count(Kind::Platform))
        .with("pieces", design.count(Kind::Piece))
        .with("signals", design.count(Kind::Signal))
        .with("depots", design.count(Kind::Depot))
        .with("couplings", design.count(Kind::Coupling))
        .with("trains", design.count(Kind::Train));
    Ok(report.with("hash", world.hash().to_string()))
}

pub(crate) fn rings(
    trains: u32,
    (beside, system): (Option<&Path>, System),
    passengers: &Passengers,
    output: &Path,
) -> Result<Report, Failure> {
    let content = if beside.is_some() { Content::World } else { Content::NewWorld };
    outputs::check(&[(content, output)], &[])?;
    let mut world = beside.map(files::open).transpose()?.unwrap_or_default();
    if beside.is_none() {
        world
            .apply(Author::SCENARIO, &Command::SetCompany(Company::with(system)))
            .map_err(Failure::input)?;
    }
    let mut progress = Progress::new("building");
    let world =
        generators::rings_beside(world, trains, &mut |done, total| progress.set(done, total));
    write(passengers.add_to(world.map_err(Failure::input)?)?, output)
}

pub(crate) fn demo(output: &Path) -> Result<Report, Failure> {
    outputs::check(&[(Content::NewWorld, output)], &[])?;
    write(generators::demo().map_err(Failure::input)?.world, output)
}

pub(crate) fn convert(input: &Path, output: &Path) -> Result<Report, Failure> {
    outputs::check(&[(Content::World, output)], &[])?;
    let mut world = files::open(input)?;
    files::write(&mut world, output)?;
    Ok(Report::default().with("tick", world.tick().0).with("hash", world.hash().to_string()))
}

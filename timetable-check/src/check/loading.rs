//! From a file to the worlds that are run and what is expected of them.

use scenario::expectation::Expectations;
use sim_deterministic::design::{Call, Line, Object, Run, Stop};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Command, World};

use super::feeds::{Coverage, Track};
use super::{Fault, Job, bad_input, unreadable};
use crate::findings::Finding;
use crate::ledger::Fleet;
use crate::search::Form;

/// A world that covers some of the period.
#[derive(Clone)]
pub(crate) struct Part {
    pub(crate) world: World,
    /// The day of the period that its tick 0 is on.
    pub(crate) day: i64,
    /// How long it is run for.
    pub(crate) length: Ticks,
}

#[derive(Default)]
pub(super) struct Loaded {
    /// At least one, in order of time.
    pub(super) parts: Vec<Part>,
    pub(super) expectations: Vec<Expectations>,
    /// The rest is of a feed.
    pub(super) coverage: Coverage,
    pub(super) track: Option<Track>,
    pub(super) findings: Vec<Finding>,
    pub(super) fleet: Fleet,
}

impl Loaded {
    pub(super) fn of(world: World, length: Ticks) -> Self {
        Self { parts: vec![Part { world, day: 0, length }], ..Self::default() }
    }

    /// The first world with the lines and runs of all, which expectations may name.
    fn with_every_service(&self) -> World {
        let mut all = self.parts[0].world.clone();
        for design in self.parts[1..].iter().map(|it| it.world.design()) {
            let lines = design.iter::<Line>().map(|(key, line)| {
                let stops = line.stops.iter().map(|it| Stop::new(it.at.clone(), it.leg, it.dwell));
                Object::Line(key, Line::new(&line.name, stops.collect()))
            });
            let runs = design.iter::<Run>().map(|(key, run)| {
                let calls =
                    run.calls.iter().map(|it| Call::new(it.arrival, it.departure)).collect();
                Object::Run(key, Run { calls, ..run.clone() })
            });
            // What it has already is refused.
            lines
                .chain(runs)
                .for_each(|it| _ = all.apply(Author::SCENARIO, &Command::Build(vec![it])));
        }
        all
    }
}

impl Job<'_> {
    pub(super) fn load_world(
        &self,
        length: Ticks,
        notes: &mut Vec<String>,
    ) -> Result<Loaded, Fault> {
        let path = &self.subject.path;
        if self.subject.form == Form::Scenario {
            let (world, expectations) =
                scenario::read_scenario_with_expectations(path).map_err(bad_input)?;
            return Ok(Loaded { expectations, ..Loaded::of(world, length) });
        }
        let opened = replay::open(path, &mut |_, _| {}).map_err(|error| unreadable(path, error))?;
        notes.extend(
            opened.truncated.then(|| "it is cut off, and used up to its last whole block".into()),
        );
        Ok(Loaded::of(opened.world, length))
    }

    pub(super) fn add_expectations(&self, loaded: &mut Loaded) -> Result<(), Fault> {
        if let Some(path) = &self.subject.expectations {
            let sets = scenario::read_expectations(path, &loaded.with_every_service());
            loaded.expectations.extend(sets.map_err(bad_input)?);
        }
        Ok(())
    }
}

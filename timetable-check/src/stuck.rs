//! The trains that are stuck or starved, which fail a check whatever its ledger says.

use sim_deterministic::design::Train;
use sim_deterministic::units::Tick;
use sim_deterministic::{Assignment, Describer, Key, Starved, Stuck, World};

use crate::describe::Calendar;
use crate::outcome::{Place, planned_platform};

/// A train that is stuck at the end of the period, or was starved during it.
#[derive(Clone)]
pub(crate) struct StuckTrain {
    /// `stuck` or `starved`.
    pub(crate) kind: &'static str,
    pub(crate) key: Key<Train>,
    pub(crate) train: String,
    /// The run that it has in hand, unless it is bound for a depot.
    pub(crate) trip: Option<String>,
    /// The stop that it is at or heading for, as in a table of calls.
    pub(crate) stop: Option<String>,
    pub(crate) since: Tick,
    /// The seed of the random delays under which it happened, if it took a trial's.
    pub(crate) seed: Option<u64>,
    text: String,
}

impl StuckTrain {
    pub(crate) fn of(stuck: &Stuck, world: &World, places: &[Place]) -> Self {
        let since = Calendar::of(world.design()).moment(stuck.since);
        let (why, work) = (
            format!("is stuck from {since}: {}", Describer::of(world).stuck(stuck)),
            world.query().assignment(stuck.train),
        );
        Self::new(("stuck", &why), (stuck.train, work, stuck.since), world, places)
    }

    pub(crate) fn starved(
        Starved { wait, length }: &Starved,
        world: &World,
        places: &[Place],
    ) -> Self {
        let why = Describer::of(world).starved(wait, *length);
        Self::new(("starved", &why), (wait.train, wait.assignment, wait.tick), world, places)
    }

    fn new(
        (kind, why): (&'static str, &str),
        (key, work, since): (Key<Train>, Option<Assignment>, Tick),
        world: &World,
        places: &[Place],
    ) -> Self {
        let call = work.map(|it| (it.service, it.call));
        let platform = call.and_then(|call| planned_platform(call, world.query().timetable()));
        let place =
            platform.and_then(|key| places.binary_search_by_key(&key, |it| it.platform).ok());
        let train = Describer::of(world).train(key);
        Self {
            kind,
            key,
            trip: call.and_then(|(service, _)| service.name(world.design())).map(str::to_owned),
            stop: place.map(|place| places[place].stop().to_owned()),
            since,
            seed: None,
            text: format!("train {train} {why}"),
            train,
        }
    }

    pub(crate) fn with_seed(&self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self.clone() }
    }

    pub(crate) fn sentence(&self) -> String {
        self.seed.map_or(self.text.clone(), |seed| format!("with seed {seed}, {}", self.text))
    }
}

/// Keeps one for each train, without delays or else of the lowest seed. The earliest come first.
pub(crate) fn keep_first(findings: &mut Vec<StuckTrain>) {
    findings.sort_by_key(|it| (it.key, it.seed));
    findings.dedup_by_key(|it| it.key);
    findings.sort_by_key(|it| (it.seed, it.since));
}

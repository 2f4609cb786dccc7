//! Why the train in the inspector stands.

use std::time::{Duration, Instant};

use sim_deterministic::design::Train;
use sim_deterministic::{Describer, Key, Standstill, World};

/// Finding a train's signal searches them all, and whether it is stuck turns on every train that
/// it waits for. So while the world runs, a reason is kept for this long.
const KEPT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Reason {
    pub(crate) train: Key<Train>,
    pub(crate) words: String,
    pub(crate) is_stuck: bool,
    /// The train in its way.
    pub(crate) waits_for: Option<Key<Train>>,
    standstill: Standstill,
    found: Instant,
}

impl Reason {
    /// Why a train stands, if it does. The `last` reason is used again while it is likely to hold.
    pub(super) fn of(train: Key<Train>, world: &World, last: Option<Self>) -> Option<Self> {
        let standstill = world.query().train(train)?.standstill?;
        let holds = |last: &Self| {
            (last.train, last.standstill) == (train, standstill) && last.found.elapsed() < KEPT
        };
        last.filter(holds).or_else(|| {
            let (words, stuck) = (Describer::plain(world), world.query().stuck_train(train));
            Some(Self {
                train,
                words: match &stuck {
                    Some(it) => {
                        format!("stuck since {}: {}", words.weekly(it.since), words.stuck(it))
                    }
                    None => words.standstill(train, standstill),
                },
                is_stuck: stuck.is_some(),
                waits_for: stuck.map_or(standstill, |stuck| stuck.why).waits_for(),
                standstill,
                found: Instant::now(),
            })
        })
    }
}

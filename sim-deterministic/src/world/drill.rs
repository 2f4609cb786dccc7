//! Causing a desync on purpose, to test what follows one.

use hashes::Slot;

use super::World;
use crate::design::Train;
use crate::key::Key;
use crate::motion::{Anchor, Progress, Regime, tuned};
use crate::units::{BEAT, KmPerHour, Speed};

const NUDGE: Speed = KmPerHour(1).speed();

impl World {
    /// Takes 1 km/h off the stored speed of the first train that is moving faster than that, with
    /// no command. Returns the train, if there is one.
    pub fn drill_desync(&mut self) -> Option<Key<Train>> {
        self.sections.outdate();
        let first = |anchor_of: fn(&Self, Slot) -> Anchor| {
            let mut anchors =
                self.design.trains.slots().map(|train| (train, anchor_of(self, train)));
            anchors.find(|(train, anchor)| {
                let floor = match anchor.regime {
                    Regime::Braking(brake) => brake.floor,
                    Regime::Standing | Regime::Powering(_) | Regime::Cruising => Speed::ZERO,
                };
                anchor.speed > floor + NUDGE && self.progress(*train).speed > NUDGE
            })
        };
        let (train, anchor) =
            first(|world, train| world.anchors[train]).or_else(|| first(Self::latest_anchor))?;
        self.anchors[train] = Anchor { speed: anchor.speed - NUDGE, ..anchor };
        self.expect(train);
        Some(Key::from_raw(self.anchors.key(train)))
    }

    /// A train that is pulling away is anchored at rest, where it has no speed to take from. This
    /// anchors it at the last beat.
    fn latest_anchor(&self, train: Slot) -> Anchor {
        let anchor = self.anchors[train];
        let Regime::Powering(_) = anchor.regime else { return anchor };
        let tick = anchor.tick.max(self.tick.next_beat() - BEAT);
        let Progress { position, speed, .. } = tuned::progress(&anchor, self.fleet.of(train), tick);
        Anchor { tick, position, speed, ..anchor }
    }
}

//! Each train's traces as if it had the railway to itself.

use std::collections::{BTreeMap, BTreeSet};

use hashes::Slot;

use super::{Scratch, Trace, Tracer};
use crate::commands::{Command, Frame};
use crate::design::{Coupling, Object, Service, Train, Work};
use crate::key::Key;
use crate::query::Query;
use crate::signalling::Holders;
use crate::snapshot::TrainRecord;
use crate::units::Tick;
use crate::world::World;

impl Query<'_> {
    /// The trains in groups, each in key order. Those that are coupled or ever may be share one.
    pub fn formations(self) -> Vec<Vec<Key<Train>>> {
        let design = &self.world.design;
        let mut groups: BTreeMap<Key<Train>, Vec<Key<Train>>> =
            design.iter::<Train>().map(|(key, _)| (key, vec![key])).collect();
        let mut leaders: BTreeMap<Key<Train>, Key<Train>> =
            groups.keys().map(|&key| (key, key)).collect();
        let mut unite = |pair: [Key<Train>; 2]| {
            let [one, other] = pair.map(|it| leaders[&it]);
            let joining = (one != other).then(|| groups.remove(&one.max(other))).flatten();
            for train in joining.into_iter().flatten() {
                leaders.insert(train, one.min(other));
                groups.entry(one.min(other)).or_default().push(train);
            }
        };
        let coupled: BTreeSet<Service> =
            design.iter::<Coupling>().flat_map(|(_, it)| it.services).collect();
        let mut workers: BTreeMap<Service, BTreeSet<Key<Train>>> = BTreeMap::new();
        for (key, train) in design.iter::<Train>() {
            self.units(design.slot(key)).for_each(|unit| unite([key, self.key(unit)]));
            for slot in &train.schedule {
                let run =
                    if let Work::Run(run) = slot.work { Some(Service::Run(run)) } else { None };
                let services = run.into_iter().chain(slot.work.line(design).map(Service::Line));
                for service in services.filter(|it| coupled.contains(it)) {
                    workers.entry(service).or_default().insert(key);
                }
            }
        }
        for (_, coupling) in design.iter::<Coupling>() {
            let trains = coupling.services.iter().filter_map(|it| workers.get(it)).flatten();
            let trains: Vec<Key<Train>> = trains.copied().collect();
            trains.array_windows().for_each(|&pair| unite(pair));
        }
        groups.values_mut().for_each(|group| group.sort_unstable());
        groups.into_values().collect()
    }

    /// A copy of the world with no trains, passengers or random delays.
    pub fn without_trains(self) -> World {
        Scratch::without_trains(self.world).world
    }

    /// Runs each of some [formations](Self::formations) on from where it is now, with no other train,
    /// passenger or random delay, and gives its traces between two ticks.
    pub fn traces_alone(
        self,
        formations: &[Vec<Key<Train>>],
        [from, to]: [Tick; 2],
        progress: &mut dyn FnMut(u64, u64),
    ) -> Vec<Trace> {
        let (mut scratch, mut traces) = (Scratch::without_trains(self.world), Vec::new());
        for (keys, done) in formations.iter().zip(0..) {
            progress(done, formations.len() as u64);
            let (world, slots): (_, Vec<Slot>) =
                (&mut scratch.world, keys.iter().map(|&key| self.design.slot(key)).collect());
            (world.tick, world.interlocking.holders) = (self.tick, Holders::default());
            let record = |&it: &Slot| Object::Train(self.key(it), self.design.trains[it].clone());
            world.track_afresh();
            world.reload(slots.iter().map(record).collect()).expect("they were in this world");
            let mut records: Vec<TrainRecord> = slots.iter().map(|&it| self.record(it)).collect();
            records.iter_mut().for_each(|record| record.duty.denial = None);
            let restored = records.iter().try_for_each(|it| world.restore_route(it));
            let restored =
                restored.and_then(|()| records.iter().try_for_each(|it| world.restore_motion(it)));
            restored.expect("they had this state in this world");
            world.track_afresh();
            world.step(&Frame { commands: Vec::new(), ticks: from.since(world.tick) });
            let mut tracer = Tracer::new(scratch.world);
            tracer.run_to(to);
            let (own, world) = tracer.finish();
            traces.extend(own);
            scratch = Scratch { world, train: None };
            scratch.edit(Command::Remove(keys.iter().map(|&key| key.into()).collect()));
        }
        traces
    }
}

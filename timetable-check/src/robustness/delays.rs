//! Random delays that stay with a run when it is moved or renamed, which a world's own do not.
//!
//! Each is given by holding the train at its call, with the command that a player would use.

use std::collections::BTreeMap;

use hashes::Hash;
use sim_deterministic::design::{Delays, Train};
use sim_deterministic::units::{BEAT, Seconds, Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Key, Service, World};

use crate::outcome::{Outcome, WorkingId};

/// A call that is to be delayed.
struct Delay {
    train: Key<Train>,
    service: Service,
    /// The start of its working, and its place in that.
    call: (Tick, u16),
    departure: Tick,
    dwell: Ticks,
    length: Ticks,
}

pub(super) struct Dispatcher {
    /// The latest first.
    coming: Vec<Delay>,
    /// Those that are due, whose trains have yet to arrive.
    due: Vec<Delay>,
}

impl Dispatcher {
    /// A call's delay depends on the seed, its working's identity and its station's name.
    pub(super) fn new(
        world: &World,
        (planned, identities): (&Outcome, &[WorkingId]),
        delays: Delays,
    ) -> Self {
        let (design, timetable, mut coming) =
            (world.design(), world.query().timetable(), Vec::new());
        for (live, id) in
            planned.workings.iter().zip(identities).filter_map(|(it, id)| Some((it.live?, id)))
        {
            let mut visits: BTreeMap<&str, u32> = BTreeMap::new();
            for (call, index) in timetable.calls(live.service).zip(0..) {
                let station =
                    call.platforms.first().and_then(|&it| design.get(design.get(it)?.station));
                let Some(station) = station else { continue };
                let visit = visits.entry(&station.name).and_modify(|it| *it += 1).or_default();
                let text = format!(
                    "{} {} {} {visit} {}",
                    delays.seed, id.service.0, id.start.0, station.name
                );
                let draw = u64::from_le_bytes(Hash::of(text.as_bytes()).short());
                coming.extend((draw % 1000 < u64::from(delays.chance.0)).then(|| {
                    Delay {
                        train: live.train,
                        service: live.service,
                        call: (live.start, index),
                        departure: live.start + call.departure,
                        dwell: call.dwell,
                        length: Seconds(
                            1 + (draw / 1000 % u64::from(delays.longest.0.max(1))) as u32,
                        )
                        .ticks(),
                    }
                }));
            }
        }
        coming.sort_by_key(|it| std::cmp::Reverse(it.departure));
        Self { coming, due: Vec::new() }
    }

    /// The holds that are to begin now, and how long it is until there may be another.
    pub(super) fn frame(&mut self, world: &World) -> Frame {
        while let Some(delay) = self.coming.pop_if(|it| it.departure <= world.tick()) {
            self.due.push(delay);
        }
        let mut commands = Vec::new();
        self.due.retain(|delay| {
            let Some(work) = world.query().assignment(delay.train) else {
                return world.query().job_start(delay.train) < Some(delay.call.0);
            };
            let is_it = (work.service, (work.start, work.call)) == (delay.service, delay.call);
            match work.arrival.filter(|_| is_it) {
                Some(arrival) => {
                    let until = delay.departure.max(arrival + delay.dwell) + delay.length;
                    let held = world.design().get(delay.train).map_or(until, |it| it.held_until);
                    commands.push((Author::SCENARIO, Command::Hold(delay.train, until.max(held))));
                    false
                }
                None => (work.start, work.call) <= delay.call,
            }
        });
        let next =
            self.coming.last().map_or(Ticks(i64::MAX), |it| it.departure.since(world.tick()));
        Frame { commands, ticks: if self.due.is_empty() { next } else { BEAT } }
    }
}

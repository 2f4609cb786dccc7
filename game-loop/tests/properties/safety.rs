//! What must be true at every tick. The inspector reads the design and where trains are, and
//! shares no code with the signalling.

use std::collections::BTreeMap;

use game_loop::Watcher;
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

#[derive(Default)]
struct Inspector {
    before: BTreeMap<Key<Train>, TrainView>,
    /// The limit of each piece, and the tick by which any train has had time to meet it.
    limits: BTreeMap<Key<Piece>, (KmPerHour, Tick)>,
    sharpest_braking: u16,
    moving_ticks: u64,
    held_ticks: u64,
    signals_passed: u64,
    stabled: u64,
}

/// The side by which a way leaves its first node, and the side by which it reaches its last.
fn ends(way: DirectedTrack, design: &Design) -> [Joint; 2] {
    let [start, end] = design.get(way.piece).unwrap().ends;
    if way.backward { [end, start] } else { [start, end] }
}

fn follows(first: DirectedTrack, second: DirectedTrack, design: &Design) -> bool {
    let (joining, leaving) = (ends(first, design)[1], ends(second, design)[0]);
    joining.node == leaving.node && joining.side != leaving.side
}

impl Inspector {
    fn no_overlap(&self, now: &BTreeMap<Key<Train>, TrainView>) {
        let mut occupied = BTreeMap::new();
        for (train, view) in now {
            for cover in &view.covers {
                assert_eq!(
                    occupied.insert(cover.way.piece, train),
                    None,
                    "two trains on {:?}",
                    cover.way
                );
            }
        }
    }

    fn no_speeding(&mut self, world: &World, view: &TrainView, before: &TrainView, stock: &Stock) {
        assert!(view.speed <= stock.top_speed.speed(), "above its top speed");
        for cover in &view.covers {
            let (limit, from) = self.limits[&cover.way.piece];
            assert!(
                view.speed <= limit.speed() || world.tick() < from,
                "speeding on {:?}",
                cover.way
            );
        }
        // Braking, or a climb of 15% with resistance, in 2.30 metres per tick².
        let rate = (i64::from(stock.braking.0) * i64::from(self.sharpest_braking) / 1000).max(1700);
        assert!(
            i64::from(before.speed.bits() - view.speed.bits()) <= (rate << 30) / 10_000_000,
            "it stopped harder than it can"
        );
    }

    /// A train's front goes on to joined track that it was given before, and passes a signal only
    /// with no other train on anything that it has been given.
    fn no_signal_passed_at_danger(
        &mut self,
        design: &Design,
        train: Key<Train>,
        now: &BTreeMap<Key<Train>, TrainView>,
    ) {
        let (view, before) = (&now[&train], &self.before[&train]);
        let (Some(front), Some(was)) = (view.covers.last(), before.covers.last()) else { return };
        if before.covers.iter().any(|cover| cover.way.piece == front.way.piece) {
            return;
        }
        assert!(
            before.speed == Speed::ZERO || before.holds.contains(&front.way),
            "it ran onto track that it was not given"
        );
        assert!(before.speed == Speed::ZERO || follows(was.way, front.way, design), "it jumped");
        let entry = ends(front.way, design)[0];
        let mut signals = design
            .iter::<Signal>()
            .filter(|(_, signal)| !matches!(signal.kind, SignalKind::Speed { .. }));
        if signals.any(|(_, signal)| signal.guards == entry) {
            self.signals_passed += 1;
            let mut others = now
                .iter()
                .filter(|&(&other, _)| other != train)
                .flat_map(|(_, other)| &other.holds);
            assert!(
                !others.any(|way| view.holds.iter().any(|own| own.piece == way.piece)),
                "it passed a signal at danger"
            );
        }
    }

    /// A train is whole and on joined track, or in a depot that it went into by a door.
    fn no_train_lost(
        &mut self,
        design: &Design,
        view: &TrainView,
        before: &TrainView,
        stock: &Stock,
    ) {
        assert!(view.depot.is_none() || view.holds.is_empty(), "it is in two places");
        assert!(
            view.covers.windows(2).all(|pair| follows(pair[0].way, pair[1].way, design)),
            "it is in pieces"
        );
        let covered = |view: &TrainView| {
            view.covers.iter().fold(Length::ZERO, |sum, cover| sum + cover.front - cover.rear)
        };
        let is_door = |joint: Joint| {
            design.iter::<Depot>().any(|(_, depot)| depot.doors.contains(&joint.node))
        };
        let Some(front) = before.covers.last() else {
            return assert!(
                before.depot.is_none() || view.depot == before.depot || !view.holds.is_empty(),
                "it vanished"
            );
        };
        // More of it shows as it leaves a depot, and less only when it goes into one.
        if covered(view) < covered(before) {
            self.stabled += 1;
            let went_in =
                is_door(ends(front.way, design)[1]) && before.speed <= KmPerHour(1).speed();
            let came_straight_out = |way: &DirectedTrack| is_door(ends(*way, design)[0]);
            assert!(
                went_in && view.holds.first().map_or(view.depot.is_some(), came_straight_out),
                "it overran or vanished: {before:?} {view:?}"
            );
        }
        assert!(covered(view) <= stock.length.length(), "it has grown");
    }
}

impl Watcher for Inspector {
    fn stepped(&mut self, world: &World, events: &Events) -> std::io::Result<()> {
        let design = world.design();
        assert!(
            events.calls().all(|call| call.departure >= call.planned_departure),
            "a train left early"
        );
        self.sharpest_braking = self.sharpest_braking.max(design.company().brake_factor.0);
        let now: BTreeMap<_, _> = design
            .iter::<Train>()
            .map(|(key, _)| (key, world.query().train(key).unwrap()))
            .collect();
        for (key, piece) in design.iter::<Piece>() {
            let known = self.limits.entry(key).or_insert((piece.limit, Tick(0)));
            if known.0 != piece.limit {
                // From the fastest speed at the gentlest rate that the bot gives a train.
                *known = (piece.limit, world.tick() + Seconds(1000).ticks());
            }
            // Once no train is near enough to have been surprised, the limit binds at once.
            if known.1 > world.tick() && now.values().all(|view| view.speed <= piece.limit.speed())
            {
                known.1 = world.tick();
            }
        }
        self.no_overlap(&now);
        for (key, train) in design.iter::<Train>() {
            let (view, stock) = (&now[&key], design.get(train.stock).unwrap());
            let before = self.before.entry(key).or_insert_with(|| view.clone()).clone();
            self.no_speeding(world, view, &before, stock);
            self.no_signal_passed_at_danger(design, key, &now);
            self.no_train_lost(design, view, &before, stock);
            self.moving_ticks += u64::from(view.speed > Speed::ZERO);
            self.held_ticks += u64::from(matches!(view.standstill, Some(Standstill::HeldBy(_))));
        }
        self.before = now;
        Ok(())
    }
}

#[test]
fn no_overlap_no_signal_passed_at_danger_no_speeding_and_no_train_lost_whatever_is_edited() {
    let mut totals = [0; 4];
    for seed in seeds(16) {
        println!("seed {seed}");
        let mut inspector = Inspector::default();
        run(random_world(seed), seed, 110_000, 1, &mut inspector);
        let seen = [
            inspector.moving_ticks,
            inspector.held_ticks,
            inspector.signals_passed,
            inspector.stabled,
        ];
        totals = std::array::from_fn(|index| totals[index] + seen[index]);
    }
    println!("moving ticks, held ticks, signals passed, trains stabled: {totals:?}");
    assert!(
        totals[0] > 1_000_000 && totals[1] > 100_000 && totals[2] > 200 && totals[3] > 0,
        "too little traffic"
    );
}

//! What must be true at every tick. The inspector reads the design and where trains are, and
//! shares no code with the signalling.

use std::collections::{BTreeMap, BTreeSet};

use game_loop::Watcher;
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

#[derive(Default)]
struct Inspector {
    /// The trains that have been sent to a depot, which may be hauled there.
    recalled: std::collections::BTreeSet<Key<Train>>,
    before: BTreeMap<Key<Train>, TrainView>,
    /// The limit of each piece, and the tick by which any train has had time to meet it.
    limits: BTreeMap<Key<Piece>, (KmPerHour, Tick)>,
    /// The least that each piece's signalling has asked: seconds between trains, and overlap.
    margins: BTreeMap<Key<Piece>, (u32, Millimetres)>,
    /// The pieces on which one train has been allowed to follow another.
    permissive: BTreeSet<Key<Piece>>,
    has_had_couplings: bool,
    /// The last train on each piece, and when.
    last_on: BTreeMap<Key<Piece>, (Key<Train>, Tick)>,
    shared_ticks: u64,
    intervals_checked: u64,
    overlaps_checked: u64,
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
    fn note_signalling(&mut self, design: &Design) {
        self.has_had_couplings |= design.count(Kind::Coupling) > 0;
        for (key, piece) in design.iter::<Piece>() {
            let own = piece.signalling.unwrap_or(design.company().signalling);
            let now = (own.release.0 + own.route_setting.0, own.overlap);
            let least = self.margins.entry(key).or_insert(now);
            *least = (least.0.min(now.0), least.1.min(now.1));
            if matches!(own.system, System::MovingBlock | System::OnSight) {
                self.permissive.insert(key);
            }
        }
    }

    fn may_share(&self, piece: Key<Piece>) -> bool {
        self.has_had_couplings || self.permissive.contains(&piece)
    }

    /// Trains share a piece only where one may follow another, and then never touch or face.
    fn no_collision(&mut self, now: &BTreeMap<Key<Train>, TrainView>) {
        let mut occupied: BTreeMap<_, Vec<&Occupancy>> = BTreeMap::new();
        for cover in now.values().flat_map(|view| &view.covers) {
            let others = occupied.entry(cover.way.piece).or_default();
            for other in &*others {
                self.shared_ticks += 1;
                assert!(self.may_share(cover.way.piece), "two trains on {:?}", cover.way);
                assert_eq!(cover.way, other.way, "two trains face each other");
                assert!(cover.front <= other.rear || other.front <= cover.rear, "a collision");
            }
            others.push(cover);
        }
    }

    /// In fixed block, track is given to a train only when the last has left it for long enough.
    fn no_track_given_early(&mut self, world: &World, train: Key<Train>, view: &TrainView) {
        let before = &self.before[&train];
        let fresh =
            view.holds.iter().filter(|way| !before.holds.is_empty() && !before.holds.contains(way));
        for piece in fresh.map(|way| way.piece).collect::<Vec<_>>() {
            if let Some(&(other, left)) = self.last_on.get(&piece)
                && other != train
                && world.design().get(other).is_some()
                && !self.may_share(piece)
            {
                let least = Seconds(self.margins[&piece].0).ticks();
                assert!(world.tick().since(left) >= least, "{piece} was given too soon");
                self.intervals_checked += u64::from(least.0 > 0);
            }
        }
    }

    /// A moving train keeps the track before a signal until its rear is past the overlap.
    fn no_overlap_given_up(&mut self, world: &World, view: &TrainView, before: &TrainView) {
        let Some(rear) = view.covers.first().filter(|_| view.speed.min(before.speed) > Speed::ZERO)
        else {
            return;
        };
        let behind = before.holds.iter().take_while(|&&way| way != rear.way).collect::<Vec<_>>();
        let mut past = rear.rear;
        for way in behind.into_iter().rev() {
            let exit = ends(*way, world.design())[1];
            let is_at_exit = |signal: &Signal| {
                signal.guards.node == exit.node
                    && signal.guards.side != exit.side
                    && !matches!(signal.kind, SignalKind::Speed { .. })
            };
            if !view.holds.contains(way) && world.design().iter().any(|it| is_at_exit(it.1)) {
                let overlap = self.margins[&way.piece].1;
                assert!(past >= overlap.length(), "it gave up {way:?} inside the overlap");
                self.overlaps_checked += u64::from(overlap.0 > 0);
            }
            past += world.query().piece_length(way.piece).unwrap().length();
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
                !others.any(|way| view.holds.iter().any(
                    |own| own.piece == way.piece && (own != way || !self.may_share(own.piece))
                )),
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
            // Once no train is near enough to have been surprised, the limit binds. Drivers
            // learn of it at a beat.
            let is_after_beat = world.tick().0 % BEAT.0 == 1;
            if is_after_beat
                && known.1 > world.tick()
                && now.values().all(|view| view.speed <= piece.limit.speed())
            {
                known.1 = world.tick();
            }
        }
        self.note_signalling(design);
        self.no_collision(&now);
        for (key, train) in design.iter::<Train>() {
            let stock = world.query().former_stock(key).or(design.get(train.stock)).unwrap();
            let view = &now[&key];
            if view.instruction == Some(Instruction::SendToDepot) {
                self.recalled.insert(key);
            }
            let before = self.before.entry(key).or_insert_with(|| view.clone()).clone();
            self.no_speeding(world, view, &before, stock);
            self.no_signal_passed_at_danger(design, key, &now);
            self.no_track_given_early(world, key, view);
            self.no_overlap_given_up(world, view, &before);
            let is_hauled = view.depot.is_some() && before.speed == Speed::ZERO;
            if !(is_hauled && self.recalled.remove(&key)) {
                self.no_train_lost(design, view, &before, stock);
            }
            self.moving_ticks += u64::from(view.speed > Speed::ZERO);
            self.held_ticks += u64::from(matches!(view.standstill, Some(Standstill::HeldBy(_))));
        }
        for (&key, view) in &now {
            self.last_on.extend(view.covers.iter().map(|it| (it.way.piece, (key, world.tick()))));
        }
        self.before = now;
        Ok(())
    }
}

/// Inspects the worlds that start with a system, under the bot's edits, and adds up what was seen.
fn inspect(wanted: System) -> [u64; 7] {
    let mut totals = [0; 7];
    // The last two have a block of mixed systems, and a limit that is lowered between beats.
    for seed in seeds(30).chain([58, 164]).filter(|&seed| system(seed) == wanted) {
        println!("seed {seed}");
        let mut inspector = Inspector::default();
        run(random_world(seed), seed, 110_000, 1, &mut inspector);
        let seen = [
            inspector.moving_ticks,
            inspector.held_ticks,
            inspector.signals_passed,
            inspector.stabled,
            inspector.shared_ticks,
            inspector.intervals_checked,
            inspector.overlaps_checked,
        ];
        totals = std::array::from_fn(|index| totals[index] + seen[index]);
    }
    println!("moving, held, signals passed, stabled, shared, intervals, overlaps: {totals:?}");
    assert!(totals[0] > 400_000 && totals[1] > 20_000 && totals[2] > 50, "too little traffic");
    totals
}

#[test]
fn ideal_signalling_is_safe_whatever_is_edited() {
    let [_, _, _, stabled, ..] = inspect(System::Ideal);
    assert!(stabled > 0);
}

#[test]
fn lineside_signals_are_safe_whatever_is_edited() {
    let [.., intervals, overlaps] = inspect(System::Lineside);
    assert!(intervals > 20 && overlaps > 20);
}

#[test]
fn cab_signalling_is_safe_whatever_is_edited() {
    let [.., intervals, overlaps] = inspect(System::Cab);
    assert!(intervals > 20 && overlaps > 20);
}

#[test]
fn moving_block_is_safe_whatever_is_edited() {
    let [.., shared, _, _] = inspect(System::MovingBlock);
    assert!(shared > 1000);
}

#[test]
fn driving_on_sight_is_safe_whatever_is_edited() {
    let [.., shared, _, _] = inspect(System::OnSight);
    assert!(shared > 1000);
}

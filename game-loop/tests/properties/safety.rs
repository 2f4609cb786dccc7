//! What must be true at every tick, checked from the outside through the public view.

use std::collections::BTreeMap;

use game_loop::Watcher;
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

#[derive(Default)]
struct Inspector {
    seed: u64,
    before: BTreeMap<Key<Train>, TrainView>,
    /// The highest limit that each piece has had, since a train cannot slow at once for an edit.
    limits: BTreeMap<Key<Piece>, KmPerHour>,
    moving_ticks: u64,
    held_ticks: u64,
}

impl Watcher for Inspector {
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> std::io::Result<()> {
        let (design, when) = (world.design(), (self.seed, world.tick()));
        assert!(
            calls.iter().all(|call| call.departure >= call.planned_departure),
            "{when:?}: left early"
        );
        let mut holders = BTreeMap::new();
        for (key, train) in design.iter::<Train>() {
            let (view, stock) = (world.train(key).unwrap(), design.get(train.stock).unwrap());
            for way in &view.holds {
                assert_eq!(holders.insert(way.piece, key), None, "{when:?}: {way:?} is held twice");
                let limit = design.get(way.piece).unwrap().limit;
                self.limits
                    .entry(way.piece)
                    .and_modify(|highest| *highest = limit.max(*highest))
                    .or_insert(limit);
            }
            for cover in &view.covers {
                let limit = self.limits[&cover.way.piece].min(stock.top_speed);
                assert!(view.speed <= limit.speed(), "{when:?}: {key} is speeding");
            }
            // All of it is on its track, unless its tail is still in the depot it is leaving.
            let covered =
                view.covers.iter().fold(Length::ZERO, |sum, cover| sum + cover.front - cover.rear);
            let is_emerging = view
                .covers
                .first()
                .is_none_or(|cover| cover.rear == Length::ZERO && cover.way == view.holds[0]);
            assert!(covered == stock.length.length() || is_emerging, "{when:?}: {key} overran");
            if let Some(before) = self.before.get(&key) {
                let lost = i64::from(before.speed.bits() - view.speed.bits());
                // Braking, or a climb of at most 15%, in 2.30 metres per tick².
                let most = (i64::from(stock.braking.0.max(1700)) << 30) / 10_000_000;
                assert!(lost <= most, "{when:?}: {key} stopped harder than it can");
            }
            self.moving_ticks += u64::from(view.speed > Speed::ZERO);
            self.held_ticks += u64::from(matches!(view.standstill, Some(Standstill::HeldBy(_))));
            self.before.insert(key, view);
        }
        Ok(())
    }
}

#[test]
fn trains_never_share_track_speed_or_overrun_whatever_is_edited() {
    let (mut moving, mut held) = (0, 0);
    for seed in seeds(16) {
        let mut inspector = Inspector { seed, ..Inspector::default() };
        run(random_world(seed), seed, 90_000, 1, &mut inspector);
        (moving, held) = (moving + inspector.moving_ticks, held + inspector.held_ticks);
    }
    assert!(moving > 1_000_000 && held > 100_000, "too little traffic: {moving} and {held}");
}

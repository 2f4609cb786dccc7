//! Applies a changeset to the design, and brings caches and running state into line with it.

use hashes::Slot;

use super::draft::{Change, Changeset};
use crate::design::{Kind, Object};
use crate::duty::{Duty, Job, Place};
use crate::key::author_and_counter;
use crate::motion::{Anchor, Dynamics};
use crate::units::Length;
use crate::{World, cell};

impl World {
    pub(super) fn apply(&mut self, Changeset { changes, reshaped }: Changeset) {
        // Objects refer only to earlier kinds, so they go in reverse order and come in order.
        for (&id, change) in changes.iter().rev() {
            let Some(before) = &change.before else {
                continue;
            };
            self.design.count_mentions(before, -1);
            self.graph.detach(before, &self.design);
            if change.after.is_none() {
                if let Object::Train(train, _) = before {
                    self.scrap(self.design.slot(*train));
                }
                self.design.remove(id);
            }
        }
        if changes
            .keys()
            .any(|id| matches!(id.kind, Kind::Node | Kind::Piece | Kind::Signal | Kind::Depot))
        {
            self.paths.forget();
        }
        for (id, Change { before, after }) in changes {
            let Some(after) = after else { continue };
            self.design.put(after.clone());
            self.design.count_mentions(&after, 1);
            self.graph.attach(&after, &self.design);
            self.reconcile(before.as_ref(), &after);
            if let Some((author, counter)) = author_and_counter(id.key)
                && counter > self.last_counter(author)
            {
                self.authors.put(author.0.into(), counter);
            }
        }
        for (piece, measure) in reshaped {
            self.graph.set_measure(self.design.slot(piece), measure);
        }
    }

    fn scrap(&mut self, train: Slot) {
        let key = self.design.trains.key(train);
        self.anchors.remove(key);
        self.duties.remove(key);
        self.interlocking.remove_train(train);
        self.engine.forget(train);
    }

    fn reconcile(&mut self, before: Option<&Object>, after: &Object) {
        match (before, after) {
            (Some(Object::Piece(_, before)), Object::Piece(key, after))
                if before.limit != after.limit =>
            {
                if let Some(train) = self.interlocking.holder(self.design.slot(*key)) {
                    self.interlocking.refresh(train, &self.graph);
                    self.rouse(train);
                }
            }
            (_, Object::Stock(key, stock)) => {
                *cell(&mut self.dynamics, self.design.slot(*key)) = Dynamics::of(stock);
            }
            (Some(Object::Run(_, before)), Object::Run(key, after))
                if before.calls != after.calls =>
            {
                let works_it = |&train: &Slot| matches!(self.duties[train].job, Some(Job::Work(working)) if working.run == *key);
                let trains: Vec<Slot> = self.duties.slots().filter(works_it).collect();
                trains.into_iter().for_each(|train| self.rouse(train));
            }
            (before, Object::Train(key, after)) => {
                let train = self.design.slot(*key);
                *cell(&mut self.stock_of, train) = self.design.slot(after.stock);
                match before {
                    Some(Object::Train(_, before)) => {
                        if (&before.schedule, before.in_service)
                            != (&after.schedule, after.in_service)
                        {
                            self.reschedule(train);
                        }
                    }
                    _ => {
                        let slots = [
                            self.anchors
                                .put(key.raw(), Anchor::standing(self.tick, Length::ZERO, None)),
                            self.duties.put(key.raw(), Duty::of_new(after)),
                            self.interlocking.add_train(key.raw()),
                        ];
                        assert_eq!(slots, [train; 3], "a train's columns share its slot");
                        self.rouse(train);
                    }
                }
            }
            _ => {}
        }
    }

    fn reschedule(&mut self, train: Slot) {
        let duty = &mut self.duties[train];
        // A train on the track runs on to where it was going, so as not to stop in a junction.
        if duty.reschedule(self.tick) && matches!(duty.place, Place::Stored(_)) {
            self.interlocking.drop_path(train);
        }
        self.rouse(train);
    }

    /// Has a train attended to at the next beat.
    fn rouse(&mut self, train: Slot) {
        let anchor = &mut self.anchors[train];
        anchor.alarm = Some(self.tick);
        self.engine.expect(train, anchor, self.tick.next_beat());
    }
}

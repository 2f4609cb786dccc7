//! Applies a changeset to the design, and brings caches and running state into line with it.

use hashes::Slot;

use super::draft::{Change, Changeset};
use crate::design::{Design, Object};
use crate::duty::{Duty, Place, Service};
use crate::key::author_and_counter;
use crate::motion::Anchor;
use crate::signalling::Route;
use crate::units::Length;
use crate::{World, cell};

impl Change {
    /// Whether it can change where trains may go or what signals impose, other than by reshaping.
    fn bears_on_paths(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(Object::Piece(_, before)), Some(Object::Piece(_, after))) => {
                before.is_closed != after.is_closed
            }
            (before, after) => matches!(
                before.as_ref().or(after.as_ref()),
                Some(
                    Object::Piece(..)
                        | Object::Signal(..)
                        | Object::Platform(..)
                        | Object::Depot(..)
                )
            ),
        }
    }
}

impl World {
    pub(super) fn apply(&mut self, Changeset { changes, reshaped, cost }: Changeset) {
        (self.worth, self.is_edited) = (self.worth + cost, true);
        let sides = changes.values().map(|change| [change.before.as_ref(), change.after.as_ref()]);
        self.passengers.before_edit(sides, self.tick, &self.design);
        // Objects refer only to earlier kinds, so they go in reverse order and come in order.
        for (&id, change) in changes.iter().rev() {
            let Some(before) = &change.before else {
                continue;
            };
            self.design.count_mentions(before, -1);
            self.graph.detach(before, &self.design);
            if change.after.is_none() {
                match before {
                    Object::Train(train, _) => self.scrap(self.design.slot(*train)),
                    Object::Piece(piece, _) => self.graph.lift(self.design.slot(*piece)),
                    _ => {}
                }
                self.design.remove(id);
            }
        }
        let changes_track = !reshaped.is_empty() || changes.values().any(Change::bears_on_paths);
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
        reshaped.keys().for_each(|&piece| self.graph.lift(self.design.slot(piece)));
        for (piece, shape) in reshaped {
            self.graph.lay(self.design.slot(piece), shape, &self.design);
        }
        if changes_track {
            self.graph.edition += 1;
            self.graph.rezone().into_iter().for_each(|piece| self.relimit(piece));
        }
    }

    /// Has the train on a piece, if there is one, read its limits again.
    fn relimit(&mut self, piece: Slot) {
        if let Some(train) = self.interlocking.holders.of(piece) {
            self.interlocking.routes[train].refresh(&self.graph);
            self.rouse(train);
        }
    }

    /// Rouses the trains that are working to times which have changed.
    fn retime(&mut self, has_changed: impl Fn(Service, &Design) -> bool) {
        let trains =
            self.trains_with(|duty| duty.service.is_some_and(|it| has_changed(it, &self.design)));
        trains.into_iter().for_each(|train| self.rouse(train));
    }

    fn reconcile(&mut self, before: Option<&Object>, after: &Object) {
        match (before, after) {
            (Some(Object::Piece(_, before)), Object::Piece(key, after))
                if before.limit != after.limit =>
            {
                self.relimit(self.design.slot(*key));
            }
            (_, Object::Stock(key, stock)) => self.fleet.restock(self.design.slot(*key), stock),
            (before, Object::Line(key, after)) => {
                self.departures.set(self.design.slot(*key), after);
                if matches!(before, Some(Object::Line(_, before)) if before.stops != after.stops) {
                    self.retime(|service, design| match service {
                        Service::Line(line) => line == *key,
                        Service::Run(run) => design.get(run).is_some_and(|run| run.line == *key),
                    });
                }
            }
            (Some(Object::Run(_, before)), Object::Run(key, after))
                if (before.line, &before.calls) != (after.line, &after.calls) =>
            {
                self.retime(|service, _| service == Service::Run(*key));
            }
            (before, Object::Train(key, after)) => {
                let train = self.design.slot(*key);
                *cell(&mut self.held_until, train) = after.held_until;
                match before {
                    Some(Object::Train(_, before)) => {
                        self.equip(train);
                        if before.held_until != after.held_until {
                            self.interlocking.withdraw(train);
                            self.rouse(train);
                        }
                        if (&before.schedule, before.in_service)
                            != (&after.schedule, after.in_service)
                        {
                            self.reschedule(train);
                        }
                    }
                    _ => {
                        let duty = Duty::of_new(after, self.design.company().brake_factor);
                        self.anchors.put(
                            train,
                            key.raw(),
                            Anchor::standing(self.tick, Length::ZERO, None),
                        );
                        self.duties.put(train, key.raw(), duty);
                        self.interlocking.routes.put(train, key.raw(), Route::default());
                        self.equip(train);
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
        self.anchors[train].alarm = Some(self.tick);
        self.expect(train);
    }
}

//! Applies a changeset to the design, and brings caches and running state into line with it.

use hashes::Slot;

use super::draft::Changeset;
use crate::columns::cell;
use crate::commands::Change;
use crate::design::Service;
use crate::design::{Kind, Line, Object, Piece, Run, Stock, Stop, Train};
use crate::duty::{Duty, Place, Renumbering};
use crate::key::{Key, author_and_counter};
use crate::motion::Anchor;
use crate::signalling::Route;
use crate::units::Length;
use crate::world::World;

impl Change {
    /// Whether it can change where trains may go or what signals impose, other than by reshaping.
    fn bears_on_paths(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(Object::Piece(_, before)), Some(Object::Piece(_, after))) => {
                before.is_closed != after.is_closed
            }
            (before, after) => {
                before.as_ref().or(after.as_ref()).is_some_and(|object| match object.id().kind() {
                    Kind::Piece | Kind::Signal | Kind::Platform | Kind::Depot => true,
                    Kind::Company | Kind::Node | Kind::Station | Kind::Walk => false,
                    Kind::Stock | Kind::Line | Kind::Run | Kind::Train => false,
                    Kind::Transfer | Kind::Coupling => false,
                })
            }
        }
    }
}

impl World {
    pub(super) fn commit(&mut self, Changeset { changes, reshaped, cost }: Changeset) {
        self.sections.outdate();
        (self.asset_value, self.is_edited) = (self.asset_value + cost, true);
        let signalling = self.design.company().signalling;
        let sides = changes.values().map(|change| [change.before.as_ref(), change.after.as_ref()]);
        self.passengers.before_edit(sides, self.tick, &self.design);
        changes.values().for_each(|change| self.keep_former_stock(change));
        // Objects refer only to earlier kinds, so they go in reverse order and come in order.
        for (&id, change) in changes.iter().rev() {
            let Some(before) = &change.before else {
                continue;
            };
            self.design.count_mentions(before, -1);
            self.graph.detach(before, &self.design);
            self.index.associations.note(before, false);
            if change.after.is_none() {
                match before {
                    Object::Train(train, _) => self.scrap(self.design.slot(*train)),
                    Object::Piece(piece, _) => self.graph.lift(self.design.slot(*piece)),
                    Object::Company(..)
                    | Object::Node(..)
                    | Object::Signal(..)
                    | Object::Station(..)
                    | Object::Walk(..)
                    | Object::Platform(..)
                    | Object::Depot(..)
                    | Object::Stock(..)
                    | Object::Line(..)
                    | Object::Run(..)
                    | Object::Transfer(..)
                    | Object::Coupling(..) => {}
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
            self.index.associations.note(&after, true);
            self.reconcile(before.as_ref(), &after);
            if let Some((author, counter)) = author_and_counter(id.key)
                && counter > self.authors.get(author.0.into()).copied().unwrap_or(0)
            {
                self.authors.put(author.0.into(), counter);
            }
        }
        reshaped.keys().for_each(|&piece| self.graph.lift(self.design.slot(piece)));
        for (piece, shape) in reshaped {
            self.graph.lay(self.design.slot(piece), shape, &self.design);
        }
        self.graph.settle(changes_track);
        if changes_track {
            self.graph.range_speed_signals().into_iter().for_each(|piece| self.relimit(piece));
        }
        if self.design.company().signalling != signalling {
            self.design
                .trains
                .slots()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.rouse(it));
        }
    }

    /// Has a train that is out, and is given other stock, run as it was for now.
    fn keep_former_stock(&mut self, change: &Change) {
        let (Some(Object::Train(key, before)), Some(Object::Train(_, after))) =
            (&change.before, &change.after)
        else {
            return;
        };
        let train = self.design.slot(*key);
        if before.stock != after.stock && self.duties[train].is_out() {
            let stock = Box::new(self.stock_in_use(train).clone());
            self.interlocking.routes[train].detail_mut().former_stock = Some(stock);
        }
    }

    /// Has the train on a piece, if there is one, read its limits again.
    fn relimit(&mut self, piece: Slot) {
        if let Some(train) = self.interlocking.holders.of(piece) {
            self.interlocking.routes[train].refresh(&self.graph);
            self.rouse(train);
        }
    }

    /// Keeps the trains on a line to their stops, when the list of those has changed.
    fn restop(&mut self, line: Key<Line>, before: &[Stop], after: &[Stop]) {
        let trains = self.trains_with(|duty| {
            duty.service.is_some_and(|it| it.line_key(&self.design) == Some(line))
        });
        let renumbering = trains.first().map(|_| Renumbering::of(before, after, &self.design));
        for (train, renumbering) in trains.into_iter().zip(renumbering.iter().cycle()) {
            if self.duties[train].renumber(renumbering) {
                self.drop_path(train);
            }
            self.rouse(train);
        }
    }

    /// Brings caches and running state into line with an object that is new or has changed.
    fn reconcile(&mut self, before: Option<&Object>, after: &Object) {
        match after {
            Object::Piece(key, after) => {
                if before.and_then(Object::record).is_some_and(|it: &Piece| {
                    (it.limit, it.signalling) != (after.limit, after.signalling)
                }) {
                    self.relimit(self.design.slot(*key));
                }
            }
            Object::Stock(key, after) => {
                if before.and_then(Object::record).is_none_or(|it: &Stock| !it.runs_as(after)) {
                    self.fleet.restock(self.design.slot(*key), &self.design);
                }
            }
            Object::Line(key, after) => {
                self.index.set_line(self.design.slot(*key), after);
                if let Some(before) =
                    before.and_then(Object::record).filter(|it: &&Line| it.stops != after.stops)
                {
                    self.restop(*key, &before.stops, &after.stops);
                }
            }
            Object::Run(key, after) => {
                let differs = |it: &Run| (it.line, &it.calls) != (after.line, &after.calls);
                if before.and_then(Object::record).is_some_and(differs) {
                    let trains = self.trains_with(|duty| duty.service == Some(Service::Run(*key)));
                    trains.into_iter().for_each(|train| self.rouse(train));
                }
            }
            Object::Train(key, after) => {
                self.reconcile_train(*key, before.and_then(Object::record), after);
            }
            Object::Company(..)
            | Object::Node(..)
            | Object::Signal(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Platform(..)
            | Object::Depot(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => {}
        }
    }

    fn reconcile_train(&mut self, key: Key<Train>, before: Option<&Train>, after: &Train) {
        let train = self.design.slot(key);
        *cell(&mut self.held_until, train) = after.held_until;
        let Some(before) = before else {
            let duty = Duty::of_new(after, self.design.company().brake_factor);
            self.anchors.put(train, key.raw(), Anchor::standing(self.tick, Length::ZERO, None));
            self.duties.put(train, key.raw(), duty);
            self.interlocking.routes.put(train, key.raw(), Route::default());
            self.equip(train);
            return self.rouse(train);
        };
        if self.design.get(after.stock) == self.interlocking.routes[train].former_stock() {
            self.interlocking.routes[train].detail_mut().former_stock = None;
        }
        self.equip(train);
        if let Place::Coupled(leader) = self.duties[train].place {
            self.equip(self.design.slot(leader));
        }
        if before.held_until != after.held_until {
            self.interlocking.withdraw(train);
            self.rouse(train);
        }
        if (&before.schedule, before.in_service) != (&after.schedule, after.in_service) {
            self.reschedule(train);
        }
    }

    pub(in crate::world) fn reschedule(&mut self, train: Slot) {
        let duty = &mut self.duties[train];
        // A train on the track runs on to where it was going, so as not to stop in a junction.
        if duty.reschedule(self.tick) && matches!(duty.place, Place::Stored(_)) {
            self.interlocking.drop_path(train);
        }
        self.rouse(train);
    }

    /// Has a train attended to at the next beat.
    pub(in crate::world) fn rouse(&mut self, train: Slot) {
        self.anchors[train].alarm = Some(self.tick);
        self.expect(train);
    }
}

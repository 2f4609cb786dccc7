//! From one thing to those that name it, where the design leads only the other way.

use std::collections::BTreeSet;

use editor_predictor::Difference;
use editor_predictor::geometry::{Entry, Index};
use sim_deterministic::design::{Line, Piece, Run, Station, Train, Work};
use sim_deterministic::{Author, Key, Service};

use super::Pattern;

/// For each `A`, some objects.
#[derive(Clone)]
pub(super) struct Relation<A, B>(BTreeSet<(A, Key<B>)>);

impl<A, B> Default for Relation<A, B> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<A: Copy + Ord, B> Relation<A, B> {
    /// In key order.
    pub(super) fn of(&self, one: A) -> impl Iterator<Item = Key<B>> {
        let from = self.0.range((one, Key::counted(Author(0), 0))..);
        from.take_while(move |pair| pair.0 == one).map(|pair| pair.1)
    }

    /// Takes an object from what it `was` of, and gives it to what it `is` of.
    fn shift(&mut self, key: Key<B>, [was, is]: [impl Iterator<Item = A>; 2]) {
        was.for_each(|one| _ = self.0.remove(&(one, key)));
        self.0.extend(is.map(|one| (one, key)));
    }
}

#[derive(Clone, Default)]
pub(super) struct Links {
    pub(super) runs: Relation<Key<Line>, Run>,
    /// The trains whose schedules name a line or a run.
    workers: Relation<Service, Train>,
    /// These three have only the lines that have patterns.
    pub(super) lines_over: Relation<Key<Piece>, Line>,
    pub(super) lines_at: Relation<Key<Station>, Line>,
    pub(super) reaches: Index<Key<Line>>,
}

fn services(train: Option<&Train>) -> impl Iterator<Item = Service> {
    train.into_iter().flat_map(|train| &train.schedule).filter_map(|slot| match slot.work {
        Work::Line(line, _) => Some(Service::Line(line)),
        Work::Run(run) => Some(Service::Run(run)),
        Work::Depot(_) => None,
    })
}

impl Links {
    pub(super) fn note(&mut self, difference: &Difference) {
        if let Some((key, sides)) = difference.records::<Run>() {
            self.runs.shift(key, sides.map(|run| run.into_iter().map(|run| run.line)));
        } else if let Some((key, sides)) = difference.records() {
            self.workers.shift(key, sides.map(services));
        }
    }

    /// Takes in a line's pattern as it was and as it is.
    pub(super) fn note_pattern(&mut self, line: Key<Line>, sides: [Option<&Pattern>; 2]) {
        let pieces = sides.map(|it| it.into_iter().flat_map(|it| it.pieces.iter().copied()));
        self.lines_over.shift(line, pieces);
        self.lines_at.shift(line, sides.map(|it| it.into_iter().flat_map(Pattern::stations)));
        sides[0].into_iter().for_each(|old| self.reaches.remove(line, old.reach));
        sides[1].into_iter().for_each(|new| self.reaches.insert(Entry::new(line, new.reach)));
    }

    /// Those that work a line or its runs, some of them more than once.
    pub(super) fn trains(&self, line: Key<Line>) -> impl Iterator<Item = Key<Train>> {
        let services = self.runs.of(line).map(Service::Run).chain([Service::Line(line)]);
        services.flat_map(|service| self.workers.of(service))
    }
}

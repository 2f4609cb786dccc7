//! Which parts of a railway depend on what has changed in its design.

use std::collections::BTreeSet;

use editor_predictor::{Difference, IndexedWorld};
use sim_deterministic::Key;
use sim_deterministic::design::{Depot, Design, Line, Object, Piece, Record, Run, Signal, Station};

use super::Pattern;
use super::routes::grouping;

/// What is to be made again. Any of it may no longer exist.
#[derive(Default)]
pub(super) struct Stale {
    pub(super) pieces: BTreeSet<Key<Piece>>,
    /// Those of the pieces whose change can alter a path.
    pub(super) relaid: BTreeSet<Key<Piece>>,
    pub(super) signals: BTreeSet<Key<Signal>>,
    pub(super) stations: BTreeSet<Key<Station>>,
    pub(super) depots: BTreeSet<Key<Depot>>,
    /// The lines whose patterns are stale.
    pub(super) patterns: BTreeSet<Key<Line>>,
    /// The lines whose routes' trains, box and times are stale.
    pub(super) routes: BTreeSet<Key<Line>>,
    /// Whether lines are to be gathered into routes again.
    pub(super) grouping: bool,
}

impl Stale {
    pub(super) fn everything(design: &Design) -> Self {
        fn all<T: Record>(design: &Design) -> BTreeSet<Key<T>> {
            design.iter().map(|(key, _)| key).collect()
        }
        Self {
            pieces: all(design),
            signals: all(design),
            stations: all(design),
            depots: all(design),
            patterns: all(design),
            ..Self::default()
        }
    }

    /// `survey` has the design as it is after them.
    pub(super) fn after(differences: &[Difference], survey: &IndexedWorld) -> Self {
        let mut stale = Self::default();
        for difference in differences {
            difference.sides().for_each(|object| stale.note(object, survey));
            stale.grouping |= (difference.records())
                .is_some_and(|(_, [before, after])| before.map(grouping) != after.map(grouping));
        }
        stale.pieces.extend(&stale.relaid);
        stale
    }

    /// Takes in an object as it was or as it is. What used to refer to it, and no longer does, has
    /// itself changed.
    fn note(&mut self, object: &Object, survey: &IndexedWorld) {
        let (design, query) = (survey.world().design(), survey.world().query());
        match *object {
            Object::Node(key, _) => {
                self.relaid.extend(query.pieces_at(key));
                self.signals.extend(survey.users::<Signal>(key));
                self.depots.extend(survey.users::<Depot>(key));
            }
            Object::Piece(key, Piece { ends, .. }) => {
                self.relaid.insert(key);
                self.signals.extend(ends.iter().flat_map(|end| survey.users::<Signal>(end.node)));
            }
            Object::Signal(key, Signal { guards, .. }) => {
                self.signals.insert(key);
                self.relaid.extend(query.pieces_at(guards.node));
            }
            Object::Station(key, _) => _ = self.stations.insert(key),
            Object::Platform(key, ref platform) => {
                self.pieces.extend(platform.pieces());
                self.stations.insert(platform.station);
                let runs = survey.users::<Run>(key).filter_map(|run| design.get(run));
                self.patterns.extend(survey.users::<Line>(key).chain(runs.map(|run| run.line)));
            }
            Object::Depot(key, _) => _ = self.depots.insert(key),
            Object::Line(line, _) | Object::Run(_, Run { line, .. }) => {
                self.patterns.insert(line);
            }
            Object::Train(_, ref train) => {
                self.routes.extend(train.schedule.iter().filter_map(|it| it.work.line(design)));
            }
            Object::Company(..)
            | Object::Walk(..)
            | Object::Stock(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => {}
        }
    }

    /// Takes in the track and the stations that show a pattern's route.
    pub(super) fn note_course(&mut self, pattern: &Pattern) {
        self.pieces.extend(&pattern.pieces);
        self.stations.extend(pattern.stations());
    }
}

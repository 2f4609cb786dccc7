//! The interlocking's answer to one train's request for a section.

use hashes::Slot;

use super::World;
use crate::design::{Piece, Train};
use crate::duty::{self, Place, Timetable};
use crate::key::Key;
use crate::signalling::{Admission, Admitted, Denial, Edge, Origin, Outset, Paths};
use crate::units::{Tick, Ticks};

/// A train that has been denied all its choices looks at them again this often.
const RECONSIDER: Ticks = Ticks(300);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Granted,
    /// Granted, on another path.
    Diverted,
    Denied,
    /// An edit has cut the path, and it has been dropped.
    Broken,
}

/// The first piece out of a depot for which a train has been denied at this beat, and that train.
pub(super) type DepotQueues = Vec<(Slot, Key<Train>)>;

impl World {
    /// Answers a train that is asking. If it is denied, it goes on asking.
    pub(super) fn answer(
        &mut self,
        train: Slot,
        beat: Tick,
        depot_queues: &mut DepotQueues,
    ) -> Answer {
        let Some(section) = self.interlocking.routes[train].section(&self.design, &self.graph)
        else {
            let (design, departures) = (&self.design, &self.departures);
            let ahead = self.interlocking.routes[train].ahead();
            self.duties[train].lose_path(Timetable { design, departures }, |piece| {
                ahead.iter().any(|step| step.way.piece == piece)
            });
            self.interlocking.drop_path(train);
            return Answer::Broken;
        };
        let is_stored = matches!(self.duties[train].place, Place::Stored(_));
        let in_front =
            depot_queues.iter().find(|&&(piece, _)| is_stored && piece == section[0].piece);
        let verdict = match in_front {
            Some(&(_, other)) => Err(Some(Denial::Behind(other))),
            None => self.consider(train, &section, beat),
        };
        let denial = verdict.as_ref().err().copied().flatten();
        if self.duties[train].denial != denial {
            self.duties[train].denial = denial;
        }
        let (section, answer) = match verdict {
            Ok(Admitted::AsPlanned) => (section, Answer::Granted),
            Ok(Admitted::Diverted(path)) => {
                self.interlocking.routes[train].divert(&path);
                (
                    self.interlocking.routes[train]
                        .section(&self.design, &self.graph)
                        .unwrap_or_default(),
                    Answer::Diverted,
                )
            }
            Err(_) => {
                if is_stored {
                    depot_queues
                        .push((section[0].piece, Key::from_raw(self.design.trains.key(train))));
                }
                self.interlocking.keep_waiting(train);
                return Answer::Denied;
            }
        };
        self.interlocking.grant(train, &section, &self.graph);
        answer
    }

    /// A train with one way to go on one-way track needs only that to be free, and no record of
    /// why it is not.
    fn consider(
        &mut self,
        train: Slot,
        section: &[Edge],
        beat: Tick,
    ) -> Result<Admitted, Option<Denial>> {
        let duty = self.duties[train];
        let is_free = self.interlocking.obstacle(train, section, &self.graph).is_none();
        if !duty.has_choice && !self.paths.has_two_way(section, &self.graph) {
            return if is_free { Ok(Admitted::AsPlanned) } else { Err(None) };
        }
        let stands = match duty.denial {
            Some(Denial::WouldLock(_)) => true,
            Some(Denial::Held(..)) => !is_free,
            Some(Denial::Behind(_)) | None => false,
        };
        if stands && beat.0 % RECONSIDER.0 != 0 {
            return Err(duty.denial);
        }
        let mut paths = std::mem::take(&mut self.paths);
        let verdict = self.admission(&mut paths, beat, |_| true).admit(train, section);
        self.paths = paths;
        verdict.map_err(Some)
    }

    /// What chooses among sections, taking into account the trains that `counts`.
    pub(super) fn admission<'a, C: Fn(Slot) -> bool>(
        &'a self,
        paths: &'a mut Paths,
        beat: Tick,
        counts: C,
    ) -> Admission<'a, impl Fn(Slot) -> Outset, C> {
        let Self { design, graph, interlocking, duties, departures, fleet, .. } = self;
        let outset_of = move |train: Slot| {
            let (ahead, duty) = (interlocking.routes[train].ahead(), duties[train]);
            let is_ahead = |piece: Key<Piece>| ahead.iter().any(|step| step.way.piece == piece);
            let is_ahead: Option<&dyn Fn(_) -> _> =
                if ahead.is_empty() { None } else { Some(&is_ahead) };
            Outset {
                marks: duty::waymarks(
                    (&design.trains[train], duty),
                    beat,
                    Timetable { design, departures },
                    is_ahead,
                ),
                length: fleet.of(train).length,
                depot: match duty.place {
                    Place::Stored(depot) => Some(Origin::Depot(depot)),
                    Place::Undelivered | Place::OnTrack => None,
                },
            }
        };
        Admission { design, graph, interlocking, paths, outset_of, counts }
    }
}

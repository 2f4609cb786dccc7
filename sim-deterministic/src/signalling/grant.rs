//! Who may move: the one place where a request for track is granted or denied.
//!
//! [`Interlocking::grant`] answers a request. Most are for a plain section, which the asking thread
//! has found and which needs only to be free. The rest go through [`Admission::verdict`], which
//! changes nothing, and so also tells what would become of a request.

use hashes::Slot;

use super::admission::{Admission, Admitted, Denial};
use super::graph::{Edge, Graph};
use super::interlocking::Interlocking;
use super::itinerary::ItineraryStart;
use super::paths::Paths;
use super::route::{Route, Section};
use crate::design::{Design, Train};
use crate::key::Key;
use crate::motion::{Dynamics, Progress, driver};
use crate::units::{Tick, Ticks};

/// A train that has been denied all its choices looks at them again this often.
const RECONSIDER: Ticks = Ticks(300);

/// What signalling needs to know of a train that asks for track, besides its route.
#[derive(Clone, Copy)]
pub(crate) struct Applicant {
    /// Whether its path leads to one of several platforms.
    pub(crate) has_choice: bool,
    pub(crate) is_in_depot: bool,
    /// Why it was last denied, if that was worth keeping.
    pub(crate) denial: Option<Denial>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    /// Granted a plain section, which is all that it needs.
    Plain,
    Granted,
    /// Granted, on another path.
    Diverted,
    /// It goes on asking. A train with one way to go on one-way track is given no reason.
    Denied(Option<Denial>),
    /// An edit has cut its path, which the caller must drop.
    PathCut,
}

/// The first piece out of a depot for which a train has been denied at this beat, and that train.
pub(crate) type DepotQueues = Vec<(Slot, Key<Train>)>;

/// What the requests of one beat are judged by.
pub(crate) struct Context<'a, A, F> {
    pub(crate) beat: Tick,
    pub(crate) design: &'a Design,
    pub(crate) graph: &'a Graph,
    pub(crate) paths: &'a mut Paths,
    pub(crate) depot_queues: &'a mut DepotQueues,
    pub(crate) applicant_of: A,
    pub(crate) outset_of: F,
}

impl Route {
    /// Whether a train that is not on hold would be slowed in the coming beat without more track.
    #[inline]
    pub(crate) fn needs_track(&self, progress: &Progress, dynamics: &Dynamics) -> bool {
        !self.ahead().is_empty() && driver::lookahead(progress, dynamics) > self.authority()
    }

    /// Prepares the section that a train on the track asks for, if it is plain: the train has no
    /// other to choose and needs no more, and it crosses nothing and cannot lock two-way track.
    #[inline]
    pub(crate) fn plain_section(
        &mut self,
        applicant: Applicant,
        (progress, dynamics): (&Progress, &Dynamics),
        (design, graph): (&Design, &Graph),
        paths: &mut Paths,
    ) -> Option<Section> {
        if applicant.has_choice || applicant.denial.is_some() || self.held().is_empty() {
            return None;
        }
        let section = self.section(design, graph)?;
        let is_plain = section.iter().all(|&edge| {
            graph.crossed_by(edge.piece).is_empty()
                && !graph.branches_both_ways(graph.entry(edge).0)
                && !paths.is_two_way(edge, graph)
        });
        let end = self.prepare(&section, graph);
        let is_enough =
            section.len() == self.ahead().len() || driver::lookahead(progress, dynamics) <= end;
        (is_plain && is_enough).then_some(section)
    }
}

impl<F: Fn(Slot, &Route) -> ItineraryStart, C: Fn(Slot) -> bool> Admission<'_, F, C> {
    /// Whether a section's being free is all that there is to decide.
    pub(crate) fn is_simple(&mut self, applicant: Applicant, section: &[Edge]) -> bool {
        !applicant.has_choice && !self.paths.has_two_way(section, self.graph)
    }

    /// What a train that asks for a section may have.
    pub(crate) fn verdict(
        &mut self,
        (train, applicant): (Slot, Applicant),
        section: &[Edge],
    ) -> Result<Admitted, Denial> {
        if !self.is_simple(applicant, section) {
            return self.admit(train, section);
        }
        match self.interlocking.obstacle_among(train, section, self.graph, &self.counts) {
            None => Ok(Admitted::AsPlanned),
            Some(holder) => Err(Denial::Held(self.key(holder), None)),
        }
    }
}

impl Interlocking {
    /// Answers a train's request for its next section, which is `plain` if the train found it so.
    #[inline]
    pub(crate) fn grant(
        &mut self,
        train: Slot,
        plain: Option<&[Edge]>,
        context: Context<'_, impl Fn(Slot) -> Applicant, impl Fn(Slot, &Route) -> ItineraryStart>,
    ) -> Answer {
        match plain.filter(|it| it.iter().all(|edge| self.holders.of(edge.piece).is_none())) {
            Some(section) => {
                self.hand_over(train, section);
                Answer::Plain
            }
            None => self.grant_by_verdict(train, context),
        }
    }

    #[inline(never)]
    fn grant_by_verdict(
        &mut self,
        train: Slot,
        context: Context<'_, impl Fn(Slot) -> Applicant, impl Fn(Slot, &Route) -> ItineraryStart>,
    ) -> Answer {
        let Context { beat, design, graph, paths, depot_queues, applicant_of, outset_of } = context;
        let Some(section) = self.routes[train].section(design, graph) else {
            return Answer::PathCut;
        };
        let (applicant, first) = (applicant_of(train), section[0].piece);
        let in_front = depot_queues.iter().find(|it| applicant.is_in_depot && it.0 == first);
        let mut admission =
            Admission { design, graph, interlocking: self, paths, outset_of, counts: |_| true };
        let denial_stands = || match applicant.denial {
            _ if beat.0 % RECONSIDER.0 == 0 => false,
            Some(Denial::WouldLock(_)) => true,
            Some(Denial::Held(..)) => self.obstacle(train, &section, graph).is_some(),
            Some(Denial::Behind(_)) | None => false,
        };
        let verdict = match in_front {
            Some(&(_, other)) => Err(Some(Denial::Behind(other))),
            None if admission.is_simple(applicant, &section) => {
                admission.verdict((train, applicant), &section).map_err(|_| None)
            }
            None if denial_stands() => Err(applicant.denial),
            None => admission.verdict((train, applicant), &section).map_err(Some),
        };
        match verdict {
            Ok(Admitted::AsPlanned) => {
                self.reserve(train, &section, graph);
                Answer::Granted
            }
            Ok(Admitted::Diverted(path)) => {
                self.routes[train].divert(&path);
                let section = self.routes[train].section(design, graph).unwrap_or_default();
                self.reserve(train, &section, graph);
                Answer::Diverted
            }
            Err(denial) => {
                if applicant.is_in_depot {
                    depot_queues.push((first, Key::from_raw(design.trains.key(train))));
                }
                self.keep_waiting(train);
                Answer::Denied(denial)
            }
        }
    }
}

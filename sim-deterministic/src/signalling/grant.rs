//! Who may move: the one place where a request for track is granted or denied.
//!
//! [`Interlocking::grant`] answers a request. Most are for a plain section, which the asking thread
//! has found and which needs only to be free. The rest go through [`Admission::verdict`], which
//! changes nothing, and so also tells what would become of a request.

use std::num::NonZeroU32;

use hashes::Slot;

use super::admission::{Admission, Admitted, Denial};
use super::graph::Graph;
use super::interlocking::Interlocking;
use super::paths::Paths;
use super::route::{Route, Step};
use super::traffic::{Applicant, Traffic};
use crate::design::{Design, Train};
use crate::key::Key;
use crate::motion::{Dynamics, Progress};
use crate::units::{Seconds, Tick, Ticks};

/// A train that has been denied all its choices looks at them again this often.
const RECONSIDER: Ticks = Ticks(300);
/// One that would lock the line leaves out turns as its wait grows, since that seldom changes until
/// another train has come through. These are the waits, and one turn in how many it then takes.
const BACK_OFF: [(Seconds, u64); 2] = [(Seconds(120), 20), (Seconds(15), 5)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    /// Granted a plain section, which is all that it needs.
    Plain,
    Granted,
    /// Granted, on another path.
    Diverted,
    /// It may go further behind the train that it follows.
    ClosedUp,
    /// It goes on asking. A train with one way to go on one-way track is given no reason.
    Denied(Option<Denial>),
    /// An edit has cut its path, which the caller must drop.
    PathCut,
}

/// The first piece out of a depot for which a train has been denied at this beat, and that train.
pub(crate) type DepotQueues = Vec<(Slot, Key<Train>)>;

/// What the requests of one beat are judged by.
pub(crate) struct Context<'a> {
    pub(crate) beat: Tick,
    pub(crate) design: &'a Design,
    pub(crate) graph: &'a Graph,
    pub(crate) paths: &'a mut Paths,
    pub(crate) depot_queues: &'a mut DepotQueues,
    pub(crate) traffic: &'a dyn Traffic,
}

impl Route {
    /// Prepares the section that a train on the track asks for, if it is plain: the train has no
    /// other to choose and needs no more, and it is nothing that another train could contest.
    /// Says how many pieces it has.
    #[inline]
    pub(crate) fn plain_section(
        &mut self,
        applicant: Applicant,
        train @ (_, dynamics): (&Progress, &Dynamics),
        (design, graph): (&Design, &Graph),
        (paths, is_dispatched): (&mut Paths, bool),
    ) -> Option<NonZeroU32> {
        let is_following = self.detail().limit.is_some();
        if applicant.has_choice
            || applicant.denial.is_some()
            || self.held().is_empty()
            || is_following
        {
            return None;
        }
        let section = self.section(design, graph)?;
        let is_plain = section.iter().all(|&edge| {
            !(graph.is_contested(edge)
                || is_dispatched && graph.is_merge(edge)
                || graph.mark(edge, dynamics.length).is_some()
                || paths.is_two_way(edge, graph))
        });
        let end = self.prepare(&section, graph);
        let is_plain = is_plain && self.is_enough((section.len(), end), train, graph);
        NonZeroU32::new(section.len() as u32).filter(|_| is_plain)
    }
}

impl Interlocking {
    /// Answers a train's request for its next section, which is `plain` if the train found it so.
    #[inline]
    pub(crate) fn grant(
        &mut self,
        train: Slot,
        plain: Option<NonZeroU32>,
        context: Context<'_>,
    ) -> Answer {
        let now = context.beat.second();
        let is_free = |step: &Step| self.holders.blocker(step.edge().piece, now).is_none();
        let plain = plain.map(|count| count.get() as usize);
        match plain.filter(|&count| self.routes[train].ahead()[..count].iter().all(is_free)) {
            Some(count) => {
                self.hand_over(train, count);
                Answer::Plain
            }
            None if self.routes[train].detail().limit.is_some() => self.close_up(train, &context),
            None => self.grant_by_verdict(train, context),
        }
    }

    /// Moves a follower's limit on, or lifts it if its leader has gone.
    fn close_up(&mut self, train: Slot, context: &Context<'_>) -> Answer {
        let limit = self.limit(train, (context.design, context.graph), context.traffic);
        if limit == self.routes[train].detail().limit {
            self.keep_waiting(train);
            return Answer::Denied(None);
        }
        let route = &mut self.routes[train];
        route.waiting_since = None;
        let detail = route.detail_mut();
        (detail.limit, detail.leader) = (limit, limit.and(detail.leader));
        if limit.is_some() { Answer::ClosedUp } else { Answer::Granted }
    }

    /// Trains take different turns, so that no beat has them all.
    fn skips_turn(&self, train: Slot, beat: Tick) -> bool {
        let waited = beat.since(self.routes[train].waiting_since.unwrap_or(beat));
        let turn = self.routes.key(train).wrapping_add((beat.0 / RECONSIDER.0) as u64);
        let stage = BACK_OFF.iter().find(|(wait, _)| waited >= wait.ticks());
        stage.is_some_and(|&(_, one_in)| !turn.is_multiple_of(one_in))
    }

    #[inline(never)]
    fn grant_by_verdict(&mut self, train: Slot, context: Context<'_>) -> Answer {
        let Context { beat, design, graph, paths, depot_queues, traffic } = context;
        let Some(mut section) = self.routes[train].section(design, graph) else {
            return Answer::PathCut;
        };
        let (applicant, first, now) = (traffic.applicant(train), section[0].piece, beat.second());
        let in_front = depot_queues.iter().find(|it| applicant.depot.is_some() && it.0 == first);
        let is_free = self.obstacle(train, &section, (graph, now)).is_none();
        let is_simple = applicant.is_simple(&section, (graph, paths));
        // Most that are denied stand at a signal behind another train.
        if is_simple
            && !is_free
            && applicant.depot.is_none()
            && self.leader_in((train, &section), (graph, now), traffic).is_none()
        {
            self.keep_waiting(train);
            return Answer::Denied(None);
        }
        let denial_stands = match applicant.denial {
            Some(Denial::WouldLock(_)) if beat.0 % RECONSIDER.0 == 0 => {
                self.skips_turn(train, beat)
                    && self.in_every_way(train, &section, (graph, now)).is_none()
            }
            _ if beat.0 % RECONSIDER.0 == 0 => false,
            Some(Denial::WouldLock(_) | Denial::GivesWay(_)) => true,
            Some(Denial::Held(..)) => !is_free,
            Some(Denial::Behind(_)) | None => false,
        };
        let counts = &|_| true;
        let mut admission =
            Admission { design, graph, interlocking: self, paths, traffic, now, counts };
        let verdict = if let Some(&(_, other)) = in_front {
            Err(Denial::Behind(other))
        } else if let Some(denial) =
            applicant.denial.filter(|_| denial_stands && (is_free || !is_simple))
        {
            Err(denial)
        } else if is_free
            && let Some(other) = traffic.goes_first((train, &section), self, admission.paths)
        {
            Err(Denial::GivesWay(admission.key(other)))
        } else {
            admission.verdict((train, applicant), &section)
        };
        let Admitted { diversion, following } = match verdict {
            Ok(admitted) => admitted,
            Err(denial) => {
                if applicant.depot.is_some() {
                    depot_queues.push((first, Key::from_raw(design.trains.key(train))));
                }
                self.keep_waiting(train);
                let is_obvious = is_simple && matches!(denial, Denial::Held(..));
                return Answer::Denied(Some(denial).filter(|_| !is_obvious));
            }
        };
        if let Some(path) = &diversion {
            self.routes[train].divert(path, (design, graph));
            section = self.routes[train].section(design, graph).unwrap_or_default();
        }
        let before = self.routes[train].end();
        match following {
            Some(it) => self.reserve_behind(
                train,
                &section[..it.count.min(section.len())],
                it.leader,
                graph,
            ),
            None => {
                debug_assert!(
                    section.iter().all(|it| self.holders.of(it.piece).is_none_or(|it| it == train))
                );
                self.reserve(train, &section, graph);
            }
        }
        let route = &mut self.routes[train];
        let last = route.held().last().filter(|_| route.ahead().is_empty());
        if let Some(short) = last.and_then(|last| graph.mark(last.edge(), applicant.length)) {
            route.detail_mut().mark = Some((route.end() - short).max(before));
        }
        if diversion.is_some() { Answer::Diverted } else { Answer::Granted }
    }
}

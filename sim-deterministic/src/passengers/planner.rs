//! Answers enquiries, with other threads working on those that are expected. A cache.
//!
//! An answer is used only for the very enquiry and network that it was found for. So neither the
//! threads nor a wrong guess can show.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::ThreadPool;

use super::network::Network;
use super::places::Place;
use super::search::{Enquiry, Search, Way};
use crate::design::Line;
use crate::key::Key;
use crate::units::Seconds;

/// On a network with fewer calls than this, a search is not worth waking a thread for.
const CALLS_FOR_THREADS: usize = 200;

/// An enquiry, and the best way to each of its targets once those are found.
pub(super) struct Answer {
    network: Arc<Network>,
    enquiry: Enquiry,
    ways: OnceLock<Vec<Option<Way>>>,
}

impl Answer {
    fn to(network: &Arc<Network>, enquiry: Enquiry) -> Arc<Self> {
        Arc::new(Self { network: network.clone(), enquiry, ways: OnceLock::new() })
    }

    fn find(&self, search: &mut Search) {
        self.ways.get_or_init(|| search.run(&self.network, &self.enquiry));
    }

    pub(super) fn avoided(&self) -> Option<Key<Line>> {
        self.enquiry.avoided
    }

    pub(super) fn way_to(&self, target: Place) -> Option<&Way> {
        self.ways.get()?[self.enquiry.targets.binary_search(&target).ok()?].as_ref()
    }
}

/// What the threads share.
#[derive(Default)]
struct Backlog {
    /// Those that nobody has begun, the soonest first.
    open: VecDeque<Arc<Answer>>,
    /// How many of the pool's threads are at work, and the memory of those that have been.
    busy: usize,
    spare: Vec<Search>,
}

fn lock(backlog: &Mutex<Backlog>) -> MutexGuard<'_, Backlog> {
    backlog.lock().unwrap_or_else(PoisonError::into_inner)
}

fn work_off(backlog: &Mutex<Backlog>, mut search: Search) {
    loop {
        let mut backlog = lock(backlog);
        let Some(answer) = backlog.open.pop_front() else {
            backlog.busy -= 1;
            return backlog.spare.push(search);
        };
        drop(backlog);
        answer.find(&mut search);
    }
}

#[derive(Default)]
pub(crate) struct Planner {
    pool: Option<Arc<ThreadPool>>,
    is_exhaustive: bool,
    search: Search,
    /// The soonest first.
    expected: VecDeque<Arc<Answer>>,
    backlog: Arc<Mutex<Backlog>>,
}

impl Clone for Planner {
    fn clone(&self) -> Self {
        Self::new(self.pool.clone(), self.is_exhaustive)
    }
}

impl Planner {
    /// One that is exhaustive takes no short cuts, and expects nothing.
    pub(crate) fn new(pool: Option<Arc<ThreadPool>>, is_exhaustive: bool) -> Self {
        Self { pool, is_exhaustive, search: Search::new(is_exhaustive), ..Self::default() }
    }

    /// Whether it is worth telling of enquiries that are to come.
    pub(super) fn looks_ahead(&self, network: &Network) -> bool {
        self.pool.is_some() && !self.is_exhaustive && network.calls >= CALLS_FOR_THREADS
    }

    /// Has other threads start on some enquiries, and forgets those for before `now`.
    pub(super) fn expect(&mut self, network: &Arc<Network>, enquiries: Vec<Enquiry>, now: Seconds) {
        let Some(pool) = &self.pool else { return };
        let is_past = |answer: &mut Arc<Answer>| answer.enquiry.now < now;
        while self.expected.pop_front_if(is_past).is_some() {}
        let first = self.expected.len();
        self.expected.extend(enquiries.into_iter().map(|enquiry| Answer::to(network, enquiry)));
        let mut backlog = lock(&self.backlog);
        while backlog.open.pop_front_if(is_past).is_some() {}
        backlog.open.extend(self.expected.range(first..).cloned());
        // The thread that steps the world is one of those that it may use.
        while backlog.busy < backlog.open.len().min(pool.current_num_threads() - 1) {
            backlog.busy += 1;
            let (shared, search) = (self.backlog.clone(), backlog.spare.pop().unwrap_or_default());
            pool.spawn(move || work_off(&shared, search));
        }
    }

    pub(super) fn answer(&mut self, network: &Arc<Network>, enquiry: Enquiry) -> Arc<Answer> {
        let is_it = |it: &&Arc<Answer>| it.enquiry == enquiry && Arc::ptr_eq(&it.network, network);
        let expected = self.expected.iter().find(is_it).cloned();
        // While another thread is on this one, there are those that come next.
        while expected.as_ref().is_some_and(|answer| answer.ways.get().is_none()) {
            let Some(next) = lock(&self.backlog).open.pop_front() else { break };
            next.find(&mut self.search);
        }
        let answer = expected.unwrap_or_else(|| Answer::to(network, enquiry));
        answer.find(&mut self.search);
        answer
    }
}

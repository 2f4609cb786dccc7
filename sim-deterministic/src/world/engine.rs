//! How a world is computed: by which motion path, and on how many threads.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::motion::{Lanes, Paces};
use crate::passengers::Planner;
use crate::signalling::Paths;

/// Fewer pages of trains than this are not worth waking a thread for.
const PAGES_FOR_THREADS: usize = 4;

/// A way of computing motion. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// The tuned path, with the best SIMD that this processor has.
    #[default]
    Auto,
    /// The tuned path, with only the instructions that every processor of this kind has.
    Portable,
    /// The specification: every train, every tick.
    Reference,
}

impl Kernel {
    fn lanes(self) -> Option<Lanes> {
        match self {
            Self::Auto => Some(Lanes::best()),
            Self::Portable => Some(Lanes::portable()),
            Self::Reference => None,
        }
    }

    /// What it comes to on this processor: `avx512`, `avx2`, `neon`, `portable` or `reference`.
    pub fn name(self) -> &'static str {
        self.lanes().map_or("reference", Lanes::name)
    }
}

/// How a world is computed.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    /// The motion path.
    pub kernel: Kernel,
    /// The most threads to use.
    pub threads: NonZeroUsize,
}

impl Default for Engine {
    fn default() -> Self {
        Self { kernel: Kernel::Auto, threads: NonZeroUsize::MIN }
    }
}

/// What one thread has worked out before. A cache, so it does not matter which train asks whom.
#[derive(Default)]
pub(crate) struct ThreadCache {
    pub(crate) paths: Paths,
    pub(super) paces: Paces,
}

pub(crate) struct RunningEngine {
    /// None for the reference path.
    pub(crate) lanes: Option<Lanes>,
    pool: Option<Arc<rayon::ThreadPool>>,
    /// One for each thread.
    thread_caches: Vec<Mutex<ThreadCache>>,
}

impl Clone for RunningEngine {
    fn clone(&self) -> Self {
        let thread_caches = self.thread_caches.iter().map(|_| Mutex::default()).collect();
        Self { lanes: self.lanes, pool: self.pool.clone(), thread_caches }
    }
}

impl RunningEngine {
    pub(super) fn new(engine: Engine) -> Self {
        // Threads never show in the result, so where they cannot be had one will do.
        let pool = (engine.threads.get() > 1).then(|| {
            rayon::ThreadPoolBuilder::new().num_threads(engine.threads.get()).build().ok()
        });
        let pool = pool.flatten().map(Arc::new);
        let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let thread_caches = (0..threads).map(|_| Mutex::default()).collect();
        Self { lanes: engine.kernel.lanes(), pool, thread_caches }
    }

    /// A planner of journeys that uses the same path and threads.
    pub(super) fn planner(&self) -> Planner {
        Planner::new(self.pool.clone(), self.lanes.is_none())
    }

    /// The present thread's, which no other is using.
    pub(crate) fn thread_cache(&self) -> MutexGuard<'_, ThreadCache> {
        let thread = self.pool.as_ref().and_then(|pool| pool.current_thread_index());
        self.thread_caches[thread.unwrap_or(0)].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does `work` on each of some pages, in threads where that pays.
    pub(super) fn share_out<T: Send>(&self, pages: &mut [T], work: impl Fn(&mut T) + Sync) {
        match &self.pool {
            Some(pool) if pages.len() >= PAGES_FOR_THREADS => {
                pool.install(|| pages.par_iter_mut().with_max_len(1).for_each(&work));
            }
            _ => pages.iter_mut().for_each(work),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The property test of threads counts on this size.
    #[test]
    fn six_thousand_trains_are_shared_among_threads_and_a_small_world_is_not() {
        let engine =
            RunningEngine::new(Engine { kernel: Kernel::Auto, threads: 2.try_into().unwrap() });
        for (trains, is_shared) in [(6000_usize, true), (100, false)] {
            let mut threads = vec![None; trains.div_ceil(hashes::PAGE)];
            engine.share_out(&mut threads, |thread| *thread = rayon::current_thread_index());
            assert!(threads.iter().all(|thread| thread.is_some() == is_shared), "{trains}");
        }
    }
}

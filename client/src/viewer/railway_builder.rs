//! Keeping a [`Railway`] up with the design, without holding up the simulation.
//!
//! An edit costs the simulation's thread a [`DesignCopy`]. Two railways take turns: while the window
//! reads one, another thread brings the other up to that copy.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use editor_predictor::DesignCopy;
use sim_deterministic::World;

use super::command_results::Tried;
use crate::railway::Railway;

/// A railway that another thread is working on.
struct Job {
    railway: Receiver<Option<Railway>>,
    is_afresh: bool,
    /// The commands that it will be the first to show.
    tried: Vec<Tried>,
}

pub(super) struct RailwayBuilder {
    pub(super) railway: Arc<Railway>,
    /// The one before it.
    spare: Option<Arc<Railway>>,
    /// The design that the railway or the job is of, unless the job failed.
    design: Option<hashes::Hash>,
    /// Whether another design would need a railway that is made afresh.
    pub(super) is_outdated: bool,
    job: Option<Job>,
}

impl RailwayBuilder {
    pub(super) fn of(world: &World) -> Self {
        let (railway, design) = (Arc::new(Railway::of(world.clone())), Some(world.design().hash()));
        Self { railway, spare: None, design, is_outdated: false, job: None }
    }

    /// Takes in a railway that is finished, and begins another if the design has changed. `ready` is
    /// called when it is worth asking again.
    ///
    /// `tried` has the commands that have been run since the last time. They are taken, and each is
    /// returned once the railway shows it.
    pub(super) fn update(
        &mut self,
        world: &World,
        tried: &mut Vec<Tried>,
        ready: impl FnOnce() + Send + 'static,
    ) -> Vec<Tried> {
        let mut shown = Vec::new();
        if let Some(job) = self.job.take() {
            match job.railway.try_recv() {
                Err(TryRecvError::Empty) => {
                    self.job = Some(job);
                    return shown;
                }
                Ok(Some(railway)) => {
                    let last = std::mem::replace(&mut self.railway, Arc::new(railway));
                    (self.spare, shown) = (Some(last).filter(|_| !job.is_afresh), job.tried);
                }
                Ok(None) | Err(TryRecvError::Disconnected) => {
                    self.design.take_if(|_| !job.is_afresh);
                    self.is_outdated = true;
                    tried.splice(..0, job.tried);
                }
            }
        }
        let design = world.design().hash();
        if self.design.replace(design) == Some(design) {
            shown.append(tried);
        } else {
            self.begin(world, std::mem::take(tried), ready);
        }
        shown
    }

    fn begin(&mut self, world: &World, tried: Vec<Tried>, ready: impl FnOnce() + Send + 'static) {
        let (is_afresh, spare) = (std::mem::take(&mut self.is_outdated), self.spare.take());
        let work: Box<dyn FnOnce() -> Option<Railway> + Send> = if is_afresh {
            let world = world.clone();
            Box::new(|| Some(Railway::of(world)))
        } else {
            let (copy, current) = (DesignCopy::of(world), Arc::clone(&self.railway));
            Box::new(move || {
                // At the first edit there is no spare, and a panel may still be reading one.
                let followed = spare.and_then(Arc::into_inner).and_then(|it| it.follow(&copy));
                followed.or_else(|| Railway::clone(&current).follow(&copy))
            })
        };
        let (sender, railway) = mpsc::channel();
        std::thread::spawn(move || sender.send(work()).map(|()| ready()).is_ok());
        self.job = Some(Job { railway, is_afresh, tried });
    }
}

//! Keeping a [`Railway`] up with the design, without holding up the simulation.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use sim_deterministic::World;

use crate::railway::Railway;

/// A railway that took less than this to make is made again on the spot.
const QUICK: Duration = Duration::from_millis(5);

fn survey(world: World) -> (Arc<Railway>, Duration) {
    let began = Instant::now();
    (Arc::new(Railway::of(world)), began.elapsed())
}

pub(super) struct RailwayBuilder {
    pub(super) railway: Arc<Railway>,
    took: Duration,
    /// The design that the railway, or the one being made, is of.
    design: hashes::Hash,
    making: Option<Receiver<(Arc<Railway>, Duration)>>,
}

impl RailwayBuilder {
    pub(super) fn of(world: &World) -> Self {
        let (railway, took) = survey(world.clone());
        Self { railway, took, design: world.design().hash(), making: None }
    }

    /// Whether the railway is of the world that it was last shown.
    pub(super) fn is_current(&self) -> bool {
        self.making.is_none()
    }

    /// Says whether the railway has been replaced. If one is being made, `ready` is called when
    /// it is worth asking again.
    pub(super) fn update(&mut self, world: &World, ready: impl FnOnce() + Send + 'static) -> bool {
        let mut made = match self.making.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return false,
            other => other.and_then(Result::ok),
        };
        self.making = None;
        let design = world.design().hash();
        if std::mem::replace(&mut self.design, design) != design {
            let copy = world.clone();
            if self.took < QUICK {
                made = Some(survey(copy));
            } else {
                let (sender, receiver) = mpsc::channel();
                self.making = Some(receiver);
                std::thread::spawn(move || sender.send(survey(copy)).map(|()| ready()).is_ok());
            }
        }
        made.map(|made| (self.railway, self.took) = made).is_some()
    }
}

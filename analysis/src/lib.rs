//! What planners ask of a timetable on its track. `docs/planners/analysis.md` is the manual.
//!
//! All of it is read from the simulation's own [traces](sim_deterministic::Trace). `claims` says when
//! two trains need the same track, and from that come `conflicts`, `capacity` and a `path` for one more
//! train. `corridor` lays traces along a line for a diagram, and `places` puts them into words.

mod capacity;
mod claims;
mod conflicts;
mod corridor;
mod path;
mod places;
#[cfg(test)]
mod tests;

pub use capacity::{Capacity, Headway, capacity};
pub use conflicts::{Conflict, ConflictKind, Conflicts, conflicts};
pub use corridor::{Corridor, Milepost, Plot, Stair, Trajectory};
pub use path::{FoundPath, PathCall, PathRequest, find_path};
pub use places::{stations_named, trip_name};
use sim_deterministic::units::{DAY, Length, Seconds, Tick, Ticks, WEEK};
use sim_deterministic::{Describer, Events, Frame, Trace, Tracer, World};

/// The longest time that is analysed at once.
pub const LONGEST: Ticks = WEEK.ticks();
/// How far a world is run on to reach the time that is asked about.
const FURTHEST: Ticks = Seconds(35 * DAY.0).ticks();

/// Why a question has no answer.
#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    /// The time is before the world's.
    #[error("the world is already at {}, and cannot be run back", Describer::clock(*.0))]
    Past(Tick),
    /// The time is too far ahead or too long.
    #[error("an analysis covers up to 7d, and begins within 35d of the world's time")]
    TooLong,
    /// There is too much to list.
    #[error("its blocking times overlap more than {0} times; give a shorter --for")]
    TooManyOverlaps(usize),
    /// A name is no station's.
    #[error("it has no station {name:?}{}", .like.as_ref().map_or(String::new(), |it| format!("; is it {it:?}?")))]
    NoStation {
        /// The name.
        name: String,
        /// One that holds it or is held in it.
        like: Option<String>,
    },
    /// No track joins two stops.
    #[error(
        "no open track leads from {0:?} to {1:?}; a train reverses only at a stop whose platform is long enough"
    )]
    NoRoute(String, String),
    /// The train cannot make its run even alone.
    #[error("the train does not reach {0:?}, even with the railway to itself")]
    Unreached(String),
    /// The world would not take the new train.
    #[error("the train cannot be added: {0}")]
    Refused(#[from] sim_deterministic::Refusal),
}

/// A length in metres.
pub fn metres(length: Length) -> f64 {
    length.bits() as f64 / f64::from(1 << 30)
}

fn check_window(world: &World, [from, to]: [Tick; 2]) -> Result<(), AnalysisError> {
    if from < world.tick() {
        return Err(AnalysisError::Past(world.tick()));
    }
    let is_near = to.since(from) <= LONGEST && from.since(world.tick()) <= FURTHEST;
    is_near.then_some(()).ok_or(AnalysisError::TooLong)
}

/// Runs a world on to a tick, unless it is past that.
pub fn run_to(world: &mut World, tick: Tick) -> Events {
    world.step(&Frame { commands: Vec::new(), ticks: tick.since(world.tick()) })
}

/// What a world's trains do between two ticks, all together and with whatever delays it has.
pub fn traces_as_run(mut world: World, [from, to]: [Tick; 2]) -> Vec<Trace> {
    run_to(&mut world, from);
    let mut tracer = Tracer::new(world);
    tracer.run_to(to);
    tracer.finish().0
}

//! The fastest run over one path, with no world around it.

use crate::design::Stock;
use crate::limits;
use crate::motion::driver::Stretch;
use crate::motion::trial::{self, Unfinished};
use crate::motion::{Dynamics, Progress};
use crate::units::{Gradient, Length, Millimetres, Permille, Speed, Ticks, WEEK};
use crate::world::check_stock;

/// A length of path with one limit and one gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathSection {
    /// Its length.
    pub length: Millimetres,
    /// Its speed limit.
    pub limit: Speed,
    /// Its gradient, uphill being positive.
    pub gradient: Gradient,
}

/// Why there is no running time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunningTimeError {
    /// The stock is past a limit.
    #[error("the train cannot be simulated: {0}")]
    Stock(String),
    /// The path has no sections, or too many.
    #[error("a path has from 1 to {limit} sections", limit = limits::PATH_SECTIONS)]
    Sections,
    /// This section, counted from 1, is past a limit.
    #[error(
        "section {0} must have some length, a limit from 1 to 600 km/h and a gradient within 150 per mille"
    )]
    Section(usize),
    /// The train comes to a stand this many metres along.
    #[error("the train stalls {0} m along the path: it is too weak for the gradient")]
    Stalls(i64),
    /// The train takes longer than a week.
    #[error("the train takes over a week")]
    TooSlow,
}

/// How long a train takes flat out, from rest with its front at the path's start to rest at its
/// end, by the same driver and motion as in a world. The gradient acts at its front, as railtoolkit
/// has it.
pub fn running_time(stock: &Stock, path: &[PathSection]) -> Result<Ticks, RunningTimeError> {
    check_stock(stock).map_err(RunningTimeError::Stock)?;
    if !(1..=limits::PATH_SECTIONS).contains(&path.len()) {
        return Err(RunningTimeError::Sections);
    }
    let (mut track, mut end) = (Vec::new(), Length::ZERO);
    for (index, &PathSection { length, limit, gradient }) in path.iter().enumerate() {
        if length.0 <= 0
            || !(limits::SPEED.start().speed()..=limits::SPEED.end().speed()).contains(&limit)
            || gradient.0.unsigned_abs() > 1000 * u32::from(limits::GRADIENT.0)
        {
            return Err(RunningTimeError::Section(index + 1));
        }
        end += length.length();
        if end > limits::SPEED.end().speed().over(WEEK.ticks()) {
            return Err(RunningTimeError::TooSlow);
        }
        track.push(Stretch { end, limit, gradient });
    }
    let dynamics = Dynamics::of(&[&stock.clone().idealised()], Permille(1000));
    trial::time(Progress::default(), &dynamics, (dynamics.top_speed, &track), None, WEEK.ticks())
        .map_err(|why| match why {
            Unfinished::Stalled(position) => RunningTimeError::Stalls(position.bits() >> 30),
            Unfinished::OutOfTime => RunningTimeError::TooSlow,
        })
}

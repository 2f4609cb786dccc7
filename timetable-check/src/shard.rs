//! Sharing the work among the jobs of a CI system.

use std::fmt;
use std::str::FromStr;

/// One of several jobs that together do each piece of work once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether a piece of work is this job's. A world's first piece is its ledger, and the rest
    /// are its seeds. They are dealt out in turn, and each world starts one job further on.
    pub(crate) fn owns(self, world: usize, piece: usize) -> bool {
        (world + piece) % self.count == self.index
    }
}

impl Default for Shard {
    /// The only job.
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index + 1, self.count)
    }
}

/// Reads `I/N`, where `I` counts from 1.
impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let numbers = numbers.filter(|&(number, count)| (1..=count).contains(&number));
        let (number, count): (usize, usize) =
            numbers.ok_or("a shard is I/N with I from 1 to N, as in 2/4")?;
        Ok(Self { index: number - 1, count })
    }
}

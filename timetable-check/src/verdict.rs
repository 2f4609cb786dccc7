//! How one world fared.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Shard;
use crate::changes::{Group, Kind};
use crate::charts::Charts;
use crate::describe::{Calendar, counted};
use crate::expectations::Judgement;
use crate::findings::Finding;
use crate::outcome::Checkpoint;
use crate::stuck::StuckTrain;

/// A verdict in a word. Those that matter more to an exit code come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It agrees with its ledger, and meets its expectations.
    Passed,
    /// Its ledger has been written, and it meets its expectations.
    Blessed,
    /// It differs from its ledger, has none, misses an expectation, or has a stuck train or a new finding.
    /// Or only its ledger is left.
    Failed,
    /// It or its ledger was written by another version.
    OtherVersion,
    /// It or its ledger cannot be read, or a file of expectations is misnamed.
    BadInput,
}

/// How one world fared.
pub struct Verdict {
    pub(crate) world: PathBuf,
    pub(crate) ledger: PathBuf,
    /// How the ledger's part went, unless that is another shard's.
    pub(crate) against_ledger: Option<Standing>,
    /// Why that part did not pass.
    pub(crate) fault: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) extent: Option<Extent>,
    pub(crate) groups: Vec<Group>,
    pub(crate) expectations: Vec<Judgement>,
    pub(crate) stuck: Vec<StuckTrain>,
    /// The new ones first.
    pub(crate) findings: Vec<Finding>,
    pub(crate) charts: Charts,
    pub(crate) calendar: Calendar,
    pub(crate) shard: Shard,
    /// The time on the clock that loading and running it took.
    pub(crate) took: Duration,
}

/// How much was run, and where it ended.
pub(crate) struct Extent {
    pub(crate) runs: usize,
    pub(crate) calls: usize,
    /// As in `7d from 2026-03-10`.
    pub(crate) period: String,
    pub(crate) end: Checkpoint,
}

impl Standing {
    /// Whether it lets a pull request through.
    pub(crate) fn is_good(self) -> bool {
        self <= Self::Blessed
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Blessed => "blessed",
            Self::Failed => "failed",
            Self::OtherVersion | Self::BadInput => "error",
        }
    }
}

impl Verdict {
    /// One with nothing in it yet.
    pub(crate) fn new(world: &Path, ledger: &Path, shard: Shard) -> Self {
        Self {
            world: world.to_owned(),
            ledger: ledger.to_owned(),
            against_ledger: None,
            fault: None,
            notes: Vec::new(),
            extent: None,
            groups: Vec::new(),
            expectations: Vec::new(),
            stuck: Vec::new(),
            findings: Vec::new(),
            charts: Charts::default(),
            calendar: Calendar::default(),
            shard,
            took: Duration::ZERO,
        }
    }

    /// Words for its stuck or starved trains, if it has any.
    pub(crate) fn stuck(&self) -> Option<String> {
        let first = self.stuck.first()?;
        let alike = self.stuck.iter().filter(|it| it.kind == first.kind).count();
        let count = counted(alike, &format!("{} train", first.kind));
        Some(format!("{:?} has {count}: {}", self.world, first.sentence()))
    }

    /// The verdict in a word.
    pub fn standing(&self) -> Standing {
        let fails = !self.stuck.is_empty() || self.expectations.iter().any(|it| !it.is_met());
        self.against_ledger.max(fails.then_some(Standing::Failed)).unwrap_or(Standing::Passed)
    }

    /// Why it did not pass, and what to do about it.
    pub fn complaint(&self) -> Option<String> {
        let missed = self.expectations.iter().filter(|judgement| !judgement.is_met()).count();
        let missed = (missed > 0)
            .then(|| format!("{:?} misses {}", self.world, counted(missed, "expectation")));
        let parts: Vec<String> =
            [missed, self.stuck(), self.fault.clone()].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    pub(crate) fn name(&self) -> String {
        self.world.display().to_string()
    }

    pub(crate) fn changed_runs(&self) -> usize {
        self.groups
            .iter()
            .filter(|it| it.first.kind != Kind::Fleet)
            .map(|group| 1 + group.knock_ons.len())
            .sum()
    }

    /// As in `92 runs and 1481 calls in 7d`.
    pub(crate) fn summary(&self) -> String {
        match (&self.extent, self.against_ledger) {
            (Some(Extent { runs, calls, period, .. }), _) => {
                format!("{} and {} in {period}", counted(*runs, "run"), counted(*calls, "call"))
            }
            (None, None) => "seeds only; another shard has its ledger".to_owned(),
            (None, Some(_)) => "not run".to_owned(),
        }
    }
}

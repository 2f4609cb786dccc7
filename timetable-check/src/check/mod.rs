//! Checking worlds: each against its ledger and its expectations, and all at once.
//!
//! For each, `loading` opens it, `ledgers` runs and compares it, and `trials` runs it again under
//! random delays.

mod ledgers;
mod loading;
mod trials;

use std::num::NonZeroUsize;
use std::time::Instant;

use gtfs_import::Date;
use rayon::prelude::*;
use sim_deterministic::World;
use sim_deterministic::design::Design;
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Tick, Ticks, WEEK};

use self::ledgers::ledger_text;
use crate::charts;
use crate::describe::{Calendar, DAY, counted, typed};
use crate::expectations::{Judgement, deadlocks, measure};
use crate::findings::keep_first;
use crate::ledger::{self, Ledger, RunSettings};
use crate::outcome::{Outcome, watch};
use crate::search::{Form, Found, Subject};
use crate::verdict::{Extent, Standing, Verdict};
use crate::{Shard, changes};

/// The longest period that can be checked.
pub const LONGEST: Ticks = Ticks(366 * DAY.0);

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How long to run. The default is the ledger's period, or else a week.
    pub length: Option<Ticks>,
    /// The day of service of every feed. The default is each ledger's.
    pub date: Option<Date>,
    /// Whether a change of state fails even when every call is as it was.
    pub strict: bool,
    /// Whether to write the ledgers.
    pub bless: bool,
    /// Which part of the work to do.
    pub shard: Shard,
    /// The most worlds and seeds to run at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether to draw the charts that HTML and SVG reports show.
    pub draws: bool,
    /// The line to draw, by name, in place of those that have changed.
    pub line: Option<String>,
    /// The time to draw from, in place of that of the changes.
    pub at: Option<Tick>,
}

/// Why a world could not be checked, or failed.
struct Fault(Standing, String);

struct Job<'a> {
    subject: &'a Subject,
    /// Its place among the worlds.
    number: usize,
    options: &'a Options,
    progress: &'a (dyn Fn(Ticks) + Sync),
}

/// Checks worlds in parallel, and gives a verdict for each that the shard has work in.
/// `progress` is told of each stretch of time as it is simulated.
pub fn check(
    subjects: &[Subject],
    options: &Options,
    progress: &(dyn Fn(Ticks) + Sync),
) -> Vec<Verdict> {
    let all = || {
        let jobs = subjects.par_iter().enumerate().with_max_len(1);
        jobs.filter_map(|(number, subject)| Job { subject, number, options, progress }.verdict())
            .collect()
    };
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, NonZeroUsize::get));
    pool.build().map_or_else(|_| all(), |pool| pool.install(all))
}

/// Gives a verdict for each of the shard's share of the files that no world accounts for: ledgers
/// whose worlds are gone, and what look like misnamed files of expectations.
pub fn check_strays(found: &Found, shard: Shard) -> Vec<Verdict> {
    let orphans = found.orphans.iter().map(|path| {
        let message = format!(
            "the ledger {path:?} has no world; restore the world, or delete the ledger if it is \
             meant to be gone"
        );
        (path, Standing::Failed, message)
    });
    let misnamed = found.misnamed.iter().map(|(path, right)| {
        let advice = match right {
            Some(right) if right.exists() => format!("move what it holds into {right:?}"),
            Some(right) => format!("rename it to {right:?}"),
            None => "those of a world NAME go in NAME.expect.toml beside it".to_owned(),
        };
        let message = format!("{path:?} looks like expectations, but no world reads it; {advice}");
        (path, Standing::BadInput, message)
    });
    let strays = orphans.chain(misnamed).zip(found.subjects.len()..);
    let verdicts = strays.filter(|&(_, number)| shard.owns(number, 0)).map(|(stray, _)| {
        let (path, standing, message) = stray;
        let verdict = Verdict::new(path, path, shard);
        Verdict { against_ledger: Some(standing), fault: Some(message), ..verdict }
    });
    verdicts.collect()
}

fn bad_input(message: impl ToString) -> Fault {
    Fault(Standing::BadInput, message.to_string())
}

impl Job<'_> {
    fn verdict(&self) -> Option<Verdict> {
        let (Subject { path, ledger, form, expectations }, shard) =
            (self.subject, self.options.shard);
        let owns_ledger = shard.owns(self.number, 0);
        if !owns_ledger && *form != Form::Scenario && expectations.is_none() {
            return None;
        }
        let mut verdict = Verdict::new(path, ledger, shard);
        verdict.against_ledger = owns_ledger.then_some(Standing::Passed);
        if let Err(Fault(standing, message)) = self.run(&mut verdict) {
            (verdict.against_ledger, verdict.fault) = (Some(standing), Some(message));
        }
        (verdict.against_ledger.is_some() || !verdict.expectations.is_empty()).then_some(verdict)
    }

    fn watch(&self, world: World, length: Ticks) -> Result<Outcome, Fault> {
        let outcome = if length > LONGEST {
            Err(format!("a check runs for at most {}", typed(LONGEST)))
        } else if world.tick() + length > LAST_TICK {
            Err("a world lasts at most 100 years".to_owned())
        } else {
            watch(world, length, self.progress)
        };
        outcome.map_err(|why| {
            bad_input(format!("cannot run {:?} for {}: {why}", self.subject.path, typed(length)))
        })
    }

    fn run(&self, verdict: &mut Verdict) -> Result<(), Fault> {
        let (options, owns_ledger) = (self.options, verdict.against_ledger.is_some());
        let (began, text) = (Instant::now(), ledger_text(&self.subject.ledger)?);
        if let Some(text) = text.as_deref().filter(|_| options.bless && owns_ledger) {
            self.may_replace(text)?;
        }
        let stored = text.as_deref().map(ledger::read_terms).unwrap_or_default();
        let length = options.length.or(stored.length).unwrap_or(WEEK.ticks());
        let date = options.date.or(stored.date).filter(|_| self.subject.form == Form::Feed);
        let terms = RunSettings { length: Some(length), date };
        let before =
            text.as_deref().filter(|_| owns_ledger).map(|text| self.read_ledger(text, terms));
        let mut before = match options.bless {
            true => before.and_then(Result::ok),
            false => before.transpose()?,
        };
        if text.is_none() && !options.bless && date.is_none() && self.subject.form == Form::Feed {
            return Err(self.missing(terms));
        }
        let signalling = before.as_ref().filter(|_| !options.bless).map(Ledger::signalling);
        let (world, sets) =
            self.load((date, signalling.unwrap_or_default()), &mut verdict.notes)?;
        let design = world.design();
        verdict.calendar = Calendar { first_weekday: design.company().first_weekday };
        let ((outcome, took), trials) = rayon::join(
            || (owns_ledger.then(|| self.watch(world.clone(), length)), began.elapsed()),
            || self.trials(&world, &sets, length),
        );
        verdict.took = took;
        let outcome = outcome.transpose()?;
        (verdict.expectations, verdict.findings) = trials?;
        let Some(outcome) = outcome else { return Ok(()) };
        let plain = sets.iter().filter(|set| set.trial.is_none()).flat_map(|set| &set.each);
        let judgement = |it| {
            let (began, reading) = (Instant::now(), measure(it, &outcome, design));
            Judgement::new(it, None, vec![(None, reading)], began.elapsed())
        };
        verdict.expectations.splice(..0, plain.map(judgement));
        verdict.findings.extend(outcome.stuck.iter().chain(&outcome.starved).cloned());
        keep_first(&mut verdict.findings);
        let now = Ledger {
            rules: sim_deterministic::RULES_VERSION,
            terms,
            design: ledger::design_hashes(design),
            outcome,
        };
        describe(&now, design, verdict);
        if let Some(before) = &mut before {
            before.outcome.adopt(&now.outcome.places);
            verdict.groups = changes::compare(&before.outcome, &now.outcome, design);
            let slight = changes::set_slight_aside(&mut verdict.groups);
            if slight > 0 {
                let runs = counted(slight, "more run");
                verdict.notes.push(format!("the times of {runs} differ by less than a second"));
            }
        }
        if options.draws {
            let outcomes = (before.as_ref().map(|before| &before.outcome), &now.outcome);
            verdict.charts = charts::draw(design, outcomes, &verdict.groups, options);
            let missing = options.line.iter().filter(|_| verdict.charts.scenes.is_empty());
            verdict.notes.extend(missing.map(|line| format!("no train runs on a line {line:?}")));
        }
        let judged =
            before.map_or(Err(self.missing(terms)), |before| self.judge([&before, &now], verdict));
        if options.bless { self.bless(&now, text.as_deref(), verdict) } else { judged }
    }
}

fn describe(Ledger { terms, outcome, .. }: &Ledger, design: &Design, verdict: &mut Verdict) {
    let date = terms.date.map(|date| format!(", with the service of {date}")).unwrap_or_default();
    let (period, calls) = (typed(terms.length.unwrap_or_default()) + &date, outcome.calls_made());
    let end = outcome.checkpoints.last().cloned();
    verdict.extent = end.map(|end| Extent { runs: outcome.workings.len(), calls, period, end });
    verdict.notes.extend(deadlocks(outcome, design).iter().map(|ring| format!("deadlock: {ring}")));
    if calls == 0 {
        verdict.notes.push("no call is made, so there is little to compare".to_owned());
    }
}

//! Checking worlds: each against its ledger and its expectations, and all at once.
//!
//! For each, `loading` or `feeds` opens it, `ledgers` judges its outcome, and `trials` runs it again under
//! random delays.

mod feeds;
mod ledgers;
mod loading;
mod trials;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use gtfs_import::{Date, Railway};
use rayon::prelude::*;
use replay::FileError;
use sim_deterministic::design::Design;
use sim_deterministic::units::{Tick, Ticks, WEEK};

use self::ledgers::ledger_text;
use self::loading::Loaded;
pub(crate) use self::loading::Part;
use crate::describe::{Calendar, DAY, counted, typed};
use crate::expectations::{Judgement, deadlocks, measure};
use crate::findings::{self, Finding};
use crate::ledger::{self, Ledger, RunSettings};
use crate::outcome::{Outcome, watch};
use crate::search::{Form, Found, Subject};
use crate::stuck::keep_first;
use crate::verdict::{Extent, Standing, Verdict};
use crate::{Shard, changes, charts};

/// The longest period that can be checked.
pub const LONGEST: Ticks = Ticks(366 * DAY.0);

/// How to check.
#[derive(Clone, Default)]
pub struct Options {
    /// How long to run. The default is the ledger's period, or else a week.
    pub length: Option<Ticks>,
    /// The first day of every feed. The default is each ledger's, or else each distinct day of its service.
    pub date: Option<Date>,
    /// The track for a feed that has none kept. The default is a sketch.
    pub on: Option<Arc<Railway>>,
    /// Whether to lay a feed's track afresh.
    pub relay: bool,
    /// Times that move by no more than this pass.
    pub tolerance: Ticks,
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
    /// A feed's dates, grouped by their service, once they have been read.
    alike: OnceLock<Vec<Vec<Date>>>,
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
        jobs.filter_map(|(number, subject)| {
            Job { subject, number, options, progress, alike: OnceLock::new() }.verdict()
        })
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

fn unreadable(path: &Path, error: FileError) -> Fault {
    let is_version = matches!(error, FileError::Version { .. } | FileError::Newer(_));
    Fault(
        if is_version { Standing::OtherVersion } else { Standing::BadInput },
        format!("cannot read {path:?}: {error}"),
    )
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

    /// Runs each part, and gives the outcome of them all. `examine` is shown each one's own.
    fn watch(
        &self,
        parts: &[Part],
        examine: &(dyn Fn(&Part, &mut Outcome) -> Vec<Finding> + Sync),
    ) -> Result<(Outcome, Vec<Finding>), Fault> {
        let each = parts.par_iter().map(|part| {
            let mut outcome =
                watch(part.world.clone(), part.length, self.progress).map_err(|why| {
                    bad_input(format!(
                        "cannot run {:?} for {}: {why}",
                        self.subject.path,
                        typed(part.length)
                    ))
                })?;
            let findings = examine(part, &mut outcome);
            Ok((outcome.later(part.day), findings))
        });
        let (outcomes, findings): (Vec<Outcome>, Vec<Vec<Finding>>) =
            each.collect::<Result<_, Fault>>()?;
        Ok((
            outcomes.into_iter().reduce(Outcome::followed_by).unwrap_or_default(),
            findings.concat(),
        ))
    }

    /// How the world is to be run. A feed with neither a date nor a period has each distinct day run.
    fn terms(&self, stored: RunSettings) -> Result<RunSettings, Fault> {
        let (length, date) =
            (self.options.length.or(stored.length), self.options.date.or(stored.date));
        let date = match self.subject.form {
            Form::Feed if date.is_none() && length.is_none() => return Ok(RunSettings::default()),
            Form::Feed if date.is_none() => Some(self.distinct_days()?[0][0]),
            Form::Feed => date,
            Form::Scenario | Form::Binary => None,
        };
        Ok(RunSettings { length: length.or(Some(WEEK.ticks())), date })
    }

    fn load(
        &self,
        terms: RunSettings,
        (text, before): (Option<&str>, Option<&Ledger>),
        notes: &mut Vec<String>,
    ) -> Result<Loaded, Fault> {
        let mut loaded = match before.filter(|it| it.format == 1 && !self.options.bless) {
            _ if self.subject.form != Form::Feed => {
                self.load_world(terms.length.unwrap_or_default(), notes)?
            }
            Some(before) => self.load_as_format_1((terms, before.rules), notes)?,
            None => {
                let has_track =
                    text.is_some_and(|it| !it.trim().is_empty() && !ledger::is_format_1(it));
                self.load_feed((terms, before), has_track, notes)?
            }
        };
        self.add_expectations(&mut loaded)?;
        Ok(loaded)
    }

    fn run(&self, verdict: &mut Verdict) -> Result<(), Fault> {
        let (options, owns_ledger) = (self.options, verdict.against_ledger.is_some());
        let (began, text) = (Instant::now(), ledger_text(&self.subject.ledger)?);
        if let Some(text) = text.as_deref().filter(|_| options.bless && owns_ledger) {
            self.may_replace(text)?;
        }
        let terms = self.terms(text.as_deref().map(ledger::read_terms).unwrap_or_default())?;
        let before = text.as_deref().map(|text| self.read_ledger(text, terms));
        let mut before = match options.bless || !owns_ledger {
            true => before.and_then(Result::ok),
            false => before.transpose()?,
        };
        if text.is_none() && !options.bless && terms.length.is_none() {
            return Err(self.missing(terms));
        }
        let Loaded { parts, expectations: sets, coverage, track, findings, fleet } =
            self.load(terms, (text.as_deref(), before.as_ref()), &mut verdict.notes)?;
        let (design, is_feed) = (parts[0].world.design(), self.subject.form == Form::Feed);
        let is_dated = terms.length.is_none_or(|length| length > WEEK.ticks());
        verdict.calendar =
            Calendar { origin: coverage.origin.filter(|_| is_dated), ..Calendar::of(design) };
        let names = (design, verdict.calendar);
        let examine = |part: &Part, outcome: &mut Outcome| {
            // A distinct day has its runs after midnight too.
            outcome
                .workings
                .iter_mut()
                .filter(|_| terms.length.is_none())
                .for_each(|it| it.day = 0);
            findings::of_world(&part.world, outcome)
        };
        let ((outcome, took), trials) = rayon::join(
            || (owns_ledger.then(|| self.watch(&parts, &examine)), began.elapsed()),
            || self.trials(&parts, &sets, names),
        );
        verdict.took = took;
        let outcome = outcome.transpose()?;
        (verdict.expectations, verdict.stuck) = trials?;
        let Some((outcome, more_findings)) = outcome else { return Ok(()) };
        let plain = sets.iter().filter(|set| set.trial.is_none()).flat_map(|set| &set.each);
        let judgement = |it| {
            let (began, reading) = (Instant::now(), measure(it, &outcome, names));
            Judgement::new(it, None, vec![(None, reading)], began.elapsed())
        };
        verdict.expectations.splice(..0, plain.map(judgement));
        verdict.stuck.extend(outcome.stuck.iter().chain(&outcome.starved).cloned());
        keep_first(&mut verdict.stuck);
        verdict.findings = findings::distinct([findings, more_findings].concat());
        let now = Ledger {
            format: ledger::FORMAT_VERSION,
            rules: sim_deterministic::RULES_VERSION,
            terms,
            days: coverage.days,
            origin: coverage.origin,
            track: track.as_ref().map(|it| it.hash.clone()),
            design: ledger::design_hashes(design, is_feed),
            keeps_hashes: options.strict && options.bless
                || before.as_ref().is_some_and(|it| it.keeps_hashes && it.format > 1),
            fleet: before
                .as_ref()
                .map_or(fleet.clone(), |it| changes::settled([&it.fleet, &fleet])),
            findings: Some(verdict.findings.clone()),
            outcome,
        };
        describe(&now, design, verdict);
        if let Some(before) = &mut before {
            if !before.days.is_empty() {
                before.outcome.move_days(&coverage.counterparts);
            }
            self.compare((before, &now), design, verdict);
        }
        if options.draws {
            let outcomes = (before.as_ref().map(|before| &before.outcome), &now.outcome);
            verdict.charts =
                charts::draw((&parts, verdict.calendar), outcomes, &verdict.groups, options);
            let missing = options.line.iter().filter(|_| verdict.charts.scenes.is_empty());
            verdict.notes.extend(missing.map(|line| format!("no train runs on a line {line:?}")));
        }
        match (before, text.as_deref()) {
            (_, stored) if options.bless => {
                self.bless((&now, track.and_then(|it| it.laid)), stored, verdict)
            }
            (Some(before), Some(stored)) => self.judge([&before, &now], stored, verdict),
            _ => Err(self.missing(terms)),
        }
    }

    /// Gives a verdict its changes, and marks its new findings.
    fn compare(
        &self,
        (before, now): (&mut Ledger, &Ledger),
        design: &Design,
        verdict: &mut Verdict,
    ) {
        before.outcome.period = now.outcome.period;
        before.outcome.adopt(&now.outcome.places);
        verdict.groups = changes::compare(
            &before.outcome,
            &now.outcome,
            (design, verdict.calendar),
            self.options.tolerance,
        );
        let slight = changes::set_slight_aside(&mut verdict.groups);
        if slight > 0 {
            let runs = counted(slight, "more run");
            verdict.notes.push(format!("the times of {runs} differ by less than a second"));
        }
        let Some(known) = &before.findings else { return };
        verdict
            .groups
            .extend(changes::compare_fleets([&before.fleet, &now.fleet], &mut verdict.notes));
        let gone = findings::mark_new(&mut verdict.findings, known);
        verdict.findings.sort_by_key(|it| !it.is_new);
        verdict.notes.extend((gone > 0).then(|| {
            format!("the ledger has {} that it no longer needs", counted(gone, "finding"))
        }));
    }
}

fn describe(Ledger { terms, days, outcome, .. }: &Ledger, design: &Design, verdict: &mut Verdict) {
    let period = match (terms.length, terms.date) {
        (Some(length), Some(date)) => format!("{} from {date}", typed(length)),
        (Some(length), None) => typed(length),
        (None, _) => format!("{} of service", counted(days.len(), "distinct day")),
    };
    let (calls, end) = (outcome.calls_made(), outcome.checkpoints.last().cloned());
    verdict.extent = end.map(|end| Extent { runs: outcome.workings.len(), calls, period, end });
    verdict.notes.extend(deadlocks(outcome, design).iter().map(|ring| format!("deadlock: {ring}")));
    if calls == 0 {
        verdict.notes.push("no call is made, so there is little to compare".to_owned());
    }
}

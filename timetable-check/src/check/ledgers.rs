//! A world's ledger file: reading it, judging by it and writing it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use replay::FileError;

use super::{Fault, Job, bad_input};
use crate::describe::{counted, typed};
use crate::ledger::{self, Ledger, LedgerError, RunSettings};
use crate::search::{Form, Subject};
use crate::verdict::{Standing, Verdict};

pub(super) fn ledger_text(path: &Path) -> Result<Option<String>, Fault> {
    let mut bytes = Vec::new();
    let read = path.metadata().and_then(|found| match found.len() {
        _ if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        0..=ledger::MOST_BYTES => File::open(path)?.read_to_end(&mut bytes),
        _ => Err(io::Error::other(format!(
            "a ledger holds at most {} MiB",
            ledger::MOST_BYTES >> 20
        ))),
    });
    match read {
        Ok(_) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(bad_input(format!("cannot read {path:?}: {error}"))),
    }
}

/// Whether a file under a ledger's name holds something else.
fn is_foreign(text: &str) -> bool {
    !text.trim().is_empty() && !ledger::is_ledger(text)
}

impl Job<'_> {
    /// The command that would write the ledger.
    fn blessing(&self, terms: RunSettings) -> String {
        let Subject { path, ledger, form, .. } = self.subject;
        let word = |path: &Path| match path.display().to_string() {
            plain if plain.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it)) => plain,
            other => format!("'{}'", other.replace('\'', r"'\''")),
        };
        let mut words = vec!["interlock check".to_owned(), word(path)];
        let folder = ledger.parent().filter(|&folder| Some(folder) != path.parent());
        words.extend(folder.map(|folder| format!("--ledgers {}", word(folder))));
        words.extend(self.options.length.map(|length| format!("--for {}", typed(length))));
        if *form == Form::Feed && (self.options.date.is_some() || terms.date.is_none()) {
            words.push(format!(
                "--date {}",
                terms.date.map_or("YYYY-MM-DD".into(), |it| it.to_string())
            ));
        }
        format!("`{} --bless`", words.join(" "))
    }

    pub(super) fn missing(&self, terms: RunSettings) -> Fault {
        let Subject { path, ledger, .. } = self.subject;
        let advice = self.blessing(terms);
        Fault(
            Standing::Failed,
            format!("{path:?} has no ledger {ledger:?}; make one with {advice}"),
        )
    }

    fn newer(&self, error: FileError) -> Fault {
        let path = &self.subject.ledger;
        Fault(
            Standing::OtherVersion,
            format!(
                "cannot use {path:?}: {error}; use a newer Interlock, since --bless leaves a \
                 newer ledger as it is"
            ),
        )
    }

    fn foreign(&self) -> Fault {
        let path = &self.subject.ledger;
        bad_input(format!(
            "{path:?} is not a ledger, and --bless leaves it as it is; move it, or give --ledgers"
        ))
    }

    /// Whether blessing may write over a file: only an empty one, or a ledger that is not newer.
    pub(super) fn may_replace(&self, text: &str) -> Result<(), Fault> {
        match ledger::newer_version(text) {
            Some(LedgerError::Version { what, found, known }) => {
                Err(self.newer(FileError::Version { what, found, known }))
            }
            _ if is_foreign(text) => Err(self.foreign()),
            _ => Ok(()),
        }
    }

    pub(super) fn read_ledger(&self, text: &str, terms: RunSettings) -> Result<Ledger, Fault> {
        let (path, advice) = (&self.subject.ledger, self.blessing(terms));
        let ledger = ledger::read(text).map_err(|error| match error {
            LedgerError::Version { what, found, known } if found > known => {
                self.newer(FileError::Version { what, found, known })
            }
            LedgerError::Version { what, found, known } => {
                let error = FileError::Version { what, found, known };
                Fault(Standing::OtherVersion, format!("cannot use {path:?}: {error}; write it again with {advice}"))
            }
            LedgerError::Damaged { .. } if is_foreign(text) => self.foreign(),
            LedgerError::Damaged { line, fault } => bad_input(format!(
                "{path:?} is damaged at line {line}: {fault}; restore it, or write it again with {advice}"
            )),
        })?;
        match ledger.terms.length.filter(|&length| Some(length) != terms.length) {
            Some(length) => Err(bad_input(format!(
                "{path:?} covers {}; leave --for out, or change its period with {advice}",
                typed(length)
            ))),
            None => Ok(ledger),
        }
    }

    pub(super) fn judge(
        &self,
        [before, now]: [&Ledger; 2],
        verdict: &mut Verdict,
    ) -> Result<(), Fault> {
        let kinds = before.design.keys().chain(now.design.keys());
        let kinds: BTreeSet<&str> = kinds
            .filter(|&kind| before.design.get(kind) != now.design.get(kind))
            .map(String::as_str)
            .collect();
        let is_older = before.rules < now.rules;
        let edits = match kinds.into_iter().collect::<Vec<_>>().join(", ") {
            _ if is_older => {
                format!(
                    "the ledger is of rules version {}, so only its calls are compared",
                    before.rules
                )
            }
            kinds if kinds.is_empty() => "the design is as it was".to_owned(),
            kinds => format!("the design differs in: {kinds}"),
        };
        if let Some(date) = before.terms.date.filter(|&date| Some(date) != now.terms.date) {
            verdict.notes.push(format!("the ledger is of another day, {date}"));
        }
        let (path, advice) = (&self.subject.path, self.blessing(now.terms));
        let fail = |why: String| {
            Err(Fault(Standing::Failed, format!("{path:?} {why}; if that is meant, run {advice}")))
        };
        if !verdict.groups.is_empty() {
            let is_relaid = self.subject.form == Form::Feed
                && !is_older
                && before.design.get("piece") != now.design.get("piece");
            let why = if is_relaid { "; an import lays track to suit its timetable" } else { "" };
            verdict.notes.push(edits + why);
            return fail(format!(
                "differs from its ledger in {}",
                counted(verdict.changed_runs(), "run")
            ));
        }
        if is_older {
            verdict.notes.push(edits);
            return Ok(());
        }
        let mut pairs = before.outcome.checkpoints.iter().zip(&now.outcome.checkpoints);
        let Some((_, first)) = pairs.clone().find(|(was, is)| was != is) else { return Ok(()) };
        let since = verdict.calendar.moment(first.tick);
        verdict.notes.push(match pairs.all(|(was, is)| was.outcome == is.outcome) {
            true => format!("only the state hash moved, from {since}: the outcomes are equal, and {edits}"),
            false => format!(
                "the hashes moved from {since}, with a key or a waypoint's times: every call is as it was, and {edits}"
            ),
        });
        if self.options.strict {
            fail("has another state hash, which --strict forbids".into())
        } else {
            Ok(())
        }
    }

    pub(super) fn bless(
        &self,
        now: &Ledger,
        stored: Option<&str>,
        verdict: &mut Verdict,
    ) -> Result<(), Fault> {
        let (path, text) = (&self.subject.ledger, ledger::write(now));
        if text.len() as u64 > ledger::MOST_BYTES {
            let most = ledger::MOST_BYTES >> 20;
            return Err(bad_input(format!(
                "cannot write {path:?}: it would pass {most} MiB; give a shorter --for"
            )));
        }
        if stored.is_none_or(|stored| !stored.lines().eq(text.lines())) {
            atomic_file::write(path, |file| file.write_all(text.as_bytes()))
                .map_err(|error| bad_input(format!("cannot write {path:?}: {error}")))?;
            verdict.against_ledger = Some(Standing::Blessed);
            verdict.notes.push(format!("wrote {}", path.display()));
        }
        Ok(())
    }
}

//! A world's ledger file: reading it, judging by it and writing it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use replay::FileError;
use sim_deterministic::units::Ticks;

use super::{Fault, Job, bad_input};
use crate::changes::Kind;
use crate::describe::{counted, typed};
use crate::ledger::{self, Ledger, LedgerError, RunSettings};
use crate::search::Subject;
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
    pub(super) fn blessing(&self, terms: RunSettings, flags: &str) -> String {
        let Subject { path, ledger, .. } = self.subject;
        let word = |path: &Path| match path.display().to_string() {
            plain if plain.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it)) => plain,
            other => format!("'{}'", other.replace('\'', r"'\''")),
        };
        let mut words = vec!["interlock check".to_owned(), word(path)];
        let folder = ledger.parent().filter(|&folder| Some(folder) != path.parent());
        words.extend(folder.map(|folder| format!("--ledgers {}", word(folder))));
        words.extend(self.options.length.map(|length| format!("--for {}", typed(length))));
        words.extend(self.options.date.and(terms.date).map(|date| format!("--date {date}")));
        format!("`{} --bless{flags}`", words.join(" "))
    }

    pub(super) fn missing(&self, terms: RunSettings) -> Fault {
        let Subject { path, ledger, .. } = self.subject;
        let advice = self.blessing(terms, "");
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
        let (path, advice) = (&self.subject.ledger, self.blessing(terms, ""));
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
        if ledger.terms.length == terms.length {
            return Ok(ledger);
        }
        let (period, flags) = match ledger.terms.length {
            Some(length) => (typed(length), "--for"),
            None => ("each distinct day of service".to_owned(), "--date and --for"),
        };
        Err(bad_input(format!(
            "{path:?} covers {period}; leave {flags} out, or change its period with {advice}"
        )))
    }

    /// `stored` is the text of the ledger before.
    pub(super) fn judge(
        &self,
        [before, now]: [&Ledger; 2],
        stored: &str,
        verdict: &mut Verdict,
    ) -> Result<(), Fault> {
        let kinds = now.design.keys().chain(before.design.keys().filter(|_| before.format > 1));
        let kinds: BTreeSet<&str> = kinds
            .filter(|&kind| before.design.get(kind) != now.design.get(kind))
            .map(String::as_str)
            .collect();
        let is_older = before.rules < now.rules;
        let edits = match kinds.into_iter().collect::<Vec<_>>().join(", ") {
            _ if is_older => Some(format!(
                "the ledger is of rules version {}, so only its calls are compared",
                before.rules
            )),
            kinds => (!kinds.is_empty()).then(|| format!("the design differs in: {kinds}")),
        };
        if let Some(date) = before.terms.date.filter(|&date| Some(date) != now.terms.date) {
            verdict.notes.push(format!("the ledger is of another day, {date}"));
        }
        if before.track != now.track {
            verdict.notes.push(format!(
                "{} is not the track that the ledger was blessed on",
                self.track_path().display()
            ));
        }
        let (path, advice) = (&self.subject.path, self.blessing(now.terms, ""));
        let fail = |why: String| {
            Err(Fault(Standing::Failed, format!("{path:?} {why}; if that is meant, run {advice}")))
        };
        let (runs, new) =
            (verdict.changed_runs(), verdict.findings.iter().filter(|it| it.is_new).count());
        let has_fleet = verdict.groups.iter().any(|it| it.first.kind == Kind::Fleet);
        let differences = [
            (runs > 0).then(|| counted(runs, "run")),
            has_fleet.then(|| "the trains that it needs".to_owned()),
            (new > 0).then(|| counted(new, "new finding")),
        ];
        let differences: Vec<String> = differences.into_iter().flatten().collect();
        if is_older || !differences.is_empty() {
            verdict.notes.extend(edits);
            return match differences.is_empty() {
                true => Ok(()),
                false => {
                    fail(format!("differs from its ledger in {}", differences.join(", and in ")))
                }
            };
        }
        let mut pairs = before.outcome.checkpoints.iter().zip(&now.outcome.checkpoints);
        let moved =
            pairs.clone().find(|(was, is)| was != is).map(|it| verdict.calendar.moment(it.1.tick));
        let note = match moved {
            Some(since) if pairs.all(|(was, is)| was.outcome == is.outcome) => {
                format!("only the state hash moved, from {since}: the outcomes are equal")
            }
            None if before.format == 1 || ledger::are_alike(stored, &ledger::write(now)) => {
                return Ok(());
            }
            _ if self.options.tolerance > Ticks(0) => {
                format!("every call is within {} of the ledger's", typed(self.options.tolerance))
            }
            _ => {
                "every call is as it was, but the ledger has other names, keys or hashes".to_owned()
            }
        };
        verdict.notes.push(note + &edits.map(|edits| format!(", and {edits}")).unwrap_or_default());
        if self.options.strict {
            fail("is not just as its ledger has it, which --strict forbids".into())
        } else {
            Ok(())
        }
    }

    /// `laid` is the file of a feed's track, if that is new.
    pub(super) fn bless(
        &self,
        (now, laid): (&Ledger, Option<Vec<u8>>),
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
        let track = laid.map(|bytes| (self.track_path(), bytes));
        let track = track.filter(|(path, bytes)| std::fs::read(path).ok().as_ref() != Some(bytes));
        let is_stale = stored.is_none_or(|stored| !ledger::are_alike(stored, &text));
        for (path, bytes) in
            track.into_iter().chain(is_stale.then(|| (path.clone(), text.into_bytes())))
        {
            atomic_file::write(&path, |file| file.write_all(&bytes))
                .map_err(|error| bad_input(format!("cannot write {path:?}: {error}")))?;
            verdict.against_ledger = Some(Standing::Blessed);
            verdict.notes.push(format!("wrote {}", path.display()));
        }
        Ok(())
    }
}

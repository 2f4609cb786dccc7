//! From a file or a feed to a world and what is expected of it.

use gtfs_import::{Date, Signalling};
use replay::FileError;
use scenario::expectation::Expectations;
use sim_deterministic::World;

use super::{Fault, Job, bad_input};
use crate::describe::counted;
use crate::search::Form;
use crate::verdict::Standing;

impl Job<'_> {
    pub(super) fn load(
        &self,
        (date, signalling): (Option<Date>, Signalling),
        notes: &mut Vec<String>,
    ) -> Result<(World, Vec<Expectations>), Fault> {
        let path = &self.subject.path;
        let (world, mut expectations) = match self.subject.form {
            Form::Scenario => scenario::read_scenario_with_expectations(path).map_err(bad_input)?,
            Form::Feed => {
                let date = date.ok_or_else(|| {
                    bad_input(format!("the feed {path:?} needs --date YYYY-MM-DD"))
                })?;
                let import =
                    gtfs_import::import(path, (date, 1), (signalling, None), &mut |_, _| {})
                        .map_err(|error| bad_input(format!("cannot import {path:?}: {error}")))?;
                let mut lost = import.dropped.iter().filter(|it| it.what.starts_with("run of "));
                notes.extend(lost.next().map(|first| {
                    let count = counted(1 + lost.count(), "run");
                    format!(
                        "the import leaves out {count}, as it does the {}: {}",
                        first.what, first.why
                    )
                }));
                (import.world, Vec::new())
            }
            Form::Binary => {
                let opened = replay::open(path, &mut |_, _| {}).map_err(|error| {
                    let is_version =
                        matches!(error, FileError::Version { .. } | FileError::Newer(_));
                    let standing =
                        if is_version { Standing::OtherVersion } else { Standing::BadInput };
                    Fault(standing, format!("cannot read {path:?}: {error}"))
                })?;
                notes.extend(
                    opened
                        .truncated
                        .then(|| "it is cut off, and used up to its last whole block".into()),
                );
                (opened.world, Vec::new())
            }
        };
        if let Some(path) = &self.subject.expectations {
            expectations.extend(scenario::read_expectations(path, &world).map_err(bad_input)?);
        }
        Ok((world, expectations))
    }
}

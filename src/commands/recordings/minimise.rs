//! `replay minimise`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use replay::Fault;

use super::open_checked;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report};

#[derive(Clone, Copy, ValueEnum)]
enum Until {
    /// A train cannot move again without an edit
    Stuck,
    /// Trains hold each other's track in a ring
    Deadlock,
    /// The simulation fails the test of --paranoid
    Failure,
}

#[derive(Args)]
pub(crate) struct Minimise {
    /// The recording
    recording: PathBuf,
    /// What must still happen
    #[arg(long, value_name = "FAULT")]
    until: Until,
    /// The recording to write
    #[arg(short, long, value_name = "F.ilr")]
    output: PathBuf,
}

pub(super) fn minimise(arguments: &Minimise) -> Result<Report, Failure> {
    let Minimise { recording: path, until, output } = arguments;
    outputs::check(&[(Content::Recording, output)], &[path])?;
    let (fault, absent) = match until {
        Until::Stuck => (Fault::Stuck, "no train is ever stuck"),
        Until::Deadlock => (Fault::Deadlock, "there is never a deadlock"),
        Until::Failure => (Fault::Failure, "the twin test never fails"),
    };
    let (recording, mut progress) = (open_checked(path)?, Progress::new("minimising"));
    let found = recording
        .minimise(fault, &mut |left| progress.show(0, None, || format!("{left} commands")))
        .map_err(|error| Failure::file("minimise", path, error))?
        .ok_or_else(|| Failure::input(format!("cannot minimise {path:?}: {absent} in it")))?;
    found.record(output).map_err(|error| Failure::file("write", output, error))?;
    Ok(Report::default()
        .with("commands_before", recording.commands())
        .with("commands_after", found.commands())
        .with("tick", found.tick().0))
}

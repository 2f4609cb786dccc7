//! `check`.

use clap::Args;

use crate::report::{Failure, Report};

/// Run worlds against their ledgers
#[derive(Args)]
pub(crate) struct Check {}

pub(crate) fn check(_: &Check, _json: bool) -> Result<Report, Failure> {
    Err(Failure::input("this version cannot check worlds"))
}

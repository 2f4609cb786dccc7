//! `generate buildings`.

use std::path::Path;

use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report};

pub(crate) fn buildings(map: &Path, output: &Path) -> Result<Report, Failure> {
    outputs::check(&[(Content::Map, output)], &[])?;
    let mut progress = Progress::new("building");
    let filled = region::fill_buildings(map, output, &mut |done, total| progress.set(done, total));
    let filled = filled.map_err(Failure::input)?;
    Ok(Report::default().with("buildings", filled.buildings).with("tiles", filled.tiles))
}

//! `export`, with its arguments.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use export::{Agency, ExportError, Selection, TimetableForm};
use gtfs_import::Date;
use sim_deterministic::World;

use crate::outputs::{self, Content};
use crate::report::{Failure, Report, say};
use crate::{files, time};

#[derive(Subcommand)]
pub(crate) enum Export {
    /// Write the track, platforms, stations, signals and depots as GeoJSON
    #[command(after_help = "Example: interlock export geojson city.ilk -o city.geojson")]
    Geojson {
        /// The world to read
        world: PathBuf,
        /// The file to write
        #[arg(short, long, value_name = "F.geojson")]
        output: PathBuf,
    },
    /// Write the week's timetable as a GTFS feed
    #[command(after_help = "Example: interlock export gtfs city.ilk --date 2026-03-09 -o city.zip")]
    Gtfs(Gtfs),
    /// Write the lines' timetables or a station's sheet, to print or as a table
    #[command(
        after_help = "Example: interlock export timetable city.ilk --station Harbour -o harbour.html"
    )]
    Timetable(Timetable),
}

#[derive(Args)]
pub(crate) struct Gtfs {
    /// The world to read
    world: PathBuf,
    /// The date of the first day of the world's week
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::date)]
    date: Date,
    /// Who runs the trains
    #[arg(long, value_name = "NAME", default_value = "Interlock railway")]
    agency: String,
    /// The agency's website
    #[arg(long, default_value = "https://example.org", value_parser = export::check_url)]
    url: String,
    /// The time zone of the world's clock, such as Europe/Paris
    #[arg(long, value_name = "ZONE", default_value = "Etc/UTC", value_parser = export::check_time_zone)]
    timezone: String,
    /// The feed to write
    #[arg(short, long, value_name = "F.zip")]
    output: PathBuf,
}

#[derive(Args)]
pub(crate) struct Timetable {
    /// The world to read
    world: PathBuf,
    /// Only the lines of this name
    #[arg(long, value_name = "NAME")]
    line: Option<String>,
    /// The trains at this station, in place of the lines' tables
    #[arg(long, value_name = "NAME")]
    station: Option<String>,
    /// The file to write
    #[arg(short, long, value_name = "F.html|F.csv")]
    output: PathBuf,
}

/// Opens a world, and has `fill` write all of the output or none of it.
fn write<T>(
    input: &Path,
    (content, output): (Content, &Path),
    fill: impl FnOnce(&World, &mut File) -> Result<T, ExportError>,
) -> Result<T, Failure> {
    outputs::check(&[(content, output)], &[input])?;
    let world = files::open(input)?;
    fill_from((&world, input), output, fill)
}

fn fill_from<T>(
    (world, input): (&World, &Path),
    output: &Path,
    fill: impl FnOnce(&World, &mut File) -> Result<T, ExportError>,
) -> Result<T, Failure> {
    let attempt = || {
        let mut draft = atomic_file::create(output)?;
        let counts = fill(world, draft.as_file_mut())?;
        draft.commit()?;
        Ok(counts)
    };
    attempt().map_err(|error| match error {
        ExportError::Io(error) => Failure::file("write", output, error),
        error => Failure::input(format!("cannot export {input:?}: {error}")),
    })
}

fn gtfs(Gtfs { world, date, agency, url, timezone, output }: Gtfs) -> Result<Report, Failure> {
    let agency = Agency { name: agency, url, time_zone: timezone };
    let (feed, first_weekday) = write(&world, (Content::Feed, &output), |world, file| {
        let feed = export::write_gtfs(world, date, &agency, file)?;
        Ok((feed, world.design().company().first_weekday as i8))
    })?;
    let given = date.weekday();
    let own = given.wrapping_add(first_weekday - given.to_monday_zero_offset());
    if own != given {
        say(&format!("{date} is a {given:?}, and gets the trains of the world's {own:?}"));
    }
    if feed.degrees_east > 0 {
        say(&format!(
            "validators refuse stops near latitude and longitude 0, so the feed lies {}° east of the world",
            feed.degrees_east
        ));
    }
    Ok(Report::default().with("trips", feed.trips).with("stops", feed.stops))
}

fn timetable(
    Timetable { world: input, line, station, output }: Timetable,
) -> Result<Report, Failure> {
    let forms =
        [("html", TimetableForm::Html), ("htm", TimetableForm::Html), ("csv", TimetableForm::Csv)];
    let (_, form) =
        forms.into_iter().find(|it| files::has_extension(&output, it.0)).ok_or_else(|| {
            Failure::input(format!(
                "cannot write {output:?}: the name of a timetable ends in .html or .csv"
            ))
        })?;
    outputs::check(&[(Content::Report, &output)], &[&input])?;
    let world = files::open(&input)?;
    let stations = station.map(|name| analysis::stations_named(&name, &world)).transpose();
    let stations =
        stations.map_err(|error| Failure::input(format!("cannot export {input:?}: {error}")))?;
    let fill = |world: &World, file: &mut File| {
        export::write_timetable(world, (&Selection { line, stations }, form), file)
    };
    let [runs, calls] = fill_from((&world, &input), &output, fill)?;
    Ok(Report::default().with("runs", runs).with("calls", calls))
}

pub(crate) fn run(export: Export) -> Result<Report, Failure> {
    match export {
        Export::Geojson { world, output } => {
            let fill = |world: &World, file: &mut File| export::write_geojson(world, file);
            Ok(Report::default().with("features", write(&world, (Content::Report, &output), fill)?))
        }
        Export::Gtfs(arguments) => gtfs(arguments),
        Export::Timetable(arguments) => timetable(arguments),
    }
}

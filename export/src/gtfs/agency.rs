//! `agency.txt`, `feed_info.txt` and `attributions.txt`: whose feed it is.

use std::io::{self, Seek, Write};

use jiff::civil::Date;
use jiff::tz::TimeZoneDatabase;

use super::archive::{Archive, name_or};
use crate::spreadsheet::field;

pub(super) const AGENCY_ID: &str = "1";

/// What a feed must say and a world does not know.
pub struct Agency {
    /// Who runs the trains.
    pub name: String,
    /// Their website, as [`check_url`] gives it.
    pub url: String,
    /// The zone that the world's clock is in, as [`check_time_zone`] gives it.
    pub time_zone: String,
}

/// A time zone's name as the IANA database spells it.
pub fn check_time_zone(name: &str) -> Result<String, &'static str> {
    let zone = TimeZoneDatabase::bundled().get(name).ok();
    let name = zone.and_then(|zone| zone.iana_name().map(str::to_owned));
    name.ok_or("a time zone is a name from the IANA database, as in Europe/Paris")
}

/// An address that GTFS allows.
pub fn check_url(url: &str) -> Result<String, &'static str> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"));
    let has_host = rest.is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_alphanumeric()));
    (has_host && url.chars().all(|letter| letter.is_ascii_graphic()))
        .then(|| url.to_owned())
        .ok_or("an address is whole and has no spaces, as in https://example.org/trains")
}

pub(super) fn date(date: Date) -> String {
    date.strftime("%Y%m%d").to_string()
}

impl Agency {
    pub(super) fn write(
        &self,
        archive: &mut Archive<impl Write + Seek>,
        dates: [Date; 7],
        attribution: Option<&str>,
    ) -> io::Result<()> {
        let name = &*name_or(&self.name, "Agency", AGENCY_ID);
        archive.table(
            "agency.txt",
            ["agency_id", "agency_name", "agency_url", "agency_timezone"],
            [[AGENCY_ID, name, &self.url, &self.time_zone]],
        )?;
        let [first, last] = [dates[0], dates[6]].map(date);
        archive.table(
            "feed_info.txt",
            [
                "feed_publisher_name",
                "feed_publisher_url",
                "feed_lang",
                "feed_start_date",
                "feed_end_date",
                "feed_version",
                "feed_contact_url",
            ],
            // Nothing says what language a world's names are in.
            [[name, &self.url, "mul", &first, &last, &first, &self.url]],
        )?;
        let credit = attribution.map(field).filter(|credit| !credit.is_empty());
        archive.table(
            "attributions.txt",
            ["organization_name", "is_producer"],
            credit.as_deref().map(|credit| [credit, "1"]),
        )
    }
}

//! A feed that cannot be used gets one message that names the cause.

use jiff::civil::Date;

use super::{TUESDAY, TinyFeed, assert_says, read_file, read_path};

fn refusal_of_file(bytes: &[u8]) -> String {
    read_file(bytes).unwrap_err().to_string()
}

#[test]
fn what_is_not_a_whole_zip_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let missing = read_path(&folder.path().join("gone.zip")).unwrap_err().to_string();
    assert_says(&missing, "cannot open the feed");
    assert_says(&refusal_of_file(b"<html>"), "neither a zip file nor a folder");
    let zip = TinyFeed::line().zipped(&[""]);
    assert_says(&refusal_of_file(&zip[..zip.len() / 2]), "cut off");
    let two = TinyFeed::line().zipped(&["bus/", "rail/"]);
    assert_says(&refusal_of_file(&two), r#"several feeds, in "bus/", "rail/""#);
}

#[test]
fn no_damaged_byte_of_a_zip_gives_another_timetable() {
    let feed = TinyFeed::line();
    let (zip, clean) = (feed.zipped(&[""]), feed.read());
    for index in 0..zip.len() {
        let mut damaged = zip.clone();
        damaged[index] ^= 0x55;
        if let Ok(timetable) = read_file(&damaged) {
            assert_eq!(timetable, clean, "byte {index}");
        }
    }
}

#[test]
fn a_missing_table_or_column_is_named() {
    for table in ["routes", "trips", "stops", "stop_times", "calendar"] {
        let refusal = TinyFeed::line().without(table).refusal();
        assert_says(&refusal, &format!("lacks the required table {table}.txt"));
    }
    for (stops, words) in [
        ("stop_id,stop_lat\nA,50", "stops.txt lacks the required column stop_lon"),
        ("Stops\nstop_id;stop_lat\nA;50", "stops.txt lacks the required column stop_lon"),
        ("stop_id,stop_lat,stop_lon,stop_lat\nA,50,8,51", "more than one column named stop_lat"),
        ("stop_id,stop_lat,stop_lon", "stops.txt has no rows"),
    ] {
        assert_says(&TinyFeed::line().with("stops", stops).refusal(), words);
    }
}

#[test]
fn a_date_without_rail_service_is_told_which_dates_have_some() {
    let feed = TinyFeed::line()
        .and("routes", "9,Nine,3,")
        .and("trips", "9,ALL,B1,,")
        .and("calendar", "ALL,1,1,1,1,1,1,1,20200101,99991231");
    let saturday = jiff::civil::date(2024, 3, 9);
    assert_eq!(
        feed.read_days(saturday, 2).unwrap_err().to_string(),
        "the feed has no rail service from 2024-03-09 to 2024-03-10; it has some from 2024-01-01 \
         to 2024-12-31, and the nearest dates with some are 2024-03-08 and 2024-03-11"
    );
    assert_eq!(feed.read_days(saturday, 3).unwrap().trips[0].day, 2);
    assert_says(&feed.read_days(Date::MAX, 7).unwrap_err().to_string(), "to 2024-12-31");
}

#[test]
fn a_feed_without_rail_is_told_what_it_has() {
    let feed = TinyFeed::line().with("routes", "route_id,route_type\nR,3\nS,700\nF,4");
    assert_eq!(feed.refusal(), "the feed has no rail routes; it has 2 bus routes, 1 ferry route");
}

#[test]
fn a_fault_that_costs_every_run_is_named() {
    let refusal = |from: &str, to: &str| {
        let saver = |text: &str| text.replace(from, to).into();
        TinyFeed::line().read_as(TUESDAY, 1, saver).unwrap_err().to_string()
    };
    assert_says(
        &refusal(":00,", "am,"),
        r#"arrival_time "08:00am" is not a time written HH:MM:SS"#,
    );
    assert_says(&refusal("20240101", "1/1/2024"), "is not a date written YYYYMMDD");
}

#[test]
fn feeds_past_the_limits_are_refused() {
    let flood = TinyFeed::line().and_frequencies("T1,00:00:00,9999:00:00,1");
    assert_says(&flood.refusal(), r#"more than 1000000 rail runs, among them trip "T1""#);
    let long_line = TinyFeed::line().and("stops", &"x".repeat(2 << 20));
    assert_says(&long_line.refusal(), "stops.txt has a line of more than 1 MiB");
    let bomb = TinyFeed::line().and("stop_times", &"x".repeat(20 << 20)).zipped(&[""]);
    assert_says(&refusal_of_file(&bomb), "more than 200 times its size");
    assert_says(&TinyFeed::line().read_days(TUESDAY, 8).unwrap_err().to_string(), "give 1 to 7");
}

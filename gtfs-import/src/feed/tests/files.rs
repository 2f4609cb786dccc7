//! However a feed is saved, it gives the same timetable.

use std::fs;

use super::{TUESDAY, TinyFeed, assert_says, dropped, read_file, read_path};

#[test]
fn a_zip_reads_as_its_folder_does() {
    let feed = TinyFeed::line();
    for folders in [&[""][..], &["gtfs/2024/"], &["gtfs/", "__MACOSX/"], &["", "old/"]] {
        assert_eq!(read_file(&feed.zipped(folders)).unwrap(), feed.read(), "{folders:?}");
    }
}

#[test]
fn a_folder_that_holds_only_the_feeds_folder_is_entered() {
    let (feed, outer) = (TinyFeed::line(), tempfile::tempdir().unwrap());
    fs::create_dir(outer.path().join("gtfs")).unwrap();
    for (table, text) in &feed.0 {
        fs::write(outer.path().join(format!("gtfs/{}.TXT", table.to_uppercase())), text).unwrap();
    }
    assert_eq!(read_path(outer.path()).unwrap(), feed.read());
}

#[test]
fn marks_line_ends_spaces_and_empty_rows_change_nothing() {
    let savers: [fn(&str) -> Vec<u8>; 8] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(',', " , ").into(),
        |text| text.replace('\n', ",,\n\n,,,\n").into(),
        |text| text.replace(",2,", ",2.0,").trim_end().into(),
        |text| format!("{text}{}", text.lines().next().unwrap()).into(),
    ];
    let feed = TinyFeed::line();
    for saver in savers {
        assert_eq!(feed.read_as(TUESDAY, 1, saver).unwrap(), feed.read());
    }
}

#[test]
fn tables_and_columns_that_are_not_used_never_matter() {
    let routes = "route_id,route_desc,route_short_name,route_type,route_color,route_sort_order
                  R,\"Along the coast,\nthen \"\"inland\"\"\",Coast,2,FF8800,first";
    let feed = TinyFeed::line()
        .with("routes", routes)
        .with("levels", "level_id\nA\nA")
        .with("pathways", "\"")
        .with("frequencies", "nothing yet");
    assert_eq!(feed.read(), TinyFeed::line().read());
}

#[test]
fn a_name_that_is_not_utf8_is_pointed_out() {
    let latin1 = |text: &str| text.replace("Cedar", "Cèdre").chars().map(|c| c as u8).collect();
    let timetable = TinyFeed::line().read_as(TUESDAY, 1, latin1).unwrap();
    assert_eq!(timetable.trips.len(), 1);
    assert_says(&dropped(&timetable)[0], "save the table as UTF-8");
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let feed = TinyFeed::line()
        .and("stops", "A,Ash,49,8,")
        .and("routes", "9,Nine,3,\nQ,Quay,0,")
        .and("trips", "9,WK,B1,,\nQ,WK,T0,,")
        .and("stop_times", "T0,8:00:00,,A,1\nT0,8:08:00,,C,2")
        .and_second_trip(&["9:00:00,,Y,1", "9:05:00,,Z,2"]);
    let reversed = |text: &str| {
        let mut lines: Vec<&str> = text.lines().collect();
        lines[1..].reverse();
        lines.join("\n").into()
    };
    assert_eq!(feed.read().dropped.len(), 4);
    assert_eq!(feed.read_as(TUESDAY, 1, reversed).unwrap(), feed.read());
}

#[test]
fn progress_rises_to_the_size_of_the_tables() {
    let buses: String = (0..40_000).map(|n| format!("B,9:00:00,,A,{n}\n")).collect();
    let feed =
        TinyFeed::line().and("routes", "9,,3,").and("trips", "9,WK,B,,").and("stop_times", &buses);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, feed.zipped(&[""])).unwrap();
    let mut reports = Vec::new();
    let mut progress = |done, total| reports.push((done, total));
    crate::feed::read(file.path(), super::days(TUESDAY, 1), &mut progress).unwrap();
    let size = feed.0.values().map(|text| text.len() as u64).sum();
    assert!(reports.is_sorted() && reports.len() > 2, "{reports:?}");
    assert_eq!((reports[0], reports[reports.len() - 1]), ((0, size), (size, size)));
}

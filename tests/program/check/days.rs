//! Which of a feed's days are run.

use super::column;
use super::feeds::unblessed;
use crate::sandbox::Sandbox;

const SATURDAY: &str = "601,09:00:00,09:00:00,QY,1\n601,09:03:00,09:03:00,MK,2\n";
const FAIR: &str = "701,11:00:00,11:00:00,MK,1\n701,11:09:00,11:09:00,LK,2\n";

/// Our own feed with a trip on Saturdays, and one for a fair on 5 August.
fn with_other_days() -> Sandbox {
    let sandbox = unblessed();
    let add = |table: &str, rows: &str| sandbox.write(table, sandbox.text(table) + rows);
    add("feed/calendar.txt", "SA,0,0,0,0,0,1,0,20260101,20261231\n");
    add("feed/trips.txt", "L,SA,601,,\nL,FAIR,701,,\n");
    add("feed/stop_times.txt", &format!("{SATURDAY}{FAIR}"));
    sandbox.write("feed/calendar_dates.txt", "service_id,date,exception_type\nFAIR,20260805,1\n");
    sandbox
}

fn texts(sandbox: &Sandbox) -> String {
    column(&sandbox.changes("feed"), "text").join("\n")
}

#[test]
fn a_week_has_each_days_own_service() {
    let sandbox = with_other_days();
    assert_eq!(sandbox.ok("check feed --date 2026-03-10 --bless")["worlds"][0]["runs"], 5 * 14 + 1);
    sandbox.edit("feed/trips.txt", "L,SA,601,,\n", "");
    assert_eq!(
        texts(&sandbox),
        "run 601 is removed: Sat 09:00 from Quayside to Market Cross, 2 calls"
    );
}

#[test]
fn a_longer_period_is_run_week_by_week_on_track_that_serves_them_all() {
    let sandbox = with_other_days();
    let json = sandbox.ok("check feed --date 2026-07-26 --for 21d --bless");
    assert!(
        json["worlds"][0]["runs"] == 15 * 14 + 3 + 1 && json["worlds"][0]["findings"][0].is_null(),
        "{json}"
    );
    sandbox.ok("check feed --strict");
    sandbox.edit("feed/calendar_dates.txt", "20260805", "20261007");
    assert!(texts(&sandbox).starts_with("run 701 is removed: Wed 2026-08-05 11:00 "));
}

#[test]
fn with_no_date_each_distinct_day_is_run_once() {
    let sandbox = with_other_days();
    sandbox.write(
        "feed.expect.toml",
        "[[expect]]\ngreatest_delay = { at_most = \"1m\", line = [\"601\", \"701\"] }",
    );
    assert_eq!(sandbox.ok("check feed --bless")["worlds"][0]["runs"], 14 + 1 + 15);
    assert!(
        sandbox
            .prose("check feed --strict --html out.html")
            .contains("in 3 distinct days of service")
    );
    sandbox.fails("check feed --date 2026-03-10", 2, "covers each distinct day");
    std::fs::remove_file(sandbox.path("feed.expect.toml")).unwrap();
    sandbox.edit("feed/stop_times.txt", "701,11:09:00,11:09:00", "701,11:12:00,11:12:00");
    assert_eq!(texts(&sandbox), "run 701 is planned to reach Lakeside 3 min later");
}

#[test]
fn a_date_that_gains_or_loses_a_service_shows_just_that() {
    let sandbox = with_other_days();
    sandbox.ok("check feed --bless");
    sandbox.edit(
        "feed/calendar_dates.txt",
        "FAIR,20260805,1",
        "FAIR,20260805,1\nSA,20260610,1\nSA,20260103,2",
    );
    let texts = texts(&sandbox);
    let expected =
        ["run 601 (Wed 2026-06-10 09:00) is added", "run 601 (Sat 2026-01-03 09:00) is removed"];
    assert!(
        texts.lines().count() == 2 && texts.lines().zip(expected).all(|(a, b)| a.starts_with(b)),
        "{texts}"
    );
    assert_eq!(sandbox.ok("check feed --bless")["worlds"][0]["runs"], 14 + 1 + 15 + 15);
    sandbox.ok("check feed --strict");
}

#[test]
fn too_many_distinct_days_are_refused() {
    let sandbox = unblessed();
    let each = |row: &dyn Fn(u32) -> String| (0..61).map(row).collect::<String>();
    sandbox.write(
        "feed/trips.txt",
        sandbox.text("feed/trips.txt") + &each(&|it| format!("L,S{it},T{it},,\n")),
    );
    let dates = each(&|it| format!("S{it},2026{:02}{:02},1\n", 1 + it / 28, 1 + it % 28));
    sandbox.write("feed/calendar_dates.txt", format!("service_id,date,exception_type\n{dates}"));
    sandbox.fails(
        "check feed --bless",
        2,
        "has 62 distinct days of service, and a check covers up to 60",
    );
}

#[test]
fn a_calendar_that_goes_on_until_further_notice_has_its_distinct_days_too() {
    for dates in ["20181025,20990101", "19000101,99991231"] {
        let sandbox = with_other_days();
        sandbox.edit("feed/calendar.txt", "20260101,20261231", dates);
        assert_eq!(sandbox.ok("check feed --bless")["worlds"][0]["runs"], 14 + 1 + 15);
        sandbox.ok("check feed --strict");
    }
}

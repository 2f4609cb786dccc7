//! `export timetable`.

use crate::check::FOLLOWING;
use crate::sandbox::Sandbox;

fn valley() -> Sandbox {
    let sandbox = Sandbox::new();
    let feed = concat!(env!("CARGO_MANIFEST_DIR"), "/hashes/golden/valley");
    std::fs::create_dir(sandbox.path("feed")).unwrap();
    for file in std::fs::read_dir(feed).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path("feed").join(file.file_name())).unwrap();
    }
    sandbox.ok("import gtfs feed --date 2026-03-11 --days 7 -o world.ilk");
    sandbox
}

#[test]
fn a_lines_table_has_the_feeds_times_on_the_feeds_days() {
    let sandbox = valley();
    assert_eq!(sandbox.ok("export timetable world.ilk --line Express -o out.csv")["runs"], 2);
    let rows = sandbox.rows("out.csv");
    let cells = |row: usize| [1, 2, 3, 4, 6, 7].map(|column| &rows[row][column]).join("|");
    assert_eq!(
        [0, 1, 2].map(cells),
        [
            "201|Mon-Fri|Summit|Quayside||07:18:00",
            "201|Mon-Fri|Summit|Weir Junction|07:22:45|07:23:15",
            "201|Mon-Fri|Summit|Summit|07:28:00|"
        ]
    );
    sandbox.ok("export timetable world.ilk --line Local -o out.html");
    let page = sandbox.text("out.html");
    assert!(
        page.contains("Local: Quayside to Summit <span>Mon–Fri")
            && page.contains("Local: Summit to Quayside")
    );
    assert!(page.contains("<th>Summit</th><th>arr</th><td>07:18</td><td>07:24</td><td>07:27</td><td>00:08</td></tr>"), "{page}");
}

#[test]
fn a_stations_sheet_has_every_line_in_order_of_time() {
    let sandbox = valley();
    sandbox.ok("export timetable world.ilk --station WR -o out.csv");
    let runs: Vec<String> = sandbox.rows("out.csv").iter().map(|row| row[1].to_owned()).collect();
    assert_eq!(runs[..5], ["101", "301", "103", "105", "201"]);
    sandbox.ok("export timetable world.ilk --station WR -o out.html");
    let page = sandbox.text("out.html");
    assert!(
        page.contains("<td>Orchard 07:13, Summit 07:18</td>")
            && page.contains("arrives from Lakeside")
    );
    sandbox.fails(
        "export timetable world.ilk --station LK --line Local -o out.csv",
        2,
        "no such train calls",
    );
    sandbox.fails(
        "export timetable world.ilk --line Slow -o out.csv",
        2,
        "its lines are \"Express\", \"Lake shuttle\"",
    );
    sandbox.fails("export timetable world.ilk -o out.pdf", 2, "ends in .html or .csv");
}

#[test]
fn a_name_is_no_formula() {
    let sandbox = Sandbox::new();
    sandbox
        .write("world.toml", FOLLOWING.replace("[stations]", "[stations]\nCove.name = \"=1+1\""));
    sandbox.ok("export timetable world.toml -o out.csv");
    assert_eq!(&sandbox.rows("out.csv")[0][3], "'=1+1");
}

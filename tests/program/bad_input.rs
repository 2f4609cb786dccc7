//! Bad files and bad usage.

use crate::sandbox::Sandbox;

/// A feed of one trip on Tuesdays of 2024, in the folder `feed`.
fn feed(sandbox: &Sandbox, route_type: u8) {
    sandbox.write(
        "feed/routes.txt",
        format!("route_id,route_short_name,route_type\nR,R,{route_type}\n"),
    );
    sandbox.write("feed/trips.txt", "route_id,service_id,trip_id\nR,S,=1+1\nR,S,bad\u{1b}[2J\n");
    sandbox.write(
        "feed/stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon\n@A,A\u{1b}[2J,50,8\n\"B,b\",B,50.01,8\n",
    );
    sandbox.write(
        "feed/stop_times.txt",
        "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n\
         =1+1,8:00:00,8:00:00,@A,1\n=1+1,8:02:00,8:02:00,\"B,b\",2\n\
         bad\u{1b}[2J,9:00:00,9:00:00,@A,1\nbad\u{1b}[2J,9:02:00,9:02:00,nowhere,2\n",
    );
    sandbox.write(
        "feed/calendar.txt",
        "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
         S,0,1,0,0,0,0,0,20240101,20241231\n",
    );
}

#[test]
fn a_bad_trip_is_listed_and_the_feeds_text_stays_text() {
    let sandbox = Sandbox::new();
    feed(&sandbox, 2);
    let imported = sandbox.ok("import gtfs feed --date 2024-03-05 -o world.ilk");
    let dropped = imported["dropped"].as_array().unwrap();
    assert_eq!((&imported["runs"], dropped.len()), (&1.into(), 1));
    assert!(dropped[0]["why"].as_str().unwrap().contains("nowhere"));
    sandbox.ok("run world.ilk --for 1d --calls calls.csv");
    let text = String::from_utf8(sandbox.read("calls.csv")).unwrap();
    assert!(text.starts_with(
        "run,trip,stop,platform,train,planned_arrival,arrival,planned_departure,departure\n"
    ));
    let rows = sandbox.rows("calls.csv");
    assert_eq!(
        [&rows[0][1], &rows[0][2], &rows[1][2], &rows[0][8]],
        ["'=1+1", "'@A", "B,b", "28800.00"]
    );
}

#[test]
fn a_feed_that_cannot_be_used_says_why_and_harms_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("world.ilk", "earlier");
    let refused =
        |rest: &str, words| sandbox.fails(&format!("import gtfs {rest} -o world.ilk"), 2, words);
    refused("feed --date 2024-03-05", "feed");
    feed(&sandbox, 3);
    refused("feed --date 2024-03-05", "1 bus route");
    feed(&sandbox, 2);
    refused("feed --date 2024-03-06", "2024-03-05");
    refused("feed --date 5/3/2024", "year first");
    refused("feed --date 2024-03-05 --days 8", "1..=7");
    std::fs::remove_file(sandbox.path("feed/stops.txt")).unwrap();
    refused("feed --date 2024-03-05", "stops.txt");
    assert_eq!(sandbox.read("world.ilk"), b"earlier");
}

#[test]
fn a_world_that_cannot_be_used_says_why_and_harms_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 10 -o good.ilk");
    let good = sandbox.read("good.ilk");
    let with_version = |offset: usize| {
        let mut bytes = good.clone();
        bytes[offset] = 9;
        let check = hashes::Hash::of(&bytes[..16]).short();
        bytes[16..24].copy_from_slice(&check);
        bytes
    };
    let mut flipped = good.clone();
    flipped[200] ^= 1;
    sandbox.write("out.ilk", "earlier");
    sandbox.fails("convert missing.ilk -o out.ilk", 2, "missing.ilk");
    for (bytes, code, words) in [
        (Vec::new(), 2, "not an Interlock"),
        (b"PK\x03\x04 and so on".to_vec(), 2, "not an Interlock"),
        (good[..good.len() / 2].to_vec(), 2, "cut off"),
        (flipped, 2, "damaged in the part that starts at byte 24"),
        (with_version(8), 3, "format version 9, and this Interlock has format version 2"),
        (with_version(12), 3, "rules version 9, and this Interlock has rules version 2"),
    ] {
        sandbox.write("bad.ilk", bytes);
        sandbox.fails("convert bad.ilk -o out.ilk", code, words);
        sandbox.fails(
            "run bad.ilk --for 1s --save out.ilk --record out.ilr --calls calls.csv",
            code,
            words,
        );
    }
    assert_eq!(sandbox.read("out.ilk"), b"earlier");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
}

#[test]
fn bad_usage_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 10 -o rings.ilk");
    for (line, words) in [
        ("run rings.ilk", "--for"),
        ("run rings.ilk --for 90", "units"),
        ("run rings.ilk --for 1s --frame-ticks 0", "--frame-ticks"),
        ("run rings.ilk --for 1s --threads 0", "from 1 to 256"),
        ("run rings.ilk --for 36000d --save nowhere/end.ilk", "its folder does not exist"),
        ("run rings.ilk --for 36000d --calls .", "not a regular file"),
        ("run rings.ilk --for 36000d --calls rings.ilk", "also uses it"),
        ("run rings.ilk --for 36000d --save same --record same", "also uses it"),
        ("generate rings --trains 15 -o other.ilk", "multiple of 10"),
        ("generate rings --trains 4000000000 -o other.ilk", "to 1000000"),
        ("replay verify rings.ilk", "a save, not a recording"),
        ("host rings.ilk --listen 127.0.0.1", "ADDR:PORT"),
        ("host rings.ilk --listen 127.0.0.1:0 --speed 0", "whole number"),
        ("host rings.ilk --listen 127.0.0.1:0 --wait-for 9", "8"),
    ] {
        sandbox.fails(line, 2, words);
    }
}

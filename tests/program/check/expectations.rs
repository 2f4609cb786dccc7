//! Expectations, seeds and shards.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{FOLLOWING, PASSING_LOOP, SHUTTLE};
use crate::sandbox::Sandbox;

/// The exit code of a day's check, and each expectation's result.
fn judged(scenario: &str, expectations: &str) -> (i32, Vec<Value>) {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", format!("{scenario}\n[[expect]]\n{expectations}"));
    let ended = sandbox.start("check world.toml --for 1d --bless").end();
    (ended.code, ended.json["worlds"][0]["expectations"].as_array().unwrap().clone())
}

#[test]
fn each_bound_holds_at_the_true_figure_and_fails_just_past_it() {
    let late =
        FOLLOWING.replace(r#"depart = "3m30s" }, "6m30s""#, r#"depart = "3m30s" }, "4m30s""#);
    // The last train of the day has nothing to meet.
    let change = r#"connection = { at = "Moor", from = "From Ash", to = "From Birch", within = "5m", at_least = "96%""#;
    for (scenario, met, missed) in [
        (FOLLOWING, "fleet = 4", "fleet = 3"),
        (FOLLOWING, r#"least_headway = "3m""#, r#"least_headway = "3m1s""#),
        (SHUTTLE, r#"least_headway = "10m""#, r#"least_headway = "10m1s""#),
        (&late, r#"greatest_delay = "2m""#, r#"greatest_delay = "1m""#),
        (
            &late,
            r#"greatest_delay = { at_most = "1m", line = "207" }"#,
            r#"greatest_delay = { at_most = "1m", at = "Cove" }"#,
        ),
        // One arrival in twelve is late.
        (
            &late,
            r#"punctuality = { at_least = "91.6%", within = "1m" }"#,
            r#"punctuality = { at_least = "91.7%", within = "1m" }"#,
        ),
        (
            PASSING_LOOP,
            &format!("{change}, change = \"2m\" }}"),
            &format!("{change}, change = \"2m5s\" }}"),
        ),
    ] {
        let (code, results) = judged(scenario, &format!("{met}\n[[expect]]\n{missed}"));
        assert!(
            code == 1 && results[0]["met"] == true && results[1]["met"] == false,
            "{results:?}"
        );
    }
}

#[test]
fn a_deadlock_is_named_and_its_lost_calls_are_not_punctual() {
    // With the shed there, one train would set back into it.
    let head_on = SHUTTLE
        .replace("Shed = \"shed\"", "")
        .replace("{ at = \"daily 23:00\", depot = \"Shed\" },", "")
        .replace("stock = \"tram\"", "stock = \"tram\"\non = [\"harbour_west\", \"harbour_east\"]")
        + r#"
        [lines.Back]
        stops = ["Market", "Harbour"]
        [trains.Other]
        stock = "tram"
        on = ["market_east", "market_west"]
        schedule = [{ at = "daily 06:00", line = "Back", every = "10m" }]
        "#;
    let (code, results) = judged(&head_on, "no_deadlock = true\npunctuality = \"50%\"");
    assert!(code == 1 && results[0]["text"].as_str().unwrap().contains("Other"), "{results:?}");
    assert!(results[1]["value"].as_f64().unwrap() < 1.0, "{results:?}");
    assert_eq!(judged(SHUTTLE, "no_deadlock = true\npunctuality = \"100%\"").0, 0);
}

#[test]
fn an_expectation_with_nothing_to_measure_is_missed() {
    let idle = FOLLOWING.replace("Four = ", "# ");
    let (code, results) = judged(&idle, r#"greatest_delay = { at_most = "1h", line = "411" }"#);
    assert!(code == 1 && results[0]["value"].is_null());
}

const TRIAL: &str = "seeds = 10\ndelays = { chance = \"30%\", longest = \"4m\", seed = 5 }";

#[test]
fn a_percentile_is_that_of_the_seeds_and_a_seed_can_be_run_alone() {
    let (_, results) = judged(FOLLOWING, &format!("{TRIAL}\ngreatest_delay = \"1h\""));
    let seeds = results[0]["seeds"].as_array().unwrap();
    let mut values: Vec<f64> = seeds.iter().map(|it| it["value"].as_f64().unwrap()).collect();
    let alone =
        format!("{FOLLOWING}[company]\n{}", TRIAL.lines().last().unwrap().replace("= 5", "= 8"));
    assert_eq!(judged(&alone, "greatest_delay = \"1h\"").1[0]["value"], values[3]);

    values.sort_by(f64::total_cmp);
    assert_eq!(results[0]["percentiles"]["p50"], values[4]);
    assert_eq!(results[0]["percentiles"]["p90"], values[8]);
    assert!(values[4] + 1.0 < values[9]);
    let bound = format!("greatest_delay = \"{}s\"", values[4].ceil());
    assert_eq!(judged(FOLLOWING, &format!("{TRIAL}\npercentile = 50\n{bound}")).0, 0);
    assert_eq!(judged(FOLLOWING, &format!("{TRIAL}\n{bound}")).0, 1);
}

#[test]
fn shards_together_do_each_ledger_and_each_seed_once() {
    let sandbox = Sandbox::new();
    let trials = format!(
        "[[expect]]\n{TRIAL}\nfleet = 4\n[[expect]]\n{TRIAL}\npercentile = 50\npunctuality = \"1%\""
    );
    sandbox.write("a.toml", format!("{FOLLOWING}{trials}"));
    sandbox.write("b.toml", SHUTTLE);
    sandbox.ok("check . --for 12h --bless");
    let work = |flags: &str| {
        let mut work = Vec::new();
        for world in sandbox.ok(&format!("check . {flags}"))["worlds"].as_array().unwrap() {
            work.extend(world["hash"].as_str().map(|hash| ("ledger".to_owned(), hash.to_owned())));
            for result in world["expectations"].as_array().unwrap() {
                let seeds = result["seeds"].as_array().unwrap().iter();
                work.extend(
                    seeds.map(|seed| {
                        (result["kind"].as_str().unwrap().to_owned(), seed.to_string())
                    }),
                );
            }
        }
        work.sort();
        work
    };
    let shards = ["1/3", "2/3", "3/3"].map(|shard| work(&format!("--shard {shard}")));
    let mut together = shards.concat();
    together.sort();
    assert_eq!((together.len(), &together), (22, &work("--threads 1")));
    for shard in shards {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        shard.into_iter().for_each(|(kind, _)| *counts.entry(kind).or_default() += 1);
        assert!((3..=4).contains(&counts["fleet"]));
        assert!(counts.get("punctuality").is_none_or(|&count| count == 10));
    }
    assert_eq!(sandbox.ok("check b.toml --shard 2/2")["passed"], 0);
    sandbox.fails("check . --shard 0/2", 2, "from 1 to N");
}

#[test]
fn expectations_are_in_no_hash_and_their_mistakes_have_lines() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    let with = |text: &str| sandbox.write("world.toml", format!("[[expect]]\n{text}\n{SHUTTLE}"));
    with("fleet = 1");
    sandbox.ok("check world.toml --strict");
    for (text, words) in [
        ("flet = 1", "world.toml:2: unknown key \"flet\"; the nearest is \"fleet\""),
        ("punctuality = 95", "world.toml:2: \"punctuality\" cannot be \"95\""),
        ("punctuality = \"101%\"", "at most 100%"),
        ("fleet = { at_most = 1, line = \"Shutle\" }", "the nearest is \"Shuttle\""),
        ("seeds = 5\nfleet = 1", "needs \"delays\""),
        ("seeds = 10001\nfleet = 1", "from 1 to 10000"),
        ("percentile = 90\nfleet = 1", "needs \"seeds\""),
        ("", "needs one of punctuality"),
    ] {
        with(text);
        sandbox.fails("check world.toml", 2, words);
    }
}

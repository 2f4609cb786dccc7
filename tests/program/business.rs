//! People who choose, money and goals, from the command line.

use serde_json::Value;

use crate::sandbox::{Sandbox, given};

fn example(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/examples/goals/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn each_goal_is_won_by_its_script_within_its_budget_and_lost_by_doing_nothing() {
    for shipped in scenario::GOALS {
        let sandbox = Sandbox::new();
        sandbox.write("goal.toml", example(shipped.file));
        sandbox.write("script.toml", example(&format!("solutions/{}", shipped.file)));
        let company = shipped.world().unwrap().design().company().clone();
        let run =
            format!("run goal.toml --for {}d1s --frame-ticks 360000", company.goal.unwrap().by_day);
        assert_eq!(sandbox.ok(&run)["goal"]["verdict"], "lost", "{}", shipped.file);

        let won = sandbox.ok(&format!("{run} --script script.toml --record won.ilr"));
        println!("{}: {} {} {}", shipped.file, won["goal"], won["targets"], won["money"]);
        assert_eq!(
            (&won["goal"]["verdict"], &won["rejected"]),
            (&"won".into(), &0.into()),
            "{won}"
        );
        assert!(company.capital.is_some() && won["money"]["balance"].as_f64() > Some(0.0), "{won}");
        assert_eq!(sandbox.ok("replay verify won.ilr")["goal"], won["goal"]);
    }
}

#[test]
fn the_new_town_cannot_be_reached_without_a_loan() {
    let sandbox = Sandbox::new();
    sandbox.write("goal.toml", example("new-town.toml"));
    let script = String::from_utf8(example("solutions/new-town.toml")).unwrap();
    sandbox.write("script.toml", script.replace("\nloan = ", "\nloan = 0 # "));
    let ended = sandbox.start("run goal.toml --for 1h --script script.toml").end();
    assert!(ended.said.contains("and the company has"), "{}", ended.said);
}

const EVERY_WORD: &str = "
[company]
start = 2031-02-27
passengers = true
capital = 1000
loan = 250.50
people = { come_back = false, elsewhere = 7, value_of_time = 9.5, change = '2m', crowding = '150%', road_speed = '50 mph' }
economy = { loan_limit = 300, interest = '7.5%', books = false }
[goal]
title = 'All'
brief = '''
Two
lines'''
by_day = 9
days = 2
punctuality = [{ at_least = '90%', line = 'Red', at = 'Park' }, { at_least = '80%', within = '1m' }]
greatest_delay = '5m'
calls = 1
fleet = 2
riders = 3
gave_up = '4%'
profit = 5
balance = 6
[nodes]
";

#[test]
fn every_setting_and_target_is_written_out_and_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", EVERY_WORD);
    sandbox.ok("convert world.toml -o again.toml");
    let [world, again] =
        ["world.toml", "again.toml"].map(|it| scenario::read_scenario(&sandbox.path(it)).unwrap());
    let company = world.design().company();
    assert_eq!(company, again.design().company());
    assert_eq!(
        (company.date(world.tick()).to_string().as_str(), company.first_weekday),
        ("2031-02-27", 3)
    );
    for (from, to, why) in [
        ("2031-02-27", "'2031-02-29'", "it is a date"),
        ("loan = 250.50", "loan = 301", "its loan is 301"),
        ("come_back", "choose", "needs \"choose = true\""),
        ("days = 2", "days = 10", "days in a row is 10"),
        ("riders = 3", "riders = { at_least = 3, line = 'a', at = 'b' }", "riders cannot be of"),
        ("calls =", "cals =", "calls"),
    ] {
        sandbox.write("wrong.toml", EVERY_WORD.replace(from, to));
        sandbox.fails("inspect wrong.toml", 2, why);
    }
}

fn caltrain(sandbox: &Sandbox, more: &str) -> Value {
    let day = sandbox.ok(&format!("run {more} --for 27h --frame-ticks 360000"));
    println!("{more}: {} {}", day["passengers"], day["demand"]);
    day["passengers"].clone()
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn published_caltrain_loses_few_who_set_out_and_its_riders_follow_its_fare_and_its_frequency() {
    let (sandbox, feed) = (Sandbox::new(), given("INTERLOCK_TEST_DATA").join("gtfs/caltrain.zip"));
    let import = |feed: &str, name: &str| {
        sandbox.ok(&format!("import gtfs {feed} --date 2017-07-18 --passengers 60000 -o {name}"))
    };
    let runs = import(feed.to_str().unwrap(), "plain.ilk")["runs"].as_u64().unwrap();
    let count = |day: &Value, key: &str| day[key].as_u64().unwrap();
    let plain = caltrain(&sandbox, "plain.ilk");
    assert!(
        count(&plain, "delivered") > 15_000
            && 10 * count(&plain, "gave_up") < count(&plain, "spawned")
    );

    sandbox.write("dear.toml", "[[command]]\nat = '00:00'\nfares = { boarding = 1000 }");
    let dear = caltrain(&sandbox, "plain.ilk --script dear.toml");
    assert!(20 * count(&dear, "delivered") < count(&plain, "delivered"));

    // Every trip is run again half an hour later.
    zip::ZipArchive::new(std::fs::File::open(feed).unwrap())
        .unwrap()
        .extract(sandbox.path("twice"))
        .unwrap();
    for name in ["twice/trips.txt", "twice/stop_times.txt"] {
        let (mut table, mut more) = (
            csv::Reader::from_path(sandbox.path(name)).unwrap(),
            csv::Writer::from_writer(Vec::new()),
        );
        let columns = table.headers().unwrap().clone();
        let later = |(column, value): (&str, &str)| match (
            column,
            value.split(':').collect::<Vec<_>>().as_slice(),
        ) {
            ("trip_id", _) => format!("{value} again"),
            (_, [hour, minute, second]) if column.ends_with("_time") => {
                let minutes =
                    60 * hour.parse::<u32>().unwrap() + minute.parse::<u32>().unwrap() + 30;
                format!("{}:{:02}:{second}", minutes / 60, minutes % 60)
            }
            _ => value.to_owned(),
        };
        more.write_record(&columns).unwrap();
        for row in table.records().map(Result::unwrap) {
            more.write_record(&row).unwrap();
            more.write_record(columns.iter().zip(&row).map(later)).unwrap();
        }
        sandbox.write(name, more.into_inner().unwrap());
    }
    assert!(import("twice", "twice.ilk")["runs"].as_u64().unwrap() >= 2 * runs);
    let twice = caltrain(&sandbox, "twice.ilk");
    assert!(count(&twice, "delivered") > count(&plain, "delivered") * 11 / 10);
}

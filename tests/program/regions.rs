//! `generate region`, and the automatic builder as a player on its map.

use serde_json::json;
use sim_deterministic::Account;

use crate::sandbox::Sandbox;

const FILES: [&str; 4] = ["world.ilk", "map.pmtiles", "population.pmtiles", "heights.pmtiles"];

/// A day of the region's own railway.
fn check_the_first_day(sandbox: &Sandbox) {
    let day = sandbox
        .ok("run land/world.ilk --for 1d --frame-ticks 6000 --calls calls.csv --save evening.ilk");
    assert_eq!(day["deadlocks"], json!([]));
    let [spawned, delivered, gave_up, travelling] =
        ["spawned", "delivered", "gave_up", "travelling"]
            .map(|key| day["passengers"][key].as_u64().unwrap());
    assert_eq!(spawned, delivered + gave_up + travelling);
    assert!(delivered > 1000 && 10 * delivered >= 9 * (delivered + gave_up), "{day}");

    let world = replay::open(&sandbox.path("evening.ilk"), &mut |_, _| {}).unwrap().world;
    let hours = world.query().hours(Account::Company);
    let rides = |hour: u32| hours.iter().find(|it| it.0 == hour).unwrap().1.boarded;
    let midday = (10..15).map(rides).max().unwrap();
    assert!([8, 17].iter().all(|&peak| 2 * rides(peak) > 3 * midday), "{hours:?}");

    let calls = sandbox.rows("calls.csv");
    assert!(calls.len() > 400, "{day}");
    for call in &calls {
        let [planned, left] = [7, 8].map(|column| call[column].parse::<f64>().unwrap());
        assert!(left - planned < 60.0, "{call:?}");
    }
}

fn check_wrong_layers_are_refused_by_name(sandbox: &Sandbox) {
    let host = "host land/world.ilk --listen 127.0.0.1:0 --for 1s --headless";
    let swapped = format!("{host} --population land/heights.pmtiles");
    sandbox.fails(&swapped, 2, "land/heights.pmtiles: it holds heights, not population");
    let swapped = format!("{host} --heights land/map.pmtiles");
    sandbox.fails(&swapped, 2, "land/map.pmtiles: it holds a vector map, not heights");
    sandbox.fails("join 127.0.0.1:9 --builder", 2, "--builder needs a --map");
    sandbox.fails(&format!("{host} --builder --center 10,10"), 2, "nothing to join");
}

fn check_the_builder_joins_a_game_and_then_every_town(sandbox: &Sandbox) {
    sandbox.write("empty.toml", "[nodes]\n");
    let mut host = sandbox.start(
        "host empty.toml --listen 127.0.0.1:0 --wait-for 2 --headless --console --save built.ilk",
    );
    let builder = sandbox.start(&format!(
        "join {} --builder --map land/map.pmtiles --population land/population.pmtiles \
         --heights land/heights.pmtiles",
        host.hear("listening on ")
    ));
    let tally = host.hear("<builder> Finished, with ");
    host.tell("stop");
    let [host, builder] = [host, builder].map(|peer| peer.ok());
    let words: Vec<&str> = tally.split(' ').collect();
    assert!(words[0] == words[2] && words[0].parse::<u32>().unwrap() >= 4, "{tally}");
    assert_eq!((&host["hash"], &host["desyncs"]), (&builder["hash"], &json!([])));
    assert!(host["commands"].as_u64() >= Some(3) && host["rejected"] == 0, "{host}");
    assert!(sandbox.ok("run built.ilk --for 7h --frame-ticks 6000")["calls"].as_u64() > Some(30));
}

fn check_only_an_untouched_region_is_replaced(sandbox: &Sandbox) {
    let again = "generate region --seed 3 --small -o land";
    let generated = sandbox.read("land/world.ilk");
    sandbox.ok(again);
    sandbox.ok("generate demo -o demo.ilk");
    for (file, why) in [("evening.ilk", "has been played"), ("demo.ilk", "not the world of")] {
        sandbox.write("land/world.ilk", sandbox.read(file));
        sandbox.fails(again, 2, why);
        assert!(sandbox.read("land/world.ilk") == sandbox.read(file));
    }
    sandbox.write("land/world.ilk", generated);
    sandbox.write("mine/map.pmtiles", "a map of my town");
    sandbox.fails("generate region -o mine", 2, "not part of a generated region");
}

/// One test, because a region is dear to generate.
#[test]
fn a_region_has_a_railway_that_runs_and_a_map_that_the_builder_can_play_on() {
    let sandbox = Sandbox::new();
    let region = sandbox.ok("generate region --seed 3 --small -o land");
    assert_eq!(region["towns"], 4);
    assert!(region["buildings"].as_u64() > Some(1000), "{region}");
    assert!(region["population"].as_u64() > Some(10_000), "{region}");
    assert_eq!(sandbox.ok("convert land/world.ilk -o copy.ilk")["hash"], region["hash"]);
    assert_eq!(std::fs::read_dir(sandbox.path("land")).unwrap().count(), FILES.len());
    assert!(FILES.iter().all(|name| sandbox.path("land").join(name).is_file()));

    check_the_first_day(&sandbox);
    check_wrong_layers_are_refused_by_name(&sandbox);
    check_only_an_untouched_region_is_replaced(&sandbox);
    check_the_builder_joins_a_game_and_then_every_town(&sandbox);
}

#[test]
fn a_folder_that_cannot_be_made_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "");
    sandbox.fails("generate region -o taken", 2, "cannot write \"taken\"");
}

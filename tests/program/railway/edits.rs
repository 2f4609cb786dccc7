//! Edits that would strand a train, if it could not recover.

use serde_json::json;

use super::Day;

const METRO: &str = include_str!("../../../examples/metro.toml");

#[test]
fn a_fleet_takes_up_a_new_headway_at_any_time_of_day() {
    for minute in [3, 11, 20, 26] {
        let script = format!(
            "[[command]]\nat = '09:{minute:02}'\n[command.spread]\ntrains = ['Red 1', 'Red 2', 'Red 3']
            headway = '5m'\nschedule = [{{ at = 'daily 06:00', line = 'Red' }}, {{ at = 'daily 23:00', depot = 'Depot' }}]"
        );
        let day = Day::with_script(METRO, &script);
        assert_eq!((&day.summary["stuck"], &day.summary["rejected"]), (&json!([]), &json!(0)));
        for train in ["Red 1", "Red 2", "Red 3"] {
            let late = |call: &&super::Call| {
                call.train == train && call.stop == "Park" && call.arrival > 22.0 * 3600.0
            };
            assert!(day.calls.iter().find(late).unwrap().lateness() < 1.0, "{minute} {train}");
        }
    }
}

#[test]
fn trains_that_meet_head_on_are_got_out_by_way_of_the_depot() {
    let scenario = include_str!("../../../examples/shuttle.toml")
        .replace("stock = \"tram\"", "stock = \"tram\"\non = ['harbour_west', 'harbour_east']")
        + "[lines.Home]\nstops = ['Market', 'Harbour']
        [runs.Last]\nline = 'Home'\ncalls = ['0s', '3m']
        [trains.Other]\nstock = 'tram'\non = ['market_east', 'market_west']
        schedule = [{ at = 'Mon 06:00', run = 'Last' }, { at = 'Mon 06:05', depot = 'Shed' }]";
    let day = Day::of(&scenario);
    assert!(day.call("Last", "Harbour").lateness() < 1800.0 && day.calls.len() > 150);
    assert_eq!(day.summary["stuck"], json!([]));
}

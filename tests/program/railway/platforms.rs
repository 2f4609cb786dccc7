//! Platforms, reversing, gradients and passing times, for a train that is alone.

use super::Day;
use crate::sandbox::Sandbox;

/// A 100 m train runs out and back between platforms of 300 m, with no time to spare.
const LINE: &str = "
[nodes]
a = '0 m'
b = '300 m'
c = '2 km'
d = '2.05 km'
e = '4 km'
f = '4.1 km'
g = '4.3 km'
[[track]]
nodes = ['a', 'b', 'c', 'd', 'e', 'f', 'g']
limit = '72 km/h'
[stations]
Elm.platforms.1 = ['a', 'b']
Oak.platforms.1 = { piece = ['e', 'g'] }
[stock]
Unit = { catalogue = 'regional', length = '100 m' }
[lines.Local]
stops = [{ at = 'Elm', leg = '1m', dwell = '0s' }, { at = 'Oak', leg = '1m', dwell = '0s' }]
[trains.Wren]
stock = 'Unit'
on = ['a', 'b']
schedule = [{ at = '06:00', line = 'Local', every = '1h' }]
";

fn with(changes: &[(&str, &str)]) -> String {
    changes.iter().fold(LINE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

fn time_to_oak(changes: &[(&str, &str)]) -> f64 {
    Day::of(&with(changes)).call("Local", "Oak").arrival - 6.0 * 3600.0
}

#[test]
fn reversing_takes_the_trains_own_time_whatever_the_dwell() {
    // The way back to Elm is a leg of its own here, so that Oak's call ends when the train leaves.
    let back = ("dwell = '0s' }]", "dwell = '0s' }, { at = 'Elm', leg = '1m' }]");
    let stand = |change| {
        let day = Day::of(&with(&[back, change]));
        day.call("Local", "Oak").departure - day.call("Local", "Oak").arrival
    };
    assert!((69.0..71.0).contains(&stand(("", ""))));
    assert!((239.0..241.0).contains(&stand(("'100 m' }", "'100 m', reversal = '4m' }"))));
    assert!(stand(("[nodes]", "[company]\nsignalling = 'ideal'\n[nodes]")) < 1.0);
}

#[test]
fn a_train_stops_at_the_mark_for_its_length() {
    let marks = |first: &str| {
        let marks = format!(
            "['e', 'g'], marks = [{{ up_to = '{first}', before_end = '160 m' }}, {{ up_to = '200 m', before_end = '60 m' }}]"
        );
        time_to_oak(&[]) - time_to_oak(&[("['e', 'g']", &marks)])
    };
    assert!((marks("100 m") - 8.0).abs() < 0.05 && (marks("99 m") - 3.0).abs() < 0.05);
}

#[test]
fn a_train_that_is_too_long_for_a_platform_is_named() {
    let problems = |platform: &str| {
        let sandbox = Sandbox::new();
        let scenario = with(&[("['e', 'g']", platform), ("'100 m' }", "'250 m' }")]);
        sandbox.write("world.toml", scenario);
        sandbox.prose("inspect world.toml")
    };
    assert!(problems("['f', 'g']").contains("Wren: is 50 m too long for platform 1 of Oak"));
    assert!(!problems("['e', 'g']").contains("too long"));
}

#[test]
fn a_ramp_that_is_shorter_than_the_train_does_not_stall_it() {
    let ramp = |gradient: &str| {
        let stock = format!("'300 m', gradient = '{gradient}', effort = [['0 km/h', '90 kN']] }}");
        let mut scenario =
            with(&[("'100 m' }", &stock), ("'72 km/h'", "'10 km/h'"), ("'0 m'", "'-10 m'")]);
        for x in ["2.05 km", "4 km", "4.1 km", "4.3 km"] {
            scenario =
                scenario.replace(&format!("'{x}'"), &format!("{{ x = '{x}', height = '4 m' }}"));
        }
        Day::of(&scenario).calls.iter().any(|call| call.stop == "Oak")
    };
    assert!(ramp("averaged") && !ramp("front"));
}

#[test]
fn a_passing_time_is_kept_and_the_rest_of_the_leg_is_run_in_what_is_left() {
    let passing = |time: &str| {
        let leg = format!("'Oak', leg = '5m', pass = {{ piece = ['c', 'd'], time = '{time}' }}");
        time_to_oak(&[("'Oak', leg = '1m'", &leg)])
    };
    assert!((299.0..=300.0).contains(&passing("2m30s")), "{}", passing("2m30s"));
    // From there it is 2,250 m at 20 m/s, with the time lost in speeding up and braking.
    assert!((240.0 + 112.0..240.0 + 140.0).contains(&passing("4m")), "{}", passing("4m"));
}

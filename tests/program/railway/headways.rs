//! The least headway under each signalling system, against sums done by hand.

use super::{Day, trunk};

/// The trunk with both trains flat out, some seconds apart.
fn following(company: &str, seconds: u32) -> String {
    let start = format!("06:{:02}:{:02}", seconds / 60, seconds % 60);
    trunk(company, [("Main", "06:00", "1m"), ("Branch", &start, "1m")])
}

/// How much longer the second train takes than the first.
fn loss(scenario: &str) -> f64 {
    let day = Day::of(scenario);
    day.call("Branch", "South").lateness() - day.call("Main", "East").lateness()
}

#[track_caller]
fn assert_headway(company: &str, [hindered, free]: [u32; 2]) {
    let losses = [hindered, free].map(|seconds| loss(&following(company, seconds)));
    assert!(losses[0] > 0.2 && losses[1].abs() < 0.02, "{company}: {losses:?}");
}

/// (1,000 approach + 1,000 block + 200 overlap + 200 train) / 30 + 12 + 6 + 3 = 101 s.
#[test]
fn lineside_signals_are_the_default_and_need_101_s() {
    assert_headway("", [95, 102]);
    assert_headway("signalling = 'lineside'", [99, 102]);
}

#[test]
fn every_figure_counts() {
    assert_headway("signalling = { sighting = '2s' }", [89, 92]);
    assert_headway("signalling = { route_setting = '26s' }", [119, 122]);
    assert_headway("signalling = { release = '13s' }", [109, 112]);
    assert_headway("signalling = { overlap = '500 m' }", [109, 112]);
}

/// (900 braking + 1,000 block + 200 train) / 30 = 70 s.
#[test]
fn ideal_signalling_needs_70_s() {
    assert_headway("signalling = 'ideal'", [67, 71]);
}

/// (900 braking + 1,000 block + 50 overlap + 200 train) / 30 + 3 + 3 + 2 = 80 s.
#[test]
fn cab_signalling_needs_80_s() {
    assert_headway("signalling = 'cab'", [76, 82]);
}

/// Points are still held whole, so the trains follow closely only between them.
#[test]
fn moving_block_lets_a_train_close_up_on_one_that_stands() {
    let hold = "[[command]]\nat = '06:04:30'\nhold = { train = 'Main', for = '10m' }";
    let gap = |system: &str| {
        let day = Day::with_script(&following(&format!("signalling = '{system}'"), 120), hold);
        day.call("Branch", "South").arrival - day.call("Main", "East").arrival
    };
    let gaps = ["on-sight", "moving-block", "cab", "lineside"].map(gap);
    assert!(
        gaps[0] > 0.0 && gaps[0] <= gaps[1] && gaps[1] < gaps[2] && gaps[2] < gaps[3],
        "{gaps:?}"
    );
}

#[test]
fn a_stretch_has_its_own_signalling() {
    let own = |system| format!("signalling = '{system}'\nsignals = 'one-way'");
    let cab = following("", 82).replace("signals = 'one-way'", &own("cab"));
    assert!(loss(&cab).abs() < 0.02);
    let trunk_only =
        following("signalling = 'cab'", 82).replacen("signals = 'one-way'", &own("lineside"), 1);
    assert!(loss(&trunk_only) > 5.0);
}

#[test]
fn cutting_pieces_in_two_changes_no_time() {
    for system in ["lineside", "cab", "moving-block", "on-sight"] {
        let whole = following(&format!("signalling = '{system}'"), 60);
        // The cut track has its signals named, since the new nodes get none.
        let signals: String = (0..6)
            .map(|km| format!("S{km} = {{ at = 'j{km}', side = 'front', kind = 'one-way' }}\n"))
            .collect();
        let cut = whole
            .replacen("signals = 'one-way'\n", "", 1)
            .replacen("\"j2\", \"j3\", \"j4\"", "'j2', 'a', 'b', 'j3', 'c', 'j4'", 1)
            .replace("[nodes]\n", "[nodes]\na = '2100 m'\nb = '2750 m'\nc = '3500 m'\n")
            + "[signals]\n"
            + &signals;
        let [whole, cut] = [whole, cut].map(|scenario| Day::of(&scenario));
        assert_eq!(whole.calls.len(), 4);
        for (whole, cut) in whole.calls.iter().zip(&cut.calls) {
            assert!((whole.arrival - cut.arrival).abs() < 0.025, "{system}: {whole:?} {cut:?}");
        }
    }
}

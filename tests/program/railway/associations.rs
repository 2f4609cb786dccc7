//! Connections, and units that join and split.

use super::Day;

/// Branches from Fen and Moss join before Cross, and part after Fork for Cape and Dale.
const NETWORK: &str = "
[nodes]
f0 = '0 m'
f1 = '300 m'
m0 = { x = '0 m', y = '40 m' }
m1 = { x = '300 m', y = '40 m' }
f2 = '2.5 km'
m2 = { x = '2.5 km', y = '40 m' }
join = '2.8 km'
x0 = '3 km'
x1 = '3.3 km'
k0 = '7 km'
k1 = '7.3 km'
part = '7.5 km'
c_in = '7.8 km'
d_in = { x = '7.8 km', y = '40 m' }
c0 = '10 km'
c1 = '10.3 km'
d0 = { x = '10 km', y = '40 m' }
d1 = { x = '10.3 km', y = '40 m' }
[[track]]
nodes = ['f0', 'f1', 'f2', 'join', 'x0', 'x1', 'k0', 'k1', 'part', 'c_in', 'c0', 'c1']
limit = '80 km/h'
sketch = true
[[track]]
nodes = ['m0', 'm1', 'm2', 'join']
limit = '80 km/h'
sketch = true
[[track]]
nodes = ['part', 'd_in', 'd0', 'd1']
limit = '80 km/h'
sketch = true
[signals]
F = { at = 'f2', towards = 'join', kind = 'one-way' }
M = { at = 'm2', towards = 'join', kind = 'one-way' }
X = { at = 'x1', towards = 'k0', kind = 'one-way' }
K = { at = 'k1', towards = 'part', kind = 'one-way' }
C = { at = 'c_in', towards = 'c0', kind = 'one-way' }
D = { at = 'd_in', towards = 'd0', kind = 'one-way' }
[stations]
Fen.platforms.1 = ['f0', 'f1']
Moss.platforms.1 = ['m0', 'm1']
Cross.platforms.1 = ['x0', 'x1']
Fork.platforms.1 = ['k0', 'k1']
Cape.platforms.1 = ['c0', 'c1']
Dale.platforms.1 = ['d0', 'd1']
[stock]
Unit = { catalogue = 'regional', length = '80 m' }
[lines]
A.stops = [{ at = 'Fen', leg = '1m' }, { at = 'Cross', leg = '3m' }, { at = 'Fork', leg = '4m' }, { at = 'Cape', leg = '3m' }]
B.stops = [{ at = 'Moss', leg = '1m' }, { at = 'Cross', leg = '3m' }, { at = 'Fork', leg = '4m' }, { at = 'Dale', leg = '3m' }]
[runs]
Front = { line = 'A', calls = ['0s', { arrive = '4m', depart = '10m' }, { arrive = '14m', depart = '15m' }, '19m'] }
Rear = { line = 'B', calls = ['3m', { arrive = '7m', depart = '10m' }, { arrive = '14m', depart = '18m' }, '22m'] }
[trains]
One = { stock = 'Unit', on = ['f0', 'f1'], in_service = '05:00', schedule = [{ at = 'Mon 06:00', run = 'Front' }] }
Two = { stock = 'Unit', on = ['m0', 'm1'], in_service = '05:00', schedule = [{ at = 'Mon 06:00', run = 'Rear' }] }
";

const COUPLING: &str = "[couplings]\nPortions = { run = ['Front', 'Rear'], joins = 'Cross', splits = 'Fork', wait = '5m' }";

fn hold_two(length: &str) -> String {
    format!("[[command]]\nat = '06:02'\nhold = {{ train = 'Two', for = '{length}' }}")
}

#[test]
fn units_join_run_as_one_and_split_on_time() {
    assert!(Day::of(NETWORK).call("Rear", "Cross").lateness() > 180.0);
    let day = Day::of(&format!("{NETWORK}{COUPLING}"));
    assert!(day.calls.len() == 8 && day.worst_lateness() < 1.0, "{:#?}", day.calls);
    assert_eq!(day.call("Front", "Cross").departure, day.call("Rear", "Cross").departure);
    assert_eq!(day.call("Front", "Fork").arrival, day.call("Rear", "Fork").arrival);
    assert!(day.calls.iter().all(|call| call.departure >= call.planned_departure));
}

#[test]
fn a_unit_waits_for_its_other_half_but_not_for_ever() {
    let scenario = format!("{NETWORK}{COUPLING}");
    let day = Day::with_script(&scenario, &hold_two("6m"));
    let front = day.call("Front", "Cross");
    assert!(front.departure > front.planned_departure + 30.0);
    assert_eq!(front.departure, day.call("Rear", "Cross").departure);

    let day = Day::with_script(&scenario, &hold_two("30m"));
    let front = day.call("Front", "Cross");
    assert_eq!((day.calls.len(), front.departure - front.planned_departure), (8, 300.0));
}

#[test]
fn a_connection_is_held_for_a_bounded_time() {
    let scenario = NETWORK
        .replace(
            "Moss.platforms.1 = ['m0', 'm1']",
            "Moss.platforms.1 = ['m0', 'm1']\nCross.platforms.2 = ['m1', 'm2']",
        )
        .replace(
            "'Cross', leg = '3m' }, { at = 'Fork', leg = '4m' }, { at = 'Cape'",
            "'Cross/1', leg = '3m' }, { at = 'Fork', leg = '4m' }, { at = 'Cape'",
        )
        .replace("{ at = 'Cross', leg", "{ at = 'Cross/2', leg")
        + "[transfers]\nHeld = { from = { at = 'Cross', run = 'Rear' }, to = { at = 'Cross', run = 'Front' }, change = '2m', wait = '4m' }";
    let held = |length| {
        let day = Day::with_script(&scenario, &hold_two(length));
        let front = day.call("Front", "Cross");
        [
            front.departure - front.planned_departure,
            front.departure - day.call("Rear", "Cross").arrival,
        ]
    };
    assert_eq!(held("1s")[0], 0.0);
    let [late, change] = held("6m");
    assert!(late > 0.0 && (119.0..122.0).contains(&change), "{late} {change}");
    assert_eq!(held("30m")[0], 240.0);
}

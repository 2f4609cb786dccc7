//! How trains behave, on small scenarios and judged by their tables of calls.

mod associations;
mod dispatching;
mod edits;
mod feeds;
mod headways;
mod platforms;
mod rescue;
mod runs;
mod service;

use serde_json::Value;

use crate::sandbox::Sandbox;

#[derive(Clone, Debug, PartialEq)]
struct Call {
    trip: String,
    stop: String,
    train: String,
    planned_arrival: f64,
    arrival: f64,
    planned_departure: f64,
    departure: f64,
}

impl Call {
    fn lateness(&self) -> f64 {
        self.arrival - self.planned_arrival
    }
}

pub(crate) struct Day {
    pub(crate) summary: Value,
    calls: Vec<Call>,
}

impl Day {
    /// Runs `world` in a sandbox, with any more words for `run`.
    fn in_sandbox(sandbox: &Sandbox, world: &str) -> Self {
        let line = format!("run {world} --for 1d --frame-ticks 6000 --calls calls.csv");
        Self::recorded(sandbox, sandbox.ok(&line))
    }

    /// What a program that wrote `calls.csv` did.
    pub(crate) fn recorded(sandbox: &Sandbox, summary: Value) -> Self {
        let call = |row: &csv::StringRecord| {
            let [planned_arrival, arrival, planned_departure, departure] =
                [5, 6, 7, 8].map(|column| row[column].parse().unwrap());
            let [trip, stop] = [1, 2].map(|column| row[column].to_owned());
            let train = row[4].rsplit_once(" #").unwrap().0.to_owned();
            Call { trip, stop, train, planned_arrival, arrival, planned_departure, departure }
        };
        Self { summary, calls: sandbox.rows("calls.csv").iter().map(call).collect() }
    }

    fn with_script(scenario: &str, script: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("world.toml", scenario);
        sandbox.write("script.toml", script);
        Self::in_sandbox(&sandbox, "world.toml --paranoid --script script.toml")
    }

    fn of(scenario: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("world.toml", scenario);
        Self::in_sandbox(&sandbox, "world.toml --paranoid")
    }

    /// The first call of a trip at a stop.
    #[track_caller]
    fn call(&self, trip: &str, stop: &str) -> &Call {
        let call = self.calls.iter().find(|call| call.trip == trip && call.stop == stop);
        call.unwrap_or_else(|| panic!("{trip} is not at {stop} in {:#?}", self.calls))
    }

    /// The calls that were due to end from one hour of the day until another.
    fn between(&self, from: f64, to: f64) -> impl Iterator<Item = &Call> {
        self.calls
            .iter()
            .filter(move |it| (from * 3600.0..to * 3600.0).contains(&it.planned_departure))
    }

    pub(crate) fn calls_at(&self, stop: &str, from: f64, to: f64) -> usize {
        self.between(from, to).filter(|call| call.stop == stop).count()
    }

    /// The greatest lateness from one hour until another, in which there must be a call.
    #[track_caller]
    pub(crate) fn worst_between(&self, from: f64, to: f64) -> f64 {
        self.between(from, to).map(Call::lateness).max_by(f64::total_cmp).expect("a call")
    }

    #[track_caller]
    pub(crate) fn assert_on_time(&self, from: f64, to: f64) {
        let worst = self.worst_between(from, to);
        assert!(worst < 30.0, "{:?}", self.between(from, to).find(|it| it.lateness() == worst));
        assert_eq!(
            (&self.summary["stuck"], &self.summary["rejected"]),
            (&serde_json::json!([]), &0.into())
        );
    }

    fn worst_lateness(&self) -> f64 {
        self.calls.iter().map(Call::lateness).fold(f64::MIN, f64::max)
    }
}

/// A script, from the time and the words of each command.
fn script(commands: &[(&str, &str)]) -> String {
    commands.iter().map(|(at, words)| format!("[[command]]\nat = '{at}'\n{words}\n")).collect()
}

/// Two one-way branches, from West and North, join at `j0`. They share 6 km with a signal each
/// kilometre, and part at `j6` for East and South. Trains run at 30 m/s, are 200 m long and brake
/// in 900 m. `runs` has each run's line, start and time to its second call.
pub(crate) fn trunk(company: &str, runs: [(&str, &str, &str); 2]) -> String {
    let mut text = format!("[company]\n{company}\n[nodes]\n");
    text.extend((0..=6).map(|km| format!("j{km} = '{km} km'\n")));
    let mut tracks = vec![(0..=6).map(|km| format!("j{km}")).collect::<Vec<_>>()];
    let (before, after) = ([-4300, -4000, -3000, -2000, -1000], [7000, 8000, 9000, 10_000, 10_300]);
    for (name, y, places) in [("w", 0, before), ("n", 6, before), ("e", 0, after), ("s", -6, after)]
    {
        let mut nodes: Vec<_> = (0..5).map(|index| format!("{name}{index}")).collect();
        text.extend(
            nodes
                .iter()
                .zip(places)
                .map(|(id, x)| format!("{id} = {{ x = '{x} m', y = '{y} m' }}\n")),
        );
        if places == before {
            nodes.push("j0".into())
        } else {
            nodes.insert(0, "j6".into())
        }
        tracks.push(nodes);
    }
    text.extend(tracks.iter().map(|nodes| {
        format!("[[track]]\nnodes = {nodes:?}\nlimit = '108 km/h'\nsignals = 'one-way'\n")
    }));
    text += "[stations]
        West.platforms.1 = ['w0', 'w1']
        North.platforms.1 = ['n0', 'n1']
        East.platforms.1 = ['e3', 'e4']
        South.platforms.1 = ['s3', 's4']
        [stock]
        Unit = { catalogue = 'regional', length = '200 m', braking = '0.5 m/s2' }
        [lines]
        Main = { stops = [{ at = 'West', leg = '1m' }, { at = 'East', leg = '9m' }] }
        Branch = { stops = [{ at = 'North', leg = '1m' }, { at = 'South', leg = '9m' }] }
";
    for ((line, start, time), from) in runs.into_iter().zip(["w", "n"]) {
        text += &format!(
            "[runs.{line}]\nline = '{line}'\ncalls = ['0s', '{time}']
            [trains.{line}]\nstock = 'Unit'\non = ['{from}0', '{from}1']\nin_service = '05:00'
            schedule = [{{ at = 'Mon {start}', run = '{line}' }}]\n"
        );
    }
    text
}

//! The analysis against the simulation, on the examples with their trains put about at random.

use std::path::Path;

use sim_deterministic::design::{Company, Dispatching, Object, Station, Stock, System, Train};
use sim_deterministic::units::{Permille, Seconds, Tick, Ticks, WEEK};
use sim_deterministic::{Author, Command, Event, MadeCall, Wait, World};

use crate::{ConflictKind, Corridor, PathRequest, conflicts, find_path, run_to};

const EXAMPLES: [&str; 3] = ["junction", "metro", "passing-loop"];
const END: Tick = Tick(9 * 360_000);

fn example(name: &str) -> World {
    scenario::read_scenario(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/{name}.toml")),
    )
    .unwrap()
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("INTERLOCK_SEEDS").map_or(1, |it| it.parse().unwrap())
}

/// An example with any signalling, dispatched or not, and a few of its trains each at other times.
fn shuffled(seed: u64, examples: &[World]) -> World {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut world = examples[dice.usize(..examples.len())].clone();
    let company = Company::with(System::ALL[dice.usize(..5)]);
    let dispatching =
        Dispatching { order_wait: Seconds(120 * dice.u32(..2)), ..company.dispatching };
    let mut trains: Vec<_> =
        world.design().iter::<Train>().map(|(key, it)| (key, it.clone())).collect();
    dice.shuffle(&mut trains);
    let gone = trains.split_off(dice.usize(2..5).min(trains.len()));
    for (_, train) in &mut trains {
        let later = dice.u32(..900);
        train.in_service += Seconds(later).ticks();
        train
            .schedule
            .iter_mut()
            .for_each(|slot| slot.start = Seconds((slot.start.0 + later) % WEEK.0));
        train.schedule.sort_by_key(|slot| slot.start);
    }
    let replace = trains.into_iter().map(|(key, train)| Object::Train(key, train)).collect();
    let edit = Command::Edit {
        build: Vec::new(),
        replace,
        remove: gone.into_iter().map(|it| it.0.into()).collect(),
    };
    for command in [Command::SetCompany(Company { dispatching, ..company }), edit] {
        world.apply(Author::SCENARIO, &command).unwrap();
    }
    // Some are taken up in the middle of their morning.
    run_to(&mut world, Tick(dice.i64(0..4) / 3 * dice.i64(6 * 360_000..7 * 360_000)));
    world
}

fn simulated(world: &World, end: Tick) -> (Vec<Wait>, Vec<MadeCall>) {
    let mut world = world.clone();
    world.report_waits();
    let events = run_to(&mut world, end);
    let waits = events
        .0
        .iter()
        .filter_map(|it| if let Event::Wait(wait) = it { Some(**wait) } else { None });
    (waits.collect(), events.calls().cloned().collect())
}

#[test]
fn no_train_is_held_without_a_conflict_and_the_first_that_is_held_is_in_one() {
    let examples = EXAMPLES.map(example);
    let (mut clear, mut by_overlap, mut by_dispatching) = (0, 0, 0);
    for seed in seeds(150) {
        let world = shuffled(seed, &examples);
        let found = conflicts(&world, [world.tick(), END], &mut |_, _| {}).unwrap().conflicts;
        let Some(wait) = simulated(&world, END).0.first().copied() else {
            clear += usize::from(found.is_empty());
            continue;
        };
        let is_between = |it: &&crate::Conflict| {
            it.trains.contains(&wait.train) && it.trains.contains(&wait.blocker)
        };
        let conflict =
            found.iter().filter(is_between).min_by_key(|it| it.times[0].since(wait.tick).0.abs());
        match conflict.unwrap_or_else(|| panic!("seed {seed}: {wait:?}")).kind {
            ConflictKind::Dispatching => by_dispatching += 1,
            _ => by_overlap += 1,
        }
    }
    println!("{clear} clear, {by_overlap} held by an overlap, {by_dispatching} by dispatching");
    assert!(clear >= 15 && by_overlap >= 30 && by_dispatching * 4 <= by_overlap);
}

/// Here nothing but a blocked piece can hold a train, and it has no other to take.
#[test]
fn on_one_way_track_in_fixed_block_the_first_overlap_begins_at_the_very_beat_of_the_first_wait() {
    let (mut held, examples) = (0, [example("metro")]);
    for seed in seeds(120) {
        let mut world = shuffled(seed, &examples);
        let company = world.design().company().clone();
        if company.signalling.system.is_permissive()
            || company.dispatching.order_wait.0 > 0
            || world.tick() > Tick(0)
        {
            continue;
        }
        let lines: Vec<_> = world
            .design()
            .iter::<sim_deterministic::design::Line>()
            .map(|(key, it)| (key, it.clone()))
            .collect();
        for (key, mut line) in lines {
            for stop in &mut line.stops {
                if let sim_deterministic::design::StopAt::Platforms(platforms) = &mut stop.at {
                    platforms.truncate(1);
                }
            }
            world
                .apply(Author::SCENARIO, &Command::Replace(vec![Object::Line(key, line)]))
                .unwrap();
        }
        let first =
            conflicts(&world, [Tick(0), END], &mut |_, _| {}).unwrap().conflicts.into_iter().next();
        let wait = simulated(&world, END).0.first().map(|it| it.tick);
        assert_eq!(first.as_ref().map(|it| it.times[0]), wait, "seed {seed}");
        held += usize::from(first.is_some_and(|it| it.kind != ConflictKind::Dispatching));
    }
    assert!(held >= 8, "{held}");
}

#[test]
fn a_path_that_is_found_keeps_its_times_and_moves_no_other_call() {
    let (examples, mut found) = (EXAMPLES.map(example), 0);
    for seed in seeds(40) {
        let (world, mut dice) = (shuffled(seed, &examples), fastrand::Rng::with_seed(seed));
        let calls = simulated(&world, END + Ticks(720_000)).1;
        let Some(first) =
            calls.iter().position(|it| it.index == 0 && it.departure > Tick(7 * 360_000))
        else {
            continue;
        };
        let own = calls[first..]
            .iter()
            .filter(|it| (it.train, it.start) == (calls[first].train, calls[first].start));
        let stations = own
            .take(dice.usize(2..5))
            .map(|it| world.design().get(it.platform.unwrap()).unwrap().station);
        let (key, stock) = world.design().iter::<Stock>().next().unwrap();
        let after = Tick(7 * 360_000 + 100 * dice.i64(0..3600));
        let request = PathRequest {
            name: "Extra".into(),
            stock: (key, stock.clone()),
            stops: stations.map(|it| [it].into()).collect(),
            departure: [after, after + Ticks(180_000)],
            dwell: Seconds(30),
            margin: Permille(0),
        };
        let Some(path) = find_path(&world, &request).unwrap() else { continue };
        let mut more = world.clone();
        more.apply(Author::SCENARIO, &path.command).unwrap();
        let is_new = |call: &MadeCall| world.design().get(call.train).is_none();
        let (own, others): (Vec<_>, Vec<_>) =
            simulated(&more, END + Ticks(720_000)).1.into_iter().partition(is_new);
        assert_eq!(others, calls, "seed {seed}");
        let planned: Vec<Tick> = path.calls.iter().map(|it| it.times[1]).collect();
        assert_eq!(own.iter().map(|it| it.departure).collect::<Vec<_>>(), planned, "seed {seed}");
        assert!((request.departure[0]..=request.departure[1]).contains(&planned[0]));
        found += 1;
    }
    assert!(found >= 25, "{found}");
}

#[test]
fn trains_cross_on_a_diagram_only_where_the_track_is_not_single() {
    let world = example("passing-loop");
    let traces = crate::traces_as_run(world.clone(), [Tick(7 * 360_000), END]);
    let stations = world.design().iter::<Station>().map(|it| it.0).collect();
    let plot = Corridor::through(&traces, &stations, &world).unwrap().plot(&traces);
    let at = |points: &[(Tick, f64)], tick: Tick| {
        let [(from, a), (to, b)] =
            *points.array_windows().find(|[from, to]| from.0 <= tick && tick < to.0)?;
        Some(a + (b - a) * tick.since(from).0 as f64 / to.since(from).0 as f64)
    };
    let mut meets = Vec::new();
    for (one, other) in
        plot.trajectories.iter().flat_map(|one| plot.trajectories.iter().map(move |it| (one, it)))
    {
        let gap = |tick: Tick| Some(at(&one.points, tick)? - at(&other.points, tick)?);
        let passes = |&&(tick, _): &&(Tick, f64)| {
            gap(tick).zip(gap(tick + Ticks(500))).is_some_and(|(a, b)| a < 0.0 && b >= 0.0)
        };
        meets.extend(one.points.iter().filter(passes).map(|it| it.1));
    }
    assert!(meets.len() >= 2 && plot.single_track.len() >= 2, "{meets:?} {:?}", plot.single_track);
    for place in meets {
        assert!(plot.single_track.iter().all(|it| !(it[0]..it[1]).contains(&place)), "{place}");
    }
}

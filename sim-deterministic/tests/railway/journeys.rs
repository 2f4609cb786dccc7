//! Planned journeys against a search that tries every train from every call to every later one.

use fastrand::Rng;
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

const CHANGE: i64 = 60;
const DAY: i64 = 86_400;

/// A call as station, arrival and departure. A waypoint has no station.
type Timed = (Option<Key<Station>>, i64, i64);

struct Network {
    layout: Layout,
    stations: Vec<Key<Station>>,
    platforms: Vec<Key<Platform>>,
    depot: Key<Depot>,
    random: Rng,
}

impl Network {
    /// Stations in a row, some a walk apart. Track does not matter to a timetable.
    fn random(seed: u64) -> Self {
        let (mut layout, mut random) = (Layout::default(), Rng::with_seed(seed));
        let (nodes, pieces) =
            layout.straight(&[0, 1, 2, 3, 4, 5, 6, 7, 8].map(|it| 300.0 * f64::from(it)));
        let (mut stations, mut platforms, mut east) = (Vec::new(), Vec::new(), 0.0);
        for piece in pieces {
            east += [250.0, 900.0, 2000.0][random.usize(..3)];
            let station = layout.add(Station::new("S", at(east, 0.0)));
            platforms.push(layout.add(Platform::new("1", station, piece)));
            stations.push(station);
        }
        layout.add(Walk { stations: [stations[3], stations[4]] });
        let depot = layout.depot(nodes[0]);
        let mut network = Self { layout, stations, platforms, depot, random };
        (0..4).for_each(|_| network.add_line());
        network
    }

    fn stops(&mut self, count: usize) -> Vec<Stop> {
        let one = |_| {
            let platform = self.platforms[self.random.usize(..self.platforms.len())];
            let piece = self.layout.world.design().get(platform).unwrap().piece();
            let call = stop(&[platform], self.random.u32(30..400), self.random.u32(0..60));
            if self.random.u8(..8) == 0 {
                Stop { at: StopAt::Waypoint(piece), ..call }
            } else {
                call
            }
        };
        (0..count).map(one).collect()
    }

    /// Runs that overtake each other and rounds of the line, on both sides of the week's end.
    fn schedule(&mut self, line: Key<Line>) -> Vec<ScheduleSlot> {
        let record = self.layout.world.design().get(line).unwrap().clone();
        let mut time = WEEK.0 - self.random.u32(0..9000);
        let mut slots = Vec::new();
        for _ in 0..self.random.u8(1..5) {
            let mut late = 0;
            let call = |_| {
                let arrival = late + self.random.u32(0..700);
                late = arrival + self.random.u32(0..90);
                Call::new(Seconds(arrival), Seconds(late))
            };
            let run = Run {
                name: "R".into(),
                number: None,
                line,
                calls: record.stops.iter().map(call).collect(),
            };
            let work = match self.random.u8(..4) {
                0 => Work::Line(line, None),
                1 => Work::Line(line, Some(Seconds(record.cycle().0 + self.random.u32(0..900)))),
                _ => Work::Run(self.layout.add(run)),
            };
            slots.push(slot(time % WEEK.0, work));
            time += self.random.u32(1..6000);
        }
        slots.push(slot(time % WEEK.0, Work::Depot(self.depot)));
        slots.sort_by_key(|slot| slot.start);
        slots
    }

    fn add_line(&mut self) {
        let count = self.random.usize(2..6);
        let stops = self.stops(count);
        let line = self.layout.line(stops);
        for _ in 0..self.random.u8(1..4) {
            let schedule = self.schedule(line);
            self.layout.train_of(plain_stock(), Delivery::Depot(self.depot), &schedule);
        }
    }

    fn edit(&mut self) {
        let design = self.layout.world.design().clone();
        let (line, record) = self.random.choice(design.iter::<Line>().collect::<Vec<_>>()).unwrap();
        let (train, _) = self.random.choice(design.iter::<Train>().collect::<Vec<_>>()).unwrap();
        let command = match self.random.u8(..4) {
            0 => {
                let stops = self.stops(record.stops.len());
                Command::Replace(vec![Line { stops, ..record.clone() }.keyed(line)])
            }
            1 => Command::SetSchedule(train, self.schedule(line)),
            2 => Command::Remove(vec![train.into()]),
            _ => {
                let moved = Station::new("S", at(self.random.f64() * 3000.0, 200.0));
                Command::Replace(vec![moved.keyed(self.stations[self.random.usize(..3)])])
            }
        };
        self.layout.edit(command).unwrap();
    }
}

/// Each stretch for which a train stays in service, in the first three weeks.
fn workings(design: &Design) -> Vec<Vec<Timed>> {
    let mut all = Vec::new();
    for ((_, train), week) in design.iter::<Train>().flat_map(|it| [0, 1, 2].map(|week| (it, week)))
    {
        let start_of = |place: usize| {
            let weeks = week + (place / train.schedule.len()) as i64;
            weeks * 7 * DAY + i64::from(train.schedule[place % train.schedule.len()].start.0)
        };
        for (place, slot) in train.schedule.iter().enumerate() {
            let (start, mut calls) = (start_of(place), Vec::new());
            match slot.work {
                Work::Depot(_) => {}
                Work::Run(run) => {
                    let run = design.get(run).unwrap();
                    for (stop, call) in design.get(run.line).unwrap().stops.iter().zip(&run.calls) {
                        let [arrival, departure] =
                            [call.arrival, call.departure].map(|it| start + i64::from(it.0));
                        calls.push((design.station_of(stop), arrival, departure));
                    }
                }
                Work::Line(line, interval) => {
                    let line = design.get(line).unwrap();
                    let interval = interval.unwrap_or(line.cycle()).0;
                    let mut left = start;
                    for round in (start..start_of(place + 1)).step_by(interval as usize) {
                        // A train with too little time for a round is late for the next.
                        if interval < line.cycle().0 {
                            return Vec::new();
                        }
                        for (index, stop) in line.stops.iter().enumerate() {
                            let arrival = left + i64::from(stop.leg.0);
                            left =
                                if index == 0 { round } else { arrival + i64::from(stop.dwell.0) };
                            calls.push((design.station_of(stop), arrival, left));
                        }
                    }
                }
            }
            all.push(calls);
        }
    }
    all
}

fn walk(design: &Design, ends: [Key<Station>; 2]) -> Option<i64> {
    let mut links = design.walk_links().into_iter();
    let link = links.find(|link| link.stations == ends || link.stations == [ends[1], ends[0]])?;
    Some(CHANGE + i64::from(link.distance.0) / 1250)
}

/// The earliest arrival at each station, with the fewest rides that give it.
fn brute_force(
    network: &Network,
    workings: &[Vec<Timed>],
    from: usize,
    time: i64,
) -> Vec<Option<(i64, usize)>> {
    let (design, stations) = (network.layout.world.design(), &network.stations);
    let place = |station| stations.iter().position(|&it| Some(it) == station);
    let walks: Vec<Vec<_>> = (stations.iter())
        .map(|&one| stations.iter().map(|&other| walk(design, [one, other])).collect())
        .collect();
    let (mut best, mut ready) = (vec![None; stations.len()], vec![i64::MAX; stations.len()]);
    let mut alighted = vec![(from, time)];
    for rides in 0..=limits::RIDES {
        for (here, time) in alighted.drain(..) {
            for there in 0..stations.len() {
                let Some(walk) = walks[here][there].or((here == there).then_some(0)) else {
                    continue;
                };
                best[there] = best[there].into_iter().chain([(time + walk, rides)]).min();
                ready[there] =
                    ready[there].min(time + if rides > 0 { walk.max(CHANGE) } else { walk });
            }
        }
        for calls in workings {
            let boards = |&(station, _, leaves): &Timed| {
                place(station).is_some_and(|it| ready[it] <= leaves)
            };
            let later = calls.iter().skip_while(|call| !boards(call)).skip(1);
            let in_time = later.filter(|call| call.1 < time + DAY);
            alighted.extend(
                in_time.filter_map(|&(station, arrives, _)| Some((place(station)?, arrives))),
            );
        }
    }
    best
}

#[test]
fn journeys_arrive_as_early_and_with_as_few_rides_as_a_brute_force_search_finds() {
    let (mut changing, mut walking, mut impossible) = (0, 0, 0);
    for seed in 0..60 {
        let mut network = Network::random(seed);
        for _ in 0..4 {
            let workings = workings(network.layout.world.design());
            for _ in 0..if workings.is_empty() { 0 } else { 6 } {
                let (from, time) =
                    (network.random.usize(..8), 14 * DAY + network.random.i64(-9000..9000));
                for (to, expected) in
                    brute_force(&network, &workings, from, time).into_iter().enumerate()
                {
                    let ends = [network.stations[from], network.stations[to]];
                    let journey = network.layout.world.query().journey(ends, Seconds(time as u32));
                    let found =
                        journey.as_ref().map(|it| (i64::from(it.arrival.0), it.rides.len()));
                    assert_eq!(found, expected, "seed {seed}, from {from} to {to} at {time}");
                    impossible += usize::from(journey.is_none());
                    for pair in journey.iter().flat_map(|it| it.rides.windows(2)) {
                        let gap = i64::from(pair[1].departure.0) - i64::from(pair[0].arrival.0);
                        let walk = walk(network.layout.world.design(), [pair[0].to, pair[1].from]);
                        assert!(
                            gap >= walk.unwrap_or(CHANGE)
                                && walk.is_some() != (pair[0].to == pair[1].from)
                        );
                        (changing, walking) = (changing + 1, walking + usize::from(walk.is_some()));
                    }
                }
            }
            network.edit();
        }
    }
    assert!(
        changing > 500 && walking > 200 && impossible > 200,
        "{changing} {walking} {impossible}"
    );
}

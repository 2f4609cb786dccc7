//! Following `block_id`: the trips of a block are worked by one train, wherever one train can.

use std::collections::BTreeMap;

use super::{Links, Timer, Yards};
use crate::Time;
use crate::feed::{Dropped, Timetable, Trip};
use crate::journey::Journey;
use crate::network::Network;

/// A train whose next trip starts at the same place within this time waits at the platform.
const LONGEST_LAYOVER: u32 = 240;
/// The least time between two journeys of a block. A train that turns as quickly is a little late.
const SHORTEST_TURN: Time = 20;

/// The journeys, and those of each block in order. A trip with no block is a block of its own.
pub(super) fn journeys(
    timetable: &Timetable,
    network: &Network,
    timers: &[Timer],
    links: &Links,
) -> (Vec<Journey>, Vec<Vec<usize>>) {
    let mut blocks: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, trip) in timetable.trips.iter().enumerate() {
        let block =
            trip.block.as_ref().map(|block| (trip.day, timetable.routes[trip.route].mode, block));
        blocks.entry(block.ok_or(index)).or_default().push(index);
    }
    let runs_through = |&before: &usize, &after: &usize| {
        let (earlier, later) = (&timetable.trips[before].calls, &timetable.trips[after].calls);
        let end = earlier[earlier.len() - 1].arrival;
        network.pattern(before).places.last() == network.pattern(after).places.first()
            && ((end..=end + LONGEST_LAYOVER).contains(&later[0].departure)
                || links.get(&[before, after]) == Some(&true))
            && earlier[0].arrival < later[0].arrival
    };
    let mut journeys = Vec::new();
    let of_block = |mut trips: Vec<usize>| {
        trips.sort_by_key(|&trip| timetable.trips[trip].calls[0].departure);
        let (first, timer) = (journeys.len(), &timers[timetable.trips[trips[0]].route]);
        journeys.extend(
            trips
                .chunk_by(runs_through)
                .map(|trips| Journey::of(trips.to_vec(), timer, timetable, network)),
        );
        (first..journeys.len()).collect()
    };
    let blocks = blocks.into_values().map(of_block).collect();
    (journeys, blocks)
}

/// Turns: journeys that one train works in a row. A block is split where no train could follow it.
pub(super) fn turns(
    blocks: Vec<Vec<usize>>,
    journeys: &[Journey],
    timetable: &Timetable,
    yards: &mut Yards,
    dropped: &mut Vec<Dropped>,
) -> Vec<Vec<usize>> {
    let mut can_follow = |&before: &usize, &after: &usize| {
        let (before, after) = (&journeys[before], &journeys[after]);
        let (from, to) = (yards.ends(before).1, yards.ends(after).0);
        let time = after.first().departure - before.last().departure;
        if yards
            .empty_move(before.class, from, to)
            .is_some_and(|empty| empty.seconds + SHORTEST_TURN <= time)
        {
            return true;
        }
        let [last, Trip { id, block, day, .. }] =
            [before.trips[before.trips.len() - 1], after.trips[0]]
                .map(|trip| &timetable.trips[trip]);
        dropped.push(Dropped {
            what: format!(
                "the link from trip {:?} to trip {id:?} in block {:?} on day {}",
                last.id,
                block.as_deref().unwrap_or(""),
                day + 1
            ),
            why: "one train cannot get from the one to the other in time, so two work them"
                .to_owned(),
        });
        false
    };
    let mut turns = Vec::new();
    for block in blocks {
        turns.extend(block.chunk_by(&mut can_follow).map(<[usize]>::to_vec));
    }
    turns
}

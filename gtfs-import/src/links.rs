//! Trips that `transfers.txt` gives to one train.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::feed::{Dropped, Timetable, TransferKind};

/// For two runs that one train works in a row, by trip id and day, whether people may stay aboard.
pub(crate) type TripLinks = BTreeMap<[(String, i8); 2], bool>;

impl Timetable {
    /// The runs of a trip.
    pub(crate) fn runs_of(&self, id: &str) -> Range<usize> {
        self.trips.partition_point(|trip| *trip.id < *id)
            ..self.trips.partition_point(|trip| *trip.id <= *id)
    }
}

/// Finds the links, and puts the runs of each in one block.
pub(crate) fn link(timetable: &mut Timetable) -> TripLinks {
    let mut links = BTreeMap::new();
    for transfer in &timetable.transfers {
        let TransferKind::SameTrain { stays_aboard } = transfer.kind else { continue };
        let [before, after] = transfer
            .ends
            .each_ref()
            .map(|end| timetable.runs_of(end.trip.as_deref().unwrap_or_default()));
        for one in before {
            let (trips, end) =
                (&timetable.trips, timetable.trips[one].calls.last().map(|call| call.arrival));
            let next = after.start
                + trips[after.clone()].partition_point(|it| {
                    (it.day, Some(it.calls[0].departure)) < (trips[one].day, end)
                });
            if next < after.end && next != one && trips[next].day == trips[one].day {
                links.insert([one, next], stays_aboard);
            }
        }
    }
    let mut in_order: Vec<[usize; 2]> = links.keys().copied().collect();
    in_order.sort_by_key(|&[one, _]| timetable.trips[one].calls[0].departure);
    for [one, other] in in_order {
        let [before, after] = [one, other].map(|it| &timetable.trips[it]);
        if before.block.is_some() && after.block.is_some() && before.block != after.block {
            timetable.dropped.push(Dropped {
                fault: None,
                what: format!(
                    "the link from trip {:?} to trip {:?} on day {}",
                    before.id,
                    after.id,
                    before.day + 1
                ),
                why: "each is in the block of another train, so two work them".to_owned(),
            });
            continue;
        }
        let block = before
            .block
            .clone()
            .or(after.block.clone())
            .unwrap_or_else(|| format!("of trip {}", before.id));
        [one, other].into_iter().for_each(|it| timetable.trips[it].block = Some(block.clone()));
    }
    let run = |trip: usize| (timetable.trips[trip].id.clone(), timetable.trips[trip].day);
    links.into_iter().map(|(pair, stays_aboard)| (pair.map(run), stays_aboard)).collect()
}

//! `transfers.txt`: the rules for changing between the runs that are kept.

use std::collections::BTreeSet;

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{DAY, Timetable, Transfer, TransferEnd, TransferKind, limits};

const TABLE: Table =
    Table { name: "transfers.txt", columns: &["transfer_type"], most_rows: limits::KEPT_ROWS };

/// The rows that name nothing but what a timetable has. No fault here costs more than transfers.
pub(in crate::feed) fn read(
    feed: &mut Feed,
    timetable: &Timetable,
    dropped: &mut DropList,
) -> Vec<Transfer> {
    let stops: BTreeSet<&String> =
        timetable.stops.iter().flat_map(|it| [&it.id, &it.station_id]).collect();
    let is_known = |TransferEnd { stop, route, trip }: &TransferEnd| {
        stop.as_ref().is_none_or(|id| stops.contains(id))
            && route
                .as_ref()
                .is_none_or(|id| timetable.routes.binary_search_by_key(&id, |it| &it.id).is_ok())
            && trip
                .as_ref()
                .is_none_or(|id| timetable.trips.binary_search_by_key(&id, |it| &it.id).is_ok())
    };
    let mut transfers = BTreeSet::new();
    let outcome = feed.each_row(&TABLE, dropped, |row, dropped| {
        let ends = [
            ["from_stop_id", "from_route_id", "from_trip_id"],
            ["to_stop_id", "to_route_id", "to_trip_id"],
        ]
        .map(|columns| {
            let [stop, route, trip] = columns.map(|column| row.optional(column));
            TransferEnd { stop, route, trip }
        });
        match ends.iter().all(is_known).then(|| kind(row, &ends)) {
            Some(Ok(kind)) => _ = transfers.insert(Transfer { ends, kind }),
            Some(Err(why)) => dropped.note(row.describe(), why),
            None => {}
        }
        Ok(())
    });
    if let Err(error) = outcome {
        dropped.note("every transfer".to_owned(), error.to_string());
        return Vec::new();
    }
    transfers.into_iter().collect()
}

fn kind(row: &Row, ends: &[TransferEnd; 2]) -> Result<TransferKind, String> {
    row.check()?;
    let or_zero = |column| if row.text(column).is_empty() { Ok(0) } else { row.number(column) };
    let kind = match or_zero("transfer_type")? {
        0 => TransferKind::Recommended,
        1 => TransferKind::Timed(or_zero("min_transfer_time")?.min(DAY)),
        2 => TransferKind::Minimum(row.number("min_transfer_time")?.min(DAY)),
        3 => TransferKind::NotPossible,
        number @ (4 | 5) => TransferKind::SameTrain { stays_aboard: number == 4 },
        number => {
            return Err(format!("a value is not valid: transfer_type is {number}, not 0 to 5"));
        }
    };
    match kind {
        TransferKind::SameTrain { .. } if ends.iter().any(|end| end.trip.is_none()) => {
            Err("its type needs from_trip_id and to_trip_id".to_owned())
        }
        TransferKind::SameTrain { .. } => Ok(kind),
        _ if ends.iter().any(|end| end.stop.is_none()) => {
            Err("its type needs from_stop_id and to_stop_id".to_owned())
        }
        _ => Ok(kind),
    }
}

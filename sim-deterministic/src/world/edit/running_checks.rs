//! The rules that keep edits from under trains.

use hashes::Slot;

use super::draft::{Draft, Reshaped};
use crate::commands::Refusal;
use crate::design::{Depot, ObjectId, Piece, Stock, Train};
use crate::duty::Place;
use crate::key::Key;

pub(super) fn check(draft: &Draft<'_>, reshaped: &Reshaped) -> Result<(), Refusal> {
    let (world, design) = (draft.world, draft.design());
    // Of the `users` that the command leaves in the world, the one with the lowest key is named.
    let refuse = |object: ObjectId, users: &mut dyn Iterator<Item = Slot>| {
        let trains = users.map(|slot| Key::<Train>::from_raw(design.trains.key(slot)).into());
        let stays =
            |train: &ObjectId| draft.changes.get(train).is_none_or(|change| change.after.is_some());
        trains.filter(stays).min().map_or(Ok(()), |train| Err(Refusal::InUse { object, train }))
    };
    let is_at = |place: Place| move |&train: &Slot| world.duties[train].place == place;
    // One that runs as it was has a copy of its own.
    let runs_on_it = |&train: &Slot| {
        world.duties[train].is_out() && world.interlocking.routes[train].former_stock().is_none()
    };

    // A train holds all the track that it could need to stop in.
    let removed = draft.changed::<Piece>().filter(|(_, _, after)| after.is_none());
    for piece in removed.map(|(key, ..)| key).chain(reshaped.keys().copied()) {
        let holder = design
            .pieces
            .slot(piece.raw())
            .and_then(|slot| world.interlocking.holders.blocker(slot, world.tick.second()));
        refuse(piece.into(), &mut holder.into_iter())?;
    }
    for (depot, _, after) in draft.changed::<Depot>() {
        if after.is_none() {
            let stored = world.trains_with(|duty| duty.is_stored).into_iter();
            refuse(depot.into(), &mut stored.filter(is_at(Place::Stored(depot))))?;
        }
    }
    for (stock, before, after) in draft.changed::<Stock>() {
        if let Some((before, after)) = before.zip(after)
            && !before.runs_as(after)
        {
            refuse(stock.into(), &mut design.trains_of(stock).filter(runs_on_it))?;
        }
    }
    for (train, _, after) in draft.changed::<Train>() {
        // A formation goes whole or not at all.
        if after.is_none() {
            let slot = design.slot(train);
            let leader = if let Place::Coupled(it) = world.duties[slot].place {
                design.slot(it)
            } else {
                slot
            };
            refuse(train.into(), &mut world.units(leader).chain([leader]))?;
        }
    }
    Ok(())
}

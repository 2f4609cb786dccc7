//! The rules for track and what stands on it.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::refusal::{Refusal, Verdict, require, text, within};
use crate::design::{Depot, Joint, Node, Object, ObjectId, Piece, Platform, Record, Side, Signal};
use crate::geometry::{self, Bearing};
use crate::key::Key;
use crate::limits;
use crate::signalling::Measure;
use crate::units::{Gradient, Millimetres};

pub(super) fn check_object(object: &Object, draft: &Draft<'_>) -> Verdict {
    match object {
        Object::Node(_, node) => {
            require(node.position.is_on_earth(), "its position is not on Earth")?;
            within("bearing in hundredths of a degree", node.bearing.0, 0..=Bearing::TURN - 1)?;
            within("height", node.height, limits::HEIGHT)
        }
        Object::Piece(_, piece) => within("speed limit", piece.limit, limits::SPEED),
        Object::Station(_, station) => text(&station.name),
        Object::Platform(_, platform) => {
            text(&platform.name)?;
            platform.stop_id.as_deref().map_or(Ok(()), text)
        }
        Object::Depot(_, depot) => {
            text(&depot.name)?;
            within("number of doors", depot.doors.len(), limits::DOORS)?;
            check_reach(depot, draft)
        }
        _ => Ok(()),
    }
}

fn check_reach(depot: &Depot, draft: &Draft<'_>) -> Verdict {
    let first = draft.get(depot.doors[0]).position;
    depot.doors.iter().try_for_each(|&door| {
        let distance = first.distance_to(draft.get(door).position);
        within("reach from its first door", distance, Millimetres(0)..=limits::DEPOT_REACH)
    })
}

/// Checks the depots that the command leaves alone but for moving their doors.
pub(super) fn check_moved_doors(draft: &Draft<'_>) -> Result<(), Refusal> {
    if draft.changed::<Node>().all(|(_, before, _)| before.is_none()) {
        return Ok(());
    }
    let changes = |id: ObjectId| draft.changes.contains_key(&id);
    for (key, depot) in draft.design().iter::<Depot>() {
        if !changes(key.into()) && depot.doors.iter().any(|&door| changes(door.into())) {
            check_reach(depot, draft).map_err(|fault| Refusal::Invalid(key.into(), fault))?;
        }
    }
    Ok(())
}

/// Refuses more than `most` objects of one kind in a spot, where `present` counts those before.
fn check_room<T: Record, Spot: Ord + Copy, const N: usize>(
    draft: &Draft<'_>,
    spots: impl Fn(&T) -> [Spot; N],
    present: impl Fn(Spot) -> Option<usize>,
    (most, fault): (usize, &str),
) -> Result<(), Refusal> {
    let mut counts: BTreeMap<Spot, usize> = BTreeMap::new();
    for spot in draft.changed::<T>().filter_map(|(_, before, _)| before).flat_map(&spots) {
        *counts.entry(spot).or_insert_with(|| present(spot).unwrap_or(0)) -= 1;
    }
    for (key, _, after) in draft.changed::<T>() {
        for spot in after.into_iter().flat_map(&spots) {
            let count = counts.entry(spot).or_insert_with(|| present(spot).unwrap_or(0));
            *count += 1;
            if *count > most {
                return Err(Refusal::Invalid(key.into(), fault.to_owned()));
            }
        }
    }
    Ok(())
}

pub(super) fn check_crowding(draft: &Draft<'_>) -> Result<(), Refusal> {
    let (design, graph) = (draft.design(), &draft.world.graph);
    let port = |joint: Joint| Some((design.nodes.slot(joint.node.raw())?, joint.side));
    check_room(
        draft,
        |piece: &Piece| piece.ends,
        |joint| Some(graph.leaving(port(joint)?).len()),
        (limits::BRANCHES, "too many pieces meet at one of its ends"),
    )?;
    check_room(
        draft,
        |signal: &Signal| [signal.guards],
        |joint| Some(graph.has_signal(port(joint)?).into()),
        (1, "a signal stands there already"),
    )?;
    check_room(
        draft,
        |platform: &Platform| [platform.piece],
        |piece| Some(graph.is_platform(design.pieces.slot(piece.raw())?).into()),
        (1, "its piece is a platform already"),
    )
}

fn measure(piece: &Piece, draft: &Draft<'_>) -> Result<Measure, String> {
    let [from, to] = piece.ends.map(|end| (draft.get(end.node), end.side));
    let curve = geometry::curve([from, to].map(|(node, side)| match side {
        Side::Front => (node.position, node.bearing),
        Side::Back => (node.position, node.bearing.reversed()),
    }));
    within("span", curve.span, limits::PIECE_SPAN)?;
    let gradient =
        i64::from(to.0.height.0 - from.0.height.0) * 1_000_000 / i64::from(curve.length.0);
    let steepest = i64::from(limits::GRADIENT.0) * 1000;
    within("gradient in millionths", gradient, -steepest..=steepest)?;
    Ok(Measure { length: curve.length, gradient: Gradient(gradient as i32) })
}

/// Measures each piece that is new, has new ends, or ends at a node that changes.
pub(super) fn measure_reshaped(
    draft: &Draft<'_>,
) -> Result<BTreeMap<Key<Piece>, Measure>, Refusal> {
    let mut reshaped = BTreeSet::new();
    for (node, before, after) in draft.changed::<Node>() {
        if before.is_some() && before != after {
            reshaped.extend(draft.world.graph.pieces_at(node, draft.design()));
        }
    }
    for (key, before, after) in draft.changed::<Piece>() {
        match after {
            None => _ = reshaped.remove(&key),
            Some(after) if before.is_some_and(|before| before.ends == after.ends) => {}
            Some(_) => _ = reshaped.insert(key),
        }
    }
    let measured = |key: Key<Piece>| match measure(draft.get(key), draft) {
        Ok(measure) => Ok((key, measure)),
        Err(fault) => Err(Refusal::Invalid(ObjectId::from(key), fault)),
    };
    reshaped.into_iter().map(measured).collect()
}

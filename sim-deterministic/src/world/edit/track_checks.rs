//! The rules for track and what stands on it.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::{Draft, Reshaped};
use super::verdict::{Verdict, require, text, within};
use crate::commands::Refusal;
use crate::design::{
    Joint, Neighbourhood, Node, Object, ObjectId, Piece, Platform, Record, Signal, SignalKind,
    Signalling,
};
use crate::geometry::{Bearing, Bounds, Position};
use crate::key::Key;
use crate::limits;
use crate::signalling::Measure;
use crate::units::{Gradient, Millimetres, People, Seconds};

pub(super) fn check_object(object: &Object) -> Verdict {
    match object {
        Object::Node(_, node) => {
            text(&node.name)?;
            check_position(node.position)?;
            within("bearing in hundredths of a degree", node.bearing.0, 0..=Bearing::TURN - 1)?;
            within("height", node.height, limits::HEIGHT)
        }
        Object::Piece(_, piece) => {
            text(&piece.name)?;
            piece.signalling.iter().try_for_each(check_signalling)?;
            let gauge = piece.survey.and_then(|survey| survey.gauge);
            gauge.map_or(Ok(()), |gauge| within("gauge", gauge, limits::GAUGE))?;
            within("depth", piece.depth, limits::DEPTH)?;
            within("speed limit", piece.limit, limits::SPEED)
        }
        Object::Signal(_, signal) => {
            if let SignalKind::Speed { limit, range } = signal.kind {
                within("speed limit", limit, limits::SPEED)?;
                within("range", range, limits::SIGNAL_RANGE)?;
            }
            text(&signal.name)
        }
        Object::Station(_, station) => {
            check_position(station.position)?;
            station.catchment.as_deref().map_or(Ok(()), check_catchment)?;
            text(&station.name)
        }
        Object::Walk(_, walk) => {
            require(walk.stations[0] != walk.stations[1], "it leads from a station to itself")
        }
        Object::Platform(_, platform) => {
            text(&platform.name)?;
            check_platform(platform)?;
            platform.stop_id.as_deref().map_or(Ok(()), text)
        }
        Object::Depot(_, depot) => {
            text(&depot.name)?;
            within("number of doors", depot.doors.len(), limits::DOORS)
        }
        Object::Company(..)
        | Object::Stock(..)
        | Object::Line(..)
        | Object::Run(..)
        | Object::Train(..)
        | Object::Transfer(..)
        | Object::Coupling(..) => Ok(()),
    }
}

pub(super) fn check_signalling(signalling: &Signalling) -> Verdict {
    let times = Seconds(0)..=limits::SIGNALLING_TIME;
    within("sighting time", signalling.sighting, times.clone())?;
    within("route-setting time", signalling.route_setting, times.clone())?;
    within("release time", signalling.release, times)?;
    within("overlap", signalling.overlap, Millimetres(0)..=limits::OVERLAP)
}

fn check_platform(Platform { track, marks, .. }: &Platform) -> Verdict {
    within("number of pieces", track.len(), limits::PLATFORM_PIECES)?;
    within("number of stopping marks", marks.len(), 0..=limits::MARKS)?;
    let rise = marks.is_sorted_by(|shorter, longer| shorter.up_to < longer.up_to);
    require(rise, "the lengths of train for its stopping marks do not rise")?;
    marks.iter().try_for_each(|mark| {
        within("stopping mark's length of train", mark.up_to, limits::TRAIN_LENGTH)?;
        within(
            "stopping mark's distance",
            mark.before_end,
            Millimetres(0)..=*limits::PIECE_SPAN.end(),
        )
    })
}

fn check_position(position: Position) -> Verdict {
    require(
        position.is_on_earth(),
        "its position is not on Earth, where latitude is within 90° and longitude within 180°",
    )
}

fn check_catchment(catchment: &[Neighbourhood]) -> Verdict {
    within("number of neighbourhoods", catchment.len(), 0..=limits::NEIGHBOURHOODS)?;
    catchment.iter().try_for_each(|near| {
        within("population of one neighbourhood", near.people, People(0)..=limits::RESIDENTS)?;
        within("distance from a neighbourhood", near.distance, Millimetres(0)..=limits::CATCHMENT)
    })
}

/// Refuses more than `most` objects of one kind in a spot, where `present` counts those before.
fn check_room<T: Record, Spot: Ord + Copy, Spots: IntoIterator<Item = Spot>>(
    draft: &Draft<'_>,
    spots: impl Fn(&T) -> Spots,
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
        (
            limits::BRANCHES,
            &format!("at most {} pieces meet on one side of a node", limits::BRANCHES),
        ),
    )?;
    check_room(
        draft,
        |signal: &Signal| {
            (!matches!(signal.kind, SignalKind::Speed { .. })).then_some(signal.guards)
        },
        |joint| Some(graph.has_signal(port(joint)?).into()),
        (1, "a signal stands there already"),
    )?;
    check_room(
        draft,
        |platform: &Platform| platform.pieces().collect::<Vec<_>>(),
        |piece| Some(graph.is_platform(design.pieces.slot(piece.raw())?).into()),
        (1, "its piece is a platform already"),
    )
}

fn measure(piece: &Piece, draft: &Draft<'_>) -> Result<(Measure, Option<Bounds>), String> {
    let curve = piece.curve(|node| draft.get(node));
    within("span", curve.span, limits::PIECE_SPAN)?;
    let (length, [from, to]) = (curve.length(), piece.ends.map(|end| draft.get(end.node).height));
    let gradient = i64::from(to.0 - from.0) * 1_000_000 / i64::from(length.0);
    let (gradient, steepest) = (
        Gradient(gradient.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
        i32::from(limits::GRADIENT.0) * 1000,
    );
    within("gradient", gradient, Gradient(-steepest)..=Gradient(steepest))?;
    let is_rough = piece.is_sketch || piece.survey.is_some();
    let limit = if is_rough { limits::SPEED.end().speed() } else { curve.speed_limit() };
    Ok((Measure { length, gradient, limit }, (!piece.is_sketch).then(|| curve.bounds())))
}

/// Measures each piece that is new, has a new shape, or ends at a node that changes.
pub(super) fn measure_reshaped(draft: &Draft<'_>) -> Result<Reshaped, Refusal> {
    let mut reshaped = BTreeSet::new();
    let node_shape = |node: &Node| (node.position, node.height, node.bearing);
    let piece_shape =
        |piece: &Piece| (piece.ends, piece.depth, piece.is_sketch, piece.survey.is_some());
    for (node, before, after) in draft.changed::<Node>() {
        if before.is_some() && before.map(node_shape) != after.map(node_shape) {
            reshaped.extend(draft.world.graph.pieces_at(node, draft.design()));
        }
    }
    for (key, before, after) in draft.changed::<Piece>() {
        match after {
            None => _ = reshaped.remove(&key),
            Some(after) if before.map(piece_shape) == Some(piece_shape(after)) => {}
            Some(_) => _ = reshaped.insert(key),
        }
    }
    let measured = |key: Key<Piece>| match measure(draft.get(key), draft) {
        Ok(measure) => Ok((key, measure)),
        Err(fault) => Err(Refusal::Invalid(ObjectId::from(key), fault)),
    };
    reshaped.into_iter().map(measured).collect()
}

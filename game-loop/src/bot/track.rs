//! Edits to track.

use sim_deterministic::design::{
    Depot, Joint, Node, Object, Piece, Platform, Record, Side, Signal, SignalKind, Station, Walk,
};
use sim_deterministic::units::{KmPerHour, Millimetres};
use sim_deterministic::{Bearing, Command, Position};

use super::Dice;

/// Up to `reach` ten-millionths of a degree from `position`, each way.
fn near(dice: &mut Dice<'_>, position: Position, reach: i32) -> Position {
    Position {
        latitude: position.latitude + dice.random.i32(-reach..=reach),
        longitude: position.longitude + dice.random.i32(-reach..=reach),
    }
}

fn node_near(dice: &mut Dice<'_>, other: &Node) -> Node {
    Node {
        name: String::new(),
        position: near(dice, other.position, 60_000),
        height: Millimetres(other.height.0 + dice.random.i32(-5000..=5000)),
        bearing: Bearing(dice.random.u16(0..36_000)),
    }
}

fn limit(dice: &mut Dice<'_>) -> KmPerHour {
    KmPerHour(10 * dice.random.u16(2..=20))
}

fn piece(dice: &mut Dice<'_>, ends: [Joint; 2]) -> Object {
    Piece { depth: dice.random.i8(-1..=1), ..Piece::new(ends, limit(dice)) }.keyed(dice.new_key())
}

/// A piece on its own, which even an empty world can take.
pub(super) fn begin(dice: &mut Dice<'_>) -> Command {
    let position = Position { latitude: 0, longitude: 0 };
    let origin =
        Node { name: String::new(), position, height: Millimetres(0), bearing: Bearing(0) };
    let origin = dice.pick::<Node>().map_or(&origin, |(_, node)| node);
    let [from, to] = [Side::Front, Side::Back].map(|side| Joint { node: dice.new_key(), side });
    let nodes = [from, to].map(|end| node_near(dice, origin).keyed(end.node));
    Command::Build([nodes.as_slice(), &[piece(dice, [from, to])]].concat())
}

pub(super) fn extend(dice: &mut Dice<'_>) -> Option<Command> {
    let from = dice.joint()?;
    let node = node_near(dice, dice.world.design().get(from.node)?);
    let to = Joint { node: dice.new_key(), side: Side::Back };
    Some(Command::Build(vec![node.keyed(to.node), piece(dice, [from, to])]))
}

/// Joins the nearest of a few pairs of nodes.
pub(super) fn connect(dice: &mut Dice<'_>) -> Option<Command> {
    let (design, from) = (dice.world.design(), dice.joint()?);
    let start = design.get(from.node)?.position;
    let others = (0..8).filter_map(|_| dice.joint()).filter(|to| to.node != from.node);
    let to =
        others.min_by_key(|to| design.get(to.node).map(|node| start.distance_to(node.position)))?;
    Some(Command::Build(vec![piece(dice, [from, to])]))
}

fn signal_kind(dice: &mut Dice<'_>) -> SignalKind {
    match dice.random.u8(0..8) {
        0 => SignalKind::OneWay,
        1..=2 => SignalKind::Speed {
            limit: limit(dice),
            range: Millimetres(dice.random.i32(1..2_000_000)),
        },
        _ => SignalKind::Path,
    }
}

pub(super) fn signal(dice: &mut Dice<'_>) -> Option<Command> {
    let signal =
        Signal { name: dice.name("Signal"), guards: dice.joint()?, kind: signal_kind(dice) };
    Some(Command::Build(vec![signal.keyed(dice.new_key())]))
}

pub(super) fn platform(dice: &mut Dice<'_>) -> Option<Command> {
    let ((piece, record), station) = (dice.pick::<Piece>()?, dice.new_key());
    let position = dice.world.design().get(record.ends[0].node)?.position;
    let platform = Platform { name: "1".to_owned(), stop_id: None, station, piece };
    let name = dice.name("Station");
    Some(Command::Build(vec![
        Station::new(name, position).keyed(station),
        platform.keyed(dice.new_key()),
    ]))
}

pub(super) fn depot(dice: &mut Dice<'_>) -> Option<Command> {
    let depot = Depot { doors: vec![dice.key()?], name: dice.name("Depot") };
    Some(Command::Build(vec![depot.keyed(dice.new_key())]))
}

pub(super) fn walk(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Build(vec![Walk { stations: [dice.key()?, dice.key()?] }.keyed(dice.new_key())]))
}

/// Opens a closed piece, or if there is none closes one.
pub(super) fn close(dice: &mut Dice<'_>) -> Option<Command> {
    let closed = dice.world.design().iter::<Piece>().find(|(_, piece)| piece.is_closed);
    Some(Command::SetClosed(closed.map(|(key, _)| key).or_else(|| dice.key())?, closed.is_none()))
}

pub(super) fn set_limit(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::SetLimit(dice.key()?, limit(dice)))
}

pub(super) fn move_node(dice: &mut Dice<'_>) -> Option<Command> {
    let (key, node) = dice.pick::<Node>()?;
    Some(Command::MoveNode(key, near(dice, node.position, 2000)))
}

pub(super) fn raise_node(dice: &mut Dice<'_>) -> Option<Command> {
    let (key, node) = dice.pick::<Node>()?;
    let height = Millimetres(node.height.0 + dice.random.i32(-3000..=3000));
    Some(Command::Replace(vec![Node { height, ..node.clone() }.keyed(key)]))
}

pub(super) fn turn_signal(dice: &mut Dice<'_>) -> Option<Command> {
    let (key, signal) = dice.pick::<Signal>()?;
    Some(Command::Replace(vec![Signal { kind: signal_kind(dice), ..signal.clone() }.keyed(key)]))
}

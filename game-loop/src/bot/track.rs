//! Edits to track.

use sim_deterministic::design::{
    Depot, DepotKind, Joint, Node, Object, Piece, Platform, Record, Side, Signal, SignalKind,
    Station, StoppingMark, Survey, System, TrackMode, Usage, UsualDirection, Walk,
};
use sim_deterministic::units::{KmPerHour, Millimetres};
use sim_deterministic::{Bearing, Command, Position};

use super::Random;

/// Up to `reach` ten-millionths of a degree from `position`, each way.
fn near(random: &mut Random<'_>, position: Position, reach: i32) -> Position {
    Position {
        latitude: position.latitude + random.random.i32(-reach..=reach),
        longitude: position.longitude + random.random.i32(-reach..=reach),
    }
}

fn node_near(random: &mut Random<'_>, other: &Node) -> Node {
    Node {
        name: String::new(),
        position: near(random, other.position, 60_000),
        height: Millimetres(other.height.0 + random.random.i32(-5000..=5000)),
        bearing: Bearing(random.random.u16(0..36_000)),
    }
}

fn limit(random: &mut Random<'_>) -> KmPerHour {
    KmPerHour(10 * random.random.u16(2..=20))
}

fn survey(random: &mut Random<'_>) -> Option<Survey> {
    random.seldom().then(|| Survey {
        mode: random.variant(TrackMode::WORDS),
        usage: random.variant(Usage::WORDS),
        direction: random.variant(UsualDirection::WORDS),
        gauge: random.random.bool().then(|| Millimetres(random.random.i32(600..=1676))),
        is_inferred: random.random.bool(),
        is_limit_inferred: random.random.bool(),
    })
}

fn piece(random: &mut Random<'_>, ends: [Joint; 2]) -> Object {
    Piece {
        depth: random.random.i8(-1..=1),
        survey: survey(random),
        ..Piece::new(ends, limit(random))
    }
    .keyed(random.new_key())
}

/// A piece on its own, which even an empty world can take.
pub(super) fn begin(random: &mut Random<'_>) -> Command {
    let position = Position { latitude: 0, longitude: 0 };
    let origin =
        Node { name: String::new(), position, height: Millimetres(0), bearing: Bearing(0) };
    let origin = random.pick::<Node>().map_or(&origin, |(_, node)| node);
    let [from, to] = [Side::Front, Side::Back].map(|side| Joint { node: random.new_key(), side });
    let nodes = [from, to].map(|end| node_near(random, origin).keyed(end.node));
    Command::Build([nodes.as_slice(), &[piece(random, [from, to])]].concat())
}

pub(super) fn extend(random: &mut Random<'_>) -> Option<Command> {
    let from = random.joint()?;
    let node = node_near(random, random.world.design().get(from.node)?);
    let to = Joint { node: random.new_key(), side: Side::Back };
    Some(Command::Build(vec![node.keyed(to.node), piece(random, [from, to])]))
}

/// Joins the nearest of a few pairs of nodes.
pub(super) fn connect(random: &mut Random<'_>) -> Option<Command> {
    let (design, from) = (random.world.design(), random.joint()?);
    let start = design.get(from.node)?.position;
    let others = (0..8).filter_map(|_| random.joint()).filter(|to| to.node != from.node);
    let to =
        others.min_by_key(|to| design.get(to.node).map(|node| start.distance_to(node.position)))?;
    Some(Command::Build(vec![piece(random, [from, to])]))
}

fn signal_kind(random: &mut Random<'_>) -> SignalKind {
    match random.random.u8(0..8) {
        0 => SignalKind::OneWay,
        1..=2 => SignalKind::Speed {
            limit: limit(random),
            range: Millimetres(random.random.i32(1..2_000_000)),
        },
        _ => SignalKind::Path,
    }
}

pub(super) fn signal(random: &mut Random<'_>) -> Option<Command> {
    let signal = Signal {
        name: random.name("Signal"),
        guards: random.joint()?,
        kind: signal_kind(random),
        is_inferred: random.seldom(),
    };
    Some(Command::Build(vec![signal.keyed(random.new_key())]))
}

pub(super) fn platform(random: &mut Random<'_>) -> Option<Command> {
    let ((piece, record), station) = (random.pick::<Piece>()?, random.new_key());
    let position = random.world.design().get(record.ends[0].node)?.position;
    let mark = StoppingMark {
        up_to: Millimetres(1000 * random.random.i32(20..250)),
        before_end: Millimetres(1000 * random.random.i32(0..40)),
    };
    let marks = random.random.bool().then_some(mark).into_iter().collect();
    let platform =
        Platform { marks, is_inferred: random.seldom(), ..Platform::new("1", station, piece) };
    let name = random.name("Station");
    Some(Command::Build(vec![
        Station::new(name, position).keyed(station),
        platform.keyed(random.new_key()),
    ]))
}

pub(super) fn depot(random: &mut Random<'_>) -> Option<Command> {
    let kind = random.variant(DepotKind::WORDS);
    let count = if kind == DepotKind::OffMap { 2 } else { 1 };
    let mut doors: Vec<_> = (0..count).map(|_| random.key()).collect::<Option<_>>()?;
    doors.dedup();
    let depot = Depot { doors, name: random.name("Depot"), kind };
    Some(Command::Build(vec![depot.keyed(random.new_key())]))
}

pub(super) fn walk(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Build(vec![
        Walk { stations: [random.key()?, random.key()?] }.keyed(random.new_key()),
    ]))
}

/// Opens a closed piece, or if there is none closes one.
pub(super) fn close(random: &mut Random<'_>) -> Option<Command> {
    let closed = random.world.design().iter::<Piece>().find(|(_, piece)| piece.is_closed);
    Some(Command::SetClosed(closed.map(|(key, _)| key).or_else(|| random.key())?, closed.is_none()))
}

pub(super) fn set_limit(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::SetLimit(random.key()?, limit(random)))
}

/// Gives a piece signalling of its own or the company's again, and a survey or none.
pub(super) fn resignal(random: &mut Random<'_>) -> Option<Command> {
    let (key, piece) = random.pick::<Piece>()?;
    let signalling = System::ALL.get(random.below(System::ALL.len() + 1)).map(|it| it.usual());
    Some(Command::Replace(vec![
        Piece { signalling, survey: survey(random), ..piece.clone() }.keyed(key),
    ]))
}

pub(super) fn move_node(random: &mut Random<'_>) -> Option<Command> {
    let (key, node) = random.pick::<Node>()?;
    Some(Command::MoveNode(key, near(random, node.position, 2000)))
}

pub(super) fn raise_node(random: &mut Random<'_>) -> Option<Command> {
    let (key, node) = random.pick::<Node>()?;
    let height = Millimetres(node.height.0 + random.random.i32(-3000..=3000));
    Some(Command::Replace(vec![Node { height, ..node.clone() }.keyed(key)]))
}

pub(super) fn turn_signal(random: &mut Random<'_>) -> Option<Command> {
    let (key, signal) = random.pick::<Signal>()?;
    Some(Command::Replace(vec![Signal { kind: signal_kind(random), ..signal.clone() }.keyed(key)]))
}

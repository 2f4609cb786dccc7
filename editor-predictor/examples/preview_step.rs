//! Times one step of a preview of 100 pieces, in worlds of a thousand and a million.

use std::sync::Arc;
use std::time::{Duration, Instant};

use editor_predictor::geometry::on_map;
use editor_predictor::{Editor, Event, IndexedWorld, Pointer, ToolKind};
use sim_deterministic::design::{Joint, Node, Object, Piece, Side};
use sim_deterministic::units::{KmPerHour, Millimetres};
use sim_deterministic::{Author, Bearing, Key, Position, World};

const ROW: i32 = 1000;
const STEPS: i32 = 2000;

/// Rows are 110 m apart, and their pieces 110 m long.
fn position(row: i32, column: i32) -> Position {
    Position { latitude: row * 10_000, longitude: column * 10_000 }
}

fn world(rows: i32) -> World {
    let mut world = World::default();
    for row in 0..rows {
        let number = |column: i32| (row * (ROW + 1) + column) as u64;
        let node = |column| Key::counted(Author::SCENARIO, number(column));
        let nodes = (0..=ROW).map(|column| {
            let (position, height) = (position(row, column), Millimetres(0));
            Object::Node(
                node(column),
                Node { name: String::new(), position, height, bearing: Bearing(9000) },
            )
        });
        let pieces = (0..ROW).map(|column| {
            let ends = [(column, Side::Front), (column + 1, Side::Back)]
                .map(|(at, side)| Joint { node: node(at), side });
            Object::Piece(
                Key::counted(Author::SCENARIO, number(column)),
                Piece::new(ends, KmPerHour(100)),
            )
        });
        world.rebuild(nodes.chain(pieces).collect()).expect("the rows are sound");
    }
    world
}

fn point(editor: &mut Editor, row: i32, column: i32, nudge: i32) {
    let Position { latitude, longitude } = position(row, column);
    let at = on_map(Position { latitude: latitude + nudge, longitude: longitude + nudge });
    editor.handle(Event::Point(Some(Pointer { at, reach: 2.0, is_shifted: false })));
}

/// An editor that holds 100 pieces from the middle of the world.
fn holding(survey: &Arc<IndexedWorld>, row: i32, tool: ToolKind) -> Editor {
    let mut editor = Editor::new(Arc::clone(survey), Author(1));
    editor.choose(ToolKind::Select);
    for (column, nudge, event) in [(400, -1000, Event::Press), (500, 1000, Event::Release)] {
        point(&mut editor, row, column, nudge);
        editor.handle(event);
    }
    assert_eq!(editor.highlights().stretches.len(), 100);
    editor.handle(Event::Copy);
    editor.choose(tool);
    editor.handle(Event::Press);
    editor
}

fn main() {
    let worlds = [1, 1000].map(|rows| (rows / 2, Arc::new(IndexedWorld::of(world(rows)))));
    for tool in [ToolKind::Move, ToolKind::Paste] {
        let mut editors =
            worlds.each_ref().map(|(row, survey)| (*row, holding(survey, *row, tool), Vec::new()));
        // The two take turns, so that whatever else the machine does falls on both.
        for step in 1..=STEPS {
            for (row, editor, times) in &mut editors {
                let began = Instant::now();
                point(editor, *row, 500, 1000 + step);
                times.push(began.elapsed());
                let preview = editor.preview();
                assert!(preview.scratch.is_some() && preview.sketch.stretches.len() >= 100);
            }
        }
        let [small, large]: [Duration; 2] = editors.map(|(.., mut times)| {
            times.sort_unstable();
            times[times.len() / 2]
        });
        let ratio = large.div_duration_f64(small);
        let [small, large] = [small, large].map(|it| it.as_micros());
        println!(
            "{tool:?}: median {small} µs among 1,000 pieces, {large} µs among 1,000,000: {ratio:.2} times"
        );
    }
}

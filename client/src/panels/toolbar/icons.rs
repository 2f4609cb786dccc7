//! The toolbar's icons, as lines and dots on a grid of 20 by 20 whose y runs down.

use editor_predictor::ToolKind;
use egui::{Color32, Painter, Pos2, Rect, Stroke, vec2};

const GRID: f32 = 20.0;

#[derive(Clone, Copy)]
pub(super) enum Part {
    /// Through these points, each an x and then a y.
    Line(&'static [u8]),
    /// Filled, between two corners.
    Block([u8; 4]),
    /// Each has its middle and its radius.
    Dot([u8; 3]),
    Ring([u8; 3]),
}

use Part::{Block, Dot, Line, Ring};

pub(super) type Icon = &'static [Part];

pub(super) const UNDO: Icon = &[
    Line(&[7, 3, 3, 7, 7, 11]),
    Line(&[3, 7, 12, 7, 15, 8, 17, 11, 17, 13, 15, 16, 12, 17, 8, 17]),
];
pub(super) const REDO: Icon = &[
    Line(&[13, 3, 17, 7, 13, 11]),
    Line(&[17, 7, 8, 7, 5, 8, 3, 11, 3, 13, 5, 16, 8, 17, 12, 17]),
];
pub(super) const MORE: Icon = &[Line(&[4, 5, 9, 10, 4, 15]), Line(&[11, 5, 16, 10, 11, 15])];

pub(super) fn of(tool: ToolKind) -> Icon {
    match tool {
        ToolKind::Look => &[Line(&[5, 2, 5, 16, 9, 13, 11, 18, 14, 17, 12, 12, 16, 12, 5, 2])],
        ToolKind::Track => &[
            Line(&[6, 1, 6, 19]),
            Line(&[14, 1, 14, 19]),
            Line(&[3, 4, 17, 4]),
            Line(&[3, 10, 17, 10]),
            Line(&[3, 16, 17, 16]),
        ],
        ToolKind::Crossover => {
            &[Line(&[1, 5, 19, 5]), Line(&[1, 15, 19, 15]), Line(&[4, 15, 16, 5])]
        }
        ToolKind::Station => {
            &[Block([4, 3, 16, 7]), Line(&[1, 10, 19, 10]), Block([4, 13, 16, 17])]
        }
        ToolKind::Terminus => &[
            Line(&[1, 4, 18, 4]),
            Line(&[1, 16, 18, 16]),
            Line(&[1, 4, 8, 16]),
            Line(&[1, 16, 8, 4]),
            Line(&[18, 1, 18, 7]),
            Line(&[18, 13, 18, 19]),
            Block([10, 8, 19, 12]),
        ],
        ToolKind::Loop => &[Line(&[0, 14, 20, 14]), Line(&[2, 14, 6, 6, 14, 6, 18, 14])],
        ToolKind::Junction => &[Line(&[1, 16, 19, 16]), Line(&[3, 16, 8, 14, 13, 10, 18, 3])],
        ToolKind::Signal => {
            &[Ring([10, 6, 5]), Dot([10, 6, 2]), Line(&[10, 11, 10, 19]), Line(&[6, 19, 14, 19])]
        }
        ToolKind::Waypoint => &[
            Line(&[10, 4, 16, 10, 10, 16, 4, 10, 10, 4]),
            Line(&[0, 10, 4, 10]),
            Line(&[16, 10, 20, 10]),
        ],
        ToolKind::Depot => {
            &[Line(&[2, 18, 2, 8, 10, 2, 18, 8, 18, 18, 2, 18]), Block([7, 10, 13, 18])]
        }
        ToolKind::Railway => &[
            Dot([3, 17, 3]),
            Dot([17, 9, 3]),
            Line(&[3, 17, 9, 17, 12, 14, 17, 9]),
            Line(&[6, 1, 6, 9]),
            Line(&[2, 5, 10, 5]),
        ],
        ToolKind::Blueprint | ToolKind::Paste => &[
            Line(&[3, 1, 12, 1, 17, 6, 17, 19, 3, 19, 3, 1]),
            Line(&[6, 15, 14, 15]),
            Line(&[7, 15, 13, 9]),
        ],
        ToolKind::Select => &[
            Line(&[2, 7, 2, 2, 7, 2]),
            Line(&[13, 2, 18, 2, 18, 7]),
            Line(&[18, 13, 18, 18, 13, 18]),
            Line(&[7, 18, 2, 18, 2, 13]),
        ],
        ToolKind::Move => &[
            Line(&[10, 1, 10, 19]),
            Line(&[1, 10, 19, 10]),
            Line(&[7, 4, 10, 1, 13, 4]),
            Line(&[7, 16, 10, 19, 13, 16]),
            Line(&[4, 7, 1, 10, 4, 13]),
            Line(&[16, 7, 19, 10, 16, 13]),
        ],
        ToolKind::Split => {
            &[Ring([5, 16, 3]), Ring([15, 16, 3]), Line(&[7, 13, 15, 1]), Line(&[13, 13, 5, 1])]
        }
        ToolKind::Delete => &[
            Line(&[2, 5, 18, 5]),
            Line(&[7, 5, 7, 2, 13, 2, 13, 5]),
            Line(&[4, 5, 5, 19, 15, 19, 16, 5]),
            Line(&[8, 9, 8, 15]),
            Line(&[12, 9, 12, 15]),
        ],
    }
}

/// `square` is where the grid goes.
pub(super) fn paint(painter: &Painter, square: Rect, icon: Icon, ink: Color32) {
    let unit = square.width() / GRID;
    let at = |x: u8, y: u8| -> Pos2 { square.min + unit * vec2(x.into(), y.into()) };
    let stroke = Stroke::new(1.5 * unit, ink);
    for &part in icon {
        match part {
            Line(points) => {
                painter.line(points.as_chunks().0.iter().map(|&[x, y]| at(x, y)).collect(), stroke)
            }
            Block([left, top, right, bottom]) => {
                painter.rect_filled(Rect::from_min_max(at(left, top), at(right, bottom)), 1, ink)
            }
            Dot([x, y, radius]) => painter.circle_filled(at(x, y), unit * f32::from(radius), ink),
            Ring([x, y, radius]) => {
                painter.circle_stroke(at(x, y), unit * f32::from(radius), stroke)
            }
        };
    }
}

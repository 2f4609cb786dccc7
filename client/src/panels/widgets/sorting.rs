//! The header of a table, and the order that a click on it puts the rows in.

use std::cmp::Ordering;

use egui::{Align2, CursorIcon, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::{set, write};
use crate::fonts::{regular, semibold};
use crate::panels::theme::{EDGE, MUTED, TEXT};
use crate::text::{natural_order, searchable};

const HEIGHT: f32 = 20.0;
/// The margin that [`super::rows`] leaves at each side, and the room for the arrow after a title.
const MARGIN: f32 = 8.0;
const ARROW: f32 = 17.0;

/// A column of a table whose rows are `R`s, read with the help of a `C`.
pub(in crate::panels) struct Column<C: ?Sized, R> {
    pub(in crate::panels) title: &'static str,
    /// That of a column of numbers, which stand at the right. The rest are set from the left.
    pub(in crate::panels) width: Option<f32>,
    pub(in crate::panels) cell: fn(&C, &R) -> Cell,
}

/// What a row is sorted by.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::panels) enum Cell {
    Number(i64),
    /// It comes from [`Cell::text`].
    Text(String),
    /// It goes last, whichever way the rest run.
    Empty,
}

impl Cell {
    /// Case and accents make no difference, and `9` comes before `10`.
    pub(in crate::panels) fn text(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(searchable(text)) }
    }

    pub(in crate::panels) fn count(count: usize) -> Self {
        Self::Number(count as i64)
    }
}

/// The column that a table is sorted by, which at first is its first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::panels) struct Sorting {
    pub(in crate::panels) column: usize,
    is_descending: bool,
}

/// Where each column of numbers is in a row, with its place among all the columns.
fn number_columns<C: ?Sized, R>(
    columns: &[Column<C, R>],
    row: Rect,
) -> impl Iterator<Item = (usize, Rect)> {
    let widths =
        columns.iter().enumerate().rev().filter_map(|(place, it)| Some((place, it.width?)));
    widths.scan(row.right(), move |right, (place, width)| {
        *right -= width;
        Some((place, Rect::from_x_y_ranges(*right..=*right + width, row.y_range())))
    })
}

/// Paints a row's numbers under their titles, and returns the room that is left of them.
pub(in crate::panels) fn numbers<C: ?Sized, R>(
    ui: &Ui,
    columns: &[Column<C, R>],
    row: Rect,
    words: impl Fn(usize) -> (String, egui::Color32),
) -> Rect {
    number_columns(columns, row).fold(row, |rest, (place, cell)| {
        let ((words, colour), at) = (words(place), (Align2::RIGHT_CENTER, cell.right_center()));
        let written = write(ui, at, &words, (regular(12.0), colour), cell.width() + MARGIN);
        if words.is_empty() { rest } else { rest.with_max_x(written.left() - 6.0) }
    })
}

impl Sorting {
    /// Shows the titles. A click on one sorts by it, with numbers from the greatest, and a second
    /// click turns that round.
    pub(in crate::panels) fn header<C: ?Sized, R>(
        &mut self,
        ui: &mut Ui,
        columns: &[Column<C, R>],
    ) {
        let (whole, header) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
        ui.painter().hline(whole.x_range(), whole.bottom(), Stroke::new(1.0, EDGE));
        ui.add_space(2.0 - ui.spacing().item_spacing.y);
        let row = whole.shrink2(vec2(MARGIN, 0.0));
        let mut left = row.left();
        for (place, column) in columns.iter().enumerate() {
            let galley = set(ui, &column.title.to_uppercase(), semibold(9.5), f32::INFINITY);
            let width = galley.size().x;
            let (title, arrow) = match number_columns(columns, row).find(|it| it.0 == place) {
                Some((_, cell)) => (cell.right() - width, cell.right() - width - 5.5),
                None => {
                    left += width + ARROW;
                    (left - width - ARROW, left - ARROW + 5.5)
                }
            };
            let xs = title.min(arrow - 4.0)..=(title + width).max(arrow + 4.0);
            let target = Rect::from_x_y_ranges(xs, row.y_range());
            let response = (ui.interact(target, header.id.with(place), Sense::CLICK))
                .on_hover_cursor(CursorIcon::PointingHand);
            if response.clicked() {
                let is_descending =
                    if self.column == place { !self.is_descending } else { column.width.is_some() };
                *self = Self { column: place, is_descending };
                ui.request_repaint();
            }
            let colour = if self.column == place || response.hovered() { TEXT } else { MUTED };
            ui.painter().galley(
                pos2(title, row.center().y - galley.size().y / 2.0),
                galley,
                colour,
            );
            if self.column == place {
                let (middle, tip) =
                    (pos2(arrow, row.center().y), if self.is_descending { 2.0 } else { -2.0 });
                let corners = [vec2(-1.5 * tip, -tip), vec2(1.5 * tip, -tip), vec2(0.0, tip)];
                let corners = corners.map(|corner| middle + corner).to_vec();
                ui.painter().add(Shape::convex_polygon(corners, colour, Stroke::NONE));
            }
        }
    }

    fn compare(self, a: &Cell, b: &Cell) -> Ordering {
        let order = match (a, b) {
            (Cell::Number(a), Cell::Number(b)) => a.cmp(b),
            (Cell::Text(a), Cell::Text(b)) => natural_order(a, b),
            _ => return (*a == Cell::Empty).cmp(&(*b == Cell::Empty)),
        };
        if self.is_descending { order.reverse() } else { order }
    }

    /// Rows that are alike in the column keep their order.
    pub(in crate::panels) fn sorted<C: ?Sized, R>(
        self,
        (columns, context): (&[Column<C, R>], &C),
        rows: impl IntoIterator<Item = R>,
    ) -> Vec<R> {
        let cell = columns[self.column].cell;
        let mut rows: Vec<(Cell, R)> =
            rows.into_iter().map(|row| (cell(context, &row), row)).collect();
        rows.sort_by(|a, b| self.compare(&a.0, &b.0));
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_naturally_either_way_with_the_nameless_last() {
        let columns =
            [Column::<(), &str> { title: "Name", width: None, cell: |(), it| Cell::text(it) }];
        let sorted = |is_descending| {
            let names = ["Metro 10", "", "Étoile", "metro 9", "Fen"];
            Sorting { column: 0, is_descending }.sorted((&columns, &()), names)
        };
        assert_eq!(sorted(false), ["Étoile", "Fen", "metro 9", "Metro 10", ""]);
        assert_eq!(sorted(true), ["Metro 10", "metro 9", "Fen", "Étoile", ""]);
    }
}

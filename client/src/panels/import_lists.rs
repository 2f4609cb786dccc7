//! What an import inferred and what it left out. A click goes to the place.

use authoring::earth::LatLon;
use basemap::Mercator;
use egui::{ScrollArea, Ui};

use super::PanelContext;
use super::theme::{MUTED, WARNING};
use super::widgets::{Cell, Column, Sorting, callout, field, rows, tab, two_lines};
use crate::text::{searchable, shown};
use crate::viewer::Imported;

/// What, why, and where if that is known.
type Row<'a> = (&'a str, &'a str, Option<LatLon>);

/// A row of a table is whether it was left out, and its place in its list.
const COLUMNS: [Column<Imported, (bool, usize)>; 2] = [
    Column {
        title: "What",
        width: None,
        cell: |all, &(is_dropped, at)| {
            row(all, is_dropped, at).map_or(Cell::Empty, |it| Cell::text(it.0))
        },
    },
    Column {
        title: "Why",
        width: None,
        cell: |all, &(is_dropped, at)| {
            row(all, is_dropped, at).map_or(Cell::Empty, |it| Cell::text(it.1))
        },
    },
];

#[derive(Default)]
pub(super) struct ImportLists {
    shows_dropped: bool,
    search: String,
    sorting: Sorting,
    /// The rows that were found, and the list, the search and the order that they are for.
    found: Option<((bool, String, Sorting), Vec<usize>)>,
    chosen: Option<usize>,
}

fn row(imported: &Imported, is_dropped: bool, index: usize) -> Option<Row<'_>> {
    match is_dropped {
        true => imported.dropped.get(index).map(|it| (&*it.what, &*it.why, it.place())),
        false => imported
            .inferred
            .get(index)
            .map(|it| (it.what, &*it.why, Some(LatLon { lat: it.lat, lon: it.lon }))),
    }
}

impl ImportLists {
    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let Some(imported) = &cx.session.imported else { return };
        ui.horizontal(|ui| {
            for (is_dropped, name, count) in [
                (false, "Inferred", imported.inferred.len()),
                (true, "Left out", imported.dropped.len()),
            ] {
                if tab(ui, &format!("{name} {count}"), self.shows_dropped == is_dropped).clicked() {
                    (self.shows_dropped, self.chosen) = (is_dropped, None);
                }
            }
        });
        ui.add(field(&mut self.search, "Search"));
        let (wanted, row) =
            ((self.shows_dropped, searchable(&self.search), self.sorting), |index| {
                row(imported, self.shows_dropped, index)
            });
        self.found.take_if(|(asked, _)| *asked != wanted);
        let (_, found) = self.found.get_or_insert_with(|| {
            let all = (0..).map_while(|index| Some((index, row(index)?)));
            let found = all
                .filter(|(_, it)| searchable(&format!("{} {}", it.0, it.1)).contains(&wanted.1))
                .map(|it| (self.shows_dropped, it.0));
            let found = self.sorting.sorted((&COLUMNS, imported), found);
            (wanted, found.into_iter().map(|it| it.1).collect())
        });
        if let Some((what, why, _)) = self.chosen.and_then(row) {
            callout(ui, &shown(&format!("{what}: {why}")), WARNING);
        }
        self.sorting.header(ui, &COLUMNS);
        let paint = |ui: &Ui, place: usize, rect| {
            row(found[place])
                .into_iter()
                .for_each(|(what, why, _)| two_lines(ui, rect, what, (why, MUTED)));
        };
        let is_chosen = |place: usize| self.chosen == Some(found[place]);
        if let Some(place) = rows(
            ui,
            ScrollArea::vertical().id_salt(self.shows_dropped),
            (found.len(), 42.0),
            is_chosen,
            paint,
        ) {
            self.chosen = Some(found[place]);
            cx.focus.wants_place = row(found[place])
                .and_then(|it| it.2)
                .map(|at| Mercator::from_degrees(at.lat, at.lon));
        }
    }
}

//! Choosing a file: a path to type, over a listing of its folder to click in.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use egui::{Align2, ScrollArea, Ui};

use super::theme::{self, MUTED, TEXT};
use super::widgets::{field, rows, write};
use crate::fonts::regular;
use crate::text::{natural_order, searchable};

#[derive(Default)]
pub(super) struct Picker {
    pub(super) text: String,
    /// Whether the field is to be given the keys.
    pub(super) wants_cursor: bool,
    /// The folder that is listed, and in it whether each entry is a file, and its name.
    listing: Option<(PathBuf, Vec<(bool, String)>)>,
    /// The pass in which it was last shown, and when the folder had then last changed.
    seen: (u64, Option<SystemTime>),
}

fn list(folder: &Path, extensions: &[&str]) -> Vec<(bool, String)> {
    let is_wanted = |path: &Path| {
        extensions.iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = (paths.filter(|path| path.is_dir() || is_wanted(path)))
        .filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_owned())))
        .filter(|(_, name)| !name.starts_with('.'))
        .collect();
    entries.sort_by(|a, b| {
        b.0.cmp(&a.0).then_with(|| natural_order(&searchable(&a.1), &searchable(&b.1)))
    });
    entries.splice(..0, folder.parent().map(|_| (false, "..".to_owned())));
    entries
}

impl Picker {
    pub(super) fn path(&self) -> Option<PathBuf> {
        // Explorer's "Copy as path" puts it in quotes, which no name on Windows has.
        let text = self.text.trim().trim_matches(|letter| cfg!(windows) && letter == '"');
        let rest = text.strip_prefix('~').and_then(|it| it.strip_prefix(std::path::is_separator));
        let at_home = rest.and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        (!text.is_empty()).then(|| at_home.unwrap_or_else(|| text.into()))
    }

    /// The file to write a world to. A name gets `.ilk` unless it ends in that or in `.toml`.
    pub(super) fn world_path(&self) -> Option<PathBuf> {
        let mut path = self.path().filter(|path| !path.is_dir())?;
        let is = |kind| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
        if !is("ilk") && !is("toml") {
            path.add_extension("ilk");
        }
        Some(path)
    }

    pub(super) fn show(&mut self, ui: &mut Ui, hint: &str, extensions: &[&str], height: f32) {
        let field = ui.add(field(&mut self.text, hint));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_cursor) {
            field.request_focus();
        }
        let path =
            std::path::absolute(self.path().unwrap_or_else(|| ".".into())).unwrap_or_default();
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        // Not every file system keeps a folder's time, so coming back to the page lists it afresh too.
        let (pass, changed) =
            (ui.cumulative_pass_nr(), folder.metadata().and_then(|it| it.modified()).ok());
        let (last_pass, last_changed) = std::mem::replace(&mut self.seen, (pass, changed));
        let is_stale = pass > last_pass + 1 || changed != last_changed;
        self.listing.take_if(|(listed, _)| is_stale || listed != folder);
        let (_, entries) =
            self.listing.get_or_insert_with(|| (folder.to_owned(), list(folder, extensions)));
        let paint = |ui: &Ui, row: usize, rect: egui::Rect| {
            let (text, colour) = match &entries[row] {
                (true, name) => (name.clone(), TEXT),
                (false, name) => (format!("{name}{}", std::path::MAIN_SEPARATOR), MUTED),
            };
            write(
                ui,
                (Align2::LEFT_CENTER, rect.left_center()),
                &text,
                (regular(13.0), colour),
                rect.width(),
            );
        };
        let area = ScrollArea::vertical().id_salt((hint, folder)).max_height(height);
        let is_chosen = |row: usize| folder.join(&entries[row].1) == path;
        let frame = egui::Frame::NONE.fill(theme::WELL).corner_radius(6).inner_margin(2);
        if let Some(row) =
            frame.show(ui, |ui| rows(ui, area, (entries.len(), 24.0), is_chosen, paint)).inner
        {
            let chosen = match entries[row].1.as_str() {
                ".." => folder.parent().unwrap_or(folder).to_owned(),
                name => folder.join(name),
            };
            self.text = chosen.display().to_string();
        }
    }
}

//! Choosing a file: a name to type, a listing to click in, and a button for the system's dialog.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::SystemTime;

use egui::{Align, Align2, Button, Label, Layout, PointerButton, RichText, ScrollArea, Ui};

use super::theme::{self, MUTED, TEXT};
use super::widgets::{field, rows, write};
use crate::fonts::regular;
use crate::text::{natural_order, searchable, shown};

/// A listing that is lower than this has no room for the name of its folder.
const ROOMY: f32 = 150.0;

/// What a picker is for.
pub(crate) struct FileKind {
    pub(super) hint: &'static str,
    /// What the system's dialog calls such files.
    pub(crate) name: &'static str,
    pub(crate) extensions: &'static [&'static str],
    pub(crate) is_for_saving: bool,
}

/// A path, none if the player cancelled, or why the system has no dialog.
type Answer = Result<Option<PathBuf>, String>;

/// A wish for the system's dialog.
pub(crate) struct FileRequest {
    pub(crate) kind: &'static FileKind,
    /// The file or the folder to begin at.
    pub(crate) start: PathBuf,
    pub(crate) answer: Sender<Answer>,
}

/// What has come of showing a picker.
pub(super) enum Picked {
    /// The player is done, by a double click or in the system's dialog.
    File,
    Dialog(FileRequest),
    Fault(String),
}

struct Entry {
    is_file: bool,
    name: String,
    /// When a file last changed.
    date: String,
}

#[derive(Default)]
pub(super) struct Picker {
    pub(super) text: String,
    /// The folder that the text starts from. If it is empty, that is the program's.
    pub(super) base: PathBuf,
    /// Whether the field is to be given the keys.
    pub(super) wants_cursor: bool,
    /// The folder that is listed, and what is in it.
    listing: Option<(PathBuf, Vec<Entry>)>,
    /// The pass in which it was last shown, and when the folder had then last changed.
    seen: (u64, Option<SystemTime>),
    dialog: Option<Receiver<Answer>>,
}

/// When a file last changed, in local time.
pub(super) fn date_of(path: &Path) -> String {
    let time = path.metadata().and_then(|it| it.modified()).ok();
    let time = time.and_then(|time| jiff::Zoned::try_from(time).ok());
    time.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

fn list(folder: &Path, extensions: &[&str]) -> Vec<Entry> {
    let is_wanted = |path: &Path| {
        extensions.iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let entry = |path: PathBuf| {
        let (is_file, name) = (!path.is_dir(), path.file_name()?.to_str()?.to_owned());
        let is_listed = !name.starts_with('.') && (!is_file || is_wanted(&path));
        let date = if is_listed && is_file { date_of(&path) } else { String::new() };
        is_listed.then_some(Entry { is_file, name, date })
    };
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = paths.filter_map(entry).collect();
    entries.sort_by(|a, b| {
        let by_name = || natural_order(&searchable(&a.name), &searchable(&b.name));
        b.is_file.cmp(&a.is_file).then_with(by_name)
    });
    let up = Entry { is_file: false, name: "..".to_owned(), date: String::new() };
    entries.splice(..0, folder.parent().map(|_| up));
    entries
}

/// Names a folder, beside buttons for the user's own. Returns the one that was clicked.
fn places(ui: &mut Ui, folder: &Path) -> Option<PathBuf> {
    let places = [
        ("Downloads", dirs::download_dir()),
        ("Documents", dirs::document_dir()),
        ("Home", dirs::home_dir()),
    ];
    let size = egui::vec2(ui.available_width(), 28.0);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let buttons = places.into_iter().filter_map(|(name, place)| {
            let place = place.filter(|place| place.is_dir())?;
            ui.add(Button::selectable(place == folder, name)).clicked().then_some(place)
        });
        let clicked = buttons.fold(None, |_, place| Some(place));
        let name = RichText::new(shown(&folder.display().to_string())).weak();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(name).truncate())
        });
        clicked
    });
    row.inner
}

impl Picker {
    pub(super) fn path(&self) -> Option<PathBuf> {
        // Explorer's "Copy as path" puts it in quotes, which no name on Windows has.
        let text = self.text.trim().trim_matches(|letter| cfg!(windows) && letter == '"');
        let rest = text.strip_prefix('~').and_then(|it| it.strip_prefix(std::path::is_separator));
        let at_home = rest.and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        (!text.is_empty()).then(|| at_home.unwrap_or_else(|| self.base.join(text)))
    }

    /// The same, unless it is a folder.
    pub(super) fn file(&self) -> Option<PathBuf> {
        self.path().filter(|path| !path.is_dir())
    }

    /// The file to write a world to. A name gets `.ilk` unless it ends in that or in `.toml`.
    pub(super) fn world_path(&self) -> Option<PathBuf> {
        let mut path = self.file()?;
        let is = |kind| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
        if !is("ilk") && !is("toml") {
            path.add_extension("ilk");
        }
        Some(path)
    }

    /// Goes to a file or a folder. Where the folder is named above the listing, the field holds
    /// only a file's name, and one that is to be saved under goes along to the next folder.
    fn go_to(&mut self, path: PathBuf, kind: &FileKind, is_roomy: bool) {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        match path.parent().filter(|_| !path.is_dir()) {
            _ if !is_roomy => self.text = path.display().to_string(),
            Some(folder) => (self.base, self.text) = (folder.to_owned(), name(&path)),
            None => {
                let kept = self.file().filter(|_| kind.is_for_saving);
                (self.base, self.text) = (path, kept.as_deref().map(name).unwrap_or_default());
            }
        }
        self.wants_cursor |= kind.is_for_saving;
    }

    /// Shows the field, and says whether its button was clicked.
    fn field(&mut self, ui: &mut Ui, hint: &str) -> bool {
        let row = ui.horizontal(|ui| {
            let width = ui.available_width() - 104.0;
            let field = ui.add(field(&mut self.text, hint).desired_width(width));
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_cursor) {
                field.request_focus();
            }
            let button = Button::new("Browse…").min_size(egui::vec2(ui.available_width(), 28.0));
            ui.add_enabled(self.dialog.is_none(), button).clicked()
        });
        row.inner
    }

    /// Shows what is in a folder, and returns the path that was clicked.
    fn listing(
        &mut self,
        ui: &mut Ui,
        (folder, chosen): (&Path, &Path),
        kind: &FileKind,
        height: f32,
    ) -> Option<PathBuf> {
        // Not every file system keeps a folder's time, so coming back to the page lists it afresh too.
        let (pass, changed) =
            (ui.cumulative_pass_nr(), folder.metadata().and_then(|it| it.modified()).ok());
        let (last_pass, last_changed) = std::mem::replace(&mut self.seen, (pass, changed));
        let is_stale = pass > last_pass + 1 || changed != last_changed;
        self.listing.take_if(|(listed, _)| is_stale || listed != folder);
        let (_, entries) =
            self.listing.get_or_insert_with(|| (folder.to_owned(), list(folder, kind.extensions)));
        let paint = |ui: &Ui, row: usize, rect: egui::Rect| {
            let Entry { is_file, name, date } = &entries[row];
            let at = (Align2::RIGHT_CENTER, rect.right_center());
            let room = rect.width() - write(ui, at, date, (regular(11.5), MUTED), 120.0).width();
            let (text, colour) = match is_file {
                true => (name.clone(), TEXT),
                false => (format!("{name}{MAIN_SEPARATOR}"), MUTED),
            };
            let at = (Align2::LEFT_CENTER, rect.left_center());
            write(ui, at, &text, (regular(13.0), colour), room - 8.0);
        };
        let area = ScrollArea::vertical().id_salt((kind.hint, folder));
        let area = area.min_scrolled_height(0.0).max_height(height);
        let is_chosen = |row: usize| folder.join(&entries[row].name) == chosen;
        let shown =
            theme::well().show(ui, |ui| rows(ui, area, (entries.len(), 24.0), is_chosen, paint));
        shown.inner.map(|row| match entries[row].name.as_str() {
            ".." => folder.parent().unwrap_or(folder).to_owned(),
            name => folder.join(name),
        })
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        kind: &'static FileKind,
        height: f32,
    ) -> Option<Picked> {
        let (browses, is_roomy) = (self.field(ui, kind.hint), height >= ROOMY);
        let path = self.path().unwrap_or_else(|| self.base.join("."));
        let path = std::path::absolute(path).unwrap_or_default();
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let place = is_roomy.then(|| places(ui, folder)).flatten();
        let height = if is_roomy { height - 36.0 } else { height };
        let clicked = self.listing(ui, (folder, &path), kind, height);
        // The second click of a double one on a folder falls on whatever is in that.
        if ui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary)) {
            return clicked.filter(|it| *it == path && it.is_file()).map(|_| Picked::File);
        }
        place.or(clicked).into_iter().for_each(|it| self.go_to(it, kind, is_roomy));
        if browses {
            let (answer, dialog) = mpsc::channel();
            self.dialog = Some(dialog);
            // A dialog opens inside a folder only if its name ends in a separator.
            let start = if path.is_dir() { path.join("") } else { path };
            return Some(Picked::Dialog(FileRequest { kind, start, answer }));
        }
        let answer = self.dialog.as_ref()?.try_recv().ok()?;
        self.dialog = None;
        ui.request_repaint();
        match answer {
            Ok(path) => self.go_to(path?, kind, is_roomy),
            Err(why) => {
                let text = format!("The system's file dialog did not open, so choose here. {why}");
                return Some(Picked::Fault(text));
            }
        }
        Some(Picked::File)
    }
}

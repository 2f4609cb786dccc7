//! The player's own blueprints, each a file in one folder.
//!
//! A blueprint is a scenario that holds only track and what stands on it, under a first line that
//! gives its version. Nothing here writes over a file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sim_deterministic::World;

use crate::text::natural_order;

const HEADER: &str = "# Interlock blueprint, version";
const VERSION: u32 = 1;
const EXTENSION: &str = "toml";
/// With each letter taking four bytes, a file's name is then within what any system allows.
pub(crate) const MOST_LETTERS: usize = 60;
/// Windows takes a name that begins with one of these for a device.
const DEVICES: [&str; 8] = ["CON", "PRN", "AUX", "NUL", "COM", "LPT", "CONIN$", "CONOUT$"];

/// A name as a file's. What some system would refuse or change is written as in a URL.
fn file_name(name: &str) -> String {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let is_device = DEVICES.contains(&stem.trim_end_matches(char::is_numeric));
    let letter = |(place, letter): (usize, char)| {
        let is_first_unsafe = place == 0 && (is_device || letter == '.');
        match is_first_unsafe || letter.is_ascii_control() || r#"<>:"/\|?*%"#.contains(letter) {
            true => format!("%{:02X}", u32::from(letter)),
            false => letter.to_string(),
        }
    };
    name.chars().enumerate().map(letter).chain([format!(".{EXTENSION}")]).collect()
}

fn name_of(path: &Path) -> Option<String> {
    path.extension().filter(|it| it.eq_ignore_ascii_case(EXTENSION))?;
    let stem = path.file_stem()?.to_string_lossy();
    let mut parts = stem.split('%');
    let escaped = |part: &str| {
        let code =
            part.get(..2).and_then(|it| u8::from_str_radix(it, 16).ok()).filter(u8::is_ascii);
        code.map_or(format!("%{part}"), |code| format!("{}{}", char::from(code), &part[2..]))
    };
    Some(parts.next()?.to_owned() + &parts.map(escaped).collect::<String>())
}

/// One saved blueprint.
#[derive(Clone, PartialEq)]
pub(crate) struct Blueprint {
    pub(crate) name: String,
    path: PathBuf,
}

impl Blueprint {
    pub(crate) fn read(&self) -> Result<World, String> {
        let cannot = |why: &str| format!("cannot use the blueprint “{}”: {why}", self.name);
        let bytes = fs::read(&self.path).map_err(|error| cannot(&error.to_string()))?;
        let text = String::from_utf8_lossy(&bytes);
        // With no such line it is any scenario, whose track is taken.
        let first = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
        match first.strip_prefix(HEADER).map(str::trim) {
            Some(version) if version.parse() != Ok(VERSION) => Err(cannot(&format!(
                "it is of version {version}, and this Interlock reads version {VERSION}"
            ))),
            _ => scenario::read_scenario(&self.path)
                .map_err(|error| cannot(error.to_string().lines().next().unwrap_or_default())),
        }
    }

    pub(crate) fn delete(&self) -> Result<(), String> {
        fs::remove_file(&self.path)
            .map_err(|error| format!("cannot delete {:?}: {error}", self.path))
    }
}

/// Where blueprints are kept, if there is a home folder.
pub(crate) struct Blueprints(pub(crate) Option<PathBuf>);

impl Blueprints {
    fn folder(&self) -> Result<&Path, String> {
        let variable = game_loop::HOME_VARIABLE;
        self.0.as_deref().ok_or_else(|| format!("set {variable} to a folder to keep blueprints in"))
    }

    /// In order of name, whether or not they can be read.
    pub(crate) fn list(&self) -> Result<Vec<Blueprint>, String> {
        let folder = self.folder()?;
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|error| format!("cannot read {folder:?}: {error}"))?,
        };
        let paths = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
        let mut found: Vec<_> =
            paths.filter_map(|path| Some(Blueprint { name: name_of(&path)?, path })).collect();
        found.sort_by(|a, b| natural_order(&a.name.to_lowercase(), &b.name.to_lowercase()));
        Ok(found)
    }

    pub(crate) fn save(&self, name: &str, blueprint: &World) -> Result<(), String> {
        let (name, folder) = (name.trim(), self.folder()?);
        if !(1..=MOST_LETTERS).contains(&name.chars().count()) {
            return Err(format!("a blueprint needs a name of 1 to {MOST_LETTERS} letters"));
        }
        // Some systems take names that differ only in case for one.
        let path = folder.join(file_name(name));
        if path.exists()
            || self.list()?.iter().any(|it| it.name.to_lowercase() == name.to_lowercase())
        {
            return Err(format!("there is a blueprint called “{name}” already"));
        }
        let fill = |file: &mut fs::File| {
            writeln!(file, "{HEADER} {VERSION}")?;
            scenario::write_scenario(blueprint.design(), file)
        };
        let written = fs::create_dir_all(folder).and_then(|()| atomic_file::write(&path, fill));
        written.map(drop).map_err(|error| format!("cannot write {path:?}: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shuttle() -> World {
        scenario::read_scenario(Path::new("../examples/shuttle.toml")).unwrap()
    }

    #[test]
    fn any_name_comes_back_from_a_file_that_windows_allows_and_none_is_written_over() {
        let folder = tempfile::tempdir().unwrap();
        let blueprints = Blueprints(Some(folder.path().join("blueprints")));
        assert!(blueprints.list().unwrap().is_empty());
        let names = ["100%25", "../up", "a\\b: c?", "Com1.x", "ends.", "nul", "新神戸"];
        names.iter().for_each(|name| blueprints.save(name, &shuttle()).unwrap());
        let list = blueprints.list().unwrap();
        assert_eq!(list.iter().map(|it| &it.name).collect::<Vec<_>>(), names);
        let files: Vec<_> = list.iter().map(|it| it.path.file_stem().unwrap()).collect();
        let safe =
            ["100%2525", "%2E.%2Fup", "a%5Cb%3A c%3F", "%43om1.x", "ends.", "%6Eul", "新神戸"];
        assert_eq!(files, safe);
        assert_eq!(list[0].read().unwrap().design().hash(), shuttle().design().hash());

        let fault = |name: &str| blueprints.save(name, &shuttle()).unwrap_err();
        assert_eq!(fault(" NUL "), "there is a blueprint called “NUL” already");
        assert_eq!(
            [fault(" "), fault(&"x".repeat(61))],
            ["a blueprint needs a name of 1 to 60 letters"; 2]
        );
    }

    #[test]
    fn a_damaged_or_a_later_file_says_so_and_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let blueprints = Blueprints(Some(folder.path().to_owned()));
        for (name, text, fault) in [
            ("Cut", "# Interlock blueprint, version 1\n[nodes]\nwest = { lat =", "Cut.toml:3"),
            ("Later", "# Interlock blueprint, version 2\n", "it is of version 2"),
        ] {
            let path = folder.path().join(file_name(name));
            fs::write(&path, text).unwrap();
            let said = blueprints.list().unwrap().pop().unwrap().read().err().unwrap();
            assert!(said.contains(name) && said.contains(fault), "{said}");
            assert!(blueprints.save(name, &shuttle()).is_err());
            assert_eq!(fs::read_to_string(path).unwrap(), text);
        }
    }
}

//! Files as people write them, and keys as they bind them.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers};

use super::*;

fn open(bytes: impl AsRef<[u8]>) -> (SettingsFile, PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, bytes).unwrap();
    (SettingsFile::open(Some(path.clone())), path, folder)
}

fn chord(text: &str) -> Chord {
    text.parse().unwrap()
}

fn bind(title: &str, key: &str) -> Change {
    let action = ACTIONS.iter().position(|action| action.title == title).unwrap();
    Change::Keys(vec![(action, Some(chord(key)))])
}

#[test]
fn every_setting_comes_back_from_a_new_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = Some(folder.path().join("home/settings.toml"));
    let mut file = SettingsFile::open(path.clone());
    for change in [
        Change::Scale(1.3),
        Change::Units(Units::Imperial),
        Change::Currency("\"€".to_owned()),
        Change::GraphicsCard("Card (rev. 2)".to_owned()),
        bind("Track tool", "Ctrl+Shift+\\"),
    ] {
        let before = file.settings.clone();
        file.change(change);
        assert_ne!(file.settings, before);
    }
    let again = SettingsFile::open(path);
    assert_eq!((again.settings, again.faults), (file.settings, Vec::new()));
}

#[test]
fn a_change_keeps_comments_mistakes_and_what_was_typed_meanwhile() {
    let (mut file, path, _folder) = open("scale = 2");
    fs::write(&path, "# mine\nscale = 2  # large\nunit = 'x'\n").unwrap();
    file.change(Change::Scale(1.5));
    file.change(bind("Pause", "k"));
    file.change(bind("Follow", "L"));
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        "# mine\nscale = 1.5  # large\nunit = 'x'\n\n[keys]\nfollow = \"L\"\npause = \"K\"\n"
    );
}

#[test]
fn a_wrong_value_is_named_with_its_line_and_the_rest_is_used() {
    let text = "scale = 125\r\nunits = ' Imperial'\r\ncurency = '$'\r\n[keys]\r\npause = 'Esc'\r\n\
                folow = 'K'\r\ncurrency = '$'\r\nsave = 'ctrl + page up'\r\nquit = 'Tab'\r\n";
    let utf_16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, ..) in [open(text), open(utf_16)] {
        let causes = [
            ":1: \"scale\" is ignored: it must be a number from 0.5 to 3",
            ":3: \"curency\" is ignored: there is no such setting; the nearest is \"currency\"",
            ":5: \"pause\" is ignored: that key cannot be given another use",
            ":6: \"folow\" is ignored: there is no such action; the nearest is \"follow\"",
            ":7: \"currency\" is ignored: it belongs above the line [keys]",
            ":9: \"quit\" is ignored: that key cannot be given another use",
        ];
        assert_eq!(file.faults.len(), causes.len());
        file.faults.iter().zip(causes).for_each(|(it, cause)| assert!(it.contains(cause), "{it}"));
        assert_eq!((file.settings.scale, file.settings.units), (1.0, Units::Imperial));
        file.settings.put_in_force();
        assert_eq!(key_name(Chord::ctrl(Key::S)), "Ctrl+Page Up");
    }
}

#[test]
fn a_file_that_cannot_be_read_or_added_to_is_never_written() {
    for (bytes, cause) in [
        (&b"scale = 2\nunits = imperial\n"[..], "settings.toml:2: this is not TOML"),
        (b"\ncurrency = '\xa3'", "settings.toml:2: this is not UTF-8"),
        (b"keys = { follow = 'L' }", "put keys under the line [keys]"),
    ] {
        let (mut file, path, _folder) = open(bytes);
        file.change(bind("Pause", "K"));
        assert!(file.faults.concat().contains(cause), "{:?}", file.faults);
        assert_eq!(fs::read(&path).unwrap(), bytes);

        fs::write(&path, "units = 'imperial'").unwrap();
        file.reload();
        assert_eq!((file.settings.units, file.faults.len()), (Units::Imperial, 0));
    }
}

#[test]
fn no_two_actions_share_a_name_or_a_default_and_each_default_can_be_written() {
    for action in ACTIONS.iter() {
        let alike =
            ACTIONS.iter().filter(|it| it.name == action.name || it.default == action.default);
        assert_eq!(alike.count(), 1, "{}", action.name);
        assert_eq!(action.default.to_string().parse(), Ok(action.default));
    }
}

#[test]
fn a_bound_key_stands_for_the_default_except_where_it_would_be_text() {
    let (file, ..) = open("[keys]\nrotate = 'T'\nsave = 'F10'\ntrains = 'K'\nundo = ''");
    let meaning = |key, is_typing| file.settings.keys.meaning(chord(key), is_typing);
    let shifted = Chord::of(Key::R, Modifiers::SHIFT);
    assert_eq!((meaning("T", false), meaning("Shift+T", false)), (Some(chord("R")), Some(shifted)));
    assert_eq!(["R", "Alt+R", "Ctrl+Z"].map(|key| meaning(key, false)), [None; 3]);
    assert_eq!((meaning("F10", true), meaning("Ctrl+S", true)), (Some(chord("Ctrl+S")), None));
    for key in ["K", "T", "R", "Ctrl+Z", "Enter", "Left"] {
        assert_eq!(meaning(key, true), Some(chord(key)));
    }
}

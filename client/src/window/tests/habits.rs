//! What any desktop program does: Esc, settings, and choosing files.

use std::fs;

use editor_predictor::ToolKind;

use super::*;
use crate::window::app::WindowRequest;

impl Player {
    fn shows(&mut self, words: &str) -> bool {
        self.until("a frame", |player| Some(player.place_of(words).is_some()))
    }

    fn open_settings(&mut self) {
        self.press(Key::Escape);
        self.choose("Settings");
    }

    fn tool(&self) -> ToolKind {
        self.app.building.editor.tool()
    }
}

fn with_settings(path: &Path) -> Player {
    let settings = SettingsFile::open(Some(path.to_owned()));
    Player::with_settings(alone(World::default()), Look::default(), settings)
}

#[test]
fn each_press_of_esc_closes_the_top_thing_and_no_other() {
    let mut player = Player::new(alone(morning()), Look::default());
    player.search(Key::F3, "HERON");
    player.find("DEPARTURES");
    player.app.focus.wants_editor = Some(crate::panels::Subject::Company);
    player.frame(Vec::new());
    [Key::F2, Key::T].into_iter().for_each(|key| player.press(key));
    let start = player.app.camera.clear.center() + vec2(0.0, 250.0);
    [true, false].into_iter().for_each(|pressed| player.button(start, pressed));
    player.frame(vec![Event::PointerMoved(start + vec2(90.0, 0.0))]);
    let open = |player: &mut Player| {
        let has_popup = player.shows("Dark ground");
        let app = &player.app;
        [
            has_popup,
            !app.building.editor.preview().sketch.stretches.is_empty(),
            app.building.has_tool(),
            app.panels.editors.title().is_some(),
            app.focus.selected.is_some(),
            app.camera.clear.left() > 0.0,
        ]
    };
    player.choose("View");
    player.frame(vec![Event::PointerMoved(start + vec2(90.0, 0.0))]);
    for closed in 0..=6 {
        assert_eq!(open(&mut player), std::array::from_fn(|place| place >= closed));
        assert!(!player.app.panels.start.is_open);
        player.press(Key::Escape);
    }
    assert!(player.app.panels.start.is_open);
}

#[test]
fn esc_leaves_a_question_before_the_page_that_asked_it() {
    let (mut player, folder) =
        (Player::new(alone(World::default()), Look::default()), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("city.ilk"), "an evening's work").unwrap();
    player.press(Key::F1);
    player.press_with(Modifiers::COMMAND, Key::S);
    player.find("Save the world");
    player.write(&folder.path().join("city").display().to_string());
    player.press(Key::Enter);
    player.find("Replace that file?");
    player.press(Key::Escape);
    assert!(player.shows("Save the world"));
    player.press(Key::Escape);
    assert!(!player.shows("Save the world") && player.shows("0 trains"));
}

#[test]
fn a_key_is_bound_on_the_page_shows_its_conflict_and_lasts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mut player = with_settings(&path);
    player.open_settings();
    player.choose("Keys");
    player.click("Find an action");
    player.write("track tool");
    player.choose("T");
    player.press(Key::Tab);
    player.find("Tab is reserved");
    player.press(Key::S);
    player.find("also Station tool");
    player.find("Another action has the key of: Station tool");
    player.choose("S");
    player.press(Key::Escape);
    player.choose("S");
    player.press_with(Modifiers::COMMAND, Key::K);
    assert!(!player.shows("Station tool"));

    let mut player = with_settings(&path);
    player.press(Key::T);
    assert_eq!(player.tool(), ToolKind::Look);
    player.press_with(Modifiers::COMMAND, Key::K);
    assert_eq!(
        (player.tool(), crate::settings::key_name(Key::T)),
        (ToolKind::Track, "Ctrl+K".into())
    );

    player.press(Key::Escape);
    player.open_settings();
    ["Keys", "Reset all", "Back"].into_iter().for_each(|words| player.choose(words));
    player.press(Key::T);
    assert_eq!(player.tool(), ToolKind::Track);
}

#[test]
fn a_rebound_key_pans_only_while_it_is_held() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("settings.toml"), "[keys]\npan_right = 'D'").unwrap();
    let mut player = with_settings(&folder.path().join("settings.toml"));
    let before = player.app.camera.view.center;
    player.press(Key::D);
    let after = player.app.camera.view.center;
    player.press(Key::ArrowRight);
    assert!(
        after.x > before.x
            && player.app.camera.view.center == after
            && !player.app.building.has_tool()
    );
}

#[test]
fn scale_units_and_currency_last_and_a_bad_file_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mut player = with_settings(&path);
    player.open_settings();
    ["Imperial", "no sign"].into_iter().for_each(|words| player.choose(words));
    player.write("£");
    (0..2).for_each(|_| player.press_with(Modifiers::COMMAND, Key::Plus));

    let mut player = with_settings(&path);
    player.size /= 1.2;
    player.open_settings();
    for words in ["120%", "394 ft, 5.0 mi and 62 mph", "£25,000"] {
        player.find(words);
    }
    assert_eq!(player.app.scene_builder.context.zoom_factor(), 1.2);

    fs::write(&path, "\nunits = imperial").unwrap();
    with_settings(&path).find("settings.toml:2: this is not TOML");
}

#[test]
fn a_click_on_a_player_goes_to_them_and_hashes_are_only_in_the_debugging_panel() {
    let mut player = Player::new(game().0, Look::default());
    player.click("42 ms");
    player.until("the camera to go there", |Player { app, .. }| {
        let pixel = Pos2::from(app.camera.view.pixel(basemap::Mercator::from_degrees(48.0, 2.0)));
        (pixel.distance(app.camera.clear.center()) < 1.0).then_some(())
    });
    assert!(!player.shows("ash") && !player.shows("2880000"));
    player.press(Key::F12);
    assert!(player.shows("hashes agree") && player.shows("2880000") && player.shows("tick 360000"));
}

#[test]
fn a_name_goes_along_to_the_folder_that_is_clicked_and_a_double_click_chooses_a_file() {
    let (mut player, folder) =
        (Player::new(alone(World::default()), Look::default()), tempfile::tempdir().unwrap());
    fs::create_dir(folder.path().join("lines")).unwrap();
    player.press_with(Modifiers::COMMAND, Key::S);
    player.find("Save the world");
    player.write(&folder.path().join("city").display().to_string());
    player.click("lines");
    player.press(Key::Enter);
    player.find("Saved as");
    assert!(folder.path().join("lines/city.ilk").is_file());

    player.press_with(Modifiers::COMMAND, Key::O);
    player.find("Open a world");
    player.write(&folder.path().join("lines").display().to_string());
    let pos = player.until("the file", |it| {
        it.texts.iter().find(|it| it.0 == "city.ilk").map(|it| it.1.center())
    });
    player.frame(vec![Event::PointerMoved(pos)]);
    for pressed in [true, false, true, false] {
        // Each frame takes half a second, which would be too slow.
        player.seconds -= 0.49;
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        player.frame(vec![Event::PointerButton { pos, button, pressed, modifiers }]);
    }
    // The launcher refuses every file in these words.
    player.find("not here");
}

#[test]
fn what_the_systems_dialog_answers_is_acted_on_and_a_save_over_a_file_still_asks() {
    let (mut player, folder) =
        (Player::new(alone(World::default()), Look::default()), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("city.ilk"), "an evening's work").unwrap();
    player.press_with(Modifiers::COMMAND, Key::S);
    for (answer, words) in [
        (Ok(None), "Save the world"),
        (Err("No portal.".to_owned()), "choose here. No portal."),
        (Ok(Some(folder.path().join("city"))), "Replace that file?"),
    ] {
        player.click("Browse");
        let Some(WindowRequest::FileDialog(request)) = player.app.requests.pop() else {
            panic!("no dialog was asked for");
        };
        assert!(request.kind.is_for_saving);
        request.answer.send(answer).unwrap();
        player.find(words);
    }
}

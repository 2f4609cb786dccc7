//! Works the window as a player would, and reads its panels.

use super::*;

const RING: egui::Color32 = egui::Color32::from_rgb(0xff, 0x3d, 0xbb);

/// It plays a world that is in hand, and refuses all else by saying what it was.
struct Porter;

impl crate::Keeper for Porter {
    fn mark(&self, _: &crate::Bookmark) {}

    fn save(&self, world: &mut World, path: &Path) -> Result<(), String> {
        replay::save(world, path).map_err(|error| format!("cannot write: {error}"))
    }
}

fn launched(session: Viewer) -> Launched {
    let (aim, has_own_map, notes) = Default::default();
    Launched { session, aim, has_own_map, notes, keeper: std::sync::Arc::new(Porter) }
}

impl Launcher for Porter {
    fn start(&mut self, start: Start) -> Result<Launched, String> {
        match start {
            Start::Alone(world) => Ok(launched(alone(*world))),
            Start::Tutorial(mut world) => {
                step(&mut world, 7 * 360_000);
                Ok(launched(alone(*world)))
            }
            Start::Goal(goal) => Ok(launched(alone(goal.world().unwrap()))),
            Start::Region { seed: crate::BUILT_IN_SEED, has_railway: false, .. } => {
                Ok(launched(alone(World::default())))
            }
            Start::Region { seed, has_railway, difficulty } => {
                Err(format!("no region {seed}, {}, railway {has_railway}", difficulty.name()))
            }
            Start::Join(game_loop::session::JoinOptions { host, player, .. }) => {
                Err(format!("{} cannot join {host}", player.name.unwrap_or_default()))
            }
            Start::Host(world, hosting) => {
                Err(format!("cannot host {} s on {}", world.tick(), hosting.listen))
            }
            _ => Err("not here".to_owned()),
        }
    }

    fn search_for_games(&self) -> Result<crate::GameSearch, String> {
        use game_loop::session::{LocalGame, Needs};
        let games =
            [("Brunel", "10.0.0.2:4650", Needs::Invite), ("Cy", "10.0.0.3:9", Needs::Nothing)].map(
                |(host, address, needs)| {
                    let (host, address) = (host.to_owned(), address.to_owned());
                    LocalGame { host, address, members: 2, needs, is_compatible: true }
                },
            );
        Ok(Box::new(move || games.to_vec()))
    }

    fn warn(&mut self, _: &str) {}
}

pub(super) struct Player {
    pub(super) app: App<'static>,
    pub(super) size: Vec2,
    pub(super) seconds: f64,
    /// The panels' text in the last frame.
    pub(super) texts: Vec<(String, Rect)>,
    /// What the tutorial's ring was around.
    pub(super) ring: Option<Rect>,
}

impl Player {
    pub(super) fn new(session: Viewer, look: Look) -> Self {
        Self::with_settings(session, look, SettingsFile::open(None))
    }

    pub(super) fn with_settings(session: Viewer, look: Look, settings: SettingsFile) -> Self {
        let ground = Ground::open(look).unwrap();
        let opening = Opening { launched: launched(session), ground, shows_start_screen: false };
        let app = App::new(opening, Box::leak(Box::new(Porter)), settings);
        let (size, texts) = (vec2(1280.0, 800.0), Vec::new());
        let mut player = Self { app, size, seconds: 0.0, texts, ring: None };
        player.find("Stations");
        player
    }

    pub(super) fn frame(&mut self, mut events: Vec<Event>) {
        self.seconds += 0.5;
        self.app.listen();
        self.app.translate(&mut events);
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, self.size));
        let input =
            RawInput { screen_rect, events, time: Some(self.seconds), ..RawInput::default() };
        let context = self.app.scene_builder.context.clone();
        let mut output = context.run_ui(input, |ui| drop(self.app.frame(ui, 0.5)));
        output.textures_delta.clear();
        let text = |shape: &Shape| match shape {
            Shape::Text(text) if text.visual_bounding_rect().is_finite() => {
                Some((text.galley.text().to_owned(), text.visual_bounding_rect()))
            }
            _ => None,
        };
        self.ring = output.shapes.iter().find_map(|it| match &it.shape {
            Shape::Rect(shape) if shape.stroke.color == RING => Some(shape.rect),
            _ => None,
        });
        self.texts = output.shapes.iter().filter_map(|it| text(&it.shape)).collect();
    }

    pub(super) fn until<T>(&mut self, what: &str, answer: impl Fn(&Self) -> Option<T>) -> T {
        let began = Instant::now();
        loop {
            // A panel that has just opened takes a frame to find its size.
            (0..2).for_each(|_| self.frame(Vec::new()));
            if let Some(answer) = answer(self) {
                return answer;
            }
            assert!(began.elapsed() < PATIENCE, "no {what:?} in {:#?}", self.texts);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub(super) fn place_of(&self, words: &str) -> Option<Pos2> {
        self.texts.iter().find(|(text, _)| text.contains(words)).map(|(_, rect)| rect.center())
    }

    pub(super) fn find(&mut self, words: &str) -> Pos2 {
        self.until(words, |player| player.place_of(words))
    }

    pub(super) fn button(&mut self, pos: Pos2, pressed: bool) {
        self.frame(vec![Event::PointerMoved(pos)]);
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.frame(vec![Event::PointerButton { pos, button, pressed, modifiers }]);
    }

    pub(super) fn click(&mut self, words: &str) {
        let pos = self.find(words);
        [true, false].into_iter().for_each(|pressed| self.button(pos, pressed));
    }

    /// Clicks the last text that is just these words.
    pub(super) fn choose(&mut self, words: &str) {
        let pos =
            self.until(words, |it| Some(it.texts.iter().rfind(|it| it.0 == words)?.1.center()));
        [true, false].into_iter().for_each(|pressed| self.button(pos, pressed));
    }

    pub(super) fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub(super) fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        for pressed in [true, false] {
            self.frame(vec![Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            }]);
        }
    }

    pub(super) fn write(&mut self, text: &str) {
        self.frame(vec![Event::Text(text.to_owned())]);
    }

    /// Goes to the first thing in a list that matches.
    pub(super) fn search(&mut self, tab: Key, text: &str) {
        [tab, Key::Slash].into_iter().for_each(|key| self.press(key));
        self.write(text);
        self.press(Key::Enter);
    }
}

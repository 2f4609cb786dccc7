//! A player who points at places in metres east and north of an origin.

use std::collections::VecDeque;
use std::sync::Arc;

use basemap::Mercator;
use editor_predictor::{DesignCopy, Editor, Event, IndexedWorld, Pointer, Settings, ToolKind};
use sim_deterministic::design::Kind;
use sim_deterministic::{Author, Command, World};

pub(crate) fn place([east, north]: [f64; 2]) -> Mercator {
    let origin = Mercator::from_degrees(48.0, 11.0);
    let scale = origin.metres_per_unit();
    Mercator { x: origin.x + east / scale, y: origin.y - north / scale }
}

pub(crate) struct Player {
    pub(crate) editor: Editor,
    survey: Arc<IndexedWorld>,
    pub(crate) author: Author,
    /// What has been sent and has not been run.
    pub(crate) wire: VecDeque<Command>,
    pub(crate) reach: f64,
    pub(crate) is_shifted: bool,
}

impl Player {
    pub(crate) fn new(world: &World, author: u16) -> Self {
        let survey = Arc::new(IndexedWorld::of(world.clone()));
        Self {
            editor: Editor::new(Arc::clone(&survey), Author(author)),
            survey,
            author: Author(author),
            wire: VecDeque::new(),
            reach: 2.0,
            is_shifted: false,
        }
    }

    pub(crate) fn act(&mut self, event: Event) {
        self.editor.handle(event);
        self.wire.extend(self.editor.take_commands());
    }

    pub(crate) fn point(&mut self, at: [f64; 2]) {
        self.act(Event::Point(Some(Pointer {
            at: place(at),
            reach: self.reach,
            is_shifted: self.is_shifted,
        })));
    }

    pub(crate) fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        self.point(from);
        self.act(Event::Press);
        self.point(to);
        self.act(Event::Release);
    }

    pub(crate) fn click(&mut self, tool: ToolKind, places: &[[f64; 2]]) {
        self.editor.choose(tool);
        places.iter().for_each(|&at| self.drag(at, at));
    }

    pub(crate) fn set(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.editor.settings();
        change(&mut settings);
        self.editor.configure(settings);
    }

    /// Lets so many of the oldest commands be run, and looks at the world.
    pub(crate) fn deliver(&mut self, world: &mut World, count: usize) {
        self.wire.extend(self.editor.take_commands());
        let tried = self.wire.drain(..count.min(self.wire.len())).map(|command| {
            let refusal = world.apply(self.author, &command).err();
            (command, refusal)
        });
        let tried: Vec<_> = tried.collect();
        let followed = IndexedWorld::clone(&self.survey).follow(&DesignCopy::of(world));
        self.survey = Arc::new(followed.map_or_else(|| IndexedWorld::of(world.clone()), |it| it.0));
        self.editor.update(&self.survey, self.author, &tried);
        self.wire.extend(self.editor.take_commands());
    }

    /// Delivers everything, none of which may have been refused.
    pub(crate) fn settle(&mut self, world: &mut World) {
        self.deliver_all(world);
        assert_eq!(self.editor.take_complaints(), [""; 0]);
    }

    pub(crate) fn deliver_all(&mut self, world: &mut World) {
        self.deliver(world, usize::MAX);
        while !self.wire.is_empty() {
            self.deliver(world, usize::MAX);
        }
    }

    /// Why the preview is red, or nothing.
    pub(crate) fn fault(&self) -> &str {
        self.editor.preview().fault.as_deref().unwrap_or_default()
    }
}

/// A world with 2 km of straight track to the east and no signals, and the player who laid it.
pub(crate) fn straight(is_double: bool) -> (World, Player) {
    let mut world = World::default();
    let mut player = Player::new(&world, 1);
    player.set(|it| (it.is_double, it.platforms) = (is_double, 1 + u8::from(is_double)));
    player.set(|it| it.lays_signals = false);
    player.click(ToolKind::Track, &[[0.0, 0.0], [2000.0, 0.0]]);
    player.settle(&mut world);
    (world, player)
}

pub(crate) fn counts<const N: usize>(world: &World, kinds: [Kind; N]) -> [usize; N] {
    kinds.map(|kind| world.design().count(kind))
}

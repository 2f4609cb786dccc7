//! Play that can be taken up again: what ended without its player's say, and the last game.

use std::path::{Path, PathBuf};

use jiff::Zoned;
use replay::FileError;
use sim_deterministic::World;

use super::manifest::{EARLIER_RECORDING, Manifest, PastGame, RECORDING};
use super::{Home, HomeError, Label, Rejoin, autosave, unusable};

/// A world whose play was cut short by a kill, a crash or a signal, or else the last played.
#[derive(Clone, Debug)]
pub struct Unfinished {
    game: PastGame,
    pub(crate) rejoin: Option<Rejoin>,
}

impl Home {
    /// What can be continued: every unfinished game with edits, from the last played, and then the
    /// last of all if it is unfinished too.
    pub fn unfinished(&self) -> Vec<Unfinished> {
        let games = self.past_games().into_iter().enumerate();
        let mut offered: Vec<Unfinished> = games
            .filter(|(place, it)| {
                it.manifest.is_unfinished && (it.manifest.label.is_edited || *place == 0)
            })
            .map(|(_, game)| Unfinished { rejoin: Rejoin::read(&game.folder), game })
            .collect();
        offered.sort_by_key(|it| !it.label().is_edited);
        offered
    }

    /// The world that was last played in a window, however that ended. One that only lay behind the
    /// start screen does not count.
    pub fn last_game(&self) -> Option<Unfinished> {
        let game = self.past_games().into_iter().find(|game| {
            let Label { title, is_backdrop, is_edited, .. } = &game.manifest.label;
            !title.is_empty() && game.bytes > 0 && (*is_edited || !is_backdrop)
        })?;
        Some(Unfinished { rejoin: Rejoin::read(&game.folder), game })
    }
}

impl Unfinished {
    /// Where its files are.
    pub fn folder(&self) -> &Path {
        &self.game.folder
    }

    /// What it is known by.
    pub fn label(&self) -> &Label {
        &self.game.manifest.label
    }

    /// Whether it ended without its player's say, and has not been dismissed.
    pub fn was_cut_short(&self) -> bool {
        self.game.manifest.is_unfinished
    }

    /// Whether it may hold edits that are in no file of the user's.
    pub fn is_unsaved(&self) -> bool {
        self.label().is_edited && !(self.label().is_saved && self.file().is_some())
    }

    /// The save that it can be written over without asking: its own, unless that has changed since.
    /// Play that was cut short has none, as it may have come back at an earlier state.
    pub fn file(&self) -> Option<PathBuf> {
        let file = PathBuf::from(self.label().file.as_ref().filter(|_| !self.was_cut_short())?);
        (file.metadata().ok()?.modified().ok()? <= self.game.last_played).then_some(file)
    }

    /// Whether it was a game with others, which can be [rejoined](crate::session::rejoin).
    pub fn is_shared(&self) -> bool {
        self.rejoin.is_some()
    }

    /// Whether rejoining it takes a password.
    pub fn has_password(&self) -> bool {
        self.rejoin.as_ref().is_some_and(|rejoin| rejoin.has_password)
    }

    /// The local date and time at which it was last written.
    pub fn last_played(&self) -> String {
        let time = Zoned::try_from(self.game.last_played);
        time.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
    }

    /// The latest world in its files. `progress` hears how the reading goes.
    pub fn world(&self, progress: &mut dyn FnMut(u64, u64)) -> Result<World, HomeError> {
        let mut first_of = |names: Vec<String>| {
            let mut fault = None::<FileError>;
            let world = names.iter().find_map(|name| {
                let opened = replay::open(&self.folder().join(name), progress);
                opened.map(|it| it.world).map_err(|error| _ = fault.get_or_insert(error)).ok()
            });
            world.ok_or_else(|| fault.map(|it| it.to_string()).unwrap_or_default())
        };
        let recorded = first_of([RECORDING, EARLIER_RECORDING].map(str::to_owned).into());
        // An autosave is the later only where the recording stalled or is damaged.
        match (recorded, first_of((0..=autosave::KEPT).map(autosave::name).collect())) {
            (Ok(recorded), Ok(saved)) if saved.tick() > recorded.tick() => Ok(saved),
            (Ok(world), _) | (_, Ok(world)) => Ok(world),
            (Err(why), _) => Err(HomeError::NotContinued(self.folder().to_owned(), why)),
        }
    }

    /// Stops offering it. Its files stay, like those of any other game.
    pub fn dismiss(&self) -> Result<(), HomeError> {
        Rejoin::delete(self.folder());
        let manifest = Manifest { is_unfinished: false, ..self.game.manifest.clone() };
        manifest.write(self.folder()).map_err(unusable(self.folder()))
    }
}

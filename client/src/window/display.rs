//! Showing pictures in the window, on a new device and surface if the old ones are lost.

use std::time::{Duration, Instant};

use egui::epaint::ImageDelta;
use egui::{Context, TextureId};
use sdl3::video::Window;

use crate::Error;
use crate::picture::Picture;
use crate::vulkan::{Cards, Screen};

/// How long a driver is given to come back from a reset.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// The least time between frames, for where the display does not set the pace. A processor that
/// has to do the rasterising is left time for the simulation.
const INTERVAL: Duration = Duration::from_millis(4);
const SOFTWARE_INTERVAL: Duration = Duration::from_millis(33);

pub(super) struct Display {
    screen: Option<Screen>,
    /// When the device was lost, until a picture has been shown again.
    lost: Option<Instant>,
    /// The name of the card that the player wants, if any.
    wanted: String,
    /// The cards that there are, from when a device is made until the window has heard.
    news: Option<Cards>,
    is_software: bool,
    /// The longest side of a texture.
    pub(super) longest_side: usize,
}

impl Display {
    pub(super) fn new(window: &Window, card: &str) -> Result<Self, Error> {
        // A card that has stopped working must not keep the player from the page that chose it.
        let screen = match Screen::new(window, card) {
            Err(_) if !card.is_empty() => Screen::new(window, "")?,
            screen => screen?,
        };
        Ok(Self {
            lost: None,
            wanted: card.to_owned(),
            news: Some(screen.cards().clone()),
            is_software: screen.is_software(),
            longest_side: screen.longest_side(),
            screen: Some(screen),
        })
    }

    /// Has the next picture drawn by this card, if another was wanted until now.
    pub(super) fn choose(&mut self, card: &str) {
        if self.wanted != card {
            (self.wanted, self.screen) = (card.to_owned(), None);
        }
    }

    pub(super) fn has_news(&self) -> bool {
        self.news.is_some()
    }

    /// Once for each new device: the cards, and a warning if the wanted one is not in use.
    pub(super) fn news(&mut self) -> Option<(Cards, Option<String>)> {
        let (cards, wanted) = (self.news.take()?, &self.wanted);
        let warning = (!wanted.is_empty() && *wanted != cards.in_use).then(|| {
            format!("the graphics card {wanted:?} cannot be used, so {:?} draws", cards.in_use)
        });
        Some((cards, warning))
    }

    /// The least time between frames.
    pub(super) fn interval(&self, window: &Window) -> Duration {
        let least = if self.is_software { SOFTWARE_INTERVAL } else { INTERVAL };
        if self.screen.as_ref().is_none_or(Screen::waits_for_display) {
            return least;
        }
        let rate = window.get_display().and_then(|it| it.get_mode()).map(|it| it.refresh_rate);
        // Sleeps are rounded up to a millisecond, and no refresh is to be missed for that.
        let period = 1000.0 / rate.ok().filter(|&rate| rate >= 1.0).unwrap_or(60.0) - 1.0;
        least.max(Duration::from_millis(period as u64))
    }

    /// As [`Screen::show`]. While the device is lost, each call tries a new one.
    pub(super) fn show(
        &mut self,
        mut picture: Picture,
        (window, size): (&Window, [u32; 2]),
        context: &Context,
    ) -> Result<Option<Duration>, Error> {
        let shown = match &mut self.screen {
            Some(screen) => screen.show(picture, size),
            None => {
                // Tiles and track are sent again as they are drawn, but letters only when they are new.
                picture.textures.clear();
                Self::new(window, &self.wanted).and_then(|display| {
                    *self = Self { lost: self.lost, ..display };
                    let atlas = context.fonts(|fonts| fonts.image());
                    picture
                        .textures
                        .push(TextureId::default(), ImageDelta::full(atlas, Default::default()));
                    self.screen.as_mut().map_or(Ok(None), |screen| screen.show(picture, size))
                })
            }
        };
        match shown {
            Ok(recording) => {
                self.lost.take_if(|_| recording.is_some());
                Ok(recording)
            }
            Err(error) if self.lost.is_some_and(|lost| lost.elapsed() > PATIENCE) => {
                Err(Error::DeviceLost(Box::new(error)))
            }
            Err(error) if error.is_loss() || self.lost.is_some() => {
                // A window has one surface at a time, so the old one goes first.
                self.screen = None;
                self.lost.get_or_insert_with(Instant::now);
                std::thread::sleep(RETRY_INTERVAL);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

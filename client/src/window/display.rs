//! Showing pictures in the window, on a new device and surface if the old ones are lost.

use std::time::{Duration, Instant};

use egui::epaint::ImageDelta;
use egui::{Context, TextureId};
use sdl3::video::Window;

use crate::Error;
use crate::picture::Picture;
use crate::vulkan::Screen;

/// How long a driver is given to come back from a reset.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Display {
    screen: Option<Screen>,
    /// When the device was lost, until a picture has been shown again.
    lost: Option<Instant>,
    pub(super) is_software: bool,
    /// The longest side of a texture.
    pub(super) longest_side: usize,
}

impl Display {
    pub(super) fn new(window: &Window) -> Result<Self, Error> {
        let screen = Screen::new(window)?;
        let (is_software, longest_side) = (screen.is_software(), screen.longest_side());
        Ok(Self { screen: Some(screen), lost: None, is_software, longest_side })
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
                Self::new(window).and_then(|display| {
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

//! One picture, with no window and no panels.

use basemap::{Mercator, View};
use egui::{RawInput, Rect, TexturesDelta, vec2};
use sim_deterministic::World;

use crate::Error;
use crate::camera::framing;
use crate::ground::Ground;
use crate::picture::{SceneBuilder, SceneInput};
use crate::railway::{Bounds, Railway};
use crate::viewer::{Interest, glance};
use crate::vulkan::Offscreen;

/// Where to look when there is nothing to see: near enough to start building.
const OPEN_GROUND: (Mercator, f64) = (Mercator { x: 0.5, y: 0.45 }, 15.0);

/// Where to look. What is left out is chosen to show the whole railway, or else the map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewpoint {
    /// Latitude and longitude.
    pub center: Option<(f64, f64)>,
    /// At 14, a tile of zoom 14 is 512 pixels wide.
    pub zoom: Option<f64>,
}

impl Viewpoint {
    pub(crate) fn settle(
        self,
        railway: &Railway,
        ground: &Ground,
        size: egui::Vec2,
    ) -> (Mercator, f64) {
        let bounds = railway.tracks.index.bounds().or(railway.stations.index.bounds());
        let (center, zoom) = (bounds.map(|bounds| framing(bounds, size)))
            .or_else(|| Some(ground.map.as_ref()?.archive().start()))
            .unwrap_or(OPEN_GROUND);
        match self.center {
            Some((north, east)) => (Mercator::from_degrees(north, east), self.zoom.unwrap_or(14.0)),
            None => (center, self.zoom.unwrap_or(zoom)),
        }
    }
}

/// A picture that [`render`] made.
pub struct Still {
    /// The bytes of a PNG file.
    pub png: Vec<u8>,
    /// The latitude and longitude of its middle.
    pub center: (f64, f64),
    /// Its zoom.
    pub zoom: f64,
    /// What was wrong with the map, such as damaged tiles.
    pub warnings: Vec<String>,
}

fn encode([width, height]: [u32; 2], pixels: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let rgb: Vec<u8> = pixels.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(bytes)
}

/// Draws a world as the window would, in a picture of this width and height. `density` is the
/// picture's pixels for one of an ordinary display.
pub fn render(
    world: &World,
    ground: Ground,
    aim: Viewpoint,
    (pixels, density): ([u32; 2], f32),
) -> Result<Still, Error> {
    let mut canvas = Offscreen::new(pixels)?;
    let size = vec2(pixels[0] as f32, pixels[1] as f32) / density;
    let mut view = View { center: Mercator::default(), zoom: 0.0, size: size.into() };
    let snapshot = glance(world, |railway| {
        (view.center, view.zoom) = aim.settle(railway, &ground, size);
        Interest { region: Bounds::of(&view), ..Interest::default() }
    });
    let clear = Rect::from_min_size(egui::Pos2::ZERO, size);
    let shot = SceneInput {
        view,
        clear,
        snapshot: Some(&snapshot),
        progress: 1.0,
        selected: None,
        edits: &crate::building::Edits::default(),
        is_patient: true,
    };
    let mut input = RawInput {
        screen_rect: Some(clear),
        max_texture_side: Some(canvas.longest_side()),
        ..RawInput::default()
    };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(density);

    let (mut scene_builder, mut textures) = (SceneBuilder::new(ground), TexturesDelta::default());
    let picture = loop {
        scene_builder.context.begin_pass(input.clone());
        let draft = scene_builder.draft(shot);
        let mut output = scene_builder.context.end_pass();
        let (mut picture, has_new_fonts) = scene_builder.finish(draft, &mut output);
        textures.append(std::mem::take(&mut picture.textures));
        if !has_new_fonts {
            picture.textures = textures;
            break picture;
        }
    };
    let png = encode(pixels, canvas.draw(picture)?).expect("the pixels are those of the header");
    Ok(Still {
        png,
        center: view.center.degrees(),
        zoom: view.zoom,
        warnings: scene_builder.ground.update(),
    })
}

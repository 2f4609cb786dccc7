//! Turning a snapshot of the world into triangles and strokes, with no GPU.
//!
//! Places are `f64` until they have been made relative to the view, so nothing jitters however
//! far in it is zoomed.
//!
//! A [`SceneBuilder`] keeps a `sheet` from frame to frame, with the `track` in its `layers`, the
//! `structures` that carry it, and close up the `platforms` and `buildings` of each
//! `station_plan`. Over that go `lineside`, `stations`, `people`, `trains` with their `cars`, and
//! `edits`. All is made of the one shape in `stroke`, and what is to scale is set out on its own
//! `axes`. `names` come last, and keep off the track by `cover`. One of them is the `credit`.
//! Panels add their `annotation`.

mod annotation;
mod axes;
mod buildings;
mod cars;
mod cover;
mod credit;
mod edits;
mod layers;
mod lineside;
mod names;
mod palette;
mod people;
mod platforms;
mod sheet;
mod station_plan;
mod stations;
mod stroke;
mod structures;
#[cfg(test)]
mod tests;
mod track;
mod trains;

use std::ops::Range;
use std::sync::Arc;

use basemap::{Basemap, Labeller, PlacedTile, View};
use egui::epaint::{ClippedPrimitive, ClippedShape, Primitive};
use egui::{Color32, Context, FullOutput, Mesh, Pos2, Rect, TexturesDelta};

pub(crate) use self::annotation::Annotation;
pub(crate) use self::edits::player_colour;
use self::names::Names;
use self::palette::Palette;
use self::sheet::{Sheet, Subject};
pub(crate) use self::stroke::Stroke;
use self::stroke::{Pen, Projection};
use crate::building::Edits;
use crate::fonts::Fonts;
use crate::ground::Ground;
use crate::railway::{Bounds, MapItem, Railway};
use crate::viewer::ViewSnapshot;

/// How far from a thing the pointer may be, in pixels.
const REACH: f32 = 7.0;

/// Text or a panel.
pub(crate) struct Overlay {
    pub(crate) mesh: Mesh,
    pub(crate) clip: Rect,
    /// If this is more than nothing, the mesh is smeared this many pixels in every direction.
    pub(crate) halo: f32,
}

/// All that a renderer needs for one frame. Lengths are in logical pixels.
pub(crate) struct Picture {
    /// Device pixels for a logical one.
    pub(crate) density: f32,
    pub(crate) zoom: f64,
    pub(crate) background: Color32,
    pub(crate) tiles: Vec<PlacedTile>,
    /// The population layer, which goes under the track on the ground.
    pub(crate) heat: Vec<PlacedTile>,
    /// The step of the style that each depth of track goes under.
    pub(crate) track_steps: [u32; 7],
    pub(crate) sheet: Arc<Sheet>,
    pub(crate) sheet_origin: [f32; 2],
    pub(crate) sheet_scale: f32,
    /// Pixels for a unit of the sheet's widths on the screen.
    pub(crate) bold: f32,
    /// Stations, signals and trains.
    pub(crate) moving: Vec<Stroke>,
    /// Those of them that go on the track of each depth. The rest follow, and go over everything.
    pub(crate) moving_depths: [Range<u32>; 7],
    pub(crate) overlays: Vec<Overlay>,
    pub(crate) textures: TexturesDelta,
}

/// What to draw.
#[derive(Clone, Copy)]
pub(crate) struct SceneInput<'a> {
    pub(crate) view: View,
    /// The part of the view that no panel hides.
    pub(crate) clear: Rect,
    pub(crate) snapshot: Option<&'a ViewSnapshot>,
    /// See [`ViewSnapshot::progress`].
    pub(crate) progress: f64,
    pub(crate) selected: Option<MapItem>,
    pub(crate) edits: &'a Edits,
    /// Whether to wait for every tile and font.
    pub(crate) is_patient: bool,
}

/// Makes pictures, and keeps what one can pass on to the next.
pub(crate) struct SceneBuilder {
    pub(crate) context: Context,
    pub(crate) ground: Ground,
    fonts: Fonts,
    labeller: Labeller,
    sheet: Arc<Sheet>,
    /// Where things stood in the last picture, from the bottom up.
    marks: Vec<(MapItem, [Pos2; 2], f32)>,
}

fn overlays(
    context: &Context,
    shapes: Vec<ClippedShape>,
    halo: f32,
) -> impl Iterator<Item = Overlay> {
    let primitives = context.tessellate(shapes, context.pixels_per_point());
    primitives.into_iter().filter_map(move |ClippedPrimitive { clip_rect: clip, primitive }| {
        let Primitive::Mesh(mesh) = primitive else { return None };
        Some(Overlay { mesh, clip, halo })
    })
}

/// How far a point is from a straight line.
pub(crate) fn gap(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_sq(to).max(f32::EPSILON);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

/// A picture that lacks only its text and panels.
pub(crate) struct Draft {
    picture: Picture,
    names: Names,
    is_patient: bool,
}

impl SceneBuilder {
    pub(crate) fn new(ground: Ground) -> Self {
        let context = Context::default();
        context.options_mut(|options| options.max_passes = std::num::NonZeroUsize::MIN);
        let (fonts, labeller) = (Fonts::install(&context), Labeller::default());
        Self { context, ground, fonts, labeller, sheet: Arc::default(), marks: Vec::new() }
    }

    /// Draws the map and the railway. It must be called within a pass of the context.
    pub(crate) fn draft(&mut self, input: SceneInput<'_>) -> Draft {
        let SceneInput { view, snapshot, selected, is_patient, .. } = input;
        let (palette, projection) = (Palette::on(self.ground.is_dark()), Projection::new(view));
        let scene_of = |map: &mut Basemap| match is_patient {
            true => map.complete_scene(view),
            false => map.scene(view),
        };
        let scene = self.ground.map.as_mut().map(scene_of);
        let heat = self.ground.heat.as_mut().filter(|_| self.ground.look.shows_population);
        let heat = heat.map(|heat| scene_of(heat).tiles).unwrap_or_default();
        let railway = snapshot.map(|snapshot| &snapshot.railway);
        let route = match (selected, railway) {
            (Some(MapItem::Route(line)), Some(railway)) => railway.pattern(line).map(|it| it.route),
            _ => None,
        };
        let subject = Subject {
            railway,
            route,
            palette,
            hidden: &input.edits.hidden,
            has_grid: scene.is_none(),
        };
        if !self.sheet.serves(&view, &subject) {
            self.sheet = Arc::new(Sheet::draw(self.sheet.id + 1, &view, &subject));
        }

        let mut pen = Pen::new(projection, palette, Arc::clone(&input.edits.hidden));
        let mut names = Names::new(&self.context, input.clear, (Arc::clone(&self.sheet), view));
        let own = railway.and_then(|it| it.design().company().attribution.as_deref());
        names.credit(&credit::joined(self.ground.attribution(), own.unwrap_or_default()), palette);
        if let Some(snapshot) = snapshot {
            let aspects = trains::reservations(&mut pen, snapshot, input);
            lineside::draw(&mut pen, &snapshot.railway, &aspects, selected);
            stations::draw(&mut pen, &mut names, (snapshot, &self.sheet), (selected, route));
            lineside::depots(&mut pen, &mut names, &snapshot.railway, selected);
            edits::waypoints(&mut pen, &snapshot.railway);
            edits::draw(&mut pen, input.edits);
            trains::draw(&mut pen, snapshot, input, route);
        }
        if let Some(scene) = &scene {
            names.label(scene, &mut self.labeller);
        }
        self.marks = pen.marks;
        let mut moving = Vec::new();
        let moving_depths = pen.depths.map(|strokes| {
            let start = moving.len() as u32;
            moving.extend(strokes);
            start..moving.len() as u32
        });
        moving.append(&mut pen.strokes);

        let steps = |depth| match &scene {
            Some(scene) if !self.ground.look.tracks_on_top => scene.tracks_step(depth),
            _ => u32::MAX,
        };
        let (sheet_origin, sheet_scale) = self.sheet.placing(&view);
        let picture = Picture {
            density: self.context.pixels_per_point(),
            zoom: view.zoom,
            background: match scene.as_ref().map(|scene| scene.background) {
                Some([red, green, blue, _]) => Color32::from_rgb(red, green, blue),
                None => self.ground.plain_colour(),
            },
            track_steps: [-3, -2, -1, 0, 1, 2, 3].map(steps),
            tiles: scene.map(|scene| scene.tiles).unwrap_or_default(),
            heat,
            sheet: Arc::clone(&self.sheet),
            sheet_origin,
            sheet_scale,
            bold: track::boldness(view.zoom),
            moving,
            moving_depths,
            overlays: Vec::new(),
            textures: TexturesDelta::default(),
        };
        Draft { picture, names, is_patient }
    }

    /// Adds what the pass gave. Also says whether fonts have come that would improve on it.
    pub(crate) fn finish(&mut self, draft: Draft, output: &mut FullOutput) -> (Picture, bool) {
        let Draft { mut picture, names, is_patient } = draft;
        self.fonts.read(&names.letters);
        self.fonts.read(&output.shapes);
        for (reach, shapes) in names.halos {
            picture.overlays.extend(overlays(&self.context, shapes, reach));
        }
        let shapes = names.letters.into_iter().chain(output.shapes.drain(..)).collect();
        picture.overlays.extend(overlays(&self.context, shapes, 0.0));
        picture.textures = std::mem::take(&mut output.textures_delta);
        let has_new_fonts = self.fonts.complete(&self.context, is_patient);
        if has_new_fonts {
            self.labeller = Labeller::default();
        }
        (picture, has_new_fonts)
    }

    /// The thing under a pixel of the last picture.
    pub(crate) fn pick(&self, pixel: Pos2, view: View, railway: &Railway) -> Option<MapItem> {
        self.pick_among(pixel, view, railway, |_| true)
    }

    /// The same, but only a station, a depot or a piece.
    pub(crate) fn pick_place(&self, pixel: Pos2, view: View, railway: &Railway) -> Option<MapItem> {
        self.pick_among(pixel, view, railway, |thing| {
            matches!(thing, MapItem::Station(_) | MapItem::Depot(_) | MapItem::Piece(_))
        })
    }

    fn pick_among(
        &self,
        pixel: Pos2,
        view: View,
        railway: &Railway,
        is_wanted: fn(MapItem) -> bool,
    ) -> Option<MapItem> {
        let gap = |ends| gap(pixel, ends);
        let nearest = |gaps: Vec<(MapItem, f32)>| {
            let near = gaps.into_iter().filter(|(_, gap)| *gap < REACH);
            near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(thing, _)| thing)
        };
        let marks = self.marks.iter().rev().filter(|mark| is_wanted(mark.0));
        nearest(marks.map(|&(thing, ends, half)| (thing, (gap(ends) - half).max(0.0))).collect())
            .or_else(|| {
                let (projection, mut gaps) = (Projection::new(view), Vec::new());
                let around =
                    Bounds::at(view.point(pixel.into())).grown(f64::from(REACH) * projection.pixel);
                railway.tracks.index.visit(around, projection.pixel, &mut |entry| {
                    let track = &railway.tracks[entry.item as usize];
                    // From afar, track stands for its route.
                    let route = track.routes.first().filter(|_| view.zoom < 15.0);
                    let route =
                        route.map(|&it| MapItem::Route(railway.routes[it as usize].lines[0]));
                    let thing =
                        route.filter(|&it| is_wanted(it)).unwrap_or(MapItem::Piece(track.key));
                    track.curve.flatten(around, projection.pixel, &mut |ends| {
                        gaps.push((thing, gap(projection.line(ends))))
                    });
                });
                nearest(gaps)
            })
    }
}

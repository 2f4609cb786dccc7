//! The pointer and keys on the map itself.
//!
//! The wheel, the arrows and the middle and right buttons always move the camera. The left button
//! is the tool's, and with none in hand it selects with a click and pans with a drag.

use basemap::Mercator;
use egui::{CursorIcon, Event, Key, Modifiers, Response, Ui, Vec2, vec2};

use crate::camera::Camera;
use crate::focus::Focus;
use crate::picture::SceneBuilder;
use crate::railway::{MapItem, Railway};
use crate::text::shown;

/// Zoom levels for a notch of the wheel, and pixels a second for an arrow key.
const NOTCH: f64 = 0.5;
const GLIDE: f32 = 700.0;

#[derive(Default)]
pub(super) struct PointerState {
    /// The place that was under the pointer when the drag began.
    grip: Option<Mercator>,
}

impl PointerState {
    /// Drags and the wheel.
    pub(super) fn point(
        &mut self,
        ui: &Ui,
        map: &Response,
        camera: &mut Camera,
        focus: &mut Focus,
        has_tool: bool,
    ) {
        let (origin, latest) =
            ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos()));
        if map.drag_started() && !(has_tool && map.dragged_by(egui::PointerButton::Primary)) {
            self.grip = origin.map(|origin| camera.view.point(origin.into()));
        }
        self.grip.take_if(|_| !map.dragged());
        if let Some((place, pointer)) = self.grip.zip(latest) {
            ui.set_cursor_icon(CursorIcon::Grabbing);
            camera.drag(place, pointer);
            focus.is_following = false;
        }
        let steps = |event: &Event| match event {
            Event::MouseWheel { delta, .. } => f64::from(delta.y) * NOTCH,
            Event::Zoom(factor) => f64::from(*factor).log2(),
            _ => 0.0,
        };
        let steps: f64 = ui.input(|input| input.events.iter().map(steps).sum());
        if let Some(pointer) = map.hover_pos().filter(|_| steps != 0.0) {
            camera.zoom_by(steps, pointer);
        }
    }

    pub(super) fn press(ui: &Ui, seconds: f32, camera: &mut Camera, focus: &mut Focus) {
        let middle = camera.clear.center();
        let count = |key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)) as f64;
        let steps = count(Key::Plus) + count(Key::Equals) - count(Key::Minus);
        if steps != 0.0 {
            camera.zoom_by(steps, middle);
        }
        let held = |key| f32::from(ui.input(|input| input.key_down(key) || input.key_pressed(key)));
        let way = vec2(
            held(Key::ArrowRight) - held(Key::ArrowLeft),
            held(Key::ArrowDown) - held(Key::ArrowUp),
        );
        if way != Vec2::ZERO {
            camera.drag(camera.view.point((middle + way * GLIDE * seconds).into()), middle);
            focus.is_following = false;
            ui.request_repaint();
        }
    }

    /// Names what is under the pointer, and selects it on a click.
    pub(super) fn select(
        map: Response,
        scene_builder: &SceneBuilder,
        camera: &Camera,
        railway: &Railway,
        focus: &mut Focus,
    ) {
        let Some(pointer) = map.hover_pos().filter(|_| !map.dragged()) else { return };
        let thing = scene_builder.pick(pointer, camera.view, railway);
        if map.clicked() {
            focus.select(thing);
        }
        if let Some(name) =
            thing.filter(|it| !matches!(it, MapItem::Piece(_))).and_then(|it| railway.name(it))
        {
            map.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(shown(&name));
        }
    }
}

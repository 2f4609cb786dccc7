//! The tutorial: a card that says one thing to do, and a ring around what is to be clicked.
//!
//! `site` reads what has been built, and `steps` works out from that what comes next.

mod site;
mod steps;

use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use basemap::Mercator;
use egui::{
    Align, Align2, Area, Button, Color32, Id, Label, Layout, Order, Pos2, Rect, RichText, Sense,
    Shape, Stroke, Ui, Vec2, vec2,
};
use scenario::GOALS;

use self::site::Site;
pub(super) use self::site::world;
use self::steps::{Stage, Step, Target, Teacher};
use super::editors::{Editors, Subject};
use super::start::primary;
use super::theme::{self, ACCENT, EDGE, MUTED};
use super::{PanelContext, PanelRequest, Panels, landmarks};
use crate::Start;
use crate::camera::{Camera, framing};
use crate::fonts::semibold;
use crate::railway::Railway;
use crate::text::shown;

const WIDTH: f32 = 420.0;
/// The colour of the card's bar at the end.
const FINISHED: Color32 = Color32::from_rgb(0x22, 0xc5, 0x5e);
/// From further off, a click cannot tell one place on the line from another.
const ZOOMS: RangeInclusive<f64> = 11.0..=17.0;
const RING_RADIUS: f32 = 10.0;

#[derive(Default)]
pub(crate) struct Tutorial {
    site: Option<(Weak<Railway>, Site)>,
    step: Option<Step>,
}

/// What the player has clicked on the card.
enum Choice {
    Leave,
    ShowMe,
    Open(Subject),
    FirstGoal,
}

/// Where a place is in the window, unless it cannot be clicked.
fn in_sight(ui: &Ui, camera: &Camera, at: Mercator) -> Option<Pos2> {
    let pixel = Pos2::from(camera.view.pixel(at));
    let is_under_card = ui.layer_id_at(pixel).is_some_and(|layer| layer.order == Order::Middle);
    let is_clear = camera.clear.shrink(2.0 * RING_RADIUS).contains(pixel) && !is_under_card;
    (is_clear && camera.view.zoom >= *ZOOMS.start()).then_some(pixel)
}

/// Goes to the whole line. If that would leave a place that is `wanted` near the cards at the top and
/// the bottom, that place is put in the middle.
fn bring_into_sight(camera: &mut Camera, site: &Site, wanted: Option<Mercator>) {
    let (middle, zoom) = framing(site.bounds(), camera.clear.size());
    let is_off = |at: &Mercator| {
        !ZOOMS.contains(&zoom) || (at.y - middle.y).abs() * 512.0 * zoom.exp2() > 40.0
    };
    camera.fly((wanted.filter(is_off).unwrap_or(middle), zoom.clamp(*ZOOMS.start(), *ZOOMS.end())));
}

fn progress(ui: &mut Ui, stage: Stage) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 5.0), Sense::hover());
    let count = Stage::Done as usize;
    let width = (rect.width() + 4.0) / count as f32;
    for place in 0..count {
        let colour = match stage {
            Stage::Done => FINISHED,
            _ if place <= stage as usize => ACCENT,
            _ => EDGE,
        };
        let corner = rect.min + Vec2::X * width * place as f32;
        ui.painter().rect_filled(Rect::from_min_size(corner, vec2(width - 4.0, 5.0)), 2, colour);
    }
}

/// A button of the card's own, which is the thing to click.
fn offer(ui: &mut Ui, name: &str) -> bool {
    let button = ui.button(name);
    landmarks::ring(ui, button.rect, 7.0);
    button.clicked()
}

fn card(ui: &mut Ui, step: &Step, is_lost: bool) -> Option<Choice> {
    let ((title, purpose), mut choice) = (step.stage.words(), None);
    progress(ui, step.stage);
    ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let leave = Button::new(RichText::new("Leave the tutorial").weak());
            if step.stage != Stage::Done && ui.add(leave.frame_when_inactive(false)).clicked() {
                choice = Some(Choice::Leave);
            }
        });
    });
    let words = RichText::new(shown(&step.words)).font(semibold(14.0)).color(Color32::WHITE);
    for text in [words, RichText::new(purpose).weak()] {
        ui.add(Label::new(text).wrap());
    }
    match step.target {
        Target::Map(_) if is_lost => offer(ui, "Show me where").then_some(Choice::ShowMe),
        Target::Timetable(line) => {
            offer(ui, "Open its timetable").then_some(Choice::Open(Subject::Timetable(line, None)))
        }
        _ if step.stage == Stage::Done => {
            let buttons = ui.horizontal(|ui| {
                ui.spacing_mut().interact_size.y = 32.0;
                let goal = ui.add(primary("Play the first goal")).clicked();
                let stays = ui.button("Stay here").clicked();
                goal.then_some(Choice::FirstGoal).or(stays.then_some(Choice::Leave))
            });
            buttons.inner
        }
        _ => None,
    }
    .or(choice)
}

impl Tutorial {
    fn show(
        &mut self,
        ui: &Ui,
        (cx, editors): (&PanelContext<'_>, &Editors),
        camera: &mut Camera,
    ) -> Option<Choice> {
        let railway = Arc::downgrade(&cx.snapshot.railway);
        self.site.take_if(|(of, _)| !of.ptr_eq(&railway));
        let (_, site) = self.site.get_or_insert_with(|| (railway, Site::of(&cx.snapshot.railway)));
        // Until the world shows an edit, the step that it answers stays, and points at nothing.
        let is_settled = cx.building.editor.in_flight() <= cx.building.editor.waits().len();
        let step = match &self.step {
            Some(step) if !is_settled => step.clone(),
            _ => Teacher { ui, cx, editors, site }.step(),
        };
        let before = self.step.replace(step.clone());
        if before.as_ref() != Some(&step) {
            ui.request_repaint();
        }
        let is_hidden = |at| in_sight(ui, camera, at).is_none();
        match (before, &step.target) {
            (None, _) => bring_into_sight(camera, site, None),
            (Some(before), &Target::Map(at)) if before.target != step.target => {
                // The line editor covers a third of the map, and every station is wanted.
                let is_cut = step.stage == Stage::Line && site.ends.into_iter().any(is_hidden);
                if is_cut || is_hidden(at) {
                    bring_into_sight(camera, site, Some(at));
                }
            }
            _ => {}
        }

        if !site.has_track {
            let ends = site.ends.map(|end| Pos2::from(camera.view.pixel(end)));
            // Close up, it would have more dashes than are worth drawing.
            if ends[0].distance(ends[1]) < 20_000.0 {
                let dashes = Shape::dashed_line(&ends, Stroke::new(2.0, MUTED), 8.0, 8.0);
                ui.painter_at(camera.clear).extend(dashes);
            }
        }
        let mut is_lost = false;
        match &step.target {
            _ if !is_settled || camera.is_flying() => {}
            Target::Button(name) => {
                // In a narrow window, a tool may be in the toolbar's menu.
                let is_tool =
                    crate::building::TOOLS.iter().any(|it| it.1 == name) || name == "Undo";
                let more = || landmarks::find(ui, "More").filter(|_| is_tool);
                let rect = landmarks::find(ui, name).or_else(more);
                rect.into_iter().for_each(|rect| landmarks::ring(ui, rect, 7.0));
            }
            &Target::Map(at) => match in_sight(ui, camera, at) {
                Some(pixel) => {
                    let rect = Rect::from_center_size(pixel, Vec2::splat(2.0 * RING_RADIUS));
                    landmarks::ring(ui, rect, RING_RADIUS + 1.0);
                }
                None => is_lost = true,
            },
            Target::Nothing | Target::Timetable(_) => {}
        }

        let area = Area::new(Id::new("tutorial")).order(Order::Middle).fade_in(false);
        let area = area.constrain_to(camera.clear).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -16.0));
        let shown = area.show(ui, |ui| {
            let framed = theme::card().inner_margin(14).show(ui, |ui| {
                ui.set_width(WIDTH.min(camera.clear.width() - 50.0).max(160.0));
                ui.spacing_mut().item_spacing.y = 6.0;
                card(ui, &step, is_lost)
            });
            framed.inner
        });
        if let (Some(Choice::ShowMe), &Target::Map(at)) = (&shown.inner, &step.target) {
            bring_into_sight(camera, site, Some(at));
        }
        shown.inner
    }
}

impl Panels {
    /// Shows the tutorial, if it is on. It comes after every panel that it may point at.
    pub(crate) fn teach(
        &mut self,
        ui: &Ui,
        cx: &mut PanelContext<'_>,
        camera: &mut Camera,
    ) -> Option<PanelRequest> {
        let tutorial = self.tutorial.as_mut().filter(|_| !self.is_covered)?;
        let choice = tutorial.show(ui, (cx, &self.editors), camera)?;
        ui.request_repaint();
        match choice {
            Choice::Leave => self.tutorial = None,
            Choice::Open(subject) => cx.focus.wants_editor = Some(subject),
            Choice::FirstGoal => return Some(PanelRequest::Start(Start::Goal(GOALS[0]))),
            Choice::ShowMe => {}
        }
        None
    }
}

//! What the program opens on: Continue, Tutorial, New and Join.

use egui::{Align2, Button, Color32, Key, RichText, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::{Page, StartScreen, past, tutorial};
use crate::fonts::{regular, semibold};
use crate::panels::keys::was_pressed;
use crate::panels::theme::{ACCENT, BAD, EDGE, MUTED, RAISED, TEXT};
use crate::panels::widgets::{callout, write};
use crate::panels::{PanelRequest, landmarks};
use crate::{Past, Start};

pub(super) const WIDTH: f32 = 400.0;

/// A large button. Enter presses the one that `is_first`.
fn choice(ui: &mut Ui, (name, note): (&str, &str), is_first: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, 58.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, name));
    let (fill, ink) = match is_first {
        true => (ACCENT, TEXT),
        false if response.hovered() || response.has_focus() => (EDGE, MUTED),
        false => (RAISED, MUTED),
    };
    ui.painter().rect_filled(rect, 8, fill);
    let at = |down| (Align2::LEFT_CENTER, rect.left_center() + vec2(16.0, down));
    write(ui, at(-10.0), name, (semibold(16.0), Color32::WHITE), WIDTH - 32.0);
    write(ui, at(12.0), note, (regular(12.5), ink), WIDTH - 32.0);
    landmarks::note(ui, name, rect);
    let has_keys = ui.memory(|memory| memory.focused().is_none());
    response.clicked() || is_first && has_keys && was_pressed(ui, Key::Enter)
}

/// The game that Continue takes up, unless there is a choice to make first.
fn only_game(past: &Past) -> Option<&game_loop::Unfinished> {
    past.last_game.as_ref().filter(|game| past.unfinished.is_empty() && !game.is_shared())
}

impl StartScreen {
    pub(super) fn welcome(&mut self, ui: &mut Ui) -> Option<PanelRequest> {
        ui.label(RichText::new("Interlock").font(semibold(32.0)).color(Color32::WHITE));
        ui.label(RichText::new("Build a railway and run it, alone or with friends.").weak());
        ui.add_space(8.0);
        let (is_new_here, mut start, mut page) = (past::is_empty(&self.past), None, None);
        if !is_new_here {
            let game = only_game(&self.past);
            let note = game.map_or("Your games and recent files".to_owned(), |game| {
                format!("{}, {}", game.label().title, game.last_played())
            });
            if choice(ui, ("Continue", &note), true) {
                start = game.map(|game| Start::Continue(Box::new(game.clone())));
                page = start.is_none().then_some(Page::Continue);
            }
        }
        if choice(ui, ("Tutorial", "Your first line, step by step, in a few minutes"), is_new_here)
        {
            start = Some(tutorial());
        }
        if let Some(rect) = landmarks::find(ui, "Tutorial").filter(|_| is_new_here) {
            landmarks::ring(ui, rect, 9.0);
        }
        for (to, words) in [
            (Page::New, ("New", "A region, your own city, or a goal to reach")),
            (Page::Join, ("Join", "A friend's game, by invite or on this network")),
        ] {
            page = choice(ui, words, false).then_some(to).or(page);
        }
        self.fault.iter().for_each(|fault| callout(ui, fault, BAD));
        let quits = ui.horizontal(|ui| {
            let mut link = |name| ui.add(Button::selectable(false, name)).clicked();
            for (to, name) in
                [(Page::Open, "Open"), (Page::Host, "Host"), (Page::Settings, "Settings")]
            {
                page = link(name).then_some(to).or(page);
            }
            link("Quit")
        });
        page.into_iter().for_each(|page| self.turn_to(page));
        start.map(PanelRequest::Start).or(quits.inner.then_some(PanelRequest::Quit))
    }
}

//! What floats over the map when a connection is lost: the wait, and afterwards the edits that no
//! longer fit.

use egui::{Align2, Area, Id, Label, Rect, RichText, ScrollArea, Ui, vec2};
use game_loop::{DroppedEdit, Order, Reconnecting};

use super::phrases::sentence;
use super::theme::{self, WARNING};
use crate::text::shown;
use crate::viewer::Viewer;

/// The latest are listed. The game's log has them all.
const MOST_LISTED: usize = 200;

fn card(ui: &Ui, clear: Rect, title: &str, contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::new(title)).constrain_to(clear);
    area.anchor(Align2::CENTER_TOP, vec2(0.0, 64.0)).show(ui, |ui| {
        theme::card().inner_margin(14).show(ui, |ui| {
            ui.set_width((clear.width() - 60.0).clamp(100.0, 380.0));
            ui.label(RichText::new(title).heading().color(WARNING));
            contents(ui);
        })
    });
}

fn wait(ui: &mut Ui, Reconnecting { missing, alone_in_s }: &Reconnecting, session: &Viewer) {
    let text = format!("The game is paused until {} can be reached.", missing.join(", "));
    ui.add(Label::new(shown(&text)).wrap());
    let Some(seconds) = alone_in_s else { return };
    let text = format!(
        "In {seconds} s it goes on without them. When you meet again the two games become one, \
         with the edits of both."
    );
    ui.add(Label::new(RichText::new(text).weak()).wrap());
    if ui.button("Go on alone").clicked() {
        session.order(Order::GoOnAlone);
    }
}

/// Returns whether the list is dismissed.
fn list(ui: &mut Ui, edits: &[DroppedEdit], height: f32) -> bool {
    let text = "You made these while the game was split, and the others' world did not take them.";
    ui.add(Label::new(RichText::new(text).weak()).wrap());
    let area = ScrollArea::vertical().id_salt("dropped").min_scrolled_height(height);
    area.max_height(height).show(ui, |ui| {
        let unlisted = edits.len().saturating_sub(MOST_LISTED);
        if unlisted > 0 {
            ui.label(format!("{unlisted} earlier ones are in the game's log."));
        }
        for DroppedEdit { what, why } in &edits[unlisted..] {
            ui.add(Label::new(shown(&format!("{}, but {why}", sentence(what)))).wrap());
        }
    });
    ui.button("Dismiss").clicked()
}

#[derive(Default)]
pub(super) struct Connection {
    /// How many of the session's dropped edits the player has seen.
    dismissed: usize,
}

impl Connection {
    pub(super) fn show(&mut self, ui: &Ui, clear: Rect, session: &Viewer) {
        let unseen = session.dropped_edits.get(self.dismissed..).unwrap_or_default();
        if let Some(reconnecting) = session.status.as_ref().and_then(|it| it.reconnecting.as_ref())
        {
            card(ui, clear, "Reconnecting…", |ui| wait(ui, reconnecting, session));
        } else if !unseen.is_empty() {
            card(ui, clear, "Edits that no longer fit", |ui| {
                if list(ui, unseen, clear.height() / 3.0) {
                    self.dismissed = session.dropped_edits.len();
                }
            });
        }
    }
}

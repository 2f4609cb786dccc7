//! Who is in the game, and what they say.

use std::collections::BTreeMap;

use basemap::Mercator;
use egui::text::LayoutJob;
use egui::{
    Align2, Button, Color32, CursorIcon, Panel, Popup, Rect, ScrollArea, Sense, TextFormat, Ui,
    Vec2, vec2,
};
use game_loop::session::Reach;
use game_loop::{HashState, Member, Order, Role};

use super::PanelContext;
use super::theme::{BAD, GOOD, MUTED, TEXT, WARNING};
use super::widgets::{callout, field, section, two_lines, was_entered, write};
use crate::building::Building;
use crate::fonts::{regular, semibold};
use crate::text::shown;
use crate::viewer::{Message, Viewer};

/// In letters, which in most scripts keeps it within what a game carries.
const LONGEST_MESSAGE: usize = 160;
const ROLES: [(Role, &str); 3] =
    [(Role::Owner, "Owner"), (Role::Builder, "Builder"), (Role::Spectator, "Spectator")];

fn member(ui: &Ui, mut rect: Rect, member: &Member, is_missing: bool) {
    let (state, colour) = match member.hash_state {
        _ if is_missing => (", no answer", BAD),
        HashState::Agreed => ("", GOOD),
        HashState::Watching => ("", MUTED),
        HashState::CatchingUp => (", catching up", WARNING),
    };
    ui.painter().circle_filled(rect.left_center() + Vec2::X * 5.0, 4.5, colour);
    let (ping, tint) = match member.round_trip.filter(|_| !is_missing).map(|trip| trip.as_millis())
    {
        _ if member.is_you => ("you".to_owned(), MUTED),
        Some(ping) => (
            format!("{ping} ms"),
            [(300, BAD), (150, WARNING)]
                .into_iter()
                .find(|it| ping >= it.0)
                .map_or(MUTED, |it| it.1),
        ),
        None => ("…".to_owned(), MUTED),
    };
    rect.max.x =
        write(ui, (Align2::RIGHT_CENTER, rect.right_center()), &ping, (regular(12.0), tint), 70.0)
            .left()
            - 6.0;
    rect.min.x += 18.0;
    let role = ROLES.iter().find(|(role, _)| *role == member.role).map_or("", |(_, name)| name);
    two_lines(ui, rect, &member.name, (&format!("{role}{state}"), MUTED));
}

/// What an owner can do about another member.
fn rulings(ui: &mut Ui, cx: &PanelContext<'_>, Member { name, role, .. }: &Member) {
    let others = ROLES.into_iter().filter(|(other, _)| other != role);
    let roles = others.map(|(role, title)| {
        (format!("Make {}", title.to_lowercase()), Order::SetRole(name.clone(), role))
    });
    let removals = [("Kick", Order::Kick(name.clone())), ("Ban", Order::Ban(name.clone()))];
    for (text, order) in roles.chain(removals.map(|(text, order)| (text.to_owned(), order))) {
        if ui.button(text).clicked() {
            cx.session.order(order);
        }
    }
}

/// The invite itself is never drawn, since a screen may be shared with more people than a game is.
fn invite_buttons(ui: &mut Ui, cx: &PanelContext<'_>, invite: &str) {
    let address = invite.split('/').next().unwrap_or_default().replace('+', " or ");
    let hint = format!("Whoever has it can join at {address}");
    if ui.button("Copy an invite").on_hover_text(hint).clicked() {
        ui.copy_text(invite.to_owned());
    }
    let hint = "Every invite that has been given out stops working. Nobody is disconnected.";
    if cx.role() == Some(Role::Owner) && ui.button("Revoke it").on_hover_text(hint).clicked() {
        cx.session.order(Order::RevokeInvites);
    }
}

fn reach_note(ui: &mut Ui, reach: Reach) {
    let (text, colour) = match reach {
        Reach::Internet => ("It works from the internet.", GOOD),
        Reach::Advertised => ("It has the address that you gave.", MUTED),
        Reach::LocalNetwork => ("It works only on this network.", WARNING),
        Reach::ThisMachine => ("It works only on this machine.", WARNING),
    };
    ui.label(egui::RichText::new(text).font(regular(12.0)).color(colour));
}

/// A message, with its speaker's name in a colour of their own.
pub(super) fn set(message: &Message) -> LayoutJob {
    let mut job = LayoutJob::default();
    if let Some(name) = &message.name {
        let hue = f32::from(hashes::Hash::of(name.as_bytes()).short()[0]) / 256.0;
        let colour: Color32 = egui::ecolor::HsvaGamma { h: hue, s: 0.5, v: 1.0, a: 1.0 }.into();
        job.append(&format!("{}  ", shown(name)), 0.0, TextFormat::simple(semibold(13.0), colour));
    }
    let colour = if message.name.is_some() { TEXT } else { MUTED };
    job.append(&shown(&message.text), 0.0, TextFormat::simple(regular(13.0), colour));
    job
}

#[derive(Default)]
pub(super) struct Players {
    draft: String,
    /// Where each last pointed, which holds while their pointer is on a panel.
    places: BTreeMap<String, Mercator>,
}

impl Players {
    pub(super) fn watch(&mut self, session: &Viewer) {
        self.places.extend(Building::pointers(session).map(|(name, at)| (name.clone(), at)));
    }

    pub(super) fn forget_places(&mut self) {
        self.places.clear();
    }

    /// A click goes to the member. An owner has a menu too.
    fn row(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, it: &Member, is_missing: bool) {
        let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), 36.0));
        // A menu that is open must stay with its member when others come and go.
        let id = egui::Id::new(("member", &it.name));
        if cx.role() == Some(Role::Owner) && !it.is_you {
            let corner = Align2::RIGHT_CENTER.align_size_within_rect(Vec2::splat(28.0), rect);
            let mut corner = ui.new_child(egui::UiBuilder::new().id(id).max_rect(corner));
            corner.spacing_mut().button_padding.x = 6.0;
            let button = corner.add(Button::new("•••").small().frame_when_inactive(false));
            Popup::menu(&button.on_hover_text("Role, kick or ban")).show(|ui| rulings(ui, cx, it));
            rect.max.x -= 34.0;
        }
        let row = ui.interact(rect, id.with("row"), Sense::CLICK);
        match self.places.get(&it.name) {
            _ if it.is_you => {}
            Some(&place) => {
                let row = row.on_hover_cursor(CursorIcon::PointingHand);
                if row.on_hover_text("Go to where they are working").clicked() {
                    cx.focus.wants_place = Some(place);
                }
            }
            None => drop(row.on_hover_text("They have not pointed at the map yet")),
        }
        member(ui, rect, it, is_missing);
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, wants_cursor: bool) {
        let session = cx.session;
        section(ui, "Players");
        if let Some(status) = &session.status {
            ScrollArea::vertical().id_salt("members").max_height(ui.available_height() / 2.0).show(
                ui,
                |ui| {
                    for it in &status.members {
                        let mut waits = status.reconnecting.iter();
                        self.row(ui, cx, it, waits.any(|wait| wait.missing.contains(&it.name)));
                    }
                },
            );
            // A ping that changes wakes nobody.
            if status.members.len() > 1 && !status.is_paused {
                ui.request_repaint_after_secs(1.0);
            }
            if let Some(invite) = &status.invite {
                ui.horizontal(|ui| invite_buttons(ui, cx, invite));
                reach_note(ui, status.reach);
            }
            if let Some(name) = &status.slowed_by {
                callout(ui, &format!("{name} cannot keep up, so the game is slower."), WARNING);
            }
        }
        if let Some(tick) = session.desync {
            let time = cx.snapshot.railway.words().weekly(tick);
            callout(
                ui,
                &format!(
                    "The players' worlds differed at {time}. Whoever was outvoted took the others' world."
                ),
                BAD,
            );
        }
        section(ui, "Chat");
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 8, ..Default::default() });
        Panel::bottom("say").frame(frame).show_separator_line(false).show(ui, |ui| {
            let draft = ui.add(field(&mut self.draft, "Say something").char_limit(LONGEST_MESSAGE));
            let is_sent = was_entered(ui, &draft) && !self.draft.trim().is_empty();
            if is_sent {
                session.order(Order::Chat(std::mem::take(&mut self.draft).trim().to_owned()));
            }
            if wants_cursor || is_sent {
                draft.request_focus();
            }
        });
        ScrollArea::vertical().id_salt("chat").auto_shrink(false).stick_to_bottom(true).show(
            ui,
            |ui| {
                for message in &session.messages {
                    ui.add(egui::Label::new(set(message)).wrap().selectable(true));
                }
            },
        );
    }
}

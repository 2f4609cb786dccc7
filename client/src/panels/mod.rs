//! Everything around the map. Panels read a [`ViewSnapshot`], and change only the [`Focus`] or send
//! orders.
//!
//! Each panel is a module, and is given a [`PanelContext`]. `theme`, `widgets`, `phrases` and
//! `measures` are what they share.

mod accounts;
mod bar;
mod board;
mod connection;
mod debugging;
mod demand;
mod diagram;
mod editors;
mod figures;
mod goal;
mod import_lists;
mod inspector;
mod keys;
mod landmarks;
mod lists;
mod measures;
mod notices;
mod phrases;
mod picker;
mod players;
mod problems;
mod question;
mod stairways;
mod start;
mod survey;
mod theme;
mod timeline;
mod toolbar;
mod tutorial;
mod widgets;

use std::path::PathBuf;

use egui::{Key, Panel, Rect, Ui};
use game_loop::{Order, Role};

pub(crate) use self::bar::speed_name;
pub(crate) use self::board::Board;
pub(crate) use self::editors::Subject;
pub(crate) use self::picker::FileRequest;
pub(crate) use self::question::{Answer, ask};
pub use self::start::GameSearch;
pub(crate) use self::start::ROOM as START_SCREEN;
pub(crate) use self::theme::apply as apply_theme;
pub(crate) use self::toolbar::show as show_toolbar;
use crate::building::Building;
use crate::focus::Focus;
use crate::ground::Ground;
use crate::viewer::{ViewSnapshot, Viewer};
use crate::{SettingsFile, Start};
use game_loop::session::HostOptions;

/// What a panel can ask of the window.
pub(crate) enum PanelRequest {
    Start(Start),
    /// Host the world that is being shown.
    Host(HostOptions),
    /// Give up on the session that is starting.
    Cancel,
    Map(PathBuf),
    Save(PathBuf),
    FileDialog(FileRequest),
    /// Stop offering to continue this.
    Dismiss(Box<game_loop::Unfinished>),
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Trains,
    Lines,
    Stations,
    Players,
    Problems,
    Imported,
    Demand,
}

impl Tab {
    const ALL: [Self; 7] = [
        Self::Trains,
        Self::Lines,
        Self::Stations,
        Self::Players,
        Self::Problems,
        Self::Imported,
        Self::Demand,
    ];

    fn name(self) -> &'static str {
        ["Trains", "Lines", "Stations", "Players", "Problems", "Imported", "Demand"][self as usize]
    }

    /// Its default key. F6 is for the figures.
    fn key(self) -> Key {
        [Key::F1, Key::F2, Key::F3, Key::F4, Key::F5, Key::F7, Key::F8][self as usize]
    }

    fn is_offered(self, session: &Viewer) -> bool {
        match self {
            Self::Players => session.is_shared(),
            Self::Imported => session.imported.is_some(),
            Self::Demand => (session.snapshot.as_ref())
                .is_some_and(|it| it.railway.design().company().passengers.is_some()),
            Self::Trains | Self::Lines | Self::Stations | Self::Problems => true,
        }
    }
}

/// What every panel works with.
pub(crate) struct PanelContext<'a> {
    pub(crate) session: &'a Viewer,
    pub(crate) snapshot: &'a ViewSnapshot,
    pub(crate) focus: &'a mut Focus,
    pub(crate) building: &'a mut Building,
}

impl PanelContext<'_> {
    /// A key for a new object.
    pub(crate) fn fresh_key<T>(&mut self) -> sim_deterministic::Key<T> {
        self.building.editor.fresh_key()
    }

    /// Sends one edit. If it is refused, the player is told why.
    pub(crate) fn send(&mut self, command: sim_deterministic::Command) {
        self.building.editor.send(command);
    }

    /// This player's role, in a shared game.
    fn role(&self) -> Option<Role> {
        Some(self.session.status.as_ref()?.members.iter().find(|member| member.is_you)?.role)
    }

    /// Changes the speed or the pause, which a spectator cannot.
    fn set_clock(&self, order: Order) {
        if self.role() != Some(Role::Spectator) {
            self.session.order(order);
        }
    }

    fn toggle_pause(&self) {
        let is_paused = self.session.status.as_ref().is_some_and(|status| status.is_paused);
        self.set_clock(if is_paused { Order::Resume } else { Order::Pause });
    }
}

#[derive(Default)]
pub(crate) struct Panels {
    pub(crate) start: start::StartScreen,
    /// Whether a text field had the keys at the end of the last frame.
    pub(crate) is_typing: bool,
    /// Whether a dialog lies over them, and has the keys.
    pub(crate) is_covered: bool,
    pub(crate) editors: editors::Editors,
    pub(crate) tutorial: Option<tutorial::Tutorial>,
    shows_debugging: bool,
    tab: Option<Tab>,
    /// Whether the tab's text field is to be given the keys.
    wants_cursor: bool,
    lists: [lists::List; 3],
    players: players::Players,
    connection: connection::Connection,
    problems: problems::Problems,
    import_lists: import_lists::ImportLists,
    board: Board,
    diagram: diagram::Diagram,
    demand: demand::Demand,
    accounts: accounts::Accounts,
    goal: goal::GoalCard,
}

impl Panels {
    /// Gets ready for another session. A game begins with its players and its invite in sight,
    /// and an import with its lists.
    pub(crate) fn greet(&mut self, session: &Viewer) {
        self.tab = session.is_shared().then_some(Tab::Players).or(self.tab);
        self.tab = session.imported.is_some().then_some(Tab::Imported).or(self.tab);
        (self.editors, self.problems, self.import_lists, self.connection) = Default::default();
        (self.demand, self.accounts, self.goal) = Default::default();
        self.players.forget_places();
    }

    fn toggle(&mut self, tab: Tab) {
        self.tab = (self.tab != Some(tab)).then_some(tab);
    }

    /// Shows the panels at the window's edges. What is left of `ui` is the map's.
    pub(crate) fn dock(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, ground: &mut Ground) {
        let (session, railway) = (cx.session, &cx.snapshot.railway);
        if !self.is_covered {
            self.keys(ui, cx);
        }
        self.problems.search(ui, cx);
        self.players.watch(session);
        let balance = self.bar(ui, cx, ground);
        if let Some(timeline) = &session.timeline {
            let frame = theme::docked().inner_margin(egui::vec2(14.0, 6.0));
            Panel::bottom("timeline")
                .exact_size(58.0)
                .frame(frame)
                .show(ui, |ui| timeline::show(ui, cx, timeline));
        }
        let side = |panel: Panel, width: f32, ui: &Ui| {
            panel
                .resizable(false)
                .exact_size(width.min(0.34 * ui.content_rect().width()))
                .frame(theme::docked())
        };
        // An editor needs the map more than the list that it was opened from.
        let stays = |tab: Tab| matches!(tab, Tab::Problems | Tab::Demand);
        self.tab.take_if(|tab| !stays(*tab) && cx.focus.wants_editor.is_some());
        self.tab = std::mem::take(&mut cx.focus.wants_demand).then_some(Tab::Demand).or(self.tab);
        self.editors.attend(cx);
        self.tab.take_if(|tab| !tab.is_offered(session));
        if let Some(tab) = self.tab {
            let wants_cursor = std::mem::take(&mut self.wants_cursor);
            side(Panel::left("tab"), 280.0, ui).show(ui, |ui| {
                match self.lists.get_mut(tab as usize) {
                    Some(list) => list.show(ui, cx, tab, wants_cursor),
                    None if tab == Tab::Problems => self.problems.show(ui, cx),
                    None if tab == Tab::Imported => self.import_lists.show(ui, cx),
                    None if tab == Tab::Demand => {
                        if self.demand.show(ui, cx, ground.population()) {
                            self.tab = Some(Tab::Problems);
                        }
                    }
                    None => self.players.show(ui, cx, wants_cursor),
                }
            });
        }
        if self.editors.title().is_some() {
            side(Panel::right("editor"), editors::WIDTH, ui)
                .show(ui, |ui| self.editors.show(ui, cx));
        } else if let Some(thing) = cx.focus.selected {
            side(Panel::right("inspector"), 310.0, ui)
                .show(ui, |ui| inspector::show(ui, cx, &mut self.board, thing));
        }
        if cx.focus.shows_accounts {
            let panel = Panel::bottom("accounts").exact_size(accounts::HEIGHT).resizable(false);
            panel.frame(theme::docked()).show(ui, |ui| self.accounts.show(ui, cx));
        }
        if cx.focus.shows_figures {
            let panel = Panel::bottom("figures").exact_size(figures::HEIGHT).resizable(false);
            panel.frame(theme::docked()).show(ui, |ui| figures::show(ui, cx));
        }
        if let Some(route) = cx.focus.diagram.and_then(|line| railway.route(line)) {
            let panel =
                Panel::bottom("diagram").resizable(true).default_size(280.0).frame(theme::docked());
            panel
                .size_range(160.0..=0.75 * ui.available_height().max(220.0))
                .show(ui, |ui| self.diagram.show(ui, cx, route));
        }
        if let Some(words) = balance {
            notices::plate(ui, ui.available_rect_before_wrap(), &words);
        }
        if self.editors.title().is_none() && !self.is_covered {
            self.problems.notice(ui, cx, ui.available_rect_before_wrap());
        }
        if !self.is_covered {
            self.goal.show(ui, cx, ui.available_rect_before_wrap());
        }
        if self.shows_debugging {
            let (clear, card) =
                (ui.available_rect_before_wrap(), &self.start.settings.cards.in_use);
            self.shows_debugging = !debugging::show(ui, clear, cx, card);
        }
    }

    /// Shows what floats over the clear part of the window.
    pub(crate) fn float(
        &mut self,
        ui: &Ui,
        (clear, view): (Rect, &basemap::View),
        ground: &Ground,
        (session, pending): (&Viewer, Option<&Viewer>),
        settings: &mut SettingsFile,
    ) -> Option<PanelRequest> {
        notices::scale(ui, clear, view, ground.is_dark());
        if let Some(fault) = &ground.style_fault {
            notices::style_fault(ui, clear, fault);
        }
        if session.snapshot.is_none() || session.task.is_some() {
            notices::waiting(ui, clear, session);
        } else if self.tab != Some(Tab::Players) {
            notices::messages(ui, clear, session);
        }
        self.connection.show(ui, clear, session);
        let request = self.start.show(ui, (session, pending), settings);
        self.is_typing = ui.text_edit_focused();
        request
    }
}

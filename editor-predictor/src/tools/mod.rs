//! The tools. Each keeps only what the player did, and plans afresh from that at every step, so
//! nothing that it remembers can be left dangling by another player's edit.
//!
//! A tool takes an [`Event`] and a [`ToolContext`]. Each has a module, but for the one-click tools
//! in `points`. `terminus`, `passing_loop` and `junction` are the templates.

mod crossover;
mod delete;
mod junction;
mod lengthening;
mod moving;
mod passing_loop;
mod paste;
mod points;
mod railway;
mod select;
mod signal;
mod station;
mod terminus;
mod track;

use std::collections::BTreeSet;
use std::sync::Arc;

use basemap::Mercator;
use sim_deterministic::design::{ObjectId, Stock};

pub(crate) use self::delete::demolish;
pub(crate) use self::paste::Clipboard;
use crate::design_view::{DesignView, Spot};
use crate::geometry::metres;
use crate::plan::Plan;
use crate::{Land, Mark, Settings, Sketch};

/// The distance between the middles of parallel tracks.
pub(crate) const TRACK_SPACING_METRES: f64 = 5.0;

/// Where the player points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    /// The place.
    pub at: Mercator,
    /// How many metres off a thing can be and still be pointed at.
    pub reach: f64,
    /// Whether Shift is held, which adds to a selection and stops snapping to straight.
    pub is_shifted: bool,
}

impl Pointer {
    pub(crate) fn is_valid(&self) -> bool {
        self.at.x.is_finite() && (0.0..=1.0).contains(&self.at.y) && self.reach > 0.0
    }
}

/// What the player does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The pointer moves, or leaves the map.
    Point(Option<Pointer>),
    /// The button goes down.
    Press,
    /// The button comes up.
    Release,
    /// Turns what is held by so many steps of 15° clockwise, or flips it.
    Turn(i8),
    /// Drops the edit in progress, or else the selection, or else the tool.
    Cancel,
    /// Deletes the selection.
    Delete,
    /// Copies the selection.
    Copy,
    /// Takes up what was copied.
    Paste,
}

/// The tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    /// None: the pointer is left to the window.
    Look,
    /// Lays track.
    Track,
    /// Joins two parallel tracks.
    Crossover,
    /// Builds a station, adds platforms to one, or lengthens them.
    Station,
    /// Builds a station where trains turn back, with the points and signals for that.
    Terminus,
    /// Builds a loop, where trains pass or overtake.
    Loop,
    /// Starts a branch, with the signals that protect it.
    Junction,
    /// Places one signal, or a row of them.
    Signal,
    /// Names a short piece, for lines to run through.
    Waypoint,
    /// Builds a depot.
    Depot,
    /// Joins two towns with a whole railway.
    Railway,
    /// Selects.
    Select,
    /// Selects, for a blueprint to be saved.
    Blueprint,
    /// Moves and turns.
    Move,
    /// Cuts a piece in two.
    Split,
    /// Deletes.
    Delete,
    /// Places what was copied.
    Paste,
}

impl ToolKind {
    pub(crate) fn tool(self) -> Box<dyn Tool> {
        match self {
            Self::Look => Box::new(points::Look),
            Self::Track => Box::<track::Track>::default(),
            Self::Crossover => Box::<crossover::Crossover>::default(),
            Self::Station => Box::<station::Stations>::default(),
            Self::Terminus => Box::<terminus::Terminus>::default(),
            Self::Loop => Box::<passing_loop::PassingLoop>::default(),
            Self::Junction => Box::<junction::Junction>::default(),
            Self::Signal => Box::<signal::Signals>::default(),
            Self::Waypoint => Box::new(points::Waypoint),
            Self::Depot => Box::new(points::Depots),
            Self::Railway => Box::<railway::Railway>::default(),
            Self::Select | Self::Blueprint => Box::new(select::Select::new(self)),
            Self::Move => Box::<moving::Move>::default(),
            Self::Split => Box::new(points::Split),
            Self::Delete => Box::<delete::Delete>::default(),
            Self::Paste => Box::<paste::Paste>::default(),
        }
    }
}

/// What a player has, whichever tool is in hand.
#[derive(Default)]
pub(crate) struct ToolState {
    pub(crate) settings: Settings,
    pub(crate) selection: BTreeSet<ObjectId>,
    pub(crate) clipboard: Clipboard,
    pub(crate) land: Arc<Land>,
    pub(crate) stock: Option<Stock>,
}

impl ToolState {
    pub(crate) fn cx<'a>(&'a self, site: DesignView<'a>, pointer: Pointer) -> ToolContext<'a> {
        let Self { settings, selection, clipboard, land, stock } = self;
        ToolContext { site, pointer, settings, selection, clipboard, land, stock: stock.as_ref() }
    }
}

/// What a tool can see.
pub(crate) struct ToolContext<'a> {
    pub(crate) site: DesignView<'a>,
    pub(crate) pointer: Pointer,
    pub(crate) settings: &'a Settings,
    pub(crate) selection: &'a BTreeSet<ObjectId>,
    pub(crate) clipboard: &'a Clipboard,
    pub(crate) land: &'a Arc<Land>,
    /// The type of train that the automatic builder buys.
    pub(crate) stock: Option<&'a Stock>,
}

impl ToolContext<'_> {
    /// The track under the pointer.
    fn spot(&self) -> Option<Spot> {
        self.site.spot(self.pointer.at, self.pointer.reach)
    }

    /// The same, where it can be cut without shortening a platform.
    fn cutting_spot(&self) -> Option<Spot> {
        Some(self.site.off_platform(self.spot()?))
    }

    /// Whether the pointer is further from a place than a click strays.
    fn has_left(&self, place: Mercator) -> bool {
        metres(place, self.pointer.at) > self.pointer.reach
    }

    /// Shows where an edit would begin.
    fn mark_start(&self, start: Option<Mercator>, sketch: &mut Sketch) {
        let start = start.or_else(|| Some(self.cutting_spot()?.at));
        sketch.marks.extend(start.map(|at| (at, Mark::Node)));
    }
}

pub(crate) enum Reply {
    Nothing,
    /// Send what is planned.
    Confirm,
    Select(BTreeSet<ObjectId>),
}

impl Reply {
    fn confirm_if(is_confirmed: bool) -> Self {
        if is_confirmed { Self::Confirm } else { Self::Nothing }
    }
}

pub(crate) trait Tool {
    /// Unless a tool knows better, a click confirms.
    fn handle(&mut self, event: Event, _cx: &ToolContext<'_>) -> Reply {
        Reply::confirm_if(event == Event::Release)
    }

    /// Plans what confirming would do. It gives nothing if there is nothing to do.
    fn plan(&self, _cx: &ToolContext<'_>, _plan: &mut Plan<'_>) -> Option<()> {
        None
    }

    /// What it planned has been sent.
    fn confirmed(&mut self, _sequel: Option<Mercator>) {}

    /// The button has come up, and whatever that confirmed has been tried.
    fn let_go(&mut self) {}

    /// Whether it is part of the way through an edit.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether it is waiting for work on another thread.
    fn is_working(&self) -> bool {
        false
    }

    /// Takes in that work. It says whether it had finished.
    fn collect(&mut self) -> bool {
        false
    }

    /// Whether its plan is complete with heights and catchments, and the same wherever the
    /// pointer is.
    fn is_automatic(&self) -> bool {
        false
    }

    fn highlight(&self, _cx: &ToolContext<'_>, _sketch: &mut Sketch) {}

    fn hint(&self) -> &'static str;
}

//! What to do next. It follows from how things stand and from nothing that came before, so an undo
//! steps back, and what was done early or in another way counts.

use basemap::Mercator;
use editor_predictor::ToolKind;
use egui::{Key as Press, Ui};
use game_loop::GameSpeed;
use sim_deterministic::Key;
use sim_deterministic::design::Line;

use super::site::{NEIGHBOURS, Site};
use crate::building::{Building, TOOLS};
use crate::panels::bar::speed_name;
use crate::panels::editors::Editors;
use crate::panels::landmarks::{self, EDITORS_BUTTON};
use crate::panels::phrases::{counted, distance};
use crate::panels::{PanelContext, Tab};
use crate::railway::MapItem;
use crate::settings::{Chord, Settings, key_name};

/// A shorter line has no room for three stations and a depot.
const SHORTEST_METRES: f64 = 1200.0;
const BRISK: GameSpeed = GameSpeed::Times(60);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Track,
    Termini,
    Station,
    Depot,
    Line,
    Timetable,
    Running,
    Done,
}

impl Stage {
    /// Its title, and what it is for.
    pub(super) fn words(self) -> (&'static str, String) {
        let (title, purpose) = match self {
            Self::Track => {
                ("Lay the track", "This is a practice ground, where money has no limit.")
            }
            Self::Termini => {
                ("Build its two ends", "A terminus is a station where trains turn back.")
            }
            Self::Station => {
                let people = counted(NEIGHBOURS.0 as usize, "neighbour");
                return ("Add a station", format!("On this ground, each one serves {people}."));
            }
            Self::Depot => ("Add a depot", "New trains are delivered there, and rest there."),
            Self::Line => {
                ("Make a line", "A line is the list of stations that its trains call at.")
            }
            Self::Timetable => {
                ("Give it trains", "You say how often, and the fleet is worked out.")
            }
            Self::Running => {
                ("Run it", "People take the train when it suits them better than the road.")
            }
            Self::Done => ("Your line works", "Build on here, or try a goal, where money counts."),
        };
        (title, purpose.to_owned())
    }
}

/// What is to be clicked.
#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Nothing,
    /// By the name of its landmark.
    Button(String),
    Map(Mercator),
    /// The card's own way back to a timetable that has been closed.
    Timetable(Key<Line>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Step {
    pub(super) stage: Stage,
    pub(super) words: String,
    pub(super) target: Target,
}

type Advice = (String, Target);

fn on_map(words: &str, at: Mercator) -> Advice {
    (words.to_owned(), Target::Map(at))
}

fn on_button(words: &str, name: &str) -> Advice {
    (words.to_owned(), Target::Button(name.to_owned()))
}

/// The same, with the player's own key for what has this one by default.
fn on_button_or_key(words: &str, name: &str, default: impl Into<Chord>) -> Advice {
    let default = default.into();
    let words = match Settings::in_force().keys.bound_for(default) {
        Some(_) => format!("{words}, or press {}.", key_name(default)),
        None => format!("{words}."),
    };
    on_button(&words, name)
}

/// Sees how things stand.
pub(super) struct Teacher<'a> {
    pub(super) ui: &'a Ui,
    pub(super) cx: &'a PanelContext<'a>,
    pub(super) editors: &'a Editors,
    pub(super) site: &'a Site,
}

impl Teacher<'_> {
    /// Whether the tool in hand has had a first click, and waits for a second.
    fn is_midway(&self) -> bool {
        let (editor, mut fresh) = (&self.cx.building.editor, Building::default().editor);
        fresh.choose(editor.tool());
        fresh.hint() != editor.hint()
    }

    /// How to take up a tool, unless it is in hand.
    fn take(&self, kind: ToolKind) -> Option<Advice> {
        let &(_, name, key) = TOOLS.iter().find(|tool| tool.0 == kind)?;
        let words = match self.cx.building.editor.tool() == kind {
            true if kind == ToolKind::Track || !self.is_midway() => return None,
            true => format!("That missed the track. Click the {name} tool again"),
            false => format!("Click the {name} tool"),
        };
        Some(on_button_or_key(&words, name, key))
    }

    fn track(&self) -> Option<Advice> {
        let site = self.site;
        if site.has_track {
            return (site.metres() < SHORTEST_METRES).then(|| {
                let least = distance(SHORTEST_METRES);
                let words = format!("The line needs at least {least} of track. Click Undo");
                on_button_or_key(&words, "Undo", Chord::ctrl(Press::Z))
            });
        }
        self.take(ToolKind::Track).or_else(|| {
            Some(match self.cx.building.editor.settings().is_double {
                false => on_button_or_key("For a track each way, click Double", "Double", Press::B),
                true if self.is_midway() => on_map("Click where it ends.", site.ends[1]),
                true => on_map("Click in the ring, where the track starts.", site.ends[0]),
            })
        })
    }

    fn termini(&self) -> Option<Advice> {
        let end = self.site.has_terminus.iter().position(|has| !has)?;
        let words = match self.site.has_terminus[1 - end] {
            true => "Now click the other end.",
            false => "Click this end of the track.",
        };
        self.take(ToolKind::Terminus).or(Some(on_map(words, self.site.ends[end])))
    }

    fn build(&self, kind: ToolKind, words: &str, share: f64) -> Advice {
        self.take(kind).unwrap_or_else(|| on_map(words, self.site.plain_track(share)))
    }

    fn is_shown(&self, button: &str) -> bool {
        landmarks::find(self.ui, button).is_some()
    }

    fn line(&self) -> Advice {
        let railway = &self.cx.snapshot.railway;
        if self.editors.title() != Some("New line") {
            let lines = Tab::Lines;
            return match self.is_shown("New line") {
                true => on_button("Click New line.", "New line"),
                false => on_button_or_key("Click Lines", lines.name(), lines.key()),
            };
        }
        let picked = self.editors.stations(railway.design());
        if let Some(&(key, at)) = self.site.stations.iter().find(|it| !picked.contains(&it.0)) {
            let name = railway.name(MapItem::Station(key)).unwrap_or_default();
            let which = if picked.is_empty() { "first" } else { "next" };
            let words = format!("Click {name}, the {which} stop.");
            return self.take(ToolKind::Look).unwrap_or_else(|| on_map(&words, at));
        }
        let way_back = "Add the way back";
        match picked.len() == self.site.stations.len() && self.is_shown(way_back) {
            true => on_button("Click Add the way back, so that trains call both ways.", way_back),
            false => on_button("Click Create.", EDITORS_BUTTON),
        }
    }

    fn timetable(&self, line: Key<Line>) -> Advice {
        if self.editors.title() != Some("Timetable") {
            return ("The line has no trains yet.".to_owned(), Target::Timetable(line));
        }
        if self.editors.is_refused(self.cx.snapshot.railway.design()) {
            let words = "Mend what the red note says. Or, to take back your last edit, click Undo";
            return on_button_or_key(words, "Undo", Chord::ctrl(Press::Z));
        }
        on_button(
            "This timetable will do. Click the blue button to buy its trains.",
            EDITORS_BUTTON,
        )
    }

    fn running(&self) -> Advice {
        let status = self.cx.session.status.as_ref();
        if status.is_some_and(|it| matches!(it.speed, GameSpeed::Times(..60))) {
            let name = speed_name(BRISK);
            let words = format!("For a minute in every second, click {name}");
            return on_button_or_key(&words, &name, Press::Num3);
        }
        if status.is_some_and(|it| it.is_paused) {
            return on_button_or_key("Click here to start the clock", "Pause", Press::Space);
        }
        let ever = self.cx.snapshot.finance.ever;
        let words = match ever.spawned - ever.delivered - ever.gave_up {
            0 => "Watch the trains come out. If none does, Problems says why.".to_owned(),
            count => format!("Wait for the first to arrive: {} on the way.", riders(count)),
        };
        (words, Target::Nothing)
    }

    fn advice(&self) -> (Stage, Advice) {
        let (snapshot, site) = (self.cx.snapshot, self.site);
        let (routes, delivered) = (&snapshot.railway.routes, snapshot.finance.ever.delivered);
        if delivered > 0 {
            return (
                Stage::Done,
                (format!("It has carried {}.", riders(delivered)), Target::Nothing),
            );
        }
        // However the railway was built, once it has trains there is only running it left to do.
        if routes.iter().any(|route| !route.trains.is_empty()) {
            return (Stage::Running, self.running());
        }
        if let Some(advice) = self.track() {
            (Stage::Track, advice)
        } else if let Some(advice) = self.termini() {
            (Stage::Termini, advice)
        } else if site.stations.len() < 3 {
            (Stage::Station, self.build(ToolKind::Station, "Click the middle of the track.", 0.5))
        } else if !site.has_depot {
            (
                Stage::Depot,
                self.build(ToolKind::Depot, "Click the track between two stations.", 0.27),
            )
        } else if let Some(route) = routes.last() {
            (Stage::Timetable, self.timetable(route.lines[0]))
        } else {
            (Stage::Line, self.line())
        }
    }

    pub(super) fn step(&self) -> Step {
        let (stage, (words, target)) = self.advice();
        Step { stage, words, target }
    }
}

fn riders(count: u64) -> String {
    counted(count as usize, "passenger")
}

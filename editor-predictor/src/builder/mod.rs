//! The automatic builder, which joins two towns with a railway that runs.
//!
//! A [`RouteRequest`] notes what the world has between the towns. Surveying it reads the land, and
//! is the slow part: `search` finds the way, and `levels` the bridges and tunnels. `works` then
//! plans the track and stations of that [`Route`], and `service` its line and trains, as one edit.
//!
//! Only basic float operations and `libm` decide anything, so one input gives one railway on every
//! platform.

mod levels;
mod network;
mod route;
mod search;
mod service;
mod works;

use basemap::Mercator;
use sim_deterministic::design::Stock;
use sim_deterministic::{Author, Command};

pub use self::network::Network;
pub(crate) use self::route::{Route, RouteRequest};
use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::dry_run::{ScratchWorld, explain};
use crate::plan::{Keys, Plan};
use crate::{IndexedWorld, Land, checks, naming};

/// The most letters of a place's name that are used.
const NAME_LETTERS: usize = 28;

/// Somewhere for a line to call.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// What a new station there is called.
    pub name: String,
    /// Its middle.
    pub centre: Mercator,
}

impl Place {
    /// Two names must fit in the name of a train.
    pub(crate) fn new(name: &str, centre: Mercator) -> Self {
        Self { name: naming::tidy(name, NAME_LETTERS), centre }
    }
}

/// A railway that has passed every check, and is not yet built.
pub struct Proposal {
    /// What builds it. One undo takes all of it back.
    pub command: Command,
    /// Its main figures, in a few lines.
    pub figures: String,
}

/// Plans all of a route, and gives its figures.
pub(crate) fn plan(
    plan: &mut Plan<'_>,
    route: &Route,
    (land, stock): (&Land, &Stock),
) -> Result<String, String> {
    let works = works::lay(plan, route);
    land.count_people(plan);
    let service = service::provide(plan, route, &works, stock)?;
    Ok(format!("{}\n{service}", route.figures()))
}

/// Joins two places with double track, stations, signals, a depot, a line and trains of `stock`.
/// The command meets the same checks as one from any tool.
pub fn join_places(
    (survey, author): (&IndexedWorld, Author),
    (land, stock): (&Land, &Stock),
    ends: [&Place; 2],
) -> Result<Proposal, String> {
    let nothing = Changes::default();
    let site = DesignView::new(survey, &nothing);
    let route = RouteRequest::new(site, ends, stock)?.survey(land)?;
    let mut draft =
        Plan::new(site, Keys { author, last: survey.world().query().last_counter(author) });
    let figures = plan(&mut draft, &route, (land, stock))?;
    let command = draft.command().expect("a route has track");
    ScratchWorld::default().dry_run(site, author, &command).map_err(|it| explain(&it, site))?;
    checks::check(&draft, land)?;
    Ok(Proposal { command, figures })
}

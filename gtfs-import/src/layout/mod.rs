//! Turns the plans into objects. Every key is derived from ids in the feed.
//!
//! `track` is laid first, one of its `lines` at a time. `stations`, `schedules` and `associations`
//! then refer to its keys.

mod associations;
mod lines;
mod schedules;
mod stations;
mod track;

use sim_deterministic::limits::NAME_BYTES;

use super::Signalling;
use super::capacity::Capacity;
use super::feed::Timetable;
use super::fleet::Fleet;
use super::network::Network;
use authoring::builder::Builder;
use sim_deterministic::design::Company;

/// All that has been decided.
#[derive(Clone, Copy)]
pub(super) struct Plans<'a> {
    pub(super) timetable: &'a Timetable,
    pub(super) network: &'a Network,
    pub(super) fleet: &'a Fleet,
    pub(super) capacity: &'a Capacity,
    pub(super) signalling: Signalling,
    pub(super) company: &'a Company,
}

pub(super) fn lay(plans: Plans<'_>) -> Builder {
    let mut builder = Builder::default();
    builder.sketches = true;
    let track = track::lay(plans, &mut builder);
    let stations = stations::build(plans, &track, &mut builder);
    let services = schedules::build(plans, &track, &stations.platforms, &mut builder);
    associations::build(plans, &stations, &services, &mut builder);
    builder
}

/// Text from a feed, as a name that the simulation accepts.
fn name(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    text[..text.floor_char_boundary(NAME_BYTES)].to_owned()
}

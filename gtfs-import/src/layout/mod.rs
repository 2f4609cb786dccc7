//! Turns the plans into objects. Every key is derived from ids in the feed.
//!
//! `track` is laid first, one of its `lines` at a time. `stations` and `schedules` then refer to
//! its keys.

mod lines;
mod schedules;
mod stations;
mod track;

use sim_deterministic::limits::NAME_BYTES;

use super::capacity::Capacity;
use super::feed::Timetable;
use super::fleet::Fleet;
use super::network::Network;
use authoring::builder::Builder;

/// All that has been decided.
#[derive(Clone, Copy)]
struct Plans<'a> {
    timetable: &'a Timetable,
    network: &'a Network,
    fleet: &'a Fleet,
    capacity: &'a Capacity,
}

pub(super) fn lay(
    timetable: &Timetable,
    network: &Network,
    fleet: &Fleet,
    capacity: &Capacity,
) -> Builder {
    let (plans, mut builder) = (Plans { timetable, network, fleet, capacity }, Builder::default());
    builder.sketches = true;
    let track = track::lay(plans, &mut builder);
    let platforms = stations::build(plans, &track, &mut builder);
    schedules::build(plans, &track, &platforms, &mut builder);
    builder
}

/// Text from a feed, as a name that the simulation accepts.
fn name(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    text[..text.floor_char_boundary(NAME_BYTES)].to_owned()
}

//! The rolling-stock schema: a train, and the vehicles that its formation names.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sim_deterministic::design::Stock;
use sim_deterministic::limits;

use super::document::Node;
use super::error::Fault;
use super::formation::Formation;
use super::vehicle::vehicle;
use crate::quoting::{nearest, quoted};

/// Later versions move the figures of a vehicle and change their units.
const VERSION: &str = "2022.05";

pub(super) fn train(root: &Node) -> Result<Stock, Fault> {
    let train = root.only("trains", "paths")?;
    if let Some(node) = root.get("schema_version") {
        let version = node.text("schema_version")?;
        if version != VERSION {
            let found = quoted(version);
            return Err(node.fault(format!("schema_version must be {VERSION}, but is {found}")));
        }
    }
    train.check_keys("a train", &["formation"])?;
    let places = train.require("formation")?;

    let mut entries = entries_by_id(root)?;
    for place in places.list("formation")? {
        let id = place.text("a vehicle in a formation")?;
        let Some((_, count)) = entries.get_mut(id) else {
            let hint = nearest(id, entries.keys().copied())
                .map(|near| format!("; the nearest is {}", quoted(near.word)));
            let cause = format!("no vehicle has the id {}{}", quoted(id), hint.unwrap_or_default());
            return Err(place.fault(cause));
        };
        *count += 1;
    }
    let used = entries.into_values().filter(|(_, count)| *count > 0);
    let vehicles = used.map(|(entry, count)| Ok((vehicle(entry)?, f64::from(count))));
    let formation = Formation(vehicles.collect::<Result<_, Fault>>()?);
    formation.stock(name(train)?).map_err(|cause| places.fault(cause))
}

/// Each entry of `vehicles`, with a count of its uses that starts at none.
fn entries_by_id(root: &Node) -> Result<BTreeMap<&str, (&Node, u32)>, Fault> {
    let mut entries = BTreeMap::new();
    for entry in root.require("vehicles")?.list("vehicles")? {
        entry.check_keys("a vehicle", &["id"])?;
        let id = entry.require("id")?;
        match entries.entry(id.text("id")?) {
            Entry::Vacant(free) => free.insert((entry, 0)),
            Entry::Occupied(taken) => {
                return Err(id.fault(format!("two vehicles have the id {}", quoted(taken.key()))));
            }
        };
    }
    Ok(entries)
}

/// The name only labels the train, so it is made to fit where it would be refused.
fn name(train: &Node) -> Result<String, Fault> {
    let node = train.get("name").map_or_else(|| train.require("id"), Ok)?;
    let name = node.text("name")?.replace(char::is_control, " ");
    Ok(name[..name.floor_char_boundary(limits::NAME_BYTES)].trim().to_owned())
}

//! The rolling-stock schema: a train and the vehicles that its formation names, or vehicles alone.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sim_deterministic::design::Stock;
use sim_deterministic::limits;

use super::document::Node;
use super::error::Fault;
use super::formation::Formation;
use super::vehicle::{Role, role, vehicle};
use authoring::quoting::{all_quoted, nearest, quoted};

/// Later versions move the figures of a vehicle and change their units.
const VERSION: &str = "2022.05";

pub(super) fn train(root: &Node) -> Result<Stock, Fault> {
    root.check_keys("the file", &["trains", "vehicles"])?;
    if let Some(node) = root.get("schema_version") {
        let version = node.text("schema_version")?;
        if version != VERSION {
            let found = quoted(version);
            return Err(node.fault(format!("schema_version must be {VERSION}, but is {found}")));
        }
    }
    if root.get("trains").is_none()
        && let Some(vehicles) = root.get("vehicles")
    {
        let entry = only_powered(vehicles, entries_by_id(root)?)?;
        let formation = Formation(vec![(vehicle(entry)?, 1.0)]);
        return formation.stock(name(entry)?).map_err(|cause| entry.fault(cause));
    }
    let train = root.only("trains", &["paths"])?;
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

/// In a file with no `trains`, the one vehicle that can run by itself is the train.
fn only_powered<'a>(
    vehicles: &Node,
    entries: BTreeMap<&str, (&'a Node, u32)>,
) -> Result<&'a Node, Fault> {
    let mut powered = Vec::new();
    for (id, (entry, _)) in entries {
        if role(entry.require("vehicle_type")?)? == Role::Traction {
            powered.push((id, entry));
        }
    }
    match powered[..] {
        [(_, entry)] => Ok(entry),
        [] => Err(vehicles.fault("it has no trains, and no traction unit or multiple unit")),
        _ => Err(vehicles.fault(format!(
            "it has no trains, and {} powered vehicles ({}); add a train with a formation",
            powered.len(),
            all_quoted(powered.iter().map(|(id, _)| id))
        ))),
    }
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

//! Replacing the trains of a line, and taking them off it.

use sim_deterministic::design::{Design, Line, Record, Train};
use sim_deterministic::{Command, Key, World};

use crate::{Error, Revision, Supply, opened, patterns_of, service, trains_of};

/// Makes every train of a line and its other patterns of the supply's stock. A line with a service
/// plan is given any more time that they need, and more trains if that takes them.
pub fn replace_stock(key: Key<Line>, supply: &Supply, world: &World) -> Result<Revision, Error> {
    let (design, (stock, record)) = (world.design(), &supply.stock);
    let (line, lines) = (design.get(key).ok_or(Error::Missing)?, patterns_of(key, design));
    trains_of(&lines, design).next().ok_or(Error::NoTrains)?;
    let mut revision = service::roster((key, opened(line, design)), (supply, true), world)?;
    for (key, own) in trains_of(&lines, design) {
        let train = revision.get(key, design).unwrap_or(own).clone();
        revision.put(key, Train { stock: *stock, ..train });
    }
    if design.get(*stock).is_none() {
        revision.put(*stock, record.clone());
    }
    Ok(revision)
}

/// Deletes a line, with its slots in the schedules of trains that have any others.
pub fn withdraw(line: Key<Line>, design: &Design) -> Command {
    let relieved = |(key, train): (Key<Train>, &Train)| {
        let mut train = train.clone();
        train.schedule.retain(|slot| slot.work.line(design) != Some(line));
        train
            .schedule
            .dedup_by(|one, other| one.work == other.work && one.work.line(design).is_none());
        (!train.schedule.is_empty()).then(|| train.keyed(key))
    };
    let replace = trains_of(&[line], design).filter_map(relieved).collect();
    Command::Edit { build: Vec::new(), replace, remove: vec![line.into()] }
}

//! From trips to blocks, and from blocks to trains' weekly schedules.

use std::collections::BTreeSet;

use sim_deterministic::Key;
use sim_deterministic::design::{Delivery, Depot, Design, ScheduleSlot, Stock, Train, Work};
use sim_deterministic::units::{Seconds, Tick};

use crate::{Revision, Supply, Time, WEEK};

/// A train may be moved to another depot between two blocks that are this far apart.
const LONG_IDLE: Time = 3 * 3600;
/// A block that begins this soon has first claim on its train, as those under way have.
const IMMINENT: Time = 300;

/// For each train that is ready at a terminus, the departure that it works. Both lists rise. Only
/// one train waits at a time, so one that is still there when the next is ready has none.
pub(crate) fn turn_rounds(
    ready: &[Time],
    departures: &[Time],
    longest: Time,
) -> Vec<Option<usize>> {
    let wanted = |time: Time| departures.partition_point(|&departure| departure < time);
    let takes = |(place, &time): (usize, &Time)| {
        let next = ready.get(place + 1).map(|&it| wanted(it));
        let is_its_own = |&own: &usize| {
            Some(own) != next && departures.get(own).is_some_and(|it| it - time <= longest)
        };
        Some(wanted(time)).filter(is_its_own)
    };
    ready.iter().enumerate().map(takes).collect()
}

/// One train's work from leaving a depot until it is back in one.
pub(crate) struct Block {
    /// At least one, in order. The last is for the depot.
    pub(crate) slots: Vec<(Time, Work)>,
    pub(crate) end: Time,
    /// Where it comes from and goes to.
    pub(crate) depots: [Key<Depot>; 2],
    /// The type of train that it needs, if it matters.
    pub(crate) stock: Option<Key<Stock>>,
    /// The least time from the end of its train's block before.
    pub(crate) rest: Time,
    /// The train that is to have it if it can.
    pub(crate) wanted: Option<Key<Train>>,
}

impl Block {
    pub(crate) fn start(&self) -> Time {
        self.slots[0].0
    }

    /// Moves it by whole weeks, so that it ends within the week that begins now. Says by how much.
    pub(crate) fn bring_near(&mut self, now: Time) -> Time {
        let by = -(self.end - now - 1).div_euclid(WEEK) * WEEK;
        self.end += by;
        self.slots.iter_mut().for_each(|slot| slot.0 += by);
        by
    }
}

/// The work of the slot that is in force at a time.
pub(crate) fn work_at(train: &Train, time: Time) -> Work {
    let time = time.rem_euclid(WEEK);
    let begun = train.schedule.iter().rfind(|slot| Time::from(slot.start.0) <= time);
    begun.unwrap_or(&train.schedule[train.schedule.len() - 1]).work
}

/// A week's schedule from slots in the order that they are to be worked. Where two would not be in
/// that order, the later starts a second after the other.
pub(crate) fn weekly(slots: impl IntoIterator<Item = (Time, Work)>) -> Vec<ScheduleSlot> {
    let in_week = |last: &mut Time, (start, work): (Time, Work)| {
        *last = start.max(*last + 1);
        Some(ScheduleSlot { start: Seconds(last.rem_euclid(WEEK) as u32), work })
    };
    let mut schedule: Vec<_> = slots.into_iter().scan(Time::MIN, in_week).collect();
    schedule.sort_by_key(|slot| slot.start);
    schedule.dedup_by_key(|slot| slot.start);
    schedule
}

struct Roster {
    /// There is none for a train that is to be bought.
    key: Option<Key<Train>>,
    train: Train,
    /// The depot that it is planned to be in now.
    stabled: Option<Key<Depot>>,
    blocks: Vec<Block>,
}

impl Roster {
    /// How well a block would suit it, the lower the better, if it can work it at all.
    fn fit(&self, block: &Block, now: Time) -> Option<impl Ord + use<>> {
        let (first, last) = (self.blocks.first(), self.blocks.last());
        let (free, depot) = last.map_or((now, self.stabled), |it| (it.end, Some(it.depots[1])));
        let is_another = self.key.is_none() || self.key != block.wanted;
        // A train's slot for its depot may begin while it is still on its last run.
        let is_on_it = !is_another && last.is_none() && block.start() <= now;
        let is_elsewhere = !is_on_it && depot.is_some_and(|it| it != block.depots[0]);
        let due = first.map_or(Time::MAX, |it| it.start() + WEEK - it.rest);
        let can = block.stock.is_none_or(|it| it == self.train.stock)
            && (last.is_none() || free + block.rest <= block.start() && block.end <= due)
            && (!is_elsewhere || block.stock.is_none() || free + LONG_IDLE <= block.start());
        can.then_some((is_another, is_elsewhere, last.is_none(), depot.is_none(), due))
    }

    fn schedule(&self, home: Key<Depot>) -> Vec<ScheduleSlot> {
        let blocks = self.blocks.iter().zip(self.blocks.iter().cycle().skip(1));
        let slots = blocks.flat_map(|(block, next)| {
            let moves = (block.depots[1] != next.depots[0])
                .then_some((block.end + next.rest, Work::Depot(next.depots[0])));
            block.slots.iter().copied().chain(moves)
        });
        let idle = self.blocks.is_empty().then_some((0, Work::Depot(self.stabled.unwrap_or(home))));
        weekly(slots.chain(idle))
    }
}

/// The trains that are to share some blocks.
pub(crate) struct Fleet<'a> {
    pub(crate) trains: Vec<(Key<Train>, Train)>,
    pub(crate) supply: &'a Supply,
    /// Where a train with no work stays.
    pub(crate) home: Key<Depot>,
    /// What the names of new trains begin with.
    pub(crate) name: &'a str,
}

impl Fleet<'_> {
    fn buy(&self, block: &Block, name: String) -> Roster {
        let train = Train {
            name,
            stock: block.stock.unwrap_or(self.supply.stock.0),
            delivery: Delivery::Depot(block.depots[0]),
            in_service: self.supply.now,
            schedule: Vec::new(),
            held_until: Tick(0),
        };
        Roster { key: None, train, stabled: Some(block.depots[0]), blocks: Vec::new() }
    }

    /// Gives every block a train, and buys one wherever none is free. The blocks have been
    /// [brought near](Block::bring_near), so those that are under way are shared out first.
    pub(crate) fn roster(self, mut blocks: Vec<Block>, design: &Design, revision: &mut Revision) {
        let now = self.supply.time();
        let roster = |(key, train): &(Key<Train>, Train)| {
            let stabled = if let Work::Depot(it) = work_at(train, now) { Some(it) } else { None };
            Roster { key: Some(*key), train: train.clone(), stabled, blocks: Vec::new() }
        };
        let mut rosters: Vec<Roster> = self.trains.iter().map(roster).collect();
        let taken: BTreeSet<&str> =
            design.iter::<Train>().map(|(_, it)| it.name.as_str()).collect();
        // Two numbers in a row would be hard to read.
        let word = if self.name.ends_with(char::is_numeric) { ", train" } else { "" };
        let names = (1_u32..).map(|number| format!("{}{word} {number}", self.name));
        let mut names = names.filter(|name| !taken.contains(name.as_str()));
        blocks.sort_by_key(|it| (it.start() > now + IMMINENT || it.wanted.is_none(), it.start()));
        for block in blocks {
            let fits = rosters
                .iter()
                .zip(0..)
                .filter_map(|(it, place)| Some((it.fit(&block, now)?, place)));
            let place = fits.min().map_or(rosters.len(), |(_, place)| place);
            if place == rosters.len() {
                rosters.push(self.buy(&block, names.next().unwrap_or_default()));
            }
            rosters[place].blocks.push(block);
        }
        revision.fleet = Some(rosters.iter().filter(|it| !it.blocks.is_empty()).count());
        for roster in rosters {
            let in_service = roster.train.in_service.min(self.supply.now);
            let train = Train { schedule: roster.schedule(self.home), in_service, ..roster.train };
            match roster.key {
                Some(key) if design.get(key) == Some(&train) => {}
                Some(key) => revision.put(key, train),
                None => revision.bought.push(train),
            }
        }
        let (key, stock) = &self.supply.stock;
        if design.get(*key).is_none() && revision.bought.iter().any(|it| it.stock == *key) {
            revision.put(*key, stock.clone());
        }
    }
}

//! A world with what an editor needs to find its way about in it.

use std::collections::BTreeSet;

use sim_deterministic::design::{
    Depot, Design, Kind, Line, Node, Object, ObjectId, Piece, Platform, Record, Run, Signal,
    Station, Train, Walk,
};
use sim_deterministic::units::{Money, Tick};
use sim_deterministic::{Key, Refusal, World};

use crate::changes::{Changes, Mention};
use crate::design_view::DesignView;
use crate::geometry::{Bounds, Curve, Entry, Index, on_map};
use crate::replica::{self, Difference};

/// The length that the waypoint tool cuts out.
pub(crate) const WAYPOINT_METRES: f64 = 20.0;
/// What it calls that, before a number.
pub(crate) const WAYPOINT: &str = "Waypoint";

/// Whether a piece that is no platform is shown as a waypoint: it is short, and has a name.
pub fn is_waypoint(piece: &Piece, metres: f64) -> bool {
    !piece.name.is_empty() && metres < 1.25 * WAYPOINT_METRES
}

/// All that an [`IndexedWorld`] needs of the real one to keep up with it. It has no running state,
/// and shares the pages of the design.
pub struct DesignCopy {
    design: Design,
    tick: Tick,
    balance: Money,
}

impl DesignCopy {
    /// A world's design as it is now.
    pub fn of(world: &World) -> Self {
        Self {
            design: world.design().clone(),
            tick: world.tick(),
            balance: world.query().balance(),
        }
    }
}

/// A copy of the real world, indexed so that no step of an edit depends on its size.
#[derive(Clone)]
pub struct IndexedWorld {
    world: World,
    /// The real world's, when its design was last taken.
    pub(crate) tick: Tick,
    pub(crate) balance: Money,
    /// Pieces and stations.
    index: Index<ObjectId>,
    /// It has mentions of track and what stands on it, but not those by pieces.
    mentions: BTreeSet<Mention>,
    /// Those of stations and depots, and of pieces that are called as a new waypoint is.
    names: BTreeSet<(String, ObjectId)>,
}

fn mentions(object: &Object) -> impl Iterator<Item = Mention> + use<> {
    let id = object.id();
    let is_noted = (Kind::Signal..=Kind::Train).contains(&id.kind());
    let targets = if is_noted { object.references() } else { Vec::new() };
    targets.into_iter().filter(|it| it.kind() <= Kind::Depot).map(move |it| (it, id))
}

fn note<T: Record>(design: &Design, all: &mut Vec<Mention>) {
    all.extend(design.iter::<T>().flat_map(|(key, record)| mentions(&record.clone().keyed(key))));
}

fn noted_name(id: ObjectId, name: &str) -> Option<(String, ObjectId)> {
    let is_noted = matches!(id.kind(), Kind::Station | Kind::Depot)
        || id.kind() == Kind::Piece && name.starts_with(WAYPOINT);
    is_noted.then(|| (name.to_owned(), id))
}

/// Where a piece or a station is.
fn entry(id: ObjectId, design: &Design) -> Option<Entry<ObjectId>> {
    let bounds = match id.key::<Station>() {
        Some(station) => Bounds::at(on_map(design.get(station)?.position)),
        None => Curve::of(design.get(id.key()?)?, |node| design.get(node))?.bounds(),
    };
    Some(Entry::new(id, bounds))
}

impl IndexedWorld {
    /// This takes time in proportion to the design.
    pub fn of(world: World) -> Self {
        let design = world.design();
        let pieces = || design.iter::<Piece>().map(|(key, it)| (ObjectId::from(key), &it.name));
        let stations = || design.iter::<Station>().map(|(key, it)| (key.into(), &it.name));
        let depots = design.iter::<Depot>().map(|(key, it)| (key.into(), &it.name));
        let index = pieces().chain(stations()).filter_map(|(id, _)| entry(id, design)).collect();
        let names = pieces().chain(stations()).chain(depots);
        let names = names.filter_map(|(id, name)| noted_name(id, name)).collect();
        let mut mentions = Vec::new();
        [
            note::<Signal>,
            note::<Walk>,
            note::<Platform>,
            note::<Depot>,
            note::<Line>,
            note::<Run>,
            note::<Train>,
        ]
        .iter()
        .for_each(|note| note(design, &mut mentions));
        let (tick, balance) = (world.tick(), world.query().balance());
        Self { world, tick, balance, index, mentions: mentions.into_iter().collect(), names }
    }

    /// Takes up another design of the same world, and says how that differs. Now and then the
    /// differences cannot be made up, and it has to be made afresh.
    pub fn follow(mut self, copy: &DesignCopy) -> Option<(Self, Vec<Difference>)> {
        let differences = replica::differences(self.world.design(), &copy.design);
        let mut moved: BTreeSet<ObjectId> = differences.iter().map(Difference::id).collect();
        for node in differences.iter().filter_map(|it| it.id().key::<Node>()) {
            moved.extend(self.world.query().pieces_at(node).into_iter().map(ObjectId::from));
        }
        for old in moved.iter().filter_map(|&id| entry(id, self.world.design())) {
            self.index.remove(old.item, old.bounds);
        }
        replica::apply(&mut self.world, &differences, &copy.design)?;
        for new in moved.iter().filter_map(|&id| entry(id, self.world.design())) {
            self.index.insert(new);
        }
        let name = |object: &Object| noted_name(object.id(), object.name()?);
        for Difference { before, after } in &differences {
            before.iter().flat_map(mentions).for_each(|it| _ = self.mentions.remove(&it));
            before.iter().filter_map(name).for_each(|it| _ = self.names.remove(&it));
            self.mentions.extend(after.iter().flat_map(mentions));
            self.names.extend(after.iter().filter_map(name));
        }
        (self.tick, self.balance) = (copy.tick, copy.balance);
        Some((self, differences))
    }

    /// The copy, for questions about the design. Its time, trains, passengers and money do not
    /// [follow](Self::follow) the real world's.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// A refusal in a player's words, with names in place of keys.
    pub fn explain(&self, refusal: &Refusal) -> String {
        crate::dry_run::explain(refusal, DesignView::new(self, &Changes::default()))
    }

    /// Those of one kind that refer to track or to something on it, in key order. The pieces at a
    /// node are for the world to say.
    pub fn users<T: Record>(&self, id: impl Into<ObjectId>) -> impl Iterator<Item = Key<T>> {
        let id = id.into();
        let [first, last] = [0, u64::MAX].map(|key| (id, ObjectId::stored(T::KIND, key)));
        self.mentions.range(first..=last).filter_map(|(_, user)| user.key())
    }

    pub(crate) fn has_name(&self, kind: Kind, name: &str) -> bool {
        let [first, last] = [0, u64::MAX].map(|key| (name.to_owned(), ObjectId::stored(kind, key)));
        self.names.range(first..=last).next().is_some()
    }

    pub(crate) fn within(&self, region: Bounds) -> Vec<ObjectId> {
        let mut found = Vec::new();
        self.index.visit(region, 0.0, &mut |entry| found.push(entry.item));
        found
    }

    pub(crate) fn referrers(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        let from = self.mentions.range((id, ObjectId::stored(Kind::Company, 0))..);
        let others = from.take_while(move |(target, _)| *target == id).map(|it| it.1);
        let pieces = id.key().map(|node| self.world.query().pieces_at(node)).unwrap_or_default();
        pieces.into_iter().map(ObjectId::from).chain(others)
    }
}

#[cfg(test)]
mod tests {
    use basemap::Mercator;
    use sim_deterministic::Author;

    use super::*;

    fn placed(survey: &IndexedWorld) -> Vec<(ObjectId, Bounds)> {
        let (everywhere, mut found) = (Bounds::at(Mercator::default()).grown(2.0), Vec::new());
        survey.index.visit(everywhere, 0.0, &mut |it| found.push((it.item, it.bounds)));
        found.sort_by_key(|it| it.0);
        found
    }

    #[test]
    fn after_random_edits_the_indexes_are_those_of_a_fresh_copy() {
        let seeds = 8 * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
        for seed in 0..seeds {
            let (mut world, mut counter) = (World::default(), 0);
            let mut survey = IndexedWorld::of(world.clone());
            for number in 0..400 {
                let edit = game_loop::Bot { seed }.edit(number, &world, Author(1), &mut counter);
                let _ = world.apply(Author(1), &edit);
                survey = survey.follow(&DesignCopy::of(&world)).expect("one edit is followed").0;
                let fresh = IndexedWorld::of(world.clone());
                assert_eq!(survey.world.design().hash(), world.design().hash());
                assert_eq!(survey.mentions, fresh.mentions, "seed {seed}, edit {number}");
                assert_eq!(survey.names, fresh.names, "seed {seed}, edit {number}");
                assert_eq!(placed(&survey), placed(&fresh), "seed {seed}, edit {number}");
            }
        }
    }
}

//! Running a real command in a private world that holds only what it touches.

use std::collections::BTreeMap;

use sim_deterministic::design::{Kind, Object, ObjectId};
use sim_deterministic::units::Money;
use sim_deterministic::{Author, Command, Refusal, World};

use crate::changes::parts;
use crate::design_view::DesignView;

/// What a command names, what stands on or next to that, and all that those cannot exist without.
fn touched(site: DesignView<'_>, command: &Command) -> Vec<Object> {
    let (build, replace, remove) = parts(command);
    let mut named: Vec<ObjectId> =
        build.iter().chain(replace).flat_map(Object::references).collect();
    named.extend(replace.iter().map(Object::id));
    let mut wanted = named.clone();
    let neighbours = named.iter().flat_map(|&id| site.referrers(id));
    wanted.extend(neighbours.filter(|id| id.kind() <= Kind::Depot));
    for &id in remove {
        // A line brings all of its track along, and one user that stays is enough for a refusal.
        wanted.push(id);
        wanted.extend(site.referrers(id).into_iter().find(|it| remove.binary_search(it).is_err()));
    }
    with_references(site, wanted)
}

/// Some objects, and all that they cannot exist without.
pub(crate) fn with_references(site: DesignView<'_>, mut wanted: Vec<ObjectId>) -> Vec<Object> {
    let mut found = BTreeMap::new();
    while let Some(id) = wanted.pop() {
        if !found.contains_key(&id)
            && let Some(object) = site.object(id)
        {
            wanted.extend(object.references());
            found.insert(id, object);
        }
    }
    found.into_values().collect()
}

/// The scratch world, before the command.
#[derive(Default)]
pub(crate) struct ScratchWorld(Option<(Vec<Object>, World)>);

impl ScratchWorld {
    /// The scratch world after a command. What was copied in serves for as long as a drag touches
    /// the same things.
    pub(crate) fn dry_run(
        &mut self,
        site: DesignView<'_>,
        author: Author,
        command: &Command,
    ) -> Result<World, Refusal> {
        let objects = touched(site, command);
        let before = match self.0.take().filter(|(copied, _)| *copied == objects) {
            Some((_, world)) => world,
            None => {
                let mut world = World::scratch(site.prices());
                world.rebuild(objects.clone())?;
                world
            }
        };
        let mut world = self.0.insert((objects, before)).1.clone();
        world.apply(author, command).map(|()| world)
    }

    /// What the command that was last tried costs, given the world after it.
    pub(crate) fn cost(&self, after: &World) -> Money {
        after.query().asset_value()
            - self.0.as_ref().map_or(Money(0), |(_, before)| before.query().asset_value())
    }
}

/// A refusal in a player's words, with names in place of keys.
pub(crate) fn explain(refusal: &Refusal, site: DesignView<'_>) -> String {
    let called = |id: ObjectId| {
        let kind = if id.kind() == Kind::Piece { "track" } else { id.kind().name() };
        match site.object(id).as_ref().and_then(Object::name).filter(|name| !name.is_empty()) {
            Some(name) => format!("{kind} “{name}”"),
            None => format!("the {kind}"),
        }
    };
    match refusal {
        Refusal::Missing(id) => match id.kind() {
            Kind::Node | Kind::Piece => "track that it builds on is no longer there".to_owned(),
            kind => format!("a {} that it needs is no longer there", kind.name()),
        },
        Refusal::Invalid(id, fault) => format!("{}: {fault}", called(*id)),
        Refusal::InUse { object, train } => {
            format!("{} is in use by {}", called(*object), called(*train))
        }
        Refusal::Needed(id) => match site.referrers(*id).last() {
            Some(&user) => format!("{} is still needed by {}", called(*id), called(user)),
            None => format!("{} is still needed", called(*id)),
        },
        other => match other.object() {
            Some(id) => other.to_string().replacen(&id.to_string(), &called(id), 1),
            None => other.to_string(),
        },
    }
}

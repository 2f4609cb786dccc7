//! Objects, values and commands in words, with names and units.
//!
//! Any record becomes a `tree` of fields, whose `values` are given their units. `commands` reads as
//! what somebody did.

mod commands;
mod tree;
mod values;

use sim_deterministic::design::{Design, Object, ObjectId};
use sim_deterministic::{Command, Refusal, Snapshot, World};

pub(crate) use tree::Tree;
pub(crate) use values::in_snake_case;

/// What a command sets out to do to a world, in words that follow its author's name.
pub fn describe_command(world: &World, command: &Command) -> String {
    Describer::Design(world.design()).command(command, world.tick())
}

/// Why a world refused a command, with the names of the objects.
pub fn describe_refusal(world: &World, refusal: &Refusal) -> String {
    Describer::Design(world.design()).refusal(refusal)
}

/// Where names are looked up.
#[derive(Clone, Copy)]
pub(crate) enum Describer<'a> {
    Design(&'a Design),
    /// The first that has the object names it.
    States([&'a Snapshot; 2]),
}

impl Describer<'_> {
    fn find(self, id: ObjectId) -> Option<Object> {
        match self {
            Self::Design(design) => design.object(id),
            Self::States(states) => states.iter().find_map(|state| {
                let place = state.objects().binary_search_by_key(&id, Object::id).ok()?;
                Some(state.objects()[place].clone())
            }),
        }
    }

    /// As in `train "Red 2"`, or `piece 0.14` for one with no name.
    pub(crate) fn object(self, id: ObjectId) -> String {
        self.find(id).map_or_else(|| id.to_string(), |object| self.named(&object))
    }

    /// The same for an object that may not be built yet.
    fn named(self, object: &Object) -> String {
        let own = match object.name().filter(|name| !name.is_empty()) {
            Some(name) => format!("{} {name:?}", object.id().kind().name()),
            None => object.id().to_string(),
        };
        match object {
            Object::Company(..) => "the company".to_owned(),
            Object::Platform(_, platform) => {
                format!("{own} of {}", self.object(platform.station.into()))
            }
            Object::Piece(_, piece) if piece.name.is_empty() => {
                let ends = piece.ends.map(|end| self.find(end.node.into()));
                match ends
                    .each_ref()
                    .map(|end| end.as_ref()?.name().filter(|name| !name.is_empty()))
                {
                    [Some(from), Some(to)] => format!("{own} from {from:?} to {to:?}"),
                    _ => own,
                }
            }
            Object::Node(..)
            | Object::Piece(..)
            | Object::Signal(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Depot(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => own,
        }
    }
}

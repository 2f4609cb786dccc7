//! New games in a region or for a goal, and the tutorial.

use game_loop::Pace;
use scenario::ShippedGoal;
use sim_deterministic::design::Difficulty;
use sim_deterministic::{Author, Command, World};

use super::origin::Origin;
use super::sessions::{self, AS_IT_IS, BREAKFAST, MORNING};
use super::{Started, home_region};
use crate::report::Failure;

/// Gives a world that has not been played the terms of a difficulty.
pub(super) fn set_terms(world: &mut World, difficulty: Difficulty) -> Result<(), Failure> {
    let company = difficulty.company(world.design().company().clone(), world.query().asset_value());
    world.apply(Author::SCENARIO, &Command::SetCompany(company)).map(drop).map_err(Failure::input)
}

pub(super) fn in_region(seed: u64, has_railway: bool, difficulty: Difficulty) -> Started {
    let pace = if has_railway { MORNING } else { BREAKFAST };
    sessions::alone(Origin::in_region(seed), pace, move |feed| {
        let settled = home_region::world(seed, feed)?;
        let mut world = if has_railway { settled } else { generators::greenfield() };
        set_terms(&mut world, difficulty).map(|()| world)
    })
}

/// It opens paused, and not on a map that was chosen for another world.
fn on_plain_ground(title: &str, world: World, pace: Pace) -> Started {
    let pace = Pace { is_paused: true, ..pace };
    let mut started = sessions::alone(Origin::titled(title), pace, |_| Ok(world));
    started.0.has_own_map = true;
    started
}

pub(super) fn for_goal(shipped: ShippedGoal) -> Result<Started, String> {
    let world = shipped.world().map_err(|error| error.to_string())?;
    let goal = world.design().company().goal.as_ref();
    let title = goal.map_or(shipped.file, |goal| &goal.title).to_owned();
    Ok(on_plain_ground(&title, world, AS_IT_IS))
}

pub(super) fn tutorial(world: World) -> Started {
    on_plain_ground("Tutorial", world, BREAKFAST)
}

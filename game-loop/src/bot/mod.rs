//! A player who makes seeded random edits of every kind, valid and not.
//!
//! `track` and `timetable` make edits that should often work, and `mistakes` those that must not.
//! All draw from `random`.

mod mistakes;
mod random;
mod timetable;
mod track;

use sim_deterministic::units::{Seconds, Tick, Ticks};
use sim_deterministic::{Author, Command, World};

use self::random::Random;

/// Outside a live game, the bot makes one edit in each span of this length.
const SPAN: Ticks = Seconds(20).ticks();

/// Each gives an edit, or none if the world lacks what it needs.
const EDITS: &[fn(&mut Random<'_>) -> Option<Command>] = &[
    track::extend,
    track::connect,
    track::signal,
    track::platform,
    track::depot,
    track::set_limit,
    track::resignal,
    track::move_node,
    track::raise_node,
    track::turn_signal,
    track::close,
    track::walk,
    timetable::stock,
    timetable::rebuild_stock,
    timetable::line,
    timetable::run,
    timetable::retime,
    timetable::transfer,
    timetable::coupling,
    timetable::train,
    timetable::set_schedule,
    timetable::spread,
    timetable::hold,
    timetable::instruct,
    timetable::instruct,
    timetable::replace_stock,
    timetable::company,
    timetable::rename,
    timetable::remove,
    timetable::remove,
    mistakes::any,
];

/// Builds, changes and removes in one edit, as far as three others do.
fn mixed(random: &mut Random<'_>) -> Option<Command> {
    let (mut build, mut replace, mut remove) = (Vec::new(), Vec::new(), Vec::new());
    for part in [track::extend(random), track::turn_signal(random), timetable::remove(random)] {
        match part {
            Some(Command::Build(objects)) => build.extend(objects),
            Some(Command::Replace(objects)) => replace.extend(objects),
            Some(Command::Remove(ids)) => remove.extend(ids),
            _ => {}
        }
    }
    Some(Command::Edit { build, replace, remove })
}

/// A bot has no state: each edit follows from the seed, the edit's number and the world.
#[derive(Clone, Copy, Debug)]
pub struct Bot {
    /// The seed.
    pub seed: u64,
}

impl Bot {
    fn random(self, purpose: &str, number: u64) -> fastrand::Rng {
        let key = [purpose.as_bytes(), &self.seed.to_le_bytes(), &number.to_le_bytes()].concat();
        fastrand::Rng::with_seed(u64::from_le_bytes(hashes::Hash::of(&key).short()))
    }

    /// The first tick from `now` on at which it edits, outside a live game.
    pub(crate) fn next_edit(self, now: Tick) -> Tick {
        let in_span =
            |span: i64| Tick(span * SPAN.0 + self.random("when", span as u64).i64(0..SPAN.0));
        let span = now.0 / SPAN.0;
        Some(in_span(span)).filter(|&tick| tick >= now).unwrap_or_else(|| in_span(span + 1))
    }

    /// Edit number `number`. New objects take the keys after `counter`, which is moved on.
    pub fn edit(self, number: u64, world: &World, author: Author, counter: &mut u64) -> Command {
        let mut random = Random { random: self.random("what", number), world, author, counter };
        // A redo is possible only straight after an undo, so it needs better odds than the rest.
        let edit = match self.random("how", number).u8(0..30) {
            0 => Some(Command::Undo),
            1 => mixed(&mut random),
            15.. if world.query().undo_steps(author).1 > 0 => Some(Command::Redo),
            _ => EDITS[random.below(EDITS.len())](&mut random),
        };
        edit.unwrap_or_else(|| track::begin(&mut random))
    }
}

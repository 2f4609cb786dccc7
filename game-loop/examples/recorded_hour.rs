//! Records the frames of an hour of live play without waiting an hour, for `docs/developers/performance.md`.
//!
//! `recorded_hour WORLD.ilk BOTS OUT.ilr`

use std::error::Error;
use std::path::Path;

use game_loop::Bot;
use replay::Recorder;
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Frame};

const FRAMES_A_SECOND: u64 = 50;
const FRAMES_AN_EDIT: u64 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let [world, bots, recording] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: recorded_hour WORLD.ilk BOTS OUT.ilr".into());
    };
    let mut world = replay::open(Path::new(world), &mut |_, _| {})?.world;
    let authors: Vec<Author> = (1..=bots.parse()?).map(Author).collect();
    let mut recorder = Recorder::create(Path::new(recording), &mut world)?;
    for number in 0..3600 * FRAMES_A_SECOND {
        let edit = |&author: &Author| {
            let (seed, mut counter) = (author.0.into(), world.query().last_counter(author));
            (number % FRAMES_AN_EDIT == seed % FRAMES_AN_EDIT)
                .then(|| (author, Bot { seed }.edit(number, &world, author, &mut counter)))
        };
        let frame = Frame { commands: authors.iter().filter_map(edit).collect(), ticks: Ticks(2) };
        world.step(&frame);
        recorder.push(frame, &mut world)?;
        // In a game the clock ends a block each half second, and small blocks compress less well.
        if number % (FRAMES_A_SECOND / 2) == 0 {
            recorder.flush()?;
        }
    }
    Ok(recorder.finish(&mut world)?)
}

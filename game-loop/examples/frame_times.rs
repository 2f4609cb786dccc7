//! Times each frame of a day at 1×, with a line edited every hour, for `docs/performance.md`.
//!
//! `frame_times WORLD.ilk`

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use sim_deterministic::design::{Kind, Line, Record};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Command, Frame, World};

const FRAMES_AN_HOUR: u64 = 180_000;
/// How long after an edit its frames are counted apart: a minute.
const AFTERMATH: u64 = 3000;

/// Adds a second to each dwell of a line, which has everyone plan again.
fn edit(world: &World, hour: u64) -> Option<(Author, Command)> {
    let design = world.design();
    let (key, line) =
        design.nth::<Line>((7 * hour as usize).checked_rem(design.count(Kind::Line))?)?;
    let mut line = line.clone();
    line.stops.iter_mut().for_each(|stop| stop.dwell.0 += 1);
    Some((Author(1), Command::Replace(vec![line.keyed(key)])))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: frame_times WORLD.ilk")?;
    let mut world = replay::open(Path::new(&path), &mut |_, _| {})?.world;
    let (mut longest, mut over) = ([Duration::ZERO; 2], 0);
    for number in 0..24 * FRAMES_AN_HOUR {
        let (hour, within) = (number / FRAMES_AN_HOUR, number % FRAMES_AN_HOUR);
        let commands = (within == 0).then(|| edit(&world, hour)).flatten().into_iter().collect();
        let began = Instant::now();
        let refused = world.step(&Frame { commands, ticks: Ticks(2) }).refused;
        world.hash();
        let (taken, kind) = (began.elapsed(), usize::from(within < AFTERMATH));
        longest[kind] = longest[kind].max(taken);
        over += u32::from(taken > Duration::from_millis(20));
        if let Some((_, refusal)) = refused.into_iter().next() {
            return Err(refusal.into());
        }
    }
    println!("longest frame: {:.1?}; in the minute after an edit: {:.1?}", longest[0], longest[1]);
    println!("frames over 20 ms: {over}\n{:?}", world.headcount());
    Ok(())
}

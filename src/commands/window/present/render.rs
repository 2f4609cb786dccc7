//! `render`.

use std::io::Write;
use std::path::Path;

use game_loop::session::end_after;
use replay::FileKind;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Frame, World};

use super::home_region;
use crate::commands::recordings::seek;
use crate::commands::window::{Render, remembered};
use crate::files;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report, say};
use crate::time::clock;

const STRIDE: Ticks = Ticks(6000);

pub(super) fn is_recording(path: &Path) -> bool {
    FileKind::of(path).is_ok_and(|kind| kind == FileKind::Recording)
}

/// The tick of `--at`, if the world can get there.
pub(super) fn destination(world: &World, at: Ticks) -> Result<Tick, Failure> {
    let (now, then) = (world.tick(), Tick(0) + at);
    if then < now {
        return Err(Failure::input(format!(
            "--at is {}, but the world is at {} already, and only a recording can go back",
            clock(then),
            clock(now)
        )));
    }
    Ok(end_after(world, then.since(now))?)
}

fn world_at(path: &Path, at: Option<Ticks>) -> Result<World, Failure> {
    let Some(at) = at else { return files::open(path) };
    if is_recording(path) {
        return seek::world_at(&seek::open(path)?, path, Tick(0) + at);
    }
    let mut world = files::open(path)?;
    let (start, end, mut progress) =
        (world.tick(), destination(&world, at)?, Progress::new("running"));
    while world.tick() < end {
        world.step(&Frame { commands: Vec::new(), ticks: end.since(world.tick()).min(STRIDE) });
        progress.set(world.tick().since(start).0 as u64, end.since(start).0 as u64);
    }
    Ok(world)
}

pub(crate) fn render(
    Render { world, at, size, density, output, scenery }: &Render,
) -> Result<Report, Failure> {
    let inputs = [world, &scenery.map, &scenery.population, &scenery.heights, &scenery.style]
        .into_iter()
        .filter_map(Option::as_deref);
    outputs::check(&[(Content::Report, output)], &inputs.collect::<Vec<_>>())?;
    let mut ground = scenery.ground()?;
    let found = world.as_deref().map(|path| remembered::layers(path, scenery.layers()).0);
    let found = found.unwrap_or_default();
    let world = world.as_deref().map(|path| world_at(path, *at)).transpose()?.unwrap_or_default();
    let found = if found == scenery.layers() { home_region::layers_under(&world) } else { found };
    ground.bring(found).map_err(Failure::input)?;
    let still =
        client::render(&world, ground, scenery.aim(), (*size, *density)).map_err(Failure::input)?;
    still.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    atomic_file::write(output, |file| file.write_all(&still.png))
        .map_err(|error| Failure::file("write", output, error))?;
    Ok(Report::default()
        .with("tick", world.tick().0)
        .with("center", super::place(still.center))
        .with("zoom", super::rounded(still.zoom))
        .with("size", format!("{}x{}", size[0], size[1]))
        .with("warnings", still.warnings.len()))
}

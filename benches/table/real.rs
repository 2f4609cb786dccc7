//! The figures that are taken on published timetables.

use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use game_loop::{FIRST_PLAYER, Stepper};
use replay::Recorder;
use sim_deterministic::design::{Kind, Line, Piece, Record};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Command, Frame, World};

use crate::programs::Build::{self, Present, Release1};
use crate::programs::{Used, WorldFile, published, side_by_side};
use crate::timing::shares;
use crate::{Outcome, faster, row, times};

const FRAMES_A_MINUTE: usize = 3000;
const JOURNEYS: [&str; 2] = ["--passengers", "4000000"];

/// A feed, the date that is run, and the extract with its track.
type City = [&'static str; 3];
const NEW_YORK: City = ["gtfs/nyc-subway.zip", "2018-06-26", "osm/nyc-subway.osm.pbf"];
const MILAN: City = ["gtfs/milan.zip", "2014-10-21", "osm/milan.osm.pbf"];

fn import(build: Build, [feed, date, _]: City, flags: &[&str]) -> Outcome<WorldFile> {
    let feed = published(feed)?;
    build.write(|it| it.args(["import", "gtfs"]).arg(feed).args(["--date", date]).args(flags))
}

fn open(file: &WorldFile) -> Outcome<World> {
    Ok(replay::open(&file.path, &mut |_, _| {})?.world)
}

fn seconds_and_calls(used: &Used) -> String {
    format!("{:.1} CPU seconds for {} calls", used.cpu_seconds, used.result["calls"])
}

pub(crate) fn new_york() -> Outcome {
    let [old, new] = [import(Release1, NEW_YORK, &[])?, import(Present, NEW_YORK, &[])?];
    let day = "--for 30h";
    let [was, is, today] =
        side_by_side(5, [(Release1, &old, day), (Present, &old, day), (Present, &new, day)])?;
    row("a New York day", "2×", &faster(was.cpu_seconds, is.cpu_seconds, "CPU seconds"));
    let figure = times(today.cpu_seconds / is.cpu_seconds, &seconds_and_calls(&today));
    row("its cost under today's defaults", "at most 1.5×", &figure);
    let figure = shares(&mut Stepper::new(open(&new)?), Seconds(30 * 3600), Ticks(100))?;
    row("where that time goes", "", &figure);
    Ok(())
}

pub(crate) fn mapped() -> Outcome {
    for (name, city) in [("New York", NEW_YORK), ("Milan", MILAN)] {
        let world = import(Present, city, &["--on", &published(city[2])?.to_string_lossy()])?;
        let used = Present.run(&world, "--for 30h")?;
        row(&format!("a day of {name} on its mapped track"), "", &seconds_and_calls(&used));
    }
    Ok(())
}

pub(crate) fn passengers() -> Outcome {
    let [old, new] =
        [import(Release1, NEW_YORK, &JOURNEYS)?, import(Present, NEW_YORK, &JOURNEYS)?];
    let (one, two) = ("--for 1d --threads 1", "--for 1d --threads 2");
    let runs =
        [(Release1, &old, one), (Present, &old, one), (Present, &old, two), (Present, &new, one)];
    let [was, is, shared, today] = side_by_side(1, runs)?;
    if shared.result["hash"] != is.result["hash"] {
        return Err("two threads give another hash than one".into());
    }
    let figure = faster(was.cpu_seconds, is.cpu_seconds, "CPU seconds");
    row("that day with 4 million journeys", "3×", &format!("{figure}, in {:.0} MiB", is.peak_mib));
    row("the same on two threads", "1.5×", &faster(is.wall_seconds, shared.wall_seconds, "s"));
    let figure = times(today.cpu_seconds / is.cpu_seconds, &seconds_and_calls(&today));
    row("its cost under today's defaults", "at most 1.5×", &figure);
    let figure = shares(&mut Stepper::new(open(&new)?), Seconds(8 * 3600), Ticks(100))?;
    row("where the time of its first 8 hours goes", "", &figure);
    Ok(())
}

/// By turns adds a second to each dwell of a line, which has everyone plan again, and raises the
/// limit of a piece.
fn edit(world: &World, number: usize) -> Option<Command> {
    let design = world.design();
    let object = if number.is_multiple_of(2) {
        let (key, line) =
            design.nth::<Line>((7 * number).checked_rem(design.count(Kind::Line))?)?;
        let mut line = line.clone();
        line.stops.iter_mut().for_each(|stop| stop.dwell.0 += 1);
        line.keyed(key)
    } else {
        let place = (97 * number).checked_rem(design.count(Kind::Piece))?;
        let (key, piece) = design.nth::<Piece>(place)?;
        let mut piece = piece.clone();
        piece.limit.0 += 1;
        piece.keyed(key)
    };
    Some(Command::Replace(vec![object]))
}

/// Plays a day at 1×, recorded, with an edit every 15 minutes and an autosave every 2.
fn longest_frame(mut world: World) -> Outcome<String> {
    let folder = tempfile::tempdir()?;
    let mut recorder = Recorder::create(&folder.path().join("game.ilr"), &mut world)?;
    let (mut longest, mut slow, mut edits, mut saves) = (Duration::ZERO, 0, 0, 0);
    let mut hardest = Duration::ZERO;
    for minute in 0..24 * 60 {
        let mut edit = (minute % 15 == 14).then(|| edit(&world, minute / 15)).flatten();
        let mut autosave = None;
        for number in 0..FRAMES_A_MINUTE {
            let commands = Vec::from_iter(edit.take().map(|edit| (FIRST_PLAYER, edit)));
            let (frame, began) = (Frame { commands, ticks: Ticks(2) }, Instant::now());
            let working = ThreadTime::now();
            edits += world.step(&frame).results().filter(Result::is_ok).count();
            recorder.push(frame, &mut world)?;
            if number == 0 && minute % 2 == 0 {
                let (frozen, path) = (world.freeze(), folder.path().join("autosave.ilk"));
                autosave = Some(thread::spawn(move || replay::save_frozen(&frozen, None, &path)));
            }
            let taken = began.elapsed();
            (longest, hardest) = (longest.max(taken), hardest.max(working.elapsed()));
            slow += u32::from(taken > Duration::from_millis(20));
        }
        if let Some(autosave) = autosave {
            autosave.join().map_err(|_| "an autosave has panicked")??;
            saves += 1;
        }
    }
    let [longest, hardest] = [longest, hardest].map(|time| 1000.0 * time.as_secs_f64());
    Ok(format!(
        "{longest:.1} ms by the clock, with {slow} over 20 ms, and {hardest:.1} ms of CPU time; \
         {edits} edits and {saves} autosaves"
    ))
}

pub(crate) fn frames() -> Outcome {
    let figure = longest_frame(open(&import(Release1, NEW_YORK, &JOURNEYS)?)?)?;
    row("the longest frame at 1× of New York with 4 million journeys", "20 ms", &figure);
    let figure = longest_frame(open(&import(Present, NEW_YORK, &JOURNEYS)?)?)?;
    row("the same under today's defaults", "30 ms", &figure);
    Ok(())
}

//! Play that is cut short and continued, and a home folder that fills.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use sim_deterministic::design::{Record, Station};
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Events, Key, Position, World};

use super::pruning::Quota;
use super::*;
use crate::{FIRST_PLAYER, GameSpeed, Order, Pace, Stepper, Watcher, play_alone};

const PAUSED: Pace = Pace { from: Tick(0), until: None, speed: GameSpeed::Max, is_paused: true };

/// It panics once the world has this many stations, as a fault in the simulation would.
struct Fragile(usize);

impl Watcher for Fragile {
    fn stepped(&mut self, world: &World, _: &Events) -> io::Result<()> {
        assert!(stations(world) < self.0, "a crash");
        Ok(())
    }
}

fn stations(world: &World) -> usize {
    world.design().iter::<Station>().count()
}

fn build(number: u64) -> Option<Order> {
    let station = Station::new(format!("Halt {number}"), Position { latitude: 0, longitude: 0 });
    Some(Order::Edit(Command::Build(vec![station.keyed(Key::counted(FIRST_PLAYER, number))])))
}

fn home() -> (Home, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Home(folder.path().to_owned()), folder)
}

fn stepper(home: &Home, title: &str, continues: Option<Unfinished>) -> (Stepper, PathBuf) {
    let world = continues.as_ref().map_or_else(World::default, world_of);
    let label = continues.as_ref().map_or_else(Label::default, |it| it.label().clone());
    let label = Label { title: title.to_owned(), is_backdrop: title == "backdrop", ..label };
    let label = Some(SharedLabel::new(label));
    let (name, autosave) = (title.to_owned(), Duration::from_secs(120));
    let game_folder =
        home.keep(FolderOptions { name, autosave, records: true, label, continues }).unwrap();
    let (mut stepper, folder) = (Stepper::new(world), game_folder.folder().to_owned());
    stepper.keep_with(game_folder);
    (stepper, folder)
}

fn world_of(unfinished: &Unfinished) -> World {
    unfinished.world(&mut |_, _| {}).unwrap()
}

/// Builds some stations while paused, and stops.
fn play(mut stepper: Stepper, edits: u64, is_interrupted: bool, crashes_at: usize) {
    let (orders, inbox) = mpsc::channel();
    (1..=edits).for_each(|number| orders.send(build(number)).unwrap());
    orders.send(Some(Order::Stop)).unwrap();
    stepper.set_interruption(Arc::new(AtomicBool::new(is_interrupted)));
    play_alone(&mut stepper, PAUSED, &inbox, &mut Fragile(crashes_at)).unwrap();
    stepper.finish().1.unwrap();
}

fn played(home: &Home, title: &str, edits: u64, is_interrupted: bool) -> PathBuf {
    let (stepper, folder) = stepper(home, title, None);
    play(stepper, edits, is_interrupted, usize::MAX);
    // The order of games is told by their files' times, which may be this coarse.
    std::thread::sleep(Duration::from_millis(15));
    folder
}

fn offered(home: &Home) -> Vec<String> {
    home.unfinished().iter().map(|it| it.label().title.clone()).collect()
}

fn files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn after_a_panic_every_edit_is_there_to_continue_from_and_is_offered_once() {
    let (home, _folder) = home();
    let (crashing, _) = stepper(&home, "crashed", None);
    catch_unwind(AssertUnwindSafe(|| play(crashing, 5, false, 3))).unwrap_err();
    let [unfinished] = home.unfinished().try_into().unwrap();
    assert_eq!((stations(&world_of(&unfinished)), unfinished.label().is_edited), (3, true));

    play(stepper(&home, "continued", Some(unfinished)).0, 0, true, usize::MAX);
    let [again] = home.unfinished().try_into().unwrap();
    assert_eq!((again.label().title.as_str(), stations(&world_of(&again))), ("continued", 3));
    again.dismiss().unwrap();
    assert_eq!(offered(&home), [""; 0]);
}

#[test]
fn an_edit_reaches_the_disk_while_paused_and_play_that_goes_on_is_not_offered() {
    let (home, _folder) = home();
    let ((mut stepper, folder), (orders, inbox)) = (stepper(&home, "live", None), mpsc::channel());
    let onlooker = std::thread::spawn(move || {
        orders.send(build(1)).unwrap();
        let (began, path) = (Instant::now(), folder.join("game.ilr"));
        while !replay::open(&path, &mut |_, _| {}).is_ok_and(|it| stations(&it.world) == 1) {
            assert!(began.elapsed() < Duration::from_secs(60), "the edit was never written");
            std::thread::sleep(Duration::from_millis(50));
        }
        offered(&home)
    });
    play_alone(&mut stepper, PAUSED, &inbox, &mut Fragile(9)).unwrap();
    assert_eq!(onlooker.join().unwrap(), [""; 0]);
}

#[test]
fn edits_are_offered_until_they_are_dealt_with_and_idle_play_only_while_it_is_the_last() {
    let (home, _folder) = home();
    played(&home, "closed", 1, false);
    played(&home, "edited", 1, true);
    played(&home, "idle", 0, true);
    assert_eq!(offered(&home), ["edited", "idle"]);
    played(&home, "later", 0, false);
    assert_eq!(offered(&home), ["edited"]);
}

#[test]
fn a_damaged_recording_falls_back_to_the_autosave_and_with_neither_the_cause_is_named() {
    let (home, _folder) = home();
    let folder = played(&home, "damaged", 2, true);
    fs::write(folder.join("game.ilr"), "scribbled over").unwrap();
    assert_eq!(stations(&world_of(&home.unfinished()[0])), 2);
    fs::remove_file(folder.join("autosave-1.ilk")).unwrap();
    let error = home.unfinished()[0].world(&mut |_, _| {}).err().unwrap().to_string();
    assert!(error.contains("cannot continue") && error.contains("not an Interlock"), "{error}");
}

#[test]
fn a_recording_that_grows_too_large_begins_again_and_one_earlier_is_kept() {
    let (home, _folder) = home();
    let (mut stepper, folder) = stepper(&home, "long", None);
    for hour in 1..=3 {
        stepper.tend_files(&mut Fragile(9));
        let ticks = sim_deterministic::units::Ticks(100);
        crate::run(&mut stepper, Tick(hour * 600_000), ticks, None, &mut Fragile(9)).unwrap();
    }
    stepper.finish().1.unwrap();
    let span = |name| {
        replay::Recording::open(&folder.join(name)).map(|it| (it.first_tick().0, it.last_tick().0))
    };
    assert_eq!(span("earlier.ilr").unwrap(), (600_000, 1_200_000));
    assert_eq!(span("game.ilr").unwrap(), (1_200_000, 1_800_000));
}

#[test]
fn pruning_keeps_the_latest_whole_the_last_state_of_edits_and_all_that_a_user_named() {
    let (home, _folder) = home();
    let unfinished = played(&home, "unfinished", 1, true);
    let renamed = home.games().join("our first evening");
    fs::rename(played(&home, "renamed", 0, false), &renamed).unwrap();
    let with_a_save = played(&home, "saved", 0, false);
    fs::write(with_a_save.join("mine.ilk"), "mine").unwrap();
    let unlisted = home.games().join("2026-01-01-120000-host");
    fs::create_dir(&unlisted).unwrap();
    fs::write(unlisted.join("game.ilr"), "with no manifest").unwrap();
    let [oldest, older, idle, latest] = [("oldest", 1), ("older", 1), ("idle", 0), ("latest", 0)]
        .map(|(title, edits)| played(&home, title, edits, false));

    let whole = files(&latest);
    assert_eq!(whole, ["autosave-1.ilk", "game.ilr", "game.json", "game.lock", "game.log"]);
    home.prune(Quota { folders: 9, bytes: 1 }, Quota { folders: 1, bytes: 1 << 20 });
    assert!([&latest, &unfinished, &renamed].iter().all(|folder| files(folder) == whole));
    assert_eq!(files(&older), ["autosave-1.ilk", "game.json", "game.lock", "game.log"]);
    assert_eq!([files(&with_a_save), files(&unlisted)], [["mine.ilk"], ["game.ilr"]]);
    assert!(!idle.exists() && !oldest.exists());
    assert!(home.is_automatic(&older.join("autosave-1.ilk")));
    assert!(!home.is_automatic(&with_a_save.join("mine.ilk")));
}

#[test]
fn starting_to_play_prunes() {
    let (home, _folder) = home();
    (0..25).for_each(|_| drop(played(&home, "idle", 0, false)));
    assert_eq!(files(&home.games()).len(), 21);
}

#[test]
fn the_last_game_is_the_latest_that_did_more_than_lie_behind_the_start_screen() {
    let (home, _folder) = home();
    let last = || home.last_game().map(|it| (it.label().title.clone(), stations(&world_of(&it))));
    assert_eq!(last(), None);
    played(&home, "first", 1, false);
    played(&home, "closed", 2, false);
    played(&home, "backdrop", 0, false);
    played(&home, "", 3, false);
    assert_eq!(last(), Some(("closed".to_owned(), 2)));
    played(&home, "backdrop", 1, false);
    assert_eq!(last(), Some(("backdrop".to_owned(), 1)));
}

#[test]
fn recent_files_are_listed_once_from_the_latest_while_they_are_there() {
    let (home, folder) = home();
    let paths: Vec<_> = (0..14).map(|it| folder.path().join(format!("{it}.ilk"))).collect();
    fs::write(folder.path().join("recent.json"), "{ damaged").unwrap();
    for path in paths.iter().chain([&paths[5]]) {
        fs::write(path, "").unwrap();
        home.remember_world(path);
    }
    fs::remove_file(&paths[12]).unwrap();
    assert_eq!(
        home.recent_worlds(),
        [5, 13, 11, 10, 9, 8, 7, 6, 4, 3, 2].map(|it| paths[it].clone())
    );
}

//! Games that are recorded, cut off, damaged, altered and led astray.

mod bad_input;
mod diffs;
mod formats;
mod histories;
mod logs;
mod recordings;
mod scenery;

use std::fs;
use std::path::{Path, PathBuf};

use sim_deterministic::design::{Record, Station, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Key, Position, World};

use crate::blocks::{BlockKind, Reader};
use crate::*;

const ADA: Author = Author(1);

/// Replays a file on two threads. Damage is an error, found before any replaying.
fn verify(path: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<Verification, FileError> {
    Recording::open_checked(path, &mut |_, _| {})?.verify(2.try_into().unwrap(), progress)
}

fn ring() -> World {
    generators::rings(10, &mut |_, _| {}).unwrap()
}

fn station(counter: u64) -> Key<Station> {
    Key::counted(ADA, counter)
}

fn build(counter: u64, name: &str) -> Command {
    let position = Position { latitude: 0, longitude: 0 };
    Command::Build(vec![Station::new(name, position).keyed(station(counter))])
}

fn rename(counter: u64, name: &str) -> Command {
    Command::Rename(station(counter).into(), name.into())
}

fn first_train(world: &World) -> Key<Train> {
    world.design().nth(0).unwrap().0
}

fn frame(commands: impl IntoIterator<Item = Command>, ticks: i64) -> Frame {
    let commands = commands.into_iter().map(|command| (ADA, command)).collect();
    Frame { commands, ticks: Ticks(ticks) }
}

/// A game that is being recorded.
struct Game {
    world: World,
    recorder: Recorder,
    folder: tempfile::TempDir,
}

impl Game {
    fn of(mut world: World) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let recorder = Recorder::create(&folder.path().join("game.ilr"), &mut world).unwrap();
        Self { world, recorder, folder }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("game.ilr")
    }

    fn step(&mut self, frame: Frame) {
        self.world.step(&frame);
        self.recorder.push(frame, &mut self.world).unwrap();
    }

    fn run(&mut self, frames: usize, ticks: i64) {
        (0..frames).for_each(|_| self.step(frame([], ticks)));
    }

    /// Steps a frame after which something other than the rules changes the world.
    fn stray(&mut self, ticks: i64, fault: impl FnOnce(&mut World)) {
        self.world.step(&frame([], ticks));
        fault(&mut self.world);
        self.recorder.push(frame([], ticks), &mut self.world).unwrap();
    }

    fn keyframe(&mut self) {
        self.recorder.keyframe(&mut self.world).unwrap();
    }

    fn resume(&mut self, world: &World) {
        self.world = world.clone();
        self.recorder.resume(&mut self.world).unwrap();
    }

    fn finish(mut self) -> (Vec<u8>, World) {
        let path = self.path();
        self.recorder.finish(&mut self.world).unwrap();
        (fs::read(path).unwrap(), self.world)
    }

    fn recording(self) -> Recording {
        Recording::from_bytes(self.finish().0).unwrap()
    }
}

fn drill(world: &mut World) {
    world.drill_desync().unwrap();
}

fn in_file<T>(bytes: &[u8], read: impl Fn(&Path, &mut dyn FnMut(u64, u64)) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
    read(file.path(), &mut |_, _| {})
}

/// The kind and the contents of each block of a file.
fn contents(bytes: &[u8]) -> Vec<(BlockKind, Vec<u8>)> {
    let mut reader = Reader::at(&bytes[24..], 24);
    let blocks = std::iter::from_fn(|| reader.next_block().unwrap());
    blocks.map(|block| (block.kind, block.plain().unwrap())).collect()
}

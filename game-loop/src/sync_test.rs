//! The rollback test: ggrs's `SyncTestSession` checks that any frame can be run again from a save.
//!
//! At every frame the session asks for a save of the original world, has an earlier save loaded
//! and stepped again on the reference kernel, and compares the hashes. Unlike the twin of
//! `--paranoid`, it reloads at every frame whatever the size of the world, so it is only a test.

use ggrs::{GgrsError, GgrsRequest, SessionBuilder, SyncTestSession};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Engine, Frame, Kernel, World};

use crate::{Bot, FIRST_PLAYER};

/// How many frames each rollback goes back. With fewer, ggrs compares nothing.
const CHECK_DISTANCE: usize = 2;

struct Config;

impl ggrs::Config for Config {
    /// A frame's index. ggrs needs inputs that are `Copy`, which commands are not.
    type Input = usize;
    type InputPredictor = ggrs::PredictDefault;
    /// The bytes of a save.
    type State = Vec<u8>;
    type Address = ();
}

/// The index of the first frame that gave another hash when it was run again.
#[derive(Debug, PartialEq, Eq)]
struct Mismatch(usize);

struct SyncTest {
    session: SyncTestSession<Config>,
    /// It is never reloaded, so its caches are as warm as a player's.
    original: World,
    frames: Vec<Frame>,
}

impl SyncTest {
    fn new(original: World) -> Self {
        let builder = SessionBuilder::new().with_num_players(1).unwrap();
        let session = builder.with_check_distance(CHECK_DISTANCE).start_synctest_session().unwrap();
        let mut test = Self { session, original, frames: Vec::new() };
        // ggrs never rolls back over its first frame, so that one is empty.
        test.advance(Frame::default()).unwrap();
        test
    }

    fn advance(&mut self, frame: Frame) -> Result<(), Mismatch> {
        let newest = self.session.current_frame();
        self.session.add_local_input(0, self.frames.len()).unwrap();
        self.frames.push(frame);
        let requests = self.session.advance_frame().map_err(|error| match error {
            // ggrs numbers the state after a frame, and counts the empty first one.
            GgrsError::MismatchedChecksum { mismatched_frames, .. } => {
                Mismatch(mismatched_frames[0] as usize - 2)
            }
            error => panic!("{error}"),
        })?;
        let mut reloaded = None;
        for request in requests {
            match request {
                GgrsRequest::LoadGameState { cell, .. } => {
                    let mut world = replay::from_bytes(&cell.load().unwrap()).unwrap();
                    world.set_engine(Engine { kernel: Kernel::Reference, ..Engine::default() });
                    reloaded = Some(world);
                }
                GgrsRequest::SaveGameState { cell, frame } => {
                    // The rollback is over once it has come back to the newest frame.
                    reloaded.take_if(|_| frame == newest);
                    let world = reloaded.as_mut().unwrap_or(&mut self.original);
                    let checksum = u64::from_le_bytes(world.hash().short());
                    cell.save(frame, Some(replay::to_bytes(world).unwrap()), Some(checksum.into()));
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    reloaded.as_mut().unwrap_or(&mut self.original).step(&self.frames[inputs[0].0]);
                }
            }
        }
        Ok(())
    }

    /// Runs empty frames until the last real one has been compared.
    fn finish(mut self) -> Result<(), Mismatch> {
        (0..=CHECK_DISTANCE).try_for_each(|_| self.advance(Frame::default()))
    }
}

fn world_with_moving_trains() -> World {
    let mut world = generators::rings(10, &mut |_, _| {}).unwrap();
    world.step(&Frame { commands: Vec::new(), ticks: Ticks(20_000) });
    world
}

#[test]
fn every_frame_of_random_edits_runs_the_same_from_a_save() {
    let times: u64 = std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    for seed in 0..3 * times {
        let (mut test, mut counter) = (SyncTest::new(world_with_moving_trains()), 0);
        let ran = (0..100).try_for_each(|number| {
            let edit = Bot { seed }.edit(number, &test.original, FIRST_PLAYER, &mut counter);
            test.advance(Frame { commands: vec![(FIRST_PLAYER, edit)], ticks: Ticks(137) })
        });
        assert_eq!(ran.and_then(|()| test.finish()), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_change_that_no_command_made_is_caught_in_the_first_a_middle_or_the_last_frame() {
    for drilled in [0, 4, 9] {
        let mut test = SyncTest::new(world_with_moving_trains());
        let ran = (0..10).try_for_each(|index| {
            test.advance(Frame { commands: Vec::new(), ticks: Ticks(137) })?;
            if index == drilled {
                test.original.drill_desync().expect("a train is moving");
            }
            Ok(())
        });
        assert_eq!(ran.and_then(|()| test.finish()), Err(Mismatch(drilled)));
    }
}

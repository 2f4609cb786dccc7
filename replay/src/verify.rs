//! Playing a recording again and comparing every frame.

use std::io::Read;
use std::path::Path;

use sim_deterministic::World;
use sim_deterministic::units::{Tick, Ticks};

use crate::blocks::{Block, BlockKind, FileKind, Reader};
use crate::recording::{Chain, Frames, LONGEST_FRAME};
use crate::save::Keyframe;
use crate::{FileError, Opened};

/// What replaying a recording came to.
pub struct Verification {
    /// The world after the last frame that was replayed.
    pub world: World,
    /// How many frames were replayed.
    pub frames: u64,
    /// Whether the recording was cut off.
    pub truncated: bool,
    /// The end of the first frame that does not match what was recorded.
    pub first_bad_tick: Option<Tick>,
}

/// What follows a recording's first keyframe, with every checksum found right.
struct Rest {
    frames: Vec<Block>,
    end: Option<Block>,
}

fn read_rest(reader: &mut Reader<impl Read>) -> Result<Rest, FileError> {
    let mut frames = Vec::new();
    while let Some(block) = reader.next_block()? {
        match block.kind {
            BlockKind::Frames => frames.push(block),
            BlockKind::Keyframe => return Err(block.damaged("it is a second start")),
            BlockKind::End => {
                reader.expect_end()?;
                return Ok(Rest { frames, end: Some(block) });
            }
        }
    }
    Ok(Rest { frames, end: None })
}

fn replay(
    start: &Block,
    rest: &Rest,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Verification, FileError> {
    let (world, hash) = Keyframe::unpack(start)?;
    let mut result =
        Verification { world, frames: 0, truncated: rest.end.is_none(), first_bad_tick: None };
    let failed = |result: Verification| {
        Ok(Verification { first_bad_tick: Some(result.world.tick()), ..result })
    };
    if result.world.hash() != hash {
        return failed(result);
    }
    let mut chain = Chain::starting_at(hash);
    // Blocks hold about equal spans of real time, so each counts the same towards progress.
    const PARTS: u64 = 1000;
    for (block, blocks_done) in rest.frames.iter().zip(0..) {
        let Frames { frames, checks } = block.unpack()?;
        let count = frames.len() as u64;
        if frames.len() != checks.len()
            || frames.iter().any(|frame| !(Ticks(0)..=LONGEST_FRAME).contains(&frame.ticks))
        {
            return Err(block.damaged("its frames are impossible"));
        }
        for ((frame, check), done) in frames.iter().zip(checks).zip(0..) {
            result.world.step(frame);
            result.frames += 1;
            if chain.add(frame, result.world.hash()) != check {
                return failed(result);
            }
            progress(blocks_done * PARTS + done * PARTS / count, rest.frames.len() as u64 * PARTS);
        }
    }
    if let Some(end) = &rest.end {
        let Keyframe { hash, snapshot } = end.unpack()?;
        if hash != result.world.hash() || hash != snapshot.hash() {
            return failed(result);
        }
    }
    Ok(result)
}

/// Replays a recording. Damage is an error, found before any replaying; a mismatch is a result.
/// `progress` is told how much is done, and of how much.
pub fn verify(path: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<Verification, FileError> {
    let mut reader = Reader::open(path)?;
    if reader.kind != FileKind::Recording {
        return Err(FileError::NotARecording);
    }
    replay(&reader.first_block()?, &read_rest(&mut reader)?, progress)
}

/// The world at a recording's end: its last keyframe, or a replay if it was cut off before that.
pub(crate) fn end_of(
    mut reader: Reader<impl Read>,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Opened, FileError> {
    let (start, rest) = (reader.first_block()?, read_rest(&mut reader)?);
    if let Some(end) = &rest.end {
        return Ok(Opened { world: Keyframe::load(end)?, truncated: false });
    }
    let Verification { world, first_bad_tick, .. } = replay(&start, &rest, progress)?;
    match first_bad_tick {
        None => Ok(Opened { world, truncated: true }),
        Some(tick) => Err(FileError::DoesNotReplay(tick)),
    }
}

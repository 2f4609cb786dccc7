//! Files that are whole, cut off, damaged and altered.

use std::fs;

use sim_deterministic::design::{Record, Station};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Key, Position};

use crate::blocks::{BlockKind, FileKind, Reader, pack, sealed};
use crate::recording::Frames;
use crate::*;

const AUTHOR: Author = Author(1);

fn station() -> Key<Station> {
    Key::counted(AUTHOR, 1)
}

/// A recording of four frames of 100 ticks, in two blocks. The last command is refused.
fn recording() -> (Vec<u8>, World) {
    let commands = [
        Command::Build(vec![
            Station { name: "Alder".into(), position: Position { latitude: 0, longitude: 0 } }
                .keyed(station()),
        ]),
        Command::Rename(station().into(), "Birch".into()),
        Command::Remove(vec![station().into()]),
        Command::Rename(station().into(), "Cedar".into()),
    ];
    let (file, mut world) = (tempfile::NamedTempFile::new().unwrap(), World::default());
    let mut recorder = Recorder::create(file.path(), &mut world).unwrap();
    let mut chain = Chain::starting_at(world.hash());
    for (index, command) in commands.into_iter().enumerate() {
        let frame = Frame { commands: vec![(AUTHOR, command)], ticks: Ticks(100) };
        world.step(&frame);
        let check = chain.add(&frame, world.hash());
        recorder.push(frame, check).unwrap();
        if index == 1 {
            recorder.flush().unwrap();
        }
    }
    recorder.finish(&mut world).unwrap();
    (fs::read(file.path()).unwrap(), world)
}

fn in_file<T>(bytes: &[u8], read: impl Fn(&Path, &mut dyn FnMut(u64, u64)) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), bytes).unwrap();
    read(file.path(), &mut |_, _| {})
}

/// The recording with its frames altered and every checksum made right again.
fn altered(alter: impl Fn(&mut Frames)) -> Vec<u8> {
    let bytes = recording().0;
    let mut reader = Reader::new(bytes.as_slice()).unwrap();
    let blocks: Vec<_> = std::iter::from_fn(|| reader.next_block().unwrap()).collect();
    let mut all = Frames::default();
    for block in blocks.iter().filter(|block| block.kind == BlockKind::Frames) {
        let Frames { frames, checks } = block.unpack().unwrap();
        all.frames.extend(frames);
        all.checks.extend(checks);
    }
    alter(&mut all);
    let [start, end] = [&blocks[0], blocks.last().unwrap()]
        .map(|block| pack(block.kind, &block.unpack::<save::Keyframe>().unwrap()).unwrap());
    [FileKind::Recording.header(), start, pack(BlockKind::Frames, &all).unwrap(), end].concat()
}

#[test]
fn a_recording_verifies_and_opens_at_its_end() {
    let (bytes, mut world) = recording();
    let mut verified = in_file(&bytes, verify).unwrap();
    assert_eq!((verified.frames, verified.truncated, verified.first_bad_tick), (4, false, None));
    assert_eq!(verified.world.hash(), world.hash());
    assert_eq!(in_file(&bytes, open).unwrap().world.hash(), world.hash());
}

#[test]
fn one_altered_hash_or_command_fails_at_its_frame() {
    let first_bad =
        |alter: &dyn Fn(&mut Frames)| in_file(&altered(alter), verify).unwrap().first_bad_tick;
    let rename = || Command::Rename(station().into(), "Other".into());
    assert_eq!(first_bad(&|_| {}), None);
    assert_eq!(first_bad(&|all| all.checks[2][7] ^= 1), Some(Tick(300)));
    assert_eq!(first_bad(&|all| all.frames[1].commands[0].1 = rename()), Some(Tick(200)));
    assert_eq!(first_bad(&|all| all.frames[3].commands[0].1 = rename()), Some(Tick(400)));
    assert_eq!(first_bad(&|all| all.frames[0].ticks = Ticks(99)), Some(Tick(99)));
    assert_eq!(first_bad(&|all| _ = (all.frames.pop(), all.checks.pop())), Some(Tick(300)));
}

#[test]
fn a_recording_cut_anywhere_opens_up_to_its_last_whole_block() {
    let bytes = recording().0;
    let mut reached: Vec<_> = (1..bytes.len())
        .map(|length| match (in_file(&bytes[..length], verify), in_file(&bytes[..length], open)) {
            (Ok(verified), Ok(opened)) => {
                assert!(
                    verified.truncated && opened.truncated && verified.first_bad_tick.is_none()
                );
                Some(opened.world.tick().0)
            }
            (Err(FileError::CutOff), Err(FileError::CutOff)) => None,
            _ => panic!("cut at {length}"),
        })
        .collect();
    reached.dedup();
    assert!(
        reached.is_sorted()
            && [None, Some(0), Some(200), Some(400)].iter().all(|tick| reached.contains(tick))
    );
}

#[test]
fn any_flipped_byte_is_damage_and_never_a_difference() {
    let (recording, mut world) = recording();
    for bytes in [recording, to_bytes(&mut world).unwrap()] {
        for place in 0..bytes.len() {
            let mut bytes = bytes.clone();
            bytes[place] ^= 0x10;
            match in_file(&bytes, open) {
                Err(FileError::Damaged { offset, .. }) => assert!(offset <= place as u64),
                Err(FileError::Foreign) => assert!(place < 8),
                _ => panic!("byte {place}"),
            }
        }
    }
}

#[test]
fn a_save_that_is_cut_off_or_padded_is_refused() {
    let bytes = to_bytes(&mut recording().1).unwrap();
    assert!(
        (1..bytes.len())
            .all(|length| matches!(from_bytes(&bytes[..length]), Err(FileError::CutOff)))
    );
    assert!(matches!(from_bytes(&[bytes, vec![0]].concat()), Err(FileError::Damaged { .. })));
}

#[test]
fn a_block_past_the_limit_is_refused_before_it_is_read() {
    let header = [&[BlockKind::Keyframe as u8][..], &[9, 0, 0, 0], &[255; 4], &[0; 8]].concat();
    let bytes = [FileKind::Save.header(), sealed(header)].concat();
    assert!(matches!(from_bytes(&bytes), Err(FileError::TooLarge(0xffff_ffff))));
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.ilk");
    fs::write(&path, "earlier").unwrap();
    let failed = write_atomically(&path, |file| {
        std::io::Write::write_all(file, b"half")?;
        Err(std::io::Error::other("the disk is full"))
    });
    assert!(failed.is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

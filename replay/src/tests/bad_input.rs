//! Files that are cut off, damaged, altered and made up.

use sim_deterministic::encoding::{decode, encode};

use super::*;
use crate::blocks::{compress_block, encode_block, sealed};
use crate::recording::Frames;

/// Four frames of 100 ticks, with a keyframe after two. The last command is refused.
fn recording() -> (Vec<u8>, World) {
    let mut game = Game::of(World::default());
    game.step(frame([build(1, "Alder")], 100));
    game.recorder.note(Note::Chat { name: "Ada".into(), text: "Hello".into() });
    game.step(frame([rename(1, "Birch")], 100));
    game.keyframe();
    game.step(frame([Command::Remove(vec![station(1).into()])], 100));
    game.step(frame([rename(1, "Cedar")], 100));
    game.finish()
}

/// The recording with its frames altered, every checksum made right again, and no index.
fn altered(alter: impl Fn(&mut Frames)) -> Vec<u8> {
    let blocks = contents(&recording().0);
    let mut all = Frames::default();
    for (_, plain) in blocks.iter().filter(|(kind, _)| *kind == BlockKind::Frames) {
        let Frames { frames, checks, .. } = decode::<_, 10_000>(plain).unwrap();
        all.frames.extend(frames);
        all.checks.extend(checks);
    }
    alter(&mut all);
    let (frames, checks) = (all.frames.split_off(2), all.checks.split_off(2));
    let mut halves = [all, Frames { frames, checks, notes: Vec::new() }].into_iter();
    let mut bytes = FileKind::Recording.header();
    for (kind, plain) in blocks {
        if !matches!(kind, BlockKind::Frames | BlockKind::Index) {
            bytes.extend(compress_block(kind, &plain).unwrap());
            bytes.extend(
                halves
                    .next()
                    .map_or(Vec::new(), |half| encode_block(BlockKind::Frames, &half).unwrap()),
            );
        }
    }
    bytes
}

fn dump() -> DesyncDump {
    let mut world = ring();
    world.step(&frame([], 20_000));
    let mut history = StateHistory::new(&mut world, 0);
    let frame = frame([build(1, "Alder")], 100);
    world.step(&frame);
    history.push(&frame, &mut world);
    history.dump(0, "Ada", &world).unwrap()
}

fn report() -> Vec<u8> {
    let (folder, dump) = (tempfile::tempdir().unwrap(), dump());
    fs::read(write_report(folder.path(), &dump, Some(&dump)).unwrap()).unwrap()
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
    assert_eq!(first_bad(&|_| {}), None);
    assert_eq!(first_bad(&|all| all.checks[2][7] ^= 1), Some(Tick(300)));
    assert_eq!(first_bad(&|all| all.frames[1].commands[0].1 = rename(1, "Other")), Some(Tick(200)));
    assert_eq!(first_bad(&|all| all.frames[3].commands[0].1 = rename(1, "Other")), Some(Tick(400)));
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
fn any_flipped_byte_is_damage_at_its_place_and_never_a_difference() {
    fn flip_each(bytes: &[u8], read: impl Fn(Vec<u8>) -> Option<FileError>) {
        for place in 0..bytes.len() {
            let mut bytes = bytes.to_vec();
            bytes[place] ^= 0x10;
            match read(bytes) {
                Some(FileError::Damaged { offset, .. }) => assert!(offset <= place as u64),
                other => panic!("byte {place}: {other:?}"),
            }
        }
    }
    let (recording, mut world) = recording();
    flip_each(&recording, |bytes| in_file(&bytes, open).err());
    flip_each(&recording, |bytes| in_file(&bytes, verify).err());
    flip_each(&to_bytes(&mut world).unwrap(), |bytes| from_bytes(&bytes).err());
    flip_each(&report(), |bytes| Report::from_bytes(&bytes).err());
}

#[test]
fn seeking_meets_only_the_damage_that_it_reads() {
    let mut bytes = recording().0;
    let second = Recording::from_bytes(bytes.clone()).unwrap().spans()[1].frames_offset;
    bytes[second as usize + 30] ^= 1;
    let recording = Recording::from_bytes(bytes).unwrap();
    assert_eq!(recording.seek(Tick(150)).unwrap().tick(), Tick(150));
    let damaged = recording.seek(Tick(250)).err();
    assert!(matches!(damaged, Some(FileError::Damaged { offset, .. }) if offset == second));
}

#[test]
fn a_few_bytes_cannot_ask_for_much_memory() {
    let header = [&[BlockKind::Keyframe as u8][..], &[9, 0, 0, 0], &[0, 0, 0, 8], &[0; 8]].concat();
    let refused = from_bytes(&[FileKind::Save.header(), sealed(header)].concat()).err().unwrap();
    assert!(refused.to_string().contains("claims to hold more"), "{refused}");
    let terabyte = encode(&(1_u64 << 40));
    assert_eq!(
        decode::<String, { usize::MAX }>(&terabyte).unwrap_err().to_string(),
        "it ends early"
    );
}

#[test]
fn a_section_from_a_later_version_is_named() {
    let (kind, plain) = contents(&to_bytes(&mut ring()).unwrap()).remove(0);
    let name = plain.windows(6).position(|bytes| bytes == b"trains").unwrap();
    for (place, byte, words) in
        [(6, 9, "\"trains\" has version 9"), (0, b'd', "\"drains\" has version 2")]
    {
        let mut plain = plain.clone();
        plain[name + place] = byte;
        let bytes = [FileKind::Save.header(), compress_block(kind, &plain).unwrap()].concat();
        let refusal = from_bytes(&bytes).err().unwrap().to_string();
        assert!(refusal.contains(words) && !refusal.contains("damaged"), "{refusal}");
    }
}

#[test]
fn what_compresses_very_well_can_still_be_read() {
    let plain = vec![0; 5_000_000];
    let bytes =
        [FileKind::Save.header(), compress_block(BlockKind::Keyframe, &plain).unwrap()].concat();
    assert!(bytes.len() < 100_000 && contents(&bytes) == [(BlockKind::Keyframe, plain)]);
}

#[test]
fn a_dump_that_no_history_could_give_is_refused() {
    let forgeries: [fn(&mut DesyncDump); 3] = [
        |dump| dump.header.peer = "A".repeat(1000),
        |dump| dump.header.tick = Tick(i64::MIN),
        |dump| dump.header.frames[0].ticks = Ticks(i64::MAX),
    ];
    for forge in forgeries {
        let mut dump = dump();
        forge(&mut dump);
        let refused = DesyncDump::from_bytes(&dump.to_bytes().unwrap());
        assert!(matches!(refused, Err(FileError::Damaged { .. })));
    }
}

#[test]
fn contents_altered_behind_good_checksums_never_panic_a_decoder() {
    let mut world = ring();
    world.step(&frame([], 20_000));
    let with_heads = contents(&recording().0).into_iter().flat_map(|(kind, plain)| {
        [&[kind as u8][..], &(plain.len() as u16).to_le_bytes(), &plain].concat()
    });
    type Decoder = fn(&[u8]);
    let decoders: [(Vec<u8>, Decoder); 4] = [
        (contents(&to_bytes(&mut world).unwrap()).remove(0).1, fuzzing::save),
        (with_heads.collect(), fuzzing::recording),
        (contents(&report()).remove(0).1, fuzzing::report),
        (contents(&dump().to_bytes().unwrap()).remove(0).1, fuzzing::report),
    ];
    let times = std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    for (good, decode) in decoders {
        for seed in 0..300 * times {
            let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), good.clone());
            for _ in 0..random.u8(1..4) {
                let place = random.usize(..bytes.len());
                match random.u8(..4) {
                    0 => drop(bytes.splice(place..=place, encode(&random.u64(..)))),
                    1 => drop(bytes.splice(place..=place, encode(&u64::MAX))),
                    _ => bytes[place] = random.u8(..),
                }
            }
            decode(&bytes);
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

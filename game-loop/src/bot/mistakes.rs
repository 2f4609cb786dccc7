//! Edits that must be refused.

use sim_deterministic::design::{Piece, Record, Station};
use sim_deterministic::units::KmPerHour;
use sim_deterministic::{Author, Command, Key, Position};

use super::Random;
use super::timetable::any_object;

pub(super) fn any(random: &mut Random<'_>) -> Option<Command> {
    let off_the_earth = Position { latitude: i32::MAX, longitude: i32::MIN };
    let someone_else = Author(random.author.0.wrapping_add(1));
    Some(match random.random.u8(0..8) {
        0 => Command::Build(Vec::new()),
        1 => Command::Build(vec![
            Station::new(String::new(), off_the_earth).keyed(Key::counted(someone_else, 1)),
        ]),
        2 => Command::Build(vec![
            Piece::new([random.joint()?; 2], KmPerHour(80)).keyed(random.new_key()),
        ]),
        3 => Command::Remove(vec![random.new_key::<Piece>().into()]),
        4 => Command::Remove(vec![any_object(random)?; 2]),
        5 => Command::Rename(any_object(random)?, "\u{1b}[2J".to_owned()),
        6 => Command::MoveNode(random.key()?, off_the_earth),
        _ => Command::SetLimit(random.key()?, KmPerHour(u16::MAX)),
    })
}

//! What a world may hold. These bounds keep fixed-point arithmetic from overflowing.

use std::ops::RangeInclusive;

use crate::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Money, Newtons, People, Permille, Seconds, Tick,
};

/// The last tick a world can reach: 100 years.
pub const LAST_TICK: Tick = Tick(100 * 365 * 86_400 * 100);
/// Bytes in a name or an id.
pub const NAME_BYTES: usize = 256;
/// Objects of one kind in a world.
pub(crate) const OBJECTS: usize = 50_000_000;
/// Objects in one command.
pub const COMMAND_OBJECTS: usize = 100_000;
/// The edits that one player can undo.
pub const UNDO_STEPS: usize = 100;
/// The stored size of those, past which the oldest are forgotten. The newest never is.
pub(crate) const UNDO_BYTES: usize = 4 << 20;
/// The height of a node above sea level.
pub const HEIGHT: RangeInclusive<Millimetres> = Millimetres(-11_000_000)..=Millimetres(9_000_000);
/// The straight line between the ends of a piece.
pub const PIECE_SPAN: RangeInclusive<Millimetres> = Millimetres(500)..=Millimetres(50_000_000);
/// The steepest piece.
pub const GRADIENT: Permille = Permille(150);
/// Pieces on one side of a node.
pub const BRANCHES: usize = 250;
/// A speed limit or a top speed.
pub const SPEED: RangeInclusive<KmPerHour> = KmPerHour(1)..=KmPerHour(600);
/// The doors of a depot.
pub const DOORS: RangeInclusive<usize> = 1..=1000;
/// How far a depot's doors may lie from its first.
pub const DEPOT_REACH: Millimetres = Millimetres(3_000_000);
/// The length of a train.
pub const TRAIN_LENGTH: RangeInclusive<Millimetres> = Millimetres(1000)..=Millimetres(8_000_000);
/// The mass of a train.
pub const MASS: RangeInclusive<Kilograms> = Kilograms(1000)..=Kilograms(100_000_000);
/// The rotating-mass factor.
pub const ROTATING_MASS: RangeInclusive<Permille> = Permille(1000)..=Permille(2000);
/// Tractive effort.
pub const EFFORT: Newtons = Newtons(20_000_000);
/// Rows in an effort table.
pub(crate) const EFFORT_ROWS: RangeInclusive<usize> = 1..=1000;
/// Service braking. The upper end also caps acceleration.
pub const BRAKING: RangeInclusive<MmPerS2> = MmPerS2(50)..=MmPerS2(3000);
/// The company's brake factor.
pub const BRAKE_FACTOR: RangeInclusive<Permille> = Permille(100)..=Permille(2000);
/// The levels that track can lie on.
pub const DEPTH: RangeInclusive<i8> = -3..=3;
/// The distance between the rails.
pub const GAUGE: RangeInclusive<Millimetres> = Millimetres(1)..=Millimetres(10_000);
/// The range of a speed signal.
pub const SIGNAL_RANGE: RangeInclusive<Millimetres> = Millimetres(1000)..=Millimetres(50_000_000);
/// A signalling time.
pub const SIGNALLING_TIME: Seconds = Seconds(600);
/// An overlap.
pub const OVERLAP: Millimetres = Millimetres(5_000_000);
/// A reversal, a change of train, or a wait for another train.
pub const WAIT: Seconds = Seconds(86_400);
/// The pieces of a platform.
pub(crate) const PLATFORM_PIECES: RangeInclusive<usize> = 1..=1000;
/// The stopping marks of a platform.
pub(crate) const MARKS: usize = 32;
/// The platforms, and the services, at one end of a transfer.
pub const TRANSFER_CHOICE: usize = 1000;
/// Units in a formation.
pub(crate) const UNITS: usize = 8;
/// Stations this close are linked for walking without being asked.
pub const NEARBY: Millimetres = Millimetres(400_000);
/// The longest walk that can be chosen.
pub const WALK: Millimetres = Millimetres(2_300_000);
/// How far a station draws passengers from.
pub const CATCHMENT: Millimetres = Millimetres(1_500_000);
/// Rides in a journey.
pub const RIDES: usize = 8;
/// The people that a station can be said to draw when its catchment is not known.
pub const USUAL_CATCHMENT: People = People(1_000_000);
/// The hours that figures are kept for.
pub(crate) const HOURS_KEPT: u32 = 48;
/// The months that the company's accounts are kept for.
pub(crate) const MONTHS_KEPT: usize = 120;
/// And a line's.
pub(crate) const LINE_MONTHS_KEPT: usize = 24;
/// An edit that is undone within this long of being made is refunded in full.
pub const FULL_REFUND: Seconds = Seconds(6 * 3600);
/// The targets of a goal.
pub const TARGETS: RangeInclusive<usize> = 1..=16;
/// Bytes in what a goal tells its players.
pub const BRIEF_BYTES: usize = 2000;
/// Neighbourhoods in a catchment.
pub const NEIGHBOURHOODS: usize = 1000;
/// People in a neighbourhood.
pub const RESIDENTS: People = People(1_000_000);
/// Passengers that a train holds.
pub const CAPACITY: People = People(100_000);
/// Journeys on a weekday, where their number is given.
pub const JOURNEYS: u32 = 1_000_000_000;
/// The fare for boarding, and that for a kilometre.
pub const FARE: Money = Money::whole(1000);
/// A company's capital.
pub const CAPITAL: Money = Money::whole(1_000_000_000_000);
/// Platforms that a stop can choose from.
pub const PLATFORM_CHOICE: RangeInclusive<usize> = 1..=64;
/// Stops in a line, and so calls in a run.
pub(crate) const CALLS: RangeInclusive<usize> = 1..=2000;
/// Pieces that one leg can be told to run through.
pub(crate) const VIA: usize = 4000;
/// Any time in a run from its start, and a line's cycle.
pub(crate) const RUN_TIME: Seconds = crate::units::WEEK;
/// Slots in a schedule.
pub(crate) const SCHEDULE_SLOTS: RangeInclusive<usize> = 1..=20_000;
/// Slots that one command can spread: trains times slots.
pub(crate) const SPREAD_SLOTS: usize = 2_000_000;
/// Sections in a path that is only timed.
pub(crate) const PATH_SECTIONS: usize = 1_000_000;
/// Pieces in the path of one leg. No train takes a longer one.
pub(crate) const PATH_PIECES: usize = 20_000;

/// The highest entry in a world's price list.
pub(crate) const PRICE: Money = Money::whole(10_000_000);

/// Whether a tick from a file is small enough to calculate with.
pub(crate) fn is_storable(tick: Tick) -> bool {
    tick.0.unsigned_abs() <= 2 * LAST_TICK.0.unsigned_abs()
}

/// The like units in one type of train.
pub const FORMATION: RangeInclusive<u8> = 1..=8;

/// The time between trains in a service period.
pub const HEADWAY: RangeInclusive<Seconds> = Seconds(30)..=crate::units::DAY;

/// The service periods of one line.
pub const PERIODS: usize = 32;

/// The departures that one line cancels in a week, and those that it adds.
pub(crate) const EXCEPTIONS: usize = 20_000;

//! What the hash of each record covers, and in what order.
//!
//! The lists are exhaustive: a new field or variant does not compile until it is here. Changing one
//! changes the state hash, and so needs a new [rules version](crate::RULES_VERSION).

use crate::commands::{Change, Command, Frame, Instruction, Step, WriteOff};
use crate::design::{
    Bound, Call, CallsAt, Capital, Choice, Company, Coupling, Delays, Delivery, Demand, Depot,
    DepotKind, DirectedTrack, Dispatching, Economy, Fares, Goal, Habits, Joint, Line, Month,
    Neighbourhood, Node, ObjectId, PassingTime, Piece, Platform, Prices, Resistance, Run,
    ScheduleSlot, Service, ServicePeriod, ServicePlan, Side, Signal, SignalKind, Signalling,
    Station, Stock, Stop, StopAt, StoppingMark, Survey, System, Target, TrackMode, Train, Transfer,
    TransferRule, Usage, UsualDirection, Walk, Work,
};
use crate::duty::{Duty, Job, Place, Stage, Trouble, Working};
use crate::encoding::FixedWidth;
use crate::encoding::fixed_width::fixed_width;
use crate::geometry::Position;
use crate::motion::{Anchor, Brake, Power, Regime};
use crate::passengers::{
    Crowd, Figures, Homes, Hours, LineBook, Load, Party, Patronage, Ride, Standing, Statement,
    Tally, Totals, Treasury, Verdict, Visitors,
};
use crate::signalling::{Denial, RouteDetail, RouteRecord};

// The design.
fixed_width! {
    struct Position { latitude, longitude }
    struct Company {
        brake_factor, first_weekday, delays, passengers, fares, capital, signalling, dispatching,
        attribution, first_week, habits, economy, loan, goal,
    }
    struct Habits { choice, come_back, avoid_trouble, elsewhere, usual_catchment }
    struct Choice { value_of_time, change, crowding, road_speed, road_per_km, parking }
    struct Economy { loan_limit, interest, depreciation, resale, growth, keeps_books }
    struct Goal { title, brief, by_day, days, targets }
    struct Target { measure, line, at }
    enum Bound {
        0 Punctuality { within, at_least }, 1 GreatestDelay(time), 2 Calls(count), 3 Fleet(count),
        4 Riders(count), 5 GaveUp(share), 6 Profit(sum), 7 Balance(sum),
    }
    struct Signalling { system, sighting, route_setting, release, overlap }
    enum System { 0 Ideal, 1 Lineside, 2 Cab, 3 MovingBlock, 4 OnSight }
    struct Dispatching { order_wait, drop_cycle_after, delays_by_run }
    struct Delays { seed, chance, longest }
    enum Demand { 0 Population, 1 Journeys(journeys) }
    struct Fares { boarding, per_km }
    struct Node { name, position, height, bearing }
    enum Side { 0 Front, 1 Back }
    struct Joint { node, side }
    struct Piece { name, ends, limit, depth, is_sketch, is_closed, signalling, survey }
    struct Survey { mode, usage, direction, gauge, is_inferred, is_limit_inferred }
    enum TrackMode { 0 Rail, 1 Subway, 2 Tram, 3 LightRail, 4 NarrowGauge, 5 Monorail, 6 Funicular }
    enum Usage { 0 Running, 1 Crossover, 2 Siding, 3 Spur, 4 Yard }
    enum UsualDirection { 0 Either, 1 Forward, 2 Backward }
    struct DirectedTrack { piece, backward }
    struct Signal { name, guards, kind, is_inferred }
    enum SignalKind { 0 Path, 1 OneWay, 2 Speed { limit, range } }
    struct Station { name, position, catchment }
    struct Neighbourhood { tile, people, distance }
    struct Walk { stations }
    struct Platform { name, stop_id, station, track, marks, is_inferred }
    struct StoppingMark { up_to, before_end }
    struct Depot { name, doors, kind }
    enum DepotKind { 0 Built, 1 Inferred, 2 OffMap }
    struct Stock {
        name, length, mass, load, rotating_mass, top_speed, effort, resistance, braking, capacity,
        reversal, is_point_mass, units,
    }
    struct Resistance { constant, linear, quadratic }
    struct Line { name, colour, stops, priority, plan }
    struct ServicePlan { first, last, periods, cancelled, extra }
    struct ServicePeriod { days, from, to, headway }
    struct Stop { via, leg, at, dwell, passing, picks_up, sets_down, stop_id }
    struct PassingTime { piece, time }
    enum StopAt { 0 Platforms(platforms), 1 Waypoint(piece) }
    struct Run { name, number, line, calls }
    struct Call { via, platform, arrival, departure, passing }
    struct Train { name, stock, delivery, in_service, schedule, held_until }
    enum Delivery { 0 Depot(depot), 1 Track { way, front } }
    struct ScheduleSlot { start, work }
    enum Work { 0 Line(line, interval), 1 Run(run), 2 Depot(depot) }
    enum Service { 0 Line(line), 1 Run(run) }
    struct Transfer { from, to, rule }
    struct CallsAt { station, platforms, services }
    enum TransferRule { 0 Takes(time), 1 Forbidden, 2 Connection { change, wait }, 3 StayAboard }
    struct Coupling { services, joins, splits, wait }
}

// Trains.
fixed_width! {
    struct Anchor { tick, position, speed, regime, watch, alarm }
    enum Regime { 0 Standing, 1 Powering(power), 2 Cruising, 3 Braking(brake) }
    struct Power { gradient, ceiling, horizon }
    struct Brake { rate, stop, floor }
    struct RouteRecord { ways, held, start, waiting_since, detail }
    struct RouteDetail { cleared, mark, limit, leader, timing_point, units, has_split, former_stock }
    struct Duty {
        place, job, taken, pace, trouble, brake_factor, has_choice, denial, stopped, not_before,
        instruction, recalled,
    }
    enum Place { 0 Undelivered, 1 Stored(depot), 2 OnTrack, 3 Coupled(leader) }
    enum Job { 0 Work(working), 1 Stable(depot, start) }
    struct Working { service, start, layover, call, stage, passed, berth }
    enum Stage { 0 Positioning, 1 Closing, 2 Running, 3 Calling(since), 4 Leaving(since) }
    enum Trouble { 0 NoPath, 1 DoesNotFit }
    enum Denial { 0 Held(train, other), 1 WouldLock(train), 2 Behind(train), 3 GivesWay(train) }
}

// Passengers and money.
fixed_width! {
    struct Crowd { parties, queued }
    struct Load { parties, station, busy_until }

    struct Homes { deciding, intending }
    struct Visitors { from }
    struct Tally { wanted, set_out, declined, gave_up }
    struct Patronage { today, yesterday, growth }
    struct Treasury { worn, unrefunded, months }
    struct LineBook { months, loads }
    struct Statement {
        month, boarded, fares, running, upkeep, interest, depreciation, invested, borrowed,
    }
    struct Standing { verdict, streak, calls, yesterday }
    enum Verdict { 0 Open, 1 Won(day), 2 Lost, 3 Abandoned }
    struct Ride { line, stops, from, to, departure, arrival }
    struct Totals { ever, hours, changed }
    struct Hours { recent }
    struct Figures {
        spawned, delivered, gave_up, boarded, seconds_waited, carried, places, fares, costs,
    }
    struct Capital { prices, spent }
    struct Prices {
        track, track_raised, track_sunk, signal, station, walk, platform, depot, train, train_speed,
        running, running_length, upkeep_hours,
    }
}

// Commands and their undoing.
fixed_width! {
    struct Frame { commands, ticks }
    enum Command {
        0 Build(objects), 1 Replace(objects), 2 Remove(ids), 3 Rename(id, name),
        4 MoveNode(node, position), 5 SetLimit(piece, limit), 6 SetSchedule(train, schedule),
        7 Spread { trains, schedule, headway }, 8 Hold(train, until), 9 SetClosed(piece, is_closed),
        10 SetCompany(company), 11 Edit { build, replace, remove }, 12 Undo, 13 Redo,
        14 Instruct(train, instruction),
    }
    enum Instruction { 0 SendToDepot, 1 Reverse, 2 SkipStop, 3 ResetLateness }
    struct ObjectId { kind, key }
    struct Step { changes, is_undone, instruction, sale }
    struct WriteOff { worn, unrefunded }
    struct Change { before, after }
}

impl FixedWidth for Month {
    fn write(&self, bytes: &mut hashes::Encoding) {
        self.0.write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        u32::read(bytes).map(Self)
    }
}

impl Frame {
    /// Appends the bytes that a hash of it is taken over.
    pub fn write_hashed(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(hashes::Encoding::default().of(|encoding| self.write(encoding)));
    }
}

/// Some numbers' bytes in a row.
#[inline(always)]
fn joined<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let mut all = [0; N];
    let mut rest = &mut all[..];
    for part in parts {
        rest.split_off_mut(..part.len()).expect("they fit").copy_from_slice(part);
    }
    assert!(rest.is_empty());
    all
}

// A crowd is hashed whole whenever it changes, so a party is appended in a few large parts.
impl FixedWidth for Party {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        let Self { people, destination, set_out, since, planned, rides, home } = self;
        bytes.append(&joined::<28>(&[
            &people.0.to_le_bytes(),
            &destination.raw().to_le_bytes(),
            &set_out.0.to_le_bytes(),
            &since.0.to_le_bytes(),
            &planned.0.to_le_bytes(),
            &(rides.len() as u32).to_le_bytes(),
        ]));
        bytes.append_each(rides, |Ride { line, stops, from, to, departure, arrival }| {
            joined::<36>(&[
                &line.raw().to_le_bytes(),
                &stops[0].to_le_bytes(),
                &stops[1].to_le_bytes(),
                &from.raw().to_le_bytes(),
                &to.raw().to_le_bytes(),
                &departure.0.to_le_bytes(),
                &arrival.0.to_le_bytes(),
            ])
        });
        home.write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let ((people, destination), [set_out, since, planned]) = FixedWidth::read(bytes)?;
        let (rides, home) = FixedWidth::read(bytes)?;
        Some(Self { people, destination, set_out, since, planned, rides, home })
    }
}

//! The stored form of every kind of object.

use serde::{Deserialize, Serialize};

use super::convert::{Stored, stored};
use crate::design::{
    Call, Company, Delays, Delivery, Demand, Depot, DirectedTrack, Fares, Joint, Kind, Line,
    Neighbourhood, Node, Object, ObjectRef, Piece, Platform, Resistance, Run, ScheduleSlot, Side,
    Signal, SignalKind, Station, Stock, Stop, StopAt, Train, Walk, Work,
};
use crate::geometry::Position;
use crate::snapshot::Part;

/// Any object with its key. A variant stands for one version of one kind, and its place in this
/// list is its tag in files, so new ones go at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum StoredObject {
    Company(u64, CompanyV1),
    Node(u64, NodeV1),
    Piece(u64, PieceV1),
    Signal(u64, SignalV1),
    Station(u64, StationV1),
    Walk(u64, WalkV1),
    Platform(u64, PlatformV1),
    Depot(u64, DepotV1),
    Stock(u64, StockV1),
    Line(u64, LineV1),
    Run(u64, RunV1),
    Train(u64, TrainV1),
}

impl StoredObject {
    pub(super) fn of_ref(object: ObjectRef<'_>) -> Self {
        match object {
            ObjectRef::Company(key, it) => Self::Company(key.raw(), Stored::of(it)),
            ObjectRef::Node(key, it) => Self::Node(key.raw(), Stored::of(it)),
            ObjectRef::Piece(key, it) => Self::Piece(key.raw(), Stored::of(it)),
            ObjectRef::Signal(key, it) => Self::Signal(key.raw(), Stored::of(it)),
            ObjectRef::Station(key, it) => Self::Station(key.raw(), Stored::of(it)),
            ObjectRef::Walk(key, it) => Self::Walk(key.raw(), Stored::of(it)),
            ObjectRef::Platform(key, it) => Self::Platform(key.raw(), Stored::of(it)),
            ObjectRef::Depot(key, it) => Self::Depot(key.raw(), Stored::of(it)),
            ObjectRef::Stock(key, it) => Self::Stock(key.raw(), Stored::of(it)),
            ObjectRef::Line(key, it) => Self::Line(key.raw(), Stored::of(it)),
            ObjectRef::Run(key, it) => Self::Run(key.raw(), Stored::of(it)),
            ObjectRef::Train(key, it) => Self::Train(key.raw(), Stored::of(it)),
        }
    }
}

impl Stored<Object> for StoredObject {
    fn of(object: &Object) -> Self {
        Self::of_ref(object.as_ref())
    }

    fn live(self) -> Object {
        match self {
            Self::Company(key, it) => Object::Company(key.live(), it.live()),
            Self::Node(key, it) => Object::Node(key.live(), it.live()),
            Self::Piece(key, it) => Object::Piece(key.live(), it.live()),
            Self::Signal(key, it) => Object::Signal(key.live(), it.live()),
            Self::Station(key, it) => Object::Station(key.live(), it.live()),
            Self::Walk(key, it) => Object::Walk(key.live(), it.live()),
            Self::Platform(key, it) => Object::Platform(key.live(), it.live()),
            Self::Depot(key, it) => Object::Depot(key.live(), it.live()),
            Self::Stock(key, it) => Object::Stock(key.live(), it.live()),
            Self::Line(key, it) => Object::Line(key.live(), it.live()),
            Self::Run(key, it) => Object::Run(key.live(), it.live()),
            Self::Train(key, it) => Object::Train(key.live(), it.live()),
        }
    }
}

stored! {
    enum PartV1 for Part { Kept(from: u64, to: u64), Fresh(object: StoredObject) }
    enum KindV1 for Kind {
        Company, Node, Piece, Signal, Station, Walk, Platform, Depot, Stock, Line, Run, Train,
    }
    struct PositionV1 for Position { latitude: i32, longitude: i32 }
    struct CompanyV1 for Company {
        brake_factor: u16, first_weekday: u8, delays: Option<DelaysV1>,
        passengers: Option<DemandV1>, fares: FaresV1, capital: Option<i64>,
    }
    struct DelaysV1 for Delays { seed: u64, chance: u16, longest: u32 }
    enum DemandV1 for Demand { Population, Journeys(journeys: u32) }
    struct FaresV1 for Fares { boarding: i64, per_km: i64 }
    struct NodeV1 for Node { name: String, position: PositionV1, height: i32, bearing: u16 }
    enum SideV1 for Side { Front, Back }
    struct JointV1 for Joint { node: u64, side: SideV1 }
    struct PieceV1 for Piece {
        name: String, ends: [JointV1; 2], limit: u16, depth: i8, is_sketch: bool, is_closed: bool,
    }
    struct DirectedTrackV1 for DirectedTrack { piece: u64, backward: bool }
    struct SignalV1 for Signal { name: String, guards: JointV1, kind: SignalKindV1 }
    enum SignalKindV1 for SignalKind { Path, OneWay, Speed { limit: u16, range: i32 } }
    struct StationV1 for Station {
        name: String, position: PositionV1, catchment: Option<Vec<NeighbourhoodV1>>,
    }
    struct NeighbourhoodV1 for Neighbourhood { tile: [u16; 2], people: u32, distance: i32 }
    struct WalkV1 for Walk { stations: [u64; 2] }
    struct PlatformV1 for Platform {
        name: String, stop_id: Option<String>, station: u64, piece: u64,
    }
    struct DepotV1 for Depot { name: String, doors: Vec<u64> }
    struct StockV1 for Stock {
        name: String, length: i32, mass: u32, load: u32, rotating_mass: u16, top_speed: u16,
        effort: Vec<(u16, u32)>, resistance: ResistanceV1, braking: u16, capacity: u32,
    }
    struct ResistanceV1 for Resistance { constant: u32, linear: u32, quadratic: u32 }
    struct LineV1 for Line { name: String, colour: Option<[u8; 3]>, stops: Vec<StopV1> }
    struct StopV1 for Stop { via: Vec<u64>, leg: u32, at: StopAtV1, dwell: u32 }
    enum StopAtV1 for StopAt { Platforms(platforms: Vec<u64>), Waypoint(piece: u64) }
    struct RunV1 for Run { name: String, line: u64, calls: Vec<CallV1> }
    struct CallV1 for Call { via: Vec<u64>, platform: Option<u64>, arrival: u32, departure: u32 }
    struct TrainV1 for Train {
        name: String, stock: u64, delivery: DeliveryV1, in_service: i64,
        schedule: Vec<ScheduleSlotV1>, held_until: i64,
    }
    enum DeliveryV1 for Delivery { Depot(depot: u64), Track { way: DirectedTrackV1, front: i32 } }
    struct ScheduleSlotV1 for ScheduleSlot { start: u32, work: WorkV1 }
    enum WorkV1 for Work {
        Line(line: u64, interval: Option<u32>), Run(run: u64), Depot(depot: u64),
    }
}

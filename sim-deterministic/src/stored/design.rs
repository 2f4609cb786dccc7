//! The stored form of every kind of object.

use serde::{Deserialize, Serialize};

use super::convert::{Stored, stored};
use super::version_1::{CompanyV1, DepotV1, LineV1, PieceV1, PlatformV1, RunV1, SignalV1, StockV1};
use crate::design::{
    Bound, Call, CallsAt, Choice, Company, Coupling, Delays, Delivery, Demand, Depot, DepotKind,
    DirectedTrack, Dispatching, Economy, Fares, Goal, Habits, Joint, Kind, Line, Neighbourhood,
    Node, Object, ObjectRef, PassingTime, Piece, Platform, Resistance, Run, ScheduleSlot, Service,
    ServicePeriod, ServicePlan, Side, Signal, SignalKind, Signalling, Station, Stock, Stop, StopAt,
    StoppingMark, Survey, System, Target, TrackMode, Train, Transfer, TransferRule, Usage,
    UsualDirection, Walk, Work,
};
use crate::geometry::Position;
use crate::snapshot::Part;

/// Any object with its key. A variant stands for one version of one kind, and its place in this
/// list is its tag in files, so new ones go at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum StoredObject {
    CompanyV1(u64, CompanyV1),
    Node(u64, NodeV1),
    PieceV1(u64, PieceV1),
    SignalV1(u64, SignalV1),
    Station(u64, StationV1),
    Walk(u64, WalkV1),
    PlatformV1(u64, PlatformV1),
    DepotV1(u64, DepotV1),
    StockV1(u64, StockV1),
    LineV1(u64, LineV1),
    RunV1(u64, RunV1),
    Train(u64, TrainV1),
    Company(u64, CompanyV2),
    Piece(u64, PieceV2),
    Platform(u64, PlatformV2),
    Stock(u64, StockV2),
    Line(u64, LineV2),
    Run(u64, RunV2),
    Transfer(u64, TransferV1),
    Coupling(u64, CouplingV1),
    Signal(u64, SignalV2),
    Depot(u64, DepotV2),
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
            ObjectRef::Transfer(key, it) => Self::Transfer(key.raw(), Stored::of(it)),
            ObjectRef::Coupling(key, it) => Self::Coupling(key.raw(), Stored::of(it)),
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
            Self::Transfer(key, it) => Object::Transfer(key.live(), it.live()),
            Self::Coupling(key, it) => Object::Coupling(key.live(), it.live()),
            Self::CompanyV1(key, it) => Self::Company(key, it.into()).live(),
            Self::PieceV1(key, it) => Self::Piece(key, it.into()).live(),
            Self::PlatformV1(key, it) => Self::Platform(key, it.into()).live(),
            Self::SignalV1(key, it) => Self::Signal(key, it.into()).live(),
            Self::DepotV1(key, it) => Self::Depot(key, it.into()).live(),
            Self::StockV1(key, it) => Self::Stock(key, it.into()).live(),
            Self::LineV1(key, it) => Self::Line(key, it.into()).live(),
            Self::RunV1(key, it) => Self::Run(key, it.into()).live(),
        }
    }
}

stored! {
    enum PartV1 for Part { Kept(from: u64, to: u64), Fresh(object: Box<StoredObject>) }
    enum KindV1 for Kind {
        Company, Node, Piece, Signal, Station, Walk, Platform, Depot, Stock, Line, Run, Train,
        Transfer, Coupling,
    }
    struct PositionV1 for Position { latitude: i32, longitude: i32 }
    struct CompanyV2 for Company {
        brake_factor: u16, first_weekday: u8, delays: Option<DelaysV1>,
        passengers: Option<DemandV1>, fares: FaresV1, capital: Option<i64>,
        signalling: SignallingV1, dispatching: DispatchingV1,
        attribution: Option<String>, first_week: u16, habits: HabitsV1, economy: EconomyV1,
        loan: i64, goal: Option<Box<GoalV1>>,
    }
    struct HabitsV1 for Habits {
        choice: Option<ChoiceV1>, come_back: bool, avoid_trouble: bool, elsewhere: u32,
        usual_catchment: u32,
    }
    struct ChoiceV1 for Choice {
        value_of_time: i64, change: u32, crowding: u16, road_speed: u16, road_per_km: i64,
        parking: i64,
    }
    struct EconomyV1 for Economy {
        loan_limit: i64, interest: u16, depreciation: u16, resale: u16, growth: u16,
        keeps_books: bool,
    }
    struct GoalV1 for Goal {
        title: String, brief: String, by_day: u16, days: u16, targets: Vec<TargetV1>,
    }
    struct TargetV1 for Target { measure: BoundV1, line: Option<String>, at: Option<String> }
    enum BoundV1 for Bound {
        Punctuality { within: u32, at_least: u16 }, GreatestDelay(time: u32), Calls(count: u32),
        Fleet(count: u32), Riders(count: u32), GaveUp(share: u16), Profit(sum: i64),
        Balance(sum: i64),
    }
    struct SignallingV1 for Signalling {
        system: SystemV1, sighting: u32, route_setting: u32, release: u32, overlap: i32,
    }
    enum SystemV1 for System { Ideal, Lineside, Cab, MovingBlock, OnSight }
    struct DispatchingV1 for Dispatching {
        order_wait: u32, drop_cycle_after: Option<u32>, delays_by_run: bool,
    }
    struct DelaysV1 for Delays { seed: u64, chance: u16, longest: u32 }
    enum DemandV1 for Demand { Population, Journeys(journeys: u32) }
    struct FaresV1 for Fares { boarding: i64, per_km: i64 }
    struct NodeV1 for Node { name: String, position: PositionV1, height: i32, bearing: u16 }
    enum SideV1 for Side { Front, Back }
    struct JointV1 for Joint { node: u64, side: SideV1 }
    struct PieceV2 for Piece {
        name: String, ends: [JointV1; 2], limit: u16, depth: i8, is_sketch: bool, is_closed: bool,
        signalling: Option<SignallingV1>, survey: Option<SurveyV1>,
    }
    struct SurveyV1 for Survey {
        mode: TrackModeV1, usage: UsageV1, direction: UsualDirectionV1, gauge: Option<i32>,
        is_inferred: bool, is_limit_inferred: bool,
    }
    enum TrackModeV1 for TrackMode { Rail, Subway, Tram, LightRail, NarrowGauge, Monorail, Funicular }
    enum UsageV1 for Usage { Running, Crossover, Siding, Spur, Yard }
    enum UsualDirectionV1 for UsualDirection { Either, Forward, Backward }
    struct DirectedTrackV1 for DirectedTrack { piece: u64, backward: bool }
    struct SignalV2 for Signal { name: String, guards: JointV1, kind: SignalKindV1, is_inferred: bool }
    enum SignalKindV1 for SignalKind { Path, OneWay, Speed { limit: u16, range: i32 } }
    struct StationV1 for Station {
        name: String, position: PositionV1, catchment: Option<Vec<NeighbourhoodV1>>,
    }
    struct NeighbourhoodV1 for Neighbourhood { tile: [u16; 2], people: u32, distance: i32 }
    struct WalkV1 for Walk { stations: [u64; 2] }
    struct PlatformV2 for Platform {
        name: String, stop_id: Option<String>, station: u64, track: Vec<DirectedTrackV1>,
        marks: Vec<StoppingMarkV1>, is_inferred: bool,
    }
    struct StoppingMarkV1 for StoppingMark { up_to: i32, before_end: i32 }
    struct DepotV2 for Depot { name: String, doors: Vec<u64>, kind: DepotKindV1 }
    enum DepotKindV1 for DepotKind { Built, Inferred, OffMap }
    struct StockV2 for Stock {
        name: String, length: i32, mass: u32, load: u32, rotating_mass: u16, top_speed: u16,
        effort: Vec<(u16, u32)>, resistance: ResistanceV1, braking: u16, capacity: u32,
        reversal: u32, is_point_mass: bool, units: u8,
    }
    struct ResistanceV1 for Resistance { constant: u32, linear: u32, quadratic: u32 }
    struct LineV2 for Line {
        name: String, colour: Option<[u8; 3]>, stops: Vec<StopV2>, priority: i8,
        plan: Option<ServicePlanV1>,
    }
    struct ServicePlanV1 for ServicePlan {
        first: u32, last: u32, periods: Vec<ServicePeriodV1>, cancelled: Vec<u32>, extra: Vec<u32>,
    }
    struct ServicePeriodV1 for ServicePeriod { days: [bool; 7], from: u32, to: u32, headway: u32 }
    struct StopV2 for Stop {
        via: Vec<u64>, leg: u32, at: StopAtV1, dwell: u32, passing: Vec<PassingTimeV1>,
        picks_up: bool, sets_down: bool, stop_id: Option<String>,
    }
    struct PassingTimeV1 for PassingTime { piece: u64, time: u32 }
    enum StopAtV1 for StopAt { Platforms(platforms: Vec<u64>), Waypoint(piece: u64) }
    struct RunV2 for Run { name: String, number: Option<String>, line: u64, calls: Vec<CallV2> }
    struct CallV2 for Call {
        via: Vec<u64>, platform: Option<u64>, arrival: u32, departure: u32,
        passing: Vec<PassingTimeV1>,
    }
    struct TrainV1 for Train {
        name: String, stock: u64, delivery: DeliveryV1, in_service: i64,
        schedule: Vec<ScheduleSlotV1>, held_until: i64,
    }
    enum DeliveryV1 for Delivery { Depot(depot: u64), Track { way: DirectedTrackV1, front: i32 } }
    struct ScheduleSlotV1 for ScheduleSlot { start: u32, work: WorkV1 }
    enum WorkV1 for Work {
        Line(line: u64, interval: Option<u32>), Run(run: u64), Depot(depot: u64),
    }
    enum ServiceV1 for Service { Line(line: u64), Run(run: u64) }
    struct TransferV1 for Transfer { from: CallsAtV1, to: CallsAtV1, rule: TransferRuleV1 }
    struct CallsAtV1 for CallsAt { station: u64, platforms: Vec<u64>, services: Vec<ServiceV1> }
    enum TransferRuleV1 for TransferRule {
        Takes(time: u32), Forbidden, Connection { change: u32, wait: u32 }, StayAboard,
    }
    struct CouplingV1 for Coupling { services: [ServiceV1; 2], joins: u64, splits: u64, wait: u32 }
}

//! The stored form of trains under way, passengers and money.

use super::commands::InstructionV1;
use super::convert::stored;
use super::design::{DirectedTrackV1, ServiceV1, StockV2};
use crate::design::{Capital, Prices};
use crate::duty::{Duty, Job, Place, Stage, Trouble, Working};
use crate::motion::{Anchor, Brake, Power, Regime};
use crate::passengers::{
    Crowd, Figures, Homes, Hours, LineBook, Load, Party, Patronage, Ride, Standing, Statement,
    Tally, Totals, Treasury, Verdict, Visitors,
};
use crate::signalling::{Denial, RouteDetail, RouteRecord};
use crate::snapshot::TrainRecord;

stored! {
    struct TrainRecordV2 for TrainRecord {
        key: u64, motion: AnchorV1, route: RouteRecordV2, duty: DutyV2,
    }
    struct AnchorV1 for Anchor {
        tick: i64, position: i64, speed: i32, regime: RegimeV1, watch: i64, alarm: Option<i64>,
    }
    enum RegimeV1 for Regime {
        Standing, Powering(power: PowerV1), Cruising, Braking(brake: BrakeV1),
    }
    struct PowerV1 for Power { gradient: i32, ceiling: i32, horizon: i64 }
    struct BrakeV1 for Brake { rate: i32, stop: i64, floor: i32 }
    struct RouteRecordV2 for RouteRecord {
        ways: Vec<DirectedTrackV1>, held: u32, start: i64, waiting_since: Option<i64>,
        detail: Option<RouteDetailV1>,
    }
    struct RouteDetailV1 for RouteDetail {
        cleared: Vec<(u64, u32)>, mark: Option<i64>, limit: Option<i64>, leader: Option<u64>,
        timing_point: Option<i64>, units: Vec<u64>, has_split: bool,
        former_stock: Option<Box<StockV2>>,
    }
    struct DutyV2 for Duty {
        place: PlaceV1, job: Option<JobV1>, taken: Option<i64>, pace: i32,
        trouble: Option<TroubleV1>, brake_factor: u16, has_choice: bool, denial: Option<DenialV1>,
        stopped: u32, not_before: u32, instruction: Option<InstructionV1>, recalled: Option<u32>,
    }
    enum PlaceV1 for Place { Undelivered, Stored(depot: u64), OnTrack, Coupled(leader: u64) }
    enum JobV1 for Job { Work(working: WorkingV1), Stable(depot: u64, start: i64) }
    struct WorkingV1 for Working {
        service: ServiceV1, start: i64, layover: u32, call: u16, stage: StageV1, passed: u16,
        berth: u8,
    }
    enum StageV1 for Stage {
        Positioning, Closing, Running, Calling(since: i64), Leaving(since: i64),
    }
    enum TroubleV1 for Trouble { NoPath, DoesNotFit }
    enum DenialV1 for Denial {
        Held(train: u64, other: Option<u64>), WouldLock(train: u64), Behind(train: u64),
        GivesWay(train: u64),
    }
}

stored! {
    struct CrowdV2 for Crowd { parties: Vec<PartyV2>, queued: Option<u32> }
    struct LoadV2 for Load { parties: Vec<PartyV2>, station: u64, busy_until: i64 }
    struct PartyV2 for Party {
        people: u32, destination: u64, set_out: u32, since: u32, planned: u32, rides: Vec<RideV1>,
        home: Option<u64>,
    }
    struct HomesV1 for Homes { deciding: Vec<PartyV2>, intending: Vec<PartyV2> }
    struct VisitorsV1 for Visitors { from: Vec<(u64, u32)> }
    struct TallyV1 for Tally { wanted: u64, set_out: u64, declined: [u64; 6], gave_up: [u64; 5] }
    struct PatronageV1 for Patronage { today: TallyV1, yesterday: TallyV1, growth: u32 }
    struct TreasuryV1 for Treasury { worn: i64, unrefunded: i64, months: Vec<StatementV1> }
    struct LineBookV1 for LineBook { months: Vec<StatementV1>, loads: Vec<u16> }
    struct StatementV1 for Statement {
        month: u32, boarded: u64, fares: i64, running: i64, upkeep: i64, interest: i64,
        depreciation: i64, invested: i64, borrowed: i64,
    }
    struct StandingV1 for Standing {
        verdict: VerdictV1, streak: u16, calls: Vec<[u32; 2]>, yesterday: Vec<Option<i64>>,
    }
    enum VerdictV1 for Verdict { Open, Won(day: u16), Lost, Abandoned }
    struct RideV1 for Ride {
        line: u64, stops: [u16; 2], from: u64, to: u64, departure: u32, arrival: u32,
    }
    struct TotalsV1 for Totals { ever: FiguresV1, hours: HoursV1, changed: u32 }
    struct HoursV1 for Hours { recent: Vec<(u32, FiguresV1)> }
    struct FiguresV1 for Figures {
        spawned: u64, delivered: u64, gave_up: u64, boarded: u64, seconds_waited: u64, carried: u64,
        places: u64, fares: i64, costs: i64,
    }
    struct CapitalV1 for Capital { prices: PricesV1, spent: i64 }
    struct PricesV1 for Prices {
        track: i64, track_raised: i64, track_sunk: i64, signal: i64, station: i64, walk: i64,
        platform: i64, depot: i64, train: i64, train_speed: i64, running: i64, running_length: i64,
        upkeep_hours: u32,
    }
}

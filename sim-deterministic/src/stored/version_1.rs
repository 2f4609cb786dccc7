//! The first version of each record that has a second, and the way from the one to the other.
//!
//! Each new field gets the value with which the record behaves as it did.

use serde::{Deserialize, Serialize};

use super::commands::{ChangeV1, StepV2};
use super::design::{
    CallV2, CompanyV2, DelaysV1, DemandV1, DepotKindV1, DepotV2, DirectedTrackV1, DispatchingV1,
    EconomyV1, FaresV1, HabitsV1, JointV1, LineV2, PieceV2, PlatformV2, ResistanceV1, RunV2,
    SignalKindV1, SignalV2, SignallingV1, StockV2, StopAtV1, StopV2, SystemV1,
};
use super::running::{
    AnchorV1, CrowdV2, DenialV1, DutyV2, JobV1, LoadV2, PartyV2, PlaceV1, RideV1, RouteRecordV2,
    TrainRecordV2, TroubleV1,
};

/// Defines an older record by the fields that the next keeps as they are. After `..` come the other
/// fields that it has, and after `=>` the rest of the next.
macro_rules! superseded {
    ($($old:ident as $new:ident {
        $($kept:ident: $type:ty,)* .. $($other:ident: $of:ty),*
    } => { $($added:ident: $value:expr),* $(,)? })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub(super) struct $old {
            $($kept: $type,)*
            $($other: $of,)*
        }

        impl From<$old> for $new {
            fn from($old { $($kept,)* $($other,)* }: $old) -> Self {
                Self { $($kept,)* $($added: $value,)* }
            }
        }
    )*};
}

fn each<Old: Into<New>, New>(records: Vec<Old>) -> Vec<New> {
    records.into_iter().map(Old::into).collect()
}

superseded! {
    CompanyV1 as CompanyV2 {
        brake_factor: u16, first_weekday: u8, delays: Option<DelaysV1>,
        passengers: Option<DemandV1>, fares: FaresV1, capital: Option<i64>, ..
    } => {
        signalling: SignallingV1 {
            system: SystemV1::Ideal, sighting: 0, route_setting: 0, release: 0, overlap: 0,
        },
        dispatching: DispatchingV1 { order_wait: 0, drop_cycle_after: None, delays_by_run: false },
        attribution: None,
        first_week: 3078,
        habits: HabitsV1 {
            choice: None, come_back: false, avoid_trouble: false, elsewhere: 0, usual_catchment: 5000,
        },
        economy: EconomyV1 {
            loan_limit: 0, interest: 0, depreciation: 0, resale: 1000, growth: 0, keeps_books: false,
        },
        loan: 0,
        goal: None,
    }
    PieceV1 as PieceV2 {
        name: String, ends: [JointV1; 2], limit: u16, depth: i8, is_sketch: bool, is_closed: bool, ..
    } => { signalling: None, survey: None }
    SignalV1 as SignalV2 { name: String, guards: JointV1, kind: SignalKindV1, .. }
        => { is_inferred: false }
    DepotV1 as DepotV2 { name: String, doors: Vec<u64>, .. } => { kind: DepotKindV1::Built }
    PlatformV1 as PlatformV2 { name: String, stop_id: Option<String>, station: u64, .. piece: u64 }
        => { track: vec![DirectedTrackV1 { piece, backward: false }], marks: Vec::new(), is_inferred: false }
    StockV1 as StockV2 {
        name: String, length: i32, mass: u32, load: u32, rotating_mass: u16, top_speed: u16,
        effort: Vec<(u16, u32)>, resistance: ResistanceV1, braking: u16, capacity: u32, ..
    } => { reversal: 0, is_point_mass: true, units: 1 }
    LineV1 as LineV2 { name: String, colour: Option<[u8; 3]>, .. stops: Vec<StopV1> }
        => { stops: each(stops), priority: 0, plan: None }
    StopV1 as StopV2 { via: Vec<u64>, leg: u32, at: StopAtV1, dwell: u32, .. }
        => { passing: Vec::new(), picks_up: true, sets_down: true, stop_id: None }
    RunV1 as RunV2 { name: String, line: u64, .. calls: Vec<CallV1> } => { calls: each(calls), number: None }
    CallV1 as CallV2 { via: Vec<u64>, platform: Option<u64>, arrival: u32, departure: u32, .. }
        => { passing: Vec::new() }
    TrainRecordV1 as TrainRecordV2 {
        key: u64, motion: AnchorV1, .. route: RouteRecordV1, duty: DutyV1
    } => { route: route.into(), duty: duty.into() }
    RouteRecordV1 as RouteRecordV2 {
        ways: Vec<DirectedTrackV1>, held: u32, start: i64, waiting_since: Option<i64>, ..
    } => { detail: None }
    DutyV1 as DutyV2 {
        place: PlaceV1, job: Option<JobV1>, taken: Option<i64>, pace: i32,
        trouble: Option<TroubleV1>, brake_factor: u16, has_choice: bool, denial: Option<DenialV1>, ..
    } => { stopped: 0, not_before: 0, instruction: None, recalled: None }
    StepV1 as StepV2 { changes: Vec<ChangeV1>, is_undone: bool, .. } => { instruction: None, sale: None }
    CrowdV1 as CrowdV2 { .. parties: Vec<PartyV1>, queued: Option<u32> }
        => { parties: each(parties), queued: queued }
    LoadV1 as LoadV2 { .. parties: Vec<PartyV1>, station: u64, busy_until: i64 }
        => { parties: each(parties), station: station, busy_until: busy_until }
    PartyV1 as PartyV2 {
        people: u32, destination: u64, set_out: u32, since: u32, planned: u32, rides: Vec<RideV1>, ..
    } => { home: None }
}

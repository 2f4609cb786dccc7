//! Weighing a journey by train against one by road.

use super::exchange::fare;
use super::places::{Place, Places};
use super::tally::Deterrent;
use super::{FULL, Party, Passengers};
use crate::design::{Choice, Fares};
use crate::units::Seconds;

/// The time at the two ends of any journey, by either way.
const ACCESS: i64 = 600;
/// A wait for the first train counts in full for this long. People plan round the rest, so that
/// counts for this many tenths.
const FELT_WAIT: (i64, i64) = (600, 3);
/// Roads are this many tenths as long as the straight line.
const DETOUR: i64 = 13;
/// This many metres of road are in town, where they take this many times as long.
const TOWN: (i64, i64) = (10_000, 3);
/// The load above which a train feels crowded, in thousandths.
const SEATED: i64 = 500;
/// Where trains are full, people reckon on being left behind for this long.
const LEFT_BEHIND: i64 = 900;

/// A certainty.
pub(super) const ALL: u64 = 1 << 16;

/// One planned journey, and who is weighing it.
pub(super) struct Prospect<'a> {
    pub(super) party: &'a Party,
    pub(super) ends: [Place; 2],
    /// When they would like to go, when they would have to, and when they would arrive.
    pub(super) times: [Seconds; 3],
    /// Whether they came by train, and so have no car.
    pub(super) is_away: bool,
}

impl Passengers {
    /// The chance out of [`ALL`] that somebody takes the train, and what most puts off the rest.
    pub(super) fn weigh(
        &self,
        Prospect { party, ends, times, is_away }: Prospect<'_>,
        (choice, fares): (Choice, Fares),
        places: &Places,
    ) -> (u64, Deterrent) {
        let worth = |seconds: i64| seconds * choice.value_of_time.0 / 3600;
        let metres = places.distance_squared(ends[0], ends[1]).isqrt() as i64 * DETOUR / 10;
        let driven = metres + (TOWN.1 - 1) * metres.min(TOWN.0);
        let driving = driven * 36 / (10 * i64::from(choice.road_speed.0));
        let motoring = choice.parking.0 + choice.road_per_km.0 * metres / 1000;
        let road = (motoring + worth(ACCESS + driving)).max(1) << u8::from(is_away);

        let [wished, start, arrival] = times.map(|time| i64::from(time.0));
        let wait = (start - wished).min(FELT_WAIT.0)
            + (start - wished - FELT_WAIT.0).max(0) * FELT_WAIT.1 / 10;
        let (mut paid, mut crowded) = (0, 0);
        for ride in &party.rides {
            let load = self.books.load_on(ride);
            let excess = (i64::from(load.0) - SEATED).max(0);
            let time = i64::from(ride.arrival.0.saturating_sub(ride.departure.0));
            let time = time + if load >= FULL { LEFT_BEHIND } else { 0 };
            paid += fare(fares, places, ride).0;
            crowded += time * excess * i64::from(choice.crowding.0) / ((1000 - SEATED) * 1000);
        }
        let changes = (party.rides.len() as i64 - 1).max(0) * i64::from(choice.change.0);
        let rail = paid + worth(ACCESS + arrival - start + wait + changes + crowded);

        // The odds go by the fourth power of the ratio of the two costs.
        let ratio = ((rail.max(0) as u128) << 10) / road as u128;
        let chance = (u128::from(ALL) << 40) / ((1 << 40) + ratio.min(1 << 20).pow(4));
        let excesses = [
            (paid - motoring, Deterrent::Fare),
            (worth(arrival - start - driving), Deterrent::Slow),
            (worth(wait), Deterrent::Infrequent),
            (worth(changes), Deterrent::Changes),
            (worth(crowded), Deterrent::Crowding),
        ];
        (chance as u64, excesses.into_iter().max().map_or(Deterrent::Slow, |it| it.1))
    }
}

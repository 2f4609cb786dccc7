//! Where the people around any place would travel, if a railway went everywhere. It is the rule
//! that the simulation has for stations, with districts in their stead.

use basemap::Mercator;
use editor_predictor::Census;
use sim_deterministic::design::Habits;
use sim_deterministic::{DESTINATIONS_TRIED, HALVING_METRES, JOURNEYS_A_THOUSAND};

use super::residents::{FINEST, extent, middle, tiles};
use super::{Gain, REACH};
use crate::railway::{around, beside, metres, mix};

const JOURNEYS_A_HEAD: f64 = JOURNEYS_A_THOUSAND as f64 / 1000.0;
const FARTHEST_METRES: f64 = 30_000.0;
/// A district is from half this wide to all of it.
const DISTRICT_METRES: f64 = 4000.0;

#[derive(Default)]
pub(crate) struct Wishes {
    /// Who lives within reach of the place.
    pub(crate) people: u64,
    /// A weekday's journeys to the heart of each district.
    pub(crate) journeys: Vec<(Mercator, u64)>,
}

pub(crate) fn wishes(from: Mercator, habits: Habits, census: &mut impl Census) -> Wishes {
    let zoom = (from.metres_per_unit() / DISTRICT_METRES).log2().ceil().min(FINEST.into()) as u8;
    let (mut districts, mut joined) = (Vec::new(), 0.0);
    for district in tiles(around(from, FARTHEST_METRES), zoom) {
        if metres(from, middle(district)) > FARTHEST_METRES || census.people(district) < 1.0 {
            continue;
        }
        let (mut heart, mut draw) = (middle(district), 0.0);
        for tile in tiles(extent(district), FINEST) {
            let people = census.people(tile).round();
            if people > 0.0 && metres(from, middle(tile)) > REACH {
                let own = people * if habits.come_back { people.sqrt() } else { 1.0 };
                (draw, joined) = (draw + own, joined + people);
                heart = mix(heart, middle(tile), own / draw);
            }
        }
        let kept = (1.0 + (metres(from, heart) / HALVING_METRES as f64).powi(2)).recip();
        districts.extend((draw > 0.0).then_some((beside(heart, from), draw, kept)));
    }
    let drawn: f64 = districts.iter().map(|it| it.1).sum();
    let weight: f64 = districts.iter().map(|it| it.1 * it.2).sum();
    let missed = (1.0 - weight / drawn).powi(i32::from(DESTINATIONS_TRIED) - 1);
    let people = Gain::at(from, &[], census).people;
    let by_rail = joined / (joined + f64::from(habits.elsewhere.0));
    let all = people as f64 * JOURNEYS_A_HEAD * by_rail / if habits.come_back { 2.0 } else { 1.0 };
    let share = |(heart, draw, kept): (Mercator, f64, f64)| {
        (heart, (all * draw * ((1.0 - missed) * kept / weight + missed / drawn)) as u64)
    };
    Wishes { people, journeys: districts.into_iter().map(share).filter(|it| it.1 > 0).collect() }
}

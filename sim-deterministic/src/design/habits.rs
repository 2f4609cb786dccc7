//! How people decide whether, when and where to travel.

use serde::{Deserialize, Serialize};

use crate::units::{KmPerHour, Money, People, Permille, Seconds};

/// How people behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Habits {
    /// What they weigh the train against. With nothing, they go to the station and hope.
    pub choice: Option<Choice>,
    /// Whether they go from their homes to centres and come back, or only from station to station.
    pub come_back: bool,
    /// Whether they look for another line when their train is late or full.
    pub avoid_trouble: bool,
    /// Places off the railway draw as many journeys as this many people on it would.
    pub elsewhere: People,
    /// The people that a station draws when its catchment is not known.
    pub usual_catchment: People,
}

/// What a journey costs somebody by train and by road, beyond the fare and the timetable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// What they would pay to save an hour.
    pub value_of_time: Money,
    /// A change of train is as bad as this much more time.
    pub change: Seconds,
    /// Time in a full train counts for this much more.
    pub crowding: Permille,
    /// The speed on the open road.
    pub road_speed: KmPerHour,
    /// The cost of a kilometre of road.
    pub road_per_km: Money,
    /// The cost of parking.
    pub parking: Money,
}

impl Habits {
    /// People who take the train whatever it costs.
    pub const CAPTIVE: Self = Self {
        choice: None,
        come_back: false,
        avoid_trouble: false,
        elsewhere: People(0),
        usual_catchment: People(5000),
    };

    /// Those of a new railway.
    pub const USUAL: Self = Self {
        choice: Some(Choice::USUAL),
        come_back: true,
        avoid_trouble: true,
        elsewhere: People(20_000),
        ..Self::CAPTIVE
    };
}

impl Choice {
    /// That of a new railway.
    pub const USUAL: Self = Self {
        value_of_time: Money(1200),
        change: Seconds(300),
        crowding: Permille(1000),
        road_speed: KmPerHour(75),
        road_per_km: Money(20),
        parking: Money(100),
    };
}

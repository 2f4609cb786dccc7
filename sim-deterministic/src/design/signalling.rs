//! Signalling systems and their figures.

use serde::{Deserialize, Serialize};

use crate::units::{Millimetres, Seconds};

/// How trains are kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum System {
    /// A driver knows at once what is free, and each piece is free as soon as it is cleared.
    Ideal,
    /// Fixed blocks, with a warning that stands a whole number of them before a signal at danger.
    Lineside,
    /// Fixed blocks, with the braking curve shown in the cab.
    Cab,
    /// A train may run up to the rear of the one in front.
    MovingBlock,
    /// As in moving block, by the driver's eye.
    OnSight,
}

impl System {
    /// Each of them.
    pub const ALL: [Self; 5] =
        [Self::Lineside, Self::Cab, Self::MovingBlock, Self::OnSight, Self::Ideal];

    /// The word for it in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ideal => "ideal",
            Self::Lineside => "lineside",
            Self::Cab => "cab",
            Self::MovingBlock => "moving-block",
            Self::OnSight => "on-sight",
        }
    }

    /// Whether a train may follow another into its zone.
    pub fn is_permissive(self) -> bool {
        matches!(self, Self::MovingBlock | Self::OnSight)
    }

    /// The system with its usual figures.
    pub const fn usual(self) -> Signalling {
        let ([sighting, route_setting, release], metres) = match self {
            Self::Ideal => ([0, 0, 0], 0),
            Self::Lineside => ([12, 6, 3], 200),
            Self::Cab => ([3, 3, 2], 50),
            Self::MovingBlock => ([2, 1, 1], 50),
            Self::OnSight => ([1, 0, 0], 5),
        };
        Signalling {
            system: self,
            sighting: Seconds(sighting),
            route_setting: Seconds(route_setting),
            release: Seconds(release),
            overlap: Millimetres(1000 * metres),
        }
    }
}

/// A system and its figures, for a company or a piece of track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signalling {
    /// The system.
    pub system: System,
    /// How long a driver needs to see a clear warning, or to react where there is none to see.
    pub sighting: Seconds,
    /// From track being free to a route being set over it.
    pub route_setting: Seconds,
    /// From a train clearing track to that being free.
    pub release: Seconds,
    /// What a train must clear beyond a signal, or keep between itself and one that it follows.
    pub overlap: Millimetres,
}

impl Default for Signalling {
    fn default() -> Self {
        System::Ideal.usual()
    }
}

//! What a map says of track and depots. Imports go by it, and trains do not.

use serde::{Deserialize, Serialize};

use crate::units::Millimetres;

/// Defines an enum with a word for each variant.
macro_rules! with_words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$own:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$own])* $variant,)*
        }

        impl $name {
            /// Each of them, after its word in files and on the command line.
            pub const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];

            /// Its word.
            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize].0
            }
        }
    )*};
}

with_words! {
    /// A kind of railway, as OpenStreetMap has them.
    TrackMode {
        /// Main lines and their branches.
        Rail = "rail",
        /// A metro.
        Subway = "subway",
        /// A street tramway.
        Tram = "tram",
        /// Between a tramway and a metro.
        LightRail = "light_rail",
        /// A railway of narrow gauge.
        NarrowGauge = "narrow_gauge",
        /// A monorail.
        Monorail = "monorail",
        /// A cable railway.
        Funicular = "funicular",
    }

    /// What a track is there for.
    Usage {
        /// Trains in service.
        Running = "running",
        /// Getting from one running line to another.
        Crossover = "crossover",
        /// Passing and waiting, beside a running line.
        Siding = "siding",
        /// Serving a works or a wharf.
        Spur = "spur",
        /// Stabling and shunting.
        Yard = "yard",
    }

    /// Which way trains usually run over a piece.
    UsualDirection {
        /// Either, or the map does not say.
        Either = "either",
        /// From its start to its end.
        Forward = "forward",
        /// From its end to its start.
        Backward = "backward",
    }

    /// What a depot stands for. Trains use them all alike.
    DepotKind {
        /// One that was built, or a yard on a map.
        Built = "built",
        /// Sidings that an import needed, where its map has none.
        Inferred = "inferred",
        /// All the railway beyond the edges of a map, so its doors may be any distance apart.
        OffMap = "off-map",
    }
}

/// What is known of a piece that was imported from a map.
///
/// A map's points are too rough to take a curve's speed from, so such a piece has only its own limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survey {
    /// The kind of railway.
    pub mode: TrackMode,
    /// What it is for.
    pub usage: Usage,
    /// Which way trains usually run.
    pub direction: UsualDirection,
    /// The distance between its rails, if the map gives that.
    pub gauge: Option<Millimetres>,
    /// The map does not have the piece, and the import added it.
    pub is_inferred: bool,
    /// The map gives it no speed limit, and the import chose one.
    pub is_limit_inferred: bool,
}

impl UsualDirection {
    /// The same, for a piece that is turned round.
    #[must_use]
    pub fn reversed(self) -> Self {
        match self {
            Self::Either => Self::Either,
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

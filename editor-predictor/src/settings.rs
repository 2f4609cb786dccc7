//! What the player has chosen for the tools.

use sim_deterministic::design::Piece;
use sim_deterministic::units::{KmPerHour, Millimetres};

use crate::Units;

/// The kinds of signal that can be placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalType {
    /// Trains may pass it from behind.
    Path,
    /// They may not.
    OneWay,
    /// It imposes [`Settings::limit`] for [`Settings::spacing`].
    Speed,
}

/// What the player has chosen for the tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The level of new track: below 0 a tunnel, and above it a bridge.
    pub depth: i8,
    /// The speed limit of new track.
    pub limit: KmPerHour,
    /// Whether track is laid in pairs.
    pub is_double: bool,
    /// How many platforms a station is given at once. On double track it gets at least two.
    pub platforms: u8,
    /// The length of a platform on track that is there already, and in a template.
    pub platform_length: Millimetres,
    /// The kind of new signals.
    pub signal: SignalType,
    /// The distance between signals, in a row of them and on new track.
    pub spacing: Millimetres,
    /// Whether double track, stations and templates come with their signals.
    pub lays_signals: bool,
    /// Whether trains keep to the left of new double track, unless what it joins says otherwise.
    pub keeps_left: bool,
    /// What previews give their figures in.
    pub units: Units,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            depth: 0,
            limit: KmPerHour(120),
            is_double: false,
            platforms: 1,
            platform_length: Millimetres(200_000),
            signal: SignalType::Path,
            spacing: Millimetres(800_000),
            lays_signals: true,
            keeps_left: false,
            units: Units::Metric,
        }
    }
}

impl Settings {
    /// The same, with the level and the speed limit of a piece that new track is to match.
    pub(crate) fn like(&self, piece: &Piece) -> Self {
        Self { depth: piece.depth, limit: piece.limit, ..*self }
    }

    pub(crate) fn platform_metres(&self) -> f64 {
        f64::from(self.platform_length.0) / 1000.0
    }

    pub(crate) fn spacing_metres(&self) -> f64 {
        f64::from(self.spacing.0) / 1000.0
    }
}

//! What the player has chosen for the tools.

use sim_deterministic::units::{KmPerHour, Millimetres};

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
    /// How many platforms a station is given at once.
    pub platforms: u8,
    /// The length of a platform on track that is there already.
    pub platform_length: Millimetres,
    /// The kind of new signals.
    pub signal: SignalType,
    /// The distance between signals along a stretch.
    pub spacing: Millimetres,
    /// Whether the costly checks run at every step, and not only on confirming.
    pub checks_live: bool,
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
            checks_live: false,
        }
    }
}

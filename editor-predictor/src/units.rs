//! Lengths and speeds in the player's units.

/// The units that a player reads and types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    /// Metres, kilometres and kilometres an hour.
    #[default]
    Metric,
    /// Feet, miles and miles an hour.
    Imperial,
}

const FOOT: f64 = 0.3048;
const MILE: f64 = 1609.344;

impl Units {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::Metric, Self::Imperial];

    /// What a file of settings calls them.
    pub fn name(self) -> &'static str {
        ["metric", "imperial"][self as usize]
    }

    /// The short and the long unit of length, each with its metres.
    pub fn of_length(self) -> [(&'static str, f64); 2] {
        match self {
            Self::Metric => [("m", 1.0), ("km", 1000.0)],
            Self::Imperial => [("ft", FOOT), ("mi", MILE)],
        }
    }

    /// The unit of speed, with its kilometres an hour.
    pub fn of_speed(self) -> (&'static str, f64) {
        match self {
            Self::Metric => ("km/h", 1.0),
            Self::Imperial => ("mph", MILE / 1000.0),
        }
    }

    /// As in `1200 m`, or `3937 ft`.
    pub fn length(self, metres: f64) -> String {
        let [(name, size), _] = self.of_length();
        format!("{:.0} {name}", metres / size)
    }

    /// As in `120 m` and `8.0 km`, or `394 ft` and `5.0 mi`.
    pub fn distance(self, metres: f64) -> String {
        let [(_, short_metres), (long, long_metres)] = self.of_length();
        match metres < long_metres.min(2000.0 * short_metres) {
            true => self.length(metres),
            false => format!("{:.1} {long}", metres / long_metres),
        }
    }

    /// As in `100 km/h`, or `62 mph`.
    pub fn speed(self, km_per_hour: f64) -> String {
        let (name, size) = self.of_speed();
        format!("{:.0} {name}", km_per_hour / size)
    }
}

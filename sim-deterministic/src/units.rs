//! Quantities. The design holds whole numbers of the units people type; motion holds fixed point.
//!
//! `fixed` wraps on overflow in release builds, so every quantity is bounded where it comes in
//! (see [`crate::limits`]).

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use fixed::types::{I2F30, I34F30};
use serde::{Deserialize, Serialize};

macro_rules! quantities {
    ($($(#[$doc:meta])* $name:ident($visibility:vis $inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name($visibility $inner);
    )*};
}

quantities! {
    /// A moment, in hundredths of a second from the start of the world.
    Tick(pub i64);
    /// A length of time, in hundredths of a second.
    Ticks(pub i64);
    /// A length of time in a timetable.
    Seconds(pub u32);
    /// A designed length or height.
    Millimetres(pub i32);
    /// A designed speed.
    KmPerHour(pub u16);
    /// A designed deceleration, in millimetres per second squared.
    MmPerS2(pub u16);
    /// A mass.
    Kilograms(pub u32);
    /// A force.
    Newtons(pub u32);
    /// A ratio in thousandths.
    Permille(pub u16);
    /// A number of people.
    People(pub u32);
    /// An amount of money, in hundredths of the unit that players see.
    Money(pub i64);
    /// Rise over length, in millionths.
    Gradient(pub i32);
    /// Metres, in 34.30 fixed point, so that adding a speed to it loses nothing.
    Length(I34F30);
    /// Metres per tick, in 2.30 fixed point.
    Speed(I2F30);
    /// Metres per tick per tick, in 2.30 fixed point.
    Acceleration(I2F30);
}

macro_rules! additive {
    ($($name:ident + $other:ident),*) => {$(
        impl Add<$other> for $name {
            type Output = Self;
            #[inline]
            fn add(self, other: $other) -> Self {
                Self(self.0 + other.0)
            }
        }
        impl AddAssign<$other> for $name {
            #[inline]
            fn add_assign(&mut self, other: $other) {
                self.0 += other.0;
            }
        }
        impl Sub<$other> for $name {
            type Output = Self;
            #[inline]
            fn sub(self, other: $other) -> Self {
                Self(self.0 - other.0)
            }
        }
    )*};
}

additive!(Tick + Ticks, Ticks + Ticks, Length + Length, Speed + Speed);

// These stop at their ends, since they also come from files and grow for as long as a world runs.
impl Add for Seconds {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Add for Money {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Money {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

macro_rules! fixed_point {
    ($($name:ident: $inner:ident, $bits:ty;)*) => {$(
        impl $name {
            /// Nothing.
            pub const ZERO: Self = Self($inner::ZERO);

            #[inline]
            pub(crate) const fn from_bits(bits: $bits) -> Self {
                Self($inner::from_bits(bits))
            }

            /// The value times 2 to the 30th.
            #[inline]
            pub const fn bits(self) -> $bits {
                self.0.to_bits()
            }
        }
    )*};
}

fixed_point! {
    Length: I34F30, i64;
    Speed: I2F30, i32;
    Acceleration: I2F30, i32;
}

/// Signalling, duty and driving run when the tick is a multiple of this.
pub const BEAT: Ticks = Ticks(100);

/// Schedules repeat after this long.
pub const WEEK: Seconds = Seconds(7 * DAY.0);

/// From one midnight to the next.
pub const DAY: Seconds = Seconds(86_400);

impl Tick {
    /// How long after `earlier` this is.
    #[inline]
    pub fn since(self, earlier: Self) -> Ticks {
        Ticks(self.0 - earlier.0)
    }

    /// The first whole second at or after this tick, from tick 0.
    #[inline]
    pub(crate) fn second(self) -> Seconds {
        Seconds((self.0.max(0).unsigned_abs().div_ceil(100)).try_into().unwrap_or(u32::MAX))
    }

    /// The first beat at or after this tick.
    #[inline]
    pub(crate) fn next_beat(self) -> Self {
        Self(self.0 + (-self.0).rem_euclid(BEAT.0))
    }
}

/// Seconds from tick 0, to two decimals.
impl fmt::Display for Tick {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, ticks) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        write!(formatter, "{sign}{}.{:02}", ticks / 100, ticks % 100)
    }
}

macro_rules! in_words {
    ($($name:ident: $thousandths:literal, $unit:literal;)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let thousandths = i64::from(self.0) * $thousandths;
                let (sign, size) = (if thousandths < 0 { "-" } else { "" }, thousandths.unsigned_abs());
                let number = format!("{}.{:03}", size / 1000, size % 1000);
                write!(formatter, "{sign}{}{}", number.trim_end_matches('0').trim_end_matches('.'), $unit)
            }
        }
    )*};
}

in_words! {
    Seconds: 1000, " s";
    Millimetres: 1, " m";
    KmPerHour: 1000, " km/h";
    MmPerS2: 1, " m/s²";
    Kilograms: 1, " t";
    Newtons: 1, " kN";
    Permille: 1, "";
    Gradient: 1, " per mille";
    People: 1000, "";
}

/// As `1,250,000`, or as `2.50` where there are hundredths and it is under a thousand. `{:#}` never
/// leaves hundredths out, for amounts that are compared.
impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, hundredths) = (self.0.unsigned_abs() / 100, self.0.unsigned_abs() % 100);
        let mut text = whole.to_string();
        for place in (1..text.len()).rev().skip(2).step_by(3) {
            text.insert(place, ',');
        }
        if (whole < 1000 || formatter.alternate()) && hundredths > 0 {
            text += &format!(".{hundredths:02}");
        }
        write!(formatter, "{}{text}", if self.0 < 0 { "-" } else { "" })
    }
}

impl Money {
    /// So many of the unit that players see.
    pub const fn whole(units: i64) -> Self {
        Self(100 * units)
    }
}

impl Seconds {
    /// The moment that is this long after tick 0.
    #[inline]
    pub(crate) const fn tick(self) -> Tick {
        Tick(self.ticks().0)
    }

    /// The same time in ticks.
    #[inline]
    pub const fn ticks(self) -> Ticks {
        Ticks(self.0 as i64 * 100)
    }
}

impl Millimetres {
    /// The same length in fixed point.
    pub const fn length(self) -> Length {
        Length::from_bits(((self.0 as i64) << 30) / 1000)
    }
}

impl KmPerHour {
    /// The same speed in fixed point. 1 m per tick is 360 km/h.
    pub const fn speed(self) -> Speed {
        Speed::from_bits((((self.0 as i64) << 30) / 360) as i32)
    }
}

impl MmPerS2 {
    pub(crate) const fn acceleration(self) -> Acceleration {
        Acceleration::from_bits((((self.0 as i64) << 30) / 10_000_000) as i32)
    }
}

impl Speed {
    /// A speed finer than whole km/h, or the highest there is if it is beyond that.
    pub fn from_metres_per_hour(speed: u32) -> Self {
        Self::from_bits(i32::try_from((i64::from(speed) << 30) / 360_000).unwrap_or(i32::MAX))
    }

    /// The distance covered at this speed.
    #[inline]
    pub(crate) fn over(self, time: Ticks) -> Length {
        Length::from_bits(i64::from(self.bits()) * time.0)
    }
}

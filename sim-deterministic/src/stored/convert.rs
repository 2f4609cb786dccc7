//! Going between a stored type and the live one that it stands for.

use smallvec::SmallVec;

use crate::design::Month;
use crate::geometry::Bearing;
use crate::key::{Author, Key};
use crate::units::{
    Acceleration, Gradient, Kilograms, KmPerHour, Length, Millimetres, MmPerS2, Money, Newtons,
    People, Permille, Seconds, Speed, Tick, Ticks,
};

/// The present stored form of a `Live` value.
pub(super) trait Stored<Live> {
    fn of(live: &Live) -> Self;
    fn live(self) -> Live;
}

macro_rules! plain {
    ($($stored:ty: $live:ty, $of:expr, $to:expr;)*) => {$(
        impl Stored<$live> for $stored {
            fn of(live: &$live) -> Self {
                $of(*live)
            }

            fn live(self) -> $live {
                $to(self)
            }
        }
    )*};
    ($($live:ident($stored:ty)),*) => {
        plain! { $($stored: $live, |it: $live| it.0, $live;)* }
    };
    ($($same:ty),*) => {
        plain! { $($same: $same, std::convert::identity, std::convert::identity;)* }
    };
}

plain!(bool, u8, i8, u16, u32, i32, u64, i64);

plain! {
    Tick(i64), Ticks(i64), Seconds(u32), Millimetres(i32), KmPerHour(u16), MmPerS2(u16), Kilograms(u32),
    Newtons(u32), Permille(u16), People(u32), Money(i64), Gradient(i32), Bearing(u16), Author(u16),
    Month(u32)
}

plain! {
    i64: Length, Length::bits, Length::from_bits;
    i32: Speed, Speed::bits, Speed::from_bits;
    i32: Acceleration, Acceleration::bits, Acceleration::from_bits;
}

impl Stored<String> for String {
    fn of(live: &Self) -> Self {
        live.clone()
    }

    fn live(self) -> Self {
        self
    }
}

impl<T> Stored<Key<T>> for u64 {
    fn of(key: &Key<T>) -> Self {
        key.raw()
    }

    fn live(self) -> Key<T> {
        Key::from_raw(self)
    }
}

impl<L, S: Stored<L>> Stored<Option<L>> for Option<S> {
    fn of(live: &Option<L>) -> Self {
        live.as_ref().map(S::of)
    }

    fn live(self) -> Option<L> {
        self.map(S::live)
    }
}

impl<L, S: Stored<L>> Stored<Box<L>> for Box<S> {
    fn of(live: &Box<L>) -> Self {
        Self::new(S::of(live))
    }

    fn live(self) -> Box<L> {
        Box::new(S::live(*self))
    }
}

impl<L, S: Stored<L>> Stored<Vec<L>> for Vec<S> {
    fn of(live: &Vec<L>) -> Self {
        live.iter().map(S::of).collect()
    }

    fn live(self) -> Vec<L> {
        self.into_iter().map(S::live).collect()
    }
}

impl<A: smallvec::Array, S: Stored<A::Item>> Stored<SmallVec<A>> for Vec<S> {
    fn of(live: &SmallVec<A>) -> Self {
        live.iter().map(S::of).collect()
    }

    fn live(self) -> SmallVec<A> {
        self.into_iter().map(S::live).collect()
    }
}

impl<L, S: Stored<L>, const N: usize> Stored<[L; N]> for [S; N] {
    fn of(live: &[L; N]) -> Self {
        live.each_ref().map(S::of)
    }

    fn live(self) -> [L; N] {
        self.map(S::live)
    }
}

impl<L, M, S: Stored<L>, T: Stored<M>> Stored<(L, M)> for (S, T) {
    fn of(live: &(L, M)) -> Self {
        (S::of(&live.0), T::of(&live.1))
    }

    fn live(self) -> (L, M) {
        (self.0.live(), self.1.live())
    }
}

/// Defines stored types, each `for` a live type with fields of the same names. A live field or
/// variant that is left out does not compile. A variant's place is its tag, so new ones go last.
macro_rules! stored {
    () => {};
    (struct $name:ident for $live:ident { $($field:ident: $type:ty),* $(,)? } $($rest:tt)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) struct $name {
            $(pub(super) $field: $type),*
        }

        impl $crate::stored::convert::Stored<$live> for $name {
            fn of($live { $($field),* }: &$live) -> Self {
                Self { $($field: $crate::stored::convert::Stored::of($field)),* }
            }

            fn live(self) -> $live {
                $live { $($field: $crate::stored::convert::Stored::live(self.$field)),* }
            }
        }
        stored! { $($rest)* }
    };
    (enum $name:ident for $live:ident {
        $($variant:ident $(($($item:ident: $of:ty),*))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    } $($rest:tt)*) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) enum $name {
            $($variant $(($($of),*))? $({ $($field: $type),* })?),*
        }

        impl $crate::stored::convert::Stored<$live> for $name {
            fn of(live: &$live) -> Self {
                match live {$(
                    $live::$variant $(($($item),*))? $({ $($field),* })? => Self::$variant
                        $(($($crate::stored::convert::Stored::of($item)),*))?
                        $({ $($field: $crate::stored::convert::Stored::of($field)),* })?,
                )*}
            }

            fn live(self) -> $live {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => $live::$variant
                        $(($($crate::stored::convert::Stored::live($item)),*))?
                        $({ $($field: $crate::stored::convert::Stored::live($field)),* })?,
                )*}
            }
        }
        stored! { $($rest)* }
    };
}

pub(super) use stored;

//! The encoding that hashes are taken over.
//!
//! A number is little-endian at its full width. A list or a text has its length as 4 bytes, and an
//! option or an enum has a tag of one. `crate::hashed` lists the fields of every record.

use smallvec::SmallVec;

use crate::geometry::Bearing;
use crate::key::{Author, Key};
use crate::units::{
    Acceleration, Gradient, Kilograms, KmPerHour, Length, Millimetres, MmPerS2, Money, Newtons,
    People, Permille, Seconds, Speed, Tick, Ticks,
};

/// A value with exactly one encoding.
pub(crate) trait FixedWidth: Sized {
    /// Appends it.
    fn write(&self, bytes: &mut hashes::Encoding);

    /// Takes back what was appended, from the front of `bytes`.
    fn read(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl FixedWidth for $number {
            #[inline(always)]
            fn write(&self, bytes: &mut hashes::Encoding) {
                bytes.append(&self.to_le_bytes());
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self::from_le_bytes(bytes.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}

numbers!(u8, i8, u16, u32, i32, u64, i64);

/// Types that are encoded as the one number in them.
macro_rules! wrappers {
    ($($wrapper:ty: $unwrap:expr, $wrap:expr;)*) => {$(
        impl FixedWidth for $wrapper {
            #[inline(always)]
            fn write(&self, bytes: &mut hashes::Encoding) {
                $unwrap(*self).write(bytes);
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                FixedWidth::read(bytes).map($wrap)
            }
        }
    )*};
    ($($wrapper:ident),*) => {
        wrappers! { $($wrapper: |it: $wrapper| it.0, $wrapper;)* }
    };
}

wrappers! {
    Tick, Ticks, Seconds, Millimetres, KmPerHour, MmPerS2, Kilograms, Newtons, Permille, People, Money,
    Gradient, Bearing, Author
}

wrappers! {
    bool: u8::from, |byte: u8| byte != 0;
    Length: Length::bits, Length::from_bits;
    Speed: Speed::bits, Speed::from_bits;
    Acceleration: Acceleration::bits, Acceleration::from_bits;
}

impl<T> FixedWidth for Key<T> {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        self.raw().write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        u64::read(bytes).map(Self::from_raw)
    }
}

impl<T: FixedWidth> FixedWidth for Option<T> {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        self.is_some().write(bytes);
        if let Some(value) = self {
            value.write(bytes);
        }
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        if bool::read(bytes)? { T::read(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: FixedWidth> FixedWidth for Box<T> {
    fn write(&self, bytes: &mut hashes::Encoding) {
        T::write(self, bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        T::read(bytes).map(Self::new)
    }
}

impl<A: FixedWidth, B: FixedWidth> FixedWidth for (A, B) {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        self.0.write(bytes);
        self.1.write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::read(bytes)?, B::read(bytes)?))
    }
}

impl<T: FixedWidth, const N: usize> FixedWidth for [T; N] {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        self.iter().for_each(|item| item.write(bytes));
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        (0..N).map(|_| T::read(bytes)).collect::<Option<Vec<T>>>()?.try_into().ok()
    }
}

/// Appends items as a list.
#[inline(always)]
fn write_list<'a, T: FixedWidth + 'a>(
    items: impl ExactSizeIterator<Item = &'a T>,
    bytes: &mut hashes::Encoding,
) {
    (items.len() as u32).write(bytes);
    for item in items {
        item.write(bytes);
    }
}

fn read_list<T: FixedWidth, List: FromIterator<T>>(bytes: &mut &[u8]) -> Option<List> {
    (0..u32::read(bytes)?).map(|_| T::read(bytes)).collect()
}

impl<T: FixedWidth> FixedWidth for Vec<T> {
    fn write(&self, bytes: &mut hashes::Encoding) {
        write_list(self.iter(), bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        read_list(bytes)
    }
}

impl<A: smallvec::Array<Item: FixedWidth>> FixedWidth for SmallVec<A> {
    #[inline(always)]
    fn write(&self, bytes: &mut hashes::Encoding) {
        write_list(self.iter(), bytes);
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        read_list(bytes)
    }
}

impl FixedWidth for String {
    fn write(&self, bytes: &mut hashes::Encoding) {
        (self.len() as u32).write(bytes);
        bytes.append(self.as_bytes());
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(read_list(bytes)?).ok()
    }
}

/// The records of a section, from the bytes that they were hashed as.
pub(crate) fn read_records<T: FixedWidth>(records: Vec<(u64, &[u8])>) -> Option<Vec<(u64, T)>> {
    records.into_iter().map(|(key, mut bytes)| Some((key, T::read(&mut bytes)?))).collect()
}

/// Encodes structs as the fields listed, and enums as the tags listed and then the fields. A field
/// or a variant that is left out does not compile.
macro_rules! fixed_width {
    () => {};
    (struct $name:ident { $($field:ident),* $(,)? } $($rest:tt)*) => {
        impl $crate::encoding::FixedWidth for $name {
            #[inline]
            fn write(&self, bytes: &mut hashes::Encoding) {
                let Self { $($field),* } = self;
                $($crate::encoding::FixedWidth::write($field, bytes);)*
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::encoding::FixedWidth::read(bytes)?),* })
            }
        }
        fixed_width! { $($rest)* }
    };
    (enum $name:ident {
        $($tag:literal $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)?
    } $($rest:tt)*) => {
        impl $crate::encoding::FixedWidth for $name {
            #[inline]
            fn write(&self, bytes: &mut hashes::Encoding) {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        bytes.append(&[$tag]);
                        $($($crate::encoding::FixedWidth::write($item, bytes);)*)?
                        $($($crate::encoding::FixedWidth::write($field, bytes);)*)?
                    }
                )*}
            }

            #[deny(unreachable_patterns)]
            fn read(bytes: &mut &[u8]) -> Option<Self> {
                match <u8 as $crate::encoding::FixedWidth>::read(bytes)? {
                    $($tag => {
                        $($(let $item = $crate::encoding::FixedWidth::read(bytes)?;)*)?
                        $($(let $field = $crate::encoding::FixedWidth::read(bytes)?;)*)?
                        Some(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
        fixed_width! { $($rest)* }
    };
}

pub(crate) use fixed_width;

//! Turning values into bytes, in two ways.
//!
//! `compact` is bincode, for whatever has serde's traits: the [stored](crate::stored) types in
//! files, and commands on the wire. `fixed_width` is what hashes are taken over. It is written out
//! field by field, so neither a library nor the order of a definition can change a hash.

mod compact;
pub(crate) mod fixed_width;

pub(crate) use self::compact::Stream;
pub use self::compact::{Malformed, decode, encode, encode_into};
pub(crate) use self::fixed_width::FixedWidth;

/// How the records of the design are hashed, and how they are packed in memory.
pub(crate) fn codec<T>() -> hashes::Codec<T>
where
    T: FixedWidth + serde::Serialize + serde::de::DeserializeOwned,
{
    let unpack =
        |bytes: &mut &[u8]| compact::decode_next(bytes, usize::MAX).expect("it was packed here");
    hashes::Codec { encode: T::write, pack: encode_into, unpack }
}

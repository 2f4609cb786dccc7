//! Encoding and hashing of messages. This is the only module that uses bincode, so every decode has
//! a size limit.

use bincode::config::standard;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The limit for what came in one datagram. bincode counts an integer at its width in memory.
pub(crate) const DATAGRAM: usize = 16 << 10;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, standard()).expect("plain data always encodes")
}

/// Takes one value off the front of `bytes`. bincode allocates whatever length it reads, so it is
/// held to `LIMIT` bytes.
pub(crate) fn take<T: DeserializeOwned, const LIMIT: usize>(bytes: &mut &[u8]) -> Option<T> {
    let config = standard().with_limit::<LIMIT>();
    let (value, used) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    *bytes = &bytes[used..];
    Some(value)
}

/// Trailing bytes are ignored, which lets a hello be padded.
pub(crate) fn decode<T: DeserializeOwned, const LIMIT: usize>(mut bytes: &[u8]) -> Option<T> {
    take::<T, LIMIT>(&mut bytes)
}

/// The first `N` bytes of the hash of `pieces`, which are of fixed lengths but for the last.
pub(crate) fn digest<const N: usize>(pieces: &[&[u8]]) -> [u8; N] {
    let mut hasher = blake3::Hasher::new();
    for piece in pieces {
        hasher.update(piece);
    }
    let hash = hasher.finalize();
    std::array::from_fn(|index| hash.as_bytes()[index])
}

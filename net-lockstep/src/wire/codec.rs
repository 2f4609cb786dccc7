//! The only module that knows bincode.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// bincode counts an integer at its width in memory, so this is above a datagram's size.
const DECODE_LIMIT: usize = 4096;

fn config() -> impl Config {
    standard().with_limit::<DECODE_LIMIT>()
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, config()).expect("plain data always encodes into memory")
}

/// Trailing bytes are ignored, which lets a later protocol extend its greeting.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, _) = bincode::serde::decode_from_slice(bytes, config()).ok()?;
    Some(value)
}

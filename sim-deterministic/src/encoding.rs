//! The one canonical encoding, for hashes, files and commands on the wire.

use bincode::config::standard;
use bincode::error::{DecodeError, EncodeError};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why bytes are not a value.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

struct Appender<'a>(&'a mut Vec<u8>);

impl bincode::enc::write::Writer for Appender<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

/// Appends the encoding of `value`.
#[inline]
pub fn encode_into<T: Serialize>(value: &T, buffer: &mut Vec<u8>) {
    bincode::serde::encode_into_writer(value, Appender(buffer), standard())
        .expect("plain data always encodes");
}

/// The encoding of `value`.
pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut buffer = Vec::new();
    encode_into(value, &mut buffer);
    buffer
}

/// Decodes all of `bytes`, refusing to build more than about `LIMIT` bytes from them: without a
/// limit, 11 bytes can ask for a terabyte.
///
/// Several byte strings decode to one value, so hash the value and never the bytes received.
pub fn decode<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Result<T, Malformed> {
    match bincode::serde::decode_from_slice(bytes, standard().with_limit::<LIMIT>()) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok((_, used)) => Err(Malformed(format!("{} bytes left over", bytes.len() - used))),
        Err(DecodeError::LimitExceeded) => Err(Malformed(format!("over {LIMIT} bytes of data"))),
        Err(DecodeError::UnexpectedEnd { .. }) => Err(Malformed("it ends early".to_owned())),
        Err(error) => Err(Malformed(error.to_string())),
    }
}

//! bincode, behind limits on what a few bytes can ask for.

use std::io::Read;

use bincode::config::standard;
use bincode::de::{Decode, Decoder, DecoderImpl};
use bincode::error::{DecodeError, EncodeError};
use bincode::serde::Compat;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why bytes are not a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub(crate) String);

const ENDS_EARLY: &str = "it ends early";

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

/// The bytes that are still to be read.
struct Unread<'a, 'b>(&'a mut &'b [u8]);

impl bincode::de::read::Reader for Unread<'_, '_> {
    #[inline(always)]
    fn read(&mut self, bytes: &mut [u8]) -> Result<(), DecodeError> {
        let next = self.0.split_off(..bytes.len());
        bytes.copy_from_slice(next.ok_or(DecodeError::UnexpectedEnd { additional: bytes.len() })?);
        Ok(())
    }

    #[inline(always)]
    fn peek_read(&mut self, count: usize) -> Option<&[u8]> {
        self.0.get(..count)
    }

    #[inline(always)]
    fn consume(&mut self, count: usize) {
        *self.0 = self.0.get(count..).unwrap_or_default();
    }
}

/// Decodes the value that `bytes` begin with, and moves them on past it.
pub(super) fn decode_next<T: DeserializeOwned>(
    bytes: &mut &[u8],
    limit: usize,
) -> Result<T, Malformed> {
    // Decoding counts each integer at its full width, which is at most 8 times its bytes. Whatever
    // asks for more than that is not there.
    let allowed = bytes.len().saturating_mul(8).min(limit);
    let config = standard().with_limit::<{ usize::MAX }>();
    let mut decoder = DecoderImpl::new(Unread(bytes), config, ());
    let claimed = decoder.claim_bytes_read(usize::MAX - allowed);
    match claimed.and_then(|()| Compat::decode(&mut decoder)) {
        Ok(Compat(value)) => Ok(value),
        Err(DecodeError::LimitExceeded) if allowed == limit => {
            Err(Malformed(format!("over {limit} bytes of data")))
        }
        Err(DecodeError::LimitExceeded | DecodeError::UnexpectedEnd { .. }) => {
            Err(Malformed(ENDS_EARLY.to_owned()))
        }
        Err(error) => Err(Malformed(error.to_string())),
    }
}

/// Decodes all of `bytes`, refusing to build more than about `LIMIT` bytes from them, or more than
/// they could hold: unchecked, 11 bytes can ask for a terabyte.
///
/// Several byte strings decode to one value, so hash the value and never the bytes received.
pub fn decode<T: DeserializeOwned, const LIMIT: usize>(mut bytes: &[u8]) -> Result<T, Malformed> {
    let value = decode_next(&mut bytes, LIMIT)?;
    match bytes.len() {
        0 => Ok(value),
        left => Err(Malformed(format!("{left} bytes left over"))),
    }
}

/// Values one after another, from a source too large to hold at once.
pub(crate) struct Stream<R> {
    source: R,
    window: Vec<u8>,
    /// How much of the window has been decoded.
    used: usize,
}

impl<R: Read> Stream<R> {
    pub(crate) fn new(source: R) -> Self {
        Self { source, window: Vec::new(), used: 0 }
    }

    /// At least doubles what is left of the window, and says whether there was any more.
    fn read_on(&mut self) -> Result<bool, Malformed> {
        self.window.drain(..std::mem::take(&mut self.used));
        let mut more = self.source.by_ref().take(self.window.len().max(1 << 16) as u64);
        let read = more.read_to_end(&mut self.window);
        read.map(|count| count > 0).map_err(|error| Malformed(error.to_string()))
    }

    pub(crate) fn next<T: DeserializeOwned>(&mut self) -> Result<T, Malformed> {
        loop {
            let mut unread = &self.window[self.used..];
            match decode_next(&mut unread, usize::MAX) {
                Ok(value) => {
                    self.used = self.window.len() - unread.len();
                    return Ok(value);
                }
                Err(fault) if fault.0 != ENDS_EARLY || !self.read_on()? => return Err(fault),
                Err(_) => {}
            }
        }
    }

    /// The items of a list, one at a time.
    pub(crate) fn list<T: DeserializeOwned>(
        &mut self,
    ) -> Result<impl Iterator<Item = Result<T, Malformed>>, Malformed> {
        Ok((0..self.next::<u64>()?).map(|_| self.next()))
    }

    /// Refuses anything that is left over.
    pub(crate) fn finish(mut self) -> Result<(), Malformed> {
        match self.used < self.window.len() || self.read_on()? {
            true => Err(Malformed("bytes are left over".to_owned())),
            false => Ok(()),
        }
    }
}

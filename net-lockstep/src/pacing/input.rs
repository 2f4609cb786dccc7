//! What each player gives ggrs for each frame, and how ggrs encodes a run of them.

use serde::{Deserialize, Serialize};

use crate::limits::INPUT_DELAY;
use crate::wire::Chain;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    /// The player's first `due` commands belong to this frame or an earlier one.
    pub(crate) due: u64,
    /// How many frames the player had run when it gave this input.
    pub(crate) frames: u32,
    /// The player's hash chain after the last of those frames.
    pub(crate) chain: Chain,
}

/// ggrs writes each field at its full width.
const INPUT_BYTES: u8 = 20;

/// An input's length in two bytes, then its difference from the input before it.
pub(super) type Record = [u8; 2 + INPUT_BYTES as usize];

/// Lockstep keeps a player within one delay of the others, and its inputs within two.
const MAX_RECORDS: usize = 2 * (INPUT_DELAY as usize + 1);

/// Undoes ggrs's run-length encoding. Its own decoder believes any length it
/// reads, and panics or aborts on a false one.
pub(super) fn unpack(mut packed: &[u8]) -> Option<Vec<Record>> {
    let mut bytes = Vec::new();
    while !packed.is_empty() {
        let header = take_header(&mut packed)?;
        let repeats = header & 1 == 1;
        let length = if repeats { header >> 2 } else { header >> 1 };
        if bytes.len() + length > MAX_RECORDS * size_of::<Record>() {
            return None;
        }
        if repeats {
            bytes.resize(bytes.len() + length, if header & 2 == 0 { 0 } else { 0xff });
        } else {
            bytes.extend_from_slice(packed.split_off(..length)?);
        }
    }
    let (records, rest): (&[Record], &[u8]) = bytes.as_chunks();
    let whole = rest.is_empty() && records.iter().all(|record| record[..2] == [INPUT_BYTES, 0]);
    whole.then(|| records.to_vec())
}

/// Encodes records for ggrs, each as one literal run.
pub(super) fn pack(records: &[Record]) -> Vec<u8> {
    let header = (size_of::<Record>() as u8) << 1;
    records.iter().flat_map(|&record| [header].into_iter().chain(record)).collect()
}

/// Reads a varint of at most two bytes, which is enough for any honest run.
fn take_header(packed: &mut &[u8]) -> Option<usize> {
    let low = usize::from(*packed.split_off_first()?);
    if low < 0x80 {
        return Some(low);
    }
    let high = usize::from(*packed.split_off_first()?);
    (high < 0x80).then_some(high << 7 | (low & 0x7f))
}

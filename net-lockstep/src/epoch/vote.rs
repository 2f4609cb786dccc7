//! The desync vote. The coordinator compares the checksums in the players' promises, to find the
//! first bad frame and whose state is given up.

use super::Promise;
use crate::identity::PeerId;
use crate::wire::Checksum;

/// The first frame on which voters differ, and all who are outvoted on it or later.
///
/// At each frame the largest group of equal hashes wins, and on a tie the group of the voter who
/// comes first. Taking frames in order keeps two separate faults from splitting the correct peers.
pub(super) fn count(voters: &[(PeerId, &Promise)]) -> Option<(u64, Vec<PeerId>)> {
    let end = voters.iter().map(|(_, promise)| promise.confirmed()).min()?;
    let mut counts: Vec<u64> = (voters.iter())
        .flat_map(|(_, promise)| promise.agreed.max(1)..=promise.confirmed().min(end))
        .collect();
    counts.sort_unstable();
    counts.dedup();
    let (mut first_bad, mut outvoted) = (None, Vec::new());
    for frames in counts {
        let votes: Vec<(PeerId, Checksum)> = (voters.iter())
            .filter(|(peer_id, _)| !outvoted.contains(peer_id))
            .filter_map(|(peer_id, promise)| Some((*peer_id, promise.check_after(frames)?)))
            .collect();
        let support = |check: &Checksum| votes.iter().filter(|(_, other)| other == check).count();
        // Of equals, `max_by_key` takes the last.
        let Some(winner) = votes.iter().rev().map(|(_, check)| *check).max_by_key(support) else {
            continue;
        };
        for (peer_id, _) in votes.iter().filter(|(_, check)| *check != winner) {
            first_bad.get_or_insert(frames - 1);
            outvoted.push(*peer_id);
        }
    }
    Some((first_bad?, outvoted))
}

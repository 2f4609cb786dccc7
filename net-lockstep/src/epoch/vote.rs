//! Whose state stands after a desync.

use super::Promise;
use crate::identity::Tag;
use crate::wire::Check;

/// The first frame on which voters differ, and all who are outvoted on it or later.
///
/// At each frame the largest group of equal hashes stands, and on a tie the group of the voter who
/// comes first. Taking frames in order keeps two separate faults from splitting the sound peers.
pub(super) fn count(voters: &[(Tag, &Promise)]) -> Option<(u64, Vec<Tag>)> {
    let end = voters.iter().map(|(_, promise)| promise.confirmed()).min()?;
    let mut counts: Vec<u64> = (voters.iter())
        .flat_map(|(_, promise)| promise.agreed.max(1)..=promise.confirmed().min(end))
        .collect();
    counts.sort_unstable();
    counts.dedup();
    let (mut first_bad, mut outvoted) = (None, Vec::new());
    for frames in counts {
        let votes: Vec<(Tag, Check)> = (voters.iter())
            .filter(|(tag, _)| !outvoted.contains(tag))
            .filter_map(|(tag, promise)| Some((*tag, promise.check_after(frames)?)))
            .collect();
        let support = |check: &Check| votes.iter().filter(|(_, other)| other == check).count();
        // Of equals, `max_by_key` takes the last.
        let Some(standing) = votes.iter().rev().map(|(_, check)| *check).max_by_key(support) else {
            continue;
        };
        for (tag, _) in votes.iter().filter(|(_, check)| *check != standing) {
            first_bad.get_or_insert(frames - 1);
            outvoted.push(*tag);
        }
    }
    Some((first_bad?, outvoted))
}

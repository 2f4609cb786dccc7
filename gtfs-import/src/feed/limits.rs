//! The bounds on a feed. Each leaves room for a national feed, and `docs/planners/gtfs-feeds.md` lists them.

use super::FeedError;

/// Service days read at once.
pub(super) const DAYS: u8 = 7;
/// Days that are looked at for those that differ, and that times a feed's services.
pub(super) const CALENDAR_DAYS: usize = 36_525;
pub(super) const SERVICE_DAYS: usize = 200_000_000;
/// Decompressed bytes in one table.
pub(super) const TABLE_BYTES: u64 = 16 << 30;
/// Real tables compress 10 to 40 times, and a zip bomb about 1,000 times.
pub(super) const COMPRESSION_RATIO: u64 = 200;
/// A table this small is quick to read however well it compresses.
pub(super) const HARMLESS_BYTES: u64 = 16 << 20;
/// Bytes in one row.
pub(super) const ROW_BYTES: usize = 1 << 20;
/// Lines that one row's quoted values may spread over.
pub(super) const ROW_LINES: usize = 32;
/// Lines above a table's header that hold anything.
pub(super) const TITLE_LINES: usize = 10;
/// Rows in a table of which something of every row stays in memory.
pub(super) const KEPT_ROWS: usize = 10_000_000;
/// Rows in a table that is mostly passed over, or kept in a few bytes a row.
pub(super) const STREAMED_ROWS: usize = 300_000_000;
/// Rail runs over all the days, the dropped ones included.
pub(super) const RUNS: usize = 1_000_000;
/// Rail calls over all the days.
pub(super) const CALLS: usize = 20_000_000;
/// Points in the shapes that runs use.
pub(super) const SHAPE_POINTS: usize = 50_000_000;
/// Entries in the list of what was dropped.
pub(super) const DROPPED: usize = 2_000_000;
/// Calls in one trip.
pub(super) const TRIP_CALLS: usize = 2_000;
/// Days from the start of a run's service day to its end.
pub(super) const RUN_DAYS: u32 = 6;

/// Refuses the feed when it has more than `limit` of `things`.
pub(super) fn check(count: usize, limit: usize, things: &str) -> Result<(), FeedError> {
    if count > limit {
        return Err(FeedError::TooLarge(format!("it has more than {limit} {things}")));
    }
    Ok(())
}

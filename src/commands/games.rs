//! `games`.

use std::time::Duration;

use game_loop::session::{LocalGame, LocalGames};
use serde_json::{Value, json};

use crate::report::{Failure, Report};

/// Time for a query, one repeat of it, and the answers.
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub(crate) fn list() -> Result<Report, Failure> {
    let search = LocalGames::search()?;
    std::thread::sleep(SEARCH_TIME);
    let describe = |LocalGame { host, address, members, needs, is_compatible }| {
        json!({
            "host": host,
            "address": address,
            "members": members,
            "needs": needs.name(),
            "compatible": is_compatible,
        })
    };
    Ok(Report::default().with("games", search.list().into_iter().map(describe).collect::<Value>()))
}

//! A joiner, until it has the world.

use std::sync::mpsc::Receiver;

use net_lockstep::{Event, Peer};
use sim_deterministic::{Author, World};

use super::side_messages::is_chat;
use super::snapshot::decode_snapshot;
use super::{Beginning, LONGEST_WAIT, author_of};
use crate::{LoopError, Order, Watcher};

/// What a joiner is sent.
pub(crate) struct JoinPayload {
    /// The world.
    pub(crate) world: World,
    /// Where the game stands.
    pub(crate) beginning: Beginning,
    /// The author of this player's commands.
    pub(crate) author: Author,
}

/// Waits for a joiner to be let in and sent the world, unless it is ordered to leave.
pub(crate) fn arrive(
    peer: &mut Peer,
    orders: &Receiver<Order>,
    watcher: &mut dyn Watcher,
) -> Result<JoinPayload, LoopError> {
    let (mut kept, mut messages) = (Vec::new(), Vec::new());
    loop {
        for order in orders.try_iter() {
            if order == Order::Leave { peer.leave() } else { kept.push(order) }
        }
        let (event, peer_status) = (peer.next_event(false, LONGEST_WAIT)?, peer.status());
        match (event, peer_status.you) {
            (Some(Event::Snapshot { bytes, frames }), Some(you)) => {
                let (settings, tally, world) = decode_snapshot(&bytes)?;
                let beginning = Beginning { settings, tally, frames, orders: kept, messages };
                return Ok(JoinPayload { world, beginning, author: author_of(you) });
            }
            (Some(Event::DirectMessage { from, bytes }), _) if is_chat(&bytes) => {
                messages.push((from, bytes));
            }
            (Some(Event::Ended), _) => return Err(LoopError::NotBegun("this player left")),
            _ => {}
        }
        if let Some((done, total)) = peer_status.download {
            watcher.progress("downloading", done, total);
        }
    }
}

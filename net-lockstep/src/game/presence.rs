//! Presence: a cursor or an edit in progress. Only the latest update matters, so they are sent
//! unreliably, rate limited at both ends, and never queued.

use std::time::Duration;

use super::Game;
use crate::error::check_size;
use crate::limits::MAX_PRESENCE_BYTES;
use crate::mesh::Mesh;
use crate::wire::Message;
use crate::{Event, NetError};

const INTERVAL: Duration = Duration::from_millis(50);
/// The last of a series is sent this often, so that it is seldom lost.
const REPEATS: u8 = 3;

#[derive(Default)]
pub(super) struct Presence {
    bytes: Vec<u8>,
    repeats_left: u8,
    due: Duration,
}

impl Game {
    pub(crate) fn set_presence(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        check_size("a presence update", &bytes, MAX_PRESENCE_BYTES)?;
        (self.presence.bytes, self.presence.repeats_left) = (bytes, REPEATS);
        Ok(())
    }

    pub(super) fn send_presence(&mut self, now: Duration, mesh: &mut Mesh) {
        let presence = &mut self.presence;
        if presence.repeats_left > 0 && now >= presence.due {
            (presence.repeats_left, presence.due) = (presence.repeats_left - 1, now + INTERVAL);
            let message = Message::Presence(presence.bytes.clone());
            self.peers.keys().for_each(|&peer_id| mesh.send(peer_id, &message));
        }
    }

    /// Only each member's newest is kept, and one a member at most is given out in each interval,
    /// so that they can never crowd out frames.
    pub(super) fn take_presence(&mut self, now: Duration) -> Option<Event> {
        self.peers.iter_mut().find_map(|(&peer_id, peer)| {
            let bytes = peer.presence.take_if(|_| now >= peer.presence_due)?;
            peer.presence_due = now + INTERVAL / 2;
            Some(Event::Presence { from: self.epoch.id_of(peer_id)?, bytes })
        })
    }
}

//! Messages that are worth only their latest: a cursor, or an edit in progress.

use std::time::Duration;

use super::Game;
use crate::error::check_size;
use crate::limits::MAX_GLIMPSE_BYTES;
use crate::mesh::Mesh;
use crate::wire::Part;
use crate::{Event, NetError};

const INTERVAL: Duration = Duration::from_millis(50);
/// The last of a series is sent this often, so that it is seldom lost.
const SENDINGS: u8 = 3;

#[derive(Default)]
pub(super) struct Glimpse {
    bytes: Vec<u8>,
    sendings_left: u8,
    due: Duration,
}

impl Game {
    pub(crate) fn show(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        check_size("a glimpse", &bytes, MAX_GLIMPSE_BYTES)?;
        (self.glimpse.bytes, self.glimpse.sendings_left) = (bytes, SENDINGS);
        Ok(())
    }

    pub(super) fn send_glimpse(&mut self, now: Duration, mesh: &mut Mesh) {
        let glimpse = &mut self.glimpse;
        if glimpse.sendings_left > 0 && now >= glimpse.due {
            (glimpse.sendings_left, glimpse.due) = (glimpse.sendings_left - 1, now + INTERVAL);
            let part = Part::Glimpse(glimpse.bytes.clone());
            self.fellows.keys().for_each(|&tag| mesh.send(tag, &part));
        }
    }

    /// Only each member's newest is kept, and one a member at most is given out in each interval,
    /// so that they can never crowd out frames.
    pub(super) fn take_glimpse(&mut self, now: Duration) -> Option<Event> {
        self.fellows.iter_mut().find_map(|(&tag, fellow)| {
            let bytes = fellow.glimpse.take_if(|_| now >= fellow.glimpse_due)?;
            fellow.glimpse_due = now + INTERVAL / 2;
            Some(Event::Glimpse { from: self.epoch.id_of(tag)?, bytes })
        })
    }
}

//! One ggrs session in lockstep mode, which delays inputs and decides when a frame may run.
//!
//! Its own messages never reach the wire. They repeat every unacknowledged input, which is too
//! much at eight players, and a malformed one panics it. Inputs travel in pulses instead, and are
//! handed to it here one at a time.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{GgrsError, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};

use crate::codec::{self, DATAGRAM};
use crate::epoch::Dues;

/// Peers that time a player out by themselves do so at different frames, and diverge.
const NEVER: Duration = Duration::from_secs(50 * 365 * 24 * 3600);
/// ggrs tells sessions apart by this number. Any but 0 serves.
const MAGIC: u16 = 1;

struct Types;

impl ggrs::Config for Types {
    /// How many of the player's commands are due.
    type Input = u64;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// `ggrs::Message` hides its fields. It serialises as a magic number and then this.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { cut_off: Vec<(bool, i32)>, disconnect: bool, start: i32, ack: i32, bytes: Vec<u8> },
    InputAck(i32),
}

/// The socket that ggrs sees. It is shared, because a session never lends its socket back.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Tray>>);

#[derive(Default)]
struct Tray {
    incoming: Vec<(usize, ggrs::Message)>,
    is_running: bool,
}

impl Mailbox {
    fn tray(&self) -> MutexGuard<'_, Tray> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn deliver(&self, from: usize, body: &Body) {
        let message = codec::decode::<_, DATAGRAM>(&codec::encode(&(MAGIC, body)));
        self.tray().incoming.push((from, message.expect("`Body` mirrors the pinned ggrs")));
    }
}

impl ggrs::NonBlockingSocket<usize> for Mailbox {
    /// The epoch has shown that every player is there, so the handshake is answered on the spot.
    fn send_to(&mut self, message: &ggrs::Message, to: &usize) {
        if !self.tray().is_running
            && let Some((_, Body::SyncRequest(number))) =
                codec::decode::<(u16, Body), DATAGRAM>(&codec::encode(message))
        {
            self.deliver(*to, &Body::SyncReply(number));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        mem::take(&mut self.tray().incoming)
    }
}

pub(super) struct Pacer {
    session: P2PSession<Types>,
    mailbox: Mailbox,
    me: usize,
    delay: u8,
    /// By seat, the last input delivered.
    last: Dues,
}

impl Pacer {
    pub(super) fn new(me: usize, seats: usize, delay: u8) -> Self {
        let mailbox = Mailbox::default();
        let start = || -> Result<P2PSession<Types>, GgrsError> {
            let mut builder = SessionBuilder::new()
                .with_num_players(seats)?
                .with_max_prediction_window(0)
                .with_input_delay(delay.into())
                .with_disconnect_timeout(NEVER)
                .with_disconnect_notify_delay(NEVER);
            for seat in 0..seats {
                let kind = if seat == me { PlayerType::Local } else { PlayerType::Remote(seat) };
                builder = builder.add_player(kind, seat)?;
            }
            builder.start_p2p_session(mailbox.clone())
        };
        let mut session = start().expect("the epoch was checked, and the rest are constants");
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        mailbox.tray().is_running = true;
        Self { session, mailbox, me, delay, last: vec![0; seats] }
    }

    /// Gives a seat's input for the frame after the last that it gave one for. The first `delay`
    /// frames have none.
    pub(super) fn deliver(&mut self, seat: usize, frame: u32, due: u64) {
        // One literal run: its length, the input's length, and its difference from the one before.
        let difference = (mem::replace(&mut self.last[seat], due) ^ due).to_le_bytes();
        let body = Body::Input {
            cut_off: vec![(false, ggrs::NULL_FRAME); self.last.len()],
            disconnect: false,
            start: frame as i32,
            ack: self.session.current_frame() + i32::from(self.delay) - 1,
            bytes: [&[10 << 1, 8, 0], &difference[..]].concat(),
        };
        self.mailbox.deliver(seat, &body);
    }

    /// Everybody's input for the next frame, if all are here. Only the first `due` that is given
    /// for a frame counts.
    pub(super) fn advance(&mut self, due: u64) -> Option<Dues> {
        let requests = (self.session.add_local_input(self.me, due))
            .and_then(|()| self.session.advance_frame())
            .expect("the session is running and has its one local input");
        requests.into_iter().find_map(|request| match request {
            GgrsRequest::AdvanceFrame { inputs } => {
                Some(inputs.into_iter().map(|(due, _)| due).collect())
            }
            GgrsRequest::SaveGameState { .. } | GgrsRequest::LoadGameState { .. } => None,
        })
    }
}

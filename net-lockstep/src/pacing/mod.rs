//! One ggrs session in lockstep mode, which decides when a frame may run.

mod input;
mod lane;
mod mailbox;

use std::collections::BTreeMap;
use std::time::Duration;

use ggrs::{GgrsError, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};

pub(crate) use input::Input;
use lane::Lane;
use mailbox::Mailbox;

use crate::PlayerId;
use crate::limits::INPUT_DELAY;
use crate::wire::{InputRun, Part};

/// Peers that time a player out by themselves do so at different frames, and diverge.
const NEVER: Duration = Duration::from_secs(50 * 365 * 24 * 3600);

struct Types;

impl ggrs::Config for Types {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = PlayerId;
}

/// A session among a fixed set of players. Another set needs another `Pacer`.
pub(crate) struct Pacer {
    session: P2PSession<Types>,
    mailbox: Mailbox,
    lanes: BTreeMap<PlayerId, Lane>,
    you: PlayerId,
    delay: u8,
    /// Whether the last frame asked for could not be given.
    stalled: bool,
}

impl Pacer {
    pub(crate) fn new(you: PlayerId, players: usize) -> Self {
        let delay = if players == 1 { 0 } else { INPUT_DELAY };
        let mailbox = Mailbox::default();
        let mut session = start_session(you, players, delay, mailbox.clone())
            .expect("the roster was checked, and the other settings are constants");
        // The mailbox answers each step of the handshake at once, so this takes six turns.
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        let lanes = you.others(players).map(|other| (other, Lane::new())).collect();
        Self { session, mailbox, lanes, you, delay, stalled: false }
    }

    /// The frames between giving an input and getting it back.
    pub(crate) fn delay(&self) -> u64 {
        self.delay.into()
    }

    pub(crate) fn handle_inputs(&mut self, from: PlayerId, ack: i32, run: Option<InputRun>) {
        let Some(lane) = self.lanes.get_mut(&from) else {
            return;
        };
        if lane.handle_ack(ack) {
            self.mailbox.deliver_ack(from, ack);
        }
        if let Some(news) = run.and_then(|run| lane.handle_run(&run)) {
            self.mailbox.deliver_run(from, self.lanes.len() + 1, news);
        }
        self.session.poll_remote_clients();
        // Without a new input, any run here is one of ggrs's own resends.
        self.mailbox.take_runs();
    }

    /// Everybody's input for the next frame, if all are here. Only the first
    /// `input` given for a frame counts.
    pub(crate) fn advance(&mut self, input: Input) -> Option<Vec<Input>> {
        let last = self.session.current_frame() + i32::from(self.delay);
        let requests = self
            .session
            .add_local_input(self.you.index(), input)
            .and_then(|()| self.session.advance_frame())
            .expect("the session is running and has its one local input");
        // A resend by ggrs may come before the run that holds the new input.
        for (to, run) in self.mailbox.take_runs().into_iter().rev() {
            if let Some(lane) = self.lanes.get_mut(&to) {
                lane.offer(run, last);
            }
        }
        let inputs = requests.into_iter().find_map(|request| match request {
            GgrsRequest::AdvanceFrame { inputs } => {
                Some(inputs.into_iter().map(|(input, _)| input).collect())
            }
            GgrsRequest::SaveGameState { .. } | GgrsRequest::LoadGameState { .. } => None,
        });
        self.stalled = inputs.is_none();
        inputs
    }

    pub(crate) fn awaits_ack(&self) -> bool {
        self.stalled && self.lanes.values().any(Lane::awaits_ack)
    }

    pub(crate) fn poll_parts(&mut self, now: Duration, parts: &mut Vec<(PlayerId, Part)>) {
        for (&to, lane) in &mut self.lanes {
            parts.extend(lane.poll_part(now, self.stalled).map(|part| (to, part)));
        }
    }
}

fn start_session(
    you: PlayerId,
    players: usize,
    delay: u8,
    mailbox: Mailbox,
) -> Result<P2PSession<Types>, GgrsError> {
    let mut builder = SessionBuilder::new()
        .with_num_players(players)?
        .with_max_prediction_window(0)
        .with_input_delay(delay.into())
        .with_disconnect_timeout(NEVER)
        .with_disconnect_notify_delay(NEVER)
        .add_player(PlayerType::Local, you.index())?;
    for other in you.others(players) {
        builder = builder.add_player(PlayerType::Remote(other), other.index())?;
    }
    builder.start_p2p_session(mailbox)
}

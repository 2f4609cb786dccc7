//! What members tell each other outside the frames.

use std::collections::{BTreeMap, VecDeque};

use net_lockstep::{MAX_DIRECT_MESSAGE_BYTES, Member, MemberId, NetError, one_line};
use replay::Note;
use serde::{Deserialize, Serialize};
use sim_deterministic::encoding::{decode, encode};

use super::Live;

const MAX_CHAT_BYTES: usize = 500;
const MISSED_LINES: usize = 20;

/// This player's chat that others have yet to get.
#[derive(Default)]
pub(super) struct ChatBacklog {
    /// What was said while reconnecting.
    held: Vec<String>,
    /// What each member has missed since it was lost. Its id may have gone to somebody else.
    missed: BTreeMap<(MemberId, String), VecDeque<String>>,
}

impl ChatBacklog {
    pub(super) fn lose(&mut self, member: &Member) {
        self.missed.entry((member.id, member.name.clone())).or_default();
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum SideMessage {
    Chat(String),
    /// About the desync at this frame.
    DesyncDump(u64, Vec<u8>),
}

/// Whether a message is no larger than a line of chat can be.
pub(super) fn is_chat(bytes: &[u8]) -> bool {
    bytes.len() <= 2 * MAX_CHAT_BYTES
}

impl Live<'_> {
    pub(super) fn hear(&mut self, from: MemberId, bytes: &[u8]) {
        // Until there is a roster, nobody has a name.
        if self.roster.members.is_empty() && is_chat(bytes) {
            return self.early_messages.push((from, bytes.to_vec()));
        }
        match decode::<SideMessage, MAX_DIRECT_MESSAGE_BYTES>(bytes) {
            Ok(SideMessage::Chat(text)) => self.show_chat(from, &text),
            Ok(SideMessage::DesyncDump(frame, bytes)) => {
                self.desync_tracker.receive(from, frame, bytes)
            }
            Err(_) => {}
        }
    }

    pub(super) fn chat(&mut self, text: &str) -> Result<(), NetError> {
        if text.len() > MAX_CHAT_BYTES {
            let (what, bytes) = ("a line of chat", text.len());
            return Err(NetError::TooLarge { what, bytes, limit: MAX_CHAT_BYTES });
        }
        self.show_chat(self.you, text);
        if self.healing.is_reconnecting {
            self.chat_backlog.held.push(text.to_owned());
            return Ok(());
        }
        self.send_chat(text.to_owned())
    }

    pub(super) fn send_held_chat(&mut self) {
        for text in std::mem::take(&mut self.chat_backlog.held) {
            if let Err(error) = self.send_chat(text) {
                self.watcher.notice(&format!("not sent: {error}"));
            }
        }
    }

    pub(super) fn send_missed_chat(&mut self, member: &Member) {
        let missed = self.chat_backlog.missed.remove(&(member.id, member.name.clone()));
        for text in missed.into_iter().flatten() {
            // A member who has only just come has no backlog to be over the limit.
            let _ = self.peer.send_direct_message(member.id, encode(&SideMessage::Chat(text)));
        }
    }

    fn send_chat(&mut self, text: String) -> Result<(), NetError> {
        for missed in self.chat_backlog.missed.values_mut() {
            missed.push_back(text.clone());
            missed.drain(..missed.len().saturating_sub(MISSED_LINES));
        }
        let message = encode(&SideMessage::Chat(text));
        let mut members = self.roster.members.iter();
        members.try_for_each(|member| self.peer.send_direct_message(member.id, message.clone()))
    }

    fn show_chat(&mut self, from: MemberId, text: &str) {
        let (name, text) = (self.name_of(from), one_line(text, MAX_CHAT_BYTES));
        self.watcher.chat(&name, &text);
        self.rejoin.iter_mut().for_each(|rejoin| rejoin.hear(&name, &text));
        self.stepper.note(Note::Chat { name, text });
    }
}

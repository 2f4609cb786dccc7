//! What members tell each other outside the frames.

use net_lockstep::{MAX_DIRECT_MESSAGE_BYTES, MemberId, NetError, one_line};
use replay::Note;
use serde::{Deserialize, Serialize};
use sim_deterministic::encoding::{decode, encode};

use super::Live;

const MAX_CHAT_BYTES: usize = 500;

#[derive(Serialize, Deserialize)]
pub(super) enum SideMessage {
    Chat(String),
    /// About the desync at this frame.
    DesyncDump(u64, Vec<u8>),
}

impl Live<'_> {
    pub(super) fn hear(&mut self, from: MemberId, bytes: &[u8]) {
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
        let message = encode(&SideMessage::Chat(text.to_owned()));
        let mut members = self.roster.members.iter();
        members.try_for_each(|member| self.peer.send_direct_message(member.id, message.clone()))
    }

    fn show_chat(&mut self, from: MemberId, text: &str) {
        let (name, text) = (self.name_of(from), one_line(text, MAX_CHAT_BYTES));
        self.watcher.chat(&name, &text);
        self.stepper.note(Note::Chat { name, text });
    }
}

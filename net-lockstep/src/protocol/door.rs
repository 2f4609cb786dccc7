//! How a host answers a stranger's greeting.

use std::collections::VecDeque;
use std::net::SocketAddr;

use super::outbox::Outbox;
use crate::versions::Edition;
use crate::wire::{Message, Ticket};
use crate::{Event, Refusal, names};

const REMEMBERED_TICKETS: usize = 64;

pub(super) struct Door {
    edition: Edition,
    /// Recent joiners that were refused or have left, with the answer each gets.
    /// Their repeated greetings must neither take a seat nor be reported again.
    turned_away: VecDeque<(Ticket, Option<Message>)>,
}

/// A `Hello` and where it came from.
pub(super) struct Greeting {
    pub(super) from: SocketAddr,
    pub(super) ticket: Ticket,
    pub(super) edition: Edition,
    pub(super) name: String,
}

impl Door {
    pub(super) fn new(edition: Edition) -> Self {
        Self { edition, turned_away: VecDeque::new() }
    }

    /// Whether the joiner gets a seat. `closed` is why nobody does at present.
    pub(super) fn admits(
        &mut self,
        outbox: &mut Outbox,
        greeting: &Greeting,
        closed: Option<Refusal>,
    ) -> bool {
        let known = self.turned_away.iter().find(|(ticket, _)| *ticket == greeting.ticket);
        let answer = if let Some((_, answer)) = known {
            answer.clone()
        } else {
            let Some((answer, why)) = self.objection(greeting, closed) else {
                return true;
            };
            outbox.notify(Event::Refused { name: names::printable(&greeting.name), why });
            self.remember(greeting.ticket, Some(answer.clone()));
            Some(answer)
        };
        if let Some(answer) = answer {
            outbox.send(greeting.from, answer.encode(greeting.ticket));
        }
        false
    }

    pub(super) fn remember(&mut self, ticket: Ticket, answer: Option<Message>) {
        if self.turned_away.len() == REMEMBERED_TICKETS {
            self.turned_away.pop_front();
        }
        self.turned_away.push_back((ticket, answer));
    }

    fn objection(&self, greeting: &Greeting, closed: Option<Refusal>) -> Option<(Message, String)> {
        if greeting.edition != self.edition {
            let why = Edition::difference(self.edition, greeting.edition);
            return Some((Message::OtherVersion(self.edition), why));
        }
        let refusal = if names::is_valid(&greeting.name) { closed? } else { Refusal::BadName };
        Some((Message::Refused(refusal), refusal.to_string()))
    }
}

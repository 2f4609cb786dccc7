//! What this player, their script and their bot ask of the game.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use net_lockstep::{Moderation, NetError, Role};
use sim_deterministic::encoding::encode;

use super::journal::Stamp;
use super::{Live, author_of};
use crate::{Bot, Order};

const BOT_INTERVAL: Duration = Duration::from_millis(200);
/// How long a player who is leaving stays for their last edits to take effect.
const LAST_EDITS_LIMIT: Duration = Duration::from_secs(3);

/// A bot that edits by the clock.
pub(super) struct LiveBot {
    bot: Bot,
    edits: u64,
    /// The last counter given to an edit, which may still be in flight.
    counter: u64,
    due: Instant,
}

impl LiveBot {
    pub(super) fn new(bot: Bot, counter: u64) -> Self {
        Self { bot, edits: 0, counter, due: Instant::now() }
    }
}

impl Live<'_> {
    pub(super) fn give_orders(&mut self, orders: &Receiver<Order>) {
        if self.roster.members.is_empty() {
            return;
        }
        let early = std::mem::take(&mut self.early_orders);
        early.into_iter().chain(orders.try_iter()).for_each(|order| self.give(order));
        if let Some(since) = self.leaving {
            let is_pending = self.edits.are_queued() || self.peer.status().pending_commands > 0;
            let is_idle = self.roster.awaited > 0 || self.has_ended();
            if !is_pending || is_idle || since.elapsed() > LAST_EDITS_LIMIT {
                self.peer.leave();
            }
            return;
        }
        // What a builder who is still catching up sees is not the world that an edit would meet.
        if !self.is_seated() || self.has_role(Role::Spectator) || self.roster.awaited > 0 {
            return;
        }
        if self.healing.is_reconnecting || self.edits.are_queued() {
            return;
        }
        while let Some(command) = self.stepper.scripted() {
            self.give(Order::Edit(command));
        }
        if let Some(live) = self.bot.as_mut().filter(|live| live.due <= Instant::now()) {
            // Peers that were given one seed still make edits of their own.
            let number = live.edits << 16 | u64::from(self.you.0);
            let (world, author) = (self.stepper.world(), author_of(self.you));
            let edit = live.bot.edit(number, world, author, &mut live.counter);
            (live.edits, live.due) = (live.edits + 1, Instant::now() + BOT_INTERVAL);
            self.give(Order::Edit(edit));
        }
    }

    /// An order that cannot be given is reported, and the game goes on.
    fn give(&mut self, order: Order) {
        let given = match order {
            Order::Leave => {
                self.leaving.get_or_insert_with(Instant::now);
                Ok(())
            }
            Order::Chat(text) => self.chat(&text),
            Order::Gesture(bytes) => self.peer.set_presence(bytes),
            Order::Edit(command) => return self.edit(command),
            Order::GoOnAlone => self.peer.go_on_alone(),
            Order::Kick(name) => self.rule(&name, Moderation::Kick),
            Order::Ban(name) => self.rule(&name, Moderation::Ban),
            Order::SetRole(name, role) => self.rule(&name, Moderation::SetRole(role)),
            Order::RevokeInvites => self.peer.revoke_invites(),
            Order::Stop if !self.has_role(Role::Owner) => {
                Err(NetError::NotAllowed("only an owner can end the game"))
            }
            order => self.peer.submit(encode(&(order, None::<Stamp>))),
        };
        if let Err(error) = given {
            self.watcher.notice(&format!("not sent: {error}"));
        }
    }

    fn rule(&mut self, name: &str, ruling: Moderation) -> Result<(), NetError> {
        let member = self.roster.members.iter().find(|member| member.name == name);
        let unknown = || NetError::BadOption(format!("nobody in the game is called {name:?}"));
        self.peer.moderate(member.ok_or_else(unknown)?.id, ruling)
    }
}

//! Taking up an epoch, however it came.

use std::net::SocketAddr;
use std::time::Duration;

use super::fellow::Fellow;
use super::{Game, State};
use crate::epoch::{Access, Epoch};
use crate::identity::Tag;
use crate::invite::InviteSecret;
use crate::log::Entry;
use crate::mesh::{Contact, Mesh};
use crate::play::Seat;
use crate::wire::Part;
use crate::{Departure, HostOptions};

/// How long somebody who has been put out is told so.
const FAREWELL_SPAN: Duration = Duration::from_secs(1);
const MAX_FORMER: usize = 32;

impl Game {
    /// Begins a game, with the caller's state as it is.
    pub(crate) fn found(&mut self, options: HostOptions, mesh: &mut Mesh) {
        let HostOptions { player, players, is_open, .. } = options;
        let secret = InviteSecret::from_random(mesh.draw());
        let access = Access { secret, is_open, was_revoked: false };
        self.state = State::Sound;
        let epoch = Epoch::first(mesh.proven(), player.name, players, access);
        self.append(Duration::ZERO, epoch, true, mesh);
    }

    /// Begins as a joiner who knows nobody but its sponsor.
    pub(crate) fn admit_by(&mut self, now: Duration, sponsor: Contact, mesh: &mut Mesh) {
        self.is_local = sponsor.addresses.iter().any(|address| address.ip().is_loopback());
        self.fellows.insert(sponsor.tag, Fellow::new(now));
        mesh.set_contacts(vec![sponsor]);
    }

    /// Takes up an epoch that starts where the log ends.
    pub(super) fn append(&mut self, now: Duration, epoch: Epoch, may_sit: bool, mesh: &mut Mesh) {
        self.disputed.extend(epoch.desync().map(|desync| desync.frame));
        self.log.push(Entry::Epoch(Box::new(epoch.clone())));
        self.enter(now, epoch, may_sit, mesh);
    }

    pub(super) fn enter(&mut self, now: Duration, epoch: Epoch, may_sit: bool, mesh: &mut Mesh) {
        for &tag in self.fellows.keys().filter(|&&tag| epoch.member(tag).is_none()) {
            let departed = epoch.departed.iter().find(|(gone, ..)| *gone == tag);
            let how = departed.map_or(Departure::Silent, |&(.., how)| how);
            self.former.insert(0, (tag, how, now + FAREWELL_SPAN));
        }
        self.former.retain(|&(tag, ..)| epoch.member(tag).is_none());
        self.former.truncate(MAX_FORMER);
        self.fellows.retain(|&tag, _| epoch.member(tag).is_some());
        for member in epoch.members.iter().filter(|member| member.tag != self.me) {
            self.fellows.entry(member.tag).or_insert_with(|| Fellow::new(now));
        }
        if let Some(own) = epoch.member(self.me) {
            let answered = own.wishes.saturating_sub(self.wishes.1);
            self.wishes.0.drain(..answered.min(self.wishes.0.len() as u64) as usize);
            self.wishes.1 = own.wishes;
        }
        let may_sit = may_sit && epoch.number > self.last_seated;
        (self.epoch, self.entered) = (epoch, now);
        (self.change, self.commit, self.laggard) = (None, None, None);
        self.seat = may_sit.then(|| Seat::new(&self.epoch, self.me)).flatten();
        self.renew_queues();
        match self.seat {
            Some(_) => {
                (self.last_seated, self.pace) = (self.epoch.number, None);
                self.fellows.values_mut().for_each(|fellow| fellow.talk.drawing = None);
            }
            None => self.snapshots.discard(),
        }
        self.renew_contacts(mesh);
    }

    /// Commands stay where they are between two who both keep their seats, and otherwise are sent
    /// again from the first that no frame has.
    fn renew_queues(&mut self) {
        let (me, seats) = (self.me, &self.epoch.seats);
        self.queues.retain(|tag, _| *tag == me || self.seat.is_some() && seats.contains(tag));
        for (_, fellow) in self.fellows.iter_mut().filter(|(tag, _)| !self.queues.contains_key(tag))
        {
            fellow.talk.commands_sent = 0;
        }
        for player in self.epoch.players().filter(|_| self.seat.is_some()) {
            self.queues.entry(player.tag).or_default().skip_to(player.issued);
        }
    }

    fn renew_contacts(&self, mesh: &mut Mesh) {
        let own = self.epoch.members.iter().position(|member| member.tag == self.me);
        let is_meant = |address: &SocketAddr| self.is_local || !address.ip().is_loopback();
        let members = self.epoch.members.iter().enumerate().filter(|&(at, _)| Some(at) != own);
        let mut contacts: Vec<Contact> = members
            .map(|(at, member)| Contact {
                tag: member.tag,
                addresses: member.addresses.iter().copied().filter(is_meant).collect(),
                is_called: Some(at) < own,
            })
            .collect();
        // A follower may stop without harm to the game, so it is the last choice of relay.
        contacts.sort_by_key(|contact| !self.epoch.seats.contains(&contact.tag));
        let former = |&(tag, ..): &(Tag, Departure, Duration)| Contact {
            tag,
            addresses: Vec::new(),
            is_called: false,
        };
        contacts.extend(self.former.iter().map(former));
        mesh.set_contacts(contacts);
    }

    pub(super) fn tell_the_former(&mut self, now: Duration, mesh: &mut Mesh) {
        self.former.iter().for_each(|&(tag, how, _)| mesh.send(tag, &Part::Farewell(how)));
        if self.former.pop_if(|&mut (.., until)| now > until).is_some() {
            self.renew_contacts(mesh);
        }
    }
}

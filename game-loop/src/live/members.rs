//! Telling who comes, who goes and how everybody stands.

use std::time::Instant;

use net_lockstep::{Departure, MemberId, Role, Roster};
use replay::Note;

use super::{Live, author_of};
use crate::{HashState, LoopError, Member, Status};

const FOUNDER: MemberId = MemberId(0);

impl Live<'_> {
    pub(super) fn member(&self, id: MemberId) -> Option<&net_lockstep::Member> {
        self.roster.members.iter().find(|member| member.id == id)
    }

    pub(super) fn name_of(&self, id: MemberId) -> String {
        self.member(id).map_or_else(|| format!("member {}", id.0), |member| member.name.clone())
    }

    pub(super) fn is_seated(&self) -> bool {
        self.member(self.you).is_some_and(|you| you.is_seated)
    }

    pub(super) fn has_role(&self, role: Role) -> bool {
        self.member(self.you).is_some_and(|you| you.role == role)
    }

    pub(super) fn tell_action(&mut self, name: String, what: String) {
        self.watcher.notice(&format!("{name} {what} at {} s", self.stepper.world().tick()));
        self.stepper.note(Note::Action { name, what });
    }

    pub(super) fn seat(&mut self, roster: Roster) -> Result<(), LoopError> {
        let before = std::mem::replace(&mut self.roster, roster.clone());
        // Those who go silent only after the end have finished too.
        if !self.has_ended() {
            self.tell_departures(&roster);
        }
        let is_silent = |it: &&net_lockstep::Member| {
            roster.departed.contains(&(it.name.clone(), Departure::Silent))
        };
        before.members.iter().filter(is_silent).for_each(|member| self.chat_backlog.lose(member));
        for member in &roster.members {
            self.send_missed_chat(member);
            let name = member.name.clone();
            let is_same = |earlier: &&net_lockstep::Member| earlier.id == member.id;
            let has_returned = roster.departed.iter().any(|(gone, _)| *gone == name);
            let earlier = before.members.iter().find(is_same).filter(|_| !has_returned);
            let was_lost = earlier.is_none() && self.lost.remove(&name);
            if earlier.is_none() {
                self.stepper
                    .note(Note::Present { author: author_of(member.id), name: name.clone() });
            }
            let action = match earlier {
                None if before.members.is_empty() => continue,
                None if was_lost => {
                    self.healing.reconnections += 1;
                    "is back".to_owned()
                }
                None if member.role == Role::Spectator => "joined to watch".to_owned(),
                None => "joined".to_owned(),
                Some(earlier) if earlier.role != member.role => format!("became {}", member.role),
                Some(earlier) if member.is_seated && !earlier.is_seated && before.awaited == 0 => {
                    "caught up".to_owned()
                }
                Some(_) => continue,
            };
            self.tell_action(name, action);
        }
        if roster.awaited > 0 && self.member(FOUNDER).is_none() {
            return Err(LoopError::NotBegun("the host left"));
        }
        if roster.awaited > 0 && roster.awaited != before.awaited {
            self.watcher.notice(&format!("waiting for {} more", roster.awaited));
        } else if roster.awaited == 0 && (before.awaited > 0 || before.members.is_empty()) {
            let names: Vec<&str> = roster.members.iter().map(|it| it.name.as_str()).collect();
            self.watcher.notice(&format!("playing: {}", names.join(", ")));
            self.frame_due = Instant::now();
        }
        for (from, bytes) in std::mem::take(&mut self.early_messages) {
            self.hear(from, &bytes);
        }
        self.status_due = Instant::now();
        Ok(())
    }

    fn tell_departures(&mut self, roster: &Roster) {
        for (name, how) in &roster.departed {
            self.tell_action(name.clone(), how.to_string());
        }
        let silent = roster.departed.iter().filter(|(_, how)| *how == Departure::Silent);
        let silent: Vec<&str> = silent.map(|(name, _)| name.as_str()).collect();
        self.lost.extend(silent.iter().map(|&name| name.to_owned()));
        if !silent.is_empty() {
            self.watcher.notice(&format!(
                "this game goes on without {}. If only the connection broke, the two sides become \
                 one again when they meet",
                silent.join(", ")
            ));
        }
    }

    pub(super) fn show_status(&mut self) {
        let peer_status = self.peer.status();
        if let Some((done, total)) = peer_status.download {
            self.watcher.progress("downloading", done, total);
        } else if let Some((done, total)) = peer_status.catching_up {
            self.watcher.progress("catching up", done, total);
        }
        let reconnecting = self.watch_connection(&peer_status);
        self.judge_pace(&peer_status);
        let members = self.roster.members.iter().map(|member| Member {
            name: member.name.clone(),
            role: member.role,
            is_you: member.id == self.you,
            round_trip: (peer_status.round_trips.iter())
                .find_map(|&(id, trip)| (id == member.id).then_some(trip)),
            hash_state: match member.role {
                _ if member.is_seated => HashState::Agreed,
                Role::Spectator => HashState::Watching,
                Role::Owner | Role::Builder => HashState::CatchingUp,
            },
        });
        let status = Status {
            speed: self.settings.speed,
            is_paused: self.settings.is_paused,
            members: members.collect(),
            slowed_by: self.slowdown.culprit().map(|id| self.name_of(id)),
            reconnecting,
            author: author_of(self.you),
            invite: self.peer.invite(&self.reachability.addresses).map(|it| it.to_string()),
            reach: self.reachability.reach,
        };
        if self.status.as_ref().is_some_and(|before| before.invite != status.invite) {
            self.watcher.notice("an owner revoked the invite; each player has a new one to give");
            status.invite.iter().for_each(|invite| self.watcher.invite(invite));
        }
        if self.status.as_ref() != Some(&status) {
            self.watcher.status(self.status.insert(status));
        }
    }
}

//! Noticing that a game runs below its speed, and naming the cause.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use net_lockstep::{MemberId, PeerStatus};

use super::Live;
use crate::orders::FRAME_INTERVAL;

/// The pace is judged over this long.
const SPELL: Duration = Duration::from_secs(1);
/// Below this share of its speed a game is slow, and it must reach the second to be well again.
const SLOW_PERCENT: u128 = 80;
const WELL_PERCENT: u128 = 95;
/// How many spells a builder may be kept from a seat before being told why.
const UNREACHABLE_SPELLS: u32 = 5;

#[derive(Default)]
pub(super) struct Slowdown {
    began: Option<Instant>,
    frames: u32,
    /// How often each member was found to be holding frames up in this spell.
    awaited: BTreeMap<MemberId, u32>,
    culprit: Option<MemberId>,
    unreachable_spells: u32,
}

impl Slowdown {
    pub(super) fn saw_frame(&mut self) {
        self.frames += 1;
    }

    pub(super) fn culprit(&self) -> Option<MemberId> {
        self.culprit
    }
}

impl Live<'_> {
    pub(super) fn judge_pace(&mut self, peer_status: &PeerStatus) {
        let is_playing = self.roster.awaited == 0 && !self.has_ended() && self.leaving.is_none();
        if !is_playing || self.healing.is_reconnecting {
            self.slowdown = Slowdown::default();
            return;
        }
        let (is_paced, is_seated) = (self.is_paced(), self.is_seated());
        let slowdown = &mut self.slowdown;
        *slowdown.awaited.entry(peer_status.awaited.unwrap_or(self.you)).or_default() += 1;
        let spell = slowdown.began.get_or_insert_with(Instant::now).elapsed();
        if spell < SPELL {
            return;
        }
        let percent = 100 * (FRAME_INTERVAL * slowdown.frames).as_nanos() / spell.as_nanos();
        let least = if slowdown.culprit.is_some() { WELL_PERCENT } else { SLOW_PERCENT };
        // At the greatest speed somebody always sets the pace, so only a standstill is news.
        let is_slow = is_seated && if is_paced { percent < least } else { slowdown.frames == 0 };
        let most_awaited = slowdown.awaited.iter().max_by_key(|&(_, count)| count);
        let culprit = most_awaited.filter(|_| is_slow).map(|(&id, _)| id);
        let spells =
            if peer_status.unreachable.is_empty() { 0 } else { slowdown.unreachable_spells + 1 };
        let fresh = Slowdown { culprit, unreachable_spells: spells, ..Slowdown::default() };
        let before = std::mem::replace(slowdown, Slowdown { began: Some(Instant::now()), ..fresh });
        match culprit.map(|id| self.name_of(id)) {
            _ if culprit == before.culprit => {}
            Some(name) if before.frames == 0 => self.watcher.notice(&format!("waiting for {name}")),
            Some(name) => {
                self.watcher
                    .notice(&format!("{name} is slowing the game to {percent}% of its speed"));
            }
            None => self.watcher.notice("the game is back at its speed"),
        }
        if spells == UNREACHABLE_SPELLS {
            let names: Vec<String> =
                peer_status.unreachable.iter().map(|&id| self.name_of(id)).collect();
            let names = names.join(", ");
            self.watcher.notice(&format!("only watching until {names} can be reached"));
        }
    }
}

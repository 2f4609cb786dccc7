//! From one epoch to the next. Each player stops with a [`Promise`]. The coordinator merges their
//! logs and applies its [`ChangePlan`], which gives the [`Commit`].

use serde::{Deserialize, Serialize};

use super::{Epoch, EpochId, LARGEST_COUNT, Proposal, vote};
use crate::identity::PeerId;
use crate::limits::MAX_DELAY;
use crate::wire::Checksum;
use crate::{Departure, MemberId, Role};

/// For each seat, how many of its commands belong to a frame or to earlier ones. Every player
/// holds a command before it falls due, so this says all about the frame, and no player ever
/// takes another's command from a third.
pub(crate) type DueCounts = Vec<u64>;

/// What a player says on stopping, after which it decides no more of the epoch's frames.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Promise {
    pub(crate) epoch: EpochId,
    /// How many frames the game has had, as far as it knows.
    pub(crate) decided: u64,
    /// The last of those that are this epoch's.
    pub(crate) frames: Vec<DueCounts>,
    /// How many of each seat's commands it holds.
    pub(crate) held: DueCounts,
    /// Its chain after `agreed` frames, and after each that it has run since.
    pub(crate) agreed: u64,
    pub(crate) checks: Vec<Checksum>,
}

impl Promise {
    /// Lockstep keeps players within one delay of each other, so none can lack more than this.
    pub(crate) const FRAMES: usize = MAX_DELAY as usize + 2;
    pub(crate) const CHECKS: usize = 1024;

    pub(super) fn confirmed(&self) -> u64 {
        self.agreed + self.checks.len() as u64 - 1
    }

    pub(super) fn check_after(&self, frames: u64) -> Option<Checksum> {
        self.checks.get(usize::try_from(frames.checked_sub(self.agreed)?).ok()?).copied()
    }

    /// Whether a correct player could have made it, given one that a correct player did.
    pub(crate) fn fits(&self, epoch: &Epoch, own: &Self) -> bool {
        let in_epoch = self.decided.saturating_sub(epoch.start);
        let is_held = |dues: &DueCounts| {
            dues.len() == own.held.len()
                && dues.iter().zip(&own.held).all(|(due, held)| due <= held)
        };
        self.decided >= epoch.start
            && self.decided.abs_diff(own.decided) <= u64::from(epoch.delay) + 1
            && self.frames.len() as u64 == in_epoch.min(Self::FRAMES as u64)
            && self.frames.iter().all(is_held)
            && self.held.len() == own.held.len()
            && self.agreed <= LARGEST_COUNT
            && (1..=Self::CHECKS).contains(&self.checks.len())
    }
}

/// The next epoch, with the frames that some player may lack before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) coordinator: PeerId,
    /// They end where the epoch starts.
    pub(crate) frames: Vec<DueCounts>,
    pub(crate) epoch: Epoch,
}

/// What the coordinator wants changed.
#[derive(Default)]
pub(crate) struct ChangePlan {
    pub(crate) departures: Vec<(PeerId, Departure)>,
    /// Players who stay as members, and may catch up and take a seat again.
    pub(crate) unseated: Vec<PeerId>,
    pub(crate) proposals: Vec<(PeerId, Proposal)>,
    /// One at a time, since each has only made sure of reaching those who have seats now.
    pub(crate) newcomer: Option<PeerId>,
    pub(crate) delay: u8,
}

/// The frames up to the last that any voter decided, and one more with every other command that
/// all of them hold. A peer that is gone can have run no command beyond those, so none is lost.
fn merge_logs(parent: &Epoch, voters: &[(PeerId, &Promise)]) -> (Vec<DueCounts>, u64, DueCounts) {
    let promises = || voters.iter().map(|(_, promise)| *promise);
    let ahead = promises().max_by_key(|promise| promise.decided).expect("the coordinator votes");
    let mut frames = ahead.frames.clone();
    let issued = || parent.players().map(|player| player.issued).collect();
    let last: DueCounts = frames.last().cloned().unwrap_or_else(issued);
    let held_by_all = |seat: usize| promises().map(|promise| promise.held[seat]).min();
    let closing: DueCounts = (last.iter().enumerate())
        .map(|(seat, &due)| held_by_all(seat).map_or(due, |held| held.max(due)))
        .collect();
    if closing == last || parent.wanted_seats > 0 {
        return (frames, ahead.decided, last);
    }
    frames.push(closing.clone());
    (frames, ahead.decided + 1, closing)
}

impl ChangePlan {
    /// Why it needs a new epoch, if it changes members or seats.
    pub(crate) fn reason(&self) -> Option<&'static str> {
        let reasons = [
            (!self.departures.is_empty(), "a member has departed"),
            (!self.unseated.is_empty(), "a player loses its seat"),
            (!self.proposals.is_empty(), "a member has a proposal"),
            (self.newcomer.is_some(), "a follower has caught up"),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// The first of `voters` is the coordinator. A player who is not among them loses their seat.
    pub(crate) fn commit(self, parent: &Epoch, voters: &[(PeerId, &Promise)]) -> Commit {
        let coordinator = voters[0].0;
        let (frames, start, issued) = merge_logs(parent, voters);
        let mut epoch = Epoch { delay: self.delay, ..parent.child(start) };
        for (&peer_id, issued) in parent.seats.iter().zip(issued) {
            epoch.member_mut(peer_id).into_iter().for_each(|member| member.issued = issued);
        }
        let mut in_sync: Vec<PeerId> = voters.iter().map(|&(peer_id, _)| peer_id).collect();
        if let Some((frame, outvoted)) = vote::count(voters) {
            in_sync.retain(|peer_id| !outvoted.contains(peer_id));
            let ids = |peer_ids: &[PeerId]| -> Vec<MemberId> {
                peer_ids.iter().filter_map(|&peer_id| parent.id_of(peer_id)).collect()
            };
            epoch.verdict = Some((frame, ids(&outvoted), ids(&in_sync)));
        }
        self.departures.iter().for_each(|&(peer_id, how)| epoch.remove(peer_id, how));
        for (from, proposal) in &self.proposals {
            epoch.grant(*from, proposal, coordinator);
        }
        epoch.find_owner();

        in_sync.retain(|&peer_id| epoch.member(peer_id).is_some());
        let may_build =
            |peer_id: PeerId| epoch.member(peer_id).is_some_and(|one| one.role != Role::Spectator);
        let stays =
            |peer_id: &PeerId| in_sync.contains(peer_id) && !self.unseated.contains(peer_id);
        let mut seats: Vec<PeerId> = parent.seats.iter().copied().filter(stays).collect();
        seats.retain(|&peer_id| may_build(peer_id));
        // Somebody must feed the others, even if only a spectator.
        if seats.is_empty() {
            seats.push(in_sync.first().copied().unwrap_or(coordinator));
        }
        if let Some(newcomer) = self.newcomer.filter(|&peer_id| may_build(peer_id)) {
            seats.push(newcomer);
            epoch.member_mut(newcomer).into_iter().for_each(|member| member.seated_from = start);
        }
        epoch.seats = seats;
        epoch.seal();
        Commit { coordinator, frames, epoch }
    }
}

impl Epoch {
    /// The epoch in which a follower that has `frames` frames carries on after every player is
    /// gone. Those frames have `issued` of a member's commands.
    pub(crate) fn taken_over(
        &self,
        successor: PeerId,
        frames: u64,
        issued: impl Fn(PeerId) -> u64,
        gone: &[(PeerId, Departure)],
    ) -> Self {
        let mut epoch = Self { seats: vec![successor], ..self.child(frames) };
        epoch.members.iter_mut().for_each(|member| member.issued = issued(member.peer_id));
        gone.iter().for_each(|&(peer_id, how)| epoch.remove(peer_id, how));
        epoch.member_mut(successor).into_iter().for_each(|member| member.seated_from = frames);
        epoch.find_owner();
        epoch.seal();
        epoch
    }
}

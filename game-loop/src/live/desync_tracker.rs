//! Desyncs: marking them, swapping each side's real state, and writing reports.

use std::collections::{BTreeMap, VecDeque};
use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use net_lockstep::MemberId;
use replay::{DesyncDump, Note};
use sim_deterministic::encoding::encode;
use sim_deterministic::units::Tick;

use super::Live;
use super::side_messages::SideMessage;

/// A desync is learnt well within this many frames.
const FRAMES_REMEMBERED: usize = 1024;
/// How long the other side's dump is waited for.
const PATIENCE: Duration = Duration::from_secs(60);
/// A machine that is at fault again and again must not fill every disk with reports.
const MAX_REPORTED: usize = 10;

/// Peers that disagreed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    /// The end of the first frame whose hashes differed.
    pub tick: Tick,
    /// The names of those outvoted.
    pub peers: Vec<String>,
    /// The report that this peer wrote, if it had the evidence.
    pub report: Option<PathBuf>,
}

/// A report that waits for the other side's dump.
struct PendingReport {
    /// Its place among the desyncs.
    place: usize,
    frame: u64,
    own: DesyncDump,
    is_outvoted: bool,
    other: Option<MemberId>,
    since: Instant,
}

pub(super) struct DesyncTracker {
    folder: PathBuf,
    /// The number and last tick of recent frames.
    recent: VecDeque<(u64, Tick)>,
    desyncs: Vec<Desync>,
    cases: Vec<PendingReport>,
    /// Each member's last dump, which may come before the news of its desync.
    received: BTreeMap<MemberId, (u64, Vec<u8>)>,
}

impl DesyncTracker {
    pub(super) fn new(folder: PathBuf) -> Self {
        let (recent, received) = (VecDeque::new(), BTreeMap::new());
        Self { folder, recent, desyncs: Vec::new(), cases: Vec::new(), received }
    }

    pub(super) fn push(&mut self, frame: u64, end: Tick) {
        self.recent.truncate(FRAMES_REMEMBERED);
        self.recent.push_front((frame, end));
    }

    pub(super) fn receive(&mut self, from: MemberId, frame: u64, bytes: Vec<u8>) {
        self.received.insert(from, (frame, bytes));
    }

    pub(super) fn desyncs(self) -> Vec<Desync> {
        self.desyncs
    }
}

impl Live<'_> {
    /// The outvoted tell all whose state stands, and the first of those tells the outvoted.
    pub(super) fn dump(&mut self, desync: &net_lockstep::Desync) {
        let net_lockstep::Desync { frame, outvoted, winners: reference } = desync;
        let ended = self.desync_tracker.recent.iter().find(|(number, _)| number == frame);
        let tick = ended.map_or(self.stepper.world().tick(), |&(_, tick)| tick);
        let peers: Vec<String> = outvoted.iter().map(|&id| self.name_of(id)).collect();
        self.watcher.notice(&format!("desync at {tick} s: outvoted: {}", peers.join(", ")));
        self.watcher.desync(tick);
        self.stepper.note(Note::Desync { tick, peers: peers.clone() });
        let place = self.desync_tracker.desyncs.len();
        self.desync_tracker.desyncs.push(Desync { tick, peers, report: None });

        let is_outvoted = outvoted.contains(&self.you);
        let is_party = place < MAX_REPORTED && (is_outvoted || reference.contains(&self.you));
        let name = self.name_of(self.you);
        let Some(own) = is_party.then(|| self.stepper.dump(*frame, &name)).flatten() else {
            return;
        };
        // A follower's desync is its own affair, of which the players never hear.
        let others: &[MemberId] = match is_outvoted {
            _ if !self.is_seated() => &[],
            true => reference,
            false => outvoted,
        };
        if (is_outvoted || reference.first() == Some(&self.you))
            && let Err(error) = self.send_dump(*frame, &own, others)
        {
            self.watcher.notice(&format!("cannot send the evidence of the desync: {error}"));
        }
        let (frame, other, since) = (*frame, others.first().copied(), Instant::now());
        self.desync_tracker.cases.push(PendingReport {
            place,
            frame,
            own,
            is_outvoted,
            other,
            since,
        });
    }

    fn send_dump(
        &mut self,
        frame: u64,
        own: &DesyncDump,
        to: &[MemberId],
    ) -> Result<(), Box<dyn Error>> {
        let message = encode(&SideMessage::DesyncDump(frame, own.to_bytes()?));
        Ok(to
            .iter()
            .try_for_each(|&member| self.peer.send_direct_message(member, message.clone()))?)
    }

    /// Writes the reports that have all their evidence, or will get no more.
    pub(super) fn write_reports(&mut self, is_last_chance: bool) {
        for case in std::mem::take(&mut self.desync_tracker.cases) {
            let received = &mut self.desync_tracker.received;
            let has_spoken =
                |other: &MemberId| received.get(other).is_some_and(|it| it.0 == case.frame);
            let theirs = case.other.filter(has_spoken).and_then(|other| received.remove(&other));
            let is_hopeful = !is_last_chance
                && case.since.elapsed() < PATIENCE
                && case.other.is_some_and(|other| self.member(other).is_some());
            if theirs.is_none() && is_hopeful {
                self.desync_tracker.cases.push(case);
                continue;
            }
            let theirs = theirs.and_then(|(_, bytes)| DesyncDump::from_bytes(&bytes).ok());
            let (diverged, reference) = match &theirs {
                _ if case.is_outvoted => (&case.own, theirs.as_ref()),
                Some(theirs) => (theirs, Some(&case.own)),
                None => continue,
            };
            let folder = &self.desync_tracker.folder;
            match replay::write_report(folder, diverged, reference) {
                Ok(path) => {
                    self.watcher
                        .notice(&format!("`interlock replay diff {path:?}` explains the desync"));
                    self.desync_tracker.desyncs[case.place].report = Some(path);
                }
                Err(error) => {
                    self.watcher.notice(&format!("cannot write a report in {folder:?}: {error}"));
                }
            }
        }
    }
}

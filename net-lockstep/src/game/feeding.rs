//! A player as a donor: sending followers a snapshot and the frames since.

use std::sync::Arc;
use std::time::Duration;

use super::Game;
use crate::error::check_size;
use crate::identity::Tag;
use crate::limits::MAX_SNAPSHOT_BYTES;
use crate::log::{Entry, Log, Mark};
use crate::transfer::Sender;
use crate::wire::{Condition, Fed, Welcome};
use crate::{NetError, Role, codec};

/// A snapshot serves everybody who asks for this long, so asking cannot slow the game.
const SNAPSHOT_LIFE: Duration = Duration::from_secs(3);
/// How long a donor that is behind its follower waits to draw level, before it concludes that
/// the follower's history is not its own.
const LEVELLING: Duration = Duration::from_secs(2);
/// While a would-be player is behind, the game runs this many frames, and then one for every two
/// of the newcomer's, but never fewer than one in `SLOWEST_FRAME`.
const LEASH_FRAMES: u64 = 50;
const SLOWEST_FRAME: Duration = Duration::from_millis(200);
/// A newcomer that has run no frame for this long has hung, and is not waited for.
const HUNG: Duration = Duration::from_secs(1);

pub(super) struct Feeding {
    pub(super) number: u32,
    pub(super) sender: Sender,
    since: Duration,
    /// The end of what the follower has or has been sent, unless it needs a snapshot.
    cursor: Option<Mark>,
}

#[derive(Default)]
pub(super) struct Snapshots {
    is_wanted: bool,
    /// Whether the caller is making one, and where that stands if it is still of use.
    is_awaited: bool,
    awaited: Option<Welcome>,
    ready: Option<(Welcome, Arc<Vec<u8>>)>,
    /// When the one that is ready was first seen to be.
    made: Option<Duration>,
}

impl Snapshots {
    /// Forgets them, since the state that they were taken of may have been wrong.
    pub(super) fn discard(&mut self) {
        *self = Self { is_awaited: self.is_awaited, ..Self::default() };
    }
}

/// Lets a newcomer catch up with a game that goes as fast as it can.
pub(super) struct Leash {
    tag: Tag,
    /// The game's frames and the newcomer's when it was put on.
    from: (u64, u64),
    /// The game's frames as last seen, and since when they have been that.
    last: (u64, Duration),
    /// The same for the newcomer's.
    theirs: (u64, Duration),
    is_taut: bool,
}

impl Feeding {
    /// Sends what follows the cursor, as far as the end of frame `limit`.
    fn send_entries(&mut self, log: &Log, limit: u64) {
        while self.sender.is_hungry()
            && let Some((entry, after)) = self.cursor.and_then(|cursor| log.get(cursor.position))
            && (after.frames <= limit || matches!(entry, Entry::Epoch(_)))
        {
            self.sender.push(codec::encode(&Fed::Entry(entry.clone())));
            self.cursor = Some(after);
        }
    }
}

impl Game {
    /// Whether to ask the caller, whose state is that of the log's end, for a snapshot.
    pub(super) fn begin_snapshot(&mut self) -> bool {
        let is_due = self.snapshots.is_wanted && !self.snapshots.is_awaited;
        if is_due {
            let (mark, chain, epoch) = (self.log.end(), self.checks.last(), self.epoch.clone());
            self.snapshots.awaited = Some(Welcome { mark, chain, epoch, bytes: 0 });
            self.snapshots.is_awaited = true;
        }
        is_due
    }

    pub(crate) fn give_snapshot(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        check_size("a snapshot", &bytes, MAX_SNAPSHOT_BYTES)?;
        let welcome = self.snapshots.awaited.take();
        let welcome = welcome.map(|welcome| Welcome { bytes: bytes.len() as u64, ..welcome });
        let ready = welcome.map(|welcome| (welcome, Arc::new(bytes)));
        self.snapshots = Snapshots { ready, ..Snapshots::default() };
        Ok(())
    }

    pub(super) fn feed(&mut self, now: Duration) {
        let Self { log, checks, epoch, snapshots, .. } = self;
        let is_old = now - *snapshots.made.get_or_insert(now) > SNAPSHOT_LIFE;
        // One that is not agreed yet may never be, and then this peer loses its seat and it too.
        snapshots.ready.take_if(|(welcome, _)| is_old && welcome.mark.frames <= checks.agreed());
        snapshots.is_wanted = false;
        let taken = snapshots.awaited.iter().chain(snapshots.ready.iter().map(|(at, _)| at));
        let mut needed = taken.map(|welcome| welcome.mark.position).min().unwrap_or(u64::MAX);
        for (&tag, fellow) in &mut self.fellows {
            let Some((beat, request)) = fellow.beat.as_ref().and_then(|it| Some((it, it.request?)))
            else {
                fellow.talk.feeding = None;
                continue;
            };
            fellow.talk.feeding.take_if(|feeding| feeding.number != request.number);
            let feeding = fellow.talk.feeding.get_or_insert_with(|| Feeding {
                number: request.number,
                sender: Sender::default(),
                since: now,
                cursor: request.from,
            });
            if self.seat.is_none() {
                continue;
            }
            // Only agreed frames are fed, except those that a newcomer needs in order to agree.
            let is_seated = epoch.seats.contains(&tag);
            let limit = checks.agreed().max(if is_seated { epoch.start } else { 0 });
            let is_levelling = now - feeding.since < LEVELLING;
            feeding.cursor.take_if(|cursor| {
                let is_ahead = cursor.position > log.end().position;
                log.mark_at(cursor.position) != Some(*cursor) && !(is_ahead && is_levelling)
            });
            if feeding.cursor.is_none() && feeding.sender.is_hungry() {
                let known = if is_levelling { beat.stance.number } else { 0 };
                let is_recent = |welcome: &Welcome| {
                    welcome.epoch.number >= known && welcome.epoch.member(tag).is_some()
                };
                match snapshots.ready.as_ref().filter(|(welcome, _)| is_recent(welcome)) {
                    Some((welcome, bytes)) if is_seated || welcome.mark.frames <= limit => {
                        feeding.sender.push(codec::encode(&Fed::Welcome(welcome.clone())));
                        feeding.sender.push(Arc::clone(bytes));
                        feeding.cursor = Some(welcome.mark);
                    }
                    Some(_) => {}
                    None => snapshots.is_wanted |= epoch.number >= known && self.change.is_none(),
                }
            }
            feeding.send_entries(log, limit.min(checks.confirmed()));
            needed = needed.min(feeding.cursor.map_or(u64::MAX, |cursor| cursor.position));
        }
        log.trim(needed);
    }

    /// Whether the next frame can be decided without leaving a newcomer ever further behind.
    pub(super) fn has_slack(&mut self, now: Duration) -> bool {
        let behind = self.living(now).find(|(tag, fellow)| {
            fellow.is(Condition::CatchingUp) && !self.epoch.has_role(*tag, Role::Spectator)
        });
        let behind = behind.and_then(|(tag, fellow)| Some((tag, fellow.beat.as_ref()?.agreed)));
        self.leash.take_if(|leash| behind.is_none_or(|(tag, _)| tag != leash.tag));
        let Some((tag, theirs)) = behind else { return true };
        let ours = self.log.end().frames;
        let fresh = Leash {
            tag,
            from: (ours, theirs),
            last: (ours, now),
            theirs: (theirs, now),
            is_taut: false,
        };
        let leash = self.leash.get_or_insert(fresh);
        if leash.last.0 != ours {
            leash.last = (ours, now);
        }
        if leash.theirs.0 != theirs {
            leash.theirs = (theirs, now);
        }
        if now - leash.theirs.1 > HUNG {
            leash.from = (ours, theirs);
        }
        let allowed = leash.from.0 + LEASH_FRAMES + theirs.saturating_sub(leash.from.1) / 2;
        leash.is_taut = ours >= allowed && now - leash.last.1 < SLOWEST_FRAME;
        !leash.is_taut
    }

    pub(super) fn holder_of_leash(&self) -> Option<Tag> {
        self.leash.as_ref().filter(|leash| leash.is_taut).map(|leash| leash.tag)
    }
}

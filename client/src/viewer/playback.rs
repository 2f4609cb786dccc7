//! Playing a recording back, at any speed and from any tick.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use game_loop::{FrameClock, Order, Pace, Watcher};
use replay::{FileError, Marked, Playback, Recording, Step};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Events, Frame, World};

use super::Feed;

#[expect(clippy::large_enum_variant, reason = "few are ever queued")]
pub(crate) enum PlaybackOrder {
    Order(Order),
    /// Show the world again, as it is.
    Look,
    Seek(Tick),
}

/// A recording's extent and its marks, in order.
pub(crate) struct Timeline {
    pub(crate) first: Tick,
    pub(crate) last: Tick,
    pub(crate) commands: Vec<Tick>,
    pub(crate) desyncs: Vec<Tick>,
}

struct Player {
    recording: Recording,
    world: World,
    playback: Playback,
    /// The ticks of a recorded frame that are still to be played.
    rest: Ticks,
    feed: Feed,
}

impl Player {
    fn show(&mut self, events: &Events) {
        while let Some(snapshot_request) = self.feed.snapshot_request() {
            let _ = snapshot_request.send(self.world.freeze());
        }
        self.feed.stepped(&self.world, events).expect("a feed writes nothing");
    }

    fn seek(&mut self, tick: Tick) -> Result<(), FileError> {
        let tick = tick.clamp(self.recording.first_tick(), self.recording.last_tick());
        (self.world, self.playback) = match self.recording.seek(tick) {
            Err(FileError::NotRecorded(_)) => {
                self.feed.notice("The player who recorded this was out of the game just then.");
                return Ok(());
            }
            world => (world?, self.recording.playback(tick)?),
        };
        self.rest = Ticks(0);
        self.feed.start_afresh();
        Ok(())
    }

    /// Frame length never shows in a world, so recorded frames are cut to suit the speed.
    /// Says whether there is more.
    fn play(&mut self, ticks: Ticks) -> Result<bool, FileError> {
        let (end, mut events) = (self.world.tick() + ticks, Events::default());
        let has_more = loop {
            let mut commands = Vec::new();
            if self.world.tick() >= end {
                break true;
            } else if self.rest == Ticks(0) {
                match self.playback.next().transpose()? {
                    Some(Step::Frame(frame)) => {
                        (commands, self.rest) = (frame.commands, frame.ticks)
                    }
                    Some(Step::Resume(mut world)) => {
                        if world.hash() != self.world.hash() {
                            self.world = *world;
                            self.feed.start_afresh();
                        }
                    }
                    None => break false,
                }
            }
            let ticks = self.rest.min(end.since(self.world.tick()));
            self.rest = self.rest - ticks;
            events.0.extend(self.world.step(&Frame { commands, ticks }).0);
        };
        self.show(&events);
        Ok(has_more)
    }
}

fn timeline(recording: &Recording) -> Timeline {
    let ticks = |is_wanted: fn(Marked) -> bool| {
        let marks = recording.marks().iter().filter(|mark| is_wanted(mark.what));
        let mut ticks: Vec<Tick> = marks.map(|mark| mark.tick).collect();
        ticks.sort_unstable();
        ticks
    };
    Timeline {
        first: recording.first_tick(),
        last: recording.last_tick(),
        commands: ticks(|what| matches!(what, Marked::Commands(_))),
        desyncs: ticks(|what| what == Marked::Desync),
    }
}

/// Returns the world as it was left.
pub(super) fn run(
    path: &Path,
    pace: Pace,
    feed: Feed,
    cues: &Receiver<PlaybackOrder>,
) -> Result<World, FileError> {
    let (recording, shared) = (Recording::open(path)?, Arc::clone(&feed.shared));
    let (first, last) = (pace.from.max(recording.first_tick()), recording.last_tick());
    shared.tell(|mailbox| mailbox.timeline = Some(timeline(&recording)));
    let (world, playback) = (recording.seek(first)?, recording.playback(first)?);
    let mut player = Player { recording, world, playback, rest: Ticks(0), feed };
    let mut frame_clock = FrameClock::new(Pace { from: Tick(0), ..pace });
    let mut cue = Ok(PlaybackOrder::Look);
    loop {
        let (mut sought, mut should_look) = (None, true);
        // Scrubbing asks faster than seeking can answer, so only the latest place is sought.
        loop {
            match cue {
                Err(RecvTimeoutError::Disconnected) | Ok(PlaybackOrder::Order(Order::Stop)) => {
                    return Ok(player.world);
                }
                Err(RecvTimeoutError::Timeout) => {
                    should_look = !player.play(frame_clock.beat(player.world.tick()))?;
                    if should_look {
                        frame_clock.obey(&Order::Pause);
                    }
                    break;
                }
                Ok(PlaybackOrder::Order(order)) => {
                    if order == Order::Resume && sought.unwrap_or(player.world.tick()) == last {
                        sought = Some(Tick(0));
                    }
                    frame_clock.obey(&order);
                }
                Ok(PlaybackOrder::Seek(tick)) => sought = Some(tick),
                Ok(PlaybackOrder::Look) => {}
            }
            let Ok(next) = cues.try_recv() else { break };
            cue = Ok(next);
        }
        sought.map(|tick| player.seek(tick)).transpose()?;
        let status = frame_clock.status();
        player.feed.status(&status);
        if sought.is_some() || (should_look && status.is_paused) {
            player.show(&Events::default());
        }
        if pace.until.is_some_and(|until| player.world.tick() >= until.min(last)) {
            return Ok(player.world);
        }
        cue = frame_clock.wait(player.world.tick(), cues);
    }
}

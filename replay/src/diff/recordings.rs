//! Playing two recordings side by side until they part. Their frames may be of any lengths, and
//! they may start, end and resume at different ticks.

use std::collections::VecDeque;

use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Frame, Snapshot, World};

use super::Diff;
use crate::recording::{Chain, Check, Items, Span, end_of};
use crate::{Entry, EntryKind, FileError, Recording};

/// Commands longer ago than this are not "just before": five minutes.
const RECENT: Ticks = Ticks(30_000);

/// A frame whose commands have been applied.
struct Begun {
    frame: Frame,
    check: Check,
    end: Tick,
}

/// One recording, played as it happened.
struct Side<'a> {
    recording: &'a Recording,
    /// Which span it is in.
    place: usize,
    items: Items,
    world: World,
    chain: Chain,
    begun: Option<Begun>,
    last_commands: Option<Tick>,
    /// Where the span is marked as having gone astray, which stands in for an older recording's checks.
    outvoted_at: Option<Tick>,
    has_ended: bool,
    /// The recorded state is not the one that playing has just come to.
    has_strayed: bool,
    /// That recorded state, if it is what a drill makes of the world.
    drilled: Option<Snapshot>,
}

impl<'a> Side<'a> {
    fn at(recording: &'a Recording, place: usize) -> Result<Self, FileError> {
        let span = &recording.spans()[place];
        Ok(Self {
            recording,
            place,
            items: recording.items(span),
            world: recording.world(span)?,
            chain: Chain::starting_at(span.hash),
            begun: None,
            last_commands: None,
            outvoted_at: recording.outvoted_at(place),
            has_ended: false,
            has_strayed: false,
            drilled: None,
        })
    }

    fn next_span(&self) -> Option<&'a Span> {
        self.recording.spans().get(self.place + 1)
    }

    /// Applies every command of the present tick, and stops in a frame that has ticks to run.
    fn begin(&mut self) -> Result<(), FileError> {
        while self.begun.is_none() && !self.has_ended && !self.has_strayed {
            let now = self.world.tick();
            match (self.items.next_frame()?, self.next_span()) {
                (Some((frame, check)), _) => {
                    for (author, command) in &frame.commands {
                        let _refusal = self.world.apply(*author, command);
                        self.last_commands = Some(now);
                    }
                    self.begun = Some(Begun { end: end_of(&frame, now), frame, check });
                    self.run_to(now);
                }
                (None, None) => self.has_ended = true,
                (None, Some(next)) if next.is_resumed => {
                    *self = Self::at(self.recording, self.place + 1)?
                }
                (None, Some(next)) if self.recording.hash_at(next)? != self.world.hash() => {
                    self.has_strayed = true;
                }
                (None, Some(next)) => {
                    (self.items, self.chain) =
                        (self.recording.items(next), Chain::starting_at(next.hash));
                    self.place += 1;
                    self.outvoted_at = self.recording.outvoted_at(self.place);
                }
            }
        }
        Ok(())
    }

    /// Runs on within the frame, and checks it if that ends it.
    fn run_to(&mut self, tick: Tick) {
        self.world.step(&Frame { commands: Vec::new(), ticks: tick.since(self.world.tick()) });
        let Some(Begun { frame, check, .. }) = self.begun.take_if(|begun| begun.end == tick) else {
            return;
        };
        if !self.recording.has_checks() {
            self.has_strayed = self.outvoted_at == Some(tick);
            return;
        }
        let mut before = self.chain;
        self.has_strayed = self.chain.add(&frame, self.world.hash()) != check;
        if self.has_strayed {
            let mut world = self.world.clone();
            world.drill_desync();
            self.drilled = (before.add(&frame, world.hash()) == check).then(|| world.snapshot());
        }
    }

    /// The first real state that is known since it strayed, and a clean one of the same moment.
    fn evidence(&mut self) -> Result<Option<[Snapshot; 2]>, FileError> {
        if let Some(drilled) = &self.drilled {
            return Ok(Some([drilled.clone(), self.world.snapshot()]));
        }
        let Some(next) = self.next_span().filter(|next| self.has_strayed && !next.is_resumed)
        else {
            return Ok(None);
        };
        while let Some((frame, _)) = self.items.next_frame()? {
            self.world.step(&frame);
        }
        Ok(Some([self.recording.snapshot(next)?, self.world.snapshot()]))
    }

    fn commands_up_to(&self, tick: Tick) -> Result<Vec<Entry>, FileError> {
        let mut commands = VecDeque::new();
        self.recording.log_spans(self.place + 1, tick - RECENT..=tick, &mut |entry| {
            if entry.kind == EntryKind::Command {
                commands.push_back(entry);
                commands.drain(..commands.len().saturating_sub(Diff::COMMANDS));
            }
        })?;
        Ok(commands.into())
    }
}

/// The span of each to start from: past those that are the same in both, or that end before the
/// other recording starts.
fn starting_places(recordings: [&Recording; 2]) -> [usize; 2] {
    let [a, b] = recordings.map(Recording::spans);
    let is_same = |(a, b): &(&Span, &Span)| {
        (a.hash, a.frames, a.last_check) == (b.hash, b.frames, b.last_check)
    };
    let same = a.iter().zip(b).take_while(is_same).count();
    let start = a[0].start.max(b[0].start);
    [a, b].map(|spans| {
        let early = spans.iter().take_while(|span| span.end < start).count();
        same.min(a.len().min(b.len()) - 1).max(early.min(spans.len() - 1))
    })
}

/// Plays until the sides differ or one has ended. Returns the last tick at which they were the
/// same, and whether they differ now.
fn play(
    [a, b]: &mut [Side<'_>; 2],
    progress: &mut dyn FnMut(Tick),
) -> Result<(Option<Tick>, bool), (usize, FileError)> {
    let mut same_at = None;
    let mut differ = |a: &mut Side<'_>, b: &mut Side<'_>, is_comparable: bool| {
        let differs =
            a.has_strayed || b.has_strayed || is_comparable && a.world.hash() != b.world.hash();
        if is_comparable && !differs {
            same_at = Some(a.world.tick());
        }
        differs
    };
    let differs = loop {
        a.begin().map_err(|error| (0, error))?;
        b.begin().map_err(|error| (1, error))?;
        let ticks = [a.world.tick(), b.world.tick()];
        let now = ticks[0].min(ticks[1]);
        // A recording that has ended knows nothing of the commands that the other goes on with.
        let goes_further = |side: &Side<'_>| !side.has_ended && side.last_commands == Some(now);
        let is_level = !(a.has_ended && goes_further(b) || b.has_ended && goes_further(a));
        if differ(a, b, ticks[0] == ticks[1] && is_level) {
            break true;
        }
        // Those that are not ahead run, until a frame ends or they have caught up.
        let stop = |side: &Side<'_>| match side.world.tick() > now {
            true => Some(side.world.tick()),
            false => side.begun.as_ref().map(|begun| begun.end),
        };
        let Some(until) = stop(a).min(stop(b)) else { break false };
        for side in [&mut *a, &mut *b].into_iter().filter(|side| side.world.tick() == now) {
            side.run_to(until);
        }
        if differ(a, b, ticks[0] == ticks[1]) {
            break true;
        }
        progress(until);
    };
    Ok((same_at, differs))
}

impl Diff {
    /// Compares two recordings over the time that both hold, which gives nothing if there is none.
    /// An error comes with the place of the recording that it is about. `progress` is told how
    /// much is done, and of how much.
    pub fn of_recordings(
        recordings: [&Recording; 2],
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Option<Self>, (usize, FileError)> {
        fn both<T>([a, b]: [Result<T, FileError>; 2]) -> Result<[T; 2], (usize, FileError)> {
            Ok([a.map_err(|error| (0, error))?, b.map_err(|error| (1, error))?])
        }
        let places = starting_places(recordings);
        let mut sides = both([0, 1].map(|side| Side::at(recordings[side], places[side])))?;
        let first = sides[0].world.tick().min(sides[1].world.tick());
        let last = recordings[0].last_tick().min(recordings[1].last_tick());
        let gone = |tick: Tick| tick.min(last).since(first).0.max(0) as u64;
        let (same_at, differs) = play(&mut sides, &mut |tick| progress(gone(tick), gone(last)))?;
        if !differs {
            return Ok(same_at.map(|compared_at| Self { compared_at, ..Self::default() }));
        }
        let tick = sides.iter().find(|side| side.has_strayed).unwrap_or(&sides[0]).world.tick();
        let mut diff = Self {
            tick: Some(tick),
            compared_at: tick,
            commands: both(sides.each_ref().map(|side| side.commands_up_to(tick)))?,
            rerun_agrees: sides.each_ref().map(|side| Some(!side.has_strayed)),
            ..Self::default()
        };
        if sides.iter().all(|side| !side.has_strayed) {
            diff.compare([&sides[0].world.snapshot(), &sides[1].world.snapshot()]);
        } else {
            let is_drill = sides.iter().any(|side| side.drilled.is_some());
            diff.explain_straying(both(sides.each_mut().map(Side::evidence))?, is_drill);
        }
        Ok(Some(diff))
    }

    /// A recording keeps only a check of most states, so this makes do with what there is.
    fn explain_straying(&mut self, evidence: [Option<[Snapshot; 2]>; 2], is_drill: bool) {
        match &evidence {
            [Some([a, _]), Some([b, _])] if a.tick() == b.tick() => self.compare([a, b]),
            [Some([real, clean]), _] => self.compare([real, clean]),
            [_, Some([real, clean])] => self.compare([clean, real]),
            [None, None] => {}
        }
        let remark = if is_drill {
            "What was recorded for that frame is exactly what --drill-desync makes of it."
        } else if evidence.iter().any(Option::is_some) {
            "A recording keeps real states only in keyframes, so these fields set the next one against a clean re-run. A desync report has the very frame."
        } else {
            "No keyframe follows that frame, so the real state is lost. A desync report has it."
        };
        self.remarks.push(remark.to_owned());
    }
}

//! Comparing the two sides of a desync with each other, and with a clean re-run.

use sim_deterministic::{Engine, Kernel, Snapshot, World};

use super::Diff;
use crate::recording::LogBuilder;
use crate::{DesyncDump, Entry, Report};

impl DesyncDump {
    /// The last commands, and the state that the reference kernel comes to from the agreed one,
    /// if one was kept.
    fn rerun(&self) -> (Vec<Entry>, Option<Snapshot>) {
        let builder = LogBuilder(self.header.names.iter().cloned().collect());
        let earlier = self.header.earlier.iter();
        let mut commands: Vec<_> = earlier
            .map(|told| Entry {
                refused: told.refused.clone(),
                ..builder.issued(told.tick, told.author, told.what.clone())
            })
            .collect();
        let frames = &self.header.frames;
        let world = (!frames.is_empty()).then(|| World::restore(self.start.clone()).ok()).flatten();
        let state = world.map(|mut world| {
            world.set_engine(Engine { kernel: Kernel::Reference, ..Engine::default() });
            for frame in frames {
                builder.step(&mut world, frame, &mut |entry| commands.push(entry));
            }
            world.snapshot()
        });
        // Frames after the first bad one are here only if its own state was forgotten.
        commands.retain(|entry| entry.tick <= self.tick());
        commands.drain(..commands.len().saturating_sub(Diff::COMMANDS));
        (commands, state)
    }
}

impl Diff {
    /// Compares the outvoted peer's real state with the standing peer's, or failing that with a
    /// clean re-run. The outvoted peer is the first side.
    pub fn of_report(Report { diverged, reference }: &Report) -> Self {
        let mut diff = Self {
            tick: Some(diverged.tick()),
            compared_at: diverged.after.tick(),
            ..Self::default()
        };
        let (commands, clean) = diverged.rerun();
        diff.rerun_agrees[0] = clean.as_ref().map(|clean| *clean == diverged.after);
        diff.commands = [commands.clone(), commands];
        if let Some(reference) = reference {
            let (commands, clean) = reference.rerun();
            diff.rerun_agrees[1] = clean.map(|clean| clean == reference.after);
            diff.commands[1] = commands;
            if diverged.start.tick() == reference.start.tick() && diverged.start != reference.start
            {
                diff.remarks.push("The two had parted before this frame.".to_owned());
            }
        }
        // Each gave the state after that very frame, or both the same later one.
        let is_alike = |reference: &&DesyncDump| {
            let lengths = [diverged, *reference].map(|side| side.header.frames.len());
            lengths == [1, 1] || diverged.after.tick() == reference.after.tick()
        };
        match (reference.as_ref().filter(is_alike), &clean) {
            (Some(reference), _) => diff.compare([&diverged.after, &reference.after]),
            (None, Some(clean)) => {
                diff.compare([&diverged.after, clean]);
                diff.remarks.push("The report has no other peer's state at that tick, so b's values are those of a clean re-run.".to_owned());
            }
            (None, None) => diff.remarks.push(
                "The desync was learnt too late for the report to hold two states of one tick."
                    .to_owned(),
            ),
        }
        diff
    }
}

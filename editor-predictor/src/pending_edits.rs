//! The edits that have been sent, and whose frames have not come.

use sim_deterministic::Command;
use sim_deterministic::design::Object;

use crate::IndexedWorld;
use crate::changes::{Changes, parts};
use crate::design_view::DesignView;
use crate::sketch::Sketch;

#[derive(Default)]
pub(crate) struct PendingEdits {
    /// In the order sent.
    commands: Vec<Command>,
    /// What those of them do that still stand on something.
    pub(crate) changes: Changes,
    pub(crate) sketch: Sketch,
}

/// Whether all that a command changes or refers to is there.
fn has_footing(site: DesignView<'_>, command: &Command) -> bool {
    let ((build, replace, remove), mut own) = (parts(command), Changes::default());
    own.add(command);
    let mut changed = replace.iter().map(Object::id).chain(remove.iter().copied());
    let mut references = build.iter().chain(replace).flat_map(Object::references);
    changed.all(|id| site.object(id).is_some())
        && references.all(|id| site.under(&own).object(id).is_some())
}

impl PendingEdits {
    pub(crate) fn count(&self) -> usize {
        self.commands.len()
    }

    pub(crate) fn launch(&mut self, command: Command) {
        self.commands.push(command);
    }

    pub(crate) fn land(&mut self, command: &Command) {
        if let Some(place) = self.commands.iter().position(|it| it == command) {
            self.commands.remove(place);
        }
    }

    /// Lays the edits over the world again. One that rested on something which has gone, or was
    /// refused, is left out: the world is going to refuse it too.
    pub(crate) fn review(&mut self, survey: &IndexedWorld) {
        self.changes = Changes::default();
        for command in &self.commands {
            if has_footing(DesignView::new(survey, &self.changes), command) {
                self.changes.add(command);
            }
        }
        self.sketch = Sketch::of(DesignView::new(survey, &Changes::default()), &self.changes);
        // What is being removed is as good as gone.
        self.sketch.stretches.retain(|stretch| !stretch.is_removed);
        self.sketch.marks.retain(|mark| !matches!(mark.1, crate::Mark::Removed));
    }
}

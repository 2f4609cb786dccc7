//! Keeping the answer to a slow question up with the question.

use egui::Ui;

use crate::background_task::BackgroundTask;

pub(super) struct Study<Q, A> {
    asked: Option<Q>,
    task: BackgroundTask<A>,
    /// The last answer, with the question that it was to.
    pub(super) latest: Option<(Q, A)>,
}

impl<Q, A> Default for Study<Q, A> {
    fn default() -> Self {
        Self { asked: None, task: BackgroundTask::default(), latest: None }
    }
}

impl<Q: Clone + PartialEq, A: Send + 'static> Study<Q, A> {
    /// If the question is new, and the last is answered, sets what `prepare` gives to work.
    pub(super) fn ask<W>(&mut self, ui: &Ui, question: Q, prepare: impl FnOnce() -> W)
    where
        W: FnOnce() -> A + Send + 'static,
    {
        if let Some(answer) = self.task.answer(ui) {
            self.latest = self.asked.clone().map(|asked| (asked, answer));
        }
        if self.asked.as_ref() != Some(&question) && !self.task.is_out() {
            (self.asked, self.task) = (Some(question), BackgroundTask::start(prepare()));
            ui.request_repaint();
        }
    }

    pub(super) fn answer(&self) -> Option<&A> {
        self.latest.as_ref().map(|it| &it.1)
    }
}

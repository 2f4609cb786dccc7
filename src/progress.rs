//! Progress on standard error: a bar on a terminal, and a line every few seconds in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sim_deterministic::escape::printable;

use crate::report::say;

/// Work that ends sooner than this shows nothing.
const QUIET: Duration = Duration::from_millis(300);
const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct Progress {
    task: &'static str,
    bar: ProgressBar,
    next: Instant,
}

impl Progress {
    pub(crate) fn new(task: &'static str) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let next = Instant::now() + if bar.is_hidden() { LOG_INTERVAL } else { QUIET };
        Self { task, bar, next }
    }

    /// For work that others are waiting on, which shows at once.
    pub(crate) fn eager(task: &'static str) -> Self {
        Self { next: Instant::now(), ..Self::new(task) }
    }

    pub(crate) fn set(&mut self, done: u64, total: u64) {
        self.show(done, Some(total), String::new);
    }

    /// Shows progress with a detail, which is worked out only if it is to be shown.
    pub(crate) fn show(&mut self, done: u64, total: Option<u64>, detail: impl FnOnce() -> String) {
        let now = Instant::now();
        if now < self.next {
            return;
        }
        let percent =
            total.map(|total| format!("{}%", 100 * u128::from(done) / u128::from(total.max(1))));
        let text = format!("{} {} {}", self.task, percent.unwrap_or_default(), detail());
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if self.bar.is_hidden() {
            self.next = now + LOG_INTERVAL;
            return say(&text);
        }
        self.next = now + BAR_INTERVAL;
        self.bar.update(|state| {
            state.set_len(total.unwrap_or(u64::MAX));
            state.set_pos(done);
        });
        self.bar.set_message(printable(&text));
    }

    /// Says something without the bar getting in the way.
    pub(crate) fn say(&self, text: &str) {
        self.bar.suspend(|| say(text));
    }
}

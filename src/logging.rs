//! Where `tracing` events go: to the log in a game's folder always, and to standard error with `-v`.

use std::io::{self, Write};

use game_loop::{GameLog, NOTICE_TARGET};
use sim_deterministic::escape::printable_lines;
use tracing::Level;
use tracing_subscriber::fmt::writer::MakeWriterExt;

/// Makes each line safe to show, since it may hold a user's text.
struct Printable<W>(W);

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = printable_lines(&String::from_utf8_lossy(bytes));
        self.0.write_all(text.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// `verbosity` is how often `-v` was given.
pub(crate) fn start(verbosity: u8) {
    let level = match verbosity {
        0 | 1 => Level::INFO,
        2 => Level::DEBUG,
        3.. => Level::TRACE,
    };
    // The terminal has been shown notices and panics already.
    let terminal = (|| Printable(io::stderr()))
        .with_filter(move |event| verbosity > 0 && event.target() != NOTICE_TARGET);
    let writer = (|| Printable(GameLog)).and(terminal);
    let subscriber = tracing_subscriber::fmt().with_max_level(level).log_internal_errors(false);
    subscriber.with_writer(writer).init();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!(target: NOTICE_TARGET, "{panic}");
        print_panic(panic);
    }));
}

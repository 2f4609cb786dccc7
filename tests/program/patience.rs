//! Time limits. A test that waits for another process does so through one of these.

use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

/// Waits for something that should soon be so.
#[cfg(unix)]
pub(crate) fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = std::time::Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE, "never {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Does something that blocks on a child process. If that takes too long, it kills the child and
/// fails the test.
pub(crate) fn waiting_on<T>(child: u32, wait: impl FnOnce() -> T) -> T {
    waiting_for(PATIENCE, child, wait)
}

fn waiting_for<T>(limit: Duration, child: u32, wait: impl FnOnce() -> T) -> T {
    let (done, is_done) = mpsc::channel::<()>();
    let watchdog = std::thread::spawn(move || {
        let is_late = is_done.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
        if is_late {
            kill(child);
        }
        is_late
    });
    let result = wait();
    drop(done);
    let was_late = watchdog.join().unwrap();
    assert!(!was_late || std::thread::panicking(), "process {child} was killed after {limit:?}");
    result
}

#[cfg(unix)]
pub(crate) fn signal(child: u32, name: &str) -> bool {
    let kill = format!("kill -{name} {child}");
    Command::new("sh").args(["-c", &kill]).status().is_ok_and(|status| status.success())
}

fn kill(child: u32) {
    #[cfg(unix)]
    signal(child, "KILL");
    #[cfg(windows)]
    drop(Command::new("taskkill").args(["/F", "/PID", &child.to_string()]).status());
}

/// Runs a command to its end.
pub(crate) fn output(command: &mut Command) -> Output {
    let started =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = started.unwrap_or_else(|error| {
        panic!("cannot start {command:?}: {error}; scripts/test installs what the tests need")
    });
    waiting_on(child.id(), || child.wait_with_output()).unwrap()
}

#[cfg(unix)]
#[test]
#[should_panic(expected = "was killed after")]
fn a_process_that_hangs_fails_its_test() {
    let mut child = Command::new("sleep").arg("600").spawn().unwrap();
    waiting_for(Duration::from_millis(50), child.id(), || child.wait()).unwrap();
}

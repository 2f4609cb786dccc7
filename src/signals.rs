//! Ctrl-C and its kin, as a request to stop and write every output.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[cfg(unix)]
use signal_hook::{consts, flag};

#[cfg(unix)]
use crate::report::Exit;
use crate::report::Failure;

/// A flag that the first Ctrl-C or SIGTERM sets. A second ends the program at once.
/// A hangup is left alone, so that `nohup` still works.
#[cfg(unix)]
pub(crate) fn catch() -> Result<Arc<AtomicBool>, Failure> {
    let is_asked = Arc::<AtomicBool>::default();
    for signal in [consts::SIGINT, consts::SIGTERM] {
        flag::register_conditional_shutdown(signal, Exit::Interrupted as i32, is_asked.clone())
            .and_then(|_| flag::register(signal, is_asked.clone()))
            .map_err(Failure::input)?;
    }
    Ok(is_asked)
}

/// The same for the console's events. `signal-hook` crashes on them where the C runtime is Wine's.
#[cfg(windows)]
pub(crate) fn catch() -> Result<Arc<AtomicBool>, Failure> {
    crate::windows_console::catch_events().map_err(Failure::input)
}

/// Has the loss of the terminal set the flag too, as on Windows it always does.
#[cfg_attr(windows, expect(unused_variables))]
pub(crate) fn catch_hangup(is_asked: &Arc<AtomicBool>) -> Result<(), Failure> {
    #[cfg(unix)]
    flag::register(consts::SIGHUP, is_asked.clone()).map_err(Failure::input)?;
    Ok(())
}

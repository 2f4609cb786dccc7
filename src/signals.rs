//! Ctrl-C and its kin, as a request to stop and write every output.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::report::{Exit, Failure};

const STOPS: [c_int; 2] = [SIGINT, SIGTERM];

/// A flag that the first Ctrl-C or SIGTERM sets. A second ends the program at once.
/// A hangup is left alone, so that `nohup` still works.
pub(crate) fn catch() -> Result<Arc<AtomicBool>, Failure> {
    let is_asked = Arc::<AtomicBool>::default();
    for signal in STOPS {
        flag::register_conditional_shutdown(signal, Exit::Interrupted as c_int, is_asked.clone())
            .and_then(|_| flag::register(signal, is_asked.clone()))
            .map_err(Failure::input)?;
    }
    Ok(is_asked)
}

/// Has the loss of the terminal set the flag too.
pub(crate) fn catch_hangup(is_asked: &Arc<AtomicBool>) -> Result<(), Failure> {
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, is_asked.clone()).map_err(Failure::input)?;
    #[cfg(windows)]
    crate::windows_console::catch_closing(is_asked).map_err(Failure::input)?;
    Ok(())
}

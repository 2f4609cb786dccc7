//! The console that Windows gives a program: leaving it for a window, and hearing Ctrl-C.
//!
//! One program serves both the terminal and a double click, so it is built for the console. Windows
//! makes a console for it when it is started with none, and the window has no use for that.

#![expect(unsafe_code, reason = "the console has no safe interface")]

use std::io::{self, IsTerminal};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE,
    STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};
use windows_sys::core::BOOL;

use crate::report::Exit;

static HAS_LEFT: AtomicBool = AtomicBool::new(false);
static IS_ASKED_TO_STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Closes the console, if it was made for this program alone and all output goes to it.
#[cfg_attr(not(feature = "gui"), expect(dead_code))]
pub(crate) fn leave_if_own() {
    let mut processes = [0; 2];
    // SAFETY: the list has room for as many as are asked for.
    let is_own = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) } == 1;
    if !is_own || !io::stdout().is_terminal() || !io::stderr().is_terminal() {
        return;
    }
    // SAFETY: the standard library asks for these handles at each use, and takes null for none. If
    // they were kept, their numbers could pass to files, which would then be printed into.
    unsafe {
        for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
            SetStdHandle(stream, null_mut());
        }
        FreeConsole();
    }
    HAS_LEFT.store(true, Ordering::SeqCst);
}

/// Shows an error in a message box, if there is no console left to print it in.
pub(crate) fn show_if_left(error: &str) {
    if HAS_LEFT.load(Ordering::SeqCst) {
        let [text, title] =
            [error, "Interlock"].map(|it| it.encode_utf16().chain([0]).collect::<Vec<u16>>());
        // SAFETY: both texts end in a zero, and outlive the call.
        unsafe { MessageBoxW(null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR) };
    }
}

/// Windows calls this on a thread of its own.
extern "system" fn on_event(event: u32) -> BOOL {
    let was_asked = IS_ASKED_TO_STOP.swap(true, Ordering::SeqCst);
    match event {
        CTRL_C_EVENT | CTRL_BREAK_EVENT if was_asked => {
            std::process::exit(Exit::Interrupted as i32)
        }
        CTRL_C_EVENT | CTRL_BREAK_EVENT => true.into(),
        // The console is closing. The program is ended as soon as this returns, or else after 5 s.
        _ => loop {
            std::thread::park();
        },
    }
}

/// A flag that Ctrl-C, Ctrl-Break or the closing of the console sets. A second key quits at once.
pub(crate) fn catch_events() -> io::Result<Arc<AtomicBool>> {
    // SAFETY: the handler has the signature that Windows expects, and lasts as long as the program.
    match unsafe { SetConsoleCtrlHandler(Some(on_event), true.into()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(IS_ASKED_TO_STOP.clone()),
    }
}

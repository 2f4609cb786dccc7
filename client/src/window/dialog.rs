//! The system's own file dialog.

use sdl3::dialog::{self, DialogCallback, DialogError, DialogFileFilter};
use sdl3::video::Window;

use crate::panels::FileRequest;
use crate::waker::Waker;

/// Shows it and returns. The answer is sent from whichever thread the system likes.
pub(super) fn show(
    FileRequest { kind, start, answer }: FileRequest,
    window: &Window,
    waker: &Waker,
) {
    let pattern = kind.extensions.join(";");
    let filters = [
        DialogFileFilter { name: kind.name, pattern: &pattern },
        DialogFileFilter { name: "All files", pattern: "*" },
    ];
    let wake = waker.callback();
    let callback: DialogCallback = Box::new(move |chosen, _| {
        let _ = answer.send(match chosen {
            // Zenity gives an empty name when it is cancelled.
            Ok(paths) => Ok(paths.into_iter().find(|path| !path.as_os_str().is_empty())),
            Err(DialogError::Canceled) => Ok(None),
            Err(error) => Err(error.to_string()),
        });
        wake();
    });
    // SDL takes only C's strings, in Unicode.
    let start = start.to_str().filter(|start| !start.contains('\0'));
    let shown = match kind.is_for_saving {
        true => dialog::show_save_file_dialog(&filters, start, window, callback),
        false => dialog::show_open_file_dialog(&filters, start, false, window, callback),
    };
    shown.expect("the filters have no NUL in them");
}

//! A line that is built from nothing with the pointer and keys, as in `docs/players/first-line.md`.

use super::desktop::Desktop;

/// A view of plain ground in which a pixel is 6.4 m.
pub(super) const VIEW: &str = "--center 48,11 --zoom 13";
/// How far down the window the line runs.
pub(super) const MAIN: usize = 400;

/// Takes a tool by its key, clicks on the line with it and puts it down.
pub(super) fn build(desktop: &Desktop, key: &str, clicks: &[usize]) {
    desktop.act(&format!("key {key}"));
    clicks.iter().for_each(|&x| desktop.click(x, MAIN));
    desktop.act("key q");
}

/// Clicks on the line until that selects what is named, which may be under a train or not built yet.
pub(super) fn select(desktop: &Desktop, x: usize, name: &str) {
    desktop.until(name, || {
        desktop.click(x, MAIN);
        desktop.soon(|| desktop.title().starts_with(&format!("{name} - ")))
    });
}

/// Double track with its signals, three stations and a depot, and the timetable that is offered.
pub(super) fn open_a_line(desktop: &Desktop) {
    desktop.act("key b");
    build(desktop, "t", &[350, 600]);
    build(desktop, "u", &[350, 600]);
    build(desktop, "s", &[480]);
    build(desktop, "d", &[400]);
    // Edits arrive in order, and the depot's sign is all that is pale above the track there.
    desktop.until("a depot", || (394..407).any(|x| desktop.screen().at(x, MAIN - 5)[0] > 150));

    desktop.act("key F2");
    desktop.press(50, 60);
    desktop.await_title("New line - ");
    [316, 480, 634].into_iter().for_each(|x| desktop.click(x, MAIN));
    // Add the way back.
    desktop.press(880, 603);
    desktop.act("key ctrl+Return");
    desktop.await_title("Timetable - ");
    desktop.act("key ctrl+Return");
    desktop.await_title("Line 1 - ");
}

//! The recordings of release 1, played back in the window.

use super::desktop::{Desktop, assert_silent};
use crate::corpus::RELEASE_1;

#[test]
fn a_recording_of_release_1_plays_to_its_end() {
    let desktop = Desktop::new();
    RELEASE_1.furnish(&desktop.sandbox);
    // One has every command and every kind of keyframe, and the other a resumption.
    for file in ["edits.ilr", "game-outvoted.ilr"] {
        let (steps, info) = (RELEASE_1.steps_of(file), format!("replay info {file}"));
        let info = &steps.iter().find(|step| step["command"] == info).unwrap()["gives"];
        let [first, last] = ["first_tick", "tick"].map(|key| info[key].as_i64().unwrap());
        let time = |ticks: i64| format!("{}.{:02}s", ticks / 100, ticks % 100);

        let length = time(last - first);
        let played = desktop.sandbox.ok(&format!("play {file} --speed max --for {length}"));
        assert_silent(&desktop.sandbox);
        let sought = desktop.sandbox.ok(&format!("replay seek {file} --at {}", time(last)));
        assert_eq!((&played["tick"], &played["hash"]), (&info["tick"], &sought["hash"]), "{file}");
    }
}

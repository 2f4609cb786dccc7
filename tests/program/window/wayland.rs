//! The window under a Wayland compositor that has stopped showing it.

use std::process::{Child, Command, Stdio};

use crate::patience::{signal, until, waiting_on};
use crate::sandbox::Sandbox;

/// Weston with no screen. After a second with no input it goes to sleep, and from then on tells no
/// window that its picture was shown, as for one that is minimised or on another workspace.
struct Compositor(Child);

impl Compositor {
    fn around(sandbox: &mut Sandbox) -> Self {
        let folder = sandbox.path("").display().to_string();
        sandbox.variables = vec![
            ("SDL_VIDEO_DRIVER", "wayland".to_owned()),
            ("WAYLAND_DISPLAY", "screen".to_owned()),
            ("XDG_RUNTIME_DIR", folder.clone()),
        ];
        let weston = Command::new("weston")
            .args(
                "--backend=headless-backend.so --no-config --socket=screen --idle-time=1"
                    .split(' '),
            )
            .env("XDG_RUNTIME_DIR", folder)
            .stderr(Stdio::null())
            .spawn();
        let compositor = Self(weston.expect("this test needs what scripts/test installs"));
        until("had a compositor", || sandbox.path("screen").exists());
        compositor
    }
}

impl Drop for Compositor {
    fn drop(&mut self) {
        signal(self.0.id(), "TERM");
        let _ = waiting_on(self.0.id(), || self.0.wait());
    }
}

#[test]
fn a_hidden_window_plays_on_with_others_and_closes_when_it_is_told_to() {
    let mut sandbox = Sandbox::new();
    let _compositor = Compositor::around(&mut sandbox);
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    let mut host = sandbox.start("host rings.ilk --listen 127.0.0.1:0 --wait-for 2");
    let address = host.hear("listening on ");
    let mut joiner = sandbox.start(&format!("join {address} --headless --console"));
    host.hear("playing: ");
    std::thread::sleep(std::time::Duration::from_secs(6));
    joiner.tell("say are you there?");
    host.hear("are you there?");

    host.signal("TERM");
    let left = host.ok();
    assert!(left["window"]["frames"].as_u64() > Some(0) && left["tick"].as_i64() > Some(0));
    joiner.tell("stop");
    assert_eq!(joiner.ok()["desyncs"], serde_json::json!([]));
}

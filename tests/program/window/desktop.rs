//! A display of a test's own, with a pointer, a keyboard and a camera.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Cursor};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::patience::{PATIENCE, output, signal, waiting_on};
use crate::sandbox::Sandbox;

const TOOLS: &str = "the window's tests need what scripts/test installs";
const BUTTON: [u8; 3] = [0x1f, 0x29, 0x38];
const SETTINGS: &str = "\
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = validation.log
khronos_validation.report_flags = error,warn,perf
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
";

#[derive(PartialEq)]
pub(super) struct Picture {
    pub(super) width: usize,
    pub(super) pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub(super) fn of_png(bytes: Vec<u8>) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub(super) fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    pub(super) fn count(&self, colour: [u8; 3]) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count()
    }
}

/// A sandbox whose programs run under the validation layers.
pub(super) fn validated() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.write("vk_layer_settings.txt", SETTINGS);
    sandbox.variables.push(("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation".to_owned()));
    sandbox
}

/// The layers ran since this was last asked, as only they make the log, and said nothing.
pub(super) fn assert_silent(sandbox: &Sandbox) {
    let log = sandbox.path("validation.log");
    assert_eq!(std::fs::read_to_string(&log).expect(TOOLS), "");
    std::fs::remove_file(log).unwrap();
}

pub(super) struct Desktop {
    pub(super) sandbox: Sandbox,
    /// How many clicks there have been.
    pub(super) clicks: Cell<usize>,
    server: Child,
    display: String,
}

impl Desktop {
    pub(super) fn new() -> Self {
        let mut sandbox = validated();
        let mut server = Command::new("Xvfb")
            .args(
                "-displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 1000x640x24 -fbdir"
                    .split(' '),
            )
            .arg(sandbox.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect(TOOLS);
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let number = waiting_on(server.id(), || lines.next()).expect("Xvfb starts");
        let display = format!(":{}", number.unwrap());
        sandbox.variables.push(("DISPLAY", display.clone()));
        Self { sandbox, clicks: Cell::new(0), server, display }
    }

    fn xdotool(&self, words: &str) -> std::process::Output {
        let mut command = Command::new("xdotool");
        command.args(words.split(' ')).env("DISPLAY", &self.display).env("LC_ALL", "C.UTF-8");
        output(&mut command)
    }

    /// Runs a chain of `xdotool` commands, in which `%1` is the window.
    pub(super) fn act(&self, words: &str) {
        let output = self.xdotool(&format!("search --onlyvisible --name Interlock {words}"));
        assert!(output.status.success(), "{words}: {output:?}");
    }

    pub(super) fn click(&self, x: usize, y: usize) {
        self.act(&format!("mousemove --window %1 {x} {y} click 1"));
        self.clicks.set(self.clicks.get() + 1);
    }

    /// Waits for a button to be drawn at a place where it has no letters, and clicks it.
    pub(super) fn press(&self, x: usize, y: usize) {
        self.act("mousemove --window %1 5 630");
        self.until(&format!("a button at {x}, {y}"), || self.screen().at(x, y) == BUTTON);
        self.click(x, y);
    }

    pub(super) fn drag(&self, [x, y]: [usize; 2], [to_x, to_y]: [usize; 2]) {
        self.act(&format!("mousemove --window %1 {x} {y} mousedown 1 mousemove --window %1 {to_x} {to_y} mouseup 1"));
    }

    pub(super) fn title(&self) -> String {
        let output = self.xdotool("search --onlyvisible --name Interlock getwindowname");
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub(super) fn until(&self, what: &str, is_so: impl Fn() -> bool) {
        let began = Instant::now();
        while !is_so() {
            assert!(
                began.elapsed() < PATIENCE,
                "never {what}, and the title is {:?}",
                self.title()
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Whether something is so within two seconds.
    pub(super) fn soon(&self, is_so: impl Fn() -> bool) -> bool {
        (0..20).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            is_so()
        })
    }

    pub(super) fn await_title(&self, words: &str) {
        self.until(words, || self.title().contains(words));
    }

    /// The screen, which Xvfb keeps as an XWD file.
    pub(super) fn screen(&self) -> Picture {
        let file = self.sandbox.read("Xvfb_screen0");
        let field = |place: usize| u32::from_be_bytes(file.as_chunks().0[place]) as usize;
        let (header, width, colours) = (field(0), field(4), field(19));
        let pixels =
            file[header + 12 * colours..].as_chunks().0.iter().map(|&[b, g, r, _]| [r, g, b]);
        Picture { width, pixels: pixels.collect() }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Asked politely, it removes its socket.
        signal(self.server.id(), "TERM");
        let _ = waiting_on(self.server.id(), || self.server.wait());
    }
}

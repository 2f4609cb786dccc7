//! The window and its loop, which draws only when there is something new.
//!
//! This module owns SDL. `input` translates its events, `app` makes a frame from them, and
//! `display` shows it. `pointer_state` moves the camera and selects, and `saving` knows what is
//! unsaved.

mod app;
mod display;
mod input;
mod pointer_state;
mod saving;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use egui::{Pos2, RawInput, Rect, vec2};
use sdl3::event::{Event, EventType, WindowEvent};
use sdl3::keyboard::Keycode;
use sdl3::video::FullscreenType;

use self::app::App;
use self::display::Display;
use self::input::Input;
pub use self::saving::Writer;
use crate::panels::PanelRequest;
use crate::{Error, GameSearch, Ground, Start, Viewer, Viewpoint};

const SIZE: [f32; 2] = [1280.0, 800.0];
const SMALLEST: [u32; 2] = [840, 500];
/// The least time between frames, for where the display does not set the pace. A processor that
/// has to do the rasterising is left time for the simulation.
const INTERVAL: Duration = Duration::from_millis(4);
const SOFTWARE_INTERVAL: Duration = Duration::from_millis(33);
/// SDL learns of a signal to quit only when it is next asked for events.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
const FRAMES_TIMED: usize = 4096;

/// What the window needs of the program around it.
pub trait Launcher {
    /// Starts what the player has asked for, or says why not. It must not take long.
    fn start(&mut self, start: Start) -> Result<Viewer, String>;

    /// The play that was cut short and can be continued.
    fn unfinished(&self) -> Vec<game_loop::Unfinished> {
        Vec::new()
    }

    /// Begins a search for games on the local network, or says why not.
    fn search_for_games(&self) -> Result<GameSearch, String>;

    /// The archives that a world was built on, if that can be told from the world alone.
    fn layers_under(&self, _world: &sim_deterministic::World) -> basemap::Layers {
        basemap::Layers::default()
    }

    /// What saves a world. It is called on another thread.
    fn writer(&self) -> Writer;

    /// Something is wrong with the map or its style.
    fn warn(&mut self, text: &str);
}

/// What a window shows first.
pub struct Opening {
    /// The window closes when this ends, unless the player has started another.
    pub session: Viewer,
    /// The map.
    pub ground: Ground,
    /// Where to look.
    pub aim: Viewpoint,
    /// Whether the start screen lies over it.
    pub shows_start_screen: bool,
}

/// How a window was left.
pub struct Closing {
    /// The latitude and longitude of its middle.
    pub center: (f64, f64),
    /// Its zoom.
    pub zoom: f64,
    /// Its width and height in the display's pixels.
    pub size: [u32; 2],
    /// The name of what was selected.
    pub selected: Option<String>,
    /// How many frames it drew.
    pub frames: u64,
    /// The drawing thread's CPU time for each of the latest, from the shortest. It runs from
    /// taking in the news to the last draw call.
    pub frame_times: Vec<Duration>,
}

/// A window on the display, with nothing in it yet.
pub struct Window {
    display: Display,
    window: sdl3::video::Window,
    events: sdl3::EventSubsystem,
    pump: sdl3::EventPump,
}

fn no_display(cause: impl ToString) -> Error {
    Error::NoDisplay(cause.to_string())
}

fn dropped(path: PathBuf) -> PanelRequest {
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pmtiles")) {
        true => PanelRequest::Map(path),
        false => PanelRequest::Start(Start::Open(path)),
    }
}

impl Window {
    /// Opens it. This must be the program's main thread.
    pub fn open() -> Result<Self, Error> {
        sdl3::hint::set("SDL_APP_NAME", "Interlock");
        sdl3::hint::set("SDL_QUIT_ON_LAST_WINDOW_CLOSE", "0");
        sdl3::hint::set("SDL_VIDEO_ALLOW_SCREENSAVER", "1");
        sdl3::hint::set("SDL_ENABLE_SCREEN_KEYBOARD", "0");
        sdl3::hint::set("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1");
        // Wayland's library prints an error if it is tried where no session has ever been.
        let is_unset = |name| std::env::var_os(name).is_none();
        if cfg!(all(unix, not(target_vendor = "apple")))
            && ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"].into_iter().all(is_unset)
        {
            sdl3::hint::set("SDL_VIDEO_DRIVER", "x11");
        }
        let sdl = sdl3::init().map_err(no_display)?;
        let video = sdl
            .video()
            .ok()
            .filter(|it| !["offscreen", "dummy"].contains(&it.current_video_driver()));
        let video = video.ok_or_else(|| no_display("neither X11 nor Wayland answers"))?;
        let display = video.get_primary_display().map_err(no_display)?;
        let (scale, room) = (
            display.get_content_scale().unwrap_or(1.0),
            display.get_usable_bounds().map_err(no_display)?,
        );
        let [width, height] = SIZE.map(|side| (side * scale) as u32);
        let mut builder =
            video.window("Interlock", width.min(room.width()), height.min(room.height()));
        let mut window =
            builder.vulkan().resizable().high_pixel_density().build().map_err(Error::no_vulkan)?;
        let [width, height] = SMALLEST.map(|side| (side as f32 * scale) as u32);
        let _ = window.set_minimum_size(width.min(room.width()), height.min(room.height()));
        let (events, pump) =
            (sdl.event().map_err(no_display)?, sdl.event_pump().map_err(no_display)?);
        Ok(Self { display: Display::new(&window)?, window, events, pump })
    }

    /// Device pixels for a logical one, and logical pixels for one of the window's coordinates.
    fn scales(&self, app: &App<'_>) -> (f32, f32) {
        let density = self.window.display_scale().max(0.25);
        (density, self.window.pixel_density() / density / app.scene_builder.context.zoom_factor())
    }

    /// Handles events until a frame is wanted and `earliest` has come. `due` is when one is
    /// wanted if nothing happens.
    fn wait(
        &mut self,
        app: &mut App<'_>,
        input: &mut Input,
        earliest: Instant,
        mut due: Option<Instant>,
    ) {
        while !app.should_close {
            let rest = due.map(|due| due.max(earliest).saturating_duration_since(Instant::now()));
            // SDL counts whole milliseconds, and would spin through the last.
            let sleep = rest.map_or(LONGEST_SLEEP, |rest| rest.min(LONGEST_SLEEP));
            let Some(event) =
                self.pump.wait_event_timeout_ms(sleep.as_micros().div_ceil(1000) as u32)
            else {
                if rest.is_some_and(|rest| rest <= sleep) {
                    return;
                }
                continue;
            };
            due = Some(earliest);
            match event {
                Event::Window { win_event: WindowEvent::CloseRequested, .. } => {
                    app.grant(PanelRequest::Quit)
                }
                // This is the Quit menu on macOS. Elsewhere it is a signal, with nobody to ask.
                Event::Quit { .. } if cfg!(target_os = "macos") => app.grant(PanelRequest::Quit),
                Event::Quit { .. } => app.should_close = true,
                Event::DropFile { filename, .. } => app.grant(dropped(filename.into())),
                Event::KeyDown { keycode: Some(Keycode::F11), repeat: false, .. } => {
                    let _ = self
                        .window
                        .set_fullscreen(self.window.fullscreen_state() == FullscreenType::Off);
                }
                event => input.add(&event, &self.window, self.scales(app).1),
            }
        }
    }

    /// Shows sessions until the player or the first session closes the window.
    pub fn run(mut self, opening: Opening, launcher: &mut dyn Launcher) -> Result<Closing, Error> {
        // However often other threads wake it, one event at most is waiting.
        let (is_woken, sender) = (Arc::new(AtomicBool::new(false)), self.events.event_sender());
        let flag = Arc::clone(&is_woken);
        opening.ground.waker.connect(move || {
            if !flag.swap(true, Ordering::SeqCst) {
                let (type_, none) = (EventType::User.into(), std::ptr::null_mut());
                let _ = sender.push_event(Event::User {
                    timestamp: 0,
                    window_id: 0,
                    type_,
                    code: 0,
                    data1: none,
                    data2: none,
                });
            }
        });
        let (mut app, mut input) = (App::new(opening, launcher), Input::default());
        let interval = if self.display.is_software { SOFTWARE_INTERVAL } else { INTERVAL };
        let (opened, mut frames, mut times) = (Instant::now(), 0, VecDeque::new());
        let (mut last, mut due, mut size) = (opened, Some(opened), [0; 2]);
        loop {
            let was_idle = due.is_none_or(|due| due > last + interval);
            self.wait(&mut app, &mut input, last + interval, due);
            let (began, working) = (Instant::now(), ThreadTime::now());
            let seconds = if was_idle { interval } else { began - last }.as_secs_f32();
            is_woken.store(false, Ordering::SeqCst);
            app.listen();
            if app.should_close {
                break;
            }
            (last, due, size) = (began, None, self.window.size_in_pixels().into());
            if self.window.is_minimized() {
                continue;
            }

            let ((density, scale), context) =
                (self.scales(&app), app.scene_builder.context.clone());
            let points = vec2(size[0] as f32, size[1] as f32) / density / context.zoom_factor();
            let mut raw = RawInput {
                screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points)),
                max_texture_side: Some(self.display.longest_side.min(4096)),
                time: Some((began - opened).as_secs_f64()),
                events: input.take(),
                ..RawInput::default()
            };
            raw.viewports.entry(raw.viewport_id).or_default().native_pixels_per_point =
                Some(density);
            let mut draft = None;
            let mut output = context.run_ui(raw, |ui| draft = Some(app.frame(ui, seconds)));
            let (picture, has_new_fonts) =
                app.scene_builder.finish(draft.expect("a pass was run"), &mut output);
            let composing = working.elapsed();

            input.obey(&output.platform_output, &self.window, scale);
            let recording = self.display.show(picture, (&self.window, size), &context)?;
            if let Some(recording) = recording {
                frames += 1;
                times.push_front(composing + recording);
                times.truncate(FRAMES_TIMED);
            }
            if self.window.title() != app.title() {
                let _ = self.window.set_title(&app.title());
            }
            let delay =
                output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
            let is_behind = recording.is_none() || has_new_fonts || input.has_more();
            due = if is_behind {
                Some(began)
            } else {
                delay.and_then(|delay| began.checked_add(delay))
            };
        }
        self.window.hide();
        if app.has_crashed {
            return Err(Error::Crashed);
        }
        let mut frame_times = Vec::from(times);
        frame_times.sort_unstable();
        let view = app.camera.view;
        Ok(Closing {
            center: view.center.degrees(),
            zoom: view.zoom,
            size,
            selected: app.selected(),
            frames,
            frame_times,
        })
    }
}

//! The window and its loop, which draws only when there is something new.
//!
//! This module owns SDL. `input` and `keyboard` translate its events, `app` makes a frame from them,
//! and `display` shows it. `dialog` is the system's, for files. Within a frame, `preferences` applies
//! the settings, `pointer_state` moves the camera and selects, and `requests` does what the panels ask.
//! `saving` knows what is unsaved, and `sessions` goes from one world to the next, which the
//! program's `launcher` starts.

mod app;
mod dialog;
mod display;
mod input;
mod keyboard;
mod launcher;
mod pointer_state;
mod preferences;
mod requests;
mod saving;
mod sessions;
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
use sdl3::video::{FullscreenType, WindowFlags};

use self::app::{App, WindowRequest};
use self::display::Display;
use self::input::Input;
pub use self::launcher::{Bookmark, Keeper, Launched, Launcher, Past};
use crate::panels::PanelRequest;
use crate::{Error, Ground, SettingsFile, Start};

const SIZE: [f32; 2] = [1280.0, 800.0];
const SMALLEST: [u32; 2] = [840, 500];
/// SDL learns of a signal to quit only when it is next asked for events.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
const FRAMES_TIMED: usize = 4096;

/// What a window shows first.
pub struct Opening {
    /// The window closes when this ends, unless the player has started another.
    pub launched: Launched,
    /// The map.
    pub ground: Ground,
    /// Whether the start screen lies over it, as the welcome.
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
    settings: Option<SettingsFile>,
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
    pub fn open(settings: SettingsFile) -> Result<Self, Error> {
        sdl3::hint::set("SDL_APP_NAME", "Interlock");
        sdl3::hint::set("SDL_QUIT_ON_LAST_WINDOW_CLOSE", "0");
        sdl3::hint::set("SDL_VIDEO_ALLOW_SCREENSAVER", "1");
        sdl3::hint::set("SDL_ENABLE_SCREEN_KEYBOARD", "0");
        sdl3::hint::set("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1");
        sdl3::hint::set("SDL_IME_IMPLEMENTED_UI", "composition");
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
        let display = Display::new(&window, &settings.settings.graphics_card)?;
        Ok(Self { display, window, events, pump, settings: Some(settings) })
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
                // The player may be back from editing the file.
                Event::Window { win_event: WindowEvent::FocusGained, .. } => {
                    app.preferences.file.reload()
                }
                event => input.add(&event, &self.window, self.scales(app).1),
            }
        }
    }

    /// Does what the last frame, or an event since, has asked of the system.
    fn serve(&mut self, app: &mut App<'_>) {
        for request in std::mem::take(&mut app.requests) {
            match request {
                WindowRequest::ToggleFullScreen => {
                    let is_off = self.window.fullscreen_state() == FullscreenType::Off;
                    let _ = self.window.set_fullscreen(is_off);
                }
                WindowRequest::FileDialog(request) => {
                    dialog::show(request, &self.window, &app.scene_builder.ground.waker)
                }
                WindowRequest::Attention if self.is_hidden() => {
                    self.window.restore();
                    self.window.raise();
                }
                WindowRequest::Attention => {}
            }
        }
        self.display.choose(&app.preferences.file.settings.graphics_card);
        if let Some((cards, warning)) = self.display.news() {
            app.panels.start.settings.cards = cards;
            warning.iter().for_each(|warning| app.warn(warning));
        }
    }

    fn is_hidden(&self) -> bool {
        let flags = WindowFlags::from_bits_truncate(self.window.window_flags().0);
        flags.intersects(WindowFlags::MINIMIZED | WindowFlags::OCCLUDED)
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
        let settings = self.settings.take().expect("a window runs once");
        let (mut app, mut input) = (App::new(opening, launcher, settings), Input::default());
        let (opened, mut frames, mut times) = (Instant::now(), 0, VecDeque::new());
        let (mut last, mut due, mut size) = (opened, Some(opened), [0; 2]);
        loop {
            let interval = self.display.interval(&self.window);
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
            self.serve(&mut app);
            if self.is_hidden() && !app.is_holding() {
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
            app.translate(&mut raw.events);
            let mut draft = None;
            let mut output = context.run_ui(raw, |ui| draft = Some(app.frame(ui, seconds)));
            let (picture, has_new_fonts) =
                app.scene_builder.finish(draft.expect("a pass was run"), &mut output);
            let composing = working.elapsed();

            input.obey((&output.platform_output, app.panels.is_typing), &self.window, scale);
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
            let has_work = input.has_more() || !app.requests.is_empty() || self.display.has_news();
            let is_behind = recording.is_none() || has_new_fonts || has_work;
            due = if is_behind {
                Some(began)
            } else {
                delay.and_then(|delay| began.checked_add(delay))
            };
        }
        app.mark();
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

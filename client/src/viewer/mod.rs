//! A world that runs on a thread of its own. The window gets copies from it, and sends it orders.
//!
//! On that thread a `feed` watches the session or the `playback`, and leaves a `snapshot` in the
//! `mailbox`. `trains`, `finance`, `readings` and `reason` copy the parts of one, and `railway_builder` keeps
//! the drawn design up with edits. `command_results` go back to the editor.

mod command_results;
mod feed;
mod finance;
mod mailbox;
mod playback;
mod railway_builder;
mod readings;
mod reason;
mod snapshot;
#[cfg(test)]
mod tests;
mod trains;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::JoinHandle;

use basemap::Layers;
use game_loop::{DroppedEdit, Order, Pace, Status, Watcher};
use sim_deterministic::units::Tick;
use sim_deterministic::{Events, Frozen, World};

use self::command_results::CommandResults;
pub use self::feed::Feed;
use self::mailbox::Shared;
pub(crate) use self::mailbox::{Imported, Message, Task};
pub(crate) use self::playback::{PlaybackOrder, Timeline};
pub(crate) use self::readings::{Books, Patronage};
pub(crate) use self::snapshot::{Interest, PastCall, TrainSummary, ViewSnapshot, VisibleTrain};
use crate::railway::Railway;
use crate::waker::Waker;

const MOST_MESSAGES: usize = 500;
/// How a session ends if its thread panics.
pub(crate) const CRASHED: &str =
    "the simulation crashed; its world can be continued from just before";

/// A world that is put together by the first thread to read it.
type LazyWorld = LazyLock<World, Box<dyn FnOnce() -> World + Send>>;

enum Line {
    Game(Sender<Order>),
    Alone(Sender<Option<Order>>),
    Playback(Sender<PlaybackOrder>),
}

/// A world that runs on a thread of its own. Dropping it leaves the game, and waits for the
/// thread to write what it has to.
pub struct Viewer {
    pub(crate) title: String,
    /// The save that it came from, which can be written over without asking.
    pub(crate) file: Option<PathBuf>,
    /// Whether its world began with edits that are in no file of the user's.
    pub(crate) began_unsaved: bool,
    /// Whether the player has chosen to leave it. If not, it can be continued later.
    pub(crate) is_dismissed: bool,
    /// The archives that go with its world, until the window has taken them up.
    pub(crate) layers: Option<Layers>,
    pub(crate) snapshot: Option<Arc<ViewSnapshot>>,
    pub(crate) status: Option<Status>,
    pub(crate) imported: Option<Imported>,
    pub(crate) messages: VecDeque<Message>,
    pub(crate) command_results: CommandResults,
    pub(crate) task: Option<Task>,
    /// When the players' worlds last disagreed.
    pub(crate) desync: Option<Tick>,
    /// This player's edits that splits of the game have cost.
    pub(crate) dropped_edits: Vec<DroppedEdit>,
    pub(crate) timeline: Option<Timeline>,
    pub(crate) copy: Option<Box<World>>,
    /// How its thread ended, once it has.
    pub(crate) ending: Option<Result<(), String>>,
    recent_world: OnceLock<Arc<LazyWorld>>,
    shared: Arc<Shared>,
    line: Line,
    thread: Option<JoinHandle<()>>,
}

impl Viewer {
    fn start<T: Send + 'static>(
        title: &str,
        line: fn(Sender<T>) -> Line,
        work: impl FnOnce(Feed, Receiver<T>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        let (shared, (sender, orders)) = (Arc::<Shared>::default(), mpsc::channel());
        let theirs = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
            let work =
                std::panic::AssertUnwindSafe(|| work(Feed::new(Arc::clone(&theirs)), orders));
            let ending = std::panic::catch_unwind(work);
            let ending = ending.unwrap_or_else(|_| Err(CRASHED.to_owned()));
            theirs.tell(|mailbox| {
                (mailbox.snapshot_requests, mailbox.has_ended) = (Vec::new(), true)
            });
            theirs.tell(|mailbox| {
                (mailbox.ending, mailbox.status, mailbox.task) = (Some(ending), None, None)
            });
        });
        Self {
            title: title.to_owned(),
            file: None,
            began_unsaved: false,
            is_dismissed: false,
            layers: Some(Layers::default()),
            snapshot: None,
            status: None,
            imported: None,
            messages: VecDeque::new(),
            command_results: CommandResults::default(),
            task: None,
            desync: None,
            dropped_edits: Vec::new(),
            timeline: None,
            copy: None,
            ending: None,
            recent_world: OnceLock::new(),
            shared,
            line: line(sender),
            thread: Some(thread),
        }
    }

    /// Runs `play`, which is to host or join a game. Its error is shown to the player.
    pub fn game(
        title: &str,
        play: impl FnOnce(Feed, Receiver<Order>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        Self::start(title, Line::Game, play)
    }

    /// Runs `play`, which is to call [`game_loop::session::Session::play`]. Its error is shown to
    /// the player.
    pub fn alone(
        title: &str,
        play: impl FnOnce(Feed, Receiver<Option<Order>>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        Self::start(title, Line::Alone, play)
    }

    /// Names the archives that go with its world. They need not exist until it has one to show.
    #[must_use]
    pub fn on(mut self, layers: Layers) -> Self {
        self.layers = Some(layers);
        self
    }

    /// Plays a recording back, with a timeline. `ended` is given the world as it was left.
    pub fn playback(
        title: &str,
        (path, pace): (PathBuf, Pace),
        ended: impl FnOnce(Result<World, replay::FileError>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        Self::start(title, Line::Playback, move |feed, cues| {
            ended(playback::run(&path, pace, feed, &cues))
        })
    }

    /// Says which file its world is from. If that is a save, saving writes over it.
    #[must_use]
    pub fn opened_from(mut self, path: Option<PathBuf>) -> Self {
        self.file =
            path.filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("ilk")));
        self
    }

    /// Says whether its world begins with edits that are in no file of the user's.
    #[must_use]
    pub fn unsaved(mut self, is_unsaved: bool) -> Self {
        self.began_unsaved = is_unsaved;
        self
    }

    pub(crate) fn connect(&self, waker: &Waker) {
        self.shared.waker.connect(waker.callback());
    }

    /// Takes in what the simulation's thread has sent.
    pub(crate) fn listen(&mut self) {
        let mut mailbox = self.shared.mailbox();
        let railway = |it: &Option<Arc<ViewSnapshot>>| Some(Arc::as_ptr(&it.as_ref()?.railway));
        if railway(&self.snapshot) != railway(&mailbox.snapshot) {
            self.recent_world.take();
        }
        (self.snapshot, self.status, self.task) =
            (mailbox.snapshot.clone(), mailbox.status.clone(), mailbox.task);
        self.timeline = mailbox.timeline.take().or(self.timeline.take());
        self.ending = mailbox.ending.take().or(self.ending.take());
        self.desync = mailbox.desync;
        self.dropped_edits.append(&mut mailbox.dropped_edits);
        self.command_results.take_from(&mut mailbox.command_results);
        self.imported = mailbox.imported.take().or(self.imported.take());
        self.copy = mailbox.copy.take();
        self.messages.extend(mailbox.messages.drain(..));
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
        if std::mem::take(&mut mailbox.wants_look) {
            self.ask_for_look();
        }
    }

    /// Adds a notice that only this player sees.
    pub(crate) fn note(&mut self, text: &str) {
        self.messages.push_back(Message::new(None, text));
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.line, Line::Game(_))
    }

    /// The only way from the window to the world. An order to a thread that has ended is dropped.
    pub(crate) fn order(&self, order: Order) {
        match &self.line {
            Line::Game(line) => drop(line.send(order)),
            Line::Alone(line) => drop(line.send(Some(order))),
            Line::Playback(_) => self.cue(PlaybackOrder::Order(order)),
        }
    }

    pub(crate) fn cue(&self, cue: PlaybackOrder) {
        if let Line::Playback(line) = &self.line {
            let _ = line.send(cue);
        }
    }

    /// A game's frames go on while it is paused, but the other loops sleep.
    fn ask_for_look(&self) {
        match &self.line {
            Line::Game(_) => {}
            Line::Alone(line) => drop(line.send(None)),
            Line::Playback(_) => self.cue(PlaybackOrder::Look),
        }
    }

    /// Asks for the whole world, to play on from or to host.
    pub(crate) fn ask_for_copy(&self) {
        self.shared.wants_copy.store(true, Ordering::SeqCst);
        self.ask_for_look();
    }

    /// The whole world, for another thread to wait for. Once play has ended it is the last state,
    /// and after a crash there is none.
    pub(crate) fn world(&self) -> impl FnOnce() -> Option<World> + Send + use<> {
        let ((snapshot_request, answer), mut mailbox) = (mpsc::channel(), self.shared.mailbox());
        if !mailbox.has_ended {
            mailbox.snapshot_requests.push(snapshot_request);
            self.ask_for_look();
        }
        let shared = Arc::clone(&self.shared);
        move || {
            let world = answer.recv().ok().map(Arc::new).or_else(|| shared.mailbox().last.clone());
            world.as_deref().map(Frozen::thaw)
        }
    }

    /// The whole world as it was when it was first wanted since the last edit, for other threads to
    /// try things in. After a crash it is the railway's own copy.
    pub(crate) fn recent_world(&self) -> Arc<LazyWorld> {
        Arc::clone(self.recent_world.get_or_init(|| {
            let (world, snapshot) = (self.world(), self.snapshot.clone());
            let last_seen = || Some(snapshot?.railway.world().clone());
            Arc::new(LazyLock::new(Box::new(|| world().or_else(last_seen).unwrap_or_default())))
        }))
    }

    pub(crate) fn interest(&self) -> Interest {
        self.shared.interest()
    }

    pub(crate) fn take_interest(&self, interest: Interest) {
        if self.shared.set_interest(interest) != interest {
            self.ask_for_look();
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.shared.interruption.store(!self.is_dismissed, Ordering::SeqCst);
        self.order(if self.is_shared() { Order::Leave } else { Order::Stop });
        // One that has shown nothing has played nothing, and may be a long way from its orders.
        if self.shared.mailbox().snapshot.is_some() {
            let _ = self.thread.take().map(JoinHandle::join);
        }
    }
}

/// A world as the window would be shown it, with no thread.
pub(crate) fn glance(
    world: &World,
    interest: impl FnOnce(&Railway) -> Interest,
) -> Arc<ViewSnapshot> {
    let shared = Arc::<Shared>::default();
    let mut feed = Feed::new(Arc::clone(&shared));
    let mut look = || {
        feed.stepped(world, &Events::default()).expect("a feed writes nothing");
        shared.mailbox().snapshot.clone().expect("the first look always gives a snapshot")
    };
    shared.set_interest(interest(&look().railway));
    look()
}

//! Being reachable: the addresses that go into an invite, and the port that the router forwards.
//!
//! A thread watches this machine's addresses and keeps the `router`'s mapping, which it gets by
//! `nat_pmp` or `upnp`. From those, `verdict` says what to give out and how far it will work.

mod nat_pmp;
mod router;
mod upnp;
mod verdict;

use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use self::router::{Answer, Router};
pub use self::verdict::Reach;
pub(crate) use self::verdict::Reachability;
use super::addresses::{OwnAddresses, Scope};

/// How often this machine's addresses are looked at.
const CHECK_INTERVAL: Duration = Duration::from_secs(3);
/// The longest that the end of a game waits for the router. A mapping lapses by itself anyway.
const RELEASE_LIMIT: Duration = Duration::from_secs(2);

/// Whether the router may be asked to forward the port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Asking {
    Allowed,
    /// The player said not to, or gave an address of their own.
    Declined,
    /// Anybody on the internet could then come in, and the player has not said that they may.
    Unguarded,
}

/// What is known of a socket before anything has been looked up.
#[derive(Clone)]
pub(super) struct Listening {
    pub(super) bound: SocketAddr,
    pub(super) advertised: Option<String>,
    pub(super) asking: Asking,
}

/// Keeps a socket reachable, and gives the router's port back when it is dropped.
pub(super) struct ReachKeeper {
    stop: Sender<()>,
    /// Nothing is sent on it, and it closes when the thread ends.
    ended: Receiver<()>,
}

impl Listening {
    /// Waits up to `patience` for the router. Returns how things stand, and each later change.
    pub(super) fn start(
        self,
        patience: Duration,
    ) -> (ReachKeeper, Reachability, Receiver<Reachability>) {
        let ((stop, stopped), (alive, ended)) = (mpsc::channel(), mpsc::channel());
        let (news, changes) = mpsc::channel();
        let own = OwnAddresses::of(self.bound.ip());
        let (listening, first_own) = (self.clone(), own.clone());
        std::thread::spawn(move || {
            listening.keep(first_own, &news, &stopped);
            drop(alive);
        });
        let is_waited_for = self.to_forward(&own).is_some();
        let first = match is_waited_for {
            true => changes.recv_timeout(patience).ok(),
            false => changes.recv().ok(),
        };
        let first = first.unwrap_or_else(|| Reachability::of(&self, &own, Some(Answer::Awaited)));
        (ReachKeeper { stop, ended }, first, changes)
    }

    /// The address that a router should forward to, if there can be one and it may be asked.
    fn to_forward(&self, own: &OwnAddresses) -> Option<SocketAddr> {
        let is_behind_nat = |&ip: &_| matches!(Scope::of(ip), Scope::Private | Scope::Shared);
        let local = own.outward.and(own.primary()).filter(is_behind_nat)?;
        (self.asking == Asking::Allowed).then(|| SocketAddr::new(local, self.bound.port()))
    }

    fn keep(&self, mut own: OwnAddresses, news: &Sender<Reachability>, stop: &Receiver<()>) {
        let (mut router, mut told) = (Router::default(), None);
        loop {
            let answer = self
                .to_forward(&own)
                .map(|local| router.tend(local, own.outward == Some(local.ip()), Instant::now()));
            let reachability = Reachability::of(self, &own, answer);
            if told.as_ref() != Some(&reachability) {
                let _ = news.send(told.insert(reachability).clone());
            }
            if stop.recv_timeout(CHECK_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                return router.release();
            }
            // While the network is down there is nothing better to give out than what there was.
            let latest = OwnAddresses::of(self.bound.ip());
            if Scope::of(latest.useful[0]) < Scope::LinkLocal {
                own = latest;
            }
        }
    }
}

impl Drop for ReachKeeper {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.ended.recv_timeout(RELEASE_LIMIT);
    }
}

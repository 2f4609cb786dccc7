//! Orders from the terminal: Ctrl-C, and lines of standard input.

use std::sync::atomic::Ordering;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use game_loop::{HashState, Member, Order, Role, Status, Watcher};

use crate::report::{Failure, say};
use crate::signals;

const ORDERS: &str = "the orders are say TEXT, who, invite, pause, resume, speed N|max, alone, \
                      leave, and for owners role owner|builder|spectator NAME, kick NAME, \
                      ban NAME, revoke and stop";
const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// How the game last stood, for the thread that reads standard input.
#[derive(Clone, Default)]
pub(super) struct SharedStatus(Arc<Mutex<Option<Status>>>);

impl SharedStatus {
    fn lock(&self) -> MutexGuard<'_, Option<Status>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self) -> Option<Status> {
        self.lock().clone()
    }
}

impl Watcher for SharedStatus {
    fn status(&mut self, status: &Status) {
        *self.lock() = Some(status.clone());
    }
}

/// Standard input is read only if `reads_input`, because a shell suspends a background job that
/// reads its terminal.
pub(super) fn listen(reads_input: bool, sender: Sender<Order>) -> Result<SharedStatus, Failure> {
    let status = SharedStatus::default();
    if reads_input {
        let (sender, status) = (sender.clone(), status.clone());
        std::thread::spawn(move || read(&sender, &status));
    }
    let is_asked = signals::catch()?;
    signals::catch_hangup(&is_asked)?;
    std::thread::spawn(move || {
        while !is_asked.load(Ordering::SeqCst) {
            std::thread::sleep(SIGNAL_POLL);
        }
        say("leaving; Ctrl-C again quits at once");
        let _ = sender.send(Order::Leave);
    });
    Ok(status)
}

fn read(orders: &Sender<Order>, status: &SharedStatus) {
    // A line that is not UTF-8 is an error, after which the next can still be read.
    let is_readable = |line: &std::io::Result<String>| {
        !line.as_ref().is_err_and(|error| error.kind() != std::io::ErrorKind::InvalidData)
    };
    for line in std::io::stdin().lines().take_while(is_readable) {
        match line.as_deref().map(str::trim) {
            Err(error) => say(&error.to_string()),
            Ok("") => {}
            Ok("who") => {
                status.get().iter().flat_map(|it| &it.members).for_each(|it| say(&row(it)))
            }
            Ok("invite") => status.get().and_then(|it| it.invite).iter().for_each(|invite| {
                say(&format!("invite: {invite}"));
            }),
            Ok(line) => match order(line) {
                Ok(order) => drop(orders.send(order)),
                Err(why) => say(&why),
            },
        }
    }
}

fn row(Member { name, role, is_you, round_trip, hash_state }: &Member) -> String {
    let state = match hash_state {
        HashState::Agreed => "in step",
        HashState::Watching => "watching",
        HashState::CatchingUp => "catching up",
    };
    let ping = round_trip.map_or("no answer".to_owned(), |trip| format!("{} ms", trip.as_millis()));
    format!("{name}: {role}, {state}, {}", if *is_you { "you" } else { &ping })
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn order(line: &str) -> Result<Order, String> {
    Ok(match first_word(line) {
        ("pause", "") => Order::Pause,
        ("resume", "") => Order::Resume,
        ("revoke", "") => Order::RevokeInvites,
        ("stop", "") => Order::Stop,
        ("alone", "") => Order::GoOnAlone,
        ("leave", "") => Order::Leave,
        ("speed", speed) => Order::Speed(speed.parse()?),
        (_, "") => return Err(ORDERS.to_owned()),
        ("say", text) => Order::Chat(text.to_owned()),
        ("kick", name) => Order::Kick(name.to_owned()),
        ("ban", name) => Order::Ban(name.to_owned()),
        ("role", rest) => {
            let (word, name) = first_word(rest);
            let mut roles = [Role::Owner, Role::Builder, Role::Spectator].into_iter();
            Order::SetRole(name.to_owned(), roles.find(|it| it.to_string() == word).ok_or(ORDERS)?)
        }
        _ => return Err(ORDERS.to_owned()),
    })
}

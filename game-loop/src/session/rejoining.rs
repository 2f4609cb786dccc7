//! Taking up a shared game that a crash cut short, as the same player.

use std::sync::mpsc::Receiver;

use net_lockstep::Peer;

use super::network::{JOINERS_PATIENCE, LocalPlayer};
use super::{Frontend, Options, Outcome, Password, PlayerOptions, SessionError};
use crate::home::NoticeLog;
use crate::{Order, Unfinished, Watcher};

/// Finds the others of an [unfinished](Unfinished::is_shared) game, and plays until it ends or this
/// player leaves. The folder is no longer offered then, unless it may have edits that theirs lacks.
pub fn rejoin(
    (options, unfinished, password): (Options, Unfinished, Option<Password>),
    orders: &Receiver<Order>,
    frontend: Frontend<'_>,
) -> Result<Outcome, SessionError> {
    let watcher = &mut (frontend.watcher, NoticeLog);
    let alone = || SessionError::Input("that world was not being played with others".to_owned());
    let earlier = unfinished.rejoin.clone().ok_or_else(alone)?;
    let (name, advertise) = (Some(earlier.name), earlier.advertise);
    let forwards_port = Some(earlier.forwards_port);
    let player =
        PlayerOptions { name, password, advertise, forwards_port, ..PlayerOptions::default() };
    let mut local =
        LocalPlayer::new(&player, "player", earlier.forwards_port.then_some(JOINERS_PATIENCE))?;
    let peer = Peer::rejoin(local.player.clone(), &earlier.ticket)?;
    earlier.chat.iter().for_each(|(name, text)| watcher.chat(name, text));
    if earlier.is_apart {
        watcher.notice("your own version of this game stays among the unfinished worlds");
    }
    watcher.notice("looking for the other players");
    (local.chat, local.continues) = (earlier.chat, (!earlier.is_apart).then_some(unfinished));
    local.arrive(peer, options, orders, Frontend { watcher, ..frontend })
}

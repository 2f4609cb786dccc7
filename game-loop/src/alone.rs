//! Frames made on the spot at the pace of a clock, for one player.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Frame, limits};

use crate::orders::{FRAME_INTERVAL, MOST_CATCH_UP};
use crate::session::Reach;
use crate::{FIRST_PLAYER, GameSpeed, LoopError, Order, Status, Stepper, Watcher};
use sim_deterministic::Events;

/// The frames that lead up to [`Pace::from`].
const RUN_UP: Ticks = Ticks(3000);
/// How often files are tended. An edit that is made while paused must still reach the disk.
const FILES_INTERVAL: Duration = Duration::from_millis(250);

/// When and how fast a world is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// Up to this tick it goes as fast as it can, even if it is paused.
    pub from: Tick,
    /// At this tick it ends.
    pub until: Option<Tick>,
    /// Its speed.
    pub speed: GameSpeed,
    /// Whether its clock is stopped.
    pub is_paused: bool,
}

/// Says when one player's next frame is due, and how long it is.
pub struct FrameClock {
    pace: Pace,
    due: Instant,
}

impl FrameClock {
    /// The first frame is due at once.
    pub fn new(pace: Pace) -> Self {
        Self { pace, due: Instant::now() }
    }

    /// How the clock stands.
    pub fn status(&self) -> Status {
        let Pace { speed, is_paused, .. } = self.pace;
        Status {
            speed,
            is_paused,
            members: Vec::new(),
            slowed_by: None,
            reconnecting: None,
            author: FIRST_PLAYER,
            invite: None,
            reach: Reach::ThisMachine,
        }
    }

    /// Obeys an order about the clock, and ignores any other.
    pub fn obey(&mut self, order: &Order) {
        match order {
            Order::Speed(speed) => self.pace.speed = *speed,
            Order::Pause => self.pace.is_paused = true,
            Order::Resume => (self.pace.is_paused, self.due) = (false, Instant::now()),
            _ => {}
        }
    }

    fn is_stopped(&self, now: Tick) -> bool {
        self.pace.is_paused && now >= self.pace.from
    }

    /// Sleeps until a message comes or the frame after `now` is due, which is a timeout.
    pub fn wait<T>(&self, now: Tick, messages: &Receiver<T>) -> Result<T, RecvTimeoutError> {
        if self.is_stopped(now) {
            return Ok(messages.recv()?);
        }
        messages.recv_timeout(self.due.saturating_duration_since(Instant::now()))
    }

    /// The length of the frame that is due.
    pub fn beat(&mut self, now: Tick) -> Ticks {
        let Pace { from, until, speed, .. } = self.pace;
        let is_paced = now >= from && speed != GameSpeed::Max && self.due.elapsed() < MOST_CATCH_UP;
        self.due = if is_paced { self.due + FRAME_INTERVAL } else { Instant::now() };
        let ticks = if now < from { from.since(now).min(RUN_UP) } else { speed.frame_ticks() };
        ticks.min(until.unwrap_or(limits::LAST_TICK).since(now))
    }
}

/// Plays until the end, an order to stop, or the loss of whoever gives the orders.
///
/// While paused it sleeps, and shows the watcher the world again after each message. A message
/// with no order in it does only that.
pub fn play_alone(
    stepper: &mut Stepper,
    pace: Pace,
    orders: &Receiver<Option<Order>>,
    watcher: &mut dyn Watcher,
) -> Result<(), LoopError> {
    stepper.tend_files(watcher);
    let played = play(stepper, pace, orders, watcher);
    stepper.end_play(played.is_err(), watcher);
    played
}

fn play(
    stepper: &mut Stepper,
    pace: Pace,
    orders: &Receiver<Option<Order>>,
    watcher: &mut dyn Watcher,
) -> Result<(), LoopError> {
    let until = pace.until.map_or(limits::LAST_TICK, |until| until.min(limits::LAST_TICK));
    let mut frame_clock = FrameClock::new(Pace { until: Some(until), ..pace });
    watcher.status(&frame_clock.status());
    stepper.show(&Events::default(), watcher)?;
    let mut tended = Instant::now();
    while let now = stepper.world().tick()
        && now < until
    {
        if tended.elapsed() >= FILES_INTERVAL {
            stepper.tend_files(watcher);
            tended = Instant::now();
        }
        let message = match frame_clock.is_stopped(now) {
            true => orders.recv_timeout(FILES_INTERVAL),
            false => frame_clock.wait(now, orders),
        };
        match message {
            Err(RecvTimeoutError::Disconnected) | Ok(Some(Order::Stop)) => break,
            Err(RecvTimeoutError::Timeout) if frame_clock.is_stopped(now) => continue,
            Err(RecvTimeoutError::Timeout) => {
                let commands =
                    std::iter::from_fn(|| Some((FIRST_PLAYER, stepper.scripted()?))).collect();
                let cue = stepper.script_cursor.next_time().unwrap_or(until);
                let ticks = frame_clock.beat(now).min(cue.since(now));
                stepper.advance(Frame { commands, ticks }, watcher)?;
            }
            Ok(Some(Order::Edit(command))) => {
                let commands = vec![(FIRST_PLAYER, command)];
                stepper.advance(Frame { commands, ticks: Ticks(0) }, watcher)?;
            }
            Ok(Some(order)) => {
                frame_clock.obey(&order);
                watcher.status(&frame_clock.status());
            }
            Ok(None) => {}
        }
        if frame_clock.is_stopped(stepper.world().tick()) {
            stepper.show(&Events::default(), watcher)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Sender};

    use sim_deterministic::design::Company;
    use sim_deterministic::{Command, Events, World};

    use super::*;

    struct Reporter(Sender<(Tick, u8)>);

    impl Watcher for Reporter {
        fn stepped(&mut self, world: &World, _: &Events) -> std::io::Result<()> {
            self.0.send((world.tick(), world.design().company().first_weekday)).unwrap();
            Ok(())
        }
    }

    #[test]
    fn a_paused_world_runs_up_to_its_start_takes_edits_and_goes_on_when_told() {
        let ((orders, inbox), (reports, seen)) = (mpsc::channel(), mpsc::channel());
        let (from, until) = (Tick(7000), Some(Tick(7050)));
        let pace = Pace { from, until, speed: GameSpeed::Times(1), is_paused: true };
        let player = std::thread::spawn(move || {
            let mut stepper = Stepper::new(World::default());
            play_alone(&mut stepper, pace, &inbox, &mut Reporter(reports)).unwrap();
        });
        let seen = || std::iter::from_fn(|| seen.recv_timeout(Duration::from_secs(60)).ok());
        seen().find(|&(tick, _)| tick == from).unwrap();

        let company = Company { first_weekday: 3, ..Company::default() };
        orders.send(Some(Order::Edit(Command::SetCompany(company)))).unwrap();
        assert_eq!(seen().find(|&(_, weekday)| weekday == 3), Some((from, 3)));

        orders.send(Some(Order::Speed(GameSpeed::Times(10)))).unwrap();
        orders.send(Some(Order::Resume)).unwrap();
        let ticks: Vec<i64> =
            seen().map(|(tick, _)| tick.0).filter(|&tick| tick > from.0).collect();
        assert_eq!(ticks, [7020, 7040, 7050]);
        drop(orders);
        player.join().unwrap();
    }
}

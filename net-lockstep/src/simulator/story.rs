//! One seed's game: a spell of faults, a calm in which play must resume, and an orderly end.

use std::time::Duration;

use super::{Actor, Table, Weather, player};
use crate::limits::MAX_PLAYERS;
use crate::{Event, NetError, Refusal, Role, Ruling};

const MOMENT: Duration = Duration::from_millis(100);
/// Above the longest that a peer waits for another, which is a silent spectator's 30 s.
const RECOVERY_LIMIT: Duration = Duration::from_secs(45);
const MAX_ACTORS: usize = 12;

struct Story {
    table: Table,
    names: Vec<String>,
    pools_logs: bool,
    /// What has been done, for telling with a violation.
    told: Vec<String>,
    was_cut: bool,
    has_gone: bool,
    was_faulty: bool,
    /// When the cuts in the network end.
    heals: Option<Duration>,
}

/// Plays a seed's story, and returns how many bytes were sent in it or what went wrong.
pub(crate) fn tell(seed: u64, pools_logs: bool) -> Result<usize, String> {
    let mut dice = fastrand::Rng::with_seed(!seed);
    let least = dice.u64(1..80);
    let weather = Weather {
        loss_percent: dice.choice([0, 2, 5, 10, 20, 30]).unwrap_or(0),
        duplicate_percent: dice.u8(0..10),
        delay_ms: least..least + dice.u64(1..60),
        uplink_bytes: None,
    };
    let mut story = Story {
        told: vec![format!("{weather:?}")],
        table: Table::new(seed, weather),
        names: Vec::new(),
        pools_logs,
        was_cut: false,
        has_gone: false,
        was_faulty: false,
        heals: None,
    };
    story.table.step = Duration::from_millis(dice.u64(8..=20));
    let players = dice.choice([1, 2, 2, 3, 3, 3, 3, 4, 4, 5]).unwrap_or(1);
    let outcome = story.play(players);
    let sent = story.table.network.traffic.values().sum();
    let outcome = story.table.referee.verdict().and(outcome).map(|()| sent);
    outcome
        .map_err(|why| format!("seed {seed}: {why}\n{}\n{}", story.told.join("\n"), story.cast()))
}

impl Story {
    fn play(&mut self, players: u8) -> Result<(), String> {
        self.table.host(player("p0"), players);
        self.cast_as("p0".to_owned());
        (1..players).for_each(|place| self.join(format!("p{place}"), 0, false));
        let has_begun = |table: &Table| table.actors.iter().all(|actor| actor.state.frames > 0);
        self.await_that("the game did not begin", has_begun)?;
        for _ in 0..self.table.dice.u8(1..=7) {
            self.cause_trouble(None);
            while self.table.dice.u8(0..3) == 0 {
                self.ambush();
            }
            // Many faults come while the last is still being dealt with, or just as it is noticed.
            let moments = [0..3, 0..10, 28..36][self.table.dice.usize(0..3)].clone();
            (0..self.table.dice.u8(moments)).for_each(|_| self.pass_a_moment());
            let rest = self.table.dice.u64(0..100);
            self.table.run(Duration::from_millis(rest));
        }
        while self.heals.is_some() {
            self.pass_a_moment();
        }
        self.table.network.weather.loss_percent = 0;
        self.told.push(format!("{:?} calm", self.table.now));
        self.resume()?;
        self.finish()
    }

    fn await_that(&mut self, or: &str, is_done: impl Fn(&Table) -> bool) -> Result<(), String> {
        if self.table.run_until(RECOVERY_LIMIT, is_done) { Ok(()) } else { Err(or.to_owned()) }
    }

    fn cast_as(&mut self, name: String) {
        self.table.actors[self.names.len()].endpoint.game.pools_logs = self.pools_logs;
        self.names.push(name);
    }

    fn join(&mut self, name: String, sponsor: usize, is_spectator: bool) {
        self.table.join(player(&name), sponsor, is_spectator);
        self.cast_as(name);
    }

    fn build(&mut self) {
        let Table { actors, dice, .. } = &mut self.table;
        for actor in actors.iter_mut().filter(|actor| actor.is_running() && actor.id().is_some()) {
            if dice.bool() {
                let bytes = if dice.u8(0..40) == 0 { dice.usize(..30_000) } else { 20 };
                // A spectator's is refused.
                let _ = actor.submit(bytes);
            }
        }
    }

    fn pass_a_moment(&mut self) {
        self.build();
        self.table.run(MOMENT);
        if self.heals.take_if(|heals| self.table.now >= *heals).is_some() {
            self.table.network.cuts.clear();
        }
    }

    /// Strikes the first peer to enter a new epoch, before all the others can have heard of it.
    fn ambush(&mut self) {
        let before: Vec<_> = self.table.actors.iter().map(|actor| actor.roster.epoch).collect();
        let victim = |table: &Table| {
            (0..before.len()).find(|&place| table.actors[place].roster.epoch != before[place])
        };
        for _ in 0..35 {
            self.build();
            if self.table.run_until(MOMENT, |table| victim(table).is_some()) {
                return self.cause_trouble(victim(&self.table));
            }
        }
    }

    fn cause_trouble(&mut self, victim: Option<usize>) {
        let Table { actors, dice, network, now, .. } = &mut self.table;
        let (mut running, gone): (Vec<usize>, Vec<usize>) =
            (0..actors.len()).partition(|&place| actors[place].is_running());
        // The first is the likeliest to be coordinating.
        let first = running.first().copied().filter(|_| dice.bool());
        let first = victim.filter(|victim| running.contains(victim)).or(first);
        let Some(one) = first.or_else(|| dice.choice(&running).copied()) else { return };
        dice.shuffle(&mut running);
        let (other, has_room) = (running[0], actors.len() < MAX_ACTORS);
        let mut joiner = None;
        let deed = match dice.u8(0..12) {
            0..=2 => {
                (actors[one].ending, self.has_gone) = (Some(Ok(())), true);
                network.lose_some_from(one);
                "crashes".to_owned()
            }
            3 => {
                actors[one].endpoint.game.leave();
                self.has_gone = true;
                "leaves".to_owned()
            }
            4..=6 if has_room => {
                let back = dice.choice(&gone).filter(|_| dice.bool());
                let back = back.map(|&place| self.names[place].clone());
                let back = back.filter(|back| running.iter().all(|&it| self.names[it] != *back));
                joiner = Some((back.unwrap_or(format!("p{}", actors.len())), dice.u8(0..4) == 0));
                format!("is asked by peer {} as {joiner:?}", actors.len())
            }
            kind @ 7..=9 => {
                let (near, far) = running.split_at(dice.usize(..=running.len()));
                let span = Duration::from_millis(dice.u64(100..6000));
                (self.heals, self.was_cut) = (Some(*now + span), true);
                if kind == 9 {
                    network.cuts.insert((one, other));
                    format!("cannot reach peer {other} for {span:?}")
                } else {
                    network.part(near, far);
                    format!("sees {near:?} parted from {far:?} for {span:?}")
                }
            }
            10 => {
                (actors[one].state.fault, self.was_faulty) = (dice.u64(1..), true);
                "has a fault".to_owned()
            }
            _ => {
                let roles = [Role::Owner, Role::Builder, Role::Spectator].map(Ruling::Role);
                let ruling = dice.choice(roles).filter(|_| dice.bool()).unwrap_or(Ruling::Kick);
                let about = actors[other].id();
                let result = about.map(|id| actors[one].endpoint.game.rule(id, ruling));
                self.has_gone |= ruling == Ruling::Kick;
                format!("rules {ruling:?} on peer {other}: {result:?}")
            }
        };
        self.told.push(format!("{now:?} peer {one} {deed}"));
        joiner.into_iter().for_each(|(name, is_spectator)| self.join(name, one, is_spectator));
    }

    /// Everybody runs new frames, and every builder has a seat and all its commands.
    fn resume(&mut self) -> Result<(), String> {
        let before: Vec<u64> = self.table.actors.iter().map(|actor| actor.state.frames).collect();
        self.await_that("play did not resume", |table| {
            let running = || table.actors.iter().filter(|actor| actor.is_running());
            let is_settled = |actor: &Actor| {
                let mut members = actor.roster.members.iter();
                let own = members.clone().find(|member| Some(member.id) == actor.id());
                let applied = actor.state.applied.get(&actor.place).copied().unwrap_or(0);
                let mates = || running().filter(|mate| mate.roster.epoch == actor.roster.epoch);
                actor.state.frames > before[actor.place] + 30
                    && own.is_some_and(|own| {
                        own.role == Role::Spectator || own.is_seated && applied == actor.submitted
                    })
                    && mates().all(|mate| mate.state.fault == actor.state.fault)
                    && members.all(|member| {
                        !member.is_seated || mates().any(|mate| mate.id() == Some(member.id))
                    })
            };
            running().all(is_settled)
        })
    }

    fn finish(&mut self) -> Result<(), String> {
        let actors = &mut self.table.actors;
        let stayers: Vec<usize> = (0..actors.len()).filter(|&it| actors[it].is_running()).collect();
        let last = stayers.iter().map(|&it| actors[it].state.frames).max().unwrap_or(0);
        actors.iter_mut().for_each(|actor| actor.until = last + 10);
        let have_ended = |table: &Table| table.actors.iter().all(|actor| !actor.is_running());
        self.await_that("the game did not end", have_ended)?;
        let actors = &self.table.actors;
        for (&one, &other) in stayers.iter().flat_map(|a| stayers.iter().map(move |b| (a, b))) {
            let (ours, theirs) = (&actors[one], &actors[other]);
            let are_together =
                !self.was_cut && !self.has_gone || ours.roster.epoch == theirs.roster.epoch;
            if are_together && ours.ending == theirs.ending && ours.state != theirs.state {
                return Err(format!("peers {one} and {other} ended in different states"));
            }
        }
        actors.iter().try_for_each(|actor| self.excuse(actor))
    }

    /// Whether the faults explain all that befell an actor.
    fn excuse(&self, actor: &Actor) -> Result<(), String> {
        let is_desync = |event: &Event| matches!(event, Event::Desync(_));
        match &actor.ending {
            _ if !self.was_faulty && actor.heard.iter().any(is_desync) => {
                Err(format!("peer {} saw a desync that no fault caused", actor.place))
            }
            Some(Err(NetError::NoAnswer(_) | NetError::NoWorld | NetError::PutOut(_)))
                if self.was_cut || self.has_gone =>
            {
                Ok(())
            }
            Some(Err(NetError::Refused { why: Refusal::Full, .. }))
                if self.names.len() > MAX_PLAYERS =>
            {
                Ok(())
            }
            Some(Err(error)) => Err(format!("peer {} failed: {error}", actor.place)),
            _ => Ok(()),
        }
    }

    fn cast(&self) -> String {
        let line = |actor: &Actor| {
            let Actor { place, state, roster, ending, submitted, .. } = actor;
            let id = actor.id();
            format!("peer {place} {id:?}: {ending:?}, {submitted} sent, {state:?}, {roster:?}\n")
        };
        self.table.actors.iter().map(line).collect()
    }
}

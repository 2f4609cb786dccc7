//! One seed's game: random crashes, joins, partitions, suspensions, moves, desyncs and kicks, then
//! a calm in which play must resume as one game, and an orderly end.

use std::collections::BTreeSet;
use std::time::Duration;

use super::node::FRAME_INTERVAL;
use super::{Conditions, Node, Simulation, player};
use crate::limits::MAX_PLAYERS;
use crate::{Event, Member, Moderation, NetError, Refusal, Role};

const INTERVAL: Duration = Duration::from_millis(100);
/// Above the longest that a peer waits for another, which is 30 s for a silent one.
const RECOVERY_LIMIT: Duration = Duration::from_secs(45);
const MAX_NODES: usize = 12;

struct FaultyGame {
    sim: Simulation,
    names: Vec<String>,
    merges_logs: bool,
    /// What has been done, to print with a violation.
    log: Vec<String>,
    was_cut: bool,
    has_gone: bool,
    was_faulty: bool,
    /// When the cuts in the network end.
    heals: Option<Duration>,
    /// Those whom somebody has tried to kick, and who may therefore not be let back in.
    kicked: BTreeSet<usize>,
    /// The names of those whom somebody has tried to make a spectator.
    demoted: BTreeSet<String>,
}

/// Plays a seed's game, and returns how many bytes were sent in it or what went wrong.
pub(crate) fn run_seed(seed: u64, merges_logs: bool) -> Result<usize, String> {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let least = rng.u64(1..80);
    let conditions = Conditions {
        loss_percent: rng.choice([0, 2, 5, 10, 20, 30]).unwrap_or(0),
        duplicate_percent: rng.u8(0..10),
        delay_ms: least..least + rng.u64(1..60),
        uplink_bytes: None,
    };
    let mut game = FaultyGame {
        log: vec![format!("{conditions:?}")],
        sim: Simulation::new(seed, conditions),
        names: Vec::new(),
        merges_logs,
        was_cut: false,
        has_gone: false,
        was_faulty: false,
        heals: None,
        kicked: BTreeSet::new(),
        demoted: BTreeSet::new(),
    };
    game.sim.step = Duration::from_millis(rng.u64(8..=20));
    game.sim.reports_closed_ports = rng.bool();
    let players = rng.choice([1, 2, 2, 3, 3, 3, 3, 4, 4, 5]).unwrap_or(1);
    let outcome = game.play(players);
    let sent = game.sim.network.traffic.values().sum();
    let outcome = game.sim.checker.verdict().and(outcome).map(|()| sent);
    outcome.map_err(|why| {
        format!("seed {seed}: {why}\n{}\n{}", game.log.join("\n"), game.describe_nodes())
    })
}

/// Most are about as long as it takes to notice one, and a few outlast every wait.
fn outage_length(rng: &mut fastrand::Rng) -> Duration {
    Duration::from_millis(if rng.u8(0..50) == 0 {
        rng.u64(30_000..40_000)
    } else {
        rng.u64(100..8000)
    })
}

impl FaultyGame {
    fn play(&mut self, players: u8) -> Result<(), String> {
        self.sim.host(player("p0"), players);
        self.register("p0".to_owned());
        (1..players).for_each(|place| self.join(format!("p{place}"), 0, false));
        let has_begun = |sim: &Simulation| sim.nodes.iter().all(|node| node.state.frames > 0);
        self.wait_until("the game did not begin", has_begun)?;
        for _ in 0..self.sim.rng.u8(1..=7) {
            self.inject_fault(None);
            while self.sim.rng.u8(0..3) == 0 {
                self.fault_during_epoch_change();
            }
            // Many faults come while the last is still being dealt with, or just as it is noticed.
            let intervals = [0..3, 0..10, 28..36][self.sim.rng.usize(0..3)].clone();
            (0..self.sim.rng.u8(intervals)).for_each(|_| self.run_interval());
            let rest = self.sim.rng.u64(0..100);
            self.sim.run(Duration::from_millis(rest));
        }
        while self.heals.is_some() || self.sim.nodes.iter().any(|it| it.wakes > self.sim.now) {
            self.run_interval();
        }
        self.sim.network.conditions.loss_percent = 0;
        self.log.push(format!("{:?} calm", self.sim.now));
        self.resume()?;
        self.finish()
    }

    fn wait_until(
        &mut self,
        or: &str,
        is_done: impl Fn(&Simulation) -> bool,
    ) -> Result<(), String> {
        if self.sim.run_until(RECOVERY_LIMIT, is_done) { Ok(()) } else { Err(or.to_owned()) }
    }

    fn register(&mut self, name: String) {
        self.sim.nodes[self.names.len()].endpoint.game.merges_logs = self.merges_logs;
        self.names.push(name);
    }

    fn join(&mut self, name: String, inviter: usize, is_spectator: bool) {
        self.sim.join(player(&name), inviter, is_spectator);
        self.register(name);
    }

    fn submit_commands(&mut self) {
        let Simulation { nodes, rng, .. } = &mut self.sim;
        for node in nodes.iter_mut().filter(|node| node.is_running() && node.id().is_some()) {
            if rng.bool() {
                let bytes = if rng.u8(0..40) == 0 { rng.usize(..30_000) } else { 20 };
                // A spectator's is refused.
                let _ = node.submit(bytes);
            }
        }
    }

    fn run_interval(&mut self) {
        self.submit_commands();
        self.sim.run(INTERVAL);
        self.lose_patience();
        if self.heals.take_if(|heals| self.sim.now >= *heals).is_some() {
            self.sim.network.cuts.clear();
        }
    }

    /// Now and then has a player stop waiting to reconnect.
    fn lose_patience(&mut self) {
        for node in &mut self.sim.nodes {
            if self.sim.rng.u8(0..20) == 0 && node.is_awake(self.sim.now) {
                let _ = node.endpoint.game.go_on_alone();
            }
        }
    }

    /// Strikes the first peer to enter a new epoch, before all the others can have heard of it.
    fn fault_during_epoch_change(&mut self) {
        let before: Vec<_> = self.sim.nodes.iter().map(|node| node.roster.epoch).collect();
        let victim = |sim: &Simulation| {
            (0..before.len()).find(|&place| sim.nodes[place].roster.epoch != before[place])
        };
        for _ in 0..35 {
            self.submit_commands();
            if self.sim.run_until(INTERVAL, |sim| victim(sim).is_some()) {
                return self.inject_fault(victim(&self.sim));
            }
        }
    }

    fn inject_fault(&mut self, victim: Option<usize>) {
        let Simulation { nodes, rng, network, now, .. } = &mut self.sim;
        let (mut running, gone): (Vec<usize>, Vec<usize>) =
            (0..nodes.len()).partition(|&place| nodes[place].is_running());
        // The first is the likeliest to be coordinating.
        let first = running.first().copied().filter(|_| rng.bool());
        let first = victim.filter(|victim| running.contains(victim)).or(first);
        let Some(one) = first.or_else(|| rng.choice(&running).copied()) else { return };
        rng.shuffle(&mut running);
        let (other, has_room) = (running[0], nodes.len() < MAX_NODES);
        let mut joiner = None;
        let fault = match rng.u8(0..15) {
            0..=2 => {
                (nodes[one].ending, self.has_gone) = (Some(Ok(())), true);
                network.lose_some_from(one);
                "crashes".to_owned()
            }
            3 => {
                nodes[one].endpoint.game.leave();
                self.has_gone = true;
                "leaves".to_owned()
            }
            4..=6 if has_room => {
                let back = rng.choice(&gone).filter(|_| rng.bool());
                let back = back.map(|&place| self.names[place].clone());
                let back = back.filter(|back| running.iter().all(|&it| self.names[it] != *back));
                joiner = Some((back.unwrap_or(format!("p{}", nodes.len())), rng.u8(0..4) == 0));
                format!("is asked by peer {} as {joiner:?}", nodes.len())
            }
            kind @ 7..=9 => {
                let (near, far) = running.split_at(rng.usize(..=running.len()));
                let span = outage_length(rng);
                (self.heals, self.was_cut) = (Some(*now + span), true);
                if kind == 9 {
                    network.cuts.insert((one, other));
                    format!("cannot reach peer {other} for {span:?}")
                } else {
                    network.partition(near, far);
                    format!("sees {near:?} parted from {far:?} for {span:?}")
                }
            }
            12 => {
                let span = outage_length(rng);
                (self.heals, self.was_cut) = (Some(*now + span), true);
                network.partition(&running, &running);
                format!("sees everybody cut off for {span:?}")
            }
            13 => {
                let span = outage_length(rng);
                (nodes[one].wakes, self.was_cut) = (*now + span, true);
                format!("is suspended for {span:?}")
            }
            // Two who both move while they are apart cannot find each other.
            14 if network.ports.keys().all(|&moved| moved == one) => {
                network.ports.insert(one, network.address(one).port() + 1);
                self.was_cut = true;
                "moves".to_owned()
            }
            10 => {
                (nodes[one].state.fault, self.was_faulty) = (rng.u64(1..), true);
                "has a fault".to_owned()
            }
            _ => {
                let roles = [Role::Owner, Role::Builder, Role::Spectator].map(Moderation::SetRole);
                let moderation =
                    rng.choice(roles).filter(|_| rng.bool()).unwrap_or(Moderation::Kick);
                let about = nodes[other].id();
                let result = about.map(|id| nodes[one].endpoint.game.moderate(id, moderation));
                self.has_gone |= moderation == Moderation::Kick;
                match (moderation, &result) {
                    (Moderation::Kick, Some(Ok(()))) => _ = self.kicked.insert(other),
                    (Moderation::SetRole(Role::Spectator), Some(Ok(()))) => {
                        self.demoted.insert(self.names[other].clone());
                    }
                    _ => {}
                }
                format!("decides {moderation:?} on peer {other}: {result:?}")
            }
        };
        self.log.push(format!("{now:?} peer {one} {fault}"));
        joiner.into_iter().for_each(|(name, is_spectator)| self.join(name, one, is_spectator));
    }

    /// Everybody runs new frames, every builder has a seat and all its commands, and any two who
    /// have been in a game together are in one now.
    fn resume(&mut self) -> Result<(), String> {
        let (calm, end) = (self.sim.now, self.sim.now + RECOVERY_LIMIT);
        // Some seeds sit out the whole wait for players who have crashed.
        let is_patient = self.sim.rng.u8(0..10) == 0;
        loop {
            let fault = self.sim.nodes.iter().filter(|it| it.is_running()).find_map(|node| {
                let fault = self.unsettled(node, calm)?;
                Some(format!("peer {} {fault}", node.place))
            });
            match fault {
                None => return Ok(()),
                Some(fault) if self.sim.now >= end => return Err(fault),
                Some(_) => self.sim.run(INTERVAL),
            }
            if !is_patient {
                self.lose_patience();
            }
        }
    }

    /// Whether two must end in one game. Nobody is bound to take back one who was kicked or whose
    /// place has been taken by a peer that `stays`, or to yield on the word of one who was made a
    /// spectator.
    fn must_meet(&self, one: &Node, other: &Node, stays: impl Fn(&Node) -> bool) -> bool {
        let builders =
            |it: &Node| it.roster.members.iter().filter(|it| it.role != Role::Spectator).count();
        let is_filled = |side: &Node| {
            // The sides of a split game can give one id to two newcomers.
            let is_there = |member: &Member| {
                let mut nodes = self.sim.nodes.iter().zip(&self.names);
                nodes.any(|(it, name)| {
                    stays(it) && it.id() == Some(member.id) && *name == member.name
                })
            };
            let members = side.roster.members.iter();
            members.filter(|it| it.role != Role::Spectator && is_there(it)).count() == MAX_PLAYERS
        };
        let full = Event::NotRejoined(Refusal::Full.to_string());
        let is_heeded = |node: &Node, by: &Node| {
            let would_yield = builders(node) == 0 && builders(by) > 0;
            let has_no_place = is_filled(by) && node.events.contains(&full);
            !self.kicked.contains(&node.place)
                && !has_no_place
                && (would_yield || !self.demoted.contains(&self.names[node.place]))
        };
        self.sim.checker.have_met(one, other) && is_heeded(one, other) && is_heeded(other, one)
    }

    fn unsettled(&self, node: &Node, calm: Duration) -> Option<&'static str> {
        let running = || self.sim.nodes.iter().filter(|node| node.is_running());
        let mates = || running().filter(|mate| mate.roster.epoch == node.roster.epoch);
        let mut acquaintances =
            running().filter(|other| self.must_meet(node, other, Node::is_running));
        // A spectator whose players have all crashed without a trace cannot know that they have.
        if node.is_stranded() && acquaintances.clone().all(Node::is_stranded) {
            return None;
        }
        let mut members = node.roster.members.iter();
        let own = members.clone().find(|member| Some(member.id) == node.id());
        let applied = node.state.applied.get(&node.place).copied().unwrap_or(0);
        let has_all = applied == node.submitted && applied >= node.owed;
        let is_playing = node.has_played_since(calm)
            && !node.endpoint.game.is_yielding
            && own.is_some_and(|own| own.role == Role::Spectator || own.is_seated && has_all)
            && mates().all(|mate| mate.state.fault == node.state.fault)
            && members.all(|member| {
                !member.is_seated || mates().any(|mate| mate.id() == Some(member.id))
            });
        match acquaintances.all(|other| other.roster.epoch == node.roster.epoch) {
            _ if !is_playing => Some("did not resume play"),
            false => Some("is in another game than one that it can reach"),
            true => None,
        }
    }

    fn finish(&mut self) -> Result<(), String> {
        let nodes = &mut self.sim.nodes;
        nodes.iter_mut().filter(|it| it.is_stranded()).for_each(|it| it.ending = Some(Ok(())));
        let stayers: Vec<usize> = (0..nodes.len()).filter(|&it| nodes[it].is_running()).collect();
        let last = stayers.iter().map(|&it| nodes[it].state.frames).max().unwrap_or(0);
        nodes.iter_mut().for_each(|node| node.until = last + 10);
        let have_ended = |sim: &Simulation| sim.nodes.iter().all(|node| !node.is_running());
        // A side that has stood still for long has that much further to go.
        let first = stayers.iter().map(|&it| nodes[it].state.frames).min().unwrap_or(0);
        self.sim.run_until(FRAME_INTERVAL * (last - first) as u32, have_ended);
        self.wait_until("the game did not end", have_ended)?;
        let nodes = &self.sim.nodes;
        for (&one, &other) in stayers.iter().flat_map(|a| stayers.iter().map(move |b| (a, b))) {
            let (ours, theirs) = (&nodes[one], &nodes[other]);
            let are_together = !self.was_cut && !self.has_gone
                || ours.roster.epoch == theirs.roster.epoch
                || self.must_meet(ours, theirs, |it| stayers.contains(&it.place));
            if are_together && ours.ending == theirs.ending && ours.state != theirs.state {
                return Err(format!("peers {one} and {other} ended in different states"));
            }
        }
        nodes.iter().try_for_each(|node| self.check_ending(node))
    }

    /// Whether the faults explain all that happened to a node.
    fn check_ending(&self, node: &Node) -> Result<(), String> {
        let is_desync = |event: &Event| matches!(event, Event::Desync(_));
        match &node.ending {
            _ if !self.was_faulty && node.events.iter().any(is_desync) => {
                Err(format!("peer {} saw a desync that no fault caused", node.place))
            }
            Some(Err(NetError::NoAnswer(_) | NetError::NoWorld | NetError::Expelled(_)))
                if self.was_cut || self.has_gone =>
            {
                Ok(())
            }
            Some(Err(NetError::Refused { why: Refusal::Full, .. }))
                if self.names.len() > MAX_PLAYERS =>
            {
                Ok(())
            }
            Some(Err(error)) => Err(format!("peer {} failed: {error}", node.place)),
            _ => Ok(()),
        }
    }

    fn describe_nodes(&self) -> String {
        let line = |node: &Node| {
            let Node { place, state, roster, ending, submitted, .. } = node;
            let id = node.id();
            let waits = node.endpoint.status().reconnecting;
            format!(
                "peer {place} {id:?}: {ending:?}, {waits:?}, {submitted} sent, {state:?}, {roster:?}\n"
            )
        };
        self.sim.nodes.iter().map(line).collect()
    }
}

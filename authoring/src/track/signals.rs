//! Signals for track that has none, or too few.

use sim_deterministic::Key;
use sim_deterministic::design::{Signal, SignalKind, System};

use super::{Links, Span, Track};

/// The metres by which a signal stands back from what it guards, or a quarter of a train if that is less.
const CLEARANCE: f64 = 20.0;
/// A mapped signal does the job of any that would be inferred within this many metres before it.
const STANDS_IN: f64 = 400.0;

/// How a stretch of track is to be signalled.
#[derive(Clone, Copy)]
pub struct Spacing<'a> {
    /// The kind of signal.
    pub kind: SignalKind,
    /// The metres of the longest train. No block is shorter.
    pub train: f64,
    /// The metres of the longest block, unless trains keep apart without any.
    pub block: Option<f64>,
    /// Whether a signal is to guard what lies beyond its end.
    pub guards_end: bool,
    /// The metres before its start on which a waiting train is in nobody's way.
    pub room_behind: f64,
    /// The places of flat crossings. No train waits on one, and where there are no blocks each has a section.
    pub crossings: &'a [f64],
}

impl Spacing<'_> {
    /// The longest block that is usual in a system.
    pub fn usual_block(system: System) -> Option<f64> {
        match system {
            System::Lineside => Some(1200.0),
            System::Cab | System::Ideal => Some(300.0),
            System::MovingBlock | System::OnSight => None,
        }
    }
}

impl Links {
    /// Adds the signals that a span lacks for trains in its direction: at the far end of each platform,
    /// before its own end, and between those.
    pub fn signal(&mut self, track: &mut Track, span: Span, spacing: Spacing<'_>) {
        let (Span { way, .. }, length) = (span, span.metres());
        let from_start = |metres: f64| (metres - span.start()) * way.sign();
        let is_within = |metres: &f64| (0.0..=length).contains(metres);
        let has_signal = |&it: &f64| track.signals.contains_key(&self.joint(track, way, it));
        let present: Vec<f64> = self.nodes(way.link).filter(has_signal).map(from_start).collect();
        let ends = |(_, range): (_, [f64; 2])| Span { way, range };
        let platforms: Vec<[f64; 2]> = (self.platforms(track, way.link).into_iter().map(ends))
            .map(|it| [it.start(), it.end()].map(from_start))
            .collect();
        let clearance = CLEARANCE.min(spacing.train / 4.0);
        let shortest = spacing.train + clearance / 2.0;
        let mut crossings: Vec<f64> = spacing.crossings.iter().copied().map(from_start).collect();
        crossings.sort_by(f64::total_cmp);

        let mut wanted: Vec<(f64, &str)> = Vec::new();
        let is_served =
            |place: f64| present.iter().any(|it| (place - 2.0..place + STANDS_IN).contains(it));
        // One at a junction would also govern the other tracks there.
        let link_end = from_start(self.whole(way).end());
        let exits = platforms.iter().map(|it| it[1]).filter(is_within);
        let exits = exits.filter(|&it| it < link_end - 2.0 && !is_served(it));
        wanted.extend(exits.map(|it| (it, "none is mapped at the end of this platform")));
        let all = |wanted: &[(f64, &str)]| {
            let mut all: Vec<f64> =
                wanted.iter().map(|it| it.0).chain(present.iter().copied()).collect();
            all.retain(is_within);
            all.extend([-spacing.room_behind]);
            all.sort_by(f64::total_cmp);
            all
        };
        // A train that waits there must be clear of the signal and the junction behind it.
        let add = |wanted: &mut Vec<(f64, &'static str)>, place: f64, why: &'static str| {
            let is_clear = all(wanted).iter().all(|it| (place - it).abs() >= shortest);
            let is_on_platform = platforms.iter().any(|[from, to]| (*from..*to).contains(&place));
            let fouls = crossings.iter().any(|it| (place - shortest..place).contains(it));
            let is_sound =
                (3.0..length - 3.0).contains(&place) && is_clear && !fouls && !is_on_platform;
            wanted.extend(is_sound.then_some((place, why)));
        };
        if spacing.guards_end && !is_served(length - STANDS_IN) {
            add(&mut wanted, length - clearance, "none is mapped before this junction");
        }
        for crossing in crossings.iter().filter(|_| spacing.block.is_none()) {
            add(&mut wanted, crossing - clearance, "none is mapped before this flat crossing");
        }
        for crossing in crossings.iter().filter(|_| spacing.block.is_none()) {
            add(&mut wanted, crossing + shortest + 1.0, "none is mapped beyond this flat crossing");
        }
        if let Some(block) = spacing.block {
            let is_mapped =
                |place: f64| present.iter().any(|it| (place - block..place).contains(it));
            for home in platforms.iter().map(|it| it[0] - clearance).filter(is_within) {
                if !is_mapped(home + clearance) {
                    add(&mut wanted, home, "none is mapped before this platform");
                }
            }
            for &[from, to] in [all(&wanted), vec![length]].concat().array_windows() {
                // Real blocks are often longer than the usual, and are left as they are.
                let is_real =
                    present.contains(&from) && present.contains(&to) && to - from < 4.0 * block;
                let parts = if is_real { 1.0 } else { libm::ceil((to - from) / block) };
                for part in 1..parts as u32 {
                    let place = from + (to - from) * f64::from(part) / parts;
                    add(&mut wanted, place, "none is mapped within a block's length");
                }
            }
        }
        for (place, why) in wanted {
            let metres = span.start() + way.sign() * place;
            self.cut(track, way.link, metres);
            let guards = self.joint(track, way, metres);
            let key = Key::derived(&format!("signal {} {}", guards.node, guards.side as u8));
            let signal = Signal { is_inferred: true, ..Signal::new(guards, spacing.kind) };
            if track.add_signal(key, signal) {
                track.infer("signal", why, track.nodes[&guards.node].position.into(), 0.0);
            }
        }
    }
}

//! Picks a train's next regime: as fast as the track ahead allows, and no faster.

use super::{Anchor, Brake, Dynamics, Power, Progress, Regime, braking};
use crate::units::{BEAT, Gradient, KmPerHour, Length, Millimetres, Speed, Tick};

/// A train at rest this close to a mark has reached it.
const AT_THE_MARK: Length = Millimetres(1).length();

/// A length of track with one limit and one gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stretch {
    /// Where it ends along the route. It starts where the one before ends.
    pub(crate) end: Length,
    pub(crate) limit: Speed,
    pub(crate) gradient: Gradient,
}

/// Some stretches in a row.
pub(crate) type Stretches = smallvec::SmallVec<[Stretch; 8]>;

pub(crate) fn is_at(train: &Progress, mark: Length) -> bool {
    train.speed == Speed::ZERO && mark - train.position < AT_THE_MARK
}

/// How far the track must be clear for the train not to be slowed in the coming beat.
#[inline]
pub(crate) fn lookahead(train: &Progress, dynamics: &Dynamics) -> Length {
    // More than any train gains in a beat.
    const HEADROOM: Speed = KmPerHour(11).speed();
    train.position + braking::room(train.speed + HEADROOM, dynamics.braking)
}

/// A point ahead that must be passed at no more than `speed`, given by where its braking curve
/// would reach a standstill. All curves have one shape, so the nearest such stop binds first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    stop: Length,
    speed: Speed,
}

/// The mean gradient under a train, if it lies on more than one. `track` starts under its rear.
fn mixed_gradient(
    front: Length,
    length: Length,
    track: impl Iterator<Item = Stretch>,
) -> Option<Gradient> {
    let (mut start, mut rise, mut first, mut is_mixed) = (front - length, 0, None, false);
    for stretch in track {
        is_mixed |= *first.get_or_insert(stretch.gradient) != stretch.gradient;
        rise +=
            i128::from((stretch.end.min(front) - start).bits()) * i128::from(stretch.gradient.0);
        start = stretch.end;
        if start > front {
            break;
        }
    }
    is_mixed.then(|| Gradient((rise / i128::from(length.bits())) as i32))
}

/// What the limits ahead ask of a train.
struct Targets {
    /// The highest speed from which all can be met.
    ceiling: Speed,
    /// The nearest place where one's braking curve reaches a standstill.
    horizon: Length,
    /// The first to bind of those that are slower than the train.
    slower: Option<Target>,
}

/// The anchor of a train at `beat`. `track` runs from under its rear to where it must stop, `read`
/// gives each part of it as a stretch, and the train runs no faster than `pace`.
#[inline]
pub(crate) fn drive<T>(
    beat: Tick,
    (train, dynamics): (&Progress, &Dynamics),
    pace: Speed,
    (track, read): (&[T], impl Fn(&T) -> Stretch),
) -> Anchor {
    let Progress { position, speed, .. } = *train;
    let rate = dynamics.braking;
    let standing = Anchor::standing(beat, position, None);

    // A limit holds until the rear has cleared it.
    let Some(rear) = track.iter().position(|it| read(it).end + dynamics.length > position) else {
        return standing;
    };
    let (rearmost, mut beyond) = (read(&track[rear]), &track[rear + 1..]);
    let (mut front, mut limit) = (rearmost, pace.min(dynamics.top_speed).min(rearmost.limit));
    while front.end <= position
        && let Some(next) = beyond.split_off_first()
    {
        front = read(next);
        limit = limit.min(front.limit);
    }
    let end = beyond.last().map_or(front.end, |last| read(last).end);
    if speed == Speed::ZERO && (limit == Speed::ZERO || is_at(train, end)) {
        return standing;
    }

    // Each place ahead where a stretch ends, with the limit after it.
    let limits = || {
        let after = |start: &mut Length, next| {
            let Stretch { end, limit, .. } = read(next);
            Some((std::mem::replace(start, end), limit))
        };
        beyond.iter().scan(front.end, after).chain([(end, Speed::ZERO)])
    };
    let target = |(start, speed)| Target { stop: start + braking::distance(speed, rate), speed };
    let (needed, wanted) = (braking::room(speed, rate), braking::room(limit, rate));
    let mut targets = Targets { ceiling: limit, horizon: end, slower: None };
    limits().filter(|it| it.1 < limit.max(speed)).map(target).for_each(|target| {
        let room = target.stop - position;
        if room < wanted {
            let approach = braking::speed_within(room, rate);
            let approach = if room >= needed { approach.max(speed) } else { approach };
            targets.ceiling = targets.ceiling.min(target.speed.max(approach));
        }
        targets.horizon = targets.horizon.min(target.stop);
        if target.speed < speed && targets.slower.is_none_or(|first| target < first) {
            targets.slower = Some(target);
        }
    });
    let Targets { ceiling, horizon, slower } = targets;

    let rear_clears = rearmost.end + dynamics.length;
    let moving = Anchor { speed, watch: rear_clears, ..standing };
    if ceiling < speed {
        // A limit lowered too late to be met is reached as soon as the brakes allow.
        let soonest = position + braking::distance(speed, rate);
        let overspeed = (limit < speed).then_some(Target { stop: soonest, speed: limit });
        let first = slower.into_iter().chain(overspeed).min().expect("something set the ceiling");
        // Holding the floor for the rest of the beat must not overrun a lower target.
        let overruns = first.speed > Speed::ZERO && {
            let reach = position + speed.over(BEAT) + braking::distance(first.speed, rate);
            limits().filter(|it| it.1 < first.speed).any(|it| target(it).stop < reach)
        };
        let floor = if overruns { Speed::ZERO } else { first.speed };
        let is_to_stop = first.speed == Speed::ZERO && overspeed.is_none();
        return Anchor {
            regime: Regime::Braking(Brake { rate, stop: first.stop.max(soonest), floor }),
            watch: if is_to_stop { rear_clears } else { position },
            ..moving
        };
    }

    // The mean changes all the while that a train lies on two gradients, so it is taken each beat.
    let mixed = match dynamics.is_point_mass || front == rearmost {
        true => None,
        false => mixed_gradient(position, dynamics.length, track[rear..].iter().map(&read)),
    };
    let (gradient, rear_clears) = mixed.map_or((front.gradient, rear_clears), |it| (it, position));
    let acceleration = dynamics.effort(speed, gradient).acceleration.bits();
    if speed == Speed::ZERO && (acceleration <= 0 || ceiling == Speed::ZERO) {
        return standing;
    }
    // The first place where the rear clears, the gradient changes or the limit falls below a speed.
    let change = |below: Speed| {
        let mut start = front.end;
        for next in beyond.iter().map(&read) {
            if next.gradient != front.gradient || next.limit < below {
                return start.min(rear_clears);
            }
            start = next.end;
        }
        rear_clears
    };
    if speed < limit || acceleration < 0 {
        // Short of the horizon no curve can be met within a beat, so only the limit binds.
        let (ceiling, watch) = match lookahead(train, dynamics) > horizon {
            true => (ceiling, position),
            false => (limit, change(limit)),
        };
        let power = Power { gradient, ceiling, horizon };
        return Anchor { regime: Regime::Powering(power), watch, ..moving };
    }
    let must_brake = slower.map(|target| target.stop - needed + Length::from_bits(1));
    let watch = must_brake.into_iter().fold(change(Speed::ZERO), Length::min);
    Anchor { regime: Regime::Cruising, watch, ..moving }
}

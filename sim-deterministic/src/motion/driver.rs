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

/// The anchor of a train at `beat`. `track` runs from under its rear to where it must stop, and
/// it runs no faster than `pace`.
#[inline]
pub(crate) fn drive(
    beat: Tick,
    train: &Progress,
    dynamics: &Dynamics,
    pace: Speed,
    track: impl Iterator<Item = Stretch> + Clone,
) -> Anchor {
    let Progress { position, speed, .. } = *train;
    let rate = dynamics.braking;
    let standing = Anchor::standing(beat, position, None);

    // A limit holds until the rear has cleared it.
    let mut stretches = track.skip_while(|stretch| stretch.end + dynamics.length <= position);
    let under = stretches.clone();
    let Some(rearmost) = stretches.next() else {
        return standing;
    };
    let mut limit = pace.min(dynamics.top_speed).min(rearmost.limit);
    let mut front = rearmost;
    while front.end <= position
        && let Some(next) = stretches.next()
    {
        limit = limit.min(next.limit);
        front = next;
    }
    let end = stretches.clone().last().map_or(front.end, |last| last.end);
    if speed == Speed::ZERO && (limit == Speed::ZERO || is_at(train, end)) {
        return standing;
    }

    let highest = limit.max(speed);
    let onward = [front].into_iter().chain(stretches.clone());
    let targets = (onward.clone().map(|stretch| stretch.end))
        .zip(stretches.clone().map(|next| next.limit).chain([Speed::ZERO]))
        .filter(|&(_, speed)| speed < highest)
        .map(|(start, speed)| Target { stop: start + braking::distance(speed, rate), speed });

    let (needed, wanted) = (braking::room(speed, rate), braking::room(limit, rate));
    let mut ceiling = limit;
    for target in targets.clone().filter(|target| target.stop - position < wanted) {
        let may_hold = target.stop - position >= needed;
        let approach = braking::speed_within(target.stop - position, rate);
        ceiling =
            ceiling.min(target.speed.max(if may_hold { approach.max(speed) } else { approach }));
    }

    let rear_clears = rearmost.end + dynamics.length;
    let slower = targets.clone().filter(|target| target.speed < speed);
    let moving = Anchor { speed, watch: rear_clears, ..standing };
    if ceiling < speed {
        // A limit lowered too late to be met is reached as soon as the brakes allow.
        let soonest = position + braking::distance(speed, rate);
        let overspeed = (limit < speed).then_some(Target { stop: soonest, speed: limit });
        let first = slower.clone().chain(overspeed).min().expect("something set the ceiling");
        // Holding the floor for the rest of the beat must not overrun a lower target.
        let reach = position + speed.over(BEAT) + braking::distance(first.speed, rate);
        let overruns = slower.clone().any(|next| next.speed < first.speed && next.stop < reach);
        let floor = if overruns { Speed::ZERO } else { first.speed };
        return Anchor {
            regime: Regime::Braking(Brake { rate, stop: first.stop.max(soonest), floor }),
            watch: if first.speed == Speed::ZERO && overspeed.is_none() {
                rear_clears
            } else {
                position
            },
            ..moving
        };
    }

    // The mean changes all the while that a train lies on two gradients, so it is taken each beat.
    let mixed = match dynamics.is_point_mass || front == rearmost {
        true => None,
        false => mixed_gradient(position, dynamics.length, under),
    };
    let (gradient, rear_clears) = mixed.map_or((front.gradient, rear_clears), |it| (it, position));
    let acceleration = dynamics.effort(speed, gradient).acceleration.bits();
    if speed == Speed::ZERO && (acceleration <= 0 || ceiling == Speed::ZERO) {
        return standing;
    }
    if speed < limit || acceleration < 0 {
        let horizon = targets.map(|target| target.stop).fold(end, Length::min);
        let is_change = |(this, next): &(Stretch, Stretch)| {
            this.gradient != next.gradient || next.limit < limit
        };
        let change = onward.zip(stretches).find(is_change).map(|(this, _)| this.end);
        // Short of the horizon no curve can be met within a beat, so only the limit binds.
        let (ceiling, watch) = match lookahead(train, dynamics) > horizon {
            true => (ceiling, position),
            false => (limit, change.into_iter().fold(rear_clears, Length::min)),
        };
        let power = Power { gradient, ceiling, horizon };
        return Anchor { regime: Regime::Powering(power), watch, ..moving };
    }
    let must_brake = slower.map(|target| target.stop - needed + Length::from_bits(1));
    let gradient_changes =
        onward.zip(stretches).find(|(this, next)| this.gradient != next.gradient);
    let watches = must_brake.chain(gradient_changes.map(|(this, _)| this.end));
    Anchor { regime: Regime::Cruising, watch: watches.fold(rear_clears, Length::min), ..moving }
}

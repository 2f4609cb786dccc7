//! Heights for track: as near the ground as its gradients allow.

/// The steepest that track is laid, unless the track that it joins leaves no choice.
pub(crate) const RULING_GRADIENT: f64 = 0.035;
/// Track would rather tunnel deeper than stand higher above the ground than this.
const HIGHEST_BANK_METRES: f64 = 30.0;
/// How many times the gradients are eased by a tenth to reach between fixed heights.
const EASINGS: usize = 16;

/// What decides the height of a point, in metres.
#[derive(Clone, Copy)]
pub(crate) enum HeightConstraint {
    /// It would rather be this high.
    Ground(f64),
    /// It is on track that is there already.
    Fixed(f64),
    /// Nothing is known of the ground.
    Unknown,
}

/// Two points, and the most that their heights may differ by.
pub(crate) type Link = ([usize; 2], f64);

/// Lowers each value until no link is too steep.
fn lowered(mut values: Vec<f64>, links: &[Link], easing: f64) -> Vec<f64> {
    loop {
        let mut has_changed = false;
        for &([a, b], rise) in links.iter().chain(links.iter().rev()) {
            for (from, to) in [(a, b), (b, a)] {
                let highest = values[from] + rise * easing;
                has_changed |= highest < values[to];
                values[to] = values[to].min(highest);
            }
        }
        if !has_changed {
            return values;
        }
    }
}

/// The highest profile that is nowhere above the heights given, and the lowest that is nowhere
/// below them.
fn envelopes(heights: &[Option<f64>], links: &[Link], easing: f64) -> Vec<(f64, f64)> {
    let [under, over] = [1.0, -1.0].map(|sign| {
        let values = heights.iter().map(|it| it.map_or(f64::INFINITY, |height| sign * height));
        lowered(values.collect(), links, easing)
    });
    under.into_iter().zip(over).map(|(under, over)| (under, -over)).collect()
}

/// A height for each point that is linked to a known one. Half way between the two envelopes, the
/// deepest cutting is as deep as the highest bank is high, and both are as small as can be.
pub(crate) fn fit(constraints: &[HeightConstraint], links: &[Link]) -> Vec<Option<f64>> {
    let (fixed, known): (Vec<_>, Vec<_>) = (constraints.iter())
        .map(|constraint| match *constraint {
            HeightConstraint::Ground(height) => (None, Some(height)),
            HeightConstraint::Fixed(height) => (Some(height), Some(height)),
            HeightConstraint::Unknown => (None, None),
        })
        .unzip();
    let (mut easing, mut reach) = (1.0, envelopes(&fixed, links, 1.0));
    for _ in 0..EASINGS {
        if reach.iter().any(|(highest, lowest)| lowest > highest) {
            easing *= 1.1;
            reach = envelopes(&fixed, links, easing);
        }
    }
    let settled = |((under, over), (highest, lowest)): ((f64, f64), (f64, f64))| {
        let best = under.midpoint(over).min(under + HIGHEST_BANK_METRES);
        under.is_finite().then(|| best.min(highest).max(lowest))
    };
    envelopes(&known, links, easing).into_iter().zip(reach).map(settled).collect()
}

//! Changing the speed limit, the level or the signalling of track that is there.

use sim_deterministic::Key;
use sim_deterministic::design::{DirectedTrack, Piece, Signalling};
use sim_deterministic::units::KmPerHour;

use crate::design_view::DesignView;
use crate::plan::Plan;
use crate::ramps;
use crate::trail::Trail;

/// What is to be different about some track.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alteration {
    /// Its speed limit.
    Limit(KmPerHour),
    /// Its level. It gets a ramp wherever it then meets another.
    Level(i8),
    /// Its own signalling, or none for the company's.
    Signalling(Option<Signalling>),
}

/// How much track an alteration is for. A platform is always altered whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    /// One piece.
    #[default]
    Piece,
    /// The plain line on its level as far as the next platform or points each way, and that of
    /// the track beside it.
    Line,
}

pub(crate) fn stretches(site: DesignView<'_>, piece: Key<Piece>, extent: Extent) -> Vec<Trail> {
    let stretch = |piece: Key<Piece>| {
        if let Some((_, platform)) = site.platform_on(piece) {
            return Trail::of_platform(site, platform);
        }
        let trail = Trail::of(site, DirectedTrack::forward(piece))?;
        let more = if extent == Extent::Line { f64::INFINITY } else { 0.0 };
        Some(trail.widened(site, more, |it| site.is_plain_like(it, piece)))
    };
    let middle = site.curve(piece).and_then(|curve| site.spot_on(piece, curve.point(0.5), 0.0));
    let twin = middle.filter(|_| extent == Extent::Line).and_then(|it| site.twin(it));
    let mut found: Vec<Trail> = stretch(piece).into_iter().collect();
    let twin = twin.filter(|twin| found.iter().all(|it| !it.has(twin.piece)));
    found.extend(twin.and_then(|it| stretch(it.piece)));
    found
}

pub(crate) fn plan(plan: &mut Plan<'_>, stretches: &[Trail], change: Alteration) -> Option<()> {
    for stretch in stretches {
        let mut pieces = stretch.legs().iter().map(|leg| leg.way.piece);
        match change {
            Alteration::Limit(limit) => pieces.try_for_each(|key| {
                plan.edit(key, |piece| {
                    piece.limit = limit;
                    piece.survey.iter_mut().for_each(|survey| survey.is_limit_inferred = false);
                })
            }),
            Alteration::Signalling(signalling) => {
                pieces.try_for_each(|key| plan.edit(key, |piece| piece.signalling = signalling))
            }
            Alteration::Level(depth) => {
                pieces.try_for_each(|key| plan.set_depth(key, depth))?;
                match plan.before.get(stretch.first().way.piece)?.is_sketch {
                    true => Some(()),
                    false => ramps::connect(plan, stretch, depth),
                }
            }
        }?;
    }
    Some(())
}

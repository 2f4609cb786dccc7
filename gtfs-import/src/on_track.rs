//! A timetable on a railway that exists.

use authoring::track::{Dropped, Links, Track, sides};
use sim_deterministic::design::{
    Company, DepotKind, Design, Kind, Platform, Side, Survey, Usage, UsualDirection,
};

use crate::feed::Timetable;
use crate::links::TripLinks;
use crate::matching::{self, Berths, Router};
use crate::planning::{Loop, Planner, TurnBack};
use crate::works::{Origin, Works};
use crate::{Import, ImportError, Signalling, portions, stock};

/// A timetable may add this share to a map's track. To a small map it may add this many metres, up to
/// the larger share.
const MOST_ADDED: f64 = 0.029;
const TO_A_SMALL_MAP: (f64, f64) = (5500.0, 0.095);
/// How often the track is mended and the runs matched to it again.
const MENDINGS: usize = 2;
/// Metres between the centres of a loop's tracks.
const SPACING: f64 = 4.5;

/// The track that a timetable is to run on.
#[derive(Clone)]
pub struct Railway {
    track: Track,
    company: Company,
    is_map: bool,
    dropped: Vec<Dropped>,
}

impl Railway {
    /// A map's track, to which the loops and crossovers that a timetable proves may be added.
    pub fn of_map(track: Track, company: Company, dropped: Vec<Dropped>) -> Self {
        Self { track, company, is_map: true, dropped }
    }

    /// A world's track, to which none is added.
    pub fn of_world(design: &Design) -> Self {
        let mut track = Track::of(design);
        track.depots.retain(|_, depot| depot.kind == DepotKind::Built);
        let (lines, trains) = (design.count(Kind::Line), design.count(Kind::Train));
        let dropped = (lines + trains > 0).then(|| Dropped {
            fault: None,
            what: format!("the world's own lines and trains ({lines} and {trains})"),
            why: "only its track is taken, with what stands on it".to_owned(),
        });
        Self {
            track,
            company: design.company().clone(),
            is_map: false,
            dropped: dropped.into_iter().collect(),
        }
    }
}

/// Lays the crossovers and then the loops that there are `spare` metres for. Says whether it laid any.
fn mend(
    track: &mut Track,
    links: &mut Links,
    (turn_backs, loops): (Vec<TurnBack>, Vec<Loop>),
    spare: &mut f64,
) -> bool {
    let before = *spare;
    for TurnBack { ends: [from, to], why } in turn_backs {
        let [start, end] = [from, to].map(|(way, metres)| links.point(track, way.link, metres));
        if 1.1 * start.metres_to(end) <= *spare {
            let [leaves, joins] = [from, to].map(|(way, metres)| {
                links.cut(track, way.link, metres);
                links.joint(track, way, metres)
            });
            let ends = [leaves, sides(joins.node)[usize::from(joins.side == Side::Front)]];
            let model = links.piece_at(track, from.0.link, from.1).clone();
            let crossover = |it: Survey| Survey {
                usage: Usage::Crossover,
                direction: UsualDirection::Either,
                ..it
            };
            let metres = track.add_inferred(ends, &model, crossover);
            track.infer("turn-back", why, start, metres);
            *spare -= metres;
        }
    }
    for Loop { span, why, .. } in loops {
        if 1.1 * span.metres() <= *spare {
            links.direct(track, span);
            let metres = links.lay_beside(track, span, -SPACING, UsualDirection::Backward);
            track.infer(
                "passing loop",
                why,
                links.point(track, span.way.link, span.middle()),
                metres,
            );
            *spare -= metres;
        }
    }
    *spare < before
}

pub(crate) fn build(
    mut timetable: Timetable,
    trip_links: &TripLinks,
    signalling: Signalling,
    Railway { mut track, mut company, is_map, mut dropped }: Railway,
) -> Result<Import, ImportError> {
    if let Signalling::All(system) = signalling {
        let Company { signalling, dispatching, .. } = Company::with(system);
        company = Company { signalling, dispatching, ..company };
        track.pieces.values_mut().for_each(|piece| piece.signalling = None);
    }
    // What was inferred with no timetable to go by gives way to what this one needs.
    let is_fitted = track.platforms().values().any(|platform| platform.stop_id.is_some());
    track.signals.retain(|_, (_, signal)| is_fitted || !signal.is_inferred);
    let stays = |platform: &Platform| is_fitted || !platform.is_inferred;

    let legs: Vec<_> = timetable
        .trips
        .iter()
        .map(|it| stock::straight_legs(it, &timetable.stops, stock::WINDING))
        .collect();
    let classes = stock::choose(&timetable, &legs, &mut dropped);
    let mut links = Links::of(&track);
    let beyond = matching::clip(&mut timetable, &Router::new(&track, &links));
    if timetable.trips.is_empty() {
        let track = track.nodes.values().next().map(|node| node.position.into());
        return Err(ImportError::NoOverlap { stop: timetable.stops[0].at, track });
    }
    let guides = vec![None; timetable.trips.len()];
    dropped.append(&mut timetable.dropped);
    let (timetable, portions) = (&timetable, portions::find(&timetable));
    let lengths = portions::lengths(timetable, &classes, &portions);
    let mapped = links.metres() - track.added_metres();
    let gaps: f64 =
        track.inferred.iter().filter(|it| it.what != "second track").map(|it| it.metres).sum();
    let mut spare =
        (MOST_ADDED * mapped).max(TO_A_SMALL_MAP.0.min(TO_A_SMALL_MAP.1 * mapped)) - gaps;
    let mut mendings = if is_map { MENDINGS } else { 0 };
    let plan = loop {
        let (mut router, mut dropped) = (Router::new(&track, &links), dropped.clone());
        let berths = Berths::find(timetable, &lengths, &router, stays);
        let workings = matching::all(
            (timetable, &beyond),
            &guides,
            &classes,
            (&mut router, &berths),
            &mut dropped,
        );
        if workings.is_empty() {
            return Err(ImportError::NoWay(dropped.pop().map(|it| it.why).unwrap_or_default()));
        }
        let mut planner = Planner::new(timetable, (router, berths), workings, dropped);
        if mendings == 0 {
            planner.fit();
            break planner.finish(&portions);
        }
        let (loops, turn_backs) = (planner.loops(), planner.turn_backs());
        mendings = if mend(&mut track, &mut links, (turn_backs, loops), &mut spare) {
            mendings - 1
        } else {
            0
        };
        links = Links::of(&track);
    };
    let mut works = Works { timetable, track, links, company, origin: Origin::Real { is_fitted } };
    let builder = works.services(&plan, (&portions, trip_links));
    works.finish(builder, plan.dropped)
}

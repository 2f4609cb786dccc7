//! What goes along the track: second tracks where they are tagged, and signals.

use std::collections::BTreeMap;

use authoring::earth::Offset;
use authoring::track::{Dropped, Links, Spacing, Span, Step, Track, Way, usual_system};
use sim_deterministic::Key;
use sim_deterministic::design::{Signal, SignalKind, Usage, UsualDirection};

use crate::extract::Extract;
use crate::laying::Several;
use crate::stations::usual_train;
use crate::tags::{NodeTags, WayTags};

/// Metres between the centres of tracks that one way stands for.
const SPACING: f64 = 4.0;
/// A stretch shorter than this has no room for a second track to part and join.
const SHORTEST: f64 = 60.0;

/// Lays the other tracks of ways that are tagged as several. Says whether there were any.
pub(crate) fn second_tracks(track: &mut Track, links: &mut Links, several: &Several) -> bool {
    let tagged = |step: &Step| several.get(&step.way.piece).copied();
    let mut stretches = Vec::new();
    for link in links.numbers() {
        let count = |step: &Step| tagged(step).map(|it| it.0);
        for steps in links[link].steps.chunk_by(|one, next| count(one) == count(next)) {
            let range = [steps[0].range[0], steps[steps.len() - 1].range[1]];
            let Some((count, way)) = tagged(&steps[0]).filter(|_| range[1] - range[0] >= SHORTEST)
            else {
                continue;
            };
            // Some mappers give each track of a line the count of them all.
            let beside = links.neighbours(track, link, range);
            let drawn = beside.iter().map(|[left, right]| left + right).sum::<usize>() as f64
                / beside.len() as f64;
            let missing = count.saturating_sub(1 + libm::round(drawn) as u8);
            let backward = links.against(track, Way { link, backward: false }) > 0.0;
            let span = Span { way: Way { link, backward }, range };
            stretches.extend((missing > 0).then_some((
                span,
                missing,
                format!("way {way} is tagged as {count} tracks"),
            )));
        }
    }
    for (span, missing, why) in &stretches {
        links.direct(track, *span);
        for number in 1..=*missing {
            // They go to the left and the right in turn, and trains keep to the right.
            let (right, direction) = match number % 2 {
                1 => (-SPACING * f64::from(number.div_ceil(2)), UsualDirection::Backward),
                _ => (SPACING * f64::from(number / 2), UsualDirection::Forward),
            };
            let metres = links.lay_beside(track, *span, right, direction);
            let at = links.point(track, span.way.link, span.middle());
            track.infer("second track", why.clone(), at, metres);
        }
    }
    !stretches.is_empty()
}

/// The direction of the first way through each main signal that is on one.
fn headings(extract: &Extract) -> BTreeMap<i64, Offset> {
    let mut headings = BTreeMap::new();
    for way in extract.ways.iter().filter(|way| matches!(way.tags, WayTags::Track(_))) {
        for &ends in way.nodes.array_windows::<2>() {
            let is_signal =
                |id: &i64| matches!(extract.features.get(id), Some((NodeTags::Signal(..), _)));
            for signal in ends.into_iter().filter(is_signal) {
                if let [Some(from), Some(to)] = ends.map(|end| extract.place(end)) {
                    headings.entry(signal).or_insert((to - from).unit());
                }
            }
        }
    }
    headings
}

pub(crate) fn mapped_signals(
    track: &mut Track,
    links: &mut Links,
    extract: &Extract,
    dropped: &mut Vec<Dropped>,
) {
    let headings = headings(extract);
    for (id, (tags, at)) in &extract.features {
        let NodeTags::Signal(name, faces) = tags else { continue };
        let mut drop = |why: &str| {
            dropped.push(Dropped {
                fault: None,
                what: format!("the signal at node {id} near {at}"),
                why: why.to_owned(),
            });
        };
        let found = headings.get(id).and_then(|&heading| {
            let place = links.near(*at, 3.0).into_iter().find(|place| place.is_along(heading))?;
            Some((place.way(heading), place.metres))
        });
        let Some((way, metres)) = found else {
            drop("it is on no track that was imported");
            continue;
        };
        if faces == &[false; 2] {
            drop("it has no railway:signal:direction");
        }
        for (way, side) in [way, way.reversed()].into_iter().zip(0..).filter(|it| faces[it.1]) {
            links.cut(track, way.link, metres);
            let guards = links.joint(track, way, metres);
            let signal = Signal {
                name: name.clone().unwrap_or_default(),
                ..Signal::new(guards, SignalKind::Path)
            };
            track.add_signal(Key::derived(&format!("osm node {id} {side}")), signal);
        }
    }
}

/// Signals running lines in their usual direction, or in both where they have none.
pub(crate) fn missing_signals(track: &mut Track) {
    let mut links = Links::of(track);
    for way in links.numbers().flat_map(Way::both) {
        let span = links.whole(way);
        let survey = links.piece_at(track, way.link, span.middle()).survey;
        let Some(survey) = survey.filter(|it| matches!(it.usage, Usage::Running | Usage::Siding))
        else {
            continue;
        };
        let block = Spacing::usual_block(usual_system(survey.mode));
        if block.is_some() && links.against(track, way) < span.metres() / 2.0 {
            let guards_end = !links.after(way).is_empty();
            let spacing = Spacing {
                kind: SignalKind::Path,
                train: usual_train(survey.mode),
                block,
                guards_end,
                room_behind: 0.0,
                crossings: &[],
            };
            links.signal(track, span, spacing);
        }
    }
}

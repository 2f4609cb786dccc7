//! A timetable on the railway that an earlier one was given, which gets no new track, signal or platform.
//!
//! `precedents` finds what each run did there. It keeps that track and that train where it can, so an edit
//! shows its own effects and no others.

mod precedents;

use std::collections::{BTreeMap, BTreeSet};

use authoring::track::{Links, Track};
use sim_deterministic::Key;
use sim_deterministic::design::{Depot, DepotKind, Design, Node, Stock, Usage};

use self::precedents::Precedents;
use crate::feed::Timetable;
use crate::matching::{self, Berths, Router};
use crate::planning::Planner;
use crate::works::{Origin, Works};
use crate::{Import, ImportError, links, portions, stock};

/// Takes out the depots that an import made for its own rosters, which are no guide to where trains can be kept.
fn take_stabling(track: &mut Track) -> BTreeMap<Key<Depot>, Depot> {
    let pieces = track.pieces.values();
    let pieces =
        pieces.filter(|it| it.is_sketch || it.survey.is_some_and(|it| it.usage == Usage::Yard));
    let nodes: BTreeSet<Key<Node>> = pieces.flat_map(|it| it.ends.map(|end| end.node)).collect();
    let is_made =
        |it: &Depot| it.kind != DepotKind::Built || it.doors.iter().all(|it| nodes.contains(it));
    track.depots.extract_if(.., |_, depot| is_made(depot)).collect()
}

pub(crate) fn build(mut timetable: Timetable, design: &Design) -> Result<Import, ImportError> {
    stock::drop_impossible(&mut timetable);
    let (trip_links, mut track) = (links::link(&mut timetable), Track::of(design));
    let (links, stabling) = (Links::of(&track), take_stabling(&mut track));
    let mut router = Router::new(&track, &links);
    // A sketch is all the railway that there is, so a stop that it lacks is not beyond its edge.
    let is_sketch = track.pieces.values().all(|piece| piece.is_sketch);
    let beyond = match is_sketch {
        true => vec![[None; 2]; timetable.trips.len()],
        false => matching::clip(&mut timetable, &router),
    };
    let mut dropped = std::mem::take(&mut timetable.dropped);
    let (timetable, portions) = (&timetable, portions::find(&timetable));
    let precedents = Precedents::of(design, timetable);
    let classes = stock::keep(timetable, precedents.classes(), &precedents.fleet());
    let lengths = portions::lengths(timetable, &classes, &portions);
    let berths = Berths::find(timetable, &lengths, &router, |_| true).calling_only_at(
        &precedents.platforms(),
        timetable,
        &router,
    );
    let guides = precedents.guides(&router);
    let workings = matching::all(
        (timetable, &beyond),
        &guides,
        &classes,
        (&mut router, &berths),
        &mut dropped,
    );
    let mut planner = Planner::new(timetable, (router, berths), workings, dropped);
    planner.keep(precedents.rosters());
    if is_sketch {
        planner.enter_as_planned()
    } else {
        planner.fit()
    }
    let plan = planner.finish(&portions);

    track.depots.extend(stabling);
    let stock = design.iter::<Stock>().map(|(key, it)| (key, it.clone())).collect();
    let mut works = Works {
        timetable,
        track,
        links,
        company: design.company().clone(),
        origin: Origin::Kept(stock),
    };
    let builder = works.services(&plan, (&portions, &trip_links));
    works.finish(builder, plan.dropped)
}

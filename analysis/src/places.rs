//! Stations by their names, and the words for a trace and a place on it.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Piece, Platform, Station, Train};
use sim_deterministic::units::Tick;
use sim_deterministic::{Describer, Key, Service, Trace, World};

use crate::AnalysisError;

/// Knows the platform of each piece.
pub(crate) struct Gazetteer<'a> {
    pub(crate) world: &'a World,
    platforms: BTreeMap<Key<Piece>, (Key<Platform>, &'a Platform)>,
}

/// The stations that have a name, or else a platform with that id in a feed, or else that name in another case.
pub fn stations_named(name: &str, world: &World) -> Result<BTreeSet<Key<Station>>, AnalysisError> {
    let (design, lower) = (world.design(), name.trim().to_lowercase());
    let named = |is_it: &dyn Fn(&str) -> bool| -> BTreeSet<Key<Station>> {
        design.iter::<Station>().filter(|it| is_it(&it.1.name)).map(|it| it.0).collect()
    };
    let by_id = design.iter::<Platform>().filter(|it| it.1.stop_id.as_deref() == Some(name.trim()));
    let found = [
        named(&|it| it == name),
        by_id.map(|it| it.1.station).collect(),
        named(&|it| it.to_lowercase() == lower),
    ];
    found.into_iter().find(|it| !it.is_empty()).ok_or_else(|| {
        let names = design.iter::<Station>().map(|it| &it.1.name).filter(|it| !it.is_empty());
        let is_like =
            |it: &&String| it.to_lowercase().contains(&lower) || lower.contains(&it.to_lowercase());
        AnalysisError::NoStation {
            name: name.to_owned(),
            like: names.filter(is_like).min().cloned(),
        }
    })
}

/// The name of a run or a line, or that of the train if it makes no call.
pub fn trip_name((train, work): (Key<Train>, Option<(Service, Tick)>), world: &World) -> String {
    let calls =
        |it: &Service| world.query().timetable().calls(*it).any(|it| !it.platforms.is_empty());
    let name = work.map(|it| it.0).filter(calls).and_then(|it| it.name(world.design()));
    name.map_or_else(|| format!("{} (empty)", Describer::of(world).train(train)), str::to_owned)
}

impl<'a> Gazetteer<'a> {
    pub(crate) fn of(world: &'a World) -> Self {
        let all = world.design().iter::<Platform>();
        Self {
            world,
            platforms: all.flat_map(|it| it.1.pieces().map(move |piece| (piece, it))).collect(),
        }
    }

    pub(crate) fn platform(&self, piece: Key<Piece>) -> Option<(Key<Platform>, &'a Platform)> {
        self.platforms.get(&piece).copied()
    }

    pub(crate) fn name(&self, station: Key<Station>) -> &'a str {
        self.world.design().get(station).map_or("", |it| &it.name)
    }

    /// The station of each block of a trace that is at a platform.
    pub(crate) fn stations(&self, trace: &Trace) -> Vec<(usize, Key<Station>)> {
        let blocks = trace.blocks.iter().enumerate();
        blocks
            .filter_map(|(place, it)| Some((place, self.platform(it.way.piece)?.1.station)))
            .collect()
    }

    fn nearest(&self, piece: Key<Piece>) -> Option<Key<Station>> {
        let design = self.world.design();
        let at = design.get(design.get(piece)?.ends[0].node)?.position;
        design.iter::<Station>().min_by_key(|it| it.1.position.distance_to(at)).map(|it| it.0)
    }

    /// As in `Brook, platform 2` or `between Alder and Brook`.
    pub(crate) fn place(&self, trace: &Trace, block: usize) -> String {
        let piece = trace.blocks[block].way.piece;
        if let Some((_, platform)) = self.platform(piece) {
            return format!("{}, platform {}", self.name(platform.station), platform.name);
        }
        let station = |it: &sim_deterministic::Block| Some(self.platform(it.way.piece)?.1.station);
        let before = trace.blocks[..block].iter().rev().find_map(station);
        match (before, trace.blocks[block..].iter().find_map(station)) {
            (Some(from), Some(to)) if from != to => {
                format!("between {} and {}", self.name(from), self.name(to))
            }
            _ => self
                .nearest(piece)
                .map_or(format!("piece {piece}"), |it| format!("near {}", self.name(it))),
        }
    }
}

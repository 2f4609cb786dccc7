//! Making again what is stale in a railway. In a new one, everything is.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use editor_predictor::{DesignCopy, Difference, IndexedWorld};
use sim_deterministic::design::{
    Depot, DepotKind, Design, Line, Piece, Record, Run, Station, Train,
};
use sim_deterministic::{Key, World};

use super::features::{DepotMark, Place, SignalMarker, Track, curve};
use super::links::Links;
use super::spatial_list::{Located, SpatialList};
use super::stale::Stale;
use super::{Bounds, NEAR, Pattern, Railway, Route, on_map, routes};
use crate::text::{natural_order, searchable};

/// Puts an item in a sorted list, in place of any that `order` finds equal, or removes that.
fn set_sorted<T>(list: &mut Vec<T>, order: impl Fn(&T) -> Ordering, item: Option<T>) {
    let place = list.binary_search_by(order).map_or_else(|gap| gap..gap, |at| at..at + 1);
    list.splice(place, item);
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// Keeps a list of names for searching up with some differences.
fn rename<T: Record>(
    list: &mut Vec<(Key<T>, String)>,
    differences: &[Difference],
    name: fn(&T) -> &String,
) {
    let order =
        |a: &(Key<T>, String), b: &(Key<T>, String)| natural_order(&a.1, &b.1).then(a.0.cmp(&b.0));
    let mut added = Vec::new();
    for (key, sides) in differences.iter().filter_map(Difference::records) {
        let [old, new] = sides.map(|side| side.map(|record| (key, searchable(name(record)))));
        if old != new {
            old.into_iter().for_each(|old| set_sorted(list, |it| order(it, &old), None));
            added.extend(new);
        }
    }
    added.sort_unstable_by(order);
    if list.is_empty() {
        return *list = added;
    }
    for new in added {
        list.insert(list.partition_point(|it| order(it, &new).is_lt()), new);
    }
}

fn additions<T: Record>(design: &Design) -> impl Iterator<Item = Difference> {
    let added = design.iter::<T>().map(|(key, record)| record.clone().keyed(key));
    added.map(|object| Difference { before: None, after: Some(object) })
}

impl Railway {
    /// This takes time in proportion to the design.
    pub(crate) fn of(world: World) -> Self {
        let design = world.design();
        let stale = Stale::everything(design);
        let listed = additions::<Station>(design).chain(additions::<Run>(design));
        let listed: Vec<_> = listed.chain(additions::<Train>(design)).collect();
        let mut railway = Self {
            survey: Arc::new(IndexedWorld::of(world)),
            tracks: SpatialList::default(),
            markers: SpatialList::default(),
            stations: SpatialList::default(),
            depots: Vec::new(),
            depot_marks: SpatialList::default(),
            patterns: Vec::new(),
            routes: Vec::new(),
            trains: Vec::new(),
            trains_by_name: Vec::new(),
            stations_by_name: Vec::new(),
            millimetres: 0,
            links: Links::default(),
        };
        railway.update(&listed, stale);
        railway
    }

    /// The railway of another design of the same world, unless that has to be made afresh.
    pub(crate) fn follow(mut self, copy: &DesignCopy) -> Option<Self> {
        let (survey, differences) = Arc::unwrap_or_clone(self.survey).follow(copy)?;
        let stale = Stale::after(&differences, &survey);
        self.survey = Arc::new(survey);
        self.update(&differences, stale);
        Some(self)
    }

    /// Each step reads only the design and what the steps before it have made.
    fn update(&mut self, differences: &[Difference], mut stale: Stale) {
        self.list(differences);
        self.look_around(&mut stale);
        self.trace(&mut stale);
        if stale.grouping {
            self.regroup(&mut stale);
        }
        self.lay_out(&stale);
        stale.depots.iter().for_each(|&depot| self.mark_depot(depot));
        for route in self.routes_of(stale.routes.into_iter()) {
            self.sum_up(route as usize);
        }
    }

    fn list(&mut self, differences: &[Difference]) {
        differences.iter().for_each(|difference| self.links.note(difference));
        for (key, [_, after]) in differences.iter().filter_map(Difference::records) {
            set_sorted(&mut self.trains, |it| it.cmp(&key), after.and(Some(key)));
        }
        rename(&mut self.trains_by_name, differences, |train| &train.name);
        rename(&mut self.stations_by_name, differences, |station| &station.name);
    }

    /// Finds the lines and depots that are near enough to relaid track for it to matter.
    fn look_around(&self, stale: &mut Stale) {
        let boxes = |&piece: &Key<Piece>| {
            [self.track(piece).map(|track| track.curve), curve(piece, &self.survey)]
        };
        for bounds in stale.relaid.iter().flat_map(boxes).flatten().map(|it| it.bounds()) {
            let region = bounds.grown(NEAR);
            self.links.reaches.visit(region, 0.0, &mut |it| _ = stale.patterns.insert(it.item));
            self.depot_marks.index.visit(region, 0.0, &mut |entry| {
                stale.depots.insert(self.depot_marks[entry.item as usize].key);
            });
        }
    }

    fn trace(&mut self, stale: &mut Stale) {
        let survey = Arc::clone(&self.survey);
        let (design, mut pathfinder) =
            (survey.world().design(), survey.world().query().pathfinder());
        for line in std::mem::take(&mut stale.patterns) {
            let runs: Vec<_> = self.links.runs.of(line).filter_map(|run| design.get(run)).collect();
            let old = self.pattern(line).cloned();
            let mut new = Pattern::of((line, &runs), &survey, &mut pathfinder);
            if let Some((new, old)) = new.as_mut().zip(old.as_ref()) {
                new.route = old.route;
            }
            let sides = [old.as_ref(), new.as_ref()];
            let [before, after] = sides.map(|side| side.map(|it| (&it.pieces, &it.stops)));
            if before != after {
                sides.into_iter().flatten().for_each(|pattern| stale.note_course(pattern));
            }
            stale.grouping |= old.is_some() != new.is_some();
            stale.routes.insert(line);
            self.links.note_pattern(line, sides);
            set_sorted(&mut self.patterns, |it| it.line.cmp(&line), new);
        }
    }

    /// Gathers the lines into routes. One with the name and lines of an old one is that one, though
    /// it may have another number and colour.
    fn regroup(&mut self, stale: &mut Stale) {
        let mut routes = routes::gather(self.patterns.iter().map(|it| it.line), self.design());
        let mut old: Vec<_> = std::mem::take(&mut self.routes).into_iter().map(Some).collect();
        let mut numbers: Vec<u32> = (0..old.len() as u32).collect();
        for (number, route) in (0..).zip(&mut routes) {
            let was = self.pattern(route.lines[0]).map_or(0, |it| it.route as usize);
            let is_same = |it: &mut Route| (&it.name, &it.lines) == (&route.name, &route.lines);
            let same = old.get_mut(was).and_then(|it| it.take_if(is_same));
            for line in &route.lines {
                let place = self.patterns.partition_point(|it| it.line < *line);
                self.patterns[place].route = number;
                if same.is_none() {
                    stale.note_course(&self.patterns[place]);
                    stale.routes.insert(*line);
                }
            }
            if let Some(same) = same {
                (*route, numbers[was]) = (Route { colour: route.colour, ..same }, number);
            }
        }
        self.routes = routes;
        if numbers.iter().zip(0..).any(|(&number, was)| number != was) {
            let lists = self.tracks.iter_mut().map(|track| &mut track.routes);
            let lists = lists.chain(self.stations.iter_mut().map(|place| &mut place.routes));
            lists.flatten().for_each(|route| *route = numbers[*route as usize]);
        }
    }

    /// In order.
    fn routes_of(&self, lines: impl Iterator<Item = Key<Line>>) -> Vec<u32> {
        sorted(lines.filter_map(|line| Some(self.pattern(line)?.route)))
    }

    fn place(&self, key: Key<Station>) -> Option<Place> {
        let routes = self.routes_of(self.links.lines_at.of(key));
        let main = |&route: &u32| self.pattern(self.routes[route as usize].lines[0]);
        Some(Place {
            key,
            at: on_map(self.design().get(key)?.position),
            platforms: self.survey.users(key).collect(),
            is_terminus: routes.iter().filter_map(main).any(|pattern| pattern.ends_at(key)),
            routes,
        })
    }

    fn lay_out(&mut self, stale: &Stale) {
        fn made<K: Copy, T>(keys: &BTreeSet<K>, make: impl Fn(K) -> T) -> Vec<(K, T)> {
            keys.iter().map(|&key| (key, make(key))).collect()
        }
        let routes = |piece| self.routes_of(self.links.lines_over.of(piece));
        let tracks = made(&stale.pieces, |key| Track::of(key, routes(key), &self.survey));
        let length = |it: Option<&Track>| it.map_or(0, |it| (it.metres * 1000.0).round() as i64);
        let gains = tracks.iter().map(|(key, new)| length(new.as_ref()) - length(self.track(*key)));
        self.millimetres += gains.sum::<i64>();
        self.tracks.update(tracks);
        self.markers.update(made(&stale.signals, |key| SignalMarker::of(key, &self.survey)));
        self.stations.update(made(&stale.stations, |key| self.place(key)));
    }

    fn depot_mark(&self, (key, number): (Key<Depot>, usize)) -> Option<DepotMark> {
        let &Depot { kind, ref doors, .. } = self.design().get(key)?;
        let door = doors.get(number).filter(|_| number == 0 || kind == DepotKind::OffMap)?;
        let door = on_map(self.design().get(*door)?.position);
        let is_imported =
            kind != DepotKind::Built || self.tracks_at(door).iter().all(|it| it.0.is_imported);
        Some(DepotMark { key, number, kind, door, is_imported })
    }

    fn mark_depot(&mut self, key: Key<Depot>) {
        let marks = (0..).map(|number| ((key, number), self.depot_mark((key, number))));
        let marks = marks.take_while(|it| it.1.is_some() || self.depot_marks.find(it.0).is_some());
        self.depot_marks.update(marks.collect());
        let first = self.depot_marks.find((key, 0)).map(|mark| (key, mark.door));
        set_sorted(&mut self.depots, |it| it.0.cmp(&key), first);
    }

    fn sum_up(&mut self, number: usize) {
        let lines = &self.routes[number].lines;
        let patterns = || lines.iter().filter_map(|&line| self.pattern(line));
        let tracks = patterns().flat_map(|it| &it.pieces).filter_map(|&piece| self.track(piece));
        let totals = (
            sorted(lines.iter().flat_map(|&line| self.links.trains(line))),
            tracks.map(Track::bounds).reduce(Bounds::with),
            patterns().map(|it| it.longest).max().unwrap_or_default(),
            patterns().any(|it| it.has_runs),
        );
        let route = &mut self.routes[number];
        (route.trains, route.bounds, route.longest, route.has_runs) = totals;
    }
}

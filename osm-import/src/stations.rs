//! Platforms, where the map has them or has trains stop, and their stations.

use std::collections::{BTreeMap, BTreeSet};

use authoring::earth::{Course, LatLon};
use authoring::quoting::quoted;
use authoring::track::{Links, Place, Span, Track, UNNAMED, Way};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use sim_deterministic::Key;
use sim_deterministic::design::{Platform, Station, Survey, TrackMode, Usage};

use crate::extract::Extract;
use crate::tags::{NodeTags, StopTags, WayTags};

/// How far a track may be from a platform's edge, and from one that is drawn as a line, in metres.
const FROM_EDGE: f64 = 3.5;
const FROM_LINE: f64 = 7.0;
/// A platform's outline is looked at every so many metres, and is not one if it is longer than the other.
const STRIDE: f64 = 4.0;
const LONGEST_OUTLINE: f64 = 5000.0;
const SHORTEST: f64 = 12.0;
/// How far a track may be from a stop, and from a station that has neither stops nor platforms.
const FROM_STOP: f64 = 6.0;
const FROM_STATION: f64 = 40.0;
/// A station with so many dead ends within so many metres is a terminus.
const TERMINUS: usize = 3;
const FROM_BUFFERS: f64 = 250.0;
/// How far a platform may be from its station, and from another of the same name.
const SAME_STATION: f64 = 400.0;
/// Platforms keep this far from junctions.
const MARGIN: f64 = 5.0;

/// The metres of a train that is usual on a kind of railway.
pub(crate) fn usual_train(mode: TrackMode) -> f64 {
    match mode {
        TrackMode::Rail => 200.0,
        TrackMode::Subway | TrackMode::NarrowGauge => 100.0,
        TrackMode::LightRail | TrackMode::Monorail => 60.0,
        TrackMode::Tram | TrackMode::Funicular => 30.0,
    }
}

/// A stop or a station of the map.
struct Landmark<'a> {
    id: String,
    at: LatLon,
    tags: &'a StopTags,
    is_station: bool,
}

struct Building<'a> {
    track: &'a mut Track,
    links: &'a mut Links,
    landmarks: Vec<Landmark<'a>>,
    index: RTree<GeomWithData<[f64; 3], usize>>,
    by_name: BTreeMap<(String, TrackMode), Vec<Key<Station>>>,
    numbers: BTreeSet<(Key<Station>, String)>,
}

impl Building<'_> {
    /// The survey at a place, if trains could call there for a stop.
    fn suits(&self, place: &Place, tags: &StopTags) -> Option<Survey> {
        let piece = self.links.piece_at(self.track, place.link, place.metres);
        let is_level = tags.depth.is_none_or(|depth| (depth < 0) == (piece.depth < 0));
        piece.survey.filter(|it| is_level && tags.serves(it.mode))
    }

    /// The station for a platform: by the nearest named stop if that is at it, or else the nearest station.
    fn station(&mut self, id: &str, own: &StopTags, at: LatLon, mode: TrackMode) -> Key<Station> {
        let near = self.index.locate_within_distance(at.in_space(), SAME_STATION * SAME_STATION);
        let reach = |it: &Landmark<'_>| match it.is_station {
            true if mode == TrackMode::Tram => 0.0,
            true => SAME_STATION,
            false => usual_train(mode) + 30.0,
        };
        let suits = |it: &&Landmark<'_>| {
            it.tags.name.is_some() && it.tags.serves(mode) && it.at.metres_to(at) <= reach(it)
        };
        let order =
            |it: &&Landmark<'_>| (!it.is_station, it.at.metres_to(at).to_bits(), it.id.clone());
        let (id, name, at) =
            match near.map(|it| &self.landmarks[it.data]).filter(suits).min_by_key(order) {
                Some(landmark) => (&*landmark.id, landmark.tags.name.as_deref(), landmark.at),
                None => (id, own.name.as_deref(), at),
            };
        let reach = if name.is_some() { SAME_STATION } else { usual_train(mode) };
        let name = name.unwrap_or(UNNAMED);
        let namesakes = self.by_name.entry((name.to_owned(), mode)).or_default();
        let is_near =
            |key: &&Key<Station>| at.metres_to(self.track.stations[key].position.into()) <= reach;
        namesakes.iter().find(is_near).copied().unwrap_or_else(|| {
            let key = Key::derived(id);
            self.track.stations.entry(key).or_insert_with(|| Station::new(name, at.position()));
            namesakes.push(key);
            key
        })
    }

    /// Adds a platform along as much of a range as its link has, unless another is there.
    fn add(
        &mut self,
        id: &str,
        tags: &StopTags,
        (link, range): (usize, [f64; 2]),
        why: Option<String>,
    ) {
        let range = [range[0].max(MARGIN), range[1].min(self.links[link].metres() - MARGIN)];
        let span = Span { way: Way { link, backward: false }, range };
        let is_clear =
            self.links.platforms(self.track, link).iter().all(|it| span.overlap(it.1) < -2.0);
        let survey = self.links.piece_at(self.track, link, span.middle()).survey;
        let Some(survey) = survey.filter(|_| is_clear && span.metres() >= SHORTEST) else { return };
        let at = self.links.point(self.track, link, span.middle());
        let station = self.station(id, tags, at, survey.mode);
        let Some(platform) = self.links.platform_along(self.track, span, station) else { return };
        let tagged = tags.number.iter().flat_map(|it| it.split(';')).map(|it| it.trim().to_owned());
        let mut numbers = tagged.chain((1..=u32::MAX).map(|number| number.to_string()));
        let name =
            numbers.find(|it| self.numbers.insert((station, it.clone()))).unwrap_or_default();
        let key = Key::derived(&format!("{id} {}", platform.track[0].piece));
        self.track.set_platform(key, Platform { name, is_inferred: why.is_some(), ..platform });
        why.into_iter().for_each(|why| self.track.infer("platform", why, at, 0.0));
    }

    /// A platform for each track that lies along a mapped one.
    fn mapped(&mut self, id: &str, tags: &StopTags, outline: &Course) {
        let is_area = outline.points().first() == outline.points().last();
        let mut beside: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
        for step in 0..=(outline.metres() / STRIDE) as u32 {
            let [at, next] = [0.0, 1.0].map(|more| outline.at(STRIDE * f64::from(step) + more));
            let direction = (next - at).unit();
            let mut places = self.links.near(at, if is_area { FROM_EDGE } else { FROM_LINE });
            places.retain(|place| place.is_along(direction) && self.suits(place, tags).is_some());
            for is_right in [false, true] {
                let is_on_side = |it: &&Place| (it.offset.dot(direction.right()) > 0.0) == is_right;
                if let Some(&Place { link, metres, .. }) = places.iter().find(is_on_side) {
                    let range = beside.entry(link).or_insert([metres; 2]);
                    *range = [range[0].min(metres), range[1].max(metres)];
                }
            }
        }
        let length = outline.metres() / if is_area { 2.0 } else { 1.0 };
        for (link, range) in beside {
            if (0.3 * length..1.2 * length).contains(&(range[1] - range[0])) {
                self.add(id, tags, (link, range), None);
            }
        }
    }

    /// Platforms of the usual length for a stop or a station that has none.
    fn inferred(&mut self, landmark: usize) {
        let Landmark { ref id, at, tags, is_station } = self.landmarks[landmark];
        let has_platform = |place: &Place, reach: f64| {
            let around = Span::between(
                place.way(place.direction),
                place.metres - reach,
                place.metres + reach,
            );
            self.links.platforms(self.track, place.link).iter().any(|it| around.overlap(it.1) > 0.0)
        };
        let suited = |reach: f64| {
            let places = self.links.near(at, reach).into_iter();
            places.filter_map(|place| Some((place, self.suits(&place, tags)?))).collect::<Vec<_>>()
        };
        let mut places = suited(if is_station { FROM_STATION } else { FROM_STOP });
        if is_station {
            // A terminus is mapped beyond the ends of its tracks.
            let is_at_buffers = |Place { link, metres, .. }: &Place| {
                let ends =
                    Way::both(*link).into_iter().filter(|&way| self.links.after(way).is_empty());
                ends.map(|way| self.links.whole(way).end()).any(|end| (end - metres).abs() < MARGIN)
            };
            let stubs: Vec<_> =
                suited(FROM_BUFFERS).into_iter().filter(|it| is_at_buffers(&it.0)).collect();
            places.extend(stubs.iter().filter(|_| stubs.len() >= TERMINUS));
            places.retain(|it| it.1.usage == Usage::Running && it.1.mode != TrackMode::Tram);
            let mode = places.first().map(|it| it.1.mode);
            let is_served = suited(150.0)
                .iter()
                .any(|it| Some(it.1.mode) == mode && has_platform(&it.0, 150.0));
            places.retain(|it| !is_served && Some(it.1.mode) == mode);
        } else {
            places.truncate(1);
        }
        let name = quoted(tags.name.as_deref().unwrap_or_default());
        let (why, id) =
            (format!("trains stop at {name} ({id}), and no platform is mapped"), id.clone());
        for (place, survey) in places {
            let half = usual_train(survey.mode) / 2.0 + MARGIN;
            let last = self.links[place.link].metres() - MARGIN - half;
            let middle = place.metres.min(last).max(MARGIN + half);
            self.add(&id, tags, (place.link, [middle - half, middle + half]), Some(why.clone()));
        }
    }
}

pub(crate) fn build(track: &mut Track, links: &mut Links, extract: &Extract) {
    let (mut landmarks, mut platforms) = (Vec::new(), Vec::new());
    for (id, &(ref tags, at)) in &extract.features {
        if let NodeTags::Stop(stop) | NodeTags::Station(stop) = tags {
            let is_station = matches!(tags, NodeTags::Station(_));
            landmarks.push(Landmark { id: format!("node {id}"), at, tags: stop, is_station });
        }
    }
    for way in extract.ways.iter().filter(|way| !matches!(way.tags, WayTags::Track(_))) {
        let points: Vec<LatLon> =
            way.nodes.iter().filter_map(|&node| extract.place(node)).collect();
        let (id, Some(&first)) = (format!("way {}", way.id), points.first()) else { continue };
        match &way.tags {
            WayTags::Station(tags) => {
                let at = first.towards(points[points.len() / 2], 0.5);
                landmarks.push(Landmark { id, at, tags, is_station: true });
            }
            WayTags::Platform(tags) => platforms.push((id, tags, Course::through(points))),
            WayTags::Track(_) => {}
        }
    }
    landmarks.sort_by_key(|landmark| landmark.is_station);
    let points =
        landmarks.iter().zip(0..).map(|(it, place)| GeomWithData::new(it.at.in_space(), place));
    let (index, (by_name, numbers)) = (RTree::bulk_load(points.collect()), Default::default());
    let mut building = Building { track, links, landmarks, index, by_name, numbers };
    for (id, tags, outline) in platforms.iter().filter(|it| it.2.metres() <= LONGEST_OUTLINE) {
        building.mapped(id, tags, outline);
    }
    (0..building.landmarks.len()).for_each(|landmark| building.inferred(landmark));
}

//! Cutting track, and laying more beside it.

use std::collections::BTreeMap;

use sim_deterministic::Key;
use sim_deterministic::design::{
    DirectedTrack, Joint, Node, Piece, Platform, Side, Signal, Station, Survey, UsualDirection,
};
use sim_deterministic::units::Millimetres;

use super::{Links, Mark, Span, Step, Track, Way};

/// A cut this near to a node, in metres, is made by that node.
const SNAP: f64 = 1.5;
/// The metres over which a second track draws away from the first.
const TAPER: f64 = 40.0;
/// The nodes of a second track are at least and at most this far apart.
const CLOSEST: f64 = 3.0;
const FARTHEST: usize = 100;
/// The metres from a flat crossing at which a train is clear of it.
const CLEAR: f64 = 6.0;

/// The side by which a train leaves a node that faces its way, and that by which it comes in.
pub fn sides(node: Key<Node>) -> [Joint; 2] {
    [Side::Front, Side::Back].map(|side| Joint { node, side })
}

impl Track {
    /// Adds a node whose front faces along a mark.
    pub fn add_node(&mut self, id: &str, mark: Mark, height: Millimetres) -> Key<Node> {
        let (position, bearing) = (mark.at.position(), mark.direction.bearing());
        self.nodes
            .insert(Key::derived(id), Node { name: String::new(), position, height, bearing });
        Key::derived(id)
    }

    /// Adds a signal, unless there is one. Says whether it did.
    pub fn add_signal(&mut self, key: Key<Signal>, signal: Signal) -> bool {
        let is_new = !self.signals.contains_key(&signal.guards);
        self.signals.entry(signal.guards).or_insert((key, signal));
        is_new
    }

    /// Adds a piece that the map lacks, built like `model`. Returns its length.
    pub fn add_inferred(
        &mut self,
        ends: [Joint; 2],
        model: &Piece,
        change: impl Fn(Survey) -> Survey,
    ) -> f64 {
        let survey = model.survey.map(|survey| Survey { is_inferred: true, ..change(survey) });
        let piece = Piece { name: String::new(), ends, survey, ..model.clone() };
        let metres = self.curve(&piece).course().metres();
        self.pieces
            .insert(Key::derived(&format!("inferred {} {}", ends[0].node, ends[1].node)), piece);
        metres
    }

    /// Cuts a piece in two at a share of its length. The first part keeps its key.
    fn split(&mut self, key: Key<Piece>, share: f64) -> Key<Piece> {
        let piece = self.pieces[&key].clone();
        let id = format!("{key} to {} cut", piece.ends[1].node);
        let [low, high] = piece.ends.map(|end| f64::from(self.nodes[&end.node].height.0));
        let height = Millimetres(libm::round(low + (high - low) * share) as i32);
        let [front, back] = sides(self.add_node(&id, self.curve(&piece).along(share), height));
        let rest = Key::derived(&id);
        self.pieces.insert(key, Piece { ends: [piece.ends[0], back], ..piece.clone() });
        self.pieces
            .insert(rest, Piece { name: String::new(), ends: [front, piece.ends[1]], ..piece });
        if let Some(platform) = self.platform_on(key) {
            let mut record = self.platforms[&platform].clone();
            let place = record.pieces().position(|it| it == key).expect("the index is kept true");
            let backward = record.track[place].backward;
            record
                .track
                .insert(place + usize::from(!backward), DirectedTrack { piece: rest, backward });
            self.set_platform(platform, record);
        }
        rest
    }
}

impl Links {
    /// Sees that there is a node at a place.
    pub fn cut(&mut self, track: &mut Track, link: usize, metres: f64) {
        let place = self[link].step_at(metres);
        let Step { way, range: [from, to] } = self[link].steps[place];
        if metres - from < SNAP || to - metres < SNAP {
            return;
        }
        let share = (metres - from) / (to - from);
        let rest = track.split(way.piece, if way.backward { 1.0 - share } else { share });
        let mut ways = [way, DirectedTrack { piece: rest, ..way }];
        ways.rotate_left(way.backward.into());
        let steps = [(ways[0], [from, metres]), (ways[1], [metres, to])];
        self.links[link].steps.splice(place..=place, steps.map(|(way, range)| Step { way, range }));
    }

    /// Cuts at both ends of a span, and gives its pieces.
    pub fn cut_out(&mut self, track: &mut Track, span: Span) -> Vec<DirectedTrack> {
        span.range.into_iter().for_each(|metres| self.cut(track, span.way.link, metres));
        self.pieces(span)
    }

    /// Gives each flat crossing short pieces of its own, so that a train that is clear of it frees it.
    /// Returns their places, by link.
    pub fn cut_at_crossings(&mut self, track: &mut Track) -> BTreeMap<usize, Vec<f64>> {
        let mut found: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for places in self.crossings() {
            let [one, other] =
                places.map(|(link, metres)| self.piece_at(track, link, metres).depth);
            for (link, metres) in places.into_iter().filter(|_| one == other) {
                let [from, to] = self[link].steps[self[link].step_at(metres)].range;
                let ends = [metres - CLEAR, metres + CLEAR].into_iter();
                ends.filter(|end| (from + CLEAR..to - CLEAR).contains(end))
                    .for_each(|end| self.cut(track, link, end));
                found.entry(link).or_default().push(metres);
            }
        }
        found
    }

    /// A platform with no name along a span, unless another has some of that.
    pub fn platform_along(
        &mut self,
        track: &mut Track,
        span: Span,
        station: Key<Station>,
    ) -> Option<Platform> {
        let pieces = self.cut_out(track, span);
        let is_free = pieces.iter().all(|way| track.platform_on(way.piece).is_none());
        let first = pieces.first().filter(|_| is_free)?.piece;
        Some(Platform { track: pieces, ..Platform::new("", station, first) })
    }

    /// Gives the track of a span the direction of that span as its usual one.
    pub fn direct(&mut self, track: &mut Track, span: Span) {
        for way in self.cut_out(track, span) {
            let piece = track.pieces.get_mut(&way.piece);
            if let Some(survey) = piece.and_then(|piece| piece.survey.as_mut()) {
                survey.direction =
                    if way.backward { UsualDirection::Backward } else { UsualDirection::Forward };
            }
        }
    }

    /// Lays a track some metres to the right of a span, which joins it at both ends. Its pieces face
    /// as the span does. Returns its length.
    pub fn lay_beside(
        &mut self,
        track: &mut Track,
        span: Span,
        right: f64,
        direction: UsualDirection,
    ) -> f64 {
        let (Span { way, .. }, taper) = (span, TAPER.min(span.metres() / 3.0));
        let along = |metres: f64| span.start() + way.sign() * metres;
        self.cut_out(track, span);
        // Beside each node, so that it keeps to the same curves.
        let mut places: Vec<f64> =
            self.nodes(way.link).map(|it| (it - span.start()) * way.sign()).collect();
        places.extend((0..span.metres() as u32).step_by(FARTHEST).map(f64::from));
        places.retain(|it| (taper + CLOSEST..span.metres() - taper - CLOSEST).contains(it));
        places.sort_by(f64::total_cmp);
        places.dedup_by(|later, earlier| *later - *earlier < CLOSEST);
        let [start, end] = [span.start(), span.end()].map(|it| self.joint(track, way, it));
        let (mut from, mut last, mut laid) = (start, 0.0_f64, 0.0);
        for metres in [&[taper], &places[..], &[span.metres() - taper, span.metres()]].concat() {
            let [front, back] = match metres == span.metres() {
                true => [end, Joint { side: end.side.opposite(), ..end }],
                false => {
                    let mark = self.mark(track, way, along(metres)).shifted(0.0, right);
                    let id = format!("beside {} {} {right} {metres:.0}", start.node, end.node);
                    sides(track.add_node(&id, mark, self.height(track, way, along(metres))))
                }
            };
            let model = self.piece_at(track, way.link, along(last.midpoint(metres))).clone();
            laid += track.add_inferred([from, back], &model, |it| Survey { direction, ..it });
            (from, last) = (front, metres);
        }
        laid
    }

    /// The height at a place.
    pub fn height(&self, track: &Track, way: Way, metres: f64) -> Millimetres {
        let Step { range: [from, to], .. } = self[way.link].steps[self[way.link].step_at(metres)];
        let [low, high] = [from, to]
            .map(|end| f64::from(track.nodes[&self.joint(track, way, end).node].height.0));
        Millimetres(libm::round(low + (high - low) * (metres - from) / (to - from)) as i32)
    }
}

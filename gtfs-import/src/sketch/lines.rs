//! Laying one track along a course, with its signals.

use authoring::earth::{Course, LatLon};
use authoring::track::{Mark, Track, sides};
use sim_deterministic::Key;
use sim_deterministic::design::{Joint, Node, Piece, Signal, SignalKind, Signalling};
use sim_deterministic::units::{KmPerHour, Millimetres};

/// Nodes on the open line are at least and at most this many metres apart.
const CLOSEST: f64 = 10.0;
const FARTHEST: f64 = 20_000.0;
const MOST_BLOCKS: usize = 1000;

/// Draws sketched track at sea level.
#[derive(Default)]
pub(super) struct Pen {
    pub(super) track: Track,
    /// The signalling of the pieces that are drawn next, if it is not the company's.
    pub(super) signalling: Option<Signalling>,
}

impl Pen {
    pub(super) fn node(&mut self, id: &str, mark: Mark) -> Key<Node> {
        self.track.add_node(id, mark, Millimetres(0))
    }

    /// A node with a one-way signal.
    pub(super) fn signal(&mut self, id: &str, mark: Mark) -> Key<Node> {
        let node = self.node(id, mark);
        self.track.add_signal(Key::derived(id), Signal::new(sides(node)[0], SignalKind::OneWay));
        node
    }

    pub(super) fn join(&mut self, id: &str, ends: [Joint; 2], limit: KmPerHour) -> Key<Piece> {
        let piece =
            Piece { is_sketch: true, signalling: self.signalling, ..Piece::new(ends, limit) };
        self.track.pieces.insert(Key::derived(id), piece);
        Key::derived(id)
    }

    /// A piece from the front of one node to the back of the next.
    pub(super) fn piece(
        &mut self,
        id: &str,
        [from, to]: [Key<Node>; 2],
        limit: KmPerHour,
    ) -> Key<Piece> {
        self.join(id, [sides(from)[0], sides(to)[1]], limit)
    }
}

/// Points on a smooth curve between two marks, for a link with no shape.
pub(super) fn sweep([from, to]: [Mark; 2]) -> Vec<LatLon> {
    const SAMPLES: u8 = 12;
    let chord = to.at - from.at;
    let reach = (chord.metres() / 3.0).min(3000.0);
    let (first, second) = (from.direction * reach, chord + to.direction * -reach);
    let sample = |step: u8| {
        let done = f64::from(step) / f64::from(SAMPLES);
        let left = 1.0 - done;
        from.at
            + (first * (3.0 * left * left * done)
                + second * (3.0 * left * done * done)
                + chord * (done * done * done))
    };
    let curve =
        Course::simplified(&(0..=SAMPLES).map(sample).collect::<Vec<_>>(), chord.metres() / 200.0);
    curve.points_between(0.0, curve.metres()).to_vec()
}

/// One track to be laid.
pub(super) struct Line<'a> {
    pub(super) id: &'a str,
    /// The ends of its centre line, and the points between.
    pub(super) ends: [Mark; 2],
    pub(super) between: &'a [LatLon],
    /// How many metres to the right of that it starts and ends.
    pub(super) offsets: [f64; 2],
    pub(super) blocks: usize,
    /// No block is made shorter than this many metres.
    pub(super) shortest_block: f64,
    pub(super) limit: KmPerHour,
}

/// A track that has been laid.
pub(super) struct Laid {
    pub(super) start: Key<Node>,
    pub(super) end: Key<Node>,
    pub(super) pieces: Vec<Key<Piece>>,
}

impl Line<'_> {
    /// How far along `course` the inner nodes lie, and which have signals.
    fn chainages(&self, course: &Course) -> Vec<(f64, bool)> {
        let metres = course.metres();
        let evenly = |parts: usize| (1..parts).map(move |part| metres * part as f64 / parts as f64);
        let blocks = self.blocks.min((metres / self.shortest_block) as usize).clamp(1, MOST_BLOCKS);
        let block = metres / blocks as f64;
        let is_clear = |along: &f64| (CLOSEST..block - CLOSEST).contains(&(along % block));
        let bends =
            course.chainage().iter().copied().chain(evenly((metres / FARTHEST) as usize + 1));
        let mut nodes: Vec<(f64, bool)> =
            bends.filter(is_clear).map(|along| (along, false)).collect();
        nodes.extend(evenly(blocks).map(|along| (along, true)));
        nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
        nodes
    }

    /// Its nodes in order, and whether each has a signal.
    fn marks(&self) -> Vec<(Mark, bool)> {
        let course =
            Course::through([&[self.ends[0].at], self.between, &[self.ends[1].at]].concat());
        let [start, end] = [0, 1].map(|end| self.ends[end].shifted(0.0, self.offsets[end]));
        let chainages = self.chainages(&course);
        let mut marks = vec![(start, false)];
        for (index, &(along, has_signal)) in chainages.iter().enumerate() {
            let before = chainages.get(index.wrapping_sub(1)).map_or(0.0, |node| node.0);
            let after = chainages.get(index + 1).map_or(course.metres(), |node| node.0);
            // The chord between the neighbours leans towards the longer piece and keeps it straight.
            let direction = (course.at(after) - course.at(before)).unit();
            let offset =
                self.offsets[0] + (self.offsets[1] - self.offsets[0]) * along / course.metres();
            let mark = Mark { at: course.at(along), direction }.shifted(0.0, offset);
            let is_apart = |other: Mark| other.at.metres_to(mark.at) >= CLOSEST / 2.0;
            if is_apart(marks[marks.len() - 1].0) && is_apart(end) {
                marks.push((mark, has_signal));
            }
        }
        // Stops that share a position still need a piece of some length between them.
        if marks.len() == 1 && start.at.metres_to(end.at) < 1.0 {
            marks.push((start.shifted(CLOSEST / 2.0, 0.0), false));
        }
        marks.push((end, true));
        marks
    }

    /// Lays it, with a signal at its end.
    pub(super) fn lay(&self, pen: &mut Pen) -> Laid {
        let id = |index: usize| format!("{} {index}", self.id);
        let node = |(index, (mark, has_signal)): (usize, (Mark, bool))| {
            if has_signal { pen.signal(&id(index), mark) } else { pen.node(&id(index), mark) }
        };
        let nodes: Vec<Key<Node>> = self.marks().into_iter().enumerate().map(node).collect();
        let piece =
            |(index, &ends): (usize, &[Key<Node>; 2])| pen.piece(&id(index), ends, self.limit);
        let pieces = nodes.array_windows().enumerate().map(piece).collect();
        Laid { start: nodes[0], end: nodes[nodes.len() - 1], pieces }
    }
}

//! Closing gaps of a few metres, where a way ends just short of the one that it goes on as.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::graph::{Arm, Graph, Segment};

/// The widest gap between two ends, in metres.
const WIDEST: f64 = 10.0;
/// An end this near to any node of another way was meant to be that node.
const SAME_PLACE: f64 = 1.0;
/// The cosine of the sharpest turn into a gap and out of it.
const IN_LINE: f64 = 0.85;

pub(crate) fn close(graph: &mut Graph) {
    let vertices = graph.vertices.iter().enumerate().filter(|(_, it)| !it.arms.is_empty());
    let index = RTree::bulk_load(
        vertices.map(|(it, at)| GeomWithData::new(at.at.in_space(), it)).collect(),
    );
    let mut found = Vec::new();
    for (end, vertex) in graph.vertices.iter().enumerate().filter(|(_, it)| !it.has_buffers) {
        let [arm] = vertex.arms[..] else { continue };
        let heading = graph.reach(arm).unit() * -1.0;
        for near in index.locate_within_distance(vertex.at.in_space(), WIDEST * WIDEST) {
            let other = &graph.vertices[near.data];
            let gap = other.at - vertex.at;
            let goes_on = |&onward: &Arm| {
                let (own, theirs, direction) =
                    (graph.tags(arm), graph.tags(onward), graph.reach(onward).unit());
                let is_in_line = gap.unit().dot(heading).min(gap.unit().dot(direction)) >= IN_LINE;
                own.survey.0 == theirs.survey.0
                    && graph.share_gauge([arm, onward])
                    && direction.dot(heading) >= IN_LINE
                    && (gap.metres() < SAME_PLACE || other.arms.len() == 1 && is_in_line)
            };
            if near.data != end && !other.has_buffers && other.arms.iter().any(goes_on) {
                found.push((gap.metres().to_bits(), end, near.data, arm));
            }
        }
    }
    found.sort_unstable();
    let mut is_closed = vec![false; graph.vertices.len()];
    for (_, end, other, arm) in found {
        if !is_closed[end] && !is_closed[other] {
            (is_closed[end], is_closed[other]) = (true, graph.vertices[other].arms.len() == 1);
            let (way, tags) = (graph.segments[arm.segment].way, graph.tags(arm.reversed()));
            graph.segments.push(Segment { ends: [end, other], way, tags, is_gap: true });
            graph.gaps.push([end, other]);
        }
    }
    graph.tidy();
}

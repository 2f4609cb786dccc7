//! Which way a train can go at a node: plain line, points, a slip or a flat crossing.

use authoring::earth::Offset;

use crate::graph::{Arm, Graph};
use crate::tags::NodeTags;

/// The sharpest turn at a junction, in degrees, and that within plain line, which is only roughly drawn.
const SHARPEST: f64 = 60.0;
const SHARPEST_ON_PLAIN_LINE: f64 = 100.0;
/// Lines that cross at no more than this angle have a slip: where the node is tagged as a switch, and
/// where it is not tagged.
const TAGGED_SLIP: f64 = 45.0;
const UNTAGGED_SLIP: f64 = 20.0;

/// Arms that a train can pass between. A flat crossing is two of these at one node.
pub(crate) struct Junction {
    pub(crate) direction: Offset,
    /// Those that leave along the direction, and against it.
    pub(crate) sides: [Vec<Arm>; 2],
}

impl Junction {
    pub(crate) fn is_plain(&self) -> bool {
        self.sides.iter().all(|side| side.len() == 1)
    }

    pub(crate) fn is_slip(&self) -> bool {
        self.sides.iter().all(|side| side.len() > 1)
    }

    /// The side for an arm, and the degrees by which it turns from there.
    fn side_for(&self, direction: Offset) -> (usize, f64) {
        let turn = self.direction.turn_to(direction).abs().to_degrees();
        if turn <= 90.0 { (0, turn) } else { (1, 180.0 - turn) }
    }
}

/// The junctions at one node. The straightest pair of arms makes the first.
pub(crate) fn at(graph: &Graph, vertex: usize, tags: Option<&NodeTags>) -> Vec<Junction> {
    let arms = &graph.vertices[vertex].arms;
    let sharpest = if arms.len() == 2 { SHARPEST_ON_PLAIN_LINE } else { SHARPEST };
    let turn = |[one, other]: [Arm; 2]| {
        (graph.reach(one) * -1.0).turn_to(graph.reach(other)).abs().to_degrees()
    };
    let mut pairs: Vec<[Arm; 2]> = (0..arms.len())
        .flat_map(|first| arms[first + 1..].iter().map(move |&other| [arms[first], other]))
        .filter(|&pair| turn(pair) <= sharpest && graph.share_gauge(pair))
        .collect();
    // Where two kinds of railway cross, each goes on as itself.
    let changes_mode =
        |pair: &[Arm; 2]| graph.tags(pair[0]).survey.0 != graph.tags(pair[1]).survey.0;
    pairs.sort_by_key(|pair| (changes_mode(pair), turn(*pair).to_bits()));
    let slip = match tags {
        Some(NodeTags::Crossing) => -1.0,
        Some(NodeTags::Switch { .. }) => TAGGED_SLIP,
        _ => UNTAGGED_SLIP,
    };
    let (mut junctions, mut left): (Vec<Junction>, _) = (Vec::new(), arms.clone());
    for &[one, other] in &pairs {
        if !left.contains(&one) || !left.contains(&other) {
            continue;
        }
        left.retain(|arm| ![one, other].contains(arm));
        // The chord leans towards the longer segment, and so keeps that straight.
        let direction = (graph.reach(other) + graph.reach(one) * -1.0).unit();
        let is_slip = |it: &&mut Junction| {
            it.side_for(direction).1 <= slip && graph.share_gauge([it.sides[0][0], one])
        };
        match junctions.iter_mut().find(is_slip) {
            Some(junction) => {
                let side = junction.side_for(direction).0;
                junction.sides[side].push(other);
                junction.sides[1 - side].push(one);
            }
            None => junctions.push(Junction { direction, sides: [vec![other], vec![one]] }),
        }
    }
    // Each arm that is left is a branch of the line that it most nearly goes on as, or else ends here.
    for arm in left {
        let mut partners =
            pairs.iter().filter(|pair| pair.contains(&arm)).flatten().filter(|&&it| it != arm);
        let place = |partner: &Arm| {
            let mut sides = (0..junctions.len()).flat_map(|it| [(it, 0), (it, 1)]);
            sides.find(|&(it, side)| junctions[it].sides[side].contains(partner))
        };
        match partners.find_map(place) {
            Some((junction, side)) => junctions[junction].sides[1 - side].push(arm),
            None => junctions.push(Junction {
                direction: graph.reach(arm).unit(),
                sides: [vec![arm], Vec::new()],
            }),
        }
    }
    junctions
}

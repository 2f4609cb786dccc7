//! Which lines belong together, and their colours.

use std::collections::BTreeMap;

use egui::Color32;
use sim_deterministic::Key;
use sim_deterministic::design::{Design, Line, Train};
use sim_deterministic::units::Ticks;

use super::Bounds;
use crate::text::{natural_order, searchable};

/// Colours that are easy to tell apart, on light ground and on dark.
const COLOURS: [u32; 16] = [
    0xe5383b, 0x1d7fe0, 0x2bab4f, 0xf5a300, 0x9b4fd6, 0x00b3b3, 0xf0609e, 0xa0692f, 0x8fbf1f,
    0x4a4fd0, 0xff6b22, 0x0b7d66, 0xb5237c, 0x58b8f2, 0x8c8a1d, 0xb18cf0,
];

/// The lines of one name and colour, which riders know as one: an import has a line for each
/// direction and each way of stopping.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Route {
    pub(crate) name: String,
    pub(crate) searchable: String,
    pub(crate) colour: Color32,
    /// The line with the most stops comes first.
    pub(crate) lines: Vec<Key<Line>>,
    /// The trains whose schedules work it, in key order.
    pub(crate) trains: Vec<Key<Train>>,
    pub(crate) bounds: Option<Bounds>,
    /// The time that its longest run takes.
    pub(crate) longest: Ticks,
    /// Whether its trains keep times of their own, as an import's do.
    pub(crate) has_runs: bool,
}

pub(crate) fn invented_colour(number: usize) -> Color32 {
    let Some(colour) = COLOURS.get(number) else {
        // Steps of the golden ratio keep each hue far from those just before it.
        let hue = (number as f64 * 0.618_033_988_75).fract() as f32;
        return egui::ecolor::HsvaGamma { h: hue, s: 0.72, v: [0.9, 0.7][number % 2], a: 1.0 }
            .into();
    };
    let [_, red, green, blue] = colour.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

/// Feeds with no colours say white, or give every route the same one.
fn colours(given: &[Option<[u8; 3]>]) -> Vec<Color32> {
    let are_all_alike = given.len() > 3 && given.iter().all(|colour| *colour == given[0]);
    let mut invented = (0..).map(invented_colour);
    let choose = |colour: &Option<[u8; 3]>| match *colour {
        Some([r, g, b]) if !are_all_alike && r.min(g).min(b) < 0xf0 => Color32::from_rgb(r, g, b),
        _ => invented.next().expect("there is no end to them"),
    };
    given.iter().map(choose).collect()
}

/// What of a line decides which route it is in, and where in that.
pub(super) fn grouping(line: &Line) -> (&str, Option<[u8; 3]>, usize) {
    (&line.name, line.colour, line.stops.len())
}

/// The routes of some lines that come in key order. They are in order of name, and as yet have
/// only their names, colours and lines.
pub(super) fn gather(lines: impl Iterator<Item = Key<Line>>, design: &Design) -> Vec<Route> {
    // Colours go out in key order, so a line that a player adds changes no other's.
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<(&Line, Vec<_>)>::new());
    for (key, line) in lines.filter_map(|key| Some((key, design.get(key)?))) {
        let alone = line.name.is_empty().then_some(key);
        let place = *places.entry((&line.name, line.colour, alone)).or_insert_with(|| {
            groups.push((line, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push((std::cmp::Reverse(line.stops.len()), key));
    }
    let colours = colours(&groups.iter().map(|(line, _)| line.colour).collect::<Vec<_>>());
    let route = |((line, mut lines), colour): ((&Line, Vec<(_, Key<Line>)>), _)| {
        lines.sort();
        let name = if line.name.is_empty() { "Line".to_owned() } else { line.name.clone() };
        Route {
            searchable: searchable(&name),
            name,
            colour,
            lines: lines.into_iter().map(|(_, key)| key).collect(),
            trains: Vec::new(),
            bounds: None,
            longest: Ticks(0),
            has_runs: false,
        }
    };
    let mut routes: Vec<Route> = groups.into_iter().zip(colours).map(route).collect();
    routes.sort_by(|a, b| natural_order(&a.searchable, &b.searchable));
    routes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distinct(given: &[Option<[u8; 3]>]) -> usize {
        colours(given)
            .iter()
            .map(Color32::to_array)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    }

    #[test]
    fn routes_with_no_colour_worth_the_name_are_told_apart() {
        for colour in [None, Some([255; 3]), Some([0; 3])] {
            assert_eq!(distinct(&[colour; 40]), 40, "{colour:?}");
        }
    }

    #[test]
    fn a_colour_that_was_chosen_is_kept_even_if_routes_share_it() {
        let red = Some([238, 53, 46]);
        assert_eq!(colours(&[red, red, red, None])[..3], [Color32::from_rgb(238, 53, 46); 3]);
    }
}

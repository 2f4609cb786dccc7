//! What the map calls the places around a point.

use basemap::{Label, Mercator, Scene};

use crate::railway::apart;

const REACH_METRES: f64 = 1500.0;
/// A street's name has to be this many times nearer than a place's to come before it.
const STREET_HANDICAP: f64 = 4.0;
const MOST: usize = 4;

/// On one line, and not in capitals if only the style put it in them.
fn plain(text: &str) -> String {
    let text = text.replace("-\n", "-").replace('\n', " ");
    if text.chars().any(char::is_lowercase) {
        return text;
    }
    let word = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_owned() + &rest.to_lowercase()
    };
    text.split_inclusive([' ', '-']).map(word).collect()
}

fn best<'a>(labels: impl Iterator<Item = &'a Label>, at: Mercator) -> Vec<String> {
    let score = |label: &'a Label| {
        let metres = apart(at, label.position) * at.metres_per_unit();
        let handicap = if label.angle == 0.0 { 1.0 } else { STREET_HANDICAP };
        (metres <= REACH_METRES && label.text.contains(char::is_alphabetic))
            .then_some((metres * handicap, &*label.text))
    };
    let mut near: Vec<_> = labels.filter_map(score).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut names = Vec::new();
    for name in near.into_iter().map(|(_, text)| plain(text)) {
        if names.len() == MOST {
            break;
        } else if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Names for a station, from the best.
pub(crate) fn around(scene: &Scene, at: Mercator) -> Vec<String> {
    best(scene.tiles.iter().flat_map(|tile| &tile.mesh.labels), at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_the_line_breaks_and_capitals_of_its_style() {
        assert_eq!(plain("SAINT-\nÉLOI LE\nHAUT"), "Saint-Éloi Le Haut");
        assert_eq!(plain("Gare du\nNord"), "Gare du Nord");
        assert_eq!(plain("新神戸"), "新神戸");
    }
}

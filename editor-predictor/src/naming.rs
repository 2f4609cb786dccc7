//! Names for new things, which nothing else of their kind has.

use basemap::{Mercator, Toponym};
use sim_deterministic::design::Kind;

use crate::Land;
use crate::design_view::DesignView;

/// A place that is not the nearest gives its name only from this near.
const SECOND_PLACE_METRES: f64 = 600.0;
/// The most letters of a map's name that are used.
const MOST_LETTERS: usize = 60;

/// A map's name may be anything. This is on one line, and has at most so many letters.
pub(crate) fn tidy(name: &str, letters: usize) -> String {
    let words: Vec<_> = name.split(|it: char| it.is_control() || it == ' ').collect();
    words.join(" ").trim().chars().take(letters).collect()
}

fn first_free(stem: &str, from: usize, is_free: impl Fn(&String) -> bool) -> String {
    (from..usize::MAX).map(|number| format!("{stem} {number}")).find(is_free).unwrap_or_default()
}

/// As in `Depot 3`.
pub(crate) fn numbered(site: DesignView<'_>, kind: Kind, stem: &str) -> String {
    first_free(stem, 1, |name| !site.has_name(kind, name))
}

/// The nearest place, or else the nearest street, or else a number. `chosen` is taken too.
pub(crate) fn station(site: DesignView<'_>, land: &Land, at: Mercator, chosen: &[&str]) -> String {
    let is_free =
        |name: &String| !site.has_name(Kind::Station, name) && !chosen.contains(&name.as_str());
    let mut near = land.names(at);
    near.iter_mut().for_each(|it| it.name = tidy(&it.name, MOST_LETTERS));
    near.retain(|it| !it.name.is_empty());
    near.sort_by(|a, b| a.is_street.cmp(&b.is_street).then(a.metres.total_cmp(&b.metres)));
    let is_apt = |&(place, it): &(usize, &Toponym)| {
        (place == 0 || it.is_street || it.metres <= SECOND_PLACE_METRES) && is_free(&it.name)
    };
    match (near.iter().enumerate().find(is_apt), near.first()) {
        (Some((_, apt)), _) => apt.name.clone(),
        (None, Some(nearest)) => first_free(&nearest.name, 2, is_free),
        (None, None) => first_free("Station", site.count(Kind::Station) + 1, is_free),
    }
}

//! One line of credit for the map and for the world that is drawn on it.

/// Each notice in a credit. A new one starts at a copyright sign.
fn notices(credit: &str) -> impl Iterator<Item = &str> {
    let starts = || credit.match_indices('©').map(|(start, _)| start);
    let bounds = [0].into_iter().chain(starts()).zip(starts().chain([credit.len()]));
    bounds.map(|(start, end)| credit[start..end].trim())
}

/// The notices of both, less those that another says as well or more fully.
pub(super) fn joined(map: &str, world: &str) -> String {
    let words = |notice: &str| notice.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let says = |notice: &str, other: &str| words(notice).contains(&words(other));
    let added: Vec<&str> = notices(world).filter(|notice| !says(map, notice)).collect();
    if added.is_empty() {
        return map.to_owned();
    }
    let kept = notices(map).filter(|notice| !says(&added.concat(), notice));
    let credits = [kept.collect::<Vec<_>>().join(" "), added.join(" ")];
    credits.into_iter().filter(|credit| !credit.is_empty()).collect::<Vec<_>>().join(" · ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody_is_credited_twice_and_nobody_is_left_out() {
        const OSM: &str = "© OpenStreetMap contributors";
        for [map, world, both] in [
            ["", "", ""],
            ["", OSM, OSM],
            [OSM, "", OSM],
            ["© Tiles © OpenStreetMap Contributors", OSM, "© Tiles © OpenStreetMap Contributors"],
            ["© Tiles © OpenStreetMap", OSM, "© Tiles · © OpenStreetMap contributors"],
            ["Aerial survey", OSM, "Aerial survey · © OpenStreetMap contributors"],
        ] {
            assert_eq!(joined(map, world), both);
        }
    }
}

//! The form for a real city.

use super::*;

#[test]
fn a_city_with_a_timetable_is_asked_for_once_it_has_its_feed_and_its_day() {
    let mut player = Player::new(alone(World::default()), Look::default());
    player.press(Key::Escape);
    player.click("Your own city");
    player.click("Track and timetable");
    for (field, text) in
        [("A .osm.pbf", "city.osm.pbf"), ("A .zip file", "feed.zip"), ("YYYY", "2026-03-10")]
    {
        player.click("Make the city");
        // The launcher refuses every city in these words.
        assert_eq!(player.place_of("not here"), None);
        player.click(field);
        player.write(text);
    }
    player.click("Make the city");
    player.find("not here");
}

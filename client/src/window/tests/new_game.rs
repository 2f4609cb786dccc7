//! The choice of a place, a seed and a difficulty.

use super::*;
use crate::settings::Change;

fn on_the_new_page() -> Player {
    let mut player = Player::new(alone(World::default()), Look::default());
    player.press(Key::Escape);
    player.find("New game");
    player
}

#[test]
fn a_region_is_asked_for_with_its_seed_and_a_difficulty_whose_terms_are_shown() {
    let mut player = on_the_new_page();
    player.app.preferences.file.change(Change::Currency("€".to_owned()));
    player.find("€4,000,000 cash, €4,000,000 credit at 12%, cars at 75 km/h.");
    player.choose("Sandbox");
    player.find("Unlimited money, cars at");
    player.choose("1");
    player.write("7x");
    player.find("A seed is a whole number");
    player.choose("Start empty");
    assert!(player.app.pending.is_none() && player.app.panels.start.fault.is_none());

    player.click("Draw one");
    let seed =
        player.until("a seed", |it| it.texts.iter().rev().find_map(|it| it.0.parse::<u64>().ok()));
    player.click("With its railway");
    player.choose("Start the region");
    player.find(&format!("no region {seed}, sandbox, railway true"));
}

#[test]
fn each_goal_has_its_brief_and_no_difficulty_and_opens_with_its_railway_in_view() {
    let mut player = on_the_new_page();
    player.choose("Goals");
    let goals = scenario::GOALS.map(|it| it.world().unwrap().design().company().goal.clone());
    for goal in goals.iter().map(|goal| goal.as_ref().unwrap()) {
        player.choose(&goal.title);
        let brief = player.find(&goal.brief);
        let brief = player.texts.iter().find(|it| it.1.center() == brief).unwrap().1;
        assert!(brief.bottom() < player.find("Play this goal").y - 16.0, "{}", goal.title);
    }
    assert_eq!(player.place_of("Difficulty"), None);
    player.choose("Play this goal");
    player.until("the goal", |it| (!it.app.panels.start.is_open).then_some(()));
    let (railway, camera) =
        (&player.app.session.snapshot.as_ref().unwrap().railway, &player.app.camera);
    assert_eq!(railway.design().company().goal, goals[4]);
    assert!(
        railway.stations.iter().all(|it| camera.clear.contains(camera.view.pixel(it.at).into()))
    );
}

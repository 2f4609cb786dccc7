//! The goal's card, and what abandons a goal.

use sim_deterministic::Verdict;
use sim_deterministic::design::{Bound, Company, Goal, Habits, Station, Target};
use sim_deterministic::units::Money;

use super::*;
use crate::panels::Subject;

const DAY: i64 = 24 * 360_000;

pub(super) fn example(name: &str) -> World {
    let path = format!("{}/../examples/goals/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    scenario::read_scenario(Path::new(&path)).unwrap()
}

pub(super) fn station(world: &World, name: &str) -> sim_deterministic::Key<Station> {
    world.design().iter::<Station>().find(|it| it.1.name == name).unwrap().0
}

pub(super) fn company(player: &Player) -> &Company {
    player.app.session.snapshot.as_ref().unwrap().railway.design().company()
}

fn verdict(player: &Player) -> Option<Verdict> {
    Some(player.app.session.snapshot.as_ref()?.finance.attainment.as_ref()?.verdict)
}

#[test]
fn the_card_has_the_goal_in_words_with_the_figures_of_today_and_yesterday() {
    let mut world = example("standing-room");
    step(&mut world, DAY + 8 * 360_000);
    let attainment = world.query().attainment().unwrap();
    let targets = &world.design().company().goal.as_ref().unwrap().targets;
    let riders = targets.iter().position(|it| matches!(it.measure, Bound::Riders(_))).unwrap();
    let mut player = Player::new(alone(world), Look::default());
    for words in [
        "Standing room only",
        "outgrown its trams",
        "Day 2 of 5",
        "the end of 5 Jan",
        "Tue 2 Jan",
        "At least 36,000 people a day arrive",
        "No more than 1% give up",
        "No more than 6 trains",
    ] {
        player.find(words);
    }
    player.find_beside("Days in a row", "0 of 2");
    player.find_beside("Today", &attainment.today[riders].unwrap().to_string());
    player.find_beside("Yesterday", &attainment.judged[riders].unwrap().to_string());
    player.choose("Hide");
    player.until("it to fold", |it| it.place_of("Deadline").is_none().then_some(()));
}

#[test]
fn the_card_says_when_the_goal_is_won_and_when_it_is_lost() {
    for (least, notice) in [(0, "Goal won, on day 1"), (1, "Goal lost: day 1 ended")] {
        let targets = vec![Target { measure: Bound::Balance(Money(least)), line: None, at: None }];
        let goal = Goal {
            title: "Solvent".into(),
            brief: "Owe nothing.".into(),
            by_day: 1,
            days: 1,
            targets,
        };
        let mut world = World::default();
        let company = Company {
            goal: Some(Box::new(goal)),
            ..example("first-tram").design().company().clone()
        };
        let company = Company { capital: Some(Money(0)), ..company };
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
        step(&mut world, DAY + 200);
        Player::new(alone(world), Look::default()).find(notice);
    }
}

#[test]
fn the_options_warn_of_just_those_changes_that_abandon_the_goal() {
    let mut player = Player::new(alone(example("first-tram")), Look::default());
    player.size.y = 1000.0;
    for (switch, abandons) in [("A very late train", false), ("People choose", true)] {
        player.app.focus.wants_editor = Some(Subject::Company);
        player.click(switch);
        player.find("Apply");
        assert_eq!(player.place_of("abandons the goal").is_some(), abandons, "{switch}");
        player.choose("Apply");
        player.until("it to close", |it| it.app.panels.editors.title().is_none().then_some(()));
        assert_eq!(
            verdict(&player),
            Some(if abandons { Verdict::Abandoned } else { Verdict::Open })
        );
    }
    player.find("Goal abandoned");
    assert_eq!(
        company(&player).habits,
        Habits { usual_catchment: Default::default(), ..Habits::CAPTIVE }
    );
}

#[test]
fn sandbox_is_one_click_and_says_first_that_it_abandons_the_goal() {
    let mut player = Player::new(alone(example("first-tram")), Look::default());
    player.choose("Accounts");
    player.find("It abandons the goal");
    player.choose("Switch to sandbox");
    player.find("Unlimited money");
    assert_eq!((company(&player).capital, verdict(&player)), (None, None));
}

//! Accounts, loans, selling, and the company's options for money.

use sim_deterministic::design::{Company, Difficulty, Economy, Habits, Line, Train};
use sim_deterministic::units::Money;

use super::goals::{company, example};
use super::*;
use crate::panels::Subject;

fn whole(sum: Money) -> String {
    (sum.0 / 100).to_string()
}

fn changed(mut world: World, change: impl FnOnce(Company) -> Company) -> World {
    let company = change(Company { goal: None, ..world.design().company().clone() });
    world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
    world
}

#[test]
fn each_month_has_its_accounts_and_closes_with_the_balance_that_there_then_was() {
    // It begins on Wednesday 31 January.
    let last_day = |it: Company| Company { first_week: it.first_week + 4, first_weekday: 2, ..it };
    let mut world = changed(example("in-the-red"), last_day);
    step(&mut world, 24 * 360_000);
    let closing = world.query().balance();
    step(&mut world, 8 * 360_000);
    let line = world.design().iter::<Line>().next().map(|it| (it.0, it.1.name.clone())).unwrap();
    let (query, before) = (world.query(), world.query().statements(None).len() - 2);
    let (january, own) = (query.statements(None)[before], query.statements(Some(line.0))[0]);
    let (balance, book_value) = (query.balance(), query.book_value());
    let mut player = Player::new(alone(world), Look::default());
    player.press(Key::F9);
    assert!(player.find("Feb 2029").x < player.find("Jan 2029").x);
    player.find_beside("Profit", &whole(january.profit()));
    player.find_beside("Book value", &whole(book_value));
    [balance, closing].into_iter().for_each(|it| player.find_beside("Closing balance", &whole(it)));
    player.choose(&line.1);
    player.find_beside("Contribution", &whole(own.fares - own.running));
}

#[test]
fn the_loan_stops_at_its_limit_and_options_that_were_open_meanwhile_leave_it_alone() {
    let world = example("standing-room");
    let (balance, limit) = (world.query().balance(), world.design().company().economy.loan_limit);
    let mut player = Player::new(alone(world), Look::default());
    player.app.focus.wants_editor = Some(Subject::Company);
    player.press(Key::F9);
    let owe = |player: &mut Player, verb: &str, eighths: i64| {
        player.click(verb);
        player.until("the loan", |it| (company(it).loan.0 == limit.0 / 8 * eighths).then_some(()));
    };
    (1..=8).for_each(|eighths| owe(&mut player, "Borrow 500,000", eighths));
    player.find_beside("In hand", &whole(balance + limit));
    assert_eq!(player.place_of("Borrow 500,000"), None);
    owe(&mut player, "Repay 500,000", 7);
    ["A very late train", "Apply"].into_iter().for_each(|words| player.click(words));
    player
        .until("the change", |it| company(it).dispatching.drop_cycle_after.is_none().then_some(()));
    assert_eq!(company(&player).loan.0, limit.0 / 8 * 7);
}

#[test]
fn an_old_world_can_take_up_choice_books_and_a_limit_on_money() {
    let old =
        |it| Company { habits: Habits::CAPTIVE, economy: Economy::STILL, capital: None, ..it };
    let mut player = Player::new(alone(changed(example("first-tram"), old)), Look::default());
    player.size.y = 1000.0;
    player.press(Key::F9);
    player.find("keeps no books");
    for words in [
        "Company options",
        "People choose between train and road",
        "Unlimited money",
        "Keep books",
        "Apply",
    ] {
        player.choose(words);
    }
    player.find_beside("In hand", &whole(Difficulty::Normal.cash().unwrap()));
    player.find("Closing balance");
    assert_eq!(company(&player).habits, Habits::USUAL);
}

#[test]
fn what_is_sold_is_said_to_bring_in_what_it_then_does() {
    let mut world = example("standing-room");
    step(&mut world, 3 * 360_000);
    let (train, before) = (world.design().iter::<Train>().next().unwrap().0, world.query());
    let mut sold = world.clone();
    sold.apply(game_loop::FIRST_PLAYER, &Command::Remove(vec![train.into()])).unwrap();
    let price = before.asset_value() - sold.query().asset_value();
    let proceeds = sold.query().balance() - before.balance();
    assert!(proceeds < price);
    let snapshot = crate::viewer::glance(&world, |_| Default::default());
    assert!((snapshot.finance.proceeds(price) - proceeds).0.abs() <= 2);
}

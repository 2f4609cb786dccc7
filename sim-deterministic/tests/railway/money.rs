//! What building costs, and what borrowing and selling do.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::choosing::{city, set};
use crate::layout::*;
use crate::passengers::HOUR;

#[test]
fn track_costs_by_its_length_and_level_and_an_undo_returns_the_money() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 1000.0]);
    let thousands = |layout: &Layout| (layout.world.query().asset_value().0 + 50_000) / 100_000;
    assert_eq!(thousands(&layout), 50);
    layout.edit(Command::MoveNode(nodes[1], at(2000.0, 0.0))).unwrap();
    assert_eq!(thousands(&layout), 100);
    let tunnel = Piece { depth: -1, ..layout.world.design().get(pieces[0]).unwrap().clone() };
    layout.edit(Command::Replace(vec![tunnel.keyed(pieces[0])])).unwrap();
    assert_eq!(thousands(&layout), 600);
    (0..3).for_each(|_| layout.edit(Command::Undo).unwrap());
    assert_eq!(layout.world.query().asset_value(), Money(0));
}

#[test]
fn what_the_company_cannot_pay_for_is_refused_unless_money_is_unlimited() {
    let mut layout = Layout::default();
    let company = Company { capital: Some(Money::whole(150_000)), ..Company::default() };
    layout.edit(Command::SetCompany(company)).unwrap();
    let first = layout.add(Station::new("One", at(0.0, 0.0)));
    let second = Command::Build(vec![Station::new("Two", at(900.0, 0.0)).keyed(layout.key())]);
    let refusal = layout.edit(second.clone()).unwrap_err();
    assert_eq!(refusal.to_string(), "it costs 100,000, and the company has 50,000");

    // In debt, it can still do what is free, and sell.
    let company = Company { capital: Some(Money(0)), ..Company::default() };
    layout.edit(Command::SetCompany(company)).unwrap();
    layout.edit(Command::Rename(first.into(), "Uno".into())).unwrap();
    layout.edit(Command::Remove(vec![first.into()])).unwrap();
    assert!(matches!(layout.edit(Command::Undo), Err(Refusal::TooDear { .. })));
    layout.edit(Command::SetCompany(Company::default())).unwrap();
    layout.edit(second).unwrap();
}

#[test]
fn an_undo_soon_after_refunds_in_full_and_a_later_one_only_sells() {
    let (mut layout, ..) = city(500);
    let mut gain = |command, hours: i64| {
        layout.step(100 * HOUR * hours);
        let before = layout.world.query().balance();
        layout.edit(command).unwrap();
        (layout.world.query().balance() - before).0 / 100_000
    };
    let halt: Key<Station> = Key::counted(ME, 1000);
    assert_eq!(gain(Command::Build(vec![Station::new("Halt", at(0.0, 9e3)).keyed(halt)]), 0), -100);
    assert_eq!([gain(Command::Undo, 5), gain(Command::Redo, 0)], [100, -100]);
    // It goes for 70% of a worth that has hardly fallen, and that sale too can be taken back.
    assert_eq!([gain(Command::Undo, 2), gain(Command::Redo, 1)], [69, -69]);
    assert_eq!([gain(Command::Remove(vec![halt.into()]), 0), gain(Command::Undo, 7)], [69, -100]);
}

#[test]
fn a_loan_pays_for_building_costs_interest_and_is_repaid_only_from_money_in_hand() {
    let (mut layout, _, line, _) = city(500);
    let built = layout.world.query().asset_value();
    let start = Date { month: Month(2029 * 12), day: 31 }.week_and_weekday().unwrap();
    set(&mut layout, |it| (it.capital, (it.first_week, it.first_weekday)) = (Some(built), start));
    let halt = Command::Build(vec![Station::new("Halt", at(0.0, 9e3)).keyed(layout.key())]);
    assert!(matches!(layout.edit(halt.clone()), Err(Refusal::TooDear { .. })));
    set(&mut layout, |it| it.loan = Money::whole(730_000));
    layout.edit(halt).unwrap();
    let owing =
        |loan| Command::SetCompany(Company { loan, ..layout.world.design().company().clone() });
    let (none, too_much) = (owing(Money(0)), owing(Money::whole(4_000_001)));
    assert!(matches!(layout.edit(none), Err(Refusal::TooDear { .. })));
    assert!(matches!(layout.edit(too_much), Err(Refusal::Invalid(..))));

    layout.until(48 * HOUR);
    let query = layout.world.query();
    let ([january, february], own) = (query.statements(None), query.statements(Some(line))) else {
        panic!()
    };
    assert_eq!([january.month, february.month].map(|it| it.to_string()), ["2029-01", "2029-02"]);
    // 12% of 730,000 is 240 a day, and the railway loses 10% in a year.
    assert_eq!([january.interest, february.interest], [Money::whole(240); 2]);
    assert_eq!((february.depreciation.0 * 3650 * 100 / query.book_value().0 + 1) / 2, 50);
    assert_eq!(
        (own[1].fares, own[1].running, own[1].interest),
        (february.fares, february.running, Money(0))
    );
    assert!(february.fares > Money(0) && february.running > Money(0));
}

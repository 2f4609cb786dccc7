//! What building costs.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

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

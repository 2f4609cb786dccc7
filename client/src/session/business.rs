//! What the window is told of passengers and money.

use sim_deterministic::units::Money;
use sim_deterministic::{Account, Figures, World};

use super::sight::Interest;
use crate::railway::{Railway, Thing};

#[derive(Default)]
pub(crate) struct Business {
    pub(crate) balance: Money,
    /// Whose these are: the selected thing's, or else the company's.
    pub(crate) owner: Option<Thing>,
    /// Who is on the selected train, or at the selected station.
    pub(crate) present: Option<(Thing, u64)>,
    /// Each hour with its number, while the charts are open.
    pub(crate) hours: Vec<(u32, Figures)>,
}

impl Business {
    pub(super) fn of(world: &World, railway: &Railway, interest: Interest) -> Self {
        let present = interest.selected.and_then(|thing| match thing {
            Thing::Train(train) => Some((thing, world.query().aboard(train))),
            Thing::Station(station) => Some((thing, world.query().waiting(station))),
            _ => None,
        });
        let owner =
            interest.selected.filter(|it| matches!(it, Thing::Station(_) | Thing::Route(_)));
        let accounts = match owner {
            _ if !interest.wants_figures => Vec::new(),
            Some(Thing::Station(station)) => vec![Account::Station(station)],
            Some(Thing::Route(line)) => {
                let lines = railway.route(line).into_iter().flat_map(|route| &route.lines);
                lines.copied().map(Account::Line).collect()
            }
            _ => vec![Account::Company],
        };
        let hours = accounts.into_iter().map(|account| world.query().hours(account)).reduce(
            |mut sum, more| {
                sum.iter_mut().zip(more).for_each(|(sum, more)| sum.1 += more.1);
                sum
            },
        );
        Self { balance: world.query().balance(), owner, present, hours: hours.unwrap_or_default() }
    }
}

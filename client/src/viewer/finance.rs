//! What the window is told of passengers and money.

use sim_deterministic::units::Money;
use sim_deterministic::{Account, Figures, World};

use super::snapshot::Interest;
use crate::railway::{MapItem, Railway};

#[derive(Default)]
pub(crate) struct Finance {
    pub(crate) balance: Money,
    /// Whose these are: the selected thing's, or else the company's.
    pub(crate) owner: Option<MapItem>,
    /// Who is on the selected train, or at the selected station.
    pub(crate) present: Option<(MapItem, u64)>,
    /// Each hour with its number, while the charts are open.
    pub(crate) hours: Vec<(u32, Figures)>,
}

impl Finance {
    pub(super) fn of(world: &World, railway: &Railway, interest: Interest) -> Self {
        let present = interest.selected.and_then(|thing| match thing {
            MapItem::Train(train) => Some((thing, world.query().aboard(train))),
            MapItem::Station(station) => Some((thing, world.query().waiting(station))),
            _ => None,
        });
        let owner =
            interest.selected.filter(|it| matches!(it, MapItem::Station(_) | MapItem::Route(_)));
        let accounts = match owner {
            _ if !interest.wants_figures => Vec::new(),
            Some(MapItem::Station(station)) => vec![Account::Station(station)],
            Some(MapItem::Route(line)) => {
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

//! What the window is told of passengers and money.

use sim_deterministic::units::Money;
use sim_deterministic::{Account, Attainment, Figures, Verdict, World};

use super::snapshot::Interest;
use crate::railway::{Bounds, MapItem, Railway};

/// Crowds are counted only while what is in view is no wider than this, in map units. That is a
/// large window at the zoom from which they are drawn.
const WIDEST_FOR_CROWDS: f64 = 1.6e-4;
/// How far a platform that is in view may be from its station, in metres.
const FARTHEST_PLATFORM: f64 = 1000.0;

#[derive(Default)]
pub(crate) struct Finance {
    pub(crate) balance: Money,
    /// What was paid for all that stands, and what selling it all would bring in.
    resale: [Money; 2],
    pub(crate) attainment: Option<Attainment>,
    /// The company's figures since tick 0.
    pub(crate) ever: Figures,
    /// Whose these are: the selected thing's, or else the company's.
    pub(crate) owner: Option<MapItem>,
    /// Who is on the selected train, or at the selected station.
    pub(crate) present: Option<(MapItem, u64)>,
    /// Who is at each station nearby, by its place, while the view is close.
    pub(crate) crowds: Vec<(u32, u64)>,
    /// Each hour with its number, while the charts are open.
    pub(crate) hours: Vec<(u32, Figures)>,
}

fn crowds(world: &World, railway: &Railway, region: Bounds) -> Vec<(u32, u64)> {
    let mut crowds = Vec::new();
    if region.longest_side() <= WIDEST_FOR_CROWDS {
        let region = region.grown(FARTHEST_PLATFORM / region.middle().metres_per_unit());
        railway.stations.index.visit(region, 0.0, &mut |entry| {
            let waiting = world.query().waiting(railway.stations[entry.item as usize].key);
            crowds.push((entry.item, waiting));
        });
    }
    crowds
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
        let (crowds, hours) = (crowds(world, railway, interest.region), hours.unwrap_or_default());
        let (query, paid) = (world.query(), world.query().asset_value());
        let (resale, attainment) = ([paid, query.proceeds(paid)], query.attainment());
        Self {
            balance: query.balance(),
            resale,
            attainment,
            ever: query.figures(),
            owner,
            present,
            crowds,
            hours,
        }
    }

    /// What selling things that cost this much would bring in. All that is built wears as one.
    pub(crate) fn proceeds(&self, price: Money) -> Money {
        let [paid, proceeds] = self.resale.map(|it| i128::from(it.0));
        (i128::from(price.0) * proceeds).checked_div(paid).map_or(price, |it| Money(it as i64))
    }

    pub(crate) fn has_open_goal(&self) -> bool {
        self.attainment.as_ref().is_some_and(|it| it.verdict == Verdict::Open)
    }
}

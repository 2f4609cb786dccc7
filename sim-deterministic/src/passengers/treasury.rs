//! Accounts by month, and what the railway is still worth.
//!
//! All that is built wears as one pool, so nothing needs an age of its own.

use serde::{Deserialize, Serialize};

use super::Passengers;
use super::accounts::{Accounts, Figures};
use crate::commands::WriteOff;
use crate::design::{Company, Economy, Line, Month};
use crate::key::Key;
use crate::limits;
use crate::units::{Money, Permille, Seconds};

const HOURS_IN_A_YEAR: i64 = 365 * 24;

/// The accounts of one month. A line has only the first three figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// Which month.
    pub month: Month,
    /// People who got on a train.
    pub boarded: u64,
    /// Fares taken.
    pub fares: Money,
    /// The cost of running trains.
    pub running: Money,
    /// The cost of keeping all that is built.
    pub upkeep: Money,
    /// Interest on the loan.
    pub interest: Money,
    /// Worth that was lost by wear and in selling. No money is paid for it.
    pub depreciation: Money,
    /// What was paid for building and buying, less what sales brought in.
    pub invested: Money,
    /// What was borrowed, less what was repaid.
    pub borrowed: Money,
}

impl Statement {
    /// Fares, less every cost and depreciation.
    pub fn profit(&self) -> Money {
        self.fares - self.running - self.upkeep - self.interest - self.depreciation
    }

    /// What it added to the balance.
    pub fn cash_flow(&self) -> Money {
        self.profit() + self.depreciation - self.invested + self.borrowed
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Treasury {
    /// The part of the price of all that stands which has worn away.
    pub(crate) worn: Money,
    /// What all that has been sold had cost, less what it brought in.
    pub(crate) unrefunded: Money,
    pub(crate) months: Vec<Statement>,
}

/// A line's accounts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LineBook {
    pub(crate) months: Vec<Statement>,
    /// How full its last few trains were on leaving each stop.
    pub(crate) loads: Vec<Permille>,
}

fn part(sum: Money, parts: i64, of: i64) -> Money {
    Money((i128::from(sum.0) * i128::from(parts) / i128::from(of.max(1))) as i64)
}

/// The statement under way. It is the last one even if the calendar has been put back.
fn open(months: &mut Vec<Statement>, month: Month, most: usize) -> &mut Statement {
    if months.last().is_none_or(|last| last.month < month) {
        months.drain(..(months.len() + 1).saturating_sub(most));
        months.push(Statement { month, ..Statement::default() });
    }
    let last = months.len() - 1;
    &mut months[last]
}

impl Accounts {
    /// Changes the month's statement of the company and of a line, if books are kept.
    pub(super) fn post(
        &mut self,
        (company, now): (&Company, Seconds),
        line: Option<Key<Line>>,
        change: impl Fn(&mut Statement),
    ) {
        if !company.economy.keeps_books {
            return;
        }
        let month = company.date(now.tick()).month;
        change(open(
            &mut self.treasury.entry(0, Treasury::default).months,
            month,
            limits::MONTHS_KEPT,
        ));
        if let Some(line) = line {
            let book = self.line_books.entry(line.raw(), LineBook::default);
            change(open(&mut book.months, month, limits::LINE_MONTHS_KEPT));
        }
    }

    fn worn(&self) -> Money {
        self.treasury.get(0).map(|it| it.worn).unwrap_or_default()
    }

    /// Pays an hour's upkeep and interest, and wears the railway for an hour.
    pub(super) fn pay_for_hour(
        &mut self,
        (company, now): (&Company, Seconds),
        asset_value: Money,
        upkeep: Money,
    ) {
        let hourly = |sum, rate: Permille| part(sum, rate.0.into(), 1000 * HOURS_IN_A_YEAR);
        let interest = hourly(company.loan, company.economy.interest);
        let wear = hourly(asset_value - self.worn(), company.economy.depreciation);
        if wear > Money(0) {
            self.treasury.entry(0, Treasury::default).worn += wear;
        }
        self.enter(now, None, None, Figures { costs: upkeep + interest, ..Figures::default() });
        self.post((company, now), None, |month| {
            month.upkeep += upkeep;
            month.interest += interest;
            month.depreciation += wear.max(Money(0));
        });
    }
}

impl Passengers {
    /// What is lost by an edit that adds `cost` to what stands, which is nothing unless it sells.
    pub(crate) fn write_off(&self, cost: Money, asset_value: Money, economy: Economy) -> WriteOff {
        let price = (Money(0) - cost).max(Money(0));
        let worn = part(self.books.worn(), price.0.min(asset_value.0), asset_value.0);
        let proceeds = part(price - worn, economy.resale.0.into(), 1000);
        WriteOff { worn, unrefunded: price - proceeds }
    }

    /// Enters a player's edit, after which all that stands has cost `asset_value`.
    pub(crate) fn settle(
        &mut self,
        [cost, borrowed, asset_value]: [Money; 3],
        WriteOff { worn, unrefunded }: WriteOff,
        (company, now): (&Company, Seconds),
    ) {
        let before = self.books.worn();
        let after = (before - worn).min(asset_value).max(Money(0));
        if (after, unrefunded) != (before, Money(0)) {
            let treasury = self.books.treasury.entry(0, Treasury::default);
            (treasury.worn, treasury.unrefunded) = (after, treasury.unrefunded + unrefunded);
        }
        if [cost, borrowed, unrefunded] != [Money(0); 3] {
            self.books.post((company, now), None, |month| {
                month.invested += cost + unrefunded;
                month.borrowed += borrowed;
                month.depreciation += unrefunded + after - before;
            });
        }
    }

    pub(crate) fn unrefunded(&self) -> Money {
        self.books.treasury.get(0).map(|it| it.unrefunded).unwrap_or_default()
    }

    pub(crate) fn worn(&self) -> Money {
        self.books.worn()
    }

    pub(crate) fn statements(&self, line: Option<Key<Line>>) -> &[Statement] {
        let months = match line {
            Some(line) => self.books.line_books.get(line.raw()).map(|it| &it.months),
            None => self.books.treasury.get(0).map(|it| &it.months),
        };
        months.map_or(&[], |months| months)
    }
}

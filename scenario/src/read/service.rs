//! A line's service plan, and the edits that `timetabling` works out.

use sim_deterministic::design::{Line, ServicePeriod, ServicePlan, Stock, Train};
use sim_deterministic::units::{DAY, Seconds, Tick};
use sim_deterministic::{Author, Command, Key};
use timetabling::{Revision, Supply};

use super::Reader;
use crate::clock::{seconds, seconds_since_midnight};
use crate::names::Named;
use crate::value::{Fields, Value};

pub(crate) const PLAN_KEYS: [&str; 6] = ["periods", "first", "last", "cancelled", "extra", "depot"];

fn time_of_day(value: Value<'_>) -> Option<Seconds> {
    value.parsed(seconds_since_midnight)
}

/// A time that is earlier than the one it must follow is on the next day.
fn following(start: Seconds, end: Seconds) -> Seconds {
    if end < start { end + DAY } else { end }
}

impl Reader {
    fn period(&self, value: Value<'_>) -> Option<ServicePeriod> {
        let fields = value.fields(&["days", "from", "to", "headway"])?;
        let days = fields.or("days", [true; 7], |days| self.calendar().days(days));
        let [from, to] = ["from", "to"].map(|key| fields.need(key, time_of_day));
        let headway = fields.need("headway", seconds);
        Some(ServicePeriod {
            days: days?,
            from: from?,
            to: following(from?, to?),
            headway: headway?,
        })
    }

    fn departures(&self, value: Value<'_>) -> Option<Vec<Seconds>> {
        let mut times = value.list(|time| self.calendar().weekly(time))?.concat();
        times.sort_unstable();
        times.dedup();
        Some(times)
    }

    pub(crate) fn plan(&self, fields: &Fields<'_>) -> Option<ServicePlan> {
        let periods = fields.need("periods", |periods| periods.list(|it| self.period(it)));
        let [first, last] = ["first", "last"].map(|key| fields.maybe(key, time_of_day));
        let [cancelled, extra] =
            ["cancelled", "extra"].map(|key| fields.or(key, Vec::new(), |it| self.departures(it)));
        let periods = periods?;
        let first = first?.or(periods.iter().map(|it| it.from).min()).unwrap_or_default();
        let latest = periods.iter().map(|it| it.to).max().unwrap_or(first);
        let last = following(first, last?.unwrap_or(latest.min(Seconds(first.0 + DAY.0 - 1))));
        Some(ServicePlan { first, last, periods, cancelled: cancelled?, extra: extra? })
    }

    /// Trains of some stock, or else of the kind that a line has.
    pub(crate) fn supply(
        &self,
        (line, stock): (Key<Line>, Option<Key<Stock>>),
        fields: &Fields<'_>,
        now: Tick,
    ) -> Option<Supply> {
        let (design, depot) = (self.design(), fields.maybe("depot", |id| self.find(id))?);
        let lines = timetabling::patterns_of(line, design);
        let own = timetabling::trains_of(&lines, design).next().map(|(_, train)| train.stock);
        let stock = stock.or(own).or_else(|| {
            fields.whole.refuse("no train works the line yet, so it needs a stock to buy")
        })?;
        Some(Supply { stock: (stock, design.get(stock)?.clone()), depot, now })
    }

    /// Makes an edit that has been worked out, and lets the trains that it buys be named.
    pub(crate) fn revise(
        &mut self,
        revision: Result<Revision, timetabling::Error>,
        place: Value<'_>,
    ) -> Option<Command> {
        let revision =
            revision.map_err(|why| place.report(self.names.in_words(&why.to_string()))).ok()?;
        let mut key = |train: &Train| {
            let counted = self.counted.as_mut().map(|(author, counter)| {
                *counter += 1;
                Key::counted(*author, *counter)
            });
            let key = counted.unwrap_or_else(|| Key::derived(&train.name));
            Train::directory_mut(&mut self.names).enter(&train.name, key);
            key
        };
        let keys: Vec<Key<Train>> = revision.bought.iter().map(&mut key).collect();
        let command = revision.command(self.design(), keys);
        let result = self.world.apply(self.counted.map_or(Author::SCENARIO, |it| it.0), &command);
        self.accepted(result, place).map(|()| command)
    }

    /// Gives a line of a scenario the fleet and the rosters of its service plan.
    pub(super) fn roster(
        &mut self,
        line: Key<Line>,
        stock: Option<Key<Stock>>,
        fields: &Fields<'_>,
    ) -> Option<()> {
        if self.counted.is_some() {
            return fields.whole.refuse("a script gives a line its service with the verb service");
        }
        let supply = self.supply((line, stock), fields, Tick(0))?;
        let record = timetabling::opened(self.design().get(line)?, self.design());
        self.revise(timetabling::serve(line, record, &supply, &self.world), fields.whole).map(drop)
    }
}

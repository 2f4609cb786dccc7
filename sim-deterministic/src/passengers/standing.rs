//! How the players stand with their goal.

use serde::{Deserialize, Serialize};

use super::Passengers;
use super::accounts::{Account, Figures};
use crate::design::{Bound, Company, Design, Goal, Kind, Line, Station, Target};
use crate::duty::MadeCall;
use crate::units::{DAY, Money, Seconds};

/// What has come of a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// It can still be won.
    #[default]
    Open,
    /// It was won at the end of this day, counted from 1.
    Won(u16),
    /// Its last day has passed.
    Lost,
    /// Somebody changed the terms that it was set on.
    Abandoned,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) verdict: Verdict,
    /// The days in a row, up to yesterday, on which every target was met.
    pub(crate) streak: u16,
    /// For each target, today's calls that count, and those on time or else the greatest delay.
    pub(crate) calls: Vec<[u32; 2]>,
    pub(crate) yesterday: Vec<Option<i64>>,
}

/// How a goal stands. Each figure is in the unit of its [`Bound::figure`], if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attainment {
    /// What has come of it.
    pub verdict: Verdict,
    /// The days in a row on which every target has been met.
    pub streak: u16,
    /// Each target's figure for the day so far.
    pub today: Vec<Option<i64>>,
    /// Those of the last day that was judged.
    pub judged: Vec<Option<i64>>,
}

fn is_named(wanted: &Option<String>, name: Option<&String>) -> bool {
    wanted.is_none() || wanted.as_ref() == name
}

impl Passengers {
    fn verdict(&self) -> Verdict {
        self.books.standing.get(0).map(|it| it.verdict).unwrap_or_default()
    }

    /// Abandons a goal whose terms are changed, and any that follows another.
    pub(super) fn keep_to_terms(&mut self, before: &Company, after: &Company) {
        let is_open = self.verdict() == Verdict::Open;
        let is_changed = is_open && before.goal.is_some() && !before.has_the_terms_of(after);
        if is_changed || !is_open && after.goal.is_some() && after.goal != before.goal {
            self.books
                .standing
                .put(0, Standing { verdict: Verdict::Abandoned, ..Standing::default() });
        }
    }

    pub(crate) fn count_towards(&mut self, goal: &Goal, call: &MadeCall, design: &Design) {
        let platform = call.platform.and_then(|platform| design.get(platform));
        let Some(platform) = platform.filter(|_| self.verdict() == Verdict::Open) else { return };
        let line = call.service.line(design).map(|line| &line.name);
        let station = design.get(platform.station).map(|station| &station.name);
        let late =
            (call.arrival.since(call.planned_arrival).0 / 100).clamp(0, u32::MAX.into()) as u32;
        let counts = &mut self.books.standing.entry(0, Standing::default).calls;
        counts.resize(goal.targets.len(), [0; 2]);
        for (target, [calls, other]) in goal.targets.iter().zip(counts) {
            if is_named(&target.line, line) && is_named(&target.at, station) {
                *calls = calls.saturating_add(1);
                *other = match target.measure {
                    Bound::Punctuality { within, .. } => {
                        other.saturating_add((late <= within.0).into())
                    }
                    Bound::GreatestDelay(_) => late.max(*other),
                    Bound::Calls(_) | Bound::Fleet(_) | Bound::Riders(_) => 0,
                    Bound::GaveUp(_) | Bound::Profit(_) | Bound::Balance(_) => 0,
                };
            }
        }
    }

    fn figures_of(&self, target: &Target, day: u32, design: &Design) -> Figures {
        let accounts: Vec<Account> = match (&target.line, &target.at) {
            (Some(name), _) => {
                let named = design.iter::<Line>().filter(|(_, line)| line.name == *name);
                named.map(|(key, _)| Account::Line(key)).collect()
            }
            (_, Some(name)) => {
                let named = design.iter::<Station>().filter(|(_, station)| station.name == *name);
                named.map(|(key, _)| Account::Station(key)).collect()
            }
            _ => vec![Account::Company],
        };
        let (hours, mut sum) =
            (accounts.into_iter().flat_map(|it| self.hours(it)), Figures::default());
        hours.filter(|(hour, _)| hour / 24 == day).for_each(|&(_, figures)| sum += figures);
        sum
    }

    /// Each target's figure for the day under way, counted from 0.
    fn measure(&self, goal: &Goal, day: u32, balance: Money, design: &Design) -> Vec<Option<i64>> {
        let counts = self.books.standing.get(0).map_or(&[][..], |it| &it.calls);
        let measure = |(place, target): (usize, &Target)| {
            let [calls, other] = counts.get(place).copied().unwrap_or_default().map(i64::from);
            let figures = || self.figures_of(target, day, design);
            let count = |people: u64| people.min(1 << 50) as i64;
            match target.measure {
                Bound::Punctuality { .. } => (1000 * other).checked_div(calls),
                Bound::GreatestDelay(_) => (calls > 0).then_some(other),
                Bound::Calls(_) => Some(calls),
                Bound::Fleet(_) => Some(design.count(Kind::Train) as i64),
                Bound::Riders(_) if target.line.is_some() || target.at.is_some() => {
                    Some(count(figures().boarded))
                }
                Bound::Riders(_) => Some(count(figures().delivered)),
                Bound::GaveUp(_) => {
                    let [gave_up, spawned] =
                        Some(figures()).map(|it| [it.gave_up, it.spawned].map(count))?;
                    (1000 * gave_up + spawned - 1).checked_div(spawned)
                }
                Bound::Profit(_) => Some(figures()).map(|it| (it.fares - it.costs).0),
                Bound::Balance(_) => Some((balance - design.company().loan).0),
            }
        };
        goal.targets.iter().enumerate().map(measure).collect()
    }

    /// Judges the day that has just ended, if one has.
    pub(crate) fn judge(&mut self, goal: &Goal, now: Seconds, balance: Money, design: &Design) {
        let day = now.0 / DAY.0;
        if day == 0 || !now.0.is_multiple_of(DAY.0) || self.verdict() != Verdict::Open {
            return;
        }
        let figures = self.measure(goal, day - 1, balance, design);
        let is_met =
            goal.targets.iter().zip(&figures).all(|(it, &figure)| it.measure.is_met_by(figure));
        let standing = self.books.standing.entry(0, Standing::default);
        let streak = if is_met { standing.streak.saturating_add(1) } else { 0 };
        let verdict = match u32::from(goal.by_day) {
            last if day <= last && streak >= goal.days => Verdict::Won(day as u16),
            last if day >= last => Verdict::Lost,
            _ => Verdict::Open,
        };
        *standing = Standing { verdict, streak, calls: Vec::new(), yesterday: figures };
    }

    pub(crate) fn attainment(
        &self,
        now: Seconds,
        balance: Money,
        design: &Design,
    ) -> Option<Attainment> {
        let goal = design.company().goal.as_ref()?;
        let Standing { verdict, streak, yesterday: mut judged, .. } =
            self.books.standing.get(0).cloned().unwrap_or_default();
        judged.resize(goal.targets.len(), None);
        // A midnight's beat is run on leaving it.
        let today = self.measure(goal, now.0.saturating_sub(1) / DAY.0, balance, design);
        Some(Attainment { verdict, streak, today, judged })
    }
}

//! Running a world under many seeds of random delay.

use std::time::Instant;

use rayon::prelude::*;
use scenario::expectation::Expectations;
use sim_deterministic::design::{Company, Delays, Design};
use sim_deterministic::{Author, Command};

use super::{Fault, Job, Part, bad_input};
use crate::describe::Calendar;
use crate::expectations::{Judgement, measure};
use crate::stuck::{StuckTrain, keep_first};

impl Job<'_> {
    /// This shard's part of each trial, and the trains that are stuck in any.
    pub(super) fn trials(
        &self,
        parts: &[Part],
        sets: &[Expectations],
        names: (&Design, Calendar),
    ) -> Result<(Vec<Judgement>, Vec<StuckTrain>), Fault> {
        let (mut judgements, mut findings, mut piece) = (Vec::new(), Vec::new(), 0);
        for (set, trial) in sets.iter().filter_map(|set| Some((set, set.trial?))) {
            // One seed can fail a bound on all of them, but a lower percentile needs them together.
            let is_split = trial.percentile == 100;
            let is_own = |&index: &u32| {
                piece += usize::from(is_split || index == 0);
                self.options.shard.owns(self.number, piece)
            };
            let own: Vec<u32> = (0..trial.seeds).filter(is_own).collect();
            let day = |index: u32| {
                let (mut parts, seed) =
                    (parts.to_vec(), trial.delays.seed.wrapping_add(index.into()));
                for Part { world, .. } in &mut parts {
                    let delays = Some(Delays { seed, ..trial.delays });
                    let company = Company { delays, ..world.design().company().clone() };
                    world
                        .apply(Author::SCENARIO, &Command::SetCompany(company))
                        .map_err(bad_input)?;
                }
                Ok((seed, self.watch(&parts, &|_, _| Vec::new())?.0))
            };
            let began = Instant::now();
            let days = own.into_par_iter().map(|index| {
                let (seed, outcome) = day(index)?;
                let readings = set.each.iter().map(|it| (Some(seed), measure(it, &outcome, names)));
                let stuck = outcome.stuck.iter().map(|it| it.with_seed(seed));
                Ok((readings.collect(), stuck.collect()))
            });
            let (readings, stuck): (Vec<Vec<_>>, Vec<Vec<_>>) =
                days.collect::<Result<_, Fault>>()?;
            findings.extend(stuck.into_iter().flatten());
            keep_first(&mut findings);
            // The measures of one table share its runs, and so the time that those took.
            let took = began.elapsed() / set.each.len() as u32;
            for (index, expectation) in set.each.iter().enumerate().filter(|_| !readings.is_empty())
            {
                let readings = readings.iter().map(|day| day[index].clone()).collect();
                judgements.push(Judgement::new(expectation, Some(trial), readings, took));
            }
        }
        Ok((judgements, findings))
    }
}

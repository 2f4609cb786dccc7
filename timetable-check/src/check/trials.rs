//! Running a world under many seeds of random delay.

use rayon::prelude::*;
use scenario::expectation::Expectations;
use sim_deterministic::design::{Company, Delays};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Command, World};

use super::{Fault, Job, bad_input};
use crate::expectations::{Finding, measure};

impl Job<'_> {
    /// This shard's part of each trial.
    pub(super) fn trials(
        &self,
        world: &World,
        sets: &[Expectations],
        length: Ticks,
    ) -> Result<Vec<Finding>, Fault> {
        let (mut findings, mut piece) = (Vec::new(), 0);
        for (set, trial) in sets.iter().filter_map(|set| Some((set, set.trial?))) {
            // One seed can fail a bound on all of them, but a lower percentile needs them together.
            let is_split = trial.percentile == 100;
            let is_own = |&index: &u32| {
                piece += usize::from(is_split || index == 0);
                self.options.shard.owns(self.number, piece)
            };
            let own: Vec<u32> = (0..trial.seeds).filter(is_own).collect();
            let day = |index: u32| {
                let (mut world, seed) =
                    (world.clone(), trial.delays.seed.wrapping_add(index.into()));
                let delays = Some(Delays { seed, ..trial.delays });
                let company = Company { delays, ..world.design().company().clone() };
                world
                    .execute(Author::SCENARIO, &Command::SetCompany(company))
                    .map_err(bad_input)?;
                Ok((seed, self.watch(world, length)?))
            };
            let readings = own.into_par_iter().map(|index| {
                let (seed, outcome) = day(index)?;
                Ok(set
                    .each
                    .iter()
                    .map(|it| (Some(seed), measure(it, &outcome, world.design())))
                    .collect())
            });
            let readings: Vec<Vec<_>> = readings.collect::<Result<_, Fault>>()?;
            for (index, expectation) in set.each.iter().enumerate().filter(|_| !readings.is_empty())
            {
                let readings = readings.iter().map(|day| day[index].clone()).collect();
                findings.push(Finding::new(expectation, Some(trial), readings));
            }
        }
        Ok(findings)
    }
}

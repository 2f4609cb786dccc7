//! What is measured of each run of a world, and how sure a difference between two worlds is.

use crate::describe::seconds;
use crate::outcome::Outcome;

/// The name of each measure, its words, and whether more is better.
const MEASURES: [(&str, &str, bool); 8] = [
    ("punctuality_180s", "Arrivals within 3 minutes, %", true),
    ("punctuality_60s", "Arrivals within 1 minute, %", true),
    ("mean_delay_s", "Mean delay, s", false),
    ("p95_delay_s", "Delay that 95% of arrivals are within, s", false),
    ("greatest_delay_s", "Greatest delay, s", false),
    ("held_per_run_s", "Time held by other trains, s a run", false),
    ("calls_missed", "Calls that were due and not made", false),
    ("stuck_trains", "Stuck trains", false),
];

pub(super) type Readings = [f64; MEASURES.len()];

/// One measure of two timetables.
pub struct Measure {
    /// Its name for programs.
    pub name: &'static str,
    /// Its name for people.
    pub words: &'static str,
    /// Over the seeds, for each timetable.
    pub means: [f64; 2],
    /// The 95% confidence interval of the difference.
    pub interval: [f64; 2],
    is_more_better: bool,
}

impl Measure {
    /// The second's mean less the first's.
    pub fn difference(&self) -> f64 {
        self.means[1] - self.means[0]
    }

    /// What can be said of the second.
    pub fn verdict(&self) -> &'static str {
        match self.interval {
            [low, high] if low <= 0.0 && high >= 0.0 => "not shown to differ",
            [low, _] if (low > 0.0) == self.is_more_better => "better",
            _ => "worse",
        }
    }
}

pub(super) fn of(outcome: &Outcome) -> Readings {
    let (calls, end) = (outcome.workings.iter().flat_map(|it| &it.calls), outcome.period[1]);
    let mut delays: Vec<f64> =
        calls.clone().filter_map(|it| it.lateness(end)).map(|it| seconds(it).max(0.0)).collect();
    delays.sort_by(f64::total_cmp);
    let count = delays.len().max(1) as f64;
    let within = |limit: f64| 100.0 * delays.partition_point(|&it| it <= limit) as f64 / count;
    let rank = |share: f64| delays.get((share * count).ceil() as usize - 1).copied().unwrap_or(0.0);
    let held = outcome
        .workings
        .iter()
        .flat_map(|it| &it.holds)
        .fold(0.0, |sum, it| sum + seconds(it.length));
    [
        within(180.0),
        within(60.0),
        delays.iter().sum::<f64>() / count,
        rank(0.95),
        rank(1.0),
        held / outcome.workings.len().max(1) as f64,
        calls.filter(|it| it.actual[0].is_none() && it.planned[0] < end).count() as f64,
        outcome.stuck.len() as f64,
    ]
}

/// The 97.5th percentile of Student's t: from a table for few degrees of freedom, and else by its series.
fn student(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    let series = 1.959_964
        + inverse
            * (2.372_272 + inverse * (2.822_499 + inverse * (2.555_850 + inverse * 1.589_535)));
    [12.706, 4.303, 3.182, 2.776].get(freedom - 1).copied().unwrap_or(series)
}

/// Each measure over two or more seeds. Both timetables had the same delays, so their readings are paired.
pub(super) fn compare(pairs: &[[Readings; 2]]) -> Vec<Measure> {
    let count = pairs.len() as f64;
    let measure =
        |(index, (name, words, is_more_better)): (usize, (&'static str, &'static str, bool))| {
            let means =
                [0, 1].map(|side| pairs.iter().map(|it| it[side][index]).sum::<f64>() / count);
            let difference = means[1] - means[0];
            let squares: f64 =
                pairs.iter().map(|[a, b]| (b[index] - a[index] - difference).powi(2)).sum();
            let half = student(pairs.len() - 1) * (squares / (count - 1.0) / count).sqrt();
            Measure {
                name,
                words,
                means,
                interval: [difference - half, difference + half],
                is_more_better,
            }
        };
    MEASURES.into_iter().enumerate().map(measure).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_that_of_a_paired_t_test() {
        for (freedom, t) in [(4, 2.776), (5, 2.571), (9, 2.262), (19, 2.093), (120, 1.980)] {
            assert!((student(freedom) - t).abs() < 0.002, "{freedom}");
        }
        // The differences are 1, 2 and 6: their mean is 3, and their variance 7.
        let pairs = [[10.0, 11.0], [50.0, 52.0], [30.0, 36.0]].map(|pair| pair.map(|it| [it; 8]));
        let [low, high] = compare(&pairs)[2].interval;
        let half = 4.303 * (7.0_f64 / 3.0).sqrt();
        assert!((low - (3.0 - half)).abs() < 1e-9 && (high - (3.0 + half)).abs() < 1e-9);
    }
}

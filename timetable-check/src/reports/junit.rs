//! The report for CI systems: a suite for each world, with a case for its ledger, for each
//! expectation, and for its stuck trains if it has any.

use std::collections::BTreeMap;
use std::time::Duration;

use super::text::{changes, findings, stuck};
use crate::{Shard, Standing, Verdict};
use sim_deterministic::escape::without_markup as escaped;

struct Case {
    name: String,
    /// `failure` or `error`, and its message.
    problem: Option<(&'static str, String)>,
    output: Vec<String>,
    took: Duration,
}

fn cases(verdict: &Verdict) -> Vec<Case> {
    // Several shards can report on one world's seeds, and CI systems merge their files.
    let shard = (verdict.shard != Shard::default()).then(|| format!(" (shard {})", verdict.shard));
    let shard = shard.unwrap_or_default();
    let ledger = verdict.against_ledger.map(|standing| Case {
        name: "ledger".to_owned(),
        problem: (verdict.fault.clone())
            .map(|fault| (if standing == Standing::Failed { "failure" } else { "error" }, fault)),
        output: [
            Vec::from_iter(verdict.fault.clone()),
            changes(verdict),
            findings(verdict, usize::MAX),
            verdict.notes.clone(),
        ]
        .concat(),
        took: verdict.took,
    });
    let stuck = verdict.stuck().map(|message| Case {
        name: format!("stuck trains{shard}"),
        problem: Some(("failure", message.clone())),
        output: [vec![message], stuck(verdict).split_off(1)].concat(),
        took: Duration::ZERO,
    });
    let expectations = verdict.expectations.iter().map(|it| Case {
        name: format!("{}: {}{}", it.subject, it.wanted(), it.trial.map_or("", |_| &shard)),
        problem: (!it.is_met()).then(|| ("failure", it.sentence())),
        output: vec![format!("{}: {}", it.place, it.sentence())],
        took: it.took,
    });
    ledger.into_iter().chain(stuck).chain(expectations).collect()
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let count = |kind| {
        cases.clone().filter(|case| matches!(case.problem, Some((it, _)) if it == kind)).count()
    };
    let (tests, failures, errors) = (cases.clone().count(), count("failure"), count("error"));
    let time = cases.map(|case| case.took).sum::<Duration>().as_secs_f64();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#)
}

/// JUnit XML.
pub fn junit(verdicts: &[Verdict]) -> String {
    let suites: Vec<_> = verdicts.iter().map(|it| (escaped(&it.name()), cases(it))).collect();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"interlock check\" {}>\n",
        totals(suites.iter().flat_map(|(_, cases)| cases))
    );
    let mut uses = BTreeMap::new();
    for (world, cases) in &suites {
        xml += &format!("  <testsuite name=\"{world}\" {}>\n", totals(cases.iter()));
        for Case { name, problem, output, took } in cases {
            let (mut name, output) =
                (format!("{world}: {}", escaped(name)), escaped(&output.join("\n")));
            if let number @ 2.. = *uses.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1) {
                name += &format!(" #{number}");
            }
            let body = match problem {
                Some((kind, message)) => {
                    format!("<{kind} message=\"{}\">{output}</{kind}>", escaped(message))
                }
                None => format!("<system-out>{output}</system-out>"),
            };
            let time = took.as_secs_f64();
            xml += &format!(
                "    <testcase classname=\"{world}\" name=\"{name}\" time=\"{time:.3}\">{body}</testcase>\n"
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

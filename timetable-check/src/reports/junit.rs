//! The report for CI systems: a suite for each world, with a case for its ledger and for each
//! expectation.

use super::markup::escaped;
use super::text::changes;
use crate::{Standing, Verdict};

struct Case {
    name: String,
    /// `failure` or `error`, and its message.
    problem: Option<(&'static str, String)>,
    output: String,
}

fn cases(verdict: &Verdict) -> Vec<Case> {
    let ledger = verdict.against_ledger.map(|standing| Case {
        name: "ledger".to_owned(),
        problem: (verdict.fault.clone())
            .map(|fault| (if standing == Standing::Failed { "failure" } else { "error" }, fault)),
        output: [changes(verdict), verdict.notes.clone()].concat().join("\n"),
    });
    let findings = verdict.findings.iter().map(|finding| Case {
        name: format!("{}: {}", finding.subject, finding.wanted()),
        problem: (!finding.is_met()).then(|| ("failure", finding.sentence())),
        output: format!("{}: {}", finding.place, finding.sentence()),
    });
    ledger.into_iter().chain(findings).collect()
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let count = |kind| {
        cases.clone().filter(|case| matches!(case.problem, Some((it, _)) if it == kind)).count()
    };
    let (tests, failures, errors) = (cases.clone().count(), count("failure"), count("error"));
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

/// JUnit XML.
pub fn junit(verdicts: &[Verdict]) -> String {
    let suites: Vec<_> = verdicts.iter().map(|it| (escaped(&it.name()), cases(it))).collect();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"interlock check\" {}>\n",
        counts(suites.iter().flat_map(|(_, cases)| cases))
    );
    for (world, cases) in &suites {
        xml += &format!("  <testsuite name=\"{world}\" {}>\n", counts(cases.iter()));
        for Case { name, problem, output } in cases {
            let (name, output) = (escaped(name), escaped(output));
            let body = match problem {
                Some((kind, message)) => {
                    format!("<{kind} message=\"{}\">{output}</{kind}>", escaped(message))
                }
                None => format!("<system-out>{output}</system-out>"),
            };
            xml +=
                &format!("    <testcase classname=\"{world}\" name=\"{name}\">{body}</testcase>\n");
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

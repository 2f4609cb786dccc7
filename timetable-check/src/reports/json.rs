//! The report for programs.

use serde_json::{Map, Value, json};

use crate::Verdict;
use crate::describe::seconds;
use crate::expectations::Judgement;
use crate::findings::Finding;
use crate::stuck::StuckTrain;

fn changes(verdict: &Verdict) -> impl Iterator<Item = Value> {
    verdict.groups.iter().flat_map(move |group| {
        group.changes().enumerate().map(move |(place, change)| {
            json!({
                "trip": change.trip,
                "stop": change.stop,
                "delta_s": seconds(change.delta),
                "late_s": change.late.map(seconds),
                "cause": change.cause,
                "kind": change.kind.name(),
                "knock_on_of": (place > 0).then_some(&group.first.trip),
                "station": change.station,
                "departure_s": seconds(change.departure.since(Default::default())),
                "text": change.sentence(),
                "world": verdict.name(),
            })
        })
    })
}

fn judgement(judgement: &Judgement) -> Value {
    let number = |value: Option<i64>| value.map(|value| judgement.unit.number(value));
    let percentiles: Map<_, _> = judgement
        .percentiles()
        .map(|(it, value)| (format!("p{it}"), number(value).into()))
        .collect();
    let mut seeds: Vec<_> =
        judgement.readings.iter().filter_map(|(seed, it)| Some(((*seed)?, it))).collect();
    seeds.sort_by_key(|&(seed, _)| seed);
    let seeds = seeds
        .into_iter()
        .map(|(seed, it)| json!({ "seed": seed, "value": number(it.as_ref().map(|it| it.value)) }));
    json!({
        "kind": judgement.kind,
        "met": judgement.is_met(),
        "value": number(judgement.value()),
        "bound": number(Some(judgement.bound)),
        "unit": judgement.unit.name(),
        "percentiles": percentiles,
        "seeds": seeds.collect::<Vec<_>>(),
        "place": judgement.place,
        "text": judgement.sentence(),
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind.name(),
        "trip": finding.trip,
        "stop": finding.stop,
        "text": finding.text,
        "train": null,
        "since_tick": null,
        "seed": null,
        "new": finding.is_new,
    })
}

fn stuck(finding: &StuckTrain) -> Value {
    json!({
        "kind": finding.kind,
        "trip": finding.trip,
        "stop": finding.stop,
        "text": finding.sentence(),
        "train": finding.train,
        "since_tick": finding.since.0,
        "seed": finding.seed,
        "new": true,
    })
}

fn world(verdict: &Verdict) -> Value {
    let extent = verdict.extent.as_ref();
    json!({
        "world": verdict.name(),
        "ledger": verdict.ledger.display().to_string(),
        "status": verdict.standing().name(),
        "message": verdict.complaint(),
        "runs": extent.map(|it| it.runs),
        "calls": extent.map(|it| it.calls),
        "tick": extent.map(|it| it.end.tick.0),
        "hash": extent.map(|it| &it.end.state),
        "outcome_hash": extent.map(|it| &it.end.outcome),
        "notes": verdict.notes,
        "findings": verdict.stuck.iter().map(stuck).chain(verdict.findings.iter().map(finding)).collect::<Vec<_>>(),
        "expectations": verdict.expectations.iter().map(judgement).collect::<Vec<_>>(),
    })
}

/// The keys of the report, with their values.
pub fn json(verdicts: &[Verdict]) -> [(&'static str, Value); 4] {
    let passed = verdicts.iter().filter(|verdict| verdict.standing().is_good()).count();
    [
        ("passed", passed.into()),
        ("failed", (verdicts.len() - passed).into()),
        ("changes", verdicts.iter().flat_map(changes).collect()),
        ("worlds", verdicts.iter().map(world).collect()),
    ]
}

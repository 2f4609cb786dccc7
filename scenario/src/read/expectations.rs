//! `[[expect]]`.

use sim_deterministic::design::{Line, Run};
use sim_deterministic::units::{DAY, Permille, Seconds};

use super::company::delays;
use super::{Reader, unknown};
use crate::clock::seconds;
use crate::expectation::{Expectation, Expectations, MOST_SEEDS, Measure, Platforms, Runs, Trial};
use crate::quantities;
use crate::value::{Fields, Value, all};

const TRIAL: [&str; 3] = ["seeds", "delays", "percentile"];
const MEASURES: [&str; 6] =
    ["punctuality", "greatest_delay", "least_headway", "connection", "fleet", "no_deadlock"];
pub(super) const ON_TIME: Seconds = Seconds(180);
const CHANGE: Seconds = Seconds(60);
const ALL: Permille = Permille(1000);

pub(super) fn share(value: Value<'_>) -> Option<Permille> {
    let share = quantities::share(value, "100%")?;
    if share > ALL { value.refuse("a share is at most 100%") } else { Some(share) }
}

fn from_1_to(most: u32, value: Value<'_>) -> Option<u32> {
    let number = quantities::whole(value, 1..=most)?;
    let refuse = || value.refuse(format!("{:?} is from 1 to {most}", value.key));
    (1..=most).contains(&number).then_some(number).or_else(refuse)
}

fn words(value: Value<'_>) -> Option<String> {
    if value.items().is_empty() {
        return value.refuse(format!("{:?} needs at least one name", value.key));
    }
    Some(value.list(Value::text)?.join(", "))
}

impl Reader {
    pub(super) fn expectations(&self, tables: &Fields<'_>) -> Option<Vec<Expectations>> {
        tables.or("expect", Vec::new(), |sets| sets.list(|set| self.set(set)))
    }

    fn set(&self, value: Value<'_>) -> Option<Expectations> {
        let fields = value.fields(&[&TRIAL[..], &MEASURES].concat())?;
        let trial = self.trial(&fields);
        let mut given = Vec::new();
        for kind in MEASURES {
            let values =
                fields.get(kind).filter(|value| kind != "no_deadlock" || !value.is_false());
            given.extend(values.into_iter().flat_map(Value::items).map(|value| (kind, value)));
        }
        if given.is_empty() {
            return value.refuse(format!("\"expect\" needs one of {}", MEASURES.join(", ")));
        }
        given.sort_by_key(|(_, value)| value.at);
        let each = all(given.into_iter().map(|(kind, value)| self.expectation(kind, value)));
        Some(Expectations { trial: trial?, each: each? })
    }

    fn trial(&self, fields: &Fields<'_>) -> Option<Option<Trial>> {
        let Some(seeds) = fields.get("seeds") else {
            fields.forbid(&TRIAL, "needs \"seeds\" beside it");
            return Some(None);
        };
        let count = from_1_to(MOST_SEEDS, seeds);
        let percentile = fields.or("percentile", 100, |value| from_1_to(100, value));
        let delays = fields.or("delays", Some(self.design().company().delays), delays)?;
        let delays =
            delays.or_else(|| seeds.refuse("\"seeds\" needs \"delays\", here or in [company]"))?;
        if delays.chance > ALL || !(Seconds(1)..=DAY).contains(&delays.longest) {
            return seeds.refuse("delays have a chance of at most 100%, and last from 1s to 1d");
        }
        Some(Some(Trial { delays, seeds: count?, percentile: percentile? as u8 }))
    }

    fn expectation(&self, kind: &str, value: Value<'_>) -> Option<Expectation> {
        let fields = value.fields_or_first(match kind {
            "punctuality" => &["at_least", "within", "line", "at"],
            "greatest_delay" => &["at_most", "line", "at"],
            "least_headway" => &["at_least", "line", "at"],
            "connection" => &["at", "from", "to", "change", "within", "at_least"],
            "fleet" => &["at_most", "line"],
            _ => &["no_deadlock"],
        })?;
        let (runs, platforms) = match kind {
            "connection" => (
                fields.need("from", |value| self.runs(value)).map(Some),
                fields.need("at", |value| self.places_of(value)).map(Some),
            ),
            _ => (
                fields.maybe("line", |value| self.runs(value)),
                fields.maybe("at", |value| self.places_of(value)),
            ),
        };
        let measure = match kind {
            "punctuality" => {
                let within = fields.or("within", ON_TIME, seconds);
                Measure::Punctuality { at_least: fields.need("at_least", share)?, within: within? }
            }
            "greatest_delay" => Measure::GreatestDelay(fields.need("at_most", seconds)?),
            "least_headway" => Measure::LeastHeadway(fields.need("at_least", seconds)?),
            "connection" => self.connection(&fields)?,
            "fleet" => {
                Measure::Fleet(fields.need("at_most", |it| quantities::whole(it, 0..=u32::MAX))?)
            }
            _ => fields
                .need("no_deadlock", |value| value.word(&[("true", ())]))
                .map(|()| Measure::NoDeadlock)?,
        };
        let place = value.source.place(value.at);
        Some(Expectation { place, measure, runs: runs?, platforms: platforms? })
    }

    fn connection(&self, fields: &Fields<'_>) -> Option<Measure> {
        let to = fields.need("to", |value| self.runs(value));
        let (change, within) =
            (fields.or("change", CHANGE, seconds), fields.need("within", seconds));
        let at_least = fields.or("at_least", ALL, share)?;
        if change? > within? {
            return fields.whole.refuse("\"within\" is shorter than the time to change");
        }
        Some(Measure::Connection { to: to?, change: change?, within: within?, at_least })
    }

    fn places_of(&self, value: Value<'_>) -> Option<Platforms> {
        let keys = value.list(|each| self.platforms(each))?.into_iter().flatten().collect();
        Some(Platforms { words: words(value)?, keys })
    }

    /// A line stands for all of its name, since an imported route is a line for each pattern of
    /// stops. So does a run, since a trip can be one for each day or departure.
    fn runs(&self, value: Value<'_>) -> Option<Runs> {
        let (design, mut found) = (self.design(), Runs { words: words(value)?, ..Runs::default() });
        value.list(|each| {
            let id = each.text()?;
            if let Some(line) = self.mentioned::<Line>(id) {
                let name = &design.get(line?)?.name;
                let namesakes = design.iter::<Line>().filter(|(key, other)| {
                    Some(*key) == line || !name.is_empty() && other.name == *name
                });
                found.lines.extend(namesakes.map(|(key, _)| key));
                return Some(());
            }
            let known = self.known::<Line>().chain(self.known::<Run>());
            let run =
                self.mentioned::<Run>(id).unwrap_or_else(|| unknown(each, "line or run", known))?;
            let name = &design.get(run)?.name;
            let namesakes = (design.iter::<Run>())
                .filter(|(key, other)| *key == run || !name.is_empty() && other.name == *name);
            found.runs.extend(namesakes.map(|(key, _)| key));
            Some(())
        })?;
        Some(found)
    }
}

//! The `and` and `or` lines, which pick features by their attributes.

use super::StyleError;
use super::sections::{items, quoted};
use crate::decode::{Feature, Kind, Value};

/// One or more attributes, of which the first that a feature has counts.
#[derive(Debug)]
pub(crate) struct Attribute(Vec<usize>);

impl Attribute {
    /// Refers to `names` by their places in `known`, adding those that are new.
    pub(super) fn new(names: &[&str], known: &mut Vec<String>) -> Result<Self, String> {
        const MAX_ATTRIBUTES: usize = 256;
        let mut slot = |name: &&str| match known.iter().position(|other| other == name) {
            Some(slot) => Ok(slot),
            None if known.len() == MAX_ATTRIBUTES => {
                Err(format!("a style may read at most {MAX_ATTRIBUTES} attributes"))
            }
            None => {
                known.push((*name).into());
                Ok(known.len() - 1)
            }
        };
        names.iter().map(&mut slot).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn of<'a>(&self, feature: &Feature<'a>) -> Option<Value<'a>> {
        let mut values = self.0.iter().filter_map(|slot| feature.values[*slot]);
        values.find(|value| *value != Value::Text(""))
    }
}

/// Every group must hold, and a group holds if any of its conditions does.
#[derive(Debug)]
pub(crate) struct Filter(Vec<Vec<Condition>>);

#[derive(Debug)]
struct Condition {
    negated: bool,
    test: Test,
}

#[derive(Debug)]
enum Test {
    Kind(Vec<Kind>),
    Present(Attribute),
    /// Each choice as written, and as a number if it is one.
    OneOf(Attribute, Vec<(String, Option<f64>)>),
    Compare(Attribute, fn(&f64, &f64) -> bool, f64),
}

impl Filter {
    pub(super) fn parse(
        lines: &[(usize, &str)],
        known: &mut Vec<String>,
    ) -> Result<Self, StyleError> {
        let mut groups: Vec<Vec<Condition>> = Vec::new();
        for (line, text) in lines {
            let (joint, rest) = first_word(text);
            let condition = Condition::parse(rest, known);
            let condition = condition.map_err(|cause| StyleError::at(*line, cause))?;
            match groups.last_mut() {
                Some(group) if joint.eq_ignore_ascii_case("or") => group.push(condition),
                _ => groups.push(vec![condition]),
            }
        }
        Ok(Self(groups))
    }

    pub(super) fn matches(&self, feature: &Feature) -> bool {
        let holds = |condition: &Condition| condition.test.passes(feature) != condition.negated;
        self.0.iter().all(|group| group.iter().any(holds))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Condition {
    fn parse(text: &str, known: &mut Vec<String>) -> Result<Self, String> {
        const SIGNS: [char; 4] = ['=', '!', '<', '>'];
        let malformed = || format!("{} is not of the form attribute = value", quoted(text));
        let (not, test) = match first_word(text) {
            (word, rest) if word.eq_ignore_ascii_case("not") => (true, rest),
            _ => (false, text),
        };
        let (names, rest) = test.split_at(test.find(SIGNS).ok_or_else(malformed)?);
        let (sign, value) = rest.split_at(rest.len() - rest.trim_start_matches(SIGNS).len());
        let (names, value): (Vec<_>, _) = (items(names).collect(), value.trim());
        if names.is_empty() || items(value).next().is_none() {
            return Err(malformed());
        }
        if value.contains(" #") && !value.ends_with('"') {
            return Err(format!("{} has a comment, which needs its own line", quoted(text)));
        }
        let compare: Option<fn(&f64, &f64) -> bool> = match sign {
            "=" | "==" | "!=" => None,
            "<" => Some(f64::lt),
            "<=" => Some(f64::le),
            ">" => Some(f64::gt),
            ">=" => Some(f64::ge),
            _ => return Err(format!("{} is not one of =, !=, <, <=, > and >=", quoted(sign))),
        };
        let test = if let Some(compare) = compare {
            let bound = value.parse().ok().filter(|bound: &f64| bound.is_finite());
            let bound =
                bound.ok_or_else(|| format!("{sign} needs a number, not {}", quoted(value)));
            Test::Compare(Attribute::new(&names, known)?, compare, bound?)
        } else if names == ["$type"] {
            Test::Kind(items(value).map(kind).collect::<Result<_, _>>()?)
        } else if value == "*" {
            Test::Present(Attribute::new(&names, known)?)
        } else {
            let choices = items(value).map(|choice| (choice.into(), choice.parse().ok()));
            Test::OneOf(Attribute::new(&names, known)?, choices.collect())
        };
        Ok(Self { negated: not != (sign == "!="), test })
    }
}

fn kind(name: &str) -> Result<Kind, String> {
    match name.to_ascii_lowercase().as_str() {
        "point" => Ok(Kind::Point),
        "line" | "linestring" => Ok(Kind::Line),
        "polygon" => Ok(Kind::Polygon),
        _ => Err(format!("$type must be point, line or polygon, not {}", quoted(name))),
    }
}

impl Test {
    fn passes(&self, feature: &Feature) -> bool {
        match self {
            Self::Kind(kinds) => kinds.contains(&feature.kind()),
            Self::Present(attribute) => attribute.of(feature).is_some(),
            Self::Compare(attribute, compare, bound) => {
                attribute.of(feature).and_then(Value::number).is_some_and(|n| compare(&n, bound))
            }
            Self::OneOf(attribute, choices) => attribute.of(feature).is_some_and(|value| {
                choices.iter().any(|(word, number)| match value {
                    Value::Text(text) => word == text,
                    Value::Flag(flag) if number.is_none() => {
                        word.eq_ignore_ascii_case(if flag { "true" } else { "false" })
                    }
                    _ => *number == value.number(),
                })
            }),
        }
    }
}

//! A YAML file as a tree in which every value knows its line.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{MessageFormatter, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

use super::error::Fault;
use authoring::quoting::{Near, nearest, quoted};

const MOST_MEBIBYTES: u64 = 8;
/// Counted with every alias expanded.
const MOST_VALUES: usize = 250_000;
const MOST_DEPTH: usize = 64;
const MOST_MERGE_KEYS: usize = 10_000;
/// Each, of anchors and of aliases.
const MOST_ANCHORS: usize = 50_000;

enum Value {
    Nothing,
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(Spanned<String>, Node)>),
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Node(Spanned<Value>);

pub(super) fn read(file: &Path) -> Result<Node, Fault> {
    let (mut bytes, most) = (Vec::new(), MOST_MEBIBYTES << 20);
    File::open(file)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| Fault::of_whole_file(format!("cannot read it: {error}")))?;
    if bytes.len() as u64 > most {
        return Err(Fault::of_whole_file(format!("it is larger than {MOST_MEBIBYTES} MiB")));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // Text pasted from a web page has no-break spaces, which YAML does not count as spaces.
    let text = text.replace('\u{a0}', " ");
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MOST_VALUES,
            max_depth: MOST_DEPTH,
            max_anchors: MOST_ANCHORS,
            max_aliases: MOST_ANCHORS,
            max_merge_keys: MOST_MERGE_KEYS,
            enforce_alias_anchor_ratio: false,
        },
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| Fault {
        line: error.location().map(|place| place.line()),
        cause: error.budget_breach().and_then(limit_passed).unwrap_or_else(|| {
            format!("bad YAML: {}", UserMessageFormatter.format_message(error.original_error()))
        }),
    })
}

/// `None` for a limit of the parser's own, which its message gives.
fn limit_passed(breach: &BudgetBreach) -> Option<String> {
    Some(match breach {
        BudgetBreach::Depth { .. } => format!("it nests more than {MOST_DEPTH} deep"),
        BudgetBreach::Nodes { .. } => {
            format!("it holds over {MOST_VALUES} values with aliases expanded")
        }
        BudgetBreach::Anchors { .. } => format!("it holds over {MOST_ANCHORS} anchors"),
        BudgetBreach::Aliases { .. } => format!("it holds over {MOST_ANCHORS} aliases"),
        BudgetBreach::MergeKeys { .. } => format!("it holds over {MOST_MERGE_KEYS} merge keys"),
        _ => return None,
    })
}

impl Node {
    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { line: Some(self.0.referenced.line()).filter(|&line| line > 0), cause: cause.into() }
    }

    fn is_not(&self, what: &str, wanted: &str) -> Fault {
        let found = match &self.0.value {
            Value::Nothing => "empty".to_owned(),
            Value::Scalar(text) => quoted(text),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Map(_) => "a map".to_owned(),
        };
        self.fault(format!("{what} must be {wanted}, but is {found}"))
    }

    pub(super) fn text(&self, what: &str) -> Result<&str, Fault> {
        match &self.0.value {
            Value::Scalar(text) => Ok(text),
            _ => Err(self.is_not(what, "text")),
        }
    }

    /// A number within `range`, and so never NaN or infinite.
    pub(super) fn number(
        &self,
        what: &str,
        range: RangeInclusive<f64>,
        unit: &str,
    ) -> Result<f64, Fault> {
        let number = self.text(what).ok().and_then(|text| text.trim().parse().ok());
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let wanted = format!("a number from {} to {} {unit}", range.start(), range.end());
            self.is_not(what, wanted.trim_end())
        })
    }

    pub(super) fn list(&self, what: &str) -> Result<&[Node], Fault> {
        match &self.0.value {
            Value::List(items) => Ok(items),
            _ => Err(self.is_not(what, "a list")),
        }
    }

    /// A list with one entry for each of these columns.
    pub(super) fn row<const N: usize>(&self, columns: [&str; N]) -> Result<&[Node; N], Fault> {
        let row = self.list("a row").ok().and_then(|items| items.try_into().ok());
        row.ok_or_else(|| self.is_not("a row", &format!("[{}]", columns.join(", "))))
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.0.value, Value::Map(_))
    }

    /// Checks that this is a map. The schemas allow keys of the author's own, but one that is
    /// nearly a `known` key that is left out is a slip, which would silently bring in a default.
    pub(super) fn check_keys(&self, what: &str, known: &[&str]) -> Result<(), Fault> {
        let Value::Map(entries) = &self.0.value else {
            return Err(self.is_not(what, "a map of keys and values"));
        };
        let left_out: Vec<_> =
            known.iter().copied().filter(|key| self.get(key).is_none()).collect();
        for (key, _) in entries.iter().filter(|(key, _)| !known.contains(&key.value.as_str())) {
            let near = nearest(&key.value, left_out.iter().copied());
            if let Some(Near { word: meant, .. }) =
                near.filter(|near| near.edits <= near.word.len() / 4)
            {
                let cause = format!("unknown key {}; the nearest is {meant:?}", quoted(&key.value));
                return Err(Fault { line: Some(key.referenced.line()), cause });
            }
        }
        Ok(())
    }

    /// The value under a key. An empty one counts as left out.
    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.0.value else { return None };
        let (_, node) = entries.iter().find(|(other, _)| other.value == key)?;
        Some(node).filter(|node| !matches!(node.0.value, Value::Nothing))
    }

    pub(super) fn require(&self, key: &str) -> Result<&Node, Fault> {
        self.get(key).ok_or_else(|| self.fault(format!("{key:?} is missing")))
    }

    /// The one entry in the list under `key`. `others` are the keys that mark the other kind of file.
    pub(super) fn only(&self, key: &str, others: &[&str]) -> Result<&Node, Fault> {
        self.check_keys("the file", &[key])?;
        if self.get(key).is_none()
            && let Some(other) = others.iter().find(|other| self.get(other).is_some())
        {
            return Err(Fault::of_whole_file(format!(
                "it holds {other} where {key} are wanted; are the train and the path swapped?"
            )));
        }
        let list = self.require(key)?;
        match list.list(key)? {
            [one] => Ok(one),
            [] => Err(list.fault(format!("it holds no {key}"))),
            all @ [_, second, ..] => {
                Err(second
                    .fault(format!("it holds {} {key}; give each a file of its own", all.len())))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

/// Scalars are kept as text, because an id such as 642 looks like a number.
macro_rules! scalars {
    ($($method:ident($kind:ty)),*) => {$(
        fn $method<E>(self, value: $kind) -> Result<Value, E> {
            Ok(Value::Scalar(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, a text, a list or a map")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Nothing)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Value::Map)
    }
}

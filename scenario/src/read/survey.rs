//! What a map says of a piece.

use sim_deterministic::design::{Survey, TrackMode, Usage, UsualDirection};
use sim_deterministic::limits;

use crate::quantities::length;
use crate::value::Value;

pub(super) fn survey(value: Value<'_>) -> Option<Survey> {
    let fields =
        value.fields(&["mode", "usage", "direction", "gauge", "inferred", "limit_inferred"])?;
    let mode = fields.need("mode", |it| it.word(TrackMode::WORDS));
    let usage = fields.or("usage", Usage::Running, |it| it.word(Usage::WORDS));
    let direction =
        fields.or("direction", UsualDirection::Either, |it| it.word(UsualDirection::WORDS));
    let gauge = fields.maybe("gauge", |it| length(it, limits::GAUGE));
    let [is_inferred, is_limit_inferred] =
        ["inferred", "limit_inferred"].map(|key| fields.or(key, false, Value::flag));
    Some(Survey {
        mode: mode?,
        usage: usage?,
        direction: direction?,
        gauge: gauge?,
        is_inferred: is_inferred?,
        is_limit_inferred: is_limit_inferred?,
    })
}

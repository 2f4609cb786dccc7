//! The words in which a check says what is wrong with one object.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Says what is wrong with an object, in words that follow its name.
pub(crate) type Verdict = Result<(), String>;

pub(super) fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

pub(super) fn within<T: PartialOrd + Display>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Verdict {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("its {what} is {value:#}, and must be from {} to {}", range.start(), range.end()))
}

pub(super) fn text(name: &str) -> Verdict {
    require(!name.contains(char::is_control), "its name holds a control character")
}

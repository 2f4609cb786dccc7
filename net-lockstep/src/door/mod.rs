//! Getting in. A joiner knocks at any member, its sponsor, which answers each knock once and
//! otherwise sends a stranger nothing.

mod joiner;
mod password;
mod sponsor;

pub(crate) use joiner::Joiner;
pub(crate) use sponsor::{Door, Visitor};

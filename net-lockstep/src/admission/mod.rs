//! Admission: how a peer that has finished a handshake becomes a member.
//!
//! A [`Joiner`] repeats a join request to any member, its [`Inviter`]. That checks the invite and
//! the `password`, and proposes the joiner for the next epoch. It answers each request once, and
//! otherwise sends a stranger nothing.

mod inviter;
mod joiner;
mod password;

pub(crate) use inviter::{Inviter, JoinOutcome};
pub(crate) use joiner::Joiner;

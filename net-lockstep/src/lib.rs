//! Agreeing on frames and members.

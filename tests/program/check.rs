//! `check`, from outside.

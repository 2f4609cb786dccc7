//! The `replay` commands, from outside.

//! Making worlds: importers and generators.

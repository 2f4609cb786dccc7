//! Trains and running paths in railtoolkit's YAML schemas.
//!
//! `document` reads YAML with its line numbers. `train` gathers each `vehicle` and reduces the
//! `formation` to one type of stock, and `path` reads limits and gradients.

mod document;
mod error;
mod formation;
mod path;
mod train;
mod vehicle;

use std::path::Path;

use sim_deterministic::design::Stock;

pub use error::YamlError;
pub use path::RunningPath;

/// Reads a rolling-stock file that holds one train, or else one powered vehicle, and reduces it to
/// one type of stock.
pub fn read_train(file: &Path) -> Result<Stock, YamlError> {
    document::read(file).and_then(|root| train::train(&root)).map_err(|fault| fault.in_file(file))
}

/// Reads a running-path file that holds one path.
pub fn read_path(file: &Path) -> Result<RunningPath, YamlError> {
    document::read(file).and_then(|root| path::path(&root)).map_err(|fault| fault.in_file(file))
}

//! Ledgers against runs, expectations and reports.

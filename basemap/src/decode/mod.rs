//! From a tile's bytes to its features or pixels.
//!
//! `vector` chooses between `mvt` and `mlt`, which both give the one kind of `feature`. `raster`
//! decodes pictures.

mod feature;
mod mlt;
mod mvt;
mod raster;
mod vector;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

pub(crate) use feature::{Feature, Kind, Shape, Value};
pub(crate) use raster::{image, lossy_format};
pub(crate) use vector::{features, layer_names};

thread_local! {
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder, which a damaged tile may panic. That becomes an error and prints nothing, so
/// that the tile gets its one warning.
pub(crate) fn contained<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !DECODING.get() {
                usual(info);
            }
        }));
    });
    DECODING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    result.unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(format!("its decoder gave up: {message}"))
    })
}

fn cause(error: impl ToString) -> String {
    error.to_string()
}

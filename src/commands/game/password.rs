//! `--password-file`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::report::Failure;

const MAX_FILE_BYTES: usize = 1024;

/// The file's one line, without the space around it, and with accents in one form.
pub(super) fn read(path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::file("read", path, error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let why = match text.trim() {
        _ if bytes.len() > MAX_FILE_BYTES => format!("it is over {MAX_FILE_BYTES} bytes"),
        _ if is_malformed || text.contains('\0') => "it is not UTF-8 text".to_owned(),
        "" => "it is empty".to_owned(),
        text if text.contains(['\r', '\n']) => "it has more than one line".to_owned(),
        password => return Ok(password.nfc().collect()),
    };
    Err(Failure::input(format!("cannot take a password from {path:?}: {why}")))
}

//! Passwords, typed or in a file. Either way, one password gives the same bytes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::SessionError;

const MAX_BYTES: usize = 1024;

/// Where a game's password comes from.
#[derive(Clone)]
pub enum Password {
    /// As it was typed.
    Text(String),
    /// The one line of a file.
    File(PathBuf),
}

impl Password {
    pub(super) fn resolve(&self) -> Result<String, SessionError> {
        match self {
            Self::Text(text) => typed(text),
            Self::File(path) => read(path),
        }
    }
}

/// One line, without the space around it, and with accents in one form.
fn normalised(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty".to_owned()),
        text if text.len() > MAX_BYTES => Err(format!("it is over {MAX_BYTES} bytes")),
        text if text.contains(['\r', '\n']) => Err("it has more than one line".to_owned()),
        password => Ok(password.nfc().collect()),
    }
}

fn typed(text: &str) -> Result<String, SessionError> {
    normalised(text).map_err(|why| SessionError::Input(format!("cannot use that password: {why}")))
}

fn read(path: &Path) -> Result<String, SessionError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| SessionError::reading(path, error))?;
    let password = match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() > MAX_BYTES => Err(format!("it is over {MAX_BYTES} bytes")),
        (text, _, false) if !text.contains('\0') => normalised(&text),
        _ => Err("it is not UTF-8 text".to_owned()),
    };
    password
        .map_err(|why| SessionError::Input(format!("cannot take a password from {path:?}: {why}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_password_is_the_same_typed_and_in_a_file_however_its_accents_are_made() {
        let (composed, decomposed) = ("zw\u{f6}lf", "zwo\u{308}lf");
        let file = tempfile::NamedTempFile::new().unwrap();
        for text in [composed, decomposed] {
            std::fs::write(file.path(), format!("{text}\n")).unwrap();
            assert_eq!(super::read(file.path()).unwrap(), composed);
            assert_eq!(super::typed(&format!(" {text} ")).unwrap(), composed);
        }
        assert!(super::typed(&"a".repeat(1025)).unwrap_err().to_string().contains("1024 bytes"));
    }
}

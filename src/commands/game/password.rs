//! Passwords, from `--password-file` or the window.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::report::Failure;

const MAX_BYTES: usize = 1024;

/// One line, without the space around it, and with accents in one form.
fn normalised(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty".to_owned()),
        text if text.len() > MAX_BYTES => Err(format!("it is over {MAX_BYTES} bytes")),
        text if text.contains(['\r', '\n']) => Err("it has more than one line".to_owned()),
        password => Ok(password.nfc().collect()),
    }
}

pub(super) fn typed(text: &str) -> Result<String, Failure> {
    normalised(text).map_err(|why| Failure::input(format!("cannot use that password: {why}")))
}

pub(super) fn read(path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::file("read", path, error))?;
    let password = match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() > MAX_BYTES => Err(format!("it is over {MAX_BYTES} bytes")),
        (text, _, false) if !text.contains('\0') => normalised(&text),
        _ => Err("it is not UTF-8 text".to_owned()),
    };
    password.map_err(|why| Failure::input(format!("cannot take a password from {path:?}: {why}")))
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
        assert!(super::typed(&"a".repeat(1025)).unwrap_err().message.contains("1024 bytes"));
    }
}

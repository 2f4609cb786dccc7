//! A file that grows, and that loses nothing to a disk that is full for a while.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Write};

/// Bytes wait here until the file takes them. The file is always a prefix of all that was added,
/// so a reader finds it cut off and never damaged.
pub(super) struct Output {
    pub(super) file: File,
    unwritten: VecDeque<u8>,
    /// All that has been added, written or not.
    length: u64,
}

impl Output {
    /// `file` holds `length` bytes, and stands at their end.
    pub(super) fn new(file: File, length: u64) -> Self {
        Self { file, unwritten: VecDeque::new(), length }
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn unwritten(&self) -> usize {
        self.unwritten.len()
    }

    pub(super) fn add(&mut self, bytes: &[u8]) {
        self.unwritten.extend(bytes);
        self.length += bytes.len() as u64;
    }

    /// Writes as much as the file takes.
    pub(super) fn drain(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            match self.file.write(self.unwritten.as_slices().0) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => drop(self.unwritten.drain(..count)),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.unwritten.shrink_to_fit();
        Ok(())
    }
}

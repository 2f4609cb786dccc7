//! Splits a table's text into records.
//!
//! A plain CSV reader lets one quote that is never closed swallow the rows after it without a
//! word. Here the parser is given a line at a time, so such a quote spoils only its own row.

use std::collections::VecDeque;
use std::io::BufRead;

use csv_core::ReadRecordResult;

use crate::feed::{FeedError, limits};

/// The values of one row.
#[derive(Default)]
pub(super) struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    len: usize,
    pub(super) has_open_quote: bool,
    /// Whether a quoted value has spaces before its quote.
    pub(super) has_loose_quote: bool,
}

/// What may separate values, and what it is called. Spreadsheets write the last two.
const DELIMITERS: [(u8, &str); 3] = [(b',', "commas"), (b';', "semicolons"), (b'\t', "tabs")];

struct Parser {
    reader: csv_core::Reader,
    delimiter: u8,
}

impl Parser {
    fn new(delimiter: u8) -> Self {
        Self { reader: csv_core::ReaderBuilder::new().delimiter(delimiter).build(), delimiter }
    }

    /// A row without the spaces before its opening quotes, which would make those plain text.
    fn with_tight_quotes(&self, text: &[u8]) -> Option<Vec<u8>> {
        if !text.contains(&b'"') || !text.windows(2).any(|pair| pair == b" \"") {
            return None;
        }
        let (mut tight, mut start) = (Vec::with_capacity(text.len()), 0);
        let (mut is_blank, mut is_quoted, mut is_open) = (true, false, false);
        for &byte in text {
            if byte == b'"' && is_blank {
                tight.truncate(start);
                is_quoted = true;
            }
            is_blank &= byte == b' ';
            is_open ^= is_quoted && byte == b'"';
            tight.push(byte);
            if byte == self.delimiter && !is_open {
                (start, is_blank, is_quoted) = (tight.len(), true, false);
            }
        }
        (tight.len() < text.len()).then_some(tight)
    }
}

/// How a table begins.
#[derive(Default)]
pub(super) struct Opening {
    /// The names of the columns, in lower case.
    pub(super) names: Vec<String>,
    /// How many lines come before those.
    pub(super) title_lines: usize,
    /// What separates the values, unless it is commas.
    pub(super) delimiters: Option<&'static str>,
}

impl Record {
    /// A value without the spaces around it. Those past the end of a short row are blank.
    pub(super) fn get(&self, index: usize) -> &str {
        if index >= self.len {
            return "";
        }
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        str::from_utf8(&self.bytes[start..self.ends[index]]).unwrap_or_default().trim()
    }

    /// The values from the one at `first` on.
    pub(super) fn values_from(&self, first: usize) -> impl Iterator<Item = &str> {
        (first..self.len).map(|index| self.get(index))
    }

    /// Becomes the record in `text`, which ends with a line break.
    fn split(&mut self, parser: &mut Parser, text: &[u8]) {
        let tight = parser.with_tight_quotes(text);
        self.has_loose_quote = tight.is_some();
        let (parser, text) = (&mut parser.reader, tight.as_deref().unwrap_or(text));
        if self.bytes.len() <= text.len() {
            self.bytes.resize(text.len() + 1, 0);
            self.ends.resize(text.len() + 1, 0);
        }
        parser.reset();
        let (result, _, written, mut len) =
            parser.read_record(text, &mut self.bytes, &mut self.ends);
        self.has_open_quote = result != ReadRecordResult::Record;
        if self.has_open_quote {
            len += parser.read_record(&[], &mut self.bytes[written..], &mut self.ends[len..]).3;
        }
        self.len = len;
    }
}

pub(super) struct Records<R> {
    table: &'static str,
    text: R,
    parser: Parser,
    /// Lines that were looked at in search of a closing quote, and are still to be read.
    ahead: VecDeque<Vec<u8>>,
    line: Vec<u8>,
    record: Record,
}

impl<R: BufRead> Records<R> {
    pub(super) fn new(table: &'static str, text: R) -> Self {
        Self {
            table,
            text,
            parser: Parser::new(b','),
            ahead: VecDeque::new(),
            line: Vec::new(),
            record: Record::default(),
        }
    }

    /// Reads up to the header: the first line, however it is separated, with the most of `columns`.
    pub(super) fn open(&mut self, columns: &[&str]) -> Result<Opening, FeedError> {
        let mut parsers = DELIMITERS.map(|(delimiter, _)| Parser::new(delimiter));
        let (mut best, mut most, mut delimiter) = (Opening::default(), None, b',');
        while self.ahead.len() <= limits::TITLE_LINES
            && most != Some(columns.len())
            && read_line(self.table, &mut self.text, &mut self.line)?
        {
            if self.line.iter().all(|byte| b",; \t\"\n".contains(byte)) {
                continue;
            }
            for (parser, (byte, name)) in parsers.iter_mut().zip(DELIMITERS) {
                self.record.split(parser, &self.line);
                let names: Vec<_> = self.record.values_from(0).map(str::to_lowercase).collect();
                let found = columns.iter().filter(|&it| names.iter().any(|name| name == it));
                let found = Some(found.count());
                if found > most {
                    let delimiters = (byte != b',').then_some(name);
                    best = Opening { names, title_lines: self.ahead.len(), delimiters };
                    (most, delimiter) = (found, byte);
                }
            }
            self.ahead.push_back(std::mem::take(&mut self.line));
        }
        self.ahead.drain(..self.ahead.len().min(best.title_lines + 1));
        self.parser = Parser::new(delimiter);
        Ok(best)
    }

    /// The next record that holds anything, in a table of `width` columns.
    pub(super) fn next(&mut self, width: usize) -> Result<Option<&Record>, FeedError> {
        loop {
            if let Some(line) = self.ahead.pop_front() {
                self.line = line;
            } else if !read_line(self.table, &mut self.text, &mut self.line)? {
                return Ok(None);
            }
            self.record.split(&mut self.parser, &self.line);
            if self.record.has_open_quote && !self.join_following_lines(width)? {
                self.record.split(&mut self.parser, &self.line);
            }
            if self.record.values_from(0).any(|value| !value.is_empty()) {
                return Ok(Some(&self.record));
            }
        }
    }

    /// Takes in the lines that finish a quoted value, provided that together they make one full
    /// row and none of them is a row by itself.
    fn join_following_lines(&mut self, width: usize) -> Result<bool, FeedError> {
        let mut joined = self.line.clone();
        for index in 0..limits::ROW_LINES - 1 {
            if index == self.ahead.len() {
                let mut line = Vec::new();
                if !read_line(self.table, &mut self.text, &mut line)? {
                    break;
                }
                self.ahead.push_back(line);
            }
            let line = &self.ahead[index];
            self.record.split(&mut self.parser, line);
            let quotes = line.iter().filter(|&&byte| byte == b'"').count();
            let is_a_row = quotes % 2 == 0 && self.record.len == width;
            if is_a_row || joined.len() + line.len() > limits::ROW_BYTES {
                break;
            }
            joined.extend_from_slice(line);
            self.record.split(&mut self.parser, &joined);
            if !self.record.has_open_quote {
                let is_full = self.record.len == width;
                if is_full {
                    self.ahead.drain(..=index);
                }
                return Ok(is_full);
            }
        }
        Ok(false)
    }
}

/// Fills `line` with the next line that is not empty, ended by `\n` however the file ends it.
fn read_line(
    table: &'static str,
    text: &mut impl BufRead,
    line: &mut Vec<u8>,
) -> Result<bool, FeedError> {
    line.clear();
    loop {
        let chunk = text.fill_buf().map_err(|cause| FeedError::Unreadable { table, cause })?;
        let at_end = chunk.is_empty();
        let line_break = chunk.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
        let taken = line_break.unwrap_or(chunk.len());
        line.extend_from_slice(&chunk[..taken]);
        text.consume(taken + usize::from(line_break.is_some()));
        if line.len() > limits::ROW_BYTES {
            let most = limits::ROW_BYTES >> 20;
            return Err(FeedError::TooLarge(format!("{table} has a line of more than {most} MiB")));
        }
        if !line.is_empty() && (at_end || line_break.is_some()) {
            line.push(b'\n');
            return Ok(true);
        }
        if at_end {
            return Ok(false);
        }
    }
}

//! Stylesheets: which features are drawn, how, and in what order.
//!
//! `sections` splits the text into blocks, and `blocks` and `filter` turn those into rules.
//! `built_in` has the styles that ship, and `watch` reloads a user's.

mod blocks;
mod built_in;
mod filter;
mod sections;
mod watch;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

pub(crate) use self::filter::{Attribute, Filter};
pub use self::watch::StyleWatcher;
use crate::Zooms;
use crate::archive::Format;
use crate::decode::{self, Feature, Shape};

const MAX_FILE_BYTES: usize = 1 << 20;

/// Red, green and blue in sRGB, and alpha, not premultiplied.
pub type Color = [u8; 4];

/// Light or dark ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// For daylight.
    #[default]
    Light,
    /// For a dark room.
    Dark,
}

/// Why a style was refused: the file if there is one, the line and the cause.
#[derive(Debug, thiserror::Error)]
#[error(
    "{}{}{cause}",
    path.as_ref().map_or(String::new(), |path| format!("{}: ", path.display())),
    line.map_or(String::new(), |line| format!("line {line}: "))
)]
pub struct StyleError {
    path: Option<PathBuf>,
    line: Option<usize>,
    cause: String,
}

impl StyleError {
    fn new(cause: impl ToString) -> Self {
        Self { path: None, line: None, cause: cause.to_string() }
    }

    fn at(line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

/// A stylesheet. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Style(pub(crate) Arc<Sheet>);

#[derive(Debug)]
pub(crate) struct Sheet {
    background: Color,
    pub(crate) rules: Vec<Rule>,
    /// Every attribute that a rule reads. Rules refer to them by position.
    attributes: Vec<String>,
    /// The zooms of each step, in drawing order.
    pub(crate) steps: Vec<Zooms>,
    pub(crate) tracks_steps: [u32; 7],
}

/// A block that picks features and says how they look.
#[derive(Debug)]
pub(crate) struct Rule {
    layers: Vec<String>,
    filter: Filter,
    pub(crate) zooms: Zooms,
    pub(crate) paint: Paint,
    pub(crate) collider: Option<Collider>,
}

#[derive(Debug)]
pub(crate) enum Paint {
    Fill { step: usize, color: Color },
    Strokes(Vec<Stroke>),
    Text(Text),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub(crate) step: usize,
    pub(crate) color: Color,
    pub(crate) half_metres: f32,
    pub(crate) half_pixels: f32,
    pub(crate) round_caps: bool,
}

#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) attribute: Attribute,
    /// The attribute that orders the block's labels, and 1 if the least goes first or else -1.
    pub(crate) rank_by: Option<(Attribute, f64)>,
    /// How many label blocks come later, and so win over this one.
    pub(crate) class: u16,
    pub(crate) size: f32,
    pub(crate) color: Color,
    pub(crate) halo_color: Color,
    pub(crate) halo_pixels: f32,
    pub(crate) padding_pixels: f32,
    pub(crate) uppercase: bool,
}

#[derive(Debug)]
pub(crate) struct Collider {
    pub(crate) kind: Arc<str>,
    pub(crate) depth: i8,
}

impl Style {
    /// Reads a stylesheet's text.
    pub fn parse(text: &str) -> Result<Self, StyleError> {
        // Tiles spell an accented letter as one character, and some keyboards as two.
        blocks::sheet(&text.nfc().collect::<String>(), None).map(|sheet| Self(Arc::new(sheet)))
    }

    /// Reads a stylesheet's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StyleError> {
        let path = path.as_ref();
        Self::from_file(path, &read(path))
    }

    fn from_file(path: &Path, contents: &Contents) -> Result<Self, StyleError> {
        let bytes = contents.as_ref().map_err(StyleError::new);
        (bytes.and_then(|bytes| Self::parse(&encoding_rs::UTF_8.decode(bytes).0)))
            .map_err(|error| error.in_file(path))
    }

    /// The colour of the ground.
    pub fn background(&self) -> Color {
        self.0.background
    }

    /// Whether the ground is light or dark, for choosing colours that stand out on it.
    pub fn theme(&self) -> Theme {
        let [red, green, blue, _] = self.background().map(u32::from);
        if 3 * red + 6 * green + blue < 1280 { Theme::Dark } else { Theme::Light }
    }

    /// Visits each feature of a vector tile once for each of the `wanted` rules that picks it.
    pub(crate) fn apply(
        &self,
        format: Format,
        bytes: &[u8],
        wanted: impl Fn(&Rule) -> bool,
        mut visit: impl FnMut(&Rule, &Feature, &Shape),
    ) -> Result<(), String> {
        let select = |layer: &str| {
            let reads = |rule: &Rule| rule.layers.iter().any(|name| name == layer || name == "*");
            let rules: Vec<_> = self.0.rules.iter().filter(|r| reads(r) && wanted(r)).collect();
            (!rules.is_empty()).then_some(rules)
        };
        decode::features(format, bytes, &self.0.attributes, select, |rules, feature| {
            let mut shape = None;
            for rule in rules.iter().filter(|rule| rule.filter.matches(feature)) {
                visit(rule, feature, shape.get_or_insert_with(|| feature.shape()));
            }
        })
    }
}

/// A file's bytes, or why they cannot be had.
type Contents = Result<Vec<u8>, String>;

fn read(path: &Path) -> Contents {
    let mut bytes = Vec::new();
    (File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)))
    .map_err(|error| error.to_string())?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("a style may be at most {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(bytes)
}

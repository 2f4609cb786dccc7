//! The styles that come with the program, and the choice among them.

use std::sync::Arc;

use super::{Style, Theme, blocks};
use crate::Archive;

/// Draws any layer, so it serves when no other style knows the archive's.
const PLAIN: &str = include_str!("../../styles/plain.txt");

const SHEETS: [(&str, &str); 4] = [
    ("plain", PLAIN),
    ("shortbread", include_str!("../../styles/shortbread.txt")),
    ("protomaps", include_str!("../../styles/protomaps.txt")),
    ("openmaptiles", include_str!("../../styles/openmaptiles.txt")),
];

pub(super) fn palette(theme: Theme) -> &'static str {
    match theme {
        Theme::Light => include_str!("../../styles/palettes/light.txt"),
        Theme::Dark => include_str!("../../styles/palettes/dark.txt"),
    }
}

fn themed(text: &str, theme: Theme) -> Style {
    Style(Arc::new(blocks::sheet(text, Some(theme)).expect("a test reads each built-in style")))
}

impl Style {
    /// The names that [`Style::built_in`] knows. Without its ending, a name means the light one.
    pub const BUILT_IN: &[&str] = &[
        "openmaptiles-light",
        "openmaptiles-dark",
        "shortbread-light",
        "shortbread-dark",
        "protomaps-light",
        "protomaps-dark",
        "plain-light",
        "plain-dark",
    ];

    /// A style that is built into the program, such as `openmaptiles-dark`.
    pub fn built_in(name: &str) -> Option<Self> {
        let (name, theme) = match name.strip_suffix("-dark") {
            Some(name) => (name, Theme::Dark),
            None => (name.strip_suffix("-light").unwrap_or(name), Theme::Light),
        };
        SHEETS.iter().find(|sheet| sheet.0 == name).map(|(_, text)| themed(text, theme))
    }

    /// The built-in style that names most of an archive's layers.
    pub fn for_archive(archive: &Archive, theme: Theme) -> Self {
        // Unrelated schemas share a few names, such as `water` and `buildings`.
        const CONVINCING: usize = 5;
        let layers = archive.layers();
        let known = |style: &Self| {
            let named = |layer: &&String| style.0.rules.iter().any(|r| r.layers.contains(layer));
            layers.iter().filter(named).count()
        };
        (SHEETS.iter().map(|(_, text)| themed(text, theme)).max_by_key(known))
            .filter(|best| known(best) >= CONVINCING || 2 * known(best) > layers.len())
            .unwrap_or_else(|| themed(PLAIN, theme))
    }
}

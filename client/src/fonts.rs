//! The fonts inside the program, and the system's for any script that they lack.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::JoinHandle;

use egui::epaint::ClippedShape;
use egui::{Context, FontData, FontDefinitions, FontFamily, FontId, Shape};
use skrifa::{FontRef, MetadataProvider};

const REGULAR: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");
const SEMIBOLD: &[u8] = include_bytes!("../fonts/Inter-SemiBold.otf");
const EAST_ASIAN: &[u8] = include_bytes!("../fonts/DroidSansFallback.ttf");

pub(crate) fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

/// Nothing is set in a fixed width, so that family holds the heavier face.
pub(crate) fn semibold(size: f32) -> FontId {
    FontId::monospace(size)
}

/// Drops the letters that a face has.
fn strike_off(letters: &mut Vec<char>, face: &[u8], index: u32) {
    if let Ok(map) = FontRef::from_index(face, index).map(|face| face.charmap()) {
        letters.retain(|&letter| map.map(letter).is_none());
    }
}

/// Some of the system's faces, which between them have what they can of `letters`.
fn search(system: &fontdb::Database, mut letters: Vec<char>) -> Vec<FontData> {
    let mut faces: Vec<_> =
        system.faces().filter(|face| face.style == fontdb::Style::Normal).collect();
    // Noto has a face for each script, and the one with the shortest name is the plain one.
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        (face.weight.0.abs_diff(400), !name.starts_with("NotoSans"), name.len(), name)
    });
    let mut found = Vec::new();
    for face in faces {
        system.with_face_data(face.id, |bytes, index| {
            let lacking = letters.len();
            strike_off(&mut letters, bytes, index);
            if letters.len() < lacking {
                found.push(FontData { index, ..FontData::from_owned(bytes.to_vec()) });
            }
        });
        if letters.is_empty() {
            break;
        }
    }
    found
}

pub(crate) struct Fonts {
    definitions: FontDefinitions,
    /// Every letter past ASCII that has been drawn, and those of them still to be looked for.
    met: BTreeSet<char>,
    wanted: Vec<char>,
    /// The system's fonts are listed only once one is needed, and off the drawing thread.
    system: Option<fontdb::Database>,
    search: Option<JoinHandle<(fontdb::Database, Vec<FontData>)>>,
}

impl Fonts {
    pub(crate) fn install(context: &Context) -> Self {
        let mut fonts = Self {
            definitions: FontDefinitions::empty(),
            met: BTreeSet::new(),
            wanted: Vec::new(),
            system: None,
            search: None,
        };
        fonts.add(FontData::from_static(REGULAR), &[FontFamily::Proportional]);
        fonts.add(FontData::from_static(SEMIBOLD), &[FontFamily::Monospace]);
        fonts.add(
            FontData::from_static(EAST_ASIAN),
            &[FontFamily::Proportional, FontFamily::Monospace],
        );
        context.set_fonts(fonts.definitions.clone());
        fonts
    }

    fn add(&mut self, face: FontData, families: &[FontFamily]) {
        let name = self.definitions.font_data.len().to_string();
        for family in families {
            self.definitions.families.entry(family.clone()).or_default().push(name.clone());
        }
        self.definitions.font_data.insert(name, Arc::new(face));
    }

    /// Takes note of the letters in what is being drawn.
    pub(crate) fn read(&mut self, shapes: &[ClippedShape]) {
        for shape in shapes {
            if let Shape::Text(text) = &shape.shape
                && !text.galley.text().is_ascii()
            {
                let letters = text.galley.text().chars().filter(|letter| !letter.is_ascii());
                self.wanted.extend(letters.filter(|&letter| self.met.insert(letter)));
            }
        }
    }

    /// Looks for fonts that are lacking. Says whether the next frame has more than the last.
    pub(crate) fn complete(&mut self, context: &Context, should_wait: bool) -> bool {
        if self.search.is_none() && !self.wanted.is_empty() {
            let mut letters = std::mem::take(&mut self.wanted);
            for face in self.definitions.font_data.values() {
                strike_off(&mut letters, &face.font, face.index);
            }
            if !letters.is_empty() {
                let system = self.system.take();
                self.search = Some(std::thread::spawn(move || {
                    let system = system.unwrap_or_else(|| {
                        let mut system = fontdb::Database::new();
                        system.load_system_fonts();
                        system
                    });
                    let found = search(&system, letters);
                    (system, found)
                }));
            }
        }
        if self.search.is_some() || !self.wanted.is_empty() {
            context.request_repaint_after_secs(0.1);
        }
        let done = self.search.take_if(|search| should_wait || search.is_finished());
        let Some(Ok((system, found))) = done.map(JoinHandle::join) else { return false };
        self.system = Some(system);
        let has_more = !found.is_empty();
        for face in found {
            self.add(face, &[FontFamily::Proportional, FontFamily::Monospace]);
        }
        if has_more {
            context.set_fonts(self.definitions.clone());
        }
        has_more
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn european_and_east_asian_names_need_no_font_from_the_system() {
        let mut letters =
            "Châtelet Łódź Hà Nội Σύνταγμα Київська 新神戸 みなと元町 ハーバーランド 北京东 서울역"
                .chars()
                .collect();
        strike_off(&mut letters, REGULAR, 0);
        strike_off(&mut letters, EAST_ASIAN, 0);
        assert_eq!(letters, []);
    }
}
